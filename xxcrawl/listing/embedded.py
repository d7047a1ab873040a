"""A listing that its page draws by script, from data that the page itself holds."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from lxml.etree import XPath

from xxcrawl.extract import videos_in_element
from xxcrawl.listing.api import likeliest_rows
from xxcrawl.listing.api_paging import paged_api
from xxcrawl.listing.files import file_candidate
from xxcrawl.listing.ids import id_for_link
from xxcrawl.listing.model import Group, Listing
from xxcrawl.parse.jsreader import ScriptReader
from xxcrawl.parse.page import Page
from xxcrawl.parse.scripts import read_script, scripts_in
from xxcrawl.parse.state import flight_rows, is_flight_chunk, revived

_MAX_BLOCKS = 200
_JSON_ATTRIBUTES = XPath("""//body//@*[starts-with(., '{"') or starts-with(., '[{"')]""")


def embedded_listing(page: Page, kind: str) -> Listing | None:
    """From JSON-LD's lists or a framework's state. Ids are those that cards with the same links would give."""
    blocks = {f"{name} {number}": value for number, (name, value) in enumerate(islice(_blocks(page), _MAX_BLOCKS))}
    found = likeliest_rows(blocks, page)
    if not found:
        return None
    candidates = (
        replace(c, source_id=id_for_link(c.detail_url)) if c.detail_url else c for c in found.group.candidates
    )
    distinct = {candidate.source_id: candidate for candidate in candidates}
    group = Group("embedded rows", tuple(distinct.values()), found.group.is_sure, "the row's link")
    return paged_api(Listing(kind, (group,)), page, found.size, found.holder)


def scripted_players(page: Page) -> Group | None:
    """Files that a script hands to one player, as in a lightbox or a playlist."""
    playing = videos_in_element(page.tree, page)
    candidates = {c.source_id: c for c in map(file_candidate, playing)}
    return Group("players", tuple(candidates.values()), id_rule="the file's path") if len(candidates) > 1 else None


def _blocks(page: Page) -> Iterator[tuple[str, object]]:
    reader, chunks = ScriptReader(), []
    for script in scripts_in(page.tree):
        source = script.text or ""
        if "__next_f" in source or any(map(source.__contains__, ("itle", "name", "Name", "ListItem"))):
            for name, value in read_script(script, reader):
                if is_flight_chunk(name, value):
                    chunks.append(value[1])
                elif value and isinstance(value, (dict, list)):
                    yield name.rpartition(".")[2].replace("__NEXT", ""), revived(value)
    yield from (("", row) for row in flight_rows("".join(chunks), lambda line: '"title"' in line))
    for text in _JSON_ATTRIBUTES(page.tree):
        if "title" in text:
            with suppress(ValueError, RecursionError):
                yield "", json.loads(text, strict=False)
