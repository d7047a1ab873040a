"""A video's files: their quality, and which of them are the same video."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from xxcrawl import hints
from xxcrawl.parse.address import address_of
from xxcrawl.parse.filekinds import Kind, extension, file_name, is_media_url, kind_of, path_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.words import words_in
from xxcrawl.read.video import Media

MAX_URL_LENGTH = 8192

_HEIGHTS = "144|180|240|270|288|320|360|432|480|540|576|720|1080|1440|2160"
_STATED_HEIGHT = re.compile(r"(?<![0-9a-z])(?:[0-9]{3,4}x([0-9]{3,4})|([0-9]{3,4})p(?:[0-9]{2})?)(?![0-9a-z])")
_BARE_HEIGHT = re.compile(rf"(?<![0-9a-z])({_HEIGHTS})(?![0-9a-z])")
_UNSTATED_GRADE = 600
_MASTER_GRADE = 1079  # a master playlist holds the best stream, but a plain file in full HD is as good
_FORMATS = ("mp4", "m4v", "", "webm", "m3u8", "mov", "mkv")
_RENDITION_MARK = re.compile(
    rf"(?<![0-9a-z])(?:[0-9]{{3,4}}(?:p|k|x[0-9]{{3,4}})|(?:{_HEIGHTS})(?![^/]*/)|{'|'.join(hints.HEIGHTS)}"
    r"|mp4|webm|hls|h26[45]|(?<=[0-9]\.)(?:s|sm|m|ml|l)$)(?![0-9a-z])"
)
_NAMING_PARAMETER = re.compile(r"(?:^|&)((?:[\w-]{0,20}id|v|f|n|file|filename|name|path|url|src|video|ep|part)=[^&]*)")
_BITRATE = re.compile(r"(?<![0-9a-z])([0-9]{3,5})k")
_NAMESPACE = re.compile(r"[^\W\d]+:\S")
_CACHE_BUSTER = re.compile(r"[?&]_=[0-9]+$")


@dataclass
class Copy:
    """One file of a video, with what the page says of its quality."""

    url: str
    kind: Kind
    evidence: str
    label: str = ""  # whatever the page calls this copy: "720p", "hd", a key's name
    stated_height: int | None = None
    bitrate: int = 0
    elsewhere: tuple[str, ...] = ()

    @cached_property
    def height(self) -> int | None:
        folder, _, name = path_of(self.url).lower().rpartition("/")
        folder = folder.rpartition("/")[2]
        by_name = _height_in(name) or (_height_in(folder) if _STATED_HEIGHT.search(folder) else None)
        return self.stated_height or _height_in(self.label.lower()) or by_name

    @cached_property
    def grade(self) -> int | None:
        """Its height, or the height that its label, its name or its folder suggests."""
        return self.height or grade_of(self.label) or grade_of(" ".join(path_of(self.url).split("/")[:-3:-1]))

    @cached_property
    def address(self) -> str:
        return file_address(self.url)

    @cached_property
    def family(self) -> str:
        """Equal for files that differ only in host, quality, format and signature. Episodes' ids are made from it."""
        query = _CACHE_BUSTER.sub("", self.url.partition("#")[0]).partition("?")[2]
        stem = path_of(self.url).rpartition(".")[0]
        if kind_of(self.url) is Kind.UNKNOWN:
            return path_of(self.url) + (f"?{query}" if query else "")
        name = re.sub(r"[-_.,/]+", "/", _RENDITION_MARK.sub("", stem.lower())).strip("/")
        return "&".join([name, *_NAMING_PARAMETER.findall(query.lower())])

    @property
    def media(self) -> Media:
        return Media(self.url, self.evidence, self.height, self.kind is Kind.PLAYLIST, self.elsewhere)


def copy_at(url: str, evidence: str, stated_type: str = "", height: int | None = None) -> Copy:
    return Copy(url, kind_of(url, stated_type), evidence, stated_height=height)


def offered_copy(page: Page, link: str, evidence: str, stated_type: str = "", label: str = "") -> list[Copy]:
    """The file that a page offers as a video, in a list that is empty if it can't be one, such as a `blob:`."""
    link = link.strip()
    if link.count("&") == link.count("&amp;"):  # a template escaped it, and the page's script undoes that
        link = link.replace("&amp;", "&")
    is_template = "{" in path_of(link) or "{{" in link or "<" in link
    if len(link) > MAX_URL_LENGTH or link.startswith(("#", "about:")) or is_template:
        return []
    kind = kind_of(link, stated_type)
    url = page.join(link) or (link if kind is Kind.UNSUPPORTED and "://" in link else "")
    if not url or kind in (Kind.PAGE, Kind.IMAGE, Kind.OTHER) or file_address(url) == file_address(page.url):
        return []
    return [Copy(url, kind, evidence, label[:80])]


def file_address(url: str) -> str:
    """Equal for two links to the very same file."""
    return unquote(_CACHE_BUSTER.sub("", url.partition("#")[0].partition("//")[2]))


def file_shape(url: str) -> str:
    """Equal for the files of one site, where their names have no extension: `/get?id=1` and `/get?id=2`."""
    address = address_of(url)
    folder = address.segments[:1] if address.segments[1:] or address.query else (url,)
    return f"{address.host} {folder} {len(address.segments)} {[name for name, _ in address.query]}"


def is_video_file(url: str) -> bool:
    """A wiki's `File:Kite.webm` and a repository's `/blob/…/kite.mp4` are pages about a file."""
    is_about_a_file = is_media_url(url) and (_NAMESPACE.match(unquote(file_name(url))) or "/blob/" in url)
    return is_media_url(url) and not is_about_a_file


def stem_of(url: str) -> str:
    name = unquote(file_name(url))
    return name.rpartition(".")[0] or name


def ranked(copies: Iterable[Copy]) -> tuple[Media, ...]:
    return tuple(copy.media for copy in best_first(copies))


def grade_of(name: str) -> int | None:
    words = (*name.lower().split(maxsplit=4), *words_in(name))
    return _height_in(name.lower()) or next((hints.HEIGHTS[word] for word in words if word in hints.HEIGHTS), None)


def _height_in(name: str) -> int | None:
    found = _STATED_HEIGHT.search(name) or _BARE_HEIGHT.search(name)
    return int(found[found.lastindex or 0]) if found else None


def best_first(files: Iterable[Copy]) -> list[Copy]:
    """Each file once. Among equals the page's own order stays."""
    distinct: dict[str, Copy] = {}
    for file in files:
        known = distinct.setdefault(file.address, file)
        if (bool(file.height), file.bitrate) > (bool(known.height), known.bitrate):
            distinct[file.address] = file
    return sorted(distinct.values(), key=_merit, reverse=True)


def _merit(file: Copy) -> tuple[bool, int, int, int]:
    """Formats that browsers play come first, then height, then the commoner format, then bit rate."""
    ending = "" if kind_of(file.url) is Kind.UNKNOWN else extension(file.url)
    if file.kind is Kind.PLAYLIST:
        grade = min(file.grade, _MASTER_GRADE - 1) if file.grade else _MASTER_GRADE
    else:
        grade = file.grade or _UNSTATED_GRADE
    named_rate = _BITRATE.search(file_name(file.url))
    bitrate = file.bitrate or (int(named_rate[1]) if named_rate else 0)
    return ending in _FORMATS, grade, -_FORMATS.index(ending) if ending in _FORMATS else 0, bitrate


def look_like_copies(files: list[Copy]) -> bool:
    """No two have the same quality and format, as two videos of one site would."""
    forms = {file.address: (file.grade, extension(file.url), file.bitrate) for file in files}
    return len(set(forms.values())) == len(forms)


def is_quality_label(text: str) -> bool:
    text = text.strip().lower()
    return text in ("auto", "自动") or not _RENDITION_MARK.sub("", text[:80]).strip(" -_()")


def pixels(value: object) -> int | None:
    """A height given as 720 or "720"."""
    text = str(value) if isinstance(value, (int, str)) else ""
    return int(text) if text.isdecimal() and 2 <= len(text) <= 4 else None
