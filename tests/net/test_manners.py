import gzip
import itertools
import time
from email.utils import formatdate

import pytest
from scrapy.http import Response

from tests.support.crawling import crawl
from tests.support.site import MP4
from tests.support.web import Reply, in_turn, redirect
from xxcrawl import limits
from xxcrawl.errors import Reason
from xxcrawl.net.refusals import retry_after


def gaps(server):
    times = [asked.at for asked in server.log if asked.target != "/robots.txt"]
    return [later - earlier for earlier, later in itertools.pairwise(times)]


@pytest.mark.parametrize(("keys", "most"), [({}, (4, 8)), ({"concurrency": 2, "media_concurrency": 3}, (2, 3))])
def test_requests_at_once_are_limited_for_each_host_and_port(new_site, keys, most):
    site = new_site(14, per_page=14)
    site.web.latency, site.cdn.latency = 0.05, 0.15
    assert crawl(site.url, **keys).ids == site.ids
    assert 1 < site.web.most_at_once <= most[0] < site.cdn.most_at_once <= most[1]


def test_robots_rules_govern_pages_and_not_probes(site):
    site.web.routes["/robots.txt"] = "\ufeffUser-agent: *\r\nDisallow: /watch/\r\nAllow: /watch/2$\r\nDisallow: /*.mp4"
    site.web.routes["/own.mp4"] = MP4
    site.play(2, '<video src="/own.mp4"></video>')
    outcome = crawl(site.url)
    assert outcome.ids == site.opened == ["2"]
    assert outcome.skipped == {Reason.ROBOTS: 2}
    assert not site.cdn.asked("/robots.txt")


def test_a_redirect_is_held_to_robots_rules(site):
    site.web.routes |= {"/robots.txt": "User-agent: *\nDisallow: /private", "/watch/1": redirect("/private")}
    assert crawl(site.url).skipped == {Reason.ROBOTS: 1}
    assert not site.web.asked("/private")


def test_another_user_agent_escapes_no_rule_for_xxcrawl(site):
    site.web.routes["/robots.txt"] = "User-agent: xxcrawl\nDisallow: /"
    assert crawl(site.url, user_agent="Kite/1").failure.reason is Reason.ROBOTS
    assert [asked.headers["User-Agent"] for asked in site.web.log] == ["Kite/1"]


@pytest.mark.parametrize(
    ("reply", "allows"), [(Reply(status=403), True), (redirect("/robots.txt"), True), (Reply(status=503), False)]
)
def test_a_missing_robots_file_allows_all_and_a_broken_one_nothing(site, reply, allows):
    site.web.routes["/robots.txt"] = reply
    outcome = crawl(site.url)
    assert bool(outcome.items) == bool(site.web.asked("/videos")) == allows
    assert allows or "robots.txt" in str(outcome.failure)


@pytest.mark.parametrize(("robots", "keys"), [("User-agent: *\nCrawl-delay: 0.3", {}), ("", {"delay": 0.3})])
def test_a_delay_parts_the_requests(site, robots, keys):
    site.web.routes["/robots.txt"] = robots
    assert crawl(site.url, **keys).ids == site.ids
    assert sum(gaps(site.web)) > 0.8


def test_retry_after_holds_the_whole_site(site):
    site.web.routes["/watch/1"] = in_turn(Reply(status=429, headers={"Retry-After": "1"}), site.web.routes["/watch/1"])
    site.list(1, ["1"], has_next=True)
    site.list(2, ["2", "3"])
    assert crawl(site.url, concurrency=1).ids == site.ids
    assert site.web.log[2].target == "/watch/1"
    assert site.web.log[-3].at - site.web.log[2].at >= 1


def test_a_pause_that_is_too_long_to_sit_out_ends_the_run(site):
    site.web.routes["/videos"] = Reply(status=429, headers={"Retry-After": "7200"})
    assert crawl(site.url).failure.reason is Reason.RATE_LIMITED
    assert len(site.web.asked("/videos")) == 1


@pytest.mark.parametrize(("value", "seconds"), [("120", 120), ("999999999", 86400), ("soon", None), ("-5", None)])
def test_retry_after_is_read_defensively(value, seconds):
    assert retry_after(Response("http://a.test", headers={"Retry-After": value})) == seconds


def test_retry_after_may_be_a_date():
    date = formatdate(time.time() + 600, usegmt=True)
    assert 500 < retry_after(Response("http://a.test", headers={"Retry-After": date})) <= 600


def test_passing_faults_are_retried_a_few_times(site):
    def cut_short():
        return Reply(iter([b"<html>"]), headers={"Content-Length": "900"})

    site.web.routes["/watch/1"] = in_turn(
        Reply(status=502), cut_short(), Reply(status=429), site.web.routes["/watch/1"]
    )
    site.cdn.routes["/2.mp4"] = in_turn(Reply(status=500), cut_short(), MP4)
    site.web.routes["/watch/3"] = Reply(status=500)
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.skipped) == (["1", "2"], {Reason.UNAVAILABLE: 1})
    assert site.opened.count("3") == 4


def drip():
    for _ in range(200):
        yield b" "
        time.sleep(0.1)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (lambda asked: Reply(drip()), Reason.TIMEOUT),
        (lambda asked: Reply(itertools.repeat(b"<p>" * 30000, 2000)), Reason.OVER_LIMIT),
        (Reply(gzip.compress(bytes(1 << 20)) * 99, headers={"Content-Encoding": "gzip"}), Reason.OVER_LIMIT),
        (Reply(gzip.compress(bytes(1 << 20)) * 99), Reason.OVER_LIMIT),
        (Reply(b"not gzip", headers={"Content-Encoding": "gzip"}), Reason.UNAVAILABLE),
        (Reply(b"not brotli", headers={"Content-Encoding": "br"}), Reason.UNAVAILABLE),
        (redirect("/watch/1"), Reason.OVER_LIMIT),
        (redirect("http://[broken"), Reason.UNAVAILABLE),
    ],
)
def test_a_hostile_page_costs_one_video(site, reply, reason):
    site.web.routes["/watch/1"] = reply
    outcome = crawl(site.url, timeout=2)
    assert (outcome.ids, outcome.skipped) == (["2", "3"], {reason: 1})
    assert site.opened.count("1") <= limits.REDIRECTS + 1
