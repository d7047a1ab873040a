"""Things that look like a pager, an album, a file or decoration, and are something else."""

import json
from importlib import resources

import pytest

from tests.support.crawling import crawl
from tests.support.site import MP4, html
from tests.support.web import redirect

LARGE = (resources.files("xxcrawl.desk.demo") / "media" / "720p.mp4").read_bytes()


def grid(site, ids):
    return f"<ul>{''.join(map(site.card, ids))}</ul>"


def files(outcome):
    return sorted(item["media_url"].rpartition("/")[2] for item in outcome.items.values())


def own_bytes(name):
    return (8 + len(name)).to_bytes(4, "big") + b"free" + name.encode()


def player(site, name, flags="controls"):
    return f'<video {flags} src="{site.cdn.origin}/{name}"></video>'


def test_cards_that_tell_their_page_are_no_pager(site):
    site.web.routes |= {f"/board.php?t=kites&no={n}&page=1": site.web.routes[f"/watch/{n}"] for n in site.ids}
    cards = "".join(site.card(n).replace(f"/watch/{n}", f"/board.php?t=kites&no={n}&page=1") for n in site.ids)
    site.web.routes["/board.php?t=kites"] = html("Videos", f"<ul>{cards}</ul>")
    assert files(crawl(f"{site.web.origin}/board.php?t=kites")) == ["1.mp4", "2.mp4", "3.mp4"]


def test_years_that_drop_the_listings_filter_are_another_listing(new_site):
    site, years = new_site(6), '<p><a href="?year=2024">2024</a> <a href="?year=2023">2023</a></p>'
    del site.web.routes["/videos"]
    site.web.routes["/videos?board=7"] = html("Parks", years + grid(site, "123"))
    site.web.routes["/videos?year=2024"] = html("All boards", years + grid(site, "123456"))
    assert crawl(f"{site.url}?board=7").ids == list("123")


def test_related_searches_beside_the_page_numbers_are_no_letters(new_site):
    site = new_site(8)
    related = '<div><a href="?q=boats">Boats</a><a href="?q=trains">Trains</a></div>'
    pager = f'<div class="zum">{related}<b>1</b><a href="?q=kites&p=2">2</a><a href="?q=kites&p=3">3</a></div>'
    pages = {
        "q=kites": grid(site, "123") + pager,
        "q=kites&p=2": grid(site, "45") + pager,
        "q=kites&p=3": grid(site, "6"),
    }
    site.web.routes |= {f"/videos?{query}": html("Kites", body) for query, body in pages.items()}
    site.web.routes["/videos?q=boats"] = html("Boats", grid(site, "78"))
    assert crawl(f"{site.url}?q=kites").ids == list("123456")


def test_two_cards_that_every_page_repeats_under_the_listing_are_a_shelf(new_site):
    site = new_site(8)
    for target, ids, pager in ("/videos", "123", '<a href="?page=2">Next</a>'), ("/videos?page=2", "456", ""):
        site.web.routes[target] = html("Videos", f"{grid(site, ids)}{pager}<p>Tulo</p>{grid(site, '78')}")
    assert crawl(site.url).ids == list("123456")


def test_a_reply_with_a_clip_makes_no_album_of_a_thread(site):
    def post(floor, name):
        return f'<div class="post"><p>{floor} wrote on 3 May</p><div class="body">{player(site, name)}</div></div>'

    site.cdn.routes |= {f"/reply-{name}.mp4": MP4 + own_bytes(name) for name in "ab"}
    for n, reply in zip(site.ids, "ab-", strict=True):
        site.cdn.routes[f"/{n}.mp4"] = MP4 + own_bytes(n)
        second = (
            post("Guest", f"reply-{reply}.mp4") if n != "3" else '<div class="post"><p>Guest wrote on 3 May</p></div>'
        )
        site.play(n, post("Host", f"{n}.mp4") + second)
    assert files(crawl(site.url)) == ["1.mp4", "2.mp4", "3.mp4"]


def test_named_copies_in_a_script_make_no_album(site):
    for n in site.ids:
        site.cdn.routes[f"/{n}b.mp4"] = LARGE
        copies = [
            {"desc": name, "copy": f"{site.cdn.origin}/{n}{end}.mp4"} for name, end in (("标清", ""), ("高清", "b"))
        ]
        site.play(n, f"<script>var zum = {json.dumps({'clarity': copies})}</script>")
    assert files(crawl(site.url)) == ["1b.mp4", "2b.mp4", "3b.mp4"]


def test_a_download_that_states_both_sides_is_a_larger_copy(site):
    for n in site.ids:
        site.cdn.routes[f"/{n}b.mp4"] = LARGE
        site.web.routes[f"/get/{n}/l"] = redirect(f"{site.cdn.origin}/{n}b.mp4")
        site.play(n, f'{player(site, f"{n}.mp4")}<a href="/get/{n}/l">1280x720</a>')
    assert {item["quality"] for item in crawl(site.url).items.values()} == {"720p"}


def test_a_title_that_is_cut_without_dots(site):
    titles = {"1": "Box kites", "2": "Delta kites at dusk", "3": "Sled kites in the snow"}
    cards = (f'<li><h3><a href="/watch/{n}" title="{it}">{it[:12]}</a></h3></li>' for n, it in titles.items())
    site.list(1, site.ids, cards="".join(cards))
    for n, title in titles.items():
        site.web.routes[f"/watch/{n}"] = f"<html><p>{title}</p>{player(site, f'{n}.mp4')}</html>"
    assert {key: item["title"] for key, item in crawl(site.url).items.items()} == titles


@pytest.mark.parametrize(("seconds", "count"), [(70, 3), (10, 0)])
def test_a_muted_loop_is_the_video_if_it_is_long(site, ffmpeg, tmp_path, seconds, count):
    film = ffmpeg(tmp_path / "film.mp4", "-r", "1", seconds=seconds).read_bytes()
    for n in site.ids:
        site.cdn.routes[f"/{n}.mp4"] = film + own_bytes(n)
        site.play(n, player(site, f"{n}.mp4", "autoplay muted loop"))
    assert len(crawl(site.url).items) == count


@pytest.mark.parametrize(("shown", "count"), [("kite{}.mp4", 3), ("other{}.mp4", 0)])
def test_a_files_address_that_answers_with_a_page_about_it(site, shown, count):
    for n in site.ids:
        site.cdn.routes[f"/{shown.format(n)}"] = MP4
        site.web.routes[f"/kite{n}.mp4?show"] = html("Files", player(site, shown.format(n)))
    site.list(1, site.ids, cards="".join(f'<li><a href="/kite{n}.mp4?show">Flight {n}</a></li>' for n in site.ids))
    assert len(crawl(site.url).items) == count


def test_an_act_in_two_words_is_left_alone(site):
    later = '<div><a href="/ajax.php?do=watch-later&id={}"><i></i></a></div></li>'
    site.list(1, site.ids, cards="".join(site.card(n).replace("</li>", later.format(n)) for n in site.ids))
    site.web.routes |= {f"/watch/{n}": html("Gone", "") for n in site.ids}
    assert crawl(site.url).items == {}
    assert not site.web.asked("/ajax.php")


def test_a_wordpress_post_that_says_it_is_an_advert_is_left_out(site):
    posts = (
        f'<article class="post-{n} type-post"><span>{"Anzeige" if n == "2" else "Videos"}</span>'
        f'<h2><a href="/watch/{n}">Flight {n}</a></h2></article>'
        for n in site.ids
    )
    site.web.routes["/videos"] = f'<html><body class="archive wp-embed">{"".join(posts)}</body></html>'
    assert crawl(site.url).ids == ["1", "3"]


@pytest.mark.parametrize(("under_videos", "found"), [("", "123456"), ("78", "123")])
def test_a_card_among_videos_is_an_album_if_only_its_page_has_such_cards(new_site, under_videos, found):
    site = new_site(8)
    site.list(1, "1293")
    site.play("9", grid(site, "456"))
    for n in "123":
        site.play(n, player(site, f"{n}.mp4") + grid(site, under_videos))
    assert crawl(site.url).ids == list(found)


@pytest.mark.parametrize("shelved", [["/videos", "/videos?page=2"], ["/videos?page=2"]])
def test_cards_under_a_heading_behind_the_pager_are_a_shelf(new_site, shelved):
    site = new_site(8)
    pages = {"/videos": ("123", '<b>1</b><a href="?page=2">2</a>'), "/videos?page=2": ("4", '<a href="?page=1">1</a>')}
    for (target, (ids, pager)), others in zip(pages.items(), ("5", "678"), strict=True):
        shelf = f"<h2>Tulo</h2>{grid(site, others)}" * (target in shelved)
        site.web.routes[target] = html("Videos", f'{grid(site, ids)}<p class="pager">{pager}</p>{shelf}')
    assert crawl(site.url).ids == list("1234")


def test_the_first_line_may_be_a_trailer(site):
    for n in site.ids:
        site.cdn.routes[f"/{n}b.mp4"] = LARGE
        site.play(n, f'<a href="/play/{n}-1-1">预告片</a><a href="/play/{n}-2-1">正片</a>')
        site.web.routes |= {f"/play/{n}-1-1": player(site, f"{n}b.mp4"), f"/play/{n}-2-1": player(site, f"{n}.mp4")}
    assert files(crawl(site.url)) == ["1.mp4", "2.mp4", "3.mp4"]


def test_the_next_product_is_no_next_page(new_site):
    site, link = new_site(6), '<a class="next" href="?model=k5">K5</a>'
    site.web.routes["/videos?model=k2"] = html("Delta", link + grid(site, "123"))
    site.web.routes["/videos?model=k5"] = html("Sled", grid(site, "456"))
    assert crawl(f"{site.url}?model=k2").ids == list("123")


def test_of_a_cards_pictures_the_players_poster_is_the_cover(site):
    for n in site.ids:
        site.cdn.routes[f"/medal-{n}.jpg"] = site.cdn.routes["/1.jpg"]
        site.play(n, player(site, f"{n}.mp4", f'controls poster="{site.cdn.origin}/{n}.jpg"'))
    cards = (site.card(n).replace("<a ", f'<img src="{site.cdn.origin}/medal-{n}.jpg"><a ', 1) for n in site.ids)
    site.list(1, site.ids, cards="".join(cards))
    assert not any("medal" in item["thumbnail_url"] for item in crawl(site.url).items.values())


def test_a_box_offers_a_larger_copy_than_the_players(site):
    for n, name in zip(site.ids, ("zum", "lok", "pil"), strict=True):
        site.cdn.routes |= {f"/{name}.mp4": LARGE + own_bytes(n), f"/{name * 2}.mp4": MP4 + own_bytes(n)}
        options = "".join(f'<option value="{site.cdn.origin}/{it}.mp4">Tulo</option>' for it in (name * 2, name))
        site.play(n, f"{player(site, f'{name * 2}.mp4')}<select>{options}</select>")
    assert files(crawl(site.url)) == ["lok.mp4", "pil.mp4", "zum.mp4"]


def test_a_players_file_answers_with_the_list_of_its_files(site):
    for n in site.ids:
        site.play(n, f'<script>var player = {{format: "mp4", videoUrl: "/media/mp4?s=k{n}"}}</script>')
        site.web.routes[f"/media/mp4?s=k{n}"] = {"videoUrl": f"{site.cdn.origin}/{n}.mp4"}
    assert files(crawl(site.url)) == ["1.mp4", "2.mp4", "3.mp4"]


def test_a_file_between_all_entries_of_a_list_is_an_advert(site):
    site.cdn.routes["/zum.mp4"] = MP4
    lines = (
        f"#EXTINF:5,Tulo\n{site.cdn.origin}/zum.mp4\n#EXTINF:5,Flight {n}\n{site.cdn.origin}/{n}.mp4\n" for n in "123"
    )
    site.web.routes["/videos"] = "#EXTM3U\n" + "".join(lines)
    assert files(crawl(site.url)) == ["1.mp4", "2.mp4", "3.mp4"]


def test_a_record_with_the_cards_title_stands_beside_a_list_of_others(new_site):
    site = new_site(9)
    site.list(1, "123")
    for n, others in zip("123", ("45", "67", "89"), strict=True):
        rows = [{"zum": f"Flight {it}", "lok": f"{site.cdn.origin}/{it}.mp4"} for it in (n, *others)]
        site.play(n, f"<script>var mela = {json.dumps({'pil': rows[1:], 'dop': rows[0]})}</script>")
    assert files(crawl(site.url)) == ["1.mp4", "2.mp4", "3.mp4"]


def test_wrapped_cards_beside_a_shelf_on_a_page_that_grows(new_site):
    def section(ids):
        cards = "".join(
            site.card(n).replace('<li class="clip">', "<li><article>").replace("</li>", "</article></li>") for n in ids
        )
        return f"<section><ul>{cards}</ul></section>"

    site = new_site(9)
    for target, ids, more in ("/videos", "123", '<a href="?zum=6">Tulo</a>'), ("/videos?zum=6", "123456", ""):
        site.web.routes[target] = html("Videos", section(ids) + more + section("789"))
    assert crawl(site.url).ids == list("123456")


def test_a_row_that_says_it_is_an_advert_is_left_out(site):
    rows = [{"id": n, "type": "ad" if n == "2" else "post", "url": f"{site.cdn.origin}/{n}.mp4"} for n in site.ids]
    site.web.routes["/videos"] = {"items": rows}
    assert crawl(site.url).ids == ["1", "3"]
