"""The values in a page's scripts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.parse.cuts import Cuts
from xxcrawl.parse.jsreader import Binding, ScriptReader
from xxcrawl.parse.packer import is_packed, unpack
from xxcrawl.parse.state import flight_rows, is_flight_chunk, revived

MAX_SCRIPTS = 500  # that share their variables; a later one is read on its own
MAX_NODES = 200_000
SHORT_SCRIPT_LENGTH = 6000
_SHARED_VALUES = re.compile(r"\s*(?:window\.)?\w+ ?= ?\(function ?\(([\w$,]+)\) ?\{")
_FLIGHT = "__next_f.push"


class Scripts:
    """One page's scripts, each read once and only if asked for."""

    def __init__(self, root: HtmlElement, cuts: Cuts) -> None:
        self.elements = list(islice((script for script in root.iter("script") if script.text), MAX_SCRIPTS))
        self._reader = ScriptReader(cuts)
        self._bindings: dict[HtmlElement, list[Binding]] = {}

    def data_of(self, script: HtmlElement) -> dict[str, Any]:
        """Its variables, and the arguments of its calls, by their names."""
        source = script.text or ""
        if any(word in script.get("type", "") for word in ("template", "html")):
            return {"text": source}
        if _FLIGHT in source:
            return self._flight(script)
        if script not in self._bindings and script in self.elements:
            for earlier in self.elements[: self.elements.index(script)]:  # it may build on their variables
                if len(earlier.text or "") < SHORT_SCRIPT_LENGTH:
                    self._read(earlier)
        return _by_name(self._read(script))

    def variable(self, name: str) -> object | None:
        """The literal assigned to `name`, in packed scripts too, or else that of a key `name:`."""
        values = [value for script in self.elements for _, value in self._read(script)]
        name = name.removeprefix("window.")
        assigned = (value for variable, value in self._reader.variables.items() if f".{variable}".endswith(f".{name}"))
        keyed = (node.get(name) for node in _walk(values) if isinstance(node, dict))
        return next((value for values in (assigned, keyed) for value in values if value is not None), None)

    def _read(self, script: HtmlElement) -> list[Binding]:
        if script not in self._bindings:
            source = script.text or ""
            self._reader.variables.update(_shared_values(source))
            codes = (*unpack(source), source) if is_packed(source) else (source,)
            self._bindings[script] = [binding for code in codes for binding in self._reader.read(code)]
        return self._bindings[script]

    def _flight(self, script: HtmlElement) -> dict[str, Any]:
        """Next.js cuts one stream into many scripts. The last one stands for it."""
        parts = [part for part in self.elements if _FLIGHT in (part.text or "")]
        if script not in parts[-1:]:
            return {}
        chunks = (value[1] for part in parts for name, value in self._read(part) if is_flight_chunk(name, value))
        return {"flight": list(flight_rows("".join(chunks)))}


def code_as_data(code: str, cuts: Cuts | None = None) -> dict[str, Any]:
    """For code that stands alone, such as an event handler."""
    return _by_name(ScriptReader(cuts).read(code))


def _by_name(bindings: Iterable[Binding]) -> dict[str, Any]:
    """`player.setTitle("…"); player.setUrl("…")` make one record. A name that is used again holds a list."""
    uses: dict[str, dict[str, list[Any]]] = {"": {}}
    for name, value in bindings:
        owner, _, key = name.strip(".").rpartition(".")
        uses.setdefault(owner, {}).setdefault(key or "literal", []).append(revived(value))
    records = {
        owner: {key: values if values[1:] else values[0] for key, values in keys.items()}
        for owner, keys in uses.items()
    }
    for record in records.values():
        for method in record.keys() & {"get", "getJSON", "post"}:
            match record[method]:
                case [str() as url, dict() as fields]:  # as `$.ajax` would be given them
                    record[method] = {"url": url, "data": fields}
    data = records.pop("")
    for owner, record in records.items():
        data[owner] = [data[owner], record] if owner in data else record
    return data


def _shared_values(source: str) -> dict[str, Any]:
    """The parameters in `state=(function(a,b){return {x:a}}("one",2))`, as Nuxt 2 writes its state."""
    header = _SHARED_VALUES.match(source)
    if not header or (start := max(source.rfind("}("), source.rfind("})(") + 1)) <= 0:
        return {}
    reader = ScriptReader()
    reader.read(f"arguments=[{source[start + 2 :]}")
    values = reader.variables.get("arguments")
    return dict(zip(header[1].split(","), values, strict=False)) if isinstance(values, list) else {}


def _walk(value: Any) -> Iterator[Any]:
    """`value` and all that it holds, in the order written."""
    waiting = [value]
    for _ in range(MAX_NODES):
        if not waiting:
            return
        node = waiting.pop()
        yield node
        if isinstance(node, (dict, list)) and len(waiting) < MAX_NODES:
            waiting += reversed(node.values() if isinstance(node, dict) else node)
