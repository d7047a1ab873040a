"""Videos that play in the listing itself and have no page of their own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.extract import videos_in_element
from xxcrawl.extract.model import Video
from xxcrawl.extract.page import Page
from xxcrawl.listing.elements import HEADINGS, class_words, text_of
from xxcrawl.listing.files import file_candidate
from xxcrawl.listing.model import Candidate
from xxcrawl.listing.regions import Region, Regions
from xxcrawl.text import one_line

MAX_PLAYERS = 5000
_MAX_TITLE_LENGTH = 300


def inline_candidates(page: Page, regions: Regions) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    for block in _blocks(page, regions):
        for video in videos_in_element(block, page)[:1]:
            if video.media:
                candidate = file_candidate(captioned(video, block))
                found.setdefault(candidate.source_id, candidate)
    return list(found.values())


def captioned(video: Video, block: HtmlElement) -> Video:
    """`video` under the heading or caption of its block, or else the heading just before it."""
    if video.facts.title and not video.facts.title_is_guess:
        return video
    within = list(islice(block.iter("*"), 100))
    captions = [
        *(element for element in within if element.tag in HEADINGS),
        *(element for element in within if element.tag == "figcaption" or "title" in class_words(element)),
        *_heading_before(block),
        *(element for element in within if element.tag == "p" and next(element.iterancestors("video"), None) is None),
    ]
    title = next(filter(None, (one_line(text_of(element, _MAX_TITLE_LENGTH)) for element in captions)), "")
    if not title:
        return video
    evidence = {**video.facts.evidence, "title": "the player's caption"}
    return replace(video, facts=replace(video.facts, title=title, title_is_guess=False, evidence=evidence))


def _heading_before(block: HtmlElement) -> Iterator[HtmlElement]:
    for sibling in islice(block.itersiblings("*", preceding=True), 3):
        if sibling.tag in HEADINGS:
            yield sibling
        if sibling.tag in HEADINGS or next(sibling.iter("video"), None) is not None:
            return


def _blocks(page: Page, regions: Regions) -> Iterator[HtmlElement]:
    """For each player, the largest element that holds no other."""
    players = [
        player
        for player in islice(page.tree.iter("video", "video-js"), MAX_PLAYERS)
        if regions.place_of(player).region <= Region.CAROUSEL and not _is_preview(player)
    ]
    held = Counter(ancestor for player in players for ancestor in player.iterancestors())
    for block in players:
        for ancestor in block.iterancestors():
            if block.tag in ("article", "li") or held[ancestor] > 1 or regions.is_frame(ancestor):
                break
            block = ancestor
        yield block


def _is_preview(player: HtmlElement) -> bool:
    is_silent = player.get("muted") is not None or player.get("loop") is not None
    return (is_silent and player.get("controls") is None) or next(player.iterancestors("a"), None) is not None
