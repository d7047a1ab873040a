"""Listings of albums in which one card is not like the others."""

import pytest

from tests.crawl.test_lookalikes import own_bytes
from tests.support.crawling import crawl
from tests.support.site import MP4, html


@pytest.fixture
def site(new_site):
    site = new_site(9)
    site.cdn.routes |= {f"/{n}.mp4": MP4 + own_bytes(n) for n in site.ids}
    site.web.routes |= {f"/zum/4810{n}": site.web.routes[f"/watch/{n}"] for n in site.ids}
    return site


def card(link, title, picture=""):
    image = f'<img src="{picture}">' if picture else ""
    return f'<li><a href="{link}">{image}<span>{title}</span></a></li>'


def video(site, n, is_a_file=False):
    return card(
        f"{site.cdn.origin}/{n}.mp4" if is_a_file else f"/zum/4810{n}", f"Flight {n}", f"{site.cdn.origin}/{n}.jpg"
    )


def album(site, name, cards, is_pictured=True):
    site.web.routes[path := f"/lok/7{len(name)}"] = html(name, f"<h1>{name}</h1><ul>{''.join(cards)}</ul>")
    return card(path, name, f"{path}.jpg" if is_pictured else "")


def trips(site, members, is_pictured=True, are_files=False):
    names = ("Trip to Ys", "Trip to Bonn", "Trip to Delft", "Trip to Lisbon")
    held = ([video(site, n, are_files) for n in ids] for ids in members)
    return [album(site, name, cards, is_pictured) for name, cards in zip(names, held, strict=False)]


def assert_all_nine(site, cards):
    site.list(1, [], cards="".join(cards))
    found = {(it["title"], it["media_url"], it.get("thumbnail_url")) for it in crawl(site.url).items.values()}
    assert found == {(f"Flight {n}", f"{site.cdn.origin}/{n}.mp4", f"{site.cdn.origin}/{n}.jpg") for n in site.ids}


@pytest.mark.parametrize("are_files", [False, True])
def test_the_first_album_may_hold_one_video(site, are_files):
    assert_all_nine(site, trips(site, ("1", "234", "567", "89"), are_files=are_files))


@pytest.mark.parametrize("is_pictured", [False, True])
@pytest.mark.parametrize("place", [0, 4])
def test_a_video_may_stand_among_albums(site, is_pictured, place):
    cards = trips(site, ("12", "34", "56", "78"), is_pictured)
    cards.insert(place, video(site, "9"))
    assert_all_nine(site, cards)


def test_folders_may_stand_in_one_list_with_videos(site):
    assert_all_nine(site, [*trips(site, ("123", "456"), is_pictured=False), *(video(site, n) for n in "789")])
