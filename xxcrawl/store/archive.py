"""The files that are the truth: the capture log and the blobs."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import sqlite3
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path

from xxcrawl.language import tr
from xxcrawl.store.capture import FORMAT, Capture, NewerFormat, StoreError, capture_in, line_of

_DIGEST = re.compile(r"[0-9a-f]{64}")
_LOCK_SECONDS = 30


class Archive:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()
        self._marker = self.folder / "store.json"
        self._appending = threading.Lock()
        self._refuse_a_newer_format()

    def create(self) -> None:
        with self._explained(tr("write")):
            if not self._marker.exists():
                self._write_whole(self._marker, json.dumps({"format": FORMAT}).encode() + b"\n")

    def require(self) -> None:
        with self._explained(tr("read")):
            if not (self._marker.exists() or self.logs()):
                raise StoreError(
                    tr('there is no store in {folder}: fetch a page, or crawl with "store" set', folder=self.folder)
                )

    def add(self, capture: Capture, body: bytes | None = None, rendered: bytes | None = None) -> Capture:
        """Once this returns, the capture is on the disk. Bodies go first, so no line names one that is missing."""
        self.create()
        with self._explained(tr("write")):
            capture = replace(capture, id="", sha256=self._add_blob(body), rendered_sha256=self._add_blob(rendered))
            capture = replace(capture, id=capture.record["id"])
            self._append(line_of(capture))
        return capture

    def blob(self, digest: str) -> bytes:
        with self._explained(tr("read")), contextlib.suppress(FileNotFoundError):
            body = self.blob_path(digest).read_bytes() if _DIGEST.fullmatch(digest) else b""
            if hashlib.sha256(body).hexdigest() == digest:
                return body
        raise StoreError(
            tr(
                "the body {digest} is missing from the store {folder}, or damaged",
                digest=digest[:12],
                folder=self.folder,
            )
        )

    def blob_path(self, digest: str) -> Path:
        return self.folder / "blobs" / digest[:2] / digest[2:4] / digest

    def logs(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob("captures/fetch/[0-9][0-9][0-9][0-9]/[0-9][0-9].ndjson"))

    def lines(self, log: Path, start: int = 0) -> Generator[bytes, None, None]:
        """Whole lines only: the last one may be in the writing."""
        with self._explained(tr("read")), log.open("rb") as file:
            file.seek(start)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                yield line

    def captures(self) -> Iterator[Capture]:
        for log in self.logs():
            yield from filter(None, map(capture_in, self.lines(log)))

    def _refuse_a_newer_format(self) -> None:
        with self._explained(tr("read")), contextlib.suppress(FileNotFoundError):
            try:
                found = int(json.loads(self._marker.read_bytes())["format"])
            except (ValueError, LookupError, TypeError):
                raise StoreError(
                    tr("{marker} states no format: the folder is damaged, or is no store", marker=self._marker)
                ) from None
            if found > FORMAT:
                raise NewerFormat(found)

    def _add_blob(self, body: bytes | None) -> str:
        if body is None:
            return ""
        digest = hashlib.sha256(body).hexdigest()
        if not _holds(self.blob_path(digest), body):
            self._write_whole(self.blob_path(digest), body)
        return digest

    def _write_whole(self, path: Path, content: bytes) -> None:
        draft = self.folder / "tmp" / os.urandom(16).hex()
        for folder in draft.parent, path.parent:
            folder.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except PermissionError:
            if not _holds(path, content):  # Windows won't replace the twin that another writer has just made
                raise
        finally:
            draft.unlink(missing_ok=True)

    def _append(self, line: bytes) -> None:
        with self._appending, self._only_writer():
            log = self.folder / time.strftime("captures/fetch/%Y/%m.ndjson", time.gmtime())
            log.parent.mkdir(parents=True, exist_ok=True)
            with log.open("a+b") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
                is_torn = file.read(1) not in (b"", b"\n")
                file.write(b"\n" + line if is_torn else line)
                file.flush()
                os.fsync(file.fileno())

    @contextlib.contextmanager
    def _only_writer(self) -> Iterator[None]:
        """SQLite's is the one file lock in the standard library that works on every system and dies with its holder."""
        with contextlib.closing(sqlite3.connect(self.folder / "lock", _LOCK_SECONDS, isolation_level=None)) as lock:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
            yield

    @contextlib.contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            why = getattr(error, "strerror", None) or error
            raise StoreError(
                tr("can't {verb} the store {folder}: {why}", verb=verb, folder=self.folder, why=why)
            ) from None


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
