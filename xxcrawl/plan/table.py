"""Typed access to one table of a profile. Every refusal names the key's path."""

from __future__ import annotations

import datetime
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

from xxcrawl.errors import UsageError
from xxcrawl.language import tr
from xxcrawl.text import shorten

T = TypeVar("T")


def refusal(path: str, why: str) -> UsageError:
    return UsageError(f"{path}: {why}")


def unknown(path: str, what: str, name: str, valid: Iterable[str]) -> UsageError:
    import difflib

    names = sorted(valid)
    nearest = difflib.get_close_matches(name.lower(), names, 1, cutoff=0.5)
    hint = (
        tr('Did you mean "{nearest}"?', nearest=nearest[0])
        if nearest
        else tr("Valid here: {names}.", names=", ".join(names) or tr("none"))
    )
    return refusal(path, tr('unknown {what} "{name}". {hint}', what=what, name=shorten(name, 60), hint=hint))


def wrong_type(path: str, wanted: str, value: object) -> UsageError:
    # Only the kind is shown: the value may be a cookie.
    kinds = {
        str: tr("text"),
        bool: tr("true or false"),
        int: tr("a number"),
        float: tr("a number"),
        list: tr("a list"),
        dict: tr("a table"),
    }
    return refusal(
        path, tr("must be {wanted}, not {kinds}", wanted=wanted, kinds=kinds.get(type(value), type(value).__name__))
    )


def compiled(path: str, pattern: object) -> re.Pattern[str]:
    if not isinstance(pattern, str):
        raise wrong_type(path, tr("text"), pattern)
    try:
        return re.compile(pattern)
    except re.error as error:
        raise refusal(
            path, tr('"{pattern}" is not a valid regex: {error}', pattern=shorten(pattern, 60), error=error)
        ) from None


class Table:
    def __init__(self, data: object, path: str, keys: Collection[str] | None) -> None:
        if not isinstance(data, Mapping):
            raise wrong_type(path, tr("a table"), data)
        self.data: Mapping[str, Any] = data
        self.path = path
        for key in data:
            if keys is not None and key not in keys:
                raise unknown(self.path_of(key), tr("key"), key, keys)

    def path_of(self, key: str) -> str:
        return f"{self.path}.{key}" if self.path else key

    def text(self, key: str, default: str = "") -> str:
        return self._typed(key, str, tr("text"), default)

    def required_text(self, key: str) -> str:
        if not (text := self.text(key).strip()):
            raise refusal(self.path_of(key), tr("is missing"))
        return text

    def flag(self, key: str) -> bool:
        return self._typed(key, bool, tr("true or false"), False)

    def number(self, key: str, default: float, least: float = 0, most: float = 1e9) -> float:
        value = self.data.get(key, default)
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise wrong_type(self.path_of(key), tr("a number"), value)
        if not least <= value <= most:
            bounds = tr("at least {least:g}", least=least) if value < least else tr("at most {most:g}", most=most)
            raise refusal(self.path_of(key), tr("must be {bounds}, not {value}", bounds=bounds, value=value))
        return value

    def count(self, key: str) -> int:
        """A whole number from 1 up; 0 where the key is absent."""
        value = self.number(key, 0, least=key in self.data)
        if value != int(value):
            raise refusal(self.path_of(key), tr("must be a whole number, not {value}", value=value))
        return int(value)

    def date(self, key: str) -> str:
        value = str(self.data.get(key, ""))
        try:
            return datetime.date.fromisoformat(value[:10]).isoformat() if value else ""
        except ValueError:
            raise refusal(
                self.path_of(key), tr('"{value}" is not a date such as 2025-01-31', value=shorten(value, 60))
            ) from None

    def texts(self, key: str) -> list[str]:
        values = self.data.get(key, [])
        values = values if isinstance(values, list) else [values]
        for value in values:
            if not isinstance(value, str):
                raise wrong_type(self.path_of(key), tr("text or a list of texts"), value)
        return list(values)

    def table(self, key: str, keys: Collection[str] | None = None) -> Table:
        return Table(self.data.get(key, {}), self.path_of(key), keys)

    def tables(self, key: str, keys: Collection[str]) -> list[Table]:
        rows: list[object] = self._typed(
            key, list, tr("a list of tables, each under [[{path_of}]]", path_of=self.path_of(key)), []
        )
        return [Table(row, f"{self.path_of(key)}[{n}]", keys) for n, row in enumerate(rows, 1)]

    def headers(self, key: str) -> dict[str, str]:
        table = self.table(key)
        for name in table.data:
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
                raise refusal(table.path_of(name), tr("is not a valid name"))
        return {name: table.header_value(name) for name in table.data}

    def header_value(self, key: str) -> str:
        if not re.fullmatch(r"[\x20-\x7e]*", value := self.text(key).strip()):
            raise refusal(self.path_of(key), tr("must be one line of ASCII"))
        return value

    def _typed(self, key: str, kind: type[T], wanted: str, default: T) -> T:
        value = self.data.get(key, default)
        if not isinstance(value, kind):
            raise wrong_type(self.path_of(key), wanted, value)
        return value
