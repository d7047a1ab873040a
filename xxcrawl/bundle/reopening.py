"""The profile of a bundle, checked without running even its hooks."""

from __future__ import annotations

import symtable
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from xxcrawl.bundle.reading import BundleTop, read_bundle
from xxcrawl.bundle.script import crawler_name
from xxcrawl.errors import UsageError
from xxcrawl.language import tr
from xxcrawl.plan.load import names_a_bundle, profile_for
from xxcrawl.plan.profile import Profile, compile_profile
from xxcrawl.plan.table import Table, refusal


def profile_to_pack(url_or_file: str) -> Profile:
    """What a person gives to a command that builds a bundle. It is not for crawling: a bundle's hooks are inert."""
    if not names_a_bundle(url_or_file):
        return profile_for(url_or_file)
    path = Path(url_or_file.strip())
    return profile_in(path, read_bundle(path))


def profile_in(path: Path, top: BundleTop) -> Profile:
    """A CRAWLER_NAME that was changed by hand is what the host shows, so it becomes the profile's name."""
    try:
        profile = with_inert_hooks(top.source)
        if not profile.url:
            raise refusal("url", tr("is missing, so there is no site to crawl"))
        return profile if crawler_name(profile) == top.name else with_inert_hooks({**top.source, "name": top.name})
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def with_inert_hooks(source: Mapping[str, Any]) -> Profile:
    """Compiles `source` with an empty function for each name that its hooks define."""
    code = Table(source, "", None).table("hooks", ("code", "file")).text("code")
    try:
        names = symtable.symtable(code, "hooks", "exec").get_identifiers()
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise refusal("hooks", f"{type(error).__name__}: {error}") from None
    empty_functions = "".join(f"def {name}(*arguments): pass\n" for name in names if name.isidentifier())
    return replace(compile_profile({**source, "hooks": {"code": empty_functions}}), source=source)
