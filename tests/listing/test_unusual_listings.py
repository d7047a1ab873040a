"""Listings that are not a grid of linked cards."""

from __future__ import annotations

import json

import pytest

from tests.listing.pages import SITE, covers, files, grid, html, ids, read, repeated, source, titles, videos_and_albums

KITES = ["Kite 1", "Kite 2", "Kite 3"]
ROWS = [{"title": f"Kite {n}", "href": f"/watch/{n}"} for n in (1, 2, 3)]
NEXT = '<a href="?page=2">Next</a>'


@pytest.mark.parametrize(
    "card",
    [
        """<div onclick="show('/watch/{n}')"><img src="/{n}.jpg"><b>Kite {n}</b></div>""",
        '<div data-link="/watch/{n}"><img src="/{n}.jpg"><b>Kite {n}</b></div>',
        '<video-card href="/watch/{n}" title="Kite {n}"></video-card>',
        '<div><video src="/peek/{n}.mp4"></video><h3><a href="/watch/{n}">Kite {n}</a></h3></div>',
        '<div><h2>Kite {n}</h2><iframe allowfullscreen src="/embed/{n}"></iframe></div>',
    ],
)
def test_cards_of_other_makes(card: str) -> None:
    listing = read(html(repeated(card)))
    assert (ids(listing), titles(listing), files(listing)) == (["1", "2", "3"], KITES, [[], [], []])


@pytest.mark.parametrize(
    "entry",
    [
        '<dt>Kite {n}</dt><dd>In hall {n}. <a href="/{n}.mp4">Download MP4</a></dd>',
        '<h2>Kite {n}</h2><p>Notes.</p><p><a href="/{n}.mp4">video</a> <a href="/{n}.pdf">slides</a></p>',
        '<a href="/{n}.mp4" data-caption="Kite {n}"><img src="/{n}.jpg"></a>',
        '<figure><a href="/{n}.mp4"><img src="/{n}.jpg" alt="{n}.mp4"></a><figcaption>Kite {n}</figcaption></figure>',
        '<div data-video="/{n}.mp4"><img src="/{n}.jpg"><span>Kite {n}</span></div>',
        '<div><h2>Kite {n}</h2><script>player.setup({file: "/{n}.mp4"})</script></div>',
    ],
)
def test_files_take_their_captions(entry: str) -> None:
    listing = read(html(f"<div>{repeated(entry)}</div>"))
    assert (titles(listing), files(listing)) == (KITES, [["/1.mp4"], ["/2.mp4"], ["/3.mp4"]])


def test_mirrors_of_one_video_are_no_listing() -> None:
    mirrors = repeated('<iframe allowfullscreen src="/embed/{n}"></iframe>')
    assert ids(read(html(f"<h1>Kites</h1>{mirrors}"), "/kites-at-dawn")) == ["kites-at-dawn"]


@pytest.mark.parametrize(
    "data",
    [
        f"<script>window.STATE = {json.dumps({'page': {'videos': ROWS}})};</script>",
        "<script>const clips = [" + repeated("{title: 'Kite {n}', url: '/watch/{n}'},") + "]</script>",
        f"<div data-page='{json.dumps({'props': {'videos': ROWS}})}'></div>",
        f"<script>self.__next_f.push([1, {json.dumps('5:' + json.dumps(['$', 'ul', None, {'rows': ROWS}]))}])</script>",
        '<script type="application/ld+json">'
        + json.dumps({"itemListElement": [{"@type": "ListItem", "url": row["href"]} for row in ROWS]})
        + "</script>",
    ],
)
def test_rows_in_the_data_of_a_page(data: str) -> None:
    assert ids(read(html(data))) == ["1", "2", "3"]


def test_state_that_counts_its_pages() -> None:
    state = json.dumps({"props": {"videos": ROWS, "page": 1, "totalPages": 2}})
    listing = read(html(f'<script type="application/json">{state}</script>'))
    assert (listing.next_url, listing.pager.paging.computes) == (f"{SITE}/videos?page=2", True)


def test_a_gallery_whose_rows_hold_players() -> None:
    rows = repeated("""{title: "Kite {n}", thumb: "/{n}.jpg", layer: "<video><source src='{n}.mp4'></video>"},""")
    rows = rows.replace("thumb:", 'image: "/empty.png", thumb:')
    listing = read(html(f"<script>var data = [{rows}]</script>"), "/trip/")
    assert (titles(listing), covers(listing)) == (KITES, ["/1.jpg", "/2.jpg", "/3.jpg"])


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("<script>fetch(`/api/videos?page=${page}`)</script>", "/api/videos?page=1"),
        ('<link rel="alternate" type="application/rss+xml" href="/rss">', "/rss"),
        ('<meta http-equiv="refresh" content="0; url=/library">', "/library"),
        ('<script>fetch("https://elsewhere.test/api/videos")</script>', None),
    ],
)
def test_an_empty_shell_names_its_listing(head: str, expected: str | None) -> None:
    assert source(read(html('<div id="app"></div>', head), "/")) == (expected and SITE + expected)


def test_cards_inside_a_reply() -> None:
    listing = read({"html": grid(), "next": "/more?p=3"}, "/more?p=2", continued=True)
    assert (ids(listing), listing.next_url) == (["1", "2", "3"], f"{SITE}/more?p=3")


def test_rows_under_their_ids() -> None:
    assert ids(read({"videos": {str(n): {"title": "Kite", "mp4": f"/{n}.mp4"} for n in (7, 8)}})) == ["7", "8"]


def test_rows_without_links_are_asked_for_by_id() -> None:
    (candidate,) = read([{"id": 7, "title": "Kite"}], "/api/videos").candidates
    assert candidate.players == (f"{SITE}/api/videos/7",)


@pytest.mark.parametrize(
    ("envelope", "query"),
    [
        ({"pageNum": 1, "total": 9}, "pageNum=2"),
        ({"number": 0, "totalPages": 3, "totalElements": 9}, "page=1"),
        ({"next_offset": 3}, "offset=3"),
    ],
)
def test_a_reply_names_its_own_parameter(envelope: dict[str, int], query: str) -> None:
    assert read({**envelope, "list": ROWS}).next_url == f"{SITE}/videos?{query}"


def test_lists_in_xml_and_plain_text() -> None:
    rows = repeated('<video id="{n}"><title>Kite {n}</title><file>/{n}.mp4</file></video>')
    assert titles(read(f"<videos>{rows}</videos>")) == KITES
    assert ids(read(repeated(SITE + "/watch/{n}\n"), "/sitemap.txt")) == ["1", "2", "3"]


def test_a_storage_bucket() -> None:
    keys = repeated("<Contents><Key>trip/{n}</Key></Contents>", ("a.mp4", "b.txt"))
    listing = read(f"<ListBucketResult><IsTruncated>true</IsTruncated>{keys}</ListBucketResult>", "/")
    assert (files(listing), listing.next_url) == ([["/trip/a.mp4"]], f"{SITE}/?marker=trip%2Fb.txt")


def test_an_index_that_is_titled_by_its_folder() -> None:
    listing = read(
        '<title>trip</title><a href="?sort=size">Size</a><a href="./a/">a/</a><a href="./b.mp4">b</a>', "/trip/"
    )
    assert videos_and_albums(listing) == (["trip.b"], [f"{SITE}/trip/a/"])


def test_an_album_beside_a_lone_video() -> None:
    album = '<div><a href="spring/"><img class="album-cover" src="/s.jpg"></a></div>'
    listing = read(html(f'{album}<video controls src="a.mp4"></video>'), "/trip/")
    assert videos_and_albums(listing) == (["trip.a"], [f"{SITE}/trip/spring/"])


@pytest.mark.parametrize("shelf", ['<div class="carousel">', '<div class="trending">', "<div><h3>Most popular</h3>"])
def test_a_shelf_beside_a_paged_list_is_left_out(shelf: str) -> None:
    assert ids(read(html(f"{shelf}{grid(range(4, 12))}</div>{grid()}{NEXT}"))) == ["1", "2", "3"]
    assert len(read(html(f"{shelf}{grid(range(4, 12))}{NEXT}</div>{grid()}")).candidates) == 11


def test_a_sponsored_card_that_leads_to_a_video() -> None:
    assert ids(read(html(grid().replace("Kite 2</a></h3>", "Kite 2</a></h3><i>Sponsored</i>")))) == ["1", "3"]


def test_an_uploader_of_several_cards_owns_none() -> None:
    card = '<div><img src="/{n}.jpg"><a class="by" href="/by/anna">Anna</a><a href="/m/{n}">Kite number {n}</a></div>'
    assert {"m.1", "m.2", "m.3"} <= set(ids(read(html(repeated(card)))))


def test_a_last_page_of_one_card() -> None:
    news = repeated('<li><a href="/news/7000{n}">The news of day {n}</a></li>', range(9))
    page = html(f'<ul>{news}</ul><ol><li><a href="/48193.html">The last kite</a></li></ol>')
    assert "48193" in ids(read(page, "/videos?page=3", continued=True))


def test_links_that_a_word_in_them_would_hide() -> None:
    assert len(read(html(repeated('<li><a href="/a.aspx?item=4819{n}&cat=2">Kite {n}</a></li>'))).candidates) == 3
    episodes = repeated('<a href="/watch/{n}">Kite {n}</a>')
    assert ids(read(html(f"<main><nav>{episodes}</nav></main>"))) == ["1", "2", "3"]


def test_the_front_page_and_the_search_of_maccms() -> None:
    settings, api = '<script>var maccms={"path":"","mid":""}</script>', f"{SITE}/api.php/vod/get_list?"
    assert source(read(html(grid(), settings), "/")) == f"{api}offset=0&limit=24"
    search = html('<div data-api-base="/api.php" data-search-wd="kite"></div>', settings)
    assert source(read(search, "/vodsearch/kite.html")) == f"{api}vod_name=kite&offset=0&limit=24"


def test_a_video_page_whose_related_cards_load_more() -> None:
    related = f'{grid(link="/kite-{n}")}<button data-url="/related?page=2">Load more</button>'
    assert ids(read(html(f'<video controls src="/a.mp4"></video>{related}'), "/kites-at-dawn")) == ["kites-at-dawn"]


@pytest.mark.parametrize("wider", ["a = [" + "a," * 20 + "];", "a = {" + repeated("k{n}: a,", range(50)) + "};"])
def test_a_value_that_a_script_repeats_is_searched_once(wider: str) -> None:
    code = f"var a = [1]; {wider * 9} var state = {{other: a, rows: {json.dumps(ROWS)}}}"
    assert ids(read(html(f"<script>{code}</script>"))) == ["1", "2", "3"]


def test_a_later_page_gives_every_row_of_its_script() -> None:
    rows = repeated("{title: 'Kite {n}', src: '/{n}.mp4'},")
    assert titles(read(html(f"<script>var clips = [{rows}]</script>"), "/videos?page=2", continued=True)) == KITES
