"""URLs as they are typed, sent and compared."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import quote, urlencode, urlsplit

from xxcrawl.errors import UsageError
from xxcrawl.language import tr

PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
_POST_MARK = f"#!/{os.urandom(8).hex()}?"  # unknown to any site, whose links could otherwise make us post
_INTEGER = re.compile(r"0|[1-9][0-9]{0,14}")
_PARTS = re.compile(r"(https?)://(?:[^/?#]*@)?([^/?#]*)([^#]*)", re.IGNORECASE)
_UNSENDABLE = re.compile(r"[^\x21-\x7e]+")
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_ESCAPED_BY_GO = re.compile(r'["<>^`{|}]')
_REFERENCE = re.compile(r"([a-z][a-z0-9+.-]*:)?(//[^/?#]*)?([^?#]*)(\?[^#]*)?", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_LOCAL_HOST = re.compile(r"localhost|[\d.]+|[^.]+|.*\.(?:local|localhost|lan|internal)")


def typed_url(text: str) -> str:
    """A URL as a person pastes it: with spaces around it, and perhaps no scheme."""
    url = text.strip()
    try:
        if not _SCHEME.match(url):
            url = url.removeprefix("//")
            is_local = _LOCAL_HOST.fullmatch(urlsplit(f"//{url}").hostname or "")
            url = f"{'http' if is_local else 'https'}://{url}"
        sendable(url)
    except ValueError as error:
        raise UsageError(tr('"{text}" is not a web address: {error}', text=text.strip(), error=error)) from None
    return url


def checked_proxy(text: str) -> str:
    """The message never repeats `text`, which may hold a password."""
    url = text.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if parts.scheme in PROXY_SCHEMES and parts.hostname and parts.port != 0:
            return parts.geturl()
    except ValueError:
        pass
    raise UsageError(
        tr(
            "the proxy must be SCHEME://[USER:PASSWORD@]HOST:PORT, with one of {proxy_schemes}",
            proxy_schemes=", ".join(PROXY_SCHEMES),
        )
    )


def as_posted(action: str, fields: Mapping[str, str], as_json: bool = False) -> str:
    """An address that stands for a POST, so that it can go wherever a link goes."""
    typed = {name: int(text) if _INTEGER.fullmatch(text) else text for name, text in fields.items()}
    return (
        action.partition("#")[0] + _POST_MARK + (json.dumps(typed) if as_json else urlencode(fields, errors="replace"))
    )


def posted_form(url: str) -> bytes:
    """The body that an address from `as_posted` stands for; empty for any other."""
    return url.partition(_POST_MARK)[2].encode()


@lru_cache(maxsize=64)
def sendable(url: str) -> str:
    """`url` as a browser asks for it: no credentials, fragment or `/../`, and escaped only where it must be.

    The usual normalisers also rewrite `%2b`, `[` or `|`, which breaks signatures.
    """
    match = _PARTS.match(url)
    if not match:
        raise ValueError(tr("only http and https are fetched"))
    scheme, authority, target = match.groups()
    if not authority.isascii():
        authority = authority.encode("idna").decode()
    parts = urlsplit(f"//{authority}")
    if not parts.hostname or parts.port == 0 or _UNSENDABLE.search(authority) or "\\" in authority:
        raise ValueError(tr("it has no valid host name"))
    target = _UNSENDABLE.sub(lambda run: quote(run[0], errors="surrogateescape"), re.sub("[\t\r\n]", "", target))
    path, mark, query = target.partition("?")
    path = without_dots(path.replace("\\", "/"))
    return f"{scheme.lower()}://{authority}{path}{mark}{query}"


def as_the_host_sends(url: str) -> str:
    """A sendable `url` in the form that Go leaves alone. It would rewrite a path that holds `|` or the like."""
    path, mark, query = without_stray_percents(url).partition("?")
    return _ESCAPED_BY_GO.sub(lambda character: quote(character[0]), path) + mark + query


def without_stray_percents(url: str) -> str:
    """Go refuses an address with a `%` that starts no escape."""
    return _STRAY_PERCENT.sub("%25", url)


def resolved(base: str, link: str) -> str:
    """`link` made absolute as RFC 3986 has it, with its dots left to `sendable`. `urljoin` turns `a//b` into `a/b`."""
    scheme, authority, path, query = _reference(link)
    base_scheme, base_authority, base_path, base_query = _reference(base)
    if authority or (scheme and scheme.lower() != base_scheme):
        return f"{scheme or base_scheme}{authority}{path}{query}"
    if not path:
        path, query = base_path, query or base_query
    elif not path.startswith("/"):
        path = f"{base_path.rpartition('/')[0]}/{path}"
    return f"{base_scheme}{base_authority}{path}{query}"


def _reference(link: str) -> tuple[str, ...]:
    parts = _REFERENCE.match(link)
    assert parts is not None  # every part is optional
    return parts.groups("")


def without_dots(path: str) -> str:
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if dots in (".", "..") else kept)


@lru_cache(maxsize=64)
def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}"


def site_name(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def is_within(url: str, site_url: str) -> bool:
    """Whether `url` is on the site's own host, or on a subdomain of it."""
    host, site = site_name(url), site_name(site_url)
    return host == site or host.endswith(f".{site}")
