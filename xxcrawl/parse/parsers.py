"""Parsers held to limits, so that a hostile page costs neither minutes nor gigabytes.

The host's libxml2 reports every fault in the markup, and lxml keeps some 300 bytes for each report.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import lxml.etree
import lxml.html

from xxcrawl.language import tr
from xxcrawl.parse.cuts import Cuts
from xxcrawl.parse.markup import undisputed

MAX_TAGS = 300_000
MAX_ATTRIBUTES = 2000  # of one tag: the parser's time grows with their square
MAX_FAULTS = 150_000
MAX_XML_TAGS = 1_500_000  # a full video sitemap has about a million
MAX_JSON_CONTAINERS = 500_000

_MAX_DEPTH, _MAX_VALUE = 256, 10_000_000  # libxml2's own
_SLICE = 1 << 16
_JSON = json.JSONDecoder(strict=False)
_JSON_START = re.compile(r"\s*(?:/\*\*/ ?)?(?:[A-Za-z_$][\w$.]{0,80} ?\(\s*)?(?=[{\[])")
_JSON_END = re.compile(r"[\s);]*(?:\Z|/[*/]|<!--)")
_M3U_ENTRY = re.compile(r'#EXTINF: ?(-?[\d.]*)((?:[^",]|"[^"]*"){0,2000}),(.*)')
_M3U_ATTRIBUTE = re.compile(r'([\w-]{1,40})="([^"]*)"')
_FEW_FAULTS_LENGTH = 1 << 19
_OVERLOADED_TAG = (
    rf"<(?=[^<]{{{2 * MAX_ATTRIBUTES}}})\w[\w:-]*"
    rf"""(?:\s+[^\s<>="']+(?:=(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))?){{{MAX_ATTRIBUTES}}}"""
)


def parsed_html(markup: str, cuts: Cuts | None = None) -> lxml.html.HtmlElement:
    """What stands before the first limit is passed; an empty document if it is no HTML."""
    cuts = cuts or Cuts()
    if len(markup) > _SLICE:
        markup = _first_tags(markup, MAX_TAGS, cuts)
        if overloaded := re.search(_OVERLOADED_TAG, markup):
            cuts.note(MAX_ATTRIBUTES, tr("attributes in one tag"))
            markup = markup[: overloaded.start()]
    data = undisputed(markup)
    if len(data) > _FEW_FAULTS_LENGTH:
        data = _before_too_many_faults(data, cuts)
    parser = lxml.html.HTMLParser(encoding="utf-8")
    try:
        tree = lxml.html.document_fromstring(data, parser)
    except lxml.etree.LxmlError:
        tree = lxml.html.Element("html")
    _note_own_limits(parser.error_log, cuts)
    return tree


def _note_own_limits(faults: Iterable[Any], cuts: Cuts) -> None:
    """libxml2 stops at limits of its own, and says so only among the faults in the markup."""
    for fault in faults:
        if fault.type_name in ("ERR_RESOURCE_LIMIT", "ERR_INTERNAL_ERROR", "ERR_NO_MEMORY"):
            is_deep = "depth" in fault.message
            cuts.note(
                *(_MAX_DEPTH, tr("levels of nested tags"))
                if is_deep
                else (_MAX_VALUE, tr("bytes in one text or value"))
            )
            return


def parsed_xml(document: str, recover: bool, cuts: Cuts) -> lxml.etree._Element | None:
    """None if it is not well-formed, and `recover` is off or can't mend it."""
    parser = lxml.etree.XMLParser(
        encoding="utf-8", recover=recover, resolve_entities=False, no_network=True, remove_comments=True
    )
    data = _first_tags(document, MAX_XML_TAGS, cuts).encode(errors="replace")
    with suppress(lxml.etree.LxmlError):
        for start in range(0, len(data), _SLICE):
            parser.feed(data[start : start + _SLICE])
            if len(parser.feed_error_log) > MAX_FAULTS:
                cuts.note(MAX_FAULTS, tr("faults in the markup"))
                break
        _note_own_limits(parser.feed_error_log, cuts)
        return parser.close()
    return None


def parsed_json(text: str, cuts: Cuts | None = None) -> Any:
    """JSON, also in a JSONP call or before a comment. JSON Lines give a list. None if it is none of these."""
    if not (start := _JSON_START.match(text)):
        return None
    if text.count("{") + text.count("[") > MAX_JSON_CONTAINERS:
        (cuts or Cuts()).note(MAX_JSON_CONTAINERS, tr("objects and lists in JSON"))
        return None
    try:
        value, end = _JSON.raw_decode(text, start.end())
        if _JSON_END.match(text, end):
            return value
        return [_JSON.decode(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError):
        return None


def parsed_m3u(text: str) -> list[dict[str, str]] | None:
    """The entries of a list of videos. An HLS playlist, which is one video, gives None."""
    if not text.lstrip().startswith("#EXTM3U") or "#EXT-X-" in text:
        return None
    entries, entry = [], {}
    for line in map(str.strip, text.splitlines()):
        if described := _M3U_ENTRY.match(line):
            entry = {**dict(_M3U_ATTRIBUTE.findall(described[2])), "duration": described[1], "title": described[3]}
        elif line.startswith("#EXTIMG:"):
            entry["image"] = line.partition(":")[2].strip()
        elif line and not line.startswith("#"):
            entries.append({**entry, "url": line})
            entry = {}
    return entries


def _first_tags(markup: str, most: int, cuts: Cuts) -> str:
    counted = 0
    for start in range(0, len(markup), _SLICE):
        counted += markup.count("<", start, start + _SLICE)
        if counted > most:
            cuts.note(most, "tags")
            return markup[:start]
    return markup


def _before_too_many_faults(data: bytes, cuts: Cuts) -> bytes:
    """Each slice is tried alone, since the HTML parser would hold fed text back and then report it all at once."""
    faults = 0
    for start in range(0, len(data), _SLICE):
        parser = lxml.html.HTMLParser(encoding="iso-8859-1")  # a slice may start inside a character
        with suppress(lxml.etree.LxmlError):
            lxml.etree.fromstring(data[start : start + _SLICE], parser)
        faults += len(parser.error_log)
        if faults > MAX_FAULTS:
            cuts.note(MAX_FAULTS, tr("faults in the markup"))
            return data[:start]
    return data
