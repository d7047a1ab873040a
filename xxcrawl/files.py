"""Files that people make or name."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from xxcrawl.errors import UsageError
from xxcrawl.language import tr


@contextlib.contextmanager
def explained(path: Path, what: str) -> Iterator[None]:
    """Turns a fault with `path` into a message that names it."""
    try:
        yield
    except OSError as error:
        raise UsageError(
            tr("can't use the {what} {path}: {strerror}", what=what, path=path, strerror=error.strerror)
        ) from None
    except UnicodeError:
        raise UsageError(tr("the {what} {path} is not UTF-8 text; save it as UTF-8", what=what, path=path)) from None


def read_bytes(path: Path, what: str, most_bytes: int) -> bytes:
    with explained(path, what), path.open("rb") as file:
        data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise UsageError(
            tr(
                "the {what} {path} is larger than the limit of {most_bytes:,} KiB",
                what=what,
                path=path,
                most_bytes=most_bytes >> 10,
            )
        )
    return data


def read_text(path: Path, what: str, most_bytes: int) -> str:
    with explained(path, what):
        return read_bytes(path, what, most_bytes).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")


def write_whole(path: Path, what: str, data: bytes) -> None:
    """A fault on the way leaves an earlier file as it was."""
    with explained(path, what):
        target = path.resolve()  # a link stays a link
        partial = target.parent / f"{target.name}.partial"
        try:
            with partial.open("wb") as file:
                if target.is_file():  # it may hold cookies, and have been made private
                    partial.chmod(target.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def read_seen_ids(path: Path) -> set[str]:
    with explained(path, tr("seen file")), path.open(encoding="utf-8-sig") as lines:
        return set(filter(None, map(str.strip, lines)))


def add_seen_id(path: Path, source_id: str) -> None:
    with explained(path, tr("seen file")), path.open("ab+") as file:
        file.seek(max(file.tell() - 1, 0))
        lacks_line_end = file.read() not in (b"", b"\n")
        file.write(b"\n" * lacks_line_end + f"{source_id}\n".encode())
