"""A limit that cuts a page is a warning that names both."""

import pytest

from xxcrawl.parse import jsreader, parsers, xmldoc
from xxcrawl.parse.page import Page
from xxcrawl.propose import anchors, holders
from xxcrawl.propose.offline import videos_on
from xxcrawl.read import dataclips

URL = "https://example.test/watch/48193"
PLAYER = '<video controls src="/a.mp4"></video>'
FILES = "<script>a = ['/1.mp4', '/2.mp4', '/3.mp4', '/4.mp4']</script>"
CASES = [
    (None, "", 256, PLAYER + "<div>" * 300, "levels of nested tags"),
    (None, "", 10_000_000, PLAYER + "<p>" + "a" * 10_500_000, "bytes in one text or value"),
    (None, "", 2000, PLAYER + "<p " + " ".join(f"a{n}=1" for n in range(12_000)) + ">", "attributes in one tag"),
    (None, "", 120, PLAYER + "<script>a = " + "[" * 200 + "</script>", "levels of nested JavaScript"),
    (parsers, "MAX_TAGS", 20_000, PLAYER + "<br>" * 40_000, "tags"),
    (parsers, "MAX_JSON_CONTAINERS", 2, "[{}, {}, {}]", "objects and lists in JSON"),
    (xmldoc, "_MAX_BROKEN_LENGTH", 9, "<rss><a>&</a></rss>", "characters of XML that is not well-formed"),
    (jsreader, "MAX_LENGTH", 9, FILES, "characters in one script"),
    (jsreader, "MAX_TOKENS", 5, FILES, "tokens of JavaScript"),
    (dataclips, "MAX_FILES", 2, FILES, "files in one piece of data"),
    (anchors, "MAX_LINKS", 2, '<a href="/w/1">a</a>' * 3, "links"),
    (holders, "MAX_HOLDERS", 2, PLAYER * 3, "players and files"),
]


@pytest.mark.parametrize(("module", "name", "most", "text", "what"), CASES, ids=[case[-1] for case in CASES])
def test_a_limit_is_named_once(monkeypatch, caplog, module, name, most, text, what):
    if module:
        monkeypatch.setattr(module, name, most)
    page = Page.of_markup(URL, text)
    videos_on(page)
    videos_on(page.unparsed())
    assert page.cuts.limits == [f"{most:,} {what}"]
    assert caplog.messages == [f"{URL} passes the limit of {most:,} {what}, so a part of it was not read"]


def test_a_sloppy_page_within_the_limits_warns_of_nothing(caplog):
    assert videos_on(Page.of_markup(URL, PLAYER + FILES + "<div><b></i>&what" * 100))
    assert caplog.messages == []
