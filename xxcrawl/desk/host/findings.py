"""What a script did wrong, in words that are safe to show and to paste into a bug report."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

from xxcrawl.errors import XxcrawlError
from xxcrawl.language import tr
from xxcrawl.text import loggable, shorten

_LOG_LINES = 12
_LONGEST_TEXT_READ = 16384
_LABELLED_SECRET = re.compile(
    r"""((?:cookies?|authorization|passw(?:or)?d|secret|token|api[-_]?key)\\?["']?\s*[:=]).*""", re.IGNORECASE
)
_QUERY_OF_A_BARE_PATH = re.compile(r"(?<!\S)((?:(?!://)[^\s?])*)\?[\w%.-]+=\S*")


@dataclass(frozen=True)
class Finding:
    clause: str
    message: str

    def __str__(self) -> str:
        return f"{self.message} [{self.clause}]"


class BreachError(XxcrawlError):
    """A breach that ends the reading of a line, or of a whole run."""

    def __init__(self, clause: str, message: str) -> None:
        self.finding = Finding(clause, message)
        super().__init__(str(self.finding))


@dataclass(kw_only=True)
class Findings:
    """A breach breaks a rule of the protocol or the host. A warning breaks none, but is likely to cause trouble."""

    breaches: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)

    def breach(self, clause: str, message: str) -> None:
        if (finding := Finding(clause, message)) not in self.breaches:
            self.breaches.append(finding)

    def warn(self, clause: str, message: str) -> None:
        if (finding := Finding(clause, message)) not in self.warnings:
            self.warnings.append(finding)


def safe(text: str, width: int = 200) -> str:
    """A script's own text on one line, without control characters, cookies, passwords or signed queries."""
    line = loggable(text[:_LONGEST_TEXT_READ].replace("\\/", "/"))
    line = _QUERY_OF_A_BARE_PATH.sub(r"\1?…", line)
    return shorten(_LABELLED_SECRET.sub(r"\1 …", line), width)


def quoted(value: object) -> str:
    """A value that a script wrote, as it goes inside a sentence."""
    if isinstance(value, bytes):
        value = value[:_LONGEST_TEXT_READ].decode("utf-8", "replace")
    if isinstance(value, str):
        return f"“{safe(value, 80)}”"
    if isinstance(value, dict | list):  # these may hold headers, whose values are never shown
        return tr("an object") if isinstance(value, dict) else tr("a list")
    return shorten(json.dumps(value), 80)


def last_lines(stderr: str) -> list[str]:
    return [safe(line, 300) for line in stderr.strip().splitlines()[-_LOG_LINES:]]
