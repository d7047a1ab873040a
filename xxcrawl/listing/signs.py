"""What a card shows of the thing behind it: a video, an album or a photo."""

from __future__ import annotations

import re

from xxcrawl.extract.words import word_set
from xxcrawl.listing.address import words_of
from xxcrawl.listing.cards import Card
from xxcrawl.listing.elements import text_of

_PLAY_MARKS = word_set("play video duration vod vodlist episode")
_ALBUM_MARKS = word_set("album playlist folder")
_PHOTO_MARKS = word_set("image photo")
_COUNT_OF_VIDEOS = re.compile(r"\b\d{1,6} ?(?:videos|vidéos|clips|episodes|épisodes|items|个视频)", re.IGNORECASE)


def has_play_mark(card: Card) -> bool:
    return any(
        element.tag == "video" or not _PLAY_MARKS.isdisjoint(words_of(element.get("class", "")))
        for element in card.elements
    )


def shows_album(card: Card) -> bool:
    if not _ALBUM_MARKS.isdisjoint(_own_marks(card)):
        return True
    return bool(_COUNT_OF_VIDEOS.search(text_of(card.blocks[0].element, 300)))


def is_in_prose(card: Card) -> bool:
    link = card.links[0].place.element
    parent = link.getparent()
    return parent is not None and parent.tag == "p" and len(f"{parent.text or ''}{link.tail or ''}".strip()) > 20


def without_photos(cards: list[Card]) -> list[Card]:
    """A gallery shows photos and videos alike, and tells them apart by a class."""
    marks = list(map(_own_marks, cards))
    if not any("video" in words and _PHOTO_MARKS.isdisjoint(words) for words in marks):
        return cards
    return [c for c, words in zip(cards, marks, strict=True) if _PHOTO_MARKS.isdisjoint(words) or has_play_mark(c)]


def _own_marks(card: Card) -> tuple[str, ...]:
    return words_of(card.blocks[0].element.get("class", ""))
