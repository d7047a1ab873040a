"""Which of a recording's replies are the pages of one listing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from xxcrawl.desk.tracing.extracts import rule_of
from xxcrawl.desk.tracing.recording import Exchange, Use
from xxcrawl.desk.tracing.rowlists import RowList, are_alike
from xxcrawl.desk.tracing.slots import Slot, Where, shape_of, slots_of
from xxcrawl.desk.tracing.tokens import spans_of
from xxcrawl.desk.tracing.tracer import Tracer
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import leaves
from xxcrawl.plan.expression import Rule, then
from xxcrawl.propose.tables import tables_on


@dataclass(frozen=True)
class ListingPage:
    """One page of the listing."""

    exchange: Exchange
    page: Page
    rule: Rule
    members: list[str]


def pages_of(row_list: RowList, tracer: Tracer, of_videos: set[Exchange]) -> list[ListingPage]:
    """In the order in which they first came."""
    own = ListingPage(row_list.exchange, row_list.page, row_list.rule, row_list.members(row_list.page))
    alike = list(_pages_like(row_list, tracer, of_videos))
    turned = next((page for page in alike if tracer.recording.is_turn(page.exchange)), None)
    if turned and (earlier := alike[: alike.index(turned)]):
        # One address may serve a page's other lists too. The listing's requests differ least from the one that turned.
        changes = min((_differences(page.exchange, turned.exchange) for page in reversed(earlier)), key=len)

        def is_of_listing(page: ListingPage) -> bool:
            return tracer.recording.is_turn(page.exchange) or _differences(page.exchange, turned.exchange) <= changes

        alike = [page for page in alike if (is_of_listing(page) if is_of_listing(own) else page.members == own.members)]
    pages: list[ListingPage] = []
    known: set[str] = set()
    for page in alike:
        if 3 * len(set(page.members) - known) >= len(page.members) and not known.issuperset(page.members):
            pages.append(page)
            known.update(page.members)
    return pages or [own]


def _pages_like(row_list: RowList, tracer: Tracer, of_videos: set[Exchange]) -> Iterator[ListingPage]:
    for exchange in tracer.recording.sources:
        if exchange.is_code or exchange.reply is None or (exchange in of_videos and exchange is not row_list.exchange):
            continue
        may_be_turn = exchange.use is Use.DATA and (tracer.recording.is_users or tracer.recording.is_turn(exchange))
        if row_list.table and row_list.table.holder and may_be_turn:
            # The page's state held the first rows, and a reply has the same kind of record in another envelope.
            for table in [it for it in tables_on(exchange.reply) if are_alike(it.rows, row_list.rows)][:1]:
                yield ListingPage(exchange, exchange.reply, table.rule, row_list.members(exchange.reply, table.rule))
        elif row_list.is_markup or shape_of(exchange)[::2] == shape_of(row_list.exchange)[::2]:
            for rule in _row_rules(row_list, exchange.reply):
                members = row_list.members(exchange.reply, rule)
                if members and (row_list.is_markup or _is_alike(exchange, row_list, tracer)):
                    yield ListingPage(exchange, exchange.reply, rule, members)
                    break


def _differences(one: Exchange, other: Exchange) -> set[object]:
    """The places of the words and numbers in which two requests differ."""
    ours, theirs = (
        {((slot.place, n), word) for slot in slots_of(it) if not slot.is_in_header for n, word in _words(slot)}
        for it in (one, other)
    )
    return {place for place, _ in ours ^ theirs}


def _words(slot: Slot) -> Iterator[tuple[int, str]]:
    return enumerate(re.findall(r"[^/_.-]+", slot.value) if slot.where is Where.ADDRESS else [slot.value])


def _is_alike(exchange: Exchange, row_list: RowList, tracer: Tracer) -> bool:
    """Whether it asks for the same list. Another category's differs in a word that no page gave as its cursor."""
    same_shape = (one for one in tracer.recording.sources if shape_of(one) == shape_of(exchange))
    replies = [one.reply.text for one in same_shape if one.reply]

    def is_word(text: str) -> bool:
        return text.isalpha() and text.islower() and not any(len(list(spans_of(text, r))) == 1 for r in replies)

    ours, theirs = ({slot.place: slot.value for slot in slots_of(one)} for one in (row_list.exchange, exchange))
    for place in ours.keys() & theirs.keys():
        one, other = sorted((re.sub(r"\d+", "", ours[place]), re.sub(r"\d+", "", theirs[place])), key=len)
        if place[0] is Where.ADDRESS:
            if not other.startswith(one.rpartition(".")[0] if one.endswith(".json") else one.rstrip("/")):
                return False
        elif one != other and is_word(ours[place]) and is_word(theirs[place]):
            return False
    return True


def _row_rules(row_list: RowList, page: Page) -> Iterator[Rule]:
    """Further cards come without the grid around them, and perhaps inside JSON."""
    if not row_list.is_markup or row_list.page.data is not None:
        yield row_list.rule
        return
    steps = dict(then(row_list.rule))
    bare = {**steps, "css": re.split(r"[ >]+", steps["css"])[-1]} if "css" in steps else steps
    if page.json is None:
        yield from (row_list.rule, *[bare] * (b"<html" not in page.body[:2000].lower()))
        return
    for leaf in leaves(page.json, 200):
        if isinstance(leaf.value, str) and leaf.value.startswith("<"):
            yield rule_of([{"at": ".".join(leaf.path)}, bare])


def is_repeat(page: ListingPage, pages: list[ListingPage]) -> bool:
    """A list in random order gives new rows to the same request."""
    sent = [(one.exchange.url, one.exchange.body, one.exchange.headers) for one in (page, *pages[: pages.index(page)])]
    return sent[0] in sent[1:]
