"""The steps of a field expression. Each turns one value into any number of values."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

import jmespath
from parsel import Selector

from xxcrawl.parse.decoding import base64_decode, js_unescape, percent_decode
from xxcrawl.parse.page import Page
from xxcrawl.parse.scripts import script_variable
from xxcrawl.plan.table import compiled, refusal
from xxcrawl.text import shorten

FIELD_NAME = re.compile(r"\{([A-Za-z_]\w*)\}")
_XML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*(?!<!doctype html|<html|\s)|<rss|<feed|<urlset)", re.IGNORECASE)


@dataclass(frozen=True)
class Scope:
    page: Page
    fields: Mapping[str, str]


Step = Callable[[Any, Scope], Iterable[Any]]  # the value is a Page, a Selector, text, or a piece of JSON

TRANSFORMS: dict[str, Callable[[str], str]] = {
    "percent": percent_decode,
    "base64": base64_decode,
    "html": html.unescape,
    "js": js_unescape,
    "quote": lambda text: quote(text, safe=""),
    "reverse": lambda text: text[::-1],
    "strip": str.strip,
}


def text_of(value: Any) -> str:
    if isinstance(value, Page):
        return value.text
    if isinstance(value, Selector):
        return value.xpath("string()").get("") if hasattr(value.root, "tag") else value.get()
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def fill(template: str, fields: Mapping[str, str]) -> str:
    return FIELD_NAME.sub(lambda name: fields.get(name[1], ""), template)


def selector_step(path: str, language: str, query: str, attribute: str) -> Step:
    def select(value: Any, scope: Scope) -> Iterable[Any]:
        found = getattr(_markup(value), language)(query)
        return [node.attrib[attribute] for node in found if attribute in node.attrib] if attribute else list(found)

    try:
        getattr(Selector(text="<p></p>"), language)(query)
    except Exception as error:  # cssselect, parsel and lxml each have their own
        name = "CSS selector" if language == "css" else "XPath"
        raise refusal(path, f'"{shorten(query, 60)}" is not a valid {name}: {error}') from None
    return select


def regex_step(path: str, pattern: str) -> Step:
    regex = compiled(path, pattern)

    def search(value: Any, scope: Scope) -> Iterable[str]:
        source = value.get() if isinstance(value, Selector) else text_of(value)
        return [match[min(regex.groups, 1)] or "" for match in regex.finditer(source)]

    return search


def json_step(path: str, query: str) -> Step:
    try:
        expression = jmespath.compile(query.removeprefix("$").removeprefix(".") or "@")
    except jmespath.exceptions.JMESPathError as error:
        why = str(error).splitlines()[0].rstrip(":")
        raise refusal(path, f'"{shorten(query, 60)}" is not a valid JSON path: {why}') from None

    def search(value: Any, scope: Scope) -> Iterable[Any]:
        if isinstance(value, Page):
            value = value.json
        elif isinstance(value, str | Selector):
            value = json.loads(text_of(value), strict=False)
        return _several(expression.search(value))

    return search


def variable_step(path: str, name: str) -> Step:
    return lambda value, scope: _several(script_variable(scope.page, name))


def query_step(path: str, name: str) -> Step:
    def parameter(value: Any, scope: Scope) -> Iterable[str]:
        url = value if isinstance(value, str) else scope.fields.get("link") or scope.page.url
        return parse_qs(urlsplit(url).query).get(name, [])

    return parameter


def template_step(path: str, template: str) -> Step:
    names = set(FIELD_NAME.findall(template))

    def filled(value: Any, scope: Scope) -> Iterable[str]:
        fields = {**scope.fields, "value": text_of(value)} if "value" in names else scope.fields
        return [fill(template, fields)] if all(fields.get(name) for name in names) else []

    return filled


def _several(found: Any) -> list[Any]:
    return [value for value in (found if isinstance(found, list) else [found]) if value is not None]


def _markup(value: Any) -> Selector:
    if isinstance(value, Selector) and hasattr(value.root, "tag"):
        return value
    if not isinstance(value, Page):
        return Selector(text=text_of(value), type="html")
    if not _XML_START.match(value.text):
        return Selector(root=value.tree, type="html")
    document = Selector(text=value.text, type="xml")
    document.remove_namespaces()
    return document
