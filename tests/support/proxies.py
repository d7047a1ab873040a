"""Proxies with a password. Whatever host is asked for, they lead to the same port on loopback."""

import base64
import contextlib
import select
import socket
import struct
from socketserver import BaseRequestHandler
from urllib.parse import quote, urlsplit

from tests.support.web import Listener

USER, PASSWORD = "kite", "p@ss:w/rd"


class Proxy(Listener):
    def __init__(self, scheme, tls=None):
        self.hosts = []
        super().__init__(_Socks if scheme.startswith("socks") else _Http, tls)
        self.url = f"{scheme}://{USER}:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}"


class _Relay(BaseRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError, IndexError):
            self.greet()

    def relay(self, host, port, first=b"", once=False):
        self.server.hosts.append(host)
        with socket.create_connection(("127.0.0.1", port)) as upstream:
            upstream.sendall(first)
            while ready := select.select([self.request, upstream], [], [], 10)[0]:
                for source in ready:
                    if not (data := source.recv(1 << 16)):
                        return
                    if once and source is upstream:
                        data, once = data.replace(b"\r\n", b"\r\nConnection: close\r\n", 1), False
                    (upstream if source is self.request else self.request).sendall(data)


class _Http(_Relay):
    def greet(self):
        head = b""
        while b"\r\n\r\n" not in head and (data := self.request.recv(1 << 16)):
            head += data
        if base64.b64encode(f"{USER}:{PASSWORD}".encode()) not in head:
            self.request.sendall(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
            return
        method, target = head.decode().split(" ")[:2]
        address = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if method == "CONNECT":
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            self.relay(address.hostname, address.port)
        else:
            self.relay(address.hostname, address.port, head, once=True)


class _Socks(_Relay):
    def take(self, count):
        return self.request.recv(count, socket.MSG_WAITALL)

    def counted(self):
        return self.take(self.take(1)[0])

    def greet(self):
        self.take(1), self.counted()
        self.request.sendall(b"\5\2")
        self.take(1)
        is_known = (self.counted().decode(), self.counted().decode()) == (USER, PASSWORD)
        self.request.sendall(b"\1\0" if is_known else b"\1\1")
        if is_known:
            host = self.counted().decode() if self.take(4)[3] == 3 else socket.inet_ntoa(self.take(4))
            (port,) = struct.unpack(">H", self.take(2))
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            self.relay(host, port)
