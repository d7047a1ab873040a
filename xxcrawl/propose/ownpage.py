"""A video's own page, as a listing of one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from xxcrawl.hints import Target
from xxcrawl.parse.address import address_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import then
from xxcrawl.plan.rows import WHOLE_PAGE
from xxcrawl.propose.groups import Group
from xxcrawl.propose.video import Reading
from xxcrawl.read.clip import Prominence
from xxcrawl.read.ids import key_field_of
from xxcrawl.read.pagelinks import page_number
from xxcrawl.read.shapes import is_front_page, shape_of


def own_page_rules(
    page: Page, read: Callable[[], Reading], groups: list[Group], is_paged: bool
) -> dict[str, Any] | None:
    """The rules for the page as its own one row, if `groups` only hold its related videos or its copies."""
    rules: dict[str, Any] = {"format": WHOLE_PAGE, "link": "{url}"}
    if page.data is not None:
        if any(group.promise > 1 and not group.is_spare for group in groups) or not read().main:
            return None
        key = key_field_of(page.data) if isinstance(page.data, dict) else ""
        return {**rules, "id": {"at": key, "then": "id"}} if key else rules
    is_listing = is_front_page(page.url) or page_number(address_of(page.url)) is not None
    is_a_list = any(group.size > (1 if group.is_sure else 2) for group in groups if not group.is_spare)
    names_a_listing = is_listing or shape_of(page.url).target not in (Target.VIDEO, Target.UNKNOWN)
    if (is_a_list and names_a_listing) or not _is_own_page(page, read(), groups, is_paged):
        return None
    if not is_listing:
        return rules
    # A front page's only video must keep its id when a second one joins it.
    return {**rules, "id": then(main.rule, "id")} if (main := read().main) else None


def stated_type(page: Page) -> str:
    return next(map(str, page.tree.xpath("//meta[@property='og:type']/@content")), "")


def _is_own_page(page: Page, reading: Reading, groups: list[Group], is_paged: bool) -> bool:
    shape, main, hops = shape_of(page.url), reading.main, reading.likely_hops
    is_like_its_links = any(group.pattern == shape.pattern for group in groups)
    best = next((group for group in groups if group.looks_like_cards or not group.is_spare), None)
    size = best.size if best and (best.is_sure or best.looks_like_cards) else 0
    is_paged = is_paged and size > 2
    if shape.target is Target.VIDEO and shape.has_key:
        return bool(main) or (not is_paged and (bool(hops) or is_like_its_links or not size))
    kind = stated_type(page)
    if is_paged or not (main or hops):
        return not is_paged and is_like_its_links and kind in ("video.other", "video.movie", "video.episode")
    is_said_to_be = kind.startswith("video") or (kind == "article" and (size <= 6 or is_like_its_links))
    declared = [found for found in reading.files if found.clip.prominence is Prominence.DECLARED and not found.doubt]
    if shape.has_key and main and declared == [main] and main.is_this_page:
        return True
    albums = (album.detail_url for group in groups if group.holds_albums for album in group.candidates)
    if not is_said_to_be and any(address_of(url).is_beneath(address_of(page.url)) for url in albums):
        return False
    if best and (playing := [found for found in best.candidates if found.video.media]):
        files = {copy.url for copy in main.clip.copies} if main else set()
        are_its_copies = all(not c.detail_url and files & {media.url for media in c.video.media} for c in playing)
        return are_its_copies or (is_said_to_be and not playing[0].detail_url)
    if main:
        return size <= 2 or is_like_its_links or is_said_to_be
    # A frame alone may be an advert's.
    return (
        not groups
        or (is_like_its_links and (shape.has_key or is_said_to_be))
        or not any(c.video.facts.has_whole_title for g in groups for c in g.candidates)
    )
