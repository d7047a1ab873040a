"""How the browser got a listing's later pages: which value of the request counts pages or rows, or is a cursor."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from xxcrawl import hints
from xxcrawl.desk.tracing.extracts import Extract, extracts_beside_reply
from xxcrawl.desk.tracing.listingpages import ListingPage, is_repeat, pages_of
from xxcrawl.desk.tracing.recording import Exchange, Use
from xxcrawl.desk.tracing.rowlists import RowList
from xxcrawl.desk.tracing.slots import Slot, Where, slots_of
from xxcrawl.desk.tracing.tokens import is_token, spans_of
from xxcrawl.desk.tracing.tracer import BuiltIn, Derivation, Derivations, Piece, Tracer, cut
from xxcrawl.language import tr
from xxcrawl.parse.address import plain_name, words_of
from xxcrawl.parse.page import join
from xxcrawl.plan.expression import Rule, run
from xxcrawl.plan.paging import Paging, Position
from xxcrawl.plan.steps import text_of
from xxcrawl.propose.datapagers import DataPagers
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.pagers import Sureness

_NUMBER = re.compile(r"(?<![\d.])\d{1,7}(?!\d)")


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
        return {name for derivation in self.derivations.values() for name in counters_in(derivation)}

    @property
    def size_asked_for(self) -> int:
        """The number of the first page's rows, if its request names that number."""
        rows = len(self.first.members)
        return rows if rows > 2 and any(slot.value == str(rows) for slot in slots_of(self.first.exchange)) else 0


def counters_in(derivation: Derivation) -> set[str]:
    return {piece.name for piece in derivation.pieces if isinstance(piece, BuiltIn)} & {"page", "offset", "cursor"}


def paging_of(row_list: RowList, tracer: Tracer, of_videos: set[Exchange]) -> TracedPaging:
    """`of_videos` are the requests of videos' own pages, whose related videos are no further page."""
    pages = pages_of(row_list, tracer, of_videos)
    for position, (before, after) in enumerate(pairwise(pages)):
        if after.exchange.use is Use.PAGE and (rules := _by_link(before, after)):
            return TracedPaging(pages[0], rules=rules, evidence=tr("the browser followed this link"), is_seen=True)
        third = [page.exchange for page in pages[position + 2 :][:1] if not is_repeat(page, pages)]
        if paging := _between(before, after.exchange, tracer, [slot for one in third for slot in slots_of(one)]):
            paging.first, paging.is_seen = pages[0], True
            paging.row_rules = [after.rule] * (after.rule != pages[0].rule)
            paging.rules |= _ends(row_list, pages[: position + 2], paging)
            paging.starts_later &= position == 0
            later = _between(after, third[0], tracer) if third and "cursor" in paging.rules else None
            if later and later.rules.get("cursor") and not _gives(paging.rules["cursor"], later.rules["cursor"], after):
                paging.rules["cursor"] = [later.rules["cursor"], paging.rules["cursor"]]
            return paging
    return _unseen(row_list, pages[0], tracer)


def _gives(rule: Rule, other: Rule, page: ListingPage) -> bool:
    """Whether the two rules give the same there. A first page may hold its cursor in another place than later ones."""
    ours, theirs = (list(map(text_of, run(one, page.page, page.page)))[:1] for one in (rule, other))
    return ours == theirs


def _by_link(before: ListingPage, after: ListingPage) -> dict[str, Any]:
    pager = Listing(before.page).pager
    onward = pager.paging.onward(before.page, Position(rows_here=len(before.members))) if pager else []
    return dict(pager.rules) if pager and after.exchange.url in onward[:1] else {}


def _between(
    before: ListingPage, after: Exchange, tracer: Tracer, steady: Collection[Slot] = ()
) -> TracedPaging | None:
    """`steady` are the slots of the request after these two: one that stays the same counts nothing."""
    earlier = {slot.place: slot for slot in slots_of(before.exchange)}
    changed = [
        slot for slot in slots_of(after) if slot != earlier.get(slot.place) and slot.value and slot not in steady
    ]
    in_headers = (it for it in extracts_beside_reply(before.exchange, before.page) if "header" in it.rule)
    extracts = [*(extract for extract in tracer.extracts(before.exchange) if not extract.is_part), *in_headers]
    paging = TracedPaging(before, after, tracer.derivations(after))
    for slots in ([slot for slot in changed if slot.is_in_header is is_in_header] for is_in_header in (False, True)):
        cursors = {slot: found for slot in slots if (found := _cursor_in(slot, earlier, extracts, before))}
        # A number in a long value that the reply gave whole, such as a date, counts nothing.
        whole = {slot for slot, (start, end, _) in cursors.items() if end - start == len(slot.value) > 6}
        numbers = (slot for slot in slots if slot not in whole and not (slot in cursors and _is_named_a_cursor(slot)))
        counted = {slot: pieces for slot in numbers if (pieces := _counted(slot, earlier.get(slot.place), paging))}
        if not counted and _by_whole_address(paging, after, extracts):
            return paging
        if before.page.data is not None or not counted:
            cursors = {slot: found for slot, found in cursors.items() if slot not in counted}
            counted |= _with_cursors(paging, cursors)
            paging.starts_later |= any(_is_a_position(earlier.get(slot.place)) for slot in cursors)
        if counted:
            break
    else:
        return None
    paging.derivations |= {slot: tracer.completed(slot, pieces, after) for slot, pieces in counted.items()}
    kinds = {
        "page": tr("the page's number"),
        "offset": tr("the count of rows"),
        "cursor": tr("a value of the page before"),
    }
    names = tr(" and ").join(slot.name or tr("the address") for slot in counted)
    paging.evidence = tr("{kinds} goes in {names}", kinds=kinds[min(paging.counters)], names=names)
    _from_zero(paging, before, after)
    return paging


def _by_whole_address(paging: TracedPaging, after: Exchange, extracts: list[Extract]) -> bool:
    before = paging.first
    links = (it for it in extracts if "?" in it.value[1:] and join(before.page.url, it.value) == after.url)
    if not (rule := next((_cursor_rule(link, before) for link in links), None)):
        return False
    rest = {slot: it for slot, it in paging.derivations.items() if slot.where not in (Where.ADDRESS, Where.QUERY)}
    paging.derivations = {Slot(Where.ADDRESS, (), after.url): Derivation((BuiltIn("cursor"),)), **rest}
    paging.rules, paging.evidence = {"cursor": rule}, tr("each reply names the next one's address")
    return True


def _with_cursors(paging: TracedPaging, cursors: dict[Slot, tuple[int, int, Rule]]) -> dict[Slot, list[Piece]]:
    """Several, such as the last row's date and its id, are the lines of one field."""
    rules = [rule for _, _, rule in cursors.values()]
    if rules:
        paging.rules["cursor"] = {"copies": rules, "then": {"join": "\n"}} if rules[1:] else rules[0]
    return {
        slot: cut(slot.value, [(start, end, BuiltIn("cursor", f"#{line}" if rules[1:] else ""))])
        for line, (slot, (start, end, _)) in enumerate(cursors.items(), 1)
    }


def _is_a_position(cursor: Slot | None) -> bool:
    """A first request's cursor is a mark such as 0 or `*`. A real one would pin the listing to the day of the visit."""
    return cursor is not None and (is_token(cursor.value) or bool(re.search(r"\d\d|[2-9]", cursor.value)))


def _counted(slot: Slot, earlier: Slot | None, paging: TracedPaging) -> list[Piece]:
    """The slot with its counters as fields, if it has any."""
    text, rows = slot.value, len(paging.first.members)
    if slot.where is not Where.ADDRESS and is_token(text) and "{" not in text:
        return []
    start = max(text.find("/", text.find("//") + 2), 0) if slot.where is Where.ADDRESS else 0
    numbers = list(_NUMBER.finditer(text, start))
    is_alike = earlier is not None and _NUMBER.sub("", earlier.value) == _NUMBER.sub("", text)
    befores = [int(n[0]) for n in _NUMBER.finditer(earlier.value, start)] if earlier and is_alike else []
    sizes = {other.value for other in paging.derivations if other != slot}
    is_named_offset = plain_name(slot.name) in hints.OFFSET_KEYS
    offsets: list[tuple[int, int, Piece]] = []
    for position, number in reversed(list(enumerate(numbers))):
        now, was = int(number[0]), befores[position] if len(befores) == len(numbers) else None
        is_size = now > 2 and number[0] in sizes
        if was is None:
            was = 0 if (now == rows and (rows > 2 or is_named_offset)) or text == "1" or is_size else 1
        if now - was == rows and (rows > 1 or is_named_offset):
            offsets.insert(0, (*number.span(), BuiltIn("offset", f"+{was}" * bool(was))))
        elif not offsets and ((now - was == 1 and was <= 3) or (was == 0 and is_size)):
            # The site may add adverts to a page's rows, or hide some. Its offset then moves by the size asked for.
            paging.rules |= {"first_page": 0} if was == 0 else {}
            paging.starts_later |= was > 1
            return cut(text, [(*number.span(), BuiltIn("page", f"*{now}" * (now - was > 1)))])
    return cut(text, offsets if befores else offsets[-1:]) if offsets else []


def _from_zero(paging: TracedPaging, before: ListingPage, after: Exchange) -> None:
    """Offsets count from the listing's start, wherever the browser's first request began."""

    def start_of(piece: Piece) -> int | None:
        return int(piece.operation or 0) if isinstance(piece, BuiltIn) and piece.name == "offset" else None

    starts = (start_of(piece) for derivation in paging.derivations.values() for piece in derivation.pieces)
    least = min((start for start in starts if start is not None), default=0)
    if least <= 1 or (after.reply and len(run(before.rule, after.reply, after.reply)) == 2 * len(before.members)):
        return  # in the second case the number is a limit, which grows
    paging.starts_later = True
    for slot, derivation in paging.derivations.items():
        pieces = (
            piece if (start := start_of(piece)) is None else BuiltIn("offset", f"+{start - least}" * (start > least))
            for piece in derivation.pieces
        )
        paging.derivations[slot] = replace(derivation, pieces=tuple(pieces))


def _cursor_in(
    slot: Slot, earlier: dict[Any, Slot], extracts: list[Extract], before: ListingPage
) -> tuple[int, int, Rule] | None:
    """Where it has a value that the reply before gave, and that its own request did not send."""
    if before.page.data is None and before.exchange.use is Use.PAGE and not _is_named_a_cursor(slot):
        return None  # a page's nonce is no cursor
    sent_before = earlier[slot.place].value if slot.place in earlier else ""
    found = [
        it
        for it in extracts
        if it.value == slot.value or (len(it.value) > 3 and it.value in slot.value and not it.value.isalpha())
        if not any(spans_of(it.value, sent_before))
    ]
    # Of equal values, as the last rows' dates may be, the last.
    found.sort(key=lambda it: (len(it.value), "header" not in str(it.rule), -len(it.names)))
    for extract in reversed(found):
        for start, end in spans_of(extract.value, slot.value):
            if rule := _cursor_rule(extract, before):
                return start, end, rule
    return None


def _is_named_a_cursor(slot: Slot) -> bool:
    return any(key in plain_name(slot.name) for key in (*hints.CURSOR_KEYS, "before", "max", "last"))


def _cursor_rule(extract: Extract, before: ListingPage) -> Rule:
    """The last row is the last, however many a page has."""
    text = json.dumps(extract.rule)
    for index in reversed(list(re.finditer(r"\[(\d+)\]", text) if extract.rule and "regex" not in text else ())):
        from_the_end = f"{text[: index.start()]}[-1]{text[index.end() :]}"
        gives = run(json.loads(from_the_end), before.page, before.page)
        is_last = int(index[1]) >= min(len(before.members) - 1, 1) and list(map(text_of, gives)) == [extract.value]
        text = from_the_end if is_last else text
    return json.loads(text)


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
    is_sized = bool(TracedPaging(first).size_asked_for)  # then a name's last word is enough
    for slot in slots_of(exchange):
        names = (plain_name(slot.name), *words_of(slot.name)[-1:] * (is_sized and slot.value in "01"))
        name = next((name for name in names if name in (*hints.PAGE_KEYS, *hints.OFFSET_KEYS)), "")
        is_offset = name in hints.OFFSET_KEYS and slot.value.isdecimal() and len(slot.value) < 4
        if is_offset or (slot.value in ("0", "1", "2") and name in hints.PAGE_KEYS):
            derivations = {
                **tracer.derivations(exchange),
                slot: Derivation((BuiltIn("offset" if is_offset else "page"),)),
            }
            rules = {"first_page": 0} if slot.value == "0" and not is_offset else {}
            evidence = tr("the name {name} suggests a counter", name=slot.name)
            return TracedPaging(first, exchange, derivations, rules, [], evidence, starts_later=int(slot.value) > 1)
    pagers = DataPagers(row_list.table, first.page).proposals() if row_list.table and exchange.method == "GET" else ()
    for pager in (pager for pager in pagers if pager.sureness is Sureness.SURE):
        for url in pager.paging.onward(first.page, Position(rows_here=rows))[:1]:
            if paging := _between(first, replace(exchange, url=url), tracer):
                return paging
    return TracedPaging(first)
