"""A video's files: their quality, and which of them are the same video."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from xxcrawl.extract.model import Media
from xxcrawl.extract.words import words_in
from xxcrawl.parse.filekinds import Kind, extension, file_name, kind_of, path_of

MAX_URL_LENGTH = 8192

_HEIGHTS = "144|180|240|270|288|320|360|432|480|540|576|720|1080|1440|2160"
_STATED_HEIGHT = re.compile(r"(?<![0-9a-z])(?:[0-9]{3,4}x([0-9]{3,4})|([0-9]{3,4})p(?:[0-9]{2})?)(?![0-9a-z])")
_BARE_HEIGHT = re.compile(rf"(?<![0-9a-z])({_HEIGHTS})(?![0-9a-z])")
# Heights that a word suggests. They order files and are never reported.
_GRADES = {
    **dict.fromkeys(("tiny", "mini", "lowest"), 180),
    **dict.fromkeys(("mobile", "small", "low", "lo", "lq", "ld", "流畅"), 270),
    **dict.fromkeys(("sd", "std", "medium", "med", "mid", "标清"), 480),
    **dict.fromkeys(("hd", "high", "hi", "hq", "large", "xl", "高清"), 720),
    **dict.fromkeys(("fhd", "fullhd", "xxl", "highest", "original", "orig", "超清", "蓝光", "原画"), 1080),
    **dict.fromkeys(("uhd", "4k"), 2160),
}
_UNSTATED_GRADE = 600
_MASTER_GRADE = 1079  # a master playlist holds the best stream, but a plain file in full HD is as good
_FORMATS = ("mp4", "m4v", "", "webm", "m3u8", "mov", "mkv")
_RENDITION_MARK = re.compile(
    rf"(?<![0-9a-z])(?:[0-9]{{3,4}}(?:p|k|x[0-9]{{3,4}})|(?:{_HEIGHTS})(?![^/]*/)|{'|'.join(_GRADES)}"
    r"|mp4|webm|hls|h26[45]|(?<=[0-9]\.)(?:s|sm|m|ml|l)$)(?![0-9a-z])"
)
_NAMING_PARAMETER = re.compile(r"(?:^|&)((?:[\w-]{0,20}id|v|f|n|file|filename|name|path|url|src|video|ep|part)=[^&]*)")
_BITRATE = re.compile(r"(?<![0-9a-z])([0-9]{3,5})k")
_CACHE_BUSTER = re.compile(r"[?&]_=[0-9]+$")


@dataclass
class File:
    url: str
    kind: Kind
    evidence: str
    label: str = ""  # whatever the page calls this copy: "720p", "hd", a key's name
    stated_height: int | None = None
    bitrate: int = 0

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
        """Equal for two links to the very same file."""
        return _CACHE_BUSTER.sub("", self.url.partition("#")[0].partition("//")[2])

    @cached_property
    def family(self) -> str:
        """Equal for files whose addresses differ only in host, quality, format and signature."""
        query = self.address.partition("?")[2]
        stem = path_of(self.url).rpartition(".")[0]
        if kind_of(self.url) is Kind.UNKNOWN:
            return path_of(self.url) + (f"?{query}" if query else "")
        name = re.sub(r"[-_.,/]+", "/", _RENDITION_MARK.sub("", stem.lower())).strip("/")
        return "&".join([name, *_NAMING_PARAMETER.findall(query.lower())])

    @property
    def media(self) -> Media:
        return Media(self.url, self.evidence, self.height, self.kind is Kind.PLAYLIST)


def grade_of(name: str) -> int | None:
    words = (*name.lower().split(maxsplit=4), *words_in(name))
    return _height_in(name.lower()) or next((_GRADES[word] for word in words if word in _GRADES), None)


def _height_in(name: str) -> int | None:
    found = _STATED_HEIGHT.search(name) or _BARE_HEIGHT.search(name)
    return int(found[found.lastindex or 0]) if found else None


def best_first(files: Iterable[File]) -> list[File]:
    """Each file once. Among equals the page's own order stays."""
    distinct: dict[str, File] = {}
    for file in files:
        known = distinct.setdefault(file.address, file)
        if (bool(file.height), file.bitrate) > (bool(known.height), known.bitrate):
            distinct[file.address] = file
    return sorted(distinct.values(), key=_merit, reverse=True)


def _merit(file: File) -> tuple[bool, int, int, int]:
    """Formats that browsers play come first, then height, then the commoner format, then bit rate."""
    ending = "" if kind_of(file.url) is Kind.UNKNOWN else extension(file.url)
    if file.kind is Kind.PLAYLIST:
        grade = min(file.grade, _MASTER_GRADE - 1) if file.grade else _MASTER_GRADE
    else:
        grade = file.grade or _UNSTATED_GRADE
    named_rate = _BITRATE.search(file_name(file.url))
    bitrate = file.bitrate or (int(named_rate[1]) if named_rate else 0)
    return ending in _FORMATS, grade, -_FORMATS.index(ending) if ending in _FORMATS else 0, bitrate


def look_like_copies(files: list[File]) -> bool:
    """No two have the same quality and format, as two videos of one site would."""
    forms = {file.address: (file.grade, extension(file.url)) for file in files}
    return len(set(forms.values())) == len(forms)


def is_quality_label(text: str) -> bool:
    text = text.strip().lower()
    return text in ("auto", "自动") or not _RENDITION_MARK.sub("", text[:80]).strip(" -_()")


def pixels(value: object) -> int | None:
    """A height given as 720 or "720"."""
    text = str(value) if isinstance(value, (int, str)) else ""
    return int(text) if text.isdecimal() and 2 <= len(text) <= 4 else None
