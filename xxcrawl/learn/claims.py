"""One file never goes out under two ids, and one picture is the cover of one video."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Any

from xxcrawl.errors import Reason
from xxcrawl.language import tr
from xxcrawl.learn.evidence import Evidence, are_different, is_tied
from xxcrawl.learn.leads import Lead, NoWorkingFile
from xxcrawl.net.probe import Verified
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.read.copies import file_address

_PATIENCE_SECONDS = 3
_LONGEST_NOTICE_SECONDS = 30
_TITLES_REMEMBERED = 2000


class Claims:
    """Files and covers are kept as hashes, since a run may see a great many."""

    def __init__(self, evidence: Evidence, seen: Container[str]) -> None:
        self._evidence = evidence
        self._seen = seen
        self._owners: dict[int, str] = {}
        self._listed: set[int] = set()  # the ids of the listing's videos
        self._released: set[str] = set()
        self._notices: set[int] = set()
        self._longest = 0.0  # of the run's videos, in seconds
        self._in_doubt: dict[int, Lead] = {}
        self._under_way: dict[str, asyncio.Event] = {}
        self._first_with_title: dict[str, Lead] = {}
        self._twins: dict[str, str] = {}  # by their ids

    def listed(self, leads: Sequence[Lead]) -> None:
        self._listed.update(hash(lead.candidate.source_id) for lead in leads)
        self._released.difference_update(lead.candidate.source_id for lead in leads)
        if len(self._first_with_title) > _TITLES_REMEMBERED:
            self._first_with_title.clear()
        for lead in sorted(leads[:_TITLES_REMEMBERED], key=lambda lead: lead.candidate.source_id not in self._seen):
            if lead.candidate.video.facts.has_whole_title:
                self._first_with_title.setdefault(lead.title, lead)

    def twin_of(self, lead: Lead) -> Lead | None:
        """An earlier or seen card of the same title, once. If it has this card's file, it has the first claim."""
        twin = self._first_with_title.get(lead.title)
        if twin is None or twin.candidate.source_id == lead.candidate.source_id:
            return None
        self._twins[lead.candidate.source_id] = twin.candidate.source_id
        return self._first_with_title.pop(lead.title)

    async def settled(self, twin: Lead, start: Callable[[], asyncio.Future[Any]]) -> None:
        """Waits until the twin has claimed its file. A seen one is resolved for that alone, by `start`."""
        await asyncio.sleep(0)  # those that were started together get under way
        if claimed := self._under_way.get(twin.candidate.source_id):
            await claimed.wait()
        elif twin.candidate.source_id in self._seen:
            await asyncio.wait([start()])

    @contextlib.contextmanager
    def under_way(self, lead: Lead) -> Iterator[None]:
        claimed = self._under_way[lead.candidate.source_id] = asyncio.Event()
        try:
            yield
        finally:
            claimed.set()
            self._under_way.pop(lead.candidate.source_id, None)

    async def file(self, lead: Lead, file: Verified) -> None:
        """Raises unless it is this video's alone.

        A link that redirects to an address with nothing of the card's in it may lead to a notice, which other
        videos' links would lead to as well. So may a clip that is far shorter than the site's others. Either waits for
        the videos that are under way.
        """
        own_id, final = lead.candidate.source_id, file.final_url or file.url
        is_redirected = file_address(final) != file_address(file.url)
        has_a_name = is_redirected or is_media_url(final)  # its query then tells files apart only if their bytes differ
        key = hash((file_address(final).partition("?")[0], file.fingerprint) if has_a_name else file_address(final))
        owner = self._owner(key, own_id)
        is_advert = file.fingerprint in self._evidence.advert_bytes and not is_tied(final, lead)
        if is_advert or (owner != own_id and are_different(self._in_doubt.get(key, lead), lead)):
            self._notices.add(key)
        if own_id in self._under_way:
            self._under_way[own_id].set()
        self._longest = max(self._longest, file.seconds or 0)
        is_brief = 0 < (file.seconds or 0) < min(_LONGEST_NOTICE_SECONDS, self._longest / 20)
        if owner == own_id and (is_redirected or is_brief) and not is_tied(final, lead):
            self._in_doubt[key] = lead
            others = [asyncio.ensure_future(claimed.wait()) for claimed in self._under_way.values()]
            await asyncio.wait(others, timeout=_PATIENCE_SECONDS) if others else None
            del self._in_doubt[key]
            for waiting in others:
                waiting.cancel()
        if owner != own_id or key in self._notices:
            if key in self._notices or self._twins.get(own_id) != owner:  # a profile must not lose the twin's file
                self._evidence.leave_out(file.url)
            whose = (
                tr("other videos lead to it too")
                if key in self._notices
                else tr("it is the file of {owner}", owner=owner)
            )
            raise NoWorkingFile(
                Reason.SHARED_FILE, tr("{final} is not this video's own: {whose}", final=final, whose=whose)
            )

    def release(self, source_ids: Iterable[str]) -> None:
        """Cards that prove to be albums, or no part of the listing, give up what they claimed as samples."""
        self._released.update(source_id for source_id in source_ids if hash(source_id) not in self._listed)

    def _owner(self, key: int, claimant: str) -> str:
        if key not in self._owners or self._owners[key] in self._released:
            self._owners[key] = claimant
        return self._owners[key]

    def cover(self, lead: Lead, picture: Verified) -> bool:
        """Whether it is this video's alone. The host discards videos that have like titles and one cover."""
        key = hash(file_address(picture.final_url or picture.url))
        return self._owner(key, lead.candidate.source_id) == lead.candidate.source_id
