"""The codings in which pages hide their links."""

from __future__ import annotations

import base64
import re
from urllib.parse import unquote

_PERCENT_UNIT = re.compile(r"%u([0-9A-Fa-f]{4})")
_JS_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|x([0-9A-Fa-f]{2})|u\{([0-9A-Fa-f]{1,5})\}|(\r\n|.))", re.DOTALL)
_JS_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}


def percent_decode(text: str) -> str:
    """Undo `encodeURIComponent` and `escape`, which writes `%uXXXX`. A plus stays a plus."""
    pieces = _PERCENT_UNIT.split(text)
    decoded = (chr(int(piece, 16)) if index % 2 else unquote(piece) for index, piece in enumerate(pieces))
    return _pair_surrogates("".join(decoded))


def base64_decode(text: str) -> str:
    """Either alphabet, padded or not. Raises ValueError unless `text` is base64 of UTF-8."""
    letters = "".join(text.split()).rstrip("=")
    return base64.b64decode(letters + "=" * (-len(letters) % 4), altchars=b"-_", validate=True).decode()


def js_unescape(text: str) -> str:
    """The value of a JavaScript string, given the text between its quotes."""
    return _pair_surrogates(_JS_ESCAPE.sub(_unescaped, text)) if "\\" in text else text


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2] or escape[3]
    return chr(int(code, 16)) if code else _JS_LETTERS.get(escape[4], escape[4])


def _pair_surrogates(text: str) -> str:
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
