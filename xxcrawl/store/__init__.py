"""The capture store. Its public names are in `xxcrawl.store.api`; every crawl imports this file, so it stays empty."""
