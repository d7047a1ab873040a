"""A stream is accepted if, and only if, real ffmpeg imports it with the host's arguments."""

import subprocess

import pytest

from tests.support.crawling import probe
from tests.support.site import JPEG
from tests.support.web import Reply, Server, redirect
from xxcrawl.desk.host.importing import Importer
from xxcrawl.desk.host.model import Download
from xxcrawl.errors import CrawlError
from xxcrawl.parse import aes

KEY = bytes(range(16))
AES, FMP4, ONE_FILE = ("-hls_key_info_file", "keyinfo"), ("-hls_segment_type", "fmp4"), ("-hls_flags", "single_file")
FORMS = {
    "ts": (),
    "aes": AES,
    "frag": FMP4,
    "one": ONE_FILE,
    "onefrag": (*FMP4, *ONE_FILE),
    "mute": ("-an",),
    "sound": ("-vn",),
    "aessound": ("-vn", *AES),
    "aesmpeg": ("-c:a", "libmp3lame", *AES),
    "fragmpeg": ("-c:a", "libmp3lame", *FMP4),
    "dolby": ("-c:a", "ac3"),
    "latm": ("-hls_segment_options", "mpegts_flags=latm"),
    "surround": ("-vn", "-c:a", "eac3", "-ac", "6"),
    "opus": ("-c:a", "libopus"),
    "fragopus": ("-c:a", "libopus", "-strict", "-2", *FMP4),
}


@pytest.fixture(scope="module")
def clips(ffmpeg, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    (folder / "key").write_bytes(KEY)
    (folder / "keyinfo").write_text("key\nkey\n")
    for name, options in FORMS.items():
        hls = ("-f", "hls", "-hls_time", "1", "-hls_list_size", "0", "-hls_fmp4_init_filename", f"{name}.mp4")
        ffmpeg(folder / f"{name}.m3u8", "-c:v", "libx264", "-g", "5", *hls, *options, seconds=3)
    return {f"/{path.name}": path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def importer(program):
    program("ffprobe")
    return Importer("", hls_uses_proxy=False)


@pytest.fixture
def cdn(clips):
    with Server() as server:
        server.routes |= clips
        yield server


@pytest.fixture
def agrees(cdn, importer, tmp_path):
    """Whether the probe accepts a stream, having held its verdict and what it hands over to ffmpeg's."""

    def imports(url, headers):
        try:
            importer.import_video(Download.of_url(url, headers), tmp_path, 3)
        except CrawlError:
            return False
        return True

    def judge(path, headers=None):
        url, headers = cdn.origin + path, headers or {}
        try:
            stream = probe(url, headers)
        except CrawlError:
            assert not imports(url, headers)
            return None
        assert imports(stream.url, stream.headers)
        assert (round(stream.seconds), stream.is_playlist) == (3, True)
        return stream

    return judge


def master(*rows):
    return "\n".join(["#EXTM3U", *rows, ""]).encode()


def variant(name, height=36, group=""):
    return f"#EXT-X-STREAM-INF:BANDWIDTH=9,RESOLUTION=64x{height}{group and f',AUDIO={group}'}\n{name}.m3u8"


def sound(name, more=""):
    return f'#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="{name}",URI="{name}.m3u8"{more}'


@pytest.mark.parametrize("form", FORMS)
def test_only_a_picture_with_aac_or_no_sound_is_accepted(agrees, form):
    assert bool(agrees(f"/{form}.m3u8")) == (form in ("ts", "aes", "frag", "one", "onefrag", "mute"))


@pytest.mark.parametrize(
    ("form", "old", "new", "works"),
    [
        ("ts", b"#EXTM3U", b"\xef\xbb\xbf#EXTM3U", False),
        ("ts", b"#EXTM3U", b"\n#EXTM3U", False),
        ("ts", b"#EXTM3U", b"#EXTM3U made by hand", False),
        ("ts", b"#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n", b"", False),
        ("ts", b"\n", b" \r\n", True),
        ("ts", b"ts1.ts", b"gone.ts", False),
        ("ts", b"ts2.ts", b"gone.ts", False),
        ("ts", b"\nts", b"\nelsewhere/../ts", True),
        ("ts", b"#EXTINF", b'#EXT-X-KEY:METHOD=AES-128,URI="gone"\n#EXT-X-KEY:METHOD=NONE\n#EXTINF', True),
        ("aes", b"aes1.ts\n", b'aes1.ts\n#EXT-X-KEY:METHOD=AES-128,URI="gone"\n', False),
        ("aes", b'URI="key"', b'URI="keyinfo"', False),
        ("aes", b"#EXT-X-KEY", b'#EXT-X-KEY:METHOD=SAMPLE-AES,URI="skd://a"\n#EXT-X-KEY', True),
        ("frag", b"frag.mp4", b"gone.mp4", False),
    ],
)
def test_playlists_are_read_as_ffmpeg_reads_them(cdn, agrees, form, old, new, works):
    assert old in cdn.routes[f"/{form}.m3u8"]
    cdn.routes["/a.m3u8"] = cdn.routes[f"/{form}.m3u8"].replace(old, new)
    assert bool(agrees("/a.m3u8")) == works


@pytest.mark.parametrize(
    ("rows", "handed_over"),
    [
        ([variant("gone", 720), variant("ts")], "/a.m3u8"),
        ([sound("gone"), sound("sound"), variant("mute", group="a")], "/a.m3u8"),
        ([variant("sound", 0), variant("ts", 0)], "/a.m3u8"),
        ([sound("sound", ",DEFAULT=YES"), sound("surround"), variant("mute", group="a")], "/a.m3u8"),
        ([sound("sound"), sound("surround"), variant("mute", group="a")], None),
        ([variant("dolby", 18), variant("ts")], "/ts.m3u8"),
        ([variant("ts"), variant("hollow", 18)], "/ts.m3u8"),
    ],
)
def test_a_master_goes_whole_or_gives_way_to_a_variant(cdn, agrees, rows, handed_over):
    cdn.routes |= {"/a.m3u8": master(*rows), "/hollow.m3u8": cdn.routes["/ts.m3u8"].replace(b"\nts", b"\ngone")}
    stream = agrees("/a.m3u8")
    assert (stream and stream.url.removeprefix(cdn.origin)) == handed_over


@pytest.mark.parametrize(("name", "cloak", "works"), [("0", JPEG, False), ("0", bytes(70), True), ("2", JPEG, True)])
def test_bytes_before_a_segments_packets(cdn, agrees, name, cloak, works):
    cdn.routes[f"/ts{name}.ts"] = cloak + cdn.routes[f"/ts{name}.ts"]
    assert bool(agrees("/ts.m3u8")) == works


def test_byte_ranges_need_a_server_that_gives_them(cdn, agrees, clips):
    cdn.routes["/onefrag.m4s"] = lambda asked: Reply(iter([clips["/onefrag.m4s"]]))
    assert not agrees("/onefrag.m3u8")


@pytest.mark.parametrize("path", ["/play", "/play?file=a.m3u8&sig=1", "/a//b/index.M3U8", "/moved.m3u8"])
def test_any_address_is_handed_over_in_a_form_that_ffmpeg_takes(cdn, agrees, clips, path):
    cdn.routes |= {f"/a//b{name}": body for name, body in clips.items()}
    cdn.routes |= {"/play": clips["/ts.m3u8"].decode(), "/moved.m3u8": redirect("a//b/index.M3U8")}
    cdn.routes["/a//b/index.M3U8"] = clips["/ts.m3u8"]
    assert agrees(path)


@pytest.mark.parametrize("headers", [{}, {"Cookie": "site=1"}])
def test_a_cookie_that_a_playlist_sets_goes_to_its_segments(cdn, agrees, clips, headers):
    def guarded(asked):
        return clips[asked.target] if "pass=1" in (asked.headers["Cookie"] or "") else Reply(status=403)

    cdn.routes |= dict.fromkeys(clips, guarded)
    cdn.routes["/a.m3u8"] = Reply(master(variant("ts")), headers={"Set-Cookie": "pass=1; Path=/"})
    assert agrees("/a.m3u8", headers).headers == {}


def test_a_playlist_that_says_vod_and_never_ends_is_refused(cdn):
    cdn.routes["/a.m3u8"] = cdn.routes["/ts.m3u8"].replace(b"ENDLIST", b"PLAYLIST-TYPE:VOD")
    with pytest.raises(CrawlError, match="ENDLIST"):
        probe(f"{cdn.origin}/a.m3u8")


def test_streams_that_open_with_one_advert_have_different_fingerprints(cdn):
    cdn.routes["/a.m3u8"] = cdn.routes["/b.m3u8"] = cdn.routes["/ts.m3u8"].replace(b"ts2.ts", b"mute2.ts")
    first, twin, other = (probe(f"{cdn.origin}/{name}.m3u8").fingerprint for name in ("a", "b", "ts"))
    assert first == twin != other


def test_decryption_undoes_openssl(program):
    text, iv = bytes(range(256)) * 3, bytes(range(100, 116))
    command = [program("openssl"), "enc", "-aes-128-cbc", "-nopad", "-K", KEY.hex(), "-iv", iv.hex()]
    assert aes.decrypted(subprocess.check_output(command, input=text) + b"cut", KEY, iv) == text
