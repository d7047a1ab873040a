"""stdout as a channel of JSON lines, which nothing else can write to."""

from __future__ import annotations

import asyncio
import functools
import os
import queue
import sys
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from xxcrawl.text import json_line

if TYPE_CHECKING:
    from xxcrawl.posix import Pipe

_FIRST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.05
_SMALLEST_PIPE = 4096  # bytes


class Channel:
    """Lines are written by a thread: a blocked write would freeze the event loop, and requests would time out."""

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._lines: queue.Queue[bytes] = queue.Queue()
        self._is_broken = False
        self._pipe: Pipe | None = None
        if os.name == "posix":
            from xxcrawl import posix

            self._pipe = posix.Pipe.behind(fd)
        threading.Thread(target=self._write_lines, daemon=True).start()

    @property
    def is_closed(self) -> bool:
        return self._is_broken or (self._pipe is not None and self._pipe.reader_is_gone())

    @property
    def is_writing(self) -> bool:
        return bool(self._lines.unfinished_tasks)

    @property
    def has_unread(self) -> bool:
        return self.is_writing or (self._pipe is not None and self._pipe.unread_bytes() > 0)

    def send(self, event: Mapping[str, object]) -> None:
        line = f"{json_line(event)}\n".encode()
        if self._pipe is not None and len(line) <= _SMALLEST_PIPE and not self.has_unread:
            self._write(line)  # it can't block, and waking the thread costs more than the writing
        else:
            self._lines.put(line)

    async def written(self) -> None:
        await self._wait_while(lambda: self.is_writing)

    async def taken(self) -> None:
        """Waits until the reader has taken all that was sent."""
        await self._wait_while(lambda: self.has_unread)

    async def _wait_while(self, is_busy: Callable[[], bool]) -> None:
        pause = _FIRST_PAUSE
        while is_busy() and not self.is_closed:
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE)

    def _write_lines(self) -> None:
        while True:
            self._write(self._lines.get())
            self._lines.task_done()

    def _write(self, line: bytes) -> None:
        try:
            while line:
                line = line[os.write(self._fd, line) :]
        except OSError:
            self._is_broken = True


@functools.cache
def claim_stdout() -> Channel:
    """From here on, whatever else prints goes to stderr."""
    sys.stdout.flush()
    channel = Channel(os.dup(1))
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return channel
