from __future__ import annotations

import pytest

from tests.listing.pages import SITE, covers, files, ids, read, repeated, titles
from xxcrawl.protocol.ids import host_id

NAMES = ["trip/", ".hidden/", "a%20kite.webm", "a%20kite.mp4", "a%20kite.jpg", "boat.mkv", "notes.txt"]
LINKS = repeated('<a href="{n}">cut sh..&gt;</a>', NAMES)
INDEXES = {
    "nginx": f'<title>Index of /films/</title><pre><a href="../">../</a>{LINKS}</pre>',
    "Apache": f'<title>Index of /films</title><a href="?C=N;O=D">Name</a><a href="/">Parent Directory</a>{LINKS}',
    "Python": f"<title>Directory listing for /films/</title><ul>{LINKS}</ul>",
    "IIS": "<title>example.test - /films/</title>" + LINKS.replace('href="', 'href="/films/'),
    "nginx as JSON": [
        {"name": name.replace("%20", " ").rstrip("/"), "type": "directory" if name[-1] == "/" else "file", "mtime": ""}
        for name in NAMES
    ],
}


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_a_folder(index: object) -> None:
    listing = read(index, "/films/")
    assert (ids(listing), titles(listing)) == ([host_id("films.a kite"), "films.boat"], ["a kite", "boat"])
    assert files(listing) == [["/films/a%20kite.mp4", "/films/a%20kite.webm"], ["/films/boat.mkv"]]
    assert covers(listing) == ["/films/a%20kite.jpg", ""]
    assert listing.albums == (f"{SITE}/films/trip/",)


def test_a_folder_of_hls_is_its_master_playlist() -> None:
    links = repeated('<a href="{n}">x</a>', ("720.m3u8", "master.m3u8", "720-1.ts"))
    assert files(read(f"<title>Index of /kite/</title>{links}", "/kite/")) == [["/kite/master.m3u8"]]


def test_an_index_in_a_theme_of_its_own_gives_the_same_ids() -> None:
    rows = repeated('<tr><td><a href="./{n}">{n}</a></td></tr>', ("trip/", "boat.mkv", "kite.mp4"))
    listing = read(f"<title>Files</title><table>{rows}</table>", "/films/")
    assert (ids(listing), listing.albums) == (["films.boat", "films.kite"], (f"{SITE}/films/trip/",))
