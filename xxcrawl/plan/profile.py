"""A profile, checked and compiled."""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote, urlsplit

from xxcrawl import USER_AGENT, limits
from xxcrawl.errors import UsageError
from xxcrawl.language import tr
from xxcrawl.parse.page import join
from xxcrawl.plan.choices import Filter, MediaChoice
from xxcrawl.plan.expression import Compiler
from xxcrawl.plan.hooks import Hook, compile_hooks
from xxcrawl.plan.model import PLAN_KEYS, Plan
from xxcrawl.plan.table import Table, refusal, unknown
from xxcrawl.text import one_line
from xxcrawl.urls import is_within, origin, sendable, typed_url

KEYS = (
    *("name", "url", "feeds", "episodes", "store", "offline"),
    *("mirrors", "stop_after_seen", "max_pages", "tags"),
    *("user_agent", "timeout", "delay", "concurrency", "media_concurrency", "headers", "cookies"),
    *(*PLAN_KEYS, "media", "filter", "hooks"),
)
MOST_FEEDS = 64
_MOST_LISTINGS, _MOST_MIRRORS, _MOST_TAGS = 64, 16, 100
_FEED_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_HEADER_TARGETS = ("pages", "media", "covers")


@dataclass(frozen=True)
class Feed:
    id: str
    label: str
    urls: tuple[str, ...]  # of listings that take turns

    @property
    def url(self) -> str:
        return self.urls[0]


@dataclass(frozen=True)
class Profile:
    source: Mapping[str, Any]  # as written: what a bundle carries
    name: str
    feeds: tuple[Feed, ...]  # the first is crawled
    mirrors: tuple[str, ...]  # origins
    stop_after_seen: int
    max_pages: int
    tags: tuple[str, ...]
    episodes: bool
    store: str
    offline: bool
    user_agent: str
    timeout: float
    delay: float
    concurrency: int
    media_concurrency: int
    headers: Mapping[str, Mapping[str, str]]  # for "pages", "media" and "covers"
    cookies: Mapping[str, str]
    plan: Plan
    media: MediaChoice
    filter: Filter
    resolve_hook: Hook | None

    @property
    def url(self) -> str:
        return self.feeds[0].url if self.feeds else ""

    @property
    def urls(self) -> tuple[str, ...]:
        return self.feeds[0].urls if self.feeds else ()

    @property
    def has_credentials(self) -> bool:
        """Whether requests go out under a user's own account."""
        return bool(self.cookies) or "Authorization" in self.headers["pages"]

    def with_feed(self, feed_id: str) -> Profile:
        chosen = tuple(feed for feed in self.feeds if feed.id == feed_id)
        if not chosen and feed_id not in ("", "default"):
            raise unknown("feeds", tr("feed"), feed_id, [feed.id for feed in self.feeds])
        return replace(self, feeds=chosen or self.feeds)


def compile_profile(source: Mapping[str, Any]) -> Profile:
    table = Table(source, "", KEYS)
    hooks = compile_hooks(table.table("hooks", ("code", "file")).text("code"))
    url = _absolute("url", table.text("url")) if "url" in source else ""
    feeds = _feeds(table, url)
    headers = _headers(table.table("headers", _HEADER_TARGETS), url or (feeds[0].url if feeds else ""))
    return Profile(
        source=source,
        name=one_line(table.text("name")),
        feeds=tuple(replace(feed, urls=tuple(dict.fromkeys(map(sendable, feed.urls)))) for feed in feeds),
        mirrors=_mirrors(table, [url, *(link for feed in feeds for link in feed.urls)]),
        stop_after_seen=table.count("stop_after_seen"),
        max_pages=table.count("max_pages"),
        tags=tuple(filter(None, map(one_line, _at_most(_MOST_TAGS, table, "tags")))),
        episodes=table.flag("episodes"),
        store=table.text("store"),
        offline=_offline(table),
        user_agent=table.header_value("user_agent") or headers["pages"].get("User-Agent", USER_AGENT),
        timeout=min(table.number("timeout", limits.REQUEST_SECONDS, least=0.1), limits.REQUEST_SECONDS),
        delay=table.number("delay", 0),
        concurrency=int(table.number("concurrency", limits.SITE_REQUESTS, 1, limits.SITE_REQUESTS)),
        media_concurrency=int(table.number("media_concurrency", limits.MEDIA_REQUESTS, 1, limits.MEDIA_REQUESTS)),
        headers=headers,
        cookies={**_cookies_in(headers["pages"].pop("Cookie", "")), **table.headers("cookies")},
        plan=Plan.compile(Compiler(hooks), table),
        media=MediaChoice.compile(table),
        filter=Filter.compile(table),
        resolve_hook=hooks.get("resolve"),
    )


def _feeds(profile: Table, base_url: str) -> list[Feed]:
    feeds: list[Feed] = []
    for table in profile.tables("feeds", ("id", "label", "url", "urls")):
        feed_id = table.required_text("id")
        if not _FEED_ID.fullmatch(feed_id) or any(feed.id == feed_id for feed in feeds):
            raise refusal(table.path_of("id"), tr("must be unique, and up to 64 letters, digits, _ and -"))
        if not 0 < len(label := one_line(table.text("label", feed_id))) <= 80:
            raise refusal(table.path_of("label"), tr("must have 1 to 80 characters"))
        feeds.append(Feed(feed_id, label, _listings(table, base_url)))
    if len(feeds) > MOST_FEEDS:
        raise refusal("feeds", tr("the host takes at most {most_feeds}", most_feeds=MOST_FEEDS))
    return feeds or ([Feed("default", "default", (base_url,))] if base_url else [])


def _listings(feed: Table, base_url: str) -> tuple[str, ...]:
    key = "urls" if "urls" in feed.data else "url"
    path = feed.path_of(key)
    if key == "urls" and "url" in feed.data:
        raise refusal(path, tr('a feed takes "url" or "urls", not both'))
    links = _at_most(_MOST_LISTINGS, feed, key) if key == "urls" else [feed.required_text(key)]
    if not links or not all(map(str.strip, links)):
        raise refusal(path, tr("needs at least one address, and no empty one"))
    urls = tuple(_absolute(path, join(base_url, link) or link) for link in links)
    if not are_of_one_site(urls, base_url):
        raise refusal(
            path, tr("must all be on one site, since two sites may use the same ids; make a crawler for each")
        )
    return urls


def are_of_one_site(urls: Sequence[str], base_url: str = "") -> bool:
    return any(all(is_within(url, site) for url in urls) for site in (base_url, *urls))


def _mirrors(profile: Table, own_urls: list[str]) -> tuple[str, ...]:
    """One may be given with the path of the listing, as it is copied from a browser."""
    urls = [_absolute("mirrors", text) for text in _at_most(_MOST_MIRRORS, profile, "mirrors")]
    paths = {"", *(urlsplit(sendable(url)).path.rstrip("/") for url in own_urls if url)}
    for url in urls:
        if urlsplit(url).username:
            raise refusal("mirrors", tr("a mirror takes no user name or password"))
        if urlsplit(sendable(url)).path.rstrip("/") not in paths:
            raise refusal(
                "mirrors", tr("a mirror has the same paths as the site, so write only {origin}", origin=origin(url))
            )
    return tuple(origin(sendable(url)) for url in urls)


def _at_most(most: int, table: Table, key: str) -> list[str]:
    if len(texts := table.texts(key)) > most:
        raise refusal(table.path_of(key), tr("takes at most {most}, not {count}", most=most, count=len(texts)))
    return texts


def _absolute(path: str, url: str) -> str:
    try:
        return typed_url(url)
    except UsageError as error:
        raise refusal(path, str(error)) from None


def _offline(profile: Table) -> bool:
    if profile.flag("offline") and not profile.text("store"):
        raise refusal("offline", tr('needs a "store" to replay'))
    return profile.flag("offline")


def _headers(table: Table, url: str) -> dict[str, dict[str, str]]:
    return {
        target: {**_login(url), **{name.title(): value for name, value in table.headers(target).items()}}
        for target in _HEADER_TARGETS
    }


def _cookies_in(header: str) -> dict[str, str]:
    pairs = (pair.strip().partition("=") for pair in header.split(";"))
    return {name: value for name, _, value in pairs if name}


def _login(url: str) -> dict[str, str]:
    """The header for the user name and password in the administrator's own URL."""
    parts = urlsplit(url)
    if not parts.username:
        return {}
    pair = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
