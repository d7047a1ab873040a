import psutil
import pytest

from xxcrawl.desk.host import Limits
from xxcrawl.desk.host.model import HOST_USER_AGENT
from xxcrawl.errors import UsageError


def test_a_sound_v2_script(run):
    result = run(
        "v2",
        """
        print("starting", file=sys.stderr)
        item("a", duration_seconds=3, tags=["sky"], author=None, published_at=1.5)
        emit(type="progress", checked=1, emitted=1)
        item("b")
        done()
        """,
    )
    assert (result.ok, result.warnings, result.exit_code) == (True, [], 0)
    assert [(item.source_id, item.duration_seconds) for item in result.items] == [("a", 3), ("b", None)]
    assert [event["type"] for event in result.events] == ["item", "progress", "item", "done"]
    assert result.stderr.strip() == "starting"


def test_the_job_and_the_environment(run, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "http://127.0.0.1:2")
    body = "emit(type='progress', checked=0, emitted=0, job=job, seen=seen, env=dict(os.environ)); done()"
    proxy = "http://127.0.0.1:1"
    event = run("v2", body, budget=7, seen=["x", "y"], config={"名": 1}, proxy=proxy).events[0]
    job = event["job"]
    assert (job["protocol"], job["candidate_budget"], job["config"]) == ("crawler.v2", 7, {"名": 1})
    assert job["limits"]["idle_timeout_seconds"] == 300
    assert job["network"]["proxy_url"] == event["env"]["HTTPS_PROXY"] == proxy
    assert "ALL_PROXY" not in event["env"]
    assert event["seen"] == ["x", "y"]


def test_only_the_script_itself_is_kept(run, tmp_path):
    (tmp_path / "helper.py").touch()
    assert "No module named 'helper'" in run("v2", "import helper").stderr


def test_headers_are_those_that_the_host_would_send(run):
    body = """
        item(detail_url="http://127.0.0.1/a", thumbnail_url="http://127.0.0.1/a.jpg",
             headers={"X-Both": "1"}, media_headers={"user-agent": "Mine", "referer": "http://127.0.0.1/"})
        done()
    """
    [item] = run("v2", body).items
    assert item.media.headers == {"user-agent": "Mine", "referer": "http://127.0.0.1/"}
    assert item.cover.headers == {"User-Agent": HOST_USER_AGENT, "Referer": "http://127.0.0.1/a", "X-Both": "1"}


@pytest.mark.parametrize(
    ("body", "clause", "words"),
    [
        ("print('page 1'); done()", "§5", "not JSON: “page 1”"),
        ("print(); done()", "§5", "blank line"),
        ("print('[]'); done()", "§5", "a list"),
        ("sys.stdout.buffer.write(b'\\xb7\\n'); done()", "§5", "not UTF-8"),
        ("emit(type='progress', checked=float('nan')); done()", "§5", "NaN"),
        ("emit(type='error'); done()", "§5", "“error”"),
        ("item(duration_seconds=12.0); done()", "§6", "whole number, but is 12.0"),
        ("item(7); done()", "§6", "source_id must be text"),
        ("item(''); done()", "§6", "no source_id"),
        ("item(title=' '); done()", "§6", "no title"),
        ("item(media_url=''); done()", "§6", "neither media_url"),
        ("item(media_url='/a.mp4'); done()", "§6", "full http(s) address"),
        ("item(headers={'A': 1}); done()", "§6", "headers must be"),
        ("item(media_local_file=__file__); done()", "§7", "outside output_dir"),
        ("item(media_local_file=job['output_dir'] + '/a.mp4'); done()", "§7", "missing or empty"),
        ("item('a/b'); done()", "§4", "as “a_b”"),
        ("item('a'); item('a'); done()", "§4", "twice"),
        ("item('old'); done()", "§4", "in the seen file"),
        ("item('a'); item('b'); item('c'); done()", "§4", "budget of 2"),
        ("emit(type='progress', checked=-1, emitted=0); done()", "§8", "checked must be"),
        ("item()", "§9", "without a `done`"),
        ("emit(type='done')", "§9", "stats.checked"),
        ("emitted = 1; done()", "§9", "counts 1 items, but 0 came"),
        ("item(); emit(type='done', stats={'checked': 0, 'emitted': 1})", "§9", "less than"),
        ("done(); done()", "§9", "after `done`"),
        ("done(); sys.exit(1)", "§9", "and then failed"),
        ("while True: print('x' * 9999, end='')", "§11", "longer than 1 MiB"),
        ("while True: emit(type='progress', checked=0, emitted=0, message='x' * 999_999)", "§11", "64 MiB"),
        ("while True: print('x')", "§5", "not JSON"),
    ],
)
def test_v2_breaches(run, body, clause, words):
    [breach] = run("v2", body, budget=2, seen=["old"]).breaches
    assert breach.clause == f"crawler.v2 {clause}"
    assert words in breach.message


@pytest.mark.parametrize(
    ("body", "limits", "words"),
    [
        ("time.sleep(99)", Limits(idle_timeout=1), "no sign of life"),
        ("while True: emit(type='progress', checked=0, emitted=0)", Limits(candidate_idle_timeout=1), "without an"),
        ("while True: print('x' * 999, file=sys.stderr)", Limits(max_runtime=1), "time limit"),
        ("done(); time.sleep(99)", Limits(exit_after_done=0.1), "after `done`"),
        ("done(); os.close(1); time.sleep(99)", Limits(exit_after_done=0.1), "after `done`"),
    ],
)
def test_a_script_that_never_ends_is_stopped(run, body, limits, words):
    result = run("v2", body, limits=limits)
    [breach] = result.breaches
    assert words in breach.message
    assert result.exit_code is None
    assert len(result.stderr) <= 1024 * 1024


def test_a_late_heartbeat(run):
    [breach] = run("v2", "time.sleep(1.1); done()", limits=Limits(progress_interval=0)).breaches
    assert breach.clause == "crawler.v2 §8"


@pytest.mark.parametrize("ending", ["time.sleep(99)", "sys.exit()"])
def test_what_a_script_started_ends_with_it(run, ending):
    body = f"""
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"])
        emit(type="progress", checked=child.pid, emitted=0)
        done()
        {ending}
    """
    pid = run("v2", body, limits=Limits(exit_after_done=0.5)).events[0]["checked"]
    assert has_ended(pid)


def has_ended(pid):
    try:
        psutil.Process(pid).wait(1)
    except psutil.TimeoutExpired:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE  # a container's first process may reap nothing
    except psutil.NoSuchProcess:
        return True
    return True


def test_an_honest_failure_is_no_breach(run):
    result = run("v2", "sys.exit('the site is down')")
    assert (result.ok, result.breaches, result.exit_code) == (False, [], 1)
    assert "exit code 1" in result.failure


def test_a_missing_interpreter_is_wrong_usage(run, tmp_path):
    with pytest.raises(UsageError, match="Can't start"):
        run("v2", python=[str(tmp_path / "python")])


def test_v1_takes_every_form_of_item(run):
    result = run(
        "v1",
        """
        url = "http://127.0.0.1/a.mp4"
        emit(source_id="a", title="No type", media_url=url, detail_url="http://127.0.0.1/a")
        print()
        emit(type="item", item={"source_id": "b", "title": "Wrapped", "media_url": url})
        emit(source_id="c", title="Nested", media={"url": url, "headers": {"A": "1"}}, thumbnail={"url": url})
        path = os.path.join(job["output_dir"], "d.mp4")
        with open(path, "w") as file:
            file.write("film")
        emit(source_id="d", title="Local", media={"local_file": path})
        """,
    )
    assert (result.ok, result.warnings) == (True, [])
    plain, wrapped, nested, local = result.items
    assert plain.media.headers == {"User-Agent": HOST_USER_AGENT}
    assert wrapped.title == "Wrapped"
    assert (nested.media.headers["A"], nested.cover.url) == ("1", "http://127.0.0.1/a.mp4")
    assert local.media.local_file.read_text() == "film"


def test_the_host_drops_seen_v1_items_and_stops_the_script(run):
    result = run("v1", "for n in range(9999): item(str(n))\ntime.sleep(99)", budget=2, seen=["0"])
    assert (result.ok, result.exit_code) == (True, None)
    assert [item.source_id for item in result.items] == ["1", "2"]
    assert "in the seen file" in result.warnings[0].message


def test_v1_needs_no_id_but_is_warned(run):
    result = run("v1", "item('')")
    assert result.ok
    assert "no source_id" in result.warnings[0].message


def test_v1_output_must_still_be_json(run):
    assert [breach.clause for breach in run("v1", "print('hello'); item()").breaches] == ["crawler.v1: output"]


def test_a_v1_script_that_hangs_fails(run):
    assert "still running" in run("v1", "time.sleep(99)", limits=Limits(max_runtime=1)).failure
