"""The few elements that name a page's video and describe it, cut out of the text so that the rest is never parsed.

Where the markup leaves any doubt about them, there is no outline.
"""

from __future__ import annotations

import re
from typing import NamedTuple

_RAW_TEXT = ("script", "style", "textarea", "title", "iframe", "noembed", "noframes", "xmp")
_HEADINGS = ("h1", "h2", "h3", "h4")
_EMPTY = ("meta", "base", "img")
_REST_OF_TAG = r"""(?=[\s/>])[^<>"']*(?:(?:"[^"]*"|'[^']*')[^<>"']*){0,200}>"""
_ENDS = {tag: re.compile(rf"</(?i:{tag})\s*>") for tag in (*_RAW_TEXT, *_HEADINGS, "video", "a")}
_ENDS["!--"] = re.compile("--!?>")
_TAG_END = re.compile(_REST_OF_TAG)
_LINK_START = re.compile(r"<[aA]\s")
_NARROWED = r"([.#][\w-]+|\[[^\]]+\])?"
_SELECTOR = re.compile(rf"(?:([\w*-]+)[.#]([\w-]+) )?(video|iframe|meta|title|h1|script(?=\[.*ld\+json)){_NARROWED}")
_CODE_SELECTOR = re.compile(rf"script(?!.*ld\+json){_NARROWED}")
_CLOSES_A_DIV = re.compile(r"</?(?i:t[dhrab]|body|head)")
_LOGOS, _LESSER_HEADINGS = 3, 16  # the first of each are all that is read
_LONGEST_PART = 20_000
_MOST_PARTS = 2000


def _starts(*tags: str) -> re.Pattern[str]:
    initials = "".join(tag[0] + tag[0].upper() for tag in tags)
    return re.compile(rf"<(?=[!{initials}])(!--|(?i:{'|'.join(tags)})(?=[\s/>]))")


_STARTS = _starts(*_RAW_TEXT, *_HEADINGS, "meta", "base", "video")
_STARTS_WITH_PICTURES = _starts(*_RAW_TEXT, *_HEADINGS, *_EMPTY, "video")


class _Part(NamedTuple):
    tag: str
    start: int
    end: int


class Outline:
    def __init__(self, text: str) -> None:
        """Raises ValueError where the markup leaves a doubt."""
        self._text = text
        self._parts: list[_Part] = []
        position = pictures = 0
        while found := (_STARTS if pictures >= _LOGOS else _STARTS_WITH_PICTURES).search(text, position):
            tag, start = found[1].lower(), found.start()
            if len(self._parts) > _MOST_PARTS or _is_in_a_value(text, position, start):
                raise ValueError
            inside = start + 2 if tag == "!--" else _end_of(_TAG_END.match(text, found.end()))
            end = inside if tag in _EMPTY else _end_of(_ENDS[tag].search(text, inside))
            position = inside if tag in (*_HEADINGS, "video") else end
            if tag not in _EMPTY and text[inside - 2] == "/":
                raise ValueError  # parsers differ on whether that closes it
            if tag in (*_HEADINGS, "video") and not _is_plainly_closed(text[inside:end], tag):
                raise ValueError
            is_record = tag == "script" and "ld+json" in text[start:inside]
            self._parts.append(_Part("record" if is_record else tag, start, end))
            pictures += tag == "img"

    def markup(self) -> str:
        """Titles, headings, <meta>, <base>, JSON-LD, players and the first pictures, each with the link around it."""
        spans, lesser, skipped_to = [], 0, 0
        for tag, start, end in self._parts:
            lesser += tag in _HEADINGS[1:]
            if tag in ("img", "h1") or (tag in _HEADINGS and lesser <= _LESSER_HEADINGS):
                spans.append(self._with_link(start, end, skipped_to))
            elif tag in ("title", "meta", "base", "record", "video", "iframe"):
                spans.append((start, end))
            elif tag not in _HEADINGS:
                skipped_to = end
        pieces, position = [], 0
        for start, end in sorted(spans):
            pieces.append(self._text[max(start, position) : end])
            position = max(position, end)
        return "<body>" + "".join(pieces)

    def scripts(self) -> str:
        """All of them, since one may build on those before it."""
        spans = ((start, end) for tag, start, end in self._parts if tag in ("script", "record"))
        return "<body>" + "".join(self._text[start:end] for start, end in spans)

    @staticmethod
    def may_serve(css: str) -> bool:
        return bool(_SELECTOR.fullmatch(css)) or Outline.is_about_code(css)

    @staticmethod
    def is_about_code(css: str) -> bool:
        """Whether `scripts` has every match of a selector, and `markup` has not."""
        return bool(_CODE_SELECTOR.fullmatch(css))

    def has_all(self, css: str) -> bool:
        """Whether `markup` has every match of a selector."""
        return bool((parts := _SELECTOR.fullmatch(css)) and not parts[1] and self._may_match(parts))

    def around(self, css: str) -> str:
        """One stretch of the text with every match of a selector such as `div.player video`, or ""."""
        if not (parts := _SELECTOR.fullmatch(css)) or not parts[1] or not (inner := self._may_match(parts)):
            return ""
        position, end = 0, max(part.end for part in inner)
        for part in self._parts:  # a style or a script may have the name too
            if (named := self._text.find(parts[2], position, part.start)) >= 0 or part is inner[0]:
                break
            position = max(position, part.start if part.tag in (*_HEADINGS, "video") else part.end)
        start = self._text.rfind("<div", position, named) if named >= 0 and parts[1] == "div" else -1
        # Only a table's tags end a <div> that was left open. Any other element is read with all that is before it.
        is_enough = start >= 0 and not _CLOSES_A_DIV.search(self._text, start, end)
        return self._text[start * is_enough : end]

    def _may_match(self, selector: re.Match[str]) -> list[_Part]:
        tag = "record" if selector[3] == "script" else selector[3]
        return [part for part in self._parts if part.tag == tag]

    def _with_link(self, start: int, end: int, skipped_to: int) -> tuple[int, int]:
        text = self._text
        before = text[max(skipped_to, start - _LONGEST_PART // 20) : start]
        opened = _LINK_START.search(before, max(before.rfind("</a"), before.rfind("</A"), 0))
        closed = opened and _ENDS["a"].search(text, end, end + _LONGEST_PART)
        if opened and not closed:
            raise ValueError
        return (start - len(before) + opened.start(), closed.end()) if opened and closed else (start, end)


def _end_of(found: re.Match[str] | None) -> int:
    if not found:
        raise ValueError
    return found.end()


def _is_in_a_value(text: str, since: int, position: int) -> bool:
    """As the markup is that a page offers for embedding its player."""
    quote = max(text.rfind('"', since, position), text.rfind("'", since, position))
    return text.rfind("<", since, position) > text.rfind(">", since, position) or (
        quote > 0 and text[quote - 1] == "=" and text[quote + 1] not in " />"
    )


def _is_plainly_closed(content: str, tag: str) -> bool:
    """Whether nothing inside an element could end it early, or keep it open."""
    is_balanced = all(content.count(f"<{name}") == content.count(f"</{name}") for name in ("div", "td", "li"))
    return (
        len(content) < _LONGEST_PART
        and is_balanced
        and f"<{tag}" not in content
        and "<!--" not in content[-200:].rpartition("-->")[2]
    )
