"""Cards, read into candidates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lxml.html import HtmlElement

from xxcrawl.extract import videos_in_element
from xxcrawl.extract.model import Cover, Video
from xxcrawl.extract.page import Page
from xxcrawl.listing.captions import facts_of
from xxcrawl.listing.cards import Card, card_in
from xxcrawl.listing.episodes import with_episodes
from xxcrawl.listing.files import file_candidate, format_rank, media_at
from xxcrawl.listing.inline import captioned
from xxcrawl.listing.model import Candidate
from xxcrawl.listing.pictures import covers_in

_MAX_COVERS = 3


def candidates_of(cards: Sequence[Card], page: Page) -> list[Candidate]:
    covers = _own_covers([covers_in(card.elements, page) for card in cards])
    return [
        candidate
        for card, facts, pictures in zip(cards, facts_of(cards), covers, strict=True)
        for candidate in _candidates(card, Video(facts, covers=pictures), page)
    ]


def candidate_in_element(element: HtmlElement, page: Page) -> Candidate | None:
    """The video that one card offers, by a link or a player."""
    if card := card_in(element, page):
        return candidates_of([card], page)[0]
    playing = [video for video in videos_in_element(element, page) if video.media]
    return file_candidate(captioned(playing[0], element)) if playing else None


def _own_covers(pictures: list[list[Cover]]) -> list[tuple[Cover, ...]]:
    """A picture that several cards share, such as a badge or a series' poster, comes last and is a guess."""
    uses = Counter(cover.url for covers in pictures for cover in covers)
    marked = ([replace(c, is_guess=True) if uses[c.url] > 1 else c for c in covers] for covers in pictures)
    return [tuple(sorted(covers, key=lambda cover: cover.is_guess)[:_MAX_COVERS]) for covers in marked]


def _candidates(card: Card, shown: Video, page: Page) -> list[Candidate]:
    if card.link.is_file:
        linked = (media_at(url, "a link to the file") for url in dict.fromkeys(link.url for link in card.links))
        return [file_candidate(replace(shown, media=tuple(sorted(linked, key=format_rank))))]
    return with_episodes(Candidate(card.link.source_id, card.link.url, shown), players_in(card, page))


def players_in(card: Card, page: Page) -> list[Video]:
    """A card's player is the full video only if it has controls and stands outside the links."""
    has_player = any(
        (element.tag == "video-js" or (element.tag == "video" and element.get("controls") is not None))
        and next(element.iterancestors("a"), None) is None
        for element in card.elements
    )
    blocks = card.blocks if has_player else ()
    return [video for block in blocks for video in videos_in_element(block.element, page) if video.media]
