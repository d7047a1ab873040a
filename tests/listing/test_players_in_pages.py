"""Videos that play in a listing, and pages that are one video's own."""

from __future__ import annotations

import json

import pytest

from tests.listing.pages import SITE, files, grid, html, ids, page_of, read, repeated, titles
from xxcrawl.propose.offline import videos_on

PLAYER = '<h1>Kites</h1><video controls src="/f/main.mp4"></video>'


@pytest.mark.parametrize(
    "block",
    [
        '<div><h2>Kite {n}</h2><video controls src="/f/{n}.mp4"></video></div>',
        '<figure><video controls><source src="/f/{n}.mp4"></video><figcaption>Kite {n}</figcaption></figure>',
        '<h2>Kite {n}</h2><video controls src="/f/{n}.mp4"></video>',
    ],
)
def test_players_without_pages_are_known_by_their_files(block: str) -> None:
    listing = read(html(repeated(block, (1, 2))), "/our-kites")
    assert (ids(listing), titles(listing)) == (["f.1", "f.2"], ["Kite 1", "Kite 2"])
    assert files(listing) == [["/f/1.mp4"], ["/f/2.mp4"]]


def test_a_last_page_with_one_player_gives_the_same_kind_of_id() -> None:
    assert ids(read(html(PLAYER), "/our-kites?page=2", continued=True)) == ["f.main"]


def test_players_with_pages_are_known_by_their_links() -> None:
    post = '<article><h2><a href="/kite-{n}">Kite {n}</a></h2><video controls src="/f/{n}.mp4"></video></article>'
    listing = read(html(repeated(post, (1, 2))), "/blog")
    assert (ids(listing), files(listing)) == (["kite-1", "kite-2"], [["/f/1.mp4"], ["/f/2.mp4"]])


def test_a_lightbox_keeps_its_files_in_attributes() -> None:
    assert ids(read(html(repeated('<div data-video="/f/kite{n}.mp4"><img src="/c/{n}.jpg"></div>', "ab")))) == [
        "f.kitea",
        "f.kiteb",
    ]


@pytest.mark.parametrize("kind", ["application/json", "application/ld+json"])
def test_a_listing_drawn_by_script_gives_the_ids_of_its_links(kind: str) -> None:
    rows = [{"item": {"id": f"row{n}", "name": f"Kite {n}", "url": f"/watch/{n}"}} for n in (1, 2)]
    listing = read(html(f'<div id="app"></div><script type="{kind}">{json.dumps({"itemListElement": rows})}</script>'))
    assert (ids(listing), titles(listing)) == (["1", "2"], ["Kite 1", "Kite 2"])


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("/watch/48193?utm_source=x", PLAYER + grid(), "48193"),
        ("/watch/48193", PLAYER + grid() + '<a rel="next" href="/watch/48194">Next</a>', "48193"),
        ("/watch/48193", '<div id="stage"></div>' + grid(), "48193"),
        ("/kite-9", PLAYER + grid(link="/kite-{n}"), "kite-9"),
        ("/gallery/kite.html", PLAYER + grid([1], "/gallery/boat{n}.html"), "gallery.kite"),
        ("/kite-9", '<h1>Kites</h1><iframe allowfullscreen src="/embed/9"></iframe>', "kite-9"),
        ("/kite-9", repeated('<p><a href="/f/kite_{n}p.mp4">{n}p</a></p>', (360, 720)), "kite-9"),
        ("/?p=9", PLAYER, "9"),
    ],
)
def test_a_videos_own_page_is_one_candidate(path: str, body: str, expected: str) -> None:
    listing = read(html(body), path)
    assert [(c.source_id, c.detail_url) for c in listing.candidates] == [(expected, SITE + path)]
    assert listing.next_url is None


@pytest.mark.parametrize("path", ["/", "/videos", "/category/kites", "/sky-tales"])
def test_a_featured_player_does_not_hide_the_listing(path: str) -> None:
    assert ids(read(html(PLAYER + grid()), path)) == ["1", "2", "3"]


def test_a_listing_under_a_path_for_videos_is_no_videos_page() -> None:
    assert len(read(html(grid(link="/video/sky/kite-{n}.html")), "/video/sky/all-kites.html").candidates) == 3


def test_a_front_page_with_one_video_and_a_link_to_a_copy() -> None:
    listing = read(html(f'{PLAYER}<a href="/f/main.mp4">Download</a>'), "/")
    assert (ids(listing), listing.reading.video.facts.title) == (["f.main"], "Kites")


def test_videos_on_a_page() -> None:
    assert [c.video.media[0].url for c in videos_on(page_of(html(PLAYER + grid()), "/watch/9"))] == [
        f"{SITE}/f/main.mp4"
    ]
    assert videos_on(page_of(html(grid()))) == []
    assert videos_on(page_of("")) == []


def test_the_first_of_several_videos_keeps_the_pages_id() -> None:
    body = repeated('<h2>Part {n}</h2><video controls src="/f/{n}.mp4"></video>', ("one", "two"))
    first, second = videos_on(page_of(html(body), "/watch/9"))
    assert first.source_id == "9"
    assert second.source_id != "9"
