"""Which of a profile's own rules no longer hold. Only those are learned again, and the rule for ids never is."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from xxcrawl.desk.learn.survey import Survey
from xxcrawl.desk.report.inspection import Sample
from xxcrawl.errors import Reason
from xxcrawl.plan.model import Plan
from xxcrawl.plan.paging import PAGING_KEYS

Keys = Mapping[str, Any]

ID_KEYS = ("id", "fields", "whole_link_ids")


def without(keys: Keys, table: str, names: Iterable[str]) -> Keys:
    """`table` is "" for the top of the profile."""
    unwanted = set(names)
    if not table:
        return {key: value for key, value in keys.items() if key not in unwanted}
    rest = without(keys.get(table, {}), "", unwanted)
    return {**keys, table: rest} if rest else without(keys, "", [table])


def without_the_listing(keys: Keys) -> Keys:
    """The requests that prepared for it go too, unless another rule may build on them."""
    lean = without(keys, "listing", keys.get("listing", {}).keys() - ID_KEYS)
    return without(lean, "", ("setup", "hops", "routes")) if "setup" in keys else lean


def without_what_missed(keys: Keys, plan: Plan, found: Survey, samples: Sequence[Sample]) -> Keys:
    """After a run that kept strictly to `plan`, which `keys` compile to."""
    first = found.pages[0]
    is_stuck = plan.paging.has_way and not found.has_turned and not first.place.depth
    if is_stuck and plan.paging.misses(first.listing.page):
        keys = without(keys, "listing", PAGING_KEYS)
    matched = {name for lead in found.leads for name in lead.candidate.values}
    keys = without(keys, "listing", {"link", "title", "cover"} - matched)
    misses = sum(bool(sample.fault and sample.fault.reason is Reason.PROFILE) for sample in samples)
    if working := [sample for sample in samples if sample.item]:
        if all(sample.trace.video.facts.evidence.get("title") != "profile" for sample in working):
            keys = without(keys, "video", ["title"])
        if all(cover.evidence != "profile" for sample in working for cover in sample.trace.video.covers):
            keys = without(keys, "video", ["cover"])
        return without(keys, "", ["routes"]) if misses else keys
    of_files = without(without(keys, "", ("routes", "hops")), "video", ["media"])
    return of_files if of_files != keys else without_the_listing(keys)
