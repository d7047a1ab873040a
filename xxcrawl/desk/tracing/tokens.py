"""Whether a text looks like a key, and where a value stands in a longer text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from xxcrawl.parse.address import words_of


def is_token(text: str) -> bool:
    """Whether it looks made by a machine, and is no words or small number."""
    parts = re.split(r"[\W_]+", text)
    return any(
        len(part) >= 6 and (len(re.findall(r"\d+|\D+", part)) > 2 or re.search(r"\d{5}", part) or _is_jumble(part))
        for part in parts
    )


def _is_jumble(word: str) -> bool:
    humps = words_of(word)
    return word.isascii() and len(humps) > 3 and len(word) < 3 * len(humps)


def spans_of(value: str, text: str) -> Iterator[tuple[int, int]]:
    """Where `value` stands in `text`, and is not the middle of a word or a number."""
    start = text.find(value)
    while start >= 0:
        end = start + len(value)
        if not (_joins(text[start - 1 : start], value[0]) or _joins(text[end : end + 1], value[-1])):
            yield start, end
        start = text.find(value, start + 1)


def _joins(letter: str, other: str) -> bool:
    return letter.isalnum() and other.isalnum()
