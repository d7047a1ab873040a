"""Huge pages and long lists: python benchmarks/scale.py"""

import tempfile
from pathlib import Path

from runs import machine, new_bundle, report, timed
from videosite import Site

MOST_MIB = 250
MOST_GROWTH = 10.5  # of the processor time, for ten times the input


def main():
    print(machine())
    with tempfile.TemporaryDirectory() as name:
        bundle = new_bundle(Path(name))

        def run(site, budget=1, seen=0):
            with site.served() as (url, _):
                return timed(bundle, url, budget, Path(name), seen)

        run(Site(1))  # unpacks it
        for work, site in (
            ("Ten video pages of 10 MiB", Site(10, page_size="huge")),
            ("Ten listing pages of 10 MiB", Site(30, per_page=3, listing_size="huge")),
        ):
            peak = run(site, site.videos).peak_mib
            report(work, f"{peak:.0f} MiB", "", "", f"under {MOST_MIB} MiB", peak < MOST_MIB)
        for things, count, run_with in (
            ("cards", 1500, lambda n: run(Site(n, per_page=n))),
            ("feed entries", 3000, lambda n: run(Site(n, per_page=n, is_feed=True))),
            ("seen ids", 100_000, lambda n: run(Site(1), seen=n)),
        ):
            few, many = (run_with(n).cpu_seconds for n in (count, 10 * count))
            work = f"{10 * count:,} {things}, beside {count:,}"
            report(
                work, f"{many:.2f} s", f"{few:.2f} s", f"{many / few:.1f}", "about 10 or less", many < MOST_GROWTH * few
            )


if __name__ == "__main__":
    main()
