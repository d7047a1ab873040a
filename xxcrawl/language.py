"""The language of everything that people read. It is English until a command or a bundle chooses another.

A message is written whole, in English, as `tr("Wrote {path}.", path=path)`. One that is made at import is marked with
`later`, and goes through `tr` where it is used. What `tr` gives is compared or stored only through `in_english`.
"""

from __future__ import annotations

import contextlib
import functools
import gettext
import io
import locale
import os
import unicodedata
from collections.abc import Container, Iterator
from importlib import resources

ENGLISH = "en"
CATALOGUES = {"zh": "locale/zh_CN.po"}
PACKED = "locale/messages.mo"  # only a bundle has it

_translations = gettext.NullTranslations()
_spoken = ENGLISH


class _Translated(str):
    english: str


def tr(message: str, /, **values: object) -> str:
    text = _translations.gettext(message) if message else ""
    if text == message:
        return _filled(message, values)
    translated = _Translated(_filled(text, values))
    originals = {
        name: in_english(value) for name, value in values.items() if isinstance(value, _Translated | Exception)
    }
    translated.english = _filled(message, values | originals)
    return translated


def in_english(text: str | Exception) -> str:
    """The original of what `tr` gave, or of an error with that message."""
    inner = text.args[0] if isinstance(text, Exception) and len(text.args) == 1 else text
    return inner.english if isinstance(inner, _Translated) else str(text)


def tr_count(singular: str, plural: str, count: int, /, **values: object) -> str:
    return _translations.ngettext(singular, plural, count).format(count=count, **values)


def later(message: str) -> str:
    return message


def padded(text: str, columns: int) -> str:
    """As `ljust`, or `rjust` for negative `columns`, in a terminal, where a Chinese character takes two."""
    width = abs(columns) - sum(unicodedata.east_asian_width(character) == "W" for character in text)
    return text.rjust(width) if columns < 0 else text.ljust(width)


def translations() -> gettext.NullTranslations:
    return _translations


def spoken() -> str:
    return _spoken


def named(locale_name: str) -> str | None:
    """Which of our languages `zh_CN.UTF-8`, `en-GB` or Windows' `Chinese (Simplified)_China` means."""
    name = locale_name.strip().lower()
    if name.startswith(("zh", "chinese")):
        return "zh"
    return ENGLISH if name.startswith("en") or name.partition(".")[0] in ("c", "posix") else None


def of_the_user() -> str:
    """By gettext's variables in gettext's order. Windows sets none of them."""
    variables = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    wishes = next(filter(None, variables), None) or locale.setlocale(locale.LC_CTYPE)
    return next(filter(None, map(named, wishes.split(":"))), ENGLISH)


@contextlib.contextmanager
def speaking(language: str) -> Iterator[None]:
    global _spoken, _translations
    before = _spoken, _translations
    _spoken, _translations = language, _loaded(language)
    try:
        yield
    finally:
        _spoken, _translations = before


def speak_as_packed() -> None:
    """A bundle speaks the language that it was made in, whatever the host's locale is."""
    global _translations
    with contextlib.suppress(FileNotFoundError), resources.files("xxcrawl").joinpath(PACKED).open("rb") as file:
        _translations = gettext.GNUTranslations(file)


def compiled(language: str, only: Container[object] | None = None) -> bytes:
    """The catalogue as a .mo file; with `only`, just those messages."""
    from babel.messages import mofile, pofile  # a bundle has no Babel

    with resources.files("xxcrawl").joinpath(CATALOGUES[language]).open("rb") as file:
        catalogue = pofile.read_po(file)
    for message in list(catalogue):
        english = message.id if isinstance(message.id, str) else message.id[0]
        if english and only is not None and english not in only:
            del catalogue[message.id]
    buffer = io.BytesIO()
    mofile.write_mo(buffer, catalogue)
    return buffer.getvalue()


@functools.cache
def _loaded(language: str) -> gettext.NullTranslations:
    if language == ENGLISH:
        return gettext.NullTranslations()
    return gettext.GNUTranslations(io.BytesIO(compiled(language)))


def _filled(text: str, values: dict[str, object]) -> str:
    return text.format(**values) if values else text
