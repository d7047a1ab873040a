"""Which links of an HTML page are its listing."""

from __future__ import annotations

import pytest

from tests.listing.pages import SITE, files, grid, html, ids, read, repeated, sureness

THREE = ["1", "2", "3"]
LAYOUTS = {
    "grid": grid(),
    "wrapping link": repeated('<a href="/watch/{n}"><img src="/c/{n}.jpg"><p>Kite {n}</p></a>'),
    "empty overlay": repeated('<div><img src="/c/{n}.jpg"><b>Kite {n}</b><a href="/watch/{n}"></a></div>'),
    "no wrapper": repeated('<a href="/watch/{n}"><img src="/c/{n}.jpg"></a><a href="/watch/{n}">Kite {n}</a><br>'),
    "table": "<table>"
    + repeated('<tr><td><a href="/watch/{n}">Kite {n}</a><td><a href="/bob{n}">Bob</a></tr>')
    + "</table>",
    "list": "<ul>" + repeated('<li><a href="/watch/{n}">Kite {n}</a></li>') + "</ul>",
    "onclick": repeated("""<div onclick="location.href='/watch/{n}'"><img src="/c/{n}.jpg">Kite {n}</div>"""),
    "link in data": repeated('<a href="#player" data-url="/watch/{n}"><img src="/c/{n}.jpg">Kite {n}</a>'),
    "several rows": grid([1]) + f"<section>{grid([2, 3]).replace('card', 'tile')}</section>",
    "several shapes of link": grid().replace("/watch/2", "/video/2/kites"),
    "article with a header": repeated('<article><header><h2><a href="/watch/{n}">Kite {n}</a></h2></header></article>'),
    "generated class names": f'<div class="css-1ad3f sc-bdAdZx">{grid()}</div>',
    "wrapper named after the layout": f'<div class="sidebar-right"><h1>Kites</h1>{grid()}</div>',
    "wrapper named like a menu": f'<div class="tab-navigation">{grid()}</div>',
    "box that holds tags": repeated(
        '<article><div class="box tags"><h3><a href="/watch/{n}">Kite {n}</a></h3></div></article>'
    ),
}
NOISE = {
    "tags": repeated('<a href="/tag/{n}">Topic {n}</a>', range(30)),
    "users": repeated('<div><a href="/user/{n}"><img src="/u/{n}.jpg">User {n}</a></div>', range(9)),
    "categories": repeated('<a href="/category/{n}">Kind {n}</a>', range(9)),
    "adverts": f'<div class="ad-slot">{grid(range(7, 14))}</div>',
    "outside adverts": grid(range(7, 14), "https://shop.invalid/offer-{n}"),
    "adverts with a badge": grid(range(7, 14), "/offer-{n}").replace("</h3>", "</h3><span>Sponsored</span>"),
    "sidebar": f"<aside>{grid(range(7, 14))}</aside>",
    "related under a heading": f"<div><h2>You may also like</h2>{grid(range(7, 14))}</div>",
    "carousel of teasers": f'<div class="carousel">{grid(range(7, 20), "/tales-{n}")}</div>',
    "pager under the videos' path": repeated('<a href="/videos/{n}">{n}</a>', (4, 5, 6)),
}


@pytest.mark.parametrize("continued", [False, True])
@pytest.mark.parametrize("body", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_is_one_sure_group(body: str, continued: bool) -> None:
    listing = read(html(body), continued=continued)
    assert (ids(listing), sureness(listing)) == (THREE, [True])


@pytest.mark.parametrize("noise", NOISE.values(), ids=NOISE)
def test_what_outnumbers_the_listing_is_left_out(noise: str) -> None:
    assert ids(read(html(f"<div>{noise}</div>{grid()}"))) == THREE


@pytest.mark.parametrize("link", ["/watch/{n}", "/kite-{n}"])
@pytest.mark.parametrize("size", [1, 2])
def test_a_last_page_has_the_same_shape(link: str, size: int) -> None:
    last = read(html(grid(range(size), link)), "/videos?page=9", continued=True)
    assert len(last.candidates) == size
    assert [group.kind for group in last.groups] == [read(html(grid(link=link))).groups[0].kind]


def test_an_empty_page_does_not_offer_its_sidebar() -> None:
    assert read(html(f"<p>No more.</p><aside>{grid()}</aside>"), "/videos?page=9", continued=True).groups == []


def test_teasers_for_other_series_reuse_the_markup() -> None:
    body = grid(link="/kites/part-{n}.html") + grid(range(9), "/series-{n}/start.html")
    assert ids(read(html(body), "/kites/all.html")) == ["kites.part-1", "kites.part-2", "kites.part-3"]


def test_a_card_links_to_more_than_its_video() -> None:
    card = (
        '<li><a href="/login">Sign in</a><a href="/index.php?view=7&id={n}&utm_source=grid"><img src="/c/{n}.jpg"></a>'
        '<a href="/index.php?view=7&id={n}">Kite {n}</a><a href="/tales-{n}">Its series</a><a href="/bob">Bob</a></li>'
    )
    listing = read(html(f"<ul>{repeated(card)}</ul>"), "/index.php?view=10")
    assert [candidate.detail_url for candidate in listing.candidates] == [
        f"{SITE}/index.php?view=7&id={n}" for n in THREE
    ]
    assert ids(listing) == THREE


@pytest.mark.parametrize(
    ("link", "mark", "is_sure"),
    [
        ("/kite-{n}", "", False),
        ("/kite-{n}", "<span>4:0{n}</span>", True),
        ("/kite-{n}", '<i class="icon-play"></i>', True),
        ("/voddetail/{n}.html", "", True),
        ("/view.php?viewkey={n}", "", True),
        ("/playlist/{n}", '<i class="icon-play"></i>', False),
        ("/videos/kind-{n}", "", False),
        ("/video/set-{n}", "<span>12 videos</span>", False),
    ],
)
def test_signs_of_videos_make_a_group_sure(link: str, mark: str, is_sure: bool) -> None:
    body = repeated(f'<div><a href="{link}"><img src="/c/{{n}}.jpg">Kites</a> {mark}</div>')
    assert sureness(read(html(body))) == [is_sure]


@pytest.mark.parametrize("row", ["<li>{}</li>", "<div>{}</div>"])
def test_a_row_links_to_its_video_and_its_maker_alike(row: str) -> None:
    links = '<a href="/studio/s{n}">Bob</a> <a href="/reel/kite-{n}">A kite at dawn</a>'
    assert ids(read(html(repeated(row.format(links))))) == ["reel.kite-1", "reel.kite-2", "reel.kite-3"]


def test_albums_and_the_videos_in_them_have_different_shapes() -> None:
    albums, inside = read(html(grid(link="/album/{n}")), "/albums"), read(html(grid(link="/album/7/{n}")), "/album/7")
    assert albums.groups[0].kind != inside.groups[0].kind


def test_a_menu_that_nothing_marks_is_no_rival() -> None:
    menu = repeated('<li><a href="/part-{n}">Part {n}</a></li>', range(12))
    assert len(read(html(f"<ul>{menu}</ul>{grid(link='/kite-{n}')}"), "/").groups) == 1


def test_rival_groups_are_offered_for_a_trial() -> None:
    listing = read(html(grid(link="/news/item-{n}") + grid(link="/reels/item-{n}").replace("card", "tile")), "/")
    assert sureness(listing) == [False, False]
    assert len({group.kind for group in listing.groups}) == 2


def test_a_gallery_gives_its_videos_and_its_albums_but_no_photos() -> None:
    albums = repeated('<div class="sub"><a href="{n}/index.html"><img src="{n}/i.png"></a></div>', ["kite", "videos"])
    item = '<div class="item item_KIND"><a href="{n}.html"><img src="{n}.jpg"></a></div>'
    items = repeated(item.replace("KIND", "video"), ["kite", "about"]) + repeated(
        item.replace("KIND", "image"), ["sea"]
    )
    videos, folders = read(
        html(f'<a href="index_large.html">large</a><div>{albums}</div><div>{items}</div>'), "/g/"
    ).groups
    assert ([c.source_id for c in videos.candidates], videos.is_sure) == (["g.kite", "g.about"], True)
    assert [c.detail_url for c in folders.candidates] == [f"{SITE}/g/kite/index.html", f"{SITE}/g/videos/index.html"]
    assert not folders.is_sure


def test_links_to_files_need_no_page_and_qualities_are_one_video() -> None:
    row = '<li>Kite {n} <a href="/f/k{n}_360p.mp4">360p</a> <a href="/f/k{n}_720p.mp4">720p</a></li>'
    listing = read(html(f"<ul>{repeated(row, (1, 2))}</ul>"))
    assert files(listing) == [[f"/f/k{n}_720p.mp4", f"/f/k{n}_360p.mp4"] for n in (1, 2)]
    assert [candidate.video.facts.title for candidate in listing.candidates] == ["Kite 1", "Kite 2"]


def test_a_link_that_only_ends_like_a_file_is_a_page() -> None:
    assert files(read(html(grid(link="/wiki/File:Kite{n}.webm")))) == [[], [], []]


def test_a_download_link_saves_the_request_and_a_hover_preview_does_not() -> None:
    card = '<div><a href="/watch/{n}"><video muted loop src="/p/{n}.mp4"></video>Kite {n}</a>LINK</div>'
    assert files(read(html(repeated(card.replace("LINK", ""))))) == [[], [], []]
    with_links = read(html(repeated(card.replace("LINK", '<a href="/f/{n}.mp4">Download</a>'))))
    assert (ids(with_links), files(with_links)) == (THREE, [[f"/f/{n}.mp4"] for n in THREE])


def test_ids_do_not_depend_on_the_file_or_on_other_cards() -> None:
    assert ids(read(html(grid([7, 8], "/w/{n}")))) == ["7", "8"]
    assert ids(read(html(grid([8], "/w/{n}")))) == ["8"]


def test_slugs_that_differ_only_in_chinese_letters() -> None:
    assert len(set(ids(read(html(grid("一二", "/v/视频{n}/")))))) == 2


def test_links_follow_the_base_element() -> None:
    listing = read(html(grid(link="{n}"), head='<base href="/watch/">'))
    assert listing.candidates[0].detail_url == f"{SITE}/watch/1"
