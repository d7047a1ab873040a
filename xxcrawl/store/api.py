"""The capture store's public names. docs/store.md describes them."""

from xxcrawl.store.capture import Capture, StoreError
from xxcrawl.store.client import Client
from xxcrawl.store.documents import Document, Fetched, Hit, Recipe, Reindexed
from xxcrawl.store.store import Store

__all__ = ["Capture", "Client", "Document", "Fetched", "Hit", "Recipe", "Reindexed", "Store", "StoreError"]
