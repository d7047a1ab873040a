"""XML, parsed with no DTD, no entities and no network, and read without regard to namespaces."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from typing import Any

from lxml.etree import _Element as Element
from lxml.html import defs

from xxcrawl.language import tr
from xxcrawl.parse.cuts import Cuts
from xxcrawl.parse.parsers import parsed_xml
from xxcrawl.parse.scripts import code_as_data
from xxcrawl.text import one_line

_FIRST_TAG = re.compile(r"<(?:[\w.-]{1,40}:)?([A-Za-z][\w.-]{0,40})[\s>/]")
_COMMENT_OR_TAG = re.compile(rf"<!--|{_FIRST_TAG.pattern}")
_MAX_PROLOGUE = 20_000
_MAX_DEPTH = 20
_HTML_TAGS = defs.tags | {"main", "picture", "template", "video-js", "svg"}
_MAX_BROKEN_LENGTH = 8 << 20
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});)")

__all__ = ["Element", "Fields", "as_data", "name_of", "xml_root"]


def xml_root(text: str, cuts: Cuts) -> Element | None:
    """The root of a document that is XML, and no web page."""
    start = 0
    while (found := _COMMENT_OR_TAG.search(text, start, _MAX_PROLOGUE)) and not found[1]:
        start = text.find("-->", found.end(), _MAX_PROLOGUE) % (_MAX_PROLOGUE + 1)
    if not found or found[1].lower() == "html" or not text.lstrip().startswith("<"):
        return None
    is_declared = "<?xml" in text[: found.start()]
    if not is_declared and (found[1].lower() in _HTML_TAGS or not text.rstrip().endswith(f"{found[1]}>")):
        return None
    # Starting at the root leaves out the DTD, so no entity is ever defined.
    document = text[found.start() :]
    if (root := parsed_xml(document, False, cuts)) is not None:
        return root
    if len(document) > _MAX_BROKEN_LENGTH:
        cuts.note(_MAX_BROKEN_LENGTH, tr("characters of XML that is not well-formed"))
    return parsed_xml(_with_ampersands_escaped(document[:_MAX_BROKEN_LENGTH]), True, cuts)


def as_data(element: Element, depth: int = 0) -> Any:
    """An element as a record of its attributes and children, or as its text if it has neither."""
    text: Any = (element.text or "").strip()
    if text and element.tag == "script":
        text = code_as_data(text)
    by_name: dict[str, list[Any]] = {}
    for child in element.iterchildren("*") if depth < _MAX_DEPTH else ():
        by_name.setdefault(name_of(child), []).append(as_data(child, depth + 1))
    if not by_name and not element.attrib:
        return text
    attributes = {name.rpartition("}")[2]: value for name, value in element.items()}
    children = {name: found if found[1:] else found[0] for name, found in by_name.items()}
    return {**attributes, **children, **({"text": text} if text else {})}


def _with_ampersands_escaped(document: str) -> str:
    """Feeds are often written like HTML. Recovery alone would drop `&b` from `?a=1&b=2`."""
    first, *sections = document.split("<![CDATA[")
    parts = (section.partition("]]>") for section in sections)
    mended = (data + end + _BARE_AMPERSAND.sub("&amp;", rest) for data, end, rest in parts)
    return "<![CDATA[".join((_BARE_AMPERSAND.sub("&amp;", first), *mended))


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


class Fields:
    """An element's children by their local names. The children of a wrapper count as its own."""

    def __init__(self, element: Element, wrappers: tuple[str, ...] = ()) -> None:
        self.element = element
        self._children: dict[str, list[Element]] = defaultdict(list)
        pending = list(element.iterchildren("*"))
        for child in pending:
            name = name_of(child)
            self._children[name].append(child)
            if name in wrappers:
                pending.extend(child.iterchildren("*"))

    def all(self, *names: str) -> list[Element]:
        return [child for name in names for child in self._children.get(name, ())]

    def raw(self, *names: str) -> str:
        """The first text under any of these names."""
        return next((text for child in self.all(*names) if (text := (child.text or "").strip())), "")

    def line(self, *names: str) -> str:
        """The same for people to read: many feeds escape their titles twice."""
        return one_line(html.unescape(self.raw(*names)))
