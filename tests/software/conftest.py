import contextlib
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import pytest


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def short_folder():
    """For a socket file, whose path must be short."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def daemon(tmp_path, short_folder):
    """Starts a server program, waits until it listens on a port or a socket file, and ends it after the test.

    It asks for `short_folder` so that the folder outlives the programs that write to it.
    """
    import psutil

    def start(command, address, **options):
        with (tmp_path / "daemons.log").open("ab") as log:
            processes.append(psutil.Popen(list(map(str, command)), stdout=log, stderr=log, cwd=tmp_path, **options))
        family, where = (
            (socket.AF_INET, ("127.0.0.1", address)) if isinstance(address, int) else (socket.AF_UNIX, str(address))
        )
        for _ in range(1200):
            with socket.socket(family) as client:
                if client.connect_ex(where) == 0:
                    return
            assert processes[-1].poll() is None, (tmp_path / "daemons.log").read_text()
            time.sleep(0.05)
        pytest.fail(f"{command[0]} did not start")

    processes = []
    yield start
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                member.kill()
        process.wait()


@pytest.fixture
def nginx(program, daemon, free_port, tmp_path):
    def serve(folder):
        temporary = " ".join(
            f"{use}_temp_path {tmp_path};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/nginx.pid; error_log stderr; events {{}}"
            f"http {{ access_log off; {temporary} types {{ text/html html; }} charset utf-8;"
            f"server {{ listen 127.0.0.1:{free_port}; root {folder}; autoindex on; }} }}"
        )
        daemon([program("nginx"), "-e", "stderr", "-c", tmp_path / "nginx.conf"], free_port)
        return f"http://127.0.0.1:{free_port}/"

    return serve


@pytest.fixture
def downloaded_seconds(program, tmp_path):
    """Downloads a run's videos as the host would, and gives the length that ffprobe finds in each, in order."""

    def seconds(item):
        with urllib.request.urlopen(urllib.request.Request(item.media.url, headers=item.media.headers)) as reply:
            (tmp_path / "download").write_bytes(reply.read())
        entries = ["-select_streams", "v", "-show_entries", "stream=codec_type:format=duration", "-of", "csv=p=0"]
        kind, length = subprocess.check_output(
            [program("ffprobe"), "-v", "error", *entries, tmp_path / "download"]
        ).split()
        assert kind.startswith(b"video")
        return round(float(length))

    def of_run(run):
        assert run.ok, run.stderr
        return sorted(map(seconds, run.items))

    return of_run
