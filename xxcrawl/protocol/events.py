"""The events of crawler.v1 and v2."""

from __future__ import annotations

from collections.abc import Mapping

from xxcrawl.protocol.channel import Channel


class Events:
    """Counts the items itself, since each event must state exactly the number written before it."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self._emitted = 0

    def item(self, item: Mapping[str, object]) -> None:
        self._emitted += 1
        self.channel.send({"type": "item", **item})

    def progress(self, checked: int, message: str) -> None:
        self.channel.send({"type": "progress", **self._counts(checked), "message": message})

    def done(self, checked: int) -> None:
        self.channel.send({"type": "done", "stats": self._counts(checked)})

    def _counts(self, checked: int) -> dict[str, int]:
        return {"checked": max(checked, self._emitted), "emitted": self._emitted}
