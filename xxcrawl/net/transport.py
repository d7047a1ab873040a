"""One blocking HTTP exchange on urllib3 (1.26 on the host, 2 at the desk)."""

from __future__ import annotations

import contextlib
import functools
import http.client
import io
import os
import re
import socket
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ProtocolError

from xxcrawl import limits
from xxcrawl.parse.fileheads import is_video_file

NETWORK_FAULTS = (HTTPError, http.client.HTTPException, OSError)
_SPAN = re.compile(r"bytes ([0-9]{1,18})-[0-9]+/([0-9]{1,18})")
_CHUNK_BYTES = 64 << 10
_this_thread = threading.local()


class BodyTooLarge(Exception):
    pass


@dataclass
class Reply:
    status: int
    headers: list[tuple[str, str]]
    body: bytes
    is_partial: bool


@dataclass
class Exchange:
    method: str
    url: str
    headers: dict[str, str]
    body: bytes
    timeout: float
    max_bytes: int
    stops_at_max: bool
    proxy: str = ""
    addresses: tuple[str, ...] = ()  # those that the guard passed; looking the name up again could give others
    stops_at_video: bool = True  # a link that was taken for a page can be a video, which is never downloaded
    keep_body: Callable[[bytes], None] | None = None  # takes a successful reply's body, of any size, piece by piece
    is_watched: bool = False  # its caller will `abort` it when its time is up
    has_connected: bool = True  # false while a new connection is being opened
    has_answered: bool = False
    is_on_old_connection: bool = True
    _is_aborted: bool = False
    _socket: socket.socket | None = None

    @property
    def target(self) -> str:
        """What stands in the request line."""
        if self.proxy.startswith("http") and self.url.startswith("http:"):
            return self.url
        return "/" + self.url.split("/", 3)[3]

    def perform(self, pools: Pools) -> Reply:
        _this_thread.exchange = self
        while True:
            try:
                return self._perform_once(pools)
            except ProtocolError:
                # A server may close an idle connection just as a request sets out on it (RFC 9112, 9.3.1).
                if not self.is_on_old_connection or self.has_answered or self._is_aborted or self.method != "GET":
                    raise

    def _perform_once(self, pools: Pools) -> Reply:
        parts = urlsplit(self.url)
        root = f"{parts.scheme}://{parts.netloc}/"
        pool = pools.manager(self.proxy, "https" in (parts.scheme, urlsplit(self.proxy).scheme))
        response = pool.connection_from_url(root).urlopen(
            self.method,
            root,
            body=self.body or None,
            headers={"Host": parts.netloc, **self.headers},
            # A socket with a timeout polls before each call, and each call hands the interpreter to another thread.
            timeout=urllib3.Timeout(connect=self.timeout + 1, read=None if self.is_watched else self.timeout),
            retries=False,
            redirect=False,
            assert_same_host=False,
            preload_content=False,
            decode_content=False,
            enforce_content_length=True,
        )
        self.has_answered = True
        try:
            return Reply(response.status, list(response.headers.items()), *self._read(response))
        finally:
            self._socket = None
            response.close()
            response.release_conn()

    def abort(self) -> None:
        """Wakes the thread that is blocked in `perform`."""
        self._is_aborted = True
        if (blocked := self._socket) is not None:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(blocked, socket.SHUT_RDWR)

    def _read(self, response: Any) -> tuple[bytes, bool]:
        """The body, and whether some of it was left unread."""
        if self.keep_body and 200 <= response.status < 300:
            for chunk in response.stream(_CHUNK_BYTES, decode_content=True):
                self.keep_body(chunk)
            return b"", False
        if response.headers.get("Content-Type", "").startswith("text/event-stream"):
            return b"", True  # it never ends
        if response.status == 206 and (span := _SPAN.fullmatch(response.headers.get("Content-Range", ""))):
            # Some servers promise all of a range that goes past the file's end.
            response.length_remaining = response.length_remaining and min(
                response.length_remaining, max(int(span[2]) - int(span[1]), 1)
            )
        wanted = self.max_bytes if self.stops_at_max else limits.PROBE_BYTES
        start: bytes = response.read(wanted)
        if response.length_remaining and len(start) < wanted:
            response.read(1)  # only the read after a short one tells that the body was cut
        if self.stops_at_max or (self.stops_at_video and is_video_file(start)):
            return start, len(start) == wanted and response.length_remaining != 0 and not response.isclosed()
        body = io.BytesIO()  # which hands its bytes over without a copy
        body.write(start)
        while body.tell() + (response.length_remaining or 0) <= self.max_bytes:
            if not (chunk := response.read(_CHUNK_BYTES)):
                return body.getvalue(), False
            body.write(chunk)
        raise BodyTooLarge


class _FinalResponse(http.client.HTTPResponse):
    """Reads past every interim reply. `http.client` knows only 100."""

    def _read_status(self) -> tuple[str, int, str]:
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if 101 < status < 200 else status, reason


class _Steered:
    """Makes a urllib3 connection serve this thread's exchange."""

    response_class = _FinalResponse
    sock: Any
    _dns_host: str

    def _new_conn(self) -> socket.socket:
        exchange: Exchange = _this_thread.exchange
        exchange.has_connected = exchange.is_on_old_connection = False
        name = self._dns_host
        *fallible, last = exchange.addresses or (name,)
        try:
            for address in fallible:
                with contextlib.suppress(ConnectTimeoutError):  # the base of urllib3's connection errors
                    return self._connect_to(address)
            return self._connect_to(last)
        finally:
            self._dns_host = name

    def _connect_to(self, address: str) -> socket.socket:
        self._dns_host = address
        connected: socket.socket = super()._new_conn()  # type: ignore[misc]
        _this_thread.exchange.has_connected = True
        return connected

    def putrequest(self, method: str, url: str, *options: Any, **named: Any) -> None:
        # urllib3 has re-escaped `url`, which breaks signatures.
        super().putrequest(method, _this_thread.exchange.target, *options, **named)  # type: ignore[misc]

    def getresponse(self, buffering: bool = False) -> Any:
        """urllib3 1.26 tries `buffering` first, and a TypeError for it would stand as the cause of later faults."""
        exchange: Exchange = _this_thread.exchange
        exchange._socket = getattr(self.sock, "socket", self.sock)  # TLS inside TLS wraps it
        if exchange._is_aborted:  # while it was connecting, when there was no socket to shut
            exchange.abort()
        return super().getresponse()  # type: ignore[misc]


class Pools:
    """Connection pools, one set for each proxy."""

    def __init__(self) -> None:
        self._managers: dict[tuple[str, bool], urllib3.PoolManager] = {}
        self._lock = threading.Lock()

    def manager(self, proxy: str, needs_tls: bool) -> urllib3.PoolManager:
        with self._lock:
            if (proxy, needs_tls) not in self._managers:
                self._managers[proxy, needs_tls] = _new_manager(proxy, _tls_context() if needs_tls else None)
            return self._managers[proxy, needs_tls]

    def close(self) -> None:
        for manager in self._managers.values():
            manager.clear()


def _new_manager(proxy: str, tls: ssl.SSLContext | None) -> urllib3.PoolManager:
    options: dict[str, Any] = {"num_pools": 32, "maxsize": limits.SITE_REQUESTS + 2 * limits.VIDEOS_AHEAD}
    if tls:
        options["ssl_context"] = tls
    parts = urlsplit(proxy)
    bare_proxy = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    manager: urllib3.PoolManager
    if not proxy:
        manager = urllib3.PoolManager(**options)
    elif parts.scheme.startswith("socks"):
        from urllib3.contrib.socks import SOCKSProxyManager

        manager = SOCKSProxyManager(bare_proxy, user or None, password or None, **options)
    else:
        if parts.scheme == "https":  # for the proxy's own certificate, Debian's urllib3 would ignore SSL_CERT_FILE
            options["ca_certs"] = ssl.get_default_verify_paths().cafile
        login = f"{user}:{password}".encode().decode("latin-1") if user else None
        headers = urllib3.make_headers(proxy_basic_auth=login)
        manager = urllib3.ProxyManager(bare_proxy, proxy_headers=headers, **options)
    manager.pool_classes_by_scheme = {scheme: _steered(pool) for scheme, pool in manager.pool_classes_by_scheme.items()}
    return manager


def _steered(pool: Any) -> Any:
    connection = type(pool.ConnectionCls.__name__, (_Steered, pool.ConnectionCls), {})
    return type(pool.__name__, (pool,), {"ConnectionCls": connection})


@functools.cache
def _tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.check_hostname = False  # urllib3 then checks the name itself; with this on, 1.26 fails on IP addresses
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13 would refuse chains that the host accepts
    paths = ssl.get_default_verify_paths()
    if not (paths.cafile or paths.capath) and os.name != "nt":  # python.org's build for macOS has no roots
        import certifi

        context.load_verify_locations(certifi.where())
    return context
