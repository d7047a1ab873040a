import json
import subprocess
import sys
from pathlib import Path

from tests.support.site import MP4
from tests.support.web import Reply, redirect


def scrapy(*arguments):
    command = [sys.executable, "-m", "scrapy", *map(str, arguments)]
    ran = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, errors="replace", timeout=90)
    assert "Traceback" not in ran.stderr
    return ran


def scrapy_crawl(*arguments):
    return scrapy("crawl", "xx", *arguments)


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


COMPONENTS = """
from scrapy import signals
from scrapy.exceptions import DropItem, IgnoreRequest

class Pipeline:
    def process_item(self, item):
        if item["source_id"] == "1":
            raise DropItem("not this one")
        return {**item, "title": item["title"].upper(), "duration_seconds": 7.2}

class Middleware:
    def process_request(self, request):
        if request.url.endswith("/watch/2"):
            raise IgnoreRequest("nor this")
        request.headers["X-Mine"] = "1"

class Extension:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.stats.set_value("mine", "was here")
        return cls()
"""


def test_a_users_components_work_beside_ours(new_site, tmp_path, monkeypatch):
    site = new_site(8)
    site.web.routes["/robots.txt"] = "User-agent: *\nDisallow: /watch/3"
    (tmp_path / "mine.py").write_text(COMPONENTS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    ran = scrapy_crawl(
        *("-a", f"url={site.url}", "-s", "CLOSESPIDER_ITEMCOUNT=2"),
        *("-s", 'ITEM_PIPELINES={"mine.Pipeline": 950}', "-s", 'EXTENSIONS={"mine.Extension": 0}'),
        *("-s", 'DOWNLOADER_MIDDLEWARES={"mine.Middleware": 543}'),
    )
    *items, _, done = map(json.loads, ran.stdout.splitlines())
    assert sorted((item["title"], item["duration_seconds"]) for item in items) == [("FLIGHT 4", 7), ("FLIGHT 5", 7)]
    assert done["type"] == "done" and "was here" in ran.stderr
    assert all(asked.headers["X-Mine"] for asked in site.web.log)


def test_fetch_prints_a_page_or_a_whole_video(site):
    site.cdn.routes["/long.mp4"] = MP4 + b"." * 100_000
    assert "Flight 2" in scrapy("fetch", site.url).stdout
    assert "xxcrawl" in site.web.log[-1].headers["User-Agent"]
    assert scrapy("fetch", f"{site.cdn.origin}/long.mp4").stdout.endswith("." * 100_000 + "\n")


def test_fetch_obeys_robots_and_says_so(site):
    site.web.routes["/robots.txt"] = "User-agent: *\nDisallow: /"
    ran = scrapy("fetch", site.url)
    assert not ran.stdout and "robots.txt bars" in ran.stderr


def test_the_shell_has_a_response_with_selectors(site):
    assert scrapy("shell", site.url, "-c", "response.css('h3 a::text').get()").stdout == "Flight 1\n"
