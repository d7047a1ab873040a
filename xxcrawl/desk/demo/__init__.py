"""A small video site of the project's own, for trying xxcrawl with no network."""
