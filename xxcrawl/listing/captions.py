"""What cards say of their videos: title, running time, date and author.

The cards of a group are read together. A text that every card repeats is a series' name or a button, and no title.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.extract.model import Facts
from xxcrawl.extract.words import word_set
from xxcrawl.listing.cards import Card
from xxcrawl.listing.elements import HEADINGS, class_words
from xxcrawl.listing.pictures import is_picture
from xxcrawl.parse.address import words_of
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.text import one_line

_MAX_TEXT_LENGTH = 400
_FORMATTING = frozenset({"b", "i", "em", "strong", "mark", "font", "u", "sub", "sup", "small", "abbr", "wbr", "br"})
_TITLE_WORDS = word_set("title headline heading name titre titel titulo tit")
_TITLE_ENDINGS = ("title", "titre", "titel")
_SUBTITLE_WORDS = word_set("subtitle caption")
_AUTHOR_WORDS = word_set("author uploader user username by owner")
_DURATION_WORDS = word_set("duration length runtime dur duree dauer")
_OTHER_WORDS = word_set(
    "description desc summary excerpt synopsis date time views label badge tag category genre kicker topline subhead "
    "pretitle byline channel fallback button btn icon count rating score remarks note hidden sr visuallyhidden"
).union(_AUTHOR_WORDS, _DURATION_WORDS)
_TELLING_WORDS = _TITLE_WORDS | _SUBTITLE_WORDS | _OTHER_WORDS
_SEPARATOR = re.compile(r" ?[|·•] ?")
_CLOCK = r"\d{1,3}:[0-5]\d(?::[0-5]\d)?"
_RUNNING_TIME = re.compile(
    rf"(?:[^\W\d]{{2,12}} ?[:：]? ?)?[(\[]?({_CLOCK}|(?:\d{{1,3}} ?[^\W\d]{{1,7}} ?){{1,3}})[)\]]?(?: ?min\.?)?",
    re.IGNORECASE,
)
_CLOCK_AT_END = re.compile(rf" [-–|(\[]? ?({_CLOCK})[)\]]?$")
_NO_TITLE = re.compile(
    r"[\W\d]*|hd|4k|\d+p|new|(?:read|view|see) more|more|view|[^/]*\.(?:mp4|webm|mov|mkv|m4v)"
    r"|(?:play|watch|download|video|mp4|webm)(?: (?:now|the|this|video|file|mp4|webm|hd|\d+p))*"
    r"|[\d.,]+ ?[km]? (?:views?|comments?)|.{1,20} ago|(?:立即)?播放|下载",
    re.IGNORECASE,
)
_THUMBNAIL_OF = re.compile(r".* thumb(?:nail)?|(?:thumbnail|image|photo|foto)\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class _Text:
    value: str
    slot: Hashable  # the same in each card of a group
    source: str
    weight: float
    words: frozenset[str] = frozenset()  # of its class names


def facts_of(cards: Sequence[Card]) -> list[Facts]:
    texts = [list(_texts_in(card)) for card in cards]
    columns: dict[Hashable, list[str]] = defaultdict(list)
    for row in texts:
        for slot, value in {text.slot: text.value for text in row}.items():
            columns[slot].append(value)
    sameness = {slot: (len(values) - len(set(values))) / max(len(values) - 1, 1) for slot, values in columns.items()}
    found = [_facts(card, row, sameness) for card, row in zip(cards, texts, strict=True)]
    if len(found) > 1 and all(_CLOCK_AT_END.search(facts.title) and not facts.duration_seconds for facts in found):
        return list(map(_with_clock_from_title, found))
    return found


def _facts(card: Card, texts: list[_Text], sameness: dict[Hashable, float]) -> Facts:
    duration = next(filter(None, map(_running_time, texts)), None)
    times = [element.get("datetime", "") for element in card.elements if element.tag == "time"]
    dates = (*times, *(text.value for text in texts if "date" in text.words))
    author = next((text.value for text in texts if not _AUTHOR_WORDS.isdisjoint(text.words)), "")
    facts = Facts(
        author=author if len(author) <= 80 else "",
        duration_seconds=duration or next(filter(None, (parse_duration(t) for t in times if t[:1] == "P")), None),
        published_at=next(filter(None, map(parse_date, dates)), ""),
    )
    if title := _title(card, texts, sameness):
        is_only_text = len(texts) == 1 and sameness[title.slot] == 0
        is_guess = (title.weight < 2 and not is_only_text) or title.value.endswith(("...", "…"))
        facts = replace(facts, title=title.value, title_is_guess=is_guess)
    stated = (name for name in ("author", "duration_seconds", "published_at") if getattr(facts, name))
    return replace(facts, evidence=dict.fromkeys(stated, "the card") | ({"title": title.source} if title else {}))


def _title(card: Card, texts: list[_Text], sameness: dict[Hashable, float]) -> _Text | None:
    slug = {word for segment in card.link.address.segments[-2:] for word in words_of(segment)}
    offers = [text for text in texts if not _is_no_title(text)]
    echoes = Counter(value for value, _ in {(text.value, text.source) for text in offers})

    def score(text: _Text) -> float:
        words = words_of(text.value)
        in_slug = sum(word in slug for word in words) / max(len(words), 2)
        is_prose = len(text.value) > 140
        return (
            text.weight + 1.5 * (echoes[text.value] > 1) + 2.5 * in_slug - 6 * sameness[text.slot] ** 2 - 3 * is_prose
        )

    best = max(offers, key=score, default=None)
    if best and best.value.endswith(("...", "…")):
        start = best.value.rstrip(".… ")
        fuller = (text for text in offers if text.value.startswith(start) and len(text.value) > len(best.value))
        return next((replace(text, weight=best.weight) for text in fuller), best)
    return best


def _is_no_title(text: _Text) -> bool:
    if text.weight >= 5:
        return False
    is_details = not text.value[0].isalpha() or "|" in text.value
    return bool(
        _NO_TITLE.fullmatch(text.value) or _THUMBNAIL_OF.fullmatch(text.value) or (is_details and _running_time(text))
    )


def _running_time(text: _Text) -> int | None:
    if len(text.value) > 120 or text.weight >= 5 or "date" in text.words:
        return None
    for piece in _SEPARATOR.split(text.value):
        if len(piece) < 40 and (found := _RUNNING_TIME.fullmatch(piece)):
            label = piece[: found.start(1)].strip("([ ")
            is_meant = not label or label.endswith((":", "：")) or text.words & _DURATION_WORDS
            if is_meant and (seconds := parse_duration(found[1])):
                return seconds
    return None


def _with_clock_from_title(facts: Facts) -> Facts:
    title, clock, _ = _CLOCK_AT_END.split(facts.title)
    return replace(facts, title=title.rstrip(" -–|"), duration_seconds=parse_duration(clock))


def _texts_in(card: Card) -> Iterator[_Text]:
    own_links = {link.place.element for link in card.links}
    blocks = {block.element for block in card.blocks}
    # For each element: in a heading, in a link (1 the card's, -1 another), and its nearest telling class words.
    contexts: dict[HtmlElement | None, tuple[bool, int, frozenset[str]]] = {}
    for element in card.elements:
        tag = str(element.tag)
        in_heading, in_link, words = contexts.get(element.getparent(), (False, 0, frozenset()))
        in_heading = in_heading or tag in HEADINGS
        in_link = (1 if element in own_links else -1) if tag == "a" and element.get("href") else in_link
        if element not in blocks or not len(element):
            is_only_child = element.getprevious() is None and element.getnext() is None
            words = _telling_words(element) or (words if in_heading or is_only_child else frozenset())
        contexts[element] = in_heading, in_link, words
        slot = (tag, class_words(element)[:8], in_heading, in_link)
        if tag not in ("script", "style", "title", "video") and (value := _own_text(element)):
            weight = 3 * in_heading + (2 if in_link > 0 else 4 * in_link) + _weight_of(words)
            yield _Text(value, slot, "the card's text", weight, words)
        for name, weight in _naming_attributes(element, element in own_links, in_link):
            if value := one_line(element.get(name, "")[:_MAX_TEXT_LENGTH]):
                yield _Text(value, (slot, name), f"the card's {name}", weight)


def _telling_words(element: HtmlElement) -> frozenset[str]:
    words = words_of(f"{element.get('class', '')} {element.get('itemprop', '')}")
    words += ("caption",) * (element.tag == "figcaption")
    telling = {word if word in _TELLING_WORDS else "title" for word in words if _is_telling(word)}
    return frozenset(telling | {"date"} if element.get("datetime") else telling)


def _is_telling(word: str) -> bool:
    return word in _TELLING_WORDS or word.endswith(_TITLE_ENDINGS)


def _weight_of(words: frozenset[str]) -> float:
    is_title = not _TITLE_WORDS.isdisjoint(words)
    if not _OTHER_WORDS.isdisjoint(words):
        return -1 if is_title else -3
    return 3 if is_title else 1.5 * bool(words)


def _naming_attributes(element: HtmlElement, is_own_link: bool, in_link: int) -> list[tuple[str, float]]:
    if is_own_link:
        return [("title", 3), ("aria-label", 1.5), ("data-title", 3), ("data-caption", 3)]
    if element.tag == "img" and in_link >= 0:
        return [("alt", 1.5), ("title", 1)] if is_picture(element) or _is_in_picture(element) else []
    return [("data-title", 3)] if in_link >= 0 else []


def _is_in_picture(image: HtmlElement) -> bool:
    return next(image.iterancestors("picture"), None) is not None


def _own_text(element: HtmlElement) -> str:
    """The element's text with its emphasised words, but without its badges and other parts."""
    pieces = [element.text or ""]
    children = list(islice(element, 30))
    if pieces[0].strip() or any((child.tail or "").strip() for child in children):
        for child in children:
            is_plain = child.tag in _FORMATTING and (child.tag in ("em", "mark", "font") or not child.get("class"))
            pieces += [child.text or " " * (child.tag == "br") if is_plain else " ", child.tail or ""]
    text = "".join(pieces).strip()
    return one_line(text[:_MAX_TEXT_LENGTH]) if text else ""
