"""A link taken apart. Ids are made from these parts, so how a link is split must never change."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, quote, unquote, unquote_plus, urlsplit

MAX_LINK_LENGTH = 8192

_PAGE_EXTENSIONS = frozenset({"htm", "html", "shtml", "xhtml", "php", "asp", "aspx", "jsp", "cgi", "cfm", "do"})

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+")
_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    host: str
    segments: tuple[str, ...]  # decoded; without a page's extension, and without `index.html`
    extension: str  # a page's, such as "html"; "" for a folder's index
    query: tuple[tuple[str, str], ...]  # decoded and sorted, without empty values
    bare: tuple[str, ...] = ()  # the names with no `=` beside those, as in `?list-2.htm&by=day`. No id has them.

    @property
    def name(self) -> str:
        return self.segments[-1] if self.segments else ""

    @property
    def path(self) -> str:
        return "/".join(self.segments)

    @property
    def folder(self) -> tuple[str, ...]:
        return self.segments[:-1] if self.extension else self.segments

    def is_on_site_of(self, other: Address) -> bool:
        """Whether the hosts are the same but for a subdomain."""
        mine, theirs = self.host.removeprefix("www.").split("."), other.host.removeprefix("www.").split(".")
        if mine[-1].isdigit() or len(mine) == 1:
            return mine == theirs
        shared = min(len(mine), len(theirs))
        is_under_country_suffix = shared > 2 and len(mine[-1]) == 2 and len(mine[-2]) <= 3
        labels = 3 if is_under_country_suffix else 2
        return mine[-labels:] == theirs[-labels:]

    def is_beneath(self, listing: Address) -> bool:
        """By its path; or by its query, as `?dir=a/b` and `?dir=a&file=c` are beneath `?dir=a`."""
        depth, own = len(listing.segments), dict(self.query)
        if listing.query and (self.host, self.segments) == (listing.host, listing.segments):
            is_within = (f"{own.get(name)}/".startswith(f"{value}/".lstrip("/")) for name, value in listing.query)
            return self != listing and own.keys() >= dict(listing.query).keys() and all(is_within)
        return self.host == listing.host and len(self.segments) > depth and self.segments[:depth] == listing.segments


@lru_cache(maxsize=1024)
def address_of(url: str) -> Address:
    try:
        parts = urlsplit(url)
    except ValueError:
        return Address("", (url,), "", ())
    path, query = _SESSION.sub("", parts.path), parts.query
    if parts.fragment.startswith(("/", "!")):
        route, _, route_query = parts.fragment.lstrip("!").partition("?")
        path, query = f"{path}/{route}", f"{query}&{route_query}"
    segments, extension = [], ""
    for segment in filter(None, path.split("/")):
        name, extension = _without_page_extension(unquote(segment, errors="surrogateescape"))
        if extension and name.lower() in ("index", "default"):
            extension = ""
        else:
            segments.append(name)
    pairs = sorted(parse_qsl(query, keep_blank_values=True, errors="surrogateescape"))
    if len(pairs) == 1 and "=" not in query:
        pairs = [("", pairs[0][0])]
    bare = tuple(part for part in query.split("&") if part and "=" not in part) if pairs[1:] else ()
    return Address(parts.hostname or "", tuple(segments), extension, tuple(pair for pair in pairs if pair[1]), bare)


def _without_page_extension(segment: str) -> tuple[str, str]:
    name, _, extension = segment.rpartition(".")
    return (name, extension.lower()) if name and extension.lower() in _PAGE_EXTENSIONS else (segment, "")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a class name, a path's segment or a field's name: `videoList-item` has three."""
    return tuple(word.lower() for word in _WORD.findall(name[:500]))


def plain_name(name: str) -> str:
    """`videoId`, `video_id` and `VideoID` are one name."""
    return "".join(words_of(name))


def parameters_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("#")[0].partition("?")[2], keep_blank_values=True))


def with_parameter(url: str, name: str, value: object) -> str:
    """The other parameters stay byte for byte."""
    address, _, query = url.partition("#")[0].partition("?")
    kept = [pair for pair in query.split("&") if pair and unquote_plus(pair.partition("=")[0]) != name]
    pair = f"{quote(name, safe='[]', errors='replace')}={quote(str(value), safe='', errors='replace')}"
    return f"{address}?{'&'.join([*kept, pair])}"


def whole_number(value: object) -> int | None:
    """APIs write numbers as text as often as not."""
    if isinstance(value, str):
        return int(value) if len(value) < 19 and value.isascii() and value.isdigit() else None
    return value if type(value) is int and value >= 0 else None
