import codecs
import stat
from pathlib import Path

import pytest

from xxcrawl.bundle import script
from xxcrawl.desk import cli
from xxcrawl.plan.load import load_profile, names_a_bundle

# The top of a bundle of version 0.1.0, as that version wrote it.
RELEASED = '''#!/usr/bin/env python3
# A crawler for the 91 video library, made by xxcrawl 0.1.0. To make it again:
#   xxcrawl bundle kites.toml --protocol v3

CRAWLER_NAME = "风筝"
CRAWLER_PROTOCOL = "crawler.v3"

SITE = {'url': 'https://example.test/v',
        'name': '风筝',
        'filter': {'title_has': 'Café'}}

"""The loader: it unpacks the payload once into a private folder, so that bytecode is cached, and runs the job."""

import sys
PAYLOAD = b"""
cut sho'''
SOURCE = {"url": "https://example.test/v", "name": "风筝", "filter": {"title_has": "Café"}}


@pytest.fixture
def say(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (cli.main([*map(str, words)]), *capsys.readouterr())


def saved(text, name="kites.py"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path(name)


@pytest.mark.parametrize("data", [RELEASED, codecs.BOM_UTF8 + RELEASED.replace("\n", "\r\n").encode()])
def test_the_printed_profile_of_an_old_bundle_loads(say, data):
    code, out, _ = say("profile", saved(data))
    assert code == 0
    assert load_profile(saved(out, "kites.toml")).source == SOURCE


def test_a_bundle_and_its_printed_profile_give_the_same_bytes_and_nothing_is_run(say):
    hooks = "open('ran', 'w')\ndef pick(value, *rest):\n    return '''\"\"\"The loader'''\n"
    keys = 'url = "https://example.test/v"\nfeeds = [{id = "new", url = "/new", label = "新 \\"的\\""}]\n'
    saved(hooks, "code.py")
    saved(f'{keys}[cookies]\n"a.b" = "c"\n[hooks]\nfile = "code.py"\n', "kites.toml")
    assert say("bundle", "kites.toml", "--protocol", "v3", "-o", "kites.py")[0] == 0
    first = Path("kites.py").read_bytes()
    Path("ran").unlink()
    Path("kites.toml").write_text(say("profile", "kites.py")[1], "utf-8")
    assert say("rebuild", "kites.py")[0] == say("bundle", "kites.py", "-o", "other.py")[0] == 0
    assert not Path("ran").exists()
    assert say("bundle", "kites.toml", "--protocol", "v3", "-o", "again.py")[0] == 0
    assert Path("kites.py").read_bytes() == Path("again.py").read_bytes() == first


def test_rebuild_keeps_a_name_changed_by_hand_and_tells_of_added_code(say):
    path = saved(RELEASED.replace('CRAWLER_NAME = "风筝"', 'open("ran", "w")\nCRAWLER_NAME = "海"'))
    code, out, _ = say("rebuild", path)
    assert (code, Path("ran").exists()) == (0, False)
    assert "by hand is left out" in out
    assert 'CRAWLER_NAME = "海"\nCRAWLER_PROTOCOL = "crawler.v3"' in path.read_text("utf-8")
    assert load_profile(path).source == {**SOURCE, "name": "海"}


def test_rebuild_keeps_a_private_file_private_and_a_link_a_link(say):
    saved(RELEASED).chmod(0o600)
    Path("link.py").symlink_to("kites.py")
    assert say("rebuild", "link.py")[0] == 0
    assert Path("link.py").is_symlink()
    assert stat.S_IMODE(Path("kites.py").stat().st_mode) == 0o600
    assert Path("kites.py").stat().st_size > 500_000


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('CRAWLER_NAME = "mine"\n', "was not made by xxcrawl"),
        (RELEASED.replace("'Café'", "open('ran', 'w')"), "SITE must be set to plain values"),
        (RELEASED.replace("'Café'", "b'bytes'"), "SITE must be set to plain values"),
        (RELEASED.replace("'Café'}}", "'Café'"), "is not valid Python"),
        (RELEASED.replace("'Café'", "[" * 5000 + "]" * 5000), "is not valid Python"),
        (RELEASED.replace("crawler.v3", "crawler.v9"), "a known protocol"),
        (RELEASED.replace("title_has", "title_hass"), "filter.title_hass"),
        (RELEASED.encode("utf-16"), "not UTF-8"),
        (RELEASED + "x" * 5_000_000, "larger than the limit"),
    ],
    ids=range(9),
)
def test_a_bad_file_stays_whole_and_the_next_is_rebuilt(say, text, complaint):
    before = saved(text, "bad.py").read_bytes()
    code, out, errors = say("rebuild", "bad.py", saved(RELEASED))
    assert code == 2
    assert "bad.py" in errors and complaint in errors
    assert "Rebuilt kites.py" in out
    assert Path("bad.py").read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["bad.py", "kites.py"]


def test_a_failed_build_leaves_the_old_file(say, monkeypatch):
    monkeypatch.setattr(script, "MOST_BYTES", 1000)
    assert say("rebuild", saved(RELEASED))[0] == 1
    assert Path("kites.py").read_text("utf-8") == RELEASED


def test_a_profile_with_a_fault_is_printed_so_that_it_can_be_mended(say):
    code, out, errors = say("profile", saved(RELEASED.replace("title_has", "title_hass")))
    assert code == 2 and "filter.title_hass" in errors
    assert load_profile(saved(out.replace("title_hass", "title_has"), "kites.toml")).source == SOURCE


def test_crawl_inspect_and_learn_take_a_bundle(xxcrawl, new_site, tmp_path):
    site = new_site(8)
    text = RELEASED.replace("https://example.test/v", site.url).replace("Café", "Flight")
    (tmp_path / "kites.py").write_text(text, "utf-8")
    for command in ["crawl"], ["inspect"], ["learn", "--no-browser"]:
        ran = xxcrawl(*command, "kites.py")
        assert ran.returncode == 0 and "Flight" in ran.stdout, ran.stderr
    assert (tmp_path / "kites.py").read_text("utf-8") == text
    assert len(list(tmp_path.glob("*.toml"))) == 1


def test_a_missing_bundle_is_not_taken_for_an_address():
    assert all(map(names_a_bundle, ["missing.py", "gone/missing.py", "../gone/missing.py"]))
    assert not any(map(names_a_bundle, ["https://example.test/list.py", "example.test/list.py", "kites.toml"]))
