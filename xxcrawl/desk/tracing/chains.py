"""Works backwards from a file that played: which reply held its address, and what that reply's request needed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from xxcrawl import hints
from xxcrawl.desk.tracing.recording import Exchange, Use
from xxcrawl.desk.tracing.shelves import Shelf
from xxcrawl.desk.tracing.slots import Where, shape_of
from xxcrawl.desk.tracing.spots import Spot
from xxcrawl.desk.tracing.wording import Need, Tracer, Wordings, is_token, spans_of
from xxcrawl.hints import Doubt
from xxcrawl.parse.filekinds import path_of
from xxcrawl.parse.words import doubt_in
from xxcrawl.read.links import is_act

_MOST_REPLIES = 12  # of one video
_NOT_THE_VIDEO = (Doubt.ADVERT, Doubt.PREVIEW, Doubt.RELATED, Doubt.DECORATION)


@dataclass(eq=False)
class Chain:
    """The way from one row to one file."""

    shelf: Shelf
    row: int
    file: Exchange
    wordings: dict[Exchange, Wordings]  # of each request that names this video, in order, and last of the file
    steps: list[Exchange]  # those of them whose replies the file's address needs

    @property
    def spots(self) -> list[Spot]:
        needed = (*self.steps, self.file)
        return [spot for step in needed for wording in self.wordings[step].values() for spot in wording.spots]

    @property
    def preludes(self) -> list[Exchange]:
        """Requests that gave no value, and whose cookie may be what lets the file play."""
        others = (step for step in self.wordings if step not in self.steps and step is not self.file)
        return [step for step in others if step.cookies and not is_act(step.url)]

    @property
    def is_traced(self) -> bool:
        """Whether each address is known. A parameter that is not may prove needless."""
        addresses = (
            wording
            for step in (*self.steps, self.file)
            for slot, wording in self.wordings[step].items()
            if slot.where is Where.ADDRESS
        )
        return all(wording.need is not Need.UNTRACED for wording in addresses)

    def is_doubtful(self, loops: set[str]) -> bool:
        """Whether the file may be an advert or a preview."""
        spots = [spot for wording in self.wordings[self.file].values() for spot in wording.spots]
        is_named_so = any(doubt_in(name) in _NOT_THE_VIDEO for spot in spots for name in spot.names)
        path = path_of(self.file.url).lower()
        return self.file.url in loops or is_named_so or any(p.search(path) for p in hints.DOUBT_IN_FILE_NAME.values())

    @property
    def merit(self) -> tuple[int, ...]:
        """A long key is less often equal by chance, and a detour leads through another video's "related" list."""
        keys = [spot for spot in self.spots if spot.source is None and spot.is_key]
        longest = max(len(spot.value) for spot in keys)
        own_id = self.shelf.text(self.shelf.proposed.get("id"), self.shelf.rows[self.row])
        is_id = any(spot.value == own_id for spot in keys)
        return (
            self.is_traced,
            min(longest, 4),
            -len(self.steps),
            is_id,
            max(self.steps or [self.file], key=_index).index,
        )


def _index(exchange: Exchange) -> int:
    return exchange.index


def chain_to(file: Exchange, shelf: Shelf, tracer: Tracer) -> Chain | None:
    recording = tracer.recording
    opening = recording.opening_of(file)
    first = max(shelf.exchange.index + 1, opening.exchanges.start if opening else 0)
    between = [source for source in recording.sources if first <= source.index < file.index]
    barred = {shelf.exchange, *shelf.requests_for_rows(recording)}
    chains = (_chain(shelf, row, between, file, tracer, barred) for row in range(len(shelf.spots)))
    return max(filter(None, chains), key=lambda chain: chain.merit, default=None)


def _chain(
    shelf: Shelf, row: int, between: list[Exchange], file: Exchange, tracer: Tracer, barred: set[Exchange]
) -> Chain | None:
    """Forwards, each request that repeats one of the video's own values; then backwards, those that were needed."""
    own = list(shelf.spots[row])
    marks = {spot.value for spot in own if spot.is_key}
    wordings: dict[Exchange, Wordings] = {}
    for exchange in (*between, file):
        if len(wordings) >= _MOST_REPLIES and exchange is not file:
            continue
        said = f"{exchange.url}\n{exchange.said}"
        if not any(mark in said and any(spans_of(mark, said)) for mark in marks):
            continue
        found = tracer.wordings(exchange, own, barred=(*wordings, *barred))
        if not any(spot.value in marks for wording in found.values() for spot in wording.spots if spot in own):
            continue
        for source in _asked_anew(found, between, tracer):
            wordings.setdefault(source, tracer.wordings(source))
        wordings[exchange] = found
        if exchange is not file and not (exchange.method == "POST" and is_act(exchange.url, "", shelf.exchange.url)):
            spots = tracer.spots(exchange)
            own += spots
            marks |= _marks_among(spots, shelf, tracer)
    if file not in wordings:
        return None
    wordings = {step: wordings[step] for step in sorted(wordings, key=_index)}
    steps = sorted(set(_needed_for(file, wordings)), key=_index)
    chain = Chain(shelf, row, file, wordings, steps)
    return chain if any(spot.source is None and spot.is_key for spot in chain.spots) else None


def _asked_anew(found: Wordings, between: list[Exchange], tracer: Tracer) -> Iterator[Exchange]:
    """The requests that name no video, but that the browser made for each and got another answer to: one-time keys."""
    for spot in (spot for wording in found.values() for spot in wording.spots):
        if (source := spot.source) is not None and source in between and source.use is Use.DATA:
            alike = (other for other in tracer.recording.sources if shape_of(other) == shape_of(source))
            if any(other.reply and spot.value not in other.reply.text for other in alike):
                yield source


def _marks_among(spots: list[Spot], shelf: Shelf, tracer: Tracer) -> set[str]:
    """The values that may tell a video from others: not words, and not what the site's first page had too."""
    first = tracer.recording.sources[0]
    common = {spot.value for spot in tracer.spots(first)} if first is not shelf.exchange else set()
    telling = (spot.value for spot in spots if len(spot.value) > 3 and not spot.value.isalpha())
    return {value for value in telling if value not in common or is_token(value)}


def _needed_for(exchange: Exchange, wordings: dict[Exchange, Wordings]) -> Iterator[Exchange]:
    sources = {spot.source for wording in wordings[exchange].values() for spot in wording.spots}
    for source in sources:
        if source is not None and source in wordings:
            yield source
            yield from _needed_for(source, wordings)
