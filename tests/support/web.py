"""A loopback HTTP server whose replies a test sets path by path."""

import contextlib
import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer


@dataclass
class Reply:
    body: object = b""  # bytes, text, a dict for JSON, or an iterator to stream before hanging up
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Asked:
    method: str
    target: str
    headers: object
    body: bytes
    at: float = field(default_factory=time.monotonic)


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def in_turn(*replies):
    """Each reply once, and the last from then on."""
    waiting = list(replies)
    return lambda asked: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class Listener(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, handler, tls=None):
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Server(Listener):
    """`routes` maps a target, or a path alone, to a body, a Reply, or a function of the request that gives one."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.routes, self.log = {}, []
        self.latency = self.most_at_once = self.sent = 0
        self.open_requests = set()
        super().__init__(_Handler, tls)
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def asked(self, prefix="/"):
        return [asked.target for asked in self.log if asked.target.startswith(prefix)]

    def reply_to(self, asked):
        self.log.append(asked)
        self.open_requests.add(id(asked))
        self.most_at_once = max(self.most_at_once, len(self.open_requests))
        time.sleep(self.latency)
        route = self.routes.get(asked.target, self.routes.get(asked.target.partition("?")[0], Reply(status=404)))
        reply = route(asked) if callable(route) else route
        self.open_requests.discard(id(asked))
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        target = re.sub("^http://[^/]*", "", self.path)
        asked = Asked(self.command, target, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        reply = self.server.reply_to(asked)
        status, headers, body = reply.status, dict(reply.headers), reply.body
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        elif isinstance(body, str):
            headers.setdefault("Content-Type", "text/html; charset=utf-8")
            body = body.encode()
        if isinstance(body, bytes):
            if status == 200 and (span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")):
                first, last = int(span[1]), min(int(span[2] or len(body)), len(body) - 1)
                headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
                status, body = 206, body[first : last + 1]
            headers["Content-Length"], body = len(body), [body]
        else:
            headers["Connection"] = "close"
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)
            self.server.sent += len(chunk)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
