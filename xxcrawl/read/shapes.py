"""What a link's address suggests of the page behind it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from xxcrawl import hints
from xxcrawl.hints import Target
from xxcrawl.parse.address import Address, address_of, plain_name, words_of
from xxcrawl.parse.filekinds import Kind, extension, kind_of
from xxcrawl.read.keys import is_date, is_long_key, is_number, is_token, key_in_slug

ELSEWHERE = "//"  # starts the pattern of a link to another site


@dataclass(frozen=True)
class Shape:
    pattern: str  # the address with its keys and slugs left out, such as `/watch/#`
    target: Target
    has_key: bool


@lru_cache(maxsize=4096)
def shape_of(url: str, listing_url: str = "") -> Shape:
    address, listing = map(_with_route_as_path, (url, listing_url or url))
    names = [plain_name(name) for name, _ in address.query]
    keys = [
        name
        for name, (_, value) in zip(names, address.query, strict=True)
        if name in ("id", "p") or _target(name) is Target.VIDEO or is_long_key(value) or key_in_slug(value)
    ]
    parts = [_generalised(part, n == len(address.segments)) for n, part in enumerate(address.segments, 1)]
    if len(parts) > 1 and parts[0] == "*" and len(words_of(address.segments[0])) <= 2:  # a section, not a slug
        parts[0] = address.segments[0]
    if parts[-1:] == ["*"] and names and address.extension and "htm" not in address.extension:  # a script's name
        parts[-1] = address.name
    has_key = bool(keys) or "#" in parts[-2:]
    ending = address.extension or extension(address.name) * (kind_of(address.name) is not Kind.UNKNOWN)
    pattern = "/" + "/".join(parts) + f".{ending}" * bool(ending)
    pattern += f"?{'&'.join(keys[:1] or names[:2])}" if keys or (names and "#" not in parts and len(parts) < 2) else ""
    target = _target_of_path(address, listing.segments if listing_url else (), has_key)
    if target is Target.UNKNOWN and "#" not in parts:
        target = _target_of_query(address, names, keys)
    return Shape(pattern if address.is_on_site_of(listing) else ELSEWHERE + pattern, target, has_key)


def _with_route_as_path(url: str) -> Address:
    """A server that rewrites no addresses takes `/?video/7.html` for `/video/7.html`."""
    address = address_of(url)
    is_routed = len(address.query) == 1 and not address.query[0][0] and "/" in address.query[0][1]
    return address_of(url.replace("?", "/", 1)) if is_routed else address


def blurred(pattern: str) -> str:
    """A random key may happen to look like a word, so `/watch/#` and `/watch/*` may be one kind of link."""
    return pattern.replace("#", "*")


def have_one_shape(url: str, other_url: str) -> bool:
    """A key that looks like a word counts if it is as long as the other."""
    one, other = shape_of(url).pattern, shape_of(other_url).pattern
    return one == other or (len(url) == len(other_url) and blurred(one) == blurred(other))


def is_front_page(url: str) -> bool:
    """The site's root, `/videos`, `/latest` and the like."""
    address = address_of(url)
    return (not address.segments or address.name.lower() in hints.FRONT_PAGES) and not shape_of(url).has_key


def _generalised(segment: str, is_last: bool) -> str:
    if _target(segment) and not is_last:
        return segment.lower()
    if is_number(segment):
        return "date" if is_date(segment) and not is_last else "#"
    return "#" if is_long_key(segment) or is_token(segment) or key_in_slug(segment) or not words_of(segment) else "*"


def _target(name: str) -> Target | None:
    """By a segment such as `watch` or `view_video`, which tells what follows."""
    words = words_of(name)
    if len(words) != 2 or any(map(str.isdigit, name)):
        return hints.TARGET_IN_ADDRESS.get(name.lower())
    return next(filter(None, (hints.TARGET_IN_ADDRESS.get(word) for word in reversed(words) if len(word) > 3)), None)


def _target_of_path(address: Address, listing: tuple[str, ...], has_key: bool) -> Target:
    if not (address.segments or address.query) or address.name.startswith("@"):
        return Target.OTHER
    for distance, segment in enumerate(reversed(address.segments)):
        # The last segment is as a rule a slug, whose words mean nothing.
        if not (target := _target(segment)) or not (distance or (address.query and has_key)):
            continue
        if target is Target.VIDEO:
            # Below `/videos/` stand categories and albums too.
            is_folder = segment.lower() in hints.PLURALS or segment in listing
            return target if has_key or not is_folder else Target.UNKNOWN
        # The name of the listing's own folder says nothing of the pages in it.
        is_own_folder = segment in listing and (target is Target.OTHER or bool(address.extension))
        is_its_subject = distance <= 1 or address.segments[-2] == "id"
        return target if is_its_subject and not is_own_folder else Target.UNKNOWN
    return Target.VIDEO if has_key and words_of(address.name) in (("video",), ("watch",)) else Target.UNKNOWN


def _target_of_query(address: Address, names: list[str], keys: list[str]) -> Target:
    routes = (word for _, value in address.query for word in words_of(value)[:2])
    if keys and Target.VIDEO in (*map(_target, names), *(_target(word) for word in routes if len(word) > 2)):
        return Target.VIDEO
    return next(filter(None, map(_target, keys or names)), Target.UNKNOWN) if len(keys) < 2 else Target.UNKNOWN
