"""What only a live crawl can tell: which links play, what lies behind a hop, and which links have expired."""

import itertools

from tests.support.crawling import crawl
from tests.support.site import JPEG, MP4, TS, html
from tests.support.web import Reply, in_turn, redirect
from xxcrawl import limits
from xxcrawl.errors import Reason

VOD = b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n/part.ts\n#EXT-X-ENDLIST\n"


def tiles(links, kind="tile"):
    cards = (f'<div class="{kind}"><a href="{link}"><img src="/c.jpg"><h3>Item {link}</h3></a></div>' for link in links)
    return f"<section>{''.join(cards)}</section>"


def feed(*entries):
    items = (
        f'<item><title>Flight {n}</title><link>/watch/{n}</link><enclosure url="{url}" type="video/mp4"/></item>'
        for n, url in entries
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{"".join(items)}</channel></rss>'.encode()


def test_of_several_groups_those_that_play_are_kept(site):
    articles, clips = [f"/news/{n}" for n in range(100, 112)], [f"/p/{n}0001" for n in site.ids]
    site.web.routes["/videos"] = html("Front", tiles(articles, "story") + tiles(clips))
    site.web.routes |= {link: html("News", "<p>Words.</p>") for link in articles}
    site.web.routes |= {f"/p/{n}0001": site.web.routes[f"/watch/{n}"] for n in site.ids}
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.skipped) == (["10001", "20001", "30001"], {})
    assert len(site.web.asked("/news/")) <= 3
    assert len(site.web.asked("/p/")) <= len(clips) + 1


def test_a_blog_whose_first_posts_are_text_is_still_read(new_site):
    site = new_site(5)
    site.web.routes["/videos"] = html("Blog", tiles(f"/p/{n}0001" for n in site.ids))
    site.web.routes |= {f"/p/{n}0001": html("Words", "<p>Words.</p>") for n in "1234"}
    site.web.routes["/p/50001"] = site.web.routes["/watch/5"]
    assert crawl(site.url).ids == ["50001"]
    assert len(site.web.asked("/p/")) == 5


def test_albums_are_entered(new_site):
    site = new_site(6)
    site.web.routes["/videos"] = html("Albums", tiles(["/album/spring", "/album/autumn"]))
    site.web.routes["/album/spring"] = html("Spring", f"<ul>{''.join(map(site.card, '123'))}</ul>")
    site.web.routes["/album/autumn"] = html("Autumn", f"<ul>{''.join(map(site.card, '3456'))}</ul>")
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.skipped) == (site.ids, {})


def test_folders_that_never_end_are_left_at_the_limit_of_depth(site):
    for depth in range(20):
        path = "/files/" + "again/" * depth
        index = '<pre><a href="../">../</a>\n<a href="again/">again/</a>\n<a href="a.mp4">a.mp4</a></pre>'
        site.web.routes |= {path: f"<title>Index of {path}</title>{index}", f"{path}a.mp4": MP4}
    assert len(crawl(f"{site.web.origin}/files/").ids) == limits.LISTING_DEPTH + 1


def test_a_single_page_or_file_is_a_listing_of_one(site):
    assert crawl(f"{site.web.origin}/watch/2").ids == ["2"]
    assert site.opened == ["2"]
    assert [item["title"] for item in crawl(f"{site.cdn.origin}/3.mp4").items.values()] == ["3"]


def test_a_link_that_turns_out_to_be_the_file_is_not_downloaded(site):
    site.web.routes["/watch/1"] = lambda asked: Reply(itertools.chain([MP4], itertools.repeat(bytes(1 << 20), 500)))
    assert crawl(site.url).items["1"]["media_url"] == f"{site.web.origin}/watch/1"
    assert site.web.sent < 50 << 20


def test_the_referer_is_the_frame_that_held_the_player_and_the_title_is_the_pages(site):
    site.play(1, '<iframe allowfullscreen src="/embed/1"></iframe>')
    site.web.routes["/embed/1"] = f'<title>Player</title><video src="{site.cdn.origin}/1.mp4"></video>'
    item = crawl(site.url).items["1"]
    assert (item["title"], item["media_headers"]["Referer"]) == ("Flight 1", f"{site.web.origin}/embed/1")


def test_frames_that_never_end_are_left_at_the_limit_of_hops(site):
    site.play(1, '<iframe allowfullscreen src="/embed/0"></iframe>')
    site.web.routes |= {f"/embed/{n}": f'<iframe allowfullscreen src="/embed/{n + 1}"></iframe>' for n in range(20)}
    assert crawl(site.url).skipped == {Reason.NO_VIDEO: 1}
    assert len(site.web.asked("/embed/")) == limits.HOP_DEPTH


def test_an_api_is_paged_by_its_link_header(site):
    def rows(*ids):
        return {"items": [{"id": n, "title": f"Flight {n}", "file": f"{site.cdn.origin}/{n}.mp4"} for n in ids]}

    links = '</api?at=z>; rel="last", </api?at=b,c>; rel="next"'
    site.web.routes |= {"/api": Reply(rows(1, 2), headers={"Link": links}), "/api?at=b,c": rows(3)}
    assert crawl(f"{site.web.origin}/api").ids == site.ids


def test_a_removed_video_is_not_replaced_by_the_front_pages(site):
    site.web.routes |= {"/watch/1": redirect("/"), "/": site.web.routes["/watch/2"]}
    assert crawl(site.url).skipped == {Reason.NOT_FOUND: 1}


def test_what_the_listing_gives_costs_no_page(site):
    site.web.routes["/feed"] = feed(*((n, f"{site.cdn.origin}/{n}.mp4") for n in site.ids))
    assert crawl(f"{site.web.origin}/feed").ids == site.ids
    assert site.web.asked() == ["/robots.txt", "/feed"]


def test_a_link_from_the_listing_that_has_expired_is_fetched_afresh(site):
    site.web.routes |= {"/a.mp4?t=old": Reply(status=403), "/a.mp4?t=new": MP4}
    site.web.routes["/feed"] = in_turn(feed((1, "/a.mp4?t=old")), feed((1, "/a.mp4?t=new")))
    assert crawl(f"{site.web.origin}/feed").items["1"]["media_url"].endswith("t=new")


def test_a_signed_link_from_an_old_listing_is_renewed_even_if_it_still_works(site, monkeypatch):
    monkeypatch.setattr(limits, "LINK_AGE_SECONDS", 0)
    site.web.routes |= {"/a.mp4": MP4, "/feed": in_turn(feed((1, "/a.mp4?t=old")), feed((1, "/a.mp4?t=new")))}
    assert crawl(f"{site.web.origin}/feed").items["1"]["media_url"].endswith("t=new")


def test_dash_is_skipped_with_that_reason(site, caplog):
    site.play(1, '<video><source src="/a.mpd" type="application/dash+xml"></video>')
    assert crawl(site.url).skipped == {Reason.UNSUPPORTED: 1}
    assert "DASH" in caplog.text


def test_later_episodes_are_left_out_unless_the_profile_asks_and_the_first_keeps_its_id(site):
    site.web.routes |= {"/one.mp4": MP4, "/two.mp4": MP4, "/c.jpg": JPEG}
    parts = '[{file: "/one.mp4", title: "Part one"}, {file: "/two.mp4", title: "Part two"}]'
    site.play(1, f"<script>jwplayer('p').setup({{playlist: {parts}}})</script>")
    plain, with_episodes = crawl(site.url), crawl(site.url, episodes=True)
    assert (plain.ids, plain.tally.episodes_left_out) == (site.ids, 1)
    assert crawl(f"{site.web.origin}/watch/1").tally.episodes_left_out == 1
    [later] = set(with_episodes.ids) - set(site.ids)
    assert with_episodes.items["1"]["media_url"] == plain.items["1"]["media_url"] == f"{site.web.origin}/one.mp4"
    assert with_episodes.items[later]["media_url"].endswith("/two.mp4")
    assert len(with_episodes.ids) == 4


def test_with_a_proxy_a_plain_file_is_preferred_and_hls_is_warned_of(site, caplog):
    from tests.support.proxies import Proxy

    site.web.routes |= {"/a.m3u8": VOD, "/b.m3u8": VOD, "/part.ts": TS, "/a.mp4": MP4}
    site.play(1, '<video><source src="/a.m3u8" size="1080"><source src="/a.mp4" size="360"></video>')
    site.play(2, '<video src="/b.m3u8"></video>')
    with Proxy("http") as proxy:
        items = crawl(site.url, {"XX_PROXY": proxy.url}).items
    assert [items[n]["media_url"].rpartition(".")[2] for n in "12"] == ["mp4", "m3u8"]
    assert caplog.text.count("without the proxy") == 1


def test_albums_are_known_by_what_plays_in_them(site):
    clips = [f"/p/{n}0001" for n in site.ids]
    site.web.routes["/videos"] = html("Years", tiles(["/set/10"]))
    site.web.routes["/set/10"] = html("Seasons", tiles(["/set/1", "/set/2"]))
    site.web.routes |= {"/set/1": html("Spring", tiles(clips[:2])), "/set/2": html("Autumn", tiles(clips[2:]))}
    site.web.routes |= {link: site.web.routes[f"/watch/{n}"] for n, link in zip(site.ids, clips, strict=True)}
    assert crawl(site.url).ids == ["10001", "20001", "30001"]


def test_a_front_page_that_only_names_its_sections(site):
    site.web.routes["/"] = html("Front", '<a href="/category/kites">Kites</a><a href="/category/boats">Boats</a>')
    site.web.routes["/category/kites"] = site.web.routes["/videos"]
    assert crawl(f"{site.web.origin}/").ids == site.ids
