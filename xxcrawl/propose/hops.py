"""The further addresses at which a page's video may be: any that the page names, the likeliest first."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from typing import Any
from urllib.parse import quote

from lxml.html import HtmlElement

from xxcrawl import hints, software
from xxcrawl.hints import Doubt
from xxcrawl.language import tr
from xxcrawl.parse.address import parameters_of
from xxcrawl.parse.elements import select, selector_for, text_of
from xxcrawl.parse.filekinds import VIDEO_EXTENSIONS, Kind, extension, kind_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import Leaf, data_of, leaves
from xxcrawl.parse.words import doubt_in, words_in
from xxcrawl.plan.expression import Rule, run, then
from xxcrawl.propose.holders import holders_on
from xxcrawl.propose.identity import Identity
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.read.clips import FRAME_TAGS, meta_name
from xxcrawl.read.copies import grade_of, pixels
from xxcrawl.read.links import answers_an_age_check, is_act, is_act_label, is_address, link_of, request_url
from xxcrawl.read.pagelinks import label_of
from xxcrawl.read.playlinks import MAX_MIRRORS, has_key, own_key, play_links
from xxcrawl.read.shapes import shape_of
from xxcrawl.urls import posted_form

MAX_LINKS = 3000
MAX_LEAVES = 5000  # of one script or reply
_STUB_LINKS = 5  # a page with more is no mere redirect
_REFRESH = r"""(?i)^\s*[0-9.]{1,4}\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)"""
_OPEN_COUNTER = re.compile(rf"(?i)[?&]({'|'.join((*hints.PAGE_KEYS[:-1], *hints.OFFSET_KEYS))})=$")
_SIZE = re.compile(r"\b([0-9]{3,4})[pP]\b")
_NAMES_A_FILE = re.compile(rf"\.(?i:{'|'.join(VIDEO_EXTENSIONS)})$")
_HIDDEN = re.compile(r"display: ?none|visibility: ?hidden|(?<!-)(?:width|height): ?[01]px")
_FRAME_ATTRIBUTES = ("data-src", "data-lazy-src", "data-litespeed-src", "src")
_NO_HOPS = frozenset(("a", "img", "link", "form", "style", "source", "track", "use", "html", "base", "option"))
_SCRIPT_HEADERS = {"X-Requested-With": "XMLHttpRequest"}
_DATA_WORDS = hints.VIDEO | hints.word_set("source sources media playlist clip clips streams")


class Promise(IntEnum):
    LINK = 0  # any other link: its page must also name the video
    ADDRESS = 1  # any other address: it must differ between siblings
    OWN = 2  # it repeats the page's key
    POSSIBLE = 3
    LIKELY = 4
    DECLARED = 5
    PLAY_LINK = 6
    PLAYER = 7
    REDIRECT = 8


@dataclass(frozen=True)
class HopProposal:
    urls: tuple[str, ...]  # mirrors of each other
    link: Rule
    evidence: str
    promise: Promise
    is_data: bool = False  # a script would ask for it, so the player stays in the page that names it
    is_value: bool = False  # it stands in data, where it may as well be a file
    is_posted: bool = False  # by the script that names it
    is_frame: bool = False
    height: int = 0  # of the copy that its label promises

    @property
    def url(self) -> str:
        return self.urls[0]

    @property
    def mark(self) -> tuple[str, ...]:
        """Equal on the pages that share it. A value's place counts, since a neighbour's list may name it too."""
        return ("value", repr(self.link), self.url) if self.is_value else ("hop", self.url)

    @property
    def rules(self) -> dict[str, Any]:
        """As a hop of a profile."""
        return {"link": self.link, **({"headers": _SCRIPT_HEADERS} if self.is_data else {})}

    @property
    def as_post(self) -> dict[str, Any]:
        return {"link": self.link, "method": "POST", "headers": {**_SCRIPT_HEADERS, "Origin": "{origin}"}}


def propose_hops(page: Page, identity: Identity, listing_url: str = "") -> list[HopProposal]:
    found = [*_by_software(page), *(_in_reply(page) if page.data is not None else _Markup(page, identity).hops())]
    distinct: dict[str, HopProposal] = {}
    for hop in sorted(found, key=lambda hop: -hop.promise):
        takes_any = hop.is_data or hop.promise is Promise.REDIRECT
        is_readable = kind_of(hop.url) in (Kind.PAGE, Kind.UNKNOWN) or (takes_any and extension(hop.url) != "css")
        is_other = hop.url.partition("#")[0] not in ("", page.url) or posted_form(hop.url)
        if is_readable and is_other and extension(hop.url) != "swf" and not is_act(hop.url, listing_url=listing_url):
            distinct.setdefault(hop.url.partition("//")[2].partition("#")[0], hop)
    return list(distinct.values())


def _by_software(page: Page) -> Iterator[HopProposal]:
    for name, route_of in software.ROUTES.items():
        for hop in (route_of(page) or {}).get("hops", ()):
            if urls := tuple(map(page.join, run(hop["link"], page, page))):
                yield HopProposal(urls, hop["link"], tr("{name}'s API", name=name), Promise.REDIRECT, is_data=True)


def _in_reply(page: Page) -> Iterator[HopProposal]:
    for leaf in leaves(page.data, MAX_LEAVES):
        if hop := _named(leaf, {}, (), page, waits_for=set()):
            yield hop


def _named(leaf: Leaf, holder: Rule, context: tuple[str, ...], page: Page, waits_for: set[str]) -> HopProposal | None:
    """The hop to an address in data. `waits_for` has the tags that stand empty on the page, for a script to fill."""
    link = leaf.value
    if not is_address(link) or kind_of(link) not in (Kind.PAGE, Kind.UNKNOWN, Kind.OTHER):
        return None
    step: list[Rule] = [{"at": ".".join(leaf.path)}]
    if counter := _OPEN_COUNTER.search(link):  # a script adds the page's number
        first = "0" if counter[1].lower() in hints.OFFSET_KEYS else "1"
        link, step = link + first, [*step, {"template": "{value}" + first}]
    elif link.endswith("="):  # or it adds a value from the page's own address
        asked = parameters_of(page.url)
        name = next((name for name in asked if link.endswith((f"?{name}=", f"&{name}=")) or len(asked) == 1), "")
        if not name:
            return None
        holder, step = {}, [{"template": "{url}"}, {"query": name}, {"template": link + "{value:quote}"}]
        link += quote(asked[name], safe="", errors="replace")
    if leaf.path[-1:] == ("url",) and (with_query := request_url(leaf.record)):
        link, step = with_query, [{"at": ".".join(leaf.path[:-1])}, "request"]
    url, rule = page.join(link), then(holder, *step) if holder else then(*step)
    names = (*context, *words_in(" ".join(leaf.path[-3:])))
    address = words_in(url.partition("//")[2].partition("/")[2])
    where = ".".join(leaf.path[-2:])[-40:]
    is_asked_for = not hints.REQUESTS.isdisjoint(names[-3:])
    is_setting = not hints.SETTINGS.isdisjoint(names[-1:]) and not hints.VIDEO.isdisjoint(names)
    is_framed = not {"embed", "iframe"}.isdisjoint(names) and bool({"url", "src", "embed", "iframe"} & {*names[-1:]})
    promise, is_data = Promise.OWN if has_key(url, own_key(page.url)) else Promise.ADDRESS, True
    if doubt_in(" ".join(leaf.path)) or hints.WIDGET_ADDRESS.search(url[:300]) or extension(url) == "js":
        promise = min(promise, Promise.OWN)
    elif not _DATA_WORDS.isdisjoint(names + address) and (
        is_asked_for or is_setting or hints.DATA_ADDRESS.search(link)
    ):
        promise = Promise.LIKELY
    elif is_framed:
        promise, is_data = Promise.LIKELY, False
    elif is_asked_for and "video" in waits_for:
        promise = Promise.POSSIBLE
    elif (
        (hints.PAGE_ADDRESS.search(url) and "/watch" not in url)
        or "/e/" in url
        or ("iframe" in waits_for and names[-1:] == ("src",))
    ):
        promise, is_data = Promise.POSSIBLE, False
    methods = (*leaf.path[-2:], *(leaf.record.get(key) for key in ("type", "method")))
    is_posted = promise >= Promise.POSSIBLE and any(str(method).lower() == "post" for method in methods)
    evidence = tr("an address in {where}", where=where)
    return HopProposal((url,), rule, evidence, promise, is_data, is_value=True, is_posted=is_posted) if url else None


class _Markup:
    def __init__(self, page: Page, identity: Identity) -> None:
        self._page = page
        self._identity = identity
        self._key = own_key(page.url)
        self._around = Surroundings(page.tree)
        self._anchors = list(islice(page.tree.iter("a"), MAX_LINKS))

    def hops(self) -> Iterator[HopProposal]:
        for source in (
            self._redirects,
            self._frames,
            self._play_links,
            self._links,
            self._play_buttons,
            self._mirrors,
            self._addresses,
            self._files_of_the_head,
        ):
            yield from source()

    def _hop(self, rule: Rule, evidence: str, promise: Promise, is_data: bool = False) -> Iterator[HopProposal]:
        if urls := tuple(filter(None, map(self._page.join_href, run(rule, self._page, self._page)))):
            yield HopProposal(urls[:MAX_MIRRORS], rule, evidence, promise, is_data)

    def _redirects(self) -> Iterator[HopProposal]:
        refresh = "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh'][not(ancestor::noscript)]/@content"
        yield from self._hop(
            {"xpath": refresh, "then": {"regex": _REFRESH}}, tr("meta refresh"), Promise.REDIRECT, False
        )

    def _frames(self) -> Iterator[HopProposal]:
        for frame in islice(self._page.tree.iter(*FRAME_TAGS), 50):
            name = next((name for name in _FRAME_ATTRIBUTES if self._page.join(frame.get(name, ""))), "")
            if url := self._page.join_href(frame.get(name, "")) if name else "":
                promise = self._promise_of_frame(frame, url)
                yield HopProposal((url,), self._rule_for(frame, name), tr("a frame"), promise, is_frame=True)

    def _promise_of_frame(self, frame: HtmlElement, url: str) -> Promise:
        sides = frame.get("width", ""), frame.get("height", "")
        may_fill_screen = "allowfullscreen" in frame.attrib or "fullscreen" in frame.get("allow", "")
        is_tiny = any(side.isdecimal() and len(side) <= 2 for side in sides)
        is_unfit = _HIDDEN.search(frame.get("style", "")[:1000]) or tuple(map(pixels, sides)) in hints.ADVERT_SIZES
        is_suspect = hints.WIDGET_ADDRESS.search(url[:300]) or self._around.doubt_about(frame, is_player=True)
        is_trailer = doubt_in(url[-200:]) is Doubt.PREVIEW and not self._identity.is_about("trailer")
        if is_tiny or is_suspect or is_trailer or (is_unfit and not may_fill_screen):
            return Promise.ADDRESS
        boxes = (frame, *islice(frame.iterancestors(), 1))
        names = words_in(" ".join(box.get(name, "") for box in boxes for name in ("id", "class", "name")))
        signs = 2 * may_fill_screen + (not hints.VIDEO.isdisjoint(names)) + bool(hints.PLAYER_ADDRESS.search(url[:300]))
        return Promise.PLAYER if signs > 1 else Promise.LIKELY if signs else Promise.POSSIBLE

    def _rule_for(self, element: HtmlElement, attribute: str) -> Rule:
        selector = selector_for(element)
        rule: Rule = {"css": selector, "attr": attribute} if attribute else {"css": selector, "then": "link"}
        alike = [other for other in select(self._page.tree, selector) if not attribute or attribute in other.attrib]
        return then(rule, {"nth": alike.index(element) + 1}) if alike[1:] and element in alike else rule

    def _play_links(self) -> Iterator[HopProposal]:
        if play_links(self._anchors, self._page):
            yield from self._hop({"css": "a", "then": "play_links"}, tr("a play link"), Promise.PLAY_LINK)

    def _play_buttons(self) -> Iterator[HopProposal]:
        for button in islice(self._page.tree.iterfind(".//form//*"), MAX_LINKS):
            is_play = button.tag in ("button", "input") and hints.PLAY_LABEL.fullmatch(label_of(button))
            if is_play and not answers_an_age_check(button):
                yield from self._hop(self._rule_for(button, ""), tr("a play button"), Promise.LIKELY)

    def _mirrors(self) -> Iterator[HopProposal]:
        """A box whose options each hold a frame."""
        for box in islice(self._page.tree.iter("select"), 10):
            values = (leaf for option in box.findall("option")[:3] for leaf in leaves(option.get("value"), 100))
            for path in islice((leaf.path for leaf in values if leaf.path[-2:] == ("iframe", "src")), 1):
                rule = {"css": f"{selector_for(box)} > option", "then": {"at": ".".join(("value", *path))}}
                yield from self._hop(rule, tr("a frame"), Promise.LIKELY)

    def _links(self) -> Iterator[HopProposal]:
        """Links to pages unlike this one. Of many that look alike, such as a menu's, only those with the page's key."""
        alike: dict[str, list[tuple[HtmlElement, str, str]]] = {}
        for anchor in self._anchors:
            url, label = link_of(anchor, self._page).partition("#")[0], text_of(anchor, 40)
            if (
                url
                and url != self._page.url
                and (size := _SIZE.search(label))
                and has_key(url, self._key)
                and not is_act(url, label)
            ):
                rule = {"xpath": f'//a[contains(., "{size[0]}")]', "attr": "href"}
                yield HopProposal((url,), rule, tr("a link to another size"), Promise.LIKELY, height=int(size[1]))
            if url and url != self._page.url and not is_act(url, label) and not self._identity.is_sibling(url):
                if named := _NAMES_A_FILE.search(text_of(anchor, 200)):  # as a forum's attachment does
                    rule = {"xpath": f'//a[contains(., "{named[0]}")]', "attr": "href"}
                    yield HopProposal((url,), rule, tr("a download link"), Promise.POSSIBLE)
                alike.setdefault(selector_for(anchor), []).append((anchor, url, label))
        buttons = [url for links in alike.values() for _, url, label in links if hints.PLAY_LABEL.fullmatch(label)]
        for links in alike.values():
            best_quality = max(grade_of(label) or 0 for _, _, label in links)
            peers = Counter(shape_of(url).pattern for url in {url for _, url, _ in links})
            for anchor, url, label in links:
                promise = Promise.OWN if has_key(url, self._key) else Promise.LINK
                is_file = (grade_of(label) or 0) == best_quality and (best_quality or "mp4" in label.lower())
                if is_download := bool(is_file and hints.DOWNLOAD.search(f"{label} {url[:200]}")):
                    promise = Promise.LIKELY
                elif buttons == [url] and any(map(str.isdigit, url.partition("//")[2].partition("/")[2])):
                    promise = Promise.DECLARED
                if promise <= Promise.OWN and len(links) <= 12 and answers_an_age_check(anchor):
                    continue
                if promise or (len(links) <= 12 and peers[shape_of(url).pattern] < 2):  # peers are an album's
                    rule = self._rule_for(anchor, "href" if anchor.get("href", "")[:1] not in "#j" else "")
                    yield HopProposal(
                        (url,), rule, tr("a download link") if is_download else tr("a link"), promise, is_download
                    )

    def _addresses(self) -> Iterator[HopProposal]:
        page, tree = self._page, self._page.tree
        declared = {
            page.join(link) for holder in holders_on(page) if not holder.clip.doubt for link in holder.clip.players
        }
        declared |= {link for route in self._routes() for clip in run(route, page, page) for link in clip.players}
        waits_for = {str(tag.tag) for tag in tree.iter("video", "iframe") if not tag.get("src")}
        elements = list(filter(_may_name_an_address, tree.iter("*")))
        clickables = Counter(selector_for(element) for element in elements if "onclick" in element.attrib)
        for element in elements:
            context = (
                () if element.tag == "script" else words_in(f"{element.get('id', '')} {element.get('class', '')[:60]}")
            )
            holder = {"css": selector_for(element)}
            for leaf in leaves(data_of(element, page), MAX_LEAVES):
                if not (hop := _named(leaf, holder, context, page, waits_for)) or self._identity.is_sibling(hop.url):
                    continue
                if hop.promise is Promise.ADDRESS and clickables[holder["css"]] > 1:
                    continue
                is_control = element.tag in ("a", "button") or "onclick" in element.attrib
                if is_control and (is_act_label(text_of(element, 40)) or answers_an_age_check(element)):
                    break
                if hop.url in declared or meta_name(element) == "twitter:player":
                    yield HopProposal(hop.urls, hop.link, tr("a declared player"), Promise.DECLARED)
                elif "location" in words_in(" ".join(leaf.path)) and element.tag == "script":
                    if len(self._anchors) <= _STUB_LINKS:  # a full page redirects too, to its mobile twin or its login
                        yield HopProposal(hop.urls, hop.link, tr("a script's redirect"), Promise.REDIRECT)
                elif element.tag not in FRAME_TAGS or leaf.path[0] not in _FRAME_ATTRIBUTES or leaf.path[1:]:
                    yield hop

    def _routes(self) -> list[Rule]:
        return [route["media"] for known in software.ROUTES.values() if "media" in (route := known(self._page) or {})]

    def _files_of_the_head(self) -> Iterator[HopProposal]:
        """oEmbed, other forms of the page, and a script that may be written for this video."""
        yield from self._hop({"css": 'link[type$="oembed"]', "attr": "href"}, "oEmbed", Promise.POSSIBLE, True)
        for tag in islice(self._page.tree.iter("script", "link"), 100):
            name = "src" if tag.tag == "script" else "href"
            if (url := self._page.join(tag.get(name, ""))) and tag.get("rel") not in ("stylesheet", "canonical"):
                promise = Promise.ADDRESS
                if has_key(url, self._key):
                    promise = Promise.POSSIBLE if tag.tag == "script" and len(self._key) > 2 else Promise.OWN
                if not self._identity.is_sibling(url):
                    yield HopProposal(
                        (url,), self._rule_for(tag, name), tr("a <{tag}>", tag=tag.tag), promise, is_data=True
                    )


def _may_name_an_address(element: HtmlElement) -> bool:
    if element.tag == "script":
        return bool(element.text)
    if element.tag in _NO_HOPS:
        return element.tag == "a" and any(name.startswith(("data-", "on")) for name in element.attrib)
    text = (element.text or "").strip()
    values = (value for name, value in element.items() if name not in ("class", "id", "style"))
    return any(len(value) > 3 for value in values) or (len(text) > 3 and " " not in text) or text.startswith("{")
