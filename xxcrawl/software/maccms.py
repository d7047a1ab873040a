"""MacCMS 8 and 10: the collection API, the themes that load their listings by script, and the play pages."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.parse.address import parameters_of, whole_number, with_parameter
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.hidden import reveal
from xxcrawl.parse.page import Page, join
from xxcrawl.parse.values import at, leaves
from xxcrawl.read.clip import Clip, Prominence
from xxcrawl.read.copies import copy_at
from xxcrawl.read.playlinks import episode_number
from xxcrawl.read.records import covers_in, facts_in, plain_fields
from xxcrawl.text import one_line

Rules = dict[str, Any]

_VIDEO_MODULE = "1"
_DEFAULT_PAGE_SIZE = 24
_INSTALL_PATH = re.compile(r"""maccms ?= ?\{\s{0,40}["']?path["']? ?:[^"']{0,40}["']([\w/\\-]{0,200})["']""")
_LINE_AND_EPISODE = re.compile(r"(\d{1,3})\D{1,5}(\d{1,4})(?:\.html?|/)?$")
_JSON_NAMES = {"id": "vod_id", "title": "vod_name", "cover": "vod_pic", "media": "vod_play_url", "date": "vod_time"}
_XML_NAMES = {"id": "id", "title": "name", "cover": "pic", "media": "dl", "date": "last"}


def listing_rules(page: Page) -> Rules | None:
    if page.data is None:
        return _theme_rules(page)
    if at(page.json, ("info", "rows", "vod_name")):
        paging = {"offset_parameter": "offset", "total": {"at": "info.total"}}
        return {**_row_rules("info.rows", _JSON_NAMES), **paging}
    if at(page.json, ("list", "vod_name")):
        return _collection_rules(page, _row_rules("list", _JSON_NAMES), "pagecount", "detail")
    if page.json is None and at(page.data, ("list", "pagecount")) and at(page.data, ("list", "video", "name")):
        return _collection_rules(page, _row_rules("list.video", _XML_NAMES), "list.pagecount", "videolist")
    return None


def _row_rules(rows: str, names: dict[str, str]) -> Rules:
    return {
        "rows": {"at": rows},
        "link": {"at": "vod_link"},
        "id": {"at": names["id"], "then": "id"},
        "title": {"at": names["title"], "then": "html"},
        "cover": {"at": names["cover"], "then": "maccms_picture"},
        "media": {"json": names["media"], "then": "maccms_episodes"},
        "date": {"at": names["date"]},
        "author": [{"at": "vod_author"}, {"at": "vod_director"}],
        "tags": [{"at": name, "then": {"regex": "[^,]+"}} for name in ("vod_tag", "vod_class", "type")],
        "description": [{"at": name, "then": "text"} for name in ("vod_content", "vod_blurb", "des")],
    }


def _collection_rules(page: Page, rows: Rules, last_page: str, full_form: str) -> Rules:
    """Only the full form has links."""
    if parameters_of(page.url).get("ac") not in ("detail", "videolist") and not re.search(
        "vod_play_url|<dd", page.text
    ):
        return {"source": {"template": with_parameter(page.url, "ac", full_form)}}
    return {**rows, "page_parameter": "pg", "last_page": {"at": last_page}}


def _theme_rules(page: Page) -> Rules | None:
    if "maccms" not in page.text and "data-list-mode" not in page.text:
        return None
    installed = _INSTALL_PATH.search(page.text)
    folder = installed[1].replace("\\", "").strip("/") if installed else ""
    folder = "/" * bool(folder) + folder
    is_home = bool(installed) and page.url in (join(page.url, f"{folder}/{name}") for name in ("", "index.php"))
    if (asked := _asked_by_script(page)) is None and not is_home:
        return None
    sized = page.tree.find(".//*[@data-page-size]")
    size = (sized is not None and whole_number(sized.get("data-page-size"))) or _DEFAULT_PAGE_SIZE
    query = urlencode({**(asked or {}), "offset": 0, "limit": size}, errors="replace")
    return {"source": {"template": f"{folder}/api.php/vod/get_list?{query}"}}


def _asked_by_script(page: Page) -> dict[str, str] | None:
    """What a category's or a search's page asks the API for."""
    holder = page.tree.find(".//*[@data-list-mode='ajax'][@data-type-id]")
    if holder is not None and holder.get("data-mid", _VIDEO_MODULE) == _VIDEO_MODULE:
        return {"type_id": holder.get("data-type-id", "")}
    search = page.tree.find(".//*[@data-search-wd][@data-api-base]")
    return None if search is None else {"vod_name": search.get("data-search-wd", "")}


def route(page: Page) -> Rules | None:
    is_play_page = page.data is None and ("encrypt" in page.text or "mac_url" in page.text)
    return {"media": {"css": "script", "then": "maccms_player"}} if is_play_page else None


def _player(script: Any, page: Page) -> list[Clip]:
    """The episode of a play page. Themes rename version 10's variable, so its record is known by its keys."""
    source = getattr(script, "text", None) or ""
    if "mac_url" in source:
        return _episode_of_version_8(page.scripts.data_of(script), page)
    values = page.scripts.data_of(script).values() if "encrypt" in source else ()
    records = (value for value in values if isinstance(value, dict) and "encrypt" in value)
    if not (record := next((record for record in records if isinstance(record.get("url"), str)), None)):
        return []
    if whole_number(record.get("trysee")):
        raise CrawlError(
            Reason.TRIAL, tr("{url} is behind a paywall, and a guest may see only some minutes", url=page.url)
        )
    clip = _clip(reveal(record["url"]), page, tr("MacCMS player"))
    fields = plain_fields(about if isinstance(about := record.get("vod_data"), dict) else {})
    clip.facts, clip.covers = facts_in(fields, tr("MacCMS player")), covers_in(fields, page, tr("MacCMS player"))
    return [clip]


def _episode_of_version_8(data: Any, page: Page) -> list[Clip]:
    """Its page holds every episode of every line, and its address says which one plays."""
    lists = (leaf.value for leaf in leaves(data) if isinstance(leaf.value, str) and "$" in leaf.value)
    lines = [_entries(line) for line in next((text for text in lists if "/" in text), "").split("$$$")]
    wanted = _LINE_AND_EPISODE.search(page.url[-40:])
    line, episode = map(int, wanted.groups()) if wanted else (1, 1)
    links = [link for entries in lines[line - 1 : line] for _, link in entries[episode - 1 : episode]]
    return [_clip(link, page, tr("MacCMS player")) for link in links]


def _episodes(play_list: Any, page: Page) -> list[Clip]:
    """The episodes of `name$url#name$url$$$next line`.

    The first line that has files names the episodes, and the others are their mirrors.
    """
    if not isinstance(play_list, str):
        play_list = "$$$".join(
            leaf for leaf in (*at(play_list, ("dd", "text")), *at(play_list, ("dd",))) if type(leaf) is str
        )
    lines = [entries for line in play_list.split("$$$") if (entries := _entries(line))]
    lines.sort(key=lambda entries: not any(is_media_url(link) for _, link in entries))
    episodes = [_clip(link, page, "vod_play_url", label) for label, link in (lines[0] if lines else ())]
    by_name = {_name(clip.episode): clip for clip in reversed(episodes)}
    for entries in lines[1:]:
        for label, link in entries:
            if same := episodes[0] if len(episodes) == len(entries) == 1 else by_name.get(_name(label)):
                mirror = _clip(link, page, "vod_play_url")
                same.copies += mirror.copies
                same.players += mirror.players
    return episodes


def _name(label: str) -> object:
    return episode_number(label) or label


def _entries(line: str) -> list[tuple[str, str]]:
    entries = []
    for position, entry in enumerate(line.split("#"), 1):
        label, link = entry.split("$")[:2] if "$" in entry.rstrip("$") else ("", entry.rstrip("$"))
        entries += [(one_line(label) or str(position), link.strip())] * ("/" in link)
    return entries


def _clip(link: str, page: Page, evidence: str, label: str = "") -> Clip:
    """A link is a file, another site's player, or a token that only the site's own script can use."""
    url = join(page.url, f"/{link}" if link.startswith("upload") else link) if "/" in link else ""
    if is_media_url(url):
        return Clip(Prominence.DECLARED, [copy_at(url, evidence)], episode=label)
    return Clip(Prominence.DECLARED, players=[url] * bool(url), episode=label)


def _picture(link: Any, page: Page) -> list[str]:
    return [join(join(page.url, "/"), str(link).replace("mac://", "//", 1))]


STEPS: dict[str, Callable[[Any, Page], list[Any]]] = {
    "maccms_player": _player,
    "maccms_episodes": _episodes,
    "maccms_picture": _picture,
}
