"""Fetching into the store."""

import asyncio
import gzip
import re
import shutil
from pathlib import Path

import pytest

from tests.store.web import STORY, Reply, article, pdf
from xxcrawl.errors import UsageError
from xxcrawl.store.api import Client, Document, Store

DATE = "Sun, 01 Mar 2026 08:00:00 GMT"


def test_a_page_gives_its_main_text(site, fetch):
    (document,) = fetch(site.serve("/story", article())).documents
    assert (document.kind, document.title) == ("page", "Dawn")
    assert STORY in document.text
    assert not re.search("Giftshop|Imprint", document.text)


@pytest.mark.parametrize(
    ("reply", "kind", "quote"),
    [
        (Reply(pdf("A study of kites", "They rose at dawn."), "application/octet-stream"), "pdf", "rose at dawn"),
        (Reply(article().body.encode("gbk"), "text/html; charset=gbk"), "page", "风筝比赛"),
        (Reply(gzip.compress(article().body.encode()), headers={"Content-Encoding": "gzip"}), "page", "风筝比赛"),
        (Reply('{"name": "\\u98ce\\u7b5d"}', "application/json"), "text", "风筝"),
        (Reply("<p>Closed today</p><script>count()</script>"), "page", "Closed today"),
        (Reply("a * b_c [1] <2>", "text/plain"), "text", "a * b_c [1] <2>"),
        (article("The sum a * b_c [1] is <b>#2</b>."), "page", "a * b_c [1] is #2."),
    ],
    ids=["PDF", "GBK", "gzip", "JSON", "short page", "plain text", "no markdown"],
)
def test_what_is_fetched_can_be_quoted(site, fetch, store, reply, kind, quote):
    fetched = fetch(site.serve("/it", reply))
    assert [(hit.document.kind, hit.captures) for hit in store.quote(quote)] == [(kind, (fetched.capture.id,))]


def test_a_broken_pdf_is_stored_and_named(site, fetch):
    fetched = fetch(site.serve("/paper", Reply(pdf("kites")[:200], "application/pdf")))
    assert fetched.capture.ok
    assert "the recipe page can't read it" in fetched.fault


def test_a_fresh_copy_costs_no_request(site, fetch):
    first = fetch(site.serve("/story", article()))
    site.log.clear()
    again = fetch(site.url + "/story#end")
    assert (again.capture, again.documents, again.is_reused, site.log) == (first.capture, first.documents, True, [])


@pytest.mark.parametrize(
    ("validator", "condition", "value"),
    [("ETag", "If-None-Match", '"1"'), ("Last_Modified", "If-Modified-Since", DATE)],
)
def test_a_stale_copy_is_revalidated(site, fetch, store, folder, validator, condition, value):
    page = article(**{validator: value})
    url = site.serve("/story", lambda asked: Reply(status=304) if asked.headers[condition] == value else page)
    first, second, third = fetch(url), fetch(url, seconds=0), fetch(url, seconds=0)
    assert [made.capture.outcome for made in (first, second, third)] == ["fetched", "unchanged", "unchanged"]
    assert store.quote(STORY)[0].captures == (third.capture.id, second.capture.id, first.capture.id)
    assert fetch(url).capture == third.capture
    assert len(list(folder.glob("blobs/*/*/*"))) == 1


def test_a_304_from_another_page_is_not_taken_for_ours(site, fetch):
    site.serve("/old", article(Last_Modified=DATE))
    site.serve("/new", lambda asked: Reply(status=304) if asked.headers["If-Modified-Since"] else article("Gulls."))
    fetch(site.serve("/latest", Reply(status=302, headers={"Location": "/old"})))
    moved = fetch(site.serve("/latest", Reply(status=302, headers={"Location": "/new"})), seconds=0)
    assert moved.documents[0].text.startswith("Gulls.")


def test_a_lost_body_is_fetched_again(site, fetch, folder, store):
    fetch(site.serve("/story", article(ETag='"1"')))
    shutil.rmtree(folder / "blobs")
    assert STORY.encode() in store.body(fetch(site.url + "/story").capture)
    assert site.log[-1].headers["If-None-Match"] is None


def test_robots_txt_binds_pages_and_not_apis(site, fetch, store):
    site.serve("/robots.txt", Reply("User-agent: *\nDisallow: /private", "text/plain"))
    url = site.serve("/private", article())
    declined = fetch(url)
    assert (declined.capture.outcome, declined.capture.reason, site.targets) == ("declined", "robots", ["/robots.txt"])
    assert fetch(url, mode="api").documents
    assert fetch(url).capture.outcome == "declined"
    assert len(list(store.archive.captures())) == 3


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply("Gone", status=404), "not_found"),
        (Reply(status=302, headers={"Location": "/it"}), "over_limit"),
        (Reply("<title>Just a moment...</title><script>solve()</script>"), "challenge"),
    ],
)
def test_a_failure_is_recorded_and_never_reused(site, fetch, reply, reason):
    failed = fetch(site.serve("/it", reply))
    assert (failed.capture.outcome, failed.capture.reason, failed.documents) == ("failed", reason, ())
    assert fetch(site.serve("/it", article())).documents


def test_a_private_address_can_be_barred(site, fetch):
    assert fetch(site.serve("/story", article()), allow_private=False).capture.reason == "private"
    assert site.connections == 0


def test_no_secret_is_stored(site, fetch, stored_bytes):
    site.serve("http://kites.test/story", article(Set_Cookie="id=SECRET", X_Token="SECRET"))
    proxy = site.url.replace("//", "//me:SECRET@")
    assert fetch("http://me:SECRET@kites.test/story", proxy=proxy).documents
    assert site.log[-1].headers["Authorization"] == site.log[-1].headers["Proxy-Authorization"] == "Basic bWU6U0VDUkVU"
    assert fetch("http://me:SECRET@kites.test/gone", proxy=proxy).fault
    assert not re.search(b"SECRET|bWU6U0VDUkVU", stored_bytes())


def test_another_recipe_reads_a_fresh_copy_with_no_request(site, fetch, folder):
    store = Store(folder, {"size": lambda body, capture: [Document("size", "number", "", str(len(body)))]})
    page = fetch(site.serve("/story", article()))
    site.log.clear()
    sized = fetch(site.url + "/story", recipe="size", into=store)
    assert ([document.id for document in sized.documents], sized.capture.time) == (["size"], page.capture.time)
    assert fetch(site.url + "/story", recipe="size", into=store).capture == sized.capture
    assert fetch(site.url + "/story").capture == page.capture
    assert site.log == []


def test_an_unknown_recipe_is_refused_before_any_request(site, fetch):
    with pytest.raises(UsageError, match='"papers" is not registered'):
        fetch(site.url, recipe="papers")
    assert site.log == []


def test_fetches_at_once_share_one_robots_txt(site, store):
    async def run():
        async with Client(store) as client:
            return await asyncio.gather(*(client.fetch(site.serve(f"/{number}", article())) for number in range(6)))

    assert all(fetched.documents for fetched in asyncio.run(run()))
    assert site.targets.count("/robots.txt") == 1


def test_the_papers_example_in_the_docs(site, tmp_path, monkeypatch, capsys):
    paper = '{"doi": "10.1/kite", "title": "Polite crawling", "abstract": "A crawler should wait.", "year": 2026}'
    site.serve("/search", Reply(f'{{"results": [{paper}]}}', "application/json"))
    docs = (Path(__file__).parents[2] / "docs/store.md").read_text(encoding="utf-8")
    example = re.search(r"```python\n(.*?)```", docs, re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    exec(example.replace("https://api.example.org", site.url), {"__name__": "__main__"})
    assert re.fullmatch(r"doi:10\.1/kite Polite crawling fetch\.[0-9a-f]{12}\n", capsys.readouterr().out)
