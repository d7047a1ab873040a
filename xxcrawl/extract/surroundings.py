"""What an element's place on the page says against it."""

from __future__ import annotations

from itertools import chain, islice

from lxml.html import HtmlElement

from xxcrawl.extract import words
from xxcrawl.extract.document import Document
from xxcrawl.parse.filekinds import is_media_url

MAX_ANCESTORS = 8
MAX_CLASS_LENGTH = 500

_NEAR = 2  # ancestors
_MARGINAL_TAGS = ("aside", "nav", "footer")
# Players' state, posts' topics and utility classes, which say nothing of the element's purpose.
_NEUTRAL_PREFIXES = (
    "sc-",
    "css-",
    "read-",
    "show-",
    "vjs-",
    "jw-",
    "plyr-",
    "tag-",
    "category-",
    "bg-",
    "content-",
    "layout-",
    "next-",
    "placeholder-",
)
# These also name a main player's box or a whole section: "video-preview", "intro".
_LOOSE_ROLES = (words.PREVIEW, words.DECORATION)


def doubt_about(element: HtmlElement, document: Document, is_player: bool = False) -> str:
    """Why media in `element` are not the main video; "" if they may be. A full player is doubted less."""
    for distance, node in enumerate(islice(chain([element], element.iterancestors()), MAX_ANCESTORS)):
        if node is document.root or node.tag in ("body", "main") or node in document.heading_ancestors:
            break
        if node is not element and not is_player and _leads_elsewhere(node):
            return words.PREVIEW
        if node not in document.roles:
            document.roles[node] = _roles_of(node)
        is_lenient = is_player or distance > _NEAR
        if role := next((role for role in document.roles[node] if not (is_lenient and role in _LOOSE_ROLES)), ""):
            return role
    return ""


def _roles_of(element: HtmlElement) -> list[str]:
    if element.tag == "audio" or element.get("itemtype", "").endswith("AudioObject"):
        return [words.AUDIO]
    if element.tag in _MARGINAL_TAGS:
        return [words.RELATED]
    names = [element.get("id", ""), *element.get("class", "")[:MAX_CLASS_LENGTH].split()]
    roles = {name: words.role_of(name) for name in names if ":" not in name and not name.startswith(_NEUTRAL_PREFIXES)}
    return [role for name, role in roles.items() if role and not (role == words.AUDIO and "video" in name.lower())]


def _leads_elsewhere(element: HtmlElement) -> bool:
    link = element.get("href", "") if element.tag == "a" else ""
    return bool(link) and not link.startswith(("#", "javascript:")) and not is_media_url(link)
