"""The host's side of crawler.v3: one command, then one answer."""

from __future__ import annotations

import contextlib
import itertools
import json
import time
from collections.abc import Iterator
from pathlib import Path

from xxcrawl.desk.host.answers import ENVELOPE, Failure, Page, fields_of, read_failure, read_item, read_page
from xxcrawl.desk.host.findings import BreachError, quoted
from xxcrawl.desk.host.job import Job, Workspace, from_now
from xxcrawl.desk.host.lines import parse_line
from xxcrawl.desk.host.model import Item, Json, Run
from xxcrawl.desk.host.process import OutputLimitError
from xxcrawl.desk.host.script import Script
from xxcrawl.language import tr

_ANSWERS, _STOP = "v3: answers", "v3: stop"


class Dialogue:
    """A context manager around a running v3 script. Its commands raise BreachError, since every breach is fatal.

    `run.events` holds the answers so far. `run.stderr` and `run.exit_code` are set when the block is left.
    """

    def __init__(self, script: Script, folder: Path, job: Job) -> None:
        self.run = Run()
        self._limits = job.limits
        self._request_ids = (f"request-{number}" for number in itertools.count(1))
        self._process = Workspace(script, folder, job).start()

    def __enter__(self) -> Dialogue:
        return self

    def __exit__(self, *_: object) -> None:
        self.run.exit_code = self._process.close()
        self.run.stderr = self._process.stderr

    def discover(self, cursor: str | None = None, limit: int = 24) -> Page | Failure:
        answer = self._ask({"type": "discover", "cursor": cursor, "limit": limit}, ("page", "error"))
        return read_page(answer, limit) if answer["type"] == "page" else read_failure(answer, ("source",))

    def resolve(self, candidate: Json) -> Item | Failure:
        answer = self._ask({"type": "resolve", "candidate": candidate}, ("item", "error"))
        return read_item(answer, candidate) if answer["type"] == "item" else read_failure(answer, ("item", "source"))

    def stop(self, reason: str = "completed") -> None:
        seconds = self._limits.exit_after_stop
        deadline = time.monotonic() + seconds
        with _within_limits(_STOP, tr("The script was still running {seconds:g} s after `stop`.", seconds=seconds)):
            answer = self._exchange({"type": "stop", "reason": reason}, ("stopped",), seconds)
            fields_of(answer, "`stopped`", _STOP, ENVELOPE)
            if self._process.next_line(deadline) is not None:
                raise BreachError(_STOP, tr("The script went on printing after `stopped`."))
            if exit_code := self._process.wait(deadline):
                raise BreachError(
                    _STOP, tr("After `stop` the script's exit code was {exit_code}, not 0.", exit_code=exit_code)
                )

    def _ask(self, command: Json, kinds: tuple[str, ...]) -> Json:
        seconds = self._limits.command
        with _within_limits(
            "v3: deadlines",
            tr("`{command}` got no answer within {seconds:g} s.", command=command["type"], seconds=seconds),
        ):
            return self._exchange(command, kinds, seconds)

    def _exchange(self, command: Json, kinds: tuple[str, ...], seconds: float) -> Json:
        deadline, request_id, name = time.monotonic() + seconds, next(self._request_ids), command["type"]
        deadline_at = f"{from_now(seconds):%Y-%m-%dT%H:%M:%S.%f}001Z"  # the host writes up to nine decimals
        self._process.send(json.dumps(command | {"request_id": request_id, "deadline_at": deadline_at}).encode())
        while (line := self._process.next_line(deadline)) is not None:
            answer = parse_line(line, _ANSWERS, unique_keys=True)
            self.run.record(answer)
            if answer.get("request_id") != request_id:
                raise BreachError(
                    _ANSWERS,
                    tr(
                        "The answer to `{name}` has the request_id {quoted}, not {expected}. Each command "
                        "gets exactly one final answer.",
                        name=name,
                        quoted=quoted(answer.get("request_id")),
                        expected=quoted(request_id),
                    ),
                )
            if answer.get("type") in kinds:
                return answer
            if answer.get("type") != "heartbeat":
                expected = tr(" or ").join(kinds)
                raise BreachError(
                    _ANSWERS,
                    tr(
                        "`{name}` was answered with {quoted}, not {expected}.",
                        name=name,
                        quoted=quoted(answer.get("type")),
                        expected=expected,
                    ),
                )
            fields_of(answer, tr("A heartbeat"), _ANSWERS, ENVELOPE)
        exit_code = self._process.wait(deadline)
        raise BreachError(
            _ANSWERS,
            tr(
                "The script ended with exit code {exit_code} and no answer to `{name}`.", exit_code=exit_code, name=name
            ),
        )


@contextlib.contextmanager
def _within_limits(timeout_clause: str, timeout_message: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise BreachError(timeout_clause, timeout_message) from None
    except OutputLimitError as error:
        raise BreachError("v3: limits", str(error)) from None
