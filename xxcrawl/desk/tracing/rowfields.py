"""Which of a row's values are its id, title, cover and link, by what the browser showed and asked for."""

from __future__ import annotations

import contextlib
import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from xxcrawl import hints
from xxcrawl.desk.tracing.chains import Chain
from xxcrawl.desk.tracing.extracts import Extract, in_base64
from xxcrawl.desk.tracing.recording import Exchange, Use
from xxcrawl.desk.tracing.rowlists import RowList
from xxcrawl.desk.tracing.slots import Slot, Where
from xxcrawl.desk.tracing.tokens import is_token
from xxcrawl.desk.tracing.tracer import Copied, Derivation, Derivations, Need, Tracer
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
_NAME_OF_FILE = r"([^/]+?)(?:\.[A-Za-z]\w{1,3})?$"
_NO_VIDEO_FILE = rf"(?is)^(?!.*\.(?:{'|'.join((*VIDEO_EXTENSIONS, 'm3u8'))})(?:$|\?)).+"


@dataclass(frozen=True)
class Assembled:
    """An address that the page's script made from a row's values."""

    exchange: Exchange
    derivations: Derivations


class RowFields:
    def __init__(self, row_list: RowList, chains: list[Chain], tracer: Tracer) -> None:
        self._row_list = row_list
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
            if all(self._row_list.text(rule, row) for row in self._row_list.rows):
                self.rules["id"] = rule, tr("as before")

    def page_of(self, chain: Chain) -> Exchange | None:
        """The video's own page, where the way starts with one."""
        first = next(iter(chain.derivations))
        return first if first.use is Use.PAGE and first.method == "GET" and first is not chain.file else None

    def _link(self) -> tuple[Any, str] | None:
        for chain in self._chains:
            if page := self.page_of(chain):
                return Assembled(page, chain.derivations[page]), tr("the browser opened this page for the row")
        for chain in self._chains:
            opening = self._tracer.recording.opening_of(chain.file)
            if opening and opening.address not in (self._tracer.recording.url, chain.file.url):
                shown = Exchange(chain.file.index, Use.OTHER, opening.address)
                derivations = self._tracer.derivations(shown, chain.row_list.extracts[chain.row])
                if _is_of_row(derivations):
                    return Assembled(shown, derivations), tr("the browser showed this address for the row")
        link = self._row_list.proposed.get("link")
        return (link, tr("the row's link")) if link and not self._chains else None

    def _id(self, has_link: bool) -> tuple[Any, str] | None:
        """The key that a run would take by itself, or none if the link gives it. Else the one that requests carry."""
        row_list = self._row_list
        row = self._chains[0].row if self._chains else 0
        keys = [extract for extract in row_list.extracts[row] if extract.is_key and extract.rule]
        own = row_list.text(row_list.proposed.get("id"), row_list.rows[row])
        for extract in keys:
            if extract.value == own and not extract.is_part and not is_address(own):
                return extract.rule, tr("the row's own key")
        if has_link or own:
            return None
        for extract in self._chains[0].extracts if self._chains else ():
            if extract in keys and not is_address(extract.value) and "?" not in extract.value:
                extract = next((plain for plain in keys if in_base64(plain).value == extract.value), extract)
                return extract.rule, tr("the value by which the browser asked for the video")
        named = (extract for extract in keys if len(extract.names) == 1 and _last_word(extract) in _KEY_WORDS)
        return next(((extract.rule, tr("each row has its own")) for extract in named if not extract.is_part), None)

    def _title(self) -> tuple[Any, str] | None:
        """In markup, each run compares the card with its page."""
        row_list, shown = self._row_list, self._tracer.recording.card_texts
        if row_list.is_markup:
            return None
        proposed = row_list.proposed.get("title")
        rows = row_list.rows[:_ROWS_COMPARED]
        evidence = tr("the cards show it") if shown else tr("of the row's texts, it reads most like a title")
        if proposed and (not shown or any(row_list.text(proposed, row) in shown for row in rows)):
            return proposed, evidence
        columns: dict[tuple[str, ...], list[Extract]] = defaultdict(list)
        for extract in (extract for extracts in row_list.extracts for extract in extracts):
            text = one_line(extract.value)
            is_shown = text in shown if shown else not (is_address(text) or is_token(text))
            if is_shown and extract.is_key and not extract.is_part and not is_no_title(text):
                columns[extract.names].append(extract)
        named = (
            extracts for names, extracts in columns.items() if hints.NOT_TITLE.isdisjoint(words_of(" ".join(names)))
        )
        best = max(
            named, key=lambda extracts: sum(1 + merit_as_title(extract.value) for extract in extracts), default=None
        )
        if best and best[0].rule:
            return best[0].rule, evidence
        return (proposed, tr("of the row's texts, it reads most like a title")) if proposed else None

    def _without_extension(self, title: tuple[Any, str] | None) -> tuple[Any, str] | None:
        if title is None or not any(
            is_media_url(self._row_list.text(title[0], row)) for row in self._row_list.rows[:20]
        ):
            return title
        rules = title[0] if isinstance(title[0], list) else [title[0]]
        return one_of([then(rule, {"regex": _NAME_OF_FILE}) for rule in rules]), title[1]

    def _cover(self) -> tuple[Any, str] | None:
        """The picture that the browser asked for with most rows' own values."""
        row_list, tracer = self._row_list, self._tracer
        pictures = [one for one in tracer.recording.exchanges if one.use is Use.PICTURE]
        pictures = list({one.url: one for one in reversed(pictures) if one.index > row_list.exchange.index}.values())[
            ::-1
        ]
        found: dict[str, Assembled] = {}
        votes: Counter[str] = Counter()
        of_rows = row_list.requests_for_rows(tracer.recording)
        hops = [step.reply.text for chain in self._chains for step in chain.steps if step.reply]
        if "cover" not in row_list.proposed and any(one.url in text for one in pictures for text in hops):
            return None  # a run finds it beside the file
        for extracts in [] if row_list.is_markup else row_list.extracts[:_ROWS_COMPARED]:
            keys = [extract.value for extract in extracts if extract.is_key and not extract.is_part]
            for picture in [one for one in pictures if any(key in f"{one.url} {one.said}" for key in keys)][:8]:
                derivations = tracer.derivations(picture, extracts, barred=of_rows)
                names = words_of(" ".join(name for w in derivations.values() for s in w.extracts for name in s.names))
                if _is_of_row(derivations) and (hints.DECORATIONS | hints.AUTHOR).isdisjoint(names):
                    found.setdefault(form := _form_of(derivations), Assembled(picture, derivations))
                    votes[form] += 1
        for form, count in votes.most_common(1):
            if count > 1 or len(row_list.rows) == 1:
                return found[form], tr("the browser showed this picture for {count} rows", count=count)
        return None

    def _skip(self) -> tuple[Any, str] | None:
        """Where the rows say what kind of thing each is, those that are no videos."""
        for extract in (
            self._row_list.extracts[self._chains[0].row] if self._chains and not self._row_list.is_markup else ()
        ):
            is_kind = _last_word(extract) in _KIND_WORDS
            if is_kind and extract.value.lower().startswith("video") and not extract.is_part and extract.rule:
                return then(extract.rule, {"regex": "(?i)^(?!video).+"}), tr("the rows that played are called videos")
        for extract in self._chains[0].extracts if self._chains else ():
            others = (
                other for extracts in self._row_list.extracts for other in extracts if other.names == extract.names
            )
            is_mixed = any(not other.is_part and not is_media_url(other.value) for other in others)
            if extract.source is None and is_media_url(extract.value) and is_mixed and not extract.is_part:
                return then(extract.rule, {"regex": _NO_VIDEO_FILE}), tr("some rows name folders or other files")
        return None


def _last_word(extract: Extract) -> str:
    return "".join(words_of(" ".join(extract.names))[-1:])


def _is_of_row(derivations: Derivations) -> bool:
    is_known = all(w.need is not Need.UNTRACED for slot, w in derivations.items() if slot.where is Where.ADDRESS)
    return is_known and any(extract.is_key for derivation in derivations.values() for extract in derivation.extracts)


def _form_of(derivations: dict[Slot, Derivation]) -> str:
    """Equal for addresses that were made alike."""
    pieces = (
        piece for derivation in derivations.values() if derivation.need is Need.PLAIN for piece in derivation.pieces
    )
    return json.dumps([piece.extract.rule if isinstance(piece, Copied) else str(piece) for piece in pieces])
