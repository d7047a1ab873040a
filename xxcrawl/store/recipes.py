"""The built-in recipes, `page` and `video`."""

from __future__ import annotations

import hashlib
import io
import json
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from xxcrawl.parse.page import Page
from xxcrawl.store.capture import Capture
from xxcrawl.store.documents import Document, Recipe

_START_BYTES = 1024
_HTML_START = re.compile(rb"\s*(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)", re.IGNORECASE)
_TEXT_TYPE = re.compile(r"text/|.*xml")
_VIDEO_META = ("source_id", "author", "tags", "duration_seconds", "published_at", "quality")


def page(body: bytes, capture: Capture) -> Iterator[Document]:
    """The main text of a web page, the text of a PDF, or the whole of a reply in JSON or plain text."""
    content_type = "text/html; charset=utf-8" if capture.rendered_sha256 else capture.headers.get("content-type", "")
    source = Page(capture.final_url or capture.url, body, content_type)
    if capture.partial:
        return
    if b"%PDF-" in body[:_START_BYTES] and not is_html(source):
        kind, (title, text) = "pdf", _pdf(body)
    elif source.json is not None:
        kind, title, text = "text", "", json.dumps(source.json, ensure_ascii=False, indent=0)
    elif is_html(source):
        kind, (title, text) = "page", _article(source)
    elif _TEXT_TYPE.match(content_type.lower()):
        kind, title, text = "text", "", source.text
    else:
        return
    if title.strip() or text.strip():
        digest = hashlib.sha256(f"{source.url}{capture.request_sha256}".encode()).hexdigest()
        yield Document(f"page:{digest[:12]}", kind, title, text, source.url)


def video(body: bytes, capture: Capture) -> Iterator[Document]:
    """An item of a crawl. Its links stay in the capture: they are often signed, and soon expire."""
    item = json.loads(body)
    lines = item["title"], item.get("author"), ", ".join(item.get("tags", ())), item.get("description")
    yield Document(
        id=f"video:{urlsplit(item['site']).netloc.lower().removeprefix('www.')}:{item['source_id']}",
        kind="video",
        title=item["title"],
        text="\n".join(filter(None, lines)),
        url=capture.url,
        meta={name: item[name] for name in _VIDEO_META if name in item},
    )


BUILT_IN: dict[str, Recipe] = {"page": page, "video": video}


def is_html(source: Page) -> bool:
    return "html" in source.content_type.lower() or bool(_HTML_START.match(source.body[:_START_BYTES]))


def _article(source: Page) -> tuple[str, str]:
    import trafilatura

    title = source.tree.findtext(".//title") or source.tree.xpath("string(//h1)")
    text = trafilatura.extract(source.tree, include_comments=False, include_formatting=False)
    return str(title), text or trafilatura.html2txt(source.tree)


def _pdf(body: bytes) -> tuple[str, str]:
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(body))
    text = "\n\n".join(sheet.extract_text() for sheet in reader.pages)
    stated_title = reader.metadata.title if reader.metadata else None
    return str(stated_title or text.strip().partition("\n")[0][:200]), text
