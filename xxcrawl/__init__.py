"""A general video crawler for the 91 video library."""

__version__ = "0.1.0"
USER_AGENT = f"Mozilla/5.0 (compatible; xxcrawl/{__version__})"
