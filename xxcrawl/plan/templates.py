"""Templates: a text with `{field}`, `{field+10}`, `{field*10}`, `{field#2}` or `{field:quote}` in it."""

from __future__ import annotations

import re
import time
import uuid
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

_PLACE = r"\{([A-Za-z_]\w*)%s[-+*#]\d{1,9})?(?::%squote|path|number))?\}"
FIELD_NAME = re.compile(_PLACE % ("(?:", "(?:"))
_FIELD = re.compile(_PLACE % ("(", "("))
_INTEGER = re.compile(r"-?[0-9]{1,30}")
_LEFT_UNQUOTED = {"quote": "", "path": "/"}
_VISITOR = str(uuid.uuid4())
BUILT_IN: dict[str, Callable[[], str]] = {
    "now": lambda: str(int(time.time())),
    "now_ms": lambda: str(int(time.time() * 1000)),
    "random_uuid": lambda: _VISITOR,
    "null": str,
}


def value_of(name: str, fields: Mapping[str, str]) -> str:
    return fields[name] if name in fields else BUILT_IN.get(name, str)()


def fill(template: str, fields: Mapping[str, str]) -> str:
    def filled(place: re.Match[str]) -> str:
        name, operation, form = place.groups()
        value = value_of(name, fields)
        sign, operand = (operation[0], int(operation[1:])) if operation else ("", 0)
        if sign == "#":
            value = "".join(value.split("\n")[operand - 1 : operand])
        elif sign and _INTEGER.fullmatch(value):
            value = str(int(value) * operand if sign == "*" else int(value) + int(operation))
        return quote(value, safe=_LEFT_UNQUOTED[form], errors="replace") if form in _LEFT_UNQUOTED else value

    return _FIELD.sub(filled, template)


def fill_json(template: str, fields: Mapping[str, str]) -> Any:
    """A value of a JSON body, where `{field:number}` alone is a number and `{null}` is null."""
    text, place = fill(template, fields), _FIELD.fullmatch(template)
    if place and place[3] == "number" and _INTEGER.fullmatch(text):
        return int(text)
    return None if template == "{null}" and not text else text
