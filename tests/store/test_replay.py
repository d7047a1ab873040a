"""A crawl that is recorded, and replayed."""

import asyncio
import itertools
import json
import socket
import subprocess
import sys
from importlib import resources

import pytest

from tests.store.web import Reply
from xxcrawl import engine, limits
from xxcrawl.desk.demo.server import demo_site
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.net.intent import Intent
from xxcrawl.plan.profile import compile_profile
from xxcrawl.store.api import StoreError

FILM = (resources.files("xxcrawl.desk.demo") / "media/360p.mp4").read_bytes() + bytes(100_000)
HOPS = [{"url": "/api", "form": {"video": "{id}", "key": "SECRET"}, "media": {"json": "file"}}]


@pytest.fixture
def crawl(folder):
    def crawl(url, **keys):
        items = []
        asyncio.run(engine.crawl(compile_profile({"url": url, "store": str(folder), **keys}), items.append, {}))
        return sorted(items, key=lambda item: item["source_id"])

    return crawl


@pytest.fixture
def ask(folder):
    """Makes requests in one crawl, and gives the body or the fault's reason of each."""

    async def outcome(session, url):
        try:
            return (await session.fetcher.response(url, Intent())).body
        except CrawlError as error:
            return error.reason

    async def run(urls, offline):
        async with engine.session(compile_profile({"store": str(folder), "offline": offline})) as session:
            return [await outcome(session, url) for url in urls]

    return lambda *urls, offline=False: asyncio.run(run(urls, offline))


@pytest.fixture
def listing(site):
    for number in 1, 2, 3:
        player = f'<h1>Kite {number}</h1><b>风筝 {number}</b><video src="/{number}.mp4"></video>'
        site.serve(f"/watch/{number}", Reply(player, headers={"Set-Cookie": "visit=SECRET; Path=/"}))
        site.serve(f"/{number}.mp4", Reply(FILM, "video/mp4"))
    site.serve("/api", lambda asked: Reply(json.dumps({"file": f"/{asked.body[6:7].decode()}.mp4"})))
    cards = (f'<div><a href="/watch/{n}"><img src="/{n}.jpg" alt="Kite {n}"></a></div>' for n in (1, 2, 3))
    return site.serve("/videos", Reply("".join(cards)))


def test_a_replay_gives_the_same_items_and_writes_nothing(crawl, stored_bytes):
    with demo_site() as url:
        live = crawl(url)
    recorded = stored_bytes()
    assert crawl(url, offline=True) == live != []
    assert stored_bytes() == recorded


def test_a_replay_looks_up_no_name(site, crawl, listing, monkeypatch):
    site.replies |= {f"http://kites.test{path}": reply for path, reply in site.replies.items()}
    monkeypatch.setenv("http_proxy", site.url)
    assert len(crawl("http://kites.test/videos")) == 3
    monkeypatch.delenv("http_proxy")
    looked_up = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **named: looked_up.append(host) or [])
    site.log.clear()
    assert len(crawl("http://kites.test/videos", offline=True)) == 3
    assert looked_up == site.log == []


def test_a_changed_profile_is_tried_on_the_record(crawl, listing):
    crawl(listing)
    assert [item["title"] for item in crawl(listing, offline=True, video={"title": "b"})] == [
        "风筝 1",
        "风筝 2",
        "风筝 3",
    ]


def test_posts_are_told_apart_by_their_bodies(crawl, listing, stored_bytes):
    live = [item["media_url"] for item in crawl(listing, hops=HOPS)]
    assert len(set(live)) == 3
    assert [item["media_url"] for item in crawl(listing, hops=HOPS, offline=True)] == live
    assert b"SECRET" not in stored_bytes()


def test_neither_secrets_nor_whole_videos_are_stored(crawl, listing, folder, stored_bytes):
    secrets = {"cookies": {"login": "SECRET"}, "headers": {"media": {"X-Key": "SECRET"}, "pages": {"X-Key": "SECRET"}}}
    items = crawl(listing.replace("//", "//me:SECRET@"), **secrets)
    assert "visit=SECRET" in items[0]["headers"]["Cookie"]
    assert b"SECRET" not in stored_bytes()
    assert b"bWU6U0VDUkVU" not in stored_bytes()
    assert max(blob.stat().st_size for blob in folder.glob("blobs/*/*/*")) == limits.PROBE_BYTES


def test_videos_are_documents_with_a_capture_for_each_crawl(crawl, listing, store):
    crawl(listing)
    crawl(listing)
    (video,) = (hit for hit in store.search("Kite 2") if hit.document.kind == "video")
    assert (video.document.title, video.document.meta["source_id"], len(video.captures)) == ("Kite 2", "2", 2)


def test_faults_are_recorded_and_replayed(site, ask):
    site.serve("/robots.txt", Reply("User-agent: *\nDisallow: /private", "text/plain"))
    urls = [
        site.url + "/private",
        site.serve("/loop", Reply(status=302, headers={"Location": "/loop"})),
        site.serve("/garbled", Reply("no gzip", headers={"Content-Encoding": "gzip"})),
        site.url + "/gone",
    ]
    live = ask(*urls)
    assert live == [Reason.ROBOTS, Reason.OVER_LIMIT, Reason.UNAVAILABLE, b"No such page"]
    assert ask(*urls, site.url + "/new", offline=True) == [*live, Reason.NOT_STORED]


def test_the_last_crawl_is_replayed_in_its_order(site, ask):
    visits = itertools.count(1)
    url = site.serve("/signed", lambda asked: Reply(str(next(visits))))
    assert (ask(url), ask(url, url)) == ([b"1"], [b"2", b"3"])
    assert ask(url, url, url, offline=True) == [b"2", b"3", b"3"]


def test_recording_adds_no_retry(site, ask, monkeypatch):
    monkeypatch.setattr(limits, "RETRY_PAUSES", (0, 0))
    assert ask(site.serve("/down", Reply("Down", status=503))) == [b"Down"]
    assert site.targets.count("/down") == 3


def test_a_store_that_can_not_be_made_or_found_is_a_fault(crawl, listing, folder):
    with pytest.raises(StoreError, match="there is no store"):
        crawl(listing, offline=True)
    folder.write_text("a file")
    with pytest.raises(StoreError, match=r"can't \w+ the store"):
        crawl(listing)


def test_a_store_that_fails_midway_is_a_warning(crawl, listing, store, folder, caplog):
    store.archive.create()
    (folder / "captures").write_text("in the way")
    assert len(crawl(listing)) == 3
    assert caplog.text.count("its record is not complete") == 1
    assert "captures could not be stored" in caplog.text


@pytest.mark.parametrize(
    ("is_on", "modules"), [(False, "hooks"), (True, "archive capture exchange hooks recorder replayer")]
)
def test_a_crawl_imports_only_what_the_bundle_holds(listing, folder, is_on, modules):
    program = """
import asyncio, sys
from xxcrawl import engine
from xxcrawl.plan.profile import compile_profile
asyncio.run(engine.crawl(compile_profile({"url": sys.argv[1]}), len, {"XX_STORE": sys.argv[2]}))
print(*sorted(name.split(".")[2] for name in sys.modules if name.startswith("xxcrawl.store.")))
"""
    output = subprocess.check_output([sys.executable, "-c", program, listing, folder if is_on else ""], text=True)
    assert output.strip() == modules


def test_a_bundle_records_on_the_host_and_the_desk_indexes_it(on_host, listing, site, store, folder):
    assert len(on_host(listing, config={"store": str(folder)}).items) == 3
    site.log.clear()
    assert len(on_host(listing, config={"store": str(folder), "offline": True}).items) == 3
    assert site.log == []
    assert [hit.document.kind for hit in store.search("kite")].count("video") == 3
