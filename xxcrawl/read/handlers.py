"""Addresses that a page's code puts together: in a function that a click calls, or in a template for rows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.parse.address import with_parameter
from xxcrawl.parse.filekinds import Kind, is_media_url, kind_of
from xxcrawl.parse.jsmethods import Variables
from xxcrawl.parse.jsreader import Binding, ScriptReader
from xxcrawl.parse.page import Page, once_a_page
from xxcrawl.parse.scripts import code_as_data
from xxcrawl.parse.words import words_in

_CALL = re.compile(r"\s*(?:javascript:)?\s*(?:return |void\()?\s*([\w$]{1,60})\(([^()]{1,300})\)")
_FUNCTION = re.compile(
    r"(?:function +([\w$]{1,60})|([\w$]{1,60}) ?[=:] ?function) ?\(([\w$, ]{1,100})\)\s{0,20}\{(?=(.{0,800}))",
    re.DOTALL,
)
_FILLED_ADDRESS = re.compile(
    r"""(?:href|location|[Ll]ink|to)\\?["']? ?[=:] ?(?:\\?["'`]){1,2}([\w/.][^\s"'`{}<>+$]{0,200})"""
    r"""(?:\$?\{\{? ?|["'] ?\+ ?)[\w$.]{1,60}?(?:\.(?=\w+\b(?!\.))|(?=\[))(\w{1,60}|\[\d\d?\])"""
    r"""(?:(?: ?\}\}?| ?\+ ?["'])([\w./-]{0,50}))?"""
)
_LONGEST_PAGE = 500_000
_NEXT_FUNCTION = re.compile(r"\bfunction\b")
_NAVIGATIONS = frozenset(("location", "href", "open", "assign", "replace"))
_MOST_FUNCTIONS = 200


class Submission(NamedTuple):
    form: HtmlElement
    action: str
    fields: dict[str, str]


def is_call(element: HtmlElement) -> bool:
    return any(_CALL.match(element.get(name, "")) for name in ("href", "onclick"))


def called_address(element: HtmlElement, page: Page) -> str:
    """The page that the function opens, or asks for by a form. One that only sends a request leads nowhere.

    Servers that link by a form take its fields in a query too.
    """
    bindings, values, submits = _called(element, page)
    addresses = map(_as_query, _submitted(bindings, page)) if submits else _opened(bindings)
    return next((page.join_href(link) for link in addresses if _has_any(link, values)), "")


def called_file(element: HtmlElement, page: Page) -> str:
    """The file whose address the function puts together from its argument."""
    bindings, values, _ = _called(element, page)
    links = (value for _, value in bindings if isinstance(value, str) and value not in values)
    return next((link for link in links if is_media_url(link) and _has_any(link, values)), "")


def called_submission(element: HtmlElement, page: Page) -> Submission | None:
    bindings, _, submits = _called(element, page)
    return next(_submitted(bindings, page), None) if submits else None


def _called(element: HtmlElement, page: Page) -> tuple[list[Binding], list[Any], bool]:
    """What the function assigns, its arguments, and whether it submits a form."""
    for code in (element.get("href", ""), element.get("onclick", "")):
        if (call := _CALL.match(code)) and hints.ACTS.isdisjoint(words_in(call[1])) and call[1] in _functions(page):
            parameters, body = _functions(page)[call[1]]
            values = code_as_data(f"arguments=[{call[2]}]").get("arguments") or []
            bindings = ScriptReader(variables=Variables(dict(zip(parameters, values, strict=False)))).read(body)
            return bindings, values, ".submit(" in body
    return [], [], False


@once_a_page
def link_templates(page: Page) -> dict[str, str]:
    """By a row's field, the address that a script makes of it: `/watch/${row.id}` or `'/watch/' + row.id`."""
    found = _FILLED_ADDRESS.finditer((page if page.data is None else page.shell or page).text[:_LONGEST_PAGE])
    templates = {match[2]: f"{match[1]}{{value}}{match[3] or ''}" for match in reversed(list(found))}
    return {field: link for field, link in templates.items() if kind_of(link) in (Kind.PAGE, Kind.UNKNOWN)}


@once_a_page
def _functions(page: Page) -> dict[str, tuple[list[str], str]]:
    """The parameters and the start of the body of each."""
    found = (match for script in page.scripts.elements for match in _FUNCTION.finditer((script.text or "")[:50_000]))
    return {
        match[1] or match[2]: (match[3].replace(" ", "").split(","), _NEXT_FUNCTION.split(match[4], 1)[0])
        for match in islice(found, _MOST_FUNCTIONS)
    }


def _opened(bindings: list[Binding]) -> Iterator[str]:
    return (value for name, value in bindings if isinstance(value, str) and name.rpartition(".")[2] in _NAVIGATIONS)


def _submitted(bindings: list[Binding], page: Page) -> Iterator[Submission]:
    """`form.id.value = id` sets a field."""
    fields = {name.split(".")[-2]: str(value) for name, value in bindings if name.endswith(".value") and name[0] != "."}
    actions = [value for name, value in bindings if name.endswith(".action") and isinstance(value, str)]
    for form in islice(page.tree.iter("form"), 20) if fields else ():
        hidden = {
            tag.get("name", ""): tag.get("value", "") for tag in form.iter("input") if tag.get("type") == "hidden"
        }
        if fields.keys() <= hidden.keys():
            yield Submission(form, page.join([*actions, form.get("action", "")][0]) or page.url, hidden | fields)


def _as_query(submission: Submission) -> str:
    url = submission.action
    for name, value in submission.fields.items():
        url = with_parameter(url, name, value) if name and 0 < len(value) < 100 else url
    return url


def _has_any(link: str, values: list[Any]) -> bool:
    return any(type(value) in (str, int) and value != "" and str(value) in link for value in values)
