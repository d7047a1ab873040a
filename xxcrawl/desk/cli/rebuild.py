"""Build bundles again in place, with this version of xxcrawl.

Each keeps its profile, name and protocol. It is read as text and never run, and one that can't be rebuilt stays whole.
"""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from xxcrawl import __version__
from xxcrawl.desk.cli import options as shared
from xxcrawl.files import write_whole
from xxcrawl.language import tr
from xxcrawl.text import one_line

EXAMPLE = "xxcrawl rebuild kites-v2.py boats-v2.py"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundles", metavar="BUNDLE", type=Path, nargs="+", help=tr("a .py file that xxcrawl made"))


def run(options: argparse.Namespace) -> int:
    return shared.for_each(options.bundles, _rebuild)


def _rebuild(path: Path) -> None:
    from xxcrawl.bundle.reading import read_bundle
    from xxcrawl.bundle.reopening import profile_in
    from xxcrawl.bundle.script import script_for

    top = read_bundle(path)
    command = top.command or shlex.join(["xxcrawl", "rebuild", path.name])
    write_whole(path, tr("bundle"), script_for(profile_in(path, top), top.protocol, command))
    print(
        one_line(
            tr(
                "Rebuilt {path} with xxcrawl {version}: {protocol}.",
                path=path,
                version=__version__,
                protocol=top.protocol,
            )
        )
    )
    if top.has_added_code:
        print(
            one_line(
                tr(
                    "Code that was added to {path} by hand is left out; put such code in the profile's hooks.",
                    path=path,
                )
            )
        )
