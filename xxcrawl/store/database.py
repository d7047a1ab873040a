"""`index.sqlite`: its tables, and how it is opened and locked."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from xxcrawl.language import tr
from xxcrawl.store.capture import StoreError

_VERSION = 1  # an index of any other version is built again
_CACHE_KIB = 64 << 10  # with the usual 2 MiB, a large reindex writes the same pages over and over
_TABLES = {
    # How far each log file has been read. `tail` shows when a file was replaced.
    "logs": "TABLE logs (name TEXT PRIMARY KEY, size INTEGER, tail BLOB, damaged INTEGER)",
    # `waiting_for` names the recipe that has yet to read it.
    "captures": """TABLE captures (
        position INTEGER PRIMARY KEY, id TEXT UNIQUE, time TEXT, copy_of TEXT, recipe TEXT, line BLOB,
        waiting_for TEXT, fault TEXT)""",
    # A document has a version for each distinct content that its captures gave.
    "versions": """TABLE versions (
        number INTEGER PRIMARY KEY, id TEXT, digest BLOB, kind TEXT, title TEXT, url TEXT, meta TEXT, text TEXT,
        UNIQUE (id, digest))""",
    "sources": "TABLE sources (version INTEGER, capture INTEGER, place INTEGER, UNIQUE (version, capture))",
    "words": """VIRTUAL TABLE words USING fts5(
        title, text, characters, content = '', tokenize = 'porter unicode61 remove_diacritics 2')""",
}
_INDEXES = (
    "copies ON captures (copy_of, time) WHERE copy_of IS NOT NULL",
    "waiting ON captures (waiting_for) WHERE waiting_for IS NOT NULL",
    "given ON sources (capture, place)",
)


class DamagedIndex(StoreError):
    pass


@contextlib.contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as db:
            _when_free(db, "PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            if not _is_current(db):
                with writing(db):
                    if not _is_current(db):
                        start_afresh(db)
            yield db
    except sqlite3.DatabaseError as error:
        if type(error) is sqlite3.DatabaseError or "no such table" in str(error):
            raise DamagedIndex(
                tr("the index {path} is damaged ({error}): run xxcrawl reindex", path=path, error=error)
            ) from None
        raise StoreError(tr("can't use the index {path}: {error}", path=path, error=error)) from None


@contextlib.contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    _when_free(db, "BEGIN IMMEDIATE")
    with db:
        yield


def start_afresh(db: sqlite3.Connection) -> None:
    for name, definition in _TABLES.items():
        db.execute(f"DROP TABLE IF EXISTS {name}")
        db.execute(f"CREATE {definition}")
    for definition in _INDEXES:
        db.execute(f"CREATE INDEX {definition}")
    db.execute(f"PRAGMA user_version = {_VERSION}")


def delete(path: Path) -> None:
    try:
        for suffix in "", "-wal", "-shm":
            path.with_name(path.name + suffix).unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(tr("can't delete the index {path}: {strerror}", path=path, strerror=error.strerror)) from None


def _is_current(db: sqlite3.Connection) -> bool:
    return bool(_when_free(db, "PRAGMA user_version").fetchone()[0] == _VERSION)


def _when_free(db: sqlite3.Connection, statement: str) -> sqlite3.Cursor:
    """Another process may be reindexing for minutes. SQLite's own waiting would not hear Ctrl-C."""
    while True:
        try:
            return db.execute(statement)
        except sqlite3.OperationalError as error:
            if "database is locked" not in str(error):
                raise
