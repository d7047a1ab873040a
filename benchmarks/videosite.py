"""The site that the benchmarks crawl, and its media host, served by a process of their own."""

import asyncio
import contextlib
import functools
import json
import multiprocessing
import re
import zlib
from dataclasses import dataclass
from importlib import resources

MEDIA = resources.files("xxcrawl.desk.demo") / "media"
FILES = {"mp4": (MEDIA / "720p.mp4").read_bytes(), "jpg": (MEDIA / "cover.jpg").read_bytes()}
MENU = "".join(f'<li><a href="/tag/{n}">Topic {n}</a></li>' for n in range(30))
TEXT = "<p>The wind rose at noon, and the kites went up one after another over the harbour wall.</p>" * 40
REMARK = (
    "<p>风筝在天上飞 🪁 " + "The wind rose at noon. " * 20 + "</p>"
)  # an emoji makes Python's text four times as large
FAULTS = {  # three addresses in thirty
    0: lambda reply: b"",
    1: lambda reply: b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nConnection: close\r\n\r\n",
    2: lambda reply: reply[:-20],
}


def page(title, body):
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title} | Kite Club</title></head><body>'
        f'<nav><ul>{MENU}</ul></nav><main>{body}</main><footer><a href="/about">About</a></footer></body></html>'
    ).encode()


def cards(numbers, cdn):
    return "".join(
        f'<div class="card"><a href="/watch/{n}"><img src="{cdn}/{n}/cover.jpg" alt=""><span>4:12</span></a>'
        f'<h3><a href="/watch/{n}">Flight {n}</a></h3></div>'
        for n in numbers
    )


def feed(numbers, cdn):
    entries = "".join(
        f"<item><title>Flight {n}</title><link>/watch/{n}</link>"
        f'<enclosure url="{cdn}/{n}/720.mp4" type="video/mp4"/></item>'
        for n in numbers
    )
    return f'<rss version="2.0"><channel><title>Kite Club</title>{entries}</channel></rss>'.encode()


def players(n, cdn):
    low, high = f"{cdn}/{n}/360.mp4", f"{cdn}/{n}/720.mp4"
    linked = json.dumps(
        {"@context": "https://schema.org", "@type": "VideoObject", "name": f"Flight {n}", "contentUrl": high}
    )
    return {
        "tag": f'<video controls><source src="{low}" label="360p"><source src="{high}" label="720p"></video>',
        "script": f'<div id="p"></div><script>jwplayer("p").setup({{"sources": [{{"file": "{high}"}}]}});</script>',
        "JSON-LD": f'<script type="application/ld+json">{linked}</script>',
    }


@functools.cache
def filler(kind):
    """What stands on a page beside its videos: "full" has a real page's 120 kB, and "huge" 10 MiB."""
    if kind != "full":
        return REMARK * ((10 << 20) // len(REMARK.encode())) * (kind == "huge")
    menus = "".join(f'<li class="m"><a href="/tag/{n}" title="Topic {n}"><i></i>Topic {n}</a></li>' for n in range(300))
    talk = "".join(
        f'<div class="say"><a href="/user/u{n}"><img src="/u/{n}.png"></a><p>{"A fine day for it. " * 16}</p></div>'
        for n in range(130)
    )
    state = json.dumps({f"key{n}": f"A phrase of the interface, number {n}" for n in range(850)})
    return f"<footer><ul>{menus}</ul></footer>{talk}<script>window.words = {state}</script>"


def video_page(n, cdn, player="tag", size=""):
    related = f'<aside class="related">{cards(range(n + 1, n + 13), cdn)}</aside>'
    return page(f"Flight {n}", f"<h1>Flight {n}</h1>{players(n, cdn)[player]}{TEXT}{related}{filler(size)}")


@dataclass
class Site:
    videos: int
    latency: float = 0
    is_flaky: bool = False  # a tenth of the addresses fail the first time
    per_page: int = 20
    page_size: str = ""  # of a video's page, as `filler` names it
    listing_size: str = ""
    is_feed: bool = False

    def body_at(self, target, cdn):
        if listing := re.fullmatch(r"/videos(?:\?page=(\d+))?", target):
            number = int(listing[1] or 1)
            last = min(number * self.per_page, self.videos)
            pager = f'<a rel="next" href="/videos?page={number + 1}">Next</a>' if last < self.videos else ""
            numbers = range((number - 1) * self.per_page + 1, last + 1)
            if self.is_feed:
                return feed(numbers, cdn)
            return page("Videos", f"<div>{cards(numbers, cdn)}</div>{pager}{filler(self.listing_size)}")
        if target.startswith("/watch/"):
            return video_page(int(target.removeprefix("/watch/")), cdn, size=self.page_size)
        return FILES.get(target.rpartition(".")[2], b"User-agent: *\nDisallow: /private\n")

    async def serve(self, ports, site_requests):
        failed = set()

        async def answer(reader, writer):
            with contextlib.suppress(ConnectionError, asyncio.IncompleteReadError), contextlib.closing(writer):
                while True:
                    target = (await reader.readuntil(b"\r\n\r\n")).split(b" ")[1].decode()
                    site_requests.value += writer.get_extra_info("sockname")[1] == web_port
                    await asyncio.sleep(self.latency)
                    fault = (
                        FAULTS.get(zlib.crc32(target.encode()) % 30) if self.is_flaky and target not in failed else None
                    )
                    failed.update([target] if fault else [])
                    body = self.body_at(target, f"http://127.0.0.1:{cdn_port}")
                    reply = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s" % (
                        len(body),
                        body,
                    )
                    writer.write(fault(reply) if fault else reply)
                    if fault:
                        return

        servers = [await asyncio.start_server(answer, "127.0.0.1", 0) for _ in range(2)]
        web_port, cdn_port = (server.sockets[0].getsockname()[1] for server in servers)
        ports.put(web_port)
        await asyncio.Event().wait()

    def run(self, ports, site_requests):
        asyncio.run(self.serve(ports, site_requests))

    @contextlib.contextmanager
    def served(self):
        """Gives the listing's URL, and a counter of the requests to the site."""
        ports, site_requests = multiprocessing.Queue(), multiprocessing.Value("i", 0, lock=False)
        process = multiprocessing.Process(target=self.run, args=(ports, site_requests), daemon=True)
        process.start()
        try:
            yield f"http://127.0.0.1:{ports.get(timeout=30)}/videos", site_requests
        finally:
            process.kill()
