"""The store's commands."""

import json
import subprocess
import sys

import pytest

from tests.store.web import STORY, Reply, article
from xxcrawl.desk.cli import main, storing


@pytest.fixture
def command(folder, capsys, monkeypatch):
    monkeypatch.setattr(storing, "log_to_stderr", lambda: None)  # it would alter the logging of later tests

    def command(*arguments):
        return main([*arguments, "--store", str(folder)]), *capsys.readouterr()

    return command


def test_json_output(site, command):
    def one_object(*arguments):
        code, output, _ = command(*arguments, "--json")
        assert code == 0
        return json.loads(output)

    capture = one_object("fetch", site.serve("/story", article()))["capture"]
    hit = one_object("search", "风筝", "dawn")
    assert (hit["kind"], hit["captures"]) == ("page", [capture])
    assert one_object("quote", "kites rose", "--document", hit["id"])["captures"] == [capture]
    assert one_object("show", capture)["documents"] == [hit["id"]]
    assert STORY in one_object("show", hit["id"])["text"]
    assert one_object("reindex") == {
        "captures": 1,
        "documents": 1,
        "damaged_lines": 0,
        "unregistered": {},
        "faults": {},
    }


def test_people_see_no_signature_and_nothing_that_a_terminal_acts_on(site, command, store):
    url = site.serve("/story", article("Kites \x9b2J\u202e rose", "Da\x1b]0;x\x07wn", ETag="\x9b2J")) + "?sign=SECRET"
    outputs = [command("fetch", url), command("search", "kites"), command("quote", "kites")]
    (hit,) = store.search("kites")
    outputs += [command("show", hit.document.id), command("show", hit.captures[0])]
    for code, output, _ in outputs:
        assert code == 0
        assert hit.document.id in output
        assert "SECRET" not in output
        assert output.replace("\n", "").isprintable()
    assert command("show", hit.captures[0], "--json")[1].strip().isprintable()


def test_show_writes_the_body_as_it_came(site, fetch, folder):
    body = bytes(range(256))
    capture = fetch(site.serve("/data", Reply(body, "application/octet-stream"))).capture
    shown = subprocess.check_output([sys.executable, "-m", "xxcrawl", "show", capture.id, "--body", "--store", folder])
    assert shown == body


@pytest.mark.parametrize(
    ("arguments", "code", "told"),
    [
        (["search", "zebra"], 1, "no document holds"),
        (["quote", "kites fell"], 1, "stands in no document"),
        (["quote", "kites", "--document", "page:0"], 2, "no document page:0"),
        (["show", "fetch.0"], 1, "no capture or document"),
        (["fetch", ""], 2, "not a web address"),
        (["reindex"], 1, 'the recipe "papers" is not registered'),
    ],
)
def test_exit_codes_and_messages(add, command, arguments, code, told):
    add("kites rose")
    add("{}", recipe="papers")
    result = command(*arguments)
    assert result[0] == code
    assert told in result[2]


def test_a_failed_fetch_still_names_its_capture(site, command):
    code, output, message = command("fetch", site.url + "/gone", "--json")
    assert (code, json.loads(output)["outcome"], "404" in message) == (1, "failed", True)


@pytest.mark.parametrize("age", ["24", "-1h", "soon", "9" * 30 + "w"])
def test_a_wrong_age_is_wrong_usage(site, command, age):
    with pytest.raises(SystemExit, match="2"):
        command("fetch", site.url, f"--max-age={age}")


def test_a_missing_store_is_named_and_not_made(command, folder):
    code, _, message = command("search", "kites")
    assert (code, "there is no store" in message, folder.exists()) == (1, True, False)
