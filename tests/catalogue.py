"""Brings the Chinese catalogue up to date with the source: `python -m tests.catalogue`."""

import ast
from pathlib import Path

from babel.messages import pofile

from xxcrawl import language
from xxcrawl.desk.cli import COMMANDS

ROOT = Path(__file__).parent.parent
PATH = ROOT / "xxcrawl" / language.CATALOGUES["zh"]


def messages_in_source():
    """Each message, or pair of singular and plural, with its file. A command's docstring is its help."""
    for path in sorted((ROOT / "xxcrawl").rglob("*.py")):
        tree, file = ast.parse(path.read_text("utf-8")), path.relative_to(ROOT).as_posix()
        if path.parent.name == "cli" and path.stem in COMMANDS:
            yield ast.get_docstring(tree, clean=False), file
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            if call.func.id in ("tr", "later") and isinstance(call.args[0], ast.Constant):
                yield call.args[0].value, file
            elif call.func.id == "tr_count":
                yield (call.args[0].value, call.args[1].value), file


def read():
    with PATH.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def updated():
    old, new = read(), read()
    for message in list(new)[1:]:
        del new[message.id]
    for message, file in messages_in_source():
        known = old.get(message)
        new.add(message, known.string if known else None, [(file, None)]).flags.clear()
    return new


def save(catalogue):
    with PATH.open("wb") as file:
        pofile.write_po(file, catalogue, width=120, ignore_obsolete=True)


if __name__ == "__main__":
    save(updated())
