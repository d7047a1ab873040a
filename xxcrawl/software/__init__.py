"""Site software, each kind known by its pages and never by a host name. Each gives rules in the form of a profile.

A module has `listing_rules(page)`, which gives keys of `[listing]`, and `route(page)`, which gives keys of a route.
Both give None for a page of other software. `STEPS` holds the steps that those rules need.
"""

from collections.abc import Callable, Iterable
from typing import Any

from xxcrawl.parse.page import Page
from xxcrawl.software import kvs, maccms, peertube, wordpress

LISTINGS = {"MacCMS": maccms.listing_rules, "PeerTube": peertube.listing_rules, "WordPress": wordpress.listing_rules}
ROUTES = {"MacCMS": maccms.route, "PeerTube": peertube.route, "KVS": kvs.route}
STEPS: dict[str, Callable[[Any, Page], Iterable[Any]]] = {
    **maccms.STEPS,
    **peertube.STEPS,
    **kvs.STEPS,
    **wordpress.STEPS,
}


def media_rules(page: Page) -> list[Any]:
    """The rules for the files that known software names on this very page."""
    routes = (route_of(page) or {} for route_of in ROUTES.values())
    return [route["media"] for route in routes if "media" in route]
