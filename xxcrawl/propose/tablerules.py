"""Which columns of a table are its rows' link, files, key and facts, written as rules."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from xxcrawl import hints
from xxcrawl.hints import Target
from xxcrawl.parse.address import address_of, plain_name
from xxcrawl.parse.filekinds import Kind, is_image_url, is_media_url, kind_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import ANY_KEY, Path, leaves, step_for
from xxcrawl.parse.words import doubt_in, words_in
from xxcrawl.plan.expression import Rule, one_of, then
from xxcrawl.propose.columns import SAMPLE_ROWS, Column, text_rules, weight_of
from xxcrawl.propose.tables import Table
from xxcrawl.read.clip import Prominence
from xxcrawl.read.clips import clips_in
from xxcrawl.read.copies import is_video_file
from xxcrawl.read.handlers import link_templates
from xxcrawl.read.ids import LINK_FIELDS, ROW_WRAPPERS, key_field_of
from xxcrawl.read.links import is_act, is_address
from xxcrawl.read.pictures import is_template
from xxcrawl.read.records import plain_key
from xxcrawl.read.shapes import ELSEWHERE, shape_of
from xxcrawl.text import one_line

_MAX_CELLS = 300  # of one row
_BARE_PATH = re.compile(r"(?=.*\d)[^\W\d_][^ ./]*/[^ ]*")

Cells = dict[Path, dict[int, Any]]  # each column's values, by the row


@dataclass
class TableProposal:
    rules: dict[str, Any]
    promise: float
    is_sure: bool
    is_spare: bool = False
    has_only_previews: bool = False


def propose_table(table: Table, page: Page) -> list[TableProposal]:
    """One proposal for each column that may be the link, the likeliest first."""
    rows = table.rows[:: max(len(table.rows) // SAMPLE_ROWS, 1)]
    cells = _cells(rows)
    links, (media, is_plain, doubt) = _link_columns(cells, len(rows), page), _media(rows, page)
    facts = _facts(cells, rows, links[:1], page)
    key = _key(rows, cells)
    is_titled = "title" in facts
    addresses = links
    if links and media and not key and plain_name(links[0][-1] if links[0] else "") not in LINK_FIELDS and is_plain:
        links = []  # such a row is known by its file
    variants: list[dict[str, Any]] = [{"link": {"at": ".".join(path)}} for path in links[:3]] or [{}]
    templates = link_templates(page) if is_titled and not links and not media else {}
    if filled := [path for path in cells if len(path) == 1 and path[0] in templates and not is_act(templates[path[0]])]:
        variants = [{"link": {"at": path[0], "then": {"template": templates[path[0]]}}} for path in filled[:3]]
    elif not links and not media:
        if not (key and is_titled and page.json is not None):
            return []
        # By convention, `/api/videos` keeps a row's record at `/api/videos/ID`.
        folder = "" if page.url.partition("?")[0].endswith("/") else f"{address_of(page.url).name}/"
        variants = [{"player": then(key, {"template": folder + "{value}"})}]
    apis = [{"at": ".".join(path)} for path in links[1:] if _is_api(page.join(str(next(iter(cells[path].values())))))]
    shared = {**facts, **({"media": media} if media else {}), **({"player": apis[0]} if apis else {})}
    shared |= {"page_first": True} if links and media and not is_plain else {}
    shared |= {"id": then(key, "id")} if key and not (table.holder and links) else {}
    shapes = {shape_of(page.join(str(link)), page.url) for path in links[:1] for link in cells[path].values()}
    is_sure = bool(media) or "duration" in facts or {shape.target for shape in shapes} == {Target.VIDEO}
    leads_away = not (is_titled or is_sure) and any(shape.pattern.startswith(ELSEWHERE) for shape in shapes)
    is_advert = hints.Doubt.ADVERT in map(doubt_in, table.path)
    is_named_otherwise = is_advert or not hints.NOT_ROWS.isdisjoint(words_in(" ".join(table.path)))
    is_named_otherwise |= any(map(_is_named_a_cover, links))
    is_a_menu = any(page.join(str(link)) == page.url for path in links[:1] for link in cells[path].values())
    is_unlikely = is_named_otherwise or (is_a_menu and not is_sure) or _are_copies_or_shelves(rows, facts, links)
    is_unlikely = is_unlikely or leads_away or _are_unlike(rows)
    promise = (
        (1 + 3 * is_sure + 2 * ("cover" in facts) + is_titled) * len(table.rows) ** 0.5 * (0.1 if is_unlikely else 1)
    )
    return [
        TableProposal(
            {"rows": table.rule, **variant, **_nameless_cover(variant, facts, addresses, cells), **shared},
            promise / (1 + n),
            is_sure and not is_unlikely,
            bool(n) or is_unlikely,
            doubt is hints.Doubt.PREVIEW and not links,
        )
        for n, variant in enumerate(variants)
    ]


def _nameless_cover(variant: dict[str, Any], facts: dict[str, Any], links: list[Path], cells: Cells) -> dict[str, Any]:
    """Where no column looks like pictures, another column of addresses may be. The probe of a cover will tell."""
    others = (path for path in links if {"at": ".".join(path)} != variant.get("link") and path)
    nameless = (path for path in others if plain_name(path[-1]) not in LINK_FIELDS and "url" not in path[-1].lower())
    path = next(
        (path for path in nameless if all(kind_of(str(v)) in (Kind.UNKNOWN, Kind.IMAGE) for v in cells[path].values())),
        None,
    )
    return {"cover": {"at": ".".join(path)}} if path and "cover" not in facts else {}


def fields_for(rows: list[Any], page: Page) -> dict[str, Any]:
    """For rows that a profile has named. They may have only a key, from which its hops lead to the video."""
    proposals = propose_table(Table({"at": ""}, None, None, (), rows), page) if rows else []
    rules = {key: rule for proposal in proposals[:1] for key, rule in proposal.rules.items() if key != "rows"}
    cells = _cells(sample := rows[:SAMPLE_ROWS])
    if "link" in rules or "media" in rules or not (key := _key(sample, cells)):
        return rules
    return {**_facts(cells, sample, [], page), "id": then(key, "id")}


def _cells(rows: list[Any]) -> Cells:
    cells: Cells = defaultdict(dict)
    for number, row in enumerate(rows):
        parts = [((f"[{n}]",), part) for n, part in enumerate(row[:30])] if isinstance(row, list) else [((), row)]
        for start, part in parts:
            for leaf in leaves(part, _MAX_CELLS):
                if leaf.value != "" and ANY_KEY not in leaf.path[:-1] and len(leaf.path) < 6:
                    cells[(*start, *leaf.path)].setdefault(number, leaf.value)
    return cells


def _is_link(value: object, page: Page) -> bool:
    """The address of a page or of data. `watch/7` is one too, and `/files/*` is a pattern."""
    if not isinstance(value, str) or "*" in value or "$1" in value:
        return False
    if not (is_address(value) or (len(value) < 200 and _BARE_PATH.fullmatch(value))):
        return False
    is_page = kind_of(value) in (Kind.PAGE, Kind.UNKNOWN) or value.endswith((".json", ".xml"))
    is_about_a_file = is_media_url(value) and not is_video_file(value)
    return (is_page or is_about_a_file) and not is_act(page.join(value), "", page.url)


def _link_columns(cells: Cells, rows: int, page: Page) -> list[Path]:
    def rank(path: Path) -> tuple[object, ...]:
        name, values = plain_name(path[-1]) if path else "", list(cells[path].values())
        shape = shape_of(page.join(next(value for value in values if _is_link(value, page))), page.url)
        is_nested = len(path) > 1 and path[0] not in ROW_WRAPPERS
        by_name = LINK_FIELDS.index(name) if name in LINK_FIELDS and not is_nested else len(LINK_FIELDS)
        has_repeats, leads_away = len(set(values)) < len(values), shape.pattern.startswith(ELSEWHERE)
        return has_repeats, by_name, leads_away, list(Target).index(shape.target), is_nested

    files = {
        value for column in cells.values() for value in column.values() if type(value) is str and is_video_file(value)
    }
    columns = [
        path
        for path, column in cells.items()
        if 2 * sum(_is_link(value, page) and value not in files for value in column.values()) > rows
        if 2 * len(set(column.values())) > len(column) and path[-1:] not in (("@context",), ("@type",))
    ]
    unnamed = [path for path in columns if not _is_named_a_cover(path)]
    return sorted(unnamed if unnamed or files else columns, key=rank)


def _media(rows: list[Any], page: Page) -> tuple[Rule, bool, hints.Doubt | None]:
    """The rule for a row's files, whether their names say that they are the video, and what else they may be."""
    clips = [clip for row in rows for clip in clips_in(row, page) if clip.video.media]
    best = max(((not clip.doubt, bool(clip.prominence)) for clip in clips), default=None)
    chosen = [clip for clip in clips if (not clip.doubt, bool(clip.prominence)) == best]
    if not chosen:
        return None, False, None
    paths = Counter(clip.paths[0] for clip in chosen)
    parts = [{"files": ".".join(path)} for path, _ in paths.most_common(4)]
    is_plain = not chosen[0].doubt and max(clip.prominence for clip in chosen) >= Prominence.DATA
    return {"copies": parts} if parts[1:] else parts[0], is_plain, chosen[0].doubt


def _facts(cells: Cells, rows: list[Any], link: list[Path], page: Page) -> dict[str, Any]:
    links = [page.join(str(cells[link[0]].get(row, ""))) if link else "" for row in range(len(rows))]
    rules = text_rules(list(_text_columns(cells)), links)
    for fact in ("duration", "author", "date", "tags", "description"):
        if paths := _columns_named(fact, cells):
            rules[fact] = {"at": ".".join(paths[0])}
    pictures = [path for path in cells if path not in link and _are_pictures(path, list(cells[path].values()))]
    pictures.sort(key=lambda path: _doubt_about_cover(path, cells))
    return rules | ({"cover": one_of([{"at": ".".join(path)} for path in pictures[:2]])} if pictures else {})


def _columns_named(fact: str, cells: Cells) -> list[Path]:
    keys = hints.FACT_KEYS[fact]
    paths = (path for path in cells if 0 < len(own := _own_keys(path)) <= 1 + (fact == "author") and own[0] in keys)
    return sorted(paths, key=lambda path: (keys.index(_own_keys(path)[0]), "name" not in path[-1].lower()))


def _text_columns(cells: Cells) -> Iterator[Column]:
    title_keys = hints.FACT_KEYS["title"]
    for path, column in cells.items():
        texts = {row: text for row, value in column.items() if type(value) is str and (text := one_line(value))}
        has_links = any(is_address(text) and not is_media_url(text) for text in texts.values())
        if not texts or has_links or any(text.startswith(("<", "{", "http")) for text in texts.values()):
            continue
        if len(own := _own_keys(path)) == 1 and own[0] in title_keys:
            weight = 6 - title_keys.index(own[0]) / 2
        else:
            weight = weight_of(frozenset(words_in(" ".join(path)))) - 2 * (len(own) > 1)
        rule, has_entities = {"at": ".".join(path)}, any("&" in text and ";" in text for text in texts.values())
        # A later page's text may have an entity where these have none.
        yield Column(then(rule, "text" if has_entities else "html"), weight, texts=texts)


def _doubt_about_cover(path: Path, cells: Cells) -> tuple[int, ...]:
    values = set(map(str, cells[path].values()))
    is_stock = _is_decoration(path, cells) or min(values).endswith(".gif")
    return is_stock, not _is_named_a_cover(path), "/" not in min(values), -len(values)


def _own_keys(path: Path) -> list[str]:
    """`node.title`, `title.rendered` and `videoTitle` are all a row's own "title"."""
    keys = (
        step
        for n, step in enumerate(path)
        if step not in ("rendered", "text") and (step not in ROW_WRAPPERS or n + 1 == len(path))
    )
    return [key for key in map(plain_key, keys) if key]


def _is_named_a_cover(path: Path) -> bool:
    return any(key in hints.FACT_KEYS["cover"] or key.endswith("logo") for key in _own_keys(path))


def _are_pictures(path: Path, values: list[Any]) -> bool:
    is_named, texts = _is_named_a_cover(path), (it for it in values if type(it) is str and not is_template(it))
    links = [text for text in texts if "/" in text or " " not in text or is_named]
    if is_named and any(is_address(link) and kind_of(link) is Kind.UNKNOWN for link in links):
        return True
    return 2 * sum(map(is_image_url, links)) > len(values) and "<" not in links[0] and "url(" not in links[0]


def _is_decoration(path: Path, cells: Cells) -> bool:
    values = list(cells[path].values())
    words = words_in(f"{' '.join(path)} {values[0]}")
    return 2 * len(set(values)) <= len(values) or not (hints.DECORATIONS | hints.AUTHOR).isdisjoint(words)


def _key(rows: list[Any], cells: Cells) -> Rule:
    """The rule for a row's own key. Hosts hold videos under it, so the choice may never change."""
    row = next((row for row in rows if isinstance(row, dict)), {})
    names = {plain_name(name): name for name in reversed(row)}
    is_wrapped = {"title", "name"}.isdisjoint(names)
    wrappers = [names[name] for name in ROW_WRAPPERS if is_wrapped and isinstance(row.get(names.get(name)), dict)]
    inner = row[wrappers[0]] if wrappers else {}
    name = key_field_of({**row, **inner})
    path = (step_for(wrappers[0]), step_for(name)) if name in inner else (step_for(name),)
    is_one_for_all = len(rows) > 1 and len(set(cells.get(path, {}).values())) < 2
    return {"at": ".".join(path)} if name and not is_one_for_all else None


def _is_api(url: str) -> bool:
    address = address_of(url)
    return address.host.startswith("api.") or "api" in address.segments


def _are_copies_or_shelves(rows: list[Any], facts: dict[str, Any], links: list[Path]) -> bool:
    """Rows with no title or link are one video's qualities, and rows whose link is in a list hold the real rows."""
    held = (row.get(links[0][0]) for row in rows if links and len(links[0]) > 1 and isinstance(row, dict))
    is_shelf = any(isinstance(inner, list) and inner and isinstance(inner[0], dict) for inner in held)
    is_bare = isinstance(rows[0], dict) and not (links or "title" in facts or "cover" in facts or "id" in rows[0])
    return is_shelf or is_bare


def _are_unlike(rows: list[Any]) -> bool:
    """A table's rows have mostly the same fields. A list of settings, or of a page's parts, does not."""
    uses = Counter(key for row in rows if isinstance(row, dict) for key in row)
    return 5 * sum(count for count in uses.values() if 2 * count > len(rows)) < 3 * uses.total()
