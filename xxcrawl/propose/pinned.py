"""Rules for the fields of rows that a profile or known software has named."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.parse.page import Page
from xxcrawl.parse.values import data_of
from xxcrawl.plan.rows import Rows
from xxcrawl.propose.anchors import anchors_on, is_whole_video
from xxcrawl.propose.cardrules import anchor_rules, skip_rule
from xxcrawl.propose.cards import Card, CardGroup
from xxcrawl.propose.columns import card_columns
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.propose.tablerules import fields_for


def fields_of(pinned: Rows, page: Page) -> dict[str, Any]:
    rows = pinned.select(page)
    elements = [row for row in rows if isinstance(row, HtmlElement)]
    if not elements:
        return fields_for([data for row in rows if (data := data_of(row, page)) is not None], page)
    rules = _weightiest_anchors(list(_cards_in(set(elements), page)), elements, page)
    link = pinned.rules.get("link", "{")
    return {**rules, **card_columns(elements, rules if "{" in str(link) else {**rules, "link": link}, page)}


def _cards_in(rows: set[HtmlElement], page: Page) -> Iterator[Card]:
    """Each anchor with the row that it stands in, or that a link wraps."""
    for anchor in anchors_on(page, Surroundings(page.tree), frozenset()):
        element = anchor.element
        near = chain([element], element.iterancestors(), element.iterdescendants() if element.tag == "a" else ())
        if (row := next((row for row in near if row in rows), None)) is not None:
            yield Card(anchor, row)


def _weightiest_anchors(cards: list[Card], rows: list[HtmlElement], page: Page) -> dict[str, Any]:
    """The rules for the weightiest kind of anchor in some rows, and for the files beside it."""
    kinds: dict[object, list[Card]] = {}
    for card in cards:
        anchor = card.anchor
        looks = anchor.is_pictured, anchor.is_headline, is_whole_video(anchor)
        kinds.setdefault((anchor.element.tag, looks, anchor.shape.pattern, repr(anchor.steps)), []).append(card)
    groups = sorted(
        map(CardGroup, kinds.values()), key=lambda group: -(group.weight + 4 * min(len(group) / len(rows), 1))
    )
    if not groups:
        return {}
    groups[0].inner = groups[1:]
    rules = anchor_rules(groups[0], rows, page)
    rules |= {"skip": skip} if (skip := skip_rule(groups[0])) else {}
    is_around = groups[0].cards[0].anchor.element in groups[0].cards[0].element.iterancestors()
    return {"link": "./ancestor::a/@href"} if is_around else rules
