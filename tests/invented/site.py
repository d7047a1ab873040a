"""One invented site: its videos, its servers, and the judge of a crawl."""

from dataclasses import dataclass, field
from importlib import resources

from tests.invented.dice import Dice
from tests.invented.listings import DATA, EMBEDDED, MARKUP, serve_listing
from tests.invented.pages import acting_links, serve_pages
from tests.invented.players import player, typed
from tests.support.web import Server, redirect

_MEDIA = resources.files("xxcrawl.desk.demo") / "media"
MP4 = {height: (_MEDIA / f"{height}p.mp4").read_bytes() for height in (360, 720)}
JPEG = (_MEDIA / "cover.jpg").read_bytes()


@dataclass(eq=False)
class Video:
    key: str
    title: str
    link: str = ""
    cover: str = ""
    copies: dict = field(default_factory=dict)  # height: address as the site writes it
    documents: list = field(default_factory=list)  # (target, text) of its page and each hop

    @property
    def best(self):
        return self.copies[max(self.copies)]


class InventedSite:
    def __init__(self, seed):
        self.dice, self.web, self.cdn = Dice(seed), Server(), Server()
        self.videos, self.unlisted, self.acting = [], [], set()
        self.files = {}  # each full address that gives a video's file: (video, height)
        kind = self.dice.pick("listing", ["cards"] * 5 + ["json", *MARKUP, *EMBEDDED, *DATA])
        self._place_facts(kind)
        self._choose_addresses()
        self.name = self.dice.phrase(1, 2)
        self.logo = self.serve_picture(f"/{self.dice.name()}/{self.dice.word()}.jpg")
        self.menu = f'<a href="/"><img src="{self.logo}"></a>'
        self.acts = acting_links(self) if self.has_pages and self.dice.chance(0.4, "acting-links") else None
        self.player = player(self)
        self.new_videos(self.dice.randint(8, 13))
        if self.has_pages and self.dice.chance(0.2, "one-without-file"):
            self.dice.choice(self.videos).copies = {}
        start = serve_listing(self, kind)
        if self.has_pages:
            serve_pages(self, self.videos + self.unlisted)
        self.web.routes["/"] = self.page(self.name, f'<a href="{start}">{self.dice.phrase()}</a>')
        self.url, self.traits = self.web.origin + start, " ".join(self.dice.traits)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.web.__exit__()
        self.cdn.__exit__()

    def _place_facts(self, kind):
        dice = self.dice
        places = ["link"] if kind == "m3u" else ["page"] * 10 + ["link", "inline"] + ["fragment"] * (kind in MARKUP)
        self.files_in = dice.pick("files", places)
        self.has_pages = self.files_in == "page"
        self.title_in = dice.pick("title", ["both", "both", "cut", "page", "card"] if self.has_pages else ["card"])
        self.cover_in = dice.pick("cover", ["card"] * 5 + ["logo", "none"] + ["page"] * 2 * self.has_pages)
        self.heights = dice.shuffled(MP4)[: 2 if self.files_in != "link" and dice.chance(0.4, "copies") else 1]
        self.in_chinese = dice.chance(0.15, "chinese")

    def _choose_addresses(self):
        dice = self.dice
        self.media = dice.choice([self.web, self.cdn])
        self.media_origin = self.media.origin if self.media is self.cdn or dice.chance(0.6) else ""
        self.file_address = dice.address(".mp4", ".mp4", ".mp4", "")
        self.cover_address = dice.address(".jpg", ".jpg", "")
        self.file_detour = dice.address() if dice.chance(0.12, "file-redirects") else None
        self.files_repeat_key, self.order_varies = dice.chance(0.5), dice.chance(0.3)
        folder, key, album, ending = dice.name(), dice.name(), dice.number(), dice.choice(["", "", "/", ".html"])

        def slug():
            return f"{dice.word()}-{dice.word()}"

        shapes = {
            "number": (dice.number, lambda it: f"/{folder}/{it}{ending}"),
            "short-number": (lambda: dice.number(2), lambda it: f"/{folder}/{it}{ending}"),
            "slug": (slug, lambda it: f"/{folder}/{it}{ending}"),
            "top-slug": (slug, lambda it: f"/{it}{ending}"),
            "token": (dice.token, lambda it: f"/{folder}/{it}{ending}"),
            "query": (dice.choice([dice.number, dice.token]), lambda it: f"/{folder}?{key}={it}"),
            "shared-album": (slug, lambda it: f"/{folder}/{album}/{it}{ending}"),
            "number-in-slug": (dice.number, lambda it: f"/{folder}/{it}/{slug()}-{album}{ending}"),
        }
        self.new_key, self.page_address = shapes[dice.pick("id", shapes)]

    def _new_title(self):
        dice = self.dice
        if self.in_chinese:
            return "".join(chr(dice.randrange(0x4E00, 0x6000)) for _ in range(dice.randint(4, 20)))
        return dice.phrase() + dice.choice([""] * 6 + [" 2", f" & {dice.word()}", f" l'{dice.word()}"])

    def new_videos(self, count, listed=True):
        dice, videos = self.dice, []
        for _ in range(count):
            video = Video(self.new_key(), self._new_title())
            stem = video.key if self.files_repeat_key else dice.token()
            for height in dice.shuffled(self.heights) if self.order_varies else self.heights:
                self._add_copy(video, height, stem if len(self.heights) == 1 else f"{stem}-{dice.word()}")
            if self.cover_in in ("card", "page"):
                video.cover = self.serve_picture(self.cover_address(stem))
            links = {"page": self.page_address(video.key), "fragment": f"#{self.name[0]}{video.key}"}
            video.link = links.get(self.files_in, video.best)
            videos.append(video)
        (self.videos if listed else self.unlisted).extend(videos)
        return videos

    def _add_copy(self, video, height, name):
        addresses = [self.serve_file(self.file_address(name), height, video.key)]
        if self.file_detour:
            self.web.routes[self.file_detour(name)] = redirect(addresses[0])
            addresses.append(self.web.origin + self.file_detour(name))
        self.files |= {self.in_full(address): (video, height) for address in addresses}
        video.copies[height] = addresses[-1]

    def serve_file(self, target, height, owner):
        free_box = (8 + 64).to_bytes(4, "big") + b"free" + owner.encode().ljust(64)
        self.media.routes[target] = typed(MP4[height] + free_box, "video/mp4")
        return self.media_origin + target

    def serve_picture(self, target):
        self.media.routes[target] = typed(JPEG + target.encode(), "image/jpeg")
        return self.media_origin + target

    def in_full(self, address):
        return self.web.origin + address if address.startswith("/") else address

    def after(self, video, count):
        """The videos that follow this one in its own list."""
        videos = self.videos if video in self.videos else self.unlisted
        return [videos[(videos.index(video) + step) % len(videos)] for step in range(1, min(count + 1, len(videos)))]

    def page(self, title, body, head=""):
        head = f'<meta charset="utf-8"><title>{title}</title>{head}'
        return f"<!doctype html><html><head>{head}</head><body>\n<nav>{self.menu}</nav>\n{body}\n</body></html>"

    def faults(self, items):
        """What is wrong with a crawl's items, which are keyed by id, and with the requests that it made."""
        faults = [f"asked for {asked.target}, which acts" for asked in self.web.log if asked.target in self.acting]
        found = set()
        for source_id, item in items.items():
            video, height = self.files.get(item["media_url"].partition("#")[0], (None, None))
            if video not in self.videos or not video.copies:
                faults.append(f"{source_id}: {item['media_url']} is no file of the listing")
                continue
            if video in found:
                faults.append(f"{source_id}: video {video.key} came twice")
            found.add(video)
            facts = {
                "title": (item["title"], video.title),
                "height": (height, max(video.copies)),
                "cover": (item.get("thumbnail_url") or "", self.in_full(video.cover)),
            }
            faults += [f"{source_id}: {it} {got!r}, not {true!r}" for it, (got, true) in facts.items() if got != true]
        wanted = [video for video in self.videos if video.copies]
        if missing := [video.key for video in wanted if video not in found]:
            faults.insert(0, f"{len(missing)} of {len(wanted)} videos are missing, such as {missing[0]}")
        return faults


def site_for(seed):
    return InventedSite(seed)
