"""A profile that gives only a part of its listing says so, and each of several feeds is proved."""

import json

import pytest

from tests.support.site import html


def rows(site):
    return [{"id": n, "title": f"Flight {n}", "file": f"{site.cdn.origin}/{n}.mp4"} for n in site.ids]


def in_state(data):
    return html("Videos", f"<main></main><script>window.state = {json.dumps(data)}</script>")


@pytest.mark.parametrize(
    ("listing", "sign"),
    [
        (lambda rows: {"items": rows, "meta": {"total": 40}}, "counts 40 entries where the rules find 6"),
        (lambda rows: {"items": rows, "has_more": True}, "more follow the 6 entries"),
        (
            lambda rows: in_state({"months": [{"count": 20, "some": rows[:3]}, {"count": 3, "some": rows[3:]}]}),
            "counts 23 entries where the rules find 6",
        ),
        (lambda rows: {"items": rows, "total": 6, "has_more": False}, ""),
    ],
)
def test_what_the_site_states(learn, new_site, listing, sign):
    site = new_site(6)
    site.web.routes["/videos"] = listing(rows(site))
    learned = learn(site.url)
    assert learned.exit_code == 0, learned.err
    assert all(sign in text and ("WARNING" in text) == bool(sign) for text in (learned.out, learned.text))


def test_pages_in_a_random_order(learn, new_site):
    site = new_site(9)
    for page, ids in enumerate(("1234", "5162", "7385"), 1):
        site.list(page, ids, has_next=page < 3)
    assert "as in a random order" in learn(site.url).out


def test_a_button_or_a_script_that_no_browser_has_tried(learn, new_site):
    site = new_site(6)
    site.web.routes["/videos"] += "<script src='/app.js'></script>"
    assert "no browser has looked" in learn(site.url).out
    site.web.routes["/videos"] += "<button>Load more</button>"
    assert "has a button for more" in learn(site.url).out


def test_each_feed_is_proved(learn, new_site, tmp_path, caplog):
    site = new_site(10, 5)
    tiles = (f'<p><a href="/watch/{n}"><img src="{site.cdn.origin}/{n}.jpg">Flight {n}</a></p>' for n in "789")
    site.web.routes["/top"] = html("Top", "".join(tiles))
    feeds = "".join(f'[[feeds]]\nid = "{name}"\nurl = "/{name}"\n' for name in ("videos", "top", "gone"))
    (path := tmp_path / "own.toml").write_text(f'url = "{site.url}"\n{feeds}')
    learned = learn(path)
    assert "the feed top" in learned.err and "The feed gone gives no video" in learned.out
    assert learned.crawl().ids == site.ids and "rows = " not in learned.text
