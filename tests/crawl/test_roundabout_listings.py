"""Listings whose rows or pagers are not where they usually are."""

import json
from html import escape
from urllib.parse import parse_qs

import pytest

from tests.support.crawling import crawl
from tests.support.site import MP4, html


@pytest.fixture
def site(new_site):
    """Six videos, which no page lists yet."""
    made = new_site(6)
    del made.web.routes["/videos"]
    return made


def grid(site, ids):
    return f"<ul>{''.join(map(site.card, ids))}</ul>"


def posted(site):
    return [(asked.target, asked.body) for asked in site.web.log if asked.method == "POST"]


def test_numbered_buttons_post_their_form_to_the_listing(site):
    def listing(asked):
        page = parse_qs(asked.body.decode()).get("zum", ["1"])[0]
        buttons = "".join(f'<button name="zum" value="{n}"{" disabled" * (n == page)}>{n}</button>' for n in "12")
        pager = f'<form method="post"><input type="hidden" name="k" value="v{page}">{buttons}</form>'
        return html("Videos", grid(site, "123" if page == "1" else "456") + pager)

    site.web.routes["/videos"] = listing
    assert crawl(site.url).ids == site.ids
    assert posted(site) == [("/videos", b"k=v1&zum=2")]


@pytest.mark.parametrize(
    "form",
    [
        '<form method="post" action="/stars"><button name="n" value="2">2</button></form>',
        '<form method="post"><input type="hidden" name="do" value="vote"><button name="n" value="2">2</button></form>',
        '<form method="post"><input type="hidden" name="n" value="2"><button>Tulo</button></form>',
    ],
)
def test_no_other_form_is_posted(site, form):
    site.web.routes["/videos"] = html("Videos", grid(site, "123") + form)
    assert crawl(site.url).ids == ["1", "2", "3"]
    assert posted(site) == []


@pytest.mark.parametrize(
    ("pager", "second"),
    [
        ('<nav data-zu="/videos?mir={n}"></nav>', "/videos?mir=2"),
        ('<script>var zu = {"mela": "/data.php?mir=2"}</script>', "/data.php?mir=2"),
        ('<p><a href="/videos/mela">previous page</a></p>', "/videos/mela"),
        (
            "".join(f'<p><a href="/topic/{n}">Topic {n}</a></p>' for n in range(2, 9)) + '<a href="?k=3">Tulo</a>',
            "/videos?k=3",
        ),
    ],
    ids=["a pattern", "a script's setting", "older pages as the previous ones", "after many numbered links"],
)
def test_a_pager_that_no_word_names(site, pager, second):
    pages = {"/videos": grid(site, "123") + pager, second: grid(site, "456")}
    site.web.routes |= {target: html("Videos", body) for target, body in pages.items()}
    assert crawl(site.url).ids == site.ids


@pytest.mark.parametrize("relation", ["next", "tulo"])
def test_a_reply_lists_its_links_as_records(site, relation):
    def reply(ids, links):
        return {"links": links, "rows": [{"title": f"Flight {n}", "url": f"/watch/{n}"} for n in ids]}

    site.web.routes["/videos"] = reply("123", [{"rel": relation, "href": "/videos?after=zq"}])
    site.web.routes["/videos?after=zq"] = reply("456", [])
    assert crawl(site.url).ids == site.ids


def test_cards_that_wait_in_a_textarea(site):
    later = f"<textarea>{escape(grid(site, '456'))}</textarea>"
    site.web.routes["/videos"] = html("Videos", grid(site, "123") + later)
    assert crawl(site.url).ids == site.ids


@pytest.mark.parametrize("link", ['`<a href="/watch/${row.zu}">`', """'<a href="/watch/' + row.zu + '">'"""])
def test_a_template_makes_the_links_of_a_scripts_rows(site, link):
    rows = json.dumps([{"zu": int(n), "mela": f"Flight {n}"} for n in site.ids])
    site.web.routes["/videos"] = html("Videos", f"<script>var rows = {rows}; rows.map(row => {link})</script>")
    assert crawl(site.url).ids == site.ids


def test_the_pager_stands_on_the_page_that_names_the_rows(site):
    for page, ids, pager in (1, "123", '<a rel="next" href="/videos?page=2">Next</a>'), (2, "456", ""):
        site.web.routes[f"/rows/{page}.json"] = {"a": [{"title": f"Flight {n}", "url": f"/watch/{n}"} for n in ids]}
        shell = html("Videos", f'<div data-zu="/rows/{page}.json"></div>{pager}')
        site.web.routes["/videos" + "?page=2" * (page - 1)] = shell
    assert crawl(site.url).ids == site.ids


def test_the_listing_stands_in_a_frame_beside_a_menus(site):
    site.web.routes["/zuma.html"] = html("Club", '<iframe src="/mela"></iframe><iframe src="/videos"></iframe>')
    site.web.routes["/mela"] = html("Menu", '<a href="/">Club</a>')
    site.web.routes["/videos"] = html("Videos", grid(site, site.ids))
    assert crawl(f"{site.web.origin}/zuma.html").ids == site.ids


def test_a_film_on_top_does_not_make_the_listing_a_videos_page(site):
    site.cdn.routes["/zuma.mp4"] = MP4
    site.web.routes |= {f"/mela/{n}": site.web.routes[f"/watch/{n}"] for n in site.ids}
    cards = "".join(f'<a href="/mela/{n}"><img src="{site.cdn.origin}/{n}.jpg">Flight {n}</a>' for n in site.ids)
    film = f'<div><video controls src="{site.cdn.origin}/zuma.mp4"></video></div>'
    site.web.routes["/tulo"] = html("Club", f"{film}<div>{cards}</div>")
    assert len(crawl(f"{site.web.origin}/tulo").items) == len(site.ids)


def test_posts_that_link_only_to_their_makers_are_known_by_their_files(site):
    def post(n):
        player = f'<video controls src="{site.cdn.origin}/{n}.mp4"></video>'
        return f'<article><a href="/zuma/70{int(n) % 4}">Mira</a><h2>Flight {n}</h2>{player}</article>'

    site.web.routes["/videos"] = html("Videos", "".join(map(post, site.ids)))
    assert sorted(item["title"] for item in crawl(site.url).items.values()) == [f"Flight {n}" for n in site.ids]


def test_covers_in_a_style_block(site):
    rules = "".join(f"#k{n} i {{ background: url({site.cdn.origin}/{n}.jpg) }}" for n in site.ids)
    cards = "".join(f'<a id="k{n}" href="/watch/{n}"><i></i>Flight {n}</a>' for n in site.ids)
    site.web.routes["/videos"] = html("Videos", f"<div>{cards}</div>", f"<style>{rules}</style>")
    covers = {n: item.get("thumbnail_url") for n, item in crawl(site.url).items.items()}
    assert covers == {n: f"{site.cdn.origin}/{n}.jpg" for n in site.ids}


@pytest.mark.parametrize(
    "pager",
    ['<form><input type="number" name="zu" value="1"> / 2</form>', '<b>1</b> <a href="#" data-zu="2">2</a>'],
    ids=["a box", "a dead link"],
)
def test_a_number_that_no_link_carries_goes_into_the_address(site, pager):
    pages = {"/videos?zu=1": grid(site, "123") + pager, "/videos?zu=2": grid(site, "456")}
    site.web.routes |= {target: html("Videos", body) for target, body in pages.items()}
    assert crawl(f"{site.url}?zu=1").ids == site.ids


def test_a_reply_that_says_it_is_the_first_is_followed_by_the_next_file(site):
    for page, ids in (1, "123"), (2, "456"):
        rows = [{"title": f"Flight {n}", "url": f"/watch/{n}"} for n in ids]
        site.web.routes[f"/rows/zu_{page}.json"] = {"mela": page, "rows": rows}
    assert crawl(f"{site.web.origin}/rows/zu_1.json").ids == site.ids


def test_a_listing_that_plays_its_first_video_beside_the_cards(site):
    def page(ids, pager=""):
        stage = f'<h1>Flight {ids[0]}</h1><video controls src="{site.cdn.origin}/{ids[0]}.mp4"></video>'
        return html("Club", f"<div>{stage}</div><aside>{grid(site, ids)}</aside>{pager}")

    site.web.routes |= {"/tulo": page("123", '<p><a href="/tulo?k=zq">Mela</a></p>'), "/tulo?k=zq": page("456")}
    assert crawl(f"{site.web.origin}/tulo").ids == site.ids


def test_a_tables_row_is_one_video_whose_sizes_have_cells_of_their_own(site):
    def row(n):
        site.cdn.routes[f"/zu{n}.mp4"] = MP4
        files = {f"{n}.mp4": "Mela", f"zu{n}.mp4": "Tulo", f"{n}.jpg": "JPG"}
        cells = "".join(f'<td><a href="{site.cdn.origin}/{name}">{label}</a></td>' for name, label in files.items())
        return f"<tr><th>Flight {n}</th>{cells}</tr>"

    site.web.routes["/videos"] = html("Videos", f"<table>{''.join(map(row, site.ids))}</table>")
    assert sorted(item["title"] for item in crawl(site.url).items.values()) == [f"Flight {n}" for n in site.ids]
