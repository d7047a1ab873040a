"""The ways to a listing's further pages that its data offers: a link, a cursor, a page number or an offset."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from xxcrawl import hints
from xxcrawl.language import tr
from xxcrawl.parse.address import address_of, parameters_of, plain_name, whole_number
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import Leaf, Path, at, leaves, odd_rows, step_for
from xxcrawl.plan.expression import Rule, then
from xxcrawl.propose.controls import continues
from xxcrawl.propose.pagers import PagerProposal, Sureness, by_link_header, guessed_counter
from xxcrawl.propose.tables import Table
from xxcrawl.read.links import is_act, is_address

_SMALLEST_FULL_PAGE = 5
_MAX_FIELDS = 200
_MOST_LEAVES = 5000
_CURSOR_PARAMETERS = (*hints.CURSOR_KEYS, "pagetoken")
_FIRST_FILE = re.compile(r"([^?#{}]*[/_-])1(\.json|\.js|\.xml)")


class DataPagers:
    def __init__(self, table: Table, page: Page) -> None:
        self._table = table
        self._page = page
        self._asked = {plain_name(name): name for name in parameters_of(page.url)}
        start = table.path[:-1] if table.holder else ()  # a page's state holds much that is not about its rows
        self._values = dict(_envelope(next(iter(at(table.data, start)), None), start, table.path))
        self._odd = {(*table.path, step_for(key)): it for row in odd_rows(table.rows) for key, it in row.items()}
        self._values |= {path: it for path, it in self._odd.items() if not isinstance(it, dict | list)}
        shallowest_last = sorted(self._values, key=lambda path: -len(path))
        self._paths = {
            plain_name(path[-2] if path[-1] in ("href", "url") and path[1:] else path[-1]): path
            for path in shallowest_last
        }

    def _rule(self, path: Path) -> Rule:
        step = {"at": ".".join(path)}
        return then(self._table.holder, step) if self._table.holder else step

    def _path(self, names: tuple[str, ...]) -> Path | None:
        return next((self._paths[name] for name in names if name in self._paths), None)

    def _parameter(self, names: tuple[str, ...]) -> str:
        return next((self._asked[name] for name in names if name in self._asked), "")

    @cached_property
    def ends(self) -> dict[str, Any]:
        """The rules by which a page says that it is the last, and how many rows there are."""
        named = {"more": hints.MORE_KEYS, "last_page": hints.LAST_PAGE_KEYS, "total": hints.TOTAL_KEYS}
        paths = {key: path for key, names in named.items() if (path := self._path(names))}
        if "total" not in paths and self._path(hints.NEXT_KEYS) and (count := self._path(("count",))):
            paths["total"] = count
        return {key: self._rule(path) for key, path in paths.items()}

    def proposals(self) -> Iterator[PagerProposal]:
        ends = self.ends
        for pager in chain(self._by_link(), self._by_relations(), self._by_cursor(), self._by_count(), self._guesses()):
            own_ends = {
                key: rule for key, rule in ends.items() if key != "last_page" or "page_parameter" in pager.rules
            }
            yield replace(pager, rules={**pager.rules, **own_ends})

    def _by_field(self, key: str, path: Path, sureness: Sureness) -> PagerProposal:
        return PagerProposal({key: self._rule(path)}, tr("the field {path}", path=path[-1]), sureness)

    def _cursor(self, path: Path, parameter: str, sureness: Sureness = Sureness.GUESS) -> PagerProposal:
        rules = {"cursor": self._rule(path), "cursor_parameter": parameter}
        return PagerProposal(rules, tr("the cursor {path}", path=path[-1]), sureness)

    def _by_link(self) -> Iterator[PagerProposal]:
        yield from by_link_header(self._page)
        named, here = {self._paths.get(name) for name in hints.NEXT_KEYS}, self._page.url
        for path, value in sorted(self._values.items(), key=lambda field: field[0] not in named):
            if not is_address(value) or is_act(url := self._page.join(value), "", here):
                continue
            is_near = url.rpartition("/")[0] == here.rpartition("/")[0]
            is_in_section = address_of(url).segments[:1] == address_of(here).segments[:1] != ()
            if path in named or continues(url, here) or is_near or is_in_section:
                yield self._by_field("next", path, Sureness.SURE if path in named else Sureness.GUESS)

    def _by_relations(self) -> Iterator[PagerProposal]:
        """A short list with the addresses of the listing's pages."""
        links = [leaf for leaf in leaves(self._table.data, _MOST_LEAVES) if is_address(leaf.value)]
        onward = [
            leaf
            for leaf in links
            if leaf.path not in self._values and continues(self._page.join(leaf.value), self._page.url)
            if not _is_in(leaf, self._table) or leaf.path in self._odd
        ]
        for leaf in (leaf for leaf in onward if leaf.record.get("rel") == "next" and leaf.path[1:]):
            if not self._table.holder and all(step.isidentifier() and step.isascii() for step in leaf.path):
                rule = f"$.{'.'.join(leaf.path[:-1])}[?rel == 'next'].{leaf.path[-1]}"
                yield PagerProposal({"next": rule}, tr("the field {path}", path=leaf.path[-2]))
        yield from (self._by_field("pages", leaf.path, Sureness.SERIES) for leaf in onward[:1])

    def _by_cursor(self) -> Iterator[PagerProposal]:
        if (going_on := self._paths.get("continue")) and going_on[1:]:  # its fields are the next request's parameters
            yield PagerProposal({"next": then(self._rule(going_on[:-1]), "parameters")}, tr("the record continue"))
        for name, usual in {"nextpage": "page", **hints.CURSOR_KEYS}.items():
            value = self._values.get(path := self._paths.get(name, ()))
            if type(value) in (str, int) and value and not is_address(value):
                page_parameter = self._parameter(hints.PAGE_KEYS) if whole_number(value) else ""
                yield self._cursor(path, self._parameter(_CURSOR_PARAMETERS) or page_parameter or usual, Sureness.SURE)

    def _by_count(self) -> Iterator[PagerProposal]:
        if self._path((*hints.NEXT_KEYS, *hints.CURSOR_KEYS)) or self._parameter(_CURSOR_PARAMETERS):
            return  # the reply would name its next page, if it had one
        offset, asked_page = self._path(hints.OFFSET_KEYS), self._parameter(hints.PAGE_KEYS)
        if name := self._parameter(hints.OFFSET_KEYS) or (offset[-1] if offset and not asked_page else ""):
            yield PagerProposal({"offset_parameter": name}, tr("an offset"))
            return
        number = self._path((*hints.PAGE_KEYS, "number") if "totalelements" in self._paths else hints.PAGE_KEYS)
        own_name = number[-1] if number and plain_name(number[-1]) in ("pagenum", "pageno", "pageindex") else "page"
        first = {"first_page": 0} if number and self._values[number] == 0 and not asked_page else {}
        is_full = not self._table.holder and len(self._table.rows) >= _SMALLEST_FULL_PAGE
        if asked_page or self.ends or number or is_full:
            yield PagerProposal({"page_parameter": asked_page or own_name, **first}, tr("a page number"))

    def _guesses(self) -> Iterator[PagerProposal]:
        """Under unknown names: a number in the address may count pages or rows, and a field may be a cursor."""
        asked = self._possible_counters()
        fields = {path: value for path, value in self._values.items() if type(value) in (str, int) and value != ""}
        cursors = [path for path, value in fields.items() if " " not in str(value) and not is_address(value)]
        cursors.sort(key=lambda path: (path[-1] not in asked, whole_number(fields[path]) is not None))
        if (counter := self._path(hints.PAGE_KEYS)) and counter[1:]:  # a nested field is asked for in brackets
            yield guessed_counter("page_parameter", f"{counter[-2]}[{counter[-1]}]")
        for name, value in sorted(asked.items(), key=lambda pair: pair[1] not in ("0", "1", "")):
            if (number := whole_number(value)) is not None and number != len(self._table.rows):
                ways = ("offset_parameter", "page_parameter") if number != 1 else ("page_parameter", "offset_parameter")
                yield from (guessed_counter(way, name) for way in ways)
            yield from (self._cursor(path, name) for path in cursors[:2])
        if self._table.holder:
            return
        is_counted = self.ends or any(type(it) is int and it == 1 for it in self._values.values())
        if is_counted and not asked and (file := _FIRST_FILE.fullmatch(self._page.url)):
            evidence = tr("the number in {name}", name=file[0].rpartition("/")[2])
            yield PagerProposal({"page_url": f"{file[1]}{{page}}{file[2]}"}, evidence, Sureness.GUESS)
        for path in cursors[:3]:
            if fields[path] in (0, 1):
                yield guessed_counter("page_parameter" if fields[path] else "offset_parameter", path[-1])
            elif whole_number(fields[path]) is None:
                yield self._cursor(path, path[-1])

    def _possible_counters(self) -> dict[str, str]:
        """A larger number in the address, or one beside a known counter, is as a rule a category's or a user's."""
        known = self._parameter(hints.COUNTER_KEYS)
        return {
            name: value
            for name, value in parameters_of(self._page.url).items()
            if plain_name(name) not in hints.PAGE_SIZE_KEYS
            if (whole_number(value) or 0) < 2 or plain_name(name) in self._paths
            if known in ("", name) or not whole_number(value)
        }


def _is_in(leaf: Leaf, table: Table) -> bool:
    return leaf.path[: len(table.path)] == table.path


def _envelope(value: Any, path: Path, rows: Path) -> Iterator[tuple[Path, Any]]:
    """The single values around the rows."""
    for key, inner in (
        list(value.items())[:_MAX_FIELDS] if isinstance(value, dict) and len(path) < len(rows) + 4 else ()
    ):
        below = (*path, step_for(key))
        if plain_name(key) not in hints.BACK_KEYS and below != rows and not isinstance(inner, list):
            yield from _envelope(inner, below, rows) if isinstance(inner, dict) else [(below, inner)]
