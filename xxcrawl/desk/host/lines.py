"""One line of stdout, read as strictly as the host's Go reads it."""

from __future__ import annotations

import json
from typing import NoReturn
from urllib.parse import urlsplit

from xxcrawl.desk.host.findings import BreachError, quoted
from xxcrawl.desk.host.model import Json
from xxcrawl.language import tr


def parse_line(line: bytes, clause: str, *, unique_keys: bool = False) -> Json:
    def without_repeats(pairs: list[tuple[str, object]]) -> Json:
        fields: Json = {}
        for key, value in pairs:
            if key in fields:
                raise BreachError(clause, tr("An object has the key {quoted} twice.", quoted=quoted(key)))
            fields[key] = value
        return fields

    def refuse(constant: str) -> NoReturn:
        raise BreachError(clause, tr("A line of output holds {constant}, which is not JSON.", constant=constant))

    if not line.strip():
        raise BreachError(clause, tr("The script printed a blank line."))
    try:
        event = json.loads(
            line.decode(), parse_constant=refuse, object_pairs_hook=without_repeats if unique_keys else None
        )
    except UnicodeDecodeError:
        raise BreachError(clause, tr("A line of output is not UTF-8: {quoted}.", quoted=quoted(line))) from None
    except (ValueError, RecursionError):
        raise BreachError(
            clause, tr("A line of output is not JSON: {quoted}. Logs belong on stderr.", quoted=quoted(line))
        ) from None
    if not isinstance(event, dict):
        raise BreachError(
            clause, tr("A line of output is {quoted}, where a JSON object must be.", quoted=quoted(event))
        )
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
