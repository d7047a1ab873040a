"""The KVS player, with yt-dlp's generic extractor as the oracle for its addresses."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from yt_dlp.extractor.generic import GenericIE

from xxcrawl.software.kvs import unshuffled

TICKET = "0123456789abcdefghijklmnopqrstuv" + "5e1f00aa3b"
CODE = "$518170117095338"


def address(name, ticket=TICKET):
    return f"function/0/https://example.test/get_file/3/{ticket}/4000/4821/{name}.mp4/?br=400"


def page(**settings):
    values = {"video_id": "4821", "video_title": "Box kites at sea", "license_code": CODE, **settings}
    return f"<script>var t7c1 = {json.dumps(values)}; kt_player('box', '/player.swf', t7c1)</script>"


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text("0123456789abcdef", min_size=32, max_size=42), st.integers(10**14, 10**16 - 1))
def test_any_ticket_is_put_in_order_as_the_oracle_does(ticket, number):
    link, code = address("4821", ticket), f"${number}"
    try:
        expected = GenericIE._kvs_get_real_url(link, code)
    except IndexError:  # a code whose halves are nearly equal is too short for the oracle
        assert sorted(unshuffled(link, code)) == sorted(link.removeprefix("function/0/"))
    else:
        assert unshuffled(link, code) == expected


def test_a_page_gives_its_qualities_best_first_and_nothing_shuffled(read):
    low, high = address("4821"), address("4821_720p")
    player = page(
        video_url=low, video_url_text="480p", video_alt_url=high, video_alt_url_text="720p", preview_url="/p.jpg"
    )
    video = read(player).video
    assert [media.url for media in video.media] == [GenericIE._kvs_get_real_url(link, CODE) for link in (high, low)]
    assert TICKET not in video.media[0].url
    assert (video.facts.title, video.covers[0].url) == ("Box kites at sea", "https://example.test/p.jpg")


def test_a_plain_address_stays_and_a_quality_for_members_is_left_out(files):
    plain = f"/get_file/3/{TICKET}/4821.mp4/"
    assert files(page(video_url=plain, video_alt_url="/?login", video_alt_url_redirect="1")) == [plain]
