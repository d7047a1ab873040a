"""The ways in which one video's row and pages could give a value: whole, as a piece, or through a template."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from xxcrawl.desk.learn.extracts import Extract
from xxcrawl.desk.learn.listed import ListedVideo, Reader
from xxcrawl.desk.learn.substrings import Span, spans_in
from xxcrawl.learn.visits import Way, slot_of
from xxcrawl.parse.words import comparable
from xxcrawl.plan.templates import fill
from xxcrawl.text import one_line

_KINDS = {'"': "'`´‘’‚“”„«»‹›「」『』", "-": "‐‑‒–—―−", ".": "。", ",": "、", "[": "【", "]": "】"}
_ALIKE = {ord(sign): plain for plain, signs in _KINDS.items() for sign in signs}
_CHANGES: dict[str, Callable[[str], str]] = {
    "": str,
    "lower": str.lower,
    "upper": str.upper,
    "quote": lambda text: quote(text, safe=""),
}
_MOST_PARTS = 4
_RIVALS_FOR_A_PART = 3
_MOST_TEMPLATES = 8
_MOST_EXTRACTS = 1500


@dataclass(frozen=True)
class Recipe:
    key: str  # "title", "media" or "cover"
    parts: tuple[Reader, ...]
    template: str = ""  # in which the parts are {title_1}, {title_2} and so on; "" for one part as it is

    @property
    def way(self) -> Way | None:
        """Where its last part is read; None if the row has them all."""
        return next((part.way for part in self.parts if part.way is not None), None)

    def value(self, video: ListedVideo) -> str:
        texts = [video.text(part) for part in self.parts]
        if not all(texts) or (page := video.page_at(self.way)) is None:
            return ""
        text = fill(self.template, dict(zip(self._names, texts, strict=True))) if self.template else texts[0]
        return one_line(text) if self.key == "title" else page.join(text)

    def rules(self, way: Way | None) -> tuple[dict[str, Any], dict[str, Any]]:
        """The rules for the table that reads the value at `way`, and the fields that the row must add for them."""
        part = self.parts[0]
        if not self.parts[1:] and (part.way == way or part.reads_link):
            template = self.template.replace(f"{{{self._names[0]}}}", "{value}")
            return {self.key: part.then({"template": template}).rule if template else part.rule}, {}
        named = dict(zip(self._names, self.parts, strict=True))
        here = {name: part.rule for name, part in named.items() if part.way == way}
        in_row = {name: part.rule for name, part in named.items() if name not in here}
        return {**({"fields": here} if here else {}), self.key: self.template or f"{{{self._names[0]}}}"}, in_row

    @property
    def _names(self) -> list[str]:
        return [f"{self.key}_{n}" for n, _ in enumerate(self.parts, 1)]


def is_example(key: str, value: str, example: str) -> bool:
    """A title is the same however it was pasted, and an address however it was signed."""
    if key == "title":
        return _plain(value)[0].strip('"') == _plain(example)[0].strip('"')
    mine, theirs = urlsplit(value), urlsplit(example)
    names_its_file = "." in theirs.path.rpartition("/")[2] and not theirs.path.endswith((".php", ".aspx", ".ashx"))
    is_same_path = bool(value) and unquote(mine.path) == unquote(theirs.path)
    return is_same_path and (names_its_file or mine.query == theirs.query)


def found_in(video: ListedVideo, way: Way | None, key: str, example: str) -> Iterator[Recipe]:
    """Whole values first."""
    page = video.page_at(way)
    extracts = list(video.extracts(way))
    if key == "title":
        hits = [(extract, span) for extract in extracts if (span := _span_of(example, extract.text))]
        hits.sort(key=lambda hit: (len(hit[0].text) - hit[1][1] + hit[1][0], bool(hit[0].name)))
    else:
        hits = [(s, (0, len(s.text))) for s in extracts if page and is_example(key, page.join(s.text), example)]
    for extract, span in hits[:8]:
        yield from (Recipe(key, (reader,)) for reader in islice(video.readers_of(extract, way, span), 12))


def templates_for(
    video: ListedVideo, siblings: Sequence[ListedVideo], way: Way | None, key: str, example: str
) -> Iterator[Recipe]:
    """The example with the video's own values taken out, longest first. What its siblings share stays as it is."""
    example = one_line(example)
    known = [(extract, where) for where in (None, *[way] * (way is not None)) for extract in video.extracts(where)]
    for target in dict.fromkeys((example.partition("?")[0] if key != "title" else example, example)):
        parts = _parts_of(target, video, siblings, known[:_MOST_EXTRACTS])
        for chosen in islice(_choices(parts, target), _MOST_TEMPLATES):
            template = target
            for n, (text, _) in enumerate(chosen, 1):
                template = _marked(template, text, chr(n))
            if key != "title" or 2 * len(comparable(template)) < len(comparable(target)):
                names = {n: f"{{{key}_{n}}}" for n, _ in enumerate(chosen, 1)}
                yield Recipe(key, tuple(reader for _, reader in chosen), template.translate(names))


_Part = tuple[str, Reader]  # the text that it stands for in the example


def _parts_of(
    target: str, video: ListedVideo, siblings: Sequence[ListedVideo], extracts: Sequence[tuple[Extract, Way | None]]
) -> list[_Part]:
    ways = {slot_of(way): way for _, way in extracts}.values()
    shared = {extract.text for other in siblings[:1] for way in ways for extract in other.extracts(way)}
    hits: dict[str, list[tuple[Extract, Way | None, Span, str]]] = {}
    for extract, way in (entry for entry in extracts if entry[0].text not in shared):
        for span in spans_in(extract.text):
            forms = {change(extract.text[slice(*span)]): name for name, change in reversed(_CHANGES.items())}
            for text, name in forms.items():
                if text in target and _marked(target, text, "\0") != target:
                    hits.setdefault(text, []).append((extract, way, span, name))
    parts = []
    for text in sorted(hits, key=len, reverse=True)[:40]:
        readers = (
            reader.then(name) if name else reader
            for extract, way, span, name in hits[text][:3]
            for reader in islice(video.readers_of(extract, way, span), 12)
        )
        merits = [(reader, [other.text(reader) for other in siblings]) for reader in readers]
        merits = [(reader, theirs) for reader, theirs in merits if set(theirs) - {"", text}]
        if merits:
            parts.append((text, max(merits, key=lambda merit: sum(map(bool, merit[1])))[0]))
    return parts


def _choices(parts: Sequence[_Part], rest: str, chosen: tuple[_Part, ...] = ()) -> Iterator[tuple[_Part, ...]]:
    """Fewer parts come before more, since a short value may stand in the example by chance."""
    fitting = [part for part in parts if _marked(rest, part[0], "\0") != rest] if len(chosen) < _MOST_PARTS else []
    for part in fitting[: 1 if chosen else _RIVALS_FOR_A_PART]:
        yield (*chosen, part)
        yield from _choices(parts, _marked(rest, part[0], "\0"), (*chosen, part))


def _marked(text: str, piece: str, mark: str) -> str:
    """`text` with a mark wherever it has `piece`, except inside a longer number or word, or as a part of its host."""
    host_end = text.find("/", text.find("//") + 2) if "://" in text else 0
    start = text.find(piece)
    while start >= 0:
        end = start + len(piece)
        is_in_host = end <= host_end and (piece.isdigit() or len(piece) < 3)
        if not (is_in_host or _joins(text[start - 1 : start], piece[0]) or _joins(piece[-1], text[end : end + 1])):
            text = text[:start] + mark + text[end:]
        start = text.find(piece, start + 1)
    return text


def _joins(one: str, other: str) -> bool:
    """Whether two letters belong to one number or word. Chinese has no spaces, so its words may end anywhere."""
    return (one + other).isascii() and ((one.isdigit() and other.isdigit()) or (one.isalpha() and other.isalpha()))


def _span_of(title: str, text: str) -> Span | None:
    plain, places = _plain(text)
    wanted = _plain(title)[0]
    for form in filter(None, (wanted, wanted.strip('"'))):
        if (start := plain.find(form)) >= 0:
            first, end = places[start], places[start + len(form) - 1] + 1
            is_in_a_word = any(_joins(text[edge - 1 : edge], text[edge : edge + 1]) for edge in (first, end))
            return None if is_in_a_word else (first, end)
    return (0, len(text)) if comparable(wanted) and comparable(plain) == comparable(wanted) else None


def _plain(text: str) -> tuple[str, list[int]]:
    """Without the spaces, widths and kinds of quotation mark that pasting changes; and where each letter stood."""
    letters = [
        (letter, place)
        for place, written in enumerate(text)
        for letter in unicodedata.normalize("NFKD", written.translate(_ALIKE)).translate(_ALIKE).casefold()
        if not letter.isspace() and unicodedata.category(letter) != "Cf"
    ]
    return "".join(letter for letter, _ in letters), [place for _, place in letters]
