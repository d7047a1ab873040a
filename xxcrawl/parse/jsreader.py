"""Reads the literals in JavaScript, and the names they are given, without running it.

The reader knows strings, numbers, arrays, objects, `+`, assignments and calls. It steps over all else, so any
text can be read, in one pass.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any, NamedTuple
from urllib.parse import quote

from xxcrawl.language import tr
from xxcrawl.parse.cuts import Cuts
from xxcrawl.parse.decoding import base64_decode, js_unescape, percent_decode
from xxcrawl.parse.jsmethods import METHOD_CALL, METHODS, Variables, from_char_codes, result_of, value_at
from xxcrawl.parse.jssyntax import OBJECT_START, PLACEHOLDER, TOKEN

MAX_LENGTH = 4 << 20
MAX_DEPTH = 120
MAX_TOKENS = 200_000
MAX_DERIVED_TEXT = 8 << 20  # characters joined or decoded, since a string can double at each step
MAX_REPEATED = 20_000  # values that variables repeat, since a list can treble at each step
MAX_JSON_FAILURES = 50  # each costs a pass over the script

_FREE_REPEAT = 10
_CHARACTERS_A_VALUE = 50
_CONSTANTS = {"true": True, "false": False, "!0": True, "!1": False}
_CLOSERS = frozenset(("}", "]", ")", ""))
_VALUE_ENDS = _CLOSERS | {",", ";"}
_JSON = json.JSONDecoder(strict=False)
_ENCODERS = ("URLSearchParams", "JSON.stringify")  # of a request's fields
_DECODERS: dict[str, Callable[[str], Any]] = {
    "atob": base64_decode,
    "unescape": percent_decode,
    "decodeURI": percent_decode,
    "decodeURIComponent": percent_decode,
    "encodeURI": str,  # a link is escaped when it is sent
    "encodeURIComponent": lambda text: quote(text, safe="{}$", errors="replace"),
    "JSON.parse": _JSON.decode,
}


class Binding(NamedTuple):
    name: str  # the variable assigned or the function called, dots and all; "" for a loose literal
    value: Any


class _OverLimit(Exception):
    """Its arguments are the limit, and what that counts."""


class Allowance:
    """What is left of the limits, which one page's scripts share."""

    def __init__(self) -> None:
        self.tokens, self.text, self.repeats = MAX_TOKENS, MAX_DERIVED_TEXT, MAX_REPEATED
        self.json_failures = MAX_JSON_FAILURES


class ScriptReader:
    def __init__(
        self, cuts: Cuts | None = None, left: Allowance | None = None, variables: Variables | None = None
    ) -> None:
        self._cuts = cuts or Cuts()
        self._left = left or Allowance()
        self.variables = variables or Variables({})

    def read(self, source: str) -> list[Binding]:
        """The literals of `source`, as far as the limits allow."""
        self._source, self._position, self._depth = source[:MAX_LENGTH], 0, 0
        if len(source) > MAX_LENGTH:
            self._cuts.note(MAX_LENGTH, tr("characters in one script"))
        self._bindings: list[Binding] = []
        try:
            self._advance()
            while self._mark != "":
                self._block()
        except _OverLimit as limit:
            self._cuts.note(*limit.args)
        return self._bindings

    def _advance(self) -> None:
        self._kind = "comment"
        while self._kind == "comment":
            self._left.tokens -= 1
            token = TOKEN.match(self._source, self._position)
            if token is None or self._left.tokens < 0:
                raise _OverLimit(MAX_TOKENS, tr("tokens of JavaScript"))
            self._kind, self._position = token.lastgroup or "", token.end()
            self._text: str = token[self._kind]
        self._mark = self._text if self._kind == "mark" else None

    def _take(self, mark: str) -> bool:
        if found := self._mark == mark:
            self._advance()
        return found

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise _OverLimit(MAX_DEPTH, tr("levels of nested JavaScript"))

    def _bind(self, name: str, value: Any) -> None:
        if value is not None and (name or isinstance(value, (str, list, dict))):
            self._bindings.append(Binding(name, value))

    def _block(self) -> None:
        while self._mark not in _CLOSERS:
            self._bind("", self._sum())
        self._advance()

    def _list(self) -> list[Any]:
        values = []
        self._descend()
        while self._mark not in _CLOSERS:
            if not self._take(",") and not self._take(";"):
                values.append(self._value())
        self._depth -= 1
        self._advance()
        return values

    def _object(self) -> dict[str, Any]:
        fields = {}
        while self._mark not in _CLOSERS:
            if self._mark is not None:
                self._bind("", self._operand())
                continue
            key = js_unescape(self._text)
            self._advance()
            fields[key] = self._value() if self._take(":") else self._repeated(self.variables.get(key))
        self._advance()
        return fields

    def _value(self) -> Any:
        """Up to the next comma. Of `a || b` and `c ? a : b`, the first that is known."""
        value = None
        while self._mark not in _VALUE_ENDS:
            if self._mark == "?":
                value = None
            if value is None:
                value = self._sum()
            else:
                self._bind("", self._sum())
        return value

    def _sum(self) -> Any:
        parts = [self._chain()]
        while self._take("+") and self._mark not in _VALUE_ENDS:
            parts.append(self._chain())
        return parts[0] if len(parts) == 1 else self._joined(parts)

    def _chain(self) -> Any:
        value = self._operand()
        while self._mark == "." and value is not None and METHOD_CALL.match(self._source, self._position):
            self._advance()
            method = self._text
            self._advance()
            value = self._applied(value, method, self._list() if self._take("(") else [])
        if type(value) is int and self._mark in ("-", "*"):  # its first number is not the result
            while self._take("-") or self._take("*"):
                if self._mark not in _VALUE_ENDS:
                    self._operand()
            return self.variables.unknown("")
        return value

    def _applied(self, value: Any, method: str, arguments: list[Any]) -> Any:
        result = result_of(value, method, arguments)
        if isinstance(result, list):
            self._left.tokens -= len(result)
        return self._spend(result) if isinstance(result, str) else result

    def _operand(self) -> Any:
        kind, text = self._kind, self._text
        if self._mark in ("{", "[") and (parsed := self._json()) is not None:
            return parsed
        is_object = self._mark == "{" and OBJECT_START.match(self._source, self._position)
        self._advance()
        if kind in ("double", "single"):
            return js_unescape(text)
        if kind == "template":
            return self._template(text)
        if kind == "number":
            return float(text) if "." in text else int(text)
        if text in _CONSTANTS:
            return _CONSTANTS[text]
        self._descend()
        value = self._object() if is_object else self._named(text) if kind == "name" else self._bracketed(text)
        self._depth -= 1
        return value

    def _bracketed(self, opener: str) -> Any:
        if opener == "[":
            return self._list()
        if opener == "(":
            values = self._list()
            for value in values[:-1]:
                self._bind("", value)
            return values[-1] if values else None
        if opener == "{":
            self._block()
        return None

    def _named(self, name: str) -> Any:
        name = name.removeprefix("window.")
        if self._take("="):
            if self._text == "new":
                self._advance()
            self.variables[name] = value = None if self._mark in _VALUE_ENDS else self._sum()
            self._bind(name, value)
            return None
        if self._mark == "+" and self._source.startswith("=", self._position):
            self._advance()
            self._advance()
            return self._append(name, self._sum())
        if not self._take("("):
            return self._variable(name)
        arguments = self._list()
        if name in _DECODERS and arguments and isinstance(arguments[0], str):
            self._spend(arguments[0])
            with suppress(ValueError, RecursionError):
                return _DECODERS[name](arguments[0])
        if name == "Array" and arguments[1:]:
            return arguments
        if name in _ENCODERS and arguments and isinstance(arguments[0], dict):
            return arguments[0]
        if name == "String.fromCharCode":
            return from_char_codes(arguments)
        owner, _, method = name.rpartition(".")
        if method in METHODS and self.variables.get(owner):
            return self._applied(self._repeated(self.variables.get(owner)), method, arguments)
        for argument in arguments:
            self._bind(name, argument)
        return self.variables.unknown("")

    def _append(self, name: str, tail: Any) -> None:
        """`name += tail`, which takes the place of the assignment just before it."""
        self.variables[name] = joined = self._joined([self.variables.get(name), tail])
        if joined and self._bindings and self._bindings[-1].name == name:
            self._bindings.pop()
        self._bind(name, joined or tail)

    def _variable(self, name: str) -> Any:
        keys: list[Any] = []
        while self._take("["):
            keys += self._list()[:1] or [None]
        return self._repeated(value_at(self.variables, name, keys))

    def _repeated(self, value: Any) -> Any:
        """A variable's value in one more place, or None once such copies have grown large. It still has its own."""
        most, size, waiting = max(self._left.repeats // 2, _FREE_REPEAT), 1, [value]
        while waiting and size <= most:
            node = waiting.pop()
            if isinstance(node, dict | list):
                size += len(node)
                waiting += islice(node.values() if isinstance(node, dict) else node, most)
            elif isinstance(node, str):
                size += len(node) // _CHARACTERS_A_VALUE
        self._left.repeats -= min(size, most) if size > _FREE_REPEAT else 0
        return value if size <= most else None

    def _template(self, text: str) -> str | None:
        pieces = PLACEHOLDER.split(js_unescape(text))
        if len(pieces) == 1:
            return pieces[0]
        return self._joined(
            [value_at(self.variables, piece, []) if index % 2 else piece for index, piece in enumerate(pieces)]
        )

    def _json(self) -> Any:
        """The fast way through state that is plain JSON."""
        start = self._position - 1
        if self._left.json_failures <= 0 or not self._source.startswith(('{"', '[{"', '[["'), start):
            return None
        try:
            value, self._position = _JSON.raw_decode(self._source, start)
        except (ValueError, RecursionError):
            self._left.json_failures -= 1
            return None
        self._advance()
        return value

    def _joined(self, parts: list[Any]) -> str | None:
        """Strings added up. With an unknown part, only a start that reaches a URL's query is of use."""
        known = [self._spend(str(part)) for part in takewhile(lambda part: isinstance(part, (str, int)), parts)]
        text = "".join(known)
        if len(known) < len(parts):
            return text if "?" in text else None
        return text if any(isinstance(part, str) for part in parts) else None

    def _spend(self, text: str) -> str:
        self._left.text -= len(text)
        if self._left.text < 0 < len(text):
            raise _OverLimit(MAX_DERIVED_TEXT, tr("characters that scripts put together"))
        return text
