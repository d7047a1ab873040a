"""A listing that its page draws by script, from data that the page itself holds."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from xxcrawl.extract import videos_in_element
from xxcrawl.extract.page import Page
from xxcrawl.listing.api import likeliest_rows
from xxcrawl.listing.files import file_candidate
from xxcrawl.listing.ids import id_for_link
from xxcrawl.listing.model import Group

_MAX_BLOCKS = 20


def embedded_group(page: Page) -> Group | None:
    """From JSON-LD's lists or a framework's state. Ids are those that cards with the same links would give."""
    blocks: dict[str, object] = {}
    scripts = (script for script in page.tree.iter("script") if script.get("type", "").endswith("json"))
    for number, script in enumerate(islice(scripts, _MAX_BLOCKS)):
        with suppress(ValueError, RecursionError):
            blocks[str(number)] = json.loads(script.text or "", strict=False)
    found = likeliest_rows(blocks, page)
    if not found or len(found.group.candidates) < 2:
        return None
    candidates = (
        replace(c, source_id=id_for_link(c.detail_url)) if c.detail_url else c for c in found.group.candidates
    )
    distinct = {candidate.source_id: candidate for candidate in candidates}
    return Group("embedded rows", tuple(distinct.values()), found.group.is_sure, "the row's link")


def scripted_players(page: Page) -> Group | None:
    """Files that a script hands to one player, as in a lightbox or a playlist."""
    candidates = {c.source_id: c for c in map(file_candidate, videos_in_element(page.tree, page))}
    return Group("players", tuple(candidates.values()), id_rule="the file's path") if len(candidates) > 1 else None
