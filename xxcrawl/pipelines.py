"""Items are validated, counted against the budget, and written as JSON Lines."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from xxcrawl.errors import CrawlError
from xxcrawl.protocol.events import Events
from xxcrawl.protocol.item import valid_item


class ValidationPipeline:
    def __init__(self, output_dir: Path | None = None) -> None:
        self._output_dir = output_dir

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> ValidationPipeline:
        output_dir = crawler.settings["XX_OUTPUT_DIR"]
        return cls(Path(output_dir) if output_dir else None)

    def process_item(self, item: Any) -> dict[str, Any]:
        try:
            return valid_item(ItemAdapter(item), self._output_dir)
        except CrawlError as error:
            raise DropItem(str(error)) from None


class RevalidationPipeline(ValidationPipeline):
    """Holds what a user's pipelines have changed to the same rules."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> ValidationPipeline:
        if not crawler.settings.getdict("ITEM_PIPELINES"):
            raise NotConfigured
        return super().from_crawler(crawler)


class BudgetPipeline:
    """Makes CLOSESPIDER_ITEMCOUNT exact, and lets each id out once."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._ids: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> BudgetPipeline:
        if crawler.settings.getbool("XX_DIALOGUE"):
            raise NotConfigured("a v3 host keeps the budget, and may ask for a video twice")
        return cls(crawler.settings.getint("CLOSESPIDER_ITEMCOUNT"))

    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        if item["source_id"] in self._ids:
            raise DropItem("its source_id has already come")
        if 0 < self._budget <= len(self._ids):
            raise DropItem("the budget is spent")
        self._ids.add(item["source_id"])
        return item


class JsonLinesPipeline:
    def __init__(self, events: Events) -> None:
        self._events = events

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> JsonLinesPipeline:
        if (events := getattr(crawler.spider, "events", None)) is None:
            raise NotConfigured
        return cls(events)

    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        self._events.item(item)
        return item
