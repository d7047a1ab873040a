"""Pages that hold no text of their own: shells that JavaScript fills, and walls."""

from __future__ import annotations

import re

from xxcrawl.parse.page import Page
from xxcrawl.store.recipes import is_html

_FEW_CHARACTERS = 300
_NOT_CONTENT = ("title", "script", "style", "noscript", "template", "svg", "nav", "header", "footer")
_CONTENT = f"//text()[not({' or '.join(f'ancestor::{tag}' for tag in _NOT_CONTENT)})]"
_CODE = "//script[not(contains(@type, 'json'))]"
_EMPTY_MOUNT = "//*[@id='root' or @id='app' or @id='__next' or @id='__nuxt'][not(normalize-space())]"
_PLACEHOLDER = re.compile(r"\bloading\b|please wait|(?:enable|requires?|without) javascript|加载|载入|启用 ?javascript")


def has_little_text(page: Page) -> bool:
    return is_html(page) and len(_content(page)) < _FEW_CHARACTERS


def needs_javascript(page: Page) -> bool:
    if not (has_little_text(page) and page.tree.xpath(_CODE)):
        return False
    content = _content(page)
    return bool(not content or _PLACEHOLDER.search(content.lower()) or page.tree.xpath(_EMPTY_MOUNT))


def is_blank(page: Page) -> bool:
    return not _content(page)


def _content(page: Page) -> str:
    return " ".join(" ".join(page.tree.xpath(_CONTENT)).split())
