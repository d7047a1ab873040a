"""The log and the blobs: their format, and what they survive."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from xxcrawl.store.api import Capture, Store, StoreError

# Stores like this one exist, so every later xxcrawl must read it. Never change these lines.
FORMAT_1_LOG = """\
{"id":"fetch.c216422a3899","format":1,"url":"https://example.test/story","mode":"page",\
"time":"2026-03-01T08:00:00.000000+00:00","outcome":"fetched","recipe":"page","method":"GET","status":200,\
"headers":{"content-type":"text/plain; charset=utf-8","etag":"\\"v1\\""},\
"sha256":"13dfe09b145d413723bca4b01e2f8f3f6d188b4d3586ef5e5bb9e96295f08012"}
{"id":"fetch.96f0f1d7c095","format":1,"url":"https://example.test/private","mode":"page",\
"time":"2026-03-01T08:00:01.000000+00:00","outcome":"declined","method":"GET","reason":"robots",\
"message":"robots.txt bars it"}
{"id":"fetch.623b02ba62e6","format":1,"url":"https://example.test/7.m3u8","mode":"probe",\
"time":"2026-03-01T08:00:02.000000+00:00","outcome":"fetched","run":"0123456789ab","method":"GET",\
"range":"bytes=0-6","limit":7,"final_url":"https://cdn.example.test/7.m3u8","status":206,\
"sha256":"00691126fdad8bc78e8720731ae14addc22e3517d920000fd9979395c86c7bdb","partial":true}
{"id":"fetch.54d28f74e5d0","format":1,"url":"https://example.test/watch/7","mode":"item",\
"time":"2026-03-01T08:00:03.000000+00:00","outcome":"fetched","recipe":"video","run":"0123456789ab",\
"method":"GET","sha256":"2174a842988992b3f54ae92a0dd0513e99b44fa1a0249e63af72a0cb4405de73"}
"""
FORMAT_1_BLOBS = {
    "00691126fdad8bc78e8720731ae14addc22e3517d920000fd9979395c86c7bdb": "#EXTM3U",
    "13dfe09b145d413723bca4b01e2f8f3f6d188b4d3586ef5e5bb9e96295f08012": "风筝 at dawn",
    "2174a842988992b3f54ae92a0dd0513e99b44fa1a0249e63af72a0cb4405de73": (
        '{"site": "https://example.test/", "source_id": "7", "title": "Tide pools"}'
    ),
}

WRITER = """
import pathlib, sys
from xxcrawl.store.archive import Archive
from xxcrawl.store.capture import Capture, StoreError
folder, name, count, most_bytes = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
if most_bytes:
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
archive = Archive(pathlib.Path(folder))
try:
    for n in range(count):
        long_url = f"https://example.test/{name}/{n}/{'x' * 9000}"
        print(archive.add(Capture(long_url, "page"), f"{n} ".encode() * 5000).id, flush=True)
except StoreError as error:
    sys.exit(str(error))
"""


def writer(folder, name, count, most_bytes=0):
    command = [sys.executable, "-c", WRITER, folder, name, str(count), str(most_bytes)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace")


def whole_captures(store):
    return {capture.id for capture in store.archive.captures() if store.body(capture)}


@pytest.fixture
def format_1(folder):
    files = {"store.json": '{"format": 1}\n', "captures/fetch/2026/03.ndjson": FORMAT_1_LOG}
    files |= {f"blobs/{digest[:2]}/{digest[2:4]}/{digest}": body for digest, body in FORMAT_1_BLOBS.items()}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return Store(folder)


def test_format_1_is_read(format_1):
    page, declined, _, video = (json.loads(line)["id"] for line in FORMAT_1_LOG.splitlines())
    report = format_1.reindex()
    assert (report.captures, report.documents, report.damaged_lines, report.faults) == (4, 2, 0, {})
    assert [(hit.document.id, hit.captures) for hit in format_1.quote("风筝")] == [("page:d133e4c2b08f", (page,))]
    assert [(hit.document.id, hit.captures) for hit in format_1.search("tide")] == [("video:example.test:7", (video,))]
    assert format_1.capture(declined).capture.reason == "robots"


def test_format_1_is_written(format_1, tmp_path):
    copy = Store(tmp_path / "copy").archive
    for capture in format_1.archive.captures():
        copy.add(capture, format_1.body(capture) or None)
    assert b"".join(log.read_bytes() for log in copy.logs()).decode() == FORMAT_1_LOG
    assert {blob.name: blob.read_bytes().decode() for blob in copy.folder.glob("blobs/*/*/*")} == FORMAT_1_BLOBS


def test_a_newer_store_is_refused(format_1, folder):
    (folder / "store.json").write_text('{"format": 2}')
    with pytest.raises(StoreError, match=r"has format 2.*upgrade xxcrawl"):
        Store(folder)


def test_a_newer_line_is_refused(format_1):
    with format_1.archive.logs()[0].open("a") as log:
        log.write('{"format": 2}\n')
    with pytest.raises(StoreError, match="has format 2"):
        format_1.search("tide")


def test_an_edited_line_is_no_citation(format_1):
    format_1.archive.logs()[0].write_bytes(FORMAT_1_LOG.replace("/story", "/other").encode())
    assert format_1.reindex().damaged_lines == 1
    assert not format_1.quote("风筝")


def test_a_torn_line_costs_only_itself(store, add):
    before = add("kites")
    with store.archive.logs()[-1].open("a") as log:
        log.write('{"id":"fetch.01')
    assert store.search("kites")[0].captures == (before,)
    after = add("kites")
    assert store.search("kites")[0].captures == (after, before)
    assert store.reindex().damaged_lines == 1


def test_a_damaged_blob_is_named_and_mended_by_the_next_copy(store, add, folder):
    first = add("kites")
    next(folder.glob("blobs/*/*/*")).write_text("kittens")
    assert "damaged" in store.reindex().faults[first]
    add("kites")
    assert not store.reindex().faults


def test_several_writers_lose_nothing(store, folder):
    writers = [writer(folder, str(name), 30) for name in range(4)]
    with ThreadPoolExecutor(4) as pool:
        ids = set(
            pool.map(lambda n: store.archive.add(Capture(f"https://example.test/{n}", "page"), b"1").id, range(30))
        )
    ids |= {line for process in writers for line in process.communicate()[0].split()}
    assert len(ids) == 150
    assert whole_captures(store) == ids
    assert store.reindex().damaged_lines == 0


def test_a_kill_in_the_middle_of_writing_loses_nothing_that_was_reported(store, folder):
    reported = set()
    for round_number in range(4):
        writers = [writer(folder, f"{round_number}-{name}", 10**6) for name in range(2)]
        for process in writers:
            reported |= {process.stdout.readline().strip() for _ in range(3 + round_number)}
        for process in writers:
            process.kill()
        for process in writers:
            with process:
                reported |= set(process.stdout.read().split())
    reported.add(store.archive.add(Capture("https://example.test/after", "page"), b"1").id)
    assert reported <= whole_captures(store)


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
@pytest.mark.parametrize(("most_bytes", "stored"), [(5_000, 0), (40_000, 4)], ids=["in a blob", "in the log"])
def test_a_full_disk_is_told_and_loses_nothing_that_was_reported(store, folder, most_bytes, stored):
    output, message = writer(folder, "full", 100, most_bytes).communicate()
    assert message.startswith("can't write the store")
    assert len(output.split()) == stored
    after = store.archive.add(Capture("https://example.test/after", "page"), b"1")
    assert whole_captures(store) == {*output.split(), after.id}
    assert not list(folder.glob("tmp/*"))
