"""The contact sheet: one HTML file that loads nothing, and in which the site's words are only text."""

from __future__ import annotations

import base64
from collections.abc import Iterable
from html import escape

from xxcrawl.desk.report.inspection import Inspection, Sample
from xxcrawl.desk.report.lines import Line, conclusion, listing_lines, sample_lines
from xxcrawl.text import loggable, one_line

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; margin: 2rem; color: #1d2228; background: #f5f6f8 }
main { display: grid; gap: 1.2rem; grid-template-columns: repeat(auto-fill, minmax(19rem, 1fr)); align-items: start }
article { background: white; border-radius: 8px; overflow: hidden; box-shadow: 0 1px 3px #0003 }
article > :not(img, .blank) { margin: .7rem 1rem }
img, .blank { display: grid; place-items: center; width: 100%; aspect-ratio: 16/9; object-fit: cover; background: #dde }
h2 { font-size: 1.05rem }
h1, h2, dd, p { overflow-wrap: anywhere }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem .8rem; font-size: .88rem }
dt { color: #5c6670 }
dd { margin: 0 }
.works { color: #14692e; font-weight: 600 }
.fails { color: #b3261e; font-weight: 600 }
"""


def contact_sheet(inspection: Inspection) -> str:
    site = escape(loggable(inspection.profile.name or inspection.profile.url))
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"<title>{site}</title><style>{_STYLE}</style>\n"
        f"<h1>{site}</h1><p>{conclusion(inspection)}</p>{_definitions(listing_lines(inspection))}\n"
        f"<main>{''.join(map(_card, inspection.samples))}</main></html>\n"
    )


def _card(sample: Sample) -> str:
    # Browsers tell a picture's format from its bytes, and the probe has made sure that it is no SVG.
    data = base64.b64encode(sample.cover).decode()
    picture = f'<img alt="" src="data:image/jpeg;base64,{data}">' if data else '<div class="blank">no cover</div>'
    verdict = '<p class="works">Downloads</p>'
    if sample.fault:
        verdict = f'<p class="fails">Skipped: {escape(sample.fault.reason.value)}</p>'
    details = f"<details{' open' * bool(sample.fault)}><summary>Evidence</summary>{_definitions(sample_lines(sample))}"
    return f"<article>{picture}<h2>{escape(one_line(sample.title))}</h2>{verdict}{details}</details></article>\n"


def _definitions(lines: Iterable[Line]) -> str:
    return f"<dl>{''.join(f'<dt>{label}</dt><dd>{escape(loggable(text))}</dd>' for label, text in lines)}</dl>"
