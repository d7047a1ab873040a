"""The contact sheet: one HTML file that loads nothing, and in which the site's words are only text."""

from __future__ import annotations

import base64
from collections.abc import Iterable
from html import escape

from xxcrawl.desk.report.frames import has_ffmpeg
from xxcrawl.desk.report.inspection import Inspection, Sample
from xxcrawl.desk.report.lines import Line, conclusion, listing_lines, measures, sample_lines
from xxcrawl.language import spoken, tr
from xxcrawl.text import loggable, one_line

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; margin: 2rem; color: #1d2228; background: #f5f6f8 }
main { display: grid; gap: 1.2rem; grid-template-columns: repeat(auto-fill, minmax(24rem, 1fr)); align-items: start }
article { background: white; border-radius: 8px; overflow: hidden; box-shadow: 0 1px 3px #0003 }
article > :not(header) { margin: .7rem 1rem }
header { display: grid; grid-template-columns: 1fr 1fr; gap: 2px }
figure { margin: 0; text-align: center; font-size: .8rem; color: #5c6670 }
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
        f'<!doctype html>\n<html lang="{spoken()}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"<title>{site}</title><style>{_STYLE}</style>\n"
        f"<h1>{site}</h1><p>{conclusion(inspection)}</p>{_definitions(listing_lines(inspection))}\n"
        f"<main>{''.join(map(_card, inspection.samples))}</main></html>\n"
    )


def _card(sample: Sample) -> str:
    no_frame = tr("no frame") if has_ffmpeg() else tr("a frame needs ffmpeg")
    pictures = _picture(sample.cover, tr("cover"), tr("no cover")) + _picture(
        sample.frame, tr("frame of the file"), no_frame
    )
    verdict = f'<p class="works">{tr("downloads").capitalize()}</p><div class="file">{escape(measures(sample))}</div>'
    if sample.fault:
        verdict = f'<p class="fails">{escape(tr("Skipped: {reason}", reason=sample.fault.reason.label))}</p>'
    evidence = f"<summary>{tr('Evidence')}</summary>{_definitions(sample_lines(sample))}"
    details = f"<details{' open' * bool(sample.fault)}>{evidence}"
    heading = f"<header>{pictures}</header><h2>{escape(one_line(sample.title))}</h2>"
    return f"<article>{heading}{verdict}{details}</details></article>\n"


def _picture(data: bytes, caption: str, if_none: str) -> str:
    # Browsers tell a picture's format from its bytes, and the probe has made sure that it is no SVG.
    image = f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(data).decode()}">'
    blank = f'<div class="blank">{if_none}</div>'
    return f"<figure>{image if data else blank}<figcaption>{caption}</figcaption></figure>"


def _definitions(lines: Iterable[Line]) -> str:
    return f"<dl>{''.join(f'<dt>{label}</dt><dd>{escape(loggable(text))}</dd>' for label, text in lines)}</dl>"
