"""Reads a HAR file, as the network panel of Chrome, Edge, Firefox or Safari saves it."""

from __future__ import annotations

import base64
import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlencode

from xxcrawl.desk.tracing.recording import USES, Exchange, Recording, Use, cookies_in
from xxcrawl.errors import UsageError
from xxcrawl.files import read_text
from xxcrawl.language import later, tr
from xxcrawl.parse.address import address_of
from xxcrawl.parse.page import Page, join
from xxcrawl.urls import site_name

MOST_BYTES = 200 << 20
MOST_REQUESTS = 20_000
_SHORTEST_SECRET = 6
_AGAIN = later("save it again from the browser's network panel")
_USES_BY_DESTINATION = {**USES, "iframe": Use.PAGE, "empty": Use.DATA, "video": Use.MEDIA}
_USES_BY_TYPE = {"html": Use.PAGE, "image/": Use.PICTURE, "script": Use.SCRIPT, "css": Use.OTHER, "font": Use.OTHER}


def read_har(path: Path, url: str) -> Recording:
    entries = _entries(path)
    recording = Recording(url, is_users=True)
    redirected: dict[str, Exchange] = {}
    for number, entry in enumerate(entries, 1):
        try:
            _add(entry, recording, redirected)
        except (KeyError, TypeError, AttributeError, ValueError):
            raise UsageError(
                tr(
                    "the HAR {path} is damaged at its request {number}; {advice}",
                    path=path,
                    number=number,
                    advice=tr(_AGAIN),
                )
            ) from None
    if not any(address_of(exchange.url).is_on_site_of(address_of(url)) for exchange in recording.exchanges):
        raise UsageError(
            tr(
                "the HAR {path} has no request to {site_name}; open the network panel, then load {url}",
                path=path,
                site_name=site_name(url),
                url=url,
            )
        )
    if not any(exchange.reply and exchange.reply.body for exchange in recording.sources):
        raise UsageError(
            tr(
                "the HAR {path} has requests but not their replies; {advice}, with content",
                path=path,
                advice=tr(_AGAIN),
            )
        )
    return recording


def _entries(path: Path) -> list[Any]:
    text = read_text(path, "HAR", MOST_BYTES)
    try:
        entries = json.loads(text)["log"]["entries"]
    except json.JSONDecodeError as error:
        if not text.lstrip().startswith("{"):
            raise UsageError(
                tr("{path} is no HAR, since it is not JSON; {advice}", path=path, advice=tr(_AGAIN))
            ) from None
        raise UsageError(
            tr(
                "the HAR {path} is cut short or damaged at line {lineno}; {advice}",
                path=path,
                lineno=error.lineno,
                advice=tr(_AGAIN),
            )
        ) from None
    except RecursionError:
        raise UsageError(tr("the HAR {path} is nested too deeply; {advice}", path=path, advice=tr(_AGAIN))) from None
    except (KeyError, TypeError, ValueError):
        entries = None
    if not isinstance(entries, list):
        raise UsageError(
            tr('{path} is no HAR, since it has no list "log.entries"; {advice}', path=path, advice=tr(_AGAIN))
        )
    if len(entries) > MOST_REQUESTS:
        raise UsageError(
            tr(
                "the HAR {path} has more than the limit of {most_requests:,} requests; record a shorter visit",
                path=path,
                most_requests=MOST_REQUESTS,
            )
        )
    return entries


def _add(entry: Any, recording: Recording, redirected: dict[str, Exchange]) -> None:
    """A redirect and what follows it are one exchange, as they are for a crawl."""
    request, response = entry["request"], entry["response"]
    url, headers, answered = request["url"].partition("#")[0], _headers(request), _headers(response)
    if not url.startswith(("http://", "https://")):
        return
    cookies = headers.pop("cookie", "")
    own = [*cookies_in(cookies.split(";")).values(), *headers.get("authorization", "").split()[1:]]
    own += [cookie["value"] for cookie in request.get("cookies") or ()]
    recording.secrets |= {form for value in own if len(value) >= _SHORTEST_SECRET for form in (value, unquote(value))}
    content = response.get("content") or {}
    content_type = content.get("mimeType") or ""
    if (exchange := redirected.pop(url, None)) is None:
        use, time = _use(entry, headers, content_type), _time(entry)
        named = {name.title(): value for name, value in headers.items()}
        exchange = Exchange(len(recording.exchanges), use, url, request["method"].upper(), named, _body(request), time)
        exchange.script_cookies = recording.set_by_script(cookies) if use is Use.DATA else {}
        recording.exchanges.append(exchange)
    exchange.cookies = {**exchange.cookies, **cookies_in(answered.pop("set-cookie", "").splitlines())}
    if 300 <= response["status"] < 400 and "location" in answered:
        redirected[join(url, answered["location"])] = exchange
    elif 200 <= response["status"] < 400 and exchange.use not in (Use.PICTURE, Use.MEDIA, Use.OTHER):
        text = content.get("text") or ""
        if content.get("encoding") == "base64":
            exchange.reply = Page(url, base64.b64decode(text), content_type)
        else:
            exchange.reply = Page(
                url, text.encode(errors="replace"), f"{content_type.partition(';')[0]}; charset=utf-8"
            )
        exchange.reply_headers = answered


def _headers(message: Any) -> dict[str, str]:
    headers: dict[str, str] = {}
    for header in message.get("headers") or ():
        name, value = header["name"].lower(), header["value"].strip()
        joint = {"set-cookie": "\n", "cookie": "; "}.get(name, ", ")
        headers[name] = f"{headers[name]}{joint}{value}" if name in headers else value
    return headers


def _body(request: Any) -> str:
    sent = request.get("postData") or {}
    text = sent.get("text") or urlencode([(pair["name"], pair.get("value", "")) for pair in sent.get("params") or ()])
    return text.encode(errors="replace").decode()


def _use(entry: Any, headers: dict[str, str], content_type: str) -> Use:
    """Chromium says it, and a secure site's requests say it. Otherwise the reply's type tells."""
    if stated := entry.get("_resourceType") or headers.get("sec-fetch-dest"):
        return _USES_BY_DESTINATION.get(stated, Use.OTHER)
    use = next((use for word, use in _USES_BY_TYPE.items() if word in content_type), Use.DATA)
    return Use.DATA if use is Use.PAGE and not headers.get("accept", "text/html").startswith("text/html") else use


def _time(entry: Any) -> float:
    """To the second, which every Python reads."""
    written = re.sub(r"\.\d+", "", entry["startedDateTime"]).replace("Z", "+00:00")
    return datetime.fromisoformat(written).timestamp()
