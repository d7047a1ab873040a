"""The rules that read a group of cards: which elements they are, and where each keeps its link or its file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.parse.address import address_of, words_of
from xxcrawl.parse.elements import HEADINGS, named_selector, select, selector_for, simple_selector
from xxcrawl.parse.page import Page
from xxcrawl.parse.words import common_start, doubt_in
from xxcrawl.plan.expression import Rule, one_of, run, then
from xxcrawl.propose.anchors import is_whole_video
from xxcrawl.propose.cards import Card, CardGroup
from xxcrawl.propose.columns import SAMPLE_ROWS, card_columns
from xxcrawl.read.ids import id_for_link
from xxcrawl.read.links import leads_into_a_page, link_of
from xxcrawl.read.shapes import shape_of

_CLASS = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_ROUTE = re.compile(r"[A-Za-z_/?&.=-]*[/=]")  # a number that this page's links share may be their month


def card_rules(group: CardGroup, page: Page) -> dict[str, Any]:
    rules = _rows(group, page)
    rows = run(rules["rows"], page, page)
    rules |= anchor_rules(group, rows, page)
    if skip := skip_rule(group):
        rules["skip"] = skip
    if "shapes" in rules:
        rows = [row for row in rows[: 20 * SAMPLE_ROWS] if _pattern(rules["link"], row, page) in rules["shapes"]]
    return {**rules, **card_columns(rows, rules, page)}


def anchor_rules(group: CardGroup, rows: list[Any], page: Page) -> dict[str, Any]:
    if group.holds_files:
        return {"media": _media(group)}
    rules = {"link": _link(group, rows, page)}
    if icon := _icon_with_the_id(group, rows, page):
        rules["id"] = [then(link, "link_id") for link in (icon, rules["link"])]
    files = [inner for inner in group.inner if inner.holds_files]
    if whole := [inner for inner in files if inner.mostly(lambda card: is_whole_video(card.anchor))]:
        rules["media"] = one_of(list(map(_media, whole[:3])))
    elif unsure := [inner for inner in files if inner.mostly(_may_be_whole_video)]:
        rules |= {"media": _media(unsure[0]), "page_first": True}
    # Where posts with different files share a link, it leads to their maker.
    is_makers = len(group.identities) < max((len(inner.identities) for inner in files), default=0) <= len(group)
    return {"media": rules["media"]} if "media" in rules and is_makers and not group.is_about_its_link else rules


def _icon_with_the_id(group: CardGroup, rows: list[Any], page: Page) -> Rule:
    """Hosts hold a video under the id of its card's most prominent link, even where that is only an icon."""
    icons = max((group, *(inner for inner in group.inner if inner.is_an_icon)), key=lambda links: links.prominence)
    if icons is group or icons.holds_files or leads_into_a_page(icons.cards[0].anchor.url):
        return None
    rule, ids = _link(icons, rows, page), {id_for_link(card.anchor.url) for card in icons.cards}
    found = {id_for_link(page.join_href(link)) for row in rows for link in run(rule, row, page)[:1]}
    # In a card without the icon, the rule may find another link, which several cards have.
    return rule if len(ids) == len(icons) and found <= ids else None


def _may_be_whole_video(card: Card) -> bool:
    return not (card.anchor.clip and card.anchor.clip.doubt) and card.anchor.element.tag != "video"


def _media(group: CardGroup) -> Rule:
    anchor = group.cards[0].anchor
    has_controls = all("controls" in card.anchor.element.attrib for card in group.cards)
    is_beside_clip = has_controls and len(select(group.cards[0].element, "video:not([controls])")) > 0
    return then({"css": simple_selector(anchor.element) + "[controls]" * is_beside_clip}, *anchor.steps)


def _rows(group: CardGroup, page: Page) -> dict[str, Any]:
    """The most tolerant selector that takes in no other links; or else the cards' places, as a last resort."""
    cards = {card.element for card in group.cards}
    holders = list(dict.fromkeys(holder for card in group.cards if (holder := card.element.getparent()) is not None))
    own, anchor_tag = _common_selector([card.element for card in group.cards]), str(group.cards[0].anchor.element.tag)
    parts = {part for card in group.cards for part in group.parts_of(card)} if any(group.run) else cards
    tag = own.partition(".")[0]
    if any(part.tag == tag and next(part.iter(anchor_tag), None) is None for part in parts):
        own += f":has({anchor_tag})"  # a card's other paragraphs would each start a card
    patterns = sorted({card.anchor.shape.pattern for card in group.cards})
    selectors = [own] * ("." in own) + [
        f"{outer(holder)} > {own}" for holder in holders[:1] for outer in (named_selector, selector_for)
    ]
    boxes = (named_selector(box) for holder in holders[:1] for box in islice(holder.iterancestors(), 4))
    selectors += [f"{box} {own}" for box in boxes if "." in box or "#" in box]
    rules: list[Rule] = [{"css": selector} for selector in dict.fromkeys(selectors)]
    paths = (re.sub(r"/li\[\d+\]$", "/li", page.tree.getroottree().getpath(holder)) for holder in holders[:200])
    places = dict.fromkeys(f"{path}/{tag}" for path in paths)  # a later page's list may be longer
    rules.append({"xpath": " | ".join(places) or "/*"})
    chosen: dict[str, Any] = {}
    urls = {card.anchor.url for card in group.cards} - {""}
    for rule in rules:
        matches = run(rule, page, page)
        if not cards.issubset(matches):
            continue
        extras = [match for match in matches if match not in parts]
        if rule is not rules[-1] and not set(extras).isdisjoint(group.cards[0].element.iterancestors()):
            continue  # as the row of a layout's table that holds them all
        strays = [inner for extra in extras for inner in islice(extra.iter(anchor_tag), 5)]
        is_apart = all(cards.isdisjoint(extra.iterancestors()) for extra in extras)
        if is_apart and all(link_of(stray, page) in urls for stray in strays):
            strays = []  # as in a table with a row of pictures above each row of names
        is_inexact = strays and (not group.holds_files or any(run(_media(group), stray, page) for stray in strays))
        if not is_inexact:
            chosen = {"rows": rule}
            break
        shapes = {shape_of(link_of(stray, page), page.url).pattern for stray in strays}
        is_told_by_shape = not group.holds_files and shapes.isdisjoint(patterns)
        if not chosen and (is_told_by_shape or rule is rules[-1]):
            chosen = {"rows": rule, **({} if group.holds_files else {"shapes": patterns})}
    rule = (chosen := chosen or {"rows": rules[-1]})["rows"]
    return {**chosen, "rows": then(rule, {"run": list(group.run)}) if any(group.run) else next(iter(rule.values()))}


def _common_selector(elements: list[HtmlElement]) -> str:
    first, others = elements[0], [set(element.get("class", "").split()) for element in elements[1:200]]
    tag = simple_selector(first).partition(".")[0]
    shared = (name for name in first.get("class", "").split() if all(name in names for names in others))
    return next((f"{tag}.{name}" for name in shared if re.fullmatch(r"[A-Za-z_][A-Za-z_-]*", name)), tag)


def _link(group: CardGroup, rows: list[Any], page: Page) -> Rule:
    """Of the rules that give the most cards their own link, the one with the fewest tracking parameters."""
    wanted = {id_for_link(card.anchor.url) for card in group.cards}
    sample = [row for row in rows[: 20 * SAMPLE_ROWS] if _holds(row, group, wanted, page)][:SAMPLE_ROWS]

    paths = {address_of(card.anchor.url).path for card in group.cards}  # a link that votes has the video's id too

    def merit(rule: Rule) -> tuple[int, int]:
        urls = [url for row in sample for link in run(rule, row, page)[:1] if (url := page.join_href(link))]
        own = [url for url in urls if id_for_link(url) in wanted and address_of(url).path in paths]
        return len(own), -sum(url.count("&") for url in urls)

    return max(_link_rules(group), key=merit)


def _holds(row: HtmlElement, group: CardGroup, ids: set[str], page: Page) -> bool:
    links = (link_of(element, page) for element in islice(row.iter(str(group.cards[0].anchor.element.tag)), 30))
    return any(id_for_link(url) in ids for url in links if url)


def _link_rules(group: CardGroup) -> Iterator[Rule]:
    element = group.cards[0].anchor.element
    parent, own = element.getparent(), simple_selector(element)
    hrefs = [card.anchor.element.get("href", "") for card in group.cards[:200]]
    is_plain = all(href and not href.startswith(("#", "javascript:")) for href in hrefs)
    selectors = [own]
    if parent is not None and element is not group.cards[0].element:
        selectors.append(f"{simple_selector(parent)} > {own}")
    if is_plain and (route := _ROUTE.match("".join(common_start(hrefs)).split("//", 1)[-1].partition("/")[2])):
        selectors.append(f'a[href*="{route[0]}"]')
    rules = [f"{selector}::attr(href)" if is_plain else {"css": selector, "then": "link"} for selector in selectors]
    yield from rules
    for tag in dict.fromkeys((own, "a" if is_plain else own)):
        for position in range(1, 7):
            yield {"css": tag, "then": [{"nth": position}, "link"]}


def _pattern(link_rule: Rule, row: Any, page: Page) -> str:
    return next((shape_of(page.join_href(link), page.url).pattern for link in run(link_rule, row, page)), "")


def skip_rule(group: CardGroup) -> Rule:
    """Cards that have the others' markup and say that they are adverts, or photos among videos."""
    texts = (
        e.text for card in group.cards[:200] for e in group.elements_of(card) if e.tag != "a" and e.tag not in HEADINGS
    )
    badges = {text.strip() for text in texts if text and text.strip().lower() in hints.ADVERT_BADGES}
    rules: list[Rule] = [f".//*[normalize-space(text())='{badge}']" for badge in sorted(badges)]
    names = {name for card in group.cards[:200] for name in card.element.get("class", "").split()}
    rules += _paid_cards(group.cards[0].element)
    if any("video" in words_of(name) for name in names):
        photos = (name for name in sorted(names) if not hints.PHOTO_MARKS.isdisjoint(words_of(name)))
        videos = [card.element for card in group.cards[:200] if "video" in words_of(card.element.get("class", ""))]
        plain = (name for name in photos if _CLASS.fullmatch(name))
        rules += [f"{videos[0].tag!s}.{name}" for name in plain if not any(select(e, f".{name}") for e in videos)]
    return one_of(rules) if rules else None


def _paid_cards(card: HtmlElement) -> list[Rule]:
    """By a class such as `sponsored` that a few of the cards in its list have."""
    tag = str(card.tag)
    row = [*islice(card.itersiblings(tag, preceding=True), 5), card, *islice(card.itersiblings(tag), 200)]
    uses = Counter(name for other in row for name in other.get("class", "").split())
    rare = (name for name in sorted(uses) if 2 * uses[name] < len(row) and _CLASS.fullmatch(name))
    paid = (name for name in rare if not hints.ADVERT_BADGES.isdisjoint(words_of(name)) and doubt_in(name))
    return [f"{tag}.{name}" for name in paid if not name.startswith(hints.NEUTRAL_CLASS_PREFIXES)]
