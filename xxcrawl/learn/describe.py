"""Which text is a video's title and which picture its cover: what card and page agree on, and siblings lack."""

from __future__ import annotations

import html
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import chain

from xxcrawl.language import tr
from xxcrawl.learn.containment import read
from xxcrawl.learn.evidence import is_tied
from xxcrawl.learn.explorer import Find
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.visits import Stop, Visit, Visits
from xxcrawl.parse.page import Page
from xxcrawl.parse.words import common_start, comparable
from xxcrawl.plan.expression import Rule, run
from xxcrawl.plan.fields import video_in
from xxcrawl.plan.steps import text_of
from xxcrawl.propose.columns import is_prose
from xxcrawl.propose.kinds import GroupKind
from xxcrawl.propose.parts import pictures_on, texts_on
from xxcrawl.read.copies import stem_of
from xxcrawl.read.titles import Account, account_of, agreed_title, page_title, without_extension
from xxcrawl.read.video import Cover, Facts, Video, is_cut, merged, without_dots
from xxcrawl.text import one_line

_SEARCHES = 3  # of a whole page, for a field that the site may just not have
_MOST_COMPARED = 40

Found = list[tuple[Rule, str]]  # values, each with its rule


class Describer:
    def __init__(self, visits: Visits, notebook: Notebook) -> None:
        self._visits = visits
        self._evidence = visits.evidence
        self._notebook = notebook
        self._searches: Counter[tuple[GroupKind, str]] = Counter()
        self._affixes: dict[GroupKind, tuple[str, str]] = {}  # what stands before and after the titles of each kind

    async def described(self, visit: Visit, find: Find) -> Video:
        """A profile's word first, then the title and cover that the evidence gives, then the page's other facts."""
        candidate, own = visit.lead.candidate, find.video
        stated = video_in(
            {name: text for name, text in {**candidate.values, **(find.stated or {})}.items() if name != "media"}
        )
        card = replace(candidate.video, media=())
        in_card = {cover.url: cover for cover in card.covers}  # which knows where else it may be
        stated = replace(stated, covers=tuple(in_card.get(cover.url, cover) for cover in stated.covers))
        if (page := find.page) is None:
            return merged(stated, card, own)
        account = await read(page, lambda page: account_of(page, may_skim=True))
        pictures = (cover.url for cover in (*own.covers, *account.video.covers))
        self._evidence.note(visit.lead, chain(account.texts(visit.lead.title), [own.facts.title], pictures))
        title = (
            card.facts if candidate.is_episode or stated.facts.title else await self._title(visit, own, account, page)
        )
        covers = () if stated.covers else await self._covers(visit, own, account, page, title.title)
        is_one_of_many = candidate.is_episode or visit.trace.episodes_left_out
        facts = replace(account.video.facts, duration_seconds=None) if is_one_of_many else account.video.facts
        others = merged(Video(own.facts), Video(facts), Video(card.facts)).facts
        if is_one_of_many:  # the card's length may be that of the whole series
            others = replace(others, duration_seconds=own.facts.duration_seconds)
        named = others.titled(without_extension(title.title), title.evidence.get("title", ""))
        return merged(stated, Video(named, own.media, covers))

    async def _title(self, visit: Visit, own: Video, account: Account, page: Page) -> Facts:
        card = visit.lead.candidate.video.facts
        is_common = partial(self._is_no_part_of_title, _start_if_cut(card.title), account)
        others = (text * (text not in visit.lead.candidate.detail_url) for text in visit.lead.candidate.texts)
        texts = [card.title * (not card.title_is_guess), *others]
        if not (agreed := agreed_title(texts, own.facts.title, account, is_common)):
            await self._visits.witnesses(visit)
            agreed = agreed_title(texts, own.facts.title, account, is_common)
        if agreed:
            self._notebook.agreed(visit.lead.kind, texts.index(agreed))
            return Facts().titled(agreed, tr("the card and the page agree"))
        stated = await self._without_affixes(page_title(own.facts.title, account, is_common), visit, page)
        if stated.title and self._evidence.is_poor_title(visit.lead):
            self._notebook.agreed(visit.lead.kind, -1)
            return stated
        whole = [text for text in texts if text and not is_cut(text)]
        may_be_prose = () if stated.title and not is_prose(stated.title) else (card.title,)
        fit = [text for text in whole if (text in may_be_prose or not is_prose(text)) and not is_common(text)]
        shown = await read(page, lambda page: [text for text in fit if _shows(page, text)])
        is_part_of_it = bool(whole) and whole[0] in stated.title and stated.has_whole_title
        if shown and not is_part_of_it and (shown[0] == card.title or not stated.has_whole_title):
            self._notebook.agreed(visit.lead.kind, texts.index(shown[0]))
            return Facts().titled(shown[0], tr("the card's text, which the page shows"))
        self._notebook.agreed(visit.lead.kind, -1)
        cuts = [text for text in texts if is_cut(text)]
        if cut := await read(page, lambda page: next((it for it in cuts if _shows(page, without_dots(it))), "")):
            card = card.titled(cut, card.evidence.get("title", ""))
        start = _start_if_cut(card.title)
        fits_card = comparable(stated.title).startswith(start)
        if stated.has_whole_title and fits_card:
            return stated
        if card.has_whole_title and (may_be_prose or not is_prose(card.title)):
            return card
        if (
            stated.title
            and fits_card
            and not is_cut(stated.title)
            and not (start and comparable(stated.title) == start)
        ):
            return stated
        # A title may itself end in dots, and two videos may have one title. Either counts if the page has no other.
        doubtful = stated if stated.title else page_title(own.facts.title, account, self._evidence.is_usual)
        may_be_whole = doubtful.title and comparable(doubtful.title).startswith(start)
        if (text := await self._unusual_title(visit, page, start)) and not (may_be_whole and doubtful.title in text):
            return Facts().titled(text, tr("the text that differs between videos"))
        if start:
            return doubtful if may_be_whole and is_cut(doubtful.title) else card
        named = Facts().titled(stem_of(own.media[0].url), tr("file name"), True)
        return merged(Video(doubtful), Video(card), Video(named)).facts

    def _is_no_part_of_title(self, start: str, account: Account, text: str) -> bool:
        """Whether other videos' pages have the text too. That with which a cut card starts is its title's even so."""
        plain = comparable(text) if start else ""
        if plain and "{}" not in text and (plain.startswith(start) or start.startswith(plain)):
            return False
        is_part_of_heading = any(text in heading and text != heading for heading in account.headings[:1])
        return self._evidence.is_usual(text) if is_part_of_heading else self._evidence.is_common(text)

    async def _without_affixes(self, stated: Facts, visit: Visit, page: Page) -> Facts:
        """Words that stand around the title on the siblings' pages too are cut, if the page or card shows it bare."""
        kind, title = visit.lead.kind, stated.title
        if title and kind not in self._affixes and (witnesses := await self._visits.witnesses(visit)):
            theirs = page_title("", witnesses[0].reading.account, self._evidence.is_common).title
            texts = [text for _, text in await read(page, texts_on) if text in title and len(text) > len(title) / 3]
            splits = [title.partition(text)[::2] for text in texts]
            if is_cut(card := visit.lead.title) and (start := without_dots(card)) in title:
                splits.append((title.partition(start)[0], ""))
            elif (bare := _between_shared_words(title, theirs)) and bare in card and title not in card:
                splits.append(title.partition(bare)[::2])
            shared = (pair for pair in splits if any(pair) and theirs.startswith(pair[0]) and theirs.endswith(pair[1]))
            self._affixes[kind] = next(shared, ("", ""))
        before, after = self._affixes.get(kind, ("", ""))
        bare = title.removeprefix(before).removesuffix(after)
        return stated.titled(bare, tr("the page's title, without what all have")) if bare and bare != title else stated

    async def _covers(self, visit: Visit, own: Video, account: Account, page: Page, title: str) -> tuple[Cover, ...]:
        lead = visit.lead
        in_card = lead.candidate.video.covers
        if lead.candidate.is_episode and not in_card:
            return tuple(
                cover
                for cover in own.covers
                if is_tied(cover.url, lead) or stem_of(cover.url) == stem_of(own.media[0].url)
            )
        on_page = (*own.covers, *account.video.covers)
        in_card = tuple(sorted(in_card, key=lambda cover: all(cover.url != shown.url for shown in on_page)))
        has_own = any(not cover.is_guess for cover in in_card)
        if not has_own and not any(is_tied(cover.url, lead) for cover in on_page[:1]):
            await self._visits.witnesses(visit) if on_page else None
        on_page = tuple(cover for cover in on_page if not self._evidence.is_common(cover.url))
        if not has_own and not on_page and (url := await self._unusual_cover(visit, page, title, own.media[0].url)):
            on_page = (Cover(url, tr("the picture that differs between videos")),)
        return merged(Video(covers=in_card), Video(covers=on_page)).covers if has_own else (*on_page, *in_card)

    async def _unusual_title(self, visit: Visit, page: Page, start: str) -> str:
        """A text with that start, wherever the page has it."""
        if (known := await self._by_known_rule("title", visit, page)) is not None:
            return known
        texts = await read(page, texts_on)
        found = [(rule, text) for rule, text in texts if comparable(text).startswith(start) and not is_cut(text)]
        return self._learned("title", (await self._differing("title", visit, found))[0])

    async def _unusual_cover(self, visit: Visit, page: Page, title: str, file_url: str) -> str:
        """The picture with the video's key, name or title; or else the only one that its siblings' pages lack."""
        if (known := await self._by_known_rule("cover", visit, page)) is not None:
            return known
        lead, pictures = visit.lead, await read(page, pictures_on)
        found = [
            (rule, url)
            for rule, url, label in pictures
            if is_tied(url, lead) or stem_of(url) == stem_of(file_url) or comparable(label) == comparable(title)
        ] or [(rule, url) for rule, url, _ in pictures if not self._evidence.is_a_neighbours(url, lead)]
        differing, pages = await self._differing("cover", visit, found)
        theirs = {url for other in pages for _, url, _ in await read(other, pictures_on)}
        own = [(rule, url) for rule, url in differing if is_tied(url, lead) or url not in theirs]
        is_plain = len({url for _, url in own}) == 1 or any(is_tied(url, lead) for _, url in own[:1])
        return self._learned("cover", own if is_plain else [])

    async def _by_known_rule(self, field: str, visit: Visit, page: Page) -> str | None:
        """None if it gives nothing, and the whole page is worth a search."""
        rule = self._notebook.page_rules.get(field)
        if rule and (value := await read(page, lambda page: _value(field, rule, page))):
            return value
        self._searches[visit.lead.kind, field] += 1
        return "" if self._searches[visit.lead.kind, field] > _SEARCHES * (1 if rule else 4) else None

    async def _differing(self, field: str, visit: Visit, found: Found) -> tuple[Found, list[Page]]:
        """Those in whose place a sibling's page has another value, and the siblings' pages."""
        found = found[:_MOST_COMPARED]

        def has_such_places(witness: Stop) -> bool:
            return any(_value(field, rule, witness.page) for rule, _ in found)

        pages = [w.page for w in await self._visits.like_witnesses(visit, (), has_such_places)] if found else []
        return [
            (rule, value) for rule, value in found if pages and _value(field, rule, pages[0]) not in ("", value)
        ], pages

    def _learned(self, field: str, found: Found) -> str:
        """The first value, whose rule is kept for the site's other pages."""
        for rule, value in found[:1]:
            self._notebook.page_rules.setdefault(field, rule)
            self._notebook.note(field, rule, tr("it differs between videos"), found[1][1] if found[1:] else "")
            return value
        return ""


def _start_if_cut(title: str) -> str:
    return comparable(without_dots(title)) if is_cut(title) else ""


def _between_shared_words(title: str, other: str) -> str:
    """`title` without the words with which `other` starts and ends too."""
    words, others = title.split(" "), other.split(" ")
    start, end = len(common_start([words, others])), len(common_start([words[::-1], others[::-1]]))
    return " ".join(words[start : len(words) - end])


def _value(field: str, rule: Rule, page: Page) -> str:
    text = one_line(next(map(text_of, run(rule, page, page)), ""))
    return page.join(text) if field == "cover" else text


def _shows(page: Page, text: str) -> bool:
    return any(form in page.text for form in (text, html.escape(text), html.escape(text, quote=False)))
