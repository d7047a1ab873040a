"""The keys for runs on a schedule: where a listing ends, listings in turn, mirrors, tags and the least height."""

import datetime
import json
import re
from importlib import resources

import pytest

from tests.support.crawling import crawl
from tests.support.site import html
from tests.support.web import Reply, Server, redirect
from xxcrawl.desk.host import Dialogue, Job, Limits, read_script
from xxcrawl.errors import Reason, UsageError
from xxcrawl.plan.load import load_profile, profile_for_job
from xxcrawl.plan.profile import compile_profile

DOWN = Reply(status=503)
MP4_720 = resources.files("xxcrawl.desk.demo").joinpath("media/720p.mp4").read_bytes()


@pytest.fixture
def talk(bundle, host_python, tmp_path):
    def dialogue(url, job=None, **keys):
        config = {"url": url, **keys}
        return Dialogue(
            read_script(bundle(protocol="v3")), tmp_path, Job(config=config, python=[host_python], **job or {})
        )

    return dialogue


@pytest.fixture
def spare():
    with Server() as server:
        yield server


def pages_read(site):
    return len(site.web.asked("/videos"))


def days_ago(days):
    return (datetime.date.today() - datetime.timedelta(days)).isoformat()


def date_the_cards(site, ages, per_page):
    cards = [
        site.card(n).replace("</li>", f'<time datetime="{days_ago(age)}">{days_ago(age)}</time></li>')
        for n, age in zip(site.ids, ages, strict=True)
    ]
    for page, start in enumerate(range(0, len(cards), per_page), 1):
        site.list(page, [], start + per_page < len(cards), "".join(cards[start : start + per_page]))


def date_the_pages(site, ages):
    for n, age in zip(site.ids, ages, strict=True):
        video = {"@type": "VideoObject", "contentUrl": f"{site.cdn.origin}/{n}.mp4", "uploadDate": days_ago(age)}
        site.play(n, f'<script type="application/ld+json">{json.dumps(video)}</script>')


def sections(site, **ids):
    for name, members in ids.items():
        site.web.routes[f"/{name}"] = html(name, f"<main><ul>{''.join(map(site.card, members))}</ul></main>")
    return {"feeds": [{"id": "all", "urls": [f"/{name}" for name in ids]}]}


def task(script, wanted=lambda source_id: True):
    """As a v3 host, which resolves only what it lacks. Gives the ids that it was offered."""
    offered, cursor = [], None
    while True:
        page = script.discover(cursor, 24)
        for candidate in page.candidates:
            offered.append(candidate["source_id"])
            if wanted(candidate["source_id"]):
                script.resolve(candidate)
        if not (cursor := page.next_cursor):
            return offered


def test_paging_stops_after_enough_seen_videos_in_a_row_and_only_then(new_site, seen_file):
    site = new_site(40, per_page=5)
    seen = seen_file(set(site.ids) - {"1", "7", "40"})
    assert (crawl(site.url, seen, stop_after_seen=7).ids, pages_read(site)) == (["1", "7"], 3)
    assert crawl(site.url, seen).ids == ["1", "7", "40"]


def test_filtered_videos_do_not_break_a_row_of_seen_ones(new_site, seen_file):
    site = new_site(40, per_page=5)
    seen = seen_file(n for n in site.ids if "3" not in n)
    outcome = crawl(site.url, seen, stop_after_seen=8, filter={"title_lacks": "3"})
    assert (outcome.failure, pages_read(site)) == (None, 2)


def test_on_v3_a_video_that_the_host_did_not_resolve_is_seen(talk, new_site):
    site = new_site(40, per_page=5)
    with talk(site.url, stop_after_seen=7) as script:
        assert task(script, lambda n: n in ("1", "7")) == site.ids[:15]
    assert pages_read(site) == 3 and not script.run.breaches


def test_max_pages(new_site, caplog):
    site = new_site(9, per_page=3)
    assert (crawl(site.url, max_pages=2).ids, pages_read(site)) == (site.ids[:6], 2)
    assert "WARNING" not in caplog.text


@pytest.mark.parametrize(
    ("ages", "wanted", "pages"),
    [
        (range(30), range(1, 9), 2),
        ([400, 300, *range(28)], range(3, 11), 3),  # two are pinned
        (range(29, -1, -1), range(23, 31), 6),
        ([*[90] * 25, 5, 4, 3, 2, 1], range(26, 31), 6),
        ([*(20 + n * 7 % 11 for n in range(29)), 1], [30], 6),
    ],
)
def test_only_a_listing_from_new_to_old_ends_at_the_date(new_site, ages, wanted, pages):
    site = new_site(30, per_page=5)
    date_the_cards(site, ages, 5)
    assert (crawl(site.url, filter={"within_days": 7}).ids, pages_read(site)) == (list(map(str, wanted)), pages)


def test_dates_on_the_videos_pages_end_a_listing_too(new_site):
    site = new_site(80, per_page=5)
    date_the_pages(site, range(80))
    assert crawl(site.url, filter={"within_days": 3}).ids == site.ids[:4]
    assert pages_read(site) < 10


def test_listings_take_turns_and_give_each_video_once(new_site):
    site = new_site(8)
    keys = sections(site, wind="1234", sea="4567", hill="871")
    assert crawl(site.url, {"CLOSESPIDER_ITEMCOUNT": 3}, **keys).ids == ["1", "4", "8"]
    outcome = crawl(site.url, **keys)
    assert (outcome.ids, outcome.skipped) == (site.ids, {})


def test_each_listing_has_its_own_row_of_seen_videos(new_site, seen_file):
    site = new_site(12, per_page=3)
    keys = sections(site, old=site.ids[9:])
    keys["feeds"][0]["urls"].append("/videos")
    assert crawl(site.url, seen_file(site.ids[9:]), stop_after_seen=3, **keys).ids == site.ids[:9]


def test_a_dead_listing_is_named_and_only_the_last_fails_the_run(site, caplog):
    keys = sections(site, wind="1", sea="123")
    del site.web.routes["/wind"]
    outcome = crawl(site.url, **keys)
    assert (outcome.ids, outcome.failure) == (site.ids, None)
    assert f"left out the listing {site.web.origin}/wind" in caplog.text
    del site.web.routes["/sea"]
    assert crawl(site.url, **keys).failure.reason is Reason.NOT_FOUND


def test_a_new_url_moves_every_listing():
    profile = profile_for_job(
        {"feeds": [{"id": "a", "urls": ["https://old.test/a", "https://old.test/b"]}]}, {"url": "new.test"}
    )
    assert profile.urls == ("https://new.test/a", "https://new.test/b")


def test_bundle_takes_several_listings_of_one_site(xxcrawl, tmp_path):
    urls = ("https://example.test/wind", "https://example.test/sea")
    assert xxcrawl("bundle", *urls, "-o", "kites.py").returncode == 0
    assert load_profile(tmp_path / "kites.py").urls == urls
    assert "one site" in xxcrawl("bundle", urls[0], "https://other.test/").stderr
    assert "stands alone" in xxcrawl("bundle", "kites.py", urls[0]).stderr


@pytest.mark.parametrize("outage", ["refused", "503", "robots", "notice"])
def test_a_mirror_stands_in_and_the_ids_stay(new_site, spare, outage, caplog):
    site = new_site(4, per_page=2)
    site.web.routes["/1.mp4"] = site.cdn.routes["/1.mp4"]
    site.play(1, '<video src="/1.mp4"></video>')
    site.play(2, f'<video src="{site.web.origin}/2.mp4"></video>')
    site.web.routes["/2.mp4"] = site.cdn.routes["/2.mp4"]
    keys = {
        "listing": {
            "rows": "li.clip",
            "link": "a::attr(href)",
            "id": {"css": "a", "attr": "href", "then": ["url", "md5"]},
        }
    }
    at_home = crawl(site.url, **keys)
    spare.routes |= site.web.routes
    spare.routes["/videos"] = spare.routes["/videos"].replace('"/watch/1', f'"{spare.origin}/watch/1')
    if outage == "refused":
        site.web.__exit__()
    site.web.routes = {
        "/videos": "<p>We have moved to kites.test</p>" if outage == "notice" else DOWN,
        **({"/robots.txt": DOWN} if outage == "robots" else {}),
    }
    outcome = crawl(site.url, mirrors=[spare.origin], **keys)
    assert len(outcome.ids) == 4 and outcome.ids == at_home.ids
    assert f"{site.web.origin}/" not in json.dumps(outcome.items)
    assert f"{site.web.origin} is down, so {spare.origin} is used" in caplog.text


def test_a_site_that_goes_down_during_a_run_is_left_for_its_mirror(new_site, spare):
    site = new_site(4, per_page=2)
    spare.routes |= site.web.routes

    def last_answer(asked):
        site.web.routes = dict.fromkeys(spare.routes, DOWN)
        return spare.routes["/videos"]

    site.web.routes["/videos"] = last_answer
    assert crawl(site.url, {"RETRY_ENABLED": False}, mirrors=[spare.origin]).ids == site.ids


@pytest.mark.parametrize(
    ("path", "reply"), [("/watch/2", DOWN), ("/videos", Reply(status=403)), ("/videos", Reply(status=429))]
)
def test_a_dead_page_or_a_refusal_sends_nobody_to_a_mirror(site, spare, path, reply):
    site.web.routes[path] = reply
    assert "2" not in crawl(site.url, mirrors=[spare.origin]).ids
    assert not spare.log


def test_with_every_mirror_down_the_run_fails_and_names_them(site, spare, caplog):
    site.web.routes["/videos"] = spare.routes["/videos"] = DOWN
    assert crawl(site.url, mirrors=[spare.origin]).failure.reason is Reason.UNAVAILABLE
    assert f"the mirror {spare.origin} is of no use" in caplog.text


def test_a_move_by_redirect_is_named_once(site, spare, caplog):
    assert crawl(site.url).ids == site.ids and "moved" not in caplog.text
    spare.routes["/videos"] = redirect(site.url, 301)
    assert crawl(f"{spare.origin}/videos").ids == site.ids
    assert caplog.text.count(f"the site {spare.origin} seems to have moved to {site.web.origin};") == 1


@pytest.mark.parametrize(
    ("notice", "is_move"),
    [
        ('<meta http-equiv="Refresh" content="5; url={}/">', True),
        ("<script>location.href = '{}/'</script>", True),
        ('<p>本站已启用新域名，<a href="{}/">点此进入</a></p>', True),
        ("<p>Our new address is {}.</p>", True),
        ('<p>Nothing yet. Runs on <a href="{}/">Kitepress</a></p>', False),
    ],
)
def test_a_move_by_notice_is_named(site, spare, notice, is_move, caplog):
    site.web.routes["/videos"] = html("Notice", notice.format(spare.origin))
    assert crawl(site.url).failure
    assert (f"seems to have moved to {spare.origin};" in caplog.text) is is_move


def test_tags_come_before_the_videos_own(site):
    site.play(1, f'<video src="{site.cdn.origin}/1.mp4"></video><b>sea</b><b>风筝</b>')
    items = crawl(site.url, tags=["风筝", "club"], video={"tags": "b"}).items
    assert (items["1"]["tags"], items["2"]["tags"]) == (["风筝", "club", "sea"], ["风筝", "club"])


def test_min_height_goes_by_the_file_and_a_night_without_any_is_no_failure(site):
    outcome = crawl(site.url, filter={"min_height": 480})
    assert (outcome.ids, outcome.tally.filtered, outcome.failure) == ([], 3, None)
    site.cdn.routes["/2.mp4"] = MP4_720
    assert crawl(site.url, filter={"min_height": 480}).ids == ["2"]


def test_a_wanted_height_never_picks_a_copy_below_the_least(site):
    site.cdn.routes["/tall.mp4"] = MP4_720
    sources = (f'<source src="{site.cdn.origin}/{name}.mp4" size="{size}">' for name, size in ((1, 360), ("tall", 720)))
    site.play(1, f"<video>{''.join(sources)}</video>")
    assert crawl(site.url, filter={"min_height": 400}, media={"height": 480}).items["1"]["quality"] == "720p"


def test_the_test_button_gets_a_video_that_passes_the_filter(talk, new_site):
    site = new_site(14, per_page=10)
    site.cdn.routes["/13.mp4"] = MP4_720
    with talk(site.url, filter={"min_height": 480}) as script:
        assert script.resolve(script.discover(None, 1).candidates[0]).source_id == "13"


def test_on_v3_a_filtered_video_counts_against_one_task_at_most(talk, new_site):
    site = new_site(8)
    site.cdn.routes["/8.mp4"] = MP4_720
    offers = []
    for height in 480, 480, 240:
        with talk(site.url, filter={"min_height": height, "title_lacks": "7"}) as script:
            offers.append(task(script))
    assert "6" in offers[0] and "7" not in offers[0]
    assert offers[1:] == [["8"], list("1234568")]


def test_on_v3_the_dates_of_filtered_videos_still_end_the_next_task(talk, new_site):
    site = new_site(40, per_page=10)
    date_the_pages(site, range(40))
    for _ in range(2):
        with talk(site.url, filter={"within_days": 1}) as script:
            offered = task(script)
    assert (offered, pages_read(site)) == (["1", "2"], 2)


def test_on_v3_the_deadline_names_a_crawl_delay(talk, site):
    site.web.routes["/robots.txt"] = b"User-agent: *\nCrawl-delay: 50\n"
    with talk(site.url, {"limits": Limits(command=25)}) as script:
        script.discover(None, 24)
    assert re.search("time limit .* sets a Crawl-delay of 50 s", script.run.events[-1]["message"])


def test_learning_again_keeps_the_keys(xxcrawl, new_site, tmp_path):
    site = new_site(12, per_page=4)
    sections(site, wind=site.ids[8:])
    path = tmp_path / "kites.toml"
    path.write_text(
        f'url = "{site.url}"\nstop_after_seen = 5\nmax_pages = 1\ntags = ["club"]\nmirrors = ["http://127.0.0.1:1"]\n'
        '[[feeds]]\nid = "all"\nurls = ["/videos", "/wind"]\n[filter]\nwithin_days = 9\nmin_height = 240\n'
    )
    before = load_profile(path).source
    ran = xxcrawl("learn", path)
    assert ran.returncode == 0, ran.stderr
    after = load_profile(path).source
    assert "listing" in after and {key: after[key] for key in before} == before


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"stop_after_seen": 0}, "stop_after_seen: must be at least 1, not 0"),
        ({"max_pages": 2.5}, "max_pages: must be a whole number"),
        ({"filter": {"within_days": "7"}}, "filter.within_days: must be a number, not text"),
        ({"filter": {"min_height": -1}}, "filter.min_height: must be at least 1"),
        ({"filter": {"min_height": 720}, "media": {"height": 360}}, "media.height: must be at least filter.min_height"),
        ({"tags": [1]}, "tags: must be text or a list of texts"),
        ({"mirrors": ["ftp://a.test"]}, 'mirrors: "ftp://a.test" is not a web address'),
        ({"mirrors": ["https://a.test/other"]}, "mirrors: a mirror has the same paths as the site"),
        ({"feeds": [{"id": "a", "urls": []}]}, "feeds[1].urls: needs at least one address"),
        ({"feeds": [{"id": "a", "url": "/a", "urls": ["/b"]}]}, "not both"),
        ({"feeds": [{"id": "a", "urls": ["/a", "https://other.test/"]}]}, "feeds[1].urls: must all be on one site"),
    ],
)
def test_a_bad_value_is_refused_by_its_key(keys, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        compile_profile({"url": "https://example.test/videos", **keys})
