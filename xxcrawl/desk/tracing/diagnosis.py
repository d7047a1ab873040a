"""Says why a recording gave no profile, and what would."""

from __future__ import annotations

import re

from xxcrawl.desk.tracing.candidates import Candidate
from xxcrawl.desk.tracing.recording import Exchange, Recording, Use
from xxcrawl.desk.tracing.slots import Slot, Where
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import later, tr
from xxcrawl.parse.elements import selector_for
from xxcrawl.parse.filekinds import Kind, kind_of, stream_format
from xxcrawl.text import shorten

_HOOK = later(
    "A hook can do the same in Python: in the profile, `def resolve(video, fetch)` under [hooks] "
    "fetches the page, repeats the script's sum and returns the file's address. See Hooks in "
    "docs/profiles.md"
)
_MOST_NAMED = 3


def dead_end(recording: Recording, candidates: list[Candidate], failures: list[CrawlError]) -> CrawlError:
    traced = [candidate for candidate in candidates if candidate.chains]
    if traced and (untraced := traced[0].written().untraced):
        return _computed_values(recording, untraced)
    if traced and failures:
        return CrawlError(
            failures[0].reason, tr("the browser's requests fail when repeated: {failures}", failures=failures[0])
        )
    if traced:
        return CrawlError(Reason.NO_VIDEO, tr("the rules that were traced do not hold for other videos"))
    if stream := next((one for one in recording.exchanges if kind_of(one.url) is Kind.UNSUPPORTED), None):
        return CrawlError(
            Reason.UNSUPPORTED,
            tr(
                "the site plays {stream_format}, which the host can't download", stream_format=stream_format(stream.url)
            ),
        )
    if recording.files:
        return _computed_address(recording, recording.files[-1])
    if recording.refusals:
        return recording.refusals[0]
    if recording.has_live_connection:
        why = tr("its script asks for a WebSocket or an event stream, which no profile can repeat")
        return CrawlError(
            Reason.NO_VIDEO, tr("no video played in the browser at {url}: {why}", url=recording.url, why=why)
        )
    if recording.is_users:
        advice = tr("record the listing, two further pages and three videos as they play")
        return CrawlError(Reason.NO_VIDEO, tr("the browser asked for no video's file; {advice}", advice=advice))
    advice = tr("with --show you can do the clicking, and --har reads what your own browser saved")
    return CrawlError(
        Reason.NO_VIDEO, tr("no video played in the browser at {url}; {advice}", url=recording.url, advice=advice)
    )


def _computed_values(recording: Recording, untraced: list[tuple[Exchange, Slot]]) -> CrawlError:
    exchange = untraced[0][0]
    slots = [slot for _, slot in untraced]
    named = dict.fromkeys(
        tr("its address") if s.where is Where.ADDRESS else tr("the {text} {name}", text=tr(s.where.value), name=s.name)
        for s in slots
    )
    scripts = _scripts(recording, exchange, [slot.name for slot in slots])
    whose = tr("are your own login's, which stays out of a profile, or ") * recording.is_users
    return CrawlError(
        Reason.NO_VIDEO,
        tr(
            "the request to {url} needs values that no reply gave: {named}. They {whose}are computed by "
            "{scripts}, and no rule can follow that. {text}",
            url=exchange.url.partition("?")[0],
            named=", ".join(named),
            whose=whose,
            scripts=scripts,
            text=tr(_HOOK),
        ),
    )


def _computed_address(recording: Recording, file: Exchange) -> CrawlError:
    source = next((one for one in reversed(recording.sources) if one.index < file.index and _has_values(one)), None)
    values = _values_in(source)[:_MOST_NAMED] if source else []
    origin = (
        tr(", perhaps from {values} in {url}", values=", ".join((name for name, _ in values)), url=source.url)
        if values and source
        else ""
    )
    return CrawlError(
        Reason.NO_VIDEO,
        tr(
            "no reply holds the address {url} or its parts: it is computed by {scripts}{origin}, and no "
            "rule can follow that. {text}",
            url=file.url.partition("?")[0],
            scripts=_scripts(recording, file, [word for _, word in values]),
            origin=origin,
            text=tr(_HOOK),
        ),
    )


def _has_values(source: Exchange) -> bool:
    return not source.is_code and bool(_values_in(source))


def _values_in(source: Exchange) -> list[tuple[str, str]]:
    """The long values without spaces, the longest first: where each stands, and the word that a script would use."""
    assert source.reply
    if source.reply.data is not None:
        found = [(text, name, name) for name, text in re.findall(r'"(\w{1,40})":\s*"([^"\s]{16,})"', source.reply.text)]
    else:
        found = [
            (
                value,
                tr("{name} of {selector_for}", name=name, selector_for=selector_for(element)),
                name.removeprefix("data-"),
            )
            for element in source.reply.tree.iter("*")
            for name, value in element.items()
            if name.startswith("data-") and len(value) >= 16 and " " not in value
        ]
    return [(shorten(place, 60), word) for _, place, word in sorted(found, key=lambda one: -len(one[0]))]


def _scripts(recording: Recording, exchange: Exchange, words: list[str]) -> str:
    """Those that speak of most of these words."""
    scripts = {one.url: one.reply.text for one in recording.sources if one.is_code and one.reply}
    scripts |= {
        tr("in {url}", url=one.url): " ".join(script.text or "" for script in one.reply.scripts.elements)
        for one in recording.sources
        if one.use is Use.PAGE and one.reply and one.index < exchange.index
    }
    patterns = [rf"""[."'-]{re.escape(word)}\b""" for word in words if word]
    counts = {
        url: sum(bool(re.search(p, text, re.IGNORECASE)) for p in patterns) for url, text in scripts.items() if text
    }
    best = [url for url, count in counts.items() if count == max(counts.values())][:_MOST_NAMED]
    return (
        tr("the script {best}", best=tr(" or ").join(url.partition("?")[0] for url in best)) if best else tr("a script")
    )
