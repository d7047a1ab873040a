import json

import pytest

from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.parse.filekinds import Kind, kind_of

SITE = '<meta property="og:site_name" content="Reels">'


@pytest.mark.parametrize(
    ("page", "title", "is_guess"),
    [
        ("<title>Kites - part 2 - Reels</title><h1>Kites - part 2</h1>", "Kites - part 2", False),
        ('<title>Reels | Kites</title><h1><a href="/">Reels</a></h1><h2>Kites</h2>', "Kites", False),
        (SITE + '<meta property="og:title" content="Kites: a | b - Reels">', "Kites: a | b", False),
        ('<meta property="og:title" content="Kites - day 2"><h1>Kites</h1>', "Kites - day 2", False),
        (SITE + '<meta property="og:title" content="Reels"><title>Kites – Reels</title>', "Kites", True),
        ("<title>Kites - day 2 | Some site</title>", "Kites - day 2", True),
        ("<title>正在播放 风筝比赛_某某影院</title>", "风筝比赛", True),
        ('<video src="/red%20kite_2.mp4"></video>', "red kite 2", True),
        (
            "<script>player.setup({file: '/a.mp4', title: 'Kites &amp; tall boats'})</script>",
            "Kites & tall boats",
            False,
        ),
        ("<title>Kites</title><h1>Kites</h1><script>go({file: '/a.mp4', name: 'Server 1'})</script>", "Kites", False),
    ],
)
def test_title(read, page, title, is_guess):
    facts = read(page).video.facts
    assert (facts.title, facts.title_is_guess) == (title, is_guess)


def test_a_page_without_media_still_gives_facts_and_covers(read):
    record = {
        "@type": "VideoObject",
        "name": "Kites",
        "author": {"name": "Ana"},
        "keywords": "wind, sea",
        "duration": "PT4M2S",
        "uploadDate": "2024-03-05",
        "thumbnailUrl": ["/k.jpg"],
    }
    cards = '<meta property="og:image" content="/logo.png"><meta name="description" content="A windy day.">'
    video = read(f'{cards}<script type="application/ld+json">{json.dumps(record)}</script>').video
    facts = video.facts
    assert (facts.title, facts.author, facts.tags) == ("Kites", "Ana", ("wind", "sea"))
    assert (facts.duration_seconds, facts.published_at, facts.description) == (242, "2024-03-05", "A windy day.")
    assert (facts.evidence["title"], facts.evidence["description"]) == ("JSON-LD", "<meta>")
    assert [(cover.url[-5:], cover.is_guess) for cover in video.covers] == [("k.jpg", False), ("o.png", True)]


def test_the_poster_of_a_player_that_a_script_fills_is_the_cover(read):
    page = """<video poster="/k.jpg"><script>document.write("<source src='/a.mp4'>")</script></video>"""
    assert read(page).video.covers[0].url == "https://example.test/k.jpg"


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        *[(value, 252) for value in (252, 252.4, "252", "04:12", "0:04:12", "PT4M12S", "P0DT0H4M12S", "4m 12s")],
        ("1 h 3 min", 3780),
        ("12分30秒", 750),
        *[(value, None) for value in ("", "HD", "12 views", "4:72", 0, -1, True, None, float("nan"), 10**9)],
    ],
)
def test_duration(value, seconds):
    assert parse_duration(value) == seconds


@pytest.mark.parametrize(
    ("value", "date"),
    [
        *[(value, "2024-03-05") for value in ("2024/3/5", "2024年3月5日", "5.3.2024", "March 5, 2024", "20240305")],
        *[
            (value, "2024-03-05T10:00:00+00:00")
            for value in ("2024-03-05T10:00:00.123Z", "Tue, 05 Mar 2024 10:00:00 GMT", 1709632800, "1709632800000")
        ],
        ("2024-03-05 10:00+0800", "2024-03-05T10:00:00+08:00"),
        *[(value, "") for value in ("yesterday", "2024-13-45", "5 Things 2024", 7, None, float("inf"))],
    ],
)
def test_date(value, date):
    assert parse_date(value) == date


@pytest.mark.parametrize(
    ("url", "stated_type", "kind"),
    [
        ("/a.MP4?x=b.jpg", "", Kind.VIDEO),
        ("/a.mp4/", "", Kind.VIDEO),
        ("/a.mp4/index.m3u8", "video/mp4", Kind.PLAYLIST),
        ("/a.mp4.jpg", "", Kind.IMAGE),
        ("/a.mp4", "text/html", Kind.PAGE),
        ("https://example.mov", "", Kind.UNKNOWN),
    ],
)
def test_kind(url, stated_type, kind):
    assert kind_of(url, stated_type) is kind
