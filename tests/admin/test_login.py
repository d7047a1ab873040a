import getpass
import sys

import pytest

from tests.admin.standin import PASSWORD, as_json
from tests.support.web import Reply, Server, redirect
from xxcrawl.desk.admin.connection import is_in_the_clear

pytestmark = pytest.mark.parametrize("host", ["v2"], indirect=True)
LOGIN = "/admin/api/login"


def test_a_wrong_password_is_tried_once(ask, host, monkeypatch):
    monkeypatch.setenv("XXCRAWL_HOST_PASSWORD", "secret")
    code, said = ask("upload", "https://a.test/", "https://b.test/")
    assert (code, len(host.asked(LOGIN))) == (1, 1)
    assert "third wrong password bans" in said


def test_it_logs_out_and_stores_nothing(ask, host, tmp_path):
    assert ask("status", "--host", f"{host.origin}/admin/crawlers") == (0, "The host has no crawlers yet.\n")
    assert not host.is_logged_in and not list(tmp_path.iterdir())


def test_the_password_is_asked_for_only_at_a_terminal(ask, host, monkeypatch):
    monkeypatch.delenv("XXCRAWL_HOST_PASSWORD")
    code, said = ask("status")
    assert code == 2 and "XXCRAWL_HOST_PASSWORD" in said and not host.asked(LOGIN)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(getpass, "getpass", lambda prompt: PASSWORD)
    assert ask("status")[0] == 0


def test_the_password_follows_no_redirect_and_no_proxy(ask, host, monkeypatch):
    with Server() as other:
        monkeypatch.setenv("http_proxy", other.origin)
        monkeypatch.setenv("no_proxy", "")
        host.routes[LOGIN] = redirect(f"{other.origin}{LOGIN}", 307)
        code, said = ask("status")
    assert code == 1 and f"redirects to {other.origin};" in said
    assert not other.log


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply("<html>A blog</html>"), "check --host"),
        (Reply(status=404), "check --host"),
        (as_json([]), "check --host"),
        (Reply("Bad gateway", 502), "HTTP 502: Bad gateway"),
        (as_json({"required": True}), "no administrator yet"),
    ],
)
def test_what_is_no_ready_host_gets_no_password(ask, host, reply, words):
    host.routes["/admin/api/setup"] = reply
    code, said = ask("status")
    assert code == 1 and words in said and not host.asked(LOGIN)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply("ip banned", 403), "lift the ban"),
        (as_json({"error": f"数据库忙\x1b[2J {PASSWORD}"}, 503), "数据库忙"),
        (as_json({"ok": True, "role": "user"}), "no administrator of"),
    ],
)
def test_other_refusals_are_told_and_not_retried(ask, host, reply, words):
    host.routes[LOGIN] = reply
    code, said = ask("status")
    assert code == 1 and words in said and len(host.asked(LOGIN)) == 1


def test_a_wrong_address_is_explained(ask, host):
    assert ask("status", "--host", host.origin.replace("//", "//admin:secret@"))[0] == 2
    with Server() as gone:
        pass
    code, said = ask("status", "--host", gone.origin)
    assert code == 1 and "Can't reach" in said and "refused" in said


def test_only_plain_http_beyond_the_local_network_is_in_the_clear(host):
    assert is_in_the_clear("http://library.example.test")
    assert not any(map(is_in_the_clear, ["https://example.test", "http://192.168.1.2:9191", "http://nas", host.origin]))
