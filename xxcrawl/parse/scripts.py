"""The values in a page's scripts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.parse.address import parameters_of
from xxcrawl.parse.cuts import Cuts
from xxcrawl.parse.jsmethods import Holes, Variables
from xxcrawl.parse.jsreader import Allowance, Binding, ScriptReader
from xxcrawl.parse.jssyntax import ASSIGNED
from xxcrawl.parse.packer import is_packed, unpack
from xxcrawl.parse.state import flight_rows, is_flight_chunk, revived

MAX_SCRIPTS = 500  # that share their variables; a later one is read on its own
MAX_NODES = 200_000
SHORT_SCRIPT_LENGTH = 6000
_LONGEST_CHAIN = 10  # of scripts that each build on another that has not been read
_SHARED_VALUES = re.compile(r"\s*(?:window\.)?\w+ ?= ?\(function ?\(([\w$,]+)\) ?\{")
_FLIGHT = "__next_f.push"
_OWNER = r"(?<![\w$.])[\w$.]{1,60}(?:\([^()]{0,80}\))?"
_QUOTED = r"""\(["']%s([\w-]{1,40})["']\)"""
_READINGS = {
    "data": re.compile(rf"{_OWNER}\.(?:dataset\.(\w+)|data{_QUOTED % ''}|(?:attr|getAttribute){_QUOTED % 'data-'})"),
    "input": re.compile(rf"(?<![\w$.])[\w$.]{{1,60}}{_QUOTED % '#?'}\.val(?:ue\b|\(\))"),
    "query": re.compile(rf"(?:new )?{_OWNER}\.get{_QUOTED % ''}"),
}


class Scripts:
    """One page's scripts, each read once: if it is asked for, or is short and assigns a name that a later one uses."""

    def __init__(self, root: HtmlElement, cuts: Cuts) -> None:
        self.elements = list(islice((script for script in root.iter("script") if script.text), MAX_SCRIPTS))
        self._cuts = cuts
        self._allowance = Allowance()
        self._positions = {script: position for position, script in enumerate(self.elements)}
        self._bindings: dict[HtmlElement, list[Binding]] = {}
        self._variables: dict[int, dict[str, Any]] = {}  # of those that have been read, by their positions
        self._assigners: defaultdict[str, set[int]] = defaultdict(set)  # the scripts that may assign each name
        self._searched = 0  # for their assignments
        self._depth = 0

    def data_of(self, script: HtmlElement) -> dict[str, Any]:
        """Its variables, and the arguments of its calls, by their names."""
        source = script.text or ""
        if any(word in script.get("type", "") for word in ("template", "html", "xml")) or is_coded_json(source):
            return {"text": source}
        return self._flight(script) if _FLIGHT in source else _by_name(self._read(script))

    def variable(self, name: str) -> object | None:
        """The literal assigned to `name`, in packed scripts too, or else that of a key `name:`."""
        values = [value for script in self.elements for _, value in self._read(script)]
        name = name.removeprefix("window.")
        variables = dict(pair for _, own in sorted(self._variables.items()) for pair in own.items())
        assigned = (value for variable, value in variables.items() if f".{variable}".endswith(f".{name}"))
        keyed = (node.get(name) for node in _walk(values) if isinstance(node, dict))
        return next((value for values in (assigned, keyed) for value in values if value is not None), None)

    def _read(self, script: HtmlElement) -> list[Binding]:
        if script not in self._bindings:
            source, position = script.text or "", self._positions.get(script)
            own = _shared_values(source)
            variables = Variables(own, lambda name: self._last_to_assign(name, position or 0))
            reader = ScriptReader(self._cuts, self._allowance, variables)
            codes = (*unpack(source), source) if is_packed(source) else (source,)
            self._bindings[script] = [binding for code in codes for binding in reader.read(code)]
            if position is not None:
                self._variables[position] = own
                self._note(own, position)
        return self._bindings[script]

    def _last_to_assign(self, name: str, before: int) -> dict[str, Any]:
        """The variables of the last script before this position that has one of this name."""
        while self._searched < before:
            position, self._searched = self._searched, self._searched + 1
            if len(source := self.elements[position].text or "") < SHORT_SCRIPT_LENGTH:
                codes = (*unpack(source), source) if is_packed(source) else (source,)
                self._note([*_shared_values(source), *(n for code in codes for n in ASSIGNED.findall(code))], position)
        earlier = sorted(position for position in self._assigners.get(name, ()) if position < before)
        if self._depth < _LONGEST_CHAIN:
            self._depth += 1
            try:
                for position in earlier:  # in order, or a hundred `a = a || {}` would nest as deep
                    self._read(self.elements[position])
            finally:
                self._depth -= 1
        return next((own for at in reversed(earlier) if name in (own := self._variables.get(at, {}))), {})

    def _note(self, names: Iterable[str], position: int) -> None:
        for name in names:
            self._assigners[name.removeprefix("window.")].add(position)

    def _flight(self, script: HtmlElement) -> dict[str, Any]:
        """Next.js cuts one stream into many scripts. The last one stands for it."""
        parts = [part for part in self.elements if _FLIGHT in (part.text or "")]
        if script not in parts[-1:]:
            return {}
        chunks = (value[1] for part in parts for name, value in self._read(part) if is_flight_chunk(name, value))
        return {"flight": list(flight_rows("".join(chunks)))}


def is_coded_json(source: str) -> bool:
    return source.startswith(("%7B%22", "%5B%7B", "eyJ"))


def code_as_data(code: str, cuts: Cuts | None = None) -> dict[str, Any]:
    """For code that stands alone, such as an event handler."""
    return _by_name(ScriptReader(cuts).read(code))


def code_with_holes(code: str) -> dict[str, Any]:
    """As `code_as_data`, with `{name}` for each value that the code takes from elsewhere.

    One that it reads from the page is `{data$name}`, `{input$id}` or `{query$name}`.
    """
    for kind, reading in _READINGS.items():
        code = reading.sub(lambda found, kind=kind: f"{kind}${found[found.lastindex or 0].replace('-', '_')}", code)  # type: ignore[misc]
    return _by_name(ScriptReader(variables=Holes({})).read(code))


def _by_name(bindings: Iterable[Binding]) -> dict[str, Any]:
    """`player.setTitle("…"); player.setUrl("…")` make one record. A name that is used again holds a list."""
    uses: dict[str, dict[str, list[Any]]] = {"": {}}
    for name, value in bindings:
        owner, _, key = name.strip(".").rpartition(".")
        values = uses.setdefault(owner, {}).setdefault(key or "literal", [])
        if type(value) is dict and values and type(values[-1]) is str:  # as `$.ajax` would be given them
            if key in ("get", "getJSON", "post"):
                value = {"url": values.pop(), "data": value.get("params", value)}
            elif key == "fetch" and (body := value.get("body")):
                fields = parameters_of(f"?{body}") if type(body) is str else body
                value = {"url": values.pop(), "data": fields, **value, "body": None}
        values.append(revived(value))
    records = {
        owner: {key: values if values[1:] else values[0] for key, values in keys.items()}
        for owner, keys in uses.items()
    }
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
