"""The steps of an expression that select values. Each turns one value into any number of values."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

import jmespath
from lxml import etree
from lxml.html import Element as new_element
from lxml.html import HtmlElement
from parsel import Selector

from xxcrawl.language import tr
from xxcrawl.parse.elements import select as select_by_css
from xxcrawl.parse.page import Page
from xxcrawl.parse.parsers import parsed_html
from xxcrawl.parse.values import at, data_of, path_in
from xxcrawl.parse.xmldoc import Element
from xxcrawl.plan.table import compiled, refusal
from xxcrawl.plan.templates import FIELD_NAME, fill, value_of
from xxcrawl.read.clip import Clip
from xxcrawl.read.clips import clips_in
from xxcrawl.read.links import link_of
from xxcrawl.read.video import Cover
from xxcrawl.text import shorten


@dataclass(frozen=True)
class Scope:
    page: Page
    fields: Mapping[str, str]


Step = Callable[[Any, Scope], Iterable[Any]]  # the value is a page, an element, text, a piece of data, or a clip
Stage = Callable[[list[Any], Scope], list[Any]]  # a step that sees all the values at once


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Page):
        return value.text
    if isinstance(value, Element):
        return str(value.xpath("string()"))
    if isinstance(value, Clip):
        return next((copy.url for copy in value.copies), "")
    return value.url if isinstance(value, Cover) else json.dumps(value, ensure_ascii=False)


def selector_step(path: str, language: str, query: str, attribute: str, needs_context: bool = True) -> Step:
    """`needs_context` says that a later step may look outside the elements that match."""

    def matches(root: Element) -> list[Any]:
        if language == "css" and isinstance(root, HtmlElement):
            return select_by_css(root, query)
        is_html = isinstance(root, etree.ElementBase)
        return [
            found.root for found in getattr(Selector(root=root, type="html" if is_html else "xml"), language)(query)
        ]

    def select(value: Any, scope: Scope) -> Iterable[Any]:
        may_skim = not needs_context and isinstance(value, Page) and value.xml is None
        found = (matches(value.tree_for(query)) if may_skim else []) or matches(_markup(value))
        if attribute:
            return [node.get(attribute) for node in found if isinstance(node, Element) and attribute in node.attrib]
        return [str(int(node)) if isinstance(node, bool) else node for node in found]

    try:
        matches(new_element("p"))
    except Exception as error:  # cssselect, parsel and lxml each have their own
        name = tr("CSS selector") if language == "css" else "XPath"
        raise refusal(
            path, tr('"{query}" is not a valid {name}: {error}', query=shorten(query, 60), name=name, error=error)
        ) from None
    return select


def regex_step(path: str, pattern: str) -> Step:
    regex = compiled(path, pattern)

    def search(value: Any, scope: Scope) -> Iterable[str]:
        source = Selector(root=value).get() if isinstance(value, Element) else text_of(value)
        return [match[min(regex.groups, 1)] or "" for match in regex.finditer(source)]

    return search


def json_step(path: str, query: str) -> Step:
    try:
        expression = jmespath.compile(query.removeprefix("$").removeprefix(".") or "@")
    except jmespath.exceptions.JMESPathError as error:
        why = str(error).splitlines()[0].rstrip(":")
        raise refusal(
            path, tr('"{query}" is not a valid JSON path: {why}', query=shorten(query, 60), why=why)
        ) from None

    def search(value: Any, scope: Scope) -> Iterable[Any]:
        if isinstance(value, Page):
            value = value.json
        elif isinstance(value, str | Element):
            value = json.loads(text_of(value), strict=False)
        return _several(expression.search(value))

    return search


def at_step(path: str, written: str) -> Step:
    steps = path_in(written)
    return lambda value, scope: at(data_of(value, scope.page), steps) if _may_have(value, steps) else ()


def files_step(path: str, written: str) -> Step:
    steps = path_in(written)
    return lambda value, scope: clips_in(value, scope.page, steps) if _may_have(value, steps) else ()


def _may_have(value: Any, steps: tuple[str, ...]) -> bool:
    """Spares a script its reading where it lacks the path's first name, unless it is packed."""
    source = value.text if isinstance(value, HtmlElement) and value.tag == "script" else None
    if not source or not steps or steps[0] in ("*", "literal", "flight", "text"):
        return True
    return all(word in source for word in steps[0].split("_")) or "eval(" in source


def variable_step(path: str, name: str) -> Step:
    return lambda value, scope: _several(scope.page.scripts.variable(name))


def query_step(path: str, name: str) -> Step:
    def parameter(value: Any, scope: Scope) -> Iterable[str]:
        url = value if isinstance(value, str) else scope.fields.get("link") or scope.page.url
        return parse_qs(urlsplit(url).query).get(name, [])

    return parameter


def template_step(path: str, template: str) -> Step:
    names = set(FIELD_NAME.findall(template))

    def filled(value: Any, scope: Scope) -> Iterable[str]:
        fields = {**scope.page.carried, **scope.fields, **({"value": text_of(value)} if "value" in names else {})}
        return [fill(template, fields)] if all(value_of(name, fields) for name in names) else []

    return filled


def header_step(path: str, name: str) -> Step:
    return lambda value, scope: _several(scope.page.header(name) or None)


def cookie_step(path: str, name: str) -> Step:
    return lambda value, scope: _several(scope.fields.get(f"cookie {name}"))


def run_stage(before: int, after: int) -> Stage:
    """Makes a row of each element and some of its siblings, where no element wraps them."""

    def runs(values: list[Any], scope: Scope) -> list[Any]:
        heads = [value for value in values if isinstance(value, HtmlElement) and value.getparent() is not None]
        links = {head: link_of(next(head.iter("a"), head), scope.page) for head in heads}
        rows, taken = [], set()
        for head in (head for head in heads if head not in taken):
            earlier = (part for part, _ in zip(head.itersiblings("*", preceding=True), range(before), strict=False))
            parts = [*reversed([part for part in earlier if part not in taken]), head]
            for part, _ in zip(head.itersiblings("*"), range(after), strict=False):
                if part in links and not (links[part] and links[part] == links[head]):
                    break
                parts.append(part)
            taken.update(parts)
            rows.append(new_element("div"))
            rows[-1].extend([deepcopy(part) for part in parts])
        return rows

    return runs


def _several(found: Any) -> list[Any]:
    return [value for value in (found if isinstance(found, list) else [found]) if value is not None]


def _markup(value: Any) -> Element:
    if isinstance(value, Element):
        return value
    if not isinstance(value, Page):
        return parsed_html(text_of(value))
    if value.xml is None:
        return value.tree
    document = Selector(root=deepcopy(value.xml), type="xml")
    document.remove_namespaces()
    root: Element = document.root
    return root
