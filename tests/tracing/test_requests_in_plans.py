"""The keys that a traced profile uses."""

import json
import time

import pytest

from tests.support.crawling import crawl
from tests.support.web import Reply, redirect
from xxcrawl import limits
from xxcrawl.errors import Reason, UsageError
from xxcrawl.plan.profile import compile_profile
from xxcrawl.plan.routes import Route
from xxcrawl.plan.templates import fill

SETUP = [{"url": "/hello", "fields": {"key": {"header": "X-Key"}}}]


def test_templates_in_a_request():
    body = {"skip": "{id+20:number}", "text": "{id}", "name": "{title:number}", "after": "{null}"}
    (hop,) = Route.proposed({"hops": [{"url": "/{title:path}?q={title:quote}", "json": body}]}).hops
    (call,) = hop.calls(None, {"id": "5", "title": 'a/"b"?'})
    assert call.url == "/a/%22b%22%3F?q=a%2F%22b%22%3F"
    assert json.loads(call.body) == {"skip": 25, "text": "5", "name": 'a/"b"?', "after": None}


@pytest.mark.parametrize(
    ("keys", "refusal"),
    [
        ({"setup": [{"link": "a"}]}, r"setup\[1\].link: needs a request before it"),
        ({"video": {"title": {"cookie": "name"}}}, r"only in the fields of \[\[setup\]\]"),
        ({"listing": {"request": {"url": "/?k={key}"}}}, 'listing.request: unknown field "key"'),
        ({"listing": {"request": {"url": "/?c={cursor}"}}}, "listing.cursor: goes together"),
        ({"listing": {"request": {"url": "/{page}"}, "next": "a"}}, "listing.next: does not go with"),
    ],
)
def test_a_wrong_key_is_refused(keys, refusal):
    with pytest.raises(UsageError, match=refusal):
        compile_profile({"url": "https://example.test/", **keys})


def test_a_key_that_is_gone_fails_the_run(site):
    site.web.routes["/hello"] = {}
    failure = crawl(site.url, setup=SETUP).failure
    assert failure.reason is Reason.PROFILE and "setup[1].fields.key" in str(failure)


def test_an_old_key_is_fetched_again(site, monkeypatch):
    monkeypatch.setattr(limits, "LINK_AGE_SECONDS", 0)
    site.web.routes["/hello"] = lambda asked: Reply({}, headers={"X-Key": str(len(site.web.asked("/hello")))})
    site.web.routes["/rows"] = lambda asked: {"rows": [{"id": "1", "file": f"{site.cdn.origin}/1.mp4"}]}
    listing = {"request": {"url": "/rows?page={page}&key={key}"}, "rows": "$.rows", "id": "$.id", "media": "$.file"}
    assert crawl(site.url, setup=SETUP, listing=listing).ids == ["1"]
    first, second = site.web.asked("/rows")
    assert first == "/rows?page=1&key=1" and second.startswith("/rows?page=2&key=") and not second.endswith("=1")


def test_a_product_and_a_line_of_a_field():
    assert fill("{page*20} {cursor#2:quote} {cursor#3}.", {"page": "3", "cursor": "a\nb c"}) == "60 b%20c ."


def test_a_requests_cookie_joins_the_sites_own_and_follows_no_redirect_to_another_host(site):
    site.web.routes["/hello"] = Reply({}, headers={"X-Key": "k1", "Set-Cookie": "sid=7"})
    site.web.routes["/rows"] = redirect(f"{site.cdn.origin}/rows")
    site.cdn.routes["/rows"] = {"rows": [{"id": "1", "file": f"{site.cdn.origin}/1.mp4"}]}
    listing = {"request": {"url": "/rows", "headers": {"Cookie": "guest={key}"}}, "rows": "$.rows"}
    assert crawl(site.url, setup=SETUP, listing=listing).ids == ["1"]
    assert next(asked for asked in site.web.log if asked.target == "/rows").headers["Cookie"] == "sid=7; guest=k1"
    assert not [asked for asked in site.cdn.log if "guest" in (asked.headers["Cookie"] or "")]


def test_an_event_stream_is_not_waited_for(site):
    def endless():
        while True:
            yield b"data: 1\n\n"
            time.sleep(0.05)

    site.web.routes["/events"] = Reply(endless(), headers={"Content-Type": "text/event-stream"})
    assert crawl(site.url, setup=[{"url": "/events"}], timeout=2).ids == site.ids
