"""Serves the listing: its pages, its albums, and what stands around it."""

import json
from html import escape

from tests.invented.cards import markup_rows, playlist, record_rows
from tests.invented.players import typed
from tests.invented.wrapping import nesting, place, xml_document

MARKUP = ("cards", "table", "dl", "run")
EMBEDDED = ("script", "attribute")
DATA = ("json", "jsonp", "xml", "jsonl", "m3u")
PAGERS = ("none", "numbers", "window", "word", "letters", "months", "tokens", "countdown", "select", "offsets")


def _in_pages(dice, videos, pager):
    size = len(videos) if pager == "none" else dice.randint(3, 5)
    return [videos[start : start + size] for start in range(0, len(videos), size)]


def _pager(dice, kind, start, pages):
    """The address of each page, and the markup that leads on from each."""
    count, first = len(pages), dice.choice([0, 1, 1])
    labels = {
        "letters": sorted(dice.sample("BDFGKLMNPRST", count)),
        "months": [f"2024-{12 - at:02}" for at in range(count)],
        "countdown": [count - at for at in range(count)],
    }.get(kind, range(1, count + 1))
    keys = {
        "tokens": [dice.token() for _ in pages],
        "offsets": [at * len(pages[0]) for at in range(count)],
        **dict.fromkeys(["letters", "months", "countdown"], labels),
    }.get(kind, range(first, first + count))
    if kind == "letters":
        for letter, videos in zip(labels, pages, strict=True):
            for video in videos:
                video.title = f"{letter}a{dice.phrase().lower()}"
    key, back, on, box = dice.name(), dice.phrase(1, 1), dice.phrase(1, 2), dice.box(dice.randint(1, 2))
    address = dice.choice([f"{start}?{key}={{}}", f"{start}/{key}/{{}}", f"{start}-{{}}.html"])
    targets = [start, *map(address.format, keys[1:])]
    one_step = kind in ("word", "tokens") or (kind in ("countdown", "offsets") and dice.chance(0.5))

    def render(here):
        if kind == "select":
            options = (f'<option value="{targets[n]}"{" selected" * (n == here)}>{n + 1}' for n in range(count))
            return box(f'<select onchange="location=this.value">{"".join(options)}</select>')
        shown = {n: labels[n] for n in range(count) if kind != "window" or abs(n - here) < 2}
        if one_step:
            shown = {n: label for n, label in [(here - 1, back), (here + 1, on)] if 0 <= n < count}
        links = (f"<b>{it}</b>" if n == here else f'<a href="{targets[n]}">{it}</a>' for n, it in shown.items())
        return box(" ".join(links))

    return targets, render if count > 1 else lambda here: ""


def _people(site):
    """Cards that look like the videos' own, often outnumber them, and lead to no video."""
    dice, cards = site.dice, []
    address, card = dice.address(), dice.box()
    for _ in range(dice.randint(3, 9)):
        target, name = address(dice.number()), dice.phrase(2, 2)
        portrait = f'<img src="{site.serve_picture(site.cover_address(dice.token()))}">'
        site.web.routes[target] = site.page(name, f"<h1>{name}</h1>{portrait}<p>{dice.phrase(8, 12)}.</p>")
        cards.append(card(f'<a href="{target}">{portrait}<h3>{name}</h3></a>'))
    return dice.box()("".join(cards))


def _surroundings(site, rows, pager):
    """What every page of the listing repeats. Other videos come only where a reader can tell them from its own."""
    dice, blocks = site.dice, []
    if dice.chance(0.25, "people"):
        blocks.append(_people(site))
    if site.has_pages and pager not in ("letters", "months", "albums", "folders") and dice.chance(0.35, "categories"):
        address, links = dice.address(), []
        for _ in range(3):
            target, name = address(dice.word()), dice.phrase(1, 1)
            site.web.routes[target] = site.page(name, f"<h1>{name}</h1>{rows(site.new_videos(3, listed=False))}")
            links.append(f'<a href="{target}">{name}</a>')
        site.menu += "".join(links)
    if site.has_pages and dice.chance(0.3, "sidebar"):
        videos = site.new_videos(3, listed=False) if pager in PAGERS[1:] else dice.sample(site.videos, 3)
        links = "".join(f'<li><a href="{video.link}">{escape(video.title)}</a></li>' for video in videos)
        blocks.append(f"<aside><h3>{dice.phrase(1, 2)}</h3><ul>{links}</ul></aside>")
    split = dice.randint(0, len(blocks))
    return lambda body: site.page(site.name, "".join([*blocks[:split], body, *blocks[split:]]))


def _serve_albums(site, start, rows, kind):
    """Albums stand side by side. Folders stand one within another, each beside some videos."""
    dice, page = site.dice, _surroundings(site, rows, kind)
    box, card, address = dice.box(), dice.box(), dice.address()
    groups = _in_pages(dice, site.videos, kind)
    if kind == "folders":
        target, parent = start + "/", ""
        for videos in groups:
            name = dice.word() + "/"
            below = f'<a href="{name}">{name}</a>' * (videos is not groups[-1])
            site.web.routes[target] = page(box(parent + below) + rows(videos))
            target, parent = target + name, '<a href="../">../</a> '
        return start + "/"
    cards = []
    for videos in groups:
        target, name = address(dice.number(3)), dice.phrase()
        site.web.routes[target] = page(f"<h1>{name}</h1>{rows(videos)}")
        picture = f'<img src="{videos[0].cover}">' * (site.cover_in == "card")
        cards.append(card(f'<a href="{target}">{picture}{name}</a> ({len(videos)})'))
    site.web.routes[start] = page(box("".join(cards)))
    return start


def _embedded_rows(site, kind):
    records, nest = record_rows(site), nesting(site.dice, site.dice.randint(0, 2))
    put = place(site.dice, "rows", ["attribute"] if kind == "attribute" else ["variable", "call", "json-script"])
    return lambda videos: put(nest(records(videos)))


def _serve_markup(site, start, kind):
    dice = site.dice
    rows = markup_rows(site, kind) if kind in MARKUP else _embedded_rows(site, kind)
    pager = dice.pick("pager", [*PAGERS, "albums", "folders"])
    if pager in ("albums", "folders"):
        return _serve_albums(site, start, rows, pager)
    pages = _in_pages(dice, site.videos, pager)
    targets, links = _pager(dice, pager, start, pages)
    page, outer = _surroundings(site, rows, pager), dice.box(dice.randint(0, 2))
    first_only = dice.box(len(pages) > 1 and dice.chance(0.25, "shallower"), ["div"])
    total = f"<p>{len(site.videos)} {dice.word()}</p>" * dice.chance(0.3, "total")
    also_above = dice.chance(0.2)
    for at, videos in enumerate(pages):
        body = rows(videos) if at else first_only(rows(videos))
        site.web.routes[targets[at]] = page(outer(total + links(at) * also_above + body + links(at)))
    return targets[0]


def _data_document(site, kind):
    """Turns videos, and the fields that stand beside their rows, into a reply."""
    dice = site.dice
    if kind == "m3u":
        return lambda videos, beside: typed(playlist(site, videos), "audio/x-mpegurl; charset=utf-8")
    rows = record_rows(site, arrays_allowed=kind != "xml")
    if kind == "jsonl":
        return lambda videos, beside: typed("\n".join(map(json.dumps, rows(videos))), "application/x-ndjson")
    key, callback, nest = dice.name(), dice.word(), nesting(dice, dice.randint(0, 2))
    write, content_type = {
        "json": (json.dumps, "application/json"),
        "jsonp": (lambda tree: f"{callback}({json.dumps(tree)});", "text/javascript"),
        "xml": (kind == "xml" and xml_document(dice), "application/xml"),
    }[kind]
    return lambda videos, beside: typed(write({key: nest(rows(videos)), **beside}), content_type)


def _serve_data(site, start, kind):
    """A counter or a cursor shows in the first address, since nothing else would tell its parameter."""
    dice, document = site.dice, _data_document(site, kind)
    pagers = {"m3u": ["none"], "jsonl": ["none", "counter"]}.get(kind, ["none", "link", "counter", "offset", "cursor"])
    pager = dice.pick("pager", pagers)
    pages, key, size_key = _in_pages(dice, site.videos, pager), dice.name(), dice.name()
    size, ahead = len(pages[0]), range(len(pages) + 1)
    cursors = ["", *(dice.token() for _ in pages)]
    targets = {
        "counter": [f"{start}?{key}={at + 1}" for at in ahead],
        "offset": [f"{start}?{size_key}={size}&{key}={at * size}" for at in ahead],
        "cursor": [f"{start}?{key}={cursor}" for cursor in cursors],
    }.get(pager, [start, *(f"{start}?{key}={cursor}" for cursor in cursors[1:])])
    states_total = kind in ("json", "jsonp", "xml") and (pager in ("counter", "offset") or dice.chance(0.3))
    total = {dice.name(): len(site.videos)} if dice.chance(states_total, "total") else {}
    for at, videos in enumerate(pages):
        onward = {"link": targets, "cursor": cursors}.get(pager)
        beside = {key: onward[at + 1] if at + 1 < len(pages) else ""} if onward else {}
        site.web.routes[targets[at]] = document(videos, total | beside)
    first, past_the_end = site.web.routes[targets[0]], document([], total)
    site.web.routes[start] = lambda asked: past_the_end if "?" in asked.target else first
    return targets[0]


def serve_listing(site, kind):
    """Gives the target that a user would start from."""
    return (_serve_data if kind in DATA else _serve_markup)(site, f"/{site.dice.name()}", kind)
