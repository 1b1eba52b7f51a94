import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from crawler.model.errors import BadInput
from crawler.model.profile import Profile, Viewport
from crawler.profiles import built_in_profiles, load_profile, profile_text

MANUAL = (Path(__file__).parents[2] / "docs" / "profiles.md").read_text()
SAMPLE = '# café\nkeep = ["main"]\ndrop = ".ad"\n[viewport]\nwidth = 400\n'


def test_the_built_in_profiles_are_described():
    assert set(built_in_profiles()) >= {"article", "docs", "full-page", "archive"}
    assert all(built_in_profiles().values())
    name, archive = load_profile("archive")
    assert (name, archive.content, archive.save) == ("archive", "all", ("html", "screenshot", "pdf"))


@pytest.mark.parametrize("name", built_in_profiles())
def test_a_printed_profile_is_a_starting_point(load, name):
    text = profile_text(name)
    assert load(text) == load_profile(name)[1]
    uncommented = re.sub(r"(?m)^# ", "", text)
    assert set(tomllib.loads(uncommented)) >= set(Profile.__struct_fields__)
    assert load(uncommented).wait_for == ".price"


def test_the_manual_names_every_key_and_its_examples_load(load):
    assert [key for key in Profile.__struct_fields__ if f"| `{key}` |" not in MANUAL] == []
    examples = re.findall(r"```toml\n(.*?)```", MANUAL, re.S)
    assert examples
    assert all(load(example) != Profile() for example in examples)


def test_the_default_profile_imports_nothing_heavy():
    script = "import sys; from crawler.profiles import load_profile; load_profile('article'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"turbohtml", "crawler.extract", "crawler.lists", "ada_url"} & set(modules)


def test_tables_merge_lists_replace_and_empty_text_takes_back(load, tmp_path):
    (tmp_path / "team").mkdir()
    (tmp_path / "team/root.toml").write_text('extends = "docs"\nviewport.height = 500\nwait_for = "p"')
    (tmp_path / "team/base.toml").write_text(
        'extends = "root.toml"\ndrop = [".a"]\nheaders = {A = "1", B = "2", C = "3"}\nhosts."A.com".scroll = 1'
    )
    assert load(
        'extends = "team/base.toml"\ndrop = ".b"\nwait_for = ""\nviewport.width = 400\n'
        'headers = {a = "9", B = ""}\nhosts."a.com".locale = "de_de.UTF-8"'
    ) == Profile(
        content="docs",
        drop=(".b",),
        viewport=Viewport(400, 500),
        headers={"a": "9", "c": "3"},
        hosts={"a.com": {"scroll": 1, "locale": "de-DE"}},
    )


def test_a_fault_is_blamed_on_the_file_that_has_it(refusal, tmp_path):
    (tmp_path / "base.toml").write_text("scrol = 1")
    assert refusal('extends = "base.toml"').startswith("base.toml: scrol: ")
    (tmp_path / "base.toml").write_text('extends = "./shop.toml"')
    assert "shop.toml -> base.toml -> shop.toml" in refusal('extends = "base.toml"')


def test_a_chain_has_an_end(refusal, tmp_path):
    for number in range(25):
        (tmp_path / f"{number}.toml").write_text(f'extends = "{number + 1}.toml"')
    assert "more than 20 profiles" in refusal('extends = "0.toml"')


@pytest.mark.parametrize(
    ("name", "words"),
    [("artcle", 'mean "article"'), ("shop", 'mean "shop.toml"')]
    + [(name, "neither") for name in ("", ".", "..", "/", "no/such.toml", "~no-such-user/a", "a\0", "a" * 5000)],
)
def test_an_unknown_name_is_refused(load, name, words):
    load("scroll = 1")
    with pytest.raises(BadInput, match=words):
        load_profile(name)


def test_overrides_cover_subdomains_and_the_most_exact_wins(load):
    profile = load("""
        viewport.height = 500
        headers = { A = "all", B = "all" }
        hosts."https://Shop.a.com:8443/x?y" = { scroll = 2, headers.b = "" }
        hosts."*.A.com" = { scroll = 1, viewport.width = 400, headers.a = "own" }
        hosts."bücher.example".keep = "main"
        hosts."::1".render = false
    """)
    shop = Profile(scroll=2, viewport=Viewport(400, 500), headers={"a": "own"})
    assert profile.for_host("eu.shop.a.com") == profile.for_host("shop.a.com.") == shop
    assert profile.for_host("a.com").headers == {"a": "own", "b": "all"}
    assert profile.for_host("nota.com").scroll == 10
    assert profile.for_host("xn--bcher-kva.example").keep == ("main",)
    assert not profile.for_host("::1").render


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(load, encoding, ending):
    assert load(SAMPLE.replace("\n", ending).encode(encoding)) == load(SAMPLE)


def test_letters_are_kept_or_refused_but_never_guessed(load, refusal):
    assert load('keep = ".café"'.encode("utf-16")).keep == load('keep = ".café"').keep == (".café",)
    assert "Save it as UTF-8" in refusal('keep = ".café"'.encode("cp1252"))
