"""Scrapy's lines about items, without the items: their headers may hold cookies."""

from __future__ import annotations

import logging
from typing import Any

from scrapy.logformatter import LogFormatter, LogFormatterResult


class DiscreetLogFormatter(LogFormatter):
    def scraped(self, item: Any, *context: Any, **named: Any) -> LogFormatterResult:
        return {"level": logging.DEBUG, "msg": "Scraped %s", "args": (item["source_id"],)}

    def dropped(self, item: Any, exception: BaseException, *context: Any, **named: Any) -> LogFormatterResult:
        return {"level": logging.DEBUG, "msg": "Dropped an item: %s", "args": (exception,)}

    def item_error(self, item: Any, exception: BaseException, *context: Any, **named: Any) -> LogFormatterResult:
        return {"level": logging.ERROR, "msg": "A pipeline failed: %s", "args": (exception,)}
