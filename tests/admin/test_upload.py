import hashlib
import sys
from pathlib import Path

import pytest

from tests.admin.standin import as_json
from tests.support.web import Reply
from xxcrawl.desk.admin.identity import own_id
from xxcrawl.plan.profile import compile_profile

URL = "https://example.test/videos"
SETTINGS = {
    "targetNew": "25",
    "proxy": "http://me:secret@proxy.test:1",
    "uploadDriveId": "d1",
    "scriptSourceUrl": "https://example.test/a.py",
}


def profile(more="", url=URL):
    Path("kites.toml").write_text(f'url = "{url}"\nname = "风筝"\n{more}', "utf-8")
    return "kites.toml"


def library(host, source_ids):
    """Video N has the title that the test site gives it."""
    for n, source_id in enumerate(source_ids, 1):
        stem = f"v3~{hashlib.sha256(source_id.encode()).hexdigest()}" if host.version == "v3" and n % 2 else source_id
        host.videos.append({"id": f"scriptcrawler-mine-{stem}", "title": f"Flight {n}"})
    return host.add("mine", totalCrawledCount=len(host.videos), **SETTINGS)


def test_ids_never_change():
    def id_of(**source):
        return own_id(compile_profile(source))

    assert id_of(url=URL, name="风筝影院") == id_of(url="https://moved.test/", name="风筝影院") == "xx-bdb232d0ec"
    assert id_of(url=URL, name="Kite Club") == "xx-kite-club-" + hashlib.sha256(b"Kite Club").hexdigest()[:10]
    unnamed = "xx-example-test-" + hashlib.sha256(b"example.test/videos?").hexdigest()[:10]
    assert id_of(url=URL) == id_of(url="http://me:pw@www.example.test/videos/") == unnamed
    assert id_of(url=f"{URL}?sort=hot") != unnamed


def test_an_update_keeps_the_crawler_and_its_settings(ask, host):
    assert ask("upload", profile())[0] == 0
    (crawler_id,) = host.crawlers
    host.crawlers[crawler_id] |= SETTINGS
    assert ask("upload", profile(url="https://moved.test/"))[0] == 0
    assert list(host.crawlers) == [crawler_id]
    assert SETTINGS.items() <= host.crawlers[crawler_id].items()
    assert host.tests[-1]["proxy"] == SETTINGS["proxy"]
    assert "moved.test" in host.live_script(crawler_id)


def test_a_failed_test_changes_nothing_and_shows_the_log(ask, host):
    ask("upload", profile())
    (crawler_id,) = host.crawlers
    before = dict(host.crawlers[crawler_id]), host.live_script(crawler_id)
    host.test_log = ["failed: no wind\x1b[2J at https://example.test/?key=secret"]
    code, said = ask("upload", profile("delay = 1"), URL, "--run")
    assert code == 1 and said.count("failed: no wind") == 2
    assert list(host.crawlers) == [crawler_id]
    assert (host.crawlers[crawler_id], host.live_script(crawler_id)) == before
    assert not host.asked(f"/admin/api/crawlers/{crawler_id}/run")


def test_several_kinds_go_up_under_one_login(ask, host, bundle):
    assert ask("upload", URL, f"{URL}/hot", profile(), bundle("https://boats.test/", "v1"))[0] == 0
    assert len(host.crawlers) == 4 and len(host.asked("/admin/api/login")) == 1
    assert not [(a, b) for a in host.crawlers for b in host.crawlers if a != b and b.startswith(a)]


def test_a_new_crawler_can_have_a_name_and_a_proxy(ask, host):
    assert ask("upload", URL, "--name", "海", "--proxy", SETTINGS["proxy"])[0] == 0
    (crawler,) = host.crawlers.values()
    assert (crawler["name"], crawler["proxy"], host.tests[0]["proxy"]) == ("海", SETTINGS["proxy"], SETTINGS["proxy"])


def test_wrong_usage_is_told_before_the_login(ask, host):
    Path("same.toml").write_text('url = "https://boats.test/"\nname = "风筝"', "utf-8")
    for words in [profile(), "same.toml"], [URL, "missing.py"], [URL, profile(), "--replace", "mine"]:
        assert ask("upload", *words)[0] == 2
    assert not host.log


@pytest.mark.parametrize(
    ("crawler_id", "name", "words"), [("mine", "风筝", "--replace mine"), ("xx", "X", "would mix")]
)
def test_it_makes_no_twin_of_a_crawler_that_was_added_by_hand(ask, host, crawler_id, name, words):
    host.add(crawler_id, name)
    code, said = ask("upload", profile())
    assert code == 1 and words in said and not host.scripts


def test_the_name_that_learning_writes_is_as_good_as_none(ask, host):
    assert ask("upload", URL)[0] == ask("upload", URL, "--name", "example.test")[0] == 0
    assert len(host.crawlers) == 1
    assert ask("upload", f"{URL}/hot", "--name", "example.test")[0] == 0
    code, said = ask("upload", "https://moved.test/", "--name", "example.test")
    assert code == 1 and "--replace xx-example-test-" in said and len(host.crawlers) == 2


def test_a_crawler_deleted_during_the_test_stays_deleted(ask, host):
    ask("upload", profile())
    host.routes["/admin/api/crawlers/test-script"] = lambda asked: host.crawlers.clear() or {"ok": True}
    assert ask("upload", profile())[0] == 1 and not host.crawlers


def test_a_warning_on_saving_is_a_failure(ask, host):
    saved = as_json({"ok": True, "warning": "磁盘已满"})
    host.routes["/admin/api/crawlers"] = lambda asked: saved if asked.method == "POST" else as_json([])
    code, said = ask("upload", URL)
    assert code == 1 and "磁盘已满" in said


@pytest.mark.parametrize("host", ["v3"], indirect=True)
def test_the_chosen_feed_is_kept_while_the_script_has_it(ask, host):
    feeds = 'feeds = [{id = "new", url = "/new"}, {id = "hot", url = "/hot"}]'
    ask("upload", profile(feeds))
    (crawler,) = host.crawlers
    host.crawlers[crawler]["selectedFeedId"] = "hot"
    assert ask("upload", profile(feeds))[0] == 0
    assert host.crawlers[crawler]["selectedFeedId"] == host.tests[-1]["selectedFeedId"] == "hot"
    code, said = ask("upload", profile(feeds.replace("hot", "top")))
    assert (code, host.crawlers[crawler]["selectedFeedId"]) == (0, "new") and "has no feed hot" in said


def test_replace_counts_the_ids_and_later_uploads_find_the_crawler(ask, host, new_site):
    site = new_site(12, per_page=5)
    library(host, [*site.ids, *(f"gone{n}" for n in range(120))])
    code, said = ask("upload", profile(url=site.url), "--replace", "mine")
    assert code == 0 and said.index("recognises 12 of the 132 ids") < said.index("Uploaded")
    assert ask("upload", profile("delay = 1", site.url))[0] == 0
    assert list(host.crawlers) == ["mine"] and SETTINGS.items() <= host.crawlers["mine"].items()
    assert "'delay': 1" in host.live_script("mine")


def test_replace_stops_where_videos_would_come_again(ask, host, site, monkeypatch):
    library(host, [f"kite_{n}" for n in site.ids])
    words = ("upload", site.url, "--replace", "mine")
    code, said = ask(*words)
    assert code == 1 and "recognises 0 of the 3 ids" in said and "kite_2 is 2" in said and not host.scripts
    (ids_file,) = Path().glob("*-old-ids.txt")
    assert "kite_2" in ids_file.read_text().split() and "~" not in ids_file.read_text()
    assert f"--old-ids {ids_file}" in said
    assert ask(*words, "--yes")[0] == 0
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    for answer, code in ("", 1), ("y", 0):
        monkeypatch.setattr("builtins.input", lambda prompt, answer=answer: answer)
        assert ask(*words)[0] == code


def test_replace_stops_if_the_site_is_out_of_reach_or_the_crawler_unknown(ask, host, site):
    library(host, site.ids)
    site.web.routes["/videos"] = Reply(status=404)
    code, said = ask("upload", site.url, "--replace", "mine")
    assert code == 1 and "could not be read" in said
    assert ask("upload", site.url, "--replace", "cloud-drive")[0] == 2 and not host.scripts
