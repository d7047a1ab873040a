"""The lists of rows in a recording's replies, any of which may be the listing."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.desk.tracing.extracts import Extract, extracts_in_row, in_base64
from xxcrawl.desk.tracing.recording import Exchange, Recording
from xxcrawl.desk.tracing.slots import shape_of
from xxcrawl.parse.elements import selector_for
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import leaves
from xxcrawl.plan.expression import Rule, run
from xxcrawl.plan.steps import text_of
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.tablerules import fields_for
from xxcrawl.propose.tables import Table, tables_on
from xxcrawl.text import one_line

_MOST_ROWS = 300  # that are traced, of one list
_MOST_OF_A_REPLY = 6
_LEAST_DISTINCT = 0.8


@dataclass(eq=False)
class RowList:
    """The rows that one rule gives in one reply."""

    exchange: Exchange
    page: Page
    rule: Rule
    table: Table | None = None
    card_rules: dict[str, Any] | None = None

    @cached_property
    def rows(self) -> list[Any]:
        return run(self.rule, self.page, self.page)

    @property
    def kind(self) -> str:
        """Equal for the pages of one list."""
        return str((shape_of(self.exchange), self.rule))

    @property
    def is_markup(self) -> bool:
        return isinstance(self.rows[0], HtmlElement)

    @cached_property
    def proposed(self) -> dict[str, Any]:
        """The rules that a run would find for these rows by itself."""
        return (self.card_rules or {}) if self.is_markup else fields_for(self.rows, self.page)

    @cached_property
    def extracts(self) -> list[list[Extract]]:
        """Each row's values, its keys first."""
        rows = [extracts_in_row(row, self.page) for row in self.rows[:_MOST_ROWS]]
        columns: dict[object, Counter[str]] = defaultdict(Counter)
        for extracts in rows:
            for names, is_part, value in {(extract.names, extract.is_part, extract.value) for extract in extracts}:
                columns[names, is_part][value] += 1
        for extracts in rows:
            for extract in extracts:
                column = columns[extract.names, extract.is_part]
                is_distinct = extract.is_part or len(column) >= _LEAST_DISTINCT * column.total()
                extract.is_key = column[extract.value] == 1 and is_distinct
            extracts += [in_base64(extract) for extract in extracts if extract.is_key and len(extract.value) <= 64]
            own_id = self.text(self.proposed.get("id"), extracts[0].start) if extracts else ""
            extracts.sort(
                key=lambda extract: (extract.is_part, extract.value != own_id, not extract.is_key, len(extract.names))
            )
        return rows

    def text(self, rule: Rule, row: Any) -> str:
        return one_line(next(map(text_of, run(rule, row, self.page)), "")) if rule else ""

    def members(self, page: Page, rule: Rule = None) -> list[str]:
        """What tells its rows apart, on this or another page, whatever their counts and signatures."""
        naming = next((self.proposed[key] for key in ("id", "link", "title") if key in self.proposed), None)
        rows = run(rule or self.rule, page, page)
        return [self.text(naming, row) or one_line(text_of(row)) for row in rows]

    def requests_for_rows(self, recording: Recording) -> set[Exchange]:
        """Those that name one of its rows. What their replies hold is one video's, and not for all."""
        keys = {
            extract.value
            for extracts in self.extracts
            for extract in extracts
            if extract.is_key and len(extract.value) > 3
        }
        later = (source for source in recording.sources if source.index > self.exchange.index and not source.is_code)
        return {source for source in later if not keys.isdisjoint(re.split(r"[^\w-]+", source.said))}

    def share_shown(self, recording: Recording) -> float:
        """Of its rows, those that a card on the screen showed."""
        shown = sum(
            any(extract.is_key and one_line(extract.value) in recording.card_texts for extract in extracts)
            for extracts in self.extracts
        )
        return shown / len(self.extracts)


def are_alike(rows: list[Any], others: list[Any]) -> bool:
    """Whether both hold records with the same fields."""
    return isinstance(rows[0], dict) and isinstance(others[0], dict) and rows[0].keys() == others[0].keys()


def row_lists_in(exchange: Exchange) -> list[RowList]:
    if exchange.reply is None or exchange.is_code:
        return []
    page = exchange.reply
    tables = sorted(tables_on(page), key=lambda table: -len(str(table.rows[:50])))[:_MOST_OF_A_REPLY]
    row_lists = [RowList(exchange, page, table.rule, table) for table in tables]
    for group in Listing(page, continued=True).all_groups[:_MOST_OF_A_REPLY]:
        rules = dict(group.rows.rules)
        if "rows" in rules and all(rules["rows"] != row_list.rule for row_list in row_lists):
            row_lists.append(RowList(exchange, page, rules["rows"], card_rules=rules))
    rules_of_others = _cards_without_links(page) if page.data is None else _lists_of_bare_values(page)
    row_lists += (RowList(exchange, page, rule) for rule in rules_of_others if all(rule != s.rule for s in row_lists))
    return [row_list for row_list in row_lists if row_list.rows]


def _cards_without_links(page: Page) -> Iterator[Rule]:
    """Repeated elements that keep their values for a script."""
    holders = page.tree.xpath("//body//*[@onclick or @*[starts-with(name(), 'data-')]][not(self::img)]")[:2000]
    cards: Counter[str] = Counter()
    for holder in holders:
        around = (holder, *list(holder.iterancestors())[:4])
        card = next((element for element in around if _has_twin(element)), None)
        if card is not None and card.text_content().strip():
            cards[selector_for(card)] += 1
    return ({"css": css} for css, count in cards.most_common(3) if count > 1)


def _has_twin(element: HtmlElement) -> bool:
    twins = (element.getnext(), element.getprevious())
    return any(
        twin is not None and (twin.tag, twin.get("class")) == (element.tag, element.get("class")) for twin in twins
    )


def _lists_of_bare_values(page: Page) -> Iterator[Rule]:
    """Of files' names, or of ids whose records an app asks for one by one."""
    texts = ((leaf, str(leaf.value)) for leaf in leaves(page.data, 5000) if len(leaf.path) < 3)
    bare = (leaf for leaf, text in texts if is_media_url(text) or re.fullmatch(r"[\w-]*\d[\w-]*", text))
    paths = Counter(leaf.path for leaf in bare if not leaf.path or isinstance(leaf.record.get(leaf.path[-1]), list))
    return ({"at": ".".join(path)} for path, count in paths.most_common(1) if count > 1)
