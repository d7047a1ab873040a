"""What was learned from the first videos must hold for the last, and for rows in any place."""

import json

import pytest

from tests.crawl.test_addresses_from_code import rows
from tests.crawl.test_lookalikes import player
from tests.crawl.test_what_stands_beside import LARGE, names
from tests.support.crawling import crawl
from tests.support.site import JPEG, MP4, html
from xxcrawl.parse.page import Page
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.video import read_video
from xxcrawl.read.copies import file_shape
from xxcrawl.read.shapes import have_one_shape


def titles(outcome):
    return [outcome.items[key]["title"] for key in outcome.ids]


@pytest.mark.parametrize(
    ("other", "is_alike"),
    [("/v/7EEsW08j4ID", True), ("/v/RoVigdGfVzx", True), ("/v/kites", False), ("/w/48193", False)],
)
def test_a_key_that_happens_to_look_like_a_word(other, is_alike):
    assert have_one_shape("http://a.test/v/uE8E09KY18B", f"http://a.test{other}") is is_alike


@pytest.mark.parametrize(
    "code",
    [
        """document.write('<video controls><source src="{cdn}/get/{n}a"><source src="{cdn}/get/{n}b"></video>')""",
        """zum.init({{lok: {{"360p": "{cdn}/get/{n}a", "720p": "{cdn}/get/{n}b"}}}})""",
    ],
)
def test_a_route_reads_every_size_that_has_no_extension(new_site, code):
    site = new_site(30)
    for n in site.ids:
        site.cdn.routes |= {f"/get/{n}a": MP4, f"/get/{n}b": LARGE}
        site.play(n, f"<script>{code.format(cdn=site.cdn.origin, n=n)}</script>")
    assert names(crawl(site.url)) == [f"{n}b" for n in site.ids]


def test_a_buttons_label_is_no_title_on_a_last_page_with_one_card(new_site):
    site = new_site(4, per_page=3)
    for page, ids in (1, "123"), (2, "4"):
        cards = (f'<li><img src="{site.cdn.origin}/{n}.jpg"><a href="/watch/{n}">Zumla</a></li>' for n in ids)
        site.list(page, ids, has_next=page == 1, cards="".join(cards))
    for n in site.ids:
        body = f"{player(site, f'{n}.mp4')}<button>Zumla</button>"
        site.web.routes[f"/watch/{n}"] = f"<html><title>Flight {n}</title><body>{body}"
    assert titles(crawl(site.url)) == [f"Flight {n}" for n in site.ids]


def test_a_short_heading_in_the_words_that_every_title_has(site):
    site.list(1, [], cards="".join(f'<li><a href="/watch/{n}"><img src="/{n}.jpg"></a></li>' for n in site.ids))
    wanted = ["A long flight over the dunes at dawn", "Two kites and a gull above the pier", "Red"]
    for n, title in zip(site.ids, wanted, strict=True):
        site.web.routes[f"/watch/{n}"] = html(f"Zum lok {title}", f"<h1>{title}</h1>{player(site, f'{n}.mp4')}")
    assert titles(crawl(site.url)) == wanted


def test_the_last_line_of_a_reply_names_the_next(new_site):
    site = new_site(6)
    for target, ids, following in ("/api", "123", "/api?tul=k4"), ("/api?tul=k4", "456", None):
        site.web.routes[target] = "\n".join(map(json.dumps, [*rows(site, ids), {"mela": following}]))
    assert crawl(f"{site.web.origin}/api").ids == site.ids


def test_a_pages_state_lists_the_listings_pages(new_site):
    site, pages = new_site(9), {"/videos": "123", "/videos?tul=2": "456", "/videos?tul=3": "789"}
    for target, ids in pages.items():
        state = json.dumps({"mela": rows(site, ids), "tul": list(pages)})
        site.web.routes[target] = html("Videos", f'<script type="application/json">{state}</script>')
    assert crawl(site.url).ids == site.ids


def test_a_calendar_with_one_or_two_videos_in_a_week(new_site):
    site = new_site(4)
    cells = {day: f'<a href="/watch/{n}">Flight {n}</a>' for day, n in zip((3, 8, 13, 18), site.ids, strict=True)}
    weeks = ("".join(f"<td><b>{day}</b>{cells.get(day, '')}</td>" for day in range(n, n + 7)) for n in (0, 7, 14))
    site.web.routes["/videos"] = html("Videos", f"<table><tr>{'</tr><tr>'.join(weeks)}</tr></table>")
    assert crawl(site.url).ids == site.ids


def test_a_table_of_files_in_a_layouts_table(site):
    menu = "".join(f'<a href="/{name}.htm">{name}</a><br>' for name in "abcdef")
    cards = (
        f'<tr><td><a href="{site.cdn.origin}/{n}.mp4"><img src="{site.cdn.origin}/{n}.jpg"></a></td>'
        f"<td><b>{name} kite</b><font>Filmed by the {name} team</font></td></tr>"
        for n, name in zip(site.ids, ("Blue", "Green", "Red"), strict=True)
    )
    site.web.routes["/videos"] = f"<table><tr><td>{menu}</td><td><table>{''.join(cards)}</table></td></tr></table>"
    outcome = crawl(site.url)
    assert (sorted(titles(outcome)), outcome.skipped) == (["Blue kite", "Green kite", "Red kite"], {})


@pytest.mark.parametrize(("action", "label", "count"), [("mela", "Zum", 3), ("vote", "Zum", 0), ("mela", "Like", 0)])
def test_a_form_with_nothing_to_fill_in_is_a_link(site, action, label, count):
    for n in site.ids:
        site.play(n, f'<form action="/{action}"><input type="hidden" name="lok" value="{n}"><button>{label}</button>')
        site.web.routes[f"/{action}?lok={n}"] = player(site, f"{n}.mp4")
    assert len(crawl(site.url).items) == len(site.web.asked(f"/{action}")) == count


@pytest.mark.parametrize(
    ("markup", "covers"),
    [
        ('<a href="{cdn}/{n}.mp4"><img src="{cdn}/pic{n}x.jpg"></a>', ["pic1x.jpg", "pic2x.jpg", "pic3x.jpg"]),
        (
            '<video controls src="{cdn}/{n}.mp4"></video><form><textarea></textarea><img src="{cdn}/pic{n}x.jpg">',
            [""] * 3,
        ),
    ],
)
def test_the_picture_that_links_to_the_file_is_its_cover_and_a_captcha_is_none(site, markup, covers):
    site.list(1, [], cards="".join(f'<li><a href="/watch/{n}">Flight {n}</a></li>' for n in site.ids))
    for n in site.ids:
        site.cdn.routes[f"/pic{n}x.jpg"] = JPEG
        site.play(n, markup.format(cdn=site.cdn.origin, n=n))
    assert names(crawl(site.url), "thumbnail_url") == covers


def test_a_picture_that_links_to_a_file_with_no_extension_is_no_other_videos_card():
    page = Page.of_markup("http://a.test/watch/1", '<h1>Kite</h1><a href="/get/x9a"><img src="/1.jpg"></a>')
    page.file_shapes = frozenset([file_shape("http://a.test/get/x9b")])
    assert [found.doubt for found in read_video(page).files] == [None]


def test_a_rule_for_links_does_not_hold_the_first_pages_month():
    cards = (f'<li><a href="/zum/a">Ana</a><a href="/clip/2026/10/{n}/">Flight {n}</a></li>' for n in "123")
    page = Page.of_markup("http://a.test/videos", f"<ul>{''.join(cards)}</ul>")
    later = Page.of_markup(page.url, page.text.replace("/2026/10/", "/2025/09/"))
    assert len(Listing(page).groups[0].rows.read(later).candidates) == 3


def test_a_form_whose_only_button_is_a_number_is_not_posted_from_a_videos_page(site):
    for n in site.ids:
        site.play(n, f'<form method="post"><input type="hidden" name="lok" value="{n}"><button>5</button></form>')
    assert crawl(site.url).items == {}
    assert {asked.method for asked in site.web.log} == {"GET"}
