"""Rules for one group of rows in a listing, and the candidates that they give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from xxcrawl.hints import Doubt
from xxcrawl.language import tr
from xxcrawl.parse.address import address_of
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import odd_rows
from xxcrawl.parse.words import comparable
from xxcrawl.plan.expression import Compiler, Expression
from xxcrawl.plan.fields import VIDEO_KEYS, Fields, Values, video_in
from xxcrawl.plan.steps import Scope
from xxcrawl.plan.table import Table, unknown
from xxcrawl.protocol.ids import host_id
from xxcrawl.read.buttons import acts_among, acts_by_label
from xxcrawl.read.clip import Clip, as_one
from xxcrawl.read.episodes import file_candidate, with_clips
from xxcrawl.read.feeds import read_feed
from xxcrawl.read.folders import read_file, read_folder
from xxcrawl.read.ids import id_for_link
from xxcrawl.read.links import post_links
from xxcrawl.read.records import stated_doubt
from xxcrawl.read.shapes import blurred, have_one_shape, shape_of
from xxcrawl.read.sitemaps import read_sitemap
from xxcrawl.read.titles import without_extension
from xxcrawl.read.video import Candidate, Entries, merged
from xxcrawl.text import one_line
from xxcrawl.urls import origin

FORMATS: dict[str, Callable[[Page], Entries | None]] = {
    "sitemap": read_sitemap,
    "feed": read_feed,
    "folder": read_folder,
    "file": read_file,
}
WHOLE_PAGE = "page"  # the format of a listing whose one row is the page itself
FIELD_KEYS = ("link", "id", "player", *VIDEO_KEYS)
GROUP_KEYS = ("rows", "format", "shapes", "skip", "albums", "page_first", "texts", "fields", *FIELD_KEYS)


@dataclass(frozen=True)
class Rows:
    rules: Mapping[str, Any]  # as a profile writes them
    rows: Expression | None
    format: str
    shapes: tuple[str, ...]
    skip: Expression | None
    are_albums: bool
    opens_page_first: bool
    texts: tuple[Expression, ...]
    stated: Fields  # by a profile; these win over what a video's page says
    found: Fields  # proposed for the fields that the profile leaves out
    renames_entries: bool = False  # a profile states both a format and its ids

    @classmethod
    def compile(cls, compiler: Compiler, table: Table) -> Rows:
        if (name := table.text("format")) and name not in (*FORMATS, WHOLE_PAGE):
            raise unknown(table.path_of("format"), tr("format"), name, [*FORMATS, WHOLE_PAGE])
        written = table.data.get("texts", [])
        return cls(
            {key: value for key, value in table.data.items() if key in GROUP_KEYS},
            compiler.expression(table, "rows"),
            name,
            tuple(table.texts("shapes")),
            compiler.expression(table, "skip"),
            table.flag("albums"),
            table.flag("page_first"),
            tuple(
                compiler.compiled(table.path_of("texts"), r) for r in (written if type(written) is list else [written])
            ),
            Fields.compile(compiler, table, FIELD_KEYS),
            Fields(),
            name in FORMATS and "id" in table.data,
        )

    @classmethod
    def proposed(cls, rules: Mapping[str, Any], stated: Rows | None = None) -> Rows:
        """Rules that were found, under those that a profile states."""
        rows = cls.compile(Compiler(), Table(rules, "learned", None))
        rows = replace(rows, found=rows.stated, stated=Fields(), renames_entries=False)
        if stated is None:
            return rows
        return replace(
            stated if stated.rows or stated.format else replace(rows, skip=stated.skip or rows.skip),
            rules={**rows.rules, **stated.rules},
            texts=stated.texts or rows.texts,
            stated=stated.stated,
            found=rows.found,
        )

    @property
    def is_pinned(self) -> bool:
        """Whether it says which rows it is about, and is not only fields for whichever are found."""
        return bool(self.rows or self.format)

    def as_albums(self) -> Rows:
        """With only the rules that its links need."""
        rules = {key: rule for key, rule in self.rules.items() if key in ("rows", "format", "shapes", "skip", "link")}
        return replace(self, rules={**rules, "albums": True}, are_albums=True)

    def only_ids(self) -> Rows:
        """With only the rules that must outlast a change of the site's layout."""
        rules = {key: rule for key, rule in self.rules.items() if key in ("id", "fields")}
        kept = {name: rule for name, rule in self.stated.expressions.items() if name == "id" or name not in FIELD_KEYS}
        return replace(Rows.proposed({}), rules=rules, stated=Fields(kept))

    def candidates_in(self, row: Any, page: Page) -> list[Candidate]:
        return self._candidates(row, _scope(page))

    def select(self, page: Page) -> list[Any]:
        return self.rows.values(page, _scope(page)) if self.rows else [page] * (self.format == WHOLE_PAGE)

    def read(self, page: Page) -> Entries:
        if self.format in FORMATS:
            entries = FORMATS[self.format](page) or Entries()
            if self.renames_entries:
                entries = replace(entries, candidates=tuple(self._with_stated_ids(entries.candidates, page)))
        else:
            rows, scope = self.select(page), _scope(page)
            found = [candidate for row in _without_adverts(rows) for candidate in self._candidates(row, scope)]
            is_link_learned = "link" in self.found.expressions and "link" not in self.stated.expressions
            found, vetoed = _without_acts(found, page) if is_link_learned else (found, ())
            entries = replace(_without_what_all_share(found, len(rows) - len(odd_rows(rows))), vetoed=vetoed)
        if not self.shapes:
            return entries
        models = [found.detail_url for found in entries.candidates if pattern_of(found, page.url) in self.shapes][:1]
        kept = tuple(found for found in entries.candidates if self._has_its_shape(found, page, models))
        return replace(entries, candidates=kept, rows=len(kept))

    def _has_its_shape(self, found: Candidate, page: Page, models: list[str]) -> bool:
        """`models` are links that have it."""
        if (pattern := pattern_of(found, page.url)) in self.shapes:
            return True
        name = address_of(found.detail_url).name
        may_be_a_key = len(name) > 5 and name.isalnum() and not name.isalpha()
        may_be_a_key |= any(have_one_shape(found.detail_url, model) for model in models)
        return may_be_a_key and blurred(pattern) in map(blurred, self.shapes) and "*" in pattern

    def _with_stated_ids(self, candidates: Iterable[Candidate], page: Page) -> Iterator[Candidate]:
        """An entry's further videos may share its link, and then keep the ids that they have."""
        taken: set[str] = set()
        for found in candidates:
            known = {**_scope(page).fields, "link": found.detail_url, "id": found.source_id}
            if source_id := self.stated.read(entry_as_row(found), page, known).texts.get("id"):
                yield found if source_id in taken else replace(found, source_id=host_id(source_id), other_ids=())
                taken.add(source_id)

    def _candidates(self, row: Any, scope: Scope) -> list[Candidate]:
        if self.skip and any(value is not False for value in self.skip.values(row, scope)):
            return []
        found = self.found.read(row, scope.page, scope.fields)
        shown, clips = _candidate(found, tr("the card")), found.clips
        if self.stated.expressions:
            known = {**scope.fields, "link": shown.detail_url, "id": shown.source_id, "title": shown.video.facts.title}
            stated = self.stated.read(row, scope.page, known)
            if "id" in self.stated.expressions and "id" not in stated:
                return []  # an id from another rule would import the video twice
            own, clips = _candidate(stated, "profile"), stated.clips if "media" in stated else clips
            names_its_video = "id" in stated or "link" in stated
            shown = Candidate(
                own.source_id if names_its_video else shown.source_id or own.source_id,
                own.detail_url or shown.detail_url,
                merged(own.video, shown.video),
                own.players or shown.players,
                values=stated.texts,
            )
        elif not (shown.detail_url or shown.players or shown.video.media or clips or self._has_only_ids):
            return []
        texts = (one_line(text) for rule in self.texts for text in rule.texts(row, scope)[:1])
        posts = () if "id" in shown.values else post_links(row, shown.detail_url, scope.page)
        shown = replace(shown, texts=tuple(texts), opens_page_first=self.opens_page_first, post_links=posts)
        return with_clips(shown, _videos_among(clips)) if shown.source_id else []

    @property
    def _has_only_ids(self) -> bool:
        """Then a profile's hops lead from a row's id to its video."""
        return self.found.expressions.keys().isdisjoint(("link", "player", "media"))


def _without_adverts(rows: list[Any]) -> list[Any]:
    """A few rows of a feed may say that they are adverts. Where most do, the site collects them."""
    others = [row for row in rows if not (isinstance(row, dict) and stated_doubt(row) is Doubt.ADVERT)]
    return others if 2 * len(others) >= len(rows) else rows


def _without_acts(candidates: list[Candidate], page: Page) -> tuple[list[Candidate], tuple[str, ...]]:
    """Also gives the links that were left out and look like those of the rest, since they may be videos."""
    links = {found.detail_url for found in candidates} - {""}
    acts = acts_among(links, page) | acts_by_label(links, page)
    usual = {shape_of(url).pattern for url in links - acts} if acts else set()
    vetoed = sorted(url for url in acts if shape_of(url).pattern in usual)
    return [found for found in candidates if found.detail_url not in acts], tuple(vetoed)


def _without_what_all_share(candidates: list[Candidate], rows: int) -> Entries:
    """One picture for several videos is no cover, one text for all no title, and a file between them all an advert."""
    repeats = Counter(found.source_id for found in candidates if not found.detail_url).most_common(2)
    if [count for _, count in repeats[1:]] == [1] and repeats[0][1] > 2:
        candidates = [found for found in candidates if found.source_id != repeats[0][0] or found.values]
    distinct = {(found.source_id, found.detail_url): found for found in candidates}.values()
    titles = {found.video.facts.title for found in distinct}
    is_one_title = len(distinct) > 1 and len(titles) == 1
    # A pinned row repeats a video under another address.
    videos = {(not is_one_title and it.video.facts.title) or id(it): it.video for it in distinct}.values()
    uses = Counter(cover.url for video in videos for cover in video.covers)
    shared = frozenset(url for url, count in uses.items() if count > 1).union(titles if is_one_title else ())
    return Entries(tuple(without_shared(found, shared) for found in candidates), rows, shared=shared)


def without_shared(found: Candidate, shared: Container[str]) -> Candidate:
    """Without these covers, and with such a title as a mere guess. What a profile states stays."""
    video = found.video
    covers = tuple(cover for cover in video.covers if cover.url not in shared or "cover" in found.values)
    if video.facts.title in shared and "title" not in found.values:
        video = replace(video, facts=replace(video.facts, title_is_guess=True))
    elif covers == video.covers:
        return found
    return replace(found, video=replace(video, covers=covers))


def entry_as_row(entry: Candidate) -> dict[str, str]:
    """What `listing.id` can read in a standard format."""
    file = next((media.url for media in entry.video.media), "")
    name = unquote(file.partition("?")[0].rpartition("/")[2])
    return {"link": entry.detail_url, "guid": entry.guid, "file": file, "name": name, "title": entry.video.facts.title}


def pattern_of(candidate: Candidate, listing_url: str) -> str:
    return shape_of(candidate.detail_url, listing_url).pattern if candidate.detail_url else "files"


def _scope(page: Page) -> Scope:
    return Scope(page, {"base": origin(page.url), "url": page.url})


def _candidate(values: Values, evidence: str) -> Candidate:
    """Its id is the stated one, else its link's, else its file's; "" if it has none of these."""
    texts, video = values.texts, video_in(values.texts, evidence)
    video = replace(video, covers=tuple(replace(cover, evidence=cover.evidence or evidence) for cover in values.covers))
    if evidence != "profile" and is_media_url(video.facts.title):
        video = replace(video, facts=replace(video.facts, title=without_extension(video.facts.title)))
    if evidence != "profile" and not comparable(video.facts.title):
        video = replace(video, facts=replace(video.facts, title_is_guess=True))  # a sign such as ▶
    link, players = texts.get("link", ""), tuple(texts.get("player", "").splitlines())
    source_id = host_id(texts["id"]) if "id" in texts else id_for_link(link) if link else ""
    if not source_id and (playing := [shown for shown in (video, *(c.video for c in values.clips)) if shown.media]):
        named = file_candidate(merged(video, playing[0]))
        source_id, video = named.source_id, replace(video, facts=named.video.facts)
    return Candidate(source_id, link, video, players)


def _videos_among(clips: list[Clip]) -> list[Clip]:
    """A row is one video, unless it has several players or names episodes."""
    clips = [clip for clip in clips if not clip.doubt] or clips
    distinct = list({min((c.family for c in clip.copies), default=clip.episode): clip for clip in clips}.values())
    if distinct[1:] and all(clip.episode or clip.series not in ("", "links") for clip in distinct):
        return clips if clips[0].episode else distinct
    return [as_one(clips)] if clips else []
