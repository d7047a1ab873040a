"""Dates, as pages, feeds and APIs write them."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime, timezone
from email.utils import parsedate_to_datetime

_MAX_LENGTH = 64
_UNIX_SECONDS = range(631_152_000, 4_102_444_800)  # 1990 to 2100
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(r"[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(?:(Z|UTC)|([+-]\d\d):?(\d\d))?")
_DAY_PATTERNS = (
    r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)日?",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)$",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    r"(?:[A-Za-z]+,? )?(?P<day>\d\d?)(?:st|nd|rd|th|\.)? (?P<month>[A-Za-z]{3,9})[.,]? (?P<year>\d{4})",
    r"(?:[A-Za-z]+,? )?(?P<month>[A-Za-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
)


def parse_date(value: object) -> str:
    """ISO 8601 from ISO, RFC 2822, Unix time, "2024年3月5日", "5.3.2024" or "March 5, 2024"; else ""."""
    if isinstance(value, (int, float)):
        return _from_unix_time(value)
    if not isinstance(value, str) or len(text := " ".join(value.split())) > _MAX_LENGTH:
        return ""
    if text.isdecimal() and len(text) > len("YYYYMMDD"):
        return _from_unix_time(int(text))
    with suppress(ValueError, OverflowError):
        return _from_words(text)
    return ""


def _from_unix_time(number: float) -> str:
    seconds = number // 1000 if number >= _UNIX_SECONDS.stop else number
    if not _UNIX_SECONDS.start <= seconds < _UNIX_SECONDS.stop:
        return ""
    return datetime.fromtimestamp(int(seconds), timezone.utc).isoformat()


def _from_words(text: str) -> str:
    found = next(filter(None, (re.match(pattern, text) for pattern in _DAY_PATTERNS)), None)
    if not found:
        return ""
    month, time = found["month"], _TIME.match(text, found.end())
    if time and month.isalpha():
        return parsedate_to_datetime(text).isoformat()
    number = _MONTHS.index(month[:3].lower()) + 1 if month.isalpha() else int(month)
    day = date(int(found["year"]), number, int(found["day"])).isoformat()
    if not time:
        return day
    zone = "+00:00" if time[2] else f"{time[3]}:{time[4]}" if time[3] else ""
    return datetime.fromisoformat(f"{day}T{time[1]}{zone}").isoformat()
