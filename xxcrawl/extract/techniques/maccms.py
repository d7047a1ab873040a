"""MacCMS's play pages."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xxcrawl.extract.document import Document
from xxcrawl.extract.hidden import reveal
from xxcrawl.extract.records import covers_in, facts_in, plain_fields
from xxcrawl.extract.sighting import Sighting, Standing, file_at
from xxcrawl.parse.filekinds import is_media_url


def maccms(document: Document) -> Iterator[Sighting]:
    """`player_aaaa.url`, which is plain, percent-coded or base64 of that. `url_next` is another episode."""
    if record := player_record(document):
        link = played_link(record)
        files = file_at(document.page, link, "MacCMS player") if is_media_url(link) else []
        fields = plain_fields(about if isinstance(about := record.get("vod_data"), dict) else {})
        yield Sighting(
            Standing.DECLARED,
            files,
            facts_in(fields, "MacCMS player"),
            covers_in(fields, document.page, "MacCMS player"),
        )


def player_record(document: Document) -> dict[str, Any]:
    """Themes rename the variable, so the record is known by its keys."""
    values = (value for script in document.scripts for _, value in script.bindings if isinstance(value, dict))
    return next((value for value in values if "encrypt" in value and isinstance(value.get("url"), str)), {})


def played_link(record: dict[str, Any]) -> str:
    """A file, another site's player, or a token that only the site's own script can use."""
    return reveal(record.get("url", ""))
