"""A stand-in for the admin API of both generations of host, with their traps. It runs no script."""

import email
import json
import re
from urllib.parse import parse_qsl, urlsplit

from tests.support.web import Reply, Server

PASSWORD = 'paper "kite" 风'
CLEARED = ("targetNew", "proxy", "uploadDriveId", "scriptSourceUrl")


def as_json(value, status=200, **headers):
    return Reply(json.dumps(value).encode(), status, headers)


class Admin(Server):
    def __init__(self, version):
        super().__init__()
        self.version, self.is_logged_in = version, False
        self.scripts, self.crawlers, self.videos = {}, {}, []
        self.tests, self.test_log = [], []  # a test fails if it has a log
        self.lines, self.coming = [], []  # the host's log; and a run's lines or tasks, one for each poll

    def add(self, crawler_id, name="Mine", **fields):
        self.crawlers[crawler_id] = {"id": crawler_id, "name": name, "scriptPath": "/scripts/mine.py", **fields}
        return self.crawlers[crawler_id]

    def live_script(self, crawler_id):
        return self.scripts[self.crawlers[crawler_id]["scriptPath"]]

    def reply_to(self, asked):
        parts = urlsplit(asked.target)
        if parts.path in self.routes:
            return super().reply_to(asked)
        self.log.append(asked)
        route = f"{asked.method} {parts.path.removeprefix('/admin/api')}"
        if route == "GET /setup":
            return as_json({"required": False})
        if route == "POST /login":
            return self.log_in(json.loads(asked.body))
        if not self.is_logged_in or asked.headers["Cookie"] != "vs_admin=1":
            return Reply("unauthorized", 401)
        query = dict(parse_qsl(parts.query))
        handlers = {
            "POST /logout": self.log_out,
            "GET /crawlers": lambda: as_json(list(self.crawlers.values())),
            "POST /crawlers": lambda: self.save(json.loads(asked.body)),
            "POST /crawlers/import-file": lambda: self.store(asked),
            "POST /crawlers/test-script": lambda: self.test(json.loads(asked.body)),
            "POST /crawlers/[^/]+/run": lambda: self.start(route.split("/")[2]),
            "GET /logs": lambda: self.read_log(query),
            "GET /videos": lambda: self.list_videos(query),
        }
        if self.version == "v3":
            handlers["GET /crawlers/[^/]+/tasks"] = lambda: as_json([])
            handlers["GET /crawlers/[^/]+/tasks/t1"] = lambda: as_json({"task": self.coming.pop(0)})
        found = [handler for pattern, handler in handlers.items() if re.fullmatch(pattern, route)]
        return found[0]() if found else Reply("404 page not found", 404)

    def log_in(self, body):
        if body != {"username": "admin", "password": PASSWORD}:
            return Reply("invalid credentials", 400)
        self.is_logged_in = True
        return as_json({"ok": True, "role": "admin"}, **{"Set-Cookie": "vs_admin=1; Path=/; HttpOnly"})

    def log_out(self):
        self.is_logged_in = False
        return as_json({"ok": True})

    def store(self, asked):
        head = f"Content-Type: {asked.headers['Content-Type']}\r\n\r\n".encode()
        (part,) = email.message_from_bytes(head + asked.body).get_payload()
        script = part.get_payload(decode=True).decode()
        if f'CRAWLER_PROTOCOL = "crawler.{self.version}"' not in script:
            return as_json({"error": "CRAWLER_PROTOCOL"}, 400)
        folder = f"import-{len(self.scripts)}/" if self.version == "v3" else ""
        path = f"/scripts/{folder}{re.sub(r'[^A-Za-z0-9_.-]', '_', part.get_filename())}"
        self.scripts[path] = script
        return as_json({"scriptPath": path, **({"feeds": self.feeds(path)} if self.version == "v3" else {})})

    def feeds(self, path):
        declared = re.search("^CRAWLER_FEEDS = (.*)", self.scripts[path], re.MULTILINE)
        return json.loads(json.loads(declared[1])) if declared else [{"id": "default", "default": True}]

    def test(self, body):
        self.tests.append(body)
        items = [] if self.test_log else [{"title": "Flight 1"}]
        return as_json({"ok": bool(items), "items": items or None, "log": self.test_log})

    def save(self, body):
        if not isinstance(body.get("targetNew", ""), str):
            return Reply("targetNew is a string", 400)
        path = body["scriptPath"]
        crawler = {key: value for key, value in self.crawlers.get(body["id"], {}).items() if key not in CLEARED} | body
        if crawler.get("selectedFeedId") not in (None, *(feed["id"] for feed in self.feeds(path))):
            return Reply("no such feed", 400)
        self.crawlers[body["id"]] = crawler | {"name": re.search('CRAWLER_NAME = "(.*)"', self.scripts[path])[1]}
        return as_json({"ok": True, "id": body["id"]})

    def start(self, crawler_id):
        self.running = self.crawlers[crawler_id]
        self.running["scanGenerationStatus"] = {"state": "scanning"}
        return as_json({"ok": True, "accepted": True, **({"taskId": "t1"} if self.version == "v3" else {})}, 202)

    def read_log(self, query):
        if "cursor" in query and self.coming:
            self.lines.append(self.coming.pop(0))
        elif "cursor" in query:
            self.running["scanGenerationStatus"] = {"state": "idle"}
        lines = [line for line in self.lines[int(query.get("cursor", 0)) :] if query["q"] in line]
        entries = [{"timestamp": "2026-08-09T01:00:03+08:00", "message": line} for line in lines]
        return as_json({"entries": entries, "nextCursor": str(len(self.lines))})

    def list_videos(self, query):
        page, size = int(query["page"]), min(int(query["size"]), 100)
        return as_json({"items": self.videos[(page - 1) * size : page * size], "total": len(self.videos)})
