"""RSS (with Media RSS and iTunes tags), Atom and JSON Feed."""

from __future__ import annotations

import html
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from xxcrawl.language import tr
from xxcrawl.parse.address import address_of, whole_number
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.parse.filekinds import Kind, is_image_url, is_media_url, kind_of
from xxcrawl.parse.hidden import may_name_media
from xxcrawl.parse.page import Page, join
from xxcrawl.parse.xmldoc import Element, Fields, name_of
from xxcrawl.read.clip import Clip, Prominence
from xxcrawl.read.clips import clips_in
from xxcrawl.read.copies import Copy, copy_at, is_video_file, look_like_copies
from xxcrawl.read.episodes import with_clips
from xxcrawl.read.ids import id_for_file, id_for_link, id_for_name
from xxcrawl.read.pictures import pictures_in
from xxcrawl.read.records import facts_in, plain_text
from xxcrawl.read.video import Candidate, Cover, Entries, Facts, Video
from xxcrawl.text import one_line

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_LATER_ENTRIES = ("next", "prev-archive")  # RFC 5005


@dataclass(frozen=True)
class _Entry:
    link: str
    guid: str
    shown: Video  # its facts and covers
    clips: Sequence[Clip] = ()
    players: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.guid or next((media.url for clip in self.clips for media in clip.video.media), "")


def read_feed(page: Page) -> Entries | None:
    if isinstance(page.json, dict) and "jsonfeed.org" in str(page.json.get("version")):
        return _read_json_feed(page.json, page)
    if page.xml is None or name_of(page.xml) not in ("rss", "feed", "RDF"):
        return None
    feed = Fields(page.xml, wrappers=("channel",))
    items = [Fields(item, wrappers=("group", "content", "author")) for item in feed.all("item", "entry")]
    entries = [_entry(item, page) for item in items if not _is_only_sound(item)]
    following = next(filter(None, (_link(feed, page, relation) for relation in _LATER_ENTRIES)), "")
    return Entries(_candidates(entries, home=_link(feed, page, "alternate")), len(items), next_url=following)


def _candidates(entries: Sequence[_Entry], home: str) -> tuple[Candidate, ...]:
    """`home` is the feed's own page, to which entries without a page of their own often link."""
    uses = Counter(link for link, _ in {(entry.link, entry.name) for entry in entries})
    found: dict[tuple[str, str], Candidate] = {}  # pages that share an id are told apart later, by their titles
    for entry in entries:
        address = address_of(entry.link)
        has_page = uses[entry.link] == 1 and entry.link != home and bool(address.segments or address.query)
        if has_page:
            source_id = id_for_link(entry.link)
        elif entry.clips or entry.players:
            source_id = id_for_name(entry.guid) if entry.guid else id_for_file(entry.name or entry.players[0])
        else:
            continue
        first = Candidate(source_id, entry.link * has_page, entry.shown, entry.players, guid=entry.guid)
        for candidate in with_clips(first, entry.clips):
            found.setdefault((candidate.source_id, candidate.detail_url), candidate)
    return tuple(found.values())


def clips_in_markup(page: Page) -> list[Clip]:
    """The players in an entry's HTML, or else its linked files."""
    if "<video" not in page.text and not may_name_media(page.text):
        return []
    found = [clip for element in page.tree.iter("*") for clip in clips_in(element, page)]
    usable = [clip for clip in found if clip.video.media and not clip.doubt and clip.prominence >= Prominence.LINK]
    wanted = [clip for clip in usable if clip.prominence >= Prominence.PLAYER] or usable
    families: dict[str, Clip] = {}
    for clip in wanted:
        known = families.setdefault(clip.copies[0].family, clip)
        known.copies += clip.copies if known is not clip else []
    return list(families.values())


def _first_picture(page: Page) -> tuple[Cover, ...]:
    """Of an entry's text. It is a guess, so a player's poster comes before it."""
    pictures = pictures_in(page.tree, page) if "<img" in page.text else []
    shown = (cover for cover in pictures if not cover.is_guess and is_image_url(cover.url))
    return tuple(replace(cover, is_guess=True) for cover in islice(shown, 1))


def _url(element: Element, link: str, page: Page) -> str:
    base = page.url
    for outer in reversed([element, *element.iterancestors()]):
        base = join(base, outer.get(_XML_BASE, "")) or base
    return join(base, link)


def _link(fields: Fields, page: Page, relation: str) -> str:
    links = [link for link in fields.all("link") if link.get("rel", "alternate").rpartition("/")[2] == relation]
    links.sort(key=lambda link: relation == "alternate" and "html" not in link.get("type", "html"))
    return next(filter(None, (_url(link, link.get("href") or link.text or "", page) for link in links)), "")


def _entry(item: Fields, page: Page) -> _Entry:
    guid = item.raw("guid", "id")
    is_permalink = guid.startswith("http") and all(tag.get("isPermaLink") != "false" for tag in item.all("guid"))
    link = _link(item, page, "alternate") or (guid if is_permalink else "")
    clips = _attached_clips(item, page)
    if is_video_file(link):
        clips, link = clips or [Clip(Prominence.DECLARED, [copy_at(link, tr("the entry's link"))])], ""
    text = Page.of_markup(link or page.url, item.raw("encoded", "content", "description", "summary"))
    in_text = clips_in_markup(text)
    players = tuple(filter(None, (_url(tag, _address(tag), page) for tag in item.all("player"))))
    shown = Video(_facts(item), covers=tuple(_covers(item, page)) or _first_picture(text))
    return _Entry(link, guid, shown, clips if clips and len(in_text) < 2 else in_text, players)


def _attachments(item: Fields) -> list[Element]:
    links = [link for link in item.all("link") if link.get("rel") == "enclosure"]
    return [*item.all("enclosure"), *links, *(tag for tag in item.all("content") if _address(tag))]


def _address(attachment: Element) -> str:
    return (attachment.get("url") or attachment.get("href") or attachment.get("src") or "").strip()


def _is_only_sound(item: Fields) -> bool:
    kinds = {kind_of(_address(tag), tag.get("type", "")) for tag in _attachments(item)}
    return Kind.AUDIO in kinds and kinds <= {Kind.AUDIO, Kind.IMAGE} and not item.all("player")


def _attached_clips(item: Fields, page: Page) -> list[Clip]:
    """Contents outside a group are different videos, though many feeds leave the group out around copies."""
    tags = [(tag, copy) for tag in _attachments(item) if (copy := _copy(tag, page))]
    parts = [(Fields(tag), copy) for tag, copy in tags if name_of(tag) == "content" and tag.getparent() is item.element]
    titles = {part.line("title") for part, _ in parts}
    if len(parts) > 1 and (len(titles) > 1 or not look_like_copies([copy for _, copy in parts])) and all(titles):
        return [Clip(Prominence.DECLARED, [copy], _facts(part), list(_covers(part, page))) for part, copy in parts]
    tags.sort(key=lambda pair: -(whole_number(pair[0].get("fileSize") or pair[0].get("length")) or 0))
    return [Clip(Prominence.DECLARED, [copy for _, copy in tags])] if tags else []


def _copy(tag: Element, page: Page) -> Copy | None:
    url, stated_type = _url(tag, _address(tag), page), tag.get("type", "")
    is_said_to_be_video = tag.get("medium") == "video" and stated_type == "" and "embed" not in url
    is_video = is_media_url(url, stated_type) or (is_said_to_be_video and kind_of(url) is Kind.UNKNOWN)
    if not (url and is_video) or tag.get("expression") in ("sample", "nonstop") or tag.get("height") == "0":
        return None
    return copy_at(url, tr("the feed's enclosure"), stated_type, whole_number(tag.get("height")))


def _covers(item: Fields, page: Page) -> Iterator[Cover]:
    thumbnails = sorted(item.all("thumbnail"), key=lambda tag: -(whole_number(tag.get("width")) or 0))
    attached = ((tag, is_image_url(_address(tag), tag.get("type", ""))) for tag in _attachments(item))
    pictures = (tag for tag, is_image in attached if is_image or tag.get("medium") == "image")
    for tag in (*thumbnails, *item.all("image"), *pictures):
        if url := _url(tag, _address(tag) or tag.text or "", page):
            yield Cover(url, tr("the feed's {name_of}", name_of=name_of(tag)))


def _title(item: Fields) -> str:
    """The entry's own comes before an extension's. Where no type is stated, many feeds escape it twice."""
    for tag in sorted(item.all("title"), key=lambda tag: tag.prefix != item.element.prefix):
        text, stated = "".join(map(str, tag.itertext())), tag.get("type")
        if title := plain_text(text) if stated == "html" else one_line(text if stated else html.unescape(text)):
            return title
    return ""


def _facts(item: Fields) -> Facts:
    durations = (item.raw("duration"), *(tag.get("duration") for tag in item.all("content")))
    tags = [one_line(tag.get("term") or tag.text or "") for tag in item.all("category")]
    tags += map(str.strip, item.line("keywords").split(","))
    return Facts(
        title=_title(item),
        author=item.line("creator", "name", "author", "credit"),
        tags=tuple(dict.fromkeys(filter(None, tags))),
        description=plain_text(item.raw("description", "summary")),
        duration_seconds=next(filter(None, map(parse_duration, durations)), None),
        published_at=parse_date(item.raw("pubDate", "published", "date", "updated")),
        evidence={"title": tr("the feed")},
    )


def _read_json_feed(feed: dict[str, Any], page: Page) -> Entries:
    items = _records(feed.get("items"))
    candidates = _candidates([_json_entry(item, page) for item in items], _json_link(feed, "home_page_url", page))
    return Entries(candidates, len(items), next_url=_json_link(feed, "next_url", page))


def _records(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _json_link(record: dict[str, Any], name: str, page: Page) -> str:
    return join(page.url, link) if isinstance(link := record.get(name), str) else ""


def _json_entry(item: dict[str, Any], page: Page) -> _Entry:
    link = _json_link(item, "url", page) or _json_link(item, "external_url", page)
    attached = sorted(_records(item.get("attachments")), key=lambda f: -(whole_number(f.get("size_in_bytes")) or 0))
    typed = ((file, _json_link(file, "url", page), str(file.get("mime_type", ""))) for file in attached)
    files = [
        (file, copy_at(url, tr("the feed's attachment"), kind)) for file, url, kind in typed if is_media_url(url, kind)
    ]
    fields = {
        **item,
        "author": item.get("authors") or item.get("author"),
        "description": item.get("summary") or item.get("content_text"),
        "duration": files[0][0].get("duration_in_seconds") if files else None,
        "date": item.get("date_published"),
    }
    pictures = ((_json_link(item, name, page), name) for name in ("image", "banner_image"))
    shown = Video(facts_in(fields, tr("the feed")), covers=tuple(Cover(url, name) for url, name in pictures if url))
    by_title: dict[str, Clip] = {}  # attachments with one title are forms of one thing
    for file, copy in (pair for pair in files if pair[1].url):
        facts = facts_in({"title": file.get("title")}, tr("the feed"))
        by_title.setdefault(facts.title, Clip(Prominence.DECLARED, facts=facts)).copies.append(copy)
    clips = list(by_title.values()) or clips_in_markup(Page.of_markup(link or page.url, str(item.get("content_html"))))
    return _Entry(link, str(guid).strip() if type(guid := item.get("id")) in (str, int) else "", shown, clips)
