"""Every reply as one tree of values, in which any string may hold further values.

An element is a record of its attributes and its text, and a script one of its variables. A string may be coded, and
may hold JSON, markup, a query, a style or a list of links. A path such as `player.sources.file` names values in
this tree. It passes through lists, and through strings as if they were what they hold.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from lxml.etree import _Element as Element
from lxml.html import HtmlElement

from xxcrawl.parse.decoding import percent_decode
from xxcrawl.parse.hidden import may_link_to_media, may_name_media, reveal
from xxcrawl.parse.page import Page
from xxcrawl.parse.parsers import parsed_html, parsed_json
from xxcrawl.parse.scripts import code_as_data
from xxcrawl.parse.xmldoc import as_data

MAX_DEPTH = 40
MAX_NODES = 100_000
MAX_TEXT = 8 << 20  # characters looked at, since state can repeat one string
MAX_HELD_LENGTH = 1 << 18  # of markup or code in a string
MAX_QUERY_FIELDS = 100
ANY_KEY = "*"

Path = tuple[str, ...]

_GENERATED_KEY = re.compile(r"(?!\d{3,4}p?$)(?!.*(?:m3u8|h26\d|\d{3}p))(?:.*\d){3}|.*[(:]")
_INDEX = re.compile(r"\[(\d{1,3})\]")
_LIST_OF_ROWS = re.compile(r"\[\s{0,80}[\[{]")
_MARKUP = re.compile(r"<[A-Za-z][\w:-]*[\s>/]")
_SOURCE_TAG = re.compile(r"<source [^<>]{1,4000}>")  # which lxml would nest in the one before it
CSS_URL = re.compile(r"""url\(\s{0,9}['"]?([^'"()]{1,2048})""")
_LABELLED_LINK = re.compile(r"\[([^\[\]{}\"']{1,20})\]([^,\s\[]+)")
_PLAY_LIST = re.compile(r"(?:[^$/<>{}]{1,40}\$\$)?[^$/<>{}]{0,80}\$(?:https?:|/|\w+/)")
_QUERY = re.compile(r"(?:[^\s?#<>]{0,2000}[?#])?([\w.\[\]-]{1,60}=.*)", re.DOTALL)
_CODE = re.compile(r"""\w\s?[(=]\s?["'{\[]""")
_QUOTED_ADDRESS = re.compile(r"""[(:=] ?["'](?:/\w|http)""")
_SHORT_CODE = 2000
_LINK_IN_TEXT = re.compile(r"""https?://[^\s"'<>\[\]]{1,2000}""")
_NO_VALUES = frozenset(("class", "id", "d", "accept"))
_WHOLE_TEXT = frozenset(("pre", "code", "textarea"))


class Leaf(NamedTuple):
    path: Path
    value: Any  # a text without its codings, or a number
    record: dict[str, Any]  # the nearest one around it


def data_of(source: Any, page: Page) -> Any:
    """The tree of a reply or an element. Any other value is its own tree."""
    if isinstance(source, Page):
        return source.data
    if not isinstance(source, Element):
        return source
    if not isinstance(source, HtmlElement):
        return as_data(source)
    if source.tag == "script" and source.text:
        return page.data_of_script(source)
    if source.tag in ("param", "input") and (name := source.get("name") or source.get("id")):
        return {name: source.get("value", "")}
    data: dict[str, Any] = {
        name: code_as_data(value) if name.startswith(("on", "x-", "@")) or value[:11] == "javascript:" else value
        for name, value in source.items()
        if name not in _NO_VALUES
    }
    if text := (source.text_content() if source.tag in _WHOLE_TEXT else source.text or "").strip():
        data["text"] = text
    return data


def held_in(text: str) -> Any:
    """The values that a text without codings holds, or None."""
    if text.startswith("[") and _LABELLED_LINK.match(text):
        return dict(_LABELLED_LINK.findall(text[:MAX_HELD_LENGTH]))
    if text.startswith(("{", "[")) and (data := parsed_json(text) or code_as_data(text).get("literal")):
        return data
    if len(text) > MAX_HELD_LENGTH or not ("/" in text or "=" in text or "." in text):
        return None
    if "<" in text and _MARKUP.search(text) and _start_of_json(text) is None:
        tree = parsed_html(_SOURCE_TAG.sub(r"\g<0></source>", text.replace("<![CDATA[", "").replace("]]>", "")))
        tree.resolve_base_href(handle_failures="ignore")
        return as_data(tree)
    if "url(" in text and (links := CSS_URL.findall(text)):
        return {"url": links}
    if "$" in text and _PLAY_LIST.match(text):
        lines = (line.rpartition("$$")[2] for line in text.split("$$$"))  # a line may start with its server's name
        entries = (entry.split("$") for line in lines for entry in line.split("#"))
        return {"playlist": [{"label": entry[0], "url": entry[1]} for entry in entries if entry[1:]]}
    if "#" in text and " " not in text and (fragment := reveal(text.partition("#")[2])).startswith(("{", "http")):
        return {"fragment": fragment}
    if "=" in text and (query := _QUERY.fullmatch(text)) and query[1].partition("=")[2][:1] not in "'\"{[":
        return _query_fields(query[1])
    if (start := _start_of_json(text)) is not None:
        return parsed_json(text[start:])
    return _held_in_prose(text)


def _start_of_json(text: str) -> int | None:
    """An API's page about itself prints its reply after some lines of headers."""
    start = re.search(r"\n[{\[]\s", text[:1000]) if text.endswith(("}", "]")) else None
    return start.start() if start else None


def _held_in_prose(text: str) -> Any:
    is_short = len(text) < _SHORT_CODE
    if not may_name_media(text) and not (is_short and (_QUOTED_ADDRESS.search(text) or may_link_to_media(text))):
        return None
    if _CODE.search(text) and (data := code_as_data(text)):
        return data
    links = [link for link in _LINK_IN_TEXT.findall(text) if link != text]
    return {"quoted": links} if links else None


def _query_fields(query: str) -> dict[str, Any]:
    """A link that is written out plainly keeps the fields after its `?`."""
    fields: dict[str, Any] = {}
    pairs = query.split("&", MAX_QUERY_FIELDS)
    for index, pair in enumerate(pairs):
        name, _, value = pair.partition("=")
        is_plain_link = "://" in value
        if is_plain_link and "?" in value:
            fields[name] = "&".join([value, *pairs[index + 1 :]])
            break
        fields[name] = value if is_plain_link else percent_decode(value)
    return fields


@lru_cache(maxsize=4096)
def step_for(key: str) -> str:
    """How a path names a key. One that holds an id, such as `player_48193`, differs from page to page."""
    return ANY_KEY if not key or _GENERATED_KEY.match(key[:200]) else key.replace(".", "_")[:200]


def path_in(text: str) -> Path:
    return tuple(filter(None, text.split(".")))


def at(value: Any, path: Path) -> list[Any]:
    """The values at `path`. A list gives its members, and a text comes without its codings."""
    values = [value]
    for step in path:
        values = list(islice((inner for outer in values for inner in _below(outer, step)), MAX_NODES))
    members = (member for found in values for member in _members(found))
    return [reveal(member.strip()) if isinstance(member, str) else member for member in members if member is not None]


def _members(value: Any) -> list[Any]:
    """Rows may come written out in a text, or in batches, as a list of lists of rows."""
    if isinstance(value, str) and _LIST_OF_ROWS.match(text := reveal(value.strip())):
        value = held_in(text) or value
    if not isinstance(value, list):
        return [value]
    are_batches = all(isinstance(batch, list) and all(isinstance(row, dict | list) for row in batch) for batch in value)
    return list(islice(chain.from_iterable(value), MAX_NODES)) if are_batches else value


def rows_of_columns(record: Any) -> list[dict[str, Any]]:
    """The rows of `{titles: [...], files: [...]}`, from its longest lists of plain values."""
    fields = record.items() if isinstance(record, dict) else ()
    lists = {key: it for key, it in fields if isinstance(it, list) and it and not isinstance(it[0], dict | list)}
    longest = max(map(len, lists.values()), default=0)
    columns = {key: values for key, values in lists.items() if len(values) == longest}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True) if len(columns) > 1]


def odd_rows(rows: list[Any]) -> list[dict[str, Any]]:
    """A first or last record with other keys than the rest. JSON Lines have no other place to tell of their pages."""
    if len(rows) < 3 or not isinstance(usual := rows[len(rows) // 2], dict):
        return []
    ends = (row for row in (rows[0], rows[-1]) if isinstance(row, dict))
    return [row for row in ends if len(row.keys() & usual.keys()) < min(2, len(usual))]


def _below(value: Any, step: str, depth: int = 0) -> Iterator[Any]:
    if isinstance(value, str):
        value = held_in(reveal(value.strip()))
    if isinstance(value, dict):
        yield from [value[step]] if step in value else (value[key] for key in value if step_for(key) == step)
    elif isinstance(value, list) and (index := _INDEX.fullmatch(step)):
        yield from value[int(index[1]) :][:1]
    elif isinstance(value, list) and depth < 6:
        for item in value:
            yield from _below(item, step, depth + 1)


def leaves(value: Any, most: int = MAX_NODES) -> Iterator[Leaf]:
    """Every text and number, in the order written. A text that holds values comes before those."""
    waiting: list[tuple[Path, Any, dict[str, Any]]] = [((), value, {})]
    text_left = MAX_TEXT
    for _ in range(most):
        if not waiting or text_left < 0:
            return
        path, node, record = waiting.pop()
        if isinstance(node, str):
            text_left -= len(node)
            yield Leaf(path, text := reveal(node.strip()), record)
            node = held_in(text)
        elif isinstance(node, int | float):
            yield Leaf(path, node, record)
        if isinstance(node, dict | list) and len(path) < MAX_DEPTH:
            if isinstance(node, dict):
                waiting += [((*path, step_for(key)), node[key], node) for key in reversed(node)]
            else:
                waiting += [(path, item, record) for item in reversed(node[:most])]
