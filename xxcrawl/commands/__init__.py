"""Scrapy commands that the project overrides."""
