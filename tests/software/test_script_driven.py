"""Cat Theatre, a film library whose page is empty until its script has asked for the rows."""

import json
import sys
import time
import urllib.request
from pathlib import Path

from tests.support.web import Server

TITLES = ["harbour", "box kite & line", "风筝", "dunes", "night fly"]


def test_it_is_learned_in_chromium_and_crawled_without(
    program, ffmpeg, daemon, free_port, xxcrawl, on_host, downloaded_seconds, tmp_path, monkeypatch
):
    program("chromium")
    server = program(str(Path(sys.executable).with_name("plex-cat-theatre")))
    for seconds, title in enumerate(TITLES, 1):
        ffmpeg(tmp_path / "films" / f"{title}.mp4", seconds=seconds)
    folders = {"root": [str(tmp_path / "films")], "thumbs_dir": "./thumbs", "log_dir": "./logs"}
    settings = {"host": "127.0.0.1", "port": free_port, "auto_scan_on_start": True, "enable_plex_server": False}
    (tmp_path / "theatre.json").write_text(json.dumps(folders | settings))
    daemon([server, "--config", tmp_path / "theatre.json"], free_port)
    url = f"http://127.0.0.1:{free_port}/"
    wait_for_its_scan(url, tmp_path)

    with Server() as dead_end:  # its page names scripts on public hosts, which are not to be asked
        monkeypatch.setenv("https_proxy", dead_end.origin)
        monkeypatch.setenv("no_proxy", "")
        assert xxcrawl("learn", url, "--no-browser", "-o", "theatre.toml").returncode == 1
        learned = xxcrawl("learn", url, "-o", "theatre.toml")
    assert learned.returncode == 0, learned.stderr

    run = on_host(tmp_path / "theatre.toml")
    assert downloaded_seconds(run) == [1, 2, 3, 4, 5]
    assert {item.title for item in run.items} == set(TITLES)


def wait_for_its_scan(url, tmp_path):
    for _ in range(300):
        with urllib.request.urlopen(f"{url}api/videos?limit=50&offset=0") as reply:
            if sorted(row["name"] for row in json.load(reply)["items"]) == sorted(f"{title}.mp4" for title in TITLES):
                return
        time.sleep(0.1)
    raise AssertionError((tmp_path / "daemons.log").read_text())
