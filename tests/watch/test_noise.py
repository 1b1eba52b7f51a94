"""What is a change of text, what is not, and how one is shown."""

import random

import pytest

from crawler.watch.aligning import gaps
from crawler.watch.diffs import MOST_CHARACTERS, MOST_HUNKS, as_text, diff
from crawler.watch.text import TextPair

NOISE = [
    ("one  two\nthree", "one two\n\nthree "),
    ("one two\nthree", "one\ntwo\xa0thr\u200bee"),
    ("caf\u00e9", "cafe\u0301"),
    ("Posted 3 minutes ago.", "Posted about an hour ago."),
    ("Posted just now by Ada", "Posted yesterday by Ada"),
    ("5m ago", "1 hour and 5 minutes ago"),
    ("2 hrs. ago", "3 mins ago"),
    ("vor 2 Stunden", "vor einem Tag"),
    ("Vor 2 Std. geändert", "Gestern geändert"),
    ("更新3分前です", "更新2時間前です"),
    ("3分钟前", "昨天"),
    ("il y a 3 jours", "il y a une semaine"),
    ("hace 5 minutos", "hace 1 hora"),
    ("21 минуту назад", "5 часов назад"),
    ("3분 전", "2시간 전"),
    ("قبل ساعتين", "قبل ٣ أيام"),
    ("$2879.2 now", "$2879.20 now"),
    ("1.299,00 €", "1.299 €"),
    ("[a](https://a.test/x?id=1&utm_source=a&fbclid=1)", "[a](https://a.test/x?gclid=9&id=1)"),
    ("[a](https://a.test/x?a=1&b=2)", "[a](https://a.test/x?b=2&a=1&t=1712345678)"),
    ("[a](https://a.test/x;jsessionid=A1)", "[a](https://a.test/x;jsessionid=B2)"),
    ("![a](https://a.test/p.png?abc)", "![a](https://a.test/p.png?v=9)"),
    ("![a](https://a.test/p?id=1&v=1)", "![a](https://a.test/p?id=1&v=2)"),
    ("- ```\n  x\n  ```\n\n- a\n- b", "- ```\n  x\n  ```\n\n- b\n- a"),
    ("```a``b``` c\n\n- a\n- b", "```a``b``` c\n\n- b\n- a"),
    ("- a\n- b 3 days ago\n- c", "- c\n- a\n- b 4 days ago"),
    ("| a | b |\n| - | - |\n| 1 | 2 |\n| 3 | 4 |", "| a | b |\n| --- | --- |\n| 3 | 4 |\n| 1 | 2 |"),
]
CHANGES = [
    ("19", "91"),
    ("1 9", "19"),
    ("1\n9", "19"),
    ("$19", "$190"),
    ("$1.000", "$1"),
    ("$10.00", "$1.00"),
    ("Python 3.1", "Python 3.10"),
    ("ships in 3 days", "ships in 9 days"),
    ("Lieferung in 3 Tagen", "Lieferung in 9 Tagen"),
    ("Arrives today", "Arrives tomorrow"),
    ("3日前までに予約", "7日前までに予約"),
    ("5000 years ago", "7000 years ago"),
    ("19 sold, 3 minutes ago", "91 sold, 4 minutes ago"),
    ("-3 h", "-4 h"),
    ("Open", "open"),
    ("[a](https://a.test/watch?v=abc)", "[a](https://a.test/watch?v=abd)"),
    ("[a](https://a.test/topic?t=12)", "[a](https://a.test/topic?t=13)"),
    ("![a](https://a.test/p?id=1)", "![a](https://a.test/p?id=2)"),
    ("1. a\n2. b", "1. b\n2. a"),
    ("A\n\n$5\n\nB\n\n$7", "A\n\n$7\n\nB\n\n$5"),
    ("- a\n  - 1\n- b\n  - 2", "- b\n  - 1\n- a\n  - 2"),
    ("```\n- a\n- b\n```", "```\n- b\n- a\n```"),
    ("````\n```\n- a\n- b\n````", "````\n```\n- b\n- a\n````"),
]


@pytest.mark.parametrize(("old", "new"), NOISE)
def test_noise_is_no_change(old, new):
    assert TextPair(old, new).same


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_a_real_change_is_one_and_has_a_diff(old, new):
    pair = TextPair(old, new)
    assert not pair.same
    assert any(sign != "=" for hunk in diff(pair.edits)[0] for sign, _ in hunk.pieces)


def test_a_diff_shows_the_words_that_changed_and_none_of_the_noise():
    old = "Seen 3 minutes ago\n\n# Tea\n\nIt costs 19 coins a pot.\n\n- a\n- b"
    new = "Seen 9 minutes ago\n\n# Tea\n\nIt costs 91 coins a pot.\n\n- b\n- a"
    assert as_text(diff(TextPair(old, new).edits)[0]) == "@ # Tea\nIt costs [-19-]{+91+} coins a pot."


def test_a_diff_does_not_split_a_word_at_its_digits():
    assert (
        as_text(diff([("", "A12 at 1,299.50", "A13 A12 at 1,299.75")])[0]) == "{+A13+} A12 at [-1,299.50-]{+1,299.75+}"
    )


@pytest.mark.parametrize("seed", range(40))
def test_the_gaps_turn_the_old_sequence_into_the_new(seed):
    chance = random.Random(seed)
    kinds = chance.choice([2, 30, 5000])
    old = [str(chance.randrange(kinds)) for _ in range(chance.randrange(400))]
    new = list(old)
    for _ in range(chance.randrange(30)):
        at = chance.randrange(len(new) + 1)
        new[at : at + chance.randrange(4)] = [str(chance.randrange(kinds)) for _ in range(chance.randrange(4))]
    patched = list(old)
    for a, b in reversed(list(gaps(old, new))):
        patched[a.start : a.stop] = new[b.start : b.stop]
    assert patched == new


def test_the_diff_of_a_huge_page_is_bounded():
    old = [f"Line {number} of it" for number in range(20_000)]
    new = [line + " anew" * 200 if number % 100 == 0 else line for number, line in enumerate(old)]
    hunks, left_out = diff(TextPair("\n".join(old), "\n".join(new)).edits)
    assert len(hunks) <= MOST_HUNKS and len(hunks) + left_out == 200
    assert len(as_text(hunks)) < MOST_CHARACTERS * 1.5


def test_a_change_deep_in_one_huge_line_is_shown():
    line = "word " * 100_000
    assert "[-19-]{+91+}" in as_text(diff([("", f"{line}19 {line}", f"{line}91 {line}")])[0])
