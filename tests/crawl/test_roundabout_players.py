"""Pages on which the first file in sight is not the one to take, or none is in sight."""

import base64
import json
from html import escape
from importlib import resources
from urllib.parse import quote

import pytest

from tests.support.crawling import crawl
from tests.support.site import MP4, html
from tests.support.web import redirect

LARGE = (resources.files("xxcrawl.desk.demo") / "media" / "720p.mp4").read_bytes()


def files(outcome):
    return {source_id: item["media_url"].rpartition("/")[2] for source_id, item in outcome.items.items()}


def each(site, name):
    return {n: name.format(n) for n in site.ids}


def coded(text):
    return base64.b64encode(text.encode()).decode()


def player(site, name):
    return f'<video controls src="{site.cdn.origin}/{name}"></video>'


def test_a_play_button_posts_its_form(site):
    site.web.routes["/mela"] = lambda asked: player(site, asked.body.decode().removeprefix("k=") + ".mp4")
    for n in site.ids:
        site.play(n, f'<form method="post" action="/mela"><input type="hidden" name="k" value="{n}"><button>▶</button>')
    assert files(crawl(site.url)) == each(site, "{}.mp4")


def test_a_play_button_that_answers_an_age_check_is_left_alone(site):
    fields = '<input type="hidden" name="k" value="1">'
    for n in site.ids:
        site.play(n, f'<form method="post" action="/mela">Are you over 18? {fields}<button>Play</button></form>')
    assert crawl(site.url).items == {}
    assert not site.web.asked("/mela")


def test_mirrors_in_a_box_of_coded_frames(site):
    for n in site.ids:
        frames = (coded(f'<iframe src="/zu/{line}/{n}"></iframe>') for line in "123")
        site.play(n, "<select>" + "".join(f'<option value="{frame}">Line</option>' for frame in frames) + "</select>")
        site.web.routes[f"/zu/{n}/{n}"] = player(site, f"{n}.mp4")
    assert files(crawl(site.url)) == each(site, "{}.mp4")


def test_a_frames_own_document_has_a_base(site):
    for n in site.ids:
        inner = f'<base href="{site.cdn.origin}/"><video controls><source src="{n}.mp4"></video>'
        site.play(n, f'<iframe srcdoc="{escape(inner)}"></iframe>')
    assert files(crawl(site.url)) == each(site, "{}.mp4")


def test_a_record_keeps_the_files_host_under_any_name(site):
    for n in site.ids:
        site.play(n, f'<script>zum({{mela: "{site.cdn.origin}", file: "/{n}.mp4"}})</script>')
    assert files(crawl(site.url)) == each(site, "{}.mp4")


def test_a_frame_in_a_replys_markup_is_a_page_and_no_file(site):
    for n in site.ids:
        site.play(n, f'<link rel="alternate" type="application/json+oembed" href="/oembed/{n}">')
        site.web.routes[f"/oembed/{n}"] = {"html": f'<iframe src="/zu/{n}"></iframe>'}
        site.web.routes[f"/zu/{n}"] = player(site, f"{n}.mp4")
    assert files(crawl(site.url)) == each(site, "{}.mp4")


@pytest.mark.parametrize(("label", "taken"), [("720p", "{}-mela.mp4"), ("240p", "{}.mp4")])
def test_a_link_is_followed_if_it_promises_a_larger_copy_than_the_players(site, label, taken):
    for n in site.ids:
        site.cdn.routes[f"/{n}-mela.mp4"] = LARGE
        site.play(n, player(site, f"{n}.mp4") + f'<a href="/zu/{n}">{label}</a>')
        site.web.routes[f"/zu/{n}"] = player(site, f"{n}-mela.mp4")
    assert files(crawl(site.url)) == each(site, taken)


def test_a_dead_size_in_a_menu_gives_way_to_the_next(site):
    for n in site.ids:
        site.cdn.routes[f"/{n}-mela.mp4"] = LARGE
        sizes = {f"{n}-zu.mp4": "1080p", f"{n}.mp4": "360p", f"{n}-mela.mp4": "720p"}
        site.play(n, "".join(f'<li data-k="{site.cdn.origin}/{name}">{size}</li>' for name, size in sizes.items()))
    assert files(crawl(site.url)) == each(site, "{}-mela.mp4")


def test_links_that_redirect_to_files_are_compared_as_copies(site):
    for n in site.ids:
        for name, body in ("zu", MP4), ("mela", LARGE):
            site.cdn.routes[f"/{n}-{name}.mp4"] = body
            site.web.routes[f"/tam?k={n}&s={name}"] = redirect(f"{site.cdn.origin}/{n}-{name}.mp4")
        site.play(n, f'<a href="/tam?k={n}&s=zu">Tam zu</a> <a href="/tam?k={n}&s=mela">Tam mela</a>')
    assert files(crawl(site.url)) == each(site, "tam?k={}&s=mela")


def test_a_clip_that_only_some_pages_have_gives_way_to_the_frame_that_all_have(site):
    for n, clip in zip(site.ids, ("zuma.mp4", "tulo.mp4", ""), strict=True):
        site.cdn.routes[f"/{clip}"] = MP4 + b"\0\0\0\x0cfree" + clip[:4].encode()
        site.web.routes[f"/zu/{n}"] = player(site, f"{n}.mp4")
        site.play(n, f'<iframe src="/zu/{n}"></iframe>' + f"<ul><li>{player(site, clip)}</li></ul>" * bool(clip))
    assert files(crawl(site.url)) == each(site, "{}.mp4")


def test_a_paid_card_in_the_markup_of_the_others_is_no_video(site):
    site.cdn.routes["/zuma.mp4"] = MP4
    site.web.routes["/v/7001"] = html("Mela", f'<div class="zu">{player(site, "zuma.mp4")}</div>')
    paid = site.card("7001", "Ten per cent off").replace("/watch/", "/v/")
    site.list(1, [], cards=paid + "".join(map(site.card, site.ids)))
    assert files(crawl(site.url)) == each(site, "{}.mp4")


def test_words_around_every_pages_title_are_cut_though_the_card_has_a_badge(site):
    names = {"1": "Dawn over the pier", "2": "Nine paper boats", "3": "Salt and flour"}
    site.list(1, [], cards="".join(site.card(n, f"<em>4K</em> {name}") for n, name in names.items()))
    for n, name in names.items():
        site.play(n, player(site, f"{n}.mp4"), title=f"Zum {name} mela tulo")
    assert {n: item["title"] for n, item in crawl(site.url).items.items()} == names


def test_a_name_that_two_of_many_titles_start_with_is_a_part_of_them(new_site):
    site = new_site(9)
    names = {n: f"Slow train - part {n}" if n in "19" else f"Flight {n}" for n in site.ids}
    site.list(1, [], cards="".join(f'<a href="/watch/{n}"><img src="{site.cdn.origin}/{n}.jpg"></a>' for n in names))
    for n, name in names.items():
        site.play(n, player(site, f"{n}.mp4"), title=name)
    assert {n: item["title"] for n, item in crawl(site.url).items.items()} == names


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda url: '<script src="data:text/javascript;base64,' + coded(f"zum({url!r})") + '"></script>',
        lambda url: f'<iframe src="/zu.html#{quote(json.dumps({"mela": url}))}"></iframe>',
    ],
    ids=["a script in a data address", "settings in a frame's fragment"],
)
def test_a_file_inside_an_address(site, wrapped):
    for n in site.ids:
        site.play(n, wrapped(f"{site.cdn.origin}/{n}.mp4"))
    assert files(crawl(site.url)) == each(site, "{}.mp4")


def test_an_attachment_is_known_by_the_name_in_its_label(site):
    for n in site.ids:
        site.web.routes |= {f"/zu.php?k={n}71": b"%PDF-1.4", f"/zu.php?k={n}72": MP4}
        site.play(
            n, f'<ul><li><a href="/zu.php?k={n}71">a.pdf</a></li><li><a href="/zu.php?k={n}72">a.mp4</a></li></ul>'
        )
    assert files(crawl(site.url)) == each(site, "zu.php?k={}72")


def test_adverts_that_take_turns_are_no_videos(site):
    for n, advert in zip(site.ids, ("zuma", "tulo", "zuma"), strict=True):
        site.cdn.routes[f"/{advert}.mp4"] = LARGE + b"\0\0\0\x0cfree" + advert.encode()
        site.cdn.routes[f"/{'qwe'[int(n) - 1]}.mp4"] = MP4 + b"\0\0\0\x0cfree" + n.encode() * 4
        own = player(site, f"{'qwe'[int(n) - 1]}.mp4")
        site.play(n, f'<div class="zu">{player(site, f"{advert}.mp4")}</div><div class="mela">{own}</div>')
    assert files(crawl(site.url)) == {"1": "q.mp4", "2": "w.mp4", "3": "e.mp4"}
