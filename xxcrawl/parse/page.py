"""A response, parsed once and only as far as its readers ask."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any, TypeVar
from urllib.parse import quote

import lxml.html
from scrapy.http import TextResponse

from xxcrawl.parse.cuts import Cuts
from xxcrawl.parse.fileheads import is_playlist, is_video_file
from xxcrawl.parse.outline import Outline
from xxcrawl.parse.parsers import parsed_html, parsed_json, parsed_m3u
from xxcrawl.parse.scripts import Scripts, code_as_data
from xxcrawl.parse.xmldoc import Element, as_data, xml_root
from xxcrawl.urls import resolved, without_dots

T = TypeVar("T")
_ABSOLUTE = re.compile(r"https?://", re.IGNORECASE)
_HAS_HOST = re.compile(r"https?://[^/?#]", re.IGNORECASE)
_LINE_BREAKS = re.compile(r"[\t\r\n]")
_PATH = re.compile(r"([^/]*//[^/?]*)(/[^?]*)")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_CODE_START = re.compile(r"\s*(?:(?:var|let|const) |window\.|document\.write|eval\(|[\w$.]{1,60} ?(?:= ?[\"'{\[]|\())")
_BARE_VALUE_LENGTH = 20_000
_LONGEST_LINK_KEPT = 2000
_LARGE_BYTES = 500_000


class Page:
    def __init__(self, url: str, body: bytes, content_type: str = "", link_header: str = "") -> None:
        self.url = url
        self.body = body
        self.content_type = content_type
        self.link_header = link_header
        self.header: Callable[[str], str] = lambda name: ""  # of the reply, by its name
        self.posted = b""  # the body of its request, if its address stood for a POST
        self.cuts = Cuts(url)
        self.carried: Mapping[str, str] = {}  # on a listing's page, the fields of the plan's `[[setup]]`
        self.shell: Page | None = None  # the page whose script asks for this reply
        self.file_shapes: frozenset[str] = frozenset()  # of addresses with no extension that have proved to be videos

    @classmethod
    def of_markup(cls, url: str, markup: str) -> Page:
        """HTML that is already text."""
        return cls(url, markup.encode(errors="replace"), "text/html; charset=utf-8")

    def unparsed(self) -> Page:
        """The same page without its trees, which take many times the memory of its bytes."""
        page = Page(self.url, self.body, self.content_type, self.link_header)
        page.cuts, page.file_shapes, page.header = self.cuts, self.file_shapes, self.header
        page.shell, page.posted = self.shell, self.posted
        return page

    @cached_property
    def readings(self) -> dict[object, Any]:
        """What `once_a_page` has kept."""
        return {}

    @property
    def is_large(self) -> bool:
        return len(self.body) >= _LARGE_BYTES

    @cached_property
    def is_video(self) -> bool:
        """A video file's start, or an HLS playlist. An M3U list of videos is neither."""
        return is_video_file(self.body[:1024]) or (is_playlist(self.body[:1024]) and b"#EXT-X-" in self.body)

    @property
    def is_data(self) -> bool:
        """Whether it is no web page. A long reply is judged by its start, which spares it a reading."""
        return (
            self.data is not None if len(self.body) < _BARE_VALUE_LENGTH else b"<html" not in self.body[:4096].lower()
        )

    @cached_property
    def _response(self) -> TextResponse:
        return TextResponse(self.url, headers={"Content-Type": self.content_type}, body=self.body)

    @property
    def text(self) -> str:
        return self._response.text

    def start(self, length: int) -> str:
        """The text's first characters, without the memory that all of a large page's would take."""
        page = Page(self.url, self.body[: 4 * length].rpartition(b">")[0], self.content_type) if self.is_large else self
        return page.text[:length]

    @cached_property
    def tree(self) -> lxml.html.HtmlElement:
        return parsed_html(self.text, self.cuts)

    @cached_property
    def _outline(self) -> tuple[Outline, lxml.html.HtmlElement] | None:
        try:
            return (outline := Outline(self.text)), parsed_html(outline.markup(), self.cuts)
        except ValueError:
            return None

    @property
    def outline(self) -> lxml.html.HtmlElement:
        """A tree with at least the page's title, <meta>, <base>, JSON-LD, players, and first headings and pictures."""
        return self.tree if "tree" in vars(self) or not self._outline else self._outline[1]

    def tree_for(self, css: str) -> lxml.html.HtmlElement:
        """A tree with every match of a selector. What stands around the matches may be missing."""
        if "tree" in vars(self) or not Outline.may_serve(css) or not self._outline:
            return self.tree
        outline, tree = self._outline
        if Outline.is_about_code(css):
            return self._only_scripts[0]
        if outline.has_all(css):
            return tree
        stretch = outline.around(css)
        return parsed_html(stretch, self.cuts) if 0 < len(stretch) < len(self.text) * 0.7 else self.tree

    @cached_property
    def elements_by_id(self) -> dict[str, lxml.html.HtmlElement]:
        return {element.get("id"): element for element in reversed(self.tree.xpath("descendant::*[@id]"))}

    @cached_property
    def scripts(self) -> Scripts:
        return Scripts(self.tree, self.cuts)

    @cached_property
    def _only_scripts(self) -> tuple[lxml.html.HtmlElement, Scripts]:
        assert self._outline
        tree = parsed_html(self._outline[0].scripts(), self.cuts)
        return tree, Scripts(tree, self.cuts)

    def data_of_script(self, script: lxml.html.HtmlElement) -> dict[str, Any]:
        """Its values, for an element of `tree` or of `tree_for`."""
        is_cut_out = "_only_scripts" in vars(self) and script.getroottree().getroot() is self._only_scripts[0]
        return (self._only_scripts[1] if is_cut_out else self.scripts).data_of(script)

    @cached_property
    def json(self) -> Any:
        """The page as JSON, whatever its stated type; None if it is none."""
        return parsed_json(self.text, self.cuts)

    @cached_property
    def xml(self) -> Element | None:
        return xml_root(self.text, self.cuts)

    @cached_property
    def data(self) -> Any:
        """The values of a reply that is no web page: JSON, XML, an M3U list, a script or one bare value. Else None."""
        if self.json is not None:
            return self.json
        if self.xml is not None:
            return as_data(self.xml)
        text = self.text
        if "javascript" in self.content_type or _CODE_START.match(text):
            return code_as_data(text, self.cuts)
        is_bare = 0 < len(text) <= _BARE_VALUE_LENGTH and "<" not in text and len(text.split()) == 1
        return {"url": text.strip()} if is_bare else parsed_m3u(text)

    @cached_property
    def base_url(self) -> str:
        may_have_one = "_outline" in vars(self) or "<base" in self.text or "<BASE" in self.text
        base = self.outline.find(".//base[@href]") if may_have_one and self.json is None else None
        return self.url if base is None else join(self.url, base.get("href", "")) or self.url

    def join(self, link: str) -> str:
        """`link` as an absolute HTTP(S) URL, or "" if it can't be one."""
        return join(self.base_url, link)

    def join_href(self, link: str) -> str:
        """As `join`, for a link in markup: a browser sends its query in the page's own encoding."""
        address, mark, query = link.partition("?")
        if not query.isascii() and not (encoding := self._response.encoding).startswith("utf"):
            query = _NOT_ASCII.sub(lambda run: quote(run[0], encoding=encoding, errors="xmlcharrefreplace"), query)
        return self.join(address + mark + query)


def once_a_page(read: Callable[[Page], T]) -> Callable[[Page], T]:
    """Keeps a reading for as long as its page lives, and no longer: it may hold the page's tree."""
    return lambda page: page.readings[read] if read in page.readings else page.readings.setdefault(read, read(page))


def forget(owner: object) -> None:
    """Drops the values of its cached properties."""
    for name, member in vars(type(owner)).items():
        if isinstance(member, cached_property):
            vars(owner).pop(name, None)


def join(base: str, link: str) -> str:
    """An absolute link stays byte for byte, since it may be signed."""
    link = link.strip()
    if not link or _ABSOLUTE.match(link):
        return link
    return (_joined if len(link) < _LONGEST_LINK_KEPT else _joined.__wrapped__)(base, link)


@lru_cache(maxsize=256)  # each rule that is tried on a card joins its link again
def _joined(base: str, link: str) -> str:
    address, mark, fragment = _LINE_BREAKS.sub("", link).partition("#")
    joined = resolved(base, address)
    if "/." in joined and (parts := _PATH.match(joined)):  # ids are made from the path, so it must be the plain one
        joined = parts[1] + without_dots(parts[2]) + joined[parts.end() :]
    joined += mark + fragment
    return joined if _HAS_HOST.match(joined) else ""
