"""How a page names itself, so that its own video can be told from its neighbours'."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import unquote

from xxcrawl.parse.address import parameters_of
from xxcrawl.parse.filekinds import is_media_url, path_of
from xxcrawl.parse.page import join
from xxcrawl.parse.words import comparable
from xxcrawl.read.ids import id_for_whole_link
from xxcrawl.read.playlinks import own_key
from xxcrawl.read.shapes import have_one_shape

_SHORTEST_PARTIAL_TITLE = 8
_SHORTEST_KEY = 4
_PIECE = re.compile(r"[^\W_]+")


class Identity:
    def __init__(self, url: str, titles: Sequence[str] = ()) -> None:
        self._url = url
        self._titles = [title for title in map(comparable, titles) if title]
        self._title_words = " ".join(titles).lower()
        self._address = _address(url)
        path, _, query = self._address.partition("?")
        steps = [step.removesuffix(".html").removesuffix(".htm") for step in path.split("/") if step]
        names = [*steps[-2:], *(pair.partition("=")[2] for pair in query.split("&")[:10])]
        pieces = [piece for name in names for piece in _PIECE.findall(name[:200]) if _is_key(piece)]
        self._names = {*steps[-1:], *names[len(steps[-2:]) :], *pieces} - {""}
        self._keys = {*pieces, *(step for step in steps[-1:] if len(step) > 2 * _SHORTEST_KEY)}

    def title_likeness(self, title: str) -> float:
        """1 if `title` is the page's, less if one is a fair part of the other, else 0."""
        if not (given := comparable(title)):
            return 0
        if given in self._titles:
            return 1
        pairs = (sorted((given, own), key=len) for own in self._titles)
        is_part = any(
            short in long and len(short) >= max(_SHORTEST_PARTIAL_TITLE, len(long) / 5) for short, long in pairs
        )
        return 0.6 if is_part else 0

    def is_named_by(self, name: str) -> bool:
        """`name` is the page's address, slug or id."""
        return _address(name) == self._address if "/" in name else unquote(name).lower() in self._names

    def is_sibling(self, link: str) -> bool:
        """`link` is the address of another page like this one."""
        if not link.startswith(("http", "/", "?", ".")) and not link.endswith(".html"):
            return False
        url = join(self._url, link)
        is_alike = bool(url) and not is_media_url(url) and have_one_shape(url, self._url)
        key = own_key(self._url)  # another script that is given it tells of this same video
        is_about_this = path_of(url) != path_of(self._url) and key in parameters_of(url).values() and not key.isalpha()
        return is_alike and not is_about_this and id_for_whole_link(url) != id_for_whole_link(self._url)

    def has_key_in(self, url: str) -> bool:
        """`url` holds the page's id or slug."""
        address = _address(url)
        return any(key in address and (not key.isdigit() or key in _PIECE.findall(address)) for key in self._keys)

    def is_about(self, word: str) -> bool:
        """The page's title has `word`, so a file may be called "trailer" and be the main video."""
        return word.rstrip("s") in self._title_words


def _address(url: str) -> str:
    url = url[:2000].partition("#")[0]
    query = url.partition("?")[2]
    return unquote(path_of(url).rstrip("/") + (f"?{query}" if query else "")).lower()


def _is_key(piece: str) -> bool:
    is_year = len(piece) == 4 and piece.startswith(("19", "20"))
    return len(piece) >= _SHORTEST_KEY and not piece.isalpha() and not is_year
