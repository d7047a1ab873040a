"""Programs that nobody here wrote, crawled from their URL alone. Each video has a length of its own."""

import os
import subprocess

import pytest

NAMES = ["harbour.mp4", "box kite & line.webm", "风筝.mp4", "2024/spring/harbour.mp4", "2024/dunes.mp4"]


@pytest.fixture
def folder(ffmpeg, tmp_path):
    for seconds, name in enumerate(NAMES, 1):
        ffmpeg(tmp_path / "source" / name, seconds=seconds)
    ffmpeg(tmp_path / "source" / "photo.jpg", "-an", "-frames:v", "1")
    (tmp_path / "source" / "notes.txt").write_text("Not a video.")
    return tmp_path / "source"


@pytest.mark.parametrize("protocol", ["v2", "v3"])
def test_a_folder_under_nginx(folder, nginx, on_host, downloaded_seconds, protocol):
    run = on_host(nginx(folder), protocol)
    assert downloaded_seconds(run) == [1, 2, 3, 4, 5]
    assert {"风筝", "box kite & line"} <= {item.title for item in run.items}


def test_a_gallery_by_lazygal(folder, program, nginx, on_host, downloaded_seconds, tmp_path):
    command = [program("lazygal"), "--quiet", "-o", tmp_path / "gallery", folder]
    subprocess.run(command, check=True, env={**os.environ, "HOME": str(tmp_path), "LANG": "C.UTF-8"})
    url = nginx(tmp_path / "gallery")
    for protocol in "v2", "v3":
        run = on_host(url, protocol)
        assert downloaded_seconds(run) == [1, 2, 3, 4, 5]
        assert all(item.cover for item in run.items)
