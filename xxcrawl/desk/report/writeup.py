"""What a run has learned, as the keys of a profile, each with its evidence."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field, replace
from typing import Any

from xxcrawl.crawl.session import Session
from xxcrawl.errors import CrawlError
from xxcrawl.language import later, tr
from xxcrawl.learn.evidence import without_host
from xxcrawl.learn.notebook import Notebook
from xxcrawl.plan.expression import then
from xxcrawl.plan.rows import Rows
from xxcrawl.plan.write import as_toml, inline
from xxcrawl.propose.kinds import Form, GroupKind

# A run finds these again with no request, and only a guess at them would go into the profile.
_LEFT_TO_THE_RUN = ("texts", "cover", "duration", "date", "author", "tags", "description")
_MOST_LEFT_OUT = 5
# For the rules that are made only where this is so, and that had no rival.
_EVIDENCE = {
    "relearn": later("when the site changes, learn it again and warn once"),
    "leave_out": later("different videos lead to these files, as to an advert or a notice"),
    "single_use": later("a file's address failed when it was asked for a second time"),
    "whole_link_ids": later("different videos share the key in links of this shape"),
    "link": later("it gives each row an address of its own"),
    "id": later("it gives each row a key of its own"),
    "title": later("the likeliest of the row's texts, where no page is opened to compare it with"),
    "cover": later("the picture that the row names"),
    "media": later("the row names its own file"),
    "player": later("the row names a player of its own"),
    "page_first": later("the row's file may be a preview, so the page's comes first"),
    "shapes": later("the same rows also hold links of other shapes, which are no part of this group"),
    "skip": later("these rows say that they are no videos"),
    "albums": later("these rows lead to further listings"),
    "method": later("the address refused GET"),
    "headers": later("as the page's script would send them"),
}


@dataclass
class Writeup:
    keys: dict[str, Any] = field(default_factory=dict)
    notebook: Notebook | None = None
    stated: Any = None  # the keys of the profile that the run began with

    def toml(self) -> str:
        return as_toml(self.keys, self.evidence_for)

    def evidence_for(self, key: str, rule: Any) -> str:
        """For a list of alternatives, that of the first."""
        if key != "relearn" and _states(self.stated, key, rule):
            return tr("as the profile states it") if key in _EVIDENCE or key in ("rows", "next") else ""
        rules = (rule, *rule[:1]) if isinstance(rule, list) else (rule,)
        notes = (self.notebook.note_on(key, one) for one in rules) if self.notebook else ()
        note = next(filter(None, notes), None)
        if note is None:
            return tr(_EVIDENCE.get(key, ""))
        has_rivals = note.runner_up or key in ("rows", "format", "media", "title", "next")
        return (
            tr("{evidence}; runner-up: {runner_up}", evidence=note.evidence, runner_up=note.runner_up or tr("none"))
            if has_rivals
            else note.evidence
        )


async def writeup_of(session: Session) -> Writeup:
    """The profile's own rules, and those that the run has added."""
    notebook = session.notebook
    stated = notebook.stated.groups
    learned = zip(notebook.plan.groups[len(stated) :], notebook.kinds, strict=True)
    plan = replace(
        notebook.plan,
        groups=(*stated, *(_with_proved_title(rows, kind, notebook) for rows, kind in learned)),
        whole_link_ids=tuple(session.discoverer.ids.shapes),
        leave_out=tuple(sorted({*notebook.stated.leave_out, *sorted(await _left_out(session))[:_MOST_LEFT_OUT]})),
    )
    keys, source = plan.as_profile(), session.profile.source
    further = {
        "video": {**notebook.page_rules, **source.get("video", {})},
        "hops": source.get("hops"),
        "media": {**source.get("media", {}), **({"single_use": True} if notebook.links_work_once else {})},
    }
    return Writeup(keys | {key: value for key, value in further.items() if value}, notebook, source)


async def _left_out(session: Session) -> set[str]:
    """Also the adverts that a route gives on a sampled page: a run that has routes compares no pages."""
    evidence, notebook = session.evidence, session.notebook
    samples = [visit for kind in set(notebook.kinds) for visit in session.visits.samples(kind) if visit.trace.lost]
    own = {without_host(visit.trace.file.url) for visit in samples if visit.trace.file}
    adverts = set(evidence.left_out)
    for route in (route for route in notebook.plan.routes if not route.hops):
        shared, is_a_playlist = set[str](), False  # whose files recur too, and are other videos' own
        for visit in samples:
            with contextlib.suppress(CrawlError):
                page = await visit.start(visit.starts[0])
                clips = route.fields.read(page, page, visit.fields(page.url)).clips
                shared |= {
                    without_host(it.url) for clip in clips for it in clip.copies if evidence.may_be_advert(it.url)
                }
                is_a_playlist |= (
                    sum(not any(evidence.may_be_advert(it.url) for it in clip.copies) for clip in clips) > 1
                )
        adverts |= shared if own.isdisjoint(shared) and not is_a_playlist else set()
    return adverts


def _states(table: Any, key: str, rule: Any) -> bool:
    if isinstance(table, list):
        return any(_states(member, key, rule) for member in table)
    return isinstance(table, dict) and (table.get(key) == rule or _states(list(table.values()), key, rule))


def _with_proved_title(rows: Rows, kind: GroupKind, notebook: Notebook) -> Rows:
    """A profile's title wins over the page's, so the card's is written only where the pages bore it out."""
    own = notebook.stated.row_fields.rules
    for key, rule in rows.rules.items() if kind.form is Form.SOFTWARE else ():
        notebook.note(key, rule, tr("where {kind} keeps it", kind=kind))
    is_for_markup = "pictures" in str(rows.rules.get("cover")) and "at" not in then(rows.rules.get("rows", {}))
    rules = {key: rule for key, rule in rows.rules.items() if key in own or key not in _LEFT_TO_THE_RUN}
    if not is_for_markup and "cover" in rows.rules:
        rules["cover"] = rows.rules["cover"]
    if "title" not in own and "title" in rules and ("media" not in rules or rules.get("page_first")):
        texts = [rules.pop("title"), *rows.rules.get("texts", ())]
        agreements = {n: notebook.agreements[kind, n] for n in range(len(texts)) if notebook.agreements[kind, n]}
        if len(agreements) == 1 and not notebook.agreements[kind, -1]:
            position, count = agreements.popitem()
            rules["title"] = texts.pop(position)
            runner_up = inline(texts[0]) if texts else ""
            notebook.note(
                "title", rules["title"], tr("the card and the page agree, for {count} videos", count=count), runner_up
            )
    return replace(rows, rules=rules)
