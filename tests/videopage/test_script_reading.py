import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xxcrawl.parse.decoding import base64_decode, js_unescape, percent_decode
from xxcrawl.parse.jsreader import ScriptReader
from xxcrawl.parse.page import Page, join

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
values = st.recursive(
    st.booleans() | st.integers(-(10**9), 10**9) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=8), inner, max_size=4),
    max_leaves=12,
)
PIECES = (*"{}[]()'\"`\\/*+=:,;?\n ", "a", "file", "player", "atob(", "/a.mp4", "${", "1", "http://[", "%2F", "<video ")
code = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@pytest.mark.parametrize(
    ("source", "value"),
    [
        (
            "var cfg = {a: 1, 'b': [!0, 'x',], /* c */ f: function () { return 2 }}",
            {"a": 1, "b": [True, "x"], "f": None},
        ),
        ("window.cfg = 'a' + \"b\"", "ab"),
        ("app.cfg = 5; if (cfg == 6) go()", 5),
        ("start({deep: {cfg: 'x'}})", "x"),
        ("eval(function(p,a,c,k,e,d){}('0=\"1\"',2,2,'cfg|x'.split('|'),0,{}))", "x"),
        ("var mycfg = 1", None),
    ],
)
def test_script_variable(source, value):
    assert Page("https://example.test/", f"<script>{source}</script>".encode()).scripts.variable("cfg") == value


@pytest.mark.parametrize(
    ("scripts", "url"),
    [
        (["var host = '/old'", "other = 1", "window.host = '/new'"], "/new/a.mp4"),
        (["root = '/a'", "host = root + '/b'", "root = '/c'"], "/a/b/a.mp4"),
        (["host = '/a'", "say('host = 1')"], "/a/a.mp4"),
        (["host = '/'", *["host += 'x'"] * 200], f"/{'x' * 200}/a.mp4"),
        (["eval(function(p,a,c,k,e,d){}('0=\"1\"',2,2,'host|/x'.split('|'),0,{}))"], "/x/a.mp4"),
    ],
)
def test_a_script_builds_on_the_latest_values_before_it(scripts, url):
    sources = [*scripts, "url = host + '/a.mp4'", "host = '/later'"]
    page = Page.of_markup("https://example.test/", "".join(f"<script>{source}</script>" for source in sources))
    assert page.scripts.data_of(page.scripts.elements[-1]) == {"host": "/later"}
    assert page.scripts.data_of(page.scripts.elements[-2]) == {"url": url}


def test_decoders():
    assert percent_decode("%u98CE%E7%AD%9D+%ud83d%ude00%") == "风筝+😀%"
    assert js_unescape(r"\/\x41\u0042\u{43}\n\'") == "/ABC\n'"
    assert base64_decode("Pz8_") == base64_decode("Pz8/") == "???"
    with pytest.raises(ValueError, match=r"(?i)base64"):
        base64_decode("not base64!")


@quick
@given(values)
def test_json_reads_as_itself(value):
    reader = ScriptReader()
    reader.read(f"x = {json.dumps(value, indent=1)};")
    assert reader.variables.get("x") == value


@quick
@given(st.text())
def test_percent_coding_is_undone(text):
    assert percent_decode(quote(text)) == text


@settings(quick, max_examples=200)
@given(code)
def test_any_code_can_be_read(read, source):
    reading = read(f"<script>play;{source}</script><p onclick='{source}' data-x='{source}'>")
    assert all(media.url.startswith("http") for media in reading.video.media)


@quick
@given(st.text() | code)
def test_a_joined_link_is_http_or_nothing_and_joins_to_itself(link):
    url = join("https://example.test/a/b", link)
    assert url == "" or url.lower().startswith(("http://", "https://"))
    assert join("https://other.test/", url) == url.strip()


@quick
@given(
    st.sampled_from(["a.mp4", "/a.mp4", "//cdn.test/a.mp4", "http://cdn.test/a.mp4"]),
    st.text("a%2Bb&=+/[]~.", min_size=1),
)
def test_joining_keeps_the_query(link, query):
    assert join("https://example.test/w/1?x=1", f"{link}?{query}").endswith(f"/a.mp4?{query}")


HOSTILE = {
    "deep JSON-LD": '<script type="application/ld+json">"VideoObject"' + "[" * 200_000 + "</script>",
    "deep markup": "<div>" * 50_000,
    "deep script": "<script>'.mp4';" + '{"a":' * 50_000 + "</script>",
    "doubling string": "<script>a='.mp4';" + "a=a+a;" * 100 + "</script>",
    "multiplying list": "<script>a=['.mp4'];" + "a=[a,a,a];" * 40 + "</script>",
    "repeated string": f"<script>'a.mp4/';a=['{'A' * 100_000}'];" + "a=[a,a,a];" * 40 + "</script>",
    "endless attributes": "<p " + " ".join(f"a{n}=1" for n in range(200_000)) + ">",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_input_costs_only_itself(files, name):
    assert files('<video src="/a.mp4"></video>' + HOSTILE[name]) == ["/a.mp4"]
