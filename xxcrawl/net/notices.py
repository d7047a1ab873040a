"""A page that only says that its site is now elsewhere."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from xxcrawl.parse.page import Page
from xxcrawl.urls import origin, sendable

_MOST_BYTES, _MOST_CHARACTERS, _MOST_OWN_LINKS = 50_000, 1000, 2
_TEXT = "//text()[not(ancestor::script or ancestor::style)]"
_REFRESH = "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh'][not(ancestor::noscript)]/@content"
_ADDRESS = re.compile(r"https?://[\w.:-]*\w", re.IGNORECASE | re.ASCII)
_BARE_NAME = re.compile(r"(?<![\w@./-])(?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,12}\b", re.IGNORECASE | re.ASCII)
_SCRIPTED = re.compile(r"""\blocation(?:\.href)?\s*(?:=|\.(?:replace|assign)\()\s*["'](https?://[^"']+)""")
_SAYS_SO = re.compile(
    r"\b(?:moved|relocated|new (?:address|domain|home|url))\b|新(?:域名|[网網地]址)|[迁遷]移|搬[家迁遷]|域名.{0,4}更",
    re.IGNORECASE,
)


def is_elsewhere(url: str, site_url: str) -> bool:
    """`www.` and the step from http to https are no move."""
    return _host_and_port(url) != _host_and_port(site_url)


def new_home_in(page: Page) -> str:
    """The origin that a near-empty page sends its visitors to, or names while it speaks of a move."""
    if len(page.body) > _MOST_BYTES or page.is_data:
        return ""
    text = " ".join(" ".join(map(str, page.tree.xpath(_TEXT))).split())
    links = _origins([page.join(str(href)) for href in page.tree.xpath("//a/@href")])
    has_content = sum(not is_elsewhere(link, page.url) for link in links) > _MOST_OWN_LINKS
    if (
        len(text) > _MOST_CHARACTERS
        or has_content
        or page.tree.xpath("//video | //script[@src]/../*[@id][not(node())]")
    ):
        return ""
    named = [*_ADDRESS.findall(" ".join(map(str, page.tree.xpath(_REFRESH)))), *_SCRIPTED.findall(page.text)]
    if _SAYS_SO.search(text):
        named += [*links, *_ADDRESS.findall(text), *(f"https://{name}" for name in _BARE_NAME.findall(text))]
    return next((url for url in _origins(named) if is_elsewhere(url, page.url)), "")


def _origins(urls: list[str]) -> list[str]:
    found = []
    for url in urls:
        try:
            found.append(origin(sendable(url)))
        except ValueError:
            continue
    return found


def _host_and_port(url: str) -> str:
    return re.sub(r"^www\.|:(?:80|443)$", "", urlsplit(url).netloc.lower())
