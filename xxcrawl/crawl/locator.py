"""A lead as a crawler.v3 locator: all that `resolve` needs, so that the host may ask in any order, at any time."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.leads import Lead, Place
from xxcrawl.propose.kinds import Form, GroupKind
from xxcrawl.read.video import Candidate, Cover, Facts, Media, Video

_LOCATOR_BYTES = 16 << 10


def locator_of(lead: Lead) -> dict[str, Any]:
    """Where the whole is too large, the video's details are left out, and `resolve` reads the listing again."""
    place = lead.place
    if place.series:
        place = replace(place, series=replace(place.series, video=Video(Facts(place.series.video.facts.title[:200]))))
    whole = _lean(asdict(replace(lead, place=place)))
    if _size(whole) <= _LOCATOR_BYTES:
        return dict(whole)
    bare = replace(lead, candidate=Candidate(lead.candidate.source_id), place=place)
    return {**_lean(asdict(bare)), "is_bare": True}


def fits(locator: Mapping[str, Any]) -> bool:
    return _size(locator) <= _LOCATOR_BYTES


def lead_in(locator: Any) -> tuple[Lead, bool]:
    """The lead, and whether it lacks its details."""
    try:
        fields, place = dict(locator), dict(locator["place"])
        is_bare = fields.pop("is_bare", False)
        if "series" in place:
            place["series"] = _candidate(place["series"])
        form, *kind = fields["kind"]
        parts = {
            "candidate": _candidate(fields["candidate"]),
            "place": Place(**place),
            "kind": GroupKind(Form(form), *kind),
        }
        return Lead(**{**_with_tuples(fields), **parts}), is_bare
    except (KeyError, TypeError, ValueError, AttributeError):
        raise CrawlError(Reason.INVALID, tr("the locator is not one that this script gave")) from None


def _candidate(fields: Mapping[str, Any]) -> Candidate:
    video = fields.get("video", {})
    facts = video.get("facts", {})
    restored = Video(
        Facts(**_with_tuples(facts)),
        tuple(Media(**{"evidence": "", **media}) for media in video.get("media", ())),
        tuple(Cover(**{"evidence": "", **cover}) for cover in video.get("covers", ())),
    )
    return Candidate(**{**_with_tuples(fields), "video": restored})


def _with_tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def _lean(value: Any) -> Any:
    """Without defaults, which include the nulls that the host forbids, and without evidence."""
    if isinstance(value, dict):
        kept = {key: _lean(item) for key, item in value.items() if key != "evidence"}
        return {key: item for key, item in kept.items() if item}
    return [_lean(item) for item in value] if isinstance(value, list | tuple) else value


def _size(locator: Mapping[str, Any]) -> int:
    text = json.dumps(locator)
    return len(text) + 5 * sum(map(text.count, "&<>"))  # Go writes these as \u0026 and the like
