import contextlib
import functools
import os
import shutil
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.site import Site
from xxcrawl import limits
from xxcrawl.desk import cli
from xxcrawl.desk.host import Job, read_script, run_script

ROOT = Path(__file__).parent.parent
os.environ["LANGUAGE"] = "en"  # the tests read English, whatever the locale


def lacking(what):
    if os.environ.get("XX_REQUIRE_PROGRAMS") == "1":
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


@pytest.fixture(scope="session")
def program():
    """Finds a program or an absolute path. Its absence skips the test, or fails it under XX_REQUIRE_PROGRAMS=1."""

    def find(name):
        if Path(name).is_absolute() and Path(name).exists():
            return name
        return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"])) or lacking(name)

    return find


@pytest.fixture(scope="session")
def host_python(program):
    """A Python with the host's packages and no others; `make test` builds it."""
    return program(os.environ.get("XX_HOST_PYTHON") or str(ROOT / ".venv-host" / "bin" / "python"))


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(limits, "RETRY_PAUSES", (0.01, 0.02, 0.04))


@pytest.fixture
def new_site():
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **named: stack.enter_context(Site(*arguments, **named))


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def seen_file(tmp_path):
    def write(ids):
        (tmp_path / "seen.txt").write_text("\n".join(ids))
        return {"XX_SEEN_FILE": str(tmp_path / "seen.txt")}

    return write


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    @functools.cache
    def build(site="http://127.0.0.1:1/", protocol="v2"):
        path = tmp_path_factory.mktemp("bundle") / "kites.py"
        assert cli.main(["bundle", str(site), "--protocol", protocol, "-o", str(path)]) == 0
        return path

    return build


@pytest.fixture
def on_host(bundle, host_python, tmp_path):
    """Bundles a crawler for a site, and runs it as the host would, on the host's packages."""

    def run(site, protocol="v2", budget=100, **job):
        outcome = run_script(read_script(bundle(site, protocol)), tmp_path, Job(budget, python=[host_python], **job))
        assert not outcome.breaches
        return outcome

    return run


@pytest.fixture(scope="session")
def ffmpeg(program):
    def make(path, *options, picture=True, seconds=1):
        sources = [f"sine=duration={seconds}", *[f"testsrc=duration={seconds}:size=64x36:rate=5"] * picture]
        inputs = [word for source in sources for word in ("-f", "lavfi", "-i", source)]
        path.parent.mkdir(parents=True, exist_ok=True)
        command = [program("ffmpeg"), "-v", "error", *inputs, "-pix_fmt", "yuv420p", *options, path.name]
        subprocess.run(command, cwd=path.parent, check=True, stdin=subprocess.DEVNULL)
        return path

    return make


@pytest.fixture(scope="session")
def certificate(program):
    """A server's context for videos.test and 127.0.0.1, and the environment that trusts it."""
    with tempfile.TemporaryDirectory() as folder:
        key, cert = Path(folder, "key.pem"), Path(folder, "cert.pem")
        names = "subjectAltName=DNS:videos.test,IP:127.0.0.1"
        options = ["-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=videos.test", "-addext", names]
        subprocess.run(
            [program("openssl"), "req", *options, "-keyout", key, "-out", cert], check=True, capture_output=True
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(cert, key)
        yield context, {"SSL_CERT_FILE": str(cert)}


@pytest.fixture
def xxcrawl(tmp_path):
    """The command, as a user runs it, in an empty folder."""

    def run(*arguments):
        command = [sys.executable, "-m", "xxcrawl", *map(str, arguments)]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=90)
        assert "Traceback" not in ran.stderr
        return ran

    return run
