"""Series whose episodes have pages of their own, on several mirror lines."""

import pytest

from tests.support.crawling import crawl
from tests.support.site import MP4, html


def series(site, labels, lines=(1,), dead=()):
    """Video 1 has an episode for each label. Its file is /LINE-PLACE.mp4."""
    links = ""
    for line in lines:
        for place, label in enumerate(labels, 1):
            path, file = f"/play/1-{line}-{place}.html", f"/{line}-{place}.mp4"
            links += f'<a href="{path}">{label}</a> '
            site.web.routes[path] = html("Flight 1", f'<video controls src="{site.cdn.origin}{file}"></video>')
            site.cdn.routes |= {} if (line, place) in dead else {file: MP4}
    site.play("1", links)


def files(outcome):
    return {n: item["media_url"].rpartition("/")[2] for n, item in outcome.items.items() if n[0] == "1"}


def test_each_episode_has_its_own_title_and_only_the_first_the_cover(site):
    series(site, ["第1集", "第2集", "第3集"])
    items = crawl(site.url, episodes=True).items
    assert [items[n]["title"] for n in ("1", "1-2", "1-3")] == [f"Flight 1 第{n}集" for n in "123"]
    assert [bool(items[n].get("thumbnail_url")) for n in ("1", "1-2", "1-3")] == [True, False, False]


@pytest.mark.parametrize(("labels", "places"), [(["EP1", "EP2", "EP3"], "123"), (["EP3", "EP2", "EP1"], "321")])
def test_an_episodes_id_follows_its_number(site, labels, places):
    series(site, labels)
    expected = dict(zip(("1", "1-2", "1-3"), (f"1-{place}.mp4" for place in places), strict=True))
    assert files(crawl(site.url, episodes=True)) == expected


def test_a_dead_line_gives_way_to_the_next(site):
    series(site, ["EP1", "EP2"], lines=(1, 2), dead=[(1, 2)])
    assert files(crawl(site.url, episodes=True)) == {"1": "1-1.mp4", "1-2": "2-2.mp4"}


def test_without_episodes_the_first_is_taken_and_the_rest_are_counted(site):
    series(site, ["EP1", "EP2", "EP3"])
    outcome = crawl(site.url)
    assert (files(outcome), outcome.tally.episodes_left_out) == ({"1": "1-1.mp4"}, 2)
