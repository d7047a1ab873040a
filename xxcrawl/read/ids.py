"""A video's id, from its link alone. docs/ids.md states the rule.

Hosts keep ids for good, so nothing here may change, not even by one more word in a set.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from xxcrawl.hints import word_set
from xxcrawl.parse.address import Address, address_of, plain_name, words_of
from xxcrawl.protocol.ids import host_id
from xxcrawl.read.keys import is_date, is_long_key, is_number, is_token, key_in_slug, uuid_in_base58

Query = Sequence[tuple[str, str]]


# Words that only say "a video follows".
_ROUTES = word_set("watch w v video videos vid play player view vod voddetail vodplay detail details embed media id")
# Words that say which kind of video follows. Each kind may be numbered on its own.
_KINDS = word_set(
    "clip clips movie movies film films episode episodes talk talks trailer trailers post posts shorts "
    "item items entry node article story recording recordings reel reels"
)
# Words for what holds many videos: the key after one is not a video's.
_HOLDERS = word_set(
    "user users u member members profile author channel channels c album albums gallery galleries folder dir "
    "show shows series season seasons drama anime tv program programme programs programmes course courses "
    "playlist playlists list collection collections category categories cat tag tags topic event events group groups"
)
_KEY_FIELDS = ("videoid", "vodid", "vid", "id", "uuid", "guid", "key", "pk")
# A row without a key is known by the first of these links, else by its file.
LINK_FIELDS = (
    *("pageurl", "detailurl", "watchurl", "weburl", "webpageurl", "htmlurl", "frontendlink", "permalink"),
    *("permalinkurl", "canonicalurl", "link", "vodlink", "url", "href", "shareurl", "path", "page", "uri"),
    "embedurl",
)
# GraphQL, JSON:API and search engines keep a row's fields one level down, under one of these.
ROW_WRAPPERS = ("node", "attributes", "video", "item", "data", "snippet", "fields", "source")
_STATIC = ("", "htm", "html")
_VIDEO_PARAMETERS = ("viewkey", "videoid", "vid", "vodid", "mediaid", "clipid", "entryid", "video")
_SCRIPT_PARAMETERS = ("clip", "watch", "movie", "film", "item", "p", "pageid", "attachmentid", "slug", "key", "hash")
_FILE_PARAMETERS = word_set("id vid videoid file filename path")
_PART_PARAMETERS = word_set("ep episode episodeid part season nid num n no lesson chapter")
_NAMING_PARAMETERS = word_set("file f name")
_SCOPE_PARAMETERS = _NAMING_PARAMETERS | word_set(
    "album albumid gallery folder dir show showid series course user uid type"
)
_TRACKING = re.compile(
    r"(?:utm|mc|pk|mtm|at|wt|hsa|ns).*(?:source|medium|campaign|term|content|id)|.*(?:clid|sessid|sessionid)"
    r"|ref|referr?er|refsrc|from|source|spm|spmidfrom|si|feature|share|ga|gl|igshid|xtor|trk|tracking|campaign"
    r"|sid|session|token|sig|signature|expires|nonce|t|ts|time|timestamp|r|rand|random|rnd|cb|cache"
    r"|impression(?:id)?|rank|(?:click|trace|request|visit)(?:id)?|rid|"
    r"autoplay|start|page|pos|position|index|sort|order|lang|hl|list|playlist|"
)
_PART = re.compile(r"(?:episode|ep|e|part|pt|p|season|s\d+e|folge|teil|第)[-_]?\d+[集话期]?", re.IGNORECASE)
_LETTERED_PART = re.compile(r"(?:episode|ep|part|pt|folge|teil)[-_](?:[a-z]|[ivx]{2,4})", re.IGNORECASE)
_ENDS_IN_PART = re.compile(rf"(?:^|[-_]|(?=第))(?:{_PART.pattern})$", re.IGNORECASE)
# Three or four digits that start no title: not a year, a round number, a resolution or the like.
_PLAIN_NUMBER = r"(?!0|(?:1[5-9]|20)\d\d|(?:\d\d?00|1001|1080|1440|2160|101|360|365|480|720|911)\b)[0-9]{3,4}"
_NUMBER_THEN_SLUG = re.compile(rf"{_PLAIN_NUMBER}(?=-[^\W\d])")
_NUMBER_AFTER_SLUG = re.compile(rf"(?=\d{{4}}){_PLAIN_NUMBER}")
_NUMBERED_ROUTE = re.compile(rf"(?:video|watch|clip|v)[-_]?{_PLAIN_NUMBER}")
# The middle number names a source of the same episode.
_MACCMS_PLAY_PAGE = re.compile(r"(?:^|/)(?:vodplay/(\w{1,40})-\d+-(\d+)|vod/play/id/(\w{1,40})/sid/\d+/nid/(\d+))$")
_FILE_EXTENSION = re.compile(
    r"\.(?:mp4|m4v|webm|mkv|mov|avi|flv|f4v|wmv|ogv|mpe?g|ts|m2ts|mts|3gp|m3u8)$", re.IGNORECASE
)


def id_for_link(url: str) -> str:
    """The id of the video whose page is at `url`."""
    address = address_of(url)
    *before, slug = address.segments or ("",)
    if not before or not _is_slug(slug, after_video_word=True) or is_long_key(slug):
        return first_id_for_link(url)
    if key_in_slug(slug) and _follows_video_word(before[:-1]) and not is_date(before[-1]):
        # In `/video/48193/house-in-90210` the key is the number before the slug, unless that counts a part.
        key = _key_of(before[-1], before[:-1], has_slug=True)
        if key and (is_long_key(before[-1]) or not slug[0].isdigit()):
            return _joined(key, _chosen(address.query, _PART_PARAMETERS))
    if _LETTERED_PART.fullmatch(slug) and _path_key(address.segments)[0] is not address.segments:
        return id_for_whole_link(url)
    return first_id_for_link(url)


def id_for_whole_link(url: str) -> str:
    """For a site whose different videos share the key in their links."""
    address = address_of(url)
    return _joined(address.segments, [(name, value) for name, value in address.query if not _is_tracking(name)])


def first_id_for_link(url: str) -> str:
    """The rule without the corrections of `id_for_link`. Hosts may hold a video under this id."""
    address = address_of(url)
    if play_page := _MACCMS_PLAY_PAGE.search(address.path):
        key, episode = filter(None, play_page.groups())
        return host_id(key) if episode == "1" else episode_id(key, episode)
    if address.segments[:-1] in (("w",), ("videos", "watch"), ("videos", "embed")) and (
        uuid := uuid_in_base58(address.name)
    ):
        return uuid
    path, owns_key = _path_key(address.segments)
    parts = _chosen(address.query, _PART_PARAMETERS)
    if owns_key:
        return _joined(path, parts)
    has_path_key = path is not address.segments
    is_script = not has_path_key and _may_be_script(address)
    named = _named_key(address, has_path_key, is_script)
    if keys := [named] if named else _unnamed_keys(address.query) if is_script else []:
        scope = [pair for pair in _chosen(address.query, _SCOPE_PARAMETERS) if pair[1] not in keys]
        is_long = all(map(is_long_key, keys))
        # An unknown parameter on a page with a name of its own may be no key at all.
        stands_alone = is_long and (named or _is_route(address.name) or address.extension not in _STATIC)
        route = [] if stands_alone or all(map(_is_route, path)) else path
        return _joined([*route, *keys], [*(_chosen(scope, _NAMING_PARAMETERS) if is_long else scope), *parts])
    if is_script:
        return _joined(path, [(name, value) for name, value in address.query if not _is_tracking(name)])
    is_routed_slug = len(path) == 2 and path[0] in ("watch", "w", "v", "video", "play") and not address.extension
    return _joined(path[1:] if is_routed_slug and not has_path_key else path, parts)


def id_for_file(url: str) -> str:
    """The id of a video that has no page. Copies that differ only in their format share it."""
    address = address_of(url)
    stem = _FILE_EXTENSION.sub("", address.name)
    if stem == address.name:
        return id_for_link(url)
    return _joined([*address.segments[:-1], stem], _chosen(address.query, _FILE_PARAMETERS))


def id_for_name(name: str) -> str:
    """The id of a video that a feed or an API names by a guid or a key."""
    return id_for_file(name) if name.startswith(("http://", "https://")) else host_id(name)


def key_field_of(row: Mapping[str, object]) -> str:
    """The field of a data row that holds its own key, or ""."""
    usable = (name for name, value in row.items() if type(value) in (str, int) and str(value).strip())
    names = {plain_name(name): name for name in reversed(list(usable))}
    return next((names[plain] for plain in _KEY_FIELDS if plain in names), "")


def episode_id(source_id: str, key: str) -> str:
    """The id of a later episode; the first keeps `source_id`."""
    return host_id(f"{source_id}-{key}")


def _path_key(segments: Sequence[str]) -> tuple[Sequence[str], bool]:
    """The segments that name the video, and whether they are surely its key. Without a key, `segments` itself."""
    if not segments:
        return segments, False
    *before, last = segments
    if key := _key_of(last, before):
        return key, _follows_video_word(before)
    if _NUMBER_AFTER_SLUG.fullmatch(last) and _follows_video_word(before[:-1]) and "-" in before[-1]:
        return _key_of(last, before[:-1]) or segments, True
    if before and _is_slug(last, after_video_word=_follows_video_word(before[:-1])):
        *earlier, holder = before
        is_video_key = not (earlier and _holds_videos(earlier[-1])) and not is_date(holder)
        if is_video_key and (key := _key_of(holder, earlier, has_slug=True)):
            return key, _follows_video_word(earlier)
    return segments, False


def _key_of(segment: str, before: Sequence[str], has_slug: bool = False) -> list[str] | None:
    is_in_holder = any(map(_holds_videos, before[:-1]))
    counts_within_holder = is_in_holder and before[-1].lower() in ("episode", "episodes", "ep", "part")
    scope = [] if all(map(_is_route, before)) else list(before)
    if has_slug and not before and _NUMBERED_ROUTE.fullmatch(segment):
        return [segment]
    if is_long_key(segment):
        return [*scope, segment] if counts_within_holder and is_number(segment) else [segment]
    if not has_slug and (key := key_in_slug(segment)):
        return None if _ENDS_IN_PART.search(segment) and not _follows_video_word(before) else [key]
    if not _follows_video_word(before):
        return None
    if not has_slug and (numbered := _NUMBER_THEN_SLUG.match(segment)):
        return [*scope, numbered[0]]
    return [*scope, segment] if is_number(segment) or is_token(segment) else None


def _is_slug(segment: str, after_video_word: bool) -> bool:
    """Whether `segment` only describes the key before it, and names no part of its own."""
    if not words_of(segment) or _PART.fullmatch(segment) or _FILE_EXTENSION.search(segment):
        return False
    if any(is_number(part) and len(part) >= 3 and part[0] == "0" for part in re.split("[-_]", segment)[-1:]):
        return after_video_word
    return after_video_word or not _ENDS_IN_PART.search(segment)


def _named_key(address: Address, has_path_key: bool, is_script: bool) -> str:
    values = {_plain(name): value for name, value in address.query}
    names = [*_VIDEO_PARAMETERS, *([] if has_path_key else ["id"])]
    if is_script:
        is_version = "id" in values and len(values.get("v", "")) <= 2
        names = [*_VIDEO_PARAMETERS, *([] if is_version else ["v"]), "id", *_SCRIPT_PARAMETERS]
    return next((values[name] for name in names if name in values), "")


def _unnamed_keys(query: Query) -> list[str]:
    own = {_plain(name): value for name, value in query if not (_is_tracking(name) or _plain(name) in _PART_PARAMETERS)}
    return [value for name, value in own.items() if is_long_key(value) and (len(own) == 1 or not _is_scope(name))]


def _is_scope(name: str) -> bool:
    return name in _SCOPE_PARAMETERS or _holds_videos(name.removesuffix("id"))


def _may_be_script(address: Address) -> bool:
    """Whether the path could serve many videos, so that an unknown parameter may be what tells them apart."""
    if address.extension not in _STATIC:
        return True
    words = words_of(address.name)
    if _follows_video_word(address.segments[:-1]) and not _is_route(address.name):
        return bool(address.extension) and len(words) == 1
    return (len(words) <= 1 and address.name.isascii()) or (len(words) == 2 and not _ROUTES.isdisjoint(words))


def _is_route(segment: str) -> bool:
    words = words_of(segment)
    return bool(words) and _ROUTES.issuperset(words) and not any(map(str.isdigit, segment))


def _follows_video_word(before: Sequence[str]) -> bool:
    return bool(before) and (_is_route(before[-1]) or before[-1].lower() in _KINDS)


def _holds_videos(segment: str) -> bool:
    return segment.lower() in _HOLDERS


def _is_tracking(name: str) -> bool:
    return bool(name) and (name.lower().startswith("utm_") or bool(_TRACKING.fullmatch(_plain(name)[:40])))


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _chosen(query: Query, names: frozenset[str]) -> Query:
    return [(name, value) for name, value in query if _plain(name) in names]


def _joined(path: Sequence[str], query: Query) -> str:
    """Dots part the segments. Those within a segment are escaped, so no two links join alike."""
    native = ".".join(map(_escaped, path)) or "/"
    return host_id(native + "".join(f"&{_escaped(name)}={_escaped(value)}" for name, value in query))


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace(".", "%2E").replace("&", "%26").replace("=", "%3D")
