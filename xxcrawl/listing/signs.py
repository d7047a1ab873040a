"""What a card shows of the thing behind it: a video, an album or a photo."""

from __future__ import annotations

import re

from xxcrawl.extract.words import word_set
from xxcrawl.listing.cards import Card
from xxcrawl.listing.elements import HEADINGS, text_of
from xxcrawl.listing.shapes import Nature
from xxcrawl.parse.address import Address, words_of

_PLAY_MARKS = word_set("play video duration vod vodlist episode")
_ALBUM_MARKS = word_set("album playlist folder")
_PHOTO_MARKS = word_set("image photo")
_ADVERT_BADGES = word_set("ad advertisement sponsored promoted anzeige publicité 广告 廣告")
_LONGEST_MENU_ENTRY = 15  # in bytes, as a Chinese letter says about as much as three others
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


def is_subfolder(card: Card, here: Address) -> bool:
    there = card.link.address
    return card.link.url.endswith(("/", "/index.html")) and bool(there.segments) and there.segments[:-1] == here.folder


def is_album_folder(card: Card, here: Address) -> bool:
    """A gallery's album. Its page may play its videos, so a trial would take it for one of them."""
    if not (is_subfolder(card, here) and card.is_pictured):
        return False
    return any("album" in words_of(element.get("class", "")) for element in card.elements)


def is_labelled_advert(card: Card) -> bool:
    """An advert in a grid has the cards' markup, and only a badge to tell it by."""
    badges = (element.text for element in card.elements if element.tag != "a" and element.tag not in HEADINGS)
    found = _ADVERT_BADGES.intersection(text.strip().lower() for text in badges if text and len(text) < 80)
    # On a video's card, "AD" stands for audio description.
    return bool(found - {"ad"} if card.link.shape.nature is Nature.VIDEO else found)


def is_in_prose(card: Card) -> bool:
    link = card.links[0].place.element
    parent = link.getparent()
    return parent is not None and parent.tag == "p" and len(f"{parent.text or ''}{link.tail or ''}".strip()) > 20


def reads_like_menu(card: Card) -> bool:
    worded = card.blocks[0] if card.is_pictured else card.link.place
    return not card.link.shape.has_key and len(text_of(worded.element, 40).encode()) <= _LONGEST_MENU_ENTRY


def without_photos(cards: list[Card]) -> list[Card]:
    """A gallery shows photos and videos alike, and tells them apart by a class."""
    marks = list(map(_own_marks, cards))
    if not any("video" in words and _PHOTO_MARKS.isdisjoint(words) for words in marks):
        return cards
    return [c for c, words in zip(cards, marks, strict=True) if _PHOTO_MARKS.isdisjoint(words) or has_play_mark(c)]


def _own_marks(card: Card) -> tuple[str, ...]:
    return words_of(card.blocks[0].element.get("class", ""))
