import asyncio
import threading

import pytest

from tests.support.crawling import crawl
from tests.support.site import JPEG, MP4, html
from tests.support.web import Reply, redirect
from xxcrawl import limits
from xxcrawl.crawl.batch import Batch
from xxcrawl.errors import Reason
from xxcrawl.learn import visits

CHALLENGE = Reply("<title>Just a moment...</title>", 503)


def test_an_item_has_the_fields_and_the_headers_that_were_probed(site):
    item = crawl(site.url).items["1"]
    headers = item.pop("headers")
    assert item == {
        "source_id": "1",
        "title": "Flight 1",
        "media_url": f"{site.cdn.origin}/1.mp4",
        "thumbnail_url": f"{site.cdn.origin}/1.jpg",
        "detail_url": f"{site.web.origin}/watch/1",
        "duration_seconds": 180,
        "quality": "360p",
    }
    assert headers["Referer"] == item["detail_url"] and "xxcrawl" in headers["User-Agent"]
    probes = [dict(asked.headers) for asked in site.cdn.log if asked.target.startswith("/1.")]
    sent = [{name: probe[name] for name in probe.keys() - {"Host", "Range", "Accept-Encoding"}} for probe in probes]
    assert sent == [headers] * 4


def test_the_budget_goes_to_the_first_unseen_videos_and_opens_no_more(new_site, seen_file):
    site = new_site(30)
    del site.cdn.routes["/3.mp4"]
    outcome = crawl(site.url, {"CLOSESPIDER_ITEMCOUNT": 3, **seen_file(["2"])})
    assert outcome.ids == ["1", "4", "5"]
    assert site.opened == ["1", "3", "4", "5"]
    assert site.web.asked("/videos") == ["/videos"]


def test_a_slow_page_holds_up_no_other(new_site):
    site = new_site(25)
    page, last_was_probed = site.web.routes["/watch/1"], threading.Event()
    site.web.routes["/watch/1"] = lambda asked: page if last_was_probed.wait(20) else Reply(status=404)
    site.cdn.routes["/25.mp4"] = lambda asked: last_was_probed.set() or MP4
    outcome = crawl(site.url)
    assert outcome.ids == site.ids
    assert list(outcome.items).index("1") > 12


def test_a_waiting_host_has_at_most_ten_videos_resolved_for_it(new_site):
    site = new_site(40)
    opened_while_waiting = []

    async def host_is_ready():
        if not opened_while_waiting:
            await asyncio.sleep(0.7)
            opened_while_waiting.append(len(site.opened))

    assert crawl(site.url, driver=lambda session: Batch(session, host_is_ready).run()).ids == site.ids
    assert opened_while_waiting[0] <= 10


def test_an_item_that_waited_too_long_is_resolved_again(new_site, monkeypatch):
    monkeypatch.setattr(limits, "LINK_AGE_SECONDS", 1)
    site = new_site(1)

    async def host_is_ready():
        if len(site.opened) == 1:
            site.cdn.routes["/fresh.mp4"] = MP4
            site.play(1, f'<video src="{site.cdn.origin}/fresh.mp4"></video>')
            await asyncio.sleep(1.1)

    outcome = crawl(site.url, driver=lambda session: Batch(session, host_is_ready).run())
    assert outcome.items["1"]["media_url"].endswith("/fresh.mp4")


def test_a_cover_that_the_host_cannot_read_gives_way_to_the_next_or_to_none(site):
    site.cdn.routes |= {"/1.jpg": b"\0\0\0\x1cftypavif" + bytes(40), "/poster-1.jpg": JPEG}
    site.play(1, f'<video poster="{site.cdn.origin}/poster-1.jpg" src="{site.cdn.origin}/1.mp4"></video>')
    site.cdn.routes["/2.jpg"] = b"BM" + JPEG
    items = crawl(site.url).items
    assert items["1"]["thumbnail_url"].endswith("/poster-1.jpg") and site.cdn.asked("/1.jpg")
    assert "thumbnail_url" not in items["2"]


def test_an_invalid_item_is_dropped_and_the_run_goes_on(site):
    site.web.routes["/long"] = site.web.routes["/watch/1"]
    site.web.routes["/watch/1"] = redirect(f"/long?{'x' * 9000}")
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.skipped) == (["2", "3"], {Reason.INVALID: 1})


@pytest.mark.parametrize("last_page", [html("Videos", "<p>No more.</p>"), Reply(status=404), redirect("/videos")])
def test_paging_ends_cleanly_past_the_last_page(site, last_page):
    site.list(1, site.ids, has_next=True)
    site.web.routes["/videos?page=2"] = last_page
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.failure) == (site.ids, None)


def test_paging_stops_at_the_limit_of_pages(new_site, monkeypatch):
    monkeypatch.setattr(limits, "LISTING_PAGES", 2)
    assert crawl(new_site(9, per_page=3).url).ids == list("123456")


def test_a_broken_later_page_is_a_warning_and_the_videos_before_it_go_out(new_site, caplog):
    site = new_site(40, per_page=20)
    site.web.routes["/videos?page=2"] = Reply(status=500)
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.failure) == (site.ids[:20], None)
    assert any("left out a part" in line and "500" in line for line in caplog.messages)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (CHALLENGE, Reason.CHALLENGE),
        (Reply("<title>Just a moment...</title>"), Reason.CHALLENGE),
        (Reply(status=401), Reason.LOGIN),
        (Reply(status=403), Reason.BLOCKED),
        (Reply(html("Sign in", '<form><input type="password"></form>')), Reason.LOGIN),
    ],
)
def test_a_wall_on_the_listing_is_named_and_knocked_at_once(site, reply, reason):
    site.web.routes["/videos"] = reply
    assert crawl(site.url).failure.reason is reason
    assert site.web.asked() == ["/robots.txt", "/videos"]


def test_a_wall_on_a_page_costs_that_video(site):
    site.web.routes |= {"/watch/1": CHALLENGE, "/watch/2": Reply(status=403)}
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.failure) == (["3"], None)
    assert outcome.skipped == {Reason.CHALLENGE: 1, Reason.BLOCKED: 1}


def test_five_challenges_in_a_row_end_the_run(new_site):
    site = new_site(60, per_page=60)
    site.web.routes |= {f"/watch/{n}": CHALLENGE for n in site.ids}
    assert crawl(site.url).failure.reason is Reason.CHALLENGE
    assert 5 <= len(site.opened) <= 10


@pytest.mark.parametrize(
    ("blank", "dead", "seen", "fails"),
    [
        ("", "", "12345", False),
        ("12", "", "345", False),
        ("123", "", "45", True),
        ("234", "", "15", False),
        ("123", "4", "5", False),
        ("12345", "", "", True),
        ("", "12345", "", True),
    ],
)
def test_when_a_run_without_items_has_failed(new_site, seen_file, blank, dead, seen, fails):
    site = new_site(5)
    for n in blank:
        site.play(n, "<div id=app></div>")
    for n in dead:
        del site.cdn.routes[f"/{n}.mp4"]
    outcome = crawl(site.url, seen_file(seen))
    assert not outcome.items
    assert bool(outcome.failure) == fails
    assert not (fails and blank) or "the layout may have changed" in str(outcome.failure)


def test_a_fault_in_a_reader_costs_one_video(site, monkeypatch):
    def read_video(page, *hints):
        return {}[0] if page.url.endswith("/2") else real(page, *hints)

    real = visits.read_video
    monkeypatch.setattr(visits, "read_video", read_video)
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.skipped) == (["1", "3"], {Reason.INTERNAL: 1})


def test_a_time_limit_does_not_wait_for_pages_that_are_only_being_tried(site):
    links = "".join(f'<li><a href="/story-{word}">A {word} story</a></li>' for word in ("red", "tall", "windy"))
    site.web.routes["/videos"] = html("Front", f"<main><ul>{links}</ul></main>")
    run_is_over, answered = threading.Event(), []
    site.web.routes["/story-red"] = lambda asked: answered.append(run_is_over.wait(10)) or ""
    outcome = crawl(site.url, {"CLOSESPIDER_TIMEOUT": 1})
    assert (outcome.failure, answered, site.web.asked("/story-red")) == (None, [], ["/story-red"])
    run_is_over.set()
