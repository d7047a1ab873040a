"""Times finding a page's video, in process, beside yt-dlp's generic extractor. Neither makes a request."""

import io
import statistics
import time

from videosite import players, video_page
from yt_dlp import YoutubeDL
from yt_dlp.networking import Response

from xxcrawl.parse.page import Page
from xxcrawl.propose.video import read_video

CDN, TYPE = "https://cdn.example.test", "text/html; charset=utf-8"
PAGES = {
    f"https://example.test/watch/{n}": video_page(n, CDN, kind) for n, kind in enumerate([*players(0, CDN)] * 30, 1000)
}


class Offline(YoutubeDL):
    def urlopen(self, request):
        return Response(io.BytesIO(PAGES[request.url]), request.url, {"Content-Type": TYPE})


def milliseconds_a_page():
    """Ours and yt-dlp's: the median over distinct pages, so that neither's warming up or caching counts."""
    generic = Offline({"quiet": True, "no_warnings": True}).get_info_extractor("Generic")
    readers = (
        lambda url: read_video(Page(url, PAGES[url], TYPE)).video.media[0].url,
        lambda url: str(generic.extract(url)),
    )
    times = [], []
    for url in PAGES:
        for reader, taken in zip(readers, times, strict=True):
            began = time.perf_counter()
            found = reader(url)
            taken.append(time.perf_counter() - began)
            if "720.mp4" not in found:
                raise SystemExit(f"no video found on {url}")
    return [1000 * statistics.median(taken) for taken in times]
