"""The `xxcrawl` command.

Each command is a module with `EXAMPLE`, `configure(parser)` and `run(options) -> int`, whose docstring is its
help. A module imports Scrapy only inside `run`, so that `--help` is quick.
"""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from xxcrawl import __version__, language
from xxcrawl.desk.cli import speech
from xxcrawl.desk.cli.options import tell
from xxcrawl.errors import XxcrawlError
from xxcrawl.language import later, tr

COMMANDS = [
    *("bundle", "check", "learn", "inspect", "init", "crawl", "extract", "demo"),
    *("upload", "status", "profile", "rebuild"),
    *("fetch", "search", "quote", "show", "reindex", "mcp"),
]
EXIT_CODES = later("exit codes:\n  0  success\n  1  nothing found, or the job failed\n  2  wrong usage")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="xxcrawl",
        description=tr("Turns a video site's URL into one crawler script for the 91 video library."),
        epilog=_epilog("xxcrawl bundle https://example.test/videos"),
        formatter_class=speech.HelpFormatter,
    )
    parser.add_argument(
        "--version",
        action="version",
        version=f"xxcrawl {__version__}",
        help=tr("show program's version number and exit"),
    )
    speech.add_lang(parser)
    commands = parser.add_subparsers(title=tr("commands"), dest="command", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        description = tr(module.__doc__ or "")
        command = commands.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            epilog=_epilog(module.EXAMPLE),
            formatter_class=speech.HelpFormatter,
        )
        module.configure(command)
        speech.add_lang(command)
        command.set_defaults(run=module.run)
    return parser


def _epilog(example: str) -> str:
    return tr("example:\n  {example}", example=example) + f"\n\n{tr(EXIT_CODES)}"


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows would otherwise refuse Chinese
            stream.reconfigure(encoding="utf-8", errors="replace")
    chosen = speech.chosen_language(arguments)
    with language.speaking(chosen), speech.argparse_translated():
        options = build_parser().parse_args(arguments)
    is_for_a_program = getattr(options, "json", False) or options.command == "mcp"
    with language.speaking(language.ENGLISH if is_for_a_program else getattr(options, "lang", chosen)):
        return _run(options)


def _run(options: argparse.Namespace) -> int:
    try:
        exit_code: int = options.run(options)
        sys.stdout.flush()
    except XxcrawlError as error:
        return tell(error)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits
        return 1 if options.command == "check" else 0  # a check that was cut short has not passed
    return exit_code
