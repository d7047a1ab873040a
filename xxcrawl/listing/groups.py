"""Which of a page's clusters of cards could be its listing."""

from __future__ import annotations

from collections import Counter

from xxcrawl.listing import signs
from xxcrawl.listing.cards import Card
from xxcrawl.listing.clusters import Cluster, clusters_of
from xxcrawl.listing.model import Candidate, Group
from xxcrawl.listing.regions import Region
from xxcrawl.listing.shapes import Nature
from xxcrawl.parse.address import Address, address_of
from xxcrawl.parse.page import Page

MAX_GROUPS = 4
_MAX_CLUSTERS_READ = 12


def groups_of(cards: list[Card], page: Page, continued: bool) -> list[Group]:
    """Likeliest first."""
    here = address_of(page.url)
    found = clusters_of([card for card in cards if not signs.is_labelled_advert(card)], page)
    plausible = sorted(filter(_is_plausible, found), key=lambda cluster: -cluster.promise)
    clusters = [cluster for cluster in plausible[:_MAX_CLUSTERS_READ] if not _is_teasers(cluster)]
    content = [cluster for cluster in clusters if cluster.region < Region.SIDE and cluster.cards[0].is_on_site_of(here)]
    chosen = [cluster for cluster in content if cluster.is_sure or _is_rival(cluster, content, here)]
    if continued:  # a last page may hold one card, of a kind that the crawl knows by now
        chosen += [c for c in content if len(c) == 1 and c not in chosen and not signs.reads_like_menu(c.cards[0])]
    spares = [] if any(cluster.is_sure for cluster in chosen) else _spares(clusters, content, continued)
    has_cards = any(cluster.looks_like_cards and len(cluster) > 1 for cluster in chosen)
    if spares and not has_cards:
        chosen.insert(0, spares.pop(0))
    chosen.sort(key=lambda cluster: not cluster.is_sure)
    trusted = [(cluster, cluster.is_sure) for cluster in chosen] + [(cluster, False) for cluster in spares]
    if not (trusted or continued):  # a front page may only name the site's sections
        trusted = [
            (c, False) for c in found if c.nature is Nature.CATEGORY and c.region is Region.CONTENT and len(c) > 1
        ]
    return _as_groups(trusted[:MAX_GROUPS])


def _is_plausible(cluster: Cluster) -> bool:
    if cluster.nature is Nature.VIDEO or cluster.cards[0].link.is_file or cluster.is_pictured:
        return True
    return cluster.nature is not Nature.CATEGORY and not cluster.mostly(signs.is_in_prose)


def _is_teasers(cluster: Cluster) -> bool:
    is_listed_video = cluster.region is Region.CONTENT and cluster.nature is Nature.VIDEO
    return cluster.is_of_another_series and not is_listed_video


def _is_rival(cluster: Cluster, content: list[Cluster], here: Address) -> bool:
    """Whether a cluster without signs of videos is worth a trial beside the others."""
    has_files = any(other.cards[0].link.is_file for other in content)
    if (cluster.is_pictured or has_files) and cluster.mostly(lambda card: signs.is_subfolder(card, here)):
        return True
    most_sure = max((len(other) for other in content if other.is_sure), default=0)
    grids = [other for other in content if other.looks_like_cards and len(other) > 1]
    if cluster.region is Region.CAROUSEL and (most_sure > 2 or any(g.region is Region.CONTENT for g in grids)):
        return most_sure == 0 and max(len(grid) for grid in grids if grid.region is Region.CONTENT) < 3
    if most_sure:
        if cluster.nature is Nature.ALBUM and cluster.is_pictured:
            return True
        return len(cluster) > most_sure and (
            cluster.looks_like_cards or (most_sure < 3 and not cluster.mostly(signs.reads_like_menu))
        )
    if cluster.looks_like_cards:
        return len(cluster) > 1 or not grids
    if grids:
        is_outdone = any(len(grid) >= min(6, len(cluster)) and not grid.mostly(signs.reads_like_menu) for grid in grids)
        return len(cluster) > 1 and not is_outdone and not cluster.mostly(signs.reads_like_menu)
    return len(cluster) > 1 or len(content) == 1


def _spares(clusters: list[Cluster], content: list[Cluster], continued: bool) -> list[Cluster]:
    """The listing may stand in a wrapper with a misleading name, or link to a sister site."""
    return [
        cluster
        for cluster in clusters
        if cluster not in content
        and len(cluster) > 1
        and not (continued and cluster.region is Region.SIDE)
        and cluster.is_sure
    ]


def _as_groups(clusters: list[tuple[Cluster, bool]]) -> list[Group]:
    groups: list[Group] = []
    uses: Counter[str] = Counter()
    offered: dict[str, Candidate] = {}
    for cluster, is_sure in clusters:
        shape = f"{'cards' if cluster.is_pictured else 'links'} {cluster.pattern}"
        uses[shape] += 1
        shape += f" ({uses[shape]})" if uses[shape] > 1 else ""
        fresh = [c for c in cluster.candidates if offered.setdefault(c.detail_url + c.source_id, c) is c]
        if fresh:
            groups.append(Group(shape, tuple(fresh), is_sure, _id_rule(cluster)))
    return groups


def _id_rule(cluster: Cluster) -> str:
    link = cluster.cards[0].link
    return "the file's path" if link.is_file else "the key in the link" if link.shape.has_key else "the link's slug"
