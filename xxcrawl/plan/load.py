"""Where profiles come from: a TOML file, a bundle, a bare URL, or a job's `config` laid over a bundle's own."""

from __future__ import annotations

import json
import logging
import re
import sys
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from xxcrawl.errors import UsageError
from xxcrawl.files import read_text
from xxcrawl.language import tr
from xxcrawl.plan.profile import KEYS, Profile, compile_profile
from xxcrawl.plan.table import Table, refusal, unknown
from xxcrawl.urls import origin, typed_url

logger = logging.getLogger(__name__)

PROFILE_BYTES = 256 << 10


def profile_for(url_or_file: str) -> Profile:
    """What a person gives on the command line."""
    text = url_or_file.strip()
    is_file = "://" not in text and (text.lower().endswith(".toml") or Path(text).is_file())
    return load_profile(Path(text)) if is_file or names_a_bundle(text) else profile_for_url(text)


def names_a_bundle(url_or_file: str) -> bool:
    """`kites.py` does even if it is missing; `example.test/list.py` is an address."""
    path = Path(url_or_file.strip())
    if "://" in url_or_file or path.suffix.lower() != ".py":
        return False
    return path.parent.is_dir() or "." not in path.parts[0].strip(".")


def profile_for_url(url: str) -> Profile:
    return compile_profile({"url": typed_url(url)})


def load_profile(path: Path, url: str = "") -> Profile:
    if path.suffix.lower() == ".py":
        return _load_bundle(path, url)
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    text = read_text(path, tr("profile"), PROFILE_BYTES)
    try:
        # Through JSON, TOML's dates become text, which a bundle can hold.
        source = json.loads(json.dumps(tomllib.loads(text), default=str))
        hooks = Table(source, "", None).table("hooks", ("code", "file"))
        if file := hooks.text("file"):
            source["hooks"] = {
                "code": f"{read_text(path.parent / file, tr('hooks file'), PROFILE_BYTES)}\n{hooks.text('code')}"
            }
        return _with_a_url(compile_profile(_laid_over(source, {"url": url} if url else {})))
    except tomllib.TOMLDecodeError as error:
        _refuse_what_pasting_added(path, text, error)
        raise UsageError(tr("{path}: not valid TOML: {error}", path=path, error=error)) from None
    except RecursionError:
        raise UsageError(tr("{path}: nested too deeply", path=path)) from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _refuse_what_pasting_added(path: Path, text: str, error: Exception) -> None:
    """Within a text or a comment they are fine, so only those on the line that TOML stumbled over count."""
    lines = text.rstrip("\n").split("\n")
    number = min(int(place[1]), len(lines)) if (place := re.search(r"at line (\d+)", str(error))) else len(lines)
    bare = re.sub(r""""(?:[^"\\]|\\.)*"|'[^']*'|#.*""", "", lines[number - 1][:2000])
    if bare.lstrip().startswith(("```", "~~~")):
        raise UsageError(
            tr(
                "{path}: line {line} is the fence of a Markdown code block. Delete it, and the one at the other end.",
                path=path,
                line=number,
            )
        ) from None
    if space := next((sign for sign in bare if unicodedata.category(sign) in ("Zs", "Cf") and sign != " "), ""):
        raise UsageError(
            tr(
                "{path}: line {line} has an unusual space (U+{code}), as text copied from a web page or a chat often "
                "does. Replace each with an ordinary space.",
                path=path,
                line=number,
                code=f"{ord(space):04X}",
            )
        ) from None
    if marks := "".join(dict.fromkeys(re.findall("[“”‘’「」『』＂＇]", bare))):
        raise UsageError(
            tr(
                "{path}: line {line} has the Chinese quotation marks {marks}, which TOML does not read. "
                'Switch the input method to English, and type " instead.',
                path=path,
                line=number,
                marks=marks,
            )
        ) from None


def _load_bundle(path: Path, url: str) -> Profile:
    from xxcrawl.bundle.reading import read_bundle  # a bundle itself holds neither module
    from xxcrawl.bundle.reopening import profile_in

    source = profile_in(path, read_bundle(path)).source
    try:
        return compile_profile(_laid_over(source, {"url": url} if url else {}))
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def profile_for_job(source: Mapping[str, Any], config: Mapping[str, Any]) -> Profile:
    try:
        if "hooks" in config or _names_a_hook(config):
            raise refusal("hooks", tr("a job may not name code to run"))
        for key in config.keys() - KEYS:  # an administrator may keep other settings there
            logger.warning(tr("the job's config: ignoring %s"), unknown(key, tr("key"), key, KEYS))
        known = {key: value for key, value in config.items() if key in KEYS and value is not None}
        return _with_a_url(compile_profile(_laid_over(source, known)))
    except RecursionError:
        raise UsageError(tr("the job's config is nested too deeply")) from None
    except UsageError as error:
        raise UsageError(tr("the job's config: {error}", error=error)) from None


def _names_a_hook(value: object) -> bool:
    if isinstance(value, Mapping):
        return "hook" in value or any(map(_names_a_hook, value.values()))
    return isinstance(value, list) and any(map(_names_a_hook, value))


def _with_a_url(profile: Profile) -> Profile:
    if not profile.url:
        raise refusal("url", tr("is missing, so there is no site to crawl"))
    return profile


def _laid_over(source: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    result = {**source}
    for key, value in config.items():
        both_tables = isinstance(value, Mapping) and isinstance(source.get(key), Mapping)
        result[key] = {**source[key], **value} if both_tables else value
    if source.get("feeds") and isinstance(config.get("url"), str) and "feeds" not in config:
        before, after = origin(compile_profile(source).url), origin(typed_url(config["url"]))
        result["feeds"] = [_moved_feed(feed, before, after) for feed in source["feeds"]]
    return result


def _moved_feed(feed: Mapping[str, Any], before: str, after: str) -> dict[str, Any]:
    if "url" in feed:
        return {**feed, "url": _moved(feed["url"], before, after)}
    return {**feed, "urls": [_moved(url, before, after) for url in Table(feed, "", None).texts("urls")]}


def _moved(url: str, before: str, after: str) -> str:
    return after + url.removeprefix(before) if f"{url}/".startswith(f"{before}/") else url
