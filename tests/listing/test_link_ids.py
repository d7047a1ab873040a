"""The id rule is a promise to every host that has stored ids. Add rows here; never change one."""

from __future__ import annotations

import re
from itertools import combinations
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xxcrawl.plan.clashes import Ids
from xxcrawl.protocol.ids import host_id
from xxcrawl.read.ids import episode_id, first_id_for_link, id_for_file, id_for_link
from xxcrawl.read.video import Candidate, Facts, Video

SITE = "https://example.test"
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)

LINKS = {
    "/watch/48193": "48193",
    "/w/7": "7",
    "/watch/48193/": "48193",
    "/watch/48193?v=2&utm_source=mail#t=10": "48193",
    "/watch/48193;jsessionid=AB12": "48193",
    "/video/7/kites-at-dawn": "7",
    "/videos/4821-kites": "4821",
    "/videos/1984-kites": "videos.1984-kites",
    "/videos/48193/kites-part-2/": "48193",
    "/videos/48193-kites-at-dawn": "48193",
    "/nature/kites-at-dawn-48193.html": "48193",
    "/nature/48193/kites.htm": "48193",
    "/nature/8378973/kites/13927148": "13927148",
    "/video48193/kites": "video48193",
    "/episode/p06frslk/kites": "p06frslk",
    "/videos/watch/9c9de5e8-0a1e-484a-b099-e80766180a6d": "9c9de5e8-0a1e-484a-b099-e80766180a6d",
    "/voddetail/12.html": "12",
    "/index.php/vod/detail/id/12.html": "12",
    "/vodplay/12-3-1.html": "12",
    "/vodplay/12-1-2.html": "12-2",
    "/index.php/vod/play/id/12/sid/1/nid/2.html": "12-2",
    "/#/video/12": "12",
    "/watch?v=dQw4-9WgXcQ&list=PL1&t=4": "dQw4-9WgXcQ",
    "/view.php?viewkey=00009e3779b1&c=k1000&viewtype=basic": "00009e3779b1",
    "/view.php?k=00009e3779b1&c=k1001": "00009e3779b1",
    "/index.php?section=7&id=54623": "54623",
    "/sport/pid6606-replay.html?vid=1357746": "1357746",
    "/media/?mode=play&obj=79446": "79446",
    "/archive/?mode=play&obj=79446&c=k1": "archive.79446",
    "/news/kites-id30135666.html": "id30135666",
    "/?p=12": "12",
    "/movie/12": "movie.12",
    "/show/123/episode/1": "show.123.episode.1",
    "/user/4711/clip-a": "user.4711.clip-a",
    "/2024/05/intro/": "2024.05.intro",
    "/kites-at-dawn/?utm_source=rss&fbclid=x": "kites-at-dawn",
    "/v/kites-at-dawn?zx=81": "kites-at-dawn",
    "/videos/top-10": "videos.top-10",
    "/videos/best-of-2024": "videos.best-of-2024",
    "/album-a/clip.html": "album-a.clip",
    "/album-a/clip/index.html": "album-a.clip",
    "/v/风筝/": host_id("风筝"),
    "/v/%E9%A3%8E%E7%AD%9D": host_id("风筝"),
    "/video/301-kites": "301",
    "/videos/101-kites": "videos.101-kites",
    "/item/301/kites": "item.301",
    "/video/kites-at-dawn/3007": "3007",
    "/video4001/kites": "video4001",
    "/videos/kites-at-dawn-x7Kq2LpZ": "x7Kq2LpZ",
    "/v/kQxZaRtB/kites": "kQxZaRtB",
    "/kites?impression=48193": "kites",
    "/w/kkGMgK9ZtnKfYAgnEtQxbv": "9c9de5e8-0a1e-484a-b099-e80766180a6d",
    "/player.php?reel=a&utm_medium=x": host_id("player&reel=a"),
}
# Each link that the first rule gave a wrong id: that id, and the right one.
CORRECTED = {
    "/video/48193/house-in-90210": ("90210", "48193"),
    "/video/7/house-in-90210": ("90210", "7"),
    "/videos/48193/90210-house": ("90210", "48193"),
    "/movie/12/house-in-90210.html": ("90210", "movie.12"),
    "/kurs/12345/teil-a": ("12345", "kurs.12345.teil-a"),
    "/video/48193/part-iv": ("48193", "video.48193.part-iv"),
}
FILES = {
    "/films/trip/kite.mp4": "films.trip.kite",
    "/films/trip/kite.webm?expires=1&sig=x": "films.trip.kite",
    "/kite.mp4?_=1": "kite",
    "/x/master.m3u8": "x.master",
    "/get.mp4?id=7": host_id("get&id=7"),
    "/stream?id=48193&token=x": "48193",
}
DIFFERENT_VIDEOS = """
    /2024/05/intro /2025/01/intro /2024/05/outro /20240517/intro /20240517/outro /video/2024/intro /video/2024/outro
    /show/123/episode/1 /show/124/episode/1 /show/123/episode/2 /show/123/trailer/1 /show/48193/1 /show/48193/2
    /show/1/episode/10001 /show/2/episode/10001 /video/48193/part-1 /video/48193/part-2 /video/48193/2 /video/48193/3
    /album-a/clip.html /album-b/clip.html /album-a/1.html /album-b/1.html /album-a/00001.html /album-b/00001.html
    /album-a/IMG_12345.html /album-b/IMG_12345.html /album-a/P1010001.html /album-b/P1010001.html
    /a/VID_20240517_101500.html /a/VID_20240518_101500.html /a/240517-morning /a/240517-evening
    /user/4711/clip-a /user/4711/clip-b /user/471100/clip-a /user/471100/clip-b /album/47112/a /album/47112/b
    /videos/top-10 /videos/worst-10 /videos/10-kites /videos/10-boats /videos/best-of-2024 /videos/worst-of-2024
    /videos/20000-leagues /videos/20000-miles /videos/day1cam2/a /videos/day1cam2/b /a/s01e02 /b/s01e02
    /v/风筝一 /v/风筝二 /v/Kite /v/kite /a/b-c /a-b/c /a.b /a/b /movie/12 /clip/12 /movie.php?id=13 /clip.php?id=13
    /play.php?id=48194&ep=1 /play.php?id=48194&ep=2 /watch/48195?episode=1 /watch/48195?episode=2
    /view.php?album=a&id=1 /view.php?album=b&id=1 /view.php?album=48196&name=a /view.php?album=48196&name=b
    /player.html?reel=a /player.html?reel=b /?kites /?boats /one-slug?v=1a2b3c4d5e /two-slug?v=1a2b3c4d5e
    /vodplay/48197-1-1.html /vodplay/48197-1-2.html /tales/48198-kites-episode-1 /tales/48198-kites-episode-2
    /intro?zx=1a2b3c4d5e /outro?zx=1a2b3c4d5e /a/clip-MVI12345 /b/clip-MVI12345
    /video/HowToFly/intro /video/HowToFly/outro /video/kites-at-sea/2024 /video/boats-at-sea/2024
    /video2024/a /video2024/b
    /v/%B7%E7 /v/%F3%DD /channel/48199-kites/intro /channel/48199-kites/outro /list/48200/intro /list/48200/outro
"""

words = st.text("abcdefghijklmnopqrstuvwxyz风筝é", min_size=3, max_size=8)
slugs = st.lists(words, min_size=2, max_size=4).map("-".join)
paths = st.sampled_from([*LINKS, *DIFFERENT_VIDEOS.split()])


@pytest.mark.parametrize(("link", "expected"), LINKS.items())
def test_a_link_gives_its_pinned_id(link: str, expected: str) -> None:
    assert id_for_link(SITE + link) == first_id_for_link(SITE + link) == expected


@pytest.mark.parametrize(("link", "expected"), CORRECTED.items())
def test_a_correction_keeps_the_first_id_at_hand(link: str, expected: tuple[str, str]) -> None:
    assert (first_id_for_link(SITE + link), id_for_link(SITE + link)) == expected


@pytest.mark.parametrize(
    "link",
    [
        "/video/2024/kites-48193",
        "/video/20240517/kites-48193",
        "/video/7/48193-kites",
        "/video/nature/kites-48193",
        "/album/47112/kites-48193",
        "/video/48193/part-of-the-sky",
        "/video/48193/plan-b",
        "/kites/part-a",
        *DIFFERENT_VIDEOS.split(),
    ],
)
def test_no_correction_touches_an_id_that_was_right(link: str) -> None:
    assert id_for_link(SITE + link) == first_id_for_link(SITE + link)


def settled(cards: dict[str, str]) -> list[Candidate]:
    found = [Candidate(id_for_link(SITE + link), SITE + link, Video(Facts(title))) for link, title in cards.items()]
    return Ids().settled(found)


def test_siblings_that_share_a_key_are_known_by_their_whole_links() -> None:
    cards = settled({"/kurs/12345/wind": "Wind", "/kurs/12345/rain": "Rain"})
    assert [(card.source_id, card.other_ids) for card in cards] == [("kurs.12345.wind", ()), ("kurs.12345.rain", ())]


def test_a_corrected_video_is_seen_under_its_first_id_unless_another_card_had_it() -> None:
    (alone,) = settled({"/video/48193/house-in-90210": "House"})
    assert alone.source_id == "48193" and "90210" in alone.other_ids
    both = settled({"/video/48193/house-in-90210": "House", "/video/48194/flat-in-90210": "Flat"})
    assert [(card.source_id, "90210" in card.other_ids) for card in both] == [("48193", False), ("48194", False)]


@pytest.mark.parametrize(("link", "expected"), FILES.items())
def test_a_file_gives_its_pinned_id(link: str, expected: str) -> None:
    assert id_for_file(SITE + link) == expected


def test_an_episode_adds_its_key() -> None:
    assert episode_id("48193", "2") == "48193-2"
    assert episode_id("48193", "花絮") == host_id("48193-花絮")


def test_different_videos_never_share_an_id() -> None:
    found = [(link, id_for_link(SITE + link)) for link in DIFFERENT_VIDEOS.split()]
    assert [(a, b) for (a, first), (b, second) in combinations(found, 2) if first == second] == []


def test_the_documented_examples_are_right() -> None:
    text = (Path(__file__).parents[2] / "docs" / "ids.md").read_text(encoding="utf-8")
    examples = re.findall(r"\| `(/\S*)` \| `(\S+)` \|", text)
    assert len(examples) > 10
    assert [(link, (id_for_file if ".mp4" in link else id_for_link)(SITE + link)) for link, _ in examples] == examples


@seeded
@given(st.text())
def test_any_text_gives_an_id_that_the_host_keeps(text: str) -> None:
    for found in (id_for_link(text), id_for_link(f"{SITE}/{text}"), id_for_file(f"{SITE}/{text}.mp4")):
        assert host_id(found) == found


@seeded
@given(paths, st.sampled_from(["http://localhost:8080", "https://www.moved.test"]))
def test_the_host_does_not_count(path: str, origin: str) -> None:
    assert id_for_link(origin + path) == id_for_link(SITE + path)


@seeded
@given(paths, st.sampled_from(["utm_campaign", "fbclid", "gclid", "ref", "from", "spm", "PHPSESSID"]), st.uuids())
def test_tracking_does_not_count(path: str, name: str, value: object) -> None:
    path = path.partition("#t")[0]
    if "?" not in path or "=" in path:
        assert id_for_link(f"{SITE}{path}{'&' if '?' in path else '?'}{name}={value}") == id_for_link(SITE + path)


@seeded
@given(st.sampled_from(["/video/{}/{}", "/videos/{}-{}", "/watch/{1}-{0}.html"]), st.integers(10_001, 10_999), slugs)
def test_a_slug_beside_a_key_does_not_count(template: str, key: int, slug: str) -> None:
    assert id_for_link(SITE + template.format(key, quote(slug))) == str(key)


@seeded
@given(st.lists(st.lists(slugs, min_size=1, max_size=3).map("/".join), min_size=2, max_size=6, unique=True))
def test_different_slugs_give_different_ids(links: list[str]) -> None:
    assert len({id_for_link(f"{SITE}/{link}") for link in links}) == len(links)
    assert len({id_for_file(f"{SITE}/{link}.mp4") for link in links}) == len(links)
