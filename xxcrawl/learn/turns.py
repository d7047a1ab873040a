"""Which link is the next page: one that gives the same group with new members."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from xxcrawl.language import tr
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.visits import slot_of
from xxcrawl.parse.address import address_of, words_of
from xxcrawl.parse.elements import text_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.paging import Paging, Position
from xxcrawl.propose.controls import continues
from xxcrawl.propose.groups import Group
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.pagers import PagerProposal, Sureness
from xxcrawl.read.pagelinks import drops_a_filter

_MOST_GUESSES = 4  # on one page
_MOST_IN_A_SERIES = 400
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Turn:
    url: str
    pager: PagerProposal
    from_page: Page

    @property
    def is_named(self) -> bool:
        """Whether the page plainly names it as a later page, so that a fault there is the site's."""
        return self.pager.sureness is Sureness.SURE and not self.pager.paging.computes


@dataclass
class Turns:
    """The ways on, for all the listings of a run."""

    notebook: Notebook
    _borne_out: list[PagerProposal] = field(default_factory=list)
    _rejected: set[str] = field(default_factory=set)

    def onward(
        self,
        listing: Listing,
        groups: list[Group],
        position: Position,
        used: list[PagerProposal],
        series: list[PagerProposal],
    ) -> Iterator[Turn]:
        """The plan's ways first; proposals are made only once those fail.

        `used` and `series` have served this listing so far. A letter's own numbered pages come before the next letter.
        """
        page, stated = listing.page, self.notebook.stated
        if stated.paging.is_last(page, position):
            return
        if stated.paging.has_way:
            pinned = PagerProposal(dict(stated.paging.rules), tr("the profile"), Sureness.SURE)
            pinned.paging = stated.paging
            urls = stated.paging.onward(page, position)
            yield from (Turn(url, pinned, page) for url in urls)
            if not stated.relearns or any(pager.paging is stated.paging for pager in used):
                return
        for pager in used:
            yield from (Turn(url, pager, page) for url in pager.paging.onward(page, position)[:_MOST_IN_A_SERIES])
        guesses, tried = 0, {found.detail_url for group in groups for found in group.candidates}
        has_sure_way = any(pager.sureness is Sureness.SURE and not pager.was_guess for pager in used)
        proposed = list(listing.pagers(groups))
        sure = [pager for pager in proposed if pager.sureness is Sureness.SURE]
        for pager in (*sure, *series, *(pager for pager in proposed if pager not in sure and not series)):
            urls = pager.paging.onward(page, position)
            if pager.sureness is Sureness.SURE:
                # On a first page, the next proposal is asked for only if this one has brought nothing new.
                is_proved = bool(used and urls) and not pager.paging.computes
                has_sure_way |= is_proved or pager.paging.is_last(page, position)
            elif (
                slot_of(pager.rules) in self._rejected
                or (has_sure_way and pager not in series and not _is_member(page, urls, pager))
                or tried.issuperset(urls)
            ):
                continue
            elif used and not any(continues(url, page.url) or _is_alike(url, page.url) for url in urls):
                continue  # a pager's label may change from page to page, and the form of its addresses does not
            elif pager.sureness is Sureness.GUESS and (guesses := guesses + 1) > _MOST_GUESSES:
                return
            tried.update(urls := urls[: _MOST_IN_A_SERIES if pager.sureness else 1])
            yield from (Turn(url, pager, page) for url in urls)

    def named_by(
        self, listing: Listing, groups: list[Group], position: Position, used: PagerProposal
    ) -> Iterator[Turn]:
        """The ways on from a page that brought nothing new. Only its plain word counts."""
        is_stated = used.paging is self.notebook.stated.paging
        sure = (
            pager for pager in listing.pagers(groups) if pager.sureness is Sureness.SURE and not pager.paging.computes
        )
        for pager in (used, *(() if is_stated else sure)):
            most = _MOST_IN_A_SERIES if pager.sureness is Sureness.SERIES else 1
            yield from (Turn(url, pager, listing.page) for url in pager.paging.onward(listing.page, position)[:most])

    def bear_out(self, turn: Turn, page: Page) -> PagerProposal:
        """The pager, now sure. One that has led from markup to data says nothing of how the data goes on."""
        pager = turn.pager
        self._borne_out.append(pager)
        if pager.paging is not self.notebook.stated.paging:
            if self.notebook.stated.paging.has_way:
                self.notebook.site_has_changed(tr("its pager leads nowhere"))
            else:
                self.notebook.add_paging(pager.rules, turn.url)
            for key, rule in pager.rules.items():
                self.notebook.note(
                    key, rule, tr("{evidence}: it gives the same rows with new videos", evidence=pager.evidence)
                )
        leaves_markup = page.is_data and not turn.from_page.is_data and not pager.paging.computes
        if pager.sureness is Sureness.SERIES or (pager.sureness is Sureness.SURE and not leaves_markup):
            return pager
        sure = PagerProposal(pager.rules, pager.evidence, Sureness.SURE, was_guess=True)
        sure.paging = pager.paging
        return sure

    def reject(self, turn: Turn) -> None:
        if turn.pager.sureness is Sureness.GUESS and all(turn.pager.rules != known.rules for known in self._borne_out):
            self._rejected.add(slot_of(turn.pager.rules))
            self.notebook.waste(tr("links that may have been a pager"))


def _is_alike(url: str, other_url: str) -> bool:
    one, other = address_of(url).segments, address_of(other_url).segments
    return len(one) == len(other) and sum(mine != theirs for mine, theirs in zip(one, other, strict=True)) <= 1


def _is_member(page: Page, urls: list[str], pager: PagerProposal) -> bool:
    """Whether the page is itself one of a row of letters or months, each of which may have numbered pages."""
    return pager.sureness is Sureness.SERIES and address_of(page.url) in map(address_of, urls)


def is_same_listing(turn: Turn, page: Page, titles: Container[str]) -> bool:
    """A menu's other category has the same rows with new videos too. It has another heading, or its link stays put."""
    if turn.pager.sureness is Sureness.SURE or page.is_data or turn.pager.paging.computes:
        return True
    if turn.pager.is_ordered and not drops_a_filter(address_of(turn.url), address_of(turn.from_page.url)):
        return True
    plays_one = any(text_of(heading, 200) in titles for heading in page.tree.findall(".//h1")[:1])  # of its videos
    here, there = (_heading_words(it, ("title",) if plays_one else ("title", "h1")) for it in (turn.from_page, page))
    links_to_itself = "next" in turn.pager.rules and turn.url in Paging.proposed(turn.pager.rules).onward(
        page, Position()
    )
    return (here <= there or there <= here) and not links_to_itself


def _heading_words(page: Page, tags: tuple[str, ...]) -> set[str]:
    texts = (text_of(tag, 200) for name in tags for tag in page.tree.findall(f".//{name}")[:1])
    return set(words_of(_DIGITS.sub(" ", " ".join(texts))))
