"""Undoes the codings of a string. Every decoder is tried, and one counts if it gives something readable."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from xxcrawl.parse.decoding import base64_decode, js_unescape, percent_decode
from xxcrawl.parse.filekinds import UNSUPPORTED_EXTENSIONS, VIDEO_EXTENSIONS

MAX_CODED_LENGTH = 1 << 20
MAX_CODINGS = 3  # one upon another
MAX_JUNK_LETTERS = 8  # before base64

_EXTENSIONS = "|".join(("m3u8", *VIDEO_EXTENSIONS, *UNSUPPORTED_EXTENSIONS))
_EXTENSION = re.compile(rf"\.(?i:{_EXTENSIONS})(?![A-Za-z0-9(])")
_SIGNS = ("mp4", "m3u8", "webm", "rtmp://", "mpegURL", "mpegurl", "%2E%", "%2e%", "%2Em", "\\x2e")
_BASE64 = re.compile(r"={0,2}[A-Za-z0-9+/_-]{12,}={0,2}")
_ESCAPED_BASE64 = re.compile(r"(?:%3[Dd]){0,2}(?:[A-Za-z0-9_-]|%2[BbFf]){12,4096}(?:%3[Dd]){0,2}")
_DATA_SCRIPT = re.compile(r"data:\w+/javascript;base64,")
_HEX = re.compile(r"(?:(?:[2-7][0-9A-Fa-f]){8}|(?:[0-9A-Fa-f][2-7]){8})(?:[0-9A-Fa-f]{2})*")
_PERCENT_CODED = re.compile(r"[^/%\s]{0,40}(?:%[0-9A-Fa-fu]{2}[^/%\s]{0,40}){0,40}?%(?:3[AaCc]|2[Ff]|[57][Bb]|u00)")
_BACKWARDS = re.compile(r"(?:[^/?]{0,500}\?)?/?(?:4pm|8u3m|mbew)\.|.*//:s?ptth$|[^/?]+=\w+\?[\w./-]+/$")
_STARTS_A_VALUE = re.compile(r"https?[:%]|/[\w/%]|%2[Ff]|%68|<[a-z]{3}|\{\"|\[[{\"]|\w{1,20}\$(?:https?:|/)")
_STARTS_CODED_TEXT = re.compile(r"(?:[I-Za-f][C-HS-Xi-nyz0-3]..){3}")  # printable ASCII, in base64
_READABLE = re.compile(r"[/<{%$]|\.\w{2,4}$")
# A string in a script that may be a coded link, and one that ends like a plain link to a video.
_CODED_STRING = re.compile(r"""["'](?:(?=[A-Za-z0-9+/=]{0,60}\d)[A-Za-z0-9+/=]{24,}["']|(?:4pm|8u3m)\.)""")
_END_OF_LINK = re.compile(rf"""\.(?<=[^"'`*(|\\]\.)(?i:{_EXTENSIONS})["'`?#/&%$\\]""")
_TYPED_LINK = re.compile(r"""mp4[\w\\"']{0,8}[:,] ?[\w\\"']{0,10}:? ?[\\"']{0,3}(?:http|/)|video/mp4\\?"\}""")


def may_name_media(text: str) -> bool:
    """A quick test that spares most text a closer reading."""
    return any(map(text.__contains__, _SIGNS)) or _EXTENSION.search(text) is not None


def may_link_to_media(code: str) -> bool:
    """Stricter, for long scripts: a player's library speaks of ".mp4" and "video/mp4" but links to none."""
    return any(pattern.search(code) for pattern in (_END_OF_LINK, _TYPED_LINK, _CODED_STRING)) or "%2E" in code


def reveal(text: str) -> str:
    """`text` without its codings. A plain URL is left alone, whatever escapes it has."""
    for _ in range(MAX_CODINGS if 8 <= len(text) <= MAX_CODED_LENGTH else 0):
        if (plain := next(_decodings(text), text)) == text:
            break
        text = plain
    return text


def _decodings(text: str) -> Iterator[str]:
    if "%" in text and _PERCENT_CODED.match(text) and "=" not in text.partition("%")[0]:
        yield percent_decode(text)
    if text.startswith(("\\/", "\\x", "\\u00", "http:\\/", "https:\\/")):
        yield js_unescape(text)
    if text.startswith("data:") and (coded := _DATA_SCRIPT.match(text)):
        with suppress(ValueError):
            yield base64_decode(text[coded.end() :])
    if " " in text:
        return
    for digits in (text, text[::-1]) if _HEX.fullmatch(text) else ():
        with suppress(ValueError):
            yield from filter(_is_readable, [bytes.fromhex(digits).decode()])
    if _BASE64.fullmatch(text):
        yield from _from_base64(text)
    elif "%" in text and _ESCAPED_BASE64.fullmatch(text):
        yield from _from_base64(percent_decode(text))
    elif len(text) < 4096 and _BACKWARDS.match(text):
        yield text[::-1]


def _from_base64(text: str) -> Iterator[str]:
    """Letters before the code, or a code written backwards, must lead to the very start of a link or of data."""
    skips = range(MAX_JUNK_LETTERS + 1 if len(text) < 4096 else 1)
    variants = (written[skip:] for written in (text, text[::-1]) for skip in skips)
    for code in dict.fromkeys((text, *filter(_STARTS_CODED_TEXT.match, variants))):
        with suppress(ValueError):
            plain = base64_decode(code)
            if _is_readable(plain) and (code == text or _STARTS_A_VALUE.match(reveal(plain))):
                yield plain


def _is_readable(text: str) -> bool:
    is_printable = text.replace("\n", "").isprintable()
    return is_printable and bool(_READABLE.search(text) or (len(text) > 15 and _BASE64.fullmatch(text)))
