"""A proved draft as a file, and as a table for the user to look over."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from xxcrawl.desk.learn.proof import Proof
from xxcrawl.desk.report.inspection import Sample
from xxcrawl.files import explained, write_whole
from xxcrawl.language import padded, tr
from xxcrawl.text import clock, loggable, one_line, shorten

_ROWS_SHOWN = 10
_WIDTHS = (16, -7, -7, 5, 22, 0)


def verdict(proof: Proof) -> str:
    unseen = proof.unseen
    if not unseen:
        return tr(
            "Tried on all {count} videos of the listing: too few to keep any back for a proof.",
            count=len(proof.samples),
        )
    working = sum(sample.item is not None for sample in unseen)
    return tr(
        "Proved on videos that it was not learned from: {working} of {count} would download.",
        working=working,
        count=len(unseen),
    )


def remarks(proof: Proof) -> list[str]:
    """What the user must know of the profile. They are printed, and they head the file."""
    partial = tr(
        "WARNING: the profile gives only a part of the listing. {shortfall} Give the address of a page that lists all "
        "the videos, or turn its pages yourself with --show or --har.",
        shortfall=proof.shortfall,
    )
    strict = tr("If the site changes, a run fails and names the rule. `xxcrawl learn` on this file then renews it.")
    return [*[partial] * bool(proof.shortfall), *proof.draft.remarks, *[strict] * (not proof.draft.keys.get("relearn"))]


def profile_text(proof: Proof) -> str:
    heading = (tr("Learned by xxcrawl. {verdict}", verdict=verdict(proof)), *remarks(proof))
    return "".join(f"# {loggable(line)}\n" for line in heading) + proof.draft.toml()


def save(proof: Proof, path: Path) -> Path | None:
    """Gives the name under which an earlier file was kept, if there was one."""
    text, kept = profile_text(proof).encode(), None
    with explained(path, tr("profile")):
        earlier = path.read_bytes() if path.exists() else text
        if earlier != text:
            names = (path.with_name(f"{path.name}.{n}.bak") for n in count(1))
            kept = next(name for name in names if not name.exists())
            write_whole(kept, tr("copy of the profile"), earlier)
    write_whole(path, tr("profile"), text)
    return kept


def table(proof: Proof) -> Iterator[str]:
    yield _columns("ID", tr("LENGTH"), tr("QUALITY"), tr("COVER"), tr("FILE"), tr("TITLE"))
    yield from map(_row, proof.samples[:_ROWS_SHOWN])


def _columns(*cells: str) -> str:
    return " ".join(map(padded, cells, _WIDTHS))


def _row(sample: Sample) -> str:
    source_id, title, item = shorten(sample.lead.candidate.source_id, 32), one_line(sample.title), sample.item
    if item is None:
        return _columns(source_id, "", "", "", f"({sample.fault.reason.label})" if sample.fault else "", title)
    file = one_line("/".join(item.media_url.partition("#")[0].partition("?")[0].split("/")[3:][-2:]))
    file = file if len(file) <= 22 else f"…{file[-21:]}"
    cover = tr("yes") if item.thumbnail_url else tr("no")
    return _columns(source_id, clock(item.duration_seconds), item.quality, cover, file, title)
