import base64
import subprocess

import lxml.html
import pytest

from xxcrawl.desk import cli


def cards(site, tmp_path):
    assert cli.main(["inspect", site.url, "--html", str(tmp_path / "sheet.html")]) == 0
    return lxml.html.fromstring((tmp_path / "sheet.html").read_text("utf-8")).xpath("//article")


def strongest_colour(card, program):
    jpeg = base64.b64decode(card.xpath(".//figure[2]/img/@src")[0].partition(",")[2])
    command = [program("ffmpeg"), "-v", "error", "-i", "-", "-s", "1x1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    pixel = subprocess.run(command, input=jpeg, capture_output=True, check=True).stdout
    return ("red", "green", "blue")[pixel.index(max(pixel))]


def filled(colour):
    return "-vf", f"drawbox=color={colour}:thickness=fill"


@pytest.fixture
def site(new_site):
    return new_site(3)


def test_each_file_shows_its_own_frame_length_and_size(site, ffmpeg, program, tmp_path):
    site.cdn.routes["/1.mp4"] = ffmpeg(tmp_path / "1.webm", *filled("red"), seconds=2).read_bytes()
    small = ffmpeg(tmp_path / "2.mp4", *filled("green"), seconds=3).read_bytes()
    index = small.rindex(b"moov") - 4
    padding = (6 << 20).to_bytes(4, "big") + b"free" + bytes((6 << 20) - 8)
    site.cdn.routes["/2.mp4"] = small[:index] + padding + small[index:]
    (tmp_path / "hls").mkdir()
    (tmp_path / "hls" / "key").write_bytes(bytes(range(16)))
    (tmp_path / "hls" / "info").write_text("key\nkey\n")
    options = ("-hls_key_info_file", "info", "-hls_playlist_type", "vod", "-c:v", "libx264", "-c:a", "aac")
    ffmpeg(tmp_path / "hls" / "3.m3u8", *filled("blue"), *options, seconds=4)
    site.cdn.routes |= {f"/{path.name}": path.read_bytes() for path in (tmp_path / "hls").iterdir()}
    site.play(3, f'<video src="{site.cdn.origin}/3.m3u8"></video>')
    shown = cards(site, tmp_path)
    assert [strongest_colour(card, program) for card in shown] == ["red", "green", "blue"]
    assert [card.findtext("div") for card in shown[1:]] == ["0:03, 36p, 6.3 MB", "0:04, HLS stream"]


def test_without_ffmpeg_the_sheet_says_so(site, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert {card.findtext(".//figure[2]/div") for card in cards(site, tmp_path)} == {"a frame needs ffmpeg"}
