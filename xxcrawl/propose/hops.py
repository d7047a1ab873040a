"""The further addresses at which a page's video may be: any that the page names, the likeliest first."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from lxml.html import HtmlElement

from xxcrawl import hints, software
from xxcrawl.hints import Doubt
from xxcrawl.language import tr
from xxcrawl.parse.elements import select, selector_for, text_of
from xxcrawl.parse.filekinds import VIDEO_EXTENSIONS, Kind, extension, kind_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import leaves
from xxcrawl.parse.words import doubt_in, words_in
from xxcrawl.plan.expression import Rule, run, then
from xxcrawl.propose.datahops import hops_in, hops_in_reply
from xxcrawl.propose.holders import holders_on
from xxcrawl.propose.hop import HopProposal, Promise
from xxcrawl.propose.identity import Identity
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.read.clips import FRAME_TAGS, meta_name
from xxcrawl.read.copies import grade_of, pixels
from xxcrawl.read.links import answers_an_age_check, is_act, is_act_label, link_of
from xxcrawl.read.pagelinks import label_of, target_of
from xxcrawl.read.playlinks import MAX_MIRRORS, has_key, own_key, play_links
from xxcrawl.read.shapes import shape_of
from xxcrawl.urls import posted_form

MAX_LINKS = 3000
_MOST_ATTACHED = 2  # files of one format; a page that names more is a folder
_MOST_FORMS = 100
_STUB_LINKS = 5  # a page with more is no mere redirect
_REFRESH = r"""(?i)^\s*[0-9.]{1,4}\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)"""
_SIZE = re.compile(r"\b([0-9]{3,4})[pP]\b|\b[0-9]{3,4} ?[x×] ?([0-9]{3,4})\b", re.ASCII)
_NAMES_A_FILE = re.compile(rf"\.(?i:{'|'.join(VIDEO_EXTENSIONS)})$")
_HIDDEN = re.compile(r"display: ?none|visibility: ?hidden|(?<!-)(?:width|height): ?[01]px")
_NO_HOPS = frozenset(("a", "img", "link", "form", "style", "source", "track", "use", "html", "base", "option"))


def propose_hops(page: Page, identity: Identity, listing_url: str = "") -> list[HopProposal]:
    found = [*_by_software(page), *(hops_in_reply(page) if page.data is not None else _Markup(page, identity).hops())]
    distinct: dict[str, HopProposal] = {}
    for hop in sorted(found, key=lambda hop: -hop.promise):
        takes_any = hop.is_data or hop.promise is Promise.REDIRECT
        is_readable = kind_of(hop.url) in (Kind.PAGE, Kind.UNKNOWN) or (takes_any and extension(hop.url) != "css")
        address = hop.url.partition("//")[2].partition("#")[0]
        is_twin = address == page.url.partition("//")[2] and hop.promise is not Promise.REDIRECT  # as by https
        is_other = (hop.url.partition("#")[0] not in ("", page.url) and not is_twin) or posted_form(hop.url)
        if is_readable and is_other and extension(hop.url) != "swf" and not is_act(hop.url, listing_url=listing_url):
            distinct.setdefault(address, hop)
    return list(distinct.values())


def _by_software(page: Page) -> Iterator[HopProposal]:
    for name, route_of in software.ROUTES.items():
        for hop in (route_of(page) or {}).get("hops", ()):
            if urls := tuple(map(page.join, run(hop["link"], page, page))):
                yield HopProposal(urls, hop["link"], tr("{name}'s API", name=name), Promise.REDIRECT, is_data=True)


class _Markup:
    def __init__(self, page: Page, identity: Identity) -> None:
        self._page = page
        self._identity = identity
        self._key = own_key(page.url)
        self._around = Surroundings(page.tree)
        self._anchors = list(islice(page.tree.iter("a"), MAX_LINKS))

    def hops(self) -> Iterator[HopProposal]:
        yield from chain(self._redirects(), self._frames(), self._play_links(), self._links(), self._play_buttons())
        yield from chain(self._mirrors(), self._addresses(), self._files_of_the_head())

    def _hop(self, rule: Rule, evidence: str, promise: Promise, is_data: bool = False) -> Iterator[HopProposal]:
        if urls := tuple(filter(None, map(self._page.join_href, run(rule, self._page, self._page)))):
            yield HopProposal(urls[:MAX_MIRRORS], rule, evidence, promise, is_data)

    def _redirects(self) -> Iterator[HopProposal]:
        refresh = "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh'][not(ancestor::noscript)]/@content"
        yield from self._hop({"xpath": refresh, "then": {"regex": _REFRESH}}, tr("meta refresh"), Promise.REDIRECT)

    def _frames(self) -> Iterator[HopProposal]:
        for frame in islice(self._page.tree.iter(*FRAME_TAGS), 50):
            name = next((name for name in hints.LAZY_FRAMES if self._page.join(frame.get(name, ""))), "")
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
        """A form with nothing to fill in is a link. It is posted only if its button says that it plays."""
        for form in islice(self._page.tree.iter("form"), _MOST_FORMS):
            controls = (it for it in form.iter("input", "button", "select", "textarea") if it.get("type") != "hidden")
            buttons = list(islice(controls, MAX_LINKS))
            for button in (it for it in buttons if it.tag in ("button", "input") and not answers_an_age_check(it)):
                if hints.PLAY_LABEL.fullmatch(label := label_of(button)):
                    yield from self._hop(self._rule_for(button, ""), tr("a play button"), Promise.LIKELY)
                elif len(buttons) == 1 and not is_act_label(label):
                    url = target_of(button, self._page)
                    if has_key(url, self._key) and not posted_form(url):
                        yield from self._hop(self._rule_for(button, ""), tr("a link"), Promise.OWN)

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
        attached: list[HopProposal] = []
        for anchor in self._anchors:
            url, label = link_of(anchor, self._page).partition("#")[0], text_of(anchor, 40)
            if not url or url == self._page.url or is_act(url, label):
                continue
            if (size := _SIZE.search(label)) and has_key(url, self._key):
                rule = {"xpath": f'//a[contains(., "{size[0]}")]', "attr": "href"}
                height = int(size[1] or size[2])
                yield HopProposal((url,), rule, tr("a link to another size"), Promise.LIKELY, height=height)
            is_sibling, named = self._identity.is_sibling(url), _NAMES_A_FILE.search(text_of(anchor, 200))
            if named and not (is_sibling and self._identity.is_about(named[0].lower())):  # as a forum's attachment
                rule = {"xpath": f'//a[contains(., "{named[0]}")]', "attr": "href"}
                attached.append(HopProposal((url,), rule, tr("a download link"), Promise.POSSIBLE))
            if not is_sibling:
                alike.setdefault(selector_for(anchor), []).append((anchor, url, label))
        formats = Counter(repr(hop.link) for hop in {hop.url: hop for hop in attached}.values())
        yield from attached if max(formats.values(), default=0) <= _MOST_ATTACHED else ()
        buttons = [url for links in alike.values() for _, url, label in links if hints.PLAY_LABEL.fullmatch(label)]
        for links in alike.values():
            best_quality = max(grade_of(label) or 0 for _, _, label in links)
            peers = Counter(shape_of(url).pattern for url in {url for _, url, _ in links})
            for anchor, url, label in links:
                is_in_folder = self._key.isalpha() and peers[shape_of(url).pattern] > 1  # a category's videos
                promise = Promise.OWN if has_key(url, self._key) and not is_in_folder else Promise.LINK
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
        clips = [holder.clip for holder in holders_on(page) if not holder.clip.doubt]
        clips += (clip for rule in software.media_rules(page) for clip in run(rule, page, page))
        declared = {page.join(link) for clip in clips for link in clip.players}
        waits_for = {str(tag.tag) for tag in tree.iter("video", "iframe") if not tag.get("src")}
        elements = list(filter(_may_name_an_address, tree.iter("*")))
        clickables = Counter(selector_for(element) for element in elements if "onclick" in element.attrib)
        found: list[HopProposal] = []
        for element in elements:
            for leaf, hop in hops_in(element, page, waits_for):
                is_asked_for = not hints.REQUESTS.isdisjoint(words_in(" ".join(leaf.path)))
                is_apart = has_key(hop.url, self._key) or shape_of(hop.url).pattern == "/*"
                if self._identity.is_sibling(hop.url) and not (is_asked_for and is_apart):
                    continue
                if hop.promise is Promise.ADDRESS and clickables[selector_for(element)] > 1:
                    continue
                is_control = element.tag in ("a", "button") or "onclick" in element.attrib
                if is_control and (is_act_label(text_of(element, 40)) or answers_an_age_check(element)):
                    break
                if hop.url in declared or meta_name(element) == "twitter:player":
                    yield HopProposal(hop.urls, hop.link, tr("a declared player"), Promise.DECLARED)
                elif "location" in words_in(" ".join(leaf.path)) and element.tag == "script":
                    if len(self._anchors) <= _STUB_LINKS:  # a full page redirects too, to its mobile twin or its login
                        yield HopProposal(hop.urls, hop.link, tr("a script's redirect"), Promise.REDIRECT)
                elif element.tag not in FRAME_TAGS or leaf.path[0] not in hints.LAZY_FRAMES or leaf.path[1:]:
                    found.append(hop)
        yield from _with_cards_as_links(found)

    def _files_of_the_head(self) -> Iterator[HopProposal]:
        """oEmbed, other forms of the page, and a script that may be written for this video."""
        yield from self._hop({"css": 'link[type$="oembed"]', "attr": "href"}, "oEmbed", Promise.POSSIBLE, True)
        for tag in islice(self._page.tree.iter("script", "link"), 100):
            name = "src" if tag.tag == "script" else "href"
            if (url := self._page.join(tag.get(name, ""))) and tag.get("rel") not in ("stylesheet", "canonical"):
                promise = Promise.ADDRESS
                if has_key(url, self._key):
                    is_written_for_it = tag.tag == "script" and len(self._key) > 2 and not self._key.isalpha()
                    promise = Promise.POSSIBLE if is_written_for_it else Promise.OWN
                if not self._identity.is_sibling(url):
                    yield HopProposal(
                        (url,), self._rule_for(tag, name), tr("a <{tag}>", tag=tag.tag), promise, is_data=True
                    )


def _with_cards_as_links(hops: list[HopProposal]) -> Iterator[HopProposal]:
    """Addresses in like places may be mirrors, or the cards of an album. What they lead to must then name the video."""
    places = Counter(repr(hop.link) for hop in hops if hop.promise is Promise.ADDRESS)
    for hop in hops:
        is_in_a_list = hop.promise is Promise.ADDRESS and places[repr(hop.link)] > 2
        is_in_markup = not str(hop.link.get("css", "script")).startswith("script")
        yield replace(hop, promise=Promise.LINK) if is_in_a_list and is_in_markup else hop


def _may_name_an_address(element: HtmlElement) -> bool:
    if element.tag == "script":
        return bool(element.text)
    if element.tag in _NO_HOPS:
        return element.tag == "a" and any(name.startswith(("data-", "on")) for name in element.attrib)
    text = (element.text or "").strip()
    values = (value for name, value in element.items() if name not in ("class", "id", "style"))
    return any(len(value) > 3 for value in values) or (len(text) > 3 and " " not in text) or text.startswith("{")
