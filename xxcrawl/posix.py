"""Every POSIX-only call. Import this module only where `os.name == "posix"`."""

from __future__ import annotations

import fcntl
import os
import select
import stat
import sys
import termios
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # glibc's names for `mallopt`


def return_large_blocks_at_once() -> None:
    """glibc otherwise keeps a freed page's memory in the heap of the thread that fetched it, once for each thread."""
    with suppress(ImportError, AttributeError):  # a minimal Python has no ctypes, and macOS no mallopt
        import ctypes

        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        mallopt(_M_TRIM_THRESHOLD, 4 << 20)


class Pipe:
    """What the writer of a pipe can learn about its reader."""

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._faults = select.poll()
        self._faults.register(fd, select.POLLERR | select.POLLHUP)

    @classmethod
    def behind(cls, fd: int) -> Pipe | None:
        return cls(fd) if stat.S_ISFIFO(os.fstat(fd).st_mode) else None

    def unread_bytes(self) -> int:
        return int.from_bytes(fcntl.ioctl(self._fd, termios.FIONREAD, bytes(4)), sys.byteorder)

    def reader_is_gone(self) -> bool:
        return bool(self._faults.poll(0))
