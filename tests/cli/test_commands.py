import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import lxml.html
import pytest

from tests.support.proxies import Proxy
from tests.support.site import html
from tests.support.web import Reply
from xxcrawl.desk import cli
from xxcrawl.desk.report.advice import advice_on
from xxcrawl.errors import Reason

ROOT = Path(__file__).parents[2]
HOSTILE = "<script>document.title='ran'</script><img src=x> \x1b[31m"


def hostile_site(site):
    site.play(1, f'<video src="{site.cdn.origin}/1.mp4?sig=s3cret"></video>', title=HOSTILE.replace("<", "&lt;"))
    del site.cdn.routes["/2.mp4"]
    return site.url


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_each_command_has_help_with_an_example_and_is_documented(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([command, "--help"])
    text = capsys.readouterr().out
    assert f"example:\n  xxcrawl {command}" in text and "exit codes:" in text
    row = re.findall(rf"^\| `{command}\b.*", (ROOT / "docs" / "commands.md").read_text("utf-8"), re.MULTILINE)[0]
    assert set(re.findall(r"--[a-z-]+", text.partition("\n\n")[0])) <= {"--lang", *re.findall(r"--[a-z-]+", row)}


def test_help_and_version_do_not_load_scrapy():
    for flag in "--help", "--version":
        ran = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "xxcrawl", flag], capture_output=True, text=True
        )
        assert "xxcrawl" in ran.stdout and not re.search("scrapy|lxml|twisted", ran.stderr)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["crawl", "ftp://a.test"],
        ["bundle", "absent.toml"],
        ["bundle", "a.test", "-o", "a.txt"],
        ["crawl", "a.test", "--limit", "x"],
    ],
)
def test_wrong_usage_exits_with_2(xxcrawl, arguments):
    assert xxcrawl(*arguments).returncode == 2


def test_inspect_shows_evidence_rivals_and_verdicts_and_nothing_harmful(xxcrawl, site):
    site.play(3, f'<video muted loop src="/teaser.mp4"></video><video controls src="{site.cdn.origin}/3.mp4"></video>')
    ran = xxcrawl("inspect", f"  {hostile_site(site).removeprefix('http://')} ")
    assert ran.returncode == 0
    for shown in (
        "HTML: 3 videos",
        'rows = "li.clip"',
        "sampled pages play a video; runner-up:",
        "[<video>] downloads",
        "teaser.mp4",
        "at checking its files",
        "2 of the first 3",
    ):
        assert shown in ran.stdout
    assert "\x1b" not in ran.stdout and "s3cret" not in ran.stdout + ran.stderr


def test_inspect_says_what_a_page_has_where_the_profile_misses(xxcrawl, site, tmp_path):
    (tmp_path / "kites.toml").write_text(f'url = "{site.url}"\nlisting.rows = "div.card"')
    ran = xxcrawl("inspect", "kites.toml")
    assert ran.returncode == 1
    assert "at reading the listing: listing.rows" in ran.stdout and "3 times li.clip" in ran.stdout


@pytest.mark.parametrize(("status", "suggests_a_header"), [(404, False), (403, True)])
def test_a_header_is_suggested_only_for_a_refused_file(site, capsys, status, suggests_a_header):
    site.cdn.routes["/2.mp4"] = Reply(status=status)
    assert cli.main(["inspect", site.url]) == 0
    said = capsys.readouterr().out
    assert ("[headers.media]" in said, "gone or broken" in said) == (suggests_a_header, not suggests_a_header)


def test_every_fault_has_advice_and_a_remedy_in_the_docs():
    remedies = (ROOT / "docs" / "errors.md").read_text("utf-8")
    assert all(advice_on(reason) and f"| {reason.value} |" in remedies for reason in Reason)


def test_in_a_browser_the_contact_sheet_keeps_the_sites_words_as_text(xxcrawl, site, program, tmp_path):
    xxcrawl("inspect", hostile_site(site), "--html", "sheet.html")
    requests_before = len(site.web.log) + len(site.cdn.log)
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'browser'}"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    command = [program("chromium"), *flags, "--dump-dom", (tmp_path / "sheet.html").as_uri()]
    page = lxml.html.fromstring(subprocess.run(command, capture_output=True, text=True, timeout=90).stdout)
    assert page.findtext(".//title") == site.url and not page.xpath("//script | //img[not(starts-with(@src, 'data:'))]")
    assert page.findtext(".//h2").startswith("<script>document.title='ran'</script><img src=x>")
    assert page.xpath("//article/p/text()") == ["Downloads", "Skipped: no working file", "Downloads"]
    assert len(page.xpath("//figure[1]/img")) == 2 and len(site.web.log) + len(site.cdn.log) == requests_before


def test_init_writes_a_profile_that_works_whose_comments_are_valid_keys_and_overwrites_nothing(xxcrawl, site, tmp_path):
    assert xxcrawl("init", site.url, "-o", "kites.toml").returncode == 0
    written = (tmp_path / "kites.toml").read_text()
    assert len(xxcrawl("crawl", "kites.toml", "--json").stdout.splitlines()) == 3
    assert xxcrawl("init", site.url, "-o", "kites.toml").returncode == 2
    (tmp_path / "all.toml").write_text(re.sub(r"^# (?=\w+ = )", "", written, flags=re.MULTILINE))
    assert xxcrawl("bundle", "all.toml", "-o", "all.py").returncode == 0


def test_init_writes_what_was_learned_and_where_no_file_is_found_what_was_tried(xxcrawl, site, tmp_path):
    xxcrawl("init", site.url, "-o", "kites.toml")
    assert 'rows = "li.clip"' in (tmp_path / "kites.toml").read_text().splitlines()
    for n in site.ids:
        site.play(n, "<div id=stage></div>")
    assert xxcrawl("init", site.url, "-o", "blank.toml").returncode == 1
    written = (tmp_path / "blank.toml").read_text()
    assert "# FAILED at finding the video" in written and 'rows = "li.clip"' in written.splitlines()
    (tmp_path / "all.toml").write_text(re.sub(r"^# (?=\w+ = )", "", written, flags=re.MULTILINE))
    assert xxcrawl("bundle", "all.toml", "-o", "all.py").returncode == 0


def test_inspect_replays_a_store_with_no_request(xxcrawl, site):
    live = xxcrawl("inspect", site.url, "--store", "kept")
    site.web.log.clear()
    site.cdn.log.clear()
    replayed = xxcrawl("inspect", site.url, "--store", "kept", "--offline", "--html", "sheet.html")
    assert "3 of the first 3 videos" in live.stdout and "3 of the first 3 videos" in replayed.stdout
    assert not site.web.log + site.cdn.log
    assert xxcrawl("inspect", site.url, "--offline").returncode == 2


def test_crawl_keeps_a_limit_and_a_seen_file(xxcrawl, new_site, tmp_path):
    site = new_site(5)
    (tmp_path / "seen.txt").write_bytes(b"\xef\xbb\xbf1\r\n\r\n2")
    table = xxcrawl("crawl", site.url, "--seen", "seen.txt", "--limit", "1").stdout.splitlines()
    assert [" ".join(row.split()) for row in table] == ["ID LENGTH QUALITY TITLE", "3 3:00 360p Flight 3"]
    lines = xxcrawl("crawl", site.url, "--seen", "seen.txt", "--json").stdout.splitlines()
    assert sorted(json.loads(line)["source_id"] for line in lines) == ["4", "5"]
    again = xxcrawl("crawl", site.url, "--seen", "seen.txt")
    assert (again.returncode, again.stdout) == (0, "")


def test_crawl_is_quiet_in_a_pipe_that_closes(new_site):
    command = [sys.executable, "-m", "xxcrawl", "crawl", new_site(200).url, "--limit", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.stdout.close()
        assert not re.search("Traceback|Error|Exception", process.stderr.read())


@pytest.mark.parametrize("command", ["crawl", "inspect", "init", "learn"])
def test_commands_that_fetch_take_a_proxy(xxcrawl, new_site, command):
    with Proxy("socks5h") as proxy:
        assert xxcrawl(command, new_site(host="videos.test").url, "--proxy", proxy.url).returncode == 0


def test_a_failed_crawl_exits_with_1_and_one_line(xxcrawl, site):
    site.web.routes["/videos"] = Reply(status=403)
    ran = xxcrawl("crawl", site.url)
    assert (ran.returncode, ran.stdout, len(ran.stderr.splitlines())) == (1, "", 1)


def test_extract_reads_saved_pages_with_no_request(xxcrawl, site, tmp_path):
    site.list(1, site.ids, has_next=True)
    for name, page in {
        "watch": site.web.routes["/watch/2"],
        "list": site.web.routes["/videos"],
        "none": html("A", ""),
    }.items():
        (tmp_path / name).write_text(page)
    item = json.loads(xxcrawl("extract", "watch", "--url", f"{site.web.origin}/watch/2", "--json").stdout)
    assert (item["type"], item["source_id"], item["media_url"]) == ("item", "2", f"{site.cdn.origin}/2.mp4")
    listing = json.loads(xxcrawl("extract", "list", "--url", site.url, "--listing", "--json").stdout)
    assert ([card["source_id"] for card in listing["candidates"]], listing["next"]) == (site.ids, f"{site.url}?page=2")
    assert "Flight 3" in xxcrawl("extract", "list", "--url", site.url, "--listing").stdout
    assert xxcrawl("extract", "none", "--url", site.url).returncode == 1
    assert not site.web.log


def test_a_site_becomes_a_checked_bundle(xxcrawl, site, tmp_path):
    xxcrawl("bundle", site.url, "--name", "Kites")
    assert xxcrawl("check", *tmp_path.glob("kites*-v3.py"), "--limit", "1").returncode == 0


def test_ctrl_c_ends_a_crawl_with_130_and_in_silence(new_site):
    site = new_site(200)
    site.web.latency = 0.1
    command = [sys.executable, "-m", "xxcrawl", "crawl", site.url, "--limit", "0"]
    heeding = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heeding) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 130)
        finally:
            process.kill()  # or a crawl that hangs would hang the tests too
