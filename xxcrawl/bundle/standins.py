"""Modules that Scrapy imports and a bundle never or seldom uses. Stand-ins leave every vendored file unedited."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

REASONS = {
    "scrapy.utils.ssl": "it needs pyOpenSSL, which the host lacks; TLS comes from Python's ssl",
    "brotli": "it is compiled, and the encoding is never asked for",
    "backports": "it only holds zstd",
    "backports.zstd": "it is compiled, and the encoding is never asked for",
    "twisted.internet.asyncioreactor": "there is no reactor, and it would load all of Twisted's networking",
    "twisted.internet.base": "only a reactor's timers need it",
    "twisted.internet.interfaces": "they describe a reactor and its transports",
    "twisted.internet.task": "without a reactor, Scrapy's timers are asyncio's",
    "twisted.internet.threads": "only a reactor has a thread pool",
    "twisted.web": "it is a web server, imported for its table of status texts",
    "twisted.web.http": "it is a web server, imported for its table of status texts",
    "scrapy.resolver": "names are looked up by the address guard",
    "scrapy.http.request.rpc": "XML-RPC is slow to import, and is never spoken",
    "scrapy.utils.display": "it colours the output of Scrapy's own commands, and is slow to import",
    "scrapy.utils.curl": "no request is made from a curl command",
    "scrapy.utils.versions": "the versions of packages are not logged, and are slow to look up",
    "scrapy.spidermiddlewares.referer": "a redirect keeps its Referer",
    "logging.config": "the adapter sets up logging",
    "scrapy.spiders.crawl": "the spider xx is the only one",
    "scrapy.spiders.feed": "the spider xx is the only one",
    "scrapy.spiders.sitemap": "the spider xx is the only one",
}
# Few runs need these, so each is imported at its first use. The names beside it can be imported without that.
POSTPONED = {
    "charset_normalizer": ("from_bytes",),
    "jmespath": (),
    "scrapy.responsetypes": ("responsetypes",),
    "sqlite3": (),
    "twisted.logger": ("Logger",),
    "twisted.python.log": (),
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


class _Promised:
    """An object, or the result of a call, that is made when one of its attributes is first asked for."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._made = cache(make)

    def __call__(self, *arguments: object, **named: object) -> _Promised:
        return _Promised(lambda: self._made()(*arguments, **named))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._made(), name)


class _Postponed(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name in POSTPONED[self.__name__]:
            return _Promised(lambda: getattr(self._real(), name))
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._real(), name)

    def _real(self) -> ModuleType:
        if sys.modules.get(self.__name__) is self:
            sys.modules.pop(self.__name__, None)
        return import_module(self.__name__)


def install() -> None:
    sys.modules.update({name: _Postponed(name) for name in POSTPONED})
    for name in REASONS:
        sys.modules[name] = _StandIn(name)
        parent, _, child = name.rpartition(".")
        if parent in REASONS:
            setattr(sys.modules[parent], child, sys.modules[name])
