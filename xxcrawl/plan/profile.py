"""A profile, checked and compiled."""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping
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
from xxcrawl.urls import sendable, typed_url

KEYS = (
    *("name", "url", "feeds", "episodes", "store", "offline"),
    *("user_agent", "timeout", "delay", "concurrency", "media_concurrency", "headers", "cookies"),
    *(*PLAN_KEYS, "media", "filter", "hooks"),
)
MOST_FEEDS = 64
_FEED_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_HEADER_TARGETS = ("pages", "media", "covers")


@dataclass(frozen=True)
class Feed:
    id: str
    label: str
    url: str


@dataclass(frozen=True)
class Profile:
    source: Mapping[str, Any]  # as written: what a bundle carries
    name: str
    feeds: tuple[Feed, ...]  # the first is crawled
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
        feeds=tuple(replace(feed, url=sendable(feed.url)) for feed in feeds),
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
    for table in profile.tables("feeds", ("id", "label", "url")):
        feed_id, link = table.required_text("id"), table.required_text("url")
        if not _FEED_ID.fullmatch(feed_id) or any(feed.id == feed_id for feed in feeds):
            raise refusal(table.path_of("id"), tr("must be unique, and up to 64 letters, digits, _ and -"))
        if not 0 < len(label := one_line(table.text("label", feed_id))) <= 80:
            raise refusal(table.path_of("label"), tr("must have 1 to 80 characters"))
        feeds.append(Feed(feed_id, label, _absolute(table.path_of("url"), join(base_url, link) or link)))
    if len(feeds) > MOST_FEEDS:
        raise refusal("feeds", tr("the host takes at most {most_feeds}", most_feeds=MOST_FEEDS))
    return feeds or ([Feed("default", "default", base_url)] if base_url else [])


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
