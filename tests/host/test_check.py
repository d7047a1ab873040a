import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from urllib.parse import urlsplit

import pytest

from tests.support.web import Reply, Server, redirect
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
    "/no.m3u8": PLAYLIST.replace(b"part0", b"gone"),
    "/gap.m3u8": PLAYLIST.replace(b"part0.ts", b"\n#EXTINF:3,\n".join([b"part0.ts", b"gone.ts", *[b"part0.ts"] * 4])),
    "/cut.mp4": FILM[:-100],
    **{f"/{key}.mp4": FILM + b"\0\0\0\x09free" + key.encode() for key in "abcdef"},
    "/page.mp4": b"<!doctype html><title>Sign in</title>",
}

HONEST = """
for key in "abcdef":
    if key not in seen and emitted < job["target_new"]:
        item({source_id}, title=f"Kites {{key}}", media_url=f"{site}/{{key}}.mp4?sig=SECRET",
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
    media = f"dict(type='url', url='{site.url}/' + command['candidate']['discovery_key'][0] + '.mp4')"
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
    assert sorted(urlsplit(request.path).path for request in site.requests) == ["/a.mp4", "/cover.jpg"]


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
        ("/master.m3u8", "gone.ts"),
        ("/cut.mp4", "cut off"),
        ("/100% real/a.mp4", "%25"),
        ("/a.mp4?name=a b", "%20"),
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


@pytest.mark.parametrize(
    ("content", "expected"), [(FILM, 0), (b"<html>", 1), (FILM[:-9], 1)], ids=["film", "page", "cut"]
)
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
    body = "KEYS = ['a' + os.urandom(8).hex()]\n" + v3_body(site, "title='Kites'")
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


def two_items(site, first, second):
    usual = [{"source_id": key, "title": f"Kites {key}", "media_url": f"{site.url}/{key}.mp4"} for key in "ab"]
    items = [usual[0] | first, usual[1] | second]
    return f"for fields in {items!r}:\n    if fields['source_id'] not in seen: item(**fields)\ndone()"


def test_videos_that_share_a_file_or_a_title_are_a_problem(check, site):
    exit_code, shown = check("v2", two_items(site, {}, {"media_url": f"{site.url}/a.mp4?copy=2"}))
    assert exit_code == 1 and "“Kites a” and “Kites b” share one file" in shown
    exit_code, shown = check("v2", two_items(site, {}, {"title": "Kites a"}))
    assert exit_code == 1 and "2 videos share the title “Kites a”" in shown


@pytest.mark.parametrize(
    ("second", "is_discarded"),
    [
        ({}, True),
        ({"title": "The long summer of kites - The harbour"}, True),
        ({"duration_seconds": 70}, False),
        ({"thumbnail_url": ""}, False),
        ({"title": "Another film"}, False),
    ],
)
def test_episodes_that_the_host_would_discard_are_a_warning(check, site, second, is_discarded):
    episode = {
        "title": "The long summer of kites - 1",
        "thumbnail_url": f"{site.url}/cover.jpg",
        "duration_seconds": 60,
    }
    exit_code, shown = check(
        "v2", two_items(site, episode, episode | {"title": "The long summer of kites - 2"} | second)
    )
    assert (exit_code, "would discard" in shown) == (0, is_discarded)


@pytest.mark.parametrize(
    ("fields", "words"),
    [({"duration_seconds": 2700}, "is a trial"), ({"headers": {"Cookie": "SECRET\x1b"}}, "forbids")],
)
def test_a_trial_and_a_header_that_go_refuses_are_problems(check, site, fields, words):
    exit_code, shown = check("v2", one_item(media_url=f"{site.url}/film.mp4", **fields))
    assert exit_code == 1 and words in shown


def test_a_download_is_judged_with_the_items_headers_and_no_better_ones(check):
    with Server() as cdn:
        cdn.routes["/origin.mp4"] = lambda asked: FILM if asked.headers["Origin"] else Reply(status=403)
        cdn.routes["/range.mp4"] = lambda asked: FILM if asked.headers["Range"] else Reply(status=403)
        for name, works in ("origin", {"Origin": cdn.origin}), ("range", {"Range": "bytes=0-"}):
            for headers, exit_code in ({}, 1), (works, 0), (works | {"range": "bytes=0-99"}, 1):
                item = one_item(media_url=f"{cdn.origin}/{name}.mp4", detail_url=cdn.origin, headers=headers)
                assert check("v2", item)[0] == exit_code


@pytest.mark.parametrize("version", ["v2", "v3"])
def test_full_imports_files_and_streams(check, site, program, version):
    program("ffmpeg")
    body = v3_body(site) if version == "v3" else two_items(site, {}, {"media_url": f"{site.url}/stream.m3u8"})
    exit_code, shown = check(version, body, "--full", "--limit", "2")
    assert exit_code == 0 and "ok    Whole downloads: 2 of 2 imported" in shown


def test_full_finds_what_the_start_of_a_download_hides(check, site, program):
    program("ffmpeg")
    with Server() as cdn:
        film = FILM + (100_008).to_bytes(4, "big") + b"free" + bytes(100_000)
        broken_off = {"Content-Length": len(film)}
        cdn.routes["/a.mp4"] = redirect("/b.mp4")
        cdn.routes["/b.mp4"] = lambda asked: Reply(iter([film[:50_000]]), headers=broken_off)
        body = two_items(site, {"media_url": f"{cdn.origin}/a.mp4"}, {"media_url": f"{site.url}/gap.m3u8"})
        assert check("v2", body)[0] == 0
        exit_code, shown = check("v2", body, "--full")
    assert exit_code == 1 and "breaks off" in shown and "leaves out 1 of its segments" in shown


def test_full_unpacks_a_compressed_file_as_the_host_does(check, program):
    program("ffmpeg")
    with Server() as cdn:
        cdn.routes["/a.mp4"] = Reply(gzip.compress(FILM), headers={"Content-Encoding": "gzip"})
        assert "1 of 1 imported" in check("v2", one_item(media_url=f"{cdn.origin}/a.mp4"), "--full")[1]


def test_full_names_the_program_that_it_lacks(check, monkeypatch):
    monkeypatch.setenv("PATH", "")
    exit_code, shown = check("v2", "done()", "--full")
    assert exit_code == 2 and "ffmpeg" in shown
