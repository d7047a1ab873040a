"""Videos that are only a file, with no page of their own."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import unquote

from xxcrawl.extract.filekinds import extension, file_name, is_media_url, is_playlist_url
from xxcrawl.extract.model import Media, Video
from xxcrawl.listing.ids import id_for_file
from xxcrawl.listing.model import Candidate

_FORMATS_BEST_FIRST = ("mp4", "m4v", "mov", "mkv", "webm", "m3u8")


def is_video_file(url: str) -> bool:
    """A wiki's `File:Kite.webm` is a page."""
    return is_media_url(url) and not unquote(file_name(url)).partition(":")[0].isalpha()


def stem_of(url: str) -> str:
    name = unquote(file_name(url))
    return name.rpartition(".")[0] or name


def media_at(url: str, evidence: str, stated_type: str = "", height: int | None = None) -> Media:
    return Media(url, evidence, height, is_playlist_url(url, stated_type))


def format_rank(media: Media) -> int:
    """Lower is better."""
    ending = extension(media.url)
    return _FORMATS_BEST_FIRST.index(ending) if ending in _FORMATS_BEST_FIRST else len(_FORMATS_BEST_FIRST)


def file_candidate(video: Video) -> Candidate:
    """Named after its best file, unless it has a title."""
    url = video.media[0].url
    if not video.facts.title:
        video = replace(video, facts=replace(video.facts, title=stem_of(url), title_is_guess=True))
    return Candidate(id_for_file(url), video=video)
