"""A store's folder, as something to search, cite and rebuild."""

from __future__ import annotations

import contextlib
import logging
import os
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path

from xxcrawl.language import tr
from xxcrawl.store import database, queries
from xxcrawl.store.archive import Archive
from xxcrawl.store.capture import Capture
from xxcrawl.store.documents import Fetched, Hit, Recipe, Reindexed
from xxcrawl.store.indexer import Indexer, Progress
from xxcrawl.store.recipes import BUILT_IN
from xxcrawl.text import one_line

logger = logging.getLogger(__name__)


class Store:
    """Each call first indexes what the log has gained. Nothing stays open between calls, and any thread may call."""

    def __init__(
        self, folder: str | os.PathLike[str], recipes: Mapping[str, Recipe] = {}, progress: Progress | None = None
    ) -> None:
        self.archive = Archive(Path(folder))
        self.recipes = {**BUILT_IN, **recipes}
        self._index = self.archive.folder / "index.sqlite"
        self._progress = progress or (lambda done, total: None)
        self._has_named_recipes = False

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        """The documents that hold every word of `query`, best first."""
        with self._current() as db:
            return queries.search(db, query, limit)

    def quote(self, text: str, document_id: str = "", limit: int = 10) -> list[Hit]:
        """The documents in which `text` stands, each with only those captures that hold it."""
        with self._current() as db:
            return queries.quote(db, text, one_line(document_id), limit)

    def document(self, document_id: str) -> Hit | None:
        """A document as its newest capture gave it."""
        with self._current() as db:
            return queries.document(db, one_line(document_id))

    def capture(self, capture_id: str) -> Fetched | None:
        with self._current() as db:
            return queries.fetched(db, one_line(capture_id))

    def newest_copy(self, url: str, mode: str = "page", recipe: str = "page") -> Capture | None:
        """The last capture that got `url`, whatever its age; of two equally new, the one read by `recipe`."""
        with self._current() as db:
            return queries.newest_copy(db, url, mode, recipe)

    def body(self, capture: Capture) -> bytes:
        """What the site sent, decompressed."""
        return self.archive.blob(capture.sha256) if capture.sha256 else b""

    def reindex(self) -> Reindexed:
        """Reads every capture again through its recipe, with no request."""
        self.archive.require()
        with contextlib.suppress(database.DamagedIndex), database.opened(self._index) as db:
            return self._indexer(db).reindex()
        database.delete(self._index)
        with database.opened(self._index) as db:
            return self._indexer(db).reindex()

    def _indexer(self, db: sqlite3.Connection) -> Indexer:
        return Indexer(db, self.archive, self.recipes, self._progress)

    @contextlib.contextmanager
    def _current(self) -> Iterator[sqlite3.Connection]:
        self.archive.require()
        with database.opened(self._index) as db:
            indexer = self._indexer(db)
            indexer.update()
            if not self._has_named_recipes:
                self._has_named_recipes = True
                for name, count in indexer.unregistered().items():
                    logger.warning("%s", unregistered_message(name, count))
            db.execute("BEGIN")  # one view for all the queries, whatever other processes write
            yield db


def unregistered_message(recipe: str, captures: int) -> str:
    return tr(
        'the recipe "{recipe}" is not registered, so {captures} capture(s) were not read. Their '
        "documents are kept if the index had them; the application that has the recipe adds the others "
        "when it next runs.",
        recipe=one_line(recipe),
        captures=captures,
    )
