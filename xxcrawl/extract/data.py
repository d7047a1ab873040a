"""Finds the videos in data of any shape: a player's settings, a framework's state, an API's reply."""

from __future__ import annotations

import re
from typing import Any

from xxcrawl.extract.datalinks import files_named_by
from xxcrawl.extract.files import grade_of, look_like_copies
from xxcrawl.extract.hidden import may_name_media, query_fields, reveal
from xxcrawl.extract.model import Facts
from xxcrawl.extract.place import Place
from xxcrawl.extract.records import covers_in, facts_in, merge_facts, names_in, plain_fields, stated_role
from xxcrawl.extract.sighting import Sighting, Standing
from xxcrawl.extract.words import COPY_WORDS, SOURCE_WORDS, VIDEO_WORDS, word_set, words_in
from xxcrawl.parse.filekinds import is_image_url
from xxcrawl.parse.jsreader import ScriptReader
from xxcrawl.parse.page import Page

MAX_DEPTH = 40
MAX_NODES = 100_000
MAX_FILES = 1000
MAX_TEXT = 8 << 20  # characters looked at, since variables can repeat one string
MAX_QUERY_LENGTH = 20_000

_PLAYLISTS = ("playlist", "episodes", "parts")
_TRACKING_WORDS = word_set("analytics tracking pixel")
_COPY_KEY_WORDS = SOURCE_WORDS | VIDEO_WORDS
_LONGEST_COPY_KEY = 4  # words
_SHORT_STRING = 500  # a longer one is read only on the budget
_JSON_IN_BASE64 = "eyJ"
_PLAYER_SOURCE = re.compile(r"""<(?:video|source)\b[^<>]{0,200}? src=["']([^"'&]+)["']""")
_LABELLED_LINK = re.compile(r"\[([^\[\]{}\"']{1,20})\]([^,\s\[]+)")


class DataSearch:
    """One technique's search, with one budget for all the values that it is given."""

    def __init__(self, page: Page, evidence: str) -> None:
        self._page = page
        self._evidence = evidence
        self._reader = ScriptReader()
        self._nodes_left, self._files_left, self._text_left = MAX_NODES, MAX_FILES, MAX_TEXT

    def sightings(self, value: Any, name: str = "") -> list[Sighting]:
        return self._search(value, Place((name,)), {})

    def _search(self, value: Any, place: Place, record: dict[str, Any]) -> list[Sighting]:
        if self._files_left <= 0 or len(place.keys) > MAX_DEPTH:
            return []
        if isinstance(value, str) and len(value) <= self._text_left:
            self._text_left -= len(value)
            return self._in_string(value, place, record)
        if isinstance(value, (dict, list)) and len(value) <= self._nodes_left:
            self._nodes_left -= len(value)
            return self._in_record(value, place) if isinstance(value, dict) else self._in_list(value, place)
        return []

    def _in_list(self, items: list[Any], place: Place) -> list[Sighting]:
        """Its items are copies of one video, the parts of a playlist, or just several videos."""
        key, inside = place.keys[-1], place / ""
        found = [seen for item in items if _may_hold_media(key, item) for seen in self._search(item, inside, {})]
        sure = [seen for seen in found if not seen.doubt]
        if len(sure) < 2:
            return found
        is_playlist = any(word in _PLAYLISTS for word in place.last_words[-1:])
        is_untitled = len({seen.facts.title for seen in sure}) == 1
        differ_in_form = look_like_copies([file for seen in sure for file in seen.files])
        if place.has(COPY_WORDS, last=1):
            are_copies = is_untitled or differ_in_form
        else:
            are_copies = is_untitled and differ_in_form and not is_playlist
        if are_copies:
            return _merged(sure, found)
        # Deep in a framework's state, a playlist is some widget's and not the page's.
        if place.standing is Standing.PLAYER or (is_playlist and len(place.keys) <= 3):
            for seen in sure:
                seen.series = seen.series or str(place)
        return found

    def _in_record(self, record: dict[str, Any], place: Place) -> list[Sighting]:
        found: list[Sighting] = []
        copies: list[Sighting] = []
        for key, value in record.items():
            if not _may_hold_media(key, value) or not (below := self._search(value, place / key, record)):
                continue
            if _TRACKING_WORDS.isdisjoint(words_in(key)):
                found += below
                sure = [seen for seen in below if not seen.doubt]
                if len(sure) == 1 and not sure[0].facts.title and _names_a_copy(key):
                    copies += sure
        if len(copies) > 1:
            found = _merged(copies, found)
        if found:
            self._describe(found, record, place)
            for seen in found:
                seen.doubt = seen.doubt or stated_role(record)
        return found

    def _describe(self, found: list[Sighting], record: dict[str, Any], place: Place) -> None:
        """A record speaks of the one video in it, or else of the one that has no record of its own."""
        doubt = place.doubt
        own = [seen for seen in found if seen.doubt == doubt]
        if len(own) > 1:
            own = [seen for seen in own if not seen.facts.title and not seen.series]
        if len(own) != 1:
            return
        seen, fields, evidence = own[0], plain_fields(record), self._evidence_at(place)
        seen.names += names_in(fields) + [key for key in place.keys[-1:] if len(key) > 3 and not key.isalpha()]
        if not seen.facts.title:
            seen.facts = merge_facts([seen.facts, facts_in(fields, evidence)])
            seen.covers += covers_in(fields, self._page, evidence)

    def _in_string(self, text: str, place: Place, record: dict[str, Any]) -> list[Sighting]:
        text = reveal(text.strip())
        if text.startswith(("{", "[")):
            return self._in_nested_text(text, place) if may_name_media(text) else []
        if "/" not in text and "." not in text[-6:] and "=" not in text:
            return []
        # A gallery's record may hold a whole player, whose title only the record has.
        player = _PLAYER_SOURCE.search(text, 0, _SHORT_STRING) if "title" in record else None
        link, where = (player[1], place / "src") if player else (text, place)
        if files := files_named_by(link, where, record, self._page, self._evidence_at(place)):
            self._files_left -= 1
            return [Sighting(place.standing, files, doubt=place.doubt)]
        if "=" in text and len(text) <= MAX_QUERY_LENGTH and "<" not in text and may_name_media(text):
            query = text.partition("?")[2] if "?" in text.partition("=")[0] else text
            return self._search(query_fields(query), place, {})
        return []

    def _in_nested_text(self, text: str, place: Place) -> list[Sighting]:
        """JSON in a string, or Playerjs's `[360p]a.mp4,[720p]b.mp4`."""
        if _LABELLED_LINK.match(text):
            return self._search(dict(_LABELLED_LINK.findall(text[:MAX_QUERY_LENGTH])), place, {})
        return [seen for _, value in self._reader.read(text) for seen in self._search(value, place / "", {})]

    def _evidence_at(self, place: Place) -> str:
        return f"{self._evidence} {place}".strip()


def _may_hold_media(key: str, value: Any) -> bool:
    """A quick look at a string, since state holds thousands. A link with no extension needs a telling key."""
    if not isinstance(value, str):
        return bool(value) and isinstance(value, (dict, list))
    if len(value) < len("a.mp4"):
        return False
    if value.startswith(("http", "/")) and not _COPY_KEY_WORDS.isdisjoint(words_in(key)):
        return not is_image_url(value)
    return len(value) > _SHORT_STRING or value.startswith(_JSON_IN_BASE64) or may_name_media(value)


def _merged(copies: list[Sighting], found: list[Sighting]) -> list[Sighting]:
    """`found`, with `copies` made into one sighting."""
    first, *rest = copies
    for seen in rest:
        first.files += seen.files
        first.covers += seen.covers
        first.standing = max(first.standing, seen.standing)
    if any(seen.facts.title != first.facts.title for seen in rest):
        first.facts = Facts()
    gone = set(map(id, rest))
    return [seen for seen in found if id(seen) not in gone]


def _names_a_copy(key: str) -> bool:
    """`src`, `hlsUrl` and `720p` hold copies of their record's video; `video2` and `lesson` may hold others."""
    words = words_in(key)
    if len(words) > _LONGEST_COPY_KEY:
        return False
    return bool(grade_of(key)) or not (_COPY_KEY_WORDS.isdisjoint(words) or any(word.isdigit() for word in words))
