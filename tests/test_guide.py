"""Follows the guide, a section at a time, against the demo site and a stand-in for the host."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.admin.standin import PASSWORD, Admin
from tests.support.crawling import crawl
from tests.support.site import MP4
from tests.tracing.apps import Plain
from xxcrawl.desk import cli
from xxcrawl.desk.demo.pages import VIDEOS
from xxcrawl.desk.demo.server import demo_site
from xxcrawl.plan.load import load_profile

ROOT = Path(__file__).parent.parent
INSTALLING = ("git pull", "pip install .", 'pip install ".[browser]"')  # .ci/installs runs pip
WORKING = {str(video.id): video.title for video in VIDEOS if not video.is_dead}


def sections(page):
    """The blocks under each heading, as their language and lines."""
    parts = [part.partition("\n") for part in (ROOT / "docs" / page).read_text("utf-8").split("\n## ")[1:]]
    return {
        heading: [(kind, text.splitlines()) for kind, text in re.findall(r"```(\w+)\n(.*?)```", body, re.DOTALL)]
        for heading, _, body in parts
    }


GUIDE = sections("guide.md")


def put_at_the_top(comment, *lines):
    """Edits the profile that the comment names. A line replaces that of the same key."""
    path = Path(comment.removeprefix("# "))
    keys = tuple(line.partition("=")[0] for line in lines)
    kept = [line for line in path.read_text("utf-8").splitlines() if not line.startswith(keys)]
    path.write_text("\n".join([*lines, *kept]), "utf-8")


def titles(outcome):
    return {source_id: item["title"] for source_id, item in outcome.items.items()}


@pytest.fixture(scope="module")
def demo():
    with demo_site() as url:
        yield url


@pytest.fixture(scope="module")
def learned(demo, tmp_path_factory):
    path = tmp_path_factory.mktemp("guide") / "kites.toml"
    assert cli.main(["learn", demo, "--no-browser", "-o", str(path)]) == 0
    put_at_the_top(str(path), 'name = "Kites"')
    return path


@pytest.fixture
def host():
    with Admin("v2") as admin:
        yield admin


@pytest.fixture
def follow(demo, learned, host, tmp_path, monkeypatch, capsys):
    """Does what a section says, where the first section's profile lies, and gives what each command printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XXCRAWL_HOST_PASSWORD", PASSWORD)
    shutil.copy(learned, tmp_path)

    def run(heading, app="", failing=()):
        addresses = {
            "https://example.test": demo.removesuffix("/videos"),
            "https://app.example.test/": app,
            "http://localhost:9191": host.origin,
        }
        printed = []
        for kind, lines in GUIDE[heading]:
            if kind == "toml":
                put_at_the_top(*lines)
                continue
            for line in (line for line in lines if line not in INSTALLING):
                for shown, real in addresses.items():
                    line = line.replace(shown, real)
                program, *words = shlex.split(line)
                assert program == "xxcrawl"
                code = cli.main(words)
                printed.append("".join(capsys.readouterr()))
                assert code == (len(printed) in failing), printed[-1]
        return printed

    return run


def on_the_host(host):
    """The profile in the script that the host's one crawler runs."""
    (crawler,) = host.crawlers
    Path("live.py").write_text(host.live_script(crawler), "utf-8")
    return load_profile(Path("live.py"))


def test_both_languages_have_the_same_commands_and_each_section_is_followed():
    assert list(sections("guide.zh-CN.md").values()) == list(GUIDE.values())
    assert re.findall(r'\bfollow\("([^"]+)"', Path(__file__).read_text("utf-8")) == list(GUIDE)


def test_a_first_crawler(follow, host):
    Path("kites.toml").unlink()
    tag = "[scriptcrawler] drive=xx-kites-c5ef50c5b2"
    host.coming = [f"{tag} start crawl target_new=10", f"{tag} crawl done target=10 total=0 new=0 skipped=0 failed=0"]
    follow("A first crawler")
    assert "Tying a bridle" in Path("sheet.html").read_text("utf-8") and Path("kites-v2.py").exists()
    assert titles(crawl(on_the_host(host))) == WORKING


def test_a_wrong_title_or_file(follow, host):
    profile = Path("kites.toml")
    profile.write_text(profile.read_text("utf-8").replace('"a.title"', '"span.duration"'), "utf-8")
    assert "span.duration" in profile.read_text("utf-8")
    follow("A wrong title or file")
    outcome = crawl(on_the_host(host))
    assert titles(outcome) == WORKING
    assert outcome.items["108"]["media_url"].endswith("/108/720p.mp4")


def test_a_site_that_scripts_draw(follow, host, program):
    program("chromium")
    with Plain() as app:
        follow("A site that scripts draw", app.url)
        assert titles(crawl(on_the_host(host))) == app.titles


def test_series(follow, host, site):
    site.web.routes |= {"/one.mp4": MP4, "/two.mp4": MP4}
    parts = '[{file: "/one.mp4", title: "Part one"}, {file: "/two.mp4", title: "Part two"}]'
    site.play(1, f"<script>jwplayer('p').setup({{playlist: {parts}}})</script>")
    assert cli.main(["learn", site.url, "--no-browser", "-o", "kites.toml"]) == 0
    follow("Series")
    assert crawl(on_the_host(host)).ids == ["1", "2", "3", "1-two"]


def test_only_new_videos(follow, host, seen_file):
    follow("Only new videos")
    assert crawl(on_the_host(host)).ids == ["103", "105", "106", "107", "108"]
    assert crawl(on_the_host(host), seen_file(["108", "107", "106"])).ids == []


def test_leaving_a_hand_written_script(follow, host):
    host.add("crawler-old", totalCrawledCount=len(WORKING))
    host.videos = [{"id": f"scriptcrawler-crawler-old-kite_{n}", "title": title} for n, title in WORKING.items()]
    status, *_ = follow("Leaving a hand-written script", failing=[2])
    assert "(crawler-old)" in status
    assert titles(crawl(on_the_host(host))) == {f"kite_{n}": title for n, title in WORKING.items()}


def test_a_night_that_imported_nothing(follow, host):
    profile = Path("kites.toml")
    profile.write_text(profile.read_text("utf-8").replace("div.card", "li.of-the-old-layout"), "utf-8")
    host.add("xx-kites-c5ef50c5b2", "Kites")
    host.lines = [
        "[scriptcrawler] drive=xx-kites-c5ef50c5b2 start crawl target_new=10",
        "[scriptcrawler:script] drive=xx-kites-c5ef50c5b2 failed: listing.rows matched nothing [profile mismatch]",
        "[scriptcrawler] drive=xx-kites-c5ef50c5b2 crawl failed: exit status 1",
    ]
    status, *_ = follow("A night that imported nothing")
    assert re.search("Remedy: .*`xxcrawl learn`", status)
    assert on_the_host(host).source["listing"]["rows"] == "div.card"


def test_upgrading(follow, host, demo):
    host.add("xx-kites-c5ef50c5b2", "Kites", targetNew="25")
    assert cli.main(["bundle", "kites.toml", "-o", "kites-v2.py"]) == 0
    *_, profile = follow("Upgrading")
    assert on_the_host(host).source["url"] == demo and demo in profile
    assert host.crawlers["xx-kites-c5ef50c5b2"]["targetNew"] == "25"
