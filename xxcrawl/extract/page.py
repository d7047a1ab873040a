"""A response, parsed once and only as far as its readers ask."""

from __future__ import annotations

import json
import re
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

import lxml.etree
import lxml.html
from scrapy.http import TextResponse

MAX_TAGS = 400_000
MAX_ATTRIBUTES = 2000  # of one tag: the parser's time grows with their square
_HARMLESS_LENGTH = 1 << 16

_ABSOLUTE = re.compile(r"https?://", re.IGNORECASE)
_OVERLOADED_TAG = rf"""<\w[\w:-]*(?:\s+[^\s<>="']+(?:=(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))?){{{MAX_ATTRIBUTES}}}"""


class Page:
    def __init__(self, url: str, body: bytes, content_type: str = "") -> None:
        self.url = url
        self.body = body
        self.content_type = content_type

    @cached_property
    def text(self) -> str:
        return TextResponse(self.url, headers={"Content-Type": self.content_type}, body=self.body).text

    @cached_property
    def tree(self) -> lxml.html.HtmlElement:
        """The page as HTML; an empty document if it is none."""
        parser = lxml.html.HTMLParser(encoding="utf-8")
        try:
            return lxml.html.document_fromstring(_within_limits(self.text).encode(errors="replace"), parser)
        except lxml.etree.LxmlError:
            return lxml.html.Element("html")

    @cached_property
    def json(self) -> Any:
        """The page as JSON, whatever its stated type; None if it is none."""
        if not self.text.lstrip().startswith(("{", "[")):
            return None
        try:
            return json.loads(self.text, strict=False)
        except (ValueError, RecursionError):
            return None

    @cached_property
    def base_url(self) -> str:
        base = self.tree.find(".//base[@href]") if "<base" in self.text or "<BASE" in self.text else None
        return self.url if base is None else join(self.url, base.get("href", "")) or self.url

    def join(self, link: str) -> str:
        """`link` as an absolute HTTP(S) URL, or "" if it can't be one."""
        return join(self.base_url, link)


def _within_limits(markup: str) -> str:
    """`markup` up to the place where it would cost the parser too much time or memory."""
    if len(markup) <= _HARMLESS_LENGTH:
        return markup
    if markup.count("<") > MAX_TAGS:
        markup = markup[: -len(markup.split("<", MAX_TAGS)[-1]) - 1]
    overloaded = re.search(_OVERLOADED_TAG, markup)
    return markup[: overloaded.start()] if overloaded else markup


def join(base: str, link: str) -> str:
    """An absolute link stays byte for byte, since it may be signed."""
    link = link.strip()
    if not link or _ABSOLUTE.match(link):
        return link
    try:
        joined = urljoin(base, link)
    except ValueError:
        return ""
    return joined if _ABSOLUTE.match(joined) else ""
