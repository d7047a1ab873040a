"""A running script. No wait on it is unbounded, and no flood from it can fill the memory."""

from __future__ import annotations

import contextlib
import io
import queue
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

import psutil

from xxcrawl.errors import UsageError
from xxcrawl.language import tr

MIB = 1024 * 1024
LONGEST_LINE = MIB
MOST_STDOUT = 64 * MIB
MOST_STDERR_KEPT = MIB
_POLL_SECONDS = 0.1
_DRAIN_SECONDS = 1


class OutputLimitError(Exception):
    """The script wrote more than the host reads."""


class ScriptProcess:
    """Threads serve its pipes, because Windows can't poll them. `folder` must be this process's alone."""

    def __init__(
        self, command: Sequence[str], folder: Path, environment: Mapping[str, str], *, takes_commands: bool
    ) -> None:
        try:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.PIPE if takes_commands else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # the host has no terminal to offer; Windows ignores this
            )
        except OSError as error:
            raise UsageError(
                tr("Can't start {command}: {strerror}.", command=command[0], strerror=error.strerror)
            ) from error
        self._folder = folder
        self._lines: deque[bytes] = deque()
        self._unfinished_line = b""
        self._stdout: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._stdout_size = 0
        self._stdout_ended = False
        self._stderr = bytearray()
        self._commands: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        _in_background(self._read_stdout, self._process.stdout)
        self._stderr_reader = _in_background(self._read_stderr, self._process.stderr)
        if takes_commands:
            _in_background(self._write_commands, self._process.stdin)

    @property
    def stderr(self) -> str:
        """The end of what the script has logged."""
        return bytes(self._stderr).decode("utf-8", "replace")

    def send(self, line: bytes) -> None:
        self._commands.put(line + b"\n")

    def next_line(self, deadline: float) -> bytes | None:
        """The next line of stdout, or None at its end. Raises TimeoutError at `deadline`, a monotonic time."""
        while not self._lines:
            if self._stdout_ended:
                return None
            self._take(self._next_chunk(deadline))
        line = self._lines.popleft()
        if len(line) > LONGEST_LINE:
            raise OutputLimitError(tr("A line of output is longer than 1 MiB."))
        return line

    def wait(self, deadline: float) -> int:
        """The exit code. Raises TimeoutError at `deadline`."""
        try:
            return self._process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            raise TimeoutError from None

    def close(self) -> int | None:
        """Ends the script and all that it started. Gives its exit code, or None if it was still running."""
        exit_code = self._process.poll()
        self._kill_tree()
        self._process.wait()
        self._commands.put(b"")
        self._stderr_reader.join(_DRAIN_SECONDS)
        return exit_code

    def _next_chunk(self, deadline: float) -> bytes:
        while (left := deadline - time.monotonic()) > 0:
            with contextlib.suppress(queue.Empty):
                return self._stdout.get(timeout=min(left, _POLL_SECONDS))
            if self._process.poll() is not None:  # something that it started still holds stdout open
                self._kill_tree()
                with contextlib.suppress(queue.Empty):
                    return self._stdout.get(timeout=_DRAIN_SECONDS)
                return b""
        raise TimeoutError

    def _take(self, chunk: bytes) -> None:
        self._stdout_size += len(chunk)
        if self._stdout_size > MOST_STDOUT:
            raise OutputLimitError(tr("The script wrote more than 64 MiB of output."))
        self._stdout_ended = not chunk
        *lines, self._unfinished_line = (self._unfinished_line + chunk).split(b"\n")
        self._lines.extend(lines)
        if self._unfinished_line and (self._stdout_ended or len(self._unfinished_line) > LONGEST_LINE):
            self._lines.append(self._unfinished_line)

    def _read_stdout(self, pipe: io.BufferedReader) -> None:
        size = 0
        while size <= MOST_STDOUT and (chunk := pipe.read1(65536)):
            size += len(chunk)
            self._stdout.put(chunk)
        self._stdout.put(b"")

    def _read_stderr(self, pipe: io.BufferedReader) -> None:
        while chunk := pipe.read1(65536):
            self._stderr += chunk
            if len(self._stderr) > MOST_STDERR_KEPT:
                # Whole lines go, so that a secret is never parted from the label that hides it.
                cut = self._stderr.find(b"\n", -MOST_STDERR_KEPT)
                del self._stderr[: cut + 1 if cut >= 0 else -MOST_STDERR_KEPT]

    def _write_commands(self, pipe: io.BufferedWriter) -> None:
        while command := self._commands.get():
            pipe.write(command)
            pipe.flush()

    def _kill_tree(self) -> None:
        started = list(self._started_processes())
        self._process.kill()
        for process in started:
            with contextlib.suppress(psutil.Error):
                process.kill()

    def _started_processes(self) -> Iterator[psutil.Process]:
        if self._process.poll() is None:
            with contextlib.suppress(psutil.Error):
                yield from psutil.Process(self._process.pid).children(recursive=True)
        # A process whose parent has exited is nobody's child, but it still works in the script's folder.
        for process in psutil.process_iter(["cwd"]):
            if process.info["cwd"] == str(self._folder):
                yield process


def _in_background(serve: Callable[..., None], pipe: IO[bytes] | None) -> threading.Thread:
    def serve_and_close() -> None:
        assert pipe is not None
        with contextlib.suppress(OSError), pipe:
            serve(pipe)

    thread = threading.Thread(target=serve_and_close, daemon=True)
    thread.start()
    return thread
