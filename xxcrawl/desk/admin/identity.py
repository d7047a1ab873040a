"""Which crawler on a host a profile belongs to. The host keeps seen videos under that id, so the rule must stay."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from xxcrawl.bundle.script import ascii_words, chosen_name, crawler_name, short_hash
from xxcrawl.desk.admin.api import Crawler
from xxcrawl.errors import UsageError, XxcrawlError
from xxcrawl.language import tr
from xxcrawl.plan.profile import Profile

_UPLOADED_FILE = re.compile(r"(?:.*[/\\])?(xx-[a-z0-9-]+)-[0-9a-f]{10}\.py")
_MOST_WORD_CHARACTERS = 32


def own_id(profile: Profile) -> str:
    """From a chosen name, so that it outlasts a move of the site; with none, from the listing's address."""
    if chosen_name(profile):
        words, identity = ascii_words(profile) if _has_ascii_words(profile.name) else "", profile.name
    else:
        parts = urlsplit(profile.url)
        host_and_port = parts.netloc.lower().removeprefix("www.")
        words, identity = ascii_words(profile), f"{host_and_port}{parts.path.rstrip('/')}?{parts.query}"
    return "-".join(filter(None, ("xx", words[:_MOST_WORD_CHARACTERS].strip("-"), short_hash(identity.encode()))))


def file_name(profile: Profile, script: bytes) -> str:
    """New for new content, so that no live script is overwritten. It also marks a crawler that was taken over."""
    return f"{own_id(profile)}-{short_hash(script)}.py"


def existing_crawler(profile: Profile, crawlers: Sequence[Crawler]) -> Crawler | None:
    """The crawler that an upload of `profile` updates. Where there is none, one can safely be created."""
    wanted, name = own_id(profile), crawler_name(profile)
    matches = [crawler for crawler in crawlers if (_uploaded_as(crawler) or crawler.id) == wanted]
    if len(matches) > 1:
        ids = ", ".join(crawler.id for crawler in matches)
        raise XxcrawlError(tr("Several crawlers run {name} ({ids}); choose one with --replace ID.", name=name, ids=ids))
    if matches:
        return matches[0]
    for crawler in crawlers:
        is_another_listing = not chosen_name(profile) and _uploaded_as(crawler)  # both are named after their site
        if crawler.id == wanted or (crawler.name == name and not is_another_listing):
            raise XxcrawlError(
                tr(
                    "The host already has the crawler {name} ({id}), and nothing was changed. Take it over "
                    "with --replace {id}, or give this one another name.",
                    name=crawler.name,
                    id=crawler.id,
                )
            )
        if wanted.startswith(f"{crawler.id}-") or crawler.id.startswith(f"{wanted}-"):
            raise XxcrawlError(
                tr(
                    "The host would mix the videos of {wanted} with those of {id}, since one id starts the other.",
                    wanted=wanted,
                    id=crawler.id,
                )
            )
    return None


def crawler_to_replace(crawler_id: str, crawlers: Sequence[Crawler]) -> Crawler:
    for crawler in crawlers:
        if crawler.id == crawler_id:
            return crawler
    raise UsageError(
        tr(
            "--replace: the host has no crawler {crawler_id}; `xxcrawl status` shows each one's id.",
            crawler_id=crawler_id,
        )
    )


def _uploaded_as(crawler: Crawler) -> str:
    file = _UPLOADED_FILE.fullmatch(crawler.script_path)
    return file[1] if file else ""


def _has_ascii_words(name: str) -> bool:
    return name.isascii() and any(map(str.isalnum, name))
