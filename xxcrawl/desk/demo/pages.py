"""The demo site's videos and its HTML. Each player is a way in which real sites name their files."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from xxcrawl.text import clock

SITE_NAME = "Kite Club"
LISTING_PATH = "/videos"
ADVERT_PATH = "/media/join-the-club.mp4"
_ADVERT = f'<aside class="advert"><video muted autoplay width="240" src="{ADVERT_PATH}"></video> Join the club</aside>'
_CARDS_ON_A_PAGE = 3
_STYLE = """
body { font-family: sans-serif; max-width: 64rem; margin: 2rem auto }
.grid { display: flex; gap: 1rem; margin-bottom: 1rem }
.card img { display: block }
"""


@dataclass(frozen=True)
class Video:
    id: int
    title: str
    seconds: int
    player: Callable[[Video], str]
    is_dead: bool = False
    """Its page is still up, but its files are gone."""

    @property
    def path(self) -> str:
        return f"/watch/{self.id}"

    def file(self, name: str) -> str:
        return f"/media/{self.id}/{name}"


def _video_tag(video: Video) -> str:
    return f"""<video controls width="640" poster="{video.file("cover.jpg")}">
  <source src="{video.file("360p.mp4")}" type="video/mp4" label="360p">
  <source src="{video.file("720p.mp4")}" type="video/mp4" label="720p">
</video>"""


def _player_script(video: Video) -> str:
    return f"""<video id="player" controls width="640"></video>
<script>
  var config = {{ file: "{video.file("720p.mp4")}", image: "{video.file("cover.jpg")}" }};
  Object.assign(document.getElementById("player"), {{ src: config.file, poster: config.image }});
</script>"""


def _json_ld(video: Video) -> str:
    facts = {
        "@context": "https://schema.org",
        "@type": "VideoObject",
        "name": video.title,
        "duration": f"PT{video.seconds}S",
        "contentUrl": video.file("720p.mp4"),
        "thumbnailUrl": video.file("cover.jpg"),
    }
    return f"""<video id="player" controls width="640"></video>
<script id="facts" type="application/ld+json">{json.dumps(facts)}</script>
<script>
  document.getElementById("player").src = JSON.parse(document.getElementById("facts").textContent).contentUrl;
</script>"""


def _hls(video: Video) -> str:
    return f"""<video controls width="640" poster="{video.file("cover.jpg")}">
  <source src="{video.file("stream.m3u8")}" type="application/vnd.apple.mpegurl">
</video>"""


VIDEOS = (
    Video(108, "Box kites over the harbour", 24, _video_tag),
    Video(107, "Tying a bridle", 21, _player_script),
    Video(106, "潍坊的龙头蜈蚣风筝", 18, _json_ld),
    Video(105, "Night flight", 3, _hls),
    Video(104, "The one that got away", 15, _video_tag, is_dead=True),
    Video(103, "Wind & weather for beginners", 12, _player_script),
    Video(102, "Mending a torn sail", 9, _json_ld),
    Video(101, "First launch of spring", 6, _video_tag),
)


def site_pages() -> dict[str, str]:
    """The HTML of every page, by its path and query."""
    shelves = [VIDEOS[start : start + _CARDS_ON_A_PAGE] for start in range(0, len(VIDEOS), _CARDS_ON_A_PAGE)]
    listings = [_listing(shelf, number, len(shelves)) for number, shelf in enumerate(shelves, 1)]
    return {
        "/": listings[0],
        LISTING_PATH: listings[0],
        **{_listing_path(number): listing for number, listing in enumerate(listings, 1)},
        **{video.path: _page(video.title, f"{_ADVERT}\n{video.player(video)}") for video in VIDEOS},
    }


def _listing_path(number: int) -> str:
    return f"{LISTING_PATH}?page={number}"


def _listing(videos: tuple[Video, ...], number: int, last: int) -> str:
    cards = "\n".join(map(_card, videos))
    links = [f'<a href="{_listing_path(page)}">{page}</a>' for page in range(1, last + 1)]
    links[number - 1] = f"<strong>{number}</strong>"
    if number < last:
        links.append(f'<a rel="next" href="{_listing_path(number + 1)}">Next</a>')
    return _page("Latest videos", f'<div class="grid">\n{cards}\n</div>\n<nav class="pager">{" ".join(links)}</nav>')


def _card(video: Video) -> str:
    return f"""<div class="card">
  <a href="{video.path}"><img src="{video.file("cover.jpg")}" alt="" width="320" height="180"></a>
  <a class="title" href="{video.path}">{escape(video.title)}</a>
  <span class="duration">{clock(video.seconds)}</span>
</div>"""


def _page(title: str, content: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>{escape(title)} - {SITE_NAME}</title>
<style>{_STYLE}</style>
</head>
<body>
<header><a href="/">{SITE_NAME}</a></header>
<main>
<h1>{escape(title)}</h1>
{content}
</main>
</body>
</html>
"""
