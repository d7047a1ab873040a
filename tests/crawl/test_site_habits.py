"""Ways in which ordinary sites link, page and lay out their listings, crawled from the address alone."""

import base64
import json
from html import escape
from urllib.parse import quote

import pytest

from tests.support.crawling import crawl
from tests.support.site import JPEG, MP4, Site, html
from tests.support.web import Reply
from xxcrawl.parse.page import Page
from xxcrawl.propose.video import read_video


@pytest.fixture
def six():
    with Site(6) as site:
        yield site


def files(site, url=None):
    return sorted(item["media_url"].rpartition("/")[2] for item in crawl(url or site.url).items.values())


def own(site):
    return [f"{n}.mp4" for n in site.ids]


def cards(site, ids, link="/watch/{}"):
    """With each video's page served at `link` too."""
    site.web.routes |= {link.format(n): site.web.routes[f"/watch/{n}"] for n in ids}
    return "".join(site.card(n).replace(f"/watch/{n}", escape(link.format(n))) for n in ids)


def test_a_cards_link_may_say_which_page_it_was_on(site):
    site.list(1, [], cards=cards(site, site.ids, "/view_video.php?viewkey=ab12cd34e{}&page=1"))
    assert files(site) == own(site)


def test_a_parameter_named_like_tracking_is_the_key_if_nothing_else_tells_cards_apart(six):
    six.list(1, [], has_next=True, cards=cards(six, six.ids[:5], "/topic.php?t=70{}"))
    six.list(2, [], cards=cards(six, six.ids[5:], "/topic.php?t=70{}"))
    assert crawl(six.url).ids == [f"topic.70{n}" for n in six.ids]


@pytest.mark.parametrize(
    "script",
    [
        '<script>function show(id) { window.open("/watch/" + id); }</script>',
        '<form name="f" action="/show.do"><input type="hidden" name="no"></form>'
        "<script>function show(id) { document.f.no.value = id; document.f.submit(); }</script>",
    ],
)
def test_a_link_may_be_a_call_of_the_pages_own_function(site, script):
    cards(site, site.ids, "/show.do?no={}")
    site.list(1, [], cards=cards(site, site.ids, "javascript:show('{}')") + script)
    assert files(site) == own(site)


@pytest.mark.parametrize("function", ["del(id) { location = '/watch/' + id }", "zap(id) { $.get('/watch/' + id) }"])
def test_a_function_that_acts_or_opens_no_page_is_no_link(site, function):
    calls = cards(site, site.ids, f"javascript:{function[:3]}({{}})")
    site.list(1, [], cards=f"{calls}<script>function {function}</script>")
    assert (files(site), site.opened) == ([], [])


@pytest.mark.parametrize(
    ("pager", "second"),
    [
        ('<script>drawPager(2, 0, "index", "html")</script>', "/news/index_1.html"),
        ("<script>var countPage = 2;</script>", "/news/index_2.html"),
        ("<script>var page = 1; $.get('/more.php?page=' + page)</script>", "/more.php?page=2"),
        ('<turbo-frame src="/news/?page=2"></turbo-frame>', "/news/?page=2"),
    ],
)
def test_a_pager_that_no_link_names_is_found(six, pager, second):
    six.web.routes["/news/"] = html("News", f"<ul>{cards(six, six.ids[:3])}</ul>{pager}")
    six.web.routes[second] = html("News", f"<ul>{cards(six, six.ids[3:])}</ul>")
    assert files(six, f"{six.web.origin}/news/") == own(six)


def test_a_sidebar_in_the_listings_own_markup_is_left_out(six):
    for page, ids in (1, "12"), (2, "34"):
        columns = f'<div class="a"><ul>{cards(six, ids)}</ul></div><div class="b"><ul>{cards(six, "56")}</ul></div>'
        pager = '<a rel="next" href="/videos?page=2">Next</a>' * (page == 1)
        six.web.routes["/videos" + "?page=2" * (page == 2)] = html("Videos", columns + pager)
    assert files(six) == own(six)[:4]


def test_the_newest_video_may_stand_apart_in_a_large_card(six):
    lead, rest = cards(six, "6"), cards(six, "54321")
    body = f'<div class="hero"><ol>{lead}</ol></div><ul>{rest}</ul><a rel="next" href="?page=2">Next</a>'
    six.web.routes["/videos"] = html("Videos", body)
    assert files(six) == own(six)


def test_of_several_buttons_in_each_row_the_one_that_plays_is_the_link(six):
    cells = '<td>Flight {0}</td><td><a href="/doc/{0}">Agenda</a></td><td><a href="/doc/{0}9">Tape</a></td>'
    six.web.routes["/videos"] = html("Past", "<table>" + "".join(f"<tr>{cells.format(n)}</tr>" for n in six.ids))
    for n in six.ids:
        six.web.routes |= {
            f"/doc/{n}": html("Agenda", "<p>1. Minutes</p>"),
            f"/doc/{n}9": six.web.routes[f"/watch/{n}"],
        }
    assert {item["title"] for item in crawl(six.url).items.values()} == {f"Flight {n}" for n in six.ids}


@pytest.mark.parametrize(
    "holder", ['<div data-rows="{json}"></div>', '<script type="text/xml"><a>{cards}</a></script>']
)
def test_rows_may_wait_in_an_attribute_or_in_a_scripts_markup(site, holder):
    rows = [{"u": f"/watch/{n}", "p": f"{site.cdn.origin}/{n}.jpg"} for n in site.ids]
    held = holder.replace("a>", "store>").format(json=escape(json.dumps(rows)), cards=cards(site, site.ids))
    site.web.routes["/videos"] = html("Videos", held)
    covers = {n: item["thumbnail_url"] for n, item in crawl(site.url).items.items()}
    assert covers == {n: f"{site.cdn.origin}/{n}.jpg" for n in site.ids}


def test_a_stand_in_picture_is_no_cover_on_a_last_page_of_one_card(site):
    site.cdn.routes["/soon.jpg"] = JPEG
    for page, ids in (1, "12"), (2, "3"):
        site.list(page, [], page == 1, "".join(site.card(n).replace(f"/{n}.jpg", "/soon.jpg") for n in ids))
    assert [item.get("thumbnail_url") or "" for item in crawl(site.url).items.values()] == ["", "", ""]


def test_a_page_whose_address_looks_like_a_videos_is_a_listing_if_only_its_links_play(site):
    rows = "".join(f'<li><a href="/watch/{n}">Flight {n}</a></li>' for n in site.ids)
    site.web.routes["/watch/90"] = html("Index", f"<ul>{rows}</ul>")
    assert files(site, f"{site.web.origin}/watch/90") == own(site)


def test_a_categorys_number_does_not_make_its_videos_each_others_mirrors(site):
    for n, other in zip("123", "231", strict=True):
        site.play(n, f'<i data-k="{site.cdn.origin}/{n}.mp4"></i><a href="/show-9-{other}-1.html">Flight {other}</a>')
    site.list(1, [], cards=cards(site, site.ids, "/show-9-{}-1.html"))
    found = {item["title"]: item["media_url"].rpartition("/")[2] for item in crawl(site.url).items.values()}
    assert found == {f"Flight {n}": f"{n}.mp4" for n in site.ids}


def test_a_table_of_downloads_is_no_album(site):
    for n in site.ids:
        site.cdn.routes[f"/{n}b.mp4"] = MP4
        labels = {f"{site.cdn.origin}/{n}.mp4": "Zumo lake", f"{site.cdn.origin}/{n}b.mp4": "Tira lake"}
        links = "".join(f'<li><a href="{url}">{label}</a></li>' for url, label in labels.items())
        site.play(n, f'<video controls src="{site.cdn.origin}/{n}.mp4"></video><ul>{links}</ul>')
    assert crawl(site.url).ids == site.ids


def test_a_framed_trailer_gives_way_to_the_film(site):
    for n in site.ids:
        site.cdn.routes[f"/t{n}.mp4"] = MP4
        for query, name in (f"id={n}&trailer=1", f"t{n}"), (f"id={n}", n):
            site.web.routes[f"/player?{query}"] = f'<video src="{site.cdn.origin}/{name}.mp4"></video>'
        frames = (f'<iframe allowfullscreen src="/player?id={n}{more}"></iframe>' for more in ("&amp;trailer=1", ""))
        site.play(n, "".join(frames))
    assert files(site) == own(site)


def test_a_script_may_post_a_value_of_its_pages_address(site):
    for n in site.ids:
        site.play(n, "<video></video><script>$.post('/api/video?id=' + param('id'), play)</script>")
        answer = {"file": f"{site.cdn.origin}/{n}.mp4"}
        site.web.routes[f"/api/video?id={n}"] = lambda asked, it=answer: it if asked.body else Reply(status=404)
    site.list(1, [], cards=cards(site, site.ids, "/play.html?id={}"))
    assert files(site) == own(site)


@pytest.mark.parametrize(
    "written",
    [
        lambda url: json.dumps(quote(base64.b64encode(f"{url}?k=12".encode()), safe="")),
        lambda url: json.dumps("xyz" + base64.b64encode(url[::-1].encode()).decode()),
        lambda url: json.dumps(f"{url}?a=1&amp;b=2"),
    ],
)
def test_codings_may_lie_one_upon_another(site, written):
    for n in site.ids:
        site.play(n, f"<script>var mela = {written(f'{site.cdn.origin}/{n}.mp4')};</script>")
    found = files(site)
    assert [name.partition("?")[0] for name in found] == own(site)
    assert "amp;" not in "".join(found)


def test_a_shelf_below_the_pager_stays_out_also_on_a_short_last_page():
    with Site(8) as site:
        for page, ids in (1, "123"), (2, "45"):
            pager = '<a rel="next" href="/videos?page=2">Next</a>' * (page == 1)
            body = f"<ul>{cards(site, ids)}</ul>{pager}<h3>Zuma</h3><ul>{cards(site, '678')}</ul>"
            site.web.routes["/videos" + "?page=2" * (page == 2)] = html("Videos", body)
        assert files(site) == own(site)[:5]


def test_a_cards_link_is_not_the_one_beside_it_that_has_the_same_key(site):
    rows = (f'<li><p><a href="/zum/7000{n}">Vote</a></p><a href="/go/7000{n}">Flight {n}</a></li>' for n in site.ids)
    cards(site, site.ids, "/go/7000{}")
    site.list(1, [], cards="".join(rows))
    assert (files(site), site.web.asked("/zum")) == (own(site), [])


def test_links_whose_labels_recur_in_each_card_are_one_videos_copies(site):
    site.cdn.routes |= {f"/{n}b.mp4": MP4 for n in site.ids}
    row = '<li><h3>Flight {1}</h3><p><a href="{0}/{1}.mp4">Zuma</a> <a href="{0}/{1}b.mp4">Tiro</a></p></li>'
    site.list(1, [], cards="".join(row.format(site.cdn.origin, n) for n in site.ids))
    assert sorted(item["title"] for item in crawl(site.url).items.values()) == [f"Flight {n}" for n in site.ids]


def test_neighbours_in_a_pages_state_make_no_album_of_it(six):
    def record(n):
        return {"name": f"Flight {n}", "pic": f"{six.cdn.origin}/{n}.jpg", "video": f"{six.cdn.origin}/{n}.mp4"}

    for n in six.ids:
        state = {"zuma": [record(other) for other in "456" if other != n], "tiro": record(n)}
        six.play(n, f'<script type="application/json">{json.dumps(state)}</script>')
    six.list(1, "123")
    assert files(six) == own(six)[:3]


def test_an_empty_page_gives_the_first_page_of_the_list_that_its_script_asks_for(site):
    rows = [{"title": f"Flight {n}", "file": f"{site.cdn.origin}/{n}.mp4"} for n in site.ids]
    site.web.routes["/videos"] = html("Videos", "<script>$.getJSON('/video/list?pn=' + pn, draw)</script>")
    site.web.routes |= {"/video/list?pn=1": {"rows": rows[:2]}, "/video/list?pn=2": {"rows": rows[2:]}}
    assert files(site) == own(site)


def test_a_run_warns_if_only_a_sidebar_leads_to_videos(site, caplog):
    people = "".join(site.card(n).replace("/watch/", "/zuma/") for n in site.ids)
    site.web.routes |= {f"/zuma/{n}": html("Someone", "<p>Hello</p>") for n in site.ids}
    links = "".join(f'<li><a href="/watch/{n}">Flight {n}</a></li>' for n in site.ids)
    site.web.routes["/videos"] = html("Videos", f"<ul>{people}</ul><aside><ul>{links}</ul></aside>")
    assert files(site) == own(site)
    assert "only a sidebar" in caplog.text


@pytest.mark.parametrize(
    ("large", "small"), [("/large/{}.jpg", "/small/{}.jpg"), ("/file.php?id={}", "/file.php?thumbnail={}")]
)
def test_a_posts_picture_may_link_to_its_larger_form(site, large, small):
    site.list(1, [], cards="".join(f'<li><a href="/watch/{n}">Flight {n}</a></li>' for n in site.ids))
    for n in site.ids:
        picture = f'<a href="{large.format(n)}"><img src="{small.format(n)}"></a>'
        site.play(n, f'{picture}<video controls src="{site.cdn.origin}/{n}.mp4"></video>')
        site.web.routes[small.format(n)] = site.cdn.routes[f"/{n}.jpg"]
    covers = {n: item.get("thumbnail_url") for n, item in crawl(site.url).items.items()}
    assert covers == {n: site.web.origin + small.format(n) for n in site.ids}


def test_a_pages_own_address_by_https_is_no_way_on():
    links = '<a href="https://a.test/watch/7001">Secure</a><p><a href="/full/7001">Whole</a>'
    reading = read_video(Page.of_markup("http://a.test/watch/7001", links))
    assert [hop.url for hop in reading.hops] == ["http://a.test/full/7001"]
