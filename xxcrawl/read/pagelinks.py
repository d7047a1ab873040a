"""A pager's controls: where each leads, and which of them come after the page that we are on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from urllib.parse import urlencode

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.parse.address import Address, address_of, plain_name, whole_number, with_parameter
from xxcrawl.parse.elements import class_words, text_of
from xxcrawl.parse.page import Page
from xxcrawl.read.handlers import called_submission
from xxcrawl.read.links import answers_an_age_check, is_act, link_of
from xxcrawl.urls import as_posted

MAX_LABEL_LENGTH = 60
DECORATION = "".join(hints.NEXT_ARROWS | hints.NEXT_OR_LAST_ARROWS) + "<‹«←.…:[]()| \n\t\xa0"
_NUMBER = re.compile(r"(?:[^\W\d]{1,8} ?){0,3}?(\d{1,6})(?: ?[-–] ?\d{1,6}| ?页| page .*| ?\(?current)?")
_AROUND_VALUE = re.compile(r"""location[\w.]* ?[=(] ?['"]([^'"]+)['"] ?\+ ?this\.[\w.\[\]]+(?: ?\+ ?['"]([^'"]*))?""")
_LONGEST_NUMBER = 16  # of a label; beside shorter ones, a longer one is a title that ends in a number
_MAX_FORM_FIELDS = 30


def label_of(control: HtmlElement) -> str:
    return (control.get("value", "") if control.tag == "input" else text_of(control, MAX_LABEL_LENGTH)).lower()


def number_in(label: str) -> int | None:
    """The page that "3", "[3]" or "Page 3" names, or the start of "21-40"."""
    found = _NUMBER.fullmatch(label.strip(DECORATION)[:MAX_LABEL_LENGTH])
    return int(found[1]) if found else None


def page_number(address: Address) -> int | None:
    """The number that an address gives its page, where it names it so."""
    for name, value in address.query:
        if plain_name(name) in hints.PAGE_KEYS[:-1]:
            return whole_number(value)
    in_path = hints.PAGE_IN_PATH.search(address.path)
    return int(in_path[1]) if in_path else None


def without_page_number(address: Address) -> str:
    return hints.PAGE_IN_PATH.sub("", address.path)


def filters_of(address: Address) -> set[tuple[str, str]]:
    """The parameters that say which listing it is, and not which page of it or who sent the visitor."""
    pairs = ((name, value) for name, value in address.query if not name.startswith("utm_"))
    return {(name, value) for name, value in pairs if plain_name(name) not in hints.COUNTER_KEYS}


def drops_a_filter(there: Address, here: Address) -> bool:
    """As a `rel=next` may, which was written for search engines."""
    return not dict(filters_of(here)).keys() <= dict(there.query).keys()


def is_safe_turn(url: str, from_url: str, says_next: bool) -> bool:
    """A next page may name its order. Our own path with the next number may name anything, as no button has it."""
    here, there = address_of(from_url), address_of(url)
    is_next = says_next and there.path == here.path and page_number(there) == (page_number(here) or 1) + 1
    return is_next or not is_act(url, "", from_url, hints.ORDERS if says_next else frozenset())


def target_of(control: HtmlElement, page: Page) -> str:
    """The address of a link, a button, a box that loads more, or an option; "" if only a script knows it."""
    box = next(control.iterancestors("select"), None) if control.tag == "option" else None
    if box is not None and (around := _AROUND_VALUE.search(box.get("onchange", "")[:500])):
        return page.join_href(around[1] + (control.get("value") or control.text or "").strip() + (around[2] or ""))
    if control.tag in ("option", "input", "button") and (submitted := _submitted(control, page)):
        return submitted
    is_posted = (sent := called_submission(control, page)) and sent.form.get("method", "").lower() == "post"
    if sent and is_posted and _only_shows_more(control, sent.action, sent.fields, page):
        return as_posted(sent.action, sent.fields)
    url = link_of(control, page)
    if not url and "from" in (stated := control.get("data-parameters", "")[:500]):
        url = page.url  # as in `sort_by:date;from:02`, which such sites also take as a query
        for names, _, value in (pair.partition(":") for pair in stated.split(";")):
            for name in names.split("+") if value else ():
                url = with_parameter(url, name, value)
    return url.partition("#")[0] if "#/" not in url and "#!" not in url else url


def _submitted(control: HtmlElement, page: Page) -> str:
    """The address that a form asks for. An option that holds an address is no field."""
    form, named = next(control.iterancestors("form"), None), next(control.iterancestors("select"), control)
    if link_of(control, page) or (form is None and named is control):
        return ""
    inputs = () if form is None else islice(form.iter("input"), _MAX_FORM_FIELDS)
    fields = {field.get("name", ""): field.get("value", "") for field in inputs if field.get("type") == "hidden"}
    fields[named.get("name", "")] = control.get("value") or (control.text or "").strip()
    fields.pop("", None)
    url = page.url if form is None else page.join(form.get("action", "")) or page.url
    if not fields:
        return ""
    if form is not None and form.get("method", "get").lower() != "get":
        return as_posted(url, fields) if _only_shows_more(control, url, fields, page) else ""
    url = url if form is None else url.partition("?")[0]
    for name, value in fields.items():
        url = with_parameter(url, name, value)
    return url


def _only_shows_more(control: HtmlElement, action: str, fields: dict[str, str], page: Page) -> bool:
    """A form is posted only by a button that plainly turns its own page, or plays."""
    label, there, here = label_of(control), address_of(action), address_of(page.url)
    turns = there.path == here.path and (label.isdecimal() or hints.NEXT_LABEL.fullmatch(label.strip(DECORATION)))
    acts = is_act(f"{action.partition('?')[0]}?{urlencode({name: value[:30] for name, value in fields.items()})}")
    is_plain = bool(turns or hints.PLAY_LABEL.fullmatch(label)) and there.host == here.host
    return is_plain and not acts and not answers_an_age_check(control)


def later_pages(controls: Sequence[HtmlElement], page: Page) -> list[str]:
    """In a row of page numbers, the links after this page's, in order."""
    here = address_of(page.url)
    links = [(control, url) for control in controls if (url := target_of(control, page))]
    numbered = [(n, control, url) for control, url in links if (n := number_in(label_of(control))) is not None]
    numbered = [entry for entry in numbered if len(label_of(entry[1])) < _LONGEST_NUMBER] or numbered
    if not numbered:
        return []
    current = _current_number(numbered, here)
    numbers = [number for number, _, _ in numbered]
    counts_down = len(set(numbers)) > 1 and all(one > other for one, other in pairwise(numbers))
    step = -1 if counts_down else 1
    later = sorted((entry for entry in numbered if step * entry[0] > step * current), key=lambda entry: step * entry[0])
    return list(dict.fromkeys(url for _, _, url in later if address_of(url) != here))


def _current_number(numbered: list[tuple[int, HtmlElement, str]], here: Address) -> int:
    """By the link to this page, by a number that is marked or has no link, by our address, or by a gap."""
    with_our_query = {address_of(url) for _, _, url in numbered if address_of(url).query == here.query != ()}
    for number, control, url in numbered:
        there = address_of(url)  # its path may hold a token that is new at each view, or else the page's number
        has_our_query = with_our_query == {there} and page_number(there) == page_number(here)
        if there == here or has_our_query or _is_current(control):
            return number
    numbers = {number for number, _, _ in numbered}
    row = row_of(numbered[0][1])
    texts = (row.text, *(text for child in islice(row, 2000) for text in (child.tail, _unlinked_text(child))))
    if unlinked := {n for text in texts if (n := number_in((text or "").lower())) is not None} - numbers:
        return min(unlinked, key=lambda number: (number + 1 not in numbers, number - 1 not in numbers, number))
    counts_from_zero = any(page_number(address_of(url)) == number - 1 for number, _, url in numbered)
    if (stated := page_number(here)) is not None:
        return stated + counts_from_zero
    if gap := next((n + 1 for n in sorted(numbers) if n + 1 not in numbers and n + 2 in numbers), None):
        return gap
    has_page_zero = any("=0" in link.get("href", "") for link in row.iter("a"))
    return 0 if has_page_zero and 1 in numbers and not counts_from_zero else 1


def _is_current(control: HtmlElement) -> bool:
    wrapper = control.getparent()
    parts = (control, wrapper) if wrapper is not None and len(wrapper) == 1 else (control,)
    is_marked = control.get("aria-current", "false") != "false" or not {"selected", "disabled"}.isdisjoint(
        control.keys()
    )
    return is_marked or any(not hints.CURRENT_CLASSES.isdisjoint(class_words(part)) for part in parts)


def row_of(element: HtmlElement, row_tags: tuple[str, ...] = ()) -> HtmlElement:
    """The nearest element around it that holds something else too, or has one of these tags."""
    row = element
    while (parent := row.getparent()) is not None:
        row = parent
        if len(row) > 1 or (row.text or "").strip() or row.tag in row_tags:
            break
    return row


def _unlinked_text(element: HtmlElement) -> str:
    is_text = isinstance(element.tag, str) and not any(link.get("href") for link in element.iter("a"))
    return text_of(element, MAX_LABEL_LENGTH) if is_text else ""
