"""URLs as they are typed, sent and compared."""

from __future__ import annotations

import re
from urllib.parse import quote, urlsplit

from xxcrawl.errors import UsageError

PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
_PARTS = re.compile(r"(https?)://(?:[^/?#]*@)?([^/?#]*)([^#]*)", re.IGNORECASE)
_UNSENDABLE = re.compile(r"[^\x21-\x7e]+")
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
        raise UsageError(f'"{text.strip()}" is not a web address: {error}') from None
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
    raise UsageError(f"the proxy must be SCHEME://[USER:PASSWORD@]HOST:PORT, with one of {', '.join(PROXY_SCHEMES)}")


def sendable(url: str) -> str:
    """`url` without credentials or fragment, and escaped only where a request line demands it.

    The usual normalisers also rewrite `%2b`, `[` or `|`, which breaks signatures.
    """
    match = _PARTS.match(url)
    if not match:
        raise ValueError("only http and https are fetched")
    scheme, authority, target = match.groups()
    if not authority.isascii():
        authority = authority.encode("idna").decode()
    parts = urlsplit(f"//{authority}")
    if not parts.hostname or parts.port == 0 or _UNSENDABLE.search(authority) or "\\" in authority:
        raise ValueError("it has no valid host name")
    target = _UNSENDABLE.sub(lambda run: quote(run[0], errors="surrogateescape"), target)
    return f"{scheme.lower()}://{authority}{'' if target.startswith('/') else '/'}{target}"


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}"


def site_name(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def is_within(url: str, site_url: str) -> bool:
    """Whether `url` is on the site's own host, or on a subdomain of it."""
    host, site = site_name(url), site_name(site_url)
    return host == site or host.endswith(f".{site}")
