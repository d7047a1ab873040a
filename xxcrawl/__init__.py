"""A general video crawler for the 91 video library."""

__version__ = "0.1.0"
