"""Completes a video's facts and covers from the page around it."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import unquote

from xxcrawl.extract.contenders import MAX_COVERS
from xxcrawl.extract.document import Document
from xxcrawl.extract.identity import Identity
from xxcrawl.extract.model import Cover, Facts, Video
from xxcrawl.extract.records import facts_in, merge_facts
from xxcrawl.extract.sighting import Sighting, Standing, cover_at
from xxcrawl.extract.titles import page_title, site_names, without_site
from xxcrawl.extract.words import comparable
from xxcrawl.parse.filekinds import file_name
from xxcrawl.text import one_line

MAX_IMAGES = 200

_SHORTEST_FREE_TITLE = 12  # bytes
_SURE_SOURCES = ("JSON", "microdata", "MacCMS")
_META_NAMES = {
    "author": ("author", "article:author", "og:video:director", "video:director"),
    "tags": ("keywords", "news_keywords"),
    "description": ("og:description", "description", "twitter:description"),
    "duration": ("og:video:duration", "video:duration", "og:duration", "duration"),
    "date": ("video:release_date", "og:video:release_date", "article:published_time", "uploaddate", "datepublished"),
}
_TAG_NAMES = ("video:tag", "og:video:tag", "article:tag")
_IMAGE_NAMES = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src", "thumbnailurl")


def described(video: Video, notes: list[Sighting], document: Document, identity: Identity) -> Video:
    """The video's own word first, then that of `notes` on it, then the page's."""
    statements = [video.facts, *(note.facts for note in notes)]
    stated = merge_facts(_checked(facts, document, identity) for facts in statements)
    is_settled = stated.title and not stated.title_is_guess
    titles = [] if is_settled else [page_title(document, identity.expected_title)]
    facts = merge_facts([*titles, stated, title_from_file(video), _meta_facts(document)])
    covers: dict[str, Cover] = {}
    for cover in (
        *video.covers,
        *(cover for note in notes for cover in note.covers),
        *_pictures(document, facts.title),
    ):
        covers.setdefault(cover.url, cover)
    return Video(facts, video.media, tuple(covers.values())[:MAX_COVERS])


def notes_on_main_video(sightings: list[Sighting], identity: Identity) -> list[Sighting]:
    """Sightings without files that describe the main video: a VideoObject, or a player that a script fills."""
    sure = [seen for seen in sightings if not seen.doubt]
    declared = [seen for seen in sure if seen.standing is Standing.DECLARED]
    players = [seen for seen in sure if seen.standing is Standing.PLAYER and seen.is_element]
    if len({seen.facts.title for seen in declared} - {""}) > 1:
        declared = [seen for seen in declared if identity.title_likeness(seen.facts.title)]
    return [seen for seen in (*declared, *(players if len(players) == 1 else ())) if not seen.files]


def title_from_file(video: Video) -> Facts:
    if not video.media:
        return Facts()
    name = file_name(video.media[0].url)
    title = one_line(unquote(name.rpartition(".")[0] or name).replace("_", " "))
    return Facts(title, title_is_guess=True, evidence={"title": "file name"})


def _checked(facts: Facts, document: Document, identity: Identity) -> Facts:
    """A title that neither the page nor the listing bears out may be a server's name or a player's label."""
    if not facts.title:
        return facts
    title = without_site(facts.title, site_names(document))
    is_declared = facts.evidence.get("title", "").startswith(_SURE_SOURCES)
    is_weak = bool(identity.expected_title) or len(title.encode()) < _SHORTEST_FREE_TITLE
    is_label = is_weak and not is_declared and not identity.title_likeness(title)
    return replace(facts, title=title, title_is_guess=is_label)


def _meta_facts(document: Document) -> Facts:
    fields: dict[str, object] = {field: document.meta(*names) for field, names in _META_NAMES.items()}
    fields["tags"] = [value for name, value in document.metas if name in _TAG_NAMES] or fields["tags"]
    return facts_in({field: value for field, value in fields.items() if value}, "<meta>")


def _pictures(document: Document, title: str) -> list[Cover]:
    """The page's card, then any picture that is labelled with the title."""
    links = [(document.meta(name), name) for name in _IMAGE_NAMES]
    links += [(tag.get("href", ""), "image_src") for tag in document.tags("link") if tag.get("rel") == "image_src"][:1]
    if wanted := comparable(title):
        for image in document.tags("img")[:MAX_IMAGES]:
            if (label := image.get("alt") or image.get("title")) and comparable(label) == wanted:
                sources = map(image.get, ("data-original", "data-src", "src"))
                links.append((next(filter(None, sources), ""), "picture with the title"))
    return [cover for link, evidence in links if link for cover in cover_at(document.page, link, evidence, True)]
