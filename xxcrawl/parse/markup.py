"""Rewrites what libxml2 2.9 (the host's) and 2.14 read differently, into a form that both read as a browser does."""

from __future__ import annotations

import html
import re
from html.entities import html5

_ATTRIBUTES = r"(?:\s[^<>]{0,5000})?(?<!/)>"
_DISPUTED = re.compile(
    rf"""<(?=[!sStTiInNxX]|/[bBhH])(?i:!--(?!-?>)(?P<comment>.*?)(?:--!?>|\Z)
        |(?P<code_tag>script|style){_ATTRIBUTES}(?P<code>[^<]*(?:<(?!/(?P=code_tag))[^<]*)*)
        |(?P<text_tag>textarea|title|iframe|noembed|noframes|xmp){_ATTRIBUTES}
            (?P<text>[^<]*(?:<(?!/?(?P=text_tag))[^<]*)+)(?=</(?P=text_tag))
        |(?P<nothing>!---?>|!\[[^<>]{{0,200}}>|/(?:body|html)\s{{0,9}}>))
    |&(?!(?:amp|quot|[lg]t|nbsp);)(?P<entity>nbsp|\w{{2,31}}(?:;|(?![\w=]))|\#(?:1[2-5]\d|[xX][89][0-9a-fA-F]);)
    |@(?<=\s@)(?P<handler>[\w.-]{{1,40}}=["'])""".encode(),
    re.VERBOSE | re.DOTALL,
)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\f\r"))
_AS_LINE_FEEDS = bytes.maketrans(b"\f\r", b"\n\n")


def undisputed(markup: str) -> bytes:
    """It works on bytes, since a text with one emoji takes four for each of its characters."""
    data = _DISPUTED.sub(_settled, markup.encode(errors="replace"))
    return data.replace(b"\r\n", b"\n").translate(_AS_LINE_FEEDS, _CONTROLS)


def _settled(found: re.Match[bytes]) -> bytes:
    kind = found.lastgroup or ""
    part = found[kind]
    if kind == "entity":
        is_known = part.decode() in html5 or part.startswith(b"#")
        letters = html.unescape(found[0].decode())
        return b"".join(b"&#%d;" % ord(letter) for letter in letters) if is_known else found[0]
    if kind == "handler":
        return b"x-on:" + part  # Alpine's long form of `@click`
    start = found.string[found.start() : found.start(kind)]
    if kind == "code":
        # After `<!--`, a `<script>` in a string hides the next `</script>` from only one of them.
        code = re.sub(b"(?i)<(?=script)", b"< ", part) if b"<!--" in part else part
        return start + b" " * code.startswith(b"</") + code
    if kind == "text":
        is_shown = found["text_tag"].lower() in (b"textarea", b"title")
        return start + _DISPUTED.sub(_settled, part.replace(b"<", b"&lt;")) * is_shown
    return found[0] if kind == "comment" else b""
