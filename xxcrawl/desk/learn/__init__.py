"""`xxcrawl learn`: sources of drafts (the pages, an example, a browser), then one proof, then one profile."""
