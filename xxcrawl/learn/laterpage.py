"""A listing's later page is read by the rules of the page before. Rows that they miss get rules of their own."""

from __future__ import annotations

from dataclasses import replace

from xxcrawl.hints import Region
from xxcrawl.learn.discovery import Chosen, Discovery
from xxcrawl.learn.leads import Place
from xxcrawl.parse.filekinds import path_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.model import Plan
from xxcrawl.plan.rows import pattern_of
from xxcrawl.propose.groups import Group
from xxcrawl.propose.kinds import Form
from xxcrawl.propose.listing import Listing
from xxcrawl.read.links import links_on
from xxcrawl.read.shapes import blurred
from xxcrawl.read.video import Candidate


def read_later_page(page: Page, place: Place, before: Discovery, first_url: str, plan: Plan) -> Discovery:
    listing = Listing(page, continued=True, first_url=first_url, stated=plan.row_fields)
    chosen = Chosen(
        [group.on(page) for group in before.chosen.videos], [group.on(page) for group in before.chosen.albums]
    )
    found = Discovery(place, listing, chosen)
    for group, model in zip(chosen.videos, before.chosen.videos, strict=True):
        if len(group.candidates) > len(model.candidates) and not (plan.groups or model.region or page.is_data):
            _leave_out_shelves(group, listing)
    here, earlier = ([row for group in it.groups for row in group.candidates] for it in (found, before))
    needs_titles = any(row.video.facts.has_whole_title for row in earlier)
    has_titles = all(row.video.facts.title or row.video.media or listing.format or not needs_titles for row in here)
    if (len(here) >= len(earlier) > 0 and has_titles) or (plan.groups and not plan.relearns):
        return found
    known = {row.source_id for row in here if row.video.facts.title or not needs_titles}
    for kept, models in (chosen.videos, before.chosen.videos), (chosen.albums, before.chosen.albums):
        for group in (group for group in listing.all_groups if _is_like(group, models)):
            new = [row for row in group.candidates if row.source_id not in known]
            if new and not _links_to_all(before.listing.page, new):
                kept.append(group)
    return found


def _leave_out_shelves(group: Group, listing: Listing) -> None:
    """A last page may be filled up with other videos, in the listing's own markup."""
    alike = [other for other in listing.all_groups if other.pattern == group.pattern]
    links = {
        it.region: {row.detail_url for other in alike if other.region is it.region for row in other.candidates}
        for it in alike
    }
    own = links.pop(Region.CONTENT, set())
    shelved = set().union(*links.values()) - own if own else set()
    group.entries = replace(
        group.entries, candidates=tuple(it for it in group.candidates if it.detail_url not in shelved)
    )


def _is_like(group: Group, models: list[Group]) -> bool:
    """A first page may be markup, and the later ones data."""
    rows = group.candidates[:1] if group.page.is_data and not group.is_spare else ()
    patterns = {group.pattern, *(pattern_of(row, group.page.url) for row in rows)}
    in_folders = {blurred(pattern) for pattern in patterns if pattern.count("/") > 1}  # at the root, a word is a menu's
    has_their_links = any(model.pattern in patterns or blurred(model.pattern) in in_folders for model in models)
    return (
        (has_their_links or (group.page.is_data and any(_are_read_alike(group, model) for model in models)))
        and group.region in (Region.CONTENT, *(model.region for model in models))
        and (group.size == 1 or not group.is_spare or any(model.is_spare for model in models))
        and (group.looks_like_cards or not any(model.looks_like_cards for model in models))
    )


def _are_read_alike(group: Group, model: Group) -> bool:
    """Cards in a reply may have the first page's markup, and links that start with another category."""
    fields = ("link", "title")
    have_one_rule = (
        name in model.rows.rules and group.rows.rules.get(name) == model.rows.rules[name] for name in fields
    )
    return group.kind.form is not Form.ROWS and all(have_one_rule)  # in data, people have a link and a title too


def _links_to_all(page: Page, candidates: list[Candidate]) -> bool:
    """As the page before would to a sidebar's, a menu's, or a film on top of every page."""
    files = (path_of(media.url) for found in candidates if not found.detail_url for media in found.video.media[:1])
    return links_on(page) >= {found.detail_url for found in candidates} - {""} and all(
        path in page.text for path in files
    )
