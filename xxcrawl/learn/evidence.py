"""What comparing the pages of different videos has shown."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from urllib.parse import unquote

from xxcrawl.learn.leads import Lead
from xxcrawl.parse.address import words_of
from xxcrawl.parse.filekinds import Kind, kind_of, path_of
from xxcrawl.parse.words import comparable
from xxcrawl.read.clip import Clip
from xxcrawl.read.copies import file_address, file_shape, stem_of
from xxcrawl.read.playlinks import own_key
from xxcrawl.read.video import Candidate

_PAGES_REMEMBERED = 40
_MARKS_REMEMBERED = 20_000
_SHAPES_REMEMBERED = 8
_PIECE = re.compile(r"[^\W_]+")
_QUALITY = re.compile(r"\d{3,4}(?:p|x\d+)|(?:19|20)\d\d|mp4|m3u8|h26\d|360|480|720|1080")


class Evidence:
    def __init__(self, leave_out: Iterable[str] = ()) -> None:
        self._first_seen: dict[Hashable, Lead] = {}
        self._common: set[Hashable] = set(leave_out)
        self._common_addresses: set[str] = set()
        self._pages_with: dict[Hashable, set[str]] = defaultdict(set)
        self._noted: set[str] = set()
        self._owners: dict[str, tuple[str, str]] = {}  # the link and the title of each mark's card
        self._wordings: Counter[tuple[str, ...]] = Counter()  # of the cards' titles, without their numbers
        self._shared_keys: set[str] = set()
        self._shared_pieces: set[str] = set()  # such as a day's folder, which a page's lone card has to itself
        self.file_shapes: frozenset[str] = frozenset()  # of addresses with no extension that are videos
        self.advert_bytes: set[str] = set()  # the fingerprints of adverts whose addresses vary
        self.left_out = {without_host(url) for url in leave_out}  # files that are no video's own

    def note(self, lead: Lead, things: Iterable[Hashable]) -> None:
        """What stands on a video's page. If it stands on a different video's too, it is common."""
        if lead.candidate.source_id not in self._noted and len(self._noted) >= _PAGES_REMEMBERED:
            return
        self._noted.add(lead.candidate.source_id)
        for thing in things:
            self._pages_with[thing].add(lead.candidate.source_id)
            if are_different(self._first_seen.setdefault(thing, lead), lead):
                self._common.add(thing)
                self._common_addresses.update(thing[1:2] if isinstance(thing, tuple) else ())

    def is_common(self, thing: Hashable) -> bool:
        return thing in self._common

    def is_usual(self, thing: Hashable) -> bool:
        """On most pages, as a site's name is and a series' name is not."""
        return self.is_common(thing) and 2 * len(self._pages_with[thing]) > len(self._noted)

    def may_be_advert(self, url: str) -> bool:
        """Whether a file stands on different videos' pages, in any place, and repeats no card's key."""
        return file_address(url) in self._common_addresses and not any(
            piece in self._owners for piece in _pieces_of_file(url)
        )

    def leave_out(self, url: str) -> None:
        self.left_out.add(without_host(url))

    def is_left_out(self, url: str) -> bool:
        return without_host(url) in self.left_out

    def note_file(self, url: str) -> None:
        if kind_of(url) is Kind.UNKNOWN and len(self.file_shapes) < _SHAPES_REMEMBERED:
            self.file_shapes |= {file_shape(url)}

    def is_poor_title(self, lead: Lead) -> bool:
        """Whether a card's text is only its key, or a count such as "812 views"."""
        title = lead.title
        is_key = title in lead.candidate.detail_url and (title.islower() or not title.isalpha())
        return is_key or (title[:1].isdigit() and self._wordings[words_of(title)] > 1)

    def listed(self, leads: Sequence[Lead]) -> None:
        self._wordings = Counter(words_of(lead.title) for lead in leads[:50]) | Counter(
            dict(self._wordings.most_common(9))
        )
        keys = Counter(own_key(url) for url in {lead.candidate.detail_url for lead in leads[:50]} if url)
        self._shared_keys |= {key for key, count in keys.items() if count > 2}
        if len(self._owners) > _MARKS_REMEMBERED:
            self._owners.clear()
            self._shared_pieces.clear()
        uses = Counter(piece for lead in leads[:50] for piece in _keys_of(lead.candidate))
        self._shared_pieces |= {piece for piece, count in uses.items() if count > 1}
        self._owners.update((mark, (lead.candidate.detail_url, lead.title)) for lead in leads for mark in lead.marks)

    def has_own_key(self, lead: Lead) -> bool:
        """`/show-9-975-1` reads like an episode of video 9, until its siblings show that 9 is their category."""
        return own_key(lead.candidate.detail_url) not in self._shared_keys

    def is_a_neighbours(self, url: str, lead: Lead) -> bool:
        """Whether a file's address repeats another card's key, and not this one's or its album's."""
        others = _pieces_of_file(url) - _pieces_of_file(lead.candidate.detail_url)  # two albums may have one name
        owners = (self._owners[piece] for piece in others - self._shared_pieces if piece in self._owners)
        is_anothers = any(link != lead.place.url and (not title or title != lead.title) for link, title in owners)
        return is_anothers and not is_tied(url, lead)


def are_different(one: Lead, other: Lead) -> bool:
    """One video may have two cards, as with a gallery's pages in two sizes. Those have one title."""
    is_twin = one.candidate.video.facts.has_whole_title and one.title == other.title
    return one.candidate.source_id != other.candidate.source_id and not is_twin


def is_tied(url: str, lead: Lead) -> bool:
    """Whether an address repeats the card's own key, the name of its cover, or its title."""
    is_named_after_it = len(title := comparable(lead.title)) > 3 and comparable(stem_of(url)) == title
    return is_named_after_it or not _pieces_of_file(url).isdisjoint(lead.marks)


def is_own(clip: Clip, lead: Lead) -> bool:
    """Whether it has the card's title, cover or key."""
    covers = {cover.url for cover in lead.candidate.video.covers[:1]}
    is_pictured_so = any(cover.url in covers for cover in clip.covers)
    return clip.is_titled(lead.title) or is_pictured_so or any(is_tied(copy.url, lead) for copy in clip.copies)


def marks_of(siblings: Sequence[Candidate]) -> list[tuple[str, ...]]:
    """For each card, the keys in its link and its cover that no sibling has."""
    pieces = list(map(_keys_of, siblings))
    uses = Counter(piece for own in pieces for piece in own)
    is_alone = len(siblings) < 2
    return [tuple(sorted(p for p in own if uses[p] == 1 and not (is_alone and p.isalpha())))[:8] for own in pieces]


def _keys_of(card: Candidate) -> set[str]:
    return _keys_in(card.detail_url).union(*(_keys_in(cover.url) for cover in card.video.covers[:1]))


def _keys_in(url: str) -> set[str]:
    """A word of a slug is no key, since other titles may have it; the whole slug is one."""
    address = unquote(url.partition("//")[2].partition("/")[2]).lower()
    keys = {piece for piece in _PIECE.findall(address) if len(piece) > 3 and not piece.isalpha()}
    name = stem_of(url).lower()
    return {key for key in (*keys, *[name] * (len(name) > 4)) if not _QUALITY.fullmatch(key) and len(key) < 100}


def _pieces_of_file(url: str) -> set[str]:
    """An advert's query may repeat the page's key for its statistics, so a query counts only if it names the file."""
    path = unquote(path_of(url)).lower()
    query = url.partition("?")[2].lower() if kind_of(url) is Kind.UNKNOWN else ""
    return {*_PIECE.findall(f"{path} {query}"), *path.split("/"), stem_of(url).lower()}


def without_host(url: str) -> str:
    """So that a profile still holds when its site moves."""
    return url if url.startswith("/") else "/" + file_address(url).partition("/")[2]
