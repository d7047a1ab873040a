"""A video as a page or a listing describes it. Each value carries the evidence for it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

_FACTS = ("title", "author", "tags", "description", "duration_seconds", "published_at")


@dataclass(frozen=True)
class Media:
    """One file or stream."""

    url: str
    evidence: str
    height: int | None = None
    is_playlist: bool = False  # by its stated type or its name; the probe has the last word
    elsewhere: tuple[str, ...] = ()  # where it may be, if not at `url`


@dataclass(frozen=True)
class Cover:
    url: str
    evidence: str
    is_guess: bool = False  # it may be a logo, and not the video's own
    elsewhere: tuple[str, ...] = ()


@dataclass(frozen=True)
class Facts:
    title: str = ""
    title_is_guess: bool = False  # a file's name or a bare <title>: any other source is better
    author: str = ""
    tags: tuple[str, ...] = ()
    description: str = ""
    duration_seconds: int | None = None
    published_at: str = ""  # ISO 8601, starting YYYY-MM-DD
    evidence: Mapping[str, str] = field(default_factory=dict)  # by the name of the field

    @property
    def has_whole_title(self) -> bool:
        return bool(self.title) and not self.title_is_guess and not is_cut(self.title)

    def titled(self, title: str, evidence: str, is_guess: bool = False) -> Facts:
        return replace(self, title=title, title_is_guess=is_guess, evidence={**self.evidence, "title": evidence})


@dataclass(frozen=True)
class Video:
    """One video. Its media are copies of each other, so any may stand in for a dead one."""

    facts: Facts = Facts()
    media: tuple[Media, ...] = ()  # best first, by their labels
    covers: tuple[Cover, ...] = ()  # best first


@dataclass(frozen=True)
class Candidate:
    """A video as its listing shows it. With media in `video`, no page need be opened."""

    source_id: str  # already in the form that the host keeps
    detail_url: str = ""
    video: Video = Video()
    players: tuple[str, ...] = ()  # further addresses at which it plays, tried before its page
    texts: tuple[str, ...] = ()  # the card's other texts, one of which its page may show to be the title
    values: Mapping[str, str] = field(default_factory=dict)  # the fields that a profile states
    other_ids: tuple[str, ...] = ()  # under which a host may have it already
    post_links: tuple[str, ...] = ()  # the card's links to a place on a page, as to a thread's last post
    opens_page_first: bool = False  # the row's file may be a preview, so it counts only where no page plays
    is_episode: bool = False  # its title is final, and it takes no picture from its series' page
    guid: str = ""  # as a feed names it


@dataclass(frozen=True)
class Entries:
    """What one rule, or one standard format, reads on a listing page."""

    candidates: tuple[Candidate, ...] = ()
    rows: int = 0  # with those that gave no candidate
    albums: tuple[str, ...] = ()  # folders, or an index's sitemaps
    next_url: str = ""
    shared: frozenset[str] = frozenset()  # the pictures that several rows have, and the title that all have
    vetoed: tuple[str, ...] = ()  # links like the others', which were left out since they might act


def is_cut(title: str) -> bool:
    return title.endswith(("…", "..", "···", "⋯"))


def without_dots(cut_title: str) -> str:
    return cut_title.rstrip(".…·⋯ ")


def merge_facts(statements: Iterable[Facts]) -> Facts:
    """Each field from the first statement that has it. A title that is guessed or cut comes after any other."""
    merged = Facts()
    for facts in statements:
        news = {name: getattr(facts, name) for name in _FACTS if getattr(facts, name) and not getattr(merged, name)}
        if facts.title and (not merged.title or facts.has_whole_title > merged.has_whole_title):
            news |= {"title": facts.title, "title_is_guess": facts.title_is_guess}
        if news:
            evidence = {name: where for name, where in facts.evidence.items() if name in news}
            merged = replace(merged, **news, evidence={**merged.evidence, **evidence})
    return merged


def merged(*accounts: Video) -> Video:
    """Earlier accounts win, except that a guess gives way to what is sure. Media are never mixed."""
    covers: dict[str, Cover] = {}
    for cover in sorted((cover for account in accounts for cover in account.covers), key=lambda cover: cover.is_guess):
        covers.setdefault(cover.url, cover)
    media = next((account.media for account in accounts if account.media), ())
    return Video(merge_facts(account.facts for account in accounts), media, tuple(covers.values()))
