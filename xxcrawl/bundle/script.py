"""The text of a bundle: a readable top, the loader, and the payload."""

from __future__ import annotations

import base64
import functools
import hashlib
import json
import pprint
import re
import textwrap
from importlib import resources
from urllib.parse import urlsplit

from xxcrawl import __version__, language
from xxcrawl.bundle import payload
from xxcrawl.errors import UsageError, XxcrawlError
from xxcrawl.language import later, tr
from xxcrawl.plan.profile import Profile
from xxcrawl.protocol.job import V3
from xxcrawl.text import one_line
from xxcrawl.urls import site_name

MOST_BYTES = 2 << 20
_MOST_NAME_CHARACTERS = 80
# The loader says these before a catalogue is unpacked, so they are translated in its text.
LOADER_WORDS = (
    later("this script needs Python 3.10 or later, and the host has"),
    later("this host lacks the Python package {package} (Debian's {debian_name})"),
    later("the script can't unpack itself into HOME or the temporary folder: {error}"),
    later("the script is damaged, and must be uploaded again: {error}"),
)


def crawler_name(profile: Profile) -> str:
    name = profile.name or site_name(profile.url)[:_MOST_NAME_CHARACTERS]
    if len(name) > _MOST_NAME_CHARACTERS:
        raise UsageError(
            tr(
                "the name has {count} characters, and the host takes {most_name_characters}",
                count=len(name),
                most_name_characters=_MOST_NAME_CHARACTERS,
            )
        )
    return name


def chosen_name(profile: Profile) -> str:
    """Empty if the crawler is only named after its site, as a learned profile's is."""
    return "" if profile.name == site_name(profile.url) else profile.name


def file_stem(profile: Profile) -> str:
    """ASCII, since the host drops the rest, and one upload then overwrites another.

    Where the words alone could stand for another name too, as `kites` does for "Kites 风筝", a hash tells them apart.
    """
    name = chosen_name(profile) or _host_and_port(profile)
    is_plain = re.fullmatch(r"[a-z0-9]+" if chosen_name(profile) else r"[a-z0-9]+(\.[a-z0-9]+)*(:[0-9]+)?", name)
    return ascii_words(profile) if is_plain else f"{ascii_words(profile)}-{short_hash(name.encode())}"


def ascii_words(profile: Profile) -> str:
    """The crawler's name in `a-z`, digits and hyphens. For any other than an ASCII name, the site's stands in."""
    words = re.findall(r"[a-z0-9]+", chosen_name(profile).lower()) if profile.name.isascii() else []
    return "-".join(words or re.findall(r"[a-z0-9]+", _host_and_port(profile)))


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:10]


def _host_and_port(profile: Profile) -> str:
    return urlsplit(profile.url).netloc.lower().removeprefix("www.")


def script_for(profile: Profile, protocol: str, rebuild_command: str) -> bytes:
    top = _top(profile, protocol, rebuild_command)
    script = (top + _rest(language.spoken())).encode()
    if len(script) > MOST_BYTES:
        sizes = {tr("the site's settings"): len(top.encode()), tr("the code"): len(_rest(language.spoken()).encode())}
        told = tr(" and ").join(f"{what} {size:,}" for what, size in sizes.items())
        raise XxcrawlError(
            tr(
                "the bundle would have {count:,} bytes ({told}), and the host takes {most_bytes:,}",
                count=len(script),
                told=told,
                most_bytes=MOST_BYTES,
            )
        )
    return script


def _top(profile: Profile, protocol: str, rebuild_command: str) -> str:
    lines = [
        "#!/usr/bin/env python3",
        f"# A crawler for the 91 video library, made by xxcrawl {__version__}. To make it again:",
        f"#   {one_line(rebuild_command)}",
        "",
        f"CRAWLER_NAME = {_literal(crawler_name(profile))}",
        f"CRAWLER_PROTOCOL = {_literal(protocol)}",
    ]
    if protocol == V3 and profile.source.get("feeds"):
        feeds: list[dict[str, object]] = [{"id": feed.id, "label": feed.label} for feed in profile.feeds]
        feeds[0]["default"] = True
        lines.append(f"CRAWLER_FEEDS = {_literal(json.dumps(feeds, ensure_ascii=False))}")
    site = pprint.pformat(dict(profile.source), width=110, sort_dicts=False).replace("\n", "\n       ")
    return "\n".join([*lines, "", f"SITE = {site}", "", ""])


def _literal(line: str) -> str:
    """The host reads declarations as text, and decodes no escapes but these two."""
    return '"' + line.replace("\\", "\\\\").replace('"', '\\"') + '"'


@functools.cache
def _rest(spoken: str) -> str:
    files = {name: data for package in payload.parts().values() for name, data in package.items()}
    packed = payload.packed(files | payload.catalogue(spoken, files))
    encoded = base64.b64encode(packed).decode()
    lines = "\n".join(encoded[start : start + 1000] for start in range(0, len(encoded), 1000))
    packages = ", ".join(f"{name} {version}" for name, version in payload.PINNED.items())
    notice = f"A zip in lzma and base64. It holds xxcrawl, and with their licences under LICENCES/: {packages}."
    loader = resources.files(__package__).joinpath("loader.py").read_text(encoding="utf-8")
    for words in LOADER_WORDS:
        loader = loader.replace(words, tr(words))
    return (
        f"{loader}\n\n{textwrap.fill(notice, 120, initial_indent='# ', subsequent_indent='# ')}\n"
        f'DIGEST = "{hashlib.sha256(packed).hexdigest()[:32]}"\nPAYLOAD = b"""\n{lines}\n"""\n\n'
        'if __name__ == "__main__":\n    run(CRAWLER_PROTOCOL, SITE, DIGEST, PAYLOAD)\n'
    )
