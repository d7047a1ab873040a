"""A video's own page, as a listing of one."""

from __future__ import annotations

from xxcrawl.extract.model import Reading
from xxcrawl.listing.ids import episode_id, id_for_link
from xxcrawl.listing.model import Candidate, Group, Listing
from xxcrawl.listing.shapes import Nature, shape_of
from xxcrawl.parse.address import address_of
from xxcrawl.parse.page import Page

KIND = "video page"


def single_video(page: Page, reading: Reading, source_id: str = "") -> Listing:
    candidate = Candidate(
        source_id or id_for_link(page.url), page.url, reading.video, later_episodes=len(reading.episodes)
    )
    return Listing(KIND, (Group(KIND, (candidate,), id_rule="the page's own link"),))


def is_own_page(page: Page, reading: Reading, listing: Listing) -> bool:
    """Whether the page is one video's, so that `listing` only holds its related videos or its copies."""
    shape = shape_of(address_of(page.url))
    is_like_its_links = any(group.shape.endswith(f" {shape.pattern}") for group in listing.groups)
    best = listing.groups[0] if listing.groups else Group("", ())
    size = len(best.candidates) if best.is_sure or best.shape.startswith("cards") else 0
    is_paged = bool(listing.next_url) and not listing.next_is_guess and size > 2
    is_video_path = shape.nature is Nature.VIDEO
    if is_video_path and shape.has_key:
        has_player = bool(reading.video.media) or (bool(reading.hops) and not is_paged)
        return has_player or (not is_paged and (is_like_its_links or not listing.groups))
    og_type = _og_type(page)
    if is_paged or not (reading.video.media or reading.hops):
        return not is_paged and is_like_its_links and og_type in ("video.other", "video.movie", "video.episode")
    is_said_to_be = og_type.startswith("video") or (og_type == "article" and (size <= 6 or is_like_its_links))
    if playing := [candidate for candidate in best.candidates if candidate.video.media]:
        files = {media.url for media in reading.video.media}
        are_its_copies = all(not c.detail_url and files & {media.url for media in c.video.media} for c in playing)
        return are_its_copies or (is_said_to_be and not playing[0].detail_url)
    if reading.video.media:
        return size <= 2 or is_like_its_links or is_said_to_be or not best.is_sure
    # A frame alone may be an advert's.
    return size == 0 or (is_like_its_links and (shape.has_key or is_video_path or is_said_to_be))


def _og_type(page: Page) -> str:
    tag = page.tree.find(".//meta[@property='og:type']")
    return "" if tag is None else tag.get("content", "")


def later_episodes(first: Candidate, reading: Reading) -> list[Candidate]:
    return [
        Candidate(episode_id(first.source_id, episode.key), episode.url or first.detail_url, episode.video)
        for episode in reading.episodes
    ]
