"""A page that is read from its outline gives what its whole tree gives."""

import random

import pytest

from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import run
from xxcrawl.read.titles import account_of

TEXT = "<p>The wind rose at noon.</p>" * 100
PLAYER = '<div class="player"><VIDEO controls><source src="/own.mp4"></VIDEO></div>'
PIECES = [
    PLAYER,
    TEXT,
    '<div class="player"></div><video src="/beside.mp4"></video>',
    '<!-- <div class="player"><video src="/old.mp4"></video></div><h1>Old</h1> -->',
    "<script>draw('<div class=player><video src=/drawn.mp4></video><h1>Drawn</h1>')</script>",
    '<textarea><video src="/embed.mp4"></video></textarea>',
    "<input value=\"<p><video src='/embed.mp4'></video>\">",
    '<table><tr><td><div class="player"></td><td><video src="/cell.mp4"></video></td></tr></table>',
    "<style>.player { width: 100% }</style>",
    '<a href="/"><img src="/logo.png" alt="Kite Club"><h1>Kites for all</h1></a>',
    '<h2><a href="/">Home</a></h2><h3 title="a > b">Related</h3>',
    "<h1>Flight <b>7</b> &amp; more</h1>",
    "<h2>Never closed",
    '<meta property="og:title" content="Flight 7"><meta property="og:video" content="/social.mp4">',
    '<script type="application/ld+json">{"@type": "VideoObject", "name": "Seven", "contentUrl": "/ld.mp4"}</script>',
    "<script>var host = '/media'</script>",
    "<script id=setup>player.setup({file: host + '/script.mp4'})</script>",
    "<!-- <script>player.setup({file: '/old.mp4'})</script> -->",
    '<base href="https://cdn.example.test/">',
    '<div itemscope itemtype="https://schema.org/VideoObject"><span itemprop="name">Micro</span></div>',
]
SELECTORS = ["video", "div.player video", 'meta[property="og:video"]', 'script[type="application/ld+json"]']
SELECTORS += ["script", "script#setup"]


def page_of(markup):
    return Page.of_markup("https://example.test/watch/7", f"<html><head><title>Flight 7</title></head><body>{markup}")


def files_on(page, css):
    return [clip.video for clip in run({"css": css, "then": "files"}, page, page)]


@pytest.mark.parametrize("seed", range(10))
def test_any_mix_of_decoys_reads_as_in_the_whole_tree(seed):
    chance = random.Random(seed)
    for _ in range(30):
        markup = "".join(chance.sample(PIECES, 6))
        whole = page_of(markup)
        assert whole.tree is not None
        assert account_of(page_of(markup), may_skim=True) == account_of(whole), markup
        for css in SELECTORS:
            assert files_on(page_of(markup), css) == files_on(whole, css), markup


@pytest.mark.parametrize("css", SELECTORS[:2])
def test_the_rest_of_a_plain_page_is_not_parsed(css):
    page = page_of(f"{TEXT}<h1>Flight 7</h1>{PLAYER}{TEXT}")
    assert [video.media[0].url for video in files_on(page, css)] == ["https://example.test/own.mp4"]
    assert account_of(page, may_skim=True).headings == ["Flight 7"]
    assert "tree" not in vars(page)


def test_a_route_through_a_script_parses_only_the_scripts():
    page = page_of(f"<script>host = '/media'</script>{TEXT}<script>player.setup({{file: host + '/a.mp4'}})</script>")
    [clip] = run({"css": "script", "then": {"files": "player.setup.file"}}, page, page)
    assert clip.video.media[0].url == "https://example.test/media/a.mp4"
    assert "tree" not in vars(page)


def test_a_step_that_leaves_the_element_sees_the_whole_page():
    page = page_of("<video></video><p>Beside it</p>")
    assert run({"css": "video", "then": {"xpath": "following-sibling::p/text()"}}, page, page) == ["Beside it"]
