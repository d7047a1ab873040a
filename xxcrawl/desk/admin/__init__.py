"""The client of a 91 host's admin API: uploading crawlers, running them, and reading how they ran."""
