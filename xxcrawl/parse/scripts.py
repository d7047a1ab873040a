"""The values in a page's scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.parse.jsreader import Binding, ScriptReader
from xxcrawl.parse.packer import is_packed, unpack
from xxcrawl.parse.page import Page

MAX_SCRIPTS = 500
MAX_SCRIPT_LENGTH = 4 << 20
MAX_NODES = 200_000

_SHARED_VALUES = re.compile(r"\s*(?:window\.)?\w+ ?= ?\(function ?\(([\w$,]+)\) ?\{")


def script_variable(page: Page, name: str) -> object | None:
    """The literal assigned to `name` in the page's scripts, packed ones too, or else that of a key `name:`."""
    reader = ScriptReader()
    bindings = [binding for script in scripts_in(page.tree) for binding in read_script(script, reader)]
    name = name.removeprefix("window.")
    assigned = (value for variable, value in reader.variables.items() if f".{variable}".endswith(f".{name}"))
    keyed = (node.get(name) for node in walk([value for _, value in bindings]) if isinstance(node, dict))
    return next((value for values in (assigned, keyed) for value in values if value is not None), None)


def scripts_in(root: HtmlElement) -> list[HtmlElement]:
    inline = (script for script in root.iter("script") if script.text)
    return list(islice(inline, MAX_SCRIPTS))


def read_script(script: HtmlElement, reader: ScriptReader) -> list[Binding]:
    source = (script.text or "")[:MAX_SCRIPT_LENGTH]
    if is_packed(source):
        return [binding for code in (*unpack(source), source) for binding in reader.read(code)]
    reader.variables.update(_shared_values(source))
    return reader.read(source)


def _shared_values(source: str) -> dict[str, Any]:
    """The parameters in `state=(function(a,b){return {x:a}}("one",2))`, as Nuxt 2 writes its state."""
    header = _SHARED_VALUES.match(source)
    if not header or (start := max(source.rfind("}("), source.rfind("})(") + 1)) <= 0:
        return {}
    reader = ScriptReader()
    reader.read(f"arguments=[{source[start + 2 :]}")
    values = reader.variables.get("arguments")
    return dict(zip(header[1].split(","), values, strict=False)) if isinstance(values, list) else {}


def walk(value: Any) -> Iterator[Any]:
    """`value` and all that it holds, in the order written."""
    waiting = [value]
    for _ in range(MAX_NODES):
        if not waiting:
            return
        node = waiting.pop()
        yield node
        if isinstance(node, (dict, list)) and len(waiting) < MAX_NODES:
            waiting += reversed(node.values() if isinstance(node, dict) else node)
