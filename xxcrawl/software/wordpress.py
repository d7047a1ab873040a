"""WordPress: its posts in a theme, a feed or the REST API. All three know a post by its permalink."""

from __future__ import annotations

import re
from typing import Any

from xxcrawl.parse.page import Page
from xxcrawl.parse.values import at
from xxcrawl.read.clip import Clip
from xxcrawl.read.feeds import clips_in_markup

Rules = dict[str, Any]

_FEED_GENERATOR = re.compile(r"<generator[^<>]{0,200}>(?:https?://wordpress\.(?:org|com)|WordPress)")
_POST_VIEWS = frozenset({"blog", "archive", "search"})
_IS_POST = "(self::article or self::li or self::div) and contains(@class, ' type-') and contains(@class, 'post-')"
_POSTS = f"//*[{_IS_POST}][not(contains(@class, ' type-page') or ancestor::aside or .//*[{_IS_POST}])]"
_API_RULES = {
    "rows": "$[?media_type != 'image']",
    "link": "$.link",
    "title": {"json": "title.rendered", "then": "text"},
    "media": [
        {"json": "source_url", "then": "files"},
        {"json": "content.rendered", "then": "wordpress_players"},
    ],
    "cover": ['$._embedded."wp:featuredmedia"[].source_url', "$.jetpack_featured_media_url"],
    "description": {"json": "excerpt.rendered", "then": "text"},
    "date": "$.date",
    "page_parameter": "page",
}


def listing_rules(page: Page) -> Rules | None:
    if isinstance(page.json, list):
        is_api = at(page.json[:1], ("guid", "rendered")) and at(page.json[:1], ("link",))
        return _API_RULES if is_api else None
    if page.xml is not None:  # its feed names no next page, and refuses the one after the last
        return {"format": "feed", "page_parameter": "paged"} if _FEED_GENERATOR.search(page.text, 0, 20_000) else None
    body = page.tree.find("body") if page.data is None and "type-" in page.text and "wp-" in page.text else None
    if body is None or _POST_VIEWS.isdisjoint(body.get("class", "").split()):
        return None
    # A post's text may link to anything, but its title and its date link to the post.
    places = [("h1 a", "h2 a", "h3 a"), ("a[rel~=bookmark]",), ("h4 a", "h5 a"), ("a",)]
    links = [", ".join(f"{selector}::attr(href)" for selector in place) for place in places]
    return {"rows": _POSTS, "link": links}


def _players(markup: Any, page: Page) -> list[Clip]:
    return clips_in_markup(Page.of_markup(page.url, str(markup)))


STEPS = {"wordpress_players": _players}
