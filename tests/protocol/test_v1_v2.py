"""The bundle and runner.py as processes, held to the protocol by the stand-in host."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.support.proxies import PASSWORD, Proxy
from tests.support.web import Reply
from xxcrawl.desk.host import Job, Limits, read_script, run_script

RUNNER = Path(__file__).parents[2] / "runner.py"


@pytest.fixture
def run(bundle, host_python, tmp_path):
    def run_bundle(url, protocol="v2", config=None, **job):
        job = Job(config={"url": url, **(config or {})}, python=[host_python], **job)
        return run_script(read_script(bundle(protocol=protocol)), tmp_path, job)

    return run_bundle


@pytest.fixture
def start(tmp_path):
    processes = []

    def start_runner(**job):
        (tmp_path / "job.json").write_text(json.dumps({"protocol": "crawler.v2", **job}))
        command = [sys.executable, RUNNER, "--job", tmp_path / "job.json"]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        return processes[-1]

    yield start_runner
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def stalled(site):
    """Its videos' pages never answer. `site.is_stalled` is set once one was asked for."""
    site.is_stalled, released = threading.Event(), threading.Event()
    for n in site.ids:
        site.web.routes[f"/watch/{n}"] = lambda asked: site.is_stalled.set() or (released.wait(60) and "")
    yield site
    released.set()


def ids_of(outcome):
    assert outcome.ok, (outcome.breaches, outcome.stderr)
    return sorted(item.source_id for item in outcome.items)


def assert_one_line_failure(outcome, cause):
    assert outcome.exit_code == 1 and not outcome.events
    assert cause in outcome.stderr and len(outcome.stderr.splitlines()) == 1


@pytest.mark.parametrize("protocol", ["v1", "v2"])
def test_a_run_keeps_to_its_budget_and_skips_the_seen(run, new_site, protocol):
    site = new_site(9, per_page=3)
    outcome = run(site.url, protocol, budget=4, seen=["2"], config={"category": "hot"})
    assert ids_of(outcome) == site.opened == ["1", "3", "4", "5"]
    if protocol == "v2":  # a v1 host stops the script at its last item
        assert outcome.events[-1] == {"type": "done", "stats": {"checked": 5, "emitted": 4}}
        assert outcome.stderr.splitlines()[-1] == "5 checked: 1 seen, 0 filtered, 4 emitted, 0 skipped"


@pytest.mark.parametrize("protocol", ["crawler.v1", "crawler.v2"])
def test_runner_py_takes_a_job_of_either_version(start, site, protocol):
    lines = start(protocol=protocol, config={"url": site.url}).communicate(timeout=60)[0].splitlines()
    assert [json.loads(line)["type"] for line in lines] == ["item"] * 3 + ["progress", "done"]


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        ({"protocol": "crawler.v9"}, "crawler.v9"),
        ({"config": {}}, "url"),
        ({"seen_source_ids_file": "/no/such/file"}, "seen file"),
        ({"config": {"url": "http://127.0.0.1:1/", "hooks": {"code": "print(1)"}}}, "may not name code"),
    ],
)
def test_a_bad_job_gives_one_line(start, site, job, cause):
    process = start(**{"config": {"url": site.url}, **job})
    out, errors = process.communicate(timeout=60)
    assert (process.returncode, out, len(errors.splitlines())) == (1, "", 1)
    assert cause in errors and not site.web.log


def test_a_dead_site_gives_one_line_without_its_query(run, site):
    del site.web.routes["/videos"]
    outcome = run(f"{site.url}?sig=s3cret")
    assert_one_line_failure(outcome, "404")
    assert "s3cret" not in outcome.stderr


@pytest.mark.parametrize("limit", ["max_runtime", "candidate_idle_timeout"])
def test_a_time_limit_ends_the_run_with_done_and_the_heartbeat_goes_on(run, stalled, limit):
    outcome = run(stalled.url, limits=Limits(**{limit: 6}, progress_interval=2))
    assert ids_of(outcome) == []
    assert [event["type"] for event in outcome.events][-3:] == ["progress", "progress", "done"]
    assert "time limit" in outcome.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, None])
def test_a_signal_or_a_closed_stdout_ends_it_in_silence(start, stalled, ending):
    process = start(config={"url": stalled.url})
    assert stalled.is_stalled.wait(60)
    process.send_signal(ending) if ending else process.stdout.close()
    process.wait(20)
    assert process.stderr.read() == ""


def test_a_stray_print_does_not_reach_stdout(on_host, site, tmp_path):
    code = 'import os\nprint("stray")\ndef resolve(video, fetch):\n  os.write(1, b"astray")'
    (tmp_path / "noisy.toml").write_text(f"url = '{site.url}'\nhooks.code = '''{code}'''")
    outcome = on_host(tmp_path / "noisy.toml")
    assert ids_of(outcome) == site.ids
    assert "stray\n" in outcome.stderr and "astray" in outcome.stderr


@pytest.mark.parametrize("is_secure", [False, True])
@pytest.mark.parametrize("scheme", ["http", "https", "socks5", "socks5h"])
def test_the_proxy_carries_every_request(run, new_site, certificate, scheme, is_secure):
    tls, trust = certificate
    site = new_site(2, host="127.0.0.1" if scheme == "socks5" else "videos.test", tls=tls if is_secure else None)
    with Proxy(scheme, tls if scheme == "https" else None) as proxy:
        outcome = run(site.url, proxy=proxy.url, environment={**trust, "NO_PROXY": "*"})
    assert ids_of(outcome) == site.ids
    assert len(proxy.hosts) >= 2 and site.web.asked("/robots.txt") and site.cdn.log
    assert "Proxy-Authorization" not in str(outcome.events)


@pytest.mark.parametrize("scheme", ["http", "socks5h"])
def test_a_proxy_that_refuses_us_fails_the_run_and_is_never_passed_by(run, site, scheme):
    with Proxy(scheme) as proxy:
        outcome = run(site.url, proxy=proxy.url.replace("kite", "nobody"))
    assert_one_line_failure(outcome, "proxy refused")
    assert not site.web.log and PASSWORD[:2] not in outcome.stderr


@pytest.mark.parametrize(("host", "is_trusted"), [("127.0.0.1", False), ("localhost", True)])
def test_a_certificate_must_be_trusted_and_for_that_name(run, new_site, certificate, host, is_trusted):
    site = new_site(host=host, tls=certificate[0])
    assert_one_line_failure(run(site.url, environment=certificate[1] if is_trusted else {}), "certificate")


def test_an_encoding_that_the_bundle_lacks_costs_one_video(run, site):
    site.web.routes["/watch/1"] = Reply(b"...", headers={"Content-Encoding": "br"})
    site.web.routes["/watch/2"] = Reply(b"...", headers={"Content-Encoding": "zstd"})
    assert ids_of(run(site.url)) == ["3"]
