"""Only for `scrapyd-deploy`, which builds an egg with this file. The project is described in pyproject.toml."""

from setuptools import setup

setup()
