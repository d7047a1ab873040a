import pytest

from tests.admin.standin import PASSWORD, Admin
from xxcrawl.desk import cli
from xxcrawl.desk.admin import watching


@pytest.fixture(params=["v2", "v3"])
def host(request):
    with Admin(request.param) as admin:
        yield admin
    assert all(asked.method in ("GET", "POST") for asked in admin.log)


@pytest.fixture
def ask(host, tmp_path, monkeypatch, capsys):
    """Runs a command against the host, and gives its exit code and all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XXCRAWL_HOST_PASSWORD", PASSWORD)
    monkeypatch.setattr(watching, "POLL_SECONDS", 0)

    def run(command, *words):
        code = cli.main([command, "--host", host.origin, "--user", "admin", *map(str, words)])
        said = "".join(capsys.readouterr())
        assert PASSWORD not in said and "secret" not in said and "\x1b" not in said
        return code, said

    return run
