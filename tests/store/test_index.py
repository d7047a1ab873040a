"""Search, quotes, recipes and rebuilding."""

import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.store.web import STORY
from xxcrawl.store.api import Document, Store, StoreError


def lines(body, capture):
    for line in body.decode().splitlines():
        name, _, text = line.partition(": ")
        yield Document(name, "line", name, text)


@pytest.mark.parametrize(
    "query",
    [
        "kites dawn",
        "KITE",
        "harbour's",
        "dawn, and nobody",
        "风筝",
        "筝",
        "始",
        "比赛在清晨",
        "清晨 kites",
        "ｋｉｔｅｓ",
    ],
)
def test_search_finds(store, add, query):
    capture = add(STORY)
    add("Nothing of the kind. 风景很好。", "https://example.test/other")
    assert [hit.captures for hit in store.search(query)] == [(capture,)]


@pytest.mark.parametrize(
    "query", ["筝风", "风筝开始", "kites OR zebra", "kit*", "NEAR(kites dawn)", "text:kites", '"', ""]
)
def test_search_does_not_find(store, add, query):
    add(STORY)
    assert store.search(query) == []


@settings(max_examples=60, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from("\"'*^:()-+{}\\\0 ,%_\ud800风aßİ") | st.characters()))
def test_whatever_is_typed_is_text(store, add, typed):
    stored = f"kites {typed}".encode(errors="replace")
    capture = add(stored.decode(), f"https://example.test/{stored.hex()}")
    assert all("kites" in hit.document.text for hit in store.search(f"kites {typed}"))
    assert any(capture in hit.captures for hit in store.quote(stored.decode(), limit=1000))


def test_a_title_outranks_a_mention(folder, add):
    add("kites: on flying\nboats: and kites too\ngulls: no\nterns: no\ncrabs: no", recipe="lines")
    store = Store(folder, {"lines": lines})
    assert [hit.document.id for hit in store.search("kites")] == ["kites", "boats"]
    assert len(store.search("kites", limit=1)) == 1


@pytest.mark.parametrize(
    ("text", "quote", "stands"),
    [
        (STORY, "the harbour's\n kites  rose", True),
        (STORY, "“kites rose at dawn”", True),
        (STORY, "风筝 比赛", True),
        (STORY, "the harbour's kites fell", False),
        (STORY, "kites at dawn", False),
        (STORY, "kites ROSE", False),
        (STORY, " “” ", False),
        ("他说：「风筝比\n赛开始」", "他说：“风筝比赛开始”", True),
        ("the ﬁrst har\xadbour\xa0wall", "first harbour wall", True),
        ("we’ll go now here", "well go", False),
        ("we’ll go now here", "go nowhere", False),
    ],
)
def test_quote(store, add, text, quote, stands):
    capture = add(text)
    assert [hit.captures for hit in store.quote(quote)] == ([(capture,)] if stands else [])


def test_a_quote_names_only_the_captures_that_hold_it(store, add):
    first, second, third = add("kites rose"), add("kites fell"), add("kites rose")
    (hit,) = store.search("kites")
    assert hit.captures == (third, second, first)
    assert store.quote("kites rose")[0].captures == (third, first)
    assert store.quote("kites fell", hit.document.id)[0].captures == (second,)
    assert store.quote("kites fell", "another") == []
    assert store.document(hit.document.id).document.text == "kites rose"


def test_an_excerpt_shows_the_place(store, add):
    add(f"{'Calm. ' * 100}{STORY}{' Calm.' * 100}")
    assert "kites rose" in store.search("kite")[0].excerpt
    assert "harbour’s kites" in store.quote("harbour's kites")[0].excerpt


def test_a_rebuilt_index_answers_the_same(store, add, folder):
    for number in range(12):
        add(f"kites {'and gulls ' * (number % 3)}风筝", f"https://example.test/{number % 5}")
        before = store.search("kites"), store.search("风筝"), store.quote("gulls")
    (folder / "index.sqlite").unlink()
    assert store.reindex().captures == 12
    assert (store.search("kites"), store.search("风筝"), store.quote("gulls")) == before


def test_a_damaged_index_is_named_and_reindex_mends_it(store, add, folder):
    add("kites")
    (folder / "index.sqlite").write_text("no database" * 100)
    with pytest.raises(StoreError, match="run xxcrawl reindex"):
        store.search("kites")
    assert store.reindex().documents == 1


def test_a_log_that_was_replaced_is_noticed(store, add):
    add("kites")
    (log,) = store.archive.logs()
    assert store.search("kites")
    log.unlink()
    add("gulls", "https://example.test/a-longer-line")
    assert (len(store.search("kites")), len(store.search("gulls"))) == (0, 1)


def test_an_older_month_that_is_copied_in_is_noticed(store, add, folder):
    add("kites")
    shutil.move(store.archive.logs()[0], folder / "away")
    add("gulls")
    assert not store.search("kites")
    (folder / "captures/fetch/2001").mkdir()
    shutil.move(folder / "away", folder / "captures/fetch/2001/01.ndjson")
    assert store.search("kites")


def test_one_capture_gives_many_documents_and_one_document_has_many_captures(folder, add):
    first, second = add("a: kites\nb: gulls", recipe="lines"), add("b: gulls", "https://other.test/", "lines")
    store = Store(folder, {"lines": lines})
    assert [document.id for document in store.capture(first).documents] == ["a", "b"]
    assert store.document("b").captures == (second, first)


def test_reindex_reads_with_the_recipe_of_today(folder, add):
    add("a: kites", recipe="lines")
    assert Store(folder, {"lines": lines}).search("kites")
    mended = Store(folder, {"lines": lambda body, capture: [Document("a", "line", "", "gulls")]})
    mended.reindex()
    assert (len(mended.search("kites")), len(mended.search("gulls"))) == (0, 1)


def test_an_unregistered_recipe_is_named_and_its_documents_stay(store, folder, add):
    add("a: kites", recipe="lines")
    before = Store(folder, {"lines": lines}).search("kites")
    assert store.reindex().unregistered == {"lines": 1}
    assert store.search("kites") == before != []


def test_captures_wait_for_their_recipe(store, folder, add, caplog):
    add("a: kites", recipe="lines")
    assert store.search("kites") == []
    assert '"lines" is not registered' in caplog.text
    assert Store(folder, {"lines": lines}).search("kites")


def test_a_recipe_that_raises_costs_only_that_capture(folder, add):
    broken, _ = add("a: kites", recipe="broken"), add("kites")
    store = Store(folder, {"broken": lambda body, capture: [1 / 0]})
    assert len(store.search("kites")) == 1
    assert "ZeroDivisionError" in store.capture(broken).fault
    assert list(store.reindex().faults) == [broken]


def test_an_interrupted_reindex_leaves_the_index_as_it_was(store, folder, add):
    def interrupt(done, total):
        raise KeyboardInterrupt

    add("a: kites", recipe="lines")
    assert Store(folder, {"lines": lines}).search("kites")
    with pytest.raises(KeyboardInterrupt):
        Store(folder, progress=interrupt).reindex()
    assert store.search("kites")


def test_progress_counts_only_what_is_new(folder, add):
    told = []
    store = Store(folder, progress=lambda done, total: told.append((done, total)))
    for texts in ["kites", "gulls"], [], ["terns"]:
        list(map(add, texts))
        store.search("kites")
    assert told == [(1, 2), (2, 2), (1, 1)]
