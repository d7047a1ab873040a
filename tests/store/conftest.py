import asyncio
from datetime import timedelta

import pytest

from tests.store.web import Site
from xxcrawl.store.api import Capture, Client, Store


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "商店 store"


@pytest.fixture
def store(folder):
    return Store(folder)


@pytest.fixture
def fetch(store):
    def fetch(url, *, seconds=3600, mode="page", recipe="page", into=store, **client_options):
        async def run():
            async with Client(into, **client_options) as client:
                return await client.fetch(url, max_age=timedelta(seconds=seconds), mode=mode, recipe=recipe)

        return asyncio.run(run())

    return fetch


@pytest.fixture
def add(store):
    """Stores a plain text as if it had been fetched, and gives its capture's id."""

    def add(text, url="https://example.test/", recipe="page"):
        capture = Capture(url, "page", recipe=recipe, status=200, headers={"content-type": "text/plain; charset=utf-8"})
        return store.archive.add(capture, text.encode()).id

    return add


@pytest.fixture
def stored_bytes(folder):
    return lambda: b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
