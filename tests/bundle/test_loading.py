import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from xxcrawl.bundle import loader


@pytest.fixture
def start(bundle, host_python, site, tmp_path):
    (tmp_path / "job.json").write_text(json.dumps({"protocol": "crawler.v2", "config": {"url": site.url}}))
    (tmp_path / "tmp").mkdir()

    def start_bundle(*flags, home=tmp_path):
        command = [host_python, *flags, bundle(), "--job", tmp_path / "job.json"]
        environment = {"HOME": str(home), "TMPDIR": str(tmp_path / "tmp")}
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    return start_bundle


def works(process):
    out, errors = process.communicate(timeout=90)
    assert process.returncode == 0, errors
    return out.count('"type": "item"') == 3


def caches(root):
    return [path.parent for path in root.glob("*/MANIFEST")]


def test_first_runs_at_once_share_one_private_cache_of_bytecode(start, tmp_path):
    assert all(map(works, [start("-B") for _ in range(3)]))
    [cache] = (tmp_path / ".cache" / "xxcrawl").iterdir()
    assert cache.stat().st_mode & 0o777 == 0o700
    assert list(cache.glob("scrapy/__pycache__/*.pyc"))


def test_a_damaged_cache_is_unpacked_again_and_what_a_kill_left_is_removed(start, tmp_path):
    assert works(start())
    [cache] = caches(tmp_path / ".cache" / "xxcrawl")
    (cache / "scrapy" / "crawler.py").write_text("")
    (left := cache.with_name("partial-killed")).mkdir()
    os.utime(left, (0, 0))
    assert works(start())
    assert list(cache.parent.iterdir()) == [cache]


def test_a_home_that_cannot_be_written_gives_way_to_the_temporary_folder(start, tmp_path):
    assert works(start(home=tmp_path / "job.json"))
    assert caches(tmp_path / "tmp" / f"xxcrawl-{os.getuid()}")


def test_a_cache_that_others_can_write_is_never_loaded(start, tmp_path):
    for root in tmp_path / ".cache" / "xxcrawl", tmp_path / "tmp" / f"xxcrawl-{os.getuid()}":
        assert works(start())
        [cache] = caches(root)
        (cache / "lxml.py").write_text("raise SystemExit('planted')")
        cache.chmod(0o777)
    assert works(start())
    assert [path.name for path in (tmp_path / "tmp").iterdir()] == [f"xxcrawl-{os.getuid()}"]


def test_a_cache_of_another_user_is_never_loaded(tmp_path):
    assert loader.own_uid() == os.getuid()
    with pytest.raises(PermissionError):
        loader.cached_in(str(tmp_path), "digest", b"", os.getuid() + 1)


def test_a_package_that_the_host_lacks_is_named(start):
    out, errors = start("-S").communicate(timeout=60)
    assert (out, errors) == ("", "failed: this host lacks the Python package lxml (Debian's python3-lxml)\n")


def test_bytecode_cut_short_and_source_blanked_by_a_power_cut_cost_no_run(start, tmp_path):
    assert works(start())
    [cache] = caches(tmp_path / ".cache" / "xxcrawl")
    [compiled] = cache.glob("xxcrawl/__pycache__/engine.*.pyc")
    whole = compiled.read_bytes()
    compiled.write_bytes(whole[:600])
    assert works(start()) and works(start())
    assert len(compiled.read_bytes()) > 600
    source = cache / "xxcrawl" / "engine.py"
    source.write_bytes(bytes(source.stat().st_size))
    assert works(start())


def test_what_imports_compile_is_kept_and_is_mended_when_spoiled(start, tmp_path):
    assert works(start()) and works(start())  # the first has imported more, to unpack itself
    [kept] = (tmp_path / ".cache" / "xxcrawl").glob("*/precompiled.*")
    whole, written = kept.read_bytes(), kept.stat().st_mtime_ns
    assert b"__init__" in whole and b"m3u8" in whole
    assert works(start())
    assert kept.stat().st_mtime_ns == written
    kept.write_bytes(spoiled := whole.replace(b"m3u8", b"m3u9"))
    assert works(start())
    assert kept.read_bytes() != spoiled and b"m3u9" not in kept.read_bytes()


@pytest.mark.parametrize("fault", [OSError("No space left on device"), ValueError("damaged")])
def test_a_failed_unpacking_leaves_nothing(tmp_path, monkeypatch, fault):
    def unpack_a_part(payload, folder):
        Path(folder, "part.py").touch()
        raise fault

    monkeypatch.setattr(loader, "unpack", unpack_a_part)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(type(fault)):
        loader.unpacked("digest", b"")
    assert {path.name for path in tmp_path.rglob("*")} <= {"xxcrawl", f"xxcrawl-{os.getuid()}"}
