"""What comparing siblings decides, on pages where no word helps."""

import base64
import itertools
import json

import pytest

from tests.invented import site_for
from tests.support.crawling import crawl
from tests.support.site import JPEG, MP4, html
from tests.support.web import Reply, redirect
from xxcrawl.errors import Reason
from xxcrawl.parse.page import Page
from xxcrawl.plan.rows import Rows


def files(outcome):
    return {source_id: item["media_url"].rpartition("/")[2] for source_id, item in outcome.items.items()}


def titles(outcome):
    return sorted(item["title"] for item in outcome.items.values())


def padded(text):
    return MP4 + (8 + 32).to_bytes(4, "big") + b"free" + text.encode().ljust(32)


def links(targets):
    return "<ul>" + "".join(f'<li><a href="{target}">{label}</a></li>' for target, label in targets.items()) + "</ul>"


OWN = {"1": "1.mp4", "2": "2.mp4", "3": "3.mp4"}


@pytest.mark.parametrize(
    "seed",
    [
        2,
        6,
        7,
        9,
        12,
        14,
        16,
        20,
        22,
        25,
        29,
        32,
        36,
        41,
        43,
        49,
        59,
        106,
        109,
        126,
        159,
        521,
        533,
        8103,
        8176,
        12034,
        12099,
    ],
)
def test_an_invented_site_is_right_in_every_field(seed):
    with site_for(seed) as site:
        assert site.faults(crawl(site.url).items) == [], site.traits


def test_a_file_that_every_page_has_is_no_videos(site):
    site.cdn.routes["/zaruk.mp4"] = padded("advert")
    for n in site.ids:
        site.play(n, f'<video src="{site.cdn.origin}/zaruk.mp4"></video><i data-k="{site.cdn.origin}/{n}.mp4"></i>')
    assert files(crawl(site.url)) == OWN


def test_an_advert_with_a_new_address_at_each_view_gives_way_to_the_file_behind_a_link(site):
    views = itertools.count(5000)

    def page(n):
        def render(asked):
            site.cdn.routes[advert := f"/x{next(views)}.mp4"] = padded("advert")
            return html(f"Flight {n}", f'<video src="{site.cdn.origin}{advert}"></video><a href="/go/{n}">Tulo</a>')

        return render

    for n in site.ids:
        site.cdn.routes[f"/{n}.mp4"] = padded(n)
        site.web.routes |= {f"/watch/{n}": page(n), f"/go/{n}": f'<video src="{site.cdn.origin}/{n}.mp4"></video>'}
    assert files(crawl(site.url)) == OWN


def test_files_without_an_extension_are_told_from_their_neighbours(site):
    for n, neighbour in zip("123", "231", strict=True):
        site.cdn.routes[f"/get?f=clip{n}"] = padded(n)
        rows = f'[{{"a": "/watch/{neighbour}", "b": "{site.cdn.origin}/get?f=clip{neighbour}"}}]'
        site.play(n, f'<script>var rows = {rows}, mela = "{site.cdn.origin}/get?f=clip{n}";</script>')
    assert files(crawl(site.url)) == {n: f"get?f=clip{n}" for n in site.ids}


def test_links_that_all_end_at_one_notice_give_no_video(site):
    site.cdn.routes |= {"/notice.mp4": MP4, **{f"/{n}.mp4": redirect("/notice.mp4") for n in site.ids}}
    outcome = crawl(site.url)
    assert (outcome.items, outcome.failure.reason) == ({}, Reason.SHARED_FILE)


def test_videos_under_one_key_get_ids_of_their_own(site):
    parts = {f"/kurs/12345/teil-{letter}": f"Part {letter}" for letter in "abc"}
    site.web.routes["/videos"] = html("Course", links(parts))
    site.web.routes |= {link: site.web.routes[f"/watch/{n}"] for n, link in zip(site.ids, parts, strict=True)}
    assert sorted(files(crawl(site.url)).values()) == list(OWN.values())


def test_a_count_of_views_is_no_title_and_what_every_page_adds_is_cut(site):
    names = {"1": "Dawn over the pier", "2": "Nine paper boats", "3": "Salt and flour"}
    site.list(1, [], cards="".join(site.card(n, f"{n}7{n} zukar") for n in site.ids))
    for n, name in names.items():
        body = f'<b>{name}</b><video src="{site.cdn.origin}/{n}.mp4"></video>'
        site.web.routes[f"/watch/{n}"] = html(f"Mirek {name}", body)
    assert titles(crawl(site.url)) == sorted(names.values())


def test_one_picture_for_all_is_no_cover_and_the_lazy_one_behind_it_is(site):
    site.cdn.routes |= {"/zorum.jpg": JPEG, **{f"/p?k={n}": JPEG for n in site.ids}}
    cards = (site.card(n).replace(f'/{n}.jpg"', f'/zorum.jpg" data-zu="{site.cdn.origin}/p?k={n}"') for n in site.ids)
    site.list(1, [], cards="".join(cards))
    covers = {n: item["thumbnail_url"].rpartition("/")[2] for n, item in crawl(site.url).items.items()}
    assert covers == {n: f"p?k={n}" for n in site.ids}


def test_a_slug_may_say_like_and_a_link_that_likes_is_never_asked_for(site):
    slugs = {"1": "/v/i-like-kites", "2": "/v/paper-boats", "3": "/v/buy-a-sail"}
    cards = (site.card(n).replace(f"/watch/{n}", slug) for n, slug in slugs.items())
    acts = (f'<a href="/v/{n}/add-like">Zum</a></li>' for n in slugs)
    site.list(1, [], cards="".join(card.replace("</li>", act) for card, act in zip(cards, acts, strict=True)))
    site.web.routes |= {slug: site.web.routes[f"/watch/{n}"] for n, slug in slugs.items()}
    assert sorted(files(crawl(site.url)).values()) == list(OWN.values())
    assert not [target for target in site.web.asked() if "add-like" in target]


def test_a_pages_own_links_come_before_its_shorter_feed(site):
    entry = f'<item><title>Flight 1</title><enclosure url="{site.cdn.origin}/1.mp4" type="video/mp4"/></item>'
    site.web.routes["/feed"] = f'<rss version="2.0"><channel>{entry}</channel></rss>'.encode()
    posts = {f"/notes/a-windy-day-{word}": f"A windy day in {word}" for word in ("may", "june", "july")}
    site.web.routes |= {link: site.web.routes[f"/watch/{n}"] for n, link in zip(site.ids, posts, strict=True)}
    site.web.routes["/videos"] = html("Notes", links(posts), '<link type="application/rss+xml" href="/feed">')
    assert len(crawl(site.url).items) == 3


def test_a_number_that_links_to_a_cards_comments_is_no_pager(site):
    cards = (site.card(n).replace("</li>", f'<a href="/watch/{n}#c">{n}</a></li>') for n in site.ids)
    site.web.routes["/"] = html("Blog", f"<ul>{''.join(cards)}</ul>".replace("/watch/", "/?post="))
    site.web.routes |= {f"/?post={n}": site.web.routes[f"/watch/{n}"] for n in site.ids}
    assert sorted(files(crawl(site.web.origin + "/")).values()) == list(OWN.values())


def test_a_video_that_two_lists_have_goes_out_once(site):
    rows = links({f"/watch/{n}": f"Flight {n}" for n in site.ids})
    site.web.routes["/videos"] = html("All", rows + rows.replace("ul>", "ol>").replace("<a ", '<a class="again" '))
    assert files(crawl(site.url)) == OWN


def test_a_pager_that_counts_down(new_site):
    site = new_site(6)
    pages = {"/videos": (3, "12"), "/zin/2": (2, "34"), "/zin/1": (1, "56")}
    for target, (here, ids) in pages.items():
        row = (f"<b>{n}</b>" if n == here else f'<a href="{link}">{n}</a>' for link, (n, _) in pages.items())
        site.web.routes[target] = html("All", f"<ul>{''.join(map(site.card, ids))}</ul><p>{' '.join(row)}</p>")
    assert crawl(site.url).ids == site.ids


def test_a_script_posts_its_fields_after_a_405(site):
    def api(asked):
        if asked.method != "POST":
            return Reply(status=405)
        return {"zet": f"{site.cdn.origin}/{asked.body.decode().removeprefix('mok=')}.mp4"}

    site.web.routes["/luma"] = api
    for n in site.ids:
        site.play(n, f'<a href="">Top</a><script>$.post("/luma", {{mok: "{n}"}}, show);</script>')
    assert files(crawl(site.url)) == OWN


@pytest.mark.parametrize("control", ['<a href="/yes{}">Tulo</a>', "<button onclick=\"fetch('/yes{}')\">Tulo</button>"])
def test_an_age_check_is_never_answered(site, control):
    def box(key=""):
        return f"<div><p>Are you 18 or older?</p><p>{control.format(key)}</p></div>"

    for n in site.ids:
        site.play(n, box(f"?v={n}"))
    site.web.routes["/front"] = html("Front", box())
    assert not crawl(site.url).items and not crawl(f"{site.web.origin}/front").items
    assert site.opened and not site.web.asked("/yes")


def test_learning_gives_up_and_says_what_it_tried(new_site):
    site = new_site(200, per_page=200)
    for n in site.ids:
        site.play(n, "<p>Words.</p>")
    outcome = crawl(site.url)
    assert "pages like /watch/#" in str(outcome.failure)
    assert len(site.web.log) < 60


def test_a_new_video_is_compared_with_a_seen_one_where_the_other_new_page_has_no_player(site, seen_file):
    site.play("1", "<p>Gone</p>")
    for n, name in zip("23", ("zuk", "tam"), strict=True):
        site.play(n, f'<script>fetch("/mela/{name}")</script>')
        site.web.routes[f"/mela/{name}"] = {"a": f"{site.cdn.origin}/{n}.mp4"}
    assert files(crawl(site.url, seen_file(["3"]))) == {"2": "2.mp4"}


def test_a_learned_rule_takes_no_link_whose_label_votes():
    markup = links({"/watch/1": "Weather report", "/watch/2": "Flight 2", "/kobejo/2": "Vote"})
    rows = Rows.proposed({"rows": "li", "link": "a::attr(href)"}).read(Page.of_markup("http://kites.test/", markup))
    assert [found.detail_url for found in rows.candidates] == [
        "http://kites.test/watch/1",
        "http://kites.test/watch/2",
    ]


def test_a_later_night_takes_the_links_that_work_and_not_a_routers_with_the_same_ids(site, seen_file):
    names = dict(zip(site.ids, ("dawn", "boats", "salt"), strict=True))
    rows = json.dumps([{"text": f"Flight {n}", "link": f"/trips/{name}"} for n, name in names.items()])
    menu = links({f"/trips/{name}.html": f"Flight {n}" for n, name in names.items()})
    site.web.routes["/videos"] = html("Trips", f"<nav>{menu}</nav><script>var state = {rows}</script>")
    site.web.routes |= {f"/trips/{name}.html": site.web.routes[f"/watch/{n}"] for n, name in names.items()}
    assert files(crawl(site.url, seen_file(["trips.dawn", "trips.salt"]))) == {"trips.boats": "2.mp4"}


def test_a_script_in_a_replys_markup_is_read_as_code(site):
    for n in site.ids:
        coded = base64.b64encode(f"{site.cdn.origin}/{n}.mp4".encode()).decode()
        site.play(n, f'<link rel="alternate" type="application/json+oembed" href="/oembed/{n}">')
        site.web.routes[f"/oembed/{n}"] = {"html": f"<script>zum({{a: \"<i data-k='{coded}'></i>\"}})</script>"}
    assert files(crawl(site.url)) == OWN


def test_a_posters_avatar_is_no_cover(site):
    site.list(1, [], cards=links({f"/watch/{n}": f"Flight {n}" for n in site.ids})[4:-5])
    for n in site.ids:
        site.web.routes[f"/avatars/{n}7.jpg"] = JPEG
        site.play(n, f'<img src="/avatars/{n}7.jpg"><video src="{site.cdn.origin}/{n}.mp4"></video>')
    assert [item.get("thumbnail_url") for item in crawl(site.url).items.values()] == [None] * 3
