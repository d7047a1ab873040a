"""Reading and setting the parameters of an API's address."""

from __future__ import annotations

from urllib.parse import parse_qsl, quote, unquote_plus

from xxcrawl.listing.keys import is_number


def parameters_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("#")[0].partition("?")[2], keep_blank_values=True))


def with_parameter(url: str, name: str, value: object) -> str:
    """The other parameters stay byte for byte."""
    address, _, query = url.partition("#")[0].partition("?")
    kept = [pair for pair in query.split("&") if pair and unquote_plus(pair.partition("=")[0]) != name]
    pair = f"{quote(name, safe='[]')}={quote(str(value), safe='', errors='replace')}"
    return f"{address}?{'&'.join([*kept, pair])}"


def whole_number(value: object) -> int | None:
    """APIs write numbers as text as often as not."""
    if isinstance(value, str):
        return int(value) if len(value) < 19 and is_number(value) else None
    return value if type(value) is int and value >= 0 else None
