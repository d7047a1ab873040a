"""Runs a 91 job (crawler.v1, v2 or v3) from the checkout. The job's `config` names the site."""

import time

CRAWLER_NAME = "xxcrawl"
CRAWLER_PROTOCOL = "crawler.v2"

if __name__ == "__main__":
    started_at = time.monotonic()

    from xxcrawl.adapter import main
    from xxcrawl.protocol.job import PROTOCOLS

    main(PROTOCOLS, {}, started_at)
