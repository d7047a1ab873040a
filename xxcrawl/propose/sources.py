"""The addresses at which the rows of a page that lists nothing may be, each with its rule."""

from __future__ import annotations

import re
from collections.abc import Iterable

from xxcrawl import hints
from xxcrawl.parse.address import address_of
from xxcrawl.parse.filekinds import file_name
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Rule, run, then
from xxcrawl.propose.datahops import counts_pages, shared_scripts
from xxcrawl.propose.hop import HopProposal, Promise

Source = tuple[str, Rule]

_MOST_NAMED = 4
_FEEDS = "link[type$='/rss+xml']:not([href*=comments]), link[type$='/atom+xml'], link[type$='/feed+json']"
_PLAIN_NAME = re.compile(r"[\w.~%-]+")


def named_sources(page: Page, hops: list[HopProposal]) -> list[Source]:
    """A redirect, a frame or an API."""
    named = sorted(
        filter(_may_be_a_listing, hops), key=lambda hop: (-hop.promise, not hints.LISTING_ADDRESS.search(hop.url))
    )
    return _on_its_site((_source(hop, page) for hop in named[:_MOST_NAMED]), page)


def script_sources(page: Page) -> list[Source]:
    """A script of the site's may hold the rows, or ask for them."""
    names = ((url, file_name(url)) for url in shared_scripts(page))
    return [(url, {"css": f'script[src*="{it}"]', "attr": "src"}) for url, it in names if _PLAIN_NAME.fullmatch(it)]


def feed_sources(page: Page) -> list[Source]:
    """A feed has only the newest videos, and often those of the whole site."""
    rule = {"css": _FEEDS, "attr": "href"}
    return _on_its_site(
        ((page.join(link), rule) for link in (run(rule, page, page)[:1] if page.data is None else ())), page
    )


def _may_be_a_listing(hop: HopProposal) -> bool:
    is_data = hop.is_data and (hop.is_value or hints.DATA_ADDRESS.search(hop.url)) and not hop.url.endswith(".js")
    is_plain_frame = hop.is_frame and hop.promise is Promise.LIKELY
    return bool(is_data) or is_plain_frame or hop.promise in (Promise.REDIRECT, Promise.POSSIBLE)


def _source(hop: HopProposal, page: Page) -> Source:
    """It is posted only if it counts pages."""
    if not (hop.is_posted and counts_pages(hop.url)):
        return hop.url, hop.link
    rule = then(hop.link, "post_json" if hop.sends_json else "post_form")
    return next(iter(run(rule, page, page)), hop.url), rule


def _on_its_site(sources: Iterable[Source], page: Page) -> list[Source]:
    return [(url, rule) for url, rule in sources if url and address_of(url).is_on_site_of(address_of(page.url))]
