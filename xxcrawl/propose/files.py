"""The videos that a page shows, the likeliest to be its own first."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl import hints, software
from xxcrawl.hints import Doubt
from xxcrawl.parse.elements import selector_for, text_of
from xxcrawl.parse.filekinds import Kind, file_name, is_media_url, path_of, stream_format
from xxcrawl.parse.page import Page
from xxcrawl.parse.words import doubt_in
from xxcrawl.plan.expression import Rule, run
from xxcrawl.propose.holders import Holder, holders_on
from xxcrawl.propose.identity import Identity
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.read.clip import Clip, Prominence, as_one, as_sizes
from xxcrawl.read.clips import clips_in
from xxcrawl.read.copies import Copy, file_shape, is_quality_label, look_like_copies
from xxcrawl.read.playlinks import has_key, own_key

MAX_CLIPS = 1000
# Added to a video's best prominence.
_SECOND_PLACE = 10
_NAMES_THE_PAGE = 40
_HAS_THE_TITLE = 30
_HAS_THE_KEY = 15
_IN_DOUBT = -60


@dataclass(eq=False)
class FileProposal:
    clip: Clip
    rules: list[Rule]  # of the places that show it
    score: float = 0
    doubt: Doubt | None = None
    is_ruled_out: bool = False  # whatever comparing shows: it is silent, or another page's, or says what it is
    is_this_page: bool = False  # it has the page's title, id or address

    @property
    def rule(self) -> Rule:
        return {"copies": self.rules} if self.rules[1:] else self.rules[0]

    @property
    def unsupported(self) -> str:
        """The format of a stream that the host can't download, if it has no other copy."""
        streams = (stream_format(copy.url) for copy in self.clip.copies if copy.kind is Kind.UNSUPPORTED)
        return "" if self.clip.video.media else next(streams, "")

    def counterpart_in(self, files: list[FileProposal]) -> FileProposal | None:
        """The file that another page has in the same place."""
        return next((other for other in files if self.rules[0] in other.rules), None)

    @property
    def is_in_doubt(self) -> bool:
        return bool(self.doubt) or not self.clip.prominence

    @property
    def is_anothers(self) -> bool:
        """The page shows it as another page's video."""
        return self.is_ruled_out and self.doubt is Doubt.RELATED

    @property
    def is_weak(self) -> bool:
        """No player shows it."""
        return self.clip.prominence in (Prominence.FILE_NAME, Prominence.MENTION, Prominence.DATA)


@dataclass(eq=False)
class _Shown:
    clip: Clip
    rule: Rule
    doubt: Doubt | None = None
    is_anothers: bool = False


def propose_files(page: Page, identity: Identity) -> list[FileProposal]:
    shown = _by_software(page) or [*_on_page(page, identity), *_in_own_address(page)]
    proposals = [_weighed(places, identity) for places in _same_videos(shown)]
    return sorted((found for found in proposals if found.clip.copies), key=lambda found: -found.score)


def _by_software(page: Page) -> list[_Shown]:
    rules = software.media_rules(page)
    return [_Shown(clip, rule) for rule in rules for clip in run(rule, page, page) if clip.copies]


def _in_own_address(page: Page) -> list[_Shown]:
    """As in a frame at `/player?url=…`."""
    clips = clips_in(page.url, page) if "?" in page.url else []
    return [_Shown(clip, {"template": "{url}", "then": "files"}) for clip in clips if clip.paths[0]]


def _on_page(page: Page, identity: Identity) -> list[_Shown]:
    holders = [holder for holder in holders_on(page) if holder.clip.copies][:MAX_CLIPS]
    if page.data is not None:
        return [_Shown(holder.clip, holder.rule, holder.clip.doubt) for holder in holders]
    surroundings = Surroundings(page.tree)
    elements = [holder.element for holder in holders if holder.element is not None]
    players = sum(element.tag in hints.PLAYER_TAGS for element in elements)
    in_cards = _in_other_cards(elements, identity, page)
    shown = [
        _Shown(holder.clip, holder.rule, _doubt(holder, element, surroundings, identity, players), element in in_cards)
        for holder, element in zip(holders, elements, strict=True)
    ]
    played = {copy.family for one in shown if not (one.doubt or one.is_anothers) for copy in one.clip.copies}
    for one in shown:
        if (
            one.doubt is Doubt.RELATED
            and one.clip.prominence is Prominence.LINK
            and one.clip.copies[0].family in played
        ):
            one.doubt = None  # the downloads stand in the sidebar
    menus: dict[tuple[str, Doubt | None], list[_Shown]] = defaultdict(list)
    for one in (one for one in shown if not one.is_anothers):
        if one.clip.prominence is Prominence.LINK and not one.doubt:
            menus["downloads", None].append(one)
        elif is_quality_label(one.clip.copies[0].label or "?"):
            menus[repr(one.rule), one.doubt].append(one)
    sizes = ((menu[0], clip) for menu in menus.values() for clip in as_sizes([one.clip for one in menu]))
    return shown + [replace(first, clip=clip) for first, clip in sizes]


def _doubt(
    holder: Holder, element: HtmlElement, around: Surroundings, identity: Identity, players: int
) -> Doubt | None:
    clip = holder.clip
    if element.tag == "script":
        return clip.doubt or (Doubt.ADVERT if around.doubt_about(element, True) is Doubt.ADVERT else None)
    is_full = "controls" in element.attrib or (players < 2 and "muted" not in element.attrib)
    label = text_of(element, 40) if element.tag == "a" else _heading_before(element)
    said = doubt_in(label) if len(label) <= 20 and (element.tag == "a" or " " not in label) else None
    is_alone = element.tag == "a" or players < 2
    if said in (Doubt.ADVERT, Doubt.PREVIEW) and not (is_alone and identity.is_about(label.lower().split()[-1])):
        return said
    return clip.doubt or around.doubt_about(element, is_full and clip.prominence >= Prominence.LINK)


def _heading_before(player: HtmlElement) -> str:
    boxes = (player, *islice(player.iterancestors(), 1))
    before = next((tag for box in boxes for tag in islice(box.itersiblings("*", preceding=True), 1)), None)
    return (before.text or "").strip() if before is not None and before.tag in ("h2", "h3", "h4") else ""


def _in_other_cards(elements: list[HtmlElement], identity: Identity, page: Page) -> set[HtmlElement]:
    """Those in a link to another page, or in one of several like boxes that each link to a page like this one."""

    def is_file(href: str) -> bool:
        return is_media_url(href) or bool(page.file_shapes and file_shape(page.join(href)) in page.file_shapes)

    key, linked, boxed = own_key(page.url), set(), {}
    for element in (element for element in elements if element.tag != "script"):
        around = [element, *islice(element.iterancestors(), 4)]
        hrefs = (outer.get("href", "") for outer in around if outer.tag == "a")
        pages = (href for href in hrefs if href and not href.startswith(("#", "javascript:")) and not is_file(href))
        is_button = element.tag == "a" and not len(element) and not identity.is_sibling(element.get("href", ""))
        if not is_button and any(identity.is_sibling(href) or not has_key(page.join(href), key) for href in pages):
            linked.add(element)
        for box in around[:3]:
            links = {link.get("href", "") for link in islice(box.iter("a"), 6)}
            if len(siblings := set(filter(identity.is_sibling, links))) == 1 and box.find(".//h1") is None:
                boxed[element] = selector_for(element), siblings.pop()
                break
    alike = Counter(selector for selector, _ in set(boxed.values()))
    return linked | {element for element, (selector, _) in boxed.items() if alike[selector] > 1}


def _same_videos(shown: list[_Shown]) -> list[list[_Shown]]:
    """Places that share a file, or a file's family, show one video. One in doubt joins but never bridges."""
    videos: list[list[_Shown]] = []
    video_with: dict[str, list[_Shown]] = {}
    for one in sorted(shown, key=lambda one: bool(one.doubt or one.is_anothers)):
        is_sure = not (one.doubt or one.is_anothers)
        keys = [key for copy in one.clip.copies for key in (copy.address, *[f"~{copy.family}"] * is_sure)]
        known = list({id(video_with[key]): video_with[key] for key in keys if key in video_with}.values())
        videos += [] if known else [[]]
        video = known[0] if known else videos[-1]
        video.append(one)
        for other in known[1:] if is_sure else ():
            video += other
            video_with.update({key: video for key, held in video_with.items() if held is other})
            other.clear()
        video_with.update({key: video for key in keys if key not in video_with})
    order = {one: position for position, one in enumerate(shown)}
    return sorted(filter(None, videos), key=lambda video: min(map(order.__getitem__, video)))


def _weighed(places: list[_Shown], identity: Identity) -> FileProposal:
    places.sort(key=lambda place: -place.clip.prominence)
    trusted = _trusted(places, identity)
    shown = trusted or places
    clip = as_one([place.clip for place in shown])
    clip.prominence = shown[0].clip.prominence
    clip.copies, named = _without_suspects(clip, identity)
    likeness = max(identity.title_likeness(place.clip.facts.title) for place in shown)
    is_named, has_own_key = (
        any(map(identity.is_named_by, clip.names)),
        any(identity.has_key_in(c.url) for c in clip.copies[:12]),
    )
    is_this_page = is_named or has_own_key or likeness > 0
    # A player's link may be one to share, or the page that frames it.
    names_another = (
        not (is_named or likeness == 1)
        and clip.prominence is not Prominence.PLAYER
        and any(map(identity.is_sibling, clip.names))
    )
    is_anothers = (names_another and not has_own_key) or (not trusted and any(place.is_anothers for place in places))
    doubt = (
        Doubt.RELATED if is_anothers else named or (None if trusted else next(filter(None, (p.doubt for p in places))))
    )
    rules = list({repr(place.rule): place.rule for place in shown}.values())
    kinds = {place.clip.prominence for place in shown} - {Prominence.MENTION, Prominence.FILE_NAME}
    score = clip.prominence + _SECOND_PLACE * min(max(len(kinds) - 1, 0), 2) + _IN_DOUBT * bool(doubt)
    score += (
        _NAMES_THE_PAGE * is_named
        + _HAS_THE_KEY * has_own_key
        - bool(clip.facts.title and not is_this_page and clip.prominence <= Prominence.DATA)
    )
    score += look_like_copies(clip.copies) and len({copy.address for copy in clip.copies}) > 1  # a teaser has one size
    is_misnamed = named is Doubt.ADVERT and has_own_key  # an archive of adverts has one on each page
    is_ruled_out = is_anothers or bool(named and not is_misnamed) or doubt is Doubt.LOOP
    return FileProposal(
        replace(clip, doubt=doubt), rules[:4], score + _HAS_THE_TITLE * likeness, doubt, is_ruled_out, is_this_page
    )


def _trusted(places: list[_Shown], identity: Identity) -> list[_Shown]:
    """The places that count; none if the doubts about the video stand."""

    def names_the_page(place: _Shown) -> bool:
        return any(map(identity.is_named_by, place.clip.names)) or identity.title_likeness(place.clip.facts.title) == 1

    is_listed = {place for place in places if place.doubt is Doubt.RELATED and names_the_page(place)}
    sure = [place for place in places if not (place.doubt or place.is_anothers) or place in is_listed]
    # State lists the page's video among the related ones too, but it also repeats every hover clip and advert.
    is_only_listed = all(p.doubt in (None, Doubt.RELATED) and p.clip.paths and not p.is_anothers for p in places)
    is_a_trailer = any(p.doubt is Doubt.PREVIEW and p.clip.prominence is Prominence.PLAYER for p in places)
    enough = Prominence.PLAYER if is_a_trailer else Prominence.SOCIAL_CARD
    if is_only_listed or any(p.clip.prominence >= enough or names_the_page(p) for p in sure):
        return [place for place in places if place in sure or (sure and place.doubt is Doubt.LOOP)]
    return sure if len(sure) == len(places) else []


def _without_suspects(clip: Clip, identity: Identity) -> tuple[list[Copy], Doubt | None]:
    """Its copies without those whose names speak against them; and the doubt, if that leaves none."""
    doubts = [(copy, _doubt_in_name(copy, clip, identity)) for copy in clip.copies]
    clean = [copy for copy, doubt in doubts if not doubt]
    return (clean, None) if clean else (clip.copies, doubts[0][1])


def _doubt_in_name(copy: Copy, clip: Clip, identity: Identity) -> Doubt | None:
    if copy.kind is Kind.AUDIO:
        return Doubt.AUDIO
    path = path_of(copy.url)[-300:].lower()
    for doubt, pattern in hints.DOUBT_IN_FILE_NAME.items():
        if (word := pattern.search(path)) and (len(word[0]) <= 3 or not identity.is_about(word[0])):
            is_whole_name = pattern.fullmatch(re.sub(r"[^a-z]", "", file_name(copy.url).lower().split(".")[0]))
            if doubt is not Doubt.PREVIEW or is_whole_name or clip.prominence < Prominence.PLAYER:
                return doubt
    return None
