"""Files and streams made by ffmpeg, judged by their first bytes."""

import itertools

import pytest

from tests.support.crawling import probe
from tests.support.site import MP4, TS
from tests.support.web import Reply, Server, redirect
from xxcrawl.errors import CrawlError, Reason

HLS = ("-c:v", "libx264", "-g", "5", "-f", "hls", "-hls_time", "1", "-hls_playlist_type", "vod")
VOD = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\npart.ts\n#EXT-X-ENDLIST\n"


@pytest.fixture
def cdn():
    with Server() as server:
        server.routes["/part.ts"] = TS
        yield server


def serve(cdn, made):
    cdn.routes |= {f"/{path.name}": path.read_bytes() for path in made.parent.iterdir()}
    return f"{cdn.origin}/{made.name}"


def refusal(url, **named):
    with pytest.raises(CrawlError) as caught:
        probe(url, **named)
    return caught.value


@pytest.mark.parametrize(
    "name", ["a.mp4", "a.mov", "a.webm", "a.mkv", "a.ogv", "a.flv", "a.avi", "a.ts", "a.wmv", "a.mpg"]
)
def test_a_video_is_known_by_its_bytes(cdn, ffmpeg, tmp_path, name):
    cdn.routes["/blob"] = Reply(ffmpeg(tmp_path / name, "-r", "25").read_bytes(), headers={"Content-Type": "text/html"})
    assert probe(f"{cdn.origin}/blob").url == f"{cdn.origin}/blob"


@pytest.mark.parametrize(
    ("name", "seconds"),
    [("a.mp4", 1), ("a.mp4", 20), ("a.m4a", 1), ("a.webm", 1), ("a.ogg", 1), ("a.ts", 1), ("a.flv", 1)],
)
def test_sound_alone_is_refused(cdn, ffmpeg, tmp_path, name, seconds):
    assert "no picture" in str(refusal(serve(cdn, ffmpeg(tmp_path / name, picture=False, seconds=seconds))))


def test_a_long_mp4_with_its_index_at_the_end_is_accepted(cdn, ffmpeg, tmp_path):
    assert probe(serve(cdn, ffmpeg(tmp_path / "a.mp4", seconds=20)))
    assert [asked.headers["Range"] is None for asked in cdn.log] == [False, False, True]


def test_an_encrypted_mp4_is_refused(cdn, ffmpeg, tmp_path):
    keys = ("-encryption_scheme", "cenc-aes-ctr", "-encryption_key", "11" * 16, "-encryption_kid", "22" * 16)
    assert "DRM" in str(refusal(serve(cdn, ffmpeg(tmp_path / "a.mp4", *keys))))


def test_a_server_that_ignores_ranges_is_hung_up_on(cdn):
    cdn.routes["/a.mp4"] = lambda asked: Reply(itertools.chain([MP4], itertools.repeat(bytes(1 << 20), 500)))
    assert probe(f"{cdn.origin}/a.mp4")
    assert cdn.sent < 30 << 20


def range_past_the_end(body, size):
    headers = {"Content-Range": f"bytes 0-32767/{size}", "Content-Length": "32768"}
    return lambda asked: Reply(iter([body]), 206, headers) if asked.headers["Range"] else body


def test_a_server_may_promise_a_range_past_the_files_end(cdn):
    cdn.routes["/a.mp4"] = range_past_the_end(MP4, len(MP4))
    assert probe(f"{cdn.origin}/a.mp4").size == len(MP4)


def test_a_range_that_ends_before_the_file_does_is_cut_short(cdn):
    cdn.routes["/a.mp4"] = range_past_the_end(MP4, len(MP4) + 1)
    with pytest.raises(CrawlError, match="cut short"):
        probe(f"{cdn.origin}/a.mp4")


def test_a_coding_called_none_is_no_cause_for_a_warning(cdn, caplog):
    cdn.routes["/a.mp4"] = Reply(MP4, headers={"Content-Encoding": "none"})
    assert probe(f"{cdn.origin}/a.mp4").size == len(MP4)
    assert "cannot decode" not in caplog.text


def test_a_server_that_refuses_ranges_is_asked_without_one(cdn):
    cdn.routes["/a.mp4"] = lambda asked: Reply(status=416) if asked.headers["Range"] else MP4
    assert probe(f"{cdn.origin}/a.mp4")


@pytest.mark.parametrize("options", [(), ("-hls_segment_type", "fmp4"), ("-hls_flags", "single_file")])
def test_streams_are_accepted(cdn, ffmpeg, tmp_path, options):
    assert probe(serve(cdn, ffmpeg(tmp_path / "a.m3u8", *HLS, *options, seconds=2))).is_playlist
    assert len(cdn.log) > 1


def test_aes_128_is_accepted_if_its_key_comes_with_the_items_headers(cdn, ffmpeg, tmp_path):
    (tmp_path / "key").write_bytes(key := bytes(range(16)))
    (tmp_path / "keyinfo").write_text("key\nkey\n")
    url = serve(cdn, ffmpeg(tmp_path / "a.m3u8", *HLS, "-hls_key_info_file", "keyinfo"))
    cdn.routes["/key"] = lambda asked: key if asked.headers["Referer"] == "http://videos.test/" else "Sign in first"
    assert probe(url, {"Referer": "http://videos.test/"}).is_playlist
    assert refusal(url).reason is Reason.UNSUPPORTED


def test_a_master_with_a_sound_group_is_checked_and_kept(cdn, ffmpeg, tmp_path):
    groups = ("-map", "0:a", "-map", "1:v", "-var_stream_map", "a:0,agroup:s v:0,agroup:s", "-master_pl_name", "m.m3u8")
    url = serve(cdn, ffmpeg(tmp_path / "s%v.m3u8", *HLS, "-b:v", "50k", *groups).with_name("m.m3u8"))
    assert (probe(url).url, probe(url).height) == (url, 36)
    del cdn.routes["/s0.m3u8"]
    assert refusal(url).reason is Reason.NOT_FOUND


def test_hls_with_mp3_sound_is_refused(cdn, ffmpeg, tmp_path):
    assert "MP3" in str(refusal(serve(cdn, ffmpeg(tmp_path / "a.m3u8", *HLS, "-c:a", "libmp3lame"))))


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (VOD.replace("#EXT-X-ENDLIST", ""), "live"),
        (VOD.replace("#EXTINF", '#EXT-X-KEY:METHOD=SAMPLE-AES,URI="skd://a"\n#EXTINF'), "DRM"),
        (VOD.replace("part.ts", "gone.ts"), "404"),
        (VOD.replace("part.ts", "stream"), "not video"),
        (VOD.replace("#EXTINF:1,\npart.ts", ""), "no segments"),
        ('<?xml version="1.0"?><MPD/>', "DASH"),
        ("#EXTM3U" + "".join(f"\n#EXTINF:1,\n//127.0.0.1:{port}/a.ts" for port in range(1, 200)), "100 hosts"),
        ("", "empty"),
    ],
)
def test_what_the_host_cannot_download_is_named(cdn, body, named):
    cdn.routes["/stream"] = body
    assert named in str(refusal(f"{cdn.origin}/stream"))


def test_a_long_playlist_is_read_to_its_end_and_marked(cdn):
    cdn.routes["/stream"] = VOD.replace("#EXTINF:1,\npart.ts\n", "#EXTINF:1,\npart.ts\n" * 9000)
    assert probe(f"{cdn.origin}/stream").url == f"{cdn.origin}/stream#.m3u8"


def test_a_plain_file_named_like_a_playlist_is_refused(cdn):
    cdn.routes["/a.m3u8/clip.mp4"] = MP4
    assert refusal(f"{cdn.origin}/a.m3u8/clip.mp4").reason is Reason.UNSUPPORTED


def test_a_master_whose_best_variant_has_no_segments_left_gives_way_to_the_next(cdn):
    variants = (f"#EXT-X-STREAM-INF:BANDWIDTH=1,RESOLUTION=9x{height}\n{height}.m3u8" for height in (360, 1080, 720))
    cdn.routes |= {"/m.m3u8": "\n".join(["#EXTM3U", *variants]), "/360.m3u8": VOD, "/720.m3u8": VOD}
    cdn.routes["/1080.m3u8"] = VOD.replace("part.ts", "gone.ts")
    assert probe(f"{cdn.origin}/m.m3u8").url == f"{cdn.origin}/720.m3u8"
    cdn.routes["/1080.m3u8"] = Reply(status=503)
    assert refusal(f"{cdn.origin}/m.m3u8").reason is Reason.UNAVAILABLE


@pytest.mark.parametrize(
    ("name", "frames", "is_readable"),
    [
        ("a.jpg", 1, True),
        ("a.png", 1, True),
        ("a.gif", 3, True),
        ("a.webp", 1, True),
        ("a.webp", 3, False),
        ("a.bmp", 1, False),
    ],
)
def test_covers_are_those_that_the_host_reads(cdn, ffmpeg, tmp_path, name, frames, is_readable):
    url = serve(cdn, ffmpeg(tmp_path / name, "-an", "-frames:v", str(frames)))
    assert probe(url, kind="cover") if is_readable else refusal(url, kind="cover")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", ()),
        ("a.mp4", ("-movflags", "+faststart")),
        ("a.mp4", ("-movflags", "+dash+global_sidx")),
        ("a.mov", ()),
        ("a.webm", ("-deadline", "realtime")),
        ("a.mkv", ()),
    ],
)
def test_a_file_tells_its_height_and_length_and_whether_it_is_whole(cdn, ffmpeg, tmp_path, name, options):
    whole = ffmpeg(tmp_path / name, *options, seconds=20).read_bytes()
    cdn.routes |= {"/a": whole, "/moved": redirect("/a"), "/other": whole + b"\0\0\0\x08free", "/cut": whole[:-3000]}
    file = probe(f"{cdn.origin}/moved")
    assert (file.final_url, file.height, round(file.seconds), file.size) == (f"{cdn.origin}/a", 36, 20, len(whole))
    assert probe(f"{cdn.origin}/a").fingerprint == file.fingerprint != probe(f"{cdn.origin}/other").fingerprint
    assert "cut off" in str(refusal(f"{cdn.origin}/cut"))


def test_the_picture_is_found_behind_a_sound_track_with_long_tables(cdn, ffmpeg, tmp_path):
    sound_first = ("-map", "0:a", "-map", "1:v", "-movflags", "+faststart", "-preset", "ultrafast")
    assert probe(serve(cdn, ffmpeg(tmp_path / "a.mp4", *sound_first, seconds=200))).height == 36
    assert len(cdn.log) > 1
