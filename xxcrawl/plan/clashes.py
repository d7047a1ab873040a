"""Where different videos share the key in their links, each is known by its whole link."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from xxcrawl.hints import Target
from xxcrawl.parse.address import address_of, parameters_of
from xxcrawl.protocol.ids import host_id
from xxcrawl.read.ids import first_id_for_link, id_for_link, id_for_whole_link
from xxcrawl.read.shapes import shape_of
from xxcrawl.read.video import Candidate


class Ids:
    """Watches the cards of one run for an id that two videos have."""

    def __init__(self, shapes: Iterable[str] = ()) -> None:
        self.shapes = list(shapes)  # of the links whose ids are made from the whole link
        self._holders: dict[str, dict[str, str]] = defaultdict(dict)  # by first id: the title of each whole link
        self._key_parameters: dict[str, str] = {}  # by the id that links share without them

    def settled(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """One page's candidates, each with its id, and with the others under which a host may have it."""
        links = {found.detail_url: found for found in candidates if _is_known_by_link(found)}
        for url, found in links.items():
            holders, whole = self._holders[first_id_for_link(url)], id_for_whole_link(url)
            holders[whole] = "" if found.video.facts.title_is_guess else found.video.facts.title
            if len(holders) > 1 and found.source_id == first_id_for_link(url) and _are_different_videos(url, holders):
                self.shapes += {shape_of(url).pattern} - {*self.shapes}
        self._key_parameters = _key_parameters(links.values()) | self._key_parameters
        return [self._settled(found) if found.detail_url in links else found for found in candidates]

    def _settled(self, found: Candidate) -> Candidate:
        url = found.detail_url
        if not _is_known_by_link(found):
            return found
        first, whole = first_id_for_link(url), id_for_whole_link(url)
        if key := parameters_of(url).get(self._key_parameters.get(whole, "")):
            return replace(found, source_id=host_id(f"{whole}.{key}"))
        source_id = whole if shape_of(url).pattern in self.shapes else found.source_id
        others = {whole, *[first] * (len(self._holders[first]) == 1)} - {source_id}
        return replace(found, source_id=source_id, other_ids=(*found.other_ids, *sorted(others)))


def _key_parameters(candidates: Iterable[Candidate]) -> dict[str, str]:
    """`ref` and `t` are as a rule for tracking. Where one alone tells differently titled cards apart, it is the key."""
    alike: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for found in candidates:
        alike[id_for_whole_link(found.detail_url)][found.video.facts.title] = parameters_of(found.detail_url)
    keys = {}
    for whole, by_title in alike.items():
        links = list(by_title.values())
        telling = [name for name in links[0] if len({link.get(name) for link in links}) == len(links) > 2]
        if telling:  # a place in the list is a small number
            keys[whole] = max(telling, key=lambda name: min(len(link.get(name, "")) for link in links))
    return keys


def _is_known_by_link(candidate: Candidate) -> bool:
    """Only a link with something beside its key can clash."""
    url = candidate.detail_url
    if not url or "id" in candidate.values or candidate.is_episode:
        return False
    address = address_of(url)
    has_more = bool(address.query) or address.name != candidate.source_id or len(address.segments) > 2
    return has_more and candidate.source_id == id_for_link(url)


def _are_different_videos(url: str, titles_by_link: dict[str, str]) -> bool:
    """Without titles, two links with a key after a word for "video" are taken for two pages of one video."""
    titles = set(titles_by_link.values())
    return len(titles - {""}) > 1 or (titles == {""} and shape_of(url).target is not Target.VIDEO)
