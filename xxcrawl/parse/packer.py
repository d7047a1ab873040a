"""Undoes `eval(function(p,a,c,k,e,d){…}('payload',radix,count,'words'.split('|')))`."""

from __future__ import annotations

import re
import string

from xxcrawl.parse.decoding import js_unescape

MAX_UNPACKED_LENGTH = 1 << 20
MAX_PACKED_BLOCKS = 4

_START = re.compile(r"function ?\(p, ?a, ?c, ?k, ?e, ?\w\)")
_QUOTED = r"""('[^'\\]*(?:\\.[^'\\]*){0,50000}'|"[^"\\]*(?:\\.[^"\\]*){0,50000}")"""
_ARGUMENTS_START = re.compile(r"""\}\)?\s{0,8}\(\s{0,8}(?=['"])""")
_ARGUMENTS = rf"{_QUOTED}\s*,\s*([0-9]{{1,2}})\s*,\s*[0-9]+\s*,\s*{_QUOTED}"
_DIGITS = string.digits + string.ascii_lowercase + string.ascii_uppercase


def is_packed(source: str) -> bool:
    return _START.search(source) is not None


def unpack(source: str) -> list[str]:
    """The scripts packed in `source`, and those packed in them."""
    scripts: list[str] = []
    waiting = _START.split(source, MAX_PACKED_BLOCKS)[1:]
    while waiting and len(scripts) < MAX_PACKED_BLOCKS:
        scripts.append(_unpack_block(waiting.pop(0)[:MAX_UNPACKED_LENGTH]))
        waiting += _START.split(scripts[-1], MAX_PACKED_BLOCKS)[1:]
    return scripts


def _unpack_block(block: str) -> str:
    start = _ARGUMENTS_START.search(block)
    arguments = re.match(_ARGUMENTS, block[start.end() :], re.DOTALL) if start else None
    if not arguments or not 2 <= (radix := int(arguments[2])) <= len(_DIGITS):
        return ""
    words = js_unescape(arguments[3][1:-1]).split("|")
    word_of = {_code(index, radix): word for index, word in enumerate(words) if word}
    pieces = [word_of.get(piece, piece) for piece in re.split(r"([0-9A-Za-z_]+)", js_unescape(arguments[1][1:-1]))]
    return "".join(pieces) if sum(map(len, pieces)) <= MAX_UNPACKED_LENGTH else ""


def _code(number: int, radix: int) -> str:
    return (_code(number // radix, radix) if number >= radix else "") + _DIGITS[number % radix]
