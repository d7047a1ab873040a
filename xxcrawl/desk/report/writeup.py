"""What a run has learned, as the keys of a profile, each with its evidence."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from xxcrawl.crawl.session import Session
from xxcrawl.learn.notebook import Notebook
from xxcrawl.plan.rows import Rows
from xxcrawl.plan.write import as_toml

# A run finds these again with no request, and only a guess at them would go into the profile.
_LEFT_TO_THE_RUN = ("texts", "cover", "duration", "date", "author", "tags", "description")
_MOST_LEFT_OUT = 5


@dataclass
class Writeup:
    keys: dict[str, Any] = field(default_factory=dict)
    notebook: Notebook | None = None

    def toml(self) -> str:
        return as_toml(self.keys, self.evidence_for)

    def evidence_for(self, key: str, rule: Any) -> str:
        """For a list of alternatives, that of the first."""
        rules = (rule, *rule[:1]) if isinstance(rule, list) else (rule,)
        notes = (self.notebook.note_on(key, one) for one in rules) if self.notebook else ()
        note = next(filter(None, notes), None)
        if note is None:
            return ""
        return f"{note.evidence}; runner-up: {note.runner_up}" if note.runner_up else note.evidence


def writeup_of(session: Session) -> Writeup:
    """The profile's own rules, and those that the run has added."""
    notebook = session.notebook
    stated = notebook.stated.groups
    learned = zip(notebook.plan.groups[len(stated) :], notebook.kinds, strict=True)
    plan = replace(
        notebook.plan,
        groups=(*stated, *(_with_proved_title(rows, kind, notebook) for rows, kind in learned)),
        whole_link_ids=tuple(session.discoverer.ids.shapes),
        leave_out=tuple(sorted(session.evidence.left_out))[:_MOST_LEFT_OUT],
    )
    keys, source = plan.as_profile(), session.profile.source
    further = {
        "video": {**notebook.page_rules, **source.get("video", {})},
        "hops": source.get("hops"),
        "media": {**source.get("media", {}), **({"single_use": True} if notebook.links_work_once else {})},
    }
    return Writeup(keys | {key: value for key, value in further.items() if value}, notebook)


def _with_proved_title(rows: Rows, kind: str, notebook: Notebook) -> Rows:
    """A profile's title wins over the page's, so the card's is written only where the pages bore it out."""
    own = notebook.stated.row_fields.rules
    is_for_markup = "pictures" in str(rows.rules.get("cover"))
    rules = {key: rule for key, rule in rows.rules.items() if key in own or key not in _LEFT_TO_THE_RUN}
    if not is_for_markup and "cover" in rows.rules:
        rules["cover"] = rows.rules["cover"]
    if "title" not in own and "title" in rules and ("media" not in rules or rules.get("page_first")):
        texts = [rules.pop("title"), *rows.rules.get("texts", ())]
        agreements = {n: notebook.agreements[kind, n] for n in range(len(texts)) if notebook.agreements[kind, n]}
        if len(agreements) == 1 and not notebook.agreements[kind, -1]:
            position, count = agreements.popitem()
            rules["title"] = texts[position]
            notebook.note("title", texts[position], f"the card and the page agree, for {count} videos")
    return replace(rows, rules=rules)
