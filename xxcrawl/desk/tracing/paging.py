"""How the browser got a listing's later pages: which value of the request counts pages or rows, or is a cursor."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from xxcrawl import hints
from xxcrawl.desk.tracing.extracts import Extract, rule_of
from xxcrawl.desk.tracing.recording import Exchange, Use
from xxcrawl.desk.tracing.rowlists import RowList
from xxcrawl.desk.tracing.slots import Slot, Where, shape_of, slots_of
from xxcrawl.desk.tracing.tracer import BuiltIn, Derivation, Derivations, Piece, Tracer, cut, is_token, spans_of
from xxcrawl.language import tr
from xxcrawl.parse.address import plain_name
from xxcrawl.parse.page import Page, join
from xxcrawl.parse.values import leaves
from xxcrawl.plan.expression import Rule, run, then
from xxcrawl.plan.paging import Paging, Position
from xxcrawl.propose.datapagers import DataPagers
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.pagers import Sureness

_NUMBER = re.compile(r"(?<![\d.])\d{1,7}(?!\d)")


@dataclass(frozen=True)
class ListingPage:
    """One page of the listing."""

    exchange: Exchange
    page: Page
    rule: Rule
    members: list[str]


@dataclass
class TracedPaging:
    first: ListingPage
    later: Exchange | None = None  # the request that stands for all later pages
    derivations: Derivations = field(default_factory=dict)  # of that request
    rules: dict[str, Any] = field(default_factory=dict)  # further keys of `[listing]`
    row_rules: list[Rule] = field(default_factory=list)
    evidence: str = ""
    is_seen: bool = False  # the browser turned a page
    starts_later: bool = False  # the site's page held the first rows, so the first request was for the second page

    @property
    def counters(self) -> set[str]:
        fields = (
            piece
            for derivation in self.derivations.values()
            for piece in derivation.pieces
            if isinstance(piece, BuiltIn)
        )
        return {piece.name for piece in fields} & {"page", "offset", "cursor"}


def paging_of(row_list: RowList, tracer: Tracer, of_videos: set[Exchange]) -> TracedPaging:
    """`of_videos` are the requests of videos' own pages, whose related videos are no further page."""
    pages = _pages_of(row_list, tracer, of_videos)
    for position, (before, after) in enumerate(pairwise(pages)):
        if after.exchange.use is Use.PAGE and (rules := _by_link(before, after)):
            return TracedPaging(pages[0], rules=rules, evidence=tr("the browser followed this link"), is_seen=True)
        if paging := _between(before, after.exchange, tracer):
            paging.first, paging.is_seen = pages[0], True
            paging.row_rules = [after.rule] * (after.rule != pages[0].rule)
            paging.rules |= _ends(row_list, pages[: position + 2], paging)
            paging.starts_later &= position == 0
            return paging
    return _unseen(row_list, pages[0], tracer)


def _pages_of(row_list: RowList, tracer: Tracer, of_videos: set[Exchange]) -> list[ListingPage]:
    """In the order in which they first came."""
    pages: list[ListingPage] = []
    known: set[str] = set()
    for exchange in tracer.recording.sources:
        if exchange.is_code or exchange.reply is None or (exchange in of_videos and exchange is not row_list.exchange):
            continue
        if not row_list.is_markup and shape_of(exchange)[::2] != shape_of(row_list.exchange)[::2]:
            continue
        for rule in _row_rules(row_list, exchange.reply):
            members = row_list.members(exchange.reply, rule)
            if 2 * len(set(members) - known) > len(members) and (
                row_list.is_markup or _is_alike(exchange, row_list, tracer)
            ):
                pages.append(ListingPage(exchange, exchange.reply, rule, members))
                known.update(members)
                break
    return pages or [ListingPage(row_list.exchange, row_list.page, row_list.rule, row_list.members(row_list.page))]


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


def _by_link(before: ListingPage, after: ListingPage) -> dict[str, Any]:
    pager = Listing(before.page).pager
    onward = pager.paging.onward(before.page, Position(rows_here=len(before.members))) if pager else []
    return dict(pager.rules) if pager and after.exchange.url in onward[:1] else {}


def _between(before: ListingPage, after: Exchange, tracer: Tracer) -> TracedPaging | None:
    earlier = {slot.place: slot for slot in slots_of(before.exchange)}
    changed = [slot for slot in slots_of(after) if slot != earlier.get(slot.place) and slot.value]
    extracts = [extract for extract in tracer.extracts(before.exchange) if not extract.is_part]
    paging = TracedPaging(before, after)
    counted: dict[Slot, list[Piece]] = {}
    for slot in changed:
        if pieces := _counted(slot, earlier.get(slot.place), len(before.members), paging):
            counted[slot] = pieces
    link = next(
        (extract for extract in extracts if "?" in extract.value and join(before.page.url, extract.value) == after.url),
        None,
    )
    if link and not counted and (rule := _cursor_rule(link, before)) and link.value[0] != "?":
        address = Slot(Where.ADDRESS, (), after.url)
        paging.derivations = {
            address: Derivation((BuiltIn("cursor"),)),
            **{
                slot: derivation
                for slot, derivation in tracer.derivations(after).items()
                if slot.where not in _IN_ADDRESS
            },
        }
        paging.rules, paging.evidence = {"cursor": rule}, tr("each reply names the next one's address")
        return paging
    for slot in (slot for slot in changed if (slot not in counted and before.page.data is not None) or not counted):
        if (
            "cursor" not in paging.rules
            and slot not in counted
            and (found := _cursor_in(slot, earlier, extracts, before))
        ):
            counted[slot], paging.rules["cursor"] = found
            paging.starts_later |= is_token(earlier[slot.place].value) if slot.place in earlier else False
    if not counted:
        return None
    paging.derivations = tracer.derivations(after)
    for slot, pieces in counted.items():
        paging.derivations[slot] = tracer.completed(slot, pieces, after)
    _from_zero(paging)
    kinds = {
        "page": tr("the page's number"),
        "offset": tr("the count of rows"),
        "cursor": tr("a value of the page before"),
    }
    names = tr(" and ").join(slot.name or tr("the address") for slot in counted)
    paging.evidence = tr("{kinds} goes in {names}", kinds=kinds[min(paging.counters)], names=names)
    return paging


_IN_ADDRESS = (Where.ADDRESS, Where.QUERY)


def _counted(slot: Slot, earlier: Slot | None, rows: int, paging: TracedPaging) -> list[Piece]:
    """The slot with its counter as a field, if it has one."""
    text = slot.value
    if slot.where is Where.HEADER or (slot.where is not Where.ADDRESS and is_token(text) and "{" not in text):
        return []
    start = text.find("/", text.find("//") + 2) if slot.where is Where.ADDRESS else 0
    numbers = list(_NUMBER.finditer(text, max(start, 0)))
    is_alike = earlier is not None and _NUMBER.sub("", earlier.value) == _NUMBER.sub("", text)
    befores = [int(n[0]) for n in _NUMBER.finditer(earlier.value, max(start, 0))] if earlier and is_alike else []
    for position, number in reversed(list(enumerate(numbers))):
        now, was = int(number[0]), befores[position] if len(befores) == len(numbers) else None
        is_named_offset = plain_name(slot.name) in hints.OFFSET_KEYS
        if was is None:
            was = 0 if (now == rows and (rows > 2 or is_named_offset)) or (now == 1 and text == "1") else 1
        if now - was == rows and (rows > 1 or is_named_offset):
            return cut(text, [(number.start(), number.end(), BuiltIn("offset", was))])
        if now - was == 1 and was <= 3:
            paging.rules |= {"first_page": 0} if was == 0 else {}
            paging.starts_later |= was > 1
            return cut(text, [(number.start(), number.end(), BuiltIn("page"))])
    return []


def _from_zero(paging: TracedPaging) -> None:
    """Offsets count from the listing's start, wherever the browser's first request began."""
    offsets = [
        p for w in paging.derivations.values() for p in w.pieces if isinstance(p, BuiltIn) and p.name == "offset"
    ]
    least = min((offset.addend for offset in offsets), default=0)
    if least > 1:
        paging.starts_later = True
        for slot, derivation in paging.derivations.items():
            pieces = (
                BuiltIn("offset", p.addend - least) if isinstance(p, BuiltIn) and p in offsets else p
                for p in derivation.pieces
            )
            paging.derivations[slot] = replace(derivation, pieces=tuple(pieces))


def _cursor_in(
    slot: Slot, earlier: dict[Any, Slot], extracts: list[Extract], before: ListingPage
) -> tuple[list[Piece], Rule] | None:
    """A value that the reply before gave, and that its own request did not send."""
    if before.page.data is None and before.exchange.use is Use.PAGE and not _is_named_a_cursor(slot):
        return None  # a page's nonce is no cursor
    found = [
        extract
        for extract in extracts
        if (
            extract.value == slot.value
            or (len(extract.value) > 3 and extract.value in slot.value and not extract.value.isalpha())
        )
        and not any(
            any(spans_of(extract.value, other.value)) for other in earlier.values() if other.place == slot.place
        )
    ]
    for extract in sorted(found, key=lambda extract: (-len(extract.value), len(extract.names))):
        for start, end in spans_of(extract.value, slot.value):
            if rule := _cursor_rule(extract, before):
                return cut(slot.value, [(start, end, BuiltIn("cursor"))]), rule
    return None


def _is_named_a_cursor(slot: Slot) -> bool:
    return any(key in plain_name(slot.name) for key in (*hints.CURSOR_KEYS, "before", "max", "last"))


def _cursor_rule(extract: Extract, before: ListingPage) -> Rule:
    """The last row is the last, however many a page has."""
    last = f"[{len(before.members) - 1}]"
    rule = json.loads(json.dumps(extract.rule).replace(last, "[-1]", 1))
    return rule if rule and run(rule, before.page, before.page) else extract.rule


def _ends(row_list: RowList, pages: list[ListingPage], paging: TracedPaging) -> dict[str, Any]:
    """The rules by which a page says that it is the last, where the pages that were seen bear them out."""
    if row_list.table is None:
        return {}
    ends = DataPagers(row_list.table, row_list.page).ends
    kept: dict[str, Any] = {}
    for key, rule in ends.items():
        rules = Paging.proposed({key: rule, "page_url": "{page}", "first_page": paging.rules.get("first_page", 1)})
        is_early = rules.is_last(pages[0].page, Position(rows_here=len(pages[0].members)))
        kept |= {} if is_early or (key == "last_page" and "page" not in paging.counters) else {key: rule}
    return kept


def _unseen(row_list: RowList, first: ListingPage, tracer: Tracer) -> TracedPaging:
    """The browser turned no page. The listing may grow, so the names of the request's values must tell."""
    exchange, rows = first.exchange, len(first.members)
    if exchange.use is Use.PAGE:
        return TracedPaging(first)
    for slot in slots_of(exchange):
        name = plain_name(slot.name)
        if slot.value in ("0", "1", "2") and name in (*hints.PAGE_KEYS, *hints.OFFSET_KEYS):
            is_offset = name in hints.OFFSET_KEYS
            derivations = {
                **tracer.derivations(exchange),
                slot: Derivation((BuiltIn("offset" if is_offset else "page"),)),
            }
            rules = {"first_page": 0} if slot.value == "0" and not is_offset else {}
            evidence = tr("the name {name} suggests a counter", name=slot.name)
            return TracedPaging(first, exchange, derivations, rules, [], evidence, starts_later=slot.value == "2")
    pagers = DataPagers(row_list.table, first.page).proposals() if row_list.table and exchange.method == "GET" else ()
    for pager in (pager for pager in pagers if pager.sureness is Sureness.SURE):
        for url in pager.paging.onward(first.page, Position(rows_here=rows))[:1]:
            if paging := _between(first, replace(exchange, url=url), tracer):
                return paging
    return TracedPaging(first)
