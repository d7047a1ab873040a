"""What cards say of their videos. The cards of a group are read together, as the columns of a table.

A text that every card repeats is a series' name or a button, and no title.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.parse.address import address_of, words_of
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import running_time
from xxcrawl.parse.elements import HEADINGS, own_text, select, simple_selector
from xxcrawl.parse.filekinds import is_image_url, is_media_url
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Rule, one_of, run, then
from xxcrawl.plan.steps import text_of
from xxcrawl.read.ids import id_for_link
from xxcrawl.read.links import is_address
from xxcrawl.read.pictures import MAX_CARD_ELEMENTS, is_picture
from xxcrawl.read.video import is_cut, without_dots
from xxcrawl.text import one_line

SAMPLE_ROWS = 24
_OTHER_TEXTS = 4
_TITLE_AND_CLOCK = r"^(.*?\S)[\s|(\[–-]+\d{1,3}:[0-5]\d(?::[0-5]\d)?[)\]]?$"
_CLOCK_AT_END = r"\s[(\[]?(\d{1,3}:[0-5]\d(?::[0-5]\d)?)[)\]]?$"
_TELLING_WORDS = hints.TITLE | hints.SUBTITLE | hints.NOT_TITLE
_NO_TEXTS = frozenset(("class", "id", "style", "href", "src", "srcset", "rel", "target", "type", "role", "sizes"))


@dataclass(eq=False)
class Column:
    rule: Rule
    weight: float  # by its place and its names
    words: frozenset[str] = frozenset()  # of its names
    is_unnamed: bool = False  # an attribute that counts only for reading like a text
    texts: dict[int, str] = field(default_factory=dict)  # by the row

    def share(self, question: Any) -> float:
        return sum(bool(question(text)) for text in self.texts.values()) / len(self.texts)


def card_columns(rows: list[Any], anchor_rules: Mapping[str, Any], page: Page) -> dict[str, Any]:
    rows = [row for row in rows if isinstance(row, HtmlElement)]
    rows = rows[:: max(len(rows) // SAMPLE_ROWS, 1)]
    anchor_rule = anchor_rules.get("link") or anchor_rules.get("media")
    links = [page.join(next(map(text_of, run(anchor_rule, row, page)), "")) if anchor_rule else "" for row in rows]
    columns: dict[str, Column] = {}
    for number, (row, link) in enumerate(zip(rows, links, strict=True)):
        for column, text in _texts_in(row, link, page) if link or not anchor_rule else ():
            columns.setdefault(json.dumps(column.rule), column).texts[number] = text
    cover: Rule = {"xpath": ".", "then": "pictures"}
    if "media" in anchor_rules and "link" not in anchor_rules:
        cover = [then(anchor_rules["media"], "namesake"), cover]
    usable = [column for column in columns.values() if not column.is_unnamed or 2 * len(column.texts) > len(rows)]
    return {**text_rules(usable, links), "cover": cover}


def text_rules(columns: list[Column], links: list[str]) -> dict[str, Any]:
    """The title, its runners-up, and the other facts. `links` has each row's link or file."""
    rules: dict[str, Any] = {}
    titles = _titles(columns, links)
    if titles:
        wanted: list[Column] = []
        missing = set(range(len(links)))
        for column in titles[:6]:
            if not wanted or not missing.isdisjoint(column.texts):
                wanted.append(column)
                missing -= column.texts.keys()
        rules["title"] = one_of([column.rule for column in wanted[:3]])
        varying = (column for column in titles[1:] if len(set(column.texts.values())) > (len(column.texts) > 1))
        if others := [column.rule for column in varying if column.texts != titles[0].texts][:_OTHER_TEXTS]:
            rules["texts"] = others
    lengths = (c for c in columns if c.weight < 5 and "date" not in c.words and c.share(running_time) > 0.5)
    if length := max(lengths, key=lambda c: (not hints.DURATION.isdisjoint(c.words), len(c.texts)), default=None):
        rules["duration"] = then(length.rule, "running_time")
    elif titles and len(titles[0].texts) > 1 and titles[0].share(re.compile(_TITLE_AND_CLOCK).match) == 1:
        rules["title"] = then(titles[0].rule, "text", {"regex": _TITLE_AND_CLOCK})
        rules["duration"] = then(titles[0].rule, "text", {"regex": _CLOCK_AT_END})
    dates = (column for column in columns if "date" in column.words and column.share(parse_date) > 0.5)
    authors = (c for c in columns if not hints.AUTHOR.isdisjoint(c.words) and c.share(lambda text: len(text) <= 80))
    return rules | {
        name: column.rule for name, found in (("date", dates), ("author", authors)) for column in islice(found, 1)
    }


def _titles(columns: list[Column], links: list[str]) -> list[Column]:
    """Likeliest first."""
    slugs = [{word for part in address_of(link).segments[-2:] for word in words_of(part)} for link in links]
    echoes = Counter((row, text) for column in columns for row, text in column.texts.items())
    rows = len({row for row, _ in echoes})

    def merit(row: int, text: str) -> float:
        words = words_of(text)
        in_slug = sum(word in slugs[row] for word in words) / max(len(words), 2) * (not _is_key(text))
        return merit_as_title(text) + 1.5 * (echoes[row, text] > 1) + 2.5 * in_slug

    def score(column: Column) -> float:
        texts = column.texts.values()
        sameness = (len(texts) - len(set(texts))) / max(len(texts) - 1, 1)
        wordings = {words_of(text) for text in texts}
        is_counter = len(texts) > 2 and len(wordings) == 1  # "37 views", "Episode 2"
        is_named_otherwise = column.weight < 0 and sameness < 1
        mean = sum(merit(*cell) for cell in column.texts.items()) / len(texts)
        is_file_name = column.share(is_media_url) > 0.5
        is_in_link = all(_is_key(text) and text in links[row] for row, text in column.texts.items())
        return (
            column.weight
            + mean
            - 6 * sameness**2
            - sameness
            - is_counter * (2 + 3 * column.share(lambda text: text[0].isdigit()) + 5 * is_named_otherwise)
            - 3 * (is_file_name or is_in_link)
            - 4 * (1 - len(texts) / rows)
        )

    titles = sorted(
        (c for c in columns if c.share(is_no_title) <= 0.5 or (c.weight >= 5 and len(set(c.texts.values())) > 1)),
        key=lambda c: -score(c),
    )
    better = [column for column in titles[1:] if _completes(column, titles[0]) or _is_padded_in(column, titles[0])]
    return [*better[:1], *(column for column in titles if column not in better[:1])]


def merit_as_title(text: str) -> float:
    """By the text alone: prose and keys are poor titles."""
    return min(len(text.encode()), 20) / 40 - 3 * is_prose(text) - _is_key(text)


def is_prose(text: str) -> bool:
    words = words_of(text)
    is_repetitive = len(words) > 5 and 2 * len(set(words)) <= len(words)
    return len(text) > 140 or is_repetitive or (len(text) > 50 and text[-1] in ".。" and not is_cut(text))


def _is_key(text: str) -> bool:
    return " " not in text and text.isascii() and not text.istitle()


def is_no_title(text: str) -> bool:
    if "url(" in text or (text[0], text[-1]) == ("<", ">") or ("://" in text and " " not in text):
        return True
    is_details = (not text[0].isalpha() or "|" in text) and running_time(text)
    return bool(
        hints.NO_TITLE_TEXT.fullmatch(text) or is_details or is_image_url(text) or (len(text) < 40 and parse_date(text))
    )


def _completes(column: Column, cut: Column) -> bool:
    """A text may be cut without dots. Then all that are cut have the column's greatest length."""
    differing = {row: text for row, text in cut.texts.items() if column.texts.get(row) != text}
    longest = max(map(len, cut.texts.values()))
    is_clipped = len(differing) < len(cut.texts) > 2 and all(len(text) >= longest - 1 for text in differing.values())
    starts = differing if is_clipped and not any(map(is_cut, differing.values())) else {}
    starts |= {row: without_dots(text) for row, text in cut.texts.items() if is_cut(text)}
    wholes = ((column.texts.get(row, ""), start) for row, start in starts.items())
    return bool(starts) and all(whole.startswith(start) and whole and not is_cut(whole) for whole, start in wholes)


def _is_padded_in(column: Column, label: Column) -> bool:
    """A picture's or a link's label may put the same words around every title: "Poster of …"."""
    if not any(name in str(label.rule) for name in ("::attr(", "@")) or len(label.texts) < 3:
        return False
    frames = {text.replace(column.texts.get(row, "\0"), "{}") for row, text in label.texts.items()}
    return (
        len(frames) == 1 and frames != {"{}"} and len(set(column.texts.values())) > 2 and not column.share(is_no_title)
    )


def _texts_in(row: HtmlElement, link: str, page: Page) -> Iterator[tuple[Column, str]]:
    # For each element: in a heading, in a link (1 the card's own, -1 another), and its nearest telling class words.
    contexts: dict[HtmlElement | None, tuple[bool, int, frozenset[str]]] = {}
    own_id = id_for_link(link)
    of_pictures: set[tuple[str, str]] = set()  # a picture's stand-in repeats its words, and so confirms nothing
    for element in islice(row.iter("*"), MAX_CARD_ELEMENTS):
        in_heading, in_link, words = contexts.get(element.getparent(), (False, 0, frozenset()))
        in_heading = in_heading or element.tag in HEADINGS or element.tag == "dt"
        if element.tag == "a" and (href := element.get("href", "#"))[:1] not in "#j":
            in_link = 1 if id_for_link(page.join_href(href)) == own_id else -1
        if element is not row or not len(element):
            is_only_child = element.getprevious() is None and element.getnext() is None
            words = _telling_words(element) or (words if in_heading or is_only_child else frozenset())
        contexts[element] = in_heading, in_link, words
        is_fallback = next(element.iterancestors("video"), None) is not None
        if not is_fallback and element.tag not in ("script", "style", "title", "video") and (text := own_text(element)):
            stands_out = 3 if in_heading else element.tag in ("b", "strong") and not in_link
            weight = stands_out + (2 if in_link > 0 else 4 * in_link) + weight_of(words)
            yield Column(_rule_for(element, row, "own_text" if len(element) else ""), weight, words), text
        for name, weight in _naming_attributes(element, in_link):
            if not (text := one_line(element.get(name, ""))):
                continue
            if element.tag == "img":
                if (name, text) in of_pictures:
                    continue
                of_pictures.add((name, text))
            rule = _rule_for(element, row, {"xpath": f"@{name}"})
            yield Column(rule, weight, frozenset({"date"} if name == "datetime" else ()), is_unnamed=not weight), text


def _rule_for(element: HtmlElement, row: HtmlElement, step: Rule) -> Rule:
    steps = [step] if step else []
    if element is row:
        return step["xpath"] if isinstance(step, dict) else then({"xpath": "."}, *steps)
    selector, parent = simple_selector(element), element.getparent()
    if "." not in selector and parent is not None and parent is not row:
        selector = f"{simple_selector(parent)} > {selector}"
    if position := [*select(row, selector), element].index(element):
        return then({"css": selector}, {"nth": position + 1}, *steps)
    if isinstance(step, dict):
        return f"{selector}::attr({step['xpath'][1:]})"
    return then({"css": selector}, step) if step else selector


def _telling_words(element: HtmlElement) -> frozenset[str]:
    words = words_of(f"{element.get('class', '')} {element.get('itemprop', '')}")
    words += ("caption",) * (element.tag == "figcaption") + ("date",) * (element.tag == "time")
    words += ("title",) * any(word.endswith("title") for word in words if word not in _TELLING_WORDS)
    return _TELLING_WORDS.intersection(words)


def weight_of(words: frozenset[str]) -> float:
    is_title = not hints.TITLE.isdisjoint(words)
    if not hints.NOT_TITLE.isdisjoint(words):
        return -1 if is_title else -3
    return 3 if is_title else 1.5 * (not hints.SUBTITLE.isdisjoint(words))


def _naming_attributes(element: HtmlElement, in_link: int) -> Iterator[tuple[str, float]]:
    if in_link < 0 or (element.tag == "img" and not is_picture(element) and element.get("src", "").endswith(".svg")):
        return
    for name, value in element.items():
        if name in _NO_TEXTS or not name.replace("-", "").isalnum() or not name.isascii() or name.startswith("on"):
            continue
        if name == "title":
            yield name, 1 if element.tag == "img" else 3 if in_link or element.get("href") else 0.5
        elif name in ("alt", "aria-label", "datetime"):
            yield name, 1.5
        elif (
            (name.startswith("data-") or "-" in str(element.tag))
            and not is_address(value)
            and not value.startswith(("{", "[", "#"))
            and len(value) < 300
        ):
            is_named = not (hints.TITLE | hints.SUBTITLE).isdisjoint(words_of(name))
            if is_named or " " in value or not value.isascii():
                yield name, 3 if is_named else 0
