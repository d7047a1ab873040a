"""Which of a page's files is the card's own, and which are adverts, notices or its neighbours' clips."""

from __future__ import annotations

from dataclasses import dataclass, replace

from xxcrawl.hints import Doubt
from xxcrawl.language import tr
from xxcrawl.learn.adverts import Adverts
from xxcrawl.learn.evidence import Evidence, is_own
from xxcrawl.learn.measures import MOST_MEASURED, Measures
from xxcrawl.learn.visits import Stop, Verdict, Visits
from xxcrawl.parse.address import address_of
from xxcrawl.parse.filekinds import Kind, kind_of
from xxcrawl.parse.words import comparable
from xxcrawl.plan.choices import MediaChoice
from xxcrawl.propose.files import FileProposal
from xxcrawl.propose.video import is_one_of_many
from xxcrawl.read.clip import Prominence
from xxcrawl.read.copies import file_shape, is_quality_label

_CLOSE_SCORE = 35


@dataclass(frozen=True)
class Choice:
    file: FileProposal
    evidence: str
    runner_up: str = ""


class OwnFile:
    def __init__(self, visits: Visits, measures: Measures, wanted: MediaChoice) -> None:
        self._visits = visits
        self._evidence: Evidence = visits.evidence
        self._measures = measures
        self._wanted = wanted
        self.adverts = Adverts(visits, measures)

    async def contenders(self, stop: Stop, in_doubt: bool = False) -> list[FileProposal]:
        """The files that may be the card's own: those that no hint speaks against, or with `in_doubt` the others."""
        lead = stop.visit.lead
        proposed = [found for found in map(self._admitted, stop.reading.files) if found.clip.copies]
        if self._wanted.include:  # the profile's patterns overrule every hint
            return [] if in_doubt else proposed[:1]
        files = [found for found in proposed if not found.is_ruled_out and found.is_in_doubt == in_doubt]
        files += await self._films_among(proposed, stop) if in_doubt else []
        if len(files) == 1 and not in_doubt and is_own(files[0].clip, lead) and not self._objection(files[0], stop, []):
            witnesses = []
        else:
            witnesses = await self._visits.witnesses(stop.visit, stop.way) if files else []
        if in_doubt:
            files = [found for found in files if await self._is_borne_out(found, stop, witnesses)]
        await self.adverts.find_by_redirects(stop, files[:MOST_MEASURED], witnesses)
        rivals = [found for found in files if not self._objection(found, stop, witnesses)]
        await self.adverts.find_by_bytes(stop, rivals[:MOST_MEASURED], witnesses)
        objections = {found: self._objection(found, stop, witnesses) for found in files}
        reasons = {found: objections.get(found) or (tr(found.doubt.value) if found.doubt else "") for found in proposed}
        lost = (Verdict(f.clip.copies[0].url, f.clip.copies[0].evidence, why) for f, why in reasons.items() if why)
        if not in_doubt:
            stop.visit.trace.lost += [verdict for verdict in lost if verdict not in stop.visit.trace.lost]
        return [found for found in files if not objections[found]]

    async def _films_among(self, proposed: list[FileProposal], stop: Stop) -> list[FileProposal]:
        """A gallery may loop whole videos, and a site may keep its own in a folder called `preview`."""
        suspects = [
            (found, doubt)
            for found in proposed
            if found.is_ruled_out and (doubt := found.doubt) and doubt not in (Doubt.RELATED, Doubt.AUDIO)
            if not self.adverts.is_shared(found, stop.visit.lead)
        ]
        if len(suspects) > MOST_MEASURED or sum(doubt is Doubt.LOOP for _, doubt in suspects) > 1:
            return []
        is_a_film = self._measures.is_a_film
        return [it for it, doubt in suspects if await is_a_film(it.clip.video, doubt, stop.visit, stop.source)]

    def is_left_out(self, found: FileProposal) -> bool:
        return not self._admitted(found).clip.copies

    def _admitted(self, found: FileProposal) -> FileProposal:
        wanted = (copy for copy in found.clip.copies if self._wanted.admits(copy.url))
        copies = [copy for copy in wanted if not self._evidence.is_left_out(copy.url)]
        return found if copies == found.clip.copies else replace(found, clip=replace(found.clip, copies=copies))

    def _objection(self, found: FileProposal, stop: Stop, witnesses: list[Stop]) -> str:
        """Why the file is not this card's own; "" if nothing says so."""
        lead = stop.visit.lead
        if self.adverts.have_place_of(found, stop):
            return tr("this place holds an advert on other videos' pages")
        if is_own(found.clip, lead):
            return ""
        if self.adverts.is_shared(found, lead):
            return tr("other videos' pages have it too")
        if witnesses and not stop.way and _is_a_stranger(found, stop, witnesses):
            return tr("its card leads elsewhere than the others, to a page that does not name it")
        return next(filter(None, (self._objection_by(witness, found, stop) for witness in witnesses)), "")

    def _objection_by(self, witness: Stop, found: FileProposal, stop: Stop) -> str:
        """What a sibling's page shows against the file."""
        sibling, files = witness.visit.lead, witness.reading.files
        tied = (other for other in files if not other.is_ruled_out and is_own(other.clip, sibling))
        own, same = [it for it in tied if not self.adverts.have_place_of(it, stop)], found.counterpart_in(files)
        is_neighbours = all(self._evidence.is_a_neighbours(copy.url, stop.visit.lead) for copy in found.clip.copies)
        theirs = same.clip.copies if same else []
        if is_neighbours and (own or any(self._evidence.is_a_neighbours(copy.url, sibling) for copy in theirs)):
            return tr("it has another card's key")
        if self._has_advert_there(witness, found, stop):
            return tr("this place holds an advert on other videos' pages")
        sure = [other for other in own if not other.doubt and not other.is_weak]
        is_apart = sure and same and same not in own and same.clip.series != sure[0].clip.series
        if is_apart and found.clip.prominence is not Prominence.LINK:
            return tr("on other videos' pages this place holds another file than their own")
        return ""

    def _has_advert_there(self, witness: Stop, found: FileProposal, stop: Stop) -> bool:
        """Adverts may take turns. The sibling has a shared file in this one's place, and its own in another's."""
        lead, theirs = witness.visit.lead, witness.reading.files
        same = found.counterpart_in(theirs)
        others = (it.counterpart_in(theirs) for it in stop.reading.files if it is not found)
        has_own = any(it and not it.doubt and not self.adverts.is_shared(it, lead) for it in others)
        return bool(same and has_own and self.adverts.is_shared(same, lead))

    async def _is_borne_out(self, found: FileProposal, stop: Stop, witnesses: list[Stop]) -> bool:
        """A name misleads if the siblings have a file of their own in the same place, and none in a better one."""
        for witness in witnesses:
            sure = [other for other in witness.reading.files if not (other.is_ruled_out or other.is_in_doubt)]
            own = (it for it in sure if not self.adverts.is_shared(it, witness.visit.lead))
            if not all(self.adverts.have_place_of(it, stop) for it in own):
                return False
        return bool(
            await self._visits.like_witnesses(stop.visit, stop.way, lambda w: found.counterpart_in(w.reading.files))
        )

    async def choose(self, stop: Stop, files: list[FileProposal]) -> Choice | None:
        """The card's own among some contenders; None if they are a list with nothing to tell them apart."""
        lead = stop.visit.lead
        tied = [found for found in files if is_own(found.clip, lead)]
        if not tied and not (files := await self.adverts.without_changing(stop, files)):
            return None
        ranked = sorted(
            files, key=lambda found: -found.score - 20 * (found in tied and not _is_later_part(found, files))
        )
        close = [found for found in ranked if found.score >= ranked[0].score - _CLOSE_SCORE]
        close = [found for found in close if found in tied or not (found.is_weak and ranked[0] in tied)]
        close += await self._in_the_usual_place(stop, close, ranked) if not tied else []
        downloads = [found for found in ranked if _may_be_a_copy(found, ranked[0]) and found not in close]
        close += downloads if len(downloads) < 3 else []  # they may be larger copies of what the player shows
        best, runner_up = await self._measures.whole_video_among(stop, close[:MOST_MEASURED]), ranked[1:2]
        has_no_claim = best is ranked[0] and best.is_weak and not (best.is_this_page or tied)
        if has_no_claim and len(files) > 2 and is_one_of_many(ranked):
            return None
        compared = tr("it differs between videos") if self._visits.samples(lead.kind)[1:] else tr("hints alone")
        evidence = tr("it repeats the card's key") if is_own(best.clip, lead) else compared
        others = [verdict.url + f" ({verdict.fault})" for verdict in stop.visit.trace.lost[:1]]
        return Choice(best, evidence, next((found.clip.copies[0].url for found in runner_up), "".join(others)))

    async def _in_the_usual_place(
        self, stop: Stop, close: list[FileProposal], ranked: list[FileProposal]
    ) -> list[FileProposal]:
        """The lesser files whose place the siblings fill too, where they have nothing in that of the likeliest."""
        lesser = [found for found in ranked if found not in close]
        witnesses = await self._visits.witnesses(stop.visit, stop.way) if lesser else []
        usual = [found for found in ranked if any(found.counterpart_in(it.reading.files) for it in witnesses)]
        return usual if all(found in lesser for found in usual) else []


def _may_be_a_copy(found: FileProposal, best: FileProposal) -> bool:
    """A download, a choice in the same box, or a file from the same script, where no name tells a file's size."""
    url, best_url = found.clip.copies[0].url, best.clip.copies[0].url
    is_alike = kind_of(url) is Kind.UNKNOWN and file_shape(url) == file_shape(best_url)
    is_a_choice = found.rules[0] in best.rules and str(found.rules[0].get("css")).split()[-1].startswith(
        ("option", "button")
    )
    is_a_size = is_quality_label(found.clip.copies[0].label or "?")
    return is_alike or is_a_choice or is_a_size or found.clip.prominence is Prominence.LINK


def _is_a_stranger(found: FileProposal, stop: Stop, witnesses: list[Stop]) -> bool:
    """As a paid card is, in the markup of the others."""
    lead = stop.visit.lead
    own, *others = (
        address_of(it.candidate.detail_url).segments[:-1] for it in (lead, *(w.visit.lead for w in witnesses))
    )
    is_named = any(comparable(lead.title) in comparable(text) for text in stop.reading.account.statements)
    is_alike = any(found.counterpart_in(witness.reading.files) for witness in witnesses)
    is_apart = len(set(others)) == 1 and own[:1] != others[0][:1]
    return lead.candidate.video.facts.has_whole_title and is_apart and not (is_named or is_alike)


def _is_later_part(found: FileProposal, files: list[FileProposal]) -> bool:
    """Of a playlist, whose first part is the page's video whatever the others are called."""
    is_in_list = found.clip.series not in ("", "players", "links")
    return (
        is_in_list
        and not found.is_this_page
        and any(other.clip.series == found.clip.series for other in files[: files.index(found)])
    )
