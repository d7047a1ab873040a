"""Videos that are only a file, with no page of their own."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import unquote

from xxcrawl.extract.files import File, best_first
from xxcrawl.extract.model import Media, Video
from xxcrawl.listing.ids import id_for_file
from xxcrawl.listing.model import Candidate
from xxcrawl.parse.filekinds import file_name, is_media_url, is_playlist_url, kind_of


def is_video_file(url: str) -> bool:
    """A wiki's `File:Kite.webm` is a page."""
    return is_media_url(url) and not unquote(file_name(url)).partition(":")[0].isalpha()


def stem_of(url: str) -> str:
    name = unquote(file_name(url))
    return name.rpartition(".")[0] or name


def listed_file(url: str, evidence: str, stated_type: str = "", height: int | None = None) -> File:
    return File(url, kind_of(url, stated_type), evidence, stated_height=height)


def media_at(url: str, evidence: str, stated_type: str = "") -> Media:
    return Media(url, evidence, is_playlist=is_playlist_url(url, stated_type))


def ranked(files: Iterable[File]) -> tuple[Media, ...]:
    return tuple(file.media for file in best_first(files))


def family_of(url: str) -> str:
    """Equal for the qualities and formats of one video."""
    return listed_file(url, "").family


def file_candidate(video: Video) -> Candidate:
    """Named after its best file, unless it has a title."""
    url = video.media[0].url
    if not video.facts.title:
        video = replace(video, facts=replace(video.facts, title=stem_of(url), title_is_guess=True))
    return Candidate(id_for_file(url), video=video)
