"""Links straight to a file."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.extract.document import Document, text_of
from xxcrawl.extract.files import look_like_copies
from xxcrawl.extract.hidden import may_name_media
from xxcrawl.extract.sighting import Sighting, Standing, file_at
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.extract.words import PREVIEW, role_of
from xxcrawl.parse.filekinds import file_name, is_media_url, is_playlist_url

MAX_LINKS = 500


def file_links(document: Document) -> Iterator[Sighting]:
    """Links that all differ in a stated quality or in format are one video's downloads."""
    links = islice(filter(_leads_to_a_file, document.tags("a")), MAX_LINKS)
    found = [seen for link in links if (seen := _linked(link, document)).files]
    files = [file for seen in found if not seen.doubt for file in seen.files]
    if len(files) > 1 and all(file.grade for file in files) and look_like_copies(files):
        yield Sighting(Standing.LINK, files)
    yield from found


def head_links(document: Document) -> Iterator[Sighting]:
    """<link rel="video_src">, and a playlist that the page preloads. A preloaded file is as a rule decoration."""
    for link in document.tags("link"):
        relation, href = link.get("rel"), link.get("href", "")
        if (relation == "video_src" and is_media_url(href)) or (relation == "preload" and is_playlist_url(href)):
            yield Sighting(Standing.DATA, file_at(document.page, href, f"rel={relation}"))


def _leads_to_a_file(link: HtmlElement) -> bool:
    href, stated_type = link.get("href", ""), link.get("type", "")
    if not stated_type and not may_name_media(href):
        return False
    # A wiki's "File:Kite.webm" and a repository's "/blob/…/kite.mp4" are pages about a file.
    is_about_a_file = ":" in file_name(href) or "/blob/" in href
    return is_media_url(href, stated_type) and not is_about_a_file


def _linked(link: HtmlElement, document: Document) -> Sighting:
    label = text_of(link)
    files = file_at(document.page, link.get("href", ""), "link", link.get("type", ""), label)
    doubt = doubt_about(link, document, is_player=True) or (PREVIEW if _offers_a_trailer(label, document) else "")
    return Sighting(Standing.LINK, files, doubt=doubt, series="links")


def _offers_a_trailer(label: str, document: Document) -> bool:
    """Unless the page is about one."""
    if len(label) > 20 or role_of(label) != PREVIEW:
        return False
    return all(role_of(text_of(tag)) != PREVIEW for tag in document.tags("title")[:1] + document.tags("h1")[:1])
