"""Where else a relative link in data may lead: a script may put a CDN's host or a folder before it."""

from __future__ import annotations

import re
from itertools import islice

from xxcrawl import hints
from xxcrawl.parse.address import address_of
from xxcrawl.parse.filekinds import extension
from xxcrawl.parse.page import Page, join, once_a_page
from xxcrawl.parse.words import doubt_in, words_in

_MOST_BASES = 3
_MOST_FOLDERS = 2000  # that are looked at
_LONGEST_TEXT = 2 << 20
_QUOTED_FOLDER = re.compile(
    r"""["'`]((?:https?:)?//[\w.:-]{3,100}(?:/[\w/.-]{0,200})?|[\w/.-]{2,200}/)(?:["'`]|\$\{)"""
)
_NAME = re.compile(r"""([\w$.-]{1,40})["']? ?([=:]) ?$""")
_LINKS = ("href", "src", "action", "content", "xmlns", "itemtype")


def elsewhere(link: str, page: Page) -> tuple[str, ...]:
    """To be tried only where the link, as a browser joins it, leads to nothing."""
    if "//" in link[:8]:
        return ()
    bases = (base for base in _bases_on(page) if not link.startswith("/") or not page.url.startswith(base))
    urls = (base + link.removeprefix("./").lstrip("/") for base in bases)
    return tuple(url for url in urls if url != page.join(link))[:_MOST_BASES]


@once_a_page
def _bases_on(page: Page) -> list[str]:
    """Those that are called so come first, and only those may be on another site."""
    bases: dict[str, bool] = {}
    for holder in filter(None, (page, page.shell)):
        text = holder.text[:_LONGEST_TEXT].replace("\\/", "/")
        for found in islice(_QUOTED_FOLDER.finditer(text), _MOST_FOLDERS):
            name = _NAME.search(text, max(found.start() - 45, 0), found.start())
            url, words = join(holder.url, found[1]).rstrip("/"), words_in(name[1] if name else "")
            is_link = name and name[1] in _LINKS and name[2] == "=" and found[0][-1] != "{"
            if url and not (
                is_link or extension(url) or doubt_in(f"{' '.join(words)} {found[1]}") is hints.Doubt.PREVIEW
            ):
                is_called_so = not hints.BASES.isdisjoint(words)
                if is_called_so or address_of(url).is_on_site_of(address_of(holder.url)):
                    bases[f"{url}/"] = is_called_so or bases.get(f"{url}/", False)
    documents = [join(page.shell.url, "./")] if page.shell else []
    return [*documents, *sorted(bases, key=lambda base: not bases[base])][: 4 * _MOST_BASES]
