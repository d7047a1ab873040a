import json

import pytest

from xxcrawl.hints import Doubt
from xxcrawl.parse.page import Page
from xxcrawl.propose.offline import videos_on

MAIN = '<video controls src="/full.mp4"></video>'


def state(value):
    return f'<script type="application/json">{json.dumps(value)}</script>'


def linked_data(*values):
    return f'<script type="application/ld+json">{json.dumps(values)}</script>'


def video_object(name, link, **more):
    return {"@type": "VideoObject", "name": name, "contentUrl": link, **more}


DECOYS = {
    "muted loop": '<video muted loop src="/clip.mp4"></video>',
    "teaser": '<video src="/teaser.mp4"></video>',
    "advert's box": '<div class="ad-slot"><video controls src="/x.mp4"></video></div>',
    "advert's folder": '<video src="/ads/x.mp4"></video>',
    "advert's setting": "<script>player.setup({advertising: {file: '/x.mp4'}})</script>",
    "advert by its record": "<script>player.setup({playlist: [{type: 'ad', file: '/x.mp4'}]})</script>",
    "script in an advert": "<div id=sponsor><script>player.setup({file: '/x.mp4'})</script></div>",
    "related": '<section class="relatedVideos"><video controls src="/x.mp4"></video></section>',
    "aside": '<aside><a href="/x.mp4">Another</a></aside>',
    "hover clip": '<a href="/w/2" data-src="/x.mp4"><img src="/x.jpg"></a>',
    "hover clip repeated in state": '<a href="/w/2"><video muted src="/x.mp4"></video></a>' + state({"url": "/x.mp4"}),
    "preview in a card": '<meta property="og:video" content="/7-preview.mp4">',
    "audio": '<audio><source src="/x.mp4"></audio>' + state({"audio": {"mp4": "/y.mp4"}}),
    "audio by type": '<video><source src="/x.mp4" type="audio/mp4"></video>',
    "blob": '<video src="blob:https://example.test/1"></video>',
    "local file": '<video src="file:///tmp/a.mp4"></video>',
    "page about a file": '<a href="/wiki/File:Kite.webm">Kite</a>',
    "player page": '<meta property="og:video" content="/embed/7"><meta property="og:video:type" content="video/mp4">',
    "the page itself": linked_data(video_object("", "https://example.test/w/4821")),
    "listed": linked_data({"@type": "ItemList", "itemListElement": [video_object("Boats", "/x.mp4")]}),
    "others in state": state({"feed": [{"title": name, "src": f"/{name}.mp4"} for name in ("Boats", "Trains")]}),
    "commented out": "<script>// player.src('/x.mp4')</script><!-- <video src='/y.mp4'> -->",
    "half a link": "<script>player.src(folder + '/x.mp4'); if (name.endsWith('.mp4')) go()</script>",
    "template": '<video src="{{ clip.url }}"></video>',
}


@pytest.mark.parametrize("name", DECOYS)
def test_a_decoy_alone_is_no_video(files, name):
    assert files(DECOYS[name]) == []


@pytest.mark.parametrize("name", DECOYS)
def test_a_decoy_is_neither_a_copy_nor_an_episode(read, name):
    reading = read(DECOYS[name] + MAIN)
    assert [media.url for media in reading.video.media] == ["https://example.test/full.mp4"]
    assert not reading.parts_after(reading.main)


def test_a_rival_says_why_it_lost(read):
    assert [found.doubt for found in read(DECOYS["advert's box"] + MAIN).files] == [None, Doubt.ADVERT]


def test_a_looping_clip_is_the_video_where_the_page_declares_it(files):
    assert files('<meta property="og:video" content="/clip.mp4">' + DECOYS["muted loop"]) == ["/clip.mp4"]


def test_a_trailer_is_the_video_of_a_page_about_it(files):
    assert files('<title>Kites: the trailer</title><video src="/trailer.mp4"></video>') == ["/trailer.mp4"]


@pytest.mark.parametrize("name", ["css-1ad3f", "player-9ad1", "kAdXyz", "no-ads", "not-sidebar", "video-preview"])
def test_a_class_that_only_resembles_a_warning_casts_no_doubt(files, name):
    assert files(f'<div class="{name}">{MAIN}</div>') == ["/full.mp4"]


def test_a_layout_class_around_the_heading_casts_no_doubt(files):
    assert files(f'<div class="right-sidebar"><h1>Kites</h1>{MAIN}</div>') == ["/full.mp4"]


@pytest.mark.parametrize(("link", "name"), [("/a.mpd", "DASH"), ("rtmp://example.test/a", "RTMP")])
def test_an_unsupported_stream_is_named_and_no_lesser_video_stands_in(read, link, name):
    reading = read(f'<video src="{link}"></video><a href="/other.mp4">Another</a>')
    assert not reading.video.media
    assert reading.main.unsupported == name


def test_the_title_picks_the_video(files):
    page = linked_data(video_object("Boats", "/boats.mp4"), video_object("Kites", "/kites.mp4"))
    assert files("<h1>Kites</h1>" + page) == files(page, expected_title="Kites") == ["/kites.mp4"]


def test_the_id_picks_the_video(files):
    clips = [{"id": number, "title": f"Clip {name}", "src": f"/{name}.mp4"} for number, name in ((7, "a"), (4821, "b"))]
    assert files(state({"clips": clips})) == ["/b.mp4"]


def test_copies_are_gathered_across_techniques(files):
    page = '<meta property="og:video" content="/kite-mobile.mp4"><video src="/kite-720p.mp4"></video>'
    assert files(page + '<a href="/boat-1080p.mp4">Boats</a>') == ["/kite-720p.mp4", "/kite-mobile.mp4"]


def test_files_that_differ_only_in_an_id_are_two_videos(files):
    assert files('<video src="/v.mp4?id=1"></video><video src="/v.mp4?id=2"></video>') == ["/v.mp4?id=1"]


@pytest.mark.parametrize(
    "page",
    [
        lambda names: "".join(f'<video controls src="/{name}.mp4?t={names}"></video>' for name in names),
        lambda names: (
            f"<script>player.setup({json.dumps({'playlist': [{'file': f'/{n}.mp4'} for n in names]})})</script>"
        ),
    ],
)
def test_later_parts_keep_their_ids_in_any_order(page):
    forward, swapped = (
        videos_on(Page.of_markup("https://example.test/w/4821", page(order))) for order in ("abc", "acb")
    )
    assert len(forward[0].video.media) == 1
    assert len({part.source_id for part in forward}) == 3
    assert [part.source_id for part in forward[1:]] == [part.source_id for part in reversed(swapped[1:])]
