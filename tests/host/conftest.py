"""Small crawler scripts, of the kind that people write by hand."""

import textwrap

import pytest

from xxcrawl.desk.host import Job, read_script, run_script

PREAMBLE = """\
import json, os, subprocess, sys, time
job = json.load(open(sys.argv[2], encoding="utf-8"))
def emit(**event):
    print(json.dumps(event), flush=True)
"""

STREAM_HELPERS = """\
seen = open(job["seen_source_ids_file"]).read().split()
emitted = 0
def item(source_id="a", **fields):
    global emitted
    emitted += 1
    emit(**{"type": "item", "source_id": source_id, "title": "Kites", "media_url": "http://127.0.0.1/a.mp4", **fields})
def done():
    emit(type="done", stats={"checked": emitted, "emitted": emitted})
"""

# A sound v3 script. A test's body replaces some of these functions.
V3_HELPERS = """\
KEYS = ["a", "b", "c"]
def answer(type, **fields):
    emit(**{"type": type, "request_id": command["request_id"], **fields})
def page(keys, next_cursor=None, **fields):
    items = [{"discovery_key": key, "source_id": key, "locator": {}, **fields} for key in keys]
    answer("page", items=items, next_cursor=next_cursor)
def item(**fields):
    key = command["candidate"]["discovery_key"]
    media = {"type": "url", "url": f"http://127.0.0.1/{key}.mp4"}
    answer("item", **{"discovery_key": key, "source_id": key, "title": f"Kites {key}", "media": media, **fields})
def error(**fields):
    answer("error", **{"scope": "item", "code": "not_found", "message": "gone", "retryable": False, **fields})
def discover():
    start = int(command["cursor"] or 0)
    end = start + command["limit"]
    page(KEYS[start:end], str(end) if end < len(KEYS) else None)
def resolve():
    item()
def stop():
    answer("stopped")
    sys.exit()
"""
V3_LOOP = """
for line in sys.stdin:
    command = json.loads(line)
    globals()[command["type"]]()
"""


@pytest.fixture
def write_script(tmp_path):
    def write(version, body=""):
        declarations = f'CRAWLER_NAME = "Kites"\nCRAWLER_PROTOCOL = "crawler.{version}"\n'
        helpers, ending = (V3_HELPERS, V3_LOOP) if version == "v3" else (STREAM_HELPERS, "")
        path = tmp_path / "kites.py"
        path.write_text(declarations + PREAMBLE + helpers + textwrap.dedent(body) + ending, encoding="utf-8")
        return path

    return write


@pytest.fixture
def run(write_script, tmp_path):
    def run_body(version, body="", **job):
        return run_script(read_script(write_script(version, body)), tmp_path, Job(**job))

    return run_body
