"""Serves the demo site on loopback."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib import resources
from socketserver import ThreadingTCPServer

from xxcrawl.desk.demo.pages import ADVERT_PATH, LISTING_PATH, site_pages

_TYPES = {"jpg": "image/jpeg", "mp4": "video/mp4", "m3u8": "application/vnd.apple.mpegurl", "ts": "video/mp2t"}
_UNNUMBERED = {
    ADVERT_PATH: "720p.mp4",
    **{f"/media/105/{name}": name for name in ("cover.jpg", "stream.m3u8", "part0.ts")},
}


@contextlib.contextmanager
def demo_site() -> Iterator[str]:
    """Serves the site on a free port while the block lasts, and gives the URL of its listing."""
    with _Server() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}{LISTING_PATH}"
        finally:
            server.shutdown()


class _Server(ThreadingTCPServer):
    """Not an HTTPServer, which looks up its own name as it starts: that can take many seconds on macOS."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = {path: ("text/html; charset=utf-8", page.encode()) for path, page in site_pages().items()}
        media = resources.files("xxcrawl.desk.demo") / "media"
        numbered = {f"/media/{file.name.replace('-', '/')}": file.name for file in media.iterdir() if "-" in file.name}
        for path, name in (numbered | _UNNUMBERED).items():
            self.files[path] = _TYPES[name.rpartition(".")[2]], (media / name).read_bytes()


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # a probe hangs up once it has seen enough
            super().handle()

    def do_GET(self) -> None:
        if self.path not in self.server.files:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        content_type, body = self.server.files[self.path]
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged: they would bury the demo's own output."""
