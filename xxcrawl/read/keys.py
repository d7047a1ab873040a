"""What counts as a site's own key. Ids are made from this, so it must never change."""

from __future__ import annotations

import re

_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_DATE = re.compile(
    rf"{_YEAR}(?:{_MONTH}(?:{_DAY}(?:T?(?:\d\d){{1,3}})?)?)?|{_DAY}{_MONTH}{_YEAR}|{_MONTH}{_DAY}{_YEAR}"
)
_SHORT_DATE = re.compile(rf"[0-3]\d{_MONTH}{_DAY}")
_DATE_WITHIN = re.compile(rf"(?<!\d){_YEAR}[-_.]?{_MONTH}[-_.]?{_DAY}(?!\d)")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_HEX = re.compile(r"[0-9a-f]{10,64}", re.IGNORECASE)
_TOKEN = re.compile(r"[A-Za-z0-9]{6,64}")
_NAMED_NUMBER = re.compile(r"[A-Za-z]{1,12}(\d{5,20})", re.ASCII)
_CAMERA_NAME = re.compile(r"(?:img|vid|mov|mvi|dsc[a-z]?|dji|gopr|g[hx]|pict|mah|sam|p)_?\d", re.IGNORECASE)
_MEASURE = re.compile(r"s\d+e\d+|\d+[xp]\d+", re.IGNORECASE)
_LETTERS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PRONOUNCEABLE = re.compile(r"(?=.*[aeiouy])(?!.*[^aeiouy]{4})", re.IGNORECASE)
_BASE58 = "123456789abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ"
_SEPARATOR = re.compile(r"[-_,.]")


def is_number(text: str) -> bool:
    return text.isascii() and text.isdigit()


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def is_long_key(text: str) -> bool:
    """Too long to be a count that starts again in each album, so it names a video wherever it stands."""
    if is_number(text):
        return len(text.lstrip("0")) >= 5 and not is_date(text)
    if _UUID.fullmatch(text) or (_HEX.fullmatch(text) and not text.isalpha()):
        return True
    named = _NAMED_NUMBER.fullmatch(text)
    if named:
        return is_long_key(named[1]) and not _CAMERA_NAME.match(text)
    return len(text) >= 8 and is_token(text)


def is_token(text: str) -> bool:
    """Letters and digits that no person chose: `p06frslk`, but not `day1cam2` or `s01e02`."""
    if not _TOKEN.fullmatch(text) or _MEASURE.fullmatch(text):
        return False
    runs = _LETTERS.findall(text)
    if len(runs) < 2:
        return False
    words = [run for run in runs if len(run) >= 3]
    if text.isalpha():
        return sum(len(run) == 1 or run[1].isupper() for run in runs) >= 2 and len(runs) - len(words) >= 3
    return len(runs) - len(words) >= 3 or not words or not all(map(_PRONOUNCEABLE.match, words))


def key_in_slug(segment: str) -> str:
    """The long key at either end of `48193-kites` or `kites-48193`, or ""."""
    if _DATE_WITHIN.search(segment) or _CAMERA_NAME.match(segment):
        return ""
    if len(segment) > 37 and _UUID.fullmatch(segment[-36:]):
        return segment[-36:]
    parts = _SEPARATOR.split(segment)
    keys = [part for part in {parts[0], parts[-1]} if _is_key_beside_words(part)]
    has_words = not all(map(is_number, parts))
    return keys[0] if len(keys) == 1 and has_words else ""


def _is_key_beside_words(part: str) -> bool:
    if is_number(part):
        return is_long_key(part) and not part.endswith("000") and not _SHORT_DATE.fullmatch(part)
    is_mixed_case = not (part.islower() or part.isupper())
    return bool(is_mixed_case or _HEX.fullmatch(part) or _NAMED_NUMBER.fullmatch(part)) and is_long_key(part)


def uuid_in_base58(text: str) -> str:
    """The UUID that PeerTube writes short in its links, or ""."""
    if len(text) != 22 or not all(letter in _BASE58 for letter in text):
        return ""
    digits = f"{sum(_BASE58.index(letter) * 58**power for power, letter in enumerate(reversed(text))):032x}"
    is_random_uuid = len(digits) == 32 and digits[12] == "4" and digits[16] in "89ab"
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:])) if is_random_uuid else ""
