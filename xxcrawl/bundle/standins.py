"""Modules that Scrapy imports and a bundle never uses. Standing in for them leaves every vendored file unedited."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import NoReturn

REASONS = {
    "scrapy.utils.ssl": "it needs pyOpenSSL, which the host lacks; TLS comes from Python's ssl",
    "brotli": "it is compiled, and the encoding is never asked for",
    "backports": "it only holds zstd",
    "backports.zstd": "it is compiled, and the encoding is never asked for",
    "twisted.internet.asyncioreactor": "there is no reactor, and it would load all of Twisted's networking",
    "twisted.internet.base": "only a reactor's timers need it",
    "twisted.internet.threads": "only a reactor has a thread pool",
    "twisted.web": "it is a web server, imported for its table of status texts",
    "twisted.web.http": "it is a web server, imported for its table of status texts",
    "scrapy.resolver": "names are looked up by the address guard",
    "scrapy.http.request.rpc": "XML-RPC is slow to import, and is never spoken",
    "scrapy.utils.display": "it colours the output of Scrapy's own commands, and is slow to import",
}


class NotBundled(ValueError):
    """A ValueError, so that a reply in an encoding that we did not ask for costs only that page."""


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)

        def refuse(*arguments: object, **named: object) -> NoReturn:
            raise NotBundled(f"{self.__name__}.{name} is not in the bundle: {REASONS[self.__name__]}")

        return type(name, (), {"__init__": refuse})


def install() -> None:
    for name in REASONS:
        sys.modules[name] = _StandIn(name)
        parent, _, child = name.rpartition(".")
        if parent in REASONS:
            setattr(sys.modules[parent], child, sys.modules[name])
