"""A link or a player's settings that stand as text: in a hidden element, an XML playlist or a bare reply."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from xxcrawl.extract.data import DataSearch
from xxcrawl.extract.document import Document
from xxcrawl.extract.hidden import may_name_media
from xxcrawl.extract.sighting import Sighting
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.extract.words import SOURCE_WORDS, VIDEO_WORDS, words_in

MAX_TEXTS = 50
MAX_REPLY_LENGTH = 20_000

_HOLDER_WORDS = (VIDEO_WORDS | SOURCE_WORDS | {"location", "config"}) - {"content"}
_CDATA = re.compile(r"<(\w{1,30})[^<>]{0,200}>\s{0,40}<!\[CDATA\[([^\]<>]{1,4000})")


def texts(document: Document) -> Iterator[Sighting]:
    """Prose may quote any link, so the element's name must say that it holds a source."""
    page, search = document.page, DataSearch(document.page, "text")
    if document.is_whole and page.json is None and len(page.body) <= MAX_REPLY_LENGTH:
        if page.text.startswith(("http", "/")) and len(page.text.split()) == 1:
            yield from search.sightings(page.text, "url")
        for name, text in _CDATA.findall(page.text)[:MAX_TEXTS]:
            yield from search.sightings(text, name)
    holders = (
        element
        for element in document.elements
        if (own := element.text) and own.lstrip().startswith(("http", "/", "{", "[")) and may_name_media(own)
        if element.tag not in ("script", "style", "a", "code", "pre")
    )
    for element in islice(holders, MAX_TEXTS):
        name = f"{element.tag!s} {element.get('id', '')} {element.get('class', '')}"
        if element.tag == "textarea" or not _HOLDER_WORDS.isdisjoint(words_in(name)):
            for seen in search.sightings(element.text, name):
                seen.doubt = seen.doubt or doubt_about(element, document)
                yield seen
