"""What the top of a bundle says. It is parsed as text, and none of it is run."""

from __future__ import annotations

import ast
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xxcrawl.errors import UsageError
from xxcrawl.files import read_text
from xxcrawl.language import tr

_FILE_BYTES = 4 << 20  # twice what the host takes: an editor may have made the line ends longer
_TOP_CHARACTERS = 1 << 20
_START_OF_LOADER = '\n"""The loader'
_COMMAND = re.compile(r"^#   (xxcrawl .*)", re.MULTILINE)
_PROTOCOLS = ("crawler.v1", "crawler.v2", "crawler.v3")
_DECLARATION = re.compile(r"SITE|CRAWLER_\w+")


@dataclass(frozen=True)
class BundleTop:
    name: str
    protocol: str
    source: dict[str, Any]  # the profile's keys
    command: str  # that made it
    has_added_code: bool


def read_bundle(path: Path) -> BundleTop:
    """The payload is not looked at, so a bundle that was cut short still opens."""
    top = read_text(path, tr("bundle"), _FILE_BYTES).partition(_START_OF_LOADER)[0]
    if not re.search(r"^SITE\s*=", top, re.MULTILINE) or "xxcrawl" not in top:
        raise UsageError(
            tr("{path} was not made by xxcrawl, so it holds no profile; give the site's URL instead.", path=path)
        )
    if len(top) > _TOP_CHARACTERS:
        raise UsageError(
            tr(
                "{path}: the profile at its top is larger than the limit of {top_characters:,} KiB.",
                path=path,
                top_characters=_TOP_CHARACTERS >> 10,
            )
        )
    statements = _statements(path, top)
    declared = {name: node.value for node in statements if isinstance(node, ast.Assign) and (name := _declared(node))}
    name, protocol, source = (_value(path, key, declared) for key in ("CRAWLER_NAME", "CRAWLER_PROTOCOL", "SITE"))
    if not isinstance(name, str) or protocol not in _PROTOCOLS or not isinstance(source, dict):
        raise UsageError(
            tr("{path}: CRAWLER_NAME must be text, CRAWLER_PROTOCOL a known protocol, and SITE a table.", path=path)
        )
    command = _COMMAND.search(top)
    return BundleTop(name, protocol, source, command[1] if command else "", len(statements) > len(declared))


def _statements(path: Path, top: str) -> list[ast.stmt]:
    try:
        return ast.parse(top).body
    except SyntaxError as error:
        raise UsageError(
            tr("{path}: line {lineno} is not valid Python: {msg}", path=path, lineno=error.lineno or 1, msg=error.msg)
        ) from None
    except (ValueError, RecursionError, MemoryError):
        raise UsageError(tr("{path}: its top is damaged, or nested too deeply.", path=path)) from None


def _declared(assignment: ast.Assign) -> str:
    target = assignment.targets[0]
    return target.id if isinstance(target, ast.Name) and _DECLARATION.fullmatch(target.id) else ""


def _value(path: Path, key: str, declared: dict[str, ast.expr]) -> Any:
    try:
        return json.loads(json.dumps(ast.literal_eval(declared[key]), allow_nan=False))
    except (KeyError, ValueError, TypeError, RecursionError):
        raise UsageError(
            tr("{path}: {key} must be set to plain values, since a bundle is never run to read it.", path=path, key=key)
        ) from None
