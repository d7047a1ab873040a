"""Keeps what imports compile anew at each start, as Python keeps bytecode: patterns, and the methods of dataclasses.

They take a third of the time of the imports. Each entry is found by its source, so none can be stale.
"""

from __future__ import annotations

import binascii
import contextlib
import dataclasses
import marshal
import re
import sys
import threading
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any


class _Thread(threading.local):
    depth = 0  # of imports
    # Only a module's first import counts. Other patterns may come from a site, or differ each time, without end.
    is_keeping = False
    program: tuple[Any, ...] = ()  # the last that `re` has built


class Precompiled:
    def __init__(self, folder: str) -> None:
        self._path = Path(folder, f"precompiled.{sys.implementation.cache_tag}")
        self._entries = self._read()
        self._written = len(self._entries)
        self._thread = _Thread()

    def install(self) -> None:
        """Where `re` is not built as in CPython 3.10 to 3.13, patterns are compiled as usual."""
        self._watch_imports()
        vars(dataclasses)["exec"] = self._exec
        compiler = getattr(re, "_compiler", None) or getattr(re, "sre_compile", None)
        if compiler and hasattr(compiler, "compile") and hasattr(compiler, "_sre"):
            self._keep_patterns(compiler)

    def _watch_imports(self) -> None:
        exec_module, thread = SourceFileLoader.exec_module, self._thread

        def watched(loader: SourceFileLoader, module: ModuleType) -> None:
            key, outer = ("module", loader.name), (thread.depth, thread.is_keeping)
            thread.depth, thread.is_keeping = thread.depth + 1, key not in self._entries
            try:
                exec_module(loader, module)
            finally:
                thread.depth, thread.is_keeping = outer
            self._entries[key] = b""
            if not thread.depth and len(self._entries) > self._written:
                self._write()

        SourceFileLoader.exec_module = watched  # type: ignore[method-assign, assignment]

    def _keep_patterns(self, compiler: Any) -> None:
        translate, build, thread = compiler.compile, compiler._sre.compile, self._thread

        def built(*program: Any) -> Any:
            thread.program = program
            return build(*program)

        def compiled(pattern: Any, flags: int = 0) -> Any:
            if program := self._entries.get((pattern, flags)):
                return build(pattern, *marshal.loads(program))
            result = translate(pattern, flags)
            if thread.is_keeping and type(pattern) in (str, bytes):
                self._entries[pattern, int(flags)] = marshal.dumps(tuple(map(_plain, thread.program[1:])))
            return result

        compiler.compile, compiler._sre.compile = compiled, built

    def _exec(self, source: str, *scopes: Any) -> None:
        kept = self._entries.get(source)
        code = marshal.loads(kept) if kept else compile(source, "<string>", "exec", dont_inherit=True)
        if self._thread.is_keeping and not kept:
            self._entries[source] = marshal.dumps(code)
        exec(code, *scopes)

    def _read(self) -> dict[object, bytes]:
        with contextlib.suppress(OSError), self._path.open("rb") as file:
            seal, data = file.read(4), file.read()
            if seal == _seal(data):
                return dict(marshal.loads(data))
        return {}

    def _write(self) -> None:
        """A file that a full disk or a second writer spoils has the wrong seal, and the next run writes it again."""
        self._written = len(self._entries)
        with contextlib.suppress(OSError, ValueError):
            data = marshal.dumps(self._entries.copy())
            self._path.write_bytes(_seal(data) + data)


def _seal(data: bytes) -> bytes:
    """Another build of Python has another."""
    return binascii.crc32(data, binascii.crc32(sys.version.encode())).to_bytes(4, "big")


def _plain(part: Any) -> Any:
    """marshal takes no subclass of int, as flags and operations are."""
    if isinstance(part, list):
        return list(map(int, part))
    return int(part) if isinstance(part, int) else part
