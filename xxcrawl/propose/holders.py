"""Every place on a page that holds a clip, with the rule that reads it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.parse.elements import selector_for
from xxcrawl.parse.hidden import may_link_to_media, may_name_media, reveal
from xxcrawl.parse.packer import is_packed
from xxcrawl.parse.page import Page, once_a_page
from xxcrawl.parse.scripts import SHORT_SCRIPT_LENGTH, is_coded_json
from xxcrawl.plan.expression import Rule, then
from xxcrawl.read import schema
from xxcrawl.read.clip import Clip
from xxcrawl.read.clips import clips_in
from xxcrawl.read.handlers import is_call

MAX_HOLDERS = 20_000
_LONG_FIELD = re.compile(r"=([\w+/%-]{24,})")
_PLAIN_ATTRIBUTES = frozenset(("class", "id", "style", "title", "alt", "srcset", "d", "target", "nonce"))


@dataclass(eq=False)
class Holder:
    element: HtmlElement | None  # None in a reply that is no web page
    clip: Clip

    @property
    def step(self) -> Rule:
        """The step from the element to this clip."""
        return {"files": ".".join(self.clip.paths[0])} if self.clip.paths and self.clip.paths[0] else "files"

    @property
    def rule(self) -> Rule:
        if self.element is None:
            return {"files": ""} if self.step == "files" else self.step
        return then({"css": selector_for(self.element)}, self.step)


@once_a_page
def holders_on(page: Page) -> list[Holder]:
    if page.data is not None:
        return [Holder(None, clip) for clip in clips_in(page, page)]
    may_hold = _may_hold_an_address if page.file_shapes else _may_hold_a_clip
    elements = page.cuts.first(filter(may_hold, page.tree.iter("*")), MAX_HOLDERS, "players and files")
    return [Holder(element, clip) for element in elements for clip in clips_in(element, page)]


def _may_hold_a_clip(element: HtmlElement) -> bool:
    if element.tag == "script":
        source = element.text or ""
        if len(source) < SHORT_SCRIPT_LENGTH or schema.is_json_ld(element) or is_coded_json(source):
            return bool(source) or element.get("src", "").startswith("data:")
        return may_link_to_media(source) or is_packed(source) or any(sign in source for sign in hints.PLAYER_CODE)
    if element.tag in hints.PLAYER_TAGS or element.tag == "meta" or "itemtype" in element.attrib:
        return True
    if is_call(element):
        return True
    return element.tag != "style" and any(map(_may_hold_a_link, _values(element)))


def _may_hold_an_address(element: HtmlElement) -> bool:
    return _may_hold_a_clip(element) or (element.tag != "style" and any("/" in value for value in _values(element)))


def _values(element: HtmlElement) -> Iterator[str]:
    for name, value in element.items():
        if name not in _PLAIN_ATTRIBUTES:
            yield value
    if element.text and element.tag != "a":
        yield element.text.strip()


def _may_hold_a_link(value: str) -> bool:
    if len(value) < len("a.mp4"):
        return False
    is_coded = " " not in value and not value.startswith(("http:/", "https:/", "/")) and reveal(value) is not value
    is_coded = is_coded or any(may_name_media(reveal(field)) for field in _LONG_FIELD.findall(value[:2000]))
    return is_coded or may_name_media(value) or value.startswith(("{", "[", "<")) or "=aHR0" in value
