"""The few operations on JavaScript's values with which pages take a link apart or put it together."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

MAX_LENGTH = 8192  # of a string or an array: no link is longer

METHODS = frozenset(("split", "reverse", "join", "concat", "replace", "replaceAll"))
METHOD_CALL = re.compile(rf"(?:{'|'.join(sorted(METHODS))})\(")


class Variables:
    """A script's own. For any other name, `assigner_of` gives those of the earlier script that has it, or none."""

    def __init__(self, own: dict[str, Any], assigner_of: Callable[[str], dict[str, Any]] = lambda name: {}) -> None:
        self._own = own
        self._assigner_of = cache(assigner_of)

    def __contains__(self, name: str) -> bool:
        return name in self._own or name in self._assigner_of(name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._own[name] = value

    def get(self, name: str) -> Any:
        return (self._own if name in self._own else self._assigner_of(name)).get(name)

    def unknown(self, name: str) -> Any:
        """What stands for a variable, or a call's result, that only a running page knows."""
        return None


class Holes(Variables):
    """Reads `'/watch/' + id` as `/watch/{id}`."""

    def unknown(self, name: str) -> Any:
        return f"{{{name}}}"


def result_of(value: Any, method: str, arguments: list[Any]) -> Any:
    """None if it can't be known. A `replace` that can't be read is taken to change nothing."""
    if not isinstance(value, (str, list)) or len(value) > MAX_LENGTH:
        return value
    texts = [str(part) for part in arguments if type(part) in (str, int)]
    if isinstance(value, list):
        if method == "join" and all(type(part) in (str, int) for part in value):
            glue, parts = texts[0] if texts else ",", list(map(str, value))
            return glue.join(parts) if sum(map(len, parts)) + len(glue) * len(parts) <= 2 * MAX_LENGTH else None
        return value[::-1] if method == "reverse" else value
    if method == "split" and texts:
        return value.split(texts[0]) if texts[0] else list(value)
    if method == "concat":
        return value + "".join(texts) if len(texts) == len(arguments) < 20 else None
    if method.startswith("replace") and len(texts) == 2 and texts[0] and len(texts[1]) <= 200:
        return value.replace(texts[0], texts[1], -1 if method == "replaceAll" else 1)
    return value


def from_char_codes(codes: list[Any]) -> str | None:
    return "".join(map(chr, codes)) if all(type(code) is int and 0 <= code < 0xD800 for code in codes) else None


def value_at(variables: Variables, name: str, keys: list[Any]) -> Any:
    """Of `settings.url` or `files[0]`."""
    root, *path = [name] if name in variables else name.split(".", 100)
    value = variables.get(root)
    for key in (*path, *keys):
        if isinstance(value, list) and isinstance(key, int):
            value = value[key] if 0 <= key < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) and isinstance(key, str) else None
    return variables.unknown(name) if value is None else value
