"""Pages on which something like the listing, the file, the title or the cover stands beside the real one."""

import json
import re
import time
from importlib import resources

from tests.support.crawling import crawl
from tests.support.site import JPEG, MP4, html
from tests.support.web import Reply
from xxcrawl.parse.page import Page
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.pagers import Sureness

LARGE = (resources.files("xxcrawl.desk.demo") / "media" / "720p.mp4").read_bytes()


def grid(site, ids):
    return f"<ul>{''.join(map(site.card, ids))}</ul>"


def names(outcome, field="media_url"):
    return [outcome.items[key].get(field, "").rpartition("/")[2] for key in outcome.ids]


def test_a_shelfs_heading_is_not_that_of_the_box_around_it_and_the_listing(new_site):
    site = new_site(8)
    shelf = f"<div><h3>Popular</h3>{grid(site, '78')}</div>"
    for target, ids, pager in ("/videos", "123", '<a href="?page=2">Next</a>'), ("/videos?page=2", "456", ""):
        site.web.routes[target] = html("Videos", f"<div>{shelf}<div><h3>Kites</h3>{grid(site, ids)}</div>{pager}</div>")
    assert crawl(site.url).ids == list("123456")


def test_the_original_is_a_download_in_the_sidebar(site):
    for n in site.ids:
        site.cdn.routes |= {f"/kite{n}.360p.mp4": MP4, f"/kite{n}.mp4": LARGE}
        stem = f"{site.cdn.origin}/kite{n}"
        site.play(n, f'<video controls src="{stem}.360p.mp4"></video><aside><a href="{stem}.mp4">Zum</a></aside>')
    assert names(crawl(site.url)) == [f"kite{n}.mp4" for n in site.ids]


def test_of_a_queue_under_unknown_names_the_row_with_the_cards_title_is_the_video(site):
    queue = [{"zum": f"Flight {n}", "lok": f"{site.cdn.origin}/{n}.mp4"} for n in site.ids]
    for n in site.ids:
        site.play(n, f"<script>var mela = {json.dumps(queue)}</script>")
    assert names(crawl(site.url)) == [f"{n}.mp4" for n in site.ids]


def test_a_heart_is_not_followed(site):
    for n in site.ids:
        site.play(n, f'<a href="/zum/{n}">♥ 12</a><p><a href="/mela?k=k{n}">Tulo</a></p>')
        site.web.routes[f"/mela?k=k{n}"] = f'<video controls src="{site.cdn.origin}/{n}.mp4"></video>'
    assert crawl(site.url).ids == site.ids
    assert not site.web.asked("/zum/")


def test_a_brief_clip_that_two_pages_play_among_long_videos_is_a_notice(new_site, ffmpeg, tmp_path):
    site = new_site(3 + 2, per_page=3)
    film = ffmpeg(tmp_path / "film.mp4", "-r", "1", seconds=200).read_bytes()
    site.cdn.routes |= {f"/{n}.mp4": film for n in "123"} | {"/gone.mp4": MP4}
    second_page = site.web.routes["/videos?page=2"]
    site.web.routes["/videos?page=2"] = lambda asked: time.sleep(0.5) or second_page
    for n in "45":
        site.play(n, f'<video controls src="{site.cdn.origin}/gone.mp4"></video>')
    assert crawl(site.url).ids == list("123")


def test_a_description_that_card_and_page_share_is_no_title(site):
    def text(n):
        return f"On day {n} the wind came from the west, and the box kite stayed up until dark."

    cards = (f'<li><h3>Kite {n}</h3><p>{text(n)}</p><a href="/watch/{n}">Tulo</a></li>' for n in site.ids)
    site.list(1, site.ids, cards="".join(cards))
    for n in site.ids:
        site.web.routes[f"/watch/{n}"] = html("", f'<video controls src="{site.cdn.origin}/{n}.mp4"></video>{text(n)}')
    assert names(crawl(site.url), "title") == [f"Kite {n}" for n in site.ids]


def test_the_one_picture_in_the_files_record_is_its_cover(site):
    site.list(1, site.ids, cards="".join(f'<li><a href="/watch/{n}">Flight {n}</a></li>' for n in site.ids))
    for n in site.ids:
        site.play(n, f'<video data-zum="/mela/{n}.json"></video>')
        record = {"lok": f"{site.cdn.origin}/{n}.mp4", "pil": f"{site.cdn.origin}/{n}.jpg"}
        site.web.routes[f"/mela/{n}.json"] = {"dop": {"pil": "/mark.jpg"}, "tul": record}
    assert names(crawl(site.url), "thumbnail_url") == [f"{n}.jpg" for n in site.ids]


def test_an_avatar_that_differs_between_pages_is_no_cover(site):
    site.list(1, site.ids, cards="".join(f'<li><a href="/watch/{n}">Flight {n}</a></li>' for n in site.ids))
    for n, name in zip(site.ids, "abc", strict=True):
        site.web.routes |= {f"/face-{name}.jpg": JPEG, f"/still-{name}.jpg": JPEG}
        pictures = f'<p><img src="/face-{name}.jpg" width="40"></p><img class="zum" src="/still-{name}.jpg">'
        site.play(n, f'{pictures}<video controls src="{site.cdn.origin}/{n}.mp4"></video>')
    assert names(crawl(site.url), "thumbnail_url") == [f"still-{name}.jpg" for name in "abc"]


def test_a_pictures_address_comes_before_its_bare_name(site):
    pictures = {n: {"name": f"p{n}.jpg", "url": f"{site.cdn.origin}/{n}.jpg"} for n in site.ids}
    site.web.routes["/videos"] = {"data": [{"url": f"/watch/{n}", "title": n, "cover": pictures[n]} for n in site.ids]}
    assert names(crawl(site.url), "thumbnail_url") == [f"{n}.jpg" for n in site.ids]


def test_a_wiki_page_with_headed_players_is_a_listing(site):
    def section(n):
        file = f"/fetch.php?media=kite{n}.mp4"
        site.web.routes[file] = MP4
        fallback = f'<a href="{file}&amp;a=1">kite{n}.mp4</a>'
        return f'<h2>Flight {n}</h2><div><video controls><source src="{file}">{fallback}</video></div>'

    site.web.routes["/wiki.php?id=kites:videos"] = html("Kites", "".join(map(section, site.ids)))
    outcome = crawl(f"{site.web.origin}/wiki.php?id=kites:videos")
    assert sorted(names(outcome, "title")) == [f"Flight {n}" for n in site.ids]


def test_a_button_after_the_players_loads_more(new_site):
    site = new_site(6)

    def players(ids):
        return "".join(
            f'<figure><video controls src="{site.cdn.origin}/{n}.mp4"></video>Kite {n}</figure>' for n in ids
        )

    menu = "<p>" + "".join(f'<a href="/{word}">{word}</a>' for word in ("zum", "lok", "pil")) + "</p>"
    site.web.routes["/videos"] = html("Videos", f'{menu}{players("123")}<p><button data-tul="/mela/x7k">Dop</button>')
    site.web.routes["/mela/x7k"] = players("456")
    assert len(crawl(site.url).items) == 6


def test_an_empty_month_still_leads_to_the_one_before(new_site):
    site, months = new_site(9), {"2024-02": "123", "2024-01": "456", "2023-12": "", "2023-11": "789"}
    order = list(months)
    for place, (month, ids) in enumerate(months.items()):
        near = (other for other in order[max(place - 1, 0) : place + 2] if other != month)
        pager = "".join(f'<a href="/videos?zum={other}">Tulo {other[:4]}</a>' for other in near)
        site.web.routes[f"/videos?zum={month}" if place else "/videos"] = html("Videos", f"{grid(site, ids)}<p>{pager}")
    assert crawl(site.url).ids == site.ids


def test_later_cards_come_one_to_a_record_of_xml(new_site):
    site = new_site(6)
    site.web.routes["/videos"] = html("Videos", f'{grid(site, "123")}<a rel="next" href="/more.jsp?page=2">Next</a>')
    records = "".join(f"<record><![CDATA[{site.card(n)}]]></record>" for n in "456")
    site.web.routes["/more.jsp?page=2"] = Reply(f'<?xml version="1.0"?><set>{records}</set>')
    outcome = crawl(site.url)
    assert names(outcome, "thumbnail_url") == [f"{n}.jpg" for n in site.ids]


def test_a_length_in_milliseconds_makes_no_trial(site, ffmpeg, tmp_path):
    site.cdn.routes["/get/?mime_type=video_mp4"] = ffmpeg(tmp_path / "a.mp4", seconds=20).read_bytes()
    row = {"id": 7, "title": "Flight", "duration": 20_000, "zum": f"{site.cdn.origin}/get/?mime_type=video_mp4"}
    site.web.routes["/videos"] = {"items": [row]}
    assert [item["duration_seconds"] for item in crawl(site.url).items.values()] == [20]


def test_dated_links_to_other_videos_are_no_months(site):
    cards = re.sub(r"/watch/(\d)", r"/kites/2024-0\1-01/\1.html", grid(site, "123"))
    ranking = "".join(f'<li><a href="/kites/2024-0{n}-01/{n}.html">Flight {n}</a></li>' for n in "456")
    listing = Listing(Page.of_markup(f"{site.web.origin}/kites/", html("Videos", f"{cards}<ol>{ranking}</ol>")))
    assert Sureness.SERIES not in {pager.sureness for pager in listing.pagers(listing.groups[:1])}


def test_a_route_in_the_query_tells_videos_from_a_shelf_of_products(new_site):
    site = new_site(6)
    products = grid(site, "456").replace("/watch/", "/?product/").replace('<span class="length">3:00</span>', "")
    videos = grid(site, "123").replace("/watch/", "/?tulo/").replace('<span class="length">3:00</span>', "")
    site.web.routes["/?tulo/"] = html("Videos", f'<div class="zum">{products}</div><div class="lok">{videos}</div>')
    site.web.routes |= {f"/?product/{n}": html("Kite", "<p>In stock</p>") for n in "456"}
    site.web.routes |= {f"/?tulo/{n}": site.web.routes[f"/watch/{n}"] for n in "123"}
    outcome = crawl(f"{site.web.origin}/?tulo/")
    assert (sorted(names(outcome)), outcome.skipped) == (["1.mp4", "2.mp4", "3.mp4"], {})


def test_a_background_film_is_no_member_of_a_wall_of_players(site):
    site.cdn.routes["/office.mp4"] = MP4
    players = (
        f'<div><h3>Kite {n}</h3><video controls src="{site.cdn.origin}/{n}.mp4"></video></div>' for n in site.ids
    )
    settings = json.dumps({"background_video": f"{site.cdn.origin}/office.mp4"})
    site.web.routes["/videos"] = html("Videos", f"<section data-settings='{settings}'></section>{''.join(players)}")
    assert names(crawl(site.url)) == [f"{n}.mp4" for n in site.ids]
