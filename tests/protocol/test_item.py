import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.exceptions import DropItem

from tests.support.site import MP4
from xxcrawl.items import VideoItem
from xxcrawl.pipelines import BudgetPipeline, ValidationPipeline
from xxcrawl.protocol.ids import host_id

GOOD = {"source_id": "7", "title": "Kites", "media_url": "https://example.test/a.mp4"}


def validated(output_dir=None, **fields):
    return ValidationPipeline(output_dir).process_item({**GOOD, **fields})


def as_the_host_rewrites(source_id):
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", source_id).strip("._-")[:160]


def test_any_kind_of_item_is_taken():
    assert ValidationPipeline().process_item(VideoItem(**GOOD)) == validated() == GOOD


@pytest.mark.parametrize(
    "fields",
    [
        {"source_id": " "},
        {"source_id": None},
        {"title": "\n"},
        {"media_url": ""},
        {"media_url": "/a.mp4"},
        {"media_url": "file:///a.mp4"},
        {"media_url": "https://me:pw@example.test/a.mp4"},
        {"media_headers": {"Referer": "a\r\nCookie: b"}},
    ],
)
def test_an_invalid_item_is_dropped_with_its_reason(fields):
    with pytest.raises(DropItem, match=next(iter(fields)).replace("media_headers", "header")):
        validated(**fields)


def test_optional_fields_get_the_types_that_the_host_expects():
    item = validated(source_id=7, duration_seconds="61.6", tags=["a", 2, None, "a"], author=5, headers={"X-Try": 1})
    assert item == {**GOOD, "duration_seconds": 62, "tags": ["a", "2"], "author": "5", "headers": {"X-Try": "1"}}
    assert validated(duration_seconds=float("nan"), tags=3, author=[], thumbnail_url="data:,", description={}) == GOOD


def test_text_is_cut_to_the_hosts_limits_between_characters():
    assert validated(title="风" * 2000)["title"] == "风" * 1365


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("out/a.mp4", MP4, None),
        ("out/a.mp4", MP4[:-10], "not complete"),
        ("out/a.mp4.part", MP4, "not complete"),
        ("out/a.mp4", b"", "empty"),
        ("out/../a.mp4", MP4, "outside"),
    ],
    ids=lambda value: len(value) if isinstance(value, bytes) else None,
)
def test_a_local_file_must_be_whole_and_inside_the_output_folder(tmp_path, name, content, fault):
    (tmp_path / "out").mkdir()
    (tmp_path / name).write_bytes(content)
    fields = {"output_dir": tmp_path / "out", "media_url": "", "media_local_file": str(tmp_path / name)}
    if fault:
        with pytest.raises(DropItem, match=fault):
            validated(**fields)
    else:
        assert validated(**fields)["media_local_file"] == str((tmp_path / name).resolve())


def test_the_budget_is_exact_and_no_id_comes_twice():
    budget = BudgetPipeline(2)
    assert budget.process_item({"source_id": "a"})
    with pytest.raises(DropItem, match="already"):
        budget.process_item({"source_id": "a"})
    assert budget.process_item({"source_id": "b"})
    with pytest.raises(DropItem, match="budget"):
        budget.process_item({"source_id": "c"})


def test_hashed_ids_never_change():
    assert host_id("a-1.B_c") == "a-1.B_c"
    assert host_id("风筝") == "h-0bb3d79ae784a560775b9361"


@settings(derandomize=True, deadline=None)
@given(st.sets(st.text(min_size=1) | st.text("a_.-/", min_size=1, max_size=200), min_size=2, max_size=9))
def test_ids_survive_the_host_and_stay_apart(natives):
    ids = {host_id(native) for native in natives}
    assert {as_the_host_rewrites(source_id) for source_id in ids} == ids
    assert len(ids) == len(natives)
