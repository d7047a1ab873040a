"""Players' settings and frameworks' state in scripts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from xxcrawl.extract.data import DataSearch
from xxcrawl.extract.document import Document
from xxcrawl.extract.sighting import Sighting, Standing
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.extract.words import ADVERT
from xxcrawl.parse.jsreader import Binding
from xxcrawl.parse.state import flight_rows, is_flight_chunk, revived


def scripts(document: Document) -> Iterator[Sighting]:
    """Every literal in every script, whatever it is called. Its name and keys tell how much it counts."""
    search = DataSearch(document.page, "script")
    chunks = []
    for script, bindings in document.scripts:
        chunks += [value[1] for name, value in bindings if is_flight_chunk(name, value)]
        for name, value in _by_owner([binding for binding in bindings if not is_flight_chunk(*binding)]):
            for seen in search.sightings(revived(value), name):
                if doubt_about(script, document, is_player=True) == ADVERT:
                    seen.doubt = ADVERT
                if seen.standing is Standing.PLAYER:
                    seen.series = seen.series or "players"
                yield seen
    for row in flight_rows("".join(chunks)):
        yield from search.sightings(row)


def _by_owner(bindings: list[Binding]) -> list[tuple[str, Any]]:
    """`player.setTitle("…"); player.setUrl("…")` and `var title="…", url="…"` each make one record."""
    values: list[tuple[str, Any]] = []
    records: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, value in bindings:
        owner, _, key = name.rpartition(".")
        if key and key != "name" and isinstance(value, (str, int, float)) and key not in records[owner]:
            records[owner][key] = value
        else:
            values.append((name, value))
    return [*values, *records.items()]
