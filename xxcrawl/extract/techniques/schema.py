"""schema.org's VideoObject, as JSON-LD and as microdata."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.extract import words
from xxcrawl.extract.document import Document, text_of
from xxcrawl.extract.files import File
from xxcrawl.extract.hidden import looks_like_a_page
from xxcrawl.extract.records import covers_in, facts_in, plain_fields
from xxcrawl.extract.sighting import Sighting, Standing, file_at
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.jsreader import ScriptReader
from xxcrawl.parse.page import Page
from xxcrawl.parse.scripts import MAX_SCRIPT_LENGTH, scripts_in

MAX_NODES = 10_000
MAX_ITEMS = 100  # of a list, and of a page's VideoObjects
MAX_PROPERTIES = 2000  # elements looked at in one microdata item

_TYPE_NAMES = ("VideoObject", "videoObject")
_DOUBT_UNDER = {
    **dict.fromkeys(("itemListElement", "relatedLink", "isRelatedTo", "step", "recipeInstructions"), words.RELATED),
    "trailer": words.PREVIEW,
    "audio": words.AUDIO,
}


def json_ld(document: Document) -> Iterator[Sighting]:
    """Read as JavaScript, which forgives the comments and trailing commas that these blocks often have."""
    blocks = (script.text or "" for script in scripts_in(document.root) if "ld+json" in script.get("type", ""))
    reader = ScriptReader()
    sources = (block[:MAX_SCRIPT_LENGTH] for block in blocks if any(name in block for name in _TYPE_NAMES))
    values = [value for source in sources for _, value in reader.read(source) if isinstance(value, (dict, list))]
    for record, doubt in islice(_video_objects(values), MAX_ITEMS):
        yield _declared(record, document.page, "JSON-LD", doubt)


def microdata(document: Document) -> Iterator[Sighting]:
    if "VideoObject" in document.page.text:
        scopes = (element for element in document.elements if element.get("itemtype", "").endswith("VideoObject"))
        for scope in islice(scopes, MAX_ITEMS):
            doubt = doubt_about(scope, document, is_player=True)
            yield _declared(_properties(scope), document.page, "microdata", doubt)


def _video_objects(values: list[Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each with the doubt that its place casts on it, in the order written."""
    waiting: list[tuple[Any, str]] = [(values, "")]
    for _ in range(MAX_NODES):
        if not waiting:
            return
        value, doubt = waiting.pop()
        if isinstance(value, dict) and _is_video_object(value):
            yield value, doubt
        elif isinstance(value, dict):
            fields = list(islice(value.items(), MAX_ITEMS))
            waiting += [(inner, doubt or _DOUBT_UNDER.get(key, "")) for key, inner in reversed(fields)]
        elif isinstance(value, list):
            waiting += [(item, doubt) for item in reversed(value[:MAX_ITEMS])]


def _is_video_object(record: dict[str, Any]) -> bool:
    return any(isinstance(name, str) and name.endswith(_TYPE_NAMES) for name in _many(record.get("@type")))


def _declared(record: dict[str, Any], page: Page, evidence: str, doubt: str) -> Sighting:
    fields = plain_fields(record)
    encodings = [inner for inner in _many(record.get("encoding")) if isinstance(inner, dict)]
    files = [file for holder in (record, *encodings) for file in _files(holder, page, evidence)]
    addresses = [record.get("url"), record.get("@id"), record.get("mainEntityOfPage")]
    players = [link for key in ("embedUrl", "embedURL") for link in _many(record.get(key)) if isinstance(link, str)]
    return Sighting(
        Standing.DECLARED,
        files,
        facts_in({**fields, "title": record.get("name")}, evidence),
        covers_in(fields, page, evidence),
        doubt=doubt,
        names=[address for address in addresses if isinstance(address, str)],
        players=[link for link in players if not is_media_url(link)],
    )


def _files(record: dict[str, Any], page: Page, evidence: str) -> Iterator[File]:
    """`contentUrl` is a file unless it looks like a page; `url` and `embedUrl` only if they look like files."""
    stated_type = value if isinstance(value := record.get("encodingFormat"), str) else ""
    pages = (record.get("url"), record.get("embedUrl"))
    for key in ("contentUrl", "contentURL", "url", "embedUrl", "embedURL"):
        for link in _many(record.get(key)):
            if not isinstance(link, str):
                continue
            is_content, is_page = key.startswith("content"), looks_like_a_page(link)
            is_named_file = is_media_url(link) and (is_content or not is_page)
            if is_named_file or (is_content and not is_page and link not in pages):
                yield from file_at(page, link, f"{evidence} {key}", stated_type)


def _many(value: Any) -> list[Any]:
    return value[:MAX_ITEMS] if isinstance(value, list) else [value]


def _properties(scope: HtmlElement) -> dict[str, Any]:
    """The item's own properties. An item inside it, such as its author, is given by its name or address."""
    record: dict[str, Any] = {}
    for element in islice(scope.iterdescendants("*"), MAX_PROPERTIES):
        if not (names := element.get("itemprop", "").split()) or "itemscope" in element.attrib:
            continue
        owner = next((outer for outer in element.iterancestors() if "itemscope" in outer.attrib), scope)
        if owner is not scope:
            names = owner.get("itemprop", "").split() if names[0] in ("name", "contentUrl") else []
        for name in names[:3]:
            if name not in record and (owner is scope or name in ("author", "creator", "thumbnail")):
                stated = map(element.get, ("content", "src", "href", "datetime"))
                record[name] = next(filter(None, stated), "") or text_of(element)
    return record
