"""Seeded video sites whose structure and words are both invented, each with a judge of what a crawl found."""

from tests.invented.site import site_for

__all__ = ["site_for"]
