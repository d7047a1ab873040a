import json

import pytest

from xxcrawl.errors import UsageError
from xxcrawl.files import read_seen_ids
from xxcrawl.protocol.job import PROTOCOLS, read_job, seconds_until

JOB = {"protocol": "crawler.v2", "candidate_budget": 5, "config": {"name": "风筝"}}


@pytest.fixture
def read(tmp_path):
    def read_written(content=None, **fields):
        text = json.dumps({**JOB, **fields}, ensure_ascii=False, indent=1)
        (tmp_path / "job.json").write_bytes(content(text) if content else text.encode())
        return read_job(tmp_path / "job.json", PROTOCOLS)

    return read_written


def as_windows_saves(text):
    return ("\ufeff\n" + text.replace("\n", "\n\n") + "\n").replace("\n", "\r\n").encode()


def test_files_read_the_same_however_they_were_saved(read, tmp_path):
    assert read(as_windows_saves) == read()
    (tmp_path / "seen").write_bytes(as_windows_saves("a \nb"))
    assert read_seen_ids(tmp_path / "seen") == {"a", "b"}


@pytest.mark.parametrize(
    ("fields", "budget"),
    [
        ({"candidate_budget": "7"}, 7),
        ({"candidate_budget": 0, "target_new": 4}, 4),
        *(({"candidate_budget": odd}, 10) for odd in ("many", -1, 0.5, [], {"a": 1}, float("inf"), float("nan"))),
    ],
)
def test_the_budget_is_read_defensively(read, fields, budget):
    assert read(**fields).budget == budget


def test_the_earlier_of_the_deadline_and_the_running_time_counts(read):
    assert read(limits={"max_runtime_seconds": 9, "deadline_at": "2999-01-01T00:00:00Z"}).seconds_to_run == 9
    assert 0 < read(limits={"max_runtime_seconds": 9, "deadline_at": "2001-01-01T00:00:00Z"}).seconds_to_run < 1
    assert (read().seconds_to_run, read(protocol="crawler.v1").seconds_to_run) == (10800, 0)


def test_a_deadline_may_have_nine_decimals_or_an_offset():
    later = seconds_until("2030-01-01T08:00:00.500000001+08:00") - seconds_until("2030-01-01T00:00:00Z")
    assert later == pytest.approx(0.5, abs=0.2)


@pytest.mark.parametrize(
    ("content", "fields", "named"),
    [
        (lambda text: b"{", {}, "not valid JSON"),
        (lambda text: b"[]", {}, "JSON object"),
        (lambda text: b"[" * 200_000, {}, "not valid JSON"),
        (lambda text: b" " * (2 << 20), {}, "larger than"),
        (lambda text: text.encode("gbk"), {}, "UTF-8"),
        (None, {"protocol": "crawler.v9"}, "crawler.v9"),
        (None, {"config": []}, "config"),
        (None, {"limits": {"deadline_at": "soon"}}, "deadline_at"),
        (None, {"network": {"proxy_url": "socks4://a.test:1"}}, "proxy"),
    ],
)
def test_a_malformed_job_is_refused_by_name(read, content, fields, named):
    with pytest.raises(UsageError, match=named):
        read(content, **fields)
