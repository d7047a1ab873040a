"""Every POSIX-only call. Import this module only where `os.name == "posix"`."""

from __future__ import annotations

import fcntl
import os
import select
import stat
import sys
import termios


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
