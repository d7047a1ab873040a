"""Each example of docs/profiles.md, and of examples/, against a site that needs it."""

import base64
import json
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.crawling import crawl
from tests.support.site import MP4, html
from tests.support.web import Reply
from xxcrawl.plan.load import load_profile, profile_for_job

ROOT = Path(__file__).parents[2]
DOCUMENTED = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "profiles.md").read_text("utf-8"), re.DOTALL)
EXAMPLES = {re.search('name = "(.*)"', text)[1]: text for text in DOCUMENTED}
EXAMPLES |= {path.stem: path.read_text("utf-8") for path in (ROOT / "examples").glob("*.toml")}


def b64(text):
    return base64.b64encode(text.encode()).decode()


@pytest.fixture
def items_of(site, tmp_path):
    def run(name):
        """The site is moved to loopback as a job would move it."""
        (tmp_path / "site.toml").write_text(EXAMPLES[name], "utf-8")
        source = load_profile(tmp_path / "site.toml").source
        outcome = crawl(profile_for_job(source, {"url": site.web.origin + urlsplit(source["url"]).path}))
        assert outcome.failure is None
        return outcome.items

    return run


@pytest.fixture
def with_play_api(site):
    def sources(asked):
        n = json.loads(asked.body)["video"]
        return {"sources": [{"url": "/gone.mp4"}, {"url": f"{site.cdn.origin}/{n}.mp4"}]}

    site.web.routes["/api/play"] = sources


def files(items):
    return {source_id: item["media_url"].rpartition("/")[2] for source_id, item in items.items()}


ALL = {"1": "1.mp4", "2": "2.mp4", "3": "3.mp4"}


def test_every_example_has_a_test():
    tested = re.findall(r'items_of\("(.+?)"\)', Path(__file__).read_text("utf-8"))
    assert sorted(tested) == sorted(EXAMPLES)


def test_one_selector(site, items_of, caplog):
    site.play(1, f'<p class="real-title">Dawn</p><video src="{site.cdn.origin}/1.mp4"></video>')
    items = items_of("One selector")
    assert (items["1"]["title"], items["2"]["title"]) == ("Dawn", "Flight 2")
    assert caplog.text.count('video.title: "p.real-title" matched nothing') == 1


def test_feeds_and_headers(site, items_of):
    item = items_of("Feeds and headers")["1"]
    assert item["media_headers"]["Origin"] == "https://player.example.test"
    assert "Origin" not in item["thumbnail_headers"]
    assert {asked.headers["Cookie"] for asked in site.web.log} == {"language=en"}


def test_filters(site, items_of):
    site.web.routes |= {"/720.mp4": MP4, "/360.mp4": MP4, "/ads/360.mp4": MP4}
    sources = "".join(f'<source src="/{name}.mp4" size="{name[-3:]}">' for name in ("720", "ads/360", "360"))
    site.play(1, f"<video>{sources}</video>")
    old = {"@type": "VideoObject", "contentUrl": f"{site.cdn.origin}/2.mp4", "uploadDate": "2023-12-31"}
    site.play(2, f'<script type="application/ld+json">{json.dumps(old)}</script>')
    items = items_of("Filters")
    assert {n: item["media_url"] for n, item in items.items()} == {"1": f"{site.web.origin}/360.mp4"}
    assert site.opened == ["1", "2"]


def test_every_night(site, items_of):
    for path, ids in ("/wind", "12"), ("/sea", "23"):
        site.web.routes[path] = html("Some", f"<main><ul>{''.join(map(site.card, ids))}</ul></main>")
    assert {n: item["tags"] for n, item in items_of("Every night").items()} == {n: ["kites"] for n in ALL}


def test_steps(site, items_of):
    for n in site.ids:
        coded = b64(f"{site.cdn.origin}/{n}.mp4")[::-1]
        topics = '<ul class="topics"><li>wind</li><li>sea</li></ul>'
        site.play(n, f"{topics}<script>var vault = {{parts: ['{coded[:9]}', '{coded[9:]}']}};</script>")
    items = items_of("Steps")
    assert files(items) == ALL
    assert (items["1"]["title"], items["1"]["tags"]) == ("Flight 1", ["wind", "sea"])


def test_rows_and_numbers(site, items_of):
    for page, (path, ids) in enumerate([("/table", "12"), ("/table-2.html", "3")], 1):
        rows = "".join(f'<tr data-key="{n}"><td class="name">Row {n}</td></tr>' for n in ids)
        site.web.routes[path] = html("All", f"<table>{rows}</table>Page {page} of 2")
    items = items_of("Rows and numbers")
    assert (files(items), items["3"]["title"]) == (ALL, "Row 3")
    assert site.web.asked("/table") == ["/table", "/table-2.html"]


def test_hop(site, with_play_api, items_of):
    assert files(items_of("Hop")) == ALL
    assert not site.opened
    hop = next(asked for asked in site.web.log if asked.method == "POST")
    assert hop.headers["X-Requested-With"] == "XMLHttpRequest" and "/watch/" in hop.headers["Referer"]


def test_two_players(site, items_of, caplog):
    site.web.routes["/house-advert.mp4"] = MP4
    site.play(2, '<video src="/house-advert.mp4"></video><iframe src="/frame"></iframe>')
    site.web.routes["/frame"] = f'<script>var player = {{file: "{site.cdn.origin}/2.mp4"}};</script>'
    assert files(items_of("Two players")) == ALL
    assert "has changed" not in caplog.text


def test_hook(with_play_api, items_of):
    items = items_of("Hook")
    assert (files(items), items["1"]["author"], items["1"]["title"]) == (ALL, "Kite Club", "Flight 1")


def test_guest_key(site, items_of):
    def guarded(answer):
        return lambda asked: answer(asked) if asked.headers["X-Guest"] == "g-17" else Reply(status=403)

    def feed(asked):
        skip = json.loads(asked.body)["skip"]
        return {"rows": [{"key": f"k&{n}", "label": f"Clip {n}"} for n in "123"[skip : skip + 2]]}

    def play(asked):
        n = parse_qs(urlsplit(asked.target).query)["key"][0][2:]
        return {"copies": [{"px": 360, "path": "/small.mp4"}, {"px": 720, "path": f"/{n}.mp4"}]}

    site.cdn.routes["/small.mp4"] = MP4
    site.web.routes["/api/hello"] = {"guest": "g-17", "hosts": [site.cdn.origin]}
    site.web.routes |= {"/api/feed": guarded(feed), "/api/play": guarded(play)}
    assert sorted(files(items_of("Guest key")).values()) == list(ALL.values())
    assert (len(site.web.asked("/api/hello")), len(site.web.asked("/api/feed"))) == (1, 3)


def test_load_more(site, items_of):
    def cards(ids):
        return "".join(f'<div class="card"><a href="/watch/{n}">Flight {n}</a></div>' for n in ids)

    site.web.routes["/videos"] = html("All", cards("12") + '<button id="more" data-nonce="n7">More</button>')
    site.web.routes["/ajax"] = lambda asked: {"html": cards("3" * (asked.body == b"paged=2&nonce=n7"))}
    assert files(items_of("Load more")) == ALL
    assert site.web.asked("/videos") == ["/videos"]


def test_cursor_api(site, items_of):
    for query, ids, after in ("", "12", "a/b"), ("?after=a%2Fb", "3", None):
        rows = [{"ref": n, "meta": {"label": f"Clip {n}", "art": f"{site.cdn.origin}/{n}.jpg"}} for n in ids]
        site.web.routes[f"/api/clips{query}"] = {"data": {"rows": rows, "after": after}}
    site.web.routes["/api/play"] = lambda asked: {
        "stream": b64(f"{site.cdn.origin}/{json.loads(asked.body)['ref']}.mp4")
    }
    assert files(items_of("cursorapi")) == ALL


def test_token_hop(site, items_of):
    for n in site.ids:
        site.play(n, f'<div id="stage" data-ticket="t&{n}" data-cdn="{site.cdn.origin}"></div>')
    site.web.routes["/ajax/source"] = lambda asked: {"path": f"/{parse_qs(asked.body.decode())['ticket'][0][2:]}.mp4"}
    assert files(items_of("tokenhop")) == ALL


def test_scrambled(site, items_of):
    for n in site.ids:
        shifted = "".join(f"&#{ord(letter) + 2};" for letter in f"{site.cdn.origin}/{n}.mp4")
        site.play(n, f'<div id="stage" data-shift="2" data-x="{shifted}"></div>')
    assert files(items_of("scrambled")) == ALL
