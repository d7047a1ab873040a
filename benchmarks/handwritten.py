"""The yardstick: a crawler.v2 script as people write them, with requests and bs4. It probes nothing."""

import json
import sys
from pathlib import Path
from urllib.parse import urljoin

import requests
from bs4 import BeautifulSoup

url = json.loads(Path(sys.argv[2]).read_text())["config"]["url"]
session = requests.Session()
emitted = 0
while url:
    listing = BeautifulSoup(session.get(url, timeout=30).text, "lxml")
    for card in listing.select("div.card"):
        link = urljoin(url, card.a["href"])
        page = BeautifulSoup(session.get(link, timeout=30).text, "lxml")
        item = {"source_id": link.rpartition("/")[2], "title": page.h1.text, "thumbnail_url": card.img["src"]}
        print(json.dumps({"type": "item", **item, "media_url": page.select("source")[-1]["src"]}), flush=True)
        emitted += 1
    following = listing.select_one("a[rel=next]")
    url = following and urljoin(url, following["href"])
print(json.dumps({"type": "done", "stats": {"checked": emitted, "emitted": emitted}}), flush=True)
