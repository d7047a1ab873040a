"""Cards, read into candidates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lxml.html import HtmlElement

from xxcrawl.extract import videos_in_element
from xxcrawl.extract.model import Cover, Facts, Video
from xxcrawl.listing.captions import facts_of
from xxcrawl.listing.cards import Card, cards_in
from xxcrawl.listing.episodes import with_episodes
from xxcrawl.listing.files import file_candidate, is_video_file, listed_file, ranked
from xxcrawl.listing.inline import captioned, heading_before, titled
from xxcrawl.listing.model import Candidate
from xxcrawl.listing.pictures import covers_in
from xxcrawl.parse.page import Page

_MAX_COVERS = 3


def candidates_of(cards: Sequence[Card], page: Page) -> list[Candidate]:
    covers = _own_covers([covers_in(card.elements, page) for card in cards])
    return [
        candidate
        for card, facts, pictures in zip(cards, _under_headings(cards, facts_of(cards)), covers, strict=True)
        for candidate in _candidates(card, Video(facts, covers=pictures), page)
    ]


def candidate_in_element(element: HtmlElement, page: Page) -> Candidate | None:
    """The video that one card offers, by a link or a player."""
    if cards := cards_in(element, page):
        return candidates_of(cards[:1], page)[0]
    playing = videos_in_element(element, page)
    return file_candidate(captioned(playing[0], element)) if playing else None


def _under_headings(cards: Sequence[Card], found: list[Facts]) -> list[Facts]:
    """Where no element wraps a card, its title may be the heading before it."""
    if any(facts.title and not facts.title_is_guess for facts in found):
        return found
    titles = [heading_before(card.blocks[0].element) for card in cards]
    if not all(titles) or len(set(titles)) < len(titles):
        return found
    return [titled(facts, title, "the heading before it") for facts, title in zip(found, titles, strict=True)]


def _own_covers(pictures: list[list[Cover]]) -> list[tuple[Cover, ...]]:
    """A picture that several cards share, such as a badge or a series' poster, comes last and is a guess."""
    uses = Counter(cover.url for covers in pictures for cover in covers)
    marked = ([replace(c, is_guess=True) if uses[c.url] > 1 else c for c in covers] for covers in pictures)
    return [tuple(sorted(covers, key=lambda cover: cover.is_guess)[:_MAX_COVERS]) for covers in marked]


def _candidates(card: Card, shown: Video, page: Page) -> list[Candidate]:
    if card.link.is_file:
        media = ranked(listed_file(link.url, "a link to the file") for link in card.links)
        return [file_candidate(replace(shown, media=media))]
    return with_episodes(Candidate(card.link.source_id, card.link.url, shown), _full_videos_in(card, page))


def _full_videos_in(card: Card, page: Page) -> list[Video]:
    """Those of a player or a download link. Any other file in a card is a hover preview."""
    has_player = any(map(_is_player, card.elements))
    downloads = {page.join(href) for e in card.elements if e.tag == "a" and is_video_file(href := e.get("href", ""))}
    if not (has_player or downloads):
        return []
    videos = [video for block in card.blocks for video in videos_in_element(block.element, page)]
    return videos if has_player else [video for video in videos if video.media[0].url in downloads][:1]


def _is_player(element: HtmlElement) -> bool:
    has_controls = element.tag == "video-js" or (element.tag == "video" and element.get("controls") is not None)
    return has_controls and next(element.iterancestors("a"), None) is None
