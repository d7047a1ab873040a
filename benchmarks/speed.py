"""The bundle beside a hand-written script, the floor, and yt-dlp: python benchmarks/speed.py"""

import statistics
import tempfile
from pathlib import Path

from extraction import milliseconds_a_page
from runs import machine, new_bundle, timed
from videosite import Site

from xxcrawl.limits import SITE_REQUESTS

VIDEOS, LATENCY, REPEATS = 200, 0.1, 5
HANDWRITTEN = Path(__file__).with_name("handwritten.py")


def report(work, ours, beside, ratio, target, holds):
    print(f"{work:28}{ours:>10}{beside:>10}{ratio:>8}  {target:26}{'holds' if holds else 'MISSED'}")


def main():
    with tempfile.TemporaryDirectory() as name, Site(VIDEOS, LATENCY).served() as (url, site_requests):
        folder = Path(name)
        bundle = new_bundle(folder)
        cold = timed(bundle, url, VIDEOS, folder)
        floor = site_requests.value * LATENCY / SITE_REQUESTS
        pairs = [[timed(script, url, VIDEOS, folder) for script in (bundle, HANDWRITTEN)] for _ in range(REPEATS)]
    whole, first = (
        [statistics.median(getattr(run, figure) for run in runs) for runs in zip(*pairs, strict=True)]
        for figure in ("seconds", "seconds_to_first")
    )
    ours, theirs = milliseconds_a_page()
    print(f"{machine()}; medians of {REPEATS} runs")
    print(f"{'':28}{'xxcrawl':>10}{'beside':>10}{'ratio':>8}  target")
    for work, (mine, other), unit, bound, is_ceiling in (
        ("200 videos, the script", whole, "s", 3, False),
        ("200 videos, the floor", (whole[0], floor), "s", 1.3, True),
        ("First item, the script", first, "s", 2, True),
        ("One page, yt-dlp", (ours, theirs), "ms", 3, False),
    ):
        ratio = mine / other if is_ceiling else other / mine
        target = f"within {bound} times" if is_ceiling else f"{bound} times as fast"
        report(
            work, f"{mine:.2f} {unit}", f"{other:.2f} {unit}", f"{ratio:.2f}", target, (ratio <= bound) == is_ceiling
        )
    report("Peak memory, first run", f"{cold.peak_mib:.0f} MiB", "", "", "under 80 MiB", cold.peak_mib < 80)
    print(f"With a cold cache: first item after {cold.seconds_to_first:.2f} s, all after {cold.seconds:.2f} s")


if __name__ == "__main__":
    main()
