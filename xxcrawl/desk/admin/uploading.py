"""Puts a profile on a host: store a new file, test it, and only then point the crawler at it."""

from __future__ import annotations

from collections.abc import Callable

from xxcrawl.bundle.script import crawler_name, script_for
from xxcrawl.desk.admin.api import Crawler, Host, StoredScript
from xxcrawl.desk.admin.identity import file_name, own_id
from xxcrawl.errors import XxcrawlError
from xxcrawl.language import tr
from xxcrawl.plan.profile import Profile
from xxcrawl.text import loggable


def upload(host: Host, profile: Profile, existing: Crawler | None, proxy: str, say: Callable[[str], None]) -> str:
    """Gives the crawler's id. An empty `proxy` keeps the crawler's own."""
    name, crawler_id = crawler_name(profile), existing.id if existing else own_id(profile)
    script = script_for(profile, host.protocol, "xxcrawl rebuild FILE")
    stored = host.store(file_name(profile, script), script)
    say(
        tr(
            "Uploaded {name} as {protocol}; the host is testing it, which can take a few minutes.",
            name=name,
            protocol=host.protocol,
        )
    )
    new_settings = {"proxy": proxy} if proxy else {}
    test = host.test(stored, _settings(existing, new_settings).get("proxy", ""), _feed(existing, stored))
    if not test.passed:
        log = "\n".join(map(loggable, test.log))
        raise XxcrawlError(
            tr("{name} failed the host's test, so no crawler was changed. The host's log:\n{log}", name=name, log=log)
        )
    say(tr("The test passed, with the video: {title}", title=test.title))
    current = host.crawler(crawler_id)  # its settings may have been changed during the test
    if existing and not current:
        raise XxcrawlError(
            tr("The crawler {crawler_id} was deleted during the test, so nothing was saved.", crawler_id=crawler_id)
        )
    feed_id = _feed(current, stored)
    saved = host.save(crawler_id, stored, _settings(current, new_settings), feed_id)
    if current:
        say(
            tr("Switched {crawler_id} to the new script; its settings and seen videos are kept.", crawler_id=crawler_id)
        )
    else:
        say(tr("Created the crawler {name} ({crawler_id}).", name=name, crawler_id=crawler_id))
    if current and current.feed_id not in ("", "default", feed_id):
        say(
            tr(
                "The new script has no feed {feed_id}, so the crawler now reads the feed {new_feed_id}.",
                feed_id=current.feed_id,
                new_feed_id=feed_id,
            )
        )
    if saved.is_deferred:
        say(tr("The crawler is running, and the host will switch it when that run has ended."))
    if saved.warning:
        raise XxcrawlError(
            tr(
                "The host saved {crawler_id}, but could not make it ready: {warning}",
                crawler_id=crawler_id,
                warning=loggable(saved.warning),
            )
        )
    return crawler_id


def _settings(crawler: Crawler | None, changed: dict[str, str]) -> dict[str, str]:
    return {**(crawler.settings if crawler else {}), **changed}


def _feed(crawler: Crawler | None, script: StoredScript) -> str:
    """The host refuses a save that would keep a feed which the new script lacks."""
    if not crawler or not crawler.feed_id:
        return ""
    return crawler.feed_id if crawler.feed_id in script.feed_ids else next(iter(script.feed_ids), "default")
