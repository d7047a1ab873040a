"""The Python that a profile may carry. It is the administrator's own, and runs with their rights."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.plan.table import refusal

Hook = Callable[..., Any]


def compile_hooks(code: str) -> dict[str, Hook]:
    namespace: dict[str, Any] = {"__name__": "hooks"}
    try:
        exec(compile(code, "hooks", "exec", dont_inherit=True), namespace)
    except Exception as error:
        raise refusal("hooks", f"{type(error).__name__}: {error}") from None
    return {name: _guarded(name, value) for name, value in namespace.items() if callable(value)}


def _guarded(name: str, hook: Hook) -> Hook:
    def call(*arguments: object) -> Any:
        try:
            return hook(*arguments)
        except CrawlError:
            raise
        except Exception as error:
            raise CrawlError(
                Reason.PROFILE,
                tr("the hook {name} failed: {error}: {cause}", name=name, error=type(error).__name__, cause=error),
            ) from None

    return call
