"""The bundle beside a hand-written script, the floor, and yt-dlp: python benchmarks/speed.py [SAVED_PAGES]"""

import statistics
import sys
import tempfile
from pathlib import Path

from extraction import generated_pages, saved_pages, seconds_to_read
from runs import machine, new_bundle, report, timed
from videosite import Site

from xxcrawl.limits import SITE_REQUESTS

VIDEOS, LATENCY, FULL_PAGES, REPEATS = 200, 0.1, 300, 3
HANDWRITTEN = Path(__file__).with_name("handwritten.py")


def median(runs, figure):
    return statistics.median(getattr(run, figure) for run in runs)


def report_ratio(work, ours, beside, most):
    report(work, f"{ours:.2f} s", f"{beside:.2f} s", f"{ours / beside:.2f}", f"{most} or less", ours <= most * beside)


def report_lead(work, ours, theirs, least):
    times = f"{1000 * ours:.1f} ms", f"{1000 * theirs:.1f} ms"
    report(work, *times, f"{theirs / ours:.1f}", f"{least} times as fast", theirs >= least * ours)


def main():
    print(f"{machine()}\n{'':42}{'xxcrawl':>10}{'beside':>10}{'ratio':>8}  goal")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bundle = new_bundle(folder)
        size = bundle.stat().st_size / (1 << 20)
        with Site(VIDEOS, LATENCY).served() as (url, site_requests):
            cold = timed(bundle, url, VIDEOS, folder)
            floor = site_requests.value * LATENCY / SITE_REQUESTS
            pairs = [[timed(script, url, VIDEOS, folder) for script in (bundle, HANDWRITTEN)] for _ in range(REPEATS)]
        with Site(FULL_PAGES, page_size="full").served() as (url, _):
            full = [timed(script, url, FULL_PAGES, folder) for script in (bundle, HANDWRITTEN)]
    ours, plain = zip(*pairs, strict=True)
    report_ratio("Processor time, the script", full[0].cpu_seconds, full[1].cpu_seconds, 0.4)
    report_ratio("200 videos, the floor", median(ours, "seconds"), floor, 1.12)
    report_ratio("First item, the script", median(ours, "seconds_to_first"), median(plain, "seconds_to_first"), 1.5)
    times = seconds_to_read(saved_pages(Path(sys.argv[1])) if sys.argv[1:] else generated_pages()).values()
    report_lead(f"{len(times)} pages with a plan, yt-dlp", *map(sum, zip(*times, strict=True)), 20)
    report_lead("The worst of them", *max(times, key=lambda pair: pair[0] / pair[1]), 8)
    peak = max(run.peak_mib for run in (*ours, full[0]))
    report("Peak memory", f"{peak:.0f} MiB", "", "", "under 65 MiB", peak < 65)
    report("The bundle", f"{size:.2f} MiB", "", "", "1.13 MiB or less", round(size, 2) <= 1.13)
    print(f"The script takes {median(plain, 'seconds'):.1f} s for the 200 videos.")
    print(f"With a cold cache: first item after {cold.seconds_to_first:.2f} s, peak {cold.peak_mib:.0f} MiB.")


if __name__ == "__main__":
    main()
