"""One video out of what several places say of it: a profile, its page, its card, a frame."""

from __future__ import annotations

from dataclasses import replace

from xxcrawl.extract.model import Facts, Video
from xxcrawl.extract.records import merge_facts


def has_whole_title(facts: Facts) -> bool:
    return bool(facts.title) and not facts.title_is_guess and not facts.title.endswith(("…", "..."))


def merged(*accounts: Video) -> Video:
    """Earlier accounts win, except that a guess gives way to what is sure. Media are never mixed."""
    facts = merge_facts(replace(one.facts, title_is_guess=not has_whole_title(one.facts)) for one in accounts)
    covers = sorted((cover for account in accounts for cover in account.covers), key=lambda cover: cover.is_guess)
    return Video(
        facts,
        next((account.media for account in accounts if account.media), ()),
        tuple({cover.url: cover for cover in covers}.values()),
    )
