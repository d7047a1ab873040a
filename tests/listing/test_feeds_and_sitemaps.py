from __future__ import annotations

from pathlib import Path

from tests.listing.pages import SITE, covers, files, ids, read, repeated, sureness, titles
from xxcrawl.parse.page import Page
from xxcrawl.propose.listing import Listing

SPACES = 'xmlns:m="http://search.yahoo.com/mrss/" xmlns:atom="http://www.w3.org/2005/Atom"'
ENCLOSURE = '<enclosure url="/f/{n}.mp4" type="video/mp4"/>'


def rss(items: str, prologue: str = "") -> str:
    return f'<?xml version="1.0"?>{prologue}<rss {SPACES}><channel><link>{SITE}/show</link>{items}</channel></rss>'


def urlset(urls: str) -> str:
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:v="urn:video">{urls}</urlset>'


def test_media_rss() -> None:
    listing = read(
        rss(
            '<atom:link rel="next" href="?page=2"/><item><title>Bread &amp;amp; kites</title><link>/w/7</link>'
            "<guid>other</guid><pubDate>Fri, 17 May 2024 10:00:00 +0000</pubDate><category>sky</category><m:group>"
            '<m:content url="/a.mp4" height="360" duration="90"/><m:content url="/b.mp4" height="720"/>'
            '<m:content url="/a.mp3"/><m:content url="/s.mp4" expression="sample"/></m:group>'
            '<m:thumbnail url="/s.jpg" width="90"/><m:thumbnail url="/l.jpg" width="900"/></item>'
        )
    )
    assert (ids(listing), titles(listing), covers(listing)) == (["7"], ["Bread & kites"], ["/l.jpg"])
    assert (files(listing), listing.next_url) == ([["/b.mp4", "/a.mp4"]], f"{SITE}/videos?page=2")
    facts = listing.candidates[0].video.facts
    assert (facts.duration_seconds, facts.tags, facts.published_at[:10]) == (90, ("sky",), "2024-05-17")


def test_entries_without_a_page_of_their_own() -> None:
    assert ids(read(rss(repeated(f"<item><link>/show</link><guid>g{{n}}</guid>{ENCLOSURE}</item>", [1])))) == ["g1"]
    assert ids(read(rss(repeated(f"<item><link>/all</link>{ENCLOSURE}</item>", (1, 2))))) == ["f.1", "f.2"]


def test_entries_without_files_are_tried_and_sound_is_left_out() -> None:
    listing = read(rss('<item><link>/kites</link></item><item><link>/talk</link><enclosure url="/a.mp3"/></item>'))
    assert (ids(listing), sureness(listing)) == (["kites"], [False])


def test_a_feed_written_like_html_keeps_its_links() -> None:
    item = '<item><title>A&nbsp;kite</title><link>/w/1</link><enclosure url="/a.mp4?e=1&s=2"/></item>'
    listing = read("\n " + rss(item, prologue="<!-- <made by hand> -->"))
    assert (titles(listing), files(listing)) == (["A kite"], [["/a.mp4?e=1&s=2"]])


def test_entities_are_never_resolved(tmp_path: Path) -> None:
    (secret := tmp_path / "secret.txt").write_text("hidden")
    doctype = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}"><!ENTITY y "hidden">]>'
    assert titles(read(rss("<item><title>&x;&y;</title><link>/w/1</link></item>", doctype))) == ["&x;&y;"]


def test_a_feed_in_its_declared_encoding() -> None:
    feed = rss("<item><title>风筝</title><link>/w/1</link></item>").replace("?>", ' encoding="gbk"?>')
    assert titles(Listing(Page(SITE, feed.encode("gbk")))) == ["风筝"]


def test_atom() -> None:
    listing = read(
        '<feed xmlns="http://www.w3.org/2005/Atom"><link rel="next" href="/2.xml"/>'
        '<entry><title type="html">&lt;b>Kite&lt;/b></title><link rel="enclosure" type="video/mp4" href="/get/1"/>'
        '<link href="/w/1"/><author><name>Bob</name></author></entry>'
        '<entry><title>Boat</title><link href="/w/2"/>'
        '<content type="html">&lt;video src="/2.mp4"/></content></entry></feed>'
    )
    assert (titles(listing), files(listing)) == (["Kite", "Boat"], [["/get/1"], ["/2.mp4"]])
    assert (listing.candidates[0].video.facts.author, listing.next_url) == ("Bob", f"{SITE}/2.xml")


def test_json_feed() -> None:
    attachments = [{"url": "/a.mp3", "mime_type": "audio/mpeg"}, {"url": "/get/1", "mime_type": "video/mp4"}]
    item = {"id": "x", "url": "/w/1", "title": "Kite", "image": "/c.jpg", "attachments": attachments}
    listing = read({"version": "https://jsonfeed.org/version/1.1", "items": [item], "next_url": "/2.json"})
    assert (ids(listing), files(listing), covers(listing)) == (["1"], [["/get/1"]], ["/c.jpg"])
    assert listing.next_url == f"{SITE}/2.json"


def test_a_sitemap_index_gives_its_video_sitemaps_first() -> None:
    maps = repeated("<sitemap><loc>/{n}.xml.gz</loc></sitemap>", ("posts", "tags", "videos-1"))
    assert read(f"<sitemapindex>{maps}</sitemapindex>").albums == (
        f"{SITE}/videos-1.xml.gz",
        f"{SITE}/posts.xml.gz",
        f"{SITE}/tags.xml.gz",
    )


def test_a_video_sitemap() -> None:
    video = "<v:video><v:title>Kite {n}</v:title><v:content_loc>/f/{n}.mp4</v:content_loc></v:video>"
    listing = read(
        urlset(
            f"<url><loc>/w/1</loc>{repeated(video, [1])}</url><url><loc>/both</loc>{repeated(video, (2, 3))}</url>"
            "<url><loc>/w/4</loc><v:video><v:player_loc>/e/4</v:player_loc></v:video></url><url><loc>/jobs</loc></url>"
        )
    )
    assert (ids(listing), files(listing)) == (["1", "f.2", "f.3", "4"], [["/f/1.mp4"], ["/f/2.mp4"], ["/f/3.mp4"], []])


def test_a_plain_sitemap_is_sorted_by_the_shape_of_its_links() -> None:
    entry = "<url><loc>{n}</loc></url>"
    listing = read(urlset(repeated(entry, ("/", "/about", "/jobs", "/tag/a", "/watch/1", "/watch/2"))))
    assert (ids(listing), sureness(listing)) == (["1", "2"], [True])
    assert sureness(read(urlset(repeated(entry, ("/reels/a", "/reels/b", "/news/a"))))) == [False, False]
