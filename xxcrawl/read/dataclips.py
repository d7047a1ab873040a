"""Finds the clips in a tree of values: a player's settings, a framework's state, an API's reply, attributes."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from xxcrawl import hints
from xxcrawl.hints import Doubt
from xxcrawl.language import tr
from xxcrawl.parse.filekinds import Kind, file_name, is_image_url, is_media_url, kind_of, kind_of_type
from xxcrawl.parse.hidden import may_name_media, reveal
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import MAX_DEPTH, MAX_NODES, MAX_TEXT, Path, held_in, step_for
from xxcrawl.parse.words import doubt_in, words_in
from xxcrawl.read.bases import elsewhere
from xxcrawl.read.clip import Clip, Prominence, as_one
from xxcrawl.read.copies import Copy, file_shape, grade_of, is_video_file, look_like_copies, offered_copy, pixels
from xxcrawl.read.links import is_address
from xxcrawl.read.pictures import cover_at
from xxcrawl.read.records import MAX_FIELDS, covers_in, facts_in, names_in, plain_fields, stated_doubt
from xxcrawl.read.video import Facts, merge_facts

MAX_FILES = 1000
_LINK_KEYS = hints.SOURCE | hints.VIDEO
_FORMAT_WORDS = {"mp4": "mp4", "webm": "webm", "hls": "hls", "m3u8": "hls"}
_SHARE_LINK = re.compile(r"(?:https?:)?//[^/]{1,100}/(?:v/)?(?=[a-z_-]{0,11}[A-Z0-9])[\w-]{6,12}(?:[?#&]|$)")
_ORIGIN = re.compile(r"(?:https?:)?//[^/?#\s]{1,200}/?")
_ROW_KEY = re.compile(r"(?=\D{0,35}\d)[\w-]{5,36}")
_MAY_BE_A_TITLE = re.compile(r"(?=[^/]{0,60}[ \x80-\uffff])[^/]{4,200}")
_HEIGHT_KEY = re.compile(r"\d{3,4}[pP]")
_MIME_TYPE = re.compile(r"=video(?:/|%2[Ff]|_(?=mp4))\w+(?=&|$)")
_RECORDS_AROUND = 3  # of a wanted value, which may hold its other copies and its title


@dataclass(frozen=True)
class _Keys:
    """The keys on the way to a value, after the name of the whole. "" stands for a member of a list."""

    keys: tuple[str, ...]

    def __truediv__(self, key: str) -> _Keys:
        return _Keys((*self.keys, key))

    @property
    def names(self) -> list[str]:
        # Apollo writes a query's arguments into its keys.
        return [key.rpartition(")")[2] or key for key in self.keys if key]

    @property
    def path(self) -> Path:
        return tuple(step_for(key) for key in self.keys[1:] if key)

    @property
    def last_words(self) -> tuple[str, ...]:
        return words_in(self.names[-1]) if self.names else ()

    @property
    def doubt(self) -> Doubt | None:
        return next(filter(None, map(doubt_in, self.names)), None)

    @property
    def prominence(self) -> Prominence:
        is_markup = "body" in self.keys and not {"video", "source"}.isdisjoint(self.keys[1:])
        if self.has(hints.PLAYER) or is_markup or self.keys[1:2] == ("hls",):
            return Prominence.PLAYER
        return Prominence.DATA if self.has(_LINK_KEYS) else Prominence.MENTION

    def has(self, words: frozenset[str], last: int = 0) -> bool:
        """One of the `last` keys, or of all of them, has one of these words."""
        return any(not words.isdisjoint(words_in(name)) for name in self.names[-last:])


def looks_like_a_page(link: str) -> bool:
    """For a link with no extension that is offered as a file."""
    return bool(hints.PAGE_ADDRESS.search(link) or _SHARE_LINK.match(link)) or link.endswith("/")


def clips_in_data(value: Any, page: Page, evidence: str, name: str = "", path: Path = ()) -> list[Clip]:
    """`name` says what the whole is, such as "player". With a `path`, only the clips that have a copy there."""
    clips = _Search(page, evidence, path).clips(value, _Keys((name,)), {})
    return [clip for clip in clips if not path or path in clip.paths]


class _Search:
    def __init__(self, page: Page, evidence: str, wanted: Path) -> None:
        self._page = page
        self._evidence = evidence
        self._wanted = wanted
        self._nodes_left, self._files_left, self._text_left = MAX_NODES, MAX_FILES, MAX_TEXT

    def clips(self, value: Any, keys: _Keys, record: dict[str, Any]) -> list[Clip]:
        if not isinstance(value, str | dict | list):
            return []
        if self._files_left <= 0:
            self._page.cuts.note(MAX_FILES, tr("files in one piece of data"))
        elif len(keys.keys) > MAX_DEPTH:
            self._page.cuts.note(MAX_DEPTH, tr("levels of nested data"))
        elif isinstance(value, str) and len(value) > self._text_left:
            self._page.cuts.note(MAX_TEXT, tr("characters in one piece of data"))
        elif isinstance(value, str):
            self._text_left -= len(value)
            return self._in_text(reveal(value.strip()), keys, record)
        elif len(value) > self._nodes_left:
            self._page.cuts.note(MAX_NODES, tr("values in one piece of data"))
        else:
            self._nodes_left -= len(value)
            return self._in_record(value, keys) if isinstance(value, dict) else self._in_list(value, keys)
        return []

    def _may_hold_media(self, key: str, value: Any) -> bool:
        takes_nameless = (self._wanted and (not key or step_for(key) in self._wanted)) or self._page.file_shapes
        return _may_hold_media(key, value) or bool(takes_nameless and isinstance(value, str) and "/" in value)

    def _way_on_from(self, keys: _Keys) -> Path:
        """The steps that are left to the wanted value. Off its way, there are none."""
        path = keys.path if self._wanted else ()
        return self._wanted[len(path) :] if self._wanted[: len(path)] == path else ()

    def _is_known_as_file(self, link: str, keys: _Keys) -> bool:
        """A rule names its very place, or an address like it has answered with a video."""
        if not link.startswith(("http", "/")) or _passes_a_file(link):
            return False
        is_wanted = self._wanted and keys.path == self._wanted and not looks_like_a_page(link)
        return bool(
            is_wanted or (self._page.file_shapes and file_shape(self._page.join(link)) in self._page.file_shapes)
        )

    def _in_list(self, items: list[Any], keys: _Keys) -> list[Clip]:
        """Its members are copies of one video, the parts of a playlist, or just several videos."""
        row = {"label": " ".join(str(item) for item in items[:8] if type(item) in (str, int) and len(str(item)) < 8)}
        wanted = (item for item in items if self._may_hold_media(keys.keys[-1], item))
        found = [clip for item in wanted for clip in self.clips(item, keys / "", row)]
        sure = [clip for clip in found if clip.doubt is keys.doubt and clip.prominence]
        if len(sure) < 2:
            return found
        is_playlist = not hints.PLAYLIST.isdisjoint(keys.last_words[-1:])
        is_untitled = len({clip.facts.title for clip in sure}) == 1
        copies = [copy for clip in sure for copy in clip.copies]
        differ_in_form = look_like_copies(copies)
        if keys.has(hints.COPIES, last=1):
            are_copies = is_untitled or differ_in_form
        else:
            are_copies = is_untitled and differ_in_form and (not is_playlist or all(copy.height for copy in copies))
        if are_copies:
            return _joined(sure, found)
        # Deep in a framework's state, a playlist is some widget's and not the page's.
        if keys.prominence is Prominence.PLAYER or (is_playlist and len(keys.names) <= 3):
            for clip in sure:
                clip.series = clip.series or ".".join(keys.path) or "list"
        return found

    def _in_record(self, record: dict[str, Any], keys: _Keys) -> list[Clip]:
        found: list[Clip] = []
        copies: list[Clip] = []
        ahead, typed = self._way_on_from(keys), _typed_key(record)
        for key, value in record.items():
            if not _is_worth_a_look(key, value, ahead) or not (self._may_hold_media(key, value) or key == typed):
                continue
            found += (below := self.clips(value, keys / (key or "*"), record))
            sure = [clip for clip in below if clip.doubt is keys.doubt and clip.prominence]
            is_loose_variable = keys.keys == ("",) and not isinstance(value, str)
            if len(sure) == 1 and not sure[0].facts.title and _names_a_copy(key) and not is_loose_variable:
                copies += sure
        if len(copies) > 1:
            found = _joined(copies, found)
        if found:
            self._describe(found, record, keys)
            for clip in found:
                clip.doubt = clip.doubt or stated_doubt(record)
        return found

    def _describe(self, found: list[Clip], record: dict[str, Any], keys: _Keys) -> None:
        """A record speaks of the one video in it, or else of the one that has no record of its own."""
        own = [clip for clip in found if clip.doubt is keys.doubt and clip.prominence] or found
        if len(own) > 1:
            own = [clip for clip in own if not clip.facts.title and not clip.series]
        if not own or (own[1:] and not look_like_copies([copy for clip in own for copy in clip.copies])):
            return
        for clip in own[:8]:
            self._describe_one(clip, record, keys)

    def _describe_one(self, clip: Clip, record: dict[str, Any], keys: _Keys) -> None:
        fields, evidence = plain_fields(record), self._evidence_at(keys)
        texts = [str(value) for value in islice(record.values(), 30) if type(value) in (str, int)]
        clip.names += names_in(fields)
        if keys.keys[1:] and not keys.keys[-1]:  # a row; a player's own settings may name the next video
            clip.names += [text for text in texts if is_address(text) and not is_media_url(text)][:3]
            clip.names += filter(_ROW_KEY.fullmatch, texts)
        is_its_record = keys.path == clip.paths[0][:-1]
        if keys.keys[1:] and (is_its_record or not keys.keys[-1]):
            clip.names += filter(_MAY_BE_A_TITLE.fullmatch, texts)
        clip.names += [key for key in keys.keys[-1:] if len(key) > 3 and not key.isalpha()]
        if not clip.facts.title:
            clip.facts = merge_facts([clip.facts, facts_in(fields, evidence)])
            clip.covers += covers_in(fields, self._page, evidence)
        pictures = list(filter(is_image_url, texts))
        if len(pictures) == 1 and not clip.covers and is_its_record:
            clip.covers += cover_at(self._page, pictures[0], evidence, is_guess=True)

    def _in_text(self, text: str, keys: _Keys, record: dict[str, Any]) -> list[Clip]:
        if not any(mark in text.partition("?")[0] for mark in "$[{<(\n") or text.startswith(("http", "/")):
            prominence = keys.prominence
            if not text.startswith(("http", "/", "./", "../", "rtmp", "rtsp")) and not _is_given_as_link(text, keys):
                prominence = Prominence.FILE_NAME
            if copies := self._copies(text, keys, record):
                self._files_left -= 1
                return [Clip(prominence, copies, doubt=keys.doubt, paths=[keys.path])]
        return self.clips(held_in(text), keys, {})

    def _copies(self, link: str, keys: _Keys, record: dict[str, Any]) -> list[Copy]:
        """The file that `link` names, if any. `record` holds the link, and may state its type and quality."""
        kind, stated_type = kind_of(link), _stated_type(record)
        if kind is Kind.UNKNOWN:
            if (implied := _type_of_nameless(link, keys, record)) is None and not self._is_known_as_file(link, keys):
                return []
            stated_type = implied or ""
        elif not (is_video_file(link) or kind is Kind.UNSUPPORTED) or _is_no_address(link):
            return []
        elif not keys.has(hints.SOURCE, last=1):
            stated_type = ""
        labels = [str(record[key]) for key in hints.LABEL_KEYS if type(record.get(key)) in (str, int)]
        label = " ".join([*(text for text in labels if len(text) < 16), *reversed(keys.names[-2:])])
        links, evidence = _on_its_hosts(link, record), self._evidence_at(keys)
        copies = [copy for link in links for copy in offered_copy(self._page, link, evidence, stated_type, label)]
        is_players_box = keys.prominence is Prominence.PLAYER and len(keys.names) <= 3 and "" not in keys.keys[1:]
        fields = plain_fields(record) if copies else {}
        for copy in copies:
            copy.elsewhere = () if links[1:] else elsewhere(links[0], self._page)
            copy.stated_height = None if is_players_box else pixels(fields.get("height"))
            copy.bitrate = next((rate for key in hints.RATE_KEYS if type(rate := fields.get(key)) is int), 0)
        return copies

    def _evidence_at(self, keys: _Keys) -> str:
        return f"{self._evidence} {'.'.join(step[-30:] for step in keys.path[-3:])}".strip()


def _is_worth_a_look(key: str, value: Any, ahead: Path) -> bool:
    """Beside the way to a wanted value, only what stands near it and may be another copy is."""
    if len(ahead) < 2:
        return True
    if step_for(key) == ahead[0] and (not isinstance(value, dict) or ahead[1] in map(step_for, value)):
        return True
    return len(ahead) <= _RECORDS_AROUND and _names_a_copy(key)


def _may_hold_media(key: str, value: Any) -> bool:
    """A quick look at a string, since state holds thousands. A link with no extension needs a telling key."""
    if not isinstance(value, str):
        return bool(value) and isinstance(value, dict | list)
    if len(value) < len("a.mp4") or may_name_media(value):
        return len(value) >= len("a.mp4")
    if value.startswith(("http", "/")) and (_HEIGHT_KEY.fullmatch(key) or not _LINK_KEYS.isdisjoint(words_in(key))):
        return not is_image_url(value)
    if len(value) >= 500 or value.startswith(("{", "[")) or (value[0] == "<" and ("=" in value or "<script" in value)):
        return True
    return " " not in value and ("=" in value or reveal(value) is not value)


def _joined(copies: list[Clip], found: list[Clip]) -> list[Clip]:
    """`found`, with `copies` made into one clip."""
    whole, gone = as_one(copies), set(copies[1:])
    if len({clip.facts.title for clip in copies}) > 1:
        whole.facts = Facts()
    return [whole if clip is copies[0] else clip for clip in found if clip not in gone]


def _names_a_copy(key: str) -> bool:
    """`src`, `hlsUrl` and `720p` hold copies of their record's video; `video2` and `lesson` may hold others."""
    words = words_in(key)
    is_numbered = any(word.isdigit() for word in words)
    return len(words) <= 4 and (bool(grade_of(key)) or not (_LINK_KEYS.isdisjoint(words) or is_numbered))


def _is_no_address(link: str) -> bool:
    head = link.partition("?")[0]
    is_relative = not link.startswith(("http", "/", "rt"))
    return file_name(link).startswith((".", "*")) or " http" in head or (is_relative and ("=" in head or ":" in head))


def _is_given_as_link(link: str, keys: _Keys) -> bool:
    """For a relative address, which may be only a file's name or a storage key."""
    is_name = keys.has(hints.NAME_KEYS, last=1) or " " in link
    return not is_name and (keys.has(hints.PLAYER) or keys.has(_LINK_KEYS, last=1))


def _on_its_hosts(link: str, record: dict[str, Any]) -> list[str]:
    """A record may keep a file's host apart from its path. Under an unknown name, only a probe can tell."""
    if "//" in link[:8]:
        return [link]
    named = [host for key in hints.HOST_KEYS if isinstance(host := record.get(key), str) and "//" in host[:8]]
    bare = [host for host in islice(record.values(), MAX_FIELDS) if isinstance(host, str) and _ORIGIN.fullmatch(host)]
    joined = [f"{host.rstrip('/')}/{link.lstrip('/')}" for host in (named or bare)[:1]]
    return joined if named else [link, *joined]


def _type_of_nameless(link: str, keys: _Keys, record: dict[str, Any]) -> str | None:
    """For a link with no telling extension: its type, "" if it is a video of some type, None if nothing says so."""
    if not link.startswith(("http", "/")) or not (words := keys.last_words):
        return None
    if _MIME_TYPE.search(link) and not (_passes_a_file(link) or looks_like_a_page(link)):
        return ""
    if keys.keys[-1] == _typed_key(record):
        return _stated_type(record)
    named = next((_FORMAT_WORDS[word] for word in words if word in _FORMAT_WORDS), None)
    is_a_size = _HEIGHT_KEY.fullmatch(keys.names[-1])
    is_named_source = is_a_size or (named and (words[-1] in _FORMAT_WORDS or words[-1] in hints.SOURCE))
    if not is_named_source and not (_LINK_KEYS | {"load", "set", "data"}).issuperset(words):
        return None
    if looks_like_a_page(link) or _passes_a_file(link) or keys.has(hints.NOT_VIDEO, last=3):
        return None
    if named or is_a_size:
        return named or ""
    if any(isinstance(value, str) and is_media_url(value) for value in islice(record.values(), MAX_FIELDS)):
        return None
    if is_media_url("", stated := _stated_type(record)):
        return stated
    is_source = words[-1] in ("file", "src", "source") or keys.has(hints.word_set("video sources"), last=2)
    is_stream = keys.keys[0] == "video" and len(keys.keys) <= 3 and not {"play", "stream"}.isdisjoint(words)
    return "" if is_stream or (is_source and keys.prominence is Prominence.PLAYER and len(keys.keys) <= 6) else None


def _passes_a_file(link: str) -> bool:
    """Whether its query names a file, as a player's does. A MIME type there is none."""
    return may_name_media(_MIME_TYPE.sub("", link.partition("?")[2]))


def _typed_key(record: dict[str, Any]) -> str | None:
    """The key of the only address in a record that states a video's MIME type."""
    if len(record) > 20 or "/" not in (stated := _stated_type(record)) or not is_media_url("", stated):
        return None
    keys = [key for key, value in record.items() if is_address(value)]
    return keys[0] if len(keys) == 1 and not looks_like_a_page(record[keys[0]]) else None


def _stated_type(record: dict[str, Any]) -> str:
    stated = (value for key in hints.TYPE_KEYS if isinstance(value := record.get(key), str))
    return next((value for value in stated if kind_of_type(value[:100]) is not Kind.UNKNOWN), "")
