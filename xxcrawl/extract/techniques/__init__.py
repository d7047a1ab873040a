"""Each technique reports every video that it sees in a document. Choosing among them is the ranking's job."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from xxcrawl.extract.document import Document
from xxcrawl.extract.sighting import Sighting
from xxcrawl.extract.techniques.attributes import attributes
from xxcrawl.extract.techniques.cards import social_cards
from xxcrawl.extract.techniques.frames import frame_queries
from xxcrawl.extract.techniques.links import file_links, head_links
from xxcrawl.extract.techniques.maccms import maccms
from xxcrawl.extract.techniques.players import player_elements
from xxcrawl.extract.techniques.reply import json_reply
from xxcrawl.extract.techniques.schema import json_ld, microdata
from xxcrawl.extract.techniques.scripts import scripts
from xxcrawl.extract.techniques.texts import texts

MAX_SIGHTINGS = 500  # from one technique

Technique = Callable[[Document], Iterator[Sighting]]

TECHNIQUES: tuple[Technique, ...] = (
    player_elements,
    maccms,
    json_ld,
    microdata,
    scripts,
    attributes,
    frame_queries,
    social_cards,
    file_links,
    head_links,
    json_reply,
    texts,
)


def sightings_in(document: Document) -> list[Sighting]:
    found = []
    for technique in TECHNIQUES:
        for seen in islice(technique(document), MAX_SIGHTINGS):
            seen.technique = technique.__name__
            found.append(seen)
    return found
