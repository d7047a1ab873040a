"""The address and the headers that go to the host are ones that work there."""

import asyncio
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.crawling import probe
from tests.support.site import JPEG, MP4, TS
from tests.support.web import Reply, Server, in_turn, redirect
from xxcrawl import engine
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.parse import fileheads
from xxcrawl.parse.containers import Header, Pieces, Unread
from xxcrawl.parse.hls import read_playlist
from xxcrawl.protocol.item import valid_item

SITE = "https://videos.test"
GIVEN = {"User-Agent": "Kite/1", "Referer": f"{SITE}/watch/1"}
KINDS = pytest.mark.parametrize(("kind", "body"), [("media", MP4), ("cover", JPEG)], ids=["media", "cover"])


@pytest.fixture
def cdn():
    with Server() as server:
        yield server


def with_prober(work):
    async def run():
        async with engine.session() as session:
            return await work(session.prober)

    return asyncio.run(run())


@KINDS
@pytest.mark.parametrize(
    "wanted",
    [
        {"Referer": GIVEN["Referer"]},
        {"Referer": GIVEN["Referer"], "Origin": SITE},
        {"Referer": f"{SITE}/", "Origin": SITE},
        {"Origin": SITE},
        {},
    ],
)
def test_a_refused_link_is_tried_as_browsers_would_ask(cdn, kind, body, wanted):
    def guarded(asked):
        sent = {name: asked.headers[name] for name in ("Referer", "Origin") if asked.headers[name]}
        return body if sent == wanted else Reply(status=403)

    cdn.routes["/a"] = guarded
    assert probe(f"{cdn.origin}/a", GIVEN, kind).headers == {"User-Agent": "Kite/1", **wanted}


def test_what_worked_is_tried_first_and_a_host_that_refuses_all_is_asked_once(cdn):
    cdn.routes["/a"] = lambda asked: Reply(status=403) if asked.headers["Referer"] else MP4
    cdn.routes["/b"] = Reply(status=403)

    async def work(prober):
        await prober.media(f"{cdn.origin}/a?first", GIVEN)
        await prober.media(f"{cdn.origin}/a?second", GIVEN)
        for n in range(7):
            with pytest.raises(CrawlError, match="403"):
                await prober.media(f"{cdn.origin}/b?{n}", GIVEN)

    with_prober(work)
    assert not any(asked.headers["Referer"] for asked in cdn.log if asked.target == "/a?second")
    assert (len(cdn.asked("/b?0")), len(cdn.asked("/b?6"))) == (5, 1)


@KINDS
def test_a_server_that_needs_a_range_gets_one_for_the_whole_file(cdn, kind, body):
    cdn.routes["/a"] = lambda asked: body if asked.headers["Range"] else Reply(status=403)
    assert probe(f"{cdn.origin}/a", GIVEN, kind).headers == {**GIVEN, "Range": "bytes=0-"}


def test_a_server_that_gives_only_pieces_is_refused(cdn):
    piece = Reply(MP4[:2000], 206, {"Content-Range": f"bytes 0-1999/{len(MP4)}"})
    cdn.routes["/a"] = lambda asked: piece if asked.headers["Range"] else Reply(status=403)
    with pytest.raises(CrawlError, match="only in ranges"):
        probe(f"{cdn.origin}/a")


def test_a_server_that_answers_every_range_with_the_start_is_accepted(cdn):
    piece = Reply(MP4[:500], 206, {"Content-Range": f"bytes 0-499/{len(MP4)}"})
    cdn.routes["/a"] = lambda asked: piece if asked.headers["Range"] else MP4
    assert probe(f"{cdn.origin}/a").size == len(MP4)


def test_a_link_that_works_once_is_verified_and_then_known_to_be_spent(cdn):
    cdn.routes |= {"/once": in_turn(MP4, Reply(status=410)), "/always": MP4}

    async def work(prober):
        files = [await prober.media(f"{cdn.origin}/{name}", GIVEN) for name in ("once", "always")]
        return [(file.headers, await prober.still_works(file)) for file in files]

    assert with_prober(work) == [(GIVEN, False), (GIVEN, True)]


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("/100% real/a.mp4?q=5%#9%", "/100%25%20real/a.mp4?q=5%25"),
        ("/../x/%2e%2E/b/./a.mp4?up=/../", "/b/a.mp4?up=/../"),
        ("/b\\a|1%2F.mp4?acl=*|", "/b/a%7C1%2F.mp4?acl=*|"),
        ("/b//a\n.mp4", "/b//a.mp4"),
    ],
)
def test_the_address_handed_over_is_the_one_probed_and_go_leaves_it_alone(cdn, written, sent):
    cdn.routes[sent] = MP4
    assert probe(cdn.origin + written).url == cdn.origin + sent


@KINDS
@pytest.mark.parametrize(
    ("location", "handed_over"),
    [("/5%/a", "/5%25/a"), ("/a?n=x y", "/a?n=x%20y"), ("/shy", "/shy"), ("/a?n=x%20y", "/go")],
)
def test_a_redirect_that_go_would_fail_on_is_skipped(cdn, kind, body, location, handed_over):
    cdn.routes |= {"/go": redirect(location), "/5%/a": body, "/5%25/a": body, "/a": body}
    cdn.routes["/shy"] = lambda asked: Reply(status=403) if asked.headers["Referer"] else body
    assert probe(f"{cdn.origin}/go", GIVEN, kind).url == cdn.origin + handed_over


def test_a_file_that_is_always_compressed_is_not_taken_for_cut_off(cdn):
    cdn.routes["/a"] = Reply(gzip.compress(MP4), headers={"Content-Encoding": "gzip"})
    assert probe(f"{cdn.origin}/a").height == 360


def test_an_item_holds_nothing_that_go_refuses():
    fields = {"source_id": "1", "title": "Kites", "media_url": f"{SITE}/a.mp4", "detail_url": f"{SITE}/100%"}
    assert valid_item(fields)["detail_url"] == f"{SITE}/100%25"
    with pytest.raises(CrawlError) as caught:
        valid_item({**fields, "headers": {"Cookie": "a=\x7f"}})
    assert caught.value.reason is Reason.INVALID


WEBM = b"\x1aE\xdf\xa3\x80\x18S\x80g\xff\x15I\xa9f\x87D\x89\x84Dz\0\0\x16T\xaek\x87\xae\x85\xe0\x83\xba\x81\x24"


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.sampled_from([MP4, TS, WEBM]), st.lists(st.tuples(st.integers(0, 900), st.binary(max_size=4)), max_size=6))
def test_a_damaged_header_raises_nothing_but_the_wish_for_more(file, damage):
    for at, junk in damage:
        file = file[: at % len(file)] + junk + file[at % len(file) + len(junk) :]
    fileheads.segment_header(file, opens_stream=True)
    read_playlist(f"#EXTINF:{file[:50]}\n{file.decode('latin-1')}").later_samples()
    for size in len(file), None:
        try:
            fileheads.read_header(Pieces({0: file}, size), Header())
        except Unread as unread:
            assert size is None, unread.offset
