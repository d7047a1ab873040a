"""What a reply that is not the wanted page means. Walls are named, never climbed."""

from __future__ import annotations

import re
import time
from email.utils import mktime_tz, parsedate_tz
from http.client import responses
from urllib.parse import urlsplit

from scrapy.http import Headers, Response

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.parse.page import Page

_LIST_HEADERS = ("link", "vary", "allow", "content-language")
_WALL_BYTES = 100_000
_LONGEST_RETRY_AFTER = 86_400
_TITLE = re.compile(r"<title[^<>]{0,200}>([^<]{0,300})", re.IGNORECASE)
_CHALLENGE_TITLE = (
    r"just a moment|attention required|checking your browser|ddos-guard|not a (?:ro)?bot|are you (?:a )?(?:human|robot)"
    r"|verify(?:ing)? (?:that )?you are|human verification|security check|captcha|安全验证|人机验证|访问验证|请稍候"
)
_CHALLENGE_MARKUP = r"_cf_chl_opt|captcha-delivery\.com|px-captcha|_Incapsula_Resource|anubis_challenge"
_LOGIN_WORDS = r"log[ _-]?in|sign[ _-]?in|log[ _-]?on|members only|password|登录|登入"
_AGE_TITLE = r"age (?:verification|check|gate)|verify your age|confirm your age|年龄(?:确认|验证)"


class WrongMethod(CrawlError):
    """The address exists, and takes another method than the one that we used."""


class Forbidden(CrawlError):
    """A bare 401 or 403, which an API also answers to a request that lacks the key that every guest is given."""


def header(response: Response, name: str) -> str:
    return header_in(response.headers, name)


def header_in(headers: Headers, name: str) -> str:
    """The lines of a header that is a list are joined; of any other, the last counts."""
    lines = headers.getlist(name)
    return b", ".join(lines if name.lower() in _LIST_HEADERS else lines[-1:]).decode("latin-1")


def retry_after(response: Response) -> float | None:
    value = header(response, "Retry-After").strip()
    if re.fullmatch(r"\d{1,12}(?:\.\d+)?", value):
        return min(float(value), _LONGEST_RETRY_AFTER)
    try:
        date = parsedate_tz(value)
        return min(max(mktime_tz(date) - time.time(), 0), _LONGEST_RETRY_AFTER) if date else None
    except (ValueError, OverflowError):
        return None


def is_passing(response: Response) -> bool:
    return (response.status in (408, 429) or response.status >= 500) and not _is_challenge(response)


def refusal_in(response: Response) -> CrawlError | None:
    """The fault that a reply's status and headers tell."""
    if _is_challenge(response):
        return _challenge(response.url)
    status = response.status
    if 200 <= status < 300:
        return None
    told = tr("{url} answers HTTP {status}", url=response.url, status=f"{status} {responses.get(status, '')}".rstrip())
    if status in (401, 402):
        return (Forbidden if status == 401 else CrawlError)(Reason.LOGIN, tr("{told}: a login wall", told=told))
    if status in (403, 451):
        return (Forbidden if status == 403 else CrawlError)(
            Reason.BLOCKED, tr("{told}: we are blocked from it", told=told)
        )
    if status == 429:
        return CrawlError(Reason.RATE_LIMITED, tr("{told}: it limits our rate", told=told), retry_after(response))
    if is_passing(response):
        return CrawlError(Reason.UNAVAILABLE, told, retry_after(response))
    return (WrongMethod if status == 405 else CrawlError)(Reason.NOT_FOUND, told)


def wall_in(page: Page) -> CrawlError | None:
    """The wall that answered 200. Ask only of a page that gave no video: a video may have such words in its title."""
    text = page.start(_WALL_BYTES)
    if _reads_as_challenge(text):
        return _challenge(page.url)
    has_password_box = re.search(r"""type=["']?password""", text, re.IGNORECASE)
    if has_password_box and re.search(_LOGIN_WORDS, f"{_title(text)} {urlsplit(page.url).path}", re.IGNORECASE):
        return CrawlError(Reason.LOGIN, tr("{url} is a login wall", url=page.url))
    if re.search(_AGE_TITLE, _title(text), re.IGNORECASE):
        return CrawlError(Reason.LOGIN, tr("{url} is an age check", url=page.url))
    return None


def _challenge(url: str) -> CrawlError:
    return CrawlError(Reason.CHALLENGE, tr("{url} answers with a bot challenge, which xxcrawl does not solve", url=url))


def _is_challenge(response: Response) -> bool:
    if header(response, "cf-mitigated") == "challenge" or header(response, "x-amzn-waf-action"):
        return True
    return response.status >= 400 and _reads_as_challenge(Page(response.url, response.body[:_WALL_BYTES]).text)


def _reads_as_challenge(text: str) -> bool:
    return bool(re.search(_CHALLENGE_TITLE, _title(text), re.IGNORECASE) or re.search(_CHALLENGE_MARKUP, text))


def _title(text: str) -> str:
    match = _TITLE.search(text)
    return match[1] if match else ""
