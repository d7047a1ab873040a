"""MacCMS: its collection API in JSON and XML, and the themes that load their listings by ajax."""

from __future__ import annotations

import html
import re
from dataclasses import replace

from xxcrawl.extract.model import Cover, Facts, Video
from xxcrawl.listing.api_paging import paged_api
from xxcrawl.listing.entries import plain_text
from xxcrawl.listing.files import media_at
from xxcrawl.listing.ids import episode_id, id_for_link, id_for_name
from xxcrawl.listing.model import Candidate, Group, Listing
from xxcrawl.listing.queries import parameters_of, whole_number, with_parameter
from xxcrawl.listing.rows import Row, objects_in, text_in
from xxcrawl.listing.webpage import read_webpage
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.page import Page, join
from xxcrawl.parse.xmldoc import Fields, root_of
from xxcrawl.text import one_line

KIND = "MacCMS"
_VIDEO_MODULE = "1"
_DEFAULT_PAGE_SIZE = 24
_INSTALL_PATH = re.compile(r"""maccms ?= ?\{\s{0,40}["']?path["']? ?:[^"']{0,40}["']([\w/\\-]{0,200})["']""")
_NUMBERED_EPISODE = re.compile(r"(?:第|ep?|episode ?)?0*(\d{1,9})[集话話期]?", re.IGNORECASE)
_XML_NAMES = {"id": "id", "name": "name", "pic": "pic", "des": "content", "last": "time", "type": "class"}


def read_maccms(page: Page, continued: bool) -> Listing | None:
    if isinstance(page.json, dict):
        return _read_json(page, page.json)
    return _read_xml(page) or _read_ajax_theme(page, continued)


def _read_json(page: Page, reply: Row) -> Listing | None:
    info = reply.get("info")
    if isinstance(info, dict) and _are_videos(rows := objects_in(info.get("rows"))):
        return paged_api(Listing(KIND, _groups(rows, page)), page, len(rows))
    rows = objects_in(reply.get("list"))
    return _collection(page, reply, rows) if _are_videos(rows) else None


def _are_videos(rows: list[Row]) -> bool:
    return bool(rows) and "vod_name" in rows[0]


def _read_xml(page: Page) -> Listing | None:
    root = root_of(page, "rss") if "pagecount=" in page.text[:1000] else None
    videos = None if root is None else root.find("list")
    if videos is None:
        return None
    rows: list[Row] = []
    for video in (Fields(element, wrappers=("dl",)) for element in videos.iterchildren("video")):
        row = {f"vod_{name}": video.raw(tag) for tag, name in _XML_NAMES.items()}
        rows.append(row | {"vod_play_url": "$$$".join(source.text or "" for source in video.all("dd"))})
    return _collection(page, dict(videos.items()), rows, full_form="videolist")


def _collection(page: Page, envelope: Row, rows: list[Row], full_form: str = "detail") -> Listing:
    """Only the full form has links."""
    listing = Listing(KIND, _groups(rows, page))
    if parameters_of(page.url).get("ac") not in ("detail", "videolist") and not listing.groups:
        return replace(listing, better_url=with_parameter(page.url, "ac", full_form))
    number = whole_number(envelope.get("page")) or 1
    if number >= (whole_number(envelope.get("pagecount")) or 0):
        return listing
    return replace(listing, next_url=with_parameter(page.url, "pg", number + 1), pager="the API's pagecount")


def _read_ajax_theme(page: Page, continued: bool) -> Listing | None:
    if "maccms" not in page.text and "data-list-mode" not in page.text:
        return None
    installed = _INSTALL_PATH.search(page.text)
    folder = installed[1].replace("\\", "").strip("/") if installed else ""
    folder = "/" * bool(folder) + folder
    is_home = bool(installed) and page.url in (join(page.url, f"{folder}/{name}") for name in ("", "index.php"))
    if (asked := _asked_by_script(page)) is None and not is_home:
        return None
    url = join(page.url, f"{folder}/api.php/vod/get_list")
    for name, value in {**(asked or {}), "offset": 0, "limit": _page_size(page)}.items():
        url = with_parameter(url, name, value)
    return replace(read_webpage(page, continued), kind=KIND, better_url=url)


def _asked_by_script(page: Page) -> dict[str, str] | None:
    """What a category's or a search's page asks the API for."""
    holder = page.tree.find(".//*[@data-list-mode='ajax'][@data-type-id]")
    if holder is not None and holder.get("data-mid", _VIDEO_MODULE) == _VIDEO_MODULE:
        return {"type_id": holder.get("data-type-id", "")}
    search = page.tree.find(".//*[@data-search-wd][@data-api-base]")
    return None if search is None else {"vod_name": search.get("data-search-wd", "")}


def _page_size(page: Page) -> int:
    holder = page.tree.find(".//*[@data-page-size]")
    return (holder is not None and whole_number(holder.get("data-page-size"))) or _DEFAULT_PAGE_SIZE


def _groups(rows: list[Row], page: Page) -> tuple[Group, ...]:
    candidates = {candidate.source_id: candidate for row in rows for candidate in _candidates(row, page)}
    return (Group(KIND, tuple(candidates.values()), id_rule="vod_id"),) if candidates else ()


def _candidates(row: Row, page: Page) -> list[Candidate]:
    key, link = text_in(row, "vod_id"), join(page.url, text_in(row, "vod_link"))
    if not (key or link):
        return []
    source_id, shown = id_for_name(key) if key else id_for_link(link), _shown(row, page)
    episodes = _episodes(text_in(row, "vod_play_url"), page)
    candidates: list[Candidate] = []
    for episode, (label, urls) in episodes.items():
        title = f"{shown.facts.title} {label}".strip() if len(episodes) > 1 else shown.facts.title
        media = tuple(media_at(url, "vod_play_url") for url in urls if is_media_url(url))
        video = Video(replace(shown.facts, title=title), media, shown.covers)
        own_id = episode_id(source_id, episode) if candidates else source_id
        candidates.append(Candidate(own_id, link if media else urls[0], video))
    return candidates or ([Candidate(source_id, link, shown)] if link else [])


def _shown(row: Row, page: Page) -> Video:
    tags = map(one_line, text_in(row, "vod_tag", "vod_class").split(","))
    facts = Facts(
        title=one_line(html.unescape(text_in(row, "vod_name"))),
        author=one_line(text_in(row, "vod_author", "vod_director")),
        tags=tuple(filter(None, tags)),
        description=plain_text(text_in(row, "vod_content", "vod_blurb")),
        published_at=parse_date(row.get("vod_time")),
        evidence={"title": "vod_name"},
    )
    picture = text_in(row, "vod_pic").replace("mac://", "//", 1)
    cover = join(join(page.url, "/"), picture)
    return Video(facts, covers=(Cover(cover, "vod_pic"),) if cover else ())


def _episodes(play_url: str, page: Page) -> dict[str, tuple[str, list[str]]]:
    """By key, the label and links of each episode in `name$url#name$url$$$next source`.

    The first source that has files names the episodes, and the others add copies.
    """
    sources = [source for text in play_url.split("$$$") if (source := _source(text, page))]
    sources.sort(key=lambda source: not any(is_media_url(urls[0]) for _, urls in source.values()))
    episodes, *others = sources or [{}]
    for other in others:
        is_one_film = len(episodes) == len(other) == 1
        for key, (_, urls) in other.items():
            if same := episodes.get(next(iter(episodes)) if is_one_film else key):
                same[1].extend(urls)
    return episodes


def _source(text: str, page: Page) -> dict[str, tuple[str, list[str]]]:
    episodes: dict[str, tuple[str, list[str]]] = {}
    for position, entry in enumerate(text.split("#"), 1):
        label, link = entry.split("$")[:2] if "$" in entry else (str(position), entry)
        label = one_line(label) or str(position)
        if "/" in link and (url := join(page.url, link)):
            numbered = _NUMBERED_EPISODE.fullmatch(label[:40])
            key = numbered[1] if numbered else label
            episodes[f"{key}-{position}" if key in episodes else key] = label, [url]
    return episodes
