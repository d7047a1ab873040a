"""Writes a traced way down as a profile's keys. A value is fetched only if a request that is kept needs it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from xxcrawl.desk.tracing.chains import Chain
from xxcrawl.desk.tracing.extracts import Extract
from xxcrawl.desk.tracing.paging import TracedPaging, counters_in
from xxcrawl.desk.tracing.recording import Exchange, Use
from xxcrawl.desk.tracing.rowfields import Assembled, RowFields
from xxcrawl.desk.tracing.slots import Placeholder, Slot, request_of, shape_of
from xxcrawl.desk.tracing.tracer import BuiltIn, Copied, Derivation, Derivations, Need, Piece, Tracer
from xxcrawl.language import tr
from xxcrawl.parse.address import words_of
from xxcrawl.parse.filekinds import file_name, path_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Rule, one_of, run
from xxcrawl.plan.rows import FIELD_KEYS
from xxcrawl.plan.templates import BUILT_IN
from xxcrawl.propose.holders import holders_on
from xxcrawl.read.clip import Clip
from xxcrawl.read.clips import clips_in
from xxcrawl.read.copies import file_address
from xxcrawl.read.links import is_act
from xxcrawl.urls import sendable

REQUEST = "request"  # an option: one that gives no value, but sets a cookie
_TAKEN_NAMES = (*FIELD_KEYS, *BUILT_IN, "base", "origin", "url", "value", "page", "offset", "cursor")


@dataclass(frozen=True)
class Option:
    """Something that the browser sent, and that a crawl may do without."""

    what: str  # such as "header"
    name: str


@dataclass
class Written:
    keys: dict[str, Any] = field(default_factory=dict)
    options: list[Option] = field(default_factory=list)  # that the keys hold
    untraced: list[tuple[Exchange, Slot]] = field(default_factory=list)  # that they lack
    evidence: list[tuple[str, Any, str]] = field(default_factory=list)  # for a key and its rule

    def evidence_for(self, key: str, rule: Any) -> str:
        return next((text for name, it, text in self.evidence if (name, it) == (key, rule)), "")


class Writer:
    """Good for one `write`."""

    def __init__(
        self, tracer: Tracer, paging: TracedPaging, row_fields: RowFields, without: Collection[Option] = ()
    ) -> None:
        self._tracer = tracer
        self._paging = paging
        self._row_fields = row_fields
        self._without = without
        self._written = Written()
        self._own: Collection[Exchange] = ()
        self._fields: dict[Exchange | None, dict[str, Rule]] = {}  # by their source, which is None for a row
        self._setup: dict[Exchange, dict[str, Any]] = {}
        self._names = set(_TAKEN_NAMES)

    def write(self, chain: Chain | None) -> Written:
        """Without a chain, each run finds the files by itself."""
        self._own = chain.derivations if chain else ()
        listing = self._listing()
        stated = {key: self._row_field(key) for key in self._row_fields.rules}
        video = self._video(chain, stated) if chain else {}
        self._sessions()
        listing |= _with_fields({}, self._fields.get(None), stated)
        keys = {"setup": self._setup_tables(), "listing": listing, **video}
        self._written.keys = {key: value for key, value in keys.items() if value}
        return self._written

    def _note(self, key: str, rule: Any, evidence: str) -> None:
        self._written.evidence.append((key, rule, evidence))

    def _keeps(self, option: Option) -> bool:
        if option not in self._without and option not in self._written.options:
            self._written.options.append(option)
        return option not in self._without

    def _listing(self) -> dict[str, Any]:
        paging, listing = self._paging, dict[str, Any]()
        first = paging.first.exchange
        later = self._request(paging.later, paging.derivations) if paging.later else None
        if first.use is not Use.PAGE or first.url != sendable(self._tracer.recording.url):
            is_whole = "cursor" not in paging.counters and paging.later and shape_of(paging.later) == shape_of(first)
            if later and paging.starts_later and not is_whole and paging.later:
                uncounted = {slot: it for slot, it in paging.derivations.items() if "cursor" not in counters_in(it)}
                listing["request"] = self._request(paging.later, uncounted)
            else:
                listing["request"] = later if is_whole else self._request(first, self._tracer.derivations(first))
            later = None if is_whole else later
            self._note(
                "request",
                listing["request"],
                tr("the browser's request for the rows; {evidence}", evidence=paging.evidence).strip("; "),
            )
        if later:
            listing["next_request"] = later
            self._note(
                "next_request",
                later,
                tr("the browser's request for a later page; {evidence}", evidence=paging.evidence),
            )
        listing |= {**paging.rules, "rows": one_of([paging.first.rule, *paging.row_rules])}
        self._note("rows", listing["rows"], tr("{count} rows in the first reply", count=len(paging.first.members)))
        for key, rule in paging.rules.items():
            self._note(
                key,
                rule,
                paging.evidence if key in ("next", "cursor") else tr("as the replies that the browser got have it"),
            )
        return listing

    def _row_field(self, key: str) -> Rule:
        rule, evidence = self._row_fields.rules[key]
        if isinstance(rule, Assembled):
            rule = self._address(rule.exchange, rule.derivations)
        self._note(key, rule, evidence)
        return rule

    def _video(self, chain: Chain, stated: dict[str, Rule]) -> dict[str, Any]:
        """Backwards, so that a reply is asked for only if a later request has taken a value from it."""
        holder, media = self._media(chain)
        self._note("media", media, tr("the browser played the file that this names"))
        tables: list[dict[str, Any]] = []
        video: dict[str, Any] = {}
        for step in reversed([step for step in chain.derivations if step is not chain.file]):
            is_prelude = step in chain.preludes and self._keeps(Option(REQUEST, path_of(step.url)))
            if step not in self._fields and step is not holder and not is_prelude:
                continue
            read = {"media": media} if step is holder else {}
            if step is self._row_fields.page_of(chain) and (read or step in self._fields):
                video = _with_fields({}, self._fields.get(step), read)
                continue
            request = self._request(step, chain.derivations[step], is_relative=step is next(iter(chain.derivations)))
            self._note("url", request["url"], tr("the browser's request when a video was opened"))
            tables.insert(0, _with_fields(request, self._fields.get(step), read))
        stated |= {} if holder else {"media": media}
        return {"video": video, "hops": tables}

    def _media(self, chain: Chain) -> tuple[Exchange | None, Rule]:
        """The reply that the file's address is read from, which is None for the row, and the rule."""
        derivations = chain.derivations[chain.file]
        kept = [
            (slot, derivation)
            for slot, derivation in derivations.items()
            if self._is_kept(chain.file, slot, derivation)
        ]
        if extract := _only_extract([derivation for _, derivation in kept]):
            return extract.source, _with_copies(extract, chain.file.url) or extract.rule
        return chain.steps[-1] if chain.steps else None, self._address(chain.file, derivations)

    def _address(self, exchange: Exchange, derivations: Derivations) -> Rule:
        if extract := _only_extract(list(derivations.values())):
            return extract.rule
        return self._request(exchange, derivations, is_relative=False)["url"]

    def _is_kept(self, exchange: Exchange, slot: Slot, derivation: Derivation) -> bool:
        if derivation.need is Need.UNTRACED and (exchange, slot) not in self._written.untraced:
            self._written.untraced.append((exchange, slot))
        is_wanted = derivation.need is Need.OPTIONAL and self._keeps(Option(slot.where.value, slot.name))
        return derivation.need is Need.PLAIN or is_wanted

    def _request(self, exchange: Exchange, derivations: Derivations, is_relative: bool = True) -> dict[str, Any]:
        templates = {
            slot: list(map(self._part, derivation.pieces))
            for slot, derivation in derivations.items()
            if self._is_kept(exchange, slot, derivation)
        }
        request = request_of(exchange, templates)
        self._note("headers", request.get("headers"), tr("without these, the requests fail or give other videos"))
        if is_relative and re.match(r"\{base\}/(?!/)", request["url"]):
            request["url"] = request["url"].removeprefix("{base}")
        return request

    def _part(self, piece: Piece) -> str | Placeholder:
        if isinstance(piece, BuiltIn):
            return Placeholder(piece.name + piece.operation, is_digits=piece.name not in ("cursor", "base"))
        return piece if isinstance(piece, str) else Placeholder(self._field(piece.extract), piece.form)

    def _field(self, extract: Extract) -> str:
        source = extract.source
        if source is None and extract.rule == self._row_fields.rules.get("id", (None,))[0]:
            return "id"
        if source is not None and source not in self._own:
            source = self._in_setup(source)
        fields = self._fields.setdefault(source, {})
        for name, rule in fields.items():
            if rule == extract.rule:
                return name
        words = [word for word in words_of(next(filter(None, extract.names[::-1]), "")) if word.isascii()]
        stem = "_".join(words[-2:]).removeprefix("data_") or "key"
        name = next(name for name in (stem, *(f"{stem}{n}" for n in range(1, 999))) if name not in self._names)
        self._names.add(name)
        fields[name] = extract.rule
        self._note("fields", fields, tr("the browser sent these values on"))
        return name

    def _in_setup(self, source: Exchange) -> Exchange:
        """Each load of the page repeats its requests, and one of them stands for all."""
        for known in self._setup:
            if (known.url.partition("?")[0], shape_of(known)) == (source.url.partition("?")[0], shape_of(source)):
                return known
        if source.url == sendable(self._tracer.recording.url):
            request = {"url": "{url}"}
        elif source.is_code and (link := self._link_to_script(source)):
            request = {"link": link}
        else:
            request = self._request(source, self._tracer.derivations(source))
        self._setup[source] = request
        return source

    def _link_to_script(self, script: Exchange) -> Rule:
        """Its name changes with each release of the site, but for its start."""
        start = self._start_page()
        stem = re.match(r"[A-Za-z_]*", file_name(script.url))
        for css in (
            f'script[src*="{stem[0] if stem else ""}"]',
            f'link[href*="{stem[0] if stem else ""}"]',
            "script[src]",
        ):
            rule = {"css": css, "attr": "href" if css.startswith("link") else "src"}
            if start and start.reply and script.url in map(start.reply.join, run(rule, start.reply, start.reply)[:1]):
                self._in_setup(start)
                return rule
        return None

    def _start_page(self) -> Exchange | None:
        url = sendable(self._tracer.recording.url)
        return next((source for source in self._tracer.recording.sources if source.url == url), None)

    def _sessions(self) -> None:
        """Requests before the listing that gave no value, and set a cookie."""
        first = self._paging.first.exchange
        for source in self._tracer.recording.sources:
            is_ours = source.url.startswith(self._tracer.site) and not is_act(source.url, "", first.url)
            is_earlier = source.index < first.index and source.cookies and not source.is_code
            if is_ours and is_earlier and self._keeps(Option(REQUEST, path_of(source.url))):
                self._in_setup(source)

    def _setup_tables(self) -> list[dict[str, Any]]:
        tables: list[dict[str, Any]] = []
        for source in sorted(self._setup, key=lambda source: source.index):
            request = self._setup[source]
            if "link" in request and tables[-1].get("url") != "{url}":
                tables.append({"url": "{url}"})
            fields = self._fields.get(source)
            tables.append(_with_fields(request, fields, {}))
            why = (
                tr("later requests need {fields} from its reply", fields=", ".join(fields))
                if fields
                else tr("the next request builds on it")
            )
            self._note("link" if "link" in request else "url", request.get("link") or request["url"], why)
        return tables


def _with_fields(request: dict[str, Any], fields: dict[str, Rule] | None, read: dict[str, Rule]) -> dict[str, Any]:
    return {**request, **({"fields": fields} if fields else {}), **read}


def _only_extract(derivations: list[Derivation]) -> Extract | None:
    pieces = [piece for derivation in derivations for piece in derivation.pieces]
    return pieces[0].extract if len(pieces) == 1 and isinstance(pieces[0], Copied) and not pieces[0].form else None


def _with_copies(extract: Extract, played: str) -> Rule:
    """The rule for all the copies of the video that played. A browser seldom picks the best."""

    def has_played(clip: object) -> bool:
        return isinstance(clip, Clip) and any(copy.address == file_address(played) for copy in clip.copies)

    if isinstance(extract.start, Page):
        rules = [holder.rule for holder in holders_on(extract.page) if has_played(holder.clip)]
    else:
        clips = filter(has_played, clips_in(extract.start, extract.page))
        rules = [{"files": ".".join(clip.paths[0])} for clip in clips if clip.paths]
    for rule in rules:
        found = run(rule, extract.start, extract.page)
        if found and has_played(found[0]) and not found[0].doubt and (found[0].copies[1:] or not extract.is_copy):
            anywhere = {"files": ""}
            is_only = (
                rule != anywhere
                and extract.page.json is not None
                and len(run(anywhere, extract.start, extract.page)) == 1
            )
            return [rule, anywhere] if is_only else rule
    return None
