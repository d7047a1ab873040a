"""A response, parsed once and only as far as its readers ask."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

import lxml.html
from scrapy.http import TextResponse

from xxcrawl.parse.parsers import parsed_html, parsed_json

_ABSOLUTE = re.compile(r"https?://", re.IGNORECASE)


class Page:
    def __init__(self, url: str, body: bytes, content_type: str = "", link_header: str = "") -> None:
        self.url = url
        self.body = body
        self.content_type = content_type
        self.link_header = link_header

    @classmethod
    def of_markup(cls, url: str, markup: str) -> Page:
        """HTML that is already text."""
        return cls(url, markup.encode(errors="replace"), "text/html; charset=utf-8")

    @cached_property
    def text(self) -> str:
        return TextResponse(self.url, headers={"Content-Type": self.content_type}, body=self.body).text

    @cached_property
    def tree(self) -> lxml.html.HtmlElement:
        return parsed_html(self.text)

    @cached_property
    def json(self) -> Any:
        """The page as JSON, whatever its stated type; None if it is none."""
        return parsed_json(self.text)

    @cached_property
    def base_url(self) -> str:
        base = self.tree.find(".//base[@href]") if "<base" in self.text or "<BASE" in self.text else None
        return self.url if base is None else join(self.url, base.get("href", "")) or self.url

    def join(self, link: str) -> str:
        """`link` as an absolute HTTP(S) URL, or "" if it can't be one."""
        return join(self.base_url, link)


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
