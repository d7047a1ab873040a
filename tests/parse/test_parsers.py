import pytest

from xxcrawl.parse import parsers
from xxcrawl.parse.cuts import Cuts


def test_a_large_sound_page_is_read_to_its_end():
    tree = parsers.parsed_html("<p>风筝 &amp; line</p><script>a && b</script>" * 30_000 + "<video></video>")
    assert tree.find(".//video") is not None and tree.findtext(".//p") == "风筝 & line"


@pytest.mark.parametrize(("limit", "filler"), [("MAX_FAULTS", "</nothing>"), ("MAX_TAGS", "<br>")])
def test_what_stands_past_a_limit_is_not_parsed(monkeypatch, limit, filler):
    monkeypatch.setattr(parsers, limit, 20_000 if limit == "MAX_TAGS" else 150)
    tree = parsers.parsed_html(f"<h1>Kites</h1>{'<!-- -->' * 9000}{filler * 200_000}<video></video>")
    assert tree.findtext(".//h1") == "Kites" and tree.find(".//video") is None


def test_xml_and_json_past_their_limits(monkeypatch):
    monkeypatch.setattr(parsers, "MAX_XML_TAGS", 30_000)
    monkeypatch.setattr(parsers, "MAX_JSON_CONTAINERS", 3)
    assert 0 < len(parsers.parsed_xml(f"<a>{'<b/>' * 90_000}</a>", True, Cuts())) <= 30_000
    assert (parsers.parsed_json("[{}, {}]"), parsers.parsed_json("[{}, {}, {}]")) == ([{}, {}], None)
