"""Long crawls while a tenth of the requests fail once: python benchmarks/soak.py [VIDEOS ...]"""

import sys
import tempfile
from pathlib import Path

from runs import machine, new_bundle, timed
from videosite import Site

MOST_MIB = 150
MOST_GROWTH = 1.25  # of the time for one video, from the shortest crawl to the longest


def main():
    print(machine())
    paces, peaks = [], []
    with tempfile.TemporaryDirectory() as name:
        bundle = new_bundle(Path(name))
        for videos in map(int, sys.argv[1:] or [5_000, 50_000]):
            with Site(videos, is_flaky=True).served() as (url, _):
                run = timed(bundle, url, videos, Path(name))
            paces.append(1000 * run.seconds / videos)
            peaks.append(run.peak_mib)
            print(
                f"{videos:,} videos, each once: {run.seconds:.0f} s, {paces[-1]:.1f} ms a video, {run.peak_mib:.0f} MiB"
            )
    if max(peaks) >= MOST_MIB or paces[-1] > MOST_GROWTH * paces[0]:
        raise SystemExit(f"MISSED: memory must stay under {MOST_MIB} MiB, and time grow in proportion")


if __name__ == "__main__":
    main()
