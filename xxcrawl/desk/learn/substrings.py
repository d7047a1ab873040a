"""The pieces of a text, and the regexes that would cut the same piece from its siblings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

Span = tuple[int, int]

_TOKEN = re.compile(r"[^\W_]+")
_RUN = re.compile(r"\d+|[^\W\d_]+")
_MOST_TOKENS = 30
_BEFORE = re.compile(r"([^\W_]{0,20})([\W_]{0,6})$")
_AFTER = re.compile(r"([\W_]{0,6})([^\W_]{0,20})")
_LONGEST_LITERAL = 80


def spans_in(text: str) -> Iterator[Span]:
    """The whole, each run of its words, and the number in a word such as `post12`."""
    tokens = [token.span() for token in _TOKEN.finditer(text)][:_MOST_TOKENS]
    runs = ((start, end) for n, (start, _) in enumerate(tokens) for _, end in tokens[n:])
    parts = (
        span
        for start, end in tokens
        if len(inner := [run.span() for run in _RUN.finditer(text, start, end)]) == 2
        for span in inner
    )
    tails = ((start, len(text)) for start in (*(start for start, _ in tokens), text.find("/", text.find("//") + 2)))
    yield from dict.fromkeys(span for span in ((0, len(text)), *runs, *parts, *tails) if span[0] >= 0)


def regexes_for(text: str, span: Span) -> list[str]:
    """Those that cut this span from this text, the most exact first."""
    before, piece, after = text[: span[0]], text[span[0] : span[1]], text[span[1] :]
    regexes = (
        f"{left}({body}){right}" for left, right, body in product(_lefts(before), _rights(after), _bodies(piece))
    )
    return [regex for regex in dict.fromkeys(regexes) if (found := re.search(regex, text)) and found.span(1) == span]


def _lefts(before: str) -> Iterator[str]:
    if not before:
        yield "^"
        return
    word, marks = found.groups() if (found := _BEFORE.search(before[-26:])) else ("", "")
    if len(before) <= _LONGEST_LITERAL and "//" not in before and " " in before:
        yield f"^{_literal(before)}"
    yield _literal(word + marks)
    if marks:
        mark = _literal(marks[-1])
        yield _literal(marks)
        yield f"^(?:[^{mark}]*{mark}){{{before.count(marks[-1])}}}"


def _rights(after: str) -> Iterator[str]:
    if not after:
        yield "$"
        return
    marks, word = found.groups() if (found := _AFTER.match(after)) else ("", "")
    if len(after) <= _LONGEST_LITERAL:
        yield f"{_literal(after)}$"
    yield _literal(marks + word)
    if marks:
        yield f"{_literal(marks)}[^{_literal(marks.strip()[:1] or ' ')}]*$"
        yield _literal(marks)


def _bodies(piece: str) -> Iterator[str]:
    if piece.isdecimal():
        yield r"\d+"
    if " " not in piece:
        yield r"[^/?&#\s]+"
    yield from (".+?", ".+")


def _literal(text: str) -> str:
    """Its numbers are left open, since they are often dates or counts."""
    escaped = re.sub(r"[\\.^$*+?{}\[\]|()]", lambda mark: f"\\{mark[0]}", text)
    return re.sub(r"\d+", lambda _: r"\d+", re.sub(r"\s+", lambda _: r"\s+", escaped)) if text[1:] else escaped
