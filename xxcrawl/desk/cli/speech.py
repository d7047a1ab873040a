"""The choice of language on the command line, and argparse in that language."""

from __future__ import annotations

import argparse
import contextlib
import textwrap
from collections.abc import Iterator, Sequence

from xxcrawl import language
from xxcrawl.language import later, tr

# argparse's own words, from Python 3.10 on, as far as our parsers can come to say them.
ARGPARSE_WORDS = (
    later("usage: "),
    later("positional arguments"),
    later("options"),
    later("show this help message and exit"),
    later("%(prog)s: error: %(message)s\n"),
    later("argument %(argument_name)s: %(message)s"),
    later("the following arguments are required: %s"),
    later("unrecognized arguments: %s"),
    later("expected one argument"),
    later("expected at least one argument"),
    later("not allowed with argument %s"),
    later("ignored explicit argument %r"),
    later("ambiguous option: %(option)s could match %(matches)s"),
    later("invalid choice: %(value)r (choose from %(choices)s)"),
    later("invalid %(type)s value: %(value)r"),
)


class HelpFormatter(argparse.RawDescriptionHelpFormatter):
    def _split_lines(self, text: str, width: int) -> list[str]:
        if text.isascii():
            return super()._split_lines(text, width)
        # A Chinese character is two columns wide, and a line may end after it. A tab stands for both.
        spaced = "".join(character if character.isascii() else f"{character}\t" for character in text)
        lines = textwrap.wrap(spaced, width, expand_tabs=False, replace_whitespace=False)
        return [line.replace("\t", "") for line in lines]


def add_lang(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lang",
        type=_language,
        default=argparse.SUPPRESS,
        metavar="en|zh",
        help=tr("the language of messages, and of a bundle's log (default: your locale's)"),
    )


def chosen_language(arguments: Sequence[str] | None) -> str:
    """It is needed before the real parser is built, which is left to tell of a wrong `--lang`."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--lang", nargs="?")
    return language.named(parser.parse_known_args(arguments)[0].lang or "") or language.of_the_user()


@contextlib.contextmanager
def argparse_translated() -> Iterator[None]:
    """argparse asks gettext's global domain, which can be bound only to a folder of compiled files."""
    before = vars(argparse)["_"]
    vars(argparse)["_"] = language.translations().gettext
    try:
        yield
    finally:
        vars(argparse)["_"] = before


def _language(text: str) -> str:
    if chosen := language.named(text):
        return chosen
    raise argparse.ArgumentTypeError(tr("must be en for English, or zh for Chinese"))
