import pytest

from xxcrawl.desk.host import Dialogue, Failure, Job, Limits, read_script
from xxcrawl.desk.host.model import HOST_USER_AGENT

PATIENT = Limits(exit_after_stop=10)


@pytest.fixture
def run_v3(run):
    return lambda body="", **job: run("v3", body, **{"limits": PATIENT, **job})


def test_a_dialogue_step_by_step(write_script, tmp_path):
    body = "def resolve(): answer('heartbeat'); item(detail_url='http://127.0.0.1/a', description=job['feed_id'])"
    with Dialogue(read_script(write_script("v3", body)), tmp_path, Job(limits=PATIENT)) as dialogue:
        page = dialogue.discover(limit=2)
        item = dialogue.resolve(page.candidates[1])
        dialogue.stop()
    assert (page.keys, page.next_cursor) == (["a", "b"], "2")
    assert (item.source_id, item.media.headers) == ("b", {"User-Agent": HOST_USER_AGENT})
    assert dialogue.run.events[-2]["description"] == "default"
    assert dialogue.run.exit_code == 0


def test_an_error_is_an_answer(write_script, tmp_path):
    script = read_script(write_script("v3", "def discover(): error(scope='source', retry_after_seconds=9)"))
    with Dialogue(script, tmp_path, Job()) as dialogue:
        assert dialogue.discover() == Failure("source", "not_found", "gone", False, 9)


def test_the_host_pages_skips_seen_ids_and_keeps_the_budget(run_v3):
    result = run_v3("KEYS = list('abcde')", budget=2, seen=["b"], page_size=2, repeat_cursors=True)
    assert result.ok
    assert [item.source_id for item in result.items] == ["a", "c"]
    assert [event["type"] for event in result.events].count("item") == 2


def test_three_retries_in_a_whole_task(run_v3):
    result = run_v3("def resolve(): error(retryable=True)")
    assert (result.ok, result.items) == (True, [])
    assert [event["type"] for event in result.events].count("error") == 3 + 3


@pytest.mark.parametrize(
    "fields",
    [
        "scope='source'",
        "code='auth_required', retryable=True",
        "scope='source', retryable=True, retry_after_seconds=86400",
    ],
)
def test_errors_that_end_the_task(run_v3, fields):
    result = run_v3(f"def resolve(): error({fields})")
    assert [event["type"] for event in result.events] == ["page", "error", "stopped"]
    assert "gave up" in result.failure
    assert not result.breaches


@pytest.mark.parametrize(
    ("body", "clause", "words"),
    [
        ("print()", "answers", "blank line"),
        ("""print('{"a": 1, "a": 2}')""", "answers", "“a” twice"),
        ("sys.exit(3)", "answers", "exit code 3"),
        ("def discover(): page(['a']); page(['a'])", "answers", "exactly one final answer"),
        ("def discover(): answer('progress')", "answers", "“progress”"),
        ("def discover(): answer('heartbeat', checked=1)", "answers", "unknown field “checked”"),
        ("def discover(): print('x' * 2**21)", "limits", "1 MiB"),
        ("def discover(): page(list(map(str, range(25))))", "candidates", "limit was 24"),
        ("def discover(): page(['a'], title='A')", "candidates", "unknown field “title”"),
        ("def discover(): page(['a'], source_id=None)", "candidates", "null for source_id"),
        ("def discover(): page([' a'])", "candidates", "outer spaces"),
        ("def discover(): page(['风' * 171])", "candidates", "513 bytes"),
        ("def discover(): page(['a'], locator={'a': 'x' * 16384})", "candidates", "16 KiB"),
        ("def discover(): page([], '')", "paging", "empty"),
        ("def discover(): page([], 'again')", "paging", "came twice"),
        ("def discover(): page(['a'], command['request_id'])", "paging", "same candidates"),
        ("def discover(): error()", "errors", "“item”, not source"),
        ("def resolve(): error(code='oops')", "errors", "“oops”"),
        ("def resolve(): error(retryable='no')", "errors", "true or false"),
        ("def resolve(): item(source_id='z')", "items", "changed the source_id"),
        ("def resolve(): item(title='')", "items", "title is empty"),
        ("def resolve(): item(tags=['x' * 257])", "items", "257 bytes"),
        ("def resolve(): item(duration_seconds=604801)", "items", "604,800"),
        ("def resolve(): item(media={'type': 'file', 'url': 'a'})", "media", "“file”"),
        ("def resolve(): item(media={'type': 'url', 'url': 'a.mp4'})", "media", "full http(s)"),
        ("def resolve(): item(thumbnail={'type': 'url', 'url': 'http://a:b@127.0.0.1/'})", "media", "password"),
        ("def resolve(): item(media={'type': 'url', 'url': 'http://a/', 'headers': {'A': '\\n'}})", "media", "line"),
        ("def resolve(): item(media={'type': 'url', 'url': 'http://a/', 'headers': {'A B': ''}})", "media", "name"),
        ("def stop(): answer('stopped'); sys.exit(1)", "stop", "not 0"),
        ("def stop(): answer('stopped'); answer('stopped')", "stop", "went on printing"),
    ],
)
def test_breaches(run_v3, body, clause, words):
    [breach] = run_v3(body).breaches
    assert breach.clause == f"v3: {clause}"
    assert words in breach.message


def test_a_cursor_must_give_the_same_page_again(run_v3):
    [breach] = run_v3("def discover(): page([command['request_id']])", repeat_cursors=True).breaches
    assert "asked for again" in breach.message


def test_heartbeats_extend_nothing(run_v3):
    body = "def discover():\n    while True: answer('heartbeat')"
    assert [breach.clause for breach in run_v3(body, limits=Limits(command=0.3)).breaches] == ["v3: deadlines"]


def test_the_script_must_exit_after_stop(run_v3):
    result = run_v3("def stop(): answer('stopped')", limits=Limits(exit_after_stop=0.2))
    assert [breach.clause for breach in result.breaches] == ["v3: stop"]
    assert result.exit_code is None


def test_endless_empty_pages_end_with_the_running_time(run_v3):
    result = run_v3("def discover(): page([], command['request_id'])", limits=Limits(1, exit_after_stop=10))
    assert "stopped after 1 s" in result.warnings[0].message
    assert not result.breaches
