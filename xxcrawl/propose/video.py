"""All that is proposed for one video's page, and the best of it where there is nothing to compare."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from xxcrawl.language import tr
from xxcrawl.parse.page import Page
from xxcrawl.propose.files import FileProposal, propose_files
from xxcrawl.propose.holders import holders_on
from xxcrawl.propose.hop import HopProposal, Promise
from xxcrawl.propose.hops import MAX_LINKS, propose_hops
from xxcrawl.propose.identity import Identity
from xxcrawl.read.clip import MAX_COVERS, Clip, Prominence
from xxcrawl.read.copies import look_like_copies, stem_of
from xxcrawl.read.playlinks import PlayLink, from_here_on, play_links
from xxcrawl.read.titles import Account, account_of, agreed_title, page_title
from xxcrawl.read.video import Facts, Video, merged

_MOST_PEERS = 4  # more than these are a list, however they score


@dataclass
class Reading:
    url: str
    expected_title: str
    account: Account
    files: list[FileProposal]  # likeliest first
    hops: list[HopProposal]  # likewise
    episodes: list[list[PlayLink]]  # that have pages of their own, from the one shown on
    empty_player: Video  # the title and poster of a player that a script fills

    @cached_property
    def main(self) -> FileProposal | None:
        """The page's own video by hints alone. One that can't be downloaded still wins, so no lesser one stands in."""
        sure = [found for found in self.files if not found.is_in_doubt]
        if not sure or not sure[0].is_weak or sure[0].is_this_page:
            return next(iter(sure), None)
        site = self.url.partition("//")[2].partition("/")[0]
        frames_a_player = any(hop.promise is Promise.PLAYER and site in hop.url for hop in self.hops)
        return None if frames_a_player or is_one_of_many(sure) else sure[0]

    def parts_after(self, main: FileProposal) -> list[Clip]:
        """The other players of equal standing, or the rest of a playlist."""
        series = main.clip.series if main.clip.series != "links" or main.clip.prominence <= Prominence.LINK else ""
        peers = (found.clip for found in self.files if found is not main and not found.doubt)
        return [clip for clip in peers if series and clip.series == series and not _may_be_a_copy(clip, main.clip)]

    @property
    def likely_hops(self) -> list[HopProposal]:
        """Those worth a request by hints alone."""
        wanted = (Promise.DECLARED,) if self.main else range(Promise.POSSIBLE, Promise.REDIRECT + 1)
        return [hop for hop in self.hops if hop.promise in wanted]

    @cached_property
    def video(self) -> Video:
        own = merged(self.main.clip.video, self.empty_player) if self.main else self.empty_player
        title = page_title(own.facts.title, self.account, _never)
        if agreed := agreed_title([self.expected_title], own.facts.title, self.account, _never):
            title = Facts().titled(agreed, tr("the listing's title, on the page"))
        named = (
            Facts().titled(stem_of(own.media[0].url).replace("_", " "), tr("file name"), True) if own.media else Facts()
        )
        untitled = replace(own, facts=replace(own.facts, title=""))
        whole = merged(Video(title), untitled, self.account.video, Video(named))
        return replace(whole, covers=whole.covers[:MAX_COVERS])


def read_video(page: Page, expected_title: str = "", listing_url: str = "") -> Reading:
    """For an HTML page, a frame or a reply. `expected_title` is the card's, and hints at which video is meant."""
    account = account_of(page)
    titles = [expected_title, account.social, account.bare, *account.headings[:1]]
    identity = Identity(page.url, titles if page.data is None else [expected_title, account.declared])
    anchors = islice(page.tree.iter("a"), MAX_LINKS) if page.data is None else ()
    players = [holder.clip for holder in holders_on(page) if holder.clip.prominence is Prominence.PLAYER]
    empty = [clip.video for clip in players if not clip.copies and not clip.doubt]
    return Reading(
        page.url,
        expected_title,
        account,
        propose_files(page, identity),
        propose_hops(page, identity, listing_url),
        from_here_on(play_links(anchors, page), page.url),
        empty[0] if len(empty) == 1 else Video(),
    )


def is_one_of_many(proposals: list[FileProposal]) -> bool:
    """Data that holds several videos with nothing to tell the first apart is a list of other pages' videos."""
    best = proposals[0]
    peers = [other for other in proposals if other.clip.prominence is best.clip.prominence]
    ties = [peer.clip.copies[0] for peer in peers if peer.score == best.score]
    return not best.clip.series and (len(peers) > _MOST_PEERS or not look_like_copies(ties))


def _may_be_a_copy(other: Clip, main: Clip) -> bool:
    """As the file is that a script falls back on where HLS doesn't play."""
    is_unnamed = bool(other.paths) and not other.facts.title and other.series == "players"
    return is_unnamed and look_like_copies(main.copies + other.copies)


def _never(text: str) -> bool:
    return False
