"""schema.org's VideoObject, as JSON-LD and as microdata."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.hints import Doubt
from xxcrawl.parse.elements import text_of
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.page import Page
from xxcrawl.parse.scripts import code_as_data
from xxcrawl.read.clip import Clip, Prominence
from xxcrawl.read.copies import Copy, offered_copy, pixels
from xxcrawl.read.dataclips import looks_like_a_page
from xxcrawl.read.records import covers_in, facts_in, plain_fields

MAX_NODES = 10_000
MAX_ITEMS = 100  # of a list, and of a page's VideoObjects
MAX_PROPERTIES = 2000  # elements looked at in one microdata item
TYPE_NAMES = ("VideoObject", "videoObject")
_DOUBT_UNDER = {
    **dict.fromkeys(("itemListElement", "relatedLink", "isRelatedTo", "step", "recipeInstructions"), Doubt.RELATED),
    "trailer": Doubt.PREVIEW,
    "audio": Doubt.AUDIO,
}

Record = dict[str, Any]


def is_json_ld(element: HtmlElement) -> bool:
    return element.tag == "script" and "ld+json" in element.get("type", "")


def declared_in(element: HtmlElement, page: Page) -> list[Clip]:
    """JSON-LD is read as JavaScript, which forgives the comments and trailing commas that it often has."""
    if any(name.endswith(TYPE_NAMES) for name in element.get("itemtype", "").split()):
        return [_declared(_properties(element), page, "microdata", None)]
    if not is_json_ld(element) or not any(name in (element.text or "") for name in TYPE_NAMES):
        return []
    records = list(_records(code_as_data(element.text or "")))
    by_id = {name: record for record, _ in records if isinstance(name := record.get("@id"), str) and len(record) > 1}
    videos = ((record, doubt) for record, doubt in records if _is_video_object(record))
    return [_declared(_linked(record, by_id), page, "JSON-LD", doubt) for record, doubt in islice(videos, MAX_ITEMS)]


def _records(data: Any) -> Iterator[tuple[Record, Doubt | None]]:
    """Each with the doubt that its place casts on it, in the order written."""
    waiting: list[tuple[Any, Doubt | None]] = [(data, None)]
    for _ in range(MAX_NODES):
        if not waiting:
            return
        value, doubt = waiting.pop()
        if isinstance(value, dict):
            yield value, doubt
            fields = [] if _is_video_object(value) else list(islice(value.items(), MAX_ITEMS))
            waiting += [(inner, doubt or _DOUBT_UNDER.get(key)) for key, inner in reversed(fields)]
        elif isinstance(value, list):
            waiting += [(item, doubt) for item in reversed(value[:MAX_ITEMS])]


def _is_video_object(record: Record) -> bool:
    return any(isinstance(name, str) and name.endswith(TYPE_NAMES) for name in _many(record.get("@type")))


def _linked(record: Record, by_id: dict[str, Record]) -> Record:
    """With each `{"@id": …}` replaced by the node of that name."""

    def node(value: Any) -> Any:
        name = value.get("@id") if isinstance(value, dict) and len(value) == 1 else None
        return by_id.get(name, value) if isinstance(name, str) else value

    return {key: list(map(node, _many(v))) if isinstance(v, list) else node(v) for key, v in record.items()}


def _declared(record: Record, page: Page, evidence: str, doubt: Doubt | None) -> Clip:
    fields = plain_fields(record)
    inner = (holder for key in ("encoding", "encodings", "associatedMedia") for holder in _many(record.get(key)))
    holders = (record, *(holder for holder in inner if isinstance(holder, dict)))
    addresses = [record.get("url"), record.get("@id"), record.get("mainEntityOfPage")]
    players = [link for key in ("embedUrl", "embedURL") for link in _many(record.get(key)) if isinstance(link, str)]
    return Clip(
        Prominence.DECLARED,
        [copy for holder in holders for copy in _copies(holder, page, evidence, is_encoding=holder is not record)],
        facts_in({**fields, "title": record.get("name")}, evidence),
        covers_in(fields, page, evidence),
        doubt=doubt,
        names=[address for address in addresses if isinstance(address, str)],
        players=[link for link in players if not is_media_url(link)],
    )


def _copies(record: Record, page: Page, evidence: str, is_encoding: bool) -> Iterator[Copy]:
    """`contentUrl` is a file unless it looks like a page; `url` and `embedUrl` only if they look like files."""
    stated_type = value if isinstance(value := record.get("encodingFormat"), str) else ""
    pages = (record.get("url"), record.get("embedUrl"))
    for key in ("contentUrl", "contentURL", "url", "embedUrl", "embedURL"):
        for link in (link for link in _many(record.get(key)) if isinstance(link, str)):
            is_content, is_page = key.startswith("content"), looks_like_a_page(link)
            is_named_file = is_media_url(link) and (is_content or not is_page)
            if is_named_file or (is_content and not is_page and link not in pages):
                for copy in offered_copy(page, link, f"{evidence} {key}", stated_type):
                    copy.stated_height = pixels(record.get("height")) if is_encoding else None
                    yield copy


def _many(value: Any) -> list[Any]:
    return value[:MAX_ITEMS] if isinstance(value, list) else [value]


def _properties(scope: HtmlElement) -> Record:
    """The item's own properties. An item inside it, such as its author, is given by its name or address."""
    record: Record = {}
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
