import re
import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support.crawling import probe
from xxcrawl.desk.cli import main
from xxcrawl.desk.demo.pages import ADVERT_PATH, VIDEOS
from xxcrawl.desk.demo.server import demo_site


def get(url):
    with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
        return response.read()


def test_the_demo_finds_every_live_video_at_its_best(capsys):
    assert main(["demo"]) == 0
    shown = capsys.readouterr().out
    rows = [line.split(maxsplit=3) for line in shown.splitlines() if re.match(r"  10\d  0:", line)]
    assert sorted((row[0], row[3]) for row in rows) == sorted((str(v.id), v.title) for v in VIDEOS if not v.is_dead)
    assert {row[2] for row in rows} == {"720p.mp4", "stream.m3u8"}
    plan = shown.partition("2. Learning")[2].partition("3. Making")[0]
    assert 'rows = "div.card"' in plan and "sampled pages play a video" in plan and f'["{ADVERT_PATH}"]' in plan
    assert "site has changed" not in shown
    assert "404" in shown.partition("dead on purpose")[2]
    assert shown.endswith("xxcrawl check kites-v3.py\n")


def test_each_video_has_its_own_file_cover_and_length_behind_the_same_advert():
    live = [video for video in VIDEOS if not video.is_dead]
    with demo_site() as url:
        files = [probe(urljoin(url, v.file("stream.m3u8" if v.id == 105 else "720p.mp4"))) for v in live]
        assert [file.seconds for file in files] == [video.seconds for video in live]
        assert len({file.seconds for file in files}) == len({file.fingerprint for file in files}) == len(live)
        assert len({get(urljoin(url, video.file("cover.jpg"))) for video in VIDEOS}) == len(VIDEOS)
        assert probe(urljoin(url, ADVERT_PATH))
        for video in VIDEOS:
            assert re.search("<video[^>]*>", get(urljoin(url, video.path)).decode())[0].endswith(f'"{ADVERT_PATH}">')


def test_serve_prints_the_url_of_a_live_site():
    command = [sys.executable, "-m", "xxcrawl", "demo", "--serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert b"Box kites over the harbour" in get(server.stdout.readline().strip())
        finally:
            server.kill()


@pytest.mark.parametrize("path", ["/media/104/720p.mp4", "/media/108/README.md", "/videos?page=4"])
def test_only_the_sites_own_files_are_served(path):
    with demo_site() as url, pytest.raises(HTTPError, match="404"):
        get(urljoin(url, path))
