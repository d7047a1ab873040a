"""What a link's address says of the page behind it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum

from xxcrawl.listing.keys import is_date, is_long_key, is_number, is_token, key_in_slug
from xxcrawl.parse.address import Address, plain_name, words_of


class Nature(Enum):
    VIDEO = "video"
    UNKNOWN = "page"
    ALBUM = "album"
    CATEGORY = "category"  # an album where it has a picture, else a menu's entry
    FURNITURE = "furniture"  # tags, users, accounts and the like


_NATURES = {
    word: nature
    for nature, words in {
        Nature.VIDEO: "watch w v video videos vid vod voddetail vodplay play player episode episodes ep clip clips "
        "movie movies film films talk talks shorts embed trailer trailers",
        Nature.ALBUM: "album albums series serie season seasons playlist playlists collection collections gallery "
        "galleries folder show shows course courses",
        Nature.CATEGORY: "category categories cat genre genres channel channels topic topics vodtype vodshow type list",
        Nature.FURNITURE: "tag tags label user users u member members profile author authors uploader actor actors "
        "speaker speakers people person account accounts login logout signin signup register search vodsearch about "
        "contact privacy terms help faq cart share sharer feed rss comments ad ads click out go redirect edit",
    }.items()
    for word in words.split()
}
_PLURALS = frozenset({"videos", "episodes", "clips", "movies", "films", "talks", "trailers", "shorts"})
LISTING_NAMES = _PLURALS | {"latest", "new", "newest", "popular", "all", "archive", "browse", "home", "page"}
_VIDEO_PARAMETERS = frozenset({"v", "vid", "viewkey", "videoid", "video", "vodid", "clip", "episode"})
_KEY_PARAMETERS = _VIDEO_PARAMETERS | {"id", "p"}
_PARAMETER_NATURES = {
    **dict.fromkeys(("album", "albumid", "playlist", "series", "dir", "folder"), Nature.ALBUM),
    **dict.fromkeys(("cat", "category", "genre", "sort", "order", "orderby"), Nature.CATEGORY),
    **dict.fromkeys(("tag", "author", "user", "uid", "replytocom", "feed", "share"), Nature.FURNITURE),
}
_PARAMETERS_OF_LISTINGS = frozenset({"page", "paged", "sort", "order", "lang", "q", "s", "cat", "category", "tag"})
_NOWHERE = Address("", (), "", ())
_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|pdf|zip|gz|xz|rar|mp3|m4a|ogg|opus|wav|flac|srt|vtt|txt|css|js|torrent|exe|apk)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Shape:
    pattern: str  # the address with its keys and slugs left out
    nature: Nature
    has_key: bool


def shape_of(address: Address, listing: Address = _NOWHERE) -> Shape:
    parameters = {plain_name(name) for name, _ in address.query}
    keys = sorted(parameters & _KEY_PARAMETERS)
    keys += [name for name, value in address.query if is_long_key(value) and _is_script(address)]
    parts = [_generalised(segment, is_last=segment is address.name) for segment in address.segments]
    has_key = bool(keys) or "{id}" in parts[-2:]
    if len(parts) > 1 and parts[0] == "*" and len(words_of(address.segments[0])) <= 2:  # a section, not a slug
        parts[0] = address.segments[0]
    pattern = "/" + "/".join(parts) + (f".{address.extension}" if address.extension else "")
    nature = _nature_of_path(address, listing, has_key)
    has_own_key = any(plain_name(name) not in _PARAMETER_NATURES for name in keys)
    says_play = has_key and any(value in ("play", "watch", "video") for _, value in address.query)
    if (says_play or parameters & _VIDEO_PARAMETERS) and nature is not Nature.FURNITURE:
        nature = Nature.VIDEO
    elif not has_own_key and "{id}" not in parts and nature is Nature.UNKNOWN:
        nature = next((_PARAMETER_NATURES[name] for name in sorted(parameters) if name in _PARAMETER_NATURES), nature)
    return Shape(pattern + (f"?{keys[0]}" if keys else ""), nature, has_key)


def is_front_page(address: Address) -> bool:
    """The site's root, `/videos`, `/latest` and the like."""
    is_named = not address.segments or address.name.lower() in LISTING_NAMES
    return is_named and _PARAMETERS_OF_LISTINGS.issuperset(name for name, _ in address.query if name[:4] != "utm_")


def names_a_listing(address: Address) -> bool:
    """Whether the address is a front page, a category or the like, and no video's own."""
    shape = shape_of(address)
    is_in_static_folder = address.extension in ("htm", "html") and not shape.has_key
    return is_front_page(address) or not (shape.nature in (Nature.VIDEO, Nature.UNKNOWN) or is_in_static_folder)


def _is_script(address: Address) -> bool:
    return len(words_of(address.name)) <= 2 and not any(map(str.isdigit, address.name))


def _generalised(segment: str, is_last: bool) -> str:
    if _word_of(segment) and not is_last:
        return segment.lower()
    if is_number(segment):
        return "{date}" if is_date(segment) and not is_last else "{id}"
    if is_long_key(segment) or is_token(segment) or key_in_slug(segment) or not words_of(segment):
        return "{id}"
    return "*"


def _word_of(segment: str) -> str:
    """The word by which a segment such as `watch` or `view_video` tells what follows, or ""."""
    if segment.lower() in _NATURES:
        return segment.lower()
    words = words_of(segment)
    if len(words) != 2 or any(map(str.isdigit, segment)):
        return ""
    return next((word for word in reversed(words) if word in _NATURES and len(word) > 3), "")


def _nature_of_path(address: Address, listing: Address, has_key: bool) -> Nature:
    is_feed = address.segments[:1] in (("rss",), ("feeds",))
    if (
        is_feed
        or address.name.startswith("@")
        or _NOT_A_PAGE.search(address.name)
        or not (address.segments or address.query)
    ):
        return Nature.FURNITURE
    for distance, segment in enumerate(reversed(address.segments)):
        # The last segment is as a rule a slug, whose words mean nothing.
        is_route = distance > 0 or bool(address.query) or segment.lower() in _NATURES
        word = _word_of(segment) if is_route else ""
        if not word:
            continue
        nature = _NATURES[word]
        if nature is Nature.VIDEO:
            if distance == 0 and not has_key:
                return Nature.CATEGORY if word in _PLURALS else Nature.UNKNOWN
            # Below `/videos/` stand categories and albums too.
            return nature if has_key or (word not in _PLURALS and segment not in listing.segments) else Nature.UNKNOWN
        if distance == 0 and len(word) < 3:
            continue
        is_its_subject = distance <= 1 or address.segments[-2] == "id"
        # The name of the listing's own folder says nothing of the pages in it.
        is_in_folder = distance > 0 and address.segments[:-1] == listing.folder
        is_within = is_in_folder and (nature is Nature.FURNITURE or bool(address.extension))
        is_one_of_many = word in ("list", "topic") and is_number(address.name) and is_long_key(address.name)
        return nature if is_its_subject and not (is_within or is_one_of_many) else Nature.UNKNOWN
    return Nature.VIDEO if has_key and words_of(address.name) in (("video",), ("watch",)) else Nature.UNKNOWN
