"""Where a pager's control leads: a link, a button, a select box's option, or a box that loads more."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from lxml.etree import XPath
from lxml.html import HtmlElement

from xxcrawl.listing.elements import link_of
from xxcrawl.listing.page_numbers import is_page_parameter
from xxcrawl.listing.queries import whole_number, with_parameter
from xxcrawl.parse.page import Page

_NEXT_ATTRIBUTES = ("data-next-url", "data-next", "data-next-page", "data-next-page-url", "data-next-href")
_PAGE_ATTRIBUTES = ("data-next-page", "data-page", "data-page-number", "data-pagenum")
_CONTROLS = XPath(
    "//*[self::a or self::link or self::button or self::option or self::input[@type='submit'] or @onclick or @hx-get"
    " or @data-page or " + " or ".join(f"@{name}" for name in _NEXT_ATTRIBUTES) + "]"
)
_CALL_WITH_NUMBER = re.compile(r"""\w\( ?['"]?(\d{1,6})['"]? ?\)""")
# '/list?page=' + n, '/list_' + page + '.html' and `/list?page=${n}`
_ADDRESS_BY_SUM = re.compile(
    r"""['"`]([/?][^'"`\s]{0,200}?)(?:['"] ?\+ ?|\$\{)(\w{1,20})(?: ?\+ ?['"]|\})?((?<=['"}])[^'"`\s]{0,100})?"""
)
_ENDS_IN_PAGE = re.compile(r"(?:[?&/_-](?:page|paged|pg|p)[=/_-]?)$", re.IGNORECASE)
_MAX_FORM_FIELDS = 30
_MAX_OPTIONS = 2000
_MAX_SCRIPT_LENGTH = 20_000


def controls_on(page: Page) -> Iterator[tuple[HtmlElement, str]]:
    """Each with its address, which is "" where only a script knows it."""
    controls = _CONTROLS(page.tree)
    options = [control for control in controls if control.tag == "option"]
    for element in (*(control for control in controls if control.tag != "option"), *options[:_MAX_OPTIONS]):
        if element.tag != "link" or "next" in element.get("rel", "").lower():
            url = link_of(element, page) or stated_next(element, page)
            url = url or _stored(element, page, "hx-get", "value")
            yield element, url or _with_parameters(element, page) or _submitted(element, page)


def stated_next(element: HtmlElement, page: Page) -> str:
    return _stored(element, page, *_NEXT_ATTRIBUTES)


def _stored(element: HtmlElement, page: Page, *names: str) -> str:
    links = (element.get(name, "") for name in names)
    return next((page.join(link) for link in links if link.startswith(("/", "?", "http")) or ".htm" in link), "")


def _with_parameters(control: HtmlElement, page: Page) -> str:
    """From `data-parameters="sort_by:date;from:02"`, which such sites also take as a query."""
    if "from" not in (stated := control.get("data-parameters", "")[:500]):
        return ""
    url = page.url
    for names, _, value in (pair.partition(":") for pair in stated.split(";")):
        for name in names.split("+") if value else ():
            url = with_parameter(url, name, value)
    return url


def _submitted(control: HtmlElement, page: Page) -> str:
    """The address that a form asks for, if one of its fields is a page number."""
    form = next(control.iterancestors("form"), None) if control.tag in ("button", "input", "option") else None
    if form is None or form.get("method", "get").lower() != "get":
        return ""
    inputs = islice(form.iter("input"), _MAX_FORM_FIELDS)
    fields = {field.get("name", ""): field.get("value", "") for field in inputs if field.get("type") == "hidden"}
    named = next(control.iterancestors("select"), control)
    fields[named.get("name", "")] = control.get("value") or (control.text or "").strip()
    if not any(map(is_page_parameter, fields)):
        return ""
    url = (page.join(form.get("action", "")) or page.url).partition("?")[0]
    for name in filter(None, fields):
        url = with_parameter(url, name, fields[name])
    return url


def scripted_number(element: HtmlElement) -> int | None:
    """The page that `data-page="2"` or `go(2)` hands to a script."""
    call = _CALL_WITH_NUMBER.search(f"{element.get('href', '')[:200]} {element.get('onclick', '')[:200]}")
    stated = (*map(element.get, _PAGE_ATTRIBUTES), call[1] if call else None)
    return next(filter(None, map(whole_number, stated)), None)


def likely_address(page: Page, number: int) -> str:
    """Where a script would ask for that page: at the address that it adds up, else at `?page=`."""
    for script in islice(page.tree.iter("script"), 100):
        for start, variable, end in _ADDRESS_BY_SUM.findall((script.text or "")[:_MAX_SCRIPT_LENGTH]):
            is_paging = _ENDS_IN_PAGE.search(start[-10:]) or is_page_parameter(variable)
            if is_paging and "$" not in end and not end.endswith("=") and (url := page.join(f"{start}{number}{end}")):
                return url
    return with_parameter(page.url, "page", number)
