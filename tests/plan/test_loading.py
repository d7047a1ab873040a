import re

import pytest

from tests.support.crawling import crawl
from tests.support.site import html
from xxcrawl.errors import Reason, UsageError
from xxcrawl.parse.page import Page
from xxcrawl.plan.load import load_profile, profile_for_job
from xxcrawl.plan.profile import compile_profile

URL = 'url = "https://example.test/videos"\n'


@pytest.fixture
def load(tmp_path):
    def load_written(content):
        (tmp_path / "kites.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_profile(tmp_path / "kites.toml")

    return load_written


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (URL + 'listing.row = "a"', 'listing.row: unknown key "row". Did you mean "rows"?'),
        (URL + "timeout = true", "timeout: must be a number, not true or false"),
        (URL + "concurrency = 9", "concurrency: must be at most 4"),
        (URL + 'video.title = "h1["', 'video.title.css: "h1[" is not a valid CSS selector'),
        (URL + 'video.title = "//h1["', 'video.title.xpath: "//h1[" is not a valid XPath'),
        (URL + 'video.title = "$.a..["', "is not a valid JSON path"),
        (URL + 'media.include = "("', 'media.include: "(" is not a valid regex'),
        (
            URL + 'video.media = {css = "a", then = "base46"}',
            'video.media.then: unknown transform "base46". Did you mean "base64"?',
        ),
        (URL + 'video.media = {css = "a", regex = "b"}', "video.media: needs exactly one of"),
        (URL + 'video.media = {hook = "absent"}', 'unknown hook "absent"'),
        (URL + '[[hops]]\nurl = "/{titel}"', 'hops[1]: unknown field "titel". Did you mean "title"?'),
        (URL + 'listing.cursor = "$.after"', "listing.cursor: goes together with"),
        (URL + 'filter.since = "1/2/2024"', 'filter.since: "1/2/2024" is not a date'),
        (URL + 'headers.pages.X = "a\\nb"', "headers.pages.X: must be one line"),
        (URL + 'hooks.code = "def ("', "hooks: SyntaxError"),
        (URL + "offline = true", 'offline: needs a "store"'),
        (URL + 'feeds = [{id = "a b", url = "/"}]', "feeds[1].id: must be unique"),
        ('name = "Kites"', "url: is missing"),
        ("url = ", "not valid TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 300_000, "larger than the limit"),
        ('name = "风筝"'.encode("gbk"), "not UTF-8"),
    ],
    ids=lambda value: str(value).removeprefix(URL)[:30],
)
def test_a_bad_profile_is_refused_with_the_file_the_key_and_the_cause(load, toml, message):
    with pytest.raises(UsageError, match=rf"kites\.toml.*{re.escape(message)}"):
        load(toml)


def test_a_profile_saved_on_windows_reads_like_a_clean_one(load):
    clean = f"{URL}name = '风筝'\n[hooks]\ncode = '''\ndef same(value, fields):\n    return value\n'''\n"
    assert load("\ufeff\r\n" + clean.replace("\n", "\r\n")).source == load(clean).source


def test_a_hooks_file_goes_into_the_profile(load, tmp_path):
    (tmp_path / "mine.py").write_text("def resolve(video, fetch):\n    return video['id']\n")
    source = load(URL + 'hooks.file = "mine.py"').source
    assert compile_profile(source).resolve_hook({"id": "7"}, None) == "7"


def test_a_jobs_config_overrides_the_profile_and_moves_its_feeds():
    feeds = [{"id": "a", "url": "https://old.test/a"}, {"id": "b", "url": "https://old.test.elsewhere/b"}]
    profile = profile_for_job(
        {"feeds": feeds, "filter": {"min_duration": 5}}, {"url": "new.test", "filter": {"max_duration": 9}}
    )
    assert [feed.url for feed in profile.feeds] == ["https://new.test/a", "https://old.test.elsewhere/b"]
    assert (profile.filter.min_duration, profile.filter.max_duration) == (5, 9)


def test_a_job_cannot_call_what_the_hooks_imported():
    source = {"url": "example.test", "hooks": {"code": "from os import getenv"}}
    with pytest.raises(UsageError, match="may not name code"):
        profile_for_job(source, {"video": {"title": [{"css": "h1", "then": {"hook": "getenv"}}]}})


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ({"query": "v"}, "7"),
        ({"css": "a", "attr": "href", "then": [{"query": "to"}, "url"]}, "https://example.test/b c"),
        ({"regex": 'coded = "(.*?)"', "then": ["js", "percent", "html"]}, "风 & <b>筝</b>"),
        ({"regex": 'coded = "(.*?)"', "then": ["js", "percent", "html", {"css": "b"}]}, "筝"),
        (
            {"css": "i", "then": [{"json": "n"}, {"template": "{base}/{value}"}, {"replace": ["5", "6"]}]},
            "https://example.test/6",
        ),
        ([{"css": "a", "then": {"json": "n"}}, {"css": "a", "then": "quote"}], "a%2Fb"),
    ],
)
def test_steps(expression, value):
    body = '<a href="/go?to=b+c">a/b</a><i>{"n": 5}</i><script>coded = "%u98CE \\x26amp; <b>%E7%AD%9D<\\/b>"</script>'
    page = Page("https://example.test/watch?v=7", body.encode())
    fields = compile_profile({"video": {"fields": {"found": expression}}}).plan.video.fields
    assert fields.read(page, page, {"base": "https://example.test"}).texts == {"found": value}


def test_one_field_of_the_rows_can_be_corrected_without_naming_them(site):
    site.list(1, [], cards="".join(site.card(n).replace("</li>", f"<em>Real {n}</em></li>") for n in site.ids))
    items = crawl(site.url, listing={"title": "em"}).items
    assert {n: item["title"] for n, item in items.items()} == {n: f"Real {n}" for n in site.ids}


def test_one_field_of_json_rows_can_be_corrected_without_naming_them(site):
    rows = [{"id": n, "title": "Untitled", "real": f"Real {n}", "file": f"{site.cdn.origin}/{n}.mp4"} for n in site.ids]
    site.web.routes["/videos"] = {"results": rows}
    assert crawl(site.url, listing={"title": "$.real"}).items["2"]["title"] == "Real 2"


def test_rows_of_xml_and_paging_by_offset(site):
    for offset, ids in ("", "12"), ("?from=2", "3"), ("?from=3", ""):
        clips = "".join(f'<clip key="{n}"><link>{site.cdn.origin}/{n}.mp4</link></clip>' for n in ids)
        site.web.routes[f"/videos{offset}"] = f'<?xml version="1.0"?><all xmlns="urn:a">{clips}</all>'.encode()
    rules = {"rows": "//clip", "id": "@key", "media": "link", "page_url": "?from={offset}"}
    assert crawl(site.url, listing=rules).ids == site.ids


def test_a_next_link_can_be_named(new_site):
    site = new_site(4, per_page=2)
    site.web.routes["/videos"] = html("All", f'<ul>{site.card(1)}{site.card(2)}</ul><b data-more="?page=2"></b>')
    assert crawl(site.url, listing={"next": "b::attr(data-more)"}).ids == site.ids


def test_include_takes_a_file_that_the_ranking_passed_over(site):
    site.play(
        1,
        f'<video controls src="/a.mp4"></video><div class="advert"><video src="{site.cdn.origin}/1.mp4"></video></div>',
    )
    assert crawl(site.url, media={"include": r"/\d\.mp4"}).ids == site.ids


def test_rows_or_media_that_match_nothing_are_named(site):
    assert 'listing.rows: "div.card" matched nothing on' in str(crawl(site.url, listing={"rows": "div.card"}).failure)
    assert 'video.media: "a.get" matched nothing on' in str(crawl(site.url, video={"media": "a.get"}).failure)


def test_a_hook_that_raises_costs_that_video(site):
    outcome = crawl(site.url, hooks={"code": "def resolve(video, fetch):\n    1 / (int(video['id']) - 2)"})
    assert (outcome.ids, outcome.skipped) == (["1", "3"], {Reason.PROFILE: 1})


def test_a_cookie_and_a_user_agent_pasted_among_the_page_headers_reach_pages_and_items(site):
    item = crawl(site.url, headers={"pages": {"cookie": "a=1; b=x=y", "user-agent": "Kite/1"}}).items["1"]
    for headers in item["headers"], site.web.log[-1].headers:
        assert (headers["Cookie"], headers["User-Agent"]) == ("a=1; b=x=y", "Kite/1")


def test_a_pager_that_matches_nothing_on_the_first_page_says_so(site, caplog):
    assert crawl(site.url, listing={"next": "a.more::attr(href)"}).ids == site.ids
    assert "listing.next" in caplog.text


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ('```toml\nurl = "https://example.test/"\n```\n', "line 1 is the fence of a Markdown code block"),
        ('name = "a\xa0b"\nurl\xa0= "https://example.test/"\n', r"line 2 has an unusual space \(U\+00A0\)"),
        ('url = "https://example.test/"\u200b\n', r"line 1 has an unusual space \(U\+200B\)"),
    ],
)
def test_what_pasting_added_is_named(tmp_path, text, refusal):
    (tmp_path / "kites.toml").write_text(text, "utf-8")
    with pytest.raises(UsageError, match=refusal):
        load_profile(tmp_path / "kites.toml")
