"""What a pager's links say, in words, arrows, numbers and class names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.extract.words import word_set
from xxcrawl.listing.elements import class_words, text_of
from xxcrawl.parse.address import words_of

_NEXT = re.compile(
    r"(?:go to |view |show |see )?(?:the )?(?:next|older|earlier)(?: \d+)?(?: page| (?!steps)[a-z]{3,12}s)?"
    r"|下一?[页頁]|[后後]一?[页頁]|较早的?文章|較舊的?文章|次へ|次のページへ?|次|다음(?: 페이지)?"
    r"|nächste|(?:zur )?nächsten? seite(?: \w+)?|(?:eine seite )?(?:weiter|vor)|vorwärts|ältere beiträge"
    r"|(?:page )?suivante?|(?:página )?(?:siguiente|seguinte)|próxim[ao](?: página)?|(?:pagina )?successiv[ao]|avanti"
    r"|volgende(?: pagina)?|nästa|neste|næste|seuraava|następna(?: strona)?|dalej|další|sonraki"
    r"|следующая(?: страница)?|далее|дальше|впер[её]д|التالي|ถัดไป|(?:trang )?(?:sau|tiếp)|berikutnya|selanjutnya"
)
_MORE = re.compile(
    r"(?:(?:load|show|view|see) )?more(?: (?:videos|clips|results|posts|episodes))?"
    r"|(?:点击)?(?:加载|查看)?更多|もっと見る"
    r"|mehr(?: laden| anzeigen)?|(?:voir|afficher) plus|(?:ver|cargar) más|показать ещ[её]"
)
_ELSEWHERE = re.compile(r"(?:prev|previous|newer|first|last)(?: page| posts)?|back|上一?[页頁]|[首尾末][页頁]")
_NUMBER = re.compile(r"(?:(?:go to )?(?:page|seite|página) |第 ?)?(\d{1,6})(?: ?[-–] ?\d{1,6}| ?页| page .*| current)?")
_BUTTON_PICTURE = re.compile(r"(?:^|/)(?:btn|page|arrow)?[-_]?(next|prev|first|last)(?:[-_]?page)?\.(?:gif|png|svg)$")
NEXT_ARROWS = word_set("> › → ❯ ▶ ► 〉 ＞ ⟩")
NEXT_OR_LAST_ARROWS = word_set("» >> ≫")
_DECORATION = "".join(NEXT_ARROWS | NEXT_OR_LAST_ARROWS) + "<‹«←.…:[]()| \n\t\xa0"
_NOT_NEXT_CLASSES = word_set("prev previous first last end disabled carousel slider swiper slick owl")
_PAGER_CLASSES = word_set("pagination pager paging paginator pages pagenavi pagenav pagelist pagebar")
_AFTER_PAGE = word_set("link item numbers nav navi box bar list")
_CURRENT_CLASSES = word_set("current active selected on cur")
_YEARS = 1000  # a larger number is likelier a title
MAX_LABEL_LENGTH = 60


def label_of(element: HtmlElement) -> str:
    return (element.get("value", "") if element.tag == "input" else text_of(element, MAX_LABEL_LENGTH)).lower()


def number_in(label: str) -> int | None:
    """The page that "3", "[3]" or "Page 3" names, or the start of "21-40"."""
    found = _NUMBER.fullmatch(label.replace("(current)", "").strip(_DECORATION)[:MAX_LABEL_LENGTH])
    return int(found[1]) if found else None


def word_for_next(element: HtmlElement, label: str) -> str:
    return next(filter(_NEXT.fullmatch, _labels(element, label)), "")


def says_more(label: str) -> bool:
    return bool(_MORE.fullmatch(label.strip(_DECORATION)))


def is_pager_label(element: HtmlElement, is_pictured: bool) -> bool:
    label = label_of(element)
    if word_for_next(element, label) or label.strip(_DECORATION) in ("load more", "show more", "加载更多"):
        return True
    if is_pictured or not label:
        return not label and any(map(_ELSEWHERE.fullmatch, _labels(element, label)))
    bare = label.strip(_DECORATION)
    return not bare or (number_in(label) or _YEARS) < _YEARS or bool(_ELSEWHERE.fullmatch(bare))


def _labels(element: HtmlElement, label: str) -> Iterator[str]:
    yield label.strip(_DECORATION)
    for part in islice(element.iter("a", "button", "img"), 3):
        for name in ("aria-label", "title", "alt"):
            if stated := part.get(name):
                yield stated[:MAX_LABEL_LENGTH].lower().strip(_DECORATION)
        if not label and (button := _BUTTON_PICTURE.search(part.get("src", "")[-40:])):
            yield button[1]


def marks_of(element: HtmlElement) -> set[str]:
    """The class words of a link, its icon and its wrapper."""
    parent = element.getparent()
    wrapper = [parent] if parent is not None and len(list(islice(parent, 2))) == 1 else []
    marks = {word for near in (*islice(element.iter("*"), 3), *wrapper) for word in class_words(near)}
    icons = (icon.get("href") or icon.get("xlink:href", "") for icon in islice(element.iter("use"), 1))
    return marks.union(*(words_of(icon.rpartition("#")[2]) for icon in icons))


def rules_out_next(marks: set[str]) -> bool:
    return not _NOT_NEXT_CLASSES.isdisjoint(marks)


def is_arrow_icon(marks: set[str]) -> bool:
    return "right" in marks and not marks.isdisjoint(("arrow", "chevron", "angle")) and "double" not in marks


def is_in_pager(element: HtmlElement) -> bool:
    names = (
        words_of(name)
        for near in (element, *islice(element.iterancestors("div", "ul", "ol", "li", "nav", "span", "p"), 3))
        for name in f"{near.get('class', '')[:200]} {near.get('id', '')}".split()
    )
    return any(
        not _PAGER_CLASSES.isdisjoint(words) or (words[:1] == ("page",) and _AFTER_PAGE.issuperset(words[1:]))
        for words in names
    )


def is_current(element: HtmlElement) -> bool:
    is_marked = element.get("aria-current", "false") != "false" or element.get("selected") is not None
    return is_marked or not _CURRENT_CLASSES.isdisjoint(class_words(element))
