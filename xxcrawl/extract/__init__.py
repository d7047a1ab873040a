"""A page in; its main video, with the evidence for it, out. Nothing here does I/O or runs a script."""

from __future__ import annotations

from lxml.html import HtmlElement

from xxcrawl.extract.contenders import contenders_among
from xxcrawl.extract.describe import described, notes_on_main_video
from xxcrawl.extract.document import Document
from xxcrawl.extract.episodes import linked_episodes, shown_episodes
from xxcrawl.extract.hops import declared_players, frames_its_own_player, hops_from, worth_a_request
from xxcrawl.extract.identity import Identity
from xxcrawl.extract.model import Reading, Video
from xxcrawl.extract.playlinks import play_links
from xxcrawl.extract.ranking import rank
from xxcrawl.extract.records import merge_facts
from xxcrawl.extract.techniques import sightings_in
from xxcrawl.extract.techniques.reply import sightings_in_record
from xxcrawl.parse.page import Page


def read_video(page: Page, expected_title: str = "") -> Reading:
    """The main video of an HTML page, a frame or a JSON reply. `expected_title` hints at which one that is."""
    document = Document(page)
    identity = Identity.of(document, expected_title)
    sightings = sightings_in(document)
    ranking = rank(sightings, identity)
    if ranking.is_weak and frames_its_own_player(document):
        ranking = ranking.overruled("the page frames a player of its own")
    notes = notes_on_main_video(sightings, identity)
    video = described(ranking.main.video if ranking.main else Video(), notes, document, identity)
    links = play_links(document)
    if video.media:
        files = {media.url for media in video.media}
        hops = worth_a_request([hop for hop in declared_players(document, notes) if hop.url not in files], document)
    else:
        hops = hops_from(document, notes, links)
    episodes = shown_episodes(ranking.later_parts) or linked_episodes(page.url, links)
    return Reading(video, hops, tuple(episodes), tuple(ranking.rivals))


def videos_in_element(element: HtmlElement, page: Page) -> list[Video]:
    """The videos that play inside `element`, such as a listing's card, without hover previews and adverts.

    Each has media.
    """
    contenders = contenders_among(sightings_in(Document(page, element)), Identity(page.url))
    return [contender.video for contender in contenders if contender.files]


def video_in_row(row: object, page: Page) -> Video:
    """What one row of a JSON listing says of its video: facts and covers, and media if it names any."""
    sightings = list(sightings_in_record(row, page))
    statements = [seen for seen in sightings if not seen.files]
    titles = [seen.facts.title for seen in statements]
    main = rank(sightings, Identity("", titles)).main
    video = main.video if main else Video()
    covers = {cover.url: cover for cover in (*(cover for seen in statements for cover in seen.covers), *video.covers)}
    surest_first = tuple(sorted(covers.values(), key=lambda cover: cover.is_guess))
    return Video(merge_facts([*(seen.facts for seen in statements), video.facts]), video.media, surest_first)
