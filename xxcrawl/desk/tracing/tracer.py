"""Where each value of a request came from: a video's own row or replies, a reply for all videos, or nowhere."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from urllib.parse import unquote

from xxcrawl.desk.tracing.extracts import Extract, extract_in_text, extracts_beside_reply, extracts_in_reply
from xxcrawl.desk.tracing.recording import Exchange, Recording, Use
from xxcrawl.desk.tracing.slots import Slot, Where, shape_of, slots_of
from xxcrawl.desk.tracing.tokens import is_token, spans_of
from xxcrawl.parse.address import address_of, words_of
from xxcrawl.parse.page import join
from xxcrawl.urls import origin

_SECRET_NAMES = re.compile(r"token|nonce|key$|^sig|sign$|csrf|xsrf|auth(?!or$)|secret|sess|ticket|^uid$|user|mail")
_RUN = re.compile(r"[\w.~+=-]{8,}", re.ASCII)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_ESCAPES = re.compile(r"(?:%[0-9A-Fa-f]{2})+|.", re.DOTALL)
_SHORT = 4  # a value with fewer letters is often equal to another by chance
_SHORT_REPLY_BYTES = 5000
_CLOCK_SECONDS = 120


class Need(Enum):
    PLAIN = "plain"  # part of what the request means
    OPTIONAL = "optional"  # sent only if a trial shows that it must be
    UNTRACED = "untraced"  # never written: a person's token, or what a script computed


@dataclass(frozen=True)
class BuiltIn:
    """One that every template knows, such as `page`."""

    name: str
    operation: str = ""  # as a template writes it, such as "+20"


@dataclass(frozen=True)
class Copied:
    """A value that was taken from a row or a reply."""

    extract: Extract
    form: str = ""  # how the address escapes it: "quote" or "path"


Piece = str | BuiltIn | Copied


@dataclass(frozen=True)
class Derivation:
    """How one value of a request is put together."""

    pieces: tuple[Piece, ...]
    need: Need = Need.PLAIN

    @property
    def extracts(self) -> list[Extract]:
        return [piece.extract for piece in self.pieces if isinstance(piece, Copied)]


Derivations = dict[Slot, Derivation]


class Tracer:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.site = origin(recording.url)
        self._extracts: dict[tuple[Exchange, bool], list[Extract]] = {}
        self._shared: dict[tuple[str, int, int], Extract | None] = {}

    def extracts(self, exchange: Exchange, by_name: bool = False) -> list[Extract]:
        if (exchange, by_name) not in self._extracts:
            assert exchange.reply
            is_long_code = exchange.is_code and len(exchange.reply.body) > 4 * _SHORT_REPLY_BYTES
            self._extracts[exchange, by_name] = (
                [] if is_long_code else extracts_in_reply(exchange, exchange.reply, by_name)
            )
        return self._extracts[exchange, by_name]

    def derivations(
        self, exchange: Exchange, own: Sequence[Extract] = (), barred: Iterable[Exchange] = ()
    ) -> Derivations:
        """`own` are the values of one video so far, the nearest to its row first. No shared value is in `barred`."""
        slots, barred = slots_of(exchange), frozenset(barred)
        if whole := self._whole_address(exchange, own):
            slots = tuple(slot for slot in slots if slot.where not in (Where.ADDRESS, Where.QUERY))
        found: Derivations = dict(whole)
        short_ones: set[str] = set()
        for slot in slots:
            may_be_own = not slot.is_in_header or is_token(slot.value)
            pieces = self._own_pieces(slot, own, short_ones) if may_be_own else [slot.value]
            found[slot] = self.completed(slot, pieces, exchange, barred)
        return found

    def _whole_address(self, exchange: Exchange, own: Sequence[Extract]) -> Derivations:
        """For an address that a reply gave whole. What a script added to its query is traced by itself."""
        address, *parameters = (slot for slot in slots_of(exchange) if slot.where in (Where.ADDRESS, Where.QUERY))
        url, name = unquote(exchange.url), unquote(address.value).rstrip("/").rpartition("/")[2]
        for extract in own:
            if (
                extract.is_part
                or not ("/" in extract.value or "?" in extract.value)
                or name not in unquote(extract.value)
            ):
                continue
            base = extract.page.base_url if extract.source or extract.page.data is None else self.recording.url
            link = unquote(join(base, extract.value).partition("#")[0])
            if link and (url == link or ("?" in link and url.startswith(f"{link}&"))) and extract.rule:
                added = "".join(f"&{pair}" for pair in exchange.url.split("&")[link.count("&") + 1 :])
                derivation = self.completed(
                    address, [Copied(extract), added] if url != link else [Copied(extract)], exchange
                )
                known = Derivation((Copied(extract),)) if derivation.need is Need.UNTRACED else derivation
                return {replace(address, value=exchange.url): known}
            if parameters and "?" in extract.value and url.endswith(unquote(extract.value)) and extract.rule:
                start = url.removesuffix(unquote(extract.value))
                return {
                    replace(address, value=exchange.url): self.completed(address, [start, Copied(extract)], exchange)
                }
        return {}

    def _own_pieces(self, slot: Slot, own: Sequence[Extract], short_ones: set[str]) -> list[Piece]:
        """The longest values first. A short one stands for one slot of a request only."""
        text, is_address = slot.value, slot.where is Where.ADDRESS
        plain, offsets = _unescaped(text) if is_address else (text, list(range(len(text) + 1)))
        path_start = len(origin(text)) if is_address else 0
        taken: list[tuple[int, int, Copied]] = []
        found = [
            extract
            for extract in own
            if (extract.value in plain or extract.value in text) and self._is_telling(extract, slot)
        ]
        for extract in sorted(found, key=lambda extract: (-len(extract.value), extract.is_part)):
            spans = [(offsets[start], offsets[end]) for start, end in spans_of(extract.value, plain)]
            for start, end in reversed(spans or list(spans_of(extract.value, text))):
                is_short = len(extract.value) < _SHORT
                is_in_host = start < path_start and (is_short or extract.value.isdigit() or extract.is_part)
                if is_in_host or (is_short and extract.value in short_ones) or not extract.rule:
                    continue
                if all(end <= before or after <= start for before, after, _ in taken):
                    taken.append((start, end, Copied(extract, _form(extract, text[start:end]) if is_address else "")))
                    short_ones.add(extract.value)
        return cut(text, taken)

    def _is_telling(self, extract: Extract, slot: Slot) -> bool:
        """A word such as "video" is in many requests and many replies, and comes from none of them."""
        value = extract.value
        if value.rstrip("/") in (self.site, self.site.partition("//")[2]) or not any(map(str.isalnum, value)):
            return False
        if is_token(value) or extract.is_copy or ("/" in value.strip("/") and not extract.is_part):
            return True
        if extract.source is None:
            return extract.is_key or (not extract.is_part and len(value) >= _SHORT and any(map(str.isdigit, value)))
        is_named_alike = bool(extract.names) and words_of(extract.names[-1])[-1:] == words_of(slot.name)[-1:]
        has_digits = any(map(str.isdigit, value)) and len(value) >= _SHORT
        return (value == slot.value and is_named_alike) or (not extract.is_part and (has_digits or "." in value))

    def completed(
        self, slot: Slot, pieces: Sequence[Piece], exchange: Exchange, barred: frozenset[Exchange] = frozenset()
    ) -> Derivation:
        """Traces the text that is left between the pieces."""
        is_bare = all(isinstance(piece, str) for piece in pieces)
        if is_bare and (known := self._of_the_moment(slot, exchange)):
            return Derivation((known,), Need.OPTIONAL)
        traced: list[Piece] = []
        for position, piece in enumerate(pieces):
            if not isinstance(piece, str):
                traced.append(piece)
                continue
            if position == 0 and slot.where is Where.ADDRESS and "://" in piece:
                host, piece = self._host(piece, exchange, barred)
                traced.append(host)
            traced += self._shared_pieces(piece, slot, exchange, barred)
        untraced = [text for piece in traced if isinstance(piece, str) for text in self._suspects(piece, slot)]
        if untraced and _UUID.fullmatch(slot.value) and slot.name != "Authorization":
            return Derivation((BuiltIn("random_uuid"),), Need.OPTIONAL)
        is_persons = self.recording.is_users and slot.where is Where.COOKIE and traced == list(pieces) and is_bare
        if is_persons or (untraced and not self._is_constant(untraced, exchange)):
            return Derivation(tuple(traced), Need.UNTRACED)
        is_carried = is_bare and slot.where is not Where.ADDRESS and (untraced or traced != list(pieces))
        return Derivation(tuple(traced), Need.OPTIONAL if is_carried or slot.is_in_header else Need.PLAIN)

    def _of_the_moment(self, slot: Slot, exchange: Exchange) -> Piece | None:
        """The time, the site's origin, or the name of a JSONP callback."""
        value = slot.value
        if value.isascii() and value.isdigit() and len(value) in (10, 13):
            is_now = abs(int(value[:10]) - exchange.time) < _CLOCK_SECONDS
            return BuiltIn("now" if len(value) == 10 else "now_ms") if is_now else None
        if value == self.site and slot.where is not Where.ADDRESS:
            return BuiltIn("base")
        is_callback = value and exchange.reply and f"{value}(".encode() in exchange.reply.body[: 2 * len(value) + 40]
        return "callback" if is_callback and slot.where is Where.QUERY else None

    def _host(self, text: str, exchange: Exchange, barred: frozenset[Exchange]) -> tuple[Piece, str]:
        """The start of an address, and the rest of it."""
        host = origin(text)
        if host == self.site:
            return BuiltIn("base"), text.removeprefix(host)
        for source in self._before(exchange, barred):
            for extract in self._extracts_if_it_has(source, host):
                is_start = extract.value.startswith(host) and text.startswith(extract.value) and not extract.is_part
                if is_start and extract.value != exchange.url and extract.rule:
                    return Copied(extract), text.removeprefix(extract.value)
        # A site's own API host is steadier than any rule into its bundled script.
        is_sites = address_of(host).is_on_site_of(address_of(self.site)) and host.count(":") == 1
        extract_found = None if is_sites else self._shared_extract(host, exchange, barred)
        return Copied(extract_found) if extract_found else host, text.removeprefix(host)

    def _shared_pieces(self, text: str, slot: Slot, exchange: Exchange, barred: frozenset[Exchange]) -> list[Piece]:
        taken: list[tuple[int, int, Copied]] = []
        suspects = self._suspects(text, slot)
        for value in (text, *suspects) if suspects else ():
            start, end = text.find(value), text.find(value) + len(value)
            is_free = all(end <= before or after <= start for before, after, _ in taken)
            if is_free and (extract := self._shared_extract(value, exchange, barred)):
                taken.append((start, end, Copied(extract)))
        return cut(text, taken)

    def _suspects(self, text: str, slot: Slot) -> list[str]:
        """The values in it that may be another at the next visit, or a person's own."""
        is_named_so = _SECRET_NAMES.search(slot.name.lower()) and text == slot.value and len(text) >= _SHORT
        is_prose = slot.name in ("Accept", "Accept-Language", "Content-Type") or (slot.name == "query" and "{" in text)
        found = [secret for secret in self.recording.secrets if secret == text or (secret in text and is_token(secret))]
        found += [text.split()[-1]] if is_named_so and text.strip() else []
        found += [] if is_prose else filter(is_token, _RUN.findall(re.sub(r"^\w+://[^/]*|%[0-9A-F]{2}", " ", text)))
        return [value for value in dict.fromkeys(found) if value not in unquote(self.recording.url)]

    def _is_constant(self, values: list[str], exchange: Exchange) -> bool:
        """Whether our own browser sent them with each of several such requests. A person's may be that person's."""
        alike = [other for other in self.recording.exchanges if other.use is exchange.use]
        alike = [other for other in alike if shape_of(other) == shape_of(exchange)]
        texts = [f"{other.said} {other.headers} {other.script_cookies}" for other in alike]
        return not self.recording.is_users and len(alike) > 1 and all(v in text for v in values for text in texts)

    def _before(self, exchange: Exchange, barred: frozenset[Exchange]) -> list[Exchange]:
        """A later page of the listing is no source of values for all: its request may hold a cursor of the day."""
        earlier = (
            source for source in self.recording.sources if source.index < exchange.index and source not in barred
        )
        return [source for source in earlier if source.is_code or not self._is_later_page(source)]

    def _is_later_page(self, source: Exchange) -> bool:
        alike = (
            one for one in self.recording.sources if one.index < source.index and shape_of(one) == shape_of(source)
        )
        return self.recording.is_turn(source) and any(alike)

    def _shared_extract(self, value: str, exchange: Exchange, barred: frozenset[Exchange]) -> Extract | None:
        """In the earliest reply that has it, and in a script only if no other has."""
        key = value, exchange.index, hash(barred)
        if key not in self._shared:
            sources = sorted(self._before(exchange, barred), key=lambda source: source.is_code)
            self._shared[key] = next(filter(None, (self._extract_in(source, value) for source in sources)), None)
        return self._shared[key]

    def _extracts_if_it_has(self, source: Exchange, value: str) -> list[Extract]:
        """A short reply is read in any case, since it may hold the value in a coding."""
        assert source.reply
        longest_word = max(re.split(r"\W", value), key=len)
        may_have = len(source.reply.body) < _SHORT_REPLY_BYTES or longest_word in source.reply.text
        return self.extracts(source, by_name=True) if may_have else []

    def _extract_in(self, source: Exchange, value: str) -> Extract | None:
        assert source.reply
        if any(value in slot.value for slot in slots_of(source)) and source.use is not Use.PAGE:
            return None  # it only repeats what it was sent
        extracts = (*self._extracts_if_it_has(source, value), *extracts_beside_reply(source, source.reply))
        found = (extract for extract in extracts if extract.value == value and extract.rule)
        return next(found, None) or extract_in_text(value, source, source.reply)


def cut(text: str, taken: Iterable[tuple[int, int, Piece]]) -> list[Piece]:
    """The text with these spans replaced."""
    pieces: list[Piece] = []
    position = 0
    for start, end, piece in sorted(taken, key=lambda span: span[0]):
        pieces += [text[position:start], piece]
        position = end
    return [piece for piece in (*pieces, text[position:]) if piece != ""]


def _unescaped(text: str) -> tuple[str, list[int]]:
    """An address without its escapes, and where each of its letters stands in `text`."""
    letters, offsets = [], []
    for run in _ESCAPES.finditer(text):
        position = run.start()
        for letter in unquote(run[0]):
            letters.append(letter)
            offsets.append(min(position, run.end()))
            position += 3 * len(letter.encode())
    return "".join(letters), [*offsets, len(text)]


def _form(extract: Extract, sent: str) -> str:
    """Another row's name may need escapes where this one needed none."""
    value = extract.value
    if sent == value and (extract.is_part or "%" in value or "//" in value or re.fullmatch(r"[\w-]*\d[\w-]*", value)):
        return ""
    return "quote" if "%2f" in sent.lower() else "path"
