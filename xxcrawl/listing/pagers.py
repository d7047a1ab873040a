"""The link to an HTML listing's next page. Links are followed, never computed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.extract.page import Page
from xxcrawl.listing.address import Address, address_of, words_of
from xxcrawl.listing.elements import class_words, link_of, text_of
from xxcrawl.listing.keys import is_number
from xxcrawl.listing.regions import Region, Regions

_NEXT_WORDS = re.compile(
    r"(?:go to |view |show |see )?(?:the )?(?:next|older)(?: \d+)?(?: (?:page|posts|entries|videos|results|articles))?"
    r"|下一?[页頁]|[后後]一?[页頁]|较早的?文章|較舊的?文章|次へ|次のページへ?|次|다음(?: 페이지)?"
    r"|(?:zur )?nächsten?(?: seite)?|(?:eine seite )?(?:weiter|vor)|vorwärts|ältere beiträge|(?:page )?suivante?"
    r"|(?:página )?(?:siguiente|seguinte)|próxim[ao](?: página)?|(?:pagina )?successiv[ao]|avanti"
    r"|volgende(?: pagina)?|nästa|neste|næste|seuraava|następna(?: strona)?|dalej|další|sonraki"
    r"|следующая(?: страница)?|далее|дальше|впер[её]д|التالي|ถัดไป|(?:trang )?(?:sau|tiếp)|berikutnya|selanjutnya"
)
_MORE_WORDS = re.compile(
    r"(?:(?:load|show|view|see) )?more(?: (?:videos|results|posts|episodes))?|(?:加载|查看)?更多|もっと見る"
    r"|mehr(?: laden| anzeigen)?|(?:voir|afficher) plus|(?:ver|cargar) más|показать ещ[её]"
)
_ARROWS = {">": 3, "›": 3, "→": 3, "❯": 3, "▶": 3, "►": 3, "〉": 3, "＞": 3, "⟩": 3, "»": 1, ">>": 1, "≫": 1}
_DECORATION = "".join(_ARROWS) + "<‹«←.…:[]()| "
_BACKWARD = frozenset({"prev", "previous", "first", "last", "disabled"})
_PAGER_CLASSES = frozenset({"pagination", "pager", "paging", "paginator", "pages", "pagenavi", "page", "pagelist"})
_CURRENT_CLASSES = frozenset({"current", "active", "selected", "on", "cur", "thisclass"})
_PAGE_PARAMETERS = frozenset({"page", "paged", "pg", "pn", "pageno", "pagenum", "pagenumber", "pageindex"})
_OFFSET_PARAMETERS = frozenset({"offset", "start", "skip", "from", "limitstart"})
_PAGE_IN_PATH = re.compile(r"(?:^|[/_-])(?:page|seite|pg|p)[/_=-]?(\d{1,6})(?:$|[/_.-])")
_NUMBER_LABEL = re.compile(r"(?:(?:go to )?(?:page|seite|página) |第 ?)?(\d{1,6})(?: ?[-–] ?\d{1,6}| ?页| page .*)?")
_DIGITS = re.compile(r"\d+")
_MAX_LABEL_LENGTH = 60
_MAX_PAGER_LINKS = 200


@dataclass(frozen=True)
class NextPage:
    url: str
    evidence: str


@dataclass(frozen=True)
class _Link:
    element: HtmlElement
    url: str
    label: str


def next_page(page: Page, card_urls: frozenset[str] = frozenset()) -> NextPage | None:
    """`card_urls` are the page's videos: one of those may well be called "Next"."""
    here, regions = address_of(page.url), Regions(page.tree)
    links = [
        _Link(element, url, text_of(element, _MAX_LABEL_LENGTH).lower())
        for element in page.tree.iter("a", "link", "button")
        if (url := link_of(element, page) or _script_link(element, page))
        and url not in card_urls
        and (element.tag != "link" or "next" in element.get("rel", "").lower())
        and address_of(url) != here
        and address_of(url).is_on_site_of(here)
    ]
    offers = [*_marked_links(links, here), *_numbered_links(links, here), *_counted_links(links, here)]
    weighed = [
        (
            weight
            + 4 * _continues(here, address_of(link.url))
            - 5 * (regions.place_of(link.element).region is Region.SIDE),
            link,
            why,
        )
        for weight, link, why in offers
    ]
    weight, link, evidence = max(weighed, key=lambda offer: offer[0], default=(0, None, ""))
    return NextPage(link.url, evidence) if link and weight >= 4 else None


def _script_link(element: HtmlElement, page: Page) -> str:
    """Where a "load more" button keeps its address."""
    names = ("data-next-url", "data-next", "data-href", "data-url")
    return next(
        (page.join(link) for name in names if (link := element.get(name, "")).startswith(("/", "?", "http"))), ""
    )


def _marked_links(links: list[_Link], here: Address) -> Iterator[tuple[int, _Link, str]]:
    """Links that say "next". Weights under 4 count only if the address is of the same listing."""
    for link in links:
        element = link.element
        if "next" in element.get("rel", "").lower().split():
            yield 9, link, "rel=next"
        elif _goes_back(here, address_of(link.url)):
            continue
        elif label := next(filter(_NEXT_WORDS.fullmatch, _labels(link)), ""):
            yield 6 if " " in label or not label.isascii() or _is_in_pager(element) else 4, link, f'the link "{label}"'
        elif len(link.label) > 20 or not _BACKWARD.isdisjoint(marks := _marks(element)):
            continue
        elif "next" in marks:
            yield 5 if _is_in_pager(element) else 3, link, "a link of the class next"
        elif link.label in _ARROWS:
            yield _ARROWS[link.label] + _is_in_pager(element), link, f'the arrow "{link.label}"'
        elif _MORE_WORDS.fullmatch(link.label.strip(_DECORATION)):
            yield 1, link, f'the link "{link.label}"'


def _labels(link: _Link) -> Iterator[str]:
    yield link.label.strip(_DECORATION)
    for element in islice(link.element.iter("a", "button", "img"), 3):
        for name in ("aria-label", "title", "alt"):
            if label := element.get(name):
                yield label[:_MAX_LABEL_LENGTH].lower().strip(_DECORATION)


def _marks(element: HtmlElement) -> set[str]:
    """The class words of a link, its icon and its wrapper."""
    parent = element.getparent()
    wrapper = [parent] if parent is not None and len(parent) == 1 else []
    marks = {word for near in (*islice(element.iter("*"), 3), *wrapper) for word in class_words(near)}
    is_arrow = "right" in marks and not marks.isdisjoint(("arrow", "chevron", "angle")) and "double" not in marks
    return marks | {"next"} if is_arrow and _is_in_pager(element) else marks


def _is_in_pager(element: HtmlElement) -> bool:
    return any(
        not _PAGER_CLASSES.isdisjoint(class_words(near)) for near in (element, *islice(element.iterancestors(), 3))
    )


def _numbered_links(links: list[_Link], here: Address) -> Iterator[tuple[int, _Link, str]]:
    """In each row of page numbers, the link after the current page."""
    numbered = {link.element: link for link in links if _NUMBER_LABEL.fullmatch(link.label.strip("[]() "))}
    for row in dict.fromkeys(map(_row_of, numbered)):
        entries = list(_entries(row, numbered))
        current = next((number for number, link in entries if link is None), None)
        later = [(number, link) for number, link in entries if link and (current is None or number > current)]
        if not later or (current is None and (page_number(here) or 0) > 1):
            continue
        if current is None and len(later) > 1 and later[0][0] == 1 and _counts_from_one(later):
            del later[0]
        number, link = min(later, key=lambda entry: entry[0])
        is_range = "-" in link.label or "–" in link.label
        if (is_range or number <= (current or 1) + 1) and not _goes_back(here, address_of(link.url)):
            yield (4 if current and _is_in_pager(link.element) else 2), link, f"the page number {link.label}"


def _counts_from_one(later: list[tuple[int, _Link]]) -> bool:
    """Whether a link "1" is the page that we are on. It isn't where the pager also offers a page 0."""
    row = _row_of(later[0][1].element)
    return not any(page_number(address_of(a.get("href", ""))) == 0 for a in islice(row.iter("a"), _MAX_PAGER_LINKS))


def _row_of(element: HtmlElement) -> HtmlElement:
    row = element
    while (parent := row.getparent()) is not None:
        row = parent
        if next(islice(row, 1, None), None) is not None or (row.text or "").strip():
            break
    return row


def _entries(row: HtmlElement, links: dict[HtmlElement, _Link]) -> Iterator[tuple[int, _Link | None]]:
    """A pager's numbers, each with its link; the current page has none."""
    if (bare := (row.text or "").strip("[]| \n\t\xa0")[:7]) and is_number(bare):
        yield int(bare), None
    for child in islice(row.iterchildren("*"), _MAX_PAGER_LINKS):
        if number := _NUMBER_LABEL.fullmatch(text_of(child, _MAX_LABEL_LENGTH).lower().strip("[]() ")):
            inner = list(islice(child.iter("*"), 4))
            link = next((links[element] for element in inner if element in links), None)
            yield int(number[1]), None if any(map(_is_current, inner)) else link
        if (bare := (child.tail or "").strip("[]| \n\t\xa0")[:7]) and is_number(bare):
            yield int(bare), None


def _is_current(element: HtmlElement) -> bool:
    return element.get("aria-current", "false") != "false" or not _CURRENT_CLASSES.isdisjoint(class_words(element))


def _counted_links(links: list[_Link], here: Address) -> Iterator[tuple[int, _Link, str]]:
    """Links whose address alone says that they are the next page, whatever their label."""
    following = (page_number(here) or (0 if page_number(here) == 0 else 1)) + 1
    start = _offset(here) or 0
    later = []
    for link in links:
        there = address_of(link.url)
        if page_number(there) == following and _is_same_listing(here, there):
            yield 0, link, f"the address of page {following}"
        elif (offset := _offset(there) or 0) > start and _is_same_listing(here, there):
            later.append((offset, link))
    if later:
        offset, link = min(later, key=lambda entry: entry[0])
        yield 0, link, f"the offset {offset}"


def page_number(address: Address) -> int | None:
    if (number := _parameter(address, _PAGE_PARAMETERS)) is not None:
        return number
    in_path = _PAGE_IN_PATH.search("/".join(address.segments))
    return int(in_path[1]) if in_path else None


def _offset(address: Address) -> int | None:
    return _parameter(address, _OFFSET_PARAMETERS)


def _parameter(address: Address, names: frozenset[str]) -> int | None:
    for name, value in address.query:
        words = words_of(name)
        if is_number(value) and len(value) < 10 and words and ("".join(words) in names or words[0] == "query"):
            return int(value) if "".join(words) in names or words[-1] in names else None
    return None


def _goes_back(here: Address, there: Address) -> bool:
    mine, theirs = page_number(here), page_number(there)
    return mine is not None and theirs is not None and theirs < mine


def _is_same_listing(here: Address, there: Address) -> bool:
    """Whether the two differ in their page number or offset alone."""

    def rest(address: Address) -> tuple[str, set[tuple[str, str]]]:
        counters = _PAGE_PARAMETERS | _OFFSET_PARAMETERS
        query = {(name, value) for name, value in address.query if "".join(words_of(name)) not in counters}
        return _PAGE_IN_PATH.sub("", "/".join(address.segments)), query

    (my_path, my_query), (their_path, their_query) = rest(here), rest(there)
    return my_path == their_path and my_query <= their_query


def _continues(here: Address, there: Address) -> bool:
    """Whether `there` could be a later page of the listing at `here`."""
    mine, theirs = ("/".join(address.segments) for address in (here, there))
    if mine == theirs:
        return True
    mine, theirs = (_PAGE_IN_PATH.sub("", path) for path in (mine, theirs))
    if mine == theirs or _DIGITS.sub("", mine) == _DIGITS.sub("", theirs):
        return True
    extra = theirs.removeprefix(mine)
    return (
        theirs.startswith(mine)
        and len(words_of(extra)) <= 1 + 4 * bool(page_number(there))
        and any(map(str.isdigit, extra))
    )


def is_page_of(here: Address, there: Address) -> bool:
    """Whether `there` is another page of the listing at `here`."""
    return (page_number(there) is not None or _offset(there) is not None) and _is_same_listing(here, there)
