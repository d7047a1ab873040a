"""The host's import rules. It reads a script's declarations as text, and runs nothing."""

from __future__ import annotations

import ast
import codecs
import json
import re
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

from xxcrawl.desk.host.findings import BreachError, Findings, quoted
from xxcrawl.errors import UsageError
from xxcrawl.language import tr

V1, V2, V3 = "crawler.v1", "crawler.v2", "crawler.v3"
LARGEST_SCRIPT = 2 * 1024 * 1024
LINES_READ = 200
# What the host's image has, with what those packages bring along.
HOST_PACKAGES = frozenset(
    {"requests", "urllib3", "lxml", "bs4", "socks", "sockshandler", "certifi", "idna", "charset_normalizer"}
)

_FILE, _DECLARATIONS, _FEEDS = "import: file", "import: declarations", "v3: feeds"
_PLAIN_LITERAL = re.compile(r"""\s*=\s*(["'])((?:\\.|(?!\1)[^\\])*)\1\s*(?:#.*)?""")
_DECODED_ESCAPE = re.compile(r"""\\([\\"'])""")
_FEED_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True)
class Feed:
    id: str
    label: str
    default: bool = False


@dataclass
class Script(Findings):
    path: Path
    name: str = ""
    protocol: str = V1
    feeds: tuple[Feed, ...] = (Feed("default", "Default", default=True),)

    @property
    def default_feed(self) -> Feed:
        return next(feed for feed in self.feeds if feed.default)


def read_script(path: Path) -> Script:
    """The script as the host would import it. If it has `breaches`, the host would refuse it or misread it."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_SCRIPT + 1)
    except OSError as error:
        raise UsageError(
            tr("{path}: can't read the script: {strerror}.", path=path, strerror=error.strerror)
        ) from error
    script = Script(path)
    _check_file_name(script)
    source = _source_of(script, content)
    if source is None:
        return script
    lines = source.split("\n")
    for read in _read_name, _read_protocol, _read_feeds:
        try:
            read(script, lines)
        except BreachError as error:
            script.breaches.append(error.finding)
    _check_imports(script, source)
    return script


def _check_file_name(script: Script) -> None:
    stem = script.path.stem
    if script.path.suffix.lower() != ".py":
        script.breach(_FILE, tr("The file's name must end in .py."))
    elif stem == "crawler" or not re.search("[A-Za-z0-9]", stem):
        script.warn(
            _FILE,
            tr(
                "A v2 host stores this file as crawler.py, over any other script of that name. Name it "
                "after its site, in ASCII letters."
            ),
        )
    elif stem != "site" and stem in sys.stdlib_module_names | HOST_PACKAGES:  # Python loads `site` before the script
        script.warn(
            _FILE, tr("The file's name hides Python's module {stem} from the script. Rename the file.", stem=stem)
        )


def _source_of(script: Script, content: bytes) -> str | None:
    if len(content) > LARGEST_SCRIPT:
        script.breach(
            _FILE,
            tr(
                "The file is larger than the {largest_script:,} bytes that the host takes.",
                largest_script=LARGEST_SCRIPT,
            ),
        )
        return None
    if not content.strip():
        script.breach(_FILE, tr("The file is empty."))
        return None
    if content.startswith(codecs.BOM_UTF8):
        script.breach(_FILE, tr("The file starts with a byte order mark. Save it as UTF-8 without BOM."))
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        script.breach(_FILE, tr("Line {line} is not UTF-8. Save the file as UTF-8.", line=line))
        return None


def _declared(constant: str, lines: list[str]) -> str | None:
    """The constant's value as the host reads it, or None if the script never sets it."""
    assignment = re.compile(rf"\s*{constant}\s*(?::[^=]*)?=(?!=)")
    attempts = [(number, line) for number, line in enumerate(lines, 1) if assignment.match(line)]
    for number, line in attempts:
        if number <= LINES_READ and (literal := _PLAIN_LITERAL.fullmatch(line.removeprefix(constant))):
            return _DECODED_ESCAPE.sub(r"\1", literal[2])
    if not attempts:
        return None
    number, line = attempts[0]
    if number > LINES_READ:
        raise BreachError(
            _DECLARATIONS,
            tr(
                "{constant} is on line {number}; the host reads only the first {lines_read}.",
                constant=constant,
                number=number,
                lines_read=LINES_READ,
            ),
        )
    raise BreachError(
        _DECLARATIONS,
        tr(
            'The host can\'t read line {number}, {quoted}. Write {constant} = "…" on one line: not '
            "indented, with no type annotation, and as one plain string.",
            number=number,
            quoted=quoted(line),
            constant=constant,
        ),
    )


def _read_name(script: Script, lines: list[str]) -> None:
    name = _declared("CRAWLER_NAME", lines)
    if name is None:
        raise BreachError(_DECLARATIONS, tr('The script has no line CRAWLER_NAME = "…".'))
    script.name = name.strip()
    if not 1 <= len(script.name) <= 80:
        raise BreachError(
            _DECLARATIONS, tr("CRAWLER_NAME has {count} characters; it needs 1 to 80.", count=len(script.name))
        )
    if re.search(r"\\u[0-9A-Fa-f]{4}", name):
        script.warn(
            _DECLARATIONS,
            tr("The host would show the name as {quoted}. Write the characters themselves.", quoted=quoted(name)),
        )


def _read_protocol(script: Script, lines: list[str]) -> None:
    protocol = _declared("CRAWLER_PROTOCOL", lines)
    if protocol is None:
        return
    if protocol not in (V1, V2, V3):
        raise BreachError(
            _DECLARATIONS,
            tr(
                "CRAWLER_PROTOCOL is {quoted}; hosts know {v1}, {v2} and {v3}.",
                quoted=quoted(protocol),
                v1=V1,
                v2=V2,
                v3=V3,
            ),
        )
    script.protocol = protocol


def _read_feeds(script: Script, lines: list[str]) -> None:
    declared = _declared("CRAWLER_FEEDS", lines) if script.protocol == V3 else None
    if declared is None:
        return
    try:
        entries = json.loads(declared)
    except (ValueError, RecursionError):
        raise BreachError(_FEEDS, tr("CRAWLER_FEEDS is not JSON: {quoted}.", quoted=quoted(declared))) from None
    if not isinstance(entries, list) or not 1 <= len(entries) <= 64:
        raise BreachError(_FEEDS, tr("CRAWLER_FEEDS must be a list of 1 to 64 feeds."))
    feeds = tuple(_feed(entry) for entry in entries)
    if len({feed.id for feed in feeds}) < len(feeds):
        raise BreachError(_FEEDS, tr("Two feeds have the same id."))
    if sum(feed.default for feed in feeds) != 1:
        raise BreachError(_FEEDS, tr('Exactly one feed must have "default": true.'))
    script.feeds = feeds


def _feed(entry: object) -> Feed:
    if not isinstance(entry, dict) or not {"id", "label"} <= entry.keys() <= {"id", "label", "default"}:
        raise BreachError(_FEEDS, tr("Each feed must have an id and a label, and may have only `default` besides."))
    if not isinstance(entry["id"], str) or not _FEED_ID.fullmatch(entry["id"]):
        raise BreachError(
            _FEEDS,
            tr("The feed id {quoted} must be 1 to 64 ASCII letters, digits, _ or -.", quoted=quoted(entry["id"])),
        )
    if not isinstance(entry["label"], str) or not 1 <= len(entry["label"].strip()) <= 80:
        raise BreachError(
            _FEEDS, tr("The label of feed {entry} must be text of 1 to 80 characters.", entry=entry["id"])
        )
    if not isinstance(entry.get("default", False), bool):
        raise BreachError(_FEEDS, tr("`default` of feed {entry} must be true or false.", entry=entry["id"]))
    return Feed(**entry)


def _check_imports(script: Script, source: str) -> None:
    """A package that this desk has would let the script pass here and fail on the host."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # the run shows Python's own message
    modules = [alias.name for node in statements if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in statements if isinstance(node, ast.ImportFrom) and node.module]
    for package in sorted({module.partition(".")[0] for module in modules} - HOST_PACKAGES - sys.stdlib_module_names):
        script.warn(
            "host: packages",
            tr("The script imports {quoted}, which the host's image doesn't have.", quoted=quoted(package)),
        )
