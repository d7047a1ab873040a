"""The parts of a page, or of one element in it, that several techniques share."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from lxml.html import Element, HtmlElement

from xxcrawl.extract.hidden import has_player_markup, may_link_to_media, may_name_media, reveal
from xxcrawl.parse.jsreader import Binding, ScriptReader
from xxcrawl.parse.packer import is_packed
from xxcrawl.parse.page import Page
from xxcrawl.parse.scripts import read_script, scripts_in, walk

MAX_ELEMENTS = 50_000
MAX_FRAGMENTS = 20
MAX_FRAGMENT_LENGTH = 1 << 18
MAX_TEXT_LENGTH = 5000
SHORT_SCRIPT_LENGTH = 6000

_PLAYER_SIGN = re.compile(r"[Pp]lay|[Vv]ideo|location|atob|iframe|[Ss]ource|\.json|/api/|fetch\(|getJSON|ajax|\.src")
_SETUP_SIGNS = (").setup({", "Player({", "__next_f.push")
_MARKUP_SIGNS = ("<video", "<source", "<iframe", "u003cvideo", "u003Cvideo", "%3", "PGlmcmFt", "PHZpZGVv", "PHNvdXJj")


class Script(NamedTuple):
    element: HtmlElement
    bindings: list[Binding]


class Document:
    def __init__(self, page: Page, part: HtmlElement | None = None) -> None:
        self.page = page
        self.roles: dict[HtmlElement, list[str]] = {}  # of the elements whose classes have been read
        self.is_whole = part is None
        self.root = _root_of(page) if part is None else part

    @cached_property
    def elements(self) -> list[HtmlElement]:
        """Those on the page, then those that its scripts would write."""
        roots = (self.root, *self._fragments())
        return [element for root in roots for element in islice(root.iter("*"), MAX_ELEMENTS)]

    def tags(self, *names: str) -> list[HtmlElement]:
        return [element for name in names for element in self._by_tag.get(name, ())]

    def meta(self, *names: str) -> str:
        """The first value of the first of these <meta> names that has one."""
        return next((self._first_meta[name] for name in names if name in self._first_meta), "")

    @cached_property
    def metas(self) -> list[tuple[str, str]]:
        pairs = (
            (tag.get("property") or tag.get("name") or tag.get("itemprop"), tag.get("content") or tag.get("value"))
            for tag in self.tags("meta")
        )
        return [(name.strip().lower(), value.strip()) for name, value in pairs if name and value]

    @cached_property
    def scripts(self) -> list[Script]:
        """The scripts that may bear on a video, but for JSON-LD."""
        reader = ScriptReader()
        return [
            Script(script, read_script(script, reader))
            for script in scripts_in(self.root)
            if "ld+json" not in script.get("type", "") and not _is_template(script) and _is_promising(script.text or "")
        ]

    @cached_property
    def heading_ancestors(self) -> set[HtmlElement]:
        """The elements around the page's heading: whatever their classes say, they hold its main content."""
        return {ancestor for heading in self.tags("h1")[:3] for ancestor in heading.iterancestors()}

    @cached_property
    def _first_meta(self) -> dict[str, str]:
        return dict(reversed(self.metas))

    @cached_property
    def _by_tag(self) -> dict[object, list[HtmlElement]]:
        by_tag: dict[object, list[HtmlElement]] = defaultdict(list)
        for element in self.elements:
            by_tag[element.tag].append(element)
        return by_tag

    def _fragments(self) -> list[HtmlElement]:
        values = [
            value
            for script, bindings in self.scripts
            if is_packed(source := script.text or "") or any(sign in source for sign in _MARKUP_SIGNS)
            for _, value in bindings
            if isinstance(value, str) or len(source) < SHORT_SCRIPT_LENGTH
        ]
        strings = map(reveal, dict.fromkeys(node for node in walk(values) if isinstance(node, str)))
        templates = (script.text or "" for script in scripts_in(self.root) if _is_template(script))
        framed = (frame.get("srcdoc", "") for frame in self.root.iter("iframe"))
        markup = islice(filter(has_player_markup, chain(strings, templates, framed)), MAX_FRAGMENTS)
        return [parse_fragment(text) for text in markup]


def _root_of(page: Page) -> HtmlElement:
    if page.json is not None:
        return Element("html")
    if "javascript" in page.content_type:
        return parse_fragment("<script>" + page.text.replace("</", "<\\/"))
    return page.tree


def parse_fragment(markup: str) -> HtmlElement:
    return Page.of_markup("", markup[:MAX_FRAGMENT_LENGTH]).tree


def text_of(element: HtmlElement) -> str:
    """The element's text with single spaces, as far as a title or a description can reach."""
    text = ""
    for piece in islice(element.itertext(), 100):
        text += piece[:MAX_TEXT_LENGTH]
        if len(text) >= MAX_TEXT_LENGTH:
            break
    return " ".join(text.split())


def _is_template(script: HtmlElement) -> bool:
    return any(word in script.get("type", "") for word in ("template", "html"))


def _is_promising(source: str) -> bool:
    if len(source) < SHORT_SCRIPT_LENGTH:
        return bool(_PLAYER_SIGN.search(source)) or may_name_media(source) or is_packed(source)
    return may_link_to_media(source) or is_packed(source) or any(sign in source for sign in _SETUP_SIGNS)
