"""The code inside a bundle: the crawler, and pure-Python packages taken from the installed environment."""

from __future__ import annotations

import ast
import binascii
import io
import lzma
import re
import zipfile
from collections.abc import Iterator, Mapping
from importlib import metadata, resources

import xxcrawl
from xxcrawl import language
from xxcrawl.bundle.loader import MANIFEST
from xxcrawl.errors import XxcrawlError
from xxcrawl.language import tr

# pyproject.toml and requirements.txt pin the same versions, and a test holds the three together.
PINNED = {
    "attrs": "26.1.0",
    "charset-normalizer": "3.5.3",
    "constantly": "23.10.4",
    "cssselect": "1.5.0",
    "Incremental": "24.11.0",
    "itemadapter": "0.13.1",
    "jmespath": "1.1.0",
    "packaging": "26.4",
    "parsel": "1.12.1",
    "Protego": "0.7.0",
    "publicsuffixlist": "1.1.2.20261218",
    "PyDispatcher": "2.0.7",
    "queuelib": "1.10.0",
    "Scrapy": "2.19.0",
    "Twisted": "26.10.0",
    "typing_extensions": "4.16.0",
    "w3lib": "2.5.0",
    "zope.interface": "8.6",
}
# Twisted whole would not fit. These are the modules that Scrapy imports, given the stand-ins.
_TWISTED = re.compile(
    r"twisted/(?:__init__|_version|logger/\w+|internet/(?:__init__|defer|error)"
    r"|python/(?:__init__|_tzhelper|compat|context|deprecate|failure|lockfile|log|reflect|runtime|threadable|util"
    r"|versions))\.py"
)
_CODE_OR_DATA = re.compile(
    r"(?!.*/tests?/|\.\.)(?:.*\.py|scrapy/VERSION|scrapy/mime\.types|.*/public_suffix_list\.dat)"
)
# Scrapy's own command line, the parts that need Twisted's networking, and what no bundled module imports.
_UNUSED = re.compile(
    r"packaging/(?!(?:__init__|version|_structures)\.py)|zope/interface/common/"
    r"|scrapy/(?:commands/|contracts/|templates/|core/_?http2/|(?:__main__|cmdline|shell|mail|extensions/telnet)\.py)"
)
_LICENCE = re.compile(r".*\.dist-info/(?:.*/)?((?:LICEN[CS]E|COPYING|NOTICE|AUTHORS)[^/]*)", re.IGNORECASE)
_CREDITS = ("Name", "Version", "Author", "Maintainer", "Home-page", "License", "License-Expression")
_DESK_ONLY = re.compile(
    r"xxcrawl/(?:desk|commands|__main__|bundle/(?!__init__|precompiled|standins)"
    r"|store/(?!__init__|hooks|archive|capture|exchange|recorder|replayer))"
)


def parts() -> dict[str, dict[str, bytes]]:
    """The files of each package that goes in."""
    wrong = [
        tr("{name} {found}, not {pin}", name=name, found=found or tr("is missing"), pin=pin)
        for name, pin in PINNED.items()
        if (found := _version(name)) != pin
    ]
    if wrong:
        raise XxcrawlError(
            tr(
                "a bundle is made only of the versions that it was tested with, and here is {wrong}.\n"
                "Install xxcrawl in a virtual environment of its own.",
                wrong="; ".join(wrong),
            )
        )
    return {"xxcrawl": dict(_own_files("xxcrawl")), **{name: dict(_files_of(name)) for name in PINNED}}


def catalogue(spoken: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The translations of the messages that stand in our own `files`."""
    if spoken == language.ENGLISH:
        return {}
    trees = (ast.parse(data) for name, data in files.items() if name.startswith("xxcrawl/"))
    texts = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    return {f"xxcrawl/{language.PACKED}": language.compiled(spoken, texts)}


def packed(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes: no dates, owners or orders of this machine go in."""
    files = {"zope/__init__.py": b"", **files}  # else a zope package on the host would hide ours
    manifest = "".join(f"{binascii.crc32(files[name])} {name}\n" for name in sorted(files)) + "end"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in [*sorted(files.items()), (MANIFEST, manifest.encode())]:
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            archive.writestr(entry, data)
    return lzma.compress(buffer.getvalue(), filters=[{"id": lzma.FILTER_LZMA2, "pb": 0}])  # text has no alignment


def _version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""


def _own_files(path: str) -> Iterator[tuple[str, bytes]]:
    for entry in resources.files(xxcrawl).joinpath(path.removeprefix("xxcrawl").lstrip("/")).iterdir():
        name = f"{path}/{entry.name}"
        if entry.is_dir() and entry.name != "__pycache__":
            yield from _own_files(name)
        elif name.endswith(".py") and not _DESK_ONLY.match(name):
            yield name, entry.read_bytes().replace(b"\r\n", b"\n")


def _files_of(package: str) -> Iterator[tuple[str, bytes]]:
    distribution = metadata.distribution(package)
    # Not every wheel has a licence file, so what its metadata says of authors and terms goes in as well.
    credits = [f"{key}: {value}" for key in _CREDITS for value in distribution.metadata.get_all(key) or []]
    yield f"LICENCES/{package}/CREDITS", "\n".join(credits).encode()
    for file in distribution.files or []:
        name = file.as_posix()
        if licence := _LICENCE.fullmatch(name):
            yield f"LICENCES/{package}/{licence[1]}", file.read_binary()
        elif (_TWISTED if package == "Twisted" else _CODE_OR_DATA).fullmatch(name) and not _UNUSED.match(name):
            yield name, file.read_binary()
