"""From a recording to the profiles that it suggests, the likeliest first."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from xxcrawl.desk.tracing.chains import Chain, chain_to
from xxcrawl.desk.tracing.columns import Columns
from xxcrawl.desk.tracing.recording import Exchange, Recording
from xxcrawl.desk.tracing.shelves import Shelf, shelves_in
from xxcrawl.desk.tracing.slots import Where, shape_of
from xxcrawl.desk.tracing.turning import Turning, turning_of
from xxcrawl.desk.tracing.wording import Tracer
from xxcrawl.desk.tracing.writer import Option, Writer, Written
from xxcrawl.plan.expression import Rule

_MOST_FILES = 12
_MOST_SHELVES = 40  # that one file is traced to


@dataclass
class Candidate:
    tracer: Tracer
    shelf: Shelf
    turning: Turning
    columns: Columns
    chains: list[Chain]  # that go the same way; none where no file was traced

    def written(self, without: Collection[Option] = ()) -> Written:
        return Writer(self.tracer, self.turning, self.columns, without).write(next(iter(self.chains), None))

    @property
    def is_traced(self) -> bool:
        return all(slot.where is not Where.ADDRESS for _, slot in self.written().untraced)

    @property
    def is_plain(self) -> bool:
        return any(not chain.is_doubtful(self.tracer.recording.loops) for chain in self.chains)

    @property
    def merit(self) -> tuple[float, ...]:
        """Of two ways that hold for as many cards, the later file is the video: adverts and previews come before it."""
        recording = self.tracer.recording
        rows = {chain.shelf.members(chain.shelf.page)[chain.row] for chain in self.chains}
        was_clicked = any(recording.opening_of(chain.file) for chain in self.chains)
        shown = round(self.shelf.share_shown(recording))
        last_file = max(chain.file.index for chain in self.chains)
        steps = len(self.chains[0].steps)
        return was_clicked, self.turning.is_seen, len(rows), shown, len(self.shelf.rows), last_file, -steps


def candidates_in(recording: Recording, stated_id: Rule = None) -> list[Candidate]:
    """`stated_id` is an earlier profile's rule, which stays if it can."""
    tracer = Tracer(recording)
    shelves = {source: shelves_in(source) for source in _distinct(recording.sources)}
    chains = [
        chain
        for file in recording.files[:_MOST_FILES]
        for shelf in _shelves_before(file, shelves)
        if (chain := chain_to(file, shelf, tracer))
    ]
    of_videos = {step for chain in chains for step in chain.steps if chain.merit[1] > 1}
    by_list: dict[str, list[Chain]] = defaultdict(list)
    for chain in chains:
        if chain.shelf.exchange not in of_videos:
            by_list[json.dumps([shape_of(chain.shelf.exchange), chain.shelf.rule])].append(chain)
    found = [candidate for alike in by_list.values() for candidate in _of_one_list(alike, tracer, of_videos)]
    doubtful = {chain.file for chain in chains if chain.is_doubtful(recording.loops)}
    doubtful -= {chain.file for chain in chains if not chain.is_doubtful(recording.loops)}
    has_played = any(file not in doubtful and file.url not in recording.loops for file in recording.files)
    # Where the video itself played and can't be traced, its preview is no answer.
    found = [candidate for candidate in found if candidate.is_plain or not has_played]
    found.sort(key=lambda candidate: candidate.merit, reverse=True)
    found = found or _without_files([shelf for same in shelves.values() for shelf in same], tracer, has_played)
    for candidate in found if stated_id else ():
        candidate.columns.keep_id(stated_id)
    return found


def _distinct(sources: list[Exchange]) -> list[Exchange]:
    """Each load of a page repeats its requests, and mostly gets the same replies."""
    first = {(one.url, one.body, one.reply.body if one.reply else b""): one for one in reversed(sources)}
    return sorted(first.values(), key=lambda source: source.index)


def _shelves_before(file: Exchange, shelves: dict[Exchange, list[Shelf]]) -> list[Shelf]:
    earlier = [shelf for source, held in shelves.items() if source.index < file.index for shelf in held]
    return sorted(earlier, key=lambda shelf: -min(len(shelf.rows), 5))[:_MOST_SHELVES]


def _of_one_list(chains: list[Chain], tracer: Tracer, of_videos: set[Exchange]) -> list[Candidate]:
    """Chains that give the same rules bear each other out."""
    turning = turning_of(chains[0].shelf, tracer, of_videos)
    alike: dict[str, Candidate] = {}
    for chain in sorted(chains, key=lambda chain: chain.merit, reverse=True):
        candidate = Candidate(tracer, chain.shelf, turning, Columns(chain.shelf, [chain], tracer), [chain])
        keys = candidate.written().keys
        way = json.dumps([keys.get("video"), keys.get("hops"), keys["listing"].get("media")])
        if (known := alike.setdefault(way, candidate)) is not candidate:
            known.chains.append(chain)
    return list(alike.values())


def _without_files(shelves: list[Shelf], tracer: Tracer, has_played: bool) -> list[Candidate]:
    """The list that the cards showed, if its rows lead anywhere. A run then looks for the files as on any site."""
    recording = tracer.recording
    leading = [shelf for shelf in shelves if len(shelf.rows) > 1 and {"link", "media"} & shelf.proposed.keys()]
    leading = [shelf for shelf in leading if not (has_played and "media" in shelf.proposed)]
    ranked = sorted(
        leading, key=lambda shelf: (-round(shelf.share_shown(recording)), shelf.is_markup, -len(shelf.rows))
    )
    return [
        Candidate(tracer, shelf, turning_of(shelf, tracer, set()), Columns(shelf, [], tracer), [])
        for shelf in ranked[:1]
    ]
