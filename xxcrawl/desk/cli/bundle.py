"""Write the one .py file to upload to 91.

With neither --protocol nor -o, it writes NAME-v3.py and NAME-v2.py, since hosts differ in what they accept.
Several addresses of one site make one crawler, in which the listings take turns. It needs no network.
"""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from xxcrawl.desk.cli import options as shared
from xxcrawl.errors import UsageError
from xxcrawl.files import write_whole
from xxcrawl.language import later, tr
from xxcrawl.text import one_line, without_logins
from xxcrawl.urls import typed_url

if TYPE_CHECKING:
    from xxcrawl.plan.profile import Profile

EXAMPLE = "xxcrawl bundle https://example.test/videos"
HOSTS = {
    "v1": later("hosts from before September 2026 (up to v0.3.0)"),
    "v2": later("hosts of v0.3.0 (August 2026)"),
    "v3": later("hosts from about September 2026 on"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_site(parser)
    parser.add_argument("more", metavar="URL", nargs="*", help=tr("further listings of the same site"))
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help=tr("the file to write; alone, it means v2"))
    parser.add_argument("--name", default="", help=tr("the name on the admin page (default: the site's host name)"))
    parser.add_argument("--protocol", choices=HOSTS, help=tr("the version of the crawler protocol"))


def run(options: argparse.Namespace) -> int:
    from xxcrawl.bundle.script import file_stem, script_for

    if options.output and options.output.suffix != ".py":
        raise UsageError(tr("{output}: the host takes only a file whose name ends in .py", output=options.output))
    profile = _profile(options)
    stem = "-".join(filter(None, (file_stem(profile), options.feed)))
    versions = [options.protocol] if options.protocol else ["v2"] if options.output else ["v3", "v2"]
    paths = {version: options.output or Path(f"{stem}-{version}.py") for version in versions}
    for version, path in paths.items():
        script = script_for(profile, f"crawler.{version}", _rebuild_command(options, version))
        write_whole(path, tr("bundle"), script)
        print(
            tr(
                "Wrote {path} ({count:,} KiB): crawler.{version}, for {text}.",
                path=one_line(str(path)),
                count=len(script) >> 10,
                version=version,
                text=tr(HOSTS[version]),
            )
        )
    if len(paths) > 1:
        print(
            tr(
                "Upload {paths} on 91's admin page. If it is refused, upload {fallback}.",
                paths=paths["v3"],
                fallback=paths["v2"],
            )
        )
    print(tr("To try it first: xxcrawl check {paths}", paths=one_line(shlex.quote(str(paths[versions[0]])))))
    return 0


def _profile(options: argparse.Namespace) -> Profile:
    from xxcrawl.bundle.reopening import profile_to_pack, with_inert_hooks

    profile = _of_several([options.site, *options.more]) if options.more else profile_to_pack(options.site)
    source = {**profile.source, **({"name": options.name} if options.name.strip() else {})}
    if options.feed:
        chosen = profile.with_feed(options.feed).feeds[0].id
        source["feeds"] = sorted(source.get("feeds", []), key=lambda feed: feed["id"].strip() != chosen)
    return with_inert_hooks(source)


def _of_several(sites: list[str]) -> Profile:
    from xxcrawl.plan.profile import are_of_one_site, compile_profile

    if file := next(filter(_is_file, sites), ""):
        raise UsageError(
            tr(
                "{file}: a profile or a bundle stands alone; give its feed several listings with urls = [...]",
                file=file,
            )
        )
    if not are_of_one_site(urls := list(map(typed_url, sites))):
        raise UsageError(
            tr("The listings must all be on one site, since two sites may use the same ids; make a crawler for each.")
        )
    return compile_profile({"url": urls[0], "feeds": [{"id": "default", "urls": urls}]})


def _is_file(site: str) -> bool:
    from xxcrawl.plan.load import names_a_bundle

    return Path(site.strip()).suffix == ".toml" or names_a_bundle(site)


def _rebuild_command(options: argparse.Namespace, version: str) -> str:
    """It leaves out folders, so that the same site gives the same bytes wherever it is built."""
    sites = map(str.strip, (options.site, *options.more))
    words = ["xxcrawl", "bundle", *(Path(site).name if _is_file(site) else without_logins(site) for site in sites)]
    for flag, value in ("--protocol", version), ("--name", one_line(options.name)), ("--feed", options.feed):
        words += [flag, value] if value else []
    return shlex.join(words)
