"""The KVS player. Its settings name each quality, in an address whose ticket the page has shuffled by a public code."""

from __future__ import annotations

import re
from typing import Any

from xxcrawl.language import tr
from xxcrawl.parse.page import Page
from xxcrawl.read.clip import Clip, Prominence
from xxcrawl.read.copies import offered_copy
from xxcrawl.read.records import covers_in, facts_in, plain_fields

_SHUFFLED = "function/0/"
_FILE_KEY = re.compile(r"video_(?:alt_)?url\d*")
_TICKET = re.compile(r"(/get_file/[^/]+/)([^/]{32})")
_CODE = re.compile(r"\$?([0-9]{8,40})")


def route(page: Page) -> dict[str, Any] | None:
    is_kvs = page.data is None and "license_code" in page.text and "video_url" in page.text
    return {"media": {"css": "script", "then": "kvs_player"}} if is_kvs else None


def _player(script: Any, page: Page) -> list[Clip]:
    """The settings' variable has a new name on many sites, so it is known by its keys."""
    values = page.scripts.data_of(script).values() if "license_code" in (getattr(script, "text", None) or "") else ()
    return [_clip(value, page) for value in values if isinstance(value, dict) and "license_code" in value][:1]


def _clip(settings: dict[str, Any], page: Page) -> Clip:
    clip = Clip(Prominence.DECLARED)
    for key, link in settings.items():
        # A quality that is kept for members names the login page, and no file.
        if _FILE_KEY.fullmatch(key) and isinstance(link, str) and not settings.get(f"{key}_redirect"):
            link = unshuffled(link, str(settings["license_code"]))
            clip.copies += offered_copy(page, link, tr("KVS player"), label=str(settings.get(f"{key}_text", "")))
    fields = plain_fields(settings)
    clip.facts, clip.covers = facts_in(fields, tr("KVS player")), covers_in(fields, page, tr("KVS player"))
    return clip


def unshuffled(link: str, license_code: str) -> str:
    """The address that the player asks for."""
    plain, code = link.removeprefix(_SHUFFLED), _CODE.fullmatch(license_code)
    if plain == link or not code:
        return plain
    return _TICKET.sub(lambda found: found[1] + _in_order(found[2], _strides(code[1])), plain, count=1)


def _strides(digits: str) -> list[int]:
    """Each digit of a number made from the code's two halves, added to four of the code's own."""
    middle = len(digits) // 2
    without_zeros = digits.replace("0", "1")
    seed = str(4 * abs(int(without_zeros[: middle + 1]) - int(without_zeros[middle:])))[: middle + 1]
    return [(int(digit) + int(addend)) % 10 for n, addend in enumerate(seed) for digit in digits[n : n + 4]]


def _in_order(ticket: str, strides: list[int]) -> str:
    """From the last letter to the first, each changes places with the one that the strides so far point to."""
    letters = list(ticket)
    for place in range(len(letters) - 1, -1, -1):
        other = (place + sum(strides[place : len(letters)])) % len(letters)
        letters[place], letters[other] = letters[other], letters[place]
    return "".join(letters)


STEPS = {"kvs_player": _player}
