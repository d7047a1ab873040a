"""WordPress: its posts in a theme, a feed or the REST API. All three know a post by its permalink."""

from __future__ import annotations

import re
from dataclasses import replace

from lxml.html import HtmlElement

from xxcrawl.extract import read_video
from xxcrawl.extract.model import Facts, Video
from xxcrawl.listing.candidates import candidates_of
from xxcrawl.listing.cards import Card, cards_in
from xxcrawl.listing.entries import Entry, group_of, plain_text, videos_in_markup
from xxcrawl.listing.feed import read_feed
from xxcrawl.listing.files import media_at
from xxcrawl.listing.model import Group, Listing
from xxcrawl.listing.queries import parameters_of, whole_number, with_parameter
from xxcrawl.listing.regions import Region, Regions
from xxcrawl.listing.rows import Row, objects_in, text_in
from xxcrawl.listing.single import single_video
from xxcrawl.listing.webpage import paged, read_webpage
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.page import Page, join

KIND = "WordPress"
_FEED_GENERATOR = re.compile(r"<generator[^<>]{0,200}>(?:https?://wordpress\.(?:org|com)|WordPress)")
_POST_CLASS = re.compile(r"(?:^|\s)post-\d+\s")
_POST_VIEWS = frozenset({"blog", "archive", "search"})
_DEFAULT_PAGE_SIZE = 10


def read_wordpress(page: Page, continued: bool) -> Listing | None:
    if page.json is not None:
        return _read_api(page)
    if _FEED_GENERATOR.search(page.text, 0, 20_000):
        feed = read_feed(page, continued)
        return feed and _followed_by(replace(feed, kind=f"{KIND} feed", groups=_sure(feed.groups)), page, "paged")
    return _read_theme(page, continued) if "type-" in page.text and "wp-" in page.text else None


def _sure(groups: tuple[Group, ...]) -> tuple[Group, ...]:
    """Any post may hold a video, however many before it held none."""
    return tuple(replace(group, is_sure=True) for group in groups)


def _followed_by(listing: Listing, page: Page, parameter: str) -> Listing:
    """WordPress names no next page here, and refuses the one after the last."""
    if listing.next_url or not listing.groups:
        return listing
    following = (whole_number(parameters_of(page.url).get(parameter)) or 1) + 1
    url = with_parameter(page.url, parameter, following)
    return replace(listing, next_url=url, pager=f"WordPress's {parameter}", next_is_guess=True)


def _read_theme(page: Page, continued: bool) -> Listing | None:
    body = page.tree.find("body")
    views = [] if body is None else body.get("class", "").split()
    if "single" in views and not continued:
        reading = read_video(page)
        return single_video(page, reading) if reading.video.media or reading.hops else None
    regions = Regions(page.tree)
    marked = [post for post in page.tree.iter("article", "li", "div") if _is_post(post)]
    wrappers = {ancestor for post in marked for ancestor in post.iterancestors()}
    posts = (post for post in marked if post not in wrappers)
    found = (_permalink(cards_in(post, page)) for post in posts if regions.place_of(post).region < Region.SIDE)
    cards = list({card.link.source_id: card for card in found if card}.values())
    if not cards:
        return None
    if _POST_VIEWS.isdisjoint(views):
        # A page built from blocks may show a few posts beside its real listing.
        generic = read_webpage(page, continued)
        if any(group.is_sure and len(group.candidates) > len(cards) for group in generic.groups):
            return generic
    return paged(KIND, [Group("posts", tuple(candidates_of(cards, page)), id_rule="the permalink")], page)


def _permalink(cards: list[Card]) -> Card | None:
    """A post's text may link to anything, but its title and its date link to the post."""
    named = (
        card
        for card in cards
        if any(link.is_headline or "bookmark" in link.place.element.get("rel", "") for link in card.links)
    )
    return next(named, cards[0] if cards else None)


def _is_post(element: HtmlElement) -> bool:
    names = element.get("class", "")
    return " type-" in names and " type-page" not in names and bool(_POST_CLASS.search(names))


def _read_api(page: Page) -> Listing | None:
    posts = objects_in(page.json)
    if not posts or not (_rendered(posts[0], "guid") and text_in(posts[0], "link")):
        return None
    listing = Listing(f"{KIND} API", _sure(group_of(list(filter(None, (_entry(post, page) for post in posts))))))
    is_full = len(posts) >= (whole_number(parameters_of(page.url).get("per_page")) or _DEFAULT_PAGE_SIZE)
    return _followed_by(listing, page, "page") if is_full else listing


def _rendered(post: Row, name: str) -> str:
    field = post.get(name)
    return text_in(field, "rendered") if isinstance(field, dict) else ""


def _entry(post: Row, page: Page) -> Entry | None:
    link, upload = join(page.url, text_in(post, "link")), join(page.url, text_in(post, "source_url"))
    if upload and not is_media_url(upload, text_in(post, "mime_type")):
        return None
    facts = Facts(
        title=plain_text(_rendered(post, "title")),
        description=plain_text(_rendered(post, "excerpt")),
        published_at=parse_date(post.get("date")),
        evidence={"title": "the API"},
    )
    uploaded = [Video(media=(media_at(upload, "source_url"),))] if upload else []
    return Entry(link, "", Video(facts), uploaded or videos_in_markup(_rendered(post, "content"), link))
