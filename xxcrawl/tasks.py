"""Work that runs beside the event loop's own, and may be abandoned."""

from __future__ import annotations

import asyncio
import contextlib
import queue
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    """One thread for many tasks, in turn. Each thread has a heap of its own, which stays as large as it once was."""

    def __init__(self) -> None:
        self._tasks: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def put(self, task: Callable[[], None]) -> None:
        self._tasks.put(task)
        if self._thread.ident is None:
            self._thread.start()

    def _serve(self) -> None:
        while True:
            self._tasks.get()()


_idle_workers: list[Worker] = []  # starting a thread costs about as much as a short request


def in_thread(work: Callable[[], T], worker: Worker | None = None) -> asyncio.Future[T]:
    """Like `asyncio.to_thread`, whose workers are joined at exit: one stuck connect or read would hang it."""
    loop = asyncio.get_running_loop()
    future: asyncio.Future[T] = loop.create_future()

    def settle(setter: Callable[[Any], None], outcome: object) -> None:
        if not future.done():
            setter(outcome)

    try:
        chosen = worker or _idle_workers.pop()
    except IndexError:
        chosen = Worker()

    def run() -> None:
        outcome: tuple[Callable[[Any], None], object]
        try:
            outcome = future.set_result, work()
        except Exception as error:
            outcome = future.set_exception, error
        if not worker:
            _idle_workers.append(chosen)
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(settle, *outcome)

    chosen.put(run)
    return future


def detached(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """A task whose outcome may never be asked for. asyncio would log its fault with a traceback."""
    task = asyncio.ensure_future(work)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task


async def first_of(*futures: asyncio.Future[Any], timeout: float | None = None) -> None:
    await asyncio.wait(futures, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
