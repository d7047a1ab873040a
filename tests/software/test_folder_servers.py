"""Other servers' indexes of a folder."""

import sys

import pytest

NAMES = ["harbour.mp4", "box kite & line.mp4", "2024/风筝.mp4", "2024/dunes.mp4"]


@pytest.fixture
def folder(ffmpeg, tmp_path):
    for seconds, name in enumerate(NAMES, 1):
        ffmpeg(tmp_path / "source" / name, seconds=seconds)
    return tmp_path / "source"


@pytest.mark.parametrize("server", ["python", "lighttpd"])
def test_an_index(server, folder, program, daemon, free_port, on_host, downloaded_seconds, tmp_path):
    if server == "python":
        daemon([sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", folder, free_port], free_port)
    else:
        (tmp_path / "lighttpd.conf").write_text(
            f'server.document-root = "{folder}"\nserver.bind = "127.0.0.1"\nserver.port = {free_port}\n'
            'dir-listing.activate = "enable"\n'
        )
        daemon([program("lighttpd"), "-D", "-f", "lighttpd.conf"], free_port)
    run = on_host(f"http://127.0.0.1:{free_port}/")
    assert downloaded_seconds(run) == [1, 2, 3, 4]
    assert {item.title for item in run.items} == {"harbour", "box kite & line", "风筝", "dunes"}


def test_nginx_shortens_a_long_name_and_a_film_may_have_a_folder(nginx, ffmpeg, on_host, downloaded_seconds, tmp_path):
    long_title = "Box kites of the river valley, and how to fly them after dark"
    for seconds, name in enumerate(["harbour.mp4", "dunes.mp4", f"{long_title}.mp4", "Sleds/720p.mp4"], 1):
        ffmpeg(tmp_path / "source" / name, seconds=seconds)
    ffmpeg(tmp_path / "source/Sleds/360p.mp4", "-s", "32x18", seconds=4)
    run = on_host(nginx(tmp_path / "source"))
    assert downloaded_seconds(run) == [1, 2, 3, 4]
    assert {item.title for item in run.items} == {"harbour", "dunes", long_title, "Sleds"}
