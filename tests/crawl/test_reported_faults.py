"""Faults that users of other crawlers have reported, each with its right result."""

from tests.support.crawling import crawl
from tests.support.site import MP4, TS, html
from tests.support.web import Reply, redirect
from xxcrawl.errors import Reason

VOD = b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\npart.ts\n#EXT-X-ENDLIST\n"


def test_a_filter_works_on_the_cards_and_opens_at_most_one_sibling(site):
    cards = site.card(1, "Kite", "0:40") + site.card(2, "Kite", "8:00") + site.card(3, "Boat", "9:00")
    site.list(1, [], cards=cards)
    site.play(2, f'<video src="{site.cdn.origin}/2.mp4"></video>', title="Kite")
    outcome = crawl(site.url, filter={"title_has": "kite", "min_duration": 60})
    assert (outcome.ids, outcome.tally.filtered) == (["2"], 2)
    assert len(site.opened) <= 2


def test_three_missing_pages_are_counted_with_their_reason(site):
    for n in site.ids:
        del site.web.routes[f"/watch/{n}"]
    outcome = crawl(site.url)
    assert outcome.tally.summary() == "3 checked: 0 seen, 0 filtered, 0 emitted, 3 skipped (3 not found)"
    assert "404" in str(outcome.failure)


def test_a_muted_teaser_loses_to_the_player(site):
    site.web.routes |= {"/teaser.mp4": MP4, "/full.mp4": MP4}
    site.play(1, '<video muted loop autoplay src="/teaser.mp4"></video><video controls src="/full.mp4"></video>')
    assert crawl(site.url).items["1"]["media_url"].endswith("/full.mp4")


def test_a_base_tag_sets_where_a_source_is(site):
    site.web.routes["/media/a.mp4"] = MP4
    site.play(1, '<video><source src="a.mp4"></video>', head='<base href="/media/">')
    assert crawl(site.url).items["1"]["media_url"] == f"{site.web.origin}/media/a.mp4"


def test_streams_with_one_file_name_have_the_ids_of_their_pages(site):
    site.web.routes["/videos"] = html("Videos", '<ul><li><a href="/w/7">Up</a><li><a href="/w/8">Down</a></ul>')
    for n, folder in (7, "x"), (8, "y"):
        site.web.routes[f"/w/{n}"] = html("Flight", f'<video src="/{folder}/master.m3u8"></video>')
        site.web.routes |= {f"/{folder}/master.m3u8": VOD, f"/{folder}/part.ts": TS}
    assert crawl(site.url).ids == crawl(site.url).ids == ["7", "8"]


def test_entities_are_decoded_in_attributes_and_not_in_scripts(site):
    site.web.routes |= {"/a.mp4?e=1&s=2": MP4, "/b.mp4?e=1&copy=2": MP4}
    site.play(1, '<video src="/a.mp4?e=1&amp;s=2"></video>')
    site.play(2, '<script>player.setup({file: "/b.mp4?e=1&copy=2"})</script>')
    items = crawl(site.url).items
    assert items["1"]["media_url"].endswith("/a.mp4?e=1&s=2")
    assert items["2"]["media_url"].endswith("/b.mp4?e=1&copy=2")


def test_a_signature_has_the_same_bytes_in_the_probe_and_the_item(site):
    target = "/a[1].mp4?sig=x%2By%2f%3D&acl=/*~|"
    site.web.routes |= {target: MP4, "/moved.mp4": redirect(target)}
    site.play(1, f'<video src="{target}"></video>')
    site.play(2, '<video src="/moved.mp4"></video>')
    assert crawl(site.url).items["1"]["media_url"] == site.web.origin + target
    assert site.web.asked("/a") == [target] * 4


def test_broken_linked_data_costs_only_itself(site):
    broken = '<script type="application/ld+json">{"name": "a "b"</script>'
    site.play(1, f'<video src="{site.cdn.origin}/1.mp4"></video>', head=broken)
    assert crawl(site.url).ids == site.ids


def test_a_frame_that_leads_back_to_its_page_is_skipped(site):
    site.play(1, '<iframe allowfullscreen src="/e/1"></iframe>')
    site.web.routes["/e/1"] = redirect("/watch/1")
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.skipped) == (["2", "3"], {Reason.NO_VIDEO: 1})
    assert len(site.web.asked("/e/")) == 1


def test_pages_that_repeat_for_ever_end_cleanly(new_site):
    site = new_site(2)
    for page in range(1, 30):
        site.list(page, site.ids, has_next=True)
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.failure) == (["1", "2"], None)
    assert len(site.web.asked("/videos")) <= 5


def test_a_master_with_separate_sound_is_kept(site):
    master = (
        '#EXTM3U\n#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="en",URI="sound.m3u8"\n'
        '#EXT-X-STREAM-INF:BANDWIDTH=9,RESOLUTION=1280x720,AUDIO="a"\npicture.m3u8\n'
    )
    site.web.routes |= {"/master.m3u8": master, "/sound.m3u8": VOD, "/picture.m3u8": VOD, "/part.ts": TS}
    site.play(1, '<video src="/master.m3u8"></video>')
    item = crawl(site.url).items["1"]
    assert (item["media_url"], item["quality"]) == (f"{site.web.origin}/master.m3u8", "720p")


def test_a_file_that_is_a_web_page_gives_way_to_a_real_one(site):
    site.web.routes |= {"/a.mp4": Reply("<html>Removed</html>", headers={"Content-Type": "video/mp4"}), "/b.mp4": MP4}
    site.play(1, '<video><source src="/a.mp4" size="1080"><source src="/b.mp4" size="480"></video>')
    assert crawl(site.url).items["1"]["media_url"].endswith("/b.mp4")
    assert site.web.asked("/a.mp4")


def test_a_page_of_seen_videos_does_not_end_the_crawl(new_site, seen_file):
    site = new_site(6, per_page=3)
    assert crawl(site.url, seen_file("123")).ids == site.opened == ["4", "5", "6"]


def test_slugs_that_differ_only_in_chinese_letters_have_two_ids(site):
    site.web.routes["/videos"] = html("Videos", '<ul><li><a href="/v/风筝">一</a><li><a href="/v/帆船">二</a></ul>')
    site.web.routes["/v/%E9%A3%8E%E7%AD%9D"] = site.web.routes["/watch/1"]
    site.web.routes["/v/%E5%B8%86%E8%88%B9"] = site.web.routes["/watch/2"]
    assert len(crawl(site.url).ids) == 2
