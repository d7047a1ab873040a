"""What a page says of itself, and the title on which it and a card agree."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.language import tr
from xxcrawl.parse.elements import own_text, text_of
from xxcrawl.parse.filekinds import VIDEO_EXTENSIONS, path_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.words import comparable
from xxcrawl.read import schema
from xxcrawl.read.clips import meta_name
from xxcrawl.read.pictures import cover_at
from xxcrawl.read.records import clean_text, covers_in, facts_in, plain_fields
from xxcrawl.read.video import Facts, Video, is_cut, merged
from xxcrawl.text import one_line

MAX_TITLE_LENGTH = 1000
MAX_HEADINGS = 8
_SEPARATOR = re.compile(r" (?:[-–—·•»«:/~]|::|--) | ?[|｜] ?|(?<=[^\x00-\x7f])[-_]+|[-_]+(?=[^\x00-\x7f])")
_FILE_NAME = re.compile(rf"^(?:[^\W\d]+:(?=\S))?(.+)\.(?i:m3u8|{'|'.join(VIDEO_EXTENSIONS)})$")
_MICRODATA = re.compile(r"item[tT]ype\s*=[^<>]{0,300}ideoObject")
_META_FACTS = {
    "author": ("author", "article:author", "og:video:director", "video:director"),
    "tags": ("keywords", "news_keywords"),
    "description": ("og:description", "description", "twitter:description"),
    "duration": ("og:video:duration", "video:duration", "og:duration", "duration"),
    "date": ("video:release_date", "og:video:release_date", "article:published_time", "uploaddate", "datepublished"),
}
_META_TAGS = ("video:tag", "og:video:tag", "article:tag")
_META_IMAGES = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src", "thumbnailurl")
_META_SITE = ("og:site_name", "application-name", "apple-mobile-web-app-title")

IsCommon = Callable[[str], bool]  # whether other videos' pages have this text too


@dataclass
class Account:
    """A page's own statements."""

    video: Video = field(default_factory=Video)  # by schema.org and <meta>; never with media
    declared: str = ""  # the title in schema.org's record, or in a reply's
    social: str = ""  # og:title
    bare: str = ""  # <title>
    headings: list[str] = field(default_factory=list)
    sites: set[str] = field(default_factory=set)  # what the site may call itself, in comparable form

    @property
    def statements(self) -> list[str]:
        return [text for text in (self.declared, self.social, self.bare, *self.headings) if text]

    def texts(self, card_title: str) -> Iterator[str]:
        """All that other videos' pages may turn out to have too."""
        for statement in self.statements:
            yield from (statement, *_SEPARATOR.split(statement))
            inner = (text for text in (card_title, *self.headings[:1]) if text and text in statement)
            yield from (statement.replace(text, "{}") for text in inner)


def account_of(page: Page, may_skim: bool = False) -> Account:
    """With `may_skim`, a page that nothing else has parsed is read from its outline."""
    if isinstance(record := page.data, dict):
        fields = plain_fields(record)
        video = Video(facts_in(fields, "data"), covers=tuple(covers_in(fields, page, "data")))
        return Account(video, video.facts.title)
    if record is not None:
        return Account()
    tree = page.outline if may_skim and not _has_microdata(page) else page.tree
    pairs = [(meta_name(tag), (tag.get("content") or tag.get("value") or "").strip()) for tag in tree.iter("meta")]
    meta = {name: value for name, value in reversed(pairs) if value}
    fields = {key: next(filter(None, map(meta.get, names)), None) for key, names in _META_FACTS.items()}
    fields["tags"] = [value for name, value in pairs if name in _META_TAGS] or fields["tags"]
    covers = (cover for name in _META_IMAGES if name in meta for cover in cover_at(page, meta[name], name, True))
    declared = _declared(page, tree)
    headings = [*islice(tree.iter("h1"), MAX_HEADINGS), *islice(tree.iter("h2", "h3", "h4"), 2 * MAX_HEADINGS)]
    sites = _site_names(page, tree, [meta.get(name, "") for name in _META_SITE], headings)
    headings = [tag for tag in headings if not _links_home(tag.find("a"), tag.getparent())]
    texts = [text_of(tag, MAX_TITLE_LENGTH) for tag in headings]
    texts += (own_text(tag)[:MAX_TITLE_LENGTH] for tag in headings[:1] if len(tag))  # without a badge or a counter
    return Account(
        merged(declared, Video(facts_in(plain_fields(fields), "<meta>"), covers=tuple(covers))),
        declared.facts.title,
        clean_text(meta.get("og:title") or meta.get("twitter:title"))[:MAX_TITLE_LENGTH],
        next((text_of(tag, MAX_TITLE_LENGTH) for tag in tree.iter("title")), ""),
        [text for text in texts if text and comparable(text) not in sites],
        sites,
    )


def _has_microdata(page: Page) -> bool:
    return "ideoObject" in page.text and bool(_MICRODATA.search(page.text))


def _declared(page: Page, tree: HtmlElement) -> Video:
    """What schema.org says of the page's video, if it describes only one."""
    if not any(name in page.text for name in schema.TYPE_NAMES):
        return Video()
    holders = tree.xpath("//script[contains(@type, 'ld+json')] | //*[contains(@itemtype, 'ideoObject')]")
    clips = [clip for holder in holders[:50] for clip in schema.declared_in(holder, page) if not clip.doubt]
    if len({clip.facts.title for clip in clips} - {""}) > 1:
        return Video()
    return merged(*(Video(clip.facts, covers=tuple(clip.covers)) for clip in clips))


def _site_names(page: Page, tree: HtmlElement, stated: list[str], headings: list[HtmlElement]) -> set[str]:
    labels = page.url.partition("//")[2].partition("/")[0].partition(":")[0].removeprefix("www.").split(".")
    logos = [image.get("alt", "") for image in islice(tree.iter("img"), 3) if _links_home(image.getparent())]
    logos += [text_of(tag) for tag in headings[:2] if tag.tag == "h1" and _links_home(tag.find("a"))]
    names = (*stated, *logos, "".join(labels), "".join(labels[:-1]), "".join(labels[-2:]), "".join(labels[-2:-1]))
    return set(map(comparable, names)) - {""}


def _links_home(*elements: HtmlElement | None) -> bool:
    links = (element.get("href", "") for element in elements if element is not None and element.tag == "a")
    return any(link and "?" not in link and path_of(link) == "/" for link in links)


def agreed_title(texts: Sequence[str], own: str, account: Account, is_common: IsCommon) -> str:
    """The first of a card's texts that the page states too, or "". `own` is the title beside the video's file."""
    statements = [text for text in (own, *account.statements) if text]
    whole = [text for text in texts if comparable(text) and not is_cut(text)]
    stated = set(map(comparable, statements))
    for text in whole[:1]:
        if comparable(text) in stated or any(_only_pads(statement, text, is_common) for statement in statements):
            return text
    main = {comparable(text) for text in (own, page_title(own, account, is_common).title, *account.headings[:1])}
    return next((text for text in whole[1:] if comparable(text) in main and not is_common(text)), "")


def _only_pads(statement: str, text: str, is_common: IsCommon) -> bool:
    """Whether the statement is `text` with a site's name, a category or a sign around it."""
    before, found, after = statement.partition(text)
    if not found:
        return False
    is_parted = not comparable(after) or _SEPARATOR.match(statement, len(before + text)) or after[0] in "-_》"
    is_bare = not comparable(before) or before[-1] in "《:：" or _SEPARATOR.search(before[-4:] + text[:1])
    is_padded = hints.PAGE_TITLE_PADDING.sub("", statement) == text or is_common(f"{before}{{}}{after}")
    return is_padded or bool(is_parted and is_bare)


def page_title(own: str, account: Account, is_common: IsCommon) -> Facts:
    """The title by the page alone. `own` may be a server's name or a player's label, unless it is long."""

    def is_the_sites(text: str) -> bool:
        return comparable(text) in account.sites or is_common(text)

    def trimmed(text: str) -> str:
        return "" if is_the_sites(text) else _without_padding(text, is_the_sites)

    headings = [text for text in account.headings if not is_common(text)]
    social, bare, own = trimmed(account.social), trimmed(account.bare), trimmed(own)
    is_borne_out = own and any(comparable(own) in comparable(text) for text in account.statements)
    is_long = len(own.encode()) >= 12 and not (social and social in own[1:-1])
    templates = ((text, account.bare.replace(text, "{}")) for text in headings[:1] if text in account.bare)
    in_template = next((text for text, template in templates if is_common(template)), "")
    ends_in_site = account.bare.endswith(bare) and hints.PAGE_TITLE_PADDING.sub("", account.bare) == bare
    offers = (
        (own if is_borne_out or is_long else "", tr("the video's own record"), False),
        (trimmed(account.declared), account.video.facts.evidence.get("title", ""), False),
        (_borne_out(headings, social) if account.social == account.bare else "", tr("heading"), False),
        (social, "og:title", False),
        (_borne_out(headings, bare) or in_template, tr("heading"), False),
        (headings[0] if headings and not _SEPARATOR.search(account.bare if bare else "") else "", tr("heading"), True),
        (_without_last_part(bare) if ends_in_site else bare, "<title>", True),
        (own, tr("the video's own record"), True),
    )
    found = [Facts().titled(one_line(text), evidence, is_guess) for text, evidence, is_guess in offers if text]
    return next((facts for facts in found if not is_cut(facts.title)), found[0] if found else Facts())


def _without_padding(title: str, is_the_sites: IsCommon) -> str:
    separators = list(_SEPARATOR.finditer(title))
    end = next((mark.start() for mark in separators[-3:] if is_the_sites(title[mark.end() :])), len(title))
    while (inner := [mark for mark in separators if mark.end() <= end]) and is_the_sites(title[inner[-1].end() : end]):
        end = inner[-1].start()
    start = next((mark.end() for mark in inner[:1] if is_the_sites(title[: mark.start()])), 0)
    return hints.PAGE_TITLE_PADDING.sub("", title[start:end]) or title[start:end]


def _without_last_part(title: str) -> str:
    """A bar parts a title from its site more surely than a dash does."""
    separators = list(_SEPARATOR.finditer(title))
    bars = [separator for separator in separators if separator[0].strip() in ("|", "｜")]
    return title[: (bars or separators)[-1].start()] or title if separators else title


def _borne_out(headings: list[str], title: str) -> str:
    """The longest heading that is a part of `title`, or most of it."""
    whole = comparable(title)
    fitting = (
        heading
        for heading in headings
        if (part := comparable(heading)) and part in whole
        if 2 * len(part) > len(whole) or (whole.startswith(part) and _ends_a_part(part, title))
    )
    return max(fitting, key=len, default="")


def _ends_a_part(start: str, title: str) -> bool:
    return not title.isascii() or any(comparable(title[: mark.start()]) == start for mark in _SEPARATOR.finditer(title))


def without_extension(title: str) -> str:
    """The title that a file's name gives: `Kite.mp4` and a wiki's `File:Kite.mp4` are both `Kite`."""
    return _FILE_NAME.sub(r"\1", title)
