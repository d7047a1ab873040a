"""The plan as a run has learned it so far, with the evidence for each rule and what the learning has cost."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.visits import slot_of
from xxcrawl.parse.address import with_parameter
from xxcrawl.plan.expression import Rule, one_of, then
from xxcrawl.plan.model import Plan
from xxcrawl.plan.paging import Paging
from xxcrawl.plan.routes import Route
from xxcrawl.plan.rows import Rows
from xxcrawl.propose.kinds import GroupKind
from xxcrawl.urls import origin

logger = logging.getLogger(__name__)

_MOST_ALTERNATIVES = 8


@dataclass(frozen=True)
class Note:
    evidence: str
    runner_up: str = ""


class Notebook:
    def __init__(self, plan: Plan) -> None:
        self.stated = plan
        self.plan = plan
        self.page_rules: dict[str, Rule] = {}  # for a title or a cover that stands in no usual place
        self.kinds: list[GroupKind] = []  # of the groups that were added
        self.has_found_video = False
        self.links_work_once = False
        self.agreements: Counter[tuple[GroupKind, int]] = Counter()
        self._notes: dict[str, Note] = {}
        self._wasted: Counter[str] = Counter()
        self._warnings_given: set[str] = set()
        self.sign_of_change = ""  # the first miss of a profile that asks for learning then

    def note(self, key: str, rule: Rule, evidence: str, runner_up: str = "") -> None:
        self._notes.setdefault(slot_of([key, rule]), Note(evidence, runner_up))

    def note_on(self, key: str, rule: Rule) -> Note | None:
        return self._notes.get(slot_of([key, rule]))

    def add_route(self, rules: Mapping[str, Any]) -> None:
        routes = self.plan.routes
        if len(routes) < _MOST_ALTERNATIVES and all(route.rules != rules for route in routes):
            # The first sample may have lacked a size.
            place = next((n for n, route in enumerate(routes) if _has_more_copies(rules, route.rules)), len(routes))
            self.plan = replace(self.plan, routes=(*routes[:place], Route.proposed(rules), *routes[place:]))
            if self.stated.routes:
                self.site_has_changed(tr("no route leads to a video's file"))

    def add_group(self, rows: Rows, kind: GroupKind) -> None:
        known = (group.rules.get("rows", group.format) for group in self.plan.groups)
        if len(self.plan.groups) < _MOST_ALTERNATIVES and rows.rules.get("rows", rows.format) not in known:
            self.plan = replace(self.plan, groups=(*self.plan.groups, rows))
            self.kinds.append(kind)

    def add_paging(self, rules: Mapping[str, Any], url: str) -> None:
        """Links become alternatives of each other. A counter and a link do not mix, so the first way stays.

        `url` is the one to which the rules have led.
        """
        known = self.plan.paging
        if "next" in known.rules and "cursor_parameter" in rules:  # a page's link to the first of an API's replies
            link = with_parameter(url.removeprefix(origin(url)), rules["cursor_parameter"], "CURSOR")
            rules = {"next": then(rules["cursor"], {"template": link.replace("=CURSOR", "={value:quote}")})}
        if known.has_way and (known.computes or Paging.proposed(rules).computes):
            return
        merged = {**rules, **known.rules}
        for key in ("next", "pages"):
            choices = known.rules.get(key, [])
            choices = choices if isinstance(choices, list) else [choices]
            if choices and key in rules and rules[key] not in choices and len(choices) < 3:
                merged[key] = one_of([*choices, rules[key]])
        self.plan = replace(self.plan, paging=Paging.proposed(merged)) if merged != known.rules else self.plan

    def agreed(self, kind: GroupKind, position: int) -> None:
        """A page has borne out a card's title (0), one of its other texts (1 and on), or none of them (-1)."""
        self.agreements[kind, position] += 1

    def site_has_changed(self, sign: str) -> None:
        if not self.sign_of_change:
            self.sign_of_change = sign
            logger.warning(
                tr("the site has changed (%s), so it is learned again; `xxcrawl learn` renews the profile"), sign
            )

    def takes_previews(self) -> None:
        self._warn_once(tr("the site names each video's only file as a preview; check that they are whole videos"))

    def leaves_out(self, links: Sequence[str]) -> None:
        if links:
            message = tr("left out links such as %s, which might vote or the like; a profile's listing.link takes them")
            self._warn_once(message, links[0])

    def _warn_once(self, message: str, *values: str) -> None:
        if message not in self._warnings_given:
            self._warnings_given.add(message)
            logger.warning(message, *values)

    def waste(self, what: str, requests: int = 1) -> None:
        """Counts requests that led to no video."""
        self._wasted[what] += requests

    @property
    def requests_left(self) -> int:
        return limits.LEARNING_REQUESTS - self._wasted.total()

    @property
    def surrender(self) -> CrawlError | None:
        """Why learning has given up, if it has."""
        if self.has_found_video or self.requests_left > 0:
            return None
        tried = ", ".join(
            tr("{count} for {what}", count=count, what=what) for what, count in self._wasted.most_common(5)
        )
        return CrawlError(
            Reason.NO_VIDEO,
            tr(
                "no video found in {count} requests ({tried}): the site may need JavaScript",
                count=self._wasted.total(),
                tried=tried,
            ),
        )


def _has_more_copies(route: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Whether it takes the same hops as the other route, and then reads the same places for files and more."""

    def parts(rules: Mapping[str, Any]) -> tuple[list[Any], set[str]]:
        hops = rules.get("hops", [])
        media = [rules, *hops][-1].get("media")
        places = media.get("copies", [media]) if isinstance(media, Mapping) else [media]
        return [hop.get("link") for hop in hops], set(map(slot_of, places))

    (way, places), (other_way, other_places) = parts(route), parts(other)
    return way == other_way and places > other_places
