import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from urllib.parse import urlsplit

import pytest

from xxcrawl.desk.cli import main
from xxcrawl.desk.host.model import HOST_USER_AGENT

MEDIA = resources.files("xxcrawl.desk.demo") / "media"
FILM, PLAYLIST = (MEDIA / "360p.mp4").read_bytes(), (MEDIA / "stream.m3u8").read_bytes()
VARIANT = b"#EXT-X-STREAM-INF:BANDWIDTH=%d,RESOLUTION=%s\n%s\n"
FILES = {
    "/film.mp4": FILM,
    "/cover.jpg": (MEDIA / "cover.jpg").read_bytes(),
    "/part0.ts": (MEDIA / "part0.ts").read_bytes(),
    "/stream.m3u8": PLAYLIST,
    "/unmarked": PLAYLIST,
    "/master.m3u8": b"#EXTM3U\n" + VARIANT % (9, b"1280x720", b"no.m3u8") + VARIANT % (1, b"640x360", b"stream.m3u8"),
    "/page.mp4": b"<!doctype html><title>Sign in</title>",
}

HONEST = """
for key in "abcdef":
    if key not in seen and emitted < job["target_new"]:
        item({source_id}, title=f"Kites {{key}}", media_url=f"{site}/film.mp4?key={{key}}&sig=SECRET",
             thumbnail_url="{site}/cover.jpg", detail_url=f"{site}/watch/{{key}}", headers={{"Cookie": "id=SECRET"}})
done()
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        body = FILES.get(urlsplit(self.path).path)
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "video/mp4")
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def check(write_script, capsys):
    def check_body(version, body, *flags):
        exit_code = main(["check", str(write_script(version, body)), *flags])
        shown = capsys.readouterr()
        assert "SECRET" not in shown.out + shown.err
        return exit_code, shown.out + shown.err

    return check_body


def one_item(**fields):
    return f"if not seen: item(**{fields!r})\ndone()"


def v3_body(site, extra=""):
    media = {"type": "url", "url": f"{site.url}/film.mp4"}
    return f"def resolve(): item(media={media}, detail_url='{site.url}/watch', {extra})"


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_sound_script_passes(check, site, version):
    exit_code, shown = check(version, HONEST.format(source_id="key", site=site.url), "--limit", "3")
    assert exit_code == 0
    assert shown.splitlines() == [
        f"ok    Import: “Kites”, crawler.{version}",
        "ok    Run: 3 videos",
        "ok    Downloads: 3 of 3 started",
        "      ok    a  Kites a",
        "      ok    b  Kites b",
        "      ok    c  Kites c",
        "ok    Second run: 1 id came again unchanged, with 2 more marked as seen",
        "",
        f"PASSED: kites.py is ready to upload to a host that takes crawler.{version}.",
    ]


def test_v2_downloads_carry_the_hosts_headers(check, site):
    check("v2", HONEST.format(source_id="key", site=site.url), "--limit", "1")
    sent = {(r.headers["User-Agent"], r.headers["Referer"], r.headers["Cookie"]) for r in site.requests}
    assert sent == {(HOST_USER_AGENT, f"{site.url}/watch/a", "id=SECRET")}
    assert sorted(urlsplit(request.path).path for request in site.requests) == ["/cover.jpg", "/film.mp4"]


def test_v3_passes_and_sends_no_referer(check, site):
    exit_code, shown = check("v3", v3_body(site))
    assert exit_code == 0
    assert "3 ids came again unchanged" in shown
    assert [request.headers["Referer"] for request in site.requests] == [None] * 3


def test_the_proxy_carries_the_downloads(check, site):
    media_url = "http://kites.test/stream.m3u8"
    exit_code, shown = check("v2", one_item(media_url=media_url), "--proxy", site.url)
    assert exit_code == 0
    assert site.requests[0].path == media_url
    assert "fetches HLS without the proxy" in shown


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/page.mp4", "a web page"),
        ("/gone.mp4?sig=SECRET", "404"),
        ("/unmarked", "must end in #.m3u8"),
        ("/film.mp4#.m3u8", "plain file"),
        ("/master.m3u8", "best quality"),
    ],
)
def test_videos_that_the_host_cannot_import(check, site, path, words):
    exit_code, shown = check("v2", one_item(media_url=site.url + path))
    assert exit_code == 1
    assert words in shown
    assert "[host: downloads]" in shown
    assert shown.endswith("FAILED: kites.py is not ready to upload: 1 problem.\n")


@pytest.mark.parametrize("path", ["/stream.m3u8", "/unmarked#.m3u8"])
def test_marked_playlists_pass(check, site, path):
    assert check("v2", one_item(media_url=site.url + path))[0] == 0


def test_a_bad_cover_is_a_warning(check, site):
    exit_code, shown = check("v2", one_item(media_url=f"{site.url}/film.mp4", thumbnail_url=f"{site.url}/page.mp4"))
    assert exit_code == 0
    assert "its own cover" in shown
    assert "PASSED, with 1 warning" in shown


@pytest.mark.parametrize(("content", "expected"), [(FILM, 0), (b"<html>", 1)], ids=["film", "page"])
def test_local_files_are_judged_by_content(check, content, expected):
    body = f"""
        path = os.path.join(job["output_dir"], "a.mp4")
        with open(path, "wb") as file:
            file.write({content!r})
        if not seen: item(media_url="", media_local_file=path)
        done()
    """
    assert check("v2", body)[0] == expected


@pytest.mark.parametrize("limit", ["1", "4"])
def test_ids_that_change(check, site, limit):
    exit_code, shown = check("v2", HONEST.format(source_id="os.urandom(8).hex()", site=site.url), "--limit", limit)
    assert exit_code == 1
    assert "The source_id of “Kites a” changed" in shown


def test_v3_keys_that_change(check, site):
    body = "KEYS = [os.urandom(8).hex()]\n" + v3_body(site, "title='Kites'")
    assert "changed from" in check("v3", body)[1]


def test_a_v3_script_that_drops_the_rest_of_a_page(check, site):
    body = "def discover(): page(KEYS[:command['limit']])\n" + v3_body(site)
    assert "2 videos of the first run didn't come again" in check("v3", body)[1]


def test_a_script_that_ignores_the_seen_file(check, site):
    exit_code, shown = check("v2", f"item(media_url='{site.url}/film.mp4'); done()")
    assert exit_code == 1
    assert "in the seen file, but the script gave it again. [crawler.v2 §4]" in shown


def test_a_crash_shows_the_end_of_the_log(check):
    exit_code, shown = check("v2", "print('Cookie: SECRET\\x1b[2J', file=sys.stderr); 1 / 0")
    assert exit_code == 1
    assert "| ZeroDivisionError" in shown
    assert "\x1b" not in shown


def test_a_package_that_only_this_desk_lacks(check):
    assert "--python" in check("v2", "sys.path.clear(); import bs4")[1]


def test_finding_nothing_fails(check):
    exit_code, shown = check("v2", "done()")
    assert exit_code == 1
    assert "found no videos" in shown


def test_json(check, site):
    exit_code, shown = check("v2", "print('hello')\n" + one_item(media_url=f"{site.url}/film.mp4?sig=SECRET"), "--json")
    report = json.loads(shown)
    assert (exit_code, report["ok"], report["protocol"]) == (1, False, "crawler.v2")
    assert {step["name"]: step["ok"] for step in report["steps"]} == {"Import": True, "Run": False, "Downloads": True}
    assert report["steps"][1]["breaches"][0]["clause"] == "crawler.v2 §5"
    assert report["videos"] == [{"source_id": "a", "title": "Kites", "media_url": f"{site.url}/film.mp4?…", "ok": True}]


def test_the_chosen_feed_reaches_the_script(check):
    feeds = json.dumps([{"id": "new", "label": "New", "default": True}, {"id": "hot", "label": "Hot"}])
    body = f"CRAWLER_FEEDS = '{feeds}'\ndef discover(): error(scope='source', message='asked for ' + job['feed_id'])"
    assert "asked for hot" in check("v3", body, "--feed", "hot")[1]


@pytest.mark.parametrize("flag", ["--feed", "--python"])
def test_wrong_usage(check, flag):
    exit_code, shown = check("v2", "", flag, "no-such-thing")
    assert exit_code == 2
    assert shown.startswith(flag)
