import pytest

EPISODES = "".join(f'<a href="/play/4821-{source}-{n}.html">第{n}集</a>' for source in (1, 2) for n in (3, 2, 1))


@pytest.mark.parametrize(
    ("page", "wanted"),
    [
        ('<a href="/play/4821">Play now</a><a href="/play/77">Play now</a>', ["/play/4821"]),
        ('<a href="/p/x7">立即播放</a>', ["/p/x7"]),
        (EPISODES, ["/play/4821-1-1.html", "/play/4821-2-1.html"]),
        ('<iframe src="/box"></iframe><iframe allowfullscreen data-src="/x/1"></iframe>', ["/x/1", "/box"]),
        ('<meta http-equiv="Refresh" content="0; URL=/new">', ["/new"]),
        ("<script>window.location.href = '/new'</script>", ["/new"]),
        ('<meta property="og:video" content="/x/1"><meta name="twitter:player" content="/x/1">', ["/x/1"]),
        ('<script type="application/ld+json">{"@type": "VideoObject", "embedUrl": "/x/1"}</script>', ["/x/1"]),
        ('<script>var player_aaaa={"encrypt":0,"url":"/share/1"}</script>', ["/share/1"]),
        ("""<script>box.innerHTML = '<iframe src="/x/1"></iframe>'</script>""", ["/x/1"]),
        ('{"embed_url": "/x/1"}', ["/x/1"]),
    ],
)
def test_a_page_without_a_file_leads_on(read, page, wanted):
    hops = read(page).likely_hops
    assert [url.removeprefix("https://example.test") for hop in hops for url in hop.urls] == wanted
    assert not any(hop.is_data for hop in hops)


@pytest.mark.parametrize(
    "page",
    [
        "<script>fetch('/api/videos/4821').then(play)</script>",
        "<script>var id = 4821; $.ajax({url: '/api/videos/' + id, success: function (r) { play(r) }})</script>",
        '<div id="player" data-config="/api/videos/4821"></div>',
    ],
)
def test_a_json_address_for_the_player_is_a_data_hop(read, page):
    assert [(hop.url, hop.is_data) for hop in read(page).likely_hops] == [
        ("https://example.test/api/videos/4821", True)
    ]


def test_a_peertube_page_leads_to_its_api(read):
    key = "kkGMgK9ZtnKfYAgnEtQxbv"
    reading = read('<meta property="og:platform" content="PeerTube">', url=f"https://example.test/w/{key}")
    assert reading.likely_hops[0].url == f"https://example.test/api/v1/videos/{key}"


@pytest.mark.parametrize(
    "page",
    [
        '<iframe src="/box" width="300" height="250"></iframe>',
        '<iframe src="/box" style="display:none"></iframe>',
        '<div class="ad"><iframe src="/box"></iframe></div>',
        '<iframe allowfullscreen src="/w/4821"></iframe>',
        '<iframe src="//ads.example.test/box"></iframe>',
        '<a href="/w/7">Watch</a><a href="/w/8">Watch</a>',
        '<a href="/play/77-1-1.html">第1集</a>',
        '<a href="/watch">Watch</a>',
        "<script>fetch('/api/videos/4821/like')</script>",
        "<script>if (phone) location.href = '/m'</script>" + '<a href="/a">a</a>' * 9,
        '<video src="/a.mp4"></video><iframe allowfullscreen src="/e/2"></iframe>',
    ],
)
def test_no_request_is_spent_on(read, page):
    assert read(page).likely_hops == []


def test_linked_episodes_start_at_the_one_shown(read):
    assert [mirrors[0].number for mirrors in read(EPISODES).episodes] == [1, 2, 3]
    _, last = read(EPISODES, url="https://example.test/play/4821-2-2.html").episodes
    assert [link.url.rpartition("/")[2] for link in last] == ["4821-1-3.html", "4821-2-3.html"]
