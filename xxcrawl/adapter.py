"""The protocol adapter behind `runner.py` and the bundle: a job in, Scrapy settings out, and an exit code."""

from __future__ import annotations

import argparse
import asyncio
import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Awaitable, Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from xxcrawl.errors import XxcrawlError, with_reason
from xxcrawl.language import tr
from xxcrawl.logs import log_for_host, log_to_stderr
from xxcrawl.protocol.channel import Channel, claim_stdout
from xxcrawl.protocol.job import V3, Job, a_little_before, read_job

if TYPE_CHECKING:
    from xxcrawl.crawl.session import Session

logger = logging.getLogger(__name__)

_LONGEST_V3_HOLD = 30  # the host is told of a longer one, and does the waiting


def main(
    protocols: Collection[str], site: Mapping[str, Any], started_at: float, clean_up: Callable[[], object] = tuple
) -> NoReturn:
    """Runs the job that the command line names, on `site`: a profile's keys, which the job's `config` overrides."""
    for ending in signal.SIGINT, signal.SIGTERM:
        signal.signal(ending, signal.SIG_DFL)  # nothing needs saving, so it ends at once and in silence
    parser = argparse.ArgumentParser(description=tr("A crawler for the 91 video library, which starts it with a job."))
    parser.add_argument("--job", required=True, type=Path, help=tr("the job.json that the host wrote"))
    job_file = parser.parse_args().job
    channel = claim_stdout()
    log_to_stderr()
    exit_code = 1
    try:
        job = read_job(job_file, protocols, time.monotonic() - started_at)
        log_for_host(as_json=job.protocol == V3)
        _run(job, site, channel, started_at)
        exit_code = 0
    except XxcrawlError as error:
        logger.error("failed: %s", with_reason(error))
    except ImportError as error:
        logger.error(tr("failed: this host lacks the Python package %s: %s"), error.name or "", error)
    except Exception as error:
        logger.error(tr("failed: a fault in xxcrawl itself: %s: %s"), type(error).__name__, error)
    sys.stderr.flush()
    clean_up()
    os._exit(exit_code)  # threads may be stuck on a dead socket or on stdin


def settings_for(job: Job, started_at: float) -> dict[str, Any]:
    settings = {"XX_PROXY": job.proxy, "XX_STARTED_AT": started_at}
    if job.protocol == V3:
        return {**settings, "XX_DIALOGUE": True, "RETRY_ENABLED": False, "XX_LONGEST_HOLD": _LONGEST_V3_HOLD}
    return {
        **settings,
        "CLOSESPIDER_ITEMCOUNT": job.budget,
        "CLOSESPIDER_TIMEOUT": a_little_before(job.seconds_to_run),
        "CLOSESPIDER_TIMEOUT_NO_ITEM": a_little_before(job.seconds_without_item),
        "XX_HEARTBEAT": job.heartbeat_seconds,
        "XX_SEEN_FILE": job.seen_file,
        "XX_OUTPUT_DIR": job.output_dir,
        "XX_EVENTS": True,
        "XX_WAIT_FOR_HOST": True,
    }


def _run(job: Job, site: Mapping[str, Any], channel: Channel, started_at: float) -> None:
    gc.disable()  # importing makes many objects and no garbage
    from xxcrawl import engine
    from xxcrawl.plan.load import profile_for_job

    if os.name == "posix":
        from xxcrawl.posix import return_large_blocks_at_once

        return_large_blocks_at_once()
    driver = None
    if job.protocol == V3:
        from xxcrawl.crawl.serve import Server

        def driver(session: Session) -> Awaitable[None]:
            return Server(session, channel).run()

    profile = profile_for_job(site, job.config).with_feed(job.feed_id)
    crawler = engine.new_crawler(settings_for(job, started_at))
    gc.freeze()
    gc.enable()
    loop = asyncio.new_event_loop()
    # Each video leaves its search's generators unfinished. None awaits as it ends, so they need no task to close them.
    loop.call_soon(sys.set_asyncgen_hooks, None, None)
    loop.run_until_complete(engine.run(crawler, profile, driver))
