"""Scores the crawler on invented sites, or shows one of them."""

import argparse
import logging
import sys
from urllib.request import ProxyHandler, build_opener

from tests.invented import site_for
from tests.support.crawling import crawl


def faults_of_crawl(site):
    try:
        outcome = crawl(site.url)
    except Exception as error:  # one crash must not hide the other seeds' results
        return [f"crashed: {error!r}"]
    faults = site.faults(outcome.items)
    return [*faults, f"stopped: {outcome.failure}"] if faults and outcome.failure else faults


def score(seeds):
    right = 0
    for seed in seeds:
        with site_for(seed) as site:
            faults = faults_of_crawl(site)
        right += not faults
        if faults:
            print(f"{seed} [{site.traits}]", "; ".join(" ".join(it.split())[:140] for it in faults[:3]), flush=True)
    print(f"{right} of {len(seeds)} right")
    return right == len(seeds)


def show(seed):
    with site_for(seed) as site:
        with build_opener(ProxyHandler({})).open(site.url) as listing:
            print(f"{site.traits}\n\n== {site.url}\n{listing.read().decode()}")
        site.web.log.clear()
        video = next(video for video in site.videos if video.copies)
        for target, text in video.documents:
            print(f"\n== {target}\n{text}")
        print(f"\n== right\ntitle {video.title}\nfile {video.best}\ncover {video.cover or 'none'}")
        faults = faults_of_crawl(site)
    print("\n== requests")
    for asked in sorted(site.web.log + site.cdn.log, key=lambda asked: asked.at):
        print(asked.method, asked.target)
    print("\n== faults", *faults or ["none"], sep="\n")
    return not faults


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.invented", description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1, help="how many seeds to crawl")
    parser.add_argument("--show", action="store_true", help="print the listing, one video's pages and the requests")
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("count must be at least 1")
    logging.disable()
    seeds = range(arguments.first, arguments.first + arguments.count)
    return 0 if (show(arguments.first) if arguments.show else score(seeds)) else 1


if __name__ == "__main__":
    sys.exit(main())
