"""From a recording to the profiles that it suggests, the likeliest first."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from xxcrawl.desk.tracing.chains import Chain, chain_to
from xxcrawl.desk.tracing.paging import TracedPaging, paging_of
from xxcrawl.desk.tracing.recording import Exchange, Recording
from xxcrawl.desk.tracing.rowfields import RowFields
from xxcrawl.desk.tracing.rowlists import RowList, are_alike, row_lists_in
from xxcrawl.desk.tracing.slots import Where, shape_of
from xxcrawl.desk.tracing.tracer import Tracer
from xxcrawl.desk.tracing.writer import Option, Writer, Written
from xxcrawl.plan.expression import Rule

_MOST_FILES = 12
_MOST_ROW_LISTS = 40  # that one file is traced to


@dataclass
class Candidate:
    tracer: Tracer
    row_list: RowList
    paging: TracedPaging
    row_fields: RowFields
    chains: list[Chain]  # that go the same way; none where no file was traced
    is_followed: bool = False  # another file played later for one of the same rows, as the video does after a preview

    def written(self, without: Collection[Option] = ()) -> Written:
        return Writer(self.tracer, self.paging, self.row_fields, without).write(next(iter(self.chains), None))

    @property
    def is_traced(self) -> bool:
        return all(slot.where is not Where.ADDRESS for _, slot in self.written().untraced)

    @property
    def is_plain(self) -> bool:
        return any(not chain.is_doubtful(self.tracer.recording) for chain in self.chains)

    @property
    def is_by_chance(self) -> bool:
        """Whether it rests on one small number, as any menu has, in a list that has no titles."""
        return len(self.files) == 1 and self.chains[0].key_length < 3 and "title" not in self.row_fields.rules

    @property
    def files(self) -> dict[str, Exchange]:
        """By the row."""
        return {chain.row_list.members(chain.row_list.page)[chain.row]: chain.file for chain in self.chains}

    @property
    def merit(self) -> tuple[float, ...]:
        """Of two ways that hold for as many cards, the later file is the video: adverts and previews come before it."""
        recording = self.tracer.recording
        was_clicked = any(recording.opening_of(chain.file) for chain in self.chains)
        shown = round(self.row_list.share_shown(recording))
        last_file = max(chain.file.index for chain in self.chains)
        steps = len(self.chains[0].steps)
        rows = len(self.files)
        return (
            was_clicked,
            self.paging.is_seen,
            not self.is_followed,
            rows,
            shown,
            len(self.row_list.rows),
            last_file,
            -steps,
        )


def candidates_in(recording: Recording, stated_id: Rule = None) -> list[Candidate]:
    """`stated_id` is an earlier profile's rule, which stays if it can."""
    tracer = Tracer(recording)
    row_lists = {source: row_lists_in(source) for source in _distinct(recording.sources)}
    for_rows: dict[str, set[Exchange]] = defaultdict(set)  # of all of a list's pages
    for row_list in (row_list for held in row_lists.values() for row_list in held):
        for_rows[row_list.kind] |= row_list.requests_for_rows(recording)
    chains = [
        chain
        for file in _files_to_trace(recording)
        for row_list in _row_lists_before(file, row_lists)
        if (chain := chain_to(file, row_list, tracer, for_rows[row_list.kind] - {row_list.exchange}))
    ]
    chains = [chain for chain in chains if not _is_detour(chain, row_lists, knows_clicks=bool(recording.openings))]
    steps = (step for chain in chains for step in chain.steps if chain.key_length > 1)
    of_videos = {step for step in steps if not recording.is_turn(step)}
    chains_from_lists = [chain for chain in chains if chain.row_list.exchange not in of_videos]
    pagings = {it: paging_of(it, tracer, of_videos) for it in {chain.row_list for chain in chains_from_lists}}
    by_list: dict[str, list[Chain]] = defaultdict(list)
    for chain in chains_from_lists:
        by_list[json.dumps([pagings[chain.row_list].first.exchange.index, chain.row_list.rule])].append(chain)
    found = [one for alike in by_list.values() for one in _of_one_list(alike, pagings[alike[0].row_list], tracer)]
    doubtful = {chain.file for chain in chains if chain.is_doubtful(recording)}
    doubtful -= {chain.file for chain in chains if not chain.is_doubtful(recording)}
    has_played = any(file not in doubtful and file.url not in recording.loops for file in recording.files)
    # Where the video itself played and can't be traced, its preview is no answer.
    found = [candidate for candidate in found if (candidate.is_plain or not has_played) and not candidate.is_by_chance]
    found.sort(key=lambda candidate: candidate.merit, reverse=True)
    found = found or _without_files([row_list for same in row_lists.values() for row_list in same], tracer, has_played)
    for candidate in found if stated_id else ():
        candidate.row_fields.keep_id(stated_id)
    return found


def _is_detour(chain: Chain, row_lists: dict[Exchange, list[RowList]], knows_clicks: bool) -> bool:
    """Whether it goes on by another video's row: of the next page or, where clicks are not known, a "related" list.

    A series' first episode is no other video.
    """
    own = {key.value for key in chain.keys}
    for extract in (extract for extract in chain.extracts if extract.source in chain.steps):
        for inner in row_lists.get(extract.source, ()) if extract.source else ():
            is_page = inner.kind == chain.row_list.kind or are_alike(inner.rows, chain.row_list.rows)
            if is_page or (not knows_clicks and {"title", "cover"} <= inner.proposed.keys()):
                rows = [{it.value for it in row if it.is_key} for row in inner.extracts[not is_page :]]
                if any(extract.value in row and own.isdisjoint(row) for row in rows):
                    return True
    return False


def _files_to_trace(recording: Recording) -> list[Exchange]:
    """Some of each form, and first those that a click asked for: a page of previews must not crowd out the video."""
    earlier: Counter[object] = Counter()
    ranks: dict[Exchange, tuple[bool, int]] = {}
    for file in recording.files:
        ranks[file] = file.url in recording.loops or not recording.opening_of(file), earlier[shape_of(file)]
        earlier[shape_of(file)] += 1
    return sorted(sorted(ranks, key=ranks.__getitem__)[:_MOST_FILES], key=lambda file: file.index)


def _distinct(sources: list[Exchange]) -> list[Exchange]:
    """Each load of a page repeats its requests, and mostly gets the same replies."""
    first = {(one.url, one.body, one.reply.body if one.reply else b""): one for one in reversed(sources)}
    return sorted(first.values(), key=lambda source: source.index)


def _row_lists_before(file: Exchange, row_lists: dict[Exchange, list[RowList]]) -> list[RowList]:
    earlier = [row_list for source, held in row_lists.items() if source.index < file.index for row_list in held]
    earlier = [it for it in earlier if it.rows[1:]] or earlier  # a lone record is mostly a setting, or one video's own
    return sorted(earlier, key=lambda row_list: -min(len(row_list.rows), 5))[:_MOST_ROW_LISTS]


def _of_one_list(chains: list[Chain], paging: TracedPaging, tracer: Tracer) -> list[Candidate]:
    """Chains that give the same rules bear each other out."""
    alike: dict[str, Candidate] = {}
    for chain in sorted(chains, key=lambda chain: chain.merit, reverse=True):
        candidate = Candidate(tracer, chain.row_list, paging, RowFields(chain.row_list, [chain], tracer), [chain])
        keys = candidate.written().keys
        way = json.dumps([keys.get("video"), keys.get("hops"), keys["listing"].get("media")])
        if (known := alike.setdefault(way, candidate)) is not candidate:
            known.chains.append(chain)
    plain = [(row, file) for candidate in alike.values() if candidate.is_plain for row, file in candidate.files.items()]
    for candidate in alike.values():
        files = candidate.files
        pairs = ((files[row], file) for row, file in plain if row in files)
        candidate.is_followed = any(own.index < file.index and _are_unlike(own, file) for own, file in pairs)
    return list(alike.values())


def _are_unlike(one: Exchange, other: Exchange) -> bool:
    """Copies of one video, between which a player switches, mostly share their folder."""
    folders = {file.url.partition("?")[0].rpartition("/")[0] for file in (one, other)}
    return len(folders) > 1 and shape_of(one) != shape_of(other)


def _without_files(row_lists: list[RowList], tracer: Tracer, has_played: bool) -> list[Candidate]:
    """The list that the cards showed, if its rows lead anywhere. A run then looks for the files as on any site."""
    recording = tracer.recording
    leading = [
        row_list for row_list in row_lists if len(row_list.rows) > 1 and {"link", "media"} & row_list.proposed.keys()
    ]
    leading = [row_list for row_list in leading if not (has_played and "media" in row_list.proposed)]
    ranked = sorted(
        leading, key=lambda row_list: (-round(row_list.share_shown(recording)), row_list.is_markup, -len(row_list.rows))
    )
    return [
        Candidate(tracer, row_list, paging_of(row_list, tracer, set()), RowFields(row_list, [], tracer), [])
        for row_list in ranked[:1]
    ]
