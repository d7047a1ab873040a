"""Small pages, each after a kind that real sites have."""

import json

import pytest

from tests.listing.pages import SITE, covers, files, grid, html, ids, page_of, read, repeated, titles
from xxcrawl.parse.page import Page, join
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.offline import videos_on
from xxcrawl.propose.pagers import Sureness

THREE = ["1", "2", "3"]
ROWS = [{"title": f"Kite {n}", "url": f"/watch/{n}"} for n in THREE]


def state(value):
    return f'<script type="application/json">{json.dumps(value)}</script>'


def rss(items):
    spaces = 'xmlns:m="http://search.yahoo.com/mrss/" xmlns:i="http://www.itunes.com/dtds/podcast-1.0.dtd"'
    return f"<rss {spaces}><channel>{items}</channel></rss>"


def test_json_before_a_comment():
    assert ids(read(json.dumps(ROWS) + "/*<!-- end -->*/")) == THREE


def test_a_picture_in_a_lazy_style():
    card = '<a href="/kite-{n}"><span data-lazy-style="--image: url({n}.jpg)"></span>Kite {n}</a>'
    assert covers(read(html(repeated(card)))) == ["/1.jpg", "/2.jpg", "/3.jpg"]


def test_a_title_that_is_padded_for_search_engines():
    (found,) = videos_on(page_of('<title>风筝--在线播放</title><video src="/a.mp4"></video>', "/watch/1"))
    assert found.video.facts.title == "风筝"


def test_more_on_another_subdomain_is_no_next_page():
    assert read(html(grid() + '<a href="https://news.example.test/videos?page=2">更多</a>')).next_url is None


def test_cards_on_a_sister_host_under_a_short_name():
    page = Page.of_markup("https://www.abc.de/", html(grid(link="https://video.abc.de/kite-{n}")))
    (group,) = Listing(page).groups
    assert (group.size, group.is_spare) == (3, False)


@pytest.mark.parametrize(
    "body",
    [
        *(grid(link=f"/{word}/{{n}}") for word in ("go", "help", "people", "share")),
        f'<div class="sponsored-talks">{grid()}</div>',
    ],
)
def test_a_word_only_lowers_a_group(body):
    assert [found.video.facts.title for found in read(html(body)).all_groups[0].candidates] == [
        "Kite 1",
        "Kite 2",
        "Kite 3",
    ]


def test_a_word_only_lowers_a_player():
    (found,) = read('<div class="promo"><video controls src="/a.mp4"></video></div>').reading.files
    assert found.doubt and not found.is_ruled_out


@pytest.mark.parametrize(
    ("link", "expected"),
    [("a//b.mp4", "/x/a//b.mp4"), ("../a/./b?c=/../#d", "/a/b?c=/../#d"), ("?p=2", "/x/y?p=2"), ("a\n/b", "/x/a/b")],
)
def test_a_link_is_joined_as_a_browser_joins_it(link, expected):
    assert join(f"{SITE}/x/y?z", link) == SITE + expected


def test_a_template_is_no_cover():
    rows = [{**row, "image": f"/{{size}}/{n}.jpg"} for n, row in enumerate(ROWS)]
    assert covers(read(html(state({"rows": rows}) + grid()))) == ["/c/1.jpg", "/c/2.jpg", "/c/3.jpg"]


def test_a_column_of_links_may_hold_other_values():
    assert ids(read([{"title": "None", "url": False}, *ROWS])) == THREE


def test_an_adverts_settings_are_no_rows():
    spots = [{"title": f"Shoes {n}", "file": f"/s/{n}.mp4"} for n in THREE]
    assert videos_on(page_of(html(state({"preroll": spots})), "/news")) == []


def test_a_page_that_declares_its_video_is_not_the_list_in_its_state():
    own = json.dumps({"@type": "VideoObject", "name": "Kites", "contentUrl": "/m/48193.mp4"})
    others = [{"title": f"Boat {n}", "src": f"/m/{n}.mp4"} for n in THREE]
    page = html(f'<script type="application/ld+json">{own}</script>{state({"basics": others})}')
    assert ids(read(page, "/recipes/48193")) == ["48193"]


def test_a_lone_link_in_the_footer_is_no_row_of_letters():
    listing = read(f'<body><main>{grid()}</main><footer><a href="/about">About</a></footer>')
    assert all(pager.sureness is Sureness.GUESS for pager in listing.pagers(listing.groups))


def test_a_feeds_title_is_its_own_before_an_extensions():
    item = "<item><i:title>Short</i:title><m:title>File</m:title><title>Kite</title><link>/w/1</link></item>"
    assert titles(read(rss(item))) == ["Kite"]


def test_a_guid_that_is_no_permalink_is_not_opened():
    item = f'<item><guid isPermaLink="false">{SITE}/g/1</guid><enclosure url="/a.mp4"/></item>'
    assert [found.detail_url for found in read(rss(item)).candidates] == [""]


def test_a_json_feeds_attachments_with_different_titles_are_different_videos():
    parts = [("Kite", "/a.webm"), ("Kite", "/a.mp4"), ("Boat", "/b.mp4")]
    attachments = [{"title": title, "url": url, "mime_type": "video/mp4"} for title, url in parts]
    feed = {"version": "https://jsonfeed.org/version/1.1", "items": [{"id": 1, "attachments": attachments}]}
    assert files(read(feed)) == [["/a.mp4", "/a.webm"], ["/b.mp4"]]


def test_atoms_text_titles_are_not_unescaped_twice_and_its_links_prefer_a_page():
    links = '<link type="application/json" href="/w/1.json"/><link type="text/html" href="/w/1"/>'
    listing = read(f'<feed><entry><title type="text">a &amp;lt; b</title>{links}</entry></feed>')
    assert (ids(listing), titles(listing)) == (["1"], ["a &lt; b"])


def test_a_sitemaps_live_or_paid_video_gives_no_file():
    video = "<url><loc>/w/{}</loc><video><content_loc>/{}.mp4</content_loc>{}</video></url>"
    marks = ("<live>no</live>", "<live>yes</live>", "<requires_subscription>yes</requires_subscription>")
    assert ids(read(f"<urlset>{''.join(video.format(n, n, mark) for n, mark in enumerate(marks, 1))}</urlset>")) == [
        "1"
    ]


def test_microdata_with_several_types():
    types = "https://schema.org/VideoObject https://schema.org/Episode"
    page = f'<p itemscope itemtype="{types}"><link itemprop="contentUrl" href="/get/7"></p>'
    assert [found.video.media[0].url for found in videos_on(page_of(page, "/watch/1"))] == [f"{SITE}/get/7"]
