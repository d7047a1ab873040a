"""The one set of Scrapy settings, for `scrapy crawl xx`, `runner.py` and the bundle.

The `_BASE` settings are replaced, not amended: Scrapy imports a component even to switch it off, and several of its
own need packages that the host lacks, listen on a port, or read local files. Ours stand there too, which leaves
the plain settings to a user's own components.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import xxcrawl
from xxcrawl import limits

if TYPE_CHECKING:
    from xxcrawl.plan.profile import Profile

BOT_NAME = "xxcrawl"
SPIDER_MODULES = ["xxcrawl.spiders"]
COMMANDS_MODULE = "xxcrawl.commands"
TWISTED_REACTOR_ENABLED = False

DOWNLOADER = "xxcrawl.net.pacing.PacedDownloader"
# Without a reactor Scrapy overwrites DOWNLOAD_HANDLERS_BASE, so the handler is named here.
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "xxcrawl.net.handler.ThreadedHttpHandler"),
    **dict.fromkeys(("data", "file", "ftp", "s3")),
}
DOWNLOADER_MIDDLEWARES_BASE = {
    "xxcrawl.store.hooks.StoreMiddleware": 50,
    "xxcrawl.net.guard.AddressGuard": 90,
    "xxcrawl.net.robots.RobotsMiddleware": 100,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    "xxcrawl.net.retry.RetryMiddleware": 550,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
    "xxcrawl.net.redirects.VerbatimRedirectMiddleware": 600,
    "xxcrawl.net.credentials.CredentialsMiddleware": 700,
    "xxcrawl.net.proxy.ProxyMiddleware": 750,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
    "xxcrawl.extensions.RunClock": 0,
}
# A user's pipelines, numbered 0 to 1000 by custom, get a valid item, and what they leave of it is what goes out.
ITEM_PIPELINES_BASE = {
    "xxcrawl.pipelines.ValidationPipeline": -1,
    "xxcrawl.pipelines.RevalidationPipeline": 1010,
    "xxcrawl.pipelines.BudgetPipeline": 1020,
    "xxcrawl.store.hooks.StorePipeline": 1030,
    "xxcrawl.pipelines.JsonLinesPipeline": 1040,
}

USER_AGENT = xxcrawl.USER_AGENT
CONCURRENT_REQUESTS = 0  # the limits are for each host
CONCURRENT_REQUESTS_PER_DOMAIN = limits.SITE_REQUESTS
DOWNLOAD_TIMEOUT = limits.REQUEST_SECONDS
DOWNLOAD_WARNSIZE = 0
REDIRECT_MAX_TIMES = limits.REDIRECTS
FEED_EXPORT_ENCODING = "utf-8"

LOG_LEVEL = "INFO"
LOG_FORMATTER = "xxcrawl.logformatter.DiscreetLogFormatter"
LOG_VERSIONS: list[str] = []

# Ours. docs/scrapy.md describes those that users may set.
XX_PROXY = ""
XX_SITE_URL = ""
XX_SEEN_FILE = ""
XX_OUTPUT_DIR = ""
XX_STORE = ""
XX_OFFLINE = False
XX_EVENTS = True
XX_HEARTBEAT = 60
XX_MEDIA_CONCURRENCY = limits.MEDIA_REQUESTS
XX_LONGEST_HOLD = limits.HOLD_SECONDS
XX_ALLOW_PRIVATE = True  # whether whoever starts the crawl may name a private address
XX_WAIT_FOR_HOST = False
XX_DIALOGUE = False
XX_STARTED_AT = 0.0


def for_profile(profile: Profile) -> dict[str, Any]:
    settings = {
        "USER_AGENT": profile.user_agent,
        "DOWNLOAD_TIMEOUT": profile.timeout,
        "DOWNLOAD_DELAY": profile.delay,
        "CONCURRENT_REQUESTS_PER_DOMAIN": profile.concurrency,
        "XX_MEDIA_CONCURRENCY": profile.media_concurrency,
        "XX_SITE_URL": profile.url,
        "XX_PAGE_HEADERS": dict(profile.headers["pages"]),
        "XX_COOKIES": dict(profile.cookies),
        "XX_STORE": profile.store,
    }
    return {**settings, "XX_OFFLINE": True, "RETRY_ENABLED": False} if profile.offline else settings
