"""Names that speak against the right answer, and evidence that overrules them."""

import json

import pytest

from tests.crawl.test_addresses_from_code import rows, script
from tests.crawl.test_lookalikes import own_bytes, player
from tests.crawl.test_what_stands_beside import grid, names
from tests.support.crawling import crawl
from tests.support.site import MP4, html
from xxcrawl.parse.page import Page
from xxcrawl.read.buttons import acts_among


@pytest.mark.parametrize(
    ("folder", "seconds", "stated", "count"),
    [
        ("preview", 20, "0:20", 5),
        ("preview", 20, "3:00", 0),
        ("preview", 160, "", 5),
        ("preview", 100, "", 0),
        ("ads", 70, "", 5),
        ("ads", 20, "", 0),
    ],
)
def test_a_files_length_refutes_its_folders_name(new_site, ffmpeg, tmp_path, folder, seconds, stated, count):
    site, film = new_site(5), ffmpeg(tmp_path / "film.mp4", "-r", "1", seconds=seconds).read_bytes()
    for n, name in zip(site.ids, "abcde", strict=True):
        site.cdn.routes[f"/{folder}/{name}.mp4"] = film + own_bytes(n)
        site.play(n, f'<div data-zum="{site.cdn.origin}/{folder}/{name}.mp4"></div>')
    site.list(1, site.ids, cards="".join(site.card(n, length=stated) for n in site.ids))
    assert len(crawl(site.url).items) == count


def test_a_player_in_a_box_called_audio(site):
    for n in site.ids:
        site.play(n, f'<div class="audio">{player(site, f"{n}.mp4")}</div>')
    assert crawl(site.url).ids == site.ids


def test_rows_whose_link_is_called_a_picture(site):
    site.web.routes["/api"] = {"mela": [{"zum": f"Flight {n}", "preview": f"/watch/{n}"} for n in site.ids]}
    outcome = crawl(f"{site.web.origin}/api")
    assert (outcome.ids, names(outcome, "thumbnail_url")) == (site.ids, ["", "", ""])


def test_a_scripts_rows_that_are_called_comments(site):
    site.web.routes["/videos"] = html("Videos", '<div></div><script src="/mela.js"></script>')
    site.web.routes["/mela.js"] = script(f"draw({json.dumps({'comments': rows(site, site.ids)})});")
    assert crawl(site.url).ids == site.ids


def test_albums_whose_grid_is_called_a_sidebar(new_site):
    site = new_site(6)
    albums = (
        f'<li class="clip"><a href="/tul/{n}"><img src="/{n}.jpg">Album {name}</a></li>' for n, name in enumerate("ab")
    )
    site.list(1, [], cards="".join(albums))
    for n, ids in enumerate(("123", "456")):
        site.web.routes[f"/tul/{n}"] = html("Album", f'<div class="sidebar">{grid(site, ids)}</div>')
    assert crawl(site.url).ids == site.ids


@pytest.mark.parametrize("name", ["menu", "aside"])
def test_years_whose_plain_rows_have_a_margins_name(new_site, name):
    site = new_site(6)
    site.web.routes["/videos"] = html("Videos", "".join(f'<p><a href="/videos/{y}/">{y}</a></p>' for y in (2025, 2026)))
    for year, ids in (2025, "123"), (2026, "456"):
        lines = (f'<p class="{name}"><a href="/{year}/10/{n}/">Flight {n}</a></p>' for n in ids)
        site.web.routes[f"/videos/{year}/"] = html(str(year), "".join(lines))
        site.web.routes |= {f"/{year}/10/{n}/": site.web.routes[f"/watch/{n}"] for n in ids}
    assert sorted(names(crawl(site.url))) == [f"{n}.mp4" for n in site.ids]


def test_an_attachment_whose_address_looks_like_its_threads(site):
    site.list(1, [], cards="".join(f'<li><a href="/?thread-{n}.htm">Flight {n}</a></li>' for n in site.ids))
    for n in site.ids:
        site.web.routes[f"/?thread-{n}.htm"] = html(f"Flight {n}", f'<a href="/?attach-{n}7.htm">kite.mp4</a>')
        site.web.routes[f"/?attach-{n}7.htm"] = MP4
    assert sorted(names(crawl(site.url))) == [f"?attach-{n}7.htm" for n in site.ids]


def test_cards_in_a_box_called_a_menu_come_before_the_address_of_their_second_page(new_site):
    site = new_site(9)
    people = "".join(f'<div><a href="/lok/{name}"><img src="/{name}.jpg">{name}</a></div>' for name in "abcde")
    more = '<button data-zum="/mela?tul=3">Zum</button>'
    site.web.routes["/videos"] = html("Videos", f'{people}<div class="social">{grid(site, "123")}</div>{more}')
    site.web.routes["/mela?tul=3"] = grid(site, "456")
    assert crawl(site.url).ids[:3] == list("123")


@pytest.mark.parametrize(
    ("slugs", "acts"),
    [
        (["7-weather-report"], []),
        (["add-like-7"], ["add-like-7"]),
        (["7-zum-like", "8-zum-like"], ["7-zum-like", "8-zum-like"]),
    ],
)
def test_a_numbered_slug_may_have_the_word_of_an_act(slugs, acts):
    links = [f"http://a.test/films/{name}" for name in ("5-red-kite", "6-two-gulls", *slugs)]
    assert sorted(url.rpartition("/")[2] for url in acts_among(links, Page("http://a.test/films", b""))) == acts


def weekly_updates(site, card, plain=()):
    slugs = {n: f"/films/{'red-kite' if n in plain else 'weekly-update'}-7{n}" for n in site.ids}
    site.list(1, [], cards="".join(card.format(slug, f"{site.cdn.origin}/{n}.jpg", n) for n, slug in slugs.items()))
    site.web.routes |= {slug: site.web.routes[f"/watch/{n}"] for n, slug in slugs.items()}


@pytest.mark.parametrize("plain", ["", "135"])
def test_a_link_around_a_picture_of_its_own_is_no_button(new_site, plain):
    weekly_updates(site := new_site(6), '<li><a href="{0}"><img src="{1}">Weekly update 7{2}</a></li>', plain)
    assert len(crawl(site.url).items) == 6


@pytest.mark.parametrize("icon", ["", '<img src="/thumb-up.png?{2}">'])
def test_links_that_might_act_are_left_out_with_a_warning(new_site, caplog, icon):
    weekly_updates(site := new_site(6), f'<li><a href="{{0}}">{icon}Flight {{2}}</a></li>', plain="135")
    assert len(crawl(site.url).items) == 3
    assert not site.web.asked("/films/weekly")
    assert caplog.text.count("/films/weekly-update-72, which might vote") == 1
