"""The first reading of a page or a card is wrong, and the run finds that out in time."""

import json

import pytest

from tests.crawl.test_addresses_from_code import rows
from tests.crawl.test_lookalikes import own_bytes, player
from tests.crawl.test_what_stands_beside import LARGE, grid, names
from tests.support.crawling import crawl
from tests.support.site import JPEG, MP4, html
from tests.support.web import redirect


@pytest.mark.parametrize("own", ['<div data-zum="/mela/{n}"></div>', '<div data-zum="{cdn}/{n}.mp4"></div>'])
def test_each_page_has_its_own_address_for_one_advert(new_site, own):
    site = new_site(6)
    site.cdn.routes["/spot.mp4"] = LARGE
    for n in site.ids:
        site.cdn.routes |= {f"/lok/4810{n}.mp4": redirect("/spot.mp4"), f"/{n}.mp4": MP4 + own_bytes(n)}
        site.web.routes[f"/mela/{n}"] = {"tul": f"{site.cdn.origin}/{n}.mp4"}
        site.play(n, player(site, f"lok/4810{n}.mp4") + own.format(n=n, cdn=site.cdn.origin))
        site.web.routes[f"/watch/4810{n}"] = site.web.routes[f"/watch/{n}"]
    site.web.routes["/videos"] = site.web.routes["/videos"].replace("/watch/", "/watch/4810")
    assert names(crawl(site.url)) == [f"{n}.mp4" for n in site.ids]


def test_two_samples_share_an_advert_and_the_third_has_another_in_its_place(site):
    site.cdn.routes |= {"/spota.mp4": MP4 + own_bytes("a"), "/spotb.mp4": MP4 + own_bytes("b")}
    for n, letter in zip(site.ids, "aba", strict=True):
        site.web.routes[f"/mela/{n}"] = {"tul": f"{site.cdn.origin}/{n}.mp4"}
        site.play(n, f'{player(site, f"spot{letter}.mp4")}<div data-zum="/mela/{n}"></div>')
    assert names(crawl(site.url)) == [f"{n}.mp4" for n in site.ids]


def test_an_album_in_the_markup_of_the_videos_around_it(new_site):
    site = new_site(6)
    for n in site.ids:
        site.web.routes[f"/embed/{n}"] = player(site, f"{n}.mp4")
        site.play(n, f'<iframe src="/embed/{n}"></iframe>')
    album = site.card("9", "Mela").replace("/watch/9", "/lok/mela/")
    site.list(1, [], cards=album + "".join(map(site.card, "1234")))
    site.web.routes["/lok/mela/"] = html("Mela", grid(site, "56"))
    assert crawl(site.url).ids == site.ids


@pytest.mark.parametrize(
    ("targets", "lines"),
    [
        (("/api?tul=0&lok=3", "/api?lok=3&tul=3"), ({"tul": 0, "mela": 6}, {"tul": 3, "mela": 6})),
        (("/api?tul=", "/api?tul=k4x"), ({"tul": "k4x"}, {"tul": None})),
        (("/api", "/api/k4x"), ({"tul": ["/api", "/api/k4x"]},) * 2),
    ],
)
def test_a_last_line_that_tells_of_the_pages_is_no_row(new_site, targets, lines):
    site = new_site(6)
    for target, ids, line in zip(targets, ("123", "456"), lines, strict=True):
        site.web.routes[target] = "\n".join(map(json.dumps, [*rows(site, ids), line]))
    assert crawl(site.web.origin + targets[0]).ids == site.ids


def test_a_makers_face_that_is_on_the_page_only_once(site):
    site.cdn.routes |= {"/ana.jpg": JPEG, "/bo.jpg": JPEG}
    faces = (f'<img src="{site.cdn.origin}/{name}.jpg"><img' for name in ("ana", "bo", "ana"))
    site.list(1, [], cards="".join(site.card(n).replace("<img", it) for n, it in zip(site.ids, faces, strict=True)))
    for n in site.ids:
        site.play(n, player(site, f"{n}.mp4"), f'<meta property="og:image" content="{site.cdn.origin}/{n}.jpg">')
    assert names(crawl(site.url), "thumbnail_url") == [f"{n}.jpg" for n in site.ids]


def test_a_click_leads_to_the_next_page_by_a_script(new_site):
    site = new_site(6)
    code = 'zum.onclick = function () { location.href = "/videos/mela/1" }'
    site.web.routes["/videos"] = html("Videos", f'{grid(site, "123")}<a href="#">Lok</a><script>{code}</script>')
    site.web.routes["/videos/mela/1"] = html("Videos", grid(site, "456"))
    assert crawl(site.url).ids == site.ids


def test_an_arrow_behind_rows_that_a_script_draws(new_site):
    site, menu = new_site(6), "".join(f'<p><a href="/{name}">Lok</a></p>' for name in "abcdef")
    for target, ids, arrow in (
        ("/videos", "123", '<a href="/mela/k4x"><img src="/a.png"></a>'),
        ("/mela/k4x", "456", ""),
    ):
        site.web.routes[target] = html(
            "Videos", f"{menu}<script>var zum = {json.dumps(rows(site, ids))}</script>{arrow}"
        )
    assert crawl(site.url).ids == site.ids


def test_the_box_of_the_cards_is_named_after_its_pager(new_site):
    site = new_site(6)
    menu = "".join(f'<a href="/lok/{n}"><img src="/{n}.jpg">Mela {n}</a>' for n in "456")
    site.web.routes |= {f"/lok/{n}": site.web.routes[f"/watch/{n}"] for n in "456"}
    cards = "".join(f'<article><h2><a href="/zum/{it}">Flight {n}</a></h2></article>' for n, it in enumerate("abc", 1))
    site.web.routes |= {f"/zum/{it}": site.web.routes[f"/watch/{n}"] for n, it in enumerate("abc", 1)}
    site.web.routes["/videos"] = html("Videos", f'<nav>{menu}</nav><div class="ajax_pagination_box">{cards}</div>')
    assert sorted(names(crawl(site.url))) == ["1.mp4", "2.mp4", "3.mp4"]


def test_a_replys_cards_link_to_another_category(new_site):
    site = new_site(6)
    first, second = (grid(site, ids).replace("/watch/", f"/{it}/") for ids, it in (("123", "mela"), ("456", "tulo")))
    site.web.routes |= {f"/{it}/{n}": site.web.routes[f"/watch/{n}"] for n in site.ids for it in ("mela", "tulo")}
    site.web.routes["/videos"] = html("Videos", f'{first}<button data-url="/more?page=2">Load more</button>')
    site.web.routes["/more?page=2"] = {"html": second}
    assert sorted(names(crawl(site.url))) == [f"{n}.mp4" for n in site.ids]


def test_each_picture_stands_before_its_link_and_the_pagers_link_behind_them(new_site):
    site = new_site(4)
    cards = (f'<img src="{site.cdn.origin}/{n}.jpg"><br><a href="/watch/{n}">Flight {n}</a><hr>' for n in site.ids)
    site.web.routes["/videos"] = html("Videos", f'{"".join(cards)}<a href="/watch/more">Zumi</a>')
    assert names(crawl(site.url), "thumbnail_url") == [f"{n}.jpg" for n in site.ids]


def test_a_play_link_that_gives_the_pages_key_to_another_script(site):
    site.web.routes["/videos"] = site.web.routes["/videos"].replace("/watch/", "/mela?tul=k4x")
    for n in site.ids:
        site.web.routes[f"/mela?tul=k4x{n}"] = html(f"Flight {n}", f'<a href="/zumi?tul=k4x{n}">Lok</a>')
        site.web.routes[f"/zumi?tul=k4x{n}"] = redirect(f"{site.cdn.origin}/{n}.mp4")
    assert len(crawl(site.url).items) == 3


def lines(ids):
    return "<ul>" + "".join(f'<li><a href="/lok/{n}.html">Flight {n}</a></li>' for n in ids) + "</ul>"


def test_a_plain_list_beside_a_film_about_the_site(site):
    site.cdn.routes["/kites.mp4"] = MP4
    site.web.routes |= {f"/lok/{n}.html": site.web.routes[f"/watch/{n}"] for n in site.ids}
    site.web.routes["/mela/"] = html("Mela", f"<div>{lines(site.ids)}</div><div>{player(site, 'kites.mp4')}</div>")
    assert sorted(names(crawl(f"{site.web.origin}/mela/"))) == [f"{n}.mp4" for n in site.ids]


def test_a_plain_list_under_a_pictured_strip_that_every_page_has(new_site):
    site = new_site(9)
    site.web.routes |= {f"/lok/{n}.html": site.web.routes[f"/watch/{n}"] for n in site.ids}
    for target, ids, pager in ("/videos", "1234", '<a href="?page=2">Next</a>'), ("/videos?page=2", "567", ""):
        site.web.routes[target] = html("Videos", f'<div class="zum">{grid(site, "89")}</div>{lines(ids)}{pager}')
    assert sorted(names(crawl(site.url))) == [f"{n}.mp4" for n in "1234567"]


def test_a_section_that_has_only_its_pinned_card_on_the_next_page_is_no_sidebar(new_site):
    site = new_site(8)
    for target, first, second in ("/videos", "1234", "56"), ("/videos?page=2", "1", "78"):
        sections = (f"<section><h2>Zum</h2>{grid(site, ids)}</section><hr>" for ids in (first, second))
        site.web.routes[target] = html("Videos", "".join(sections) + '<a href="?page=2">Next</a>' * (first != "1"))
    assert crawl(site.url).ids == site.ids


def test_a_last_reply_with_fewer_rows_does_not_bring_in_its_people(new_site):
    site = new_site(5)
    people = [{"zum": name, "lok": f"/tulo/{n}"} for n, name in enumerate(("Ana Bell", "Bo Carr", "Cy Dunn"))]
    site.web.routes["/api"] = {"mela": rows(site, "123"), "pil": people[:2], "next": "/api?page=2"}
    site.web.routes["/api?page=2"] = {"mela": rows(site, "45"), "pil": people}
    outcome = crawl(f"{site.web.origin}/api")
    assert (outcome.ids, outcome.skipped) == (site.ids, {})


def test_a_last_page_that_a_guess_reached_too_early_is_read_in_its_turn(new_site):
    site = new_site(13)
    newest = "".join(map(site.card, "123"))
    for page in range(1, 5):
        targets = {"Erk": 1, "Vorn": max(page - 1, 1), "Zumlo": min(page + 1, 4), "Lok": 4}
        pager = " ".join(f'<a href="/videos?zum={n}">{label}</a>' for label, n in targets.items())
        cards = "".join(map(site.card, site.ids[4 * page - 4 : 4 * page]))
        site.web.routes[f"/videos?zum={page}"] = html("Videos", f"<ul>{cards}</ul><p>{pager}</p><ol>{newest}</ol>")
    assert crawl(f"{site.url}?zum=1").ids == site.ids
