"""Print the profile that a bundle holds.

The bundle is read as text, and never run. The profile may hold cookies and passwords.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from xxcrawl.errors import UsageError
from xxcrawl.language import tr

EXAMPLE = "xxcrawl profile kites-v2.py > kites.toml"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", metavar="BUNDLE", type=Path, help=tr("a .py file that xxcrawl made"))


def run(options: argparse.Namespace) -> int:
    from xxcrawl.bundle.reading import read_bundle
    from xxcrawl.bundle.reopening import profile_in
    from xxcrawl.plan.write import as_toml, inline

    top = read_bundle(options.bundle)
    try:
        profile = profile_in(options.bundle, top)
    except UsageError:  # it is printed all the same, so that it can be mended
        for key, value in top.source.items():
            print(f"{inline(key)} = {inline(value)}")
        raise
    print(as_toml(profile.source), end="")
    return 0
