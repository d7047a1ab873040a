import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import pytest

from xxcrawl.desk.cli import main
from xxcrawl.desk.demo.pages import VIDEOS
from xxcrawl.desk.demo.server import demo_site


def get(url):
    with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
        return response.read()


def test_the_demo_finds_every_live_video_at_its_best(capsys):
    assert main(["demo"]) == 0
    shown = capsys.readouterr().out
    rows = [line.split(maxsplit=3) for line in shown.splitlines() if " 0:03 " in line]
    assert sorted((row[0], row[3]) for row in rows) == sorted((str(v.id), v.title) for v in VIDEOS if not v.is_dead)
    assert {row[2] for row in rows} == {"720p.mp4", "stream.m3u8"}
    assert "404" in shown.partition("dead on purpose")[2]
    assert shown.endswith("xxcrawl check kites-v3.py\n")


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
