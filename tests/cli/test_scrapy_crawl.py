import json
import subprocess
import sys
from pathlib import Path

from tests.support.web import Reply, redirect


def scrapy_crawl(*arguments):
    command = [sys.executable, "-m", "scrapy", "crawl", "xx", *map(str, arguments)]
    ran = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=90)
    assert "Traceback" not in ran.stderr
    return ran


def test_it_prints_events_keeps_an_exact_count_and_exports_a_feed(new_site, tmp_path):
    ran = scrapy_crawl("-a", f"url={new_site(30).url}", "-s", "CLOSESPIDER_ITEMCOUNT=4", "-O", tmp_path / "items.json")
    *events, progress, done = map(json.loads, ran.stdout.splitlines())
    assert (ran.returncode, len(events), progress["type"], done["type"]) == (0, 4, "progress", "done")
    assert [{"type": "item", **item} for item in json.loads((tmp_path / "items.json").read_text())] == events


def test_a_feed_on_stdout_takes_the_place_of_the_events(site):
    assert len(json.loads(scrapy_crawl("-a", f"url={site.url}", "-o", "-:json").stdout)) == 3


def test_it_takes_a_profile_and_logs_no_secret_at_any_level(site, tmp_path):
    site.web.routes["/videos"] = Reply(site.web.routes["/videos"], headers={"Set-Cookie": "pass=s3cret"})
    site.web.routes["/watch/1"] = redirect("/watch/2?sig=s3cret")
    (tmp_path / "kites.toml").write_text(f'url = "{site.url}"\ncookies.account = "s3cret"')
    ran = scrapy_crawl("-a", f"profile={tmp_path / 'kites.toml'}", "-L", "DEBUG")
    assert "pass=s3cret" in ran.stdout
    assert "Crawled (200)" in ran.stderr and "s3cret" not in ran.stderr


def test_a_failure_has_an_exit_code_and_no_done(site):
    missing, unnamed = scrapy_crawl("-a", f"url={site.url}/none"), scrapy_crawl()
    assert (missing.returncode, missing.stdout, unnamed.returncode) == (1, "", 2)
    assert "404" in missing.stderr.splitlines()[-1] and "-a url=URL" in unnamed.stderr
