"""The loader: it unpacks the payload once into a private folder, so that bytecode is cached, and runs the job."""

import sys
import time

STARTED_AT = time.monotonic()
if __name__ == "__main__":
    del sys.path[0]  # the host keeps other uploads beside this one, and one may be named like a module

import binascii
import contextlib
import gc
import os
import signal
import stat

HOST_PACKAGES = {"lxml": "python3-lxml", "urllib3": "python3-urllib3"}
MANIFEST = "MANIFEST"


def own_uid() -> int:
    """A new pipe belongs to its maker on every system, where `os.getuid` is POSIX alone."""
    ends = os.pipe()
    try:
        return os.fstat(ends[0]).st_uid
    finally:
        for end in ends:
            os.close(end)


def is_private(folder: str, uid: int) -> bool:
    status = os.lstat(folder)
    is_shared = os.name == "posix" and status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return stat.S_ISDIR(status.st_mode) and status.st_uid == uid and not is_shared


def is_whole(folder: str) -> bool:
    """A cleaner of temporary files, or a power cut, can take or blank the files of a cache that was whole."""
    try:
        with open(os.path.join(folder, MANIFEST), encoding="utf-8") as manifest:
            *rows, end = manifest.read().split("\n")
        sums = [row.split(" ", 1) for row in rows]
        return end == "end" and all(checksum(os.path.join(folder, name)) == int(stated) for stated, name in sums)
    except (OSError, ValueError):
        return False


def checksum(path: str) -> int:
    with open(path, "rb", buffering=0) as file:
        return binascii.crc32(file.read())


def unpack(payload: bytes, folder: str) -> None:
    import base64
    import io
    import lzma
    import zipfile

    with zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(payload)))) as archive:
        archive.extractall(folder)


def cached_in(root: str, digest: str, payload: bytes, uid: int) -> str:
    """The unpacked payload under `root`. Raises OSError where `root` can't hold it safely."""
    folder = os.path.join(root, digest)
    os.makedirs(root, 0o700, exist_ok=True)
    if not is_private(root, uid) or (os.path.lexists(folder) and not is_private(folder, uid)):
        raise PermissionError(root)
    if is_whole(folder):
        return folder
    import shutil
    import tempfile

    scratch = tempfile.mkdtemp(prefix="partial-", dir=root)
    try:
        fresh = os.path.join(scratch, "fresh")
        os.mkdir(fresh, 0o700)
        unpack(payload, fresh)
        if os.path.lexists(folder) and not is_whole(folder):
            os.rename(folder, os.path.join(scratch, "broken"))
        os.rename(fresh, folder)
    except OSError:
        if not is_whole(folder):  # if it is, another first run has won the race
            raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    for entry in os.scandir(root):
        if entry.name.startswith("partial-") and entry.stat().st_mtime < time.time() - 3600:  # left by a kill
            shutil.rmtree(entry.path, ignore_errors=True)
    return folder


def unpacked(digest: str, payload: bytes) -> "tuple[str, bool]":
    """The folder that holds the payload, and whether it is for this run alone."""
    uid = own_uid()
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    try:
        if os.path.isabs(cache_home):
            return cached_in(os.path.join(cache_home, "xxcrawl"), digest, payload, uid), False
    except OSError:
        pass
    import tempfile

    try:
        return cached_in(os.path.join(tempfile.gettempdir(), f"xxcrawl-{uid}"), digest, payload, uid), False
    except OSError:
        folder = tempfile.mkdtemp(prefix="xxcrawl-")
    try:
        unpack(payload, folder)
    except BaseException:
        import shutil

        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder, True


def mend_bytecode_as_it_loads() -> None:
    """A full disk leaves bytecode cut short, and Python would fail on it at every later run."""
    from importlib.machinery import SourceFileLoader
    from importlib.util import cache_from_source

    get_code = SourceFileLoader.get_code

    def get_sound_code(loader: SourceFileLoader, name: str) -> object:
        try:
            return get_code(loader, name)
        except (EOFError, ValueError, TypeError, ImportError):
            code = loader.source_to_code(loader.get_data(loader.path), loader.path)
            with contextlib.suppress(OSError):
                os.remove(cache_from_source(loader.path))
            return code

    SourceFileLoader.get_code = get_sound_code  # type: ignore[method-assign, assignment]


def run(protocol: str, site: "dict[str, object]", digest: str, payload: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit(f"failed: this script needs Python 3.10 or later, and the host has {sys.version.split()[0]}")
    from importlib.util import find_spec

    for package, debian_name in HOST_PACKAGES.items():
        if find_spec(package) is None:
            sys.exit(f"failed: this host lacks the Python package {package} (Debian's {debian_name})")
    try:
        folder, is_temporary = unpacked(digest, payload)
    except (OSError, ImportError) as error:
        sys.exit(f"failed: the script can't unpack itself into HOME or the temporary folder: {error}")
    except Exception as error:  # base64, lzma and zipfile each have faults of their own
        sys.exit(f"failed: the script is damaged, and must be uploaded again: {error}")
    sys.path.insert(0, folder)
    sys.dont_write_bytecode = False
    mend_bytecode_as_it_loads()

    def clean_up() -> None:
        if is_temporary:
            import shutil

            shutil.rmtree(folder, ignore_errors=True)

    gc.disable()  # importing makes many objects and no garbage
    from xxcrawl.bundle.precompiled import Precompiled

    Precompiled(folder).install()
    from xxcrawl.adapter import main
    from xxcrawl.bundle import standins
    from xxcrawl.language import speak_as_packed

    speak_as_packed()
    standins.install()
    main([protocol], site, STARTED_AT, clean_up)
