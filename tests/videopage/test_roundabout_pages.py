"""Pages that put their link together, keep it elsewhere, or mislead about their title."""

import pytest

from xxcrawl.parse.page import Page
from xxcrawl.propose.video import read_video

SITE = "https://example.test"
KITE = f"{SITE}/m/kite.mp4"
PLAYER = '<video controls src="/m/kite.mp4"></video>'


@pytest.mark.parametrize(
    "code",
    [
        "player.src(['', 'm', 'kite.mp4'].join('/'))",
        f"player.src('{KITE[::-1]}'.split('').reverse().join(''))",
        "var u = '|m|kite.mp4'; player.src(u.replaceAll('|', '/'))",
        f"player.src(String.fromCharCode({', '.join(str(ord(letter)) for letter in KITE)}))",
        f"player.src('{KITE.encode().hex()}')",
        "var u = '/m'; u += '/kite.mp4'; player.src(u)",
        "const c = {name: 'kite'}; player.src(`/m/${c.name}.mp4`)",
        f"var video = {{host: '{SITE}/m', path: '/kite.mp4'}}",
        "var state = {byId: {4820: {src: '/m/boat.mp4'}, '4821': {src: '/m/kite.mp4'}}}",
        "new ckplayer({adfront: '/m/shoes.mp4', video: '/m/kite.mp4'})",
    ],
)
def test_a_link_that_a_script_works_out(files, code):
    assert files(f"<script>{code}</script>") == ["/m/kite.mp4"]


@pytest.mark.parametrize(
    "page",
    [
        KITE,
        f"<playlist><track><location>{KITE}</location></track></playlist>",
        f"<config><file><![CDATA[{KITE}]]></file></config>",
        f'<span id="video-url" hidden>{KITE}</span>',
        f'<textarea hidden>{{"url": "{KITE}"}}</textarea>',
        f"<iframe srcdoc='{PLAYER}'></iframe>",
        f'<link rel="video_src" href="{KITE}"><link rel="preload" href="/m/loop.mp4">',
        f'<h2>Trailer</h2><video controls src="/m/cut.mp4"></video><h2>Film</h2>{PLAYER}',
    ],
)
def test_a_link_in_an_odd_place(files, page):
    assert files(page) == ["/m/kite.mp4"]


def test_a_link_in_prose_is_no_video(files):
    assert files(f"<p>{KITE}</p><code>{KITE}</code>") == []


def test_a_script_as_the_reply():
    page = Page(f"{SITE}/p/4821.js", b"player.setup({file: '/m/kite.mp4'})", "text/javascript")
    assert read_video(page).video.media[0].url == KITE


@pytest.mark.parametrize(
    ("page", "wanted"),
    [
        ('<div id="player" data-config="/cfg/7"></div>', ["/cfg/7"]),
        ("<video></video><script>$.getJSON('/get.php?k=7'); fetch('/like/7')</script>", ["/get.php?k=7"]),
        ("<script>$.getJSON('/get.php?k=7')</script>", []),
        ("<script>$.ajax({url: '/ajax/play', data: {id: 7}})</script>", ["/ajax/play?id=7"]),
        ('<script src="/app.js"></script><script src="/p/4821.js"></script>', ["/p/4821.js"]),
        ("<iframe></iframe><script>frame.src = '/x/7'</script>", ["/x/7"]),
        ('<li data-link="/e/7">Server 1</li>', ["/e/7"]),
        ('<a href="/get/7/1">Download 360p</a><a href="/get/7/2">Download 720p</a>', ["/get/7/2"]),
        ('<meta http-equiv="refresh" content="0; url=/m/kite.mp4">', ["/m/kite.mp4"]),
        ('<video autoplay muted src="/m/loop.mp4"></video><iframe allowfullscreen src="/x/7"></iframe>', ["/x/7"]),
    ],
)
def test_an_address_that_the_page_names(read, page, wanted):
    reading = read(page)
    assert ([hop.url.removeprefix(SITE) for hop in reading.likely_hops], reading.video.media) == (wanted, ())


@pytest.mark.parametrize(
    "page",
    [
        f'<title>Box kites - Reels</title><meta property="og:title" content="Reels: the best videos">{PLAYER}',
        f'<meta property="og:title" content="Watch Box kites online"><h1>Box kites</h1>{PLAYER}',
        f'<title>Box kites</title><meta property="og:title" content="Box kites | Sky | R"><h1>Box kites</h1>{PLAYER}',
        '<title>Box kites</title><h1>Box kites</h1><video title="Reels HTML5 player" src="/m/kite.mp4"></video>',
    ],
)
def test_the_title_that_the_listing_bears_out(read, page):
    assert read(page, expected_title="Box kites").video.facts.title == "Box kites"


def test_a_stock_poster_is_only_a_guess(read):
    (cover,) = read('<video poster="/default-poster.jpg" src="/m/kite.mp4"></video>').video.covers
    assert cover.is_guess


@pytest.mark.parametrize(
    "decoy",
    [
        '<script type="application/ld+json">'
        '{"@type": "VideoObject", "name": "Boats", "url": "/w/77", "contentUrl": "/m/boat.mp4"}</script>',
        "<script>var state = {item: {title: 'Boats', link: '/w/77', src: '/m/boat.mp4'}}</script>",
        '<a href="/m/cut.mp4">Watch the trailer</a>',
    ],
)
def test_a_video_that_is_said_to_be_another(files, decoy):
    assert files(f"<h1>Box kites</h1>{decoy}") == []
    assert files(f"<h1>Box kites</h1>{decoy}<script>v.src = '/m/kite.mp4'</script>") == ["/m/kite.mp4"]
