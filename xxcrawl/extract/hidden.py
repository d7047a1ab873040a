"""Finds what a string hides: a coded link, JSON, a query or markup."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from xxcrawl.parse.decoding import base64_decode, percent_decode
from xxcrawl.parse.filekinds import UNSUPPORTED_EXTENSIONS, VIDEO_EXTENSIONS

MAX_CODED_LENGTH = 1 << 20
MAX_CODINGS = 3  # one upon another
MAX_QUERY_FIELDS = 100

_EXTENSIONS = "|".join(("m3u8", *VIDEO_EXTENSIONS, *UNSUPPORTED_EXTENSIONS))
_EXTENSION = re.compile(rf"\.(?i:{_EXTENSIONS})(?![A-Za-z0-9(])")
_END_OF_LINK = re.compile(rf"""\.(?<=[^"'`*(|\\]\.)(?i:{_EXTENSIONS})["'`?#/&%\\]""")
_TYPED_LINK = re.compile(r"""mp4[\w\\"']{0,8}[:,] ?[\w\\"']{0,10}:? ?[\\"']{0,3}(?:http|/)|video/mp4\\?"\}""")
# "http", "%68%74", "<iframe", "<video" and "<source" in base64, "http" in hex, then a coded dot.
_CODED_SIGNS = ("aHR0c", "JTY4JTc0", "PGlmcmFt", "PHZpZGVv", "PHNvdXJj", "68747470", "%2E%", "%2e%", "%2Em", "\\x2e")
_SIGNS = ("mp4", "m3u8", "webm", "rtmp://", "mpegURL", "mpegurl", *_CODED_SIGNS)
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{16,}={0,2}")
_PERCENT_CODED = re.compile(r"[\w.-]{0,40}%(?:3[AaCc]|2[Ff]|[57][Bb]|[46][0-9A-Fa-f]|u00)")
_PAGE_ADDRESS = re.compile(r"/embed|/watch\b|/player\b|/iframe", re.IGNORECASE)
_SHARE_LINK = re.compile(r"(?:https?:)?//[^/]{1,100}/(?:v/)?(?=[a-z_-]{0,11}[A-Z0-9])[\w-]{6,12}(?:[?#&]|$)")
_PLAYER_TAG = re.compile(r"<(?:video|source|iframe|embed)\b", re.IGNORECASE)


def may_name_media(text: str) -> bool:
    """A quick test that spares most text a closer reading."""
    return any(map(text.__contains__, _SIGNS)) or _EXTENSION.search(text) is not None


def may_link_to_media(code: str) -> bool:
    """Stricter, for long scripts: a player's library speaks of ".mp4" and "video/mp4" but links to none."""
    return bool(_END_OF_LINK.search(code) or _TYPED_LINK.search(code)) or any(map(code.__contains__, _CODED_SIGNS))


def looks_like_a_page(link: str) -> bool:
    """For a link with no extension that is offered as a file."""
    return bool(_PAGE_ADDRESS.search(link) or _SHARE_LINK.match(link)) or link.endswith("/")


def has_player_markup(text: str) -> bool:
    return "<" in text and _PLAYER_TAG.search(text) is not None


def reveal(text: str) -> str:
    """`text` without its percent, base64 and hex codings. A plain URL is left alone, whatever escapes it has."""
    if len(text) > MAX_CODED_LENGTH:
        return text
    for _ in range(MAX_CODINGS):
        plain = _decoded(text)
        if plain == text:
            break
        text = plain
    return text


def _decoded(text: str) -> str:
    if "%" in text and _PERCENT_CODED.match(text) and "/" not in text.partition("%")[0]:
        return percent_decode(text)
    if text.startswith("68747470"):
        with suppress(ValueError):
            return bytes.fromhex(text).decode()
    if _BASE64.fullmatch(text):
        with suppress(ValueError):
            return plain if (plain := base64_decode(text)).replace("\n", "").isprintable() else text
    return text


def query_fields(query: str) -> dict[str, Any]:
    """The fields of a query or of flashvars. A link that is written out plainly keeps the fields after its `?`."""
    fields: dict[str, Any] = {}
    pairs = query.split("&", MAX_QUERY_FIELDS)
    for index, pair in enumerate(pairs):
        name, _, value = pair.partition("=")
        is_plain_link = "://" in value
        if is_plain_link and "?" in value:
            fields[name] = "&".join([value, *pairs[index + 1 :]])
            break
        fields[name] = value if is_plain_link else percent_decode(value)
    return fields
