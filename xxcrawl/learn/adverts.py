"""The places on a site's pages that hold adverts whose addresses vary, so that comparing addresses can't show them."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterable

from xxcrawl.errors import CrawlError
from xxcrawl.hints import Doubt
from xxcrawl.learn.containment import read
from xxcrawl.learn.evidence import is_own
from xxcrawl.learn.leads import Lead
from xxcrawl.learn.measures import Measures
from xxcrawl.learn.visits import Stop, Visits, slot_of
from xxcrawl.plan.routes import Call
from xxcrawl.propose.files import FileProposal, propose_files
from xxcrawl.propose.identity import Identity
from xxcrawl.read.playlinks import has_key, own_key
from xxcrawl.tasks import detached


class Adverts:
    def __init__(self, visits: Visits, measures: Measures) -> None:
        self._visits = visits
        self._evidence = visits.evidence
        self._measures = measures
        self._slots: dict[int, set[str]] = defaultdict(set)  # by the number of hops to their page
        self._rotations: dict[str, asyncio.Task[bool]] = {}

    def have_place_of(self, found: FileProposal, stop: Stop) -> bool:
        return slot_of(found.rules[0]) in self._slots[len(stop.way)]

    def is_shared(self, found: FileProposal, lead: Lead) -> bool:
        """Whether other videos' pages have the same address in its place."""
        marks = ((slot_of(found.rules[0]), copy.address) for copy in found.clip.copies)
        return not is_own(found.clip, lead) and any(map(self._evidence.is_common, marks))

    async def find_by_redirects(self, stop: Stop, files: list[FileProposal], witnesses: list[Stop]) -> None:
        """An address that has the card's key leads to the same file as its siblings' do, and the page has another."""
        if len(files) < 2 or stop.visit not in self._visits.samples(stop.visit.lead.kind):
            return
        for found in (found for found in files if is_own(found.clip, stop.visit.lead)):
            pairs = [(it, same) for it in witnesses if (same := found.counterpart_in(it.reading.files))]
            ends = await asyncio.gather(*(self._measures.end_of(*pair) for pair in ((stop, found), *pairs)))
            if pairs and ends[0] and len(set(ends)) == 1:
                self._note([found], stop)

    async def find_by_bytes(self, stop: Stop, rivals: list[FileProposal], witnesses: list[Stop]) -> None:
        """Their bytes recur on the siblings' pages, beside a file that differs or under a new address at each view."""
        lead, has_doubts = stop.visit.lead, any(found.is_in_doubt for found in rivals)
        for witness in witnesses[:2]:
            theirs = [
                other
                for other in witness.reading.files
                if not (other.is_ruled_out or self.is_shared(other, witness.visit.lead))
                if has_doubts or not other.is_in_doubt
            ]
            theirs.sort(key=lambda other: is_own(other.clip, witness.visit.lead))  # for a place that holds both
            has_no_rival = len(theirs) < 2 and all(_has_short_key(found, lead) for found in rivals)
            if len(rivals) < 2 and (has_no_rival or all(is_own(found.clip, lead) for found in rivals)):
                continue
            pairs = {found: same for found in rivals if (same := found.counterpart_in(theirs))}
            recurs = await asyncio.gather(*(self._measures.are_one_clip(stop, it, witness, pairs[it]) for it in pairs))
            if not all(recurs) or len(theirs) > len(pairs) or (pairs and await self._rotate(stop, rivals)):
                for found in (it for it, does in zip(pairs, recurs, strict=True) if does and not is_own(it.clip, lead)):
                    if self._has_slot_to_itself(pairs[found], witness):
                        self._note([found], stop)
                    elif not _has_short_key(found, lead):  # videos stand in that place too, so only its bytes tell
                        self._evidence.advert_bytes.add(await self._measures.fingerprint(stop, found))

    async def without_changing(self, stop: Stop, files: list[FileProposal]) -> list[FileProposal]:
        """Without those whose addresses change when a sample is read again. If all do, their bytes must too."""
        samples = self._visits.samples(stop.visit.lead.kind)
        is_asked = not self._slots[len(stop.way)] and len(samples) > 1 and stop.visit in samples
        if not (is_asked and (files[1:] or await self._may_stand_before_the_video(stop, files[0]))):
            return [found for found in files if not self.have_place_of(found, stop)]
        again = await self._read_again(stop)
        steady = _unchanged(files, again)
        if not steady:
            steady = [found for found in files if not await self._becomes_another_clip(stop, found, again)]
        self._note((found for found in files if found not in steady), stop)
        return steady

    async def _becomes_another_clip(self, stop: Stop, found: FileProposal, again: list[FileProposal]) -> bool:
        same = found.counterpart_in(again) if self._has_slot_to_itself(found, stop) else None
        return bool(same and await self._measures.are_different_clips(stop, found, same))

    def _note(self, adverts: Iterable[FileProposal], stop: Stop) -> None:
        self._slots[len(stop.way)] |= {slot_of(it.rules[0]) for it in adverts if self._has_slot_to_itself(it, stop)}

    def _has_slot_to_itself(self, found: FileProposal, stop: Stop) -> bool:
        others = (other for other in stop.reading.files if other.clip.copies[0] != found.clip.copies[0])
        return all(self.is_shared(other, stop.visit.lead) for other in others if found.rules[0] in other.rules)

    async def _may_stand_before_the_video(self, stop: Stop, found: FileProposal) -> bool:
        """Whether it is as short as an advert, and the page has another file, or names something of its own."""
        others = (other for other in stop.reading.files if other is not found and not other.is_anothers)
        hops = (hop for hop in stop.reading.hops if hop.promise and not self._evidence.is_common(hop.mark))
        has_more = any(others) or any(hops)
        return has_more and not await self._measures.is_a_film(found.clip.video, Doubt.ADVERT, stop.visit, stop.source)

    async def _rotate(self, stop: Stop, files: list[FileProposal]) -> bool:
        """Whether they all have other addresses at each view. One page answers for its siblings."""

        async def all_change() -> bool:
            return not _unchanged(files, await self._read_again(stop))

        if (slot := slot_of(files[0].rules[0])) not in self._rotations:
            self._rotations[slot] = detached(all_change())
        return await asyncio.shield(self._rotations[slot])

    async def _read_again(self, stop: Stop) -> list[FileProposal]:
        try:
            again = await stop.visit.fresh_page(Call(stop.page.url), stop.source)
        except CrawlError:
            return stop.reading.files
        again.file_shapes = self._evidence.file_shapes
        return await read(again, lambda page: propose_files(page, Identity(page.url)))


def _unchanged(files: list[FileProposal], again: list[FileProposal]) -> list[FileProposal]:
    """Those that have the same address at the next view, but for its signature."""
    families = {copy.family for found in again for copy in found.clip.copies}
    return [found for found in files if found.clip.copies[0].family in families]


def _has_short_key(found: FileProposal, lead: Lead) -> bool:
    """As `7.mp4` has that of `/watch/7`, which is too short to tie a file against other evidence."""
    return has_key(found.clip.copies[0].url, own_key(lead.candidate.detail_url))
