"""Videos that hosts already hold, on sites where today's crawler takes another way to them than the first did."""

import pytest

from tests.crawl.test_lookalikes import player
from tests.support.crawling import crawl
from tests.support.site import html
from xxcrawl.read.ids import id_for_link


def test_an_icon_that_every_card_has_gives_the_id_and_is_not_followed(site):
    card = '<li><a href="/t.php?tid={0}&zum=lok"><img src="/go.png"></a><span><a href="/t.php?tid={0}">Flight {0}</a>'
    site.list(1, [], cards="".join(f"{card.format(n)}</span></li>" for n in site.ids))
    site.web.routes |= {f"/t.php?tid={n}": site.web.routes[f"/watch/{n}"] for n in site.ids}
    assert set(crawl(site.url).items) == {id_for_link(f"{site.web.origin}/t.php?tid={n}&zum=lok") for n in site.ids}
    assert not [target for target in site.web.asked() if "zum" in target]


def test_an_icon_that_leads_to_the_last_post_gives_no_id(site):
    icon = '<a href="/post9040{0}.html#p9040{0}"><img src="/go.png"></a>'
    site.list(
        1, [], cards="".join(f'<li>{icon.format(n)}<b><a href="/t/{n}">Flight {n}</a></b></li>' for n in site.ids)
    )
    site.web.routes |= {f"/t/{n}": site.web.routes[f"/watch/{n}"] for n in site.ids}
    assert crawl(site.url).ids == ["t.1", "t.2", "t.3"]


def behind_play_links(site, card_path, play_path):
    site.list(1, [], cards="".join(site.card(n).replace(f"/watch/{n}", card_path(n)) for n in site.ids))
    for n in site.ids:
        site.web.routes[card_path(n)] = html(f"Flight {n}", f'<h1>Flight {n}</h1><a href="{play_path(n)}">Play</a>')
        site.web.routes[play_path(n)] = html(f"Flight {n}", f"<h1>Flight {n}</h1>{player(site, f'{n}.mp4')}")


@pytest.mark.parametrize(
    ("card_path", "play_path"),
    [("/trips/flight-{}x/", "/vodplay/341{}-1-1.html"), ("/index.php?a=show&id=5217{}", "/watch.php?id=5217{}&n=1")],
)
def test_a_video_is_seen_under_the_id_of_its_play_page(site, seen_file, card_path, play_path):
    behind_play_links(site, card_path.format, play_path.format)
    outcome = crawl(site.url, seen_file([id_for_link(site.web.origin + play_path.format(n)) for n in "13"]))
    assert ([item["title"] for item in outcome.items.values()], outcome.tally.seen) == (["Flight 2"], 2)


def test_a_play_pages_number_is_not_taken_for_a_card_that_the_host_has(site, seen_file):
    behind_play_links(site, "/video/{}".format, lambda n: f"/play/{int(n) + 6}")
    assert crawl(site.url, seen_file(["7", "8"])).ids == site.ids


def forum(site, thread_path, post_path):
    row = '<tr><td><a href="{1}">Flight {0}</a></td><td><a href="{2}#post"><img src="/go.gif"></a></td></tr>'
    rows = (row.format(n, thread_path.format(n), post_path.format(n)) for n in site.ids)
    site.web.routes["/videos"] = html("Board", f"<table>{''.join(rows)}</table>")
    site.web.routes |= {thread_path.format(n): site.web.routes[f"/watch/{n}"] for n in site.ids}


def test_a_thread_is_seen_under_the_id_of_its_last_post(site, seen_file):
    forum(site, "/thread.php?t=471{}", "/thread.php?p=9021{}")
    assert crawl(site.url, seen_file(["90211", "90213"])).ids == ["thread.4712"]


def test_a_posts_number_is_not_taken_for_a_thread_that_the_host_has(site, seen_file):
    forum(site, "/thread.php?id=4711{}", "/thread.php?p=9021{}")
    assert crawl(site.url, seen_file(["90211"])).ids == ["47111", "47112", "47113"]


def test_a_card_that_links_to_another_videos_comments_is_not_seen_for_that(site, seen_file):
    forum(site, "/watch/7fk{}q2zx", "/watch/9bd{}w4kp")
    assert len(crawl(site.url, seen_file(["9bd1w4kp"])).ids) == 3


def test_a_card_without_the_icon_does_not_take_its_id_from_the_link_in_that_place(new_site):
    site, icon = new_site(6), '<a href="/t.php?tid={0}&zum=lok"><img src="/go.png"></a>'
    card = (
        '<li>{1}<a href="/m.php?u=728170">ann</a><span><a class="zt" href="/t.php?tid={0}">Flight {0}</a></span></li>'
    )
    site.list(1, [], cards="".join(card.format(n, icon.format(n) * (n < "5")) for n in site.ids))
    site.web.routes |= {f"/t.php?tid={n}": site.web.routes[f"/watch/{n}"] for n in site.ids}
    assert len(crawl(site.url).items) == 6
