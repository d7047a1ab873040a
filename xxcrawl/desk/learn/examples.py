"""Corrects a draft by one right value: finds the rule that gives it, and proves that on the video's siblings."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from xxcrawl.crawl.session import Session
from xxcrawl.desk.learn.draft import Draft, facts_of
from xxcrawl.desk.learn.listed import ListedVideo, in_rows, open_pages, session_for, videos_on
from xxcrawl.desk.learn.recipes import Recipe, found_in, is_example, templates_for
from xxcrawl.desk.learn.survey import Progress, sampled, spread, survey
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.visits import Way, slot_of
from xxcrawl.plan.templates import FIELD_NAME
from xxcrawl.plan.write import inline
from xxcrawl.propose.hop import Promise
from xxcrawl.read.video import is_cut

_MOST_SEARCHED = 100  # videos of the first page
_AT_ONCE = 4
_SIBLINGS = 4
_MOST_PROBED = 8  # rules
_FURTHER_WAYS = 3


@dataclass(frozen=True)
class Finding:
    recipe: Recipe
    teacher: ListedVideo  # the video that the example is about
    values: Mapping[str, str]  # of its siblings, by id
    runner_up: Recipe | None = None


async def by_example(draft: Draft, key: str, example: str, proxy: str, progress: Progress) -> Draft:
    """`key` is "title", "media" or "cover"."""
    if key != "title" and any(is_example(key, facts.get(key, ""), example) for facts in draft.expected.values()):
        return draft
    progress(tr("Looking for the rule that gives the value of --{key}.", key=key))
    async with session_for(draft, proxy) as session:
        videos = videos_on((await survey(session, pages=1)).pages)[:_MOST_SEARCHED]
        search = _Search(session, videos, key, example)
        if finding := await search.finding():
            return corrected(draft, finding)
        for sample in await sampled(session, (video.lead for video in videos if draft.expected)):
            if is_example(key, facts_of(sample).get(key, ""), example):
                return draft  # it comes from a standard format, or a file's name
    if search.has_seen_it:
        message = tr("--{key}: each rule that gives this value fails on the other videos; try another video's", key=key)
    else:
        message = tr(
            "--{key}: none of the first page's {count} videos has this value, or the parts of it",
            key=key,
            count=len(videos),
        )
    raise CrawlError(Reason.PROFILE, message)


def corrected(draft: Draft, finding: Finding) -> Draft:
    recipe, teacher = finding.recipe, finding.teacher
    key, way = recipe.key, recipe.way
    if key == "media" and way is None and teacher.page_at(()) and teacher.lead.candidate.detail_url:
        way = ()  # so that its page is still opened, for the title and the cover
    rules, row_fields = recipe.rules(way)
    keys = in_rows(draft.keys, {"fields": row_fields}) if row_fields else dict(draft.keys)
    keys["video"] = {name: rule for name, rule in keys.get("video", {}).items() if name != key}
    if way is None:
        keys = in_rows(keys, rules)
    elif key == "media":
        has_other_players = any(draft.expected.get(id_) and not value for id_, value in finding.values.items())
        keys = _with_route(keys, way, rules, has_other_players)
    else:
        keys["video"] = _joined(keys["video"], rules)
        keys = in_rows(keys, {"page_first": True}) if teacher.lead.candidate.video.media else keys
        keys["listing"] = {name: rule for name, rule in keys.get("listing", {}).items() if name != key}
    stale = (key, "bytes") if key == "media" else (key,)
    expected = {
        id_: {name: it for name, it in facts.items() if name not in stale} for id_, facts in draft.expected.items()
    }
    for id_, value in {**finding.values, teacher.id: recipe.value(teacher)}.items():
        if value and (id_ in expected or id_ == teacher.id):
            expected[id_] = {**expected.get(id_, {}), key: value}
    siblings = sum(map(bool, finding.values.values()))
    other = inline(finding.runner_up.rules(way)[0][key]) if finding.runner_up else tr("none")
    evidence = tr(
        "it gives your example, and {siblings} other videos a value of their own; runner-up: {other}",
        siblings=siblings,
        other=other,
    )
    keys = {name: value for name, value in keys.items() if value != {}}
    draft = replace(draft, keys=keys, expected=expected, learned_from=draft.learned_from | {teacher.id})
    for hop in way or ():
        draft = draft.with_evidence("link", hop["link"], tr("it leads to the page that has your example"))
    for fields in (keys.get(table, {}).get("fields") for table in ("listing", "video")):
        draft = draft.with_evidence("fields", fields, tr("the video's own values that stand in your example"))
    if way is not None and key != "media":
        draft = draft.with_evidence("page_first", True, tr("your example stands on the page, so each is opened"))
    return draft.with_evidence(key, rules[key], evidence)


def _joined(table: Mapping[str, Any], rules: Mapping[str, Any]) -> dict[str, Any]:
    fields = {**table.get("fields", {}), **rules.get("fields", {})}
    return {**table, **rules, **({"fields": fields} if fields else {})}


def _with_route(keys: dict[str, Any], way: Way, rules: Mapping[str, Any], has_other_players: bool) -> dict[str, Any]:
    """Where it serves all videos it is the only way, so that no file which the user has turned down can stand in."""
    hops = [*way[:-1], _joined(way[-1], rules)] if way else []
    if has_other_players:
        return {**keys, "routes": [{"hops": hops} if hops else dict(rules), *keys.get("routes", ())]}
    others = {name: value for name, value in keys.items() if name not in ("routes", "hops")}
    return {**others, "hops": hops} if hops else {**others, "video": _joined(keys["video"], rules)}


@dataclass
class _Search:
    session: Session
    videos: list[ListedVideo]
    key: str
    example: str
    has_seen_it: bool = False

    async def finding(self) -> Finding | None:
        """What costs no request comes first: the rows, then each video's page, then the pages behind it."""
        for teacher in self.videos:
            if recipes := list(found_in(teacher, None, self.key, self.example)):
                await open_pages(self.session, [teacher])  # its page may have the same, where other rows cut it short
                if finding := await self._best(teacher, [*recipes, *found_in(teacher, (), self.key, self.example)]):
                    return finding
        if self.key != "title" and (finding := await self._by_template(None)):
            return finding
        async for way in self._ways():
            for start in range(0, len(self.videos), _AT_ONCE):
                await open_pages(self.session, some := self.videos[start : start + _AT_ONCE], way)
                for teacher in some:
                    if finding := await self._best(teacher, found_in(teacher, way, self.key, self.example)):
                        return finding
        return (self.key == "title" and await self._by_template(None)) or await self._by_template(())

    async def _ways(self) -> AsyncIterator[Way]:
        yield ()
        first = next((video for video in self.videos if video.page_at(())), None)
        if self.key == "media" and first and (page := first.page_at(())):
            routes = (route.rules.get("hops", ()) for route in self.session.profile.plan.routes)
            known = [tuple({k: rule for k, rule in hop.items() if k != "media"} for hop in hops) for hops in routes]
            reading = await self.session.visits.of(first.lead).reading(page)
            ways = [*filter(None, known), *((hop.rules,) for hop in reading.hops if hop.promise >= Promise.POSSIBLE)]
            for way in [way for n, way in enumerate(ways) if way not in ways[:n]][:_FURTHER_WAYS]:
                yield way

    async def _by_template(self, way: Way | None) -> Finding | None:
        """Nothing says which video the example is about, so the one that explains the most of it comes first."""
        recipes = [
            (teacher, recipe)
            for teacher in self.videos
            for recipe in templates_for(teacher, self._siblings_of(teacher), way, self.key, self.example)
        ]
        recipes.sort(key=lambda entry: len(FIELD_NAME.sub(".", entry[1].template)))
        for teacher in list(dict.fromkeys(teacher for teacher, _ in recipes))[:2]:
            if finding := await self._best(teacher, (recipe for its, recipe in recipes if its is teacher)):
                return finding
        return None

    def _siblings_of(self, teacher: ListedVideo) -> list[ListedVideo]:
        """With the one of the longest title, which a card would cut short."""
        others = [video for video in self.videos if video is not teacher]
        longest = sorted(others, key=lambda video: len(video.lead.title))[-1:]
        return list(dict.fromkeys((*spread(others, _SIBLINGS - 1), *longest)))

    async def _best(self, teacher: ListedVideo, found: Iterable[Recipe]) -> Finding | None:
        recipes, siblings = list(found), self._siblings_of(teacher)
        self.has_seen_it |= any(not recipe.template for recipe in recipes)
        for way in {slot_of(recipe.way): recipe.way for recipe in recipes if recipe.way is not None}.values():
            await open_pages(self.session, siblings, way)
        findings = [Finding(it, teacher, {other.id: it.value(other) for other in siblings}) for it in recipes]
        findings = sorted((it for it in findings if 2 * _merit(it) >= len(siblings)), key=_merit, reverse=True)
        distinct = [it for n, it in enumerate(findings) if all(it.values != other.values for other in findings[:n])]
        for n, finding in enumerate(distinct[:_MOST_PROBED]):
            if self.key == "title" or await self._downloads(finding, siblings):
                await open_pages(self.session, [teacher])
                return replace(finding, runner_up=next((other.recipe for other in distinct[n + 1 :]), None))
        return None

    async def _downloads(self, finding: Finding, siblings: list[ListedVideo]) -> bool:
        prober = self.session.prober
        probe, target = (prober.media, "media") if self.key == "media" else (prober.cover, "covers")

        async def works(video: ListedVideo) -> bool:
            page = video.lead.candidate.detail_url or video.listing.url
            try:
                url = finding.values[video.id]
                return bool(url and await probe(url, self.session.verifier.headers_for(target, url, page), page))
            except CrawlError:
                return False

        return 2 * sum(await asyncio.gather(*map(works, siblings))) >= len(siblings)


def _merit(finding: Finding) -> float:
    """How many siblings it gives a value of their own. One that is cut short counts for less."""
    values = set(finding.values.values()) - {"", finding.recipe.value(finding.teacher)}
    return sum(0.6 if is_cut(value) else 1 for value in values)
