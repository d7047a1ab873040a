"""The videos that a filter left out after their pages were opened, remembered from one v3 task to the next.

A v3 host would ask for them every night, and count each against the task. The file is a hint, and may vanish.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import time
from pathlib import Path

from xxcrawl.plan.profile import Profile

_ROW = re.compile(r"(?P<at>[0-9]{1,12}) (?P<day>[0-9-]*) (?P<id>\S+)")
_KEPT_SECONDS = 30 * 86_400  # a site may add a better copy, or mend a title


class Rejects:
    def __init__(self, profile: Profile) -> None:
        name = hashlib.sha256(json.dumps([profile.url, profile.source], sort_keys=True).encode()).hexdigest()[:16]
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (Path's may raise)
        self._path = Path(cache, "xxcrawl-filtered", f"{name}.txt")
        lines: list[str] = []
        with contextlib.suppress(OSError):
            lines = self._path.read_text("ascii", "replace").splitlines()
        oldest = time.time() - _KEPT_SECONDS
        rows = [row for line in lines if (row := _ROW.fullmatch(line)) and int(row["at"]) > oldest]
        self.days = {row["id"]: row["day"] for row in rows}  # of each, as its page states it, or ""
        if len(rows) < len(lines):
            self._write("w", [row[0] for row in rows])

    def __contains__(self, source_id: str) -> bool:
        return source_id in self.days

    def add(self, source_id: str, day: str) -> None:
        if source_id not in self:
            self.days[source_id] = day
            self._write("a", [f"{time.time():.0f} {day} {source_id}"])

    def _write(self, mode: str, lines: list[str]) -> None:
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open(mode, encoding="ascii", errors="replace") as file:
                file.writelines(f"{line}\n" for line in lines)
