"""Running times, as pages and APIs write them."""

from __future__ import annotations

import re

MAX_SECONDS = 7 * 24 * 3600
_MAX_LENGTH = 48
_NUMBER = r"\d+(?:\.\d+)?"
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d)(?:\.\d+)?")
_ISO_PREFIX = re.compile(r"^p(?:0+y)?(?:0+m)?(?=\d+d|t)")
_AMOUNT = re.compile(rf"({_NUMBER}) ?([^\W\d]+)[ .,]*")
_RUNNING_TIME = re.compile(
    r"(?:[^\W\d]{2,12} ?[:：] ?)?"
    r"[(\[]?(\d{1,3}:[0-5]\d(?::[0-5]\d)?|(?:\d{1,3} ?[^\W\d]{1,7} ?){1,3})[)\]]?(?: ?min\.?)?",
    re.IGNORECASE,
)
_UNIT_SECONDS = {
    **dict.fromkeys(("d", "dt"), 86400),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours", "std", "时", "小时", "時", "小時", "時間"), 3600),
    **dict.fromkeys(("m", "mn", "min", "mins", "minute", "minutes", "minuten", "分", "分钟", "分鐘"), 60),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "sek", "秒", "秒钟"), 1),
}


def parse_duration(value: object) -> int | None:
    """Whole seconds from 252, "252.4", "04:12", "PT4M12S", "1 h 3 min" or "12分30秒"; None from anything else."""
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        return None
    seconds = _seconds(value.strip().lower()) if isinstance(value, str) else value
    return round(seconds) if 0 < seconds <= MAX_SECONDS else None


def running_time(text: str) -> int | None:
    """The length in a card's line, such as "Length: 4:12" or "Monday | 1 h 47 min". "Monday 18:00" has none."""
    for piece in re.split(r" ?[|·•] ?", text.strip()) if len(text) <= 120 else ():
        if len(piece) < 40 and (found := _RUNNING_TIME.fullmatch(piece)) and (seconds := parse_duration(found[1])):
            return seconds
    return None


def _seconds(text: str) -> float:
    if len(text) > _MAX_LENGTH:
        return 0
    if re.fullmatch(_NUMBER, text):
        return float(text)
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + int(clock[3])
    text = _ISO_PREFIX.sub("", text).removeprefix("t")
    amounts = _AMOUNT.findall(text)
    if _AMOUNT.sub("", text) or any(unit not in _UNIT_SECONDS for _, unit in amounts):
        return 0
    return sum(float(number) * _UNIT_SECONDS[unit] for number, unit in amounts)
