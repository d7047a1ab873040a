import base64
import json
from urllib.parse import quote

import pytest

from tests.listing.pages import pinned

KITE = "https://example.test/m/kite.mp4"
CODED = quote(KITE, safe="")


def b64(text):
    return base64.b64encode(text.encode()).decode()


def script(code):
    return f"<script>{code}</script>"


def linked_data(**fields):
    return f'<script type="application/ld+json">{json.dumps({"@type": "VideoObject", **fields})}</script>'


def flight(*chunks):
    return "".join(script(f"self.__next_f.push([1,{json.dumps(chunk)}])") for chunk in chunks)


PAGES = {
    "video": '<video src="/m/kite.mp4"></video>',
    "lazy video": '<video src="/blank.mp4" data-src="/m/kite.mp4"></video>',
    "template's attribute": '<video {{extra}} {a src="/m/kite.mp4"></video>',
    "long script": script("go();" * 2000 + "var file = '/m/kite.mp4'"),
    "custom element": '<video-js><source src="/m/kite.mp4"></video-js>',
    "unknown player's source": '<x-film><source src="/m/kite.mp4"></x-film>',
    "noscript": '<noscript><video src="/m/kite.mp4"></video></noscript>',
    "template": '<script type="text/template"><video src="/m/kite.mp4"></video></script>',
    "data attribute": '<div data-video-url="/m/kite.mp4"></div>',
    "Video.js attribute": """<video data-setup='{"sources": [{"src": "/m/kite.mp4"}]}'></video>""",
    "Flowplayer attribute": """<div class="flowplayer" data-item='{"sources": [{"src": "/m/kite.mp4"}]}'></div>""",
    "flashvars": f'<object><param name="flashvars" value="autostart=1&amp;file={CODED}"></object>',
    "event handler": """<button onclick="play('/m/kite.mp4')">Go</button>""",
    "link": '<a href="/m/kite.mp4">Download</a>',
    "JSON-LD": linked_data(contentUrl=KITE),
    "JSON-LD list of links": linked_data(contentUrl=[KITE]),
    "microdata": '<p itemscope itemtype="https://schema.org/VideoObject"><link itemprop=contentUrl href=/m/kite.mp4>',
    "Open Graph": f'<meta property="og:video" content="{KITE}">',
    "Twitter card": f'<meta name="twitter:player:stream" content="{KITE}">',
    "JW Player": script("jwplayer('p').setup({ // it's here\n onReady() { go('}') }, file: '/m/kite.mp4', })"),
    "DPlayer": script("const x = new DPlayer({container: $('#p')[0], video: {url: '/m/kite.mp4'}})"),
    "ArtPlayer": script("var art = new Artplayer({container: '.box', url: `/m/kite.mp4`})"),
    "Plyr": script("p.source = {type: 'video', sources: [{src: '/m/kite.mp4'}]}"),
    "any variable": script(r'var q7 = "https:\/\/example.test\/m\/kite.mp4"'),
    "inside a function": script("$(function () { if (a) { for (;;) { go({file: '/m/kite.mp4'}) } } })"),
    "after a regex": script("""s.replace(/["']/g, ""); var file = "/m/kite.mp4";"""),
    "sum": script("var base = '/m/', c = {n: 'kite'}; player.src(base + c.n + '.mp4')"),
    "template literal": script("let n = 'kite'; player.src(`/m/${n}.mp4`)"),
    "percent-coded": script(f"var a = unescape('{CODED}')"),
    "base64": script(f"var a = '{b64(KITE)}'"),
    "atob of a path": script(f"player.src(atob('{b64('/m/kite.mp4')}'))"),
    "base64 attribute": f'<div data-x="{b64(KITE)}"></div>',
    "written markup": script(f"""document.write(decode("{quote("<source src='/m/kite.mp4'>", safe="")}"))"""),
    "packed": script("eval(function(p,a,c,k,e,d){return p}('0({1:\\'/m/2.3\\'})',4,4,'go|file|kite|mp4'.split('|')))"),
    "JSON in a string": script(f"window.state = JSON.parse({json.dumps(json.dumps({'video': {'src': KITE}}))})"),
    "Next.js flight": flight('0:["$","div",null,{}]\n1:{"video":{"src":"/m/ki', 'te.mp4"}}\n'),
    "Nuxt 2": script(
        'window.__NUXT__=(function(a,b){return {video:{src:b},related:[{src:a}]}}("/o.mp4","/m/kite.mp4"))'
    ),
    "Nuxt 3": script('[["Reactive",1],{"related":2,"video":4},{"src":3},"/o.mp4",{"src":5,"up":1},"/m/kite.mp4"]'),
    "frame's query": f'<iframe src="https://player.example.test/?url={CODED}"></iframe>',
    "frame's plain query": f'<iframe src="/player.html?url={KITE}"></iframe>',
    "MacCMS plain": script(f'var player_aaaa={{"encrypt":0,"url":"{KITE}","url_next":"/m/2.mp4"}}'),
    "MacCMS coded": script(f'var player_data={{"encrypt":1,"url":"{CODED}"}}'),
    "MacCMS base64": script(f'var player_aaaa={{"encrypt":2,"url_next":"{b64(CODED + "2")}","url":"{b64(CODED)}"}}'),
    "JSON reply": json.dumps({"code": 0, "data": {"url": KITE}}),
}


@pytest.mark.parametrize("name", PAGES)
def test_the_file_is_found(files, name):
    assert files(PAGES[name]) == ["/m/kite.mp4"]


@pytest.mark.parametrize(
    "page",
    [
        '<video><source src="/b.mp4" label="360p"><source src="/a.mp4" label="720p"></video>',
        script("player.setup({sources: [{file: '/b.mp4', label: 'SD'}, {file: '/a.mp4', label: 'HD'}]})"),
        script("player.setUrlLow('/b.mp4'); player.setUrlHigh('/a.mp4'); player.setPreview('/c.mp4')"),
        script("new DPlayer({video: {quality: [{name: '标清', url: '/b.mp4'}, {name: '高清', url: '/a.mp4'}]}})"),
        script("new Playerjs({file: '[360p]/b.mp4,[720p]/a.mp4'})"),
        script("var files = {360: '/b.mp4', 720: '/a.mp4'}"),
        script("var flashvars = {video_url: '/a.mp4', video_alt_url: '/b.mp4', preview_url: '/c.mp4'}"),
        '<a href="/b.mp4">Download 360p</a><a href="/a.mp4">Download 720p</a>',
        json.dumps({"streams": [{"url": "/b.mp4", "bitrate": 400}, {"url": "/a.mp4", "bitrate": 900}]}),
    ],
)
def test_copies_come_best_first(files, page):
    assert files(page) == ["/a.mp4", "/b.mp4"]


@pytest.mark.parametrize(
    "page",
    [
        '<video src="/get/7"></video>',
        linked_data(contentUrl="/get/7"),
        '<meta property="og:video" content="/get/7"><meta property="og:video:type" content="video/mp4">',
        script("jwplayer('p').setup({file: '/get/7', image: '/get/8', tracks: [{file: '/get/9'}]})"),
        script("var state = {mp4Url: '/get/7', shareUrl: '/get/8'}"),
        json.dumps({"src": "/get/7", "mimeType": "video/mp4"}),
        json.dumps({"data": {"play_url": "/get/7", "url": "/w/4821"}}),
    ],
)
def test_a_file_needs_no_extension_where_its_place_says_what_it_is(files, page):
    assert files(page) == ["/get/7"]


@pytest.mark.parametrize("link", ["https://sh.test/aB3dE_fG9h", "https://tube.test/76979871?share=1", "/watch?v=7"])
def test_a_share_link_offered_as_a_file_is_a_page(files, link):
    assert files(linked_data(contentUrl=link)) == []


def test_a_stated_type_marks_a_playlist(read):
    (media,) = read('<video><source src="/get/7" type="application/x-mpegURL"></video>').video.media
    assert media.is_playlist


def test_a_master_playlist_comes_before_its_variants(files):
    page = script("player.setup({sources: [{file: '/1080.m3u8'}, {file: '/master.m3u8'}]})")
    assert files(page) == ["/master.m3u8", "/1080.m3u8"]


def test_wordpress_gives_one_file_once(files):
    assert files('<video controls><source src="/a.mp4?_=1"><a href="/a.mp4">a.mp4</a></video>') == ["/a.mp4?_=1"]


def test_a_frame_is_read_with_its_own_query(files):
    assert files("<p>", url=f"https://example.test/player?v={CODED}") == ["/m/kite.mp4"]


def test_peertube_gives_the_master_where_sound_and_picture_are_apart(read):
    files = [
        {"fileUrl": "/1080.mp4", "resolution": {"id": 1080}, "hasAudio": False, "hasVideo": True},
        {"fileUrl": "/0.mp4", "resolution": {"id": 0}, "hasAudio": True, "hasVideo": False},
    ]
    playlists = [{"playlistUrl": "/master.m3u8", "files": files}]
    reply = {"name": "Kites", "previewPath": "/p.jpg", "files": [], "streamingPlaylists": playlists}
    video = read(json.dumps(reply)).video
    assert [media.url for media in video.media] == ["https://example.test/master.m3u8"]
    assert (video.facts.title, video.covers[0].url) == ("Kites", "https://example.test/p.jpg")


def test_a_base_tag_moves_relative_links(files):
    assert files('<base href="/media/"><video src="a.mp4"></video>') == ["/media/a.mp4"]


def test_entities_are_decoded_in_attributes_and_never_in_scripts(files):
    assert files('<video src="/a.mp4?e=1&amp;s=2"></video>') == ["/a.mp4?e=1&s=2"]
    assert files(script("var file = '/b.mp4?e=1&copy=2&amp;x'")) == ["/b.mp4?e=1&copy=2&amp;x"]


@pytest.mark.parametrize("page", ['<video src="{}"></video>', script("var file = '{}'"), linked_data(contentUrl="{}")])
def test_a_signature_stays_byte_for_byte(files, page):
    assert files(page.replace("{}", "/a.mp4?sig=x%2By%2f%3D")) == ["/a.mp4?sig=x%2By%2f%3D"]


def test_a_broken_block_costs_only_itself(files):
    broken = '<script type="application/ld+json">{"@type": "VideoObject", "name": "a "b" c</script>'
    assert files(broken + script("play({file: '/x") + '<video src="/a.mp4"></video>') == ["/a.mp4"]


def test_a_row_gives_its_facts_cover_and_media():
    row = {"title": "Kites", "cover": "/k.jpg", "duration": "4:02", "video_url": "/k.mp4", "preview": "/p.mp4"}
    video = pinned([row], "$")[0].video
    assert (video.facts.title, video.facts.duration_seconds) == ("Kites", 242)
    assert [item.url for item in (*video.media, *video.covers)] == [
        f"https://example.test/k.{e}" for e in ("mp4", "jpg")
    ]


def test_a_card_gives_its_players_but_not_its_hover_clip():
    card = '<li><a href="/w/1"><video muted src="/h.mp4"></video></a><video controls src="/a.mp4"></video></li>'
    (found,) = pinned(card + '<video src="/outside.mp4"></video>', "li")
    assert [media.url for media in found.video.media] == ["https://example.test/a.mp4"]
