"""Gathers the sightings of one video, and weighs what speaks for and against it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from xxcrawl.extract import words
from xxcrawl.extract.files import File, best_first
from xxcrawl.extract.grouping import Groups
from xxcrawl.extract.identity import Identity
from xxcrawl.extract.model import Rival, Video
from xxcrawl.extract.records import merge_facts
from xxcrawl.extract.sighting import Sighting, Standing
from xxcrawl.parse.filekinds import Kind, file_name, path_of, stream_format

MAX_MEDIA = 12
MAX_COVERS = 6

# Added to a video's best standing.
SECOND_TECHNIQUE = 10
NAMES_THE_PAGE = 40
HAS_THE_TITLE = 30
HAS_THE_KEY = 15
SUSPECT_NAME = -20
HAS_ANOTHER_TITLE = -1
NAMES_ANOTHER_PAGE = -50

_SUSPECT_WORDS = {
    words.ADVERT: r"ads|(?<=/)ad(?=[-_0-9]*\.)|advert(?:ising|isement)?s?|(?:pre|mid|post)-?roll|banners(?=/)",
    words.PREVIEW: r"previews?|teasers?|trailers?",
    words.DECORATION: r"placeholder|(?<=/)(?:blank|empty|loading|bg|background)(?=[-_0-9]*\.)",
}
_SUSPECT_NAMES = {why: re.compile(rf"(?<![a-z])(?:{names})(?![a-z])") for why, names in _SUSPECT_WORDS.items()}


@dataclass
class Contender:
    """One video, with every sighting of it, the weightiest first."""

    sightings: list[Sighting]
    files: list[File] = field(default_factory=list)
    rejects: list[Rival] = field(default_factory=list)
    score: float = 0
    is_this_page: bool = False  # it has the page's title, id or address
    is_another_page: bool = False  # it has the title and the address of another

    @property
    def standing(self) -> Standing:
        return self.sightings[0].standing

    @property
    def video(self) -> Video:
        covers = {cover.url: cover for seen in self.sightings for cover in seen.covers}
        media = tuple(file.media for file in self.files[:MAX_MEDIA])
        return Video(merge_facts(seen.facts for seen in self.sightings), media, tuple(covers.values())[:MAX_COVERS])


def contenders_among(sightings: list[Sighting], identity: Identity) -> list[Contender]:
    """In the order in which they were first seen."""
    return [_weighed(group, identity) for group in _same_videos([seen for seen in sightings if seen.files])]


def _same_videos(sightings: list[Sighting]) -> list[list[Sighting]]:
    """Sightings that share a file, or a file's family, are of one video. One in doubt joins but never bridges."""
    videos = Groups()
    first_with: dict[str, int] = {}
    for index, seen in sorted(enumerate(sightings), key=lambda pair: bool(pair[1].doubt)):
        keys = [key for file in seen.files for key in (file.address, *([] if seen.doubt else [f"~{file.family}"]))]
        known = [first_with[key] for key in keys if key in first_with]
        for other in known[:1] if seen.doubt else known:
            videos.join(other, index)
        for key in keys:
            first_with.setdefault(key, index)
    groups: dict[object, list[Sighting]] = {}
    for index, seen in enumerate(sightings):
        groups.setdefault(videos.leader_of(index), []).append(seen)
    return list(groups.values())


def _weighed(sightings: list[Sighting], identity: Identity) -> Contender:
    sightings.sort(key=lambda seen: -seen.standing)
    trusted = _trusted(sightings, identity)
    if not trusted:
        why = next(seen.doubt for seen in sightings if seen.doubt)
        files = best_first(file for seen in sightings for file in seen.files)
        return Contender(sightings, rejects=[Rival(file.media, why) for file in files])
    contender = Contender(trusted)
    for file in best_first(file for seen in trusted for file in seen.files):
        if why := _fault_of(file, trusted, identity):
            contender.rejects.append(Rival(file.media, why))
        else:
            contender.files.append(file)
    suspicions = [(file, _suspicion(file, identity)) for file in contender.files]
    clean = [file for file, why in suspicions if not why]
    if clean:
        contender.rejects += [Rival(file.media, why) for file, why in suspicions if why]
        contender.files = clean
    likeness = max(identity.title_likeness(seen.facts.title) for seen in trusted)
    is_named = any(identity.is_named_by(name) for seen in trusted for name in seen.names)
    has_key = any(identity.has_key_in(file.url) for file in contender.files[:MAX_MEDIA])
    contender.is_this_page = is_named or has_key or likeness > 0
    has_another_title = not contender.is_this_page and any(seen.facts.title for seen in trusted)
    # A player's link may be one to share, or the page that frames it.
    if has_another_title and all(seen.standing is not Standing.PLAYER for seen in trusted):
        contender.is_another_page = any(identity.is_sibling(name) for seen in trusted for name in seen.names)
    is_only_in_state = contender.standing <= Standing.DATA and all(seen.technique == "scripts" for seen in trusted)
    contender.score = (
        contender.standing
        + SECOND_TECHNIQUE * min(len({seen.technique for seen in trusted if seen.standing > Standing.MENTION}) - 1, 2)
        + NAMES_THE_PAGE * is_named
        + HAS_THE_TITLE * likeness
        + HAS_THE_KEY * has_key
        + SUSPECT_NAME * (not clean)
        + HAS_ANOTHER_TITLE * (has_another_title and is_only_in_state)
        + NAMES_ANOTHER_PAGE * contender.is_another_page
    )
    return contender


def _trusted(sightings: list[Sighting], identity: Identity) -> list[Sighting]:
    """The sightings that count; none if the doubts about the video stand."""
    sure = [seen for seen in sightings if not seen.doubt or _is_listed_on_its_own_page(seen, identity)]
    if len(sure) == len(sightings):
        return sure
    # State lists the main video among the related ones too, but it also repeats every hover clip and advert.
    is_only_listed = all(seen.doubt in ("", words.RELATED) and seen.technique == "scripts" for seen in sightings)
    if is_only_listed or any(seen.standing >= Standing.CARD or _names_page(seen, identity) for seen in sure):
        return [seen for seen in sightings if seen.doubt == words.LOOP or any(seen is other for other in sure)]
    return []


def _is_listed_on_its_own_page(seen: Sighting, identity: Identity) -> bool:
    return seen.doubt == words.RELATED and identity.title_likeness(seen.facts.title) == 1


def _names_page(seen: Sighting, identity: Identity) -> bool:
    return any(map(identity.is_named_by, seen.names)) or identity.title_likeness(seen.facts.title) == 1


def _fault_of(file: File, sightings: list[Sighting], identity: Identity) -> str:
    if file.kind is Kind.UNSUPPORTED:
        return words.UNSUPPORTED + stream_format(file.url)
    if file.kind is Kind.AUDIO:
        return words.AUDIO
    why = _suspicion(file, identity)
    is_in_a_player = sightings[0].standing >= Standing.PLAYER
    is_called_so = _SUSPECT_NAMES[words.PREVIEW].fullmatch(
        re.sub(r"[^a-z]", "", file_name(file.url).lower().split(".")[0])
    )
    return "" if why == words.PREVIEW and is_in_a_player and not is_called_so else why


def _suspicion(file: File, identity: Identity) -> str:
    path = path_of(file.url)[-300:].lower()
    named = ((why, pattern.search(path)) for why, pattern in _SUSPECT_NAMES.items())
    return next((why for why, word in named if word and (len(word[0]) <= 3 or not identity.is_about(word[0]))), "")
