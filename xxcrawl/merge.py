"""One video out of what several places say of it: a profile, its page, its card, a frame."""

from __future__ import annotations

from typing import Any

from xxcrawl.extract.model import Facts, Video

_PLAIN_FACTS = ("author", "tags", "description", "duration_seconds", "published_at")


def has_whole_title(facts: Facts) -> bool:
    return bool(facts.title) and not facts.title_is_guess and not facts.title.endswith(("…", "..."))


def merged(*accounts: Video) -> Video:
    """Earlier accounts win, except that a guess gives way to what is sure. Media are never mixed."""
    facts = [account.facts for account in accounts]
    titled = min(facts, key=lambda some: (not some.title, not has_whole_title(some)))
    sources = {name: next((some for some in facts if getattr(some, name)), facts[0]) for name in _PLAIN_FACTS}
    sources["title"] = titled
    values: dict[str, Any] = {name: getattr(source, name) for name, source in sources.items()}
    evidence = {name: source.evidence.get(name, "") for name, source in sources.items() if values[name]}
    covers = sorted((cover for account in accounts for cover in account.covers), key=lambda cover: cover.is_guess)
    return Video(
        Facts(**values, title_is_guess=titled.title_is_guess, evidence=evidence),
        next((account.media for account in accounts if account.media), ()),
        tuple({cover.url: cover for cover in covers}.values()),
    )
