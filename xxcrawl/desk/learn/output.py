"""A proved draft as a file, and as a table for the user to look over."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from xxcrawl.desk.learn.proof import Proof
from xxcrawl.desk.report.inspection import Sample
from xxcrawl.files import explained, write_whole
from xxcrawl.language import tr
from xxcrawl.text import clock, loggable, one_line, shorten

_ROWS_SHOWN = 10
_ROW = "{:<16} {:>7} {:>7} {:<5} {:<22} {}"


def verdict(proof: Proof) -> str:
    unseen = proof.unseen
    if not unseen:
        return f"Tried on all {len(proof.samples)} videos of the listing: too few to keep any back for a proof."
    working = sum(sample.item is not None for sample in unseen)
    return f"Proved on videos that it was not learned from: {working} of {len(unseen)} would download."


def profile_text(proof: Proof) -> str:
    heading = (f"Learned by xxcrawl. {verdict(proof)}", *proof.draft.remarks)
    return "".join(f"# {loggable(line)}\n" for line in heading) + proof.draft.toml()


def save(proof: Proof, path: Path) -> Path | None:
    """Gives the name under which an earlier file was kept, if there was one."""
    text, kept = profile_text(proof).encode(), None
    with explained(path, tr("profile")):
        earlier = path.read_bytes() if path.exists() else text
        if earlier != text:
            names = (path.with_name(f"{path.name}.{n}.bak") for n in count(1))
            kept = next(name for name in names if not name.exists())
            write_whole(kept, "copy of the profile", earlier)
    write_whole(path, tr("profile"), text)
    return kept


def table(proof: Proof) -> Iterator[str]:
    yield _ROW.format("ID", "LENGTH", "QUALITY", "COVER", "FILE", "TITLE")
    yield from map(_row, proof.samples[:_ROWS_SHOWN])


def _row(sample: Sample) -> str:
    source_id, title, item = shorten(sample.lead.candidate.source_id, 32), one_line(sample.title), sample.item
    if item is None:
        return _ROW.format(source_id, "", "", "", f"({sample.fault.reason.value})" if sample.fault else "", title)
    file = one_line("/".join(item.media_url.partition("#")[0].partition("?")[0].split("/")[3:][-2:]))
    file = file if len(file) <= 22 else f"…{file[-21:]}"
    cover = "yes" if item.thumbnail_url else "no"
    return _ROW.format(source_id, clock(item.duration_seconds), item.quality, cover, file, title)
