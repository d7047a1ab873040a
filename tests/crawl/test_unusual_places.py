"""Videos that stand where the first samples, or the hints, don't look."""

import pytest

from tests.crawl.test_lookalikes import own_bytes, player
from tests.support.crawling import crawl
from tests.support.site import MP4, html
from tests.support.web import redirect
from xxcrawl.learn.notebook import Notebook
from xxcrawl.plan.profile import compile_profile

SIZES = {"erk": "160x90", "lok": "320x180"}


@pytest.fixture
def film(ffmpeg, tmp_path):
    return ffmpeg(tmp_path / "film.mp4", "-r", "1", seconds=200).read_bytes()


def names(outcome):
    return sorted(item["media_url"].rpartition("/")[2] for item in outcome.items.values())


def test_a_blogs_first_posts_may_be_text(new_site):
    site = new_site(9)
    site.list(1, [], cards="".join(site.card(n, length="").replace("/watch/", "/zum/") for n in site.ids))
    for n in site.ids:
        site.web.routes[f"/zum/{n}"] = site.web.routes[f"/watch/{n}"] if n > "4" else html("Notes", "<p>Wind.</p>")
    assert names(crawl(site.url)) == [f"{n}.mp4" for n in "56789"]


def test_thumbnails_may_point_to_hidden_players(site):
    cdn = site.cdn.origin
    thumbnails = (f'<li data-zum="#p{n}"><img src="{cdn}/{n}.jpg" alt="Flight {n}"></li>' for n in site.ids)
    players = (f'<div id="p{n}" hidden><video controls src="{cdn}/{n}.mp4"></video></div>' for n in site.ids)
    site.web.routes["/videos"] = html("Videos", f"<ul>{''.join(thumbnails)}</ul>{''.join(players)}")
    found = {(it["title"], it["media_url"], it["thumbnail_url"]) for it in crawl(site.url).items.values()}
    assert found == {(f"Flight {n}", f"{cdn}/{n}.mp4", f"{cdn}/{n}.jpg") for n in site.ids}


def test_a_cards_link_may_be_the_file_itself(site):
    site.web.routes |= {f"/watch/{n}": redirect(f"{site.cdn.origin}/{n}.mp4") for n in site.ids}
    assert [item["title"] for _, item in sorted(crawl(site.url).items.items())] == [f"Flight {n}" for n in site.ids]


def test_a_cards_page_may_be_a_gallery_of_files(new_site):
    site = new_site(6)
    site.list(1, "12")
    for album, members in ("1", "123"), ("2", "456"):
        link = '<li><a href="{0}/{1}.mp4"><img src="{0}/{1}.jpg">Kite number {1}</a></li>'
        site.play(album, f"<ul>{''.join(link.format(site.cdn.origin, n) for n in members)}</ul>")
    assert names(crawl(site.url)) == [f"{n}.mp4" for n in site.ids]


def test_a_post_with_two_captioned_players_is_no_album(site):
    figure = '<figure><video controls src="{0}/{1}.mp4"></video><figcaption>Seen from the {2}</figcaption></figure>'
    site.cdn.routes["/1b.mp4"] = site.cdn.routes["/1.mp4"]
    site.play("1", figure.format(site.cdn.origin, "1", "dunes") + figure.format(site.cdn.origin, "1b", "harbour"))
    assert crawl(site.url).ids == site.ids


def test_a_replys_record_may_hold_the_next_requests_parameters(site):
    def reply(ids, **rest):
        return {"rows": [{"title": f"Flight {n}", "url": f"/watch/{n}"} for n in ids], **rest}

    site.web.routes["/api?list=all"] = reply("12", **{"continue": {"zum": "k3", "continue": "x"}})
    site.web.routes["/api?list=all&zum=k3&continue=x"] = reply("3")
    assert crawl(f"{site.web.origin}/api?list=all").ids == site.ids


@pytest.mark.parametrize("has_key", [False, True])
@pytest.mark.parametrize("odd_one", ["1", "5"])
@pytest.mark.parametrize("is_dead", [False, True], ids=["no file", "dead file"])
def test_an_advert_never_stands_in_for_a_missing_file(new_site, film, has_key, odd_one, is_dead):
    site = new_site(5)
    site.list(1, [], cards="".join(site.card(n).replace("/watch/", "/watch/4810") for n in site.ids))
    files = {n: f"4810{n}.mp4" if has_key else f"{letter}.mp4" for n, letter in zip(site.ids, "abcde", strict=True)}
    for n, spot in zip(site.ids, "vwxyz", strict=True):
        site.cdn.routes |= {f"/{spot}.mp4": MP4} | ({} if n == odd_one else {f"/{files[n]}": film + own_bytes(n)})
        own = player(site, files[n]) if is_dead or n != odd_one else ""
        site.play(f"4810{n}", player(site, f"{spot}.mp4") + own, title=f"Flight {n}")
    assert names(crawl(site.url)) == [name for n, name in files.items() if n != odd_one]


def test_a_short_clip_on_one_page_does_not_beat_the_file_in_the_usual_place(site, film):
    for n, name in zip(site.ids, "abc", strict=True):
        site.cdn.routes[f"/{name}.mp4"] = film + own_bytes(n)
        clip = player(site, "1.mp4") if n == "1" else ""
        site.play(n, f'<script>var zim = {{zum: "{site.cdn.origin}/{name}.mp4"}}</script>{clip}')
    assert names(crawl(site.url)) == ["a.mp4", "b.mp4", "c.mp4"]


@pytest.fixture
def sizes(ffmpeg, tmp_path):
    return {name: ffmpeg(tmp_path / f"{name}.mp4", "-s", size).read_bytes() for name, size in SIZES.items()}


def test_a_route_with_more_sizes_comes_before_that_of_a_video_which_lacked_one():
    small, large, other = ({"css": "script", "then": {"files": name}} for name in ("erk", "lok", "zum"))
    notebook = Notebook(compile_profile({"url": "http://a.test/"}).plan)
    for media in other, small, {"copies": [small, large]}:
        notebook.add_route({"media": media})
    assert [route.rules["media"] for route in notebook.plan.routes] == [other, {"copies": [small, large]}, small]


def test_buttons_may_offer_sizes_under_any_names(site, sizes):
    for n in site.ids:
        site.cdn.routes |= {f"/{n}{name}.mp4": body + own_bytes(n) for name, body in sizes.items()}
        buttons = (f'<button data-zum="{site.cdn.origin}/{n}{name}.mp4">{name}</button>' for name in sizes)
        site.play(n, f"{player(site, f'{n}erk.mp4')}<div>{''.join(buttons)}</div>")
    assert names(crawl(site.url)) == [f"{n}lok.mp4" for n in site.ids]


def test_only_a_later_pages_title_may_have_an_entity(site):
    for page, titles in enumerate(({"1": "Harbour", "2": "Old mill"}, {"3": "Wind &amp; rain"}), 1):
        rows = [{"id": n, "title": title, "file": f"{site.cdn.origin}/{n}.mp4"} for n, title in titles.items()]
        site.web.routes[f"/api?page={page}"] = {"rows": rows, "pages": 2}
    assert crawl(f"{site.web.origin}/api?page=1").items["3"]["title"] == "Wind & rain"
