"""Timeouts, outages and time limits, and how the administrator hears of them."""

import json
import threading

import pytest

from tests.support.crawling import crawl
from tests.support.web import Reply, in_turn
from xxcrawl import limits
from xxcrawl.errors import Reason


def test_a_timeout_is_retried_once(site):
    over, page = threading.Event(), site.web.routes["/watch/1"]
    waits = in_turn(True, False)
    site.web.routes["/watch/1"] = lambda asked: (waits(asked) and over.wait(30) and "") or page
    site.web.routes["/watch/2"] = lambda asked: over.wait(30) and ""
    outcome = crawl(site.url, timeout=1)
    over.set()
    assert (outcome.ids, outcome.skipped) == (["1", "3"], {Reason.TIMEOUT: 1})
    assert site.opened.count("2") == 2


def go_down(server, after, requests):
    """Once `after` has been asked for, so many requests get a 503."""
    answer, refused = server.reply_to, []

    def reply_to(asked):
        if (refused or asked.target == after) and len(refused) < requests:
            refused.append(asked)
            return Reply(status=503)
        return answer(asked)

    server.reply_to = reply_to
    return refused


@pytest.mark.parametrize("store", [False, True])
def test_an_outage_that_outlasts_the_retries_is_waited_out(new_site, monkeypatch, tmp_path, store):
    monkeypatch.setattr(limits, "OUTAGE_PAUSES", 500)
    site = new_site(12, per_page=3)
    refused = go_down(site.web, "/videos?page=3", requests=50)
    outcome = crawl(site.url, {"XX_STORE": str(tmp_path) if store else ""})
    assert (outcome.ids, outcome.failure, len(refused)) == (site.ids, None, 50)


def test_an_outage_that_lasts_is_waited_for_once(new_site):
    site = new_site(20, per_page=20)
    refused = go_down(site.web, "/watch/5", requests=10_000)
    assert crawl(site.url).skipped[Reason.UNAVAILABLE] >= 3
    assert len(refused) <= 20 * 4 + limits.OUTAGE_PAUSES + 2


@pytest.mark.parametrize("path", ["/watch/2", "/videos"])
def test_a_dead_page_is_no_outage(site, path, caplog):
    site.web.routes[path] = Reply(status=500)
    with caplog.at_level("INFO", "xxcrawl"):
        crawl(site.url)
    assert len(site.web.asked(path)) == 4
    assert "is down" not in caplog.text


def test_a_run_that_time_stops_warns_and_names_the_crawl_delay(site, caplog):
    site.web.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 600"
    crawl(site.url, {"CLOSESPIDER_TIMEOUT": 2})
    [warning] = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert "time limit" in warning and "Crawl-delay of 600 s" in warning


@pytest.mark.parametrize("protocol", ["v1", "v2", "v3"])
def test_a_warning_has_the_form_that_its_host_raises(site, on_host, protocol):
    [line] = [line for line in on_host(site.url, protocol, config={"风筝": 1}).stderr.splitlines() if "风筝" in line]
    assert json.loads(line)["level"] == "warning" if protocol == "v3" else line.startswith("warning: ")
