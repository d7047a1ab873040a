"""Which of a page's controls turn its pages or start its player, and which may never be pressed."""

from __future__ import annotations

import re
from dataclasses import dataclass

from xxcrawl import hints
from xxcrawl.parse.address import words_of
from xxcrawl.read.links import is_act
from xxcrawl.text import one_line

_ACT_NAMES = hints.ACTS - {"track", "stats", "counter", "hit", "hits"}  # a slider has a track
_ENTERS = re.compile(r"\b(?:accept|agree|confirm|enter|yes|i am|verify|upgrade|unlock|rent)\b|同意|确认|进入|开通|解锁")
_LONGEST_LABEL = 12
_BELOW_THE_CARDS = 250  # pixels


@dataclass(frozen=True)
class ShownElement:
    """An element, as `elements.js` describes it."""

    number: int
    text: str
    label: str
    names: str
    href: str
    top: float
    bottom: float
    is_aside: bool
    is_button: bool
    is_in_card: bool
    has_picture: bool = False
    picture: str = ""
    own_text: str = ""  # where `text` is that of the whole card around it
    heading: int = -1  # the number of a card's longest text
    x: float = 0
    y: float = 0

    @property
    def says(self) -> list[str]:
        return [one_line(text).lower() for text in (self.text, self.label) if text.strip()]


@dataclass(frozen=True)
class CardGroup:
    kind: str  # the same at each load of the page
    cards: list[ShownElement]

    @property
    def texts(self) -> dict[str, str]:
        """By what tells the cards apart. That is the picture only if it must be, since a lazy one changes."""
        are_distinct = len({card.text for card in self.cards}) == len(self.cards)
        return {card.text if are_distinct else card.text + card.picture: card.text for card in self.cards}


def is_forbidden(element: ShownElement, listing_url: str, is_card: bool = False) -> bool:
    """Whether pressing it might like, buy, sign in or agree to something. A card's title may say anything."""
    if is_act(element.href, "", listing_url) and element.href.startswith("http"):
        return True
    return not is_card and (_is_labelled_an_act(element) or not _ACT_NAMES.isdisjoint(words_of(element.names)))


def are_cards(elements: list[ShownElement]) -> bool:
    """A toolbar's buttons stand in a row too, and some of them sign in or delete. So does the one on each card."""
    label = elements[0].own_text.lower()
    if elements[0].is_button and label and all(element.own_text.lower() == label for element in elements):
        return _says_play(label)
    is_text_only = not any(element.has_picture for element in elements)
    labels = [element for element in elements if len(element.text) <= _LONGEST_LABEL]
    return not is_text_only or not (
        sum(element.is_button for element in labels) == len(elements) or any(map(_is_labelled_an_act, labels))
    )


def _says_play(text: str) -> bool:
    return bool(hints.PLAY_LABEL.fullmatch(text)) or text in ("▶", "►", "▷", "▶️")


def _is_labelled_an_act(element: ShownElement) -> bool:
    def says_so(text: str) -> bool:
        words = words_of(re.sub(r"\b(sign|log) (in|up|out)", r"\1\2", text))
        is_consent = _ENTERS.search(text) or hints.AGE_CHECK.search(text)
        return is_act("", text) or not _ACT_NAMES.isdisjoint(words) or bool(is_consent)

    return any(says_so(text) for text in element.says if len(text) <= 40)


def is_age_check(text: str) -> bool:
    return bool(hints.AGE_CHECK.search(text))


def pagers_among(controls: list[ShownElement], cards: list[ShownElement], page_number: int) -> list[ShownElement]:
    """The likeliest first. In an unknown language, a control that stands just below the cards may be one."""
    end, last_row = max(card.bottom for card in cards), max(card.top for card in cards)

    def promise(control: ShownElement) -> int:
        words = set(words_of(control.names))
        texts = [text.strip(" ›»>→.…") or text for text in control.says]
        is_below = end - 5 <= control.top <= end + _BELOW_THE_CARDS
        if any(map(hints.BACK_LABEL.fullmatch, texts)) or not hints.NOT_NEXT_CLASSES.isdisjoint(words):
            return 0
        if any(hints.NEXT_LABEL.fullmatch(text) or text in hints.NEXT_ARROWS for text in texts) or "next" in words:
            return 5 + is_below
        if any(map(hints.MORE_LABEL.fullmatch, texts)) or "more" in words:
            return 4 if control.top >= end - 5 or (control.bottom > last_row and not control.is_in_card) else 0
        if str(page_number + 1) in texts:
            return 3
        is_elsewhere = control.href.startswith("http") and not re.search(rf"\b{page_number + 1}\b|#", control.href)
        return int(
            is_below and not (control.is_aside or control.is_in_card or is_elsewhere) and not control.text.isdigit()
        )

    return sorted(filter(promise, controls), key=lambda control: (-promise(control), -control.top))


def play_buttons_among(controls: list[ShownElement]) -> list[ShownElement]:
    def promise(control: ShownElement) -> int:
        words = set(words_of(control.names))
        if any(map(_says_play, control.says)):
            return 3
        if "play" in words and words.isdisjoint(("next", "prev", "auto", "list", "store")):
            return 2 if not control.href.startswith("http") else 1
        return int(any(hints.EPISODE_LABEL.fullmatch(text) and not text.isdigit() for text in control.says))

    return sorted(filter(promise, controls), key=lambda control: (-promise(control), control.top))
