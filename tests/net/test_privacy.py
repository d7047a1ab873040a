"""The address guard, and where cookies and credentials go. Names lead to loopback through a proxy."""

import socket

import pytest

from tests.support.crawling import crawl
from tests.support.proxies import Proxy
from tests.support.site import MP4, TS
from tests.support.web import Reply, redirect
from xxcrawl.errors import Reason
from xxcrawl.net import guard


@pytest.fixture
def proxy():
    with Proxy("http") as proxy:
        yield proxy


@pytest.fixture
def public_site(new_site):
    return new_site(host="www.videos.test", media_host="cdn.other.test")


def with_cookie(site, cookie):
    site.web.routes["/videos"] = Reply(site.web.routes["/videos"], headers={"Set-Cookie": cookie})


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "LOCALHOST.", "a.localhost", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]"]
)
def test_a_public_site_cannot_point_inward(public_site, proxy, host, monkeypatch):
    site, inward = public_site, f"http://{host}:{public_site.cdn.port}"
    site.play(1, f'<video src="{inward}/1.mp4"></video>')
    site.web.routes["/watch/2"] = redirect(f"{inward}/page")
    site.cdn.routes["/a.m3u8"] = f"#EXTM3U\n#EXTINF:1,\n/a.ts\n#EXTINF:1,\n{inward}/b.ts\n#EXT-X-ENDLIST"
    site.cdn.routes["/a.ts"] = TS
    site.play(3, f'<video src="{site.cdn.origin}/a.m3u8"></video>')
    monkeypatch.setattr(guard, "_look_up", lambda name: pytest.fail(f"{name} was looked up here"))
    assert crawl(site.url, {"XX_PROXY": proxy.url}).skipped == {Reason.PRIVATE: 3}
    assert set(proxy.hosts) == {"www.videos.test", "cdn.other.test"}


@pytest.mark.parametrize("link", ["file:///clip.ts", "concat:a.ts|b.ts", "subfile,,start,0,end,0,,:clip.ts"])
def test_a_playlist_cannot_point_the_host_at_a_local_file(site, link):
    site.web.routes |= {"/a.m3u8": f"#EXTM3U\n#EXTINF:1,\na.ts\n#EXTINF:1,\n{link}\n#EXT-X-ENDLIST", "/a.ts": TS}
    site.play(1, '<video src="/a.m3u8"></video>')
    assert crawl(site.url).skipped == {Reason.PRIVATE: 1}


def test_a_name_that_leads_inward_is_refused_and_the_checked_address_is_the_one_used(new_site, monkeypatch):
    site = new_site(host="videos.test")
    look_up, asked = socket.getaddrinfo, []

    def name_server(host, *arguments, **named):
        asked.append(host)
        return look_up({"videos.test": "127.0.0.1", "inward.test": "127.0.0.9"}.get(host, host), *arguments, **named)

    monkeypatch.setattr(socket, "getaddrinfo", name_server)
    monkeypatch.setattr(guard, "is_private", lambda address: address != "127.0.0.1")
    site.play(1, f'<video src="http://inward.test:{site.cdn.port}/1.mp4"></video>')
    outcome = crawl(site.url)
    assert (outcome.ids, outcome.skipped) == (["2", "3"], {Reason.PRIVATE: 1})
    assert asked.count("videos.test") == 1


def test_a_home_server_whose_name_also_has_a_public_address_works(new_site, monkeypatch):
    async def look_up(host):
        return "127.0.0.9", "127.0.0.1"

    monkeypatch.setattr(guard, "_look_up", look_up)
    monkeypatch.setattr(guard, "is_private", lambda address: address == "127.0.0.1")
    site = new_site(host="nas.test")
    assert crawl(site.url).ids == site.ids


@pytest.mark.parametrize(
    "address",
    ["10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "fd00::1", "64:ff9b::a00:1"],
)
def test_private_ranges(address):
    assert guard.is_private(address)
    assert not guard.is_private("93.184.215.14")


def test_a_caller_can_be_denied_private_addresses(site):
    assert crawl(site.url, {"XX_ALLOW_PRIVATE": False}).failure.reason is Reason.PRIVATE
    assert not site.web.log


@pytest.mark.parametrize(
    ("media_host", "cookie", "carried"),
    [
        ("cdn.videos.test", "pass=1; Domain=videos.test", "pass=1"),
        ("cdn.videos.test", "pass=1", None),
        ("cdn.www.videos.test", "pass=1", None),
        ("www.videos.test", "pass=1; Path=/watch", None),
        ("cdn.other.test", "pass=1; Domain=other.test", None),
        ("cdn.other.test", "pass=1; Domain=test", None),
    ],
)
def test_an_item_carries_only_the_cookies_meant_for_its_url(new_site, proxy, media_host, cookie, carried):
    site = new_site(1, host="www.videos.test", media_host=media_host)
    with_cookie(site, cookie)
    assert crawl(site.url, {"XX_PROXY": proxy.url}).items["1"]["headers"].get("Cookie") == carried
    assert {asked.headers["Cookie"] for asked in site.cdn.log} == {carried}


def test_a_cookie_for_a_public_suffix_is_not_kept(new_site, proxy):
    site = new_site(1, host="videos.co.uk", media_host="other.co.uk")
    with_cookie(site, "pass=1; Domain=co.uk")
    assert "Cookie" not in crawl(site.url, {"XX_PROXY": proxy.url}).items["1"]["headers"]


def test_the_administrators_secrets_stay_with_the_site(public_site, proxy):
    site = public_site
    site.cdn.routes["/page"] = site.web.routes["/watch/1"]
    site.web.routes |= {
        "/watch/1": redirect(f"{site.cdn.origin}/page"),
        "/own.mp4": redirect(f"{site.cdn.origin}/2.mp4"),
    }
    site.play(2, '<video src="/own.mp4"></video>')
    secrets = {"cookies": {"account": "s3cret"}, "headers": {"pages": {"X-Key": "s3cret"}}}
    outcome = crawl(site.url.replace("://", "://me:s3cret@"), {"XX_PROXY": proxy.url}, **secrets)
    assert outcome.ids == site.ids
    assert all(asked.headers["Authorization"] and asked.headers["Cookie"] for asked in site.web.log)
    assert not any(asked.headers["Authorization"] or "s3cret" in str(asked.headers) for asked in site.cdn.log)


def test_a_stream_whose_segments_are_elsewhere_carries_no_cookie(public_site, proxy):
    site = public_site
    with_cookie(site, "pass=1; Path=/")
    site.web.routes |= {
        "/a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{site.cdn.origin}/a.ts\n#EXT-X-ENDLIST",
        "/own.mp4": MP4,
    }
    site.cdn.routes["/a.ts"] = TS
    site.play(1, '<video src="/a.m3u8"></video>')
    site.play(2, '<video src="/own.mp4"></video>')
    items = crawl(site.url, {"XX_PROXY": proxy.url}).items
    assert "Cookie" not in items["1"]["headers"] and items["2"]["media_headers"]["Cookie"] == "pass=1"
    assert not any(asked.headers["Cookie"] for asked in site.cdn.log)
