"""What the headers of a page's files show: which are one content, which are sizes of one video, which a teaser."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from xxcrawl.errors import CrawlError
from xxcrawl.hints import Doubt
from xxcrawl.learn.leads import Source
from xxcrawl.learn.visits import Stop, Visit, slot_of
from xxcrawl.net.probe import Verified
from xxcrawl.propose.files import FileProposal
from xxcrawl.read.clip import as_one
from xxcrawl.read.video import Media, Video

MOST_MEASURED = 4  # of one page's files
_TEASER_SECONDS = 240
_LONGEST_TRAILER_SECONDS = 150
_LONGEST_GLIMPSE_SECONDS = 15  # a card may show the length of the clip that plays in it
_LONGEST_SPOT_SECONDS = 60  # of an advert, or of decoration


@dataclass
class Measures:
    probe: Callable[[Visit, Media, Source], asyncio.Future[Verified]]

    async def _probed(self, video: Video, visit: Visit, source: Source) -> Verified | None:
        """Its best copy's header; None if it has no copy that answers."""
        with contextlib.suppress(CrawlError, IndexError):
            return await self.probe(visit, video.media[0], source)
        return None

    async def _header(self, stop: Stop, found: FileProposal) -> Verified | None:
        return await self._probed(found.clip.video, stop.visit, stop.source)

    async def _headers(self, stop: Stop, files: list[FileProposal]) -> dict[FileProposal, Verified]:
        """The headers of the first few files, without those that don't answer."""
        probed = await asyncio.gather(*(self._header(stop, found) for found in files[:MOST_MEASURED]))
        return {found: file for found, file in zip(files, probed, strict=False) if file}

    async def is_a_film(self, video: Video, doubt: Doubt, visit: Visit, source: Source) -> bool:
        """Whether its length refutes a doubt: it is as long as its card says, or else too long for such a clip."""
        least: float = _LONGEST_TRAILER_SECONDS if doubt is Doubt.PREVIEW else _LONGEST_SPOT_SECONDS
        if doubt is not Doubt.LOOP and (stated := visit.lead.candidate.video.facts.duration_seconds):
            least = max(0.8 * stated, _LONGEST_GLIMPSE_SECONDS)
        file = await self._probed(video, visit, source)
        return bool(file and file.seconds and file.seconds >= least)

    async def end_of(self, stop: Stop, found: FileProposal) -> str:
        """The address to which it redirects; "" if it does not."""
        file = await self._header(stop, found)
        return file.final_url if file and file.final_url != file.url else ""

    async def fingerprint(self, stop: Stop, found: FileProposal) -> str:
        file = await self._header(stop, found)
        return file.fingerprint if file else ""

    async def are_one_clip(self, stop: Stop, mine: FileProposal, witness: Stop, theirs: FileProposal) -> bool:
        """Whether they have the same bytes, and are short enough for an advert."""
        here, there = await asyncio.gather(self._header(stop, mine), self._header(witness, theirs))
        if not (here and there and here.fingerprint):
            return False
        return here.fingerprint == there.fingerprint and (here.seconds or 0) < _LONGEST_TRAILER_SECONDS

    async def are_different_clips(self, stop: Stop, one: FileProposal, other: FileProposal) -> bool:
        prints = {file.fingerprint for file in (await self._headers(stop, [one, other])).values() if file.fingerprint}
        return len(prints) > 1

    async def tallest(self, stop: Stop, files: list[FileProposal]) -> int:
        """The greatest height, by a label or a header; 0 if neither tells."""
        labelled = (copy.height for found in files for copy in found.clip.copies)
        measured = (file.height for file in (await self._headers(stop, files)).values())
        return max(filter(None, (*labelled, *measured)), default=0)

    async def is_teaser_of(self, stop: Stop, found: FileProposal, other: Video, source: Source) -> bool:
        whole = await self._probed(other, stop.visit, source)
        return bool(whole and _is_a_teaser(await self._header(stop, found), whole.seconds or 0))

    async def are_sizes(self, stop: Stop) -> bool:
        """Whether the page's few files have one length, and each another height."""
        files = stop.reading.files if len(stop.reading.files) <= MOST_MEASURED else []
        lengths = {
            it.height: it.seconds for it in (await self._headers(stop, files)).values() if it.seconds and it.height
        }
        return len(lengths) == len(files) > 1 and max(lengths.values()) - min(lengths.values()) <= 1

    async def whole_video_among(self, stop: Stop, files: list[FileProposal]) -> FileProposal:
        """The first that is no teaser of a far longer one, with the files of its length and other sizes as copies."""
        if len(files) < 2:
            return files[0]
        lengths = {found: file for found, file in (await self._headers(stop, files)).items() if file.seconds}
        longest = max((file.seconds or 0 for file in lengths.values()), default=0)
        best = next(found for found in files if not _is_a_teaser(lengths.get(found), longest))
        if best not in lengths:
            return best
        sizes = {_size_of(best, lengths[best]): best}
        for found, file in lengths.items():
            is_as_long = abs((file.seconds or 0) - (lengths[best].seconds or 0)) <= 1
            if is_as_long and found.clip.facts.title in ("", best.clip.facts.title):
                sizes.setdefault(_size_of(found, file), found)
        if len(sizes) < 2 or None in sizes:
            return best
        rules = {slot_of(rule): rule for found in sizes.values() for rule in found.rules}
        return replace(best, clip=as_one([found.clip for found in sizes.values()]), rules=list(rules.values()))


def _is_a_teaser(file: Verified | None, whole_seconds: float) -> bool:
    return bool(file and file.seconds and file.seconds < min(_TEASER_SECONDS, whole_seconds / 5))


def _size_of(found: FileProposal, file: Verified) -> object:
    """What tells one copy from another; None if nothing does."""
    rate = found.clip.copies[0].bitrate
    return (file.height, rate) if file.height or rate else None
