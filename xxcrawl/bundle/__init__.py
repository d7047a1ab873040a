"""Packs Scrapy, the crawler and one site into the single file that a 91 host takes."""
