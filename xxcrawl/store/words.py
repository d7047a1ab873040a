"""Text as the index holds it, as a search asks for it, and as a quote is compared."""

from __future__ import annotations

import re
import unicodedata

from xxcrawl.text import one_line

# Kana, Han and Hangul, where spaces don't tell the words apart.
_UNSPACED = "\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
_QUOTES = "'\"`´‘’‚‛“”„‟‹›«»′″ʼ「」『』〝〞＂＇"
_LETTER = re.compile(f"[^\\W{_UNSPACED}{_QUOTES}]")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WRAPPED_RUN = re.compile(f"[{_UNSPACED}]+(?:\n[{_UNSPACED}]+)*")  # a PDF breaks its lines inside words
_GAP = re.compile(f"[\\s{_QUOTES}]+")
_UNBROKEN = re.compile(f"[{_UNSPACED}]|{_LETTER.pattern}+")
_TYPOGRAPHY = re.compile("[\xad\u200b\u2060\ufeff\ufb00-\ufb06]")  # invisible breaks, and ligatures
_EXCERPT_CHARACTERS = 160
_STEM_CHARACTERS = 5


def cleaned(text: str) -> str:
    """`text` with its lines, and with nothing that a terminal would act on."""
    text = _TYPOGRAPHY.sub(lambda mark: unicodedata.normalize("NFKC", mark[0]) if mark[0].isalpha() else "", text)
    return unicodedata.normalize("NFC", "\n".join(map(one_line, text.splitlines())).strip())


def indexed(title: str, text: str) -> tuple[str, str, str]:
    """The index's columns. Unspaced text becomes overlapping pairs, and the last column has each character of it."""
    title, text = _caseless(title), _caseless(text)
    characters = " ".join(dict.fromkeys("".join(_UNSPACED_RUN.findall(title + text))))
    return _WRAPPED_RUN.sub(_spaced_pairs, title), _WRAPPED_RUN.sub(_spaced_pairs, text), characters


def search_terms(query: str) -> list[str]:
    pieces = _UNSPACED_RUN.sub(r" \g<0> ", _caseless(cleaned(query))).split()
    return [piece for piece in dict.fromkeys(pieces) if any(map(str.isalnum, piece))]


def match_expression(terms: list[str]) -> str:
    """Each term is an FTS5 string, so nothing in it is syntax."""
    return " ".join('"{}"'.format(_UNSPACED_RUN.sub(_spaced_pairs, term).replace('"', '""')) for term in terms)


def comparable(text: str) -> str:
    """Without white space and quotation marks, except where they part two words or stand inside one."""

    def kept(gap: re.Match[str]) -> str:
        if not (gap.start() and _LETTER.match(text, gap.start() - 1) and _LETTER.match(text, gap.end())):
            return ""
        return " " if any(map(str.isspace, gap[0])) else "'"

    return _GAP.sub(kept, text)


def holds(text: str, quote: str) -> bool:
    """Whether `text` holds the comparable `quote`. Whoever quotes may change the case of the first letter."""
    text = comparable(text)
    return quote in text or quote[0].swapcase() + quote[1:] in text


def unbroken_pieces(quote: str) -> list[str]:
    """What any text that holds the comparable `quote` holds letter for letter, longest first."""
    return sorted(dict.fromkeys(_UNBROKEN.findall(quote[1:])), key=len, reverse=True)


def excerpt_for_search(text: str, terms: list[str]) -> str:
    stems = "|".join(re.escape(term[:_STEM_CHARACTERS]) for term in sorted(terms, key=len, reverse=True)[:2])
    return _excerpt(text, re.search(stems, text, re.IGNORECASE))


def excerpt_for_quote(text: str, quote: str) -> str:
    letters = _GAP.sub("", quote)[:_EXCERPT_CHARACTERS]
    return _excerpt(text, re.search(f"(?:{_GAP.pattern})?".join(map(re.escape, letters)), text, re.IGNORECASE))


def _excerpt(text: str, found: re.Match[str] | None) -> str:
    start = max(found.start() - _EXCERPT_CHARACTERS // 4, 0) if found else 0
    end = start + _EXCERPT_CHARACTERS
    return f"{'…' * (start > 0)}{one_line(text[start:end])}{'…' * (end < len(text))}"


def _caseless(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _spaced_pairs(match: re.Match[str]) -> str:
    run = match[0].replace("\n", "")
    return f" {' '.join(map(str.__add__, run, run[1:])) or run} "
