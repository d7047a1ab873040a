"""What is asked of the index."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable

from xxcrawl.store import words
from xxcrawl.store.capture import Capture, capture_in
from xxcrawl.store.documents import Document, Fetched, Hit
from xxcrawl.store.indexer import copy_key

RANKED_MATCHES = 3000  # ranking every document that holds "the" would take as long as the store is large
_TITLE_WEIGHT = 5
_MOST_PIECES = 12
_NEWEST_FIRST = "ORDER BY time DESC, position DESC"


def search(db: sqlite3.Connection, query: str, limit: int) -> list[Hit]:
    if not (terms := words.search_terms(query)):
        return []
    matches = db.execute(
        f"SELECT bm25(words, {_TITLE_WEIGHT}), rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?",
        (words.match_expression(terms), max(RANKED_MATCHES, min(limit, 1 << 32))),
    )
    hits: dict[str, Hit] = {}
    for _, number in sorted(matches, key=lambda match: match[0]):
        if len(hits) >= limit:
            break
        document = _version(db, number)
        if document.id not in hits:
            captures = _captures(db, _versions_of(db, document.id))
            hits[document.id] = Hit(document, captures, words.excerpt_for_search(document.text, terms))
    return list(hits.values())


def quote(db: sqlite3.Connection, text: str, document_id: str, limit: int) -> list[Hit]:
    if not (wanted := words.comparable(words.cleaned(text))):
        return []
    pieces = words.unbroken_pieces(wanted)[:_MOST_PIECES]
    conditions = [f"(instr(text, ?{n}) OR instr(title, ?{n}))" for n in range(1, len(pieces) + 1)]
    conditions.append(f"id = ?{len(pieces) + 1}" if document_id else "1")
    candidates = f"SELECT number, id, title, text FROM versions WHERE {' AND '.join(conditions)} ORDER BY number DESC"
    holding: dict[str, list[int]] = {}
    for number, found_id, title, body in db.execute(candidates, [*pieces, document_id] if document_id else pieces):
        has_room = found_id in holding or len(holding) < limit
        if has_room and (words.holds(body, wanted) or words.holds(title, wanted)):
            holding.setdefault(found_id, []).append(number)
    documents = [(_version(db, numbers[0]), _captures(db, numbers)) for numbers in holding.values()]
    return [Hit(found, captures, words.excerpt_for_quote(found.text, wanted)) for found, captures in documents]


def document(db: sqlite3.Connection, document_id: str) -> Hit | None:
    newest = db.execute(
        f"""SELECT number FROM versions JOIN sources ON version = number JOIN captures ON position = capture
            WHERE versions.id = ? {_NEWEST_FIRST} LIMIT 1""",
        [document_id],
    ).fetchone()
    return Hit(_version(db, newest[0]), _captures(db, _versions_of(db, document_id))) if newest else None


def fetched(db: sqlite3.Connection, capture_id: str) -> Fetched | None:
    found = db.execute("SELECT position, line, fault FROM captures WHERE id = ?", [capture_id]).fetchone()
    if not (found and (capture := capture_in(found[1]))):
        return None
    numbers = db.execute("SELECT version FROM sources WHERE capture = ? ORDER BY place", [found[0]]).fetchall()
    return Fetched(capture, tuple(_version(db, number) for (number,) in numbers), capture.message or found[2] or "")


def newest_copy(db: sqlite3.Connection, url: str, mode: str, recipe: str) -> Capture | None:
    found = db.execute(
        "SELECT line FROM captures WHERE copy_of = ? ORDER BY time DESC, recipe = ? DESC, position DESC LIMIT 1",
        (copy_key(url, mode), recipe),
    ).fetchone()
    return capture_in(found[0]) if found else None


def _version(db: sqlite3.Connection, number: int) -> Document:
    columns = "SELECT id, kind, title, text, url, meta FROM versions WHERE number = ?"
    document_id, kind, title, text, url, meta = db.execute(columns, [number]).fetchone()
    return Document(document_id, kind, title, text, url, json.loads(meta))


def _versions_of(db: sqlite3.Connection, document_id: str) -> list[int]:
    return [number for (number,) in db.execute("SELECT number FROM versions WHERE id = ?", [document_id])]


def _captures(db: sqlite3.Connection, versions: Iterable[int]) -> tuple[str, ...]:
    rows = db.execute(
        f"""SELECT id FROM sources JOIN captures ON position = capture
            WHERE version IN ({", ".join(map(str, versions))}) {_NEWEST_FIRST}"""
    )
    return tuple(dict.fromkeys(capture_id for (capture_id,) in rows))
