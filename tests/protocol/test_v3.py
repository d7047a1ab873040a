import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.site import MP4
from tests.support.web import Reply, in_turn
from xxcrawl.crawl.locator import fits, lead_in, locator_of
from xxcrawl.desk.host import Dialogue, Job, Limits, read_script
from xxcrawl.learn.leads import Lead, Place
from xxcrawl.propose.kinds import Form, GroupKind
from xxcrawl.read.video import Candidate, Facts, Media, Video

CHALLENGE = Reply(status=403, headers={"cf-mitigated": "challenge"})


@pytest.fixture
def talk(bundle, host_python, tmp_path):
    def dialogue(url, **job):
        return Dialogue(
            read_script(bundle(protocol="v3")), tmp_path, Job(config={"url": url}, python=[host_python], **job)
        )

    return dialogue


def last_answer(script):
    answer = script.run.events[-1]
    return answer["code"], answer["scope"], answer["retryable"]


def test_v3_gives_the_ids_of_v2_and_discover_opens_only_its_samples(on_host, talk, new_site):
    site = new_site(7, per_page=3)
    with talk(site.url) as script:
        pages = [script.discover(None, 2)]
        while pages[-1].next_cursor:
            pages.append(script.discover(pages[-1].next_cursor, 2))
    keys = [key for page in pages for key in page.candidates]
    assert site.opened == ["1", "2", "3"]
    assert [key["source_id"] for key in keys] == sorted(item.source_id for item in on_host(site.url).items) == site.ids


def test_cursors_and_locators_work_in_any_order_and_in_a_new_task(talk, new_site):
    site = new_site(7, per_page=3)
    with talk(site.url) as script:
        cursor = script.discover(script.discover(None, 3).next_cursor, 2).next_cursor
        page = script.discover(cursor, 2)
    with talk(site.url) as script:
        assert script.resolve(page.candidates[0]).title == "Flight 6"
        assert script.discover(cursor, 2) == script.discover(cursor, 2) == page
        script.stop()


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (Reply(status=404), ("not_found", "item", False)),
        ("<p>Nothing.</p>", ("parse_failed", "item", False)),
        (Reply(status=401), ("source_unavailable", "item", False)),
        (Reply(status=502), ("source_unavailable", "item", True)),
        (Reply(status=429, headers={"Retry-After": "3600"}), ("rate_limited", "source", True)),
    ],
)
def test_a_failed_video_has_its_code_and_is_not_retried(talk, site, reply, answer):
    site.web.routes["/watch/1"] = reply
    with talk(site.url) as script:
        script.resolve(script.discover(None, 3).candidates[0])
        assert last_answer(script) == answer
    assert site.opened.count("1") == 1


def test_the_test_button_gets_a_live_video(talk, site):
    del site.cdn.routes["/1.mp4"]
    with talk(site.url) as script:
        assert script.resolve(script.discover(None, 1).candidates[0]).title == "Flight 2"


def test_a_failed_listing_can_be_asked_again_by_the_host(talk, site):
    site.web.routes["/videos"] = in_turn(Reply(status=503), CHALLENGE, "<p>Empty.</p>")
    with talk(site.url) as script:
        answers = [script.discover(None, 1) and last_answer(script) for _ in range(3)]
    assert answers == [
        ("source_unavailable", "source", True),
        ("auth_required", "source", False),
        ("parse_failed", "source", False),
    ]


def test_the_fifth_challenge_in_a_row_ends_the_task(talk, new_site):
    site = new_site(5)
    site.web.routes |= {f"/watch/{n}": CHALLENGE for n in site.ids}
    with talk(site.url) as script:
        codes = [script.resolve(key) and last_answer(script)[0] for key in script.discover(None, 5).candidates]
    assert codes == ["source_unavailable"] * 4 + ["auth_required"]


def test_a_command_is_answered_before_its_deadline_and_the_next_one_works(talk, new_site):
    site = new_site(5)
    with talk(site.url, limits=Limits(command=4)) as script:
        *_, slow, quick = script.discover(None, 5).candidates
        site.web.latency = 6
        script.resolve(slow)
        assert last_answer(script) == ("source_unavailable", "item", True)
        site.web.latency = 0
        assert script.resolve(quick).title == "Flight 5"


def test_an_entry_too_large_for_a_locator_is_read_again_with_a_fresh_link(talk, site):
    def feed(token):
        attachment = {"url": f"{site.web.origin}/a.mp4?t={token}{'x' * 7000}", "mime_type": "video/mp4"}
        entry = {"id": "1", "title": "风" * 1300, "content_text": "筝" * 9000, "attachments": [attachment]}
        return {"version": "https://jsonfeed.org/version/1.1", "items": [entry]}

    site.web.routes |= {"/feed": in_turn(feed("old"), feed("new")), "/a.mp4": MP4}
    with talk(f"{site.web.origin}/feed") as script:
        assert "t=new" in script.resolve(script.discover(None, 2).candidates[0]).media.url


def test_a_lead_survives_its_locator():
    video = Video(Facts("Kites", tags=("a",), duration_seconds=9), (Media("http://a.test/a.mp4", "", 720),))
    lead = Lead(
        Candidate("7", "http://a.test/7", video, values={"key": "k"}),
        Place("http://a.test/", depth=2),
        GroupKind(Form.CARDS, "/#", 1),
    )
    locator = json.loads(json.dumps(locator_of(lead)))
    assert fits(locator) and lead_in(locator) == (lead, False)


def test_a_profiles_feeds_are_declared_and_followed(on_host, bundle, new_site, tmp_path):
    latest, hot = new_site(2), new_site(3)
    feeds = [("latest", "最新", latest.url), ("hot", 'Editors\' \\"picks\\"', hot.url)]
    profile = tmp_path / "feeds.toml"
    profile.write_text(
        "".join('[[feeds]]\nid = "{}"\nlabel = "{}"\nurl = "{}"\n'.format(*feed) for feed in feeds), "utf-8"
    )
    script = read_script(bundle(profile, "v3"))
    assert [feed.label for feed in script.feeds] == ["最新", 'Editors\' "picks"'] and script.default_feed.id == "latest"
    assert len(on_host(profile, "v3", feed="hot").items) == 3 and not latest.web.log


def test_runner_py_takes_a_v3_job(site, tmp_path):
    script = tmp_path / "runner.py"
    script.write_text((Path(__file__).parents[2] / "runner.py").read_text().replace('= "crawler.v2"', '= "crawler.v3"'))
    with Dialogue(read_script(script), tmp_path, Job(config={"url": site.url}, python=[sys.executable])) as runner:
        assert runner.resolve(runner.discover(None, 1).candidates[0]).source_id == "1"


def test_commands_can_be_piped_in(bundle, host_python, site, tmp_path):
    (tmp_path / "job.json").write_text(json.dumps({"protocol": "crawler.v3", "config": {"url": site.url}}))
    commands = '{"type": "discover", "request_id": "a", "limit": 9}\n\n{"type": "stop", "request_id": "b"}\n'
    command = [host_python, bundle(protocol="v3"), "--job", tmp_path / "job.json"]
    answers = subprocess.run(command, input=commands, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [json.loads(answer)["type"] for answer in answers] == ["page", "stopped"]
