"""Finds the rule by which another script named the same videos, so that the host imports none of them again."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import islice, product
from pathlib import Path

from xxcrawl import engine
from xxcrawl.desk.learn.draft import Draft
from xxcrawl.desk.learn.extracts import Extract
from xxcrawl.desk.learn.listed import ListedVideo, Reader, in_rows, session_for, videos_on
from xxcrawl.desk.learn.substrings import Span, spans_in
from xxcrawl.desk.learn.survey import Progress, survey
from xxcrawl.errors import CrawlError, Reason, UsageError
from xxcrawl.files import read_text
from xxcrawl.language import tr
from xxcrawl.parse.words import words_in
from xxcrawl.plan.expression import Rule
from xxcrawl.plan.profile import Profile
from xxcrawl.plan.rows import FORMATS, entry_as_row
from xxcrawl.plan.transforms import OF_EACH
from xxcrawl.protocol.ids import host_id, rewritten

FILE_BYTES = 16 << 20
_PAGES = 30
_MOST_ROWS_SEARCHED = 300
_TEACHERS = 3
_HASHES = ("md5", "sha1", "sha256")
_EDGE = re.compile(r"(?<=[_.-])|(?=[_.-])|(?<=[A-Za-z])(?=\d)")
_NUMBERS_ALONE = re.compile(r"[\d\s.,:TZ+-]+")
_HEX = re.compile(r"[0-9a-f]{8,64}")


@dataclass(frozen=True)
class Recognition:
    found: int
    of: int
    listed: int
    is_whole: bool  # whether the listing was read to its end

    def __str__(self) -> str:
        if self.is_whole or self.found == self.of:
            return tr("Old ids: {found} of {of} recognised.", found=self.found, of=self.of)
        return tr(
            "Old ids: {found} of {of} recognised among the listing's first {listed} videos.",
            found=self.found,
            of=self.of,
            listed=self.listed,
        )


def read_old_ids(path: Path) -> frozenset[str]:
    """One a line, as the host stores them."""
    lines = read_text(path, tr("file of old ids"), FILE_BYTES).splitlines()
    if not (ids := frozenset(filter(None, map(rewritten, lines)))):
        raise UsageError(tr("the file of old ids {path} has no id; give one a line", path=path))
    return ids


async def recognised(profile: Profile, old_ids: Set[str], proxy: str = "") -> Recognition:
    """How many of these ids the profile gives to the videos of its listing's first pages. It opens no video."""
    async with engine.session(profile, proxy) as session:
        found = await survey(session, _PAGES, lambda found: old_ids <= set(found.ids))
    return Recognition(len(old_ids & set(found.ids)), len(old_ids), len(found.ids), found.is_whole)


async def with_old_ids(draft: Draft, old_ids: Set[str], proxy: str, progress: Progress) -> Draft:
    progress(tr("Looking for the rule that gives the old ids."))
    async with session_for(draft, proxy) as session:
        videos = videos_on((await survey(session, _PAGES, lambda it: len(it.ids) > _MOST_ROWS_SEARCHED)).pages)
    # A row's later episodes take their ids from its first.
    videos = list({id(one if one.row is None else one.row): one for one in reversed(videos)}.values())[::-1]
    videos = [one for one in videos if one.row is not None or not one.lead.candidate.is_episode]
    if draft.keys.get("listing", {}).get("format") in FORMATS:
        videos = [replace(one, row=entry_as_row(one.lead.candidate)) for one in videos]
    already = sum(video.id in old_ids for video in videos)
    rules = [(reader, {one.id: one.text(reader) for one in videos}) for reader in _readers(videos, old_ids)]
    # A row without an id would be left out, and two with one id would be taken for one video.
    rules = [(reader, ids) for reader, ids in rules if len(set(ids.values()) - {""}) == len(ids)]
    best = max(rules, key=lambda rule: len(old_ids & set(rule[1].values())), default=None)
    count = len(old_ids & set(best[1].values())) if best else 0
    if best and count > already and count >= min(2, len(old_ids)):
        evidence = tr(
            "it gives {count} of the {old} old ids, and each of {videos} videos its own",
            count=count,
            old=len(old_ids),
            videos=len(videos),
        )
        draft = _renamed(draft, best[0].rule, best[1]).with_evidence("id", best[0].rule, evidence)
    recognition = await recognised(draft.profile(), old_ids, proxy)
    if not recognition.found:
        raise CrawlError(
            Reason.PROFILE,
            tr(
                "--old-ids: no rule gives these ids to any of the listing's first {count} videos, so the "
                "host would import them again; check that the ids are this listing's",
                count=len(videos),
            ),
        )
    return replace(draft, remarks=(*draft.remarks, str(recognition)))


def _renamed(draft: Draft, rule: Rule, new_ids: dict[str, str]) -> Draft:
    """Episodes and later rows have ids that are not known here, and the proof then asks nothing about them."""
    new_ids = {before: host_id(after) for before, after in new_ids.items()}
    is_all_known = all(source_id in new_ids for source_id in draft.listed)
    return replace(
        draft,
        keys=in_rows(draft.keys, {"id": rule}),
        learned_from=frozenset(new_ids.get(source_id, source_id) for source_id in draft.learned_from),
        listed=tuple(map(new_ids.__getitem__, draft.listed)) if is_all_known else (),
        expected={new_ids[source_id]: facts for source_id, facts in draft.expected.items() if source_id in new_ids},
    )


def _readers(videos: Sequence[ListedVideo], old_ids: Set[str]) -> Iterator[Reader]:
    """The rules that give some row one of the old ids. The link's come first, since it outlasts the markup."""
    teachers: Counter[tuple[str, str, str]] = Counter()
    frames = {frame: _cores(old_ids, *frame) for frame in _frames(old_ids)}
    hashes = Counter(len(core) for cores in frames.values() for core in cores if _HEX.fullmatch(core))
    lengths = [length for length, _ in hashes.most_common(3)]
    found: dict[str, Reader] = {}
    for video in (video for video in videos[:_MOST_ROWS_SEARCHED] if video.row is not None):
        for extract, span, steps, core in _cores_in(video, lengths):
            for prefix, suffix in (frame for frame, cores in frames.items() if core in cores):
                teachers[key := (extract.name, prefix, suffix)] += 1
                framing = [{"template": f"{prefix}{{value}}{suffix}"}] * bool(prefix or suffix)
                for reader in islice(video.readers_of(extract, None, span), 12) if teachers[key] <= _TEACHERS else ():
                    reader = reader.then(*steps, *framing, "rewritten")
                    found.setdefault(str(reader.rule), reader)
    yield from sorted(found.values(), key=lambda reader: not reader.reads_link)


def _cores_in(video: ListedVideo, hash_lengths: Sequence[int]) -> Iterator[tuple[Extract, Span, list[Rule], str]]:
    """Each piece of the row that could stand in an id, with the steps that make it so."""
    for extract in video.extracts():
        for span in spans_in(extract.text):
            piece = extract.text[slice(*span)]
            if piece.isdecimal() and not _may_number_videos(extract):
                continue
            cases = {piece.upper(): ["upper"], piece.lower(): ["lower"], piece: []}
            yield from ((extract, span, [*steps], rewritten(text)) for text, steps in cases.items())
            for name in _HASHES if hash_lengths and (span[1] == len(extract.text) or extract.name == "link") else ():
                digest = OF_EACH[name](piece, video.listing)
                for whole, length in product(digest, hash_lengths):
                    cut = [{"regex": f"^.{{{length}}}"}] * (length < len(whole))
                    yield extract, span, [name, *cut], whole[:length]


def _may_number_videos(extract: Extract) -> bool:
    """A count of views, or a place in the list, would match a long run of old numbers by chance."""
    is_named_so = any(word.endswith("id") or word in ("key", "pk") for word in words_in(extract.name))
    return is_named_so or (bool(extract.name) and not _NUMBERS_ALONE.fullmatch(extract.text))


def _frames(old_ids: Set[str]) -> list[tuple[str, str]]:
    """What a good part of the ids begin and end with. The file may hold several scripts' ids."""
    some = sorted(old_ids)[:: len(old_ids) // 1000 + 1]

    def common(affixes: Iterator[str]) -> list[str]:
        return ["", *(affix for affix, count in Counter(affixes).most_common(6) if 5 * count >= len(some))]

    edges = [(one, edge.start()) for one in some for edge in _EDGE.finditer(one) if 0 < edge.start() < len(one)]
    return list(product(common(one[:at] for one, at in edges), common(one[at:] for one, at in edges)))


def _cores(old_ids: Set[str], prefix: str, suffix: str) -> set[str]:
    framed = (one for one in old_ids if one.startswith(prefix) and one.endswith(suffix))
    return {one[len(prefix) : len(one) - len(suffix)] for one in framed} - {""}
