"""A first profile for a site: what was detected stands in comments, beside the keys that would correct it."""

from __future__ import annotations

from xxcrawl.bundle.script import crawler_name
from xxcrawl.desk.report.inspection import Inspection
from xxcrawl.desk.report.lines import conclusion, listing_lines
from xxcrawl.text import json_line, loggable


def starter_profile(inspection: Inspection) -> str:
    profile = inspection.profile
    detected = [f"{label}: {text}" for label, text in listing_lines(inspection)]
    if sample := next((sample for sample in inspection.samples if sample.item), None):
        title_evidence = sample.trace.video.facts.evidence.get("title") or "the listing"
        detected.append(f"video: from {sample.trace.files[-1].evidence}; title: from {title_evidence}")
    elif inspection.samples:
        detected.append(f"FAILED at {inspection.samples[0].step}: {inspection.samples[0].fault}")
    rows = inspection.rows[0].selector if inspection.rows else "div.card"
    comments = "\n".join(f"#   {loggable(line)}" for line in detected)
    return f"""\
# {conclusion(inspection)} Detected:
{comments}
# What is left out here is found automatically. To correct a value, remove the # before it.

name = {json_line(crawler_name(profile))}
url = {json_line(profile.source["url"])}
# delay = 1                  # seconds between requests

[listing]
# rows = {json_line(rows)}
# next = "a.next::attr(href)"

[video]
# title = "h1"
# media = {{ regex = 'file: "(.+?)"' }}

[filter]
# title_has = ["kite"]
# min_duration = 60          # seconds
"""
