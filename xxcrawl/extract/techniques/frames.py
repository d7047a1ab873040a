"""A file named in the query of a player's address."""

from __future__ import annotations

from collections.abc import Iterator

from lxml.html import HtmlElement

from xxcrawl.extract.data import DataSearch
from xxcrawl.extract.document import Document
from xxcrawl.extract.hidden import may_name_media, query_fields
from xxcrawl.extract.sighting import Sighting, Standing, file_at
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.page import Page

MAX_FRAMES = 50


def frame_queries(document: Document) -> Iterator[Sighting]:
    """`<iframe src="/player?url=…">`, a frame that is itself a file, and the query of a frame that is being read."""
    for frame, url in frames_in(document):
        doubt = doubt_about(frame, document, is_player=True)
        for seen in _named_by(url, Standing.PLAYER):
            seen.doubt, seen.series = seen.doubt or doubt, "players"
            yield seen
    if document.is_whole:
        yield from _named_by(document.page.url, Standing.DATA)


def frames_in(document: Document) -> Iterator[tuple[HtmlElement, str]]:
    for frame in document.tags("iframe", "frame", "amp-iframe", "embed")[:MAX_FRAMES]:
        links = (frame.get(name, "") for name in ("data-src", "data-lazy-src", "data-litespeed-src", "src"))
        if url := next(filter(None, map(document.page.join, links)), ""):
            yield frame, url


def _named_by(url: str, standing: Standing) -> list[Sighting]:
    frame = Page(url, b"")
    if is_media_url(url):
        return [Sighting(standing, file_at(Page("", b""), url, "frame"))]
    query = url.partition("?")[2] or url.partition("#")[2]
    found = DataSearch(frame, "frame's query").sightings(query_fields(query)) if may_name_media(query) else []
    for seen in found:
        seen.standing = standing
    return found
