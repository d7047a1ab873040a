"""An ordinary video site with a media host of its own. A test changes the routes that it cares about."""

from importlib import resources

from tests.support.web import Server

_MEDIA = resources.files("xxcrawl.desk.demo") / "media"
MP4, JPEG, TS = ((_MEDIA / name).read_bytes() for name in ("360p.mp4", "cover.jpg", "part0.ts"))


def html(title, body, head=""):
    return f"<!doctype html><html><head><title>{title} | Kite Club</title>{head}</head><body>{body}</body></html>"


class Site:
    """Videos 1 to `count` are at /watch/N, listed from /videos, with /N.mp4 and /N.jpg on the media host."""

    def __init__(self, count=3, per_page=10, host="127.0.0.1", media_host=None, tls=None):
        self.web, self.cdn = Server(host, tls), Server(media_host or host, tls)
        self.url = f"{self.web.origin}/videos"
        self.ids = [str(n) for n in range(1, count + 1)]
        for n in self.ids:
            self.cdn.routes |= {f"/{n}.mp4": MP4, f"/{n}.jpg": JPEG}
            self.play(n, f'<video controls src="{self.cdn.origin}/{n}.mp4"></video>')
        for page, start in enumerate(range(0, count, per_page), 1):
            self.list(page, self.ids[start : start + per_page], has_next=start + per_page < count)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.web.__exit__()
        self.cdn.__exit__()

    def card(self, n, title=None, length="3:00"):
        return (
            f'<li class="clip"><a href="/watch/{n}"><img src="{self.cdn.origin}/{n}.jpg" alt=""></a>'
            f'<h3><a href="/watch/{n}">{title or f"Flight {n}"}</a></h3><span class="length">{length}</span></li>'
        )

    def list(self, page, ids, has_next=False, cards=None):
        pager = f'<a rel="next" href="/videos?page={page + 1}">Next</a>' if has_next else ""
        listing = html("Videos", f"<main><ul>{cards or ''.join(map(self.card, ids))}</ul>{pager}</main>")
        self.web.routes["/videos" if page == 1 else f"/videos?page={page}"] = listing

    def play(self, n, player, head="", title=None):
        title = title or f"Flight {n}"
        self.web.routes[f"/watch/{n}"] = html(title, f"<h1>{title}</h1>{player}", head)

    @property
    def opened(self):
        return sorted(target.removeprefix("/watch/") for target in self.web.asked("/watch/"))
