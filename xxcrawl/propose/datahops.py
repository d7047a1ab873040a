"""The hops to addresses that stand in data: in a reply, an attribute, or a script of the page or of the whole site."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.language import tr
from xxcrawl.parse.address import address_of, parameters_of, plain_name
from xxcrawl.parse.elements import selector_for
from xxcrawl.parse.filekinds import Kind, extension, kind_of, path_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.scripts import SHORT_SCRIPT_LENGTH, code_with_holes
from xxcrawl.parse.values import Leaf, data_of, leaves
from xxcrawl.parse.words import doubt_in, words_in
from xxcrawl.plan.expression import Rule
from xxcrawl.propose.addresses import addresses_in, filled, written_in
from xxcrawl.propose.hop import HopProposal, Promise
from xxcrawl.read.links import answers_an_age_check, is_act
from xxcrawl.read.playlinks import has_key, own_key

MAX_LEAVES = 5000  # of one script or reply
_MOST_SCRIPTS = 3
_MOST_BUTTONS = 3000
_MOST_ADDRESSES = 40  # of one script
_LONGEST_SCRIPT = 200_000
_REQUEST = re.compile(rf"\b(?i:{'|'.join(sorted(hints.REQUESTS - {'json', 'load'}))})\(")


def hops_in_reply(page: Page) -> Iterator[HopProposal]:
    """The links of a list of titled rows lead to other videos."""
    found = list(leaves(page.data, MAX_LEAVES))
    rows = Counter(leaf.path for leaf in found if "title" in leaf.record)
    for leaf in found:
        for hop in _hops(leaf, addresses_in(leaf, {}, page), page):
            yield replace(hop, promise=Promise.ADDRESS) if rows[leaf.path] > 2 and hop.promise > Promise.OWN else hop


def hops_in(element: HtmlElement, page: Page, waits_for: Container[str]) -> Iterator[tuple[Leaf, HopProposal]]:
    """`waits_for` has the tags that stand empty on the page, for a script to fill."""
    holder, code = {"css": selector_for(element)}, (element.text or "") * (element.tag == "script")
    context = () if code else words_in(f"{element.get('id', '')} {element.get('class', '')[:60]}")
    named = [
        (leaf, replace(hop, is_played=hop.is_posted and _is_played(use_of(leaf, code))))
        for leaf in leaves(data_of(element, page), MAX_LEAVES)
        for hop in _hops(leaf, addresses_in(leaf, holder, page), page, context, waits_for)
    ]
    known = {hop.url for _, hop in named}
    requests = requests_in(code) if len(code) < SHORT_SCRIPT_LENGTH else ()
    for leaf in (leaf for leaf in requests if "{" in written_in(leaf)):
        yield from ((leaf, hop) for hop in _harmless(leaf, code, page) if hop.url not in known)
    yield from named


def shared_scripts(page: Page) -> list[str]:
    """The addresses of those that may be the site's own work, and no library: first the player's, then the last."""
    tags = islice(page.tree.iter("script"), 100) if page.data is None else ()
    urls = [url for tag in tags if (url := page.join(tag.get("src", ""))) and not is_act(url)]
    own = [url for url in reversed(urls) if address_of(url).is_on_site_of(address_of(page.url)) and ".min." not in url]
    if own and _has_an_age_check(page):
        return []  # one of a script's requests may then be the answer
    return sorted(own, key=lambda url: hints.VIDEO.isdisjoint(words_in(path_of(url))))[:_MOST_SCRIPTS]


def _has_an_age_check(page: Page) -> bool:
    buttons = islice(page.tree.iter("a", "button"), _MOST_BUTTONS)
    return bool(hints.AGE_CHECK.search(page.text)) and any(map(answers_an_age_check, buttons))


def asked_by(code: str, page: Page) -> list[HopProposal]:
    """What a shared script would ask for on this page, to play it or to list it."""
    found = (
        hop for leaf in requests_in(code) for hop in _harmless(leaf, code, page) if hop.promise >= Promise.POSSIBLE
    )
    return sorted(found, key=lambda hop: -hop.promise)


def _harmless(request: Leaf, code: str, page: Page) -> Iterator[HopProposal]:
    """Any request may be a button's act, so one counts only if the script plays its reply, or lists it."""
    use = use_of(request, code)
    for hop in _hops(request, filled(written_in(request), page), page, waits_for={"video"}):
        is_constant = hop.link.keys() == {"template"}
        is_listed = is_constant and not hop.is_posted and hints.LISTING_CODE.search(use)
        is_played = not is_constant and _is_played(use)
        if (is_played or is_listed or counts_pages(hop.url)) and not is_act(hop.url):
            yield replace(hop, is_played=is_played)


def counts_pages(url: str) -> bool:
    return any(
        plain_name(name) in hints.COUNTER_KEYS and value in ("0", "1") for name, value in parameters_of(url).items()
    )


def use_of(request: Leaf, code: str) -> str:
    """The code between it and the next request."""
    written = max(re.split(r"\{.*?\}|\?", request.value), key=lambda piece: (piece in code, len(piece)))
    start = code.find(written) + len(written)
    if len(calls := list(islice(_REQUEST.finditer(code), 2))) == 1:
        start = max(start, calls[0].end())  # the address may stand in a variable
    return _REQUEST.split(code[start : start + 600], 1)[0] if len(written) > 2 and written in code else ""


def _is_played(use: str) -> bool:
    return bool(hints.PLAYING_CODE.search(use))


def requests_in(code: str) -> Iterator[Leaf]:
    """The addresses that the code asks for, with holes."""
    found = leaves(code_with_holes(code), MAX_LEAVES) if len(code) < _LONGEST_SCRIPT and _REQUEST.search(code) else ()
    texts = (
        leaf for leaf in found if isinstance(leaf.value, str) and not {"/", "?", ".", "&"}.isdisjoint(written_in(leaf))
    )
    asked = (leaf for leaf in texts if "data" not in leaf.path and not hints.REQUESTS.isdisjoint(_names_of(leaf)))
    return islice(asked, _MOST_ADDRESSES)


def is_posted(request: Leaf) -> bool:
    methods = (*request.path[-2:], *(request.record.get(key) for key in ("type", "method")))
    return any(str(method).lower() == "post" for method in methods)


def _names_of(leaf: Leaf) -> tuple[str, ...]:
    return words_in(" ".join(leaf.path[-3:]))


def _hops(
    leaf: Leaf,
    addresses: list[tuple[str, Rule]],
    page: Page,
    context: tuple[str, ...] = (),
    waits_for: Container[str] = (),
) -> list[HopProposal]:
    readable = (pair for pair in addresses if pair[0] and kind_of(pair[0]) in (Kind.PAGE, Kind.UNKNOWN, Kind.OTHER))
    return [_judged(leaf, url, rule, page, context, waits_for) for url, rule in readable]


def _judged(
    leaf: Leaf, url: str, rule: Rule, page: Page, context: tuple[str, ...], waits_for: Container[str]
) -> HopProposal:
    names = (*context, *_names_of(leaf))
    address = words_in(url.partition("//")[2].partition("/")[2])
    where = ".".join(leaf.path[-2:])[-40:]
    is_asked_for = not hints.REQUESTS.isdisjoint(names[-3:])
    is_setting = not hints.SETTINGS.isdisjoint(names[-1:]) and not hints.VIDEO.isdisjoint(names)
    is_framed = not {"embed", "iframe"}.isdisjoint(names) and bool({"url", "src", "embed", "iframe"} & {*names[-1:]})
    promise, is_data = Promise.OWN if has_key(url, own_key(page.url)) else Promise.ADDRESS, True
    if doubt_in(" ".join(leaf.path)) or hints.WIDGET_ADDRESS.search(url[:300]) or extension(url) == "js":
        promise = min(promise, Promise.OWN)
    elif not hints.VIDEO_DATA.isdisjoint(names + address) and (
        is_asked_for or is_setting or hints.DATA_ADDRESS.search(url)
    ):
        promise = Promise.LIKELY
    elif is_framed:
        promise, is_data = Promise.LIKELY, False
    elif is_asked_for and "video" in waits_for:
        promise = Promise.POSSIBLE
    elif (
        (hints.PAGE_ADDRESS.search(url) and "/watch" not in url)
        or "/e/" in url
        or ("iframe" in waits_for and names[-1:] == ("src",))
    ):
        promise, is_data = Promise.POSSIBLE, False
    evidence = tr("an address in {where}", where=where)
    hop = HopProposal((url,), rule, evidence, promise, is_data, is_value=True, is_posted=is_posted(leaf))
    type_stated = str([leaf.record.get(key) for key in ("headers", "contentType")]) if hop.is_posted else ""
    return replace(hop, sends_json="axios" in names or "/json" in type_stated)
