"""Open Graph and Twitter cards."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from xxcrawl.extract.document import Document
from xxcrawl.extract.hidden import looks_like_a_page
from xxcrawl.extract.sighting import Sighting, Standing, file_at
from xxcrawl.parse.filekinds import Kind, kind_of

MAX_CARD_VIDEOS = 20

_LINK_NAMES = ("og:video", "og:video:url", "og:video:secure_url", "twitter:player:stream")
_TYPE_NAMES = ("og:video:type", "twitter:player:stream:content_type")


@dataclass
class CardVideo:
    name: str
    link: str
    type: str = ""

    @property
    def is_player(self) -> bool:
        """Its name outweighs its stated type, which sites often get wrong."""
        if (by_name := kind_of(self.link)) is not Kind.UNKNOWN:
            return by_name is Kind.PAGE
        return kind_of(self.link, self.type) in (Kind.PAGE, Kind.UNKNOWN) or looks_like_a_page(self.link)


def social_cards(document: Document) -> Iterator[Sighting]:
    """og:video and twitter:player:stream, unless they are players."""
    for video in card_videos(document):
        stated_type = "" if kind_of("", video.type) is Kind.PAGE else video.type
        if not video.is_player:
            yield Sighting(Standing.CARD, file_at(document.page, video.link, video.name, stated_type))


def card_videos(document: Document) -> list[CardVideo]:
    """A type belongs to the links before it that have none."""
    videos: list[CardVideo] = []
    for name, value in document.metas:
        if name in _LINK_NAMES and len(videos) < MAX_CARD_VIDEOS:
            videos.append(CardVideo(name, value))
        elif name in _TYPE_NAMES:
            for video in videos:
                video.type = video.type or value
    return videos
