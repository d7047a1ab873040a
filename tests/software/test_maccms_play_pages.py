import json

from tests.support.crawling import crawl
from tests.support.site import html
from xxcrawl.errors import Reason
from xxcrawl.parse.page import Page
from xxcrawl.propose.video import read_video


def test_version_8_plays_the_episode_that_its_address_names():
    lines = ("#".join(f"EP{n}$https://cdn.test/{line}-{n}.mp4" for n in (1, 2, 3)) for line in (1, 2))
    script = f"<script>var mac_from='a$$$b', mac_url='{'$$$'.join(lines)}';</script>"
    reading = read_video(Page.of_markup("http://a.test/?m=vod-play-id-71-src-2-num-3.html", html("Flight", script)))
    assert [media.url for media in reading.video.media] == ["https://cdn.test/2-3.mp4"]


def test_a_video_with_a_trial_for_guests_is_not_taken(site):
    for n in site.ids:
        record = {"encrypt": 0, "trysee": 5 * (n == "2"), "url": f"{site.cdn.origin}/{n}.mp4"}
        site.play(n, f"<script>var player_aaaa={json.dumps(record)}</script>")
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.skipped) == (["1", "3"], {Reason.TRIAL: 1})
    assert not site.cdn.asked("/2.mp4")
