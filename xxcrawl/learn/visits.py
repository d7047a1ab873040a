"""The pages of one video, each fetched once, and its siblings' pages to compare them with."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.containment import contained, read
from xxcrawl.learn.evidence import Evidence, are_different
from xxcrawl.learn.leads import Lead, Source
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.net.probe import NotAVideo, Verified
from xxcrawl.parse.page import Page, join
from xxcrawl.plan.routes import Call, Route
from xxcrawl.propose.kinds import GroupKind
from xxcrawl.propose.video import Reading, read_video
from xxcrawl.read.clip import Prominence
from xxcrawl.read.shapes import have_one_shape
from xxcrawl.read.video import Candidate, Video
from xxcrawl.tasks import detached
from xxcrawl.urls import origin

Way = tuple[dict[str, Any], ...]  # the hops from a video's page, as a profile writes them

_WITNESSES = 2
_PATIENCE_SECONDS = 2  # for a second witness, once the first has answered
_PAGES_KEPT = 8
_BYTES_UNDER_WAY = 24 << 20


@dataclass(frozen=True)
class Verdict:
    url: str
    evidence: str
    fault: str = ""


@dataclass
class Trace:
    """How one video was resolved, for `xxcrawl inspect`."""

    pages: list[str] = field(default_factory=list)
    video: Video = field(default_factory=Video)
    lost: list[Verdict] = field(default_factory=list)  # the files that are not its own, each with the reason
    files: list[Verdict] = field(default_factory=list)
    covers: list[Verdict] = field(default_factory=list)
    episodes_left_out: int = 0
    file: Verified | None = None  # the one that its item has


class Visit:
    def __init__(self, lead: Lead, visits: Visits) -> None:
        self.lead = lead
        self.trace = Trace()
        self.probes: dict[str, asyncio.Task[Verified]] = {}
        self.faults: list[tuple[str, CrawlError]] = []  # of its hops
        self.dead_ends: set[str] = set()  # the hops that led to no video
        self._visits = visits
        self._pages: dict[tuple[str, str, bytes], asyncio.Task[Page]] = {}
        self._readings: dict[tuple[str, frozenset[str]], asyncio.Task[Reading]] = {}

    @property
    def requests(self) -> int:
        return len(self._pages)

    @property
    def starts(self) -> list[str]:
        """The addresses at which its video may be, in the order to try them."""
        candidate = self.lead.candidate
        return list(dict.fromkeys(filter(None, (*candidate.players, candidate.detail_url))))

    @property
    def source(self) -> Source:
        return Source(self.lead.place.url, self.lead.candidate.detail_url or self.lead.place.url)

    def has_found_no_video_at(self, url: str) -> bool:
        probe = self.probes.get(url)
        return probe is not None and probe.done() and not probe.cancelled() and isinstance(probe.exception(), NotAVideo)

    def fields(self, url: str) -> dict[str, str]:
        """The fields that templates and hooks can use on the page at `url`."""
        candidate = self.lead.candidate
        found = {"link": candidate.detail_url, "id": candidate.source_id, "title": self.lead.title}
        places = {"base": origin(self.lead.place.url), "origin": origin(url), "url": url}
        return {**self._visits.carried, **places, **found, **candidate.values}

    async def start(self, url: str) -> Page:
        listed_at = self.lead.place.url
        page = await self.page(Call(url), Source(listed_at, listed_at))
        if page.url != checked(url) and page.url in (f"{origin(page.url)}/", listed_at):
            # That page may play a featured video, which would be taken for this one.
            raise CrawlError(
                Reason.NOT_FOUND, tr("{url} redirects to {target}: the video is gone", url=url, target=page.url)
            )
        return page

    async def page(self, call: Call, source: Source) -> Page:
        if (key := (join(source.player_url, call.url), call.method, call.body)) not in self._pages:
            self._pages[key] = detached(self.fresh_page(call, source))
        page = await asyncio.shield(self._pages[key])
        self.trace.pages += [page.url] * (page.url not in self.trace.pages)
        return page

    async def fresh_page(self, call: Call, source: Source) -> Page:
        return await self._visits.fetch(join(source.player_url, call.url) or call.url, call, source)

    async def reading(self, page: Page) -> Reading:
        """It is read again once more is known of what the site's files look like."""
        while True:
            if (key := (page.url, self._visits.evidence.file_shapes)) not in self._readings:
                self._readings[key] = detached(self._read(page, key[1]))
            reading = await asyncio.shield(self._readings[key])
            if key[1] == self._visits.evidence.file_shapes:
                return reading

    async def _read(self, page: Page, file_shapes: frozenset[str]) -> Reading:
        if file_shapes:
            page = page.unparsed()
            page.file_shapes = file_shapes
        with contained(page.url):
            reading = await read(page, lambda page: read_video(page, self.lead.title, self.lead.place.url))
        for found in reading.files:
            if found.clip.prominence is Prominence.PLAYER and not found.clip.paths:  # a <video>, and no guess
                self._visits.evidence.note_file(found.clip.copies[0].url)
        # A file that the page shows as a neighbour's is on many pages, and no advert for that.
        shown = (found for found in reading.files if not found.is_anothers)
        files = ((slot_of(found.rules[0]), copy.address) for found in shown for copy in found.clip.copies)
        covers = (cover.url for found in (reading.video, reading.empty_player) for cover in found.covers)
        titles = (found.clip.facts.title for found in reading.files[:3] if not found.doubt)
        is_first_reader = self._visits.first_readers.setdefault(hash(page.url), id(self)) == id(self)
        hops = (hop.mark for hop in reading.hops if is_first_reader)
        self._visits.evidence.note(
            self.lead, (*files, *covers, *titles, *hops, *reading.account.texts(self.lead.title))
        )
        return reading

    async def at(self, way: Way) -> tuple[Page, Source]:
        """The page that these hops lead to from this video's."""
        if not self.starts:
            raise CrawlError(Reason.NO_VIDEO, tr("it has no page"))
        page = await self.start(self.starts[0])
        source = self.source.after(page)
        for hop in Route.proposed({"hops": list(way)}).hops:
            calls = await read(page, lambda page, hop=hop: hop.calls(page, self.fields(page.url)))  # type: ignore[misc]
            if not calls:
                raise CrawlError(Reason.NO_VIDEO, tr("{url} has no such link", url=page.url))
            source = source.after(page := await self.page(calls[0], source))
        return page, source


@dataclass(frozen=True)
class Stop:
    """A page on the way to a video's file. A sibling's page at the same step of the way is its witness."""

    visit: Visit
    page: Page
    source: Source
    reading: Reading
    way: Way = ()


def slot_of(rule: object) -> str:
    """Equal for the same place on different pages."""
    return json.dumps(rule)


class Visits:
    def __init__(
        self,
        fetcher: Fetcher,
        evidence: Evidence,
        seen: Container[str],
        is_filtered: Callable[[Candidate], bool],
        budget: int,
    ) -> None:
        self._wanted = budget - 1 if budget else _WITNESSES  # siblings that the run would open in any case
        self.evidence = evidence
        self.carried: dict[str, str] = {}  # the fields of the plan's `[[setup]]`
        self.first_readers: dict[int, int] = {}  # one page that two cards lead to shows nothing to be common
        self._fetcher = fetcher
        self._seen = seen
        self._is_filtered = is_filtered
        self._open: dict[tuple[str, str], Visit] = {}
        self._samples: dict[GroupKind, list[Visit]] = defaultdict(list)  # the first few, kept for the whole run
        self._siblings: dict[GroupKind, deque[Lead]] = defaultdict(lambda: deque(maxlen=200))
        self._blank: deque[str] = deque(maxlen=200)  # the ids of pages that lately showed no video
        self._kept: dict[str, Page] = {}
        self._page_sizes: deque[int] = deque(maxlen=limits.VIDEOS_AHEAD)

    def listed(self, leads: Sequence[Lead]) -> None:
        self.evidence.listed(leads)
        for lead in leads[:100]:
            self._siblings[lead.kind].append(lead)

    def lead_of(self, candidate: Candidate) -> Lead | None:
        """The lead under which a candidate was lately listed."""
        return next((lead for leads in self._siblings.values() for lead in leads if lead.candidate is candidate), None)

    def keep(self, url: str, page: Page) -> None:
        """A page that was fetched as one thing and will be needed as another, such as an album."""
        self._kept[url] = page
        while len(self._kept) > _PAGES_KEPT:
            del self._kept[next(iter(self._kept))]

    def take(self, url: str) -> Page | None:
        return self._kept.pop(url, None)

    async def fetch(self, url: str, call: Call, source: Source) -> Page:
        if call.method == "GET" and (kept := self.take(url)):
            return kept
        headers = {"Referer": checked(source.player_url), **dict(call.headers)}
        page = await self._fetcher.page(url, source.named_by, headers, call.method, call.body)
        self._page_sizes.append(len(page.body))
        return page

    @property
    def most_at_once(self) -> int:
        """Each video under way holds its pages, so there are fewer where those have lately been huge."""
        return max(min(limits.VIDEOS_AHEAD, _BYTES_UNDER_WAY // max([1, *self._page_sizes])), 2)

    def of(self, lead: Lead) -> Visit:
        key = lead.candidate.source_id, lead.candidate.detail_url
        if key not in self._open:
            self._open[key] = Visit(lead, self)
            if len(self._samples[lead.kind]) < limits.SAMPLES and self._open[key].starts:
                self._samples[lead.kind].append(self._open[key])
        self._open[key].lead = lead
        return self._open[key]

    def close(self, visit: Visit, has_played: bool) -> None:
        """A later visit starts afresh. A sample that played stays a witness, and one that did not makes room."""
        candidate, samples = visit.lead.candidate, self._samples[visit.lead.kind]
        self._open.pop((candidate.source_id, candidate.detail_url), None)
        if not has_played:
            self._blank.append(candidate.source_id)
        if not has_played and visit in samples and len(samples) >= limits.SAMPLES:
            samples.remove(visit)

    def samples(self, kind: GroupKind) -> list[Visit]:
        return self._samples[kind]

    async def witnesses(self, visit: Visit, way: Way = ()) -> list[Stop]:
        """The same step for up to two other videos. A seen or filtered one is opened only if no other will do."""
        samples = [other for other in self._samples[visit.lead.kind] if are_different(other.lead, visit.lead)]
        known = {other.lead.candidate.source_id for other in samples}
        used = known.union(self._blank)
        others = (lead for lead in self._siblings_of(visit) if lead.candidate.source_id not in used)
        spare = [] if way and samples else sorted(others, key=self._is_passed_over)[:_WITNESSES]
        lacking = min(self._wanted, _WITNESSES) - len(known.difference(self._blank))
        new = [lead for lead in spare if not self._is_passed_over(lead)][: max(lacking, 0)]
        found = await _answers([*samples, *map(self.of, new)], way)
        for lead in (lead for lead in spare if lead not in new):
            found = found or await _answers([self.of(lead)], way)
        return found

    def _siblings_of(self, visit: Visit) -> Iterator[Lead]:
        """A card that is the only one of its kind may be one whose key happens to look like a word."""
        lead, leads = visit.lead, self._siblings[visit.lead.kind]
        url, others = lead.candidate.detail_url, chain.from_iterable(self._siblings.values())
        alike = (
            leads
            if len(leads) > 1 or not url
            else (it for it in others if have_one_shape(url, it.candidate.detail_url))
        )
        return (other for other in alike if are_different(other, lead))

    def _is_seen(self, lead: Lead) -> bool:
        return lead.candidate.source_id in self._seen

    def _is_passed_over(self, lead: Lead) -> bool:
        return self._is_seen(lead) or self._is_filtered(lead.candidate)

    async def like_witnesses(self, visit: Visit, way: Way, is_alike: Callable[[Stop], object]) -> list[Stop]:
        """Those that are built as this page is. The samples may all lack a video, so one more is asked."""
        if found := list(filter(is_alike, await self.witnesses(visit, way))):
            return found
        sampled = {other.lead.candidate.source_id for other in self._samples[visit.lead.kind]}
        seen = list(islice(filter(self._is_seen, self._siblings_of(visit)), 1))  # which is known to have one
        others = seen or [lead for lead in self._siblings_of(visit) if lead.candidate.source_id not in sampled][:1]
        return list(filter(is_alike, await _answers(map(self.of, others), way)))


async def _answers(visits: Iterable[Visit], way: Way) -> list[Stop]:
    async def witness(visit: Visit) -> Stop | None:
        with contextlib.suppress(CrawlError):
            page, source = await visit.at(way)
            return None if page.is_video else Stop(visit, page, source, await visit.reading(page), way)
        return None

    tasks = [detached(witness(visit)) for visit in visits]
    waiting: set[asyncio.Task[Stop | None]] = set(tasks)
    while waiting and not any(task.done() and task.result() for task in tasks):
        _, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
    if waiting:
        await asyncio.wait(waiting, timeout=_PATIENCE_SECONDS)
    return [found for task in tasks if task.done() and (found := task.result())]
