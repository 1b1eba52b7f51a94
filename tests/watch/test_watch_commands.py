"""`changes`, `history` and `ack`, as a user runs them."""

from scripts.command import Command
from scripts.loopback import open_web


def test_a_change_is_shown_as_text_kept_in_history_and_acknowledged(tmp_path):
    (tmp_path / "plain.toml").write_text("render = false")
    with open_web() as web, Command(tmp_path) as crawler:
        crawler.write_list([url := web.url("/tea")])
        for text in ("Tea costs 19.", "Tea costs 91. \x1b]0;x\x07 [red]\u202e"):
            web.pages["/tea"] = f"<title>Tea \x1b[2J</title><pre>{text}</pre>"
            crawler.output("start", "urls.txt", "--profile", "plain.toml")
        crawler.environment |= {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
        shown = crawler.output("changes")
        assert "\x1b[31m[-19" in shown and "[red]" in shown
        assert not any(part in shown for part in ("\x1b]", "\x07", "\x1b[2J", "\u202e"))
        assert [version["change"] for version in crawler.json("history", url)] == [None, 1]
        assert "[-19" in crawler.output("history", url)
        crawler.output("ack")
        assert crawler.json("changes", "urls") == []
        assert [(one["url"], one["acknowledged"]) for one in crawler.json("changes", "--all")] == [(url, True)]
