"""Videos that play in the listing itself and have no page of their own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from lxml.etree import XPath
from lxml.html import HtmlElement

from xxcrawl.extract import videos_in_element
from xxcrawl.extract.document import Document
from xxcrawl.extract.hidden import may_link_to_media, may_name_media
from xxcrawl.extract.hops import player_frames
from xxcrawl.extract.model import Facts, Video
from xxcrawl.listing.elements import HEADINGS, class_words, link_of, text_of
from xxcrawl.listing.files import file_candidate
from xxcrawl.listing.ids import id_for_link
from xxcrawl.listing.model import Candidate
from xxcrawl.listing.pictures import covers_in
from xxcrawl.listing.regions import Region, Regions
from xxcrawl.parse.page import Page
from xxcrawl.text import one_line

MAX_PLAYERS = 5000
_MAX_STAND_INS = 200
_MAX_TITLE_LENGTH = 300
_MAX_ELEMENTS = 100
_STAND_INS = XPath("//body//*[self::iframe or self::script or not(self::a) and @*[starts-with(name(), 'data-')]]")


def inline_candidates(page: Page, regions: Regions, card_urls: Container[str]) -> list[Candidate]:
    """A player without controls in a card is that card's preview."""
    players = (player for player in islice(page.tree.iter("video", "video-js"), MAX_PLAYERS) if not _is_preview(player))
    blocks = _blocks(players, regions)
    own = (block for player, block in blocks if "controls" in player.attrib or not _is_card(block, page, card_urls))
    return _distinct(_played_in(block, page) for block in own)


def scripted_candidates(page: Page, regions: Regions, card_urls: Container[str]) -> list[Candidate]:
    """Frames, and boxes that a script makes players of. Without captions of their own, they are mirrors."""
    stand_ins = list(islice(filter(_may_play, _STAND_INS(page.tree)), _MAX_STAND_INS))
    blocks = [block for _, block in _blocks(stand_ins, regions) if not _is_card(block, page, card_urls)]
    found = _distinct(_played_in(block, page) or _framed_in(block, page) for block in blocks)
    named = [candidate for candidate in found if not candidate.video.facts.title_is_guess]
    return named if len({candidate.video.facts.title for candidate in named}) == len(named) else []


def captioned(video: Video, block: HtmlElement) -> Video:
    """`video` under the heading or caption of its block, or else the heading just before it."""
    if video.facts.title and not video.facts.title_is_guess:
        return video
    within = list(islice(block.iter("*"), _MAX_ELEMENTS))
    captions = (
        *(_text(element) for element in within if element.tag in HEADINGS),
        *(_text(element) for element in within if element.tag == "figcaption" or "title" in class_words(element)),
        heading_before(block),
        *(_text(e) for e in within if e.tag == "p" and next(e.iterancestors("video"), None) is None),
        *(one_line(element.get("alt", "")) for element in within if element.tag == "img"),
        "" if next(block.iter("video", "script", "iframe"), None) is not None else _text(block),
    )
    title = next(filter(None, captions), "")
    return replace(video, facts=titled(video.facts, title, "the player's caption")) if title else video


def titled(facts: Facts, title: str, evidence: str) -> Facts:
    return replace(facts, title=title, title_is_guess=False, evidence={**facts.evidence, "title": evidence})


def heading_before(block: HtmlElement) -> str:
    for sibling in islice(block.itersiblings("*", preceding=True), 3):
        if sibling.tag in HEADINGS or sibling.tag == "dt":
            return _text(sibling)
        if next(sibling.iter("video", "iframe"), None) is not None:
            break
    return ""


def _text(element: HtmlElement) -> str:
    return one_line(text_of(element, _MAX_TITLE_LENGTH))


def _played_in(block: HtmlElement, page: Page) -> Candidate | None:
    video = next(iter(videos_in_element(block, page)), None)
    if video is None:
        return None
    covers = video.covers or tuple(covers_in(islice(block.iter("img"), 1), page))
    return file_candidate(captioned(replace(video, covers=covers), block))


def _framed_in(block: HtmlElement, page: Page) -> Candidate | None:
    url = next(iter(player_frames(Document(page, block))), "")
    video = captioned(Video(), block) if url else Video()
    return Candidate(id_for_link(url), url, video) if video.facts.title else None


def _distinct(candidates: Iterable[Candidate | None]) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    for candidate in filter(None, candidates):
        found.setdefault(candidate.source_id, candidate)
    return list(found.values())


def _blocks(players: Iterable[HtmlElement], regions: Regions) -> Iterator[tuple[HtmlElement, HtmlElement]]:
    """Each player, with the largest element that holds no other."""
    shown = [player for player in players if regions.place_of(player).region <= Region.CAROUSEL]
    held = Counter(ancestor for player in shown for ancestor in player.iterancestors())
    for player in shown:
        block = player
        for ancestor in player.iterancestors():
            if block.tag in ("article", "li") or held[ancestor] > 1 or regions.is_frame(ancestor):
                break
            block = ancestor
        yield player, block


def _is_card(block: HtmlElement, page: Page, card_urls: Container[str]) -> bool:
    return any(link_of(link, page) in card_urls for link in islice(block.iter("a"), _MAX_ELEMENTS))


def _may_play(element: HtmlElement) -> bool:
    if element.tag == "script":
        return may_link_to_media(element.text or "")
    return element.tag == "iframe" or may_name_media(" ".join(element.values()))


def _is_preview(player: HtmlElement) -> bool:
    is_silent = player.get("muted") is not None or player.get("loop") is not None
    return (is_silent and player.get("controls") is None) or next(player.iterancestors("a"), None) is not None
