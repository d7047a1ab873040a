"""Every value in a reply or a row, each with the rule that would read it again."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, unquote

from lxml.etree import _Element as Element
from lxml.html import HtmlElement

from xxcrawl.desk.tracing.recording import Exchange
from xxcrawl.errors import UsageError
from xxcrawl.parse.decoding import js_unescape
from xxcrawl.parse.elements import selector_for
from xxcrawl.parse.filekinds import is_image_url
from xxcrawl.parse.hidden import reveal
from xxcrawl.parse.page import Page
from xxcrawl.parse.parsers import parsed_html, parsed_json
from xxcrawl.parse.values import leaves
from xxcrawl.plan.expression import Rule, run
from xxcrawl.plan.steps import text_of
from xxcrawl.read.copies import grade_of

MOST_EXTRACTS = 20_000  # of one reply
_LONGEST_VALUE = 8192
_MOST_DEPTH = 24
_DECODINGS = (
    *(("base64",), ("percent",), ("js",), ("reverse",)),
    *(("base64", "percent"), ("reverse", "base64"), ("base64", "reverse"), ("base64", "base64")),
)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_ATTRIBUTE = re.compile(r"[a-z][a-z0-9_-]*")
_LITERAL = re.compile(r"""([A-Za-z_$][\w$]{0,40})["']?\s{0,9}[:=(]\s{0,9}(?:"([^"\n]+)"|'([^'\n]+)'|(\d+)\b)""")
_LATER_ARGUMENT = re.compile(r"""([A-Za-z_$][\w$]{0,40})\(([^()\n]{1,300},[^()\n]{1,300})\)""")
_NEXT_IN_LINK_HEADER = r'<([^<>]*)>[^<]*rel="?next'
_PLAIN_ATTRIBUTES = frozenset(("class", "style", "d", "rel", "type", "target", "width", "height", "srcset"))

Steps = tuple[Rule, ...]
Ways = Callable[[], Iterable[Steps]]  # to one value, the most durable first


@dataclass(eq=False)
class Extract:
    """A value, and the ways to extract it from where it stands."""

    value: str
    names: tuple[str, ...]  # of the keys and attributes on the way to it
    ways: Ways
    start: Any  # the reply's page, or the row
    page: Page
    source: Exchange | None  # None in a row
    is_part: bool = False  # of a longer value, as an id is of a link
    is_copy: bool = False  # it is one of several that differ in height, and its rule gives the tallest first
    is_checked: bool = False  # its way needs no trial
    is_key: bool = False  # no other row has it in the same place

    @cached_property
    def rule(self) -> Rule:
        """The first way that gives this value first; None if none does."""
        for steps in self.ways():
            rule = rule_of(steps)
            try:
                found = [self.value] if self.is_checked else run(rule, self.start, self.page)
            except UsageError:
                continue
            if self.value in (text_of(value).strip() for value in (found if self.is_copy else found[:1])):
                return rule
        return None


def rule_of(steps: Iterable[Rule]) -> Rule:
    """In the shortest form that a profile has for it."""
    first, *later = steps
    if isinstance(first, str):
        first, later = {"at": ""}, [first, *later]
    if later:
        return {**first, "then": later if later[1:] else later[0]}
    if first.keys() == {"json"} and "{" not in first["json"]:
        return f"${'' if first['json'][0] == '[' else '.'}{first['json']}"
    return first


def extracts_in_row(row: Any, page: Page) -> list[Extract]:
    return _Reader(row, page, None).extracts()


def in_base64(extract: Extract) -> Extract:
    """As a script may send it."""
    coded = base64.b64encode(extract.value.encode(errors="replace")).decode()
    return replace(extract, value=coded, ways=_then(extract.ways, ("to_base64",)), is_part=True)


def extracts_in_reply(exchange: Exchange, page: Page, by_name: bool) -> list[Extract]:
    """With `by_name`, a list's member goes by its label where it has one, since a menu's order may change."""
    return _Reader(page, page, exchange, by_name).extracts()


def extracts_beside_reply(exchange: Exchange, page: Page) -> Iterator[Extract]:
    """In its headers and its cookies."""
    found: list[tuple[str, str, Steps]] = [
        *((name, value, ({"header": name},)) for name, value in exchange.reply_headers.items()),
        *((name, value, ({"cookie": name},)) for name, value in exchange.cookies.items()),
        *((name, unquote(value), ({"cookie": name}, "percent")) for name, value in exchange.cookies.items()),
    ]
    if onward := re.search(_NEXT_IN_LINK_HEADER, exchange.reply_headers.get("link", "")):
        found.append(("link", onward[1], ({"header": "link"}, {"regex": _NEXT_IN_LINK_HEADER})))
    for name, value, steps in found:
        yield Extract(value, (name,), partial(list, [steps]), page, page, exchange, is_checked=True)


def extract_in_text(value: str, exchange: Exchange, page: Page) -> Extract | None:
    """For a value that no parser shows, as in a bundled script: by the name or the text before it."""
    if (position := page.text.find(value)) < 0:
        return None
    before = page.text[max(position - 40, 0) : position]
    shape = r"(https?://[\w.:-]+)" if "://" in value else r"([\w.~+/=-]+)" if "/" in value else r"([\w.~+=-]+)"
    named = re.search(r"([A-Za-z_][\w-]{2,})\W{1,6}$", before)
    starts = [*([named[0]] if named else []), before[-12:], before]
    ways = [({"regex": re.escape(start) + shape},) for start in starts]
    extract = Extract(value, (named[1],) if named else (), lambda: ways, page, page, exchange)
    return extract if extract.rule else None


class _Reader:
    def __init__(self, start: Any, page: Page, source: Exchange | None, by_name: bool = False) -> None:
        self._start = start
        self._page = page
        self._source = source
        self._by_name = by_name

    def extracts(self) -> list[Extract]:
        start, page = self._start, self._page
        if isinstance(start, HtmlElement):
            found = self._in_markup(start, (), _here)
        elif isinstance(start, Element):
            found = iter(())
        elif not isinstance(start, Page):
            found = self._text(start, (), _here) if isinstance(start, str) else self._in_data(start, (), _here)
        elif page.json is not None:
            found = self._in_data(page.json, (), _here)
        elif page.data is not None:
            found = self._in_other_data(page)
        else:
            found = self._in_markup(page.tree, (), _here)
        return list(islice(found, MOST_EXTRACTS))

    def _extract(self, value: str, names: tuple[str, ...], ways: Ways, **flags: bool) -> Extract:
        def whole_ways() -> Iterator[Steps]:
            return (steps or ({"at": ""},) for steps in ways())

        return Extract(value, names, whole_ways, self._start, self._page, self._source, **flags)

    def _text(self, text: str, names: tuple[str, ...], ways: Ways, is_copy: bool = False) -> Iterator[Extract]:
        """The text, and the values that it holds."""
        if not (text := text.strip()) or len(names) > _MOST_DEPTH:
            return
        if len(text) <= _LONGEST_VALUE:
            yield self._extract(text, names, ways, is_copy=is_copy)
        if (plain := reveal(text)) != text:
            decoded = _then(ways, *_DECODINGS, ({"at": ""},))
            yield from self._text(plain, (*names, ""), decoded, is_copy)
        elif text[0] in "{[" and (data := parsed_json(text)) is not None:
            yield from self._in_data(data, names, ways)
        elif text[0] == "<" and text[-1] == ">":
            yield from self._in_markup(parsed_html(text), names, ways)
        elif "(" in text and not text.startswith(("http", "/")):
            yield from self._in_code(text, names, ways)
        elif " " not in text and len(text) < 500 and not is_image_url(text):
            for part, steps in _parts_of(text):
                yield self._extract(part, names, _then(ways, *steps), is_part=True)

    def _in_data(
        self, data: Any, names: tuple[str, ...], ways: Ways, path: str = "", is_copy: bool = False
    ) -> Iterator[Extract]:
        if len(names) > _MOST_DEPTH or len(path) > 500:
            return
        here = _then(ways, ({"json": path},)) if path else ways
        if isinstance(data, str):
            yield from self._text(data, names, here, is_copy)
        elif type(data) in (int, float):
            yield self._extract(json.dumps(data), names, here, is_copy=is_copy)
        elif isinstance(data, dict):
            if not is_copy and _are_copies(list(data)) and all(isinstance(inner, str) for inner in data.values()):
                tallest = _then(ways, ({"json": f"{path}.*".removeprefix(".")}, "tallest_first"))
                yield from (extract for inner in data.values() for extract in self._text(inner, names, tallest, True))
                return
            for key, inner in data.items():
                step = key if _NAME.fullmatch(key) else json.dumps(key)
                yield from self._in_data(inner, (*names, key), ways, f"{path}.{step}".removeprefix("."), is_copy)
        elif isinstance(data, list) and not is_copy and _are_copies(data):
            tallest = _then(ways, ({"json": path or "@"}, "tallest_first"))
            yield from (extract for inner in data for extract in self._in_data(inner, names, tallest, "", True))
        elif isinstance(data, list):
            for position, inner in enumerate(data):
                label = _label_of(inner, data) if self._by_name else ""
                step = f"[?{label}] | [0]" if label else f"[{position}]"
                yield from self._in_data(inner, names, ways, path + step, is_copy)

    def _in_other_data(self, page: Page) -> Iterator[Extract]:
        """XML, a script's variables, or one bare value."""
        for leaf in leaves(page.data, MOST_EXTRACTS):
            yield from self._text(str(leaf.value), leaf.path, _then(_here, ({"at": ".".join(leaf.path)},)))

    def _in_markup(self, root: HtmlElement, names: tuple[str, ...], ways: Ways) -> Iterator[Extract]:
        for element in root.iter("*"):
            own = (*names, element.get("name") or element.get("id") or str(element.tag))
            for name, value in element.items():
                if name not in _PLAIN_ATTRIBUTES and _ATTRIBUTE.fullmatch(name):
                    named = own if name in ("content", "value") else (*own, name)
                    yield from self._text(value, named, _selecting(ways, root, element, name))
            if element.text and not len(element) and element.tag != "style":
                text, here = element.text.strip(), _selecting(ways, root, element, "")
                is_code = element.tag == "script" and text[:1] not in "{["
                yield from self._in_code(text, own, ways, here) if is_code else self._text(text, own, here)

    def _in_code(self, code: str, names: tuple[str, ...], ways: Ways, closer: Ways | None = None) -> Iterator[Extract]:
        """The literals after a name, and a call's later arguments."""

        def matching(pattern: str) -> Ways:
            steps = {"regex": pattern}
            return lambda: [*_then(ways, (steps,))(), *(_then(closer, (steps,))() if closer else ())]

        for literal in islice(_LITERAL.finditer(code), MOST_EXTRACTS):
            name, value = literal[1], literal[literal.lastindex or 0]
            pattern = rf"""\b{re.escape(name)}["']?\s*[:=(]\s*""" + (r"(\d+)" if literal[4] else r"""["']([^"']+)""")
            here = matching(pattern)
            if "\\" in value:
                value, here = js_unescape(value), _then(here, ("js",))
            yield from self._text(value, (*names, name), here) if "(" not in value else ()
        for call in islice(_LATER_ARGUMENT.finditer(code), 200):
            for position, argument in enumerate(call[2].split(",")[1:6], 1):
                pattern = rf"""\b{re.escape(call[1])}\((?:[^,()]*,){{{position}}}\s*["']?([^"',)]+)"""
                yield from self._text(argument.strip().strip("\"'"), (*names, call[1]), matching(pattern))


def _here() -> list[Steps]:
    return [()]


def _then(ways: Ways, *further: Steps) -> Ways:
    return lambda: ((*steps, *more) for steps in ways() for more in further)


def _selecting(ways: Ways, root: HtmlElement, element: HtmlElement, attribute: str) -> Ways:
    def selections() -> Iterator[Steps]:
        if element is root:
            yield ({"xpath": f"@{attribute}" if attribute else "."},)
            return
        taken, has = ({"attr": attribute}, f"[{attribute}]") if attribute else ({}, "")
        named = [f'{element.tag!s}[name="{name}"]' for name in [element.get("name", "")] if _NAME.fullmatch(name)]
        near = selector_for(element)
        for css in (*named, near.rpartition(" ")[2], near):
            yield ({"css": css + has * ("#" not in css and "[" not in css), **taken},)
        yield from (({"css": near + has, **taken}, {"nth": position}) for position in range(2, 6))

    return lambda: ((*steps, *selection) for steps in ways() for selection in selections())


def _parts_of(text: str) -> Iterator[tuple[str, list[Steps]]]:
    """A link's parameters, its segments and its numbers."""
    address, _, query = text.partition("?")
    for name, value in parse_qsl(query.partition("#")[0]):
        yield value, [({"query": name},)]
    path = address.partition("//")[2].partition("/")[2] if "//" in address else address
    segments = [segment for segment in re.split("[/#]", path) if segment]
    for before, segment in zip(["", *segments], segments, strict=False):
        after = [rf"\b{re.escape(before)}/"] if before.isalpha() else []
        if segment != text:
            patterns = [*(f"{start}([^/?#]+)" for start in after), r"([^/?#]+)/?(?:[?#]|$)", r"([^/?#]+)/[^/]+/?$"]
            yield segment, [({"regex": pattern},) for pattern in patterns]
        if (stem := segment.rpartition(".")[0]) and segment == segments[-1]:
            yield stem, [({"regex": r"([^/?#]+)\.\w+(?:[?#]|$)"},)]
        for number in re.findall(r"\d+", segment)[:3]:
            if number not in (segment, stem):
                patterns = [*(rf"{start}\D*(\d+)" for start in after), r"(\d+)\D*$", r"/(\d+)[^/]*$", r"(\d+)"]
                yield number, [({"regex": pattern},) for pattern in patterns]


def _are_copies(members: list[Any]) -> bool:
    """Whether each states a height of its own."""

    def height(member: Any) -> int | None:
        fields = member.values() if isinstance(member, dict) else [member]
        heights = (grade_of(str(field)[-200:]) for field in fields if type(field) in (str, int))
        return max(filter(None, heights), default=None)

    return 1 < len(members) <= 8 and len(set(filter(None, map(height, members)))) == len(members)


def _label_of(member: Any, members: list[Any]) -> str:
    """A JMESPath condition that holds for this record alone."""
    for key, value in member.items() if isinstance(member, dict) and 1 < len(members) <= 100 else ():
        is_label = isinstance(value, str) and len(value) <= 40 and value.replace(" ", "").isalpha()
        if is_label and _NAME.fullmatch(key) and sum(isinstance(m, dict) and m.get(key) == value for m in members) == 1:
            return f"{key} == '{value}'"
    return ""
