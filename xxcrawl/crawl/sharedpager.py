"""A listing that shows no pager may get its further pages through one of the site's scripts."""

from __future__ import annotations

import contextlib
from functools import partial
from typing import Any

from xxcrawl.crawl.listings import Listings
from xxcrawl.errors import CrawlError
from xxcrawl.language import tr
from xxcrawl.learn.containment import read
from xxcrawl.learn.discovery import Discovery
from xxcrawl.learn.laterpage import read_later_page
from xxcrawl.learn.leads import Place
from xxcrawl.learn.turns import Turn
from xxcrawl.plan.model import Plan
from xxcrawl.plan.paging import Paging, Position
from xxcrawl.propose.datahops import shared_scripts
from xxcrawl.propose.pagers import PagerProposal, Sureness
from xxcrawl.propose.scriptpagers import counted_requests
from xxcrawl.read.links import is_act

_MOST_SCRIPTS = 2
_MOST_REQUESTS = 2  # of one script
_BEFORE_THE_FIRST = Position(pages_before=-1, rows_before=-1, rows_here=1)


async def turns_by_script(listings: Listings, first: Discovery, plan: Plan) -> list[Turn]:
    page = first.listing.page
    for script_url in shared_scripts(page)[:_MOST_SCRIPTS]:
        with contextlib.suppress(CrawlError):
            script = await listings.page(Place(script_url, page.url))
            for rules in (await read(page, partial(counted_requests, script.text)))[:_MOST_REQUESTS]:
                if await _starts_with_this_page(listings, rules, first, plan):
                    pager = PagerProposal(rules, tr("a script's page number"), Sureness.GUESS)
                    return [Turn(url, pager, page) for url in pager.paging.onward(page, Position(0, 0, first.rows))]
    return []


async def _starts_with_this_page(listings: Listings, rules: dict[str, Any], first: Discovery, plan: Plan) -> bool:
    """The script serves the whole site, so its request may be another listing's."""
    place = Place(Paging.proposed(rules).onward(first.listing.page, _BEFORE_THE_FIRST)[0], first.place.url)
    if is_act(place.url, listing_url=first.place.url):
        return False
    read_rows = partial(read_later_page, place=place, before=first, first_url=first.place.url, plan=plan)
    again = await read(await listings.page(place), read_rows)
    ours, theirs = ({row.source_id for group in it.groups for row in group.candidates} for it in (first, again))
    return len(ours & theirs) > len(ours ^ theirs)
