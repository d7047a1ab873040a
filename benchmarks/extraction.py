"""Times reading a video's page with a plan, in process, beside yt-dlp's generic extractor. Neither makes a request."""

import contextlib
import io
import json
import time

from videosite import players, video_page
from yt_dlp import YoutubeDL
from yt_dlp.networking import Response
from yt_dlp.utils import YoutubeDLError

from xxcrawl.parse.page import Page
from xxcrawl.plan.routes import Route
from xxcrawl.propose.video import read_video
from xxcrawl.read.titles import account_of

CDN, TYPE = "https://cdn.example.test", "text/html; charset=utf-8"
REPEATS = 5


def generated_pages():
    kinds = enumerate(players(0, CDN), 1000)
    return {f"https://example.test/watch/{n}": video_page(n, CDN, kind, "full") for n, kind in kinds}


def saved_pages(folder):
    """`manifest.json` lists them, each with its `file` and `url`."""
    entries = json.loads((folder / "manifest.json").read_text())
    return {entry["url"]: (folder / entry["file"]).read_bytes() for entry in entries if entry["file"].endswith(".html")}


class Offline(YoutubeDL):
    """Has one page, and no other."""

    url, body = "", b""

    def urlopen(self, request):
        return Response(io.BytesIO(self.body if request.url == self.url else b""), request.url, {"Content-Type": TYPE})


def least_seconds(work, *arguments):
    taken = []
    for _ in range(REPEATS):
        began = time.process_time()
        work(*arguments)
        taken.append(time.process_time() - began)
    return min(taken)


def read_with(route, url, body):
    """As a crawl does once it has the route: the files, and then what the page says of its video."""
    page = Page(url, body, TYPE)
    if "media" not in route.fields.read(page, page, {"url": url}):
        raise SystemExit(f"the route finds no video on {url}")
    account_of(page, may_skim=True)


def extract(peer):
    with contextlib.suppress(YoutubeDLError):  # its time counts whether or not it finds the video
        peer.get_info_extractor("Generic").extract(peer.url)


def seconds_to_read(pages):
    """Ours and yt-dlp's processor time, for each page that shows a video of its own."""
    peer, times = Offline({"quiet": True, "no_warnings": True}), {}
    for url, body in pages.items():
        if main := read_video(Page(url, body, TYPE)).main:
            peer.url, peer.body = url, body
            route = Route.proposed({"media": main.rule})
            times[url] = least_seconds(read_with, route, url, body), least_seconds(extract, peer)
    return times
