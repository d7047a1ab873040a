"""Signs that a listing has more videos than its rules give. A profile with one is written only with a warning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from xxcrawl import hints
from xxcrawl.desk.learn.draft import Draft
from xxcrawl.desk.learn.survey import Survey
from xxcrawl.language import tr
from xxcrawl.learn.discovery import Discovery
from xxcrawl.parse.address import plain_name
from xxcrawl.parse.elements import text_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import at
from xxcrawl.parse.words import comparable
from xxcrawl.plan.paging import Paging, Position
from xxcrawl.propose.datapagers import DataPagers
from xxcrawl.propose.pagers import Sureness
from xxcrawl.propose.tables import Table, tables_on
from xxcrawl.text import one_line, shorten

_NEAR_ENOUGH = 0.9
_START_OF_TITLE = 10  # letters, since a card may cut it short


def shortfall_of(found: Survey, draft: Draft) -> str:
    """A sentence for the user, or ""."""
    pages = [page for page in found.pages if not page.place.depth]
    signs = (*_by_the_site(found, pages), *_by_the_browser(found, draft)) if pages else ()
    return next(iter(signs), "")


def may_have_more_by_script(found: Survey) -> bool:
    """Whether it ends with one page, whose scripts may ask for more."""
    page = found.pages[0].listing.page
    is_one_page = found.is_whole and not found.has_turned and not found.pages[0].place.depth
    return is_one_page and page.data is None and page.tree.find(".//script") is not None


def _by_the_site(found: Survey, pages: list[Discovery]) -> Iterator[str]:
    first, last, rows = pages[0], pages[-1], sum(page.rows for page in pages)
    table, last_table = _table_of(first), _table_of(last)
    stated = _counts_around(table) if table else []
    # Rows may come in groups, each with a count of its own.
    gaps = [(sum(counts), len(table.rows)) for counts in stated if table and counts[1:]]
    if found.is_whole:
        ends = DataPagers(table, first.listing.page).ends if table else first.listing.total(first.groups)
        totals = [Paging.proposed(ends).total(first.listing.page) or 0, *(counts[0] for counts in stated)]
        gaps += [(total, rows) for total in totals]
    for total, given in gaps:
        if given < _NEAR_ENOUGH * total:
            yield tr("The site counts {total} entries where the rules find {given}.", total=total, given=given)
    if found.is_whole and last_table and _says_more(last_table, last, len(pages), rows):
        yield tr("The site says that more follow the {given} entries that the rules find.", given=rows)
    if _is_shuffled(pages):
        yield tr("Its pages repeat each other's videos, as in a random order, so each run misses some.")
    if found.is_whole and not found.has_turned and _has_button_for_more(first.listing.page):
        yield tr("The page has a button for more, and the rules find only its first {given} videos.", given=rows)


def _table_of(found: Discovery) -> Table | None:
    rules = [group.rows.rules.get("rows") for group in found.chosen.videos]
    rules += [one for rule in rules if isinstance(rule, list) for one in rule]
    tables = (table for table in tables_on(found.listing.page) if table.rule in rules)
    return max(tables, key=lambda table: len(table.rows), default=None)


def _counts_around(table: Table) -> list[list[int]]:
    """For each count in the records that hold the rows, its value in each of them."""
    counts: dict[object, list[int]] = {}
    for depth in range(len(table.path)):
        for record in at(table.data, table.path[:depth]):
            for key, value in record.items() if isinstance(record, dict) else ():
                if type(value) is int and plain_name(key) in (*hints.TOTAL_KEYS, "count"):
                    counts.setdefault((depth, key), []).append(value)
    return list(counts.values())


def _says_more(table: Table, last: Discovery, pages: int, rows: int) -> bool:
    page = last.listing.page
    pagers = DataPagers(table, page)
    position = Position(pages - 1, rows - last.rows, last.rows)
    ends = {key: rule for key, rule in pagers.ends.items() if key != "total"}
    named = (pager for pager in pagers.proposals() if {"next", "next_header"} & pager.rules.keys())
    if ends:
        return not Paging.proposed(ends).is_last(page, position) and not Paging.proposed(ends).misses(page)
    return pages == 1 and any(it.sureness is Sureness.SURE and it.paging.onward(page, position) for it in named)


def _is_shuffled(pages: list[Discovery]) -> bool:
    """Pinned videos are on every page, and a growing page holds all of the one before."""
    ids = [{lead.candidate.source_id for lead in page.leads} for page in pages]
    uses = Counter(source_id for on_page in ids for source_id in on_page)
    repeated = sum(1 < count < len(ids) for count in uses.values())
    return 5 * repeated > len(uses) and not any(before <= after for before, after in pairwise(ids))


def _is_stated_end(found: Discovery, rows: int) -> bool:
    table, page = _table_of(found), found.listing.page
    ends = Paging.proposed(DataPagers(table, page).ends if table else {})
    return ends.total(page) == rows or ends.is_last(page, Position(rows_here=rows))


def _has_button_for_more(page: Page) -> bool:
    """One that names no address."""
    if page.data is not None:
        return False
    controls = page.tree.xpath("//button | //a[not(@href) or @href = '#' or starts-with(@href, 'javascript:')]")
    labels = (text_of(control, 40).lower() for control in controls if control.get("disabled") is None)
    return any(hints.NEXT_LABEL.fullmatch(label) or hints.MORE_LABEL.fullmatch(label) for label in labels)


def _by_the_browser(found: Survey, draft: Draft) -> Iterator[str]:
    rows, cards = sum(page.rows for page in found.pages), draft.cards
    if found.is_whole and rows < _NEAR_ENOUGH * len(cards):
        yield tr("The browser showed {cards} cards, and the rules find {given}.", cards=len(cards), given=rows)
    if found.is_whole and rows == draft.page_size and not _is_stated_end(found.pages[0], rows):
        yield tr("The site's script asks for {given} rows, and the rules find no way to ask for more.", given=rows)
    starts = {comparable(lead.title)[:_START_OF_TITLE] for lead in found.leads} - {""}
    missing = [card for card in cards if not any(start in comparable(card) for start in starts)]
    # Where no card has a title that the rules know, or rows are left out on purpose, nothing can be told.
    if rows == len(found.leads) and len(cards) < 4 * len(missing) < 4 * len(cards):
        yield tr(
            'The browser showed {cards} cards that the rules do not find, such as "{text}".',
            cards=len(missing),
            text=shorten(one_line(missing[0]), 60),
        )
