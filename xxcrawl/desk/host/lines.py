"""One line of stdout, read as strictly as the host's Go reads it."""

from __future__ import annotations

import json
from typing import NoReturn
from urllib.parse import urlsplit

from xxcrawl.desk.host.findings import BreachError, quoted
from xxcrawl.desk.host.model import Json


def parse_line(line: bytes, clause: str, *, unique_keys: bool = False) -> Json:
    def without_repeats(pairs: list[tuple[str, object]]) -> Json:
        fields: Json = {}
        for key, value in pairs:
            if key in fields:
                raise BreachError(clause, f"An object has the key {quoted(key)} twice.")
            fields[key] = value
        return fields

    def refuse(constant: str) -> NoReturn:
        raise BreachError(clause, f"A line of output holds {constant}, which is not JSON.")

    if not line.strip():
        raise BreachError(clause, "The script printed a blank line.")
    try:
        event = json.loads(
            line.decode(), parse_constant=refuse, object_pairs_hook=without_repeats if unique_keys else None
        )
    except UnicodeDecodeError:
        raise BreachError(clause, f"A line of output is not UTF-8: {quoted(line)}.") from None
    except (ValueError, RecursionError):
        raise BreachError(clause, f"A line of output is not JSON: {quoted(line)}. Logs belong on stderr.") from None
    if not isinstance(event, dict):
        raise BreachError(clause, f"A line of output is {quoted(event)}, where a JSON object must be.")
    return event


def is_count(value: object) -> bool:
    """Go takes neither 12.0 nor true for an integer."""
    return type(value) is int and 0 <= value < 2**63


def is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and not has_controls(url)


def has_controls(text: str) -> bool:
    return any(character < " " or "\x7f" <= character <= "\x9f" for character in text)
