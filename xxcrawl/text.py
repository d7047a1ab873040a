"""Text from a site or a user, made safe to show."""

from __future__ import annotations

import json
import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_USERINFO = re.compile(r"(?<=://)[^/?#\s]*@")
_URL_QUERY = re.compile(r"(://[^\s?#]{0,2048})\?([^\s#]+)")
_HARMLESS_PARAMETER = re.compile(r"(?:page|paged|pg|p|id|v|start|offset|count|limit)=\d{1,12}[:,.)]?")


def one_line(text: str) -> str:
    """`text` with single spaces, and with nothing that a terminal would act on or UTF-8 can't hold."""
    return " ".join(_CONTROLS.sub(" ", text).split())


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def clock(seconds: int | None) -> str:
    if not seconds:
        return ""
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"


def redact(text: str) -> str:
    """`text` without the passwords and queries of the URLs in it. Page numbers and numeric ids stay."""
    return _URL_QUERY.sub(_without_secrets, without_logins(text))


def without_logins(text: str) -> str:
    return _USERINFO.sub("", text)


def json_line(value: object) -> str:
    """Readable in any language, with the controls that JSON lets through escaped as well."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def loggable(text: str) -> str:
    """One line without secrets, well within the host's 8 KiB. A long URL loses its middle, not the words after it."""
    words = redact(one_line(text)).split(" ")
    return shorten(" ".join(word if len(word) < 200 else f"{word[:120]}…{word[-60:]}" for word in words), 1000)


def _without_secrets(url: re.Match[str]) -> str:
    pairs = url[2].split("&")
    kept = [pair for pair in pairs if _HARMLESS_PARAMETER.fullmatch(pair)]
    return f"{url[1]}?{'&'.join(kept if kept == pairs else [*kept, '…'])}"
