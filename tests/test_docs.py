"""The names, paths, flags and links in the docs exist."""

import argparse
import re
from pathlib import Path

import pytest

from xxcrawl.desk import cli
from xxcrawl.store.extras import REQUIREMENTS

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_relative_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_paths_exist(page):
    paths = re.findall(r"`((?:xxcrawl|tests|benchmarks|examples|docs|\.ci)/[\w./-]*)`", prose(page))
    assert not [path for path in paths if not (ROOT / path).exists()]


@each_page
def test_commands_have_their_flags(page):
    (commands,) = (each.choices for each in cli.build_parser()._actions if isinstance(each, argparse._SubParsersAction))
    for name, rest in re.findall(r"(?:^|\$ |`)xxcrawl ([a-z]+)( [^`#\n]*-[^`#\n]*)", page.read_text("utf-8"), re.M):
        assert set(re.findall(r" (--?[a-z][a-z-]*)", rest)) <= set(commands[name]._option_string_actions), name + rest


def test_the_advice_for_a_missing_extra_installs_what_the_extra_does():
    extras = (ROOT / "pyproject.toml").read_text("utf-8").partition("[project.optional-dependencies]\n")[2]
    assert dict(re.findall(r'(\w+) = \["(.*)"\]', extras.partition("\n\n")[0])) == REQUIREMENTS
