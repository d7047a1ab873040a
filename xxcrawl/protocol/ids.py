"""Ids that the host stores unchanged. Hosts keep these for good, so the rule must never change."""

from __future__ import annotations

import hashlib
import re

_SURVIVES_THE_HOST = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9_.-]{0,158}[A-Za-z0-9])?")


def host_id(native: str) -> str:
    """The site's own id where the host would leave it alone, else a hash of it."""
    if _SURVIVES_THE_HOST.fullmatch(native):
        return native
    return "h-" + hashlib.sha256(native.encode("utf-8", "surrogatepass")).hexdigest()[:24]


def rewritten(source_id: str) -> str:
    """As a v1 or v2 host stores another script's id."""
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", source_id).strip("._-")[:160]
