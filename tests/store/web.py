"""A loopback site whose replies a test sets, and things to put on it."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

STORY = "The harbour’s kites rose at dawn, and nobody counted them. 风筝比赛在清晨开始。"


@dataclass
class Reply:
    body: str | bytes = ""
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Asked:
    target: str
    headers: Message
    body: bytes


class Site(ThreadingTCPServer):
    """It serves as a proxy too: the key of `replies` is then a whole URL."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.replies: dict[str, Reply | Callable[[Asked], Reply]] = {}
        self.log: list[Asked] = []
        self.connections = 0
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def serve(self, path: str, reply: Reply | Callable[[Asked], Reply]) -> str:
        self.replies[path] = reply
        return self.url + path

    @property
    def targets(self) -> list[str]:
        return [asked.target for asked in self.log]

    def __exit__(self, *fault: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def handle(self) -> None:
        self.server.connections += 1
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        asked = Asked(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        self.server.log.append(asked)
        reply = self.server.replies.get(self.path.partition("?")[0], Reply("No such page", status=404))
        reply = reply(asked) if callable(reply) else reply
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.content_type, "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *details: object) -> None:
        pass


def article(text: str = STORY, title: str = "Dawn", **headers: str) -> Reply:
    return Reply(
        f"<!doctype html><title>{title}</title><nav><a href='/'>Home</a> <a href='/shop'>Giftshop</a></nav>"
        f"<article><p>{text}</p><p>{'Then the wind fell, and the boats came in. ' * 10}</p></article>"
        "<footer>Imprint</footer>",
        headers={name.replace("_", "-"): value for name, value in headers.items()},
    )


def pdf(*lines: str) -> bytes:
    """A whole PDF, with a page for each line."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(lines)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(lines)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for line in lines:
        drawing = f"BT /F1 12 Tf 72 720 Td ({line}) Tj ET"
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> "
            f"/Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
        ]
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{file}{table}trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(file)}\n%%EOF\n".encode()
