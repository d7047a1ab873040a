"""A video's own page, as a listing of one."""

from __future__ import annotations

from xxcrawl.extract.model import Reading
from xxcrawl.extract.page import Page
from xxcrawl.listing.ids import episode_id, id_for_link
from xxcrawl.listing.model import Candidate, Group, Listing

KIND = "video page"


def single_video(page: Page, reading: Reading, source_id: str = "") -> Listing:
    candidate = Candidate(source_id or id_for_link(page.url), page.url, reading.video)
    return Listing(KIND, (Group(KIND, (candidate,), id_rule="the page's own link"),))


def later_episodes(first: Candidate, reading: Reading) -> list[Candidate]:
    return [
        Candidate(episode_id(first.source_id, episode.key), episode.url or first.detail_url, episode.video)
        for episode in reading.episodes
    ]
