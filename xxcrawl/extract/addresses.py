"""The addresses that a page's scripts, attributes and download links name for its player."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from xxcrawl.extract.document import SHORT_SCRIPT_LENGTH, Document, text_of
from xxcrawl.extract.files import MAX_URL_LENGTH, grade_of
from xxcrawl.extract.hidden import reveal
from xxcrawl.extract.identity import Identity
from xxcrawl.extract.model import Hop
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.extract.words import PLAYER_WORDS, VIDEO_WORDS, role_of, word_set, words_in
from xxcrawl.parse.filekinds import Kind, extension, kind_of
from xxcrawl.parse.scripts import walk

MAX_NAMED_VALUES = 5000
MAX_LINKS = 3000

_DATA_ADDRESS = re.compile(r"\.(?:json|xml)\b|/api/|/ajax/|json$", re.IGNORECASE)
_EMBED_ADDRESS = re.compile(r"/(?:e|embed|player)[/.?-]")
_DATA_WORDS = VIDEO_WORDS | {"source", "sources", "media", "playlist", "clip", "clips", "streams"}
# Asking for one of these would tell nothing, and might count as the visitor's act.
_NOT_DATA_WORDS = word_set(
    "view views like likes dislike vote rate rating comment comments stats log track count hit hits list search "
    "add save delete remove report follow subscribe fav favorite favourite history login logout share cart ping"
)
_REQUESTS = word_set("fetch get getjson json ajax open axios")
_SETTINGS_WORDS = word_set("config cfg settings manifest endpoint api")
_DOWNLOAD = re.compile(r"download|下载|下載", re.IGNORECASE)


def named_addresses(document: Document) -> list[Hop]:
    """Those named for a video first. Any request may be the one that fills a player which stands empty."""
    waits_for_file = any(not tag.get("src") for tag in document.tags("video"))
    waits_for_page = any(not tag.get("src") for tag in document.tags("iframe"))
    likely, possible = [], []
    for name, link in islice(_named_strings(document), MAX_NAMED_VALUES):
        if not (link := reveal(link)).startswith(("http", "/")) or link.endswith(("=", "/api/")) or "{" in link:
            continue
        names, address = words_in(name), words_in(link.partition("//")[2].partition("/")[2] or link)
        if not names or role_of(name) or role_of(" ".join(address)) or not _NOT_DATA_WORDS.isdisjoint(address):
            continue
        data = Hop(link, f"data address in {name[-40:]}", is_data=True)
        player = Hop(link, f"player address in {name[-40:]}")
        may_be_data = kind_of(link) is Kind.UNKNOWN or extension(link) in ("json", "xml")
        is_asked_for = not _REQUESTS.isdisjoint(names[-2:])
        is_setting = names[-1] in _SETTINGS_WORDS and not PLAYER_WORDS.isdisjoint(names)
        if not _DATA_WORDS.isdisjoint(names + address) and (is_asked_for or is_setting or _DATA_ADDRESS.search(link)):
            likely += [data] * may_be_data
        elif not {"embed", "iframe"}.isdisjoint(names) and names[-1] in ("url", "src", "embed", "iframe"):
            likely.append(player)
        elif is_asked_for and waits_for_file and may_be_data:
            possible.append(data)
        elif _EMBED_ADDRESS.search(link) or (waits_for_page and names[-1] == "src"):
            possible.append(player)
    return [*likely, *_downloads(document), *_own_scripts(document), *possible[:2]]


def _downloads(document: Document) -> list[Hop]:
    """The best of the links that state a quality, and lead to the file by a redirect."""
    labelled = ((link, text_of(link)) for link in document.tags("a")[:MAX_LINKS] if len(link) <= 3)
    offers = [
        (grade_of(label) or 0, link.get("href", ""))
        for link, label in labelled
        if len(label) < 40 and _DOWNLOAD.search(f"{label} {link.get('href', '')[:200]}")
        if (grade_of(label) or not {"mp4", "video"}.isdisjoint(words_in(label))) and not doubt_about(link, document)
    ]
    return [Hop(max(offers)[1], "download link", is_data=True)] if offers else []


def _own_scripts(document: Document) -> list[Hop]:
    """A script with the video's key in its address is written for that video."""
    page = Identity(document.page.url)
    links = (tag.get("src", "")[:2000] for tag in document.tags("script"))
    own = (link for link in links if page.has_key_in(link) and _NOT_DATA_WORDS.isdisjoint(words_in(link)))
    return [Hop(link, "the video's own script", is_data=True) for link in islice(own, 1)]


def _named_strings(document: Document) -> Iterator[tuple[str, str]]:
    for element in document.elements:
        for key, value in element.items():
            is_address = key.startswith("data-") and "/" in value and len(value) < 500
            if is_address and element.tag not in ("a", "img") and not doubt_about(element, document, is_player=True):
                yield f"{element.get('id', '')} {element.get('class', '')[:60]} {key}".strip(), value
    settings = [script.bindings for script in document.scripts if len(script.element.text or "") < SHORT_SCRIPT_LENGTH]
    literals = (*(binding for bindings in settings for binding in bindings), ("reply", document.page.json))
    nodes = ((name, node) for name, literal in literals for node in walk([{"": literal}]))
    for name, node in islice(nodes, MAX_NAMED_VALUES):
        for key, value in node.items() if isinstance(node, dict) else ():
            if isinstance(value, str) and len(value) <= MAX_URL_LENGTH:
                yield f"{name[-60:]}.{key[-60:]}".strip("."), _with_query(value, node) if key == "url" else value


def _with_query(url: str, request: dict[str, Any]) -> str:
    """As `$.ajax({url, data})` and `axios({url, params})` ask for it."""
    fields = request.get("data") or request.get("params")
    if "?" in url or not isinstance(fields, dict) or not all(type(value) in (str, int) for value in fields.values()):
        return url
    return f"{url}?{urlencode(fields, errors='replace')}"
