"""All that is proposed for one listing page, and the best of it where there is nothing to compare."""

from __future__ import annotations

import heapq
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from lxml.etree import XPath

from xxcrawl import hints, software
from xxcrawl.language import tr
from xxcrawl.parse.address import address_of
from xxcrawl.parse.elements import selector_for
from xxcrawl.parse.page import Page, forget
from xxcrawl.parse.scripts import MAX_SCRIPTS
from xxcrawl.parse.values import Path, leaves
from xxcrawl.plan.clashes import Ids
from xxcrawl.plan.expression import Rule, run, then
from xxcrawl.plan.paging import PAGING_KEYS, Paging, Position
from xxcrawl.plan.rows import FORMATS, GROUP_KEYS, Rows
from xxcrawl.propose.anchors import anchors_on
from xxcrawl.propose.cards import card_groups
from xxcrawl.propose.controls import Controls
from xxcrawl.propose.datapagers import DataPagers
from xxcrawl.propose.groups import Group, of_cards, of_format, of_rules, of_tables
from xxcrawl.propose.kinds import OWN_PAGE, Form, GroupKind
from xxcrawl.propose.offers import MAX_OFFERED, offered
from xxcrawl.propose.ownpage import own_page_rules
from xxcrawl.propose.pagers import PagerProposal, Pagers, Sureness, by_link_header
from xxcrawl.propose.pinned import fields_of
from xxcrawl.propose.sources import named_sources
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.propose.tables import Table
from xxcrawl.propose.video import Reading, read_video
from xxcrawl.read.video import Candidate
from xxcrawl.urls import posted_form

# A pager may also stand above the cards, with nothing but a logo and a menu before it.
_CARD_BEFORE = XPath("preceding::a[.//img][not(ancestor::header or ancestor::nav or @href = '/')][1]")


class Listing:
    def __init__(self, page: Page, continued: bool = False, first_url: str = "", stated: Rows | None = None) -> None:
        """`continued` says that a pager led here, so the page is no single video's. `stated` has a profile's fields."""
        self.page = page
        self._continued = continued
        self._first_url = first_url
        self._pinned: dict[int, Group] = {}
        self._stated = stated if stated and (stated.stated.expressions or stated.skip) else None
        known = ((name, rules_of(page)) for name, rules_of in software.LISTINGS.items() if not page.is_video)
        self.software, self._known = next(((name, rules) for name, rules in known if rules), ("", {}))

    def read_ahead(self, pinned: Sequence[Rows] = ()) -> Listing:
        """Does the costly part of its reading now, so that a thread can do it."""
        if not any(self.group_of(rows).candidates for rows in pinned):
            self.rows  # noqa: B018
        return self

    def let_go(self, groups: list[Group]) -> None:
        """Frees the page's tree, and keeps the rules and rows of `groups`. The rest is read again if it is needed."""
        for group in (*groups, *self._pinned.values()):
            group.entries  # noqa: B018
            group.make_rules, group.box = dict, None
        forget(self)
        forget(self.page)

    @cached_property
    def format(self) -> str:
        if self.page.is_video:
            return "file"
        return "" if "rows" in self._known else next((name for name, read in FORMATS.items() if read(self.page)), "")

    @property
    def kind(self) -> str:
        return self.software or self.format or ("HTML" if self.page.data is None else "data")

    @cached_property
    def all_groups(self) -> list[Group]:
        """In order of promise."""
        if self.format:
            return of_format(self.page, self.format, bool(self.software))
        if rules := self._known_rules(GROUP_KEYS):
            rules = rules if "title" in rules else {**fields_of(Rows.proposed(rules), self.page), **rules}
            known = of_rules(self.page, rules, GroupKind(Form.SOFTWARE, self.software), self._stated)
            if known.entries.rows:
                return [known]
        found = [*of_tables(self.page), *self._of_markup()]
        for group in found:
            group.stated = self._stated
        return sorted(found, key=lambda group: -group.promise)

    def _known_rules(self, keys: Container[str]) -> dict[str, Any]:
        return {key: rule for key, rule in self._known.items() if key in keys}

    def _of_markup(self) -> Iterator[Group]:
        if self.page.data is None:
            anchors = anchors_on(self.page, self._around, self._controls.pager_urls)
            yield from of_cards(card_groups(anchors, self._around), self.page)
        for rule, path, markup in self._held_markup():
            for group in Listing(Page.of_markup(self.page.url, f"<html>{markup}"), continued=True).all_groups[:4]:
                rules = {**group.rows.rules, "rows": then(rule, *_as_steps(group.rows.rules["rows"]))}
                table = Table(None, None, self.page.data, path, list(group.candidates)) if path else None
                yield replace(group, page=self.page, make_rules=rules.copy, table=table)

    def _held_markup(self) -> Iterator[tuple[Rule, Path, str]]:
        """Cards may come as markup inside a reply, as a "Load more" button gets them, or wait as a box's text."""
        pieces: dict[Path, list[str]] = defaultdict(list)
        for leaf in leaves(self.page.data, 2000):
            if "href=" in str(leaf.value) and len(leaf.path) < 4 and "title" not in leaf.record:
                pieces[leaf.path].append(leaf.value)
        for path, cards in pieces.items():
            if (markup := "".join(cards)).count("href=") > 1:
                yield then({"at": ".".join(path)}, *[{"join": ""}] * (len(cards) > 1)), path, markup
        for box in islice(self.page.tree.iter("script", "textarea"), MAX_SCRIPTS) if self.page.data is None else ():
            if (markup := (box.text or "").strip()).startswith("<") and markup.count("href=") > 2:
                yield {"css": selector_for(box), "then": "strip"}, (), markup

    @cached_property
    def _around(self) -> Surroundings:
        around = Surroundings(self.page.tree)
        if (pager := self._controls.last_of_pager) is not None and _CARD_BEFORE(pager):
            around.shelve_what_follows(pager)
        return around

    @cached_property
    def _controls(self) -> Controls:
        return Controls(self.page, self._first_url)

    @cached_property
    def reading(self) -> Reading:
        """The page as if it were a video's."""
        return read_video(self.page)

    @cached_property
    def groups(self) -> list[Group]:
        """Those that the hints choose."""
        if self.format == "sitemap" and not any(group.is_sure for group in self.all_groups):
            return [group for group in self.all_groups if not group.is_spare][:MAX_OFFERED]
        best = offered(self.all_groups, is_paged=False)
        pager = self._sure_pager(best)
        best = offered(self.all_groups, self._continued or (pager is not None and not pager.is_in_shelf))
        if self._continued:
            return [group for group in best if not group.is_spare or group.region != hints.Region.SIDE]
        is_paged = pager is not None and not pager.paging.computes
        is_known = self.format or self.software
        rules = None if is_known else own_page_rules(self.page, lambda: self.reading, best, is_paged)
        return [of_rules(self.page, rules, OWN_PAGE)] if rules else best

    @property
    def rows(self) -> list[Candidate]:
        """Those of the chosen groups, with their repeats."""
        return [candidate for group in self.groups for candidate in group.candidates]

    @property
    def candidates(self) -> list[Candidate]:
        return distinct(Ids().settled(self.rows))

    @property
    def albums(self) -> tuple[str, ...]:
        return tuple(url for group in self.all_groups[:1] for url in group.entries.albums) if self.format else ()

    def pagers(self, groups: list[Group]) -> Iterator[PagerProposal]:
        """The ways on from `groups`, the sure ones first."""
        if any(group.kind == OWN_PAGE for group in groups):
            return
        if self.format and self.all_groups[0].entries.next_url:
            rule = {"template": "{url}", "then": "format_next"}
            yield PagerProposal({"next": rule}, tr("the {format}'s link", format=self.format))
        if rules := self._known_rules(PAGING_KEYS):
            yield PagerProposal(rules, tr("{software}'s paging", software=self.software))
        if self.format in ("sitemap", "file") or (rules and self.page.data is not None):
            return
        table = self._table(groups)
        found = DataPagers(table, self.page).proposals() if table else by_link_header(self.page)
        in_markup: Iterable[PagerProposal] = ()
        if self.page.data is None:
            lists = (group for group in groups if group.size > 1 or group.looks_like_cards)
            urls = frozenset(candidate.detail_url for group in lists for candidate in group.candidates)
            cards = (urls - self._controls.pager_urls) | set(self.albums)
            in_markup = Pagers(self._controls, self._around).proposals(cards)
        yield from heapq.merge(in_markup, sorted(found, key=_doubt_of), key=_doubt_of)

    def _table(self, groups: list[Group]) -> Table | None:
        """The rows in data; where none are known, a reply may still name its next page."""
        kinds = {group.kind for group in groups if group.kind.form is Form.ROWS}
        near = (*groups, *(self.all_groups if kinds else ()))
        tables = (group.table for group in near if group in groups or group.kind in kinds or self.page.data)
        is_reply = self.page.data is not None and not self.format
        return next(filter(None, tables), Table(None, None, self.page.data, (), []) if is_reply else None)

    def total(self, groups: list[Group], counts_videos: bool = False) -> dict[str, Any]:
        """The rule for the number of rows that the listing says it has. With `counts_videos`, no row is an album."""
        if "total" in self._known:
            return {"total": self._known["total"]}
        if table := self._table(groups):
            return {key: rule for key, rule in DataPagers(table, self.page).ends.items() if key == "total"}
        patterns = (*hints.STATED_TOTAL, *[hints.TOTAL_IN_HEADING] * counts_videos)
        stated = (pattern for pattern in patterns if len(set(re.findall(pattern, self.page.text))) == 1)
        return next(({"total": {"regex": pattern}} for pattern in stated), {})

    def next_by(self, pager: PagerProposal, groups: list[Group]) -> str:
        """The page to which a pager leads from this one, taken as the first; "" if to none."""
        position = Position(rows_here=sum(group.entries.rows for group in groups))
        return next(iter(pager.paging.onward(self.page, position)), "")

    def _sure_pager(self, groups: list[Group]) -> PagerProposal | None:
        sure = takewhile(lambda pager: pager.sureness is Sureness.SURE, self.pagers(groups))
        return next((pager for pager in sure if self.next_by(pager, groups)), None)

    @cached_property
    def pager(self) -> PagerProposal | None:
        return self._sure_pager(self.groups)

    @property
    def next_url(self) -> str | None:
        url = self.next_by(self.pager, self.groups) if self.pager else ""
        return url if url and not posted_form(url) else None

    def sources(self) -> Iterator[tuple[str, Rule]]:
        """Addresses at which the listing may really be, each with its rule: a redirect or an API."""
        if source := self._known.get("source"):
            yield from ((self.page.join(url), source) for url in run(source, self.page, self.page))
        elif self.page.data is None:
            yield from named_sources(self.page, self.reading.hops)

    def offers_more(self, groups: list[Group]) -> bool:
        """Whether a first page says that others follow."""
        if self.page.data is None:
            return any(control.offers_more for control in self._controls.scripted)
        ends = Paging.proposed(DataPagers(table, self.page).ends if (table := self._table(groups)) else {})
        return ends.has_more(self.page) or (ends.last_page(self.page) or 0) > 1

    @property
    def shows_own_video(self) -> bool:
        """Whether it is a video's page, whose cards are then its neighbours."""
        return not self.page.is_data and bool(self.reading.main and self.reading.main.is_this_page)

    @property
    def is_frameset(self) -> bool:
        return self.page.data is None and self.page.tree.find(".//frameset") is not None

    @property
    def has_fuller_source(self) -> bool:
        """Whether known software has this listing in a better form."""
        return "source" in self._known

    def group_of(self, pinned: Rows) -> Group:
        """The rows that a profile names, with rules proposed for the fields that it leaves out."""
        if id(pinned) not in self._pinned:
            rules = {} if pinned.format else fields_of(pinned, self.page)
            if "rows" in self._known and self._known["rows"] == pinned.rules.get("rows"):
                known = self._known_rules(GROUP_KEYS)
                rules = known if "title" in known else {**rules, **known}
            self._pinned[id(pinned)] = of_rules(self.page, rules, GroupKind(Form.ROWS, str(len(self._pinned))), pinned)
        return self._pinned[id(pinned)]


def _doubt_of(pager: PagerProposal) -> int:
    return -pager.sureness


def _as_steps(rule: Rule) -> list[Rule]:
    first = then(rule)
    later = first.pop("then", [])
    return [first, *(later if isinstance(later, list) else [later])]


def distinct(candidates: list[Candidate]) -> list[Candidate]:
    """The first for each link, and for each id. A file that a card with a page has is not offered again alone."""
    on_pages = {media.url for found in candidates if found.detail_url for media in found.video.media}
    kept: dict[tuple[str, str], Candidate] = {}
    owners: dict[str, str] = {}
    for found in candidates:
        is_repeat = any(owners.setdefault(m.url, found.source_id) != found.source_id for m in found.video.media[:1])
        if found.detail_url or (on_pages.isdisjoint(media.url for media in found.video.media) and not is_repeat):
            key = found.source_id, "" if found.is_episode or found.video.media else address_of(found.detail_url).name
            first = kept.setdefault(key, found)
            best = found if found.video.facts.has_whole_title > first.video.facts.has_whole_title else first
            if first is not found:
                kept[key] = replace(best, video=replace(best.video, covers=first.video.covers or found.video.covers))
    return list(kept.values())
