"""Works backwards from a file that played: which reply held its address, and what that reply's request needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from xxcrawl import hints
from xxcrawl.desk.tracing.extracts import Extract
from xxcrawl.desk.tracing.recording import Exchange, Recording, Use
from xxcrawl.desk.tracing.rowlists import RowList
from xxcrawl.desk.tracing.slots import Where, shape_of
from xxcrawl.desk.tracing.tokens import is_token, spans_of
from xxcrawl.desk.tracing.tracer import Derivations, Need, Tracer
from xxcrawl.hints import Doubt
from xxcrawl.parse.filekinds import path_of
from xxcrawl.parse.words import doubt_in
from xxcrawl.read.links import is_act

_MOST_REPLIES = 12  # of one video
_NOT_THE_VIDEO = (Doubt.ADVERT, Doubt.PREVIEW, Doubt.RELATED, Doubt.DECORATION)


@dataclass(eq=False)
class Chain:
    """The way from one row to one file."""

    row_list: RowList
    row: int
    file: Exchange
    derivations: dict[Exchange, Derivations]  # of each request that names this video, in order, and last of the file
    steps: list[Exchange]  # those of them whose replies the file's address needs

    @property
    def extracts(self) -> list[Extract]:
        needed = (*self.steps, self.file)
        return [
            extract
            for step in needed
            for derivation in self.derivations[step].values()
            for extract in derivation.extracts
        ]

    @property
    def preludes(self) -> list[Exchange]:
        """Requests that gave no value, and whose cookie may be what lets the file play."""
        others = (step for step in self.derivations if step not in self.steps and step is not self.file)
        return [step for step in others if step.cookies and not is_act(step.url)]

    @property
    def is_traced(self) -> bool:
        """Whether each address is known. A parameter that is not may prove needless."""
        addresses = (
            derivation
            for step in (*self.steps, self.file)
            for slot, derivation in self.derivations[step].items()
            if slot.where is Where.ADDRESS
        )
        return all(derivation.need is not Need.UNTRACED for derivation in addresses)

    def is_doubtful(self, recording: Recording) -> bool:
        """Whether the file may be an advert or a preview."""
        extracts = [extract for derivation in self.derivations[self.file].values() for extract in derivation.extracts]
        extracts = [extract for extract in extracts if extract.source is None or extract.source in self.derivations]
        is_named_so = any(doubt_in(name) in _NOT_THE_VIDEO for extract in extracts for name in extract.names)
        path = path_of(self.file.url).lower()
        is_named_so = is_named_so or any(pattern.search(path) for pattern in hints.DOUBT_IN_FILE_NAME.values())
        return is_named_so or self.file.url in recording.loops or recording.played_for_several(self.file)

    @property
    def keys(self) -> list[Extract]:
        """The row's own values that the way builds on."""
        return [extract for extract in self.extracts if extract.source is None and extract.is_key]

    @property
    def key_length(self) -> int:
        return max(len(key.value) for key in self.keys)

    @property
    def merit(self) -> tuple[int, ...]:
        """A long key is less often equal by chance, and a detour leads through another video's "related" list."""
        own_id = self.row_list.text(self.row_list.proposed.get("id"), self.row_list.rows[self.row])
        is_id = any(extract.value == own_id for extract in self.keys)
        return (
            self.is_traced,
            min(self.key_length, 4),
            -len(self.steps),
            is_id,
            max(self.steps or [self.file], key=_index).index,
        )


def _index(exchange: Exchange) -> int:
    return exchange.index


def chain_to(file: Exchange, row_list: RowList, tracer: Tracer, barred: set[Exchange]) -> Chain | None:
    """By the requests since the card was clicked; failing that, also by those that an app made ahead of the click.

    `barred` are the requests for single videos, whose replies have no values for all.
    """
    recording = tracer.recording
    opening = recording.opening_of(file)
    later = [source for source in recording.sources if row_list.exchange.index < source.index < file.index]
    since_click = [source for source in later if not opening or source.index in opening.exchanges]
    latest = {(source.url, source.body): source for source in later if recording.opening_of(source) in (None, opening)}

    def best(between: list[Exchange]) -> Chain | None:
        chains = (_chain(row_list, row, between, file, tracer, barred) for row in range(len(row_list.extracts)))
        return max(filter(None, chains), key=lambda chain: chain.merit, default=None)

    if (chain := best(since_click)) or since_click == later:
        return chain
    shapes = Counter(shape_of(source) for source in latest.values() if source in barred)
    ahead = [it for it in latest.values() if it in since_click or (it in barred and shapes[shape_of(it)] > 2)]
    return best(sorted(ahead, key=_index))


def _chain(
    row_list: RowList, row: int, between: list[Exchange], file: Exchange, tracer: Tracer, barred: set[Exchange]
) -> Chain | None:
    """Forwards, each request that repeats one of the video's own values; then backwards, those that were needed."""
    own = list(row_list.extracts[row])
    marks = {extract.value for extract in own if extract.is_key}
    derivations: dict[Exchange, Derivations] = {}
    for exchange in (*between, file):
        if len(derivations) >= _MOST_REPLIES and exchange is not file:
            continue
        said = f"{exchange.url}\n{exchange.said}"
        if not any(mark in said and any(spans_of(mark, said)) for mark in marks):
            continue
        found = tracer.derivations(exchange, own, barred=(*derivations, *barred))
        if not any(
            extract.value in marks for derivation in found.values() for extract in derivation.extracts if extract in own
        ):
            continue
        for source in _asked_anew(found, between, tracer):
            derivations.setdefault(source, tracer.derivations(source))
        derivations[exchange] = found
        if exchange is not file and not (exchange.method == "POST" and is_act(exchange.url, "", row_list.exchange.url)):
            extracts = tracer.extracts(exchange)
            own += extracts
            marks |= _marks_among(extracts, row_list, tracer)
    if file not in derivations:
        return None
    derivations = {step: derivations[step] for step in sorted(derivations, key=_index)}
    steps = sorted(set(_needed_for(file, derivations)), key=_index)
    chain = Chain(row_list, row, file, derivations, steps)
    return chain if chain.keys else None


def _asked_anew(found: Derivations, between: list[Exchange], tracer: Tracer) -> Iterator[Exchange]:
    """The requests that name no video, but that the browser made for each and got another answer to: one-time keys."""
    for extract in (extract for derivation in found.values() for extract in derivation.extracts):
        if (source := extract.source) is not None and source in between and source.use is Use.DATA:
            alike = (other for other in tracer.recording.sources if shape_of(other) == shape_of(source))
            if any(other.reply and extract.value not in other.reply.text for other in alike):
                yield source


def _marks_among(extracts: list[Extract], row_list: RowList, tracer: Tracer) -> set[str]:
    """The values that may tell a video from others: not words, and not what the site's first page had too."""
    first = tracer.recording.sources[0]
    common = {extract.value for extract in tracer.extracts(first)} if first is not row_list.exchange else set()
    telling = (extract.value for extract in extracts if len(extract.value) > 3 and not extract.value.isalpha())
    return {value for value in telling if value not in common or is_token(value)}


def _needed_for(exchange: Exchange, derivations: dict[Exchange, Derivations]) -> Iterator[Exchange]:
    sources = {extract.source for derivation in derivations[exchange].values() for extract in derivation.extracts}
    for source in sources:
        if source is not None and source in derivations:
            yield source
            yield from _needed_for(source, derivations)
