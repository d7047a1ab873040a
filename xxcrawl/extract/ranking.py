"""Picks a page's main video from all that the techniques saw."""

from __future__ import annotations

from dataclasses import dataclass

from xxcrawl.extract import words
from xxcrawl.extract.contenders import Contender, contenders_among
from xxcrawl.extract.files import look_like_copies
from xxcrawl.extract.identity import Identity
from xxcrawl.extract.model import Rival
from xxcrawl.extract.sighting import Sighting, Standing

MAX_RIVALS = 50

_MOST_PEERS = 4  # more than these are a list, however they score
_ONE_OF_MANY = "one of several clips, none of them marked as the page's own"


@dataclass(frozen=True)
class Ranking:
    main: Contender | None
    later_parts: list[Contender]
    rivals: list[Rival]

    @property
    def is_weak(self) -> bool:
        """No player shows the winner, and nothing ties it to the page."""
        main = self.main
        return main is not None and main.standing in (Standing.MENTION, Standing.DATA) and not main.is_this_page

    def overruled(self, why: str) -> Ranking:
        files = self.main.files if self.main else []
        return Ranking(None, [], [*(Rival(file.media, why) for file in files), *self.rivals])


def rank(sightings: list[Sighting], identity: Identity) -> Ranking:
    contenders = contenders_among(sightings, identity)
    # A main video that can't be downloaded still wins, so that no lesser video is taken in its place.
    eligible = [contender for contender in contenders if contender.files or _is_unsupported(contender)]
    best = max(eligible, key=lambda contender: contender.score, default=None)
    main = best if best and not best.is_another_page and not _is_one_of_many(best, eligible) else None
    parts = _later_parts(main, eligible) if main else []
    rivals = list(main.rejects) if main else []
    for contender in contenders:
        if contender is not main:
            rivals += [rival for rival in contender.rejects if not main or not _is_unsupported(contender)]
            if all(contender is not part for part in parts):
                rivals += [Rival(file.media, words.RELATED if main else _ONE_OF_MANY) for file in contender.files]
        if len(rivals) >= MAX_RIVALS:
            break
    return Ranking(main, parts, rivals[:MAX_RIVALS])


def _is_unsupported(contender: Contender) -> bool:
    return not contender.files and any(rival.why.startswith(words.UNSUPPORTED) for rival in contender.rejects)


def _is_one_of_many(best: Contender, eligible: list[Contender]) -> bool:
    """Data that holds several videos with nothing to tell them apart is a list of other pages' videos."""
    if best.is_this_page or best.standing not in (Standing.MENTION, Standing.DATA) or _series(best):
        return False
    peers = [other for other in eligible if other.files and other.standing is best.standing]
    return len(peers) > _MOST_PEERS or not look_like_copies(
        [peer.files[0] for peer in peers if peer.score == best.score]
    )


def _later_parts(main: Contender, eligible: list[Contender]) -> list[Contender]:
    series = _series(main)
    if main.standing > Standing.LINK:
        series.discard("links")
    peers = (other for other in eligible if other is not main and other.files and series & _series(other))
    return [other for other in peers if not _may_be_a_copy(other, main)]


def _may_be_a_copy(other: Contender, main: Contender) -> bool:
    """As the file is that a script falls back on where HLS doesn't play."""
    is_unnamed = all(seen.technique == "scripts" and not seen.facts.title for seen in other.sightings)
    return is_unnamed and _series(other) == {"players"} and look_like_copies(main.files + other.files)


def _series(contender: Contender) -> set[str]:
    return {seen.series for seen in contender.sightings if seen.series}
