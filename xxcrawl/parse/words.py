"""Names and texts, taken apart so that they can be compared."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile

from xxcrawl import hints
from xxcrawl.hints import Doubt

MAX_NAME_LENGTH = 200
_WORD = re.compile(r"(?i:m3u8|mp[34]|h26[45]|vp[89])|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
# Hashes and generated class names, which can spell "ad" by chance.
_GENERATED = re.compile(
    r"(?<![A-Za-z0-9])[A-Za-z]{0,4}[0-9]+[A-Za-z][A-Za-z0-9]*|\b[a-f]+[0-9]{2,}\b|\b[a-z][A-Z][A-Za-z]{3,5}\b"
    r"|\b[a-z]{2}(?:[A-Z][a-z]){2,}\b"
)


def words_in(name: str) -> tuple[str, ...]:
    """The words of `videoUrl`, `video_url` or `jwplayer`, in lower case."""
    return _words_in(name[-MAX_NAME_LENGTH:])


@lru_cache(maxsize=4096)
def _words_in(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name.replace("player", " player")))


@lru_cache(maxsize=4096)
def chosen_words(name: str) -> tuple[str, ...]:
    """The words by which a key or a class says what a thing is. `css-1ad3f` and `no-ads` have none that count."""
    words = words_in(_GENERATED.sub(" ", name[-MAX_NAME_LENGTH:]))
    return words if hints.NOT_THE_THING.isdisjoint(words) and not name.startswith("__") else ()


def doubt_in(name: str) -> Doubt | None:
    return next((hints.DOUBT_IN_NAME[word] for word in chosen_words(name) if word in hints.DOUBT_IN_NAME), None)


def comparable(text: str) -> str:
    """`text` without the case, spaces and punctuation in which two statements of one title differ."""
    return "".join(filter(str.isalnum, text[: 2 * MAX_NAME_LENGTH].casefold()))


def common_start(texts: Iterable[Sequence[str]]) -> list[str]:
    """The letters, or the words, with which they all start."""
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))]
