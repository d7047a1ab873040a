"""The entries of a feed, whatever its format, made into one group."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from xxcrawl.extract import videos_in_element
from xxcrawl.extract.hidden import may_name_media
from xxcrawl.extract.model import Video
from xxcrawl.listing.episodes import with_episodes
from xxcrawl.listing.ids import id_for_file, id_for_link, id_for_name
from xxcrawl.listing.model import Candidate, Group
from xxcrawl.listing.shapes import Nature, shape_of
from xxcrawl.parse.address import address_of
from xxcrawl.parse.page import Page
from xxcrawl.text import one_line

_MAX_DESCRIPTION_LENGTH = 5000


@dataclass(frozen=True)
class Entry:
    link: str
    guid: str
    shown: Video  # its facts and covers
    videos: Sequence[Video] = ()  # those with media


def group_of(entries: Sequence[Entry], home: str = "") -> tuple[Group, ...]:
    """`home` is the feed's own page, to which entries without a page of their own often link."""
    guids = {(entry.link, entry.guid or _first_file(entry)) for entry in entries}
    shared = {link for link, uses in Counter(link for link, _ in guids).items() if uses > 1} | {home, ""}
    found: dict[str, Candidate] = {}
    for entry in entries:
        address = address_of(entry.link)
        has_page = entry.link not in shared and bool(address.segments or address.query)
        if has_page or entry.videos:
            source_id = id_for_link(entry.link) if has_page else _id_without_page(entry)
            first = Candidate(source_id, entry.link if has_page else "", entry.shown)
            for candidate in with_episodes(first, entry.videos):
                found.setdefault(candidate.source_id, candidate)
    candidates = tuple(found.values())
    return (Group("entries", candidates, any(map(shows_video, candidates)), "the entry's link"),) if found else ()


def shows_video(candidate: Candidate) -> bool:
    if candidate.video.media or candidate.video.facts.duration_seconds:
        return True
    return shape_of(address_of(candidate.detail_url)).nature is Nature.VIDEO


def _first_file(entry: Entry) -> str:
    return entry.videos[0].media[0].url if entry.videos else ""


def _id_without_page(entry: Entry) -> str:
    return id_for_name(entry.guid) if entry.guid else id_for_file(_first_file(entry))


def videos_in_markup(markup: str, url: str) -> list[Video]:
    """The players and linked files in an entry's HTML."""
    if "<video" not in markup and not ("href" in markup and may_name_media(markup)):
        return []
    content = Page.of_markup(url, markup)
    return videos_in_element(content.tree, content)


def plain_text(markup: str) -> str:
    markup = markup[: 4 * _MAX_DESCRIPTION_LENGTH]
    if "<" in markup or "&" in markup:
        markup = Page.of_markup("", markup).tree.text_content()
    return one_line(markup)[:_MAX_DESCRIPTION_LENGTH]
