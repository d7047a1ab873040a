"""What the names on a page (keys, classes, file names) say of the media under them."""

from __future__ import annotations

import re
from functools import lru_cache

MAX_NAME_LENGTH = 200

ADVERT = "an advert"
PREVIEW = "a preview"
RELATED = "another video"
AUDIO = "audio"
DECORATION = "decoration"
LOOP = "a muted looping clip"
UNSUPPORTED = "unsupported: "  # the name of the format follows


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WORD = re.compile(r"(?i:m3u8|mp[34]|h26[45]|vp[89])|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
# Hashes and generated class names, which can spell "ad" by chance.
_GENERATED = re.compile(
    r"(?<![A-Za-z0-9])[A-Za-z]{0,4}[0-9]+[A-Za-z][A-Za-z0-9]*|\b[a-f]+[0-9]{2,}\b|\b[a-z][A-Z][A-Za-z]{3,5}\b"
)
_ROLES = {
    ADVERT: "ad ads adv advert adverts advertising advertisement preroll midroll postroll pauseroll vast vmap "
    "sponsor sponsored sponsors commercial promo promos banner banners guanggao adfront adpause adend adurl adtag",
    PREVIEW: "preview previews teaser teasers trailer trailers hover thumb thumbnail thumbs sprite storyboard",
    RELATED: "related recommended recommendations recommend recommends suggested suggestions similar upnext next "
    "prev previous trending popular more sidebar others",
    AUDIO: "audio audios tts mp3",
    DECORATION: "background bg blank placeholder intro outro bumper splash",
}
_ROLE_OF = {word: role for role, names in _ROLES.items() for word in names.split()}
_DENIALS = frozenset(
    ("no", "not", "non", "has", "with", "without", "free", "is", "enable", "enabled", "disable", "disabled")
)

PLAYER_WORDS = word_set("player playerjs plyr videojs clappr flashvars setup")
VIDEO_WORDS = PLAYER_WORDS | word_set("video videos movie vod play playback stream mp4 m3u8 webm hls h264 h265 vp8 vp9")
COPY_WORDS = word_set(
    "sources source src files formats renditions quality qualities streams variants recordings encodings transcodings "
    "definitions definition resolutions levels flavors progressive derivatives versions mirrors"
)
SOURCE_WORDS = COPY_WORDS | word_set("file url urls uri content download")


def words_in(name: str) -> tuple[str, ...]:
    """The words of `videoUrl`, `video_url` or `jwplayer`, in lower case."""
    return _words_in(name[-MAX_NAME_LENGTH:])


@lru_cache(maxsize=4096)
def _words_in(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name.replace("player", " player")))


def role_of(name: str) -> str:
    """Why media under this key or class are not a page's main video; "" if they may be."""
    name = name[-MAX_NAME_LENGTH:]
    words = words_in(_GENERATED.sub(" ", name))
    if name.rpartition(".")[2].startswith("__") or not _DENIALS.isdisjoint(words):
        return ""
    return next((_ROLE_OF[word] for word in words if word in _ROLE_OF), "")


def comparable(text: str) -> str:
    """`text` without the case, spaces and punctuation in which two statements of one title differ."""
    return "".join(filter(str.isalnum, text[: 2 * MAX_NAME_LENGTH].casefold()))
