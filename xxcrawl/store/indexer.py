"""Projects the log into the index: first its lines, then each capture through its recipe."""

from __future__ import annotations

import contextlib
import hashlib
import json
import logging
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from xxcrawl.language import in_english, tr
from xxcrawl.store import database, words
from xxcrawl.store.archive import Archive
from xxcrawl.store.capture import Capture, StoreError, capture_in
from xxcrawl.store.documents import Document, Recipe, Reindexed
from xxcrawl.text import loggable, one_line

logger = logging.getLogger(__name__)

Progress = Callable[[int, int], None]  # how many captures are read, and of how many
_Row = tuple[str, str, str, str, str, str]  # id, kind, title, url, meta and text
_BATCH = 200  # captures in one transaction: an interrupted update loses little, and others get their turn


class Indexer:
    def __init__(
        self, db: sqlite3.Connection, archive: Archive, recipes: Mapping[str, Recipe], progress: Progress
    ) -> None:
        self._db = db
        self._archive = archive
        self._recipes = recipes
        self._progress = progress

    def update(self) -> None:
        """Takes no lock unless there is something new."""
        if self._grown_logs() != []:
            with database.writing(self._db):
                if (grown := self._grown_logs()) is None:
                    self._rebuild()
                else:
                    self._add_lines(grown)
        waiting = self._waiting()
        for start in range(0, len(waiting), _BATCH):
            with database.writing(self._db):
                for done, capture_id in enumerate(waiting[start : start + _BATCH], start + 1):
                    self._read(capture_id)
                    self._progress(done, len(waiting))

    def reindex(self) -> Reindexed:
        with database.writing(self._db):
            unregistered = self._rebuild()
            counts = self._db.execute(
                """SELECT (SELECT count(*) FROM captures), (SELECT count(DISTINCT id) FROM versions),
                          (SELECT coalesce(sum(damaged), 0) FROM logs)"""
            )
            captures, documents, damaged_lines = counts.fetchone()
            faults = dict(self._db.execute("SELECT id, fault FROM captures WHERE fault IS NOT NULL"))
            return Reindexed(captures, documents, damaged_lines, unregistered, faults)

    def unregistered(self) -> dict[str, int]:
        counts = "SELECT waiting_for, count(*) FROM captures WHERE waiting_for IS NOT NULL GROUP BY waiting_for"
        return {name: count for name, count in self._db.execute(counts) if name not in self._recipes}

    def _rebuild(self) -> dict[str, int]:
        """Gives the recipes that are not registered. What the index had of their documents is carried over."""
        self._db.execute(
            f"""CREATE TEMP TABLE kept AS
                SELECT captures.id AS capture, versions.id, kind, title, url, meta, text
                FROM captures JOIN sources ON capture = position JOIN versions ON number = version
                WHERE recipe NOT IN ({self._marks}) ORDER BY position, place""",
            list(self._recipes),
        )
        self._db.execute("CREATE INDEX temp.kept_for ON kept (capture)")
        database.start_afresh(self._db)
        self._add_lines([(log, 0) for log in self._archive.logs()])
        unregistered = self.unregistered()
        waiting = self._db.execute(
            "SELECT position, id, waiting_for FROM captures WHERE waiting_for IS NOT NULL ORDER BY position"
        ).fetchall()
        kept = "SELECT id, kind, title, url, meta, text FROM kept WHERE capture = ? ORDER BY rowid"
        for done, (position, capture_id, recipe) in enumerate(waiting, 1):
            if recipe in self._recipes:
                self._read(capture_id)
            elif rows := self._db.execute(kept, [capture_id]).fetchall():
                self._add_documents(position, rows)
            self._progress(done, len(waiting))
        self._db.execute("DROP TABLE kept")
        return unregistered

    @property
    def _marks(self) -> str:
        return ", ".join("?" * len(self._recipes))

    def _grown_logs(self) -> list[tuple[Path, int]] | None:
        """Each log with new lines, and where they start. None if the log changed anywhere but at its end."""
        known = {name: (size, tail) for name, size, tail in self._db.execute("SELECT name, size, tail FROM logs")}
        grown: list[tuple[Path, int]] = []
        for log in self._archive.logs():
            size, tail = known.pop(_name(log), (0, b""))
            with contextlib.closing(self._archive.lines(log, size - len(tail))) as lines:
                if tail and (grown or next(lines, None) != tail):
                    return None
                if next(lines, None):
                    grown.append((log, size))
        return None if known else grown

    def _add_lines(self, logs: Iterable[tuple[Path, int]]) -> None:
        for log, size in logs:
            line, damaged = b"", 0
            for line in self._archive.lines(log, size):
                size += len(line)
                if capture := capture_in(line):
                    self._add_capture(capture, line)
                else:
                    damaged += 1
            if line:
                self._db.execute(
                    """INSERT INTO logs VALUES (:name, :size, :tail, :damaged)
                       ON CONFLICT (name) DO UPDATE SET size = :size, tail = :tail, damaged = damaged + :damaged""",
                    {"name": _name(log), "size": size, "tail": line, "damaged": damaged},
                )

    def _add_capture(self, capture: Capture, line: bytes) -> None:
        is_copy = capture.ok and capture.method == "GET" and not (capture.range or capture.limit)
        copy_of = copy_key(capture.url, capture.mode) if is_copy else None
        waiting_for = capture.recipe if capture.ok and capture.recipe else None
        self._db.execute(
            "INSERT OR IGNORE INTO captures (id, time, copy_of, recipe, line, waiting_for) VALUES (?, ?, ?, ?, ?, ?)",
            (capture.id, capture.time, copy_of, capture.recipe, line, waiting_for),
        )

    def _waiting(self) -> list[str]:
        waiting = f"SELECT position, id FROM captures WHERE waiting_for IN ({self._marks})"
        return [capture_id for _, capture_id in sorted(self._db.execute(waiting, list(self._recipes)))]

    def _read(self, capture_id: str) -> None:
        found = "SELECT position, line FROM captures WHERE id = ? AND waiting_for IS NOT NULL"
        position, line = self._db.execute(found, [capture_id]).fetchone() or (0, b"")
        if not (capture := capture_in(line)):  # another process has read it meanwhile
            return
        rows, fault = [], None
        try:
            body = self._archive.blob(capture.rendered_sha256 or capture.sha256)
            rows = [_row(document) for document in self._recipes[capture.recipe](body, capture)]
        except StoreError as error:
            fault = loggable(in_english(error))
        except Exception as error:  # one unreadable body must not bar the whole store
            fault = loggable(f"the recipe {capture.recipe} can't read it: {type(error).__name__}: {error}")
        if fault:
            logger.warning(tr("%s has no documents: %s"), capture.id, fault)
        self._add_documents(position, rows, fault)

    def _add_documents(self, position: int, rows: Iterable[_Row], fault: str | None = None) -> None:
        self._db.execute("UPDATE captures SET waiting_for = NULL, fault = ? WHERE position = ?", (fault, position))
        for place, row in enumerate(rows):
            document_id, _, title, _, _, text = row
            digest = hashlib.sha256("\0".join(row).encode()).digest()[:16]
            known = "SELECT number FROM versions WHERE id = ? AND digest = ?"
            (number,) = self._db.execute(known, (document_id, digest)).fetchone() or (None,)
            if number is None:
                added = "INSERT INTO versions (digest, id, kind, title, url, meta, text) VALUES (?, ?, ?, ?, ?, ?, ?)"
                number = self._db.execute(added, (digest, *row)).lastrowid
                added = "INSERT INTO words (rowid, title, text, characters) VALUES (?, ?, ?, ?)"
                self._db.execute(added, (number, *words.indexed(title, text)))
            self._db.execute("INSERT OR IGNORE INTO sources VALUES (?, ?, ?)", (number, position, place))


def copy_key(url: str, mode: str) -> str:
    return f"{mode} {url}"


def _name(log: Path) -> str:
    return f"{log.parent.name}/{log.name}"


def _row(document: Document) -> _Row:
    if not one_line(document.id):
        raise ValueError("a document has no id")
    return (
        one_line(document.id),
        one_line(document.kind),
        one_line(words.cleaned(document.title)),
        one_line(document.url),
        json.dumps(dict(document.meta), sort_keys=True, allow_nan=False),
        words.cleaned(document.text),
    )
