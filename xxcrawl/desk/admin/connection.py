"""A logged-in session with one host. Its requests go to no proxy, and follow no redirect."""

from __future__ import annotations

import contextlib
import getpass
import ipaddress
import json
import os
import re
import sys
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests

from xxcrawl.errors import UsageError, XxcrawlError
from xxcrawl.language import tr
from xxcrawl.text import loggable, shorten

PASSWORD_VARIABLE = "XXCRAWL_HOST_PASSWORD"
_CONNECT_SECONDS = 15
_REPLY_SECONDS = 60
_REPLY_BYTES = 32 << 20
_LOCAL_NAME = re.compile(r"[^.]+|.*\.(?:local|localhost|lan|internal)")


class HostRefusal(XxcrawlError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    def __init__(self, address: str) -> None:
        """`address` may be that of any admin page, as a browser shows it."""
        parts = urlsplit(address)
        if "@" in parts.netloc:
            raise UsageError(
                tr(
                    "--host takes no user name or password; use --user, and {password_variable}.",
                    password_variable=PASSWORD_VARIABLE,
                )
            )
        folder = re.sub(r"/(?:admin|login)(?:/.*)?$", "", parts.path).rstrip("/")
        self.address = f"{parts.scheme}://{parts.netloc}{folder}"
        self._password = ""
        self._session = requests.Session()
        self._session.trust_env = False
        self._session.verify = os.environ.get("SSL_CERT_FILE") or True

    def get(self, route: str, **query: str | int) -> Any:
        return self._ask("GET", route, _REPLY_SECONDS, params=query)

    def post(self, route: str, seconds: float = _REPLY_SECONDS, **body: Any) -> dict[str, Any]:
        """`body` is `json=` or `files=`."""
        reply = self._ask("POST", route, seconds, **body)
        if not isinstance(reply, dict):
            raise self.not_a_host(route)
        return reply

    def not_a_host(self, route: str) -> XxcrawlError:
        return XxcrawlError(
            tr(
                "{address} does not answer /admin/api{route} as a 91 host does; check --host.",
                address=self.address,
                route=route,
            )
        )

    def log_in(self, user: str) -> None:
        """The password is asked for only once the address has proved to be a host, and it is sent once."""
        self._check_that_it_is_set_up()
        if is_in_the_clear(self.address):
            print(
                tr("{address} is plain http, so the password crosses the network unencrypted.", address=self.address),
                file=sys.stderr,
            )
        self._password = _password_of(user, self.address)
        try:
            reply = self.post("/login", json={"username": user, "password": self._password})
        except HostRefusal as refusal:
            if refusal.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNAUTHORIZED):
                raise XxcrawlError(
                    tr(
                        "The host refused the user name or the password. Check both before you try again: "
                        "the third wrong password bans this computer's address."
                    )
                ) from None
            if refusal.status == HTTPStatus.FORBIDDEN:
                raise XxcrawlError(
                    tr(
                        "{refusal}\nIf it has banned this address, lift the ban in a browser that is still logged in.",
                        refusal=refusal,
                    )
                ) from None
            raise
        if reply.get("role") != "admin":
            raise XxcrawlError(
                tr(
                    "{user} is no administrator of {address}; give an administrator's name.",
                    user=user,
                    address=self.address,
                )
            )

    def close(self) -> None:
        if self._session.cookies:
            with contextlib.suppress(XxcrawlError):
                self.post("/logout", _CONNECT_SECONDS)

    def _check_that_it_is_set_up(self) -> None:
        try:
            setup = self.get("/setup")
        except HostRefusal as refusal:
            raise self.not_a_host("/setup") if refusal.status == HTTPStatus.NOT_FOUND else refusal from None
        if not isinstance(setup, dict) or "required" not in setup:
            raise self.not_a_host("/setup")
        if setup["required"]:
            raise XxcrawlError(
                tr("{address} has no administrator yet; open it in a browser, and make one.", address=self.address)
            )

    def _ask(self, method: str, route: str, seconds: float, **options: Any) -> Any:
        url, timeout = f"{self.address}/admin/api{route}", (_CONNECT_SECONDS, seconds)
        try:
            with self._session.request(
                method, url, timeout=timeout, allow_redirects=False, stream=True, **options
            ) as response:
                body = self._body_of(response, route)
        except requests.exceptions.SSLError:
            raise XxcrawlError(
                tr(
                    "No secure connection to {address} could be made. If it speaks plain http, say "
                    "http://; if its certificate is your own, name that in SSL_CERT_FILE.",
                    address=self.address,
                )
            ) from None
        except requests.Timeout:
            raise XxcrawlError(
                tr(
                    "{address} did not answer /admin/api{route} in time; try again later.",
                    address=self.address,
                    route=route,
                )
            ) from None
        except OSError as error:
            cause = _first_cause(error)
            raise XxcrawlError(
                tr(
                    "Can't reach {address} ({cause}); check --host, and that 91 is running.",
                    address=self.address,
                    cause=cause,
                )
            ) from None
        finally:
            self._session.close()  # the cookie stays; a connection could go stale, and a POST can't be repeated
        if response.is_redirect:
            target = self._shown(response.headers["Location"].partition("/admin/api")[0])
            raise XxcrawlError(
                tr(
                    "{address} redirects to {target}; if that is your library, give it as --host.",
                    address=self.address,
                    target=target,
                )
            )
        if not response.ok:
            status, text = response.status_code, self._shown(_error_text(body))
            raise HostRefusal(
                tr(
                    "The host answered {method} /admin/api{route} with HTTP {status}: {text}",
                    method=method,
                    route=route,
                    status=status,
                    text=text,
                ),
                status,
            )
        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            raise self.not_a_host(route) from None

    def _body_of(self, response: requests.Response, route: str) -> bytes:
        body = bytearray()
        for chunk in response.iter_content(1 << 16):
            body += chunk
            if len(body) > _REPLY_BYTES:
                raise self.not_a_host(route)
        return bytes(body)

    def _shown(self, text: str) -> str:
        """A gateway's error page may repeat the request."""
        for form in filter(None, (self._password, json.dumps(self._password)[1:-1])):
            text = text.replace(form, "…")
        return shorten(loggable(text[:4000]), 400)


@contextlib.contextmanager
def logged_in(address: str, user: str) -> Iterator[Connection]:
    with contextlib.closing(Connection(address)) as connection:
        connection.log_in(user)
        yield connection


def is_in_the_clear(address: str) -> bool:
    """Whether it is plain http beyond the local network."""
    parts = urlsplit(address)
    try:
        return parts.scheme == "http" and ipaddress.ip_address(parts.hostname or "").is_global
    except ValueError:
        return not _LOCAL_NAME.fullmatch(parts.hostname or "")


def _password_of(user: str, address: str) -> str:
    password = os.environ.get(PASSWORD_VARIABLE, "").rstrip("\r\n")
    if not password and sys.stdin.isatty():
        with contextlib.suppress(EOFError):
            password = getpass.getpass(tr("Password of {user} on {address}: ", user=user, address=address))
    if not password:
        raise UsageError(
            tr(
                "No password was given; set {password_variable}, or run this in a terminal and type it.",
                password_variable=PASSWORD_VARIABLE,
            )
        )
    return password


def _error_text(body: bytes) -> str:
    try:
        return str(json.loads(body)["error"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return body.decode(errors="replace")


def _first_cause(error: BaseException) -> str:
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return loggable(getattr(error, "strerror", None) or str(error))
