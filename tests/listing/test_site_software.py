from __future__ import annotations

import pytest

from tests.listing.pages import SITE, covers, files, grid, html, ids, read, repeated, source, sureness, titles

COLLECTION = "/api.php/provide/vod/"
UUID = "00000000-0000-4000-8000-000000000001"
PEERTUBE_ROW = {"id": 5, "uuid": UUID, "name": "Kite", "duration": 60, "previewPath": "/p.jpg"}
PERMALINKS = {
    "plain": ("/?p={n}", (4, 5)),
    "pretty": ("/2024/05/{n}/", ("about", "风筝")),
    "bare": ("/{n}/", ("video", "2024")),
}


def test_maccms_asks_for_the_form_that_has_links() -> None:
    listing = read(
        {"page": 1, "pagecount": 2, "list": [{"vod_id": 7, "vod_name": "Kite"}]}, f"{COLLECTION}?ac=list&t=3"
    )
    assert source(listing) == f"{SITE}{COLLECTION}?t=3&ac=detail"


def test_maccms_names_each_episode_and_takes_other_sources_as_copies() -> None:
    sources = "第01集$/share/1#第02集$/share/2$$$第01集$/a/1.m3u8#第02集$/a/2.m3u8$$$2$/b/2.mp4"
    row = {"vod_id": 7, "vod_name": "风筝", "vod_pic": "upload/7.jpg", "vod_play_url": sources}
    listing = read({"page": "1", "pagecount": 2, "list": [row]}, f"{COLLECTION}?ac=detail")
    assert (ids(listing), titles(listing)) == (["7", "7-2"], ["风筝 第01集", "风筝 第02集"])
    assert (files(listing), covers(listing)) == ([["/a/1.m3u8"], ["/a/2.m3u8", "/b/2.mp4"]], ["/upload/7.jpg", ""])
    assert listing.next_url == f"{SITE}{COLLECTION}?ac=detail&pg=2"


def test_maccms_in_xml() -> None:
    video = "<video><id>7</id><name>Kite</name><dl><dd><![CDATA[HD$/a.m3u8]]></dd></dl></video>"
    listing = read(f'<rss><list page="2" pagecount="2">{video}</list></rss>', f"{COLLECTION}at/xml/?ac=videolist&pg=2")
    assert (ids(listing), titles(listing), files(listing), listing.next_url) == (["7"], ["Kite"], [["/a.m3u8"]], None)


def test_maccms_theme_that_loads_by_ajax() -> None:
    theme = '<script>var maccms={"path":"\\/tv"}</script>'
    theme += '<div data-list-mode="ajax" data-type-id="3" data-page-size="1"></div>'
    path = "/tv/api.php/vod/get_list?type_id=3&offset=0&limit=1"
    assert source(read(html(theme), "/tv/vodtype/3.html")) == SITE + path
    listing = read(
        {"info": {"total": 2, "rows": [{"vod_id": 7, "vod_name": "Kite", "vod_link": "/voddetail/7.html"}]}}, path
    )
    assert (ids(listing), listing.candidates[0].detail_url) == (["7"], f"{SITE}/voddetail/7.html")
    assert listing.next_url == f"{SITE}/tv/api.php/vod/get_list?type_id=3&limit=1&offset=1"


@pytest.mark.parametrize(
    ("path", "api"),
    [
        ("/", "videos?start=0&count=50&sort=-publishedAt"),
        ("/videos/local", "videos?start=0&count=50&sort=-publishedAt&isLocal=true"),
        ("/c/kites/videos", "video-channels/kites/videos?start=0&count=50"),
        ("/a/bob", "accounts/bob/videos?start=0&count=50"),
        ("/w/p/abc", "video-playlists/abc/videos?start=0&count=50"),
        ("/w/abc", "videos/abc"),
    ],
)
def test_peertube_shell_leads_to_its_api(path: str, api: str) -> None:
    shell = '<head><meta property="og:platform" content="PeerTube"></head><body><my-app></my-app></body>'
    assert source(read(shell, path)) == f"{SITE}/api/v1/{api}"


def test_peertube_rows() -> None:
    rows = [PEERTUBE_ROW, {**PEERTUBE_ROW, "uuid": "live", "isLive": True}]
    listing = read({"total": 3, "data": rows}, "/api/v1/videos?start=0&count=2")
    assert (ids(listing), titles(listing), covers(listing)) == ([UUID], ["Kite"], ["/p.jpg"])
    assert listing.candidates[0].players == (f"{SITE}/api/v1/videos/{UUID}",)
    assert listing.next_url == f"{SITE}/api/v1/videos?count=2&start=2"
    assert (
        ids(read({"total": 1, "data": [{"position": 1, "video": PEERTUBE_ROW}]})) == ids(read(PEERTUBE_ROW)) == [UUID]
    )


@pytest.mark.parametrize(("link", "names"), PERMALINKS.values(), ids=PERMALINKS)
def test_wordpress_gives_the_same_ids_from_its_theme_its_feed_and_its_api(link: str, names: tuple[object, ...]) -> None:
    post = (
        f'<li class="wp-block-post post-1 post type-post tag-ads"><h2><a href="{link}">Kite {{n}}</a></h2>'
        f'<a href="/watch/9"><img src="/9.jpg"></a><a href="{link}">Read more</a><a href="{link}">May 17</a></li>'
    )
    theme = read(
        f'<body class="home blog"><ul>{repeated(post, names)}</ul><a href="/page/2/">Older Posts</a></body>', "/"
    )
    item = f"<item><link>{SITE}{link}</link><guid>{SITE}/?p=99{{n}}</guid></item>"
    feed = read(
        f"<rss><channel><generator>https://wordpress.org/?v=6</generator>{repeated(item, names)}</channel></rss>",
        "/feed/",
    )
    api = read(
        [{"id": 1, "guid": {"rendered": "x"}, "link": repeated(link, [name])} for name in names], "/wp-json/wp/v2/posts"
    )
    assert ids(theme) == ids(feed) == ids(api)
    assert len(set(ids(theme))) == 2
    assert sureness(theme) == sureness(feed) == [True]
    assert (theme.next_url, feed.next_url, feed.pager.paging.computes) == (
        f"{SITE}/page/2/",
        f"{SITE}/feed/?paged=2",
        True,
    )


def test_wordpress_page_whose_listing_is_not_its_posts() -> None:
    post = '<article class="wp-post post-1 type-post"><h2><a href="/news">News</a></h2></article>'
    assert ids(read(f'<body class="page">{post}{grid()}</body>')) == ["1", "2", "3"]
