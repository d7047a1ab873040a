import json

import pytest

from tests.admin.standin import as_json
from tests.support.web import Reply
from xxcrawl.desk.admin.api import LogLine
from xxcrawl.desk.admin.runs import last_run_in_log, run_of_task
from xxcrawl.errors import Reason

URL = "https://example.test/videos"
old_host, new_host = (pytest.mark.parametrize("host", [version], indirect=True) for version in ("v2", "v3"))
START, DONE = "start crawl target_new=10", "crawl done target=10 total=3 new=1 skipped=1 failed=1 seen_snapshot=0"
MIXED = [
    START,
    "> warning: skipped 4 (login wall): https://example.test/4?key=secret wants a login",
    "> warning: the site has moved",
    r'source_id=1 ok title="风筝 \"1\"" size=9',
    'source_id=2 duplicate_of=a title="Two" size=9',
    'item failed source_id="3" title="A: b": download: HTTP 403',
    DONE,
]
TASK = {
    "state": "partial",
    "acceptedAt": "2026-08-09T01:00:03+08:00",
    "newVideos": 1,
    "duplicates": 1,
    "importedVideoIds": ["scriptcrawler-mine-v3~1"],
    "issues": [
        {"stage": "resolve", "discoveryKey": "4", "message": "https://example.test/4?key=secret no [login wall]"},
        {"stage": "import", "discoveryKey": "3", "message": "download: HTTP 403"},
        {"stage": "generation", "message": "the site has moved"},
    ],
}


def logged(texts, crawler_id="mine"):
    """A text after `> ` is the script's own."""
    tags = {False: "scriptcrawler", True: "scriptcrawler:script"}
    return [f"[{tags[text.startswith('> ')]}] drive={crawler_id} {text.removeprefix('> ')}" for text in texts]


def last_run(ask):
    code, said = ask("status", "--json")
    assert code == 0
    return json.loads(said)["crawlers"][0]["last_run"]


def test_status_tells_the_last_run_alike_on_both_generations(ask, host):
    host.add("mine", lastCrawlResult=TASK, proxy="http://me:secret@proxy.test:1", paused=True)
    host.videos = [{"id": "scriptcrawler-mine-v3~1", "title": '风筝 "1"'}]
    host.lines = logged([START, "crawl failed: earlier", *MIXED]) + logged([START, "crawl failed: other"], "mine-2")
    run = last_run(ask)
    assert (run["state"], run["imported"], run["duplicates"], run["titles"]) == ("partial", 1, 1, ['风筝 "1"'])
    assert [(each["source_id"], each["reason"]) for each in run["skipped"]] == [
        ("4", "login wall"),
        ("3", "the host's import failed"),
    ]
    assert (run["warnings"], run["failure"]) == (["the site has moved"], None)
    said = ask("status")[1]
    assert all(words in said for words in ("2026-08-09 01:00", "paused", "[cookies]", "HTTP 403", '+ 风筝 "1"'))


@old_host
@pytest.mark.parametrize(
    ("texts", "state", "failure"),
    [
        ([START, "> Traceback", "> KeyError: 'a'", "crawl failed: exit status 1"], "failed", "KeyError: 'a'"),
        ([START, "> reading", "crawl failed: idle timeout"], "failed", "idle timeout"),
        (["attach failed: no script"], "failed", "no script"),
        ([START, MIXED[5], DONE.replace(" new=1", " new=0")], "failed", None),
        ([START, "> crawl done new=5 ", "crawl failed: context canceled"], "canceled", None),
        ([START, MIXED[3]], "unknown", None),
        ([], "unknown", None),
    ],
)
def test_how_a_run_ended_is_read_from_the_log(ask, host, texts, state, failure):
    host.add("mine", lastCrawlAt=1786208403)
    host.lines = logged(texts)
    run = last_run(ask)
    assert (run["state"], run["failure"] and run["failure"]["message"]) == (state, failure)


def test_a_crawler_that_never_ran_has_no_last_run(ask, host):
    host.add("mine")
    assert last_run(ask) is None


def test_the_reasons_of_a_real_bundle_are_understood(on_host, site):
    site.cdn.routes["/2.mp4"] = Reply(status=404)
    lines = on_host(site.url).stderr.splitlines()
    site.web.routes["/robots.txt"] = "User-agent: *\nDisallow: /"
    lines = [
        START,
        *(f"> {line}" for line in [*lines, *on_host(site.url).stderr.splitlines()]),
        "crawl failed: exit status 1",
    ]
    run = last_run_in_log("mine", [LogLine("", line) for line in logged(lines)])
    assert [(problem.source_id, problem.reason) for problem in run.skipped] == [("2", Reason.BAD_MEDIA)]
    assert run.failure.reason is Reason.ROBOTS
    message = on_host(site.url, "v3").events[0]["message"]
    assert run_of_task({"state": "failed", "message": message}, {}).failure.reason is Reason.ROBOTS


@old_host
@pytest.mark.parametrize(
    ("texts", "code", "words"),
    [
        (MIXED, 0, '+ 风筝 "1"'),
        ([START, "> failed: 403 [blocked]", "crawl failed: exit status 1"], 1, "give --proxy"),
        ([], 1, "does not say how"),
    ],
)
def test_run_follows_this_run_and_not_an_earlier_one(ask, host, texts, code, words):
    host.add("mine")
    host.lines, host.coming = logged([START, DONE]), logged(texts)
    exit_code, said = ask("upload", URL, "--replace", "mine", "--run")
    assert exit_code == code and words in said and not host.coming


@new_host
@pytest.mark.parametrize(("ending", "code"), [(TASK, 0), ({"state": "failed", "message": "no [blocked]"}, 1)])
def test_run_follows_a_task_to_its_end(ask, host, ending, code):
    host.coming = [{"state": "queued"}, {"state": "running", "newVideos": 1}, ending]
    exit_code, said = ask("upload", URL, "--run")
    assert exit_code == code and "Remedy" in said and not host.coming


@pytest.mark.parametrize(
    "reply", [as_json({"accepted": False, "message": "正忙"}, 202), as_json({"error": "正忙"}, 409)]
)
def test_a_busy_host_is_no_success(ask, host, reply):
    host.add("mine")
    host.routes["/admin/api/crawlers/mine/run"] = reply
    code, said = ask("upload", URL, "--replace", "mine", "--run")
    assert code == 1 and "正忙" in said
