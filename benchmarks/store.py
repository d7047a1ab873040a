"""Times the capture store at 10,000 and 100,000 captures: python benchmarks/store.py [CAPTURES ...]

Every capture gives a document of its own, which is the hardest case for search. One in ten is a web page, and the
others are videos; half are in English and half in Chinese, with words as unevenly common as a language's.
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import json
import os
import platform
import random
import statistics
import string
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from xxcrawl.store.api import Capture, Store
from xxcrawl.store.capture import line_of

SITE = "https://example.test"
REPEATS = 15
_random = random.Random(91)
ENGLISH = ["".join(_random.choices(string.ascii_lowercase, k=_random.randint(3, 9))) for _ in range(20_000)]
CHINESE = ["".join(chr(0x4E00 + _random.randrange(3000)) for _ in range(2)) for _ in range(20_000)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, 20_001)))
QUERIES = {
    "a rare word": ENGLISH[5000],
    "the commonest word": ENGLISH[0],
    "the three commonest words": " ".join(ENGLISH[:3]),
    "the commonest two-character word": CHINESE[0],
    "four characters": CHINESE[0] + CHINESE[1],
    "one character": CHINESE[0][0],
}


def sentence(number: int, length: int) -> str:
    vocabulary, space = (CHINESE, "") if number // 10 % 2 else (ENGLISH, " ")
    return space.join(_random.choices(vocabulary, cum_weights=_ZIPF, k=length))


def body_of(number: int, recipe: str) -> bytes:
    title = sentence(number, 6)
    if recipe == "video":
        item = {"site": SITE, "source_id": str(number), "title": title, "description": sentence(number, 60)}
        return json.dumps(item).encode()
    paragraphs = "".join(f"<p>{sentence(number, 60)}</p>" for _ in range(5))
    return f"<!doctype html><meta charset=utf-8><title>{title}</title><article>{paragraphs}</article>".encode()


def fill(store: Store, captures: int) -> None:
    """Writes the files directly: waiting for the disk after each capture would take most of the run."""
    store.archive.create()
    log = store.archive.folder / "captures/fetch/2026/01.ndjson"
    log.parent.mkdir(parents=True)
    with log.open("wb") as lines:
        for number in range(captures):
            mode, recipe = ("item", "video") if number % 10 else ("page", "page")
            body = body_of(number, recipe)
            digest = hashlib.sha256(body).hexdigest()
            blob = store.archive.blob_path(digest)
            blob.parent.mkdir(parents=True, exist_ok=True)
            blob.write_bytes(body)
            lines.write(line_of(Capture(f"{SITE}/{number}", mode, recipe=recipe, sha256=digest)))


def milliseconds(work: Callable[..., object], argument: str) -> str:
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        found = work(argument)
        times.append(time.perf_counter() - began)
        assert found, f"nothing was found for {argument}"
    return f"{statistics.median(times) * 1000:.1f} ms"


def measure(captures: int) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder)
        fill(store, captures)
        os.sync()  # or the disk would still be writing the blobs while `reindex` is timed
        began = time.perf_counter()
        report = store.reindex()
        seconds = time.perf_counter() - began
        assert report.documents == captures, report
        quoted = store.search(ENGLISH[0])[0].document.title
        return {
            "reindex": f"{seconds:.1f} s",
            "reindex, each capture": f"{seconds / captures * 1000:.2f} ms",
            "size of the index": f"{Path(folder, 'index.sqlite').stat().st_size >> 20} MiB",
            "freshness look-up": milliseconds(store.newest_copy, f"{SITE}/{captures // 20 * 10}"),
            **{f"search, {name}": milliseconds(store.search, query) for name, query in QUERIES.items()},
            "quote": milliseconds(store.quote, quoted),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", type=int, nargs="*", default=[10_000, 100_000])
    sizes = parser.parse_args().captures
    columns = [measure(size) for size in sizes]
    print(f"Python {platform.python_version()} on {platform.machine()}; medians of {REPEATS}\n")
    print(f"| Captures | {' | '.join(f'{size:,}' for size in sizes)} |\n|---|{'---:|' * len(sizes)}")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(column[name] for column in columns)} |")


if __name__ == "__main__":
    main()
