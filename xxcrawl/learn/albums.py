"""Whether a card's page is a video's, or an album that lists videos of its own."""

from __future__ import annotations

from xxcrawl.hints import Region
from xxcrawl.learn.containment import read
from xxcrawl.learn.discovery import Discovery
from xxcrawl.learn.leads import Lead
from xxcrawl.learn.measures import Measures
from xxcrawl.learn.visits import Stop, Visits
from xxcrawl.parse.address import address_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.rows import Rows
from xxcrawl.propose.groups import Group
from xxcrawl.propose.listing import Listing
from xxcrawl.read.clip import Prominence
from xxcrawl.read.copies import is_quality_label
from xxcrawl.read.links import links_on
from xxcrawl.read.playlinks import episode_number
from xxcrawl.read.shapes import have_one_shape
from xxcrawl.read.video import Candidate
from xxcrawl.urls import is_within


async def holds_several_videos(stop: Stop, visits: Visits, measures: Measures) -> bool:
    """Whether the page's files have titles of their own, and are no parts of one video.

    A post with two captioned players looks like an album. Its siblings tell: they play one video, titled as the card.
    So does a video with a table of downloads, whose labels its siblings repeat.
    """
    rows, is_gallery = await read(stop.page, lambda page: _rows_with_files(page, stop.visit.lead))
    if rows is None or _has_own_video_beside(rows, stop):
        return False
    if is_gallery:
        return True
    witnesses = await visits.witnesses(stop.visit)
    has_player = any(found.clip.prominence >= Prominence.PLAYER or found.clip.paths for found in stop.reading.files)
    labels = _labels(rows, stop.page)
    others = filter(None, (_labels(rows, witness.page) for witness in witnesses))
    are_repeated = any(theirs <= labels or theirs >= labels for theirs in others)
    if are_repeated and (has_player or await measures.are_sizes(stop)):
        return False
    return not any(_plays_one_video(witness, rows) for witness in witnesses)


def _has_own_video_beside(rows: Rows, stop: Stop) -> bool:
    """Then the rows are its neighbours, as a page's state lists them with their files."""
    own = [found.clip for found in stop.reading.files if found.clip.is_titled(stop.visit.lead.title)]
    if not own:
        return False
    listed = {media.url for found in rows.read(stop.page).candidates for media in found.video.media}
    return any(listed.isdisjoint(copy.url for copy in clip.copies) for clip in own)


def _labels(rows: Rows, page: Page) -> set[str]:
    return {"".join(filter(str.isalpha, found.video.facts.title)) for found in rows.read(page).candidates}


def _rows_with_files(page: Page, lead: Lead) -> tuple[Rows | None, bool]:
    """The rule for such files, and whether they are a folder's or each have a picture too."""
    listing = Listing(page, continued=True)
    if listing.format:
        return listing.all_groups[0].rows, True
    for group in listing.groups:
        playing = [found for found in group.candidates if found.video.media and not found.is_episode]
        titles = {found.video.facts.title for found in playing if _has_own_title(found, lead, by_name=not group.table)}
        is_playlist = bool(group.table and "playlist" in group.table.path[-1:] and group.table.holder)
        if len(titles) > 1 and not is_playlist and not _are_siblings(group, lead):
            return group.rows, all(found.video.covers for found in playing) and "video" not in str(
                group.rows.rules["media"]
            )
    return None, False


def _has_own_title(found: Candidate, lead: Lead, by_name: bool) -> bool:
    facts = found.video.facts
    label = facts.title.removeprefix(lead.title).strip(" -:")
    is_named = facts.has_whole_title or (by_name and bool(found.video.covers))
    return is_named and bool(label) and episode_number(label) is None and not is_quality_label(label)


def _plays_one_video(witness: Stop, rows: Rows) -> bool:
    files = [found for found in witness.reading.files if not found.doubt]
    lead = witness.visit.lead
    return len(files) == 1 and not any(
        _has_own_title(found, lead, True) for found in rows.read(witness.page).candidates
    )


def _are_siblings(group: Group, lead: Lead) -> bool:
    links = [found.detail_url for found in group.candidates[:3] if found.detail_url]
    own = lead.candidate.detail_url
    return bool(links) and all(have_one_shape(url, own) and is_within(url, own) for url in links)


async def lists_its_own_kind(stop: Stop, visits: Visits) -> bool:
    """Whether a page with no file has cards like those of the siblings that play a video, whose pages have none."""
    lead = stop.visit.lead

    def grids(page: Page) -> list[Group]:
        groups = Listing(page, continued=True).groups
        return [it for it in groups if it.looks_like_cards and it.region is Region.CONTENT and not it.is_spare]

    def may_play(witness: Stop) -> bool:
        return bool(witness.reading.main) or any(hop.promise for hop in witness.reading.hops)

    if not (groups := await read(stop.page, grids)):
        return False
    playing = await visits.like_witnesses(stop.visit, (), may_play)
    cards = (lead, *(witness.visit.lead for witness in playing))
    own = [it for it in groups if it.kind == lead.kind or (it.size > 1 and any(_are_siblings(it, c) for c in cards))]
    return bool(playing and own) and not any(it.rows.read(other.page).candidates for it in own for other in playing)


async def lists_cards(stop: Stop, visits: Visits) -> bool:
    """Whether a page with no file has cards that are neither its siblings nor on its siblings' pages too."""
    lead = stop.visit.lead

    def own_cards(page: Page) -> list[str]:
        listing = Listing(page, continued=True)
        groups = (
            g
            for g in listing.groups
            if g.looks_like_cards and g.region is Region.CONTENT and not _are_siblings(g, lead)
        )
        cards = (
            found
            for group in groups
            if not group.is_spare
            for found in group.candidates
            if _has_own_title(found, lead, True) or address_of(found.detail_url).is_beneath(address_of(page.url))
        )
        return [*listing.albums, *(found.detail_url for found in cards)]

    if not (links := await read(stop.page, own_cards)):
        return False
    is_a_list = len(links) > 1
    for witness in await visits.witnesses(stop.visit):
        if await read(witness.page, lambda page: links_on(page).issuperset(links)):
            return False
        is_a_list = is_a_list or len(await read(witness.page, own_cards)) > 1  # an album may hold just one
    return is_a_list


def is_a_videos_page(album: Discovery) -> bool:
    """Whether the page of a card among albums has nothing but one player, with no title of its own."""
    rows = [found for group in album.groups for found in group.candidates]
    if len(rows) != 1 or rows[0].detail_url or album.listing.format:
        return False
    reading, facts = album.listing.reading, rows[0].video.facts
    is_untitled = not facts.has_whole_title or facts.title in reading.account.headings[:1]
    return is_untitled and reading.main is not None and reading.main.clip.prominence >= Prominence.PLAYER
