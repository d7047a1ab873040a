"""Which of a row's values are its id, title, cover and link, by what the browser showed and asked for."""

from __future__ import annotations

import contextlib
import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from xxcrawl import hints
from xxcrawl.desk.tracing.chains import Chain
from xxcrawl.desk.tracing.recording import Exchange, Use
from xxcrawl.desk.tracing.shelves import Shelf
from xxcrawl.desk.tracing.slots import Slot, Where
from xxcrawl.desk.tracing.spots import Spot, in_base64
from xxcrawl.desk.tracing.wording import Need, Taken, Tracer, Wording, Wordings
from xxcrawl.errors import UsageError
from xxcrawl.language import tr
from xxcrawl.parse.address import words_of
from xxcrawl.parse.filekinds import VIDEO_EXTENSIONS, is_media_url
from xxcrawl.plan.expression import Rule, one_of, then
from xxcrawl.propose.columns import is_no_title, merit_as_title
from xxcrawl.read.links import is_address
from xxcrawl.text import one_line

_ROWS_COMPARED = 12
_KEY_WORDS = ("id", "ref", "key", "slug", "uuid", "guid", "code")
_KIND_WORDS = ("type", "kind", "mime", "mimetype")
_NAME_OF_FILE = r"^(.+?)(?:\.[A-Za-z]\w{1,3})?$"
_NO_VIDEO_FILE = rf"(?is)^(?!.*\.(?:{'|'.join((*VIDEO_EXTENSIONS, 'm3u8'))})(?:$|\?)).+"


@dataclass(frozen=True)
class Assembled:
    """An address that the page's script made from a row's values."""

    exchange: Exchange
    wordings: Wordings


class Columns:
    def __init__(self, shelf: Shelf, chains: list[Chain], tracer: Tracer) -> None:
        self._shelf = shelf
        self._chains = chains
        self._tracer = tracer
        self.rules: dict[str, tuple[Any, str]] = {}  # each with its evidence
        link = self._link()
        is_rows_own = link is not None and not (isinstance(link[0], Assembled) and link[0].exchange.use is Use.OTHER)
        found = {
            "skip": self._skip(),
            "id": self._id(has_link=is_rows_own),
            "link": link,
            "title": self._without_extension(self._title()),
            "cover": self._cover(),
        }
        self.rules = {key: rule for key, rule in found.items() if rule}

    def keep_id(self, rule: Rule) -> None:
        with contextlib.suppress(UsageError):  # it builds on a field that is gone
            if all(self._shelf.text(rule, row) for row in self._shelf.rows):
                self.rules["id"] = rule, tr("as before")

    def page_of(self, chain: Chain) -> Exchange | None:
        """The video's own page, where the way starts with one."""
        first = next(iter(chain.wordings))
        return first if first.use is Use.PAGE and first.method == "GET" and first is not chain.file else None

    def _link(self) -> tuple[Any, str] | None:
        for chain in self._chains:
            if page := self.page_of(chain):
                return Assembled(page, chain.wordings[page]), tr("the browser opened this page for the row")
        for chain in self._chains:
            opening = self._tracer.recording.opening_of(chain.file)
            if opening and opening.address not in (self._tracer.recording.url, chain.file.url):
                shown = Exchange(chain.file.index, Use.OTHER, opening.address)
                wordings = self._tracer.wordings(shown, chain.shelf.spots[chain.row])
                if _is_of_row(wordings):
                    return Assembled(shown, wordings), tr("the browser showed this address for the row")
        link = self._shelf.proposed.get("link")
        return (link, tr("the row's link")) if link and not self._chains else None

    def _id(self, has_link: bool) -> tuple[Any, str] | None:
        """The key that a run would take by itself, or none if the link gives it. Else the one that requests carry."""
        shelf = self._shelf
        row = self._chains[0].row if self._chains else 0
        keys = [spot for spot in shelf.spots[row] if spot.is_key and spot.rule]
        own = shelf.text(shelf.proposed.get("id"), shelf.rows[row])
        for spot in keys:
            if spot.value == own and not spot.is_part and not is_address(own):
                return spot.rule, tr("the row's own key")
        if has_link or own:
            return None
        for spot in self._chains[0].spots if self._chains else ():
            if spot in keys and not is_address(spot.value) and "?" not in spot.value:
                spot = next((plain for plain in keys if in_base64(plain).value == spot.value), spot)
                return spot.rule, tr("the value by which the browser asked for the video")
        named = (spot for spot in keys if len(spot.names) == 1 and _last_word(spot) in _KEY_WORDS)
        return next(((spot.rule, tr("each row has its own")) for spot in named if not spot.is_part), None)

    def _title(self) -> tuple[Any, str] | None:
        """In markup, each run compares the card with its page."""
        shelf, shown = self._shelf, self._tracer.recording.card_texts
        if shelf.is_markup:
            return None
        proposed = shelf.proposed.get("title")
        rows = shelf.rows[:_ROWS_COMPARED]
        if proposed and (not shown or any(shelf.text(proposed, row) in shown for row in rows)):
            return proposed, tr("the cards show it") if shown else tr("of the row's texts, it reads most like a title")
        columns: dict[tuple[str, ...], list[Spot]] = defaultdict(list)
        for spot in (spot for spots in shelf.spots for spot in spots):
            text = one_line(spot.value)
            if text in shown and spot.is_key and not spot.is_part and not is_no_title(text):
                columns[spot.names].append(spot)
        named = (spots for names, spots in columns.items() if hints.NOT_TITLE.isdisjoint(words_of(" ".join(names))))
        best = max(named, key=lambda spots: sum(1 + merit_as_title(spot.value) for spot in spots), default=None)
        if best and best[0].rule:
            return best[0].rule, tr("the cards show it")
        return (proposed, tr("of the row's texts, it reads most like a title")) if proposed else None

    def _without_extension(self, title: tuple[Any, str] | None) -> tuple[Any, str] | None:
        if title is None or not any(is_media_url(self._shelf.text(title[0], row)) for row in self._shelf.rows[:20]):
            return title
        rules = title[0] if isinstance(title[0], list) else [title[0]]
        return one_of([then(rule, {"regex": _NAME_OF_FILE}) for rule in rules]), title[1]

    def _cover(self) -> tuple[Any, str] | None:
        """The picture that the browser asked for with most rows' own values."""
        shelf, tracer = self._shelf, self._tracer
        pictures = [one for one in tracer.recording.exchanges if one.use is Use.PICTURE]
        pictures = list({one.url: one for one in reversed(pictures) if one.index > shelf.exchange.index}.values())[::-1]
        found: dict[str, Assembled] = {}
        votes: Counter[str] = Counter()
        for spots in [] if shelf.is_markup else shelf.spots[:_ROWS_COMPARED]:
            keys = [spot.value for spot in spots if spot.is_key and not spot.is_part]
            for picture in [one for one in pictures if any(key in f"{one.url} {one.said}" for key in keys)][:8]:
                wordings = tracer.wordings(picture, spots, barred=[shelf.exchange])
                names = words_of(" ".join(name for w in wordings.values() for s in w.spots for name in s.names))
                if _is_of_row(wordings) and (hints.DECORATIONS | hints.AUTHOR).isdisjoint(names):
                    found.setdefault(form := _form_of(wordings), Assembled(picture, wordings))
                    votes[form] += 1
        for form, count in votes.most_common(1):
            if count > 1 or len(shelf.rows) == 1:
                return found[form], tr("the browser showed this picture for {count} rows", count=count)
        return None

    def _skip(self) -> tuple[Any, str] | None:
        """Where the rows say what kind of thing each is, those that are no videos."""
        for spot in self._shelf.spots[self._chains[0].row] if self._chains and not self._shelf.is_markup else ():
            is_kind = _last_word(spot) in _KIND_WORDS
            if is_kind and spot.value.lower().startswith("video") and not spot.is_part and spot.rule:
                return then(spot.rule, {"regex": "(?i)^(?!video).+"}), tr("the rows that played are called videos")
        for spot in self._chains[0].spots if self._chains else ():
            others = (other for spots in self._shelf.spots for other in spots if other.names == spot.names)
            is_mixed = any(not other.is_part and not is_media_url(other.value) for other in others)
            if spot.source is None and is_media_url(spot.value) and is_mixed and not spot.is_part:
                return then(spot.rule, {"regex": _NO_VIDEO_FILE}), tr("some rows name folders or other files")
        return None


def _last_word(spot: Spot) -> str:
    return "".join(words_of(" ".join(spot.names))[-1:])


def _is_of_row(wordings: Wordings) -> bool:
    is_known = all(w.need is not Need.UNTRACED for slot, w in wordings.items() if slot.where is Where.ADDRESS)
    return is_known and any(spot.is_key for wording in wordings.values() for spot in wording.spots)


def _form_of(wordings: dict[Slot, Wording]) -> str:
    """Equal for addresses that were made alike."""
    pieces = (piece for wording in wordings.values() if wording.need is Need.PLAIN for piece in wording.pieces)
    return json.dumps([piece.spot.rule if isinstance(piece, Taken) else str(piece) for piece in pieces])
