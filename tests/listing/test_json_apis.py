from __future__ import annotations

from typing import Any

import pytest

from tests.listing.pages import SITE, files, ids, pinned, read, sureness, titles

ROWS = [{"id": n, "title": f"Kite {n}", "url": f"/watch/kite-{n}", "duration": 60} for n in (1, 2)]
TAGS = [{"id": n, "name": f"Tag {n}", "url": f"/t/{n}"} for n in range(9)]


@pytest.mark.parametrize(
    "reply",
    [
        ROWS,
        {"tags": TAGS, "data": {"items": ROWS}},
        {"edges": [{"node": row} for row in ROWS]},
        {"data": [{"id": row["id"], "attributes": row} for row in ROWS]},
        {"shelves": [{"title": "Shelf", "videos": [row]} for row in ROWS]},
        {"id": 9, "title": "A playlist", "videos": ROWS},
    ],
)
def test_the_rows_are_found(reply: object) -> None:
    listing = read(reply, "/api")
    assert (ids(listing), titles(listing), sureness(listing)) == (["1", "2"], ["Kite 1", "Kite 2"], [True])


@pytest.mark.parametrize(
    ("path", "envelope", "expected"),
    [
        ("/api", {"next": "/api?c=x"}, "/api?c=x"),
        ("/api", {"_links": {"self": {"href": "/api"}, "next": {"href": "/api?c=x"}}}, "/api?c=x"),
        ("/api?page=1", {"next": None}, None),
        ("/api", {"nextPageToken": "a+b"}, "/api?pageToken=a%2Bb"),
        ("/api?after=a", {"pageInfo": {"endCursor": "b", "hasNextPage": True}}, "/api?after=b"),
        ("/api?after=a", {"pageInfo": {"endCursor": "b", "hasNextPage": False}}, None),
        ("/api", {"next": None, "next_cursor": "b"}, "/api?cursor=b"),
        ("/api?k=a%2bb", {"meta": {"current_page": 1, "last_page": "2"}}, "/api?k=a%2bb&page=2"),
        ("/api?pageNo=2", {"totalPages": 2}, None),
        ("/api?pageNo=0", {"totalPages": 2}, "/api?pageNo=1"),
        ("/api", {"page": 1, "limit": 2, "total": 3}, "/api?page=2"),
        ("/api", {"total": 2}, None),
        ("/api?start=2", {"total": 5}, "/api?start=4"),
        ("/api", {"offset": 0, "total": 3}, "/api?offset=2"),
        ("/api?offset=2", {"total": 4}, None),
        ("/api?page=4", {}, "/api?page=5"),
        ("/api", {}, None),
    ],
)
def test_paging(path: str, envelope: dict[str, Any], expected: str | None) -> None:
    assert read({"items": ROWS, **envelope}, path).next_url == (expected and SITE + expected)


def test_only_a_computed_page_is_a_guess() -> None:
    assert read({"items": ROWS}, "/api?page=1").pager.paging.computes
    assert not read({"items": ROWS, "next": "/api?page=2"}, "/api").pager.paging.computes


def test_rows_with_files_need_no_page() -> None:
    listing = read([{"title": f"Kite {n}", "url": f"/f/{n}.mp4"} for n in (1, 2)])
    assert (ids(listing), files(listing)) == (["f.1", "f.2"], [["/f/1.mp4"], ["/f/2.mp4"]])


def test_one_videos_record_is_not_its_related_videos() -> None:
    listing = read({"id": 7, "title": "Kite", "sources": [{"src": "/f/7.mp4"}], "related": ROWS}, "/api/videos/7")
    assert (ids(listing), [media.url for media in listing.reading.video.media]) == (["7"], [f"{SITE}/f/7.mp4"])


def test_one_row() -> None:
    (linked,), (keyed,) = pinned([{"link": "/w/7"}], "$"), pinned([{"videoId": "a1"}], "$")
    assert (linked.source_id, linked.detail_url) == ("7", f"{SITE}/w/7")
    assert keyed.source_id == "a1"
    assert pinned([{"title": "Kite"}], "$") == pinned(["text"], "$") == ()
