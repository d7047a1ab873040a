"""`files = "PATH"` gives the video at that path with its copies, and passes over the rest of the data."""

import json

from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import run
from xxcrawl.read.dataclips import MAX_FILES


def videos_at(path, data):
    page = Page("https://example.test/api/7", json.dumps(data).encode(), "application/json")
    return [(clip.facts.title, {copy.url for copy in clip.copies}) for clip in run({"files": path}, page, page)]


def test_a_copy_beside_the_path_belongs_to_the_video():
    data = {"video": {"title": "Kites", "hls": {"url": "/7.m3u8"}, "mp4": {"url": "/7.mp4"}}}
    files = {"https://example.test/7.m3u8", "https://example.test/7.mp4"}
    assert videos_at("video.mp4.url", data) == [("Kites", files)]


def test_files_off_the_path_do_not_use_up_the_limit():
    others = [{"url": f"/other/{n}.mp4"} for n in range(MAX_FILES + 1)]
    data = {"state": {"shelf": others, "current": {"title": "Kites", "url": "/7.mp4"}}}
    assert videos_at("state.current.url", data) == [("Kites", {"https://example.test/7.mp4"})]


def test_of_records_under_generated_keys_only_those_with_the_next_step_are_read():
    others = {f"Teaser:{n}": {"teaser": f"/other/{n}.mp4"} for n in range(MAX_FILES + 1)}
    data = {"state": {**others, "Video:7": {"title": "Kites", "stream": "/7.mp4"}}}
    assert videos_at("state.*.stream", data) == [("Kites", {"https://example.test/7.mp4"})]
