"""A start on a profile, for a site that could not be learned: what was found, and the keys that are missing."""

from __future__ import annotations

from xxcrawl.bundle.script import crawler_name
from xxcrawl.desk.report.inspection import Inspection
from xxcrawl.desk.report.lines import conclusion, listing_lines
from xxcrawl.plan.write import as_toml, inline
from xxcrawl.text import loggable

FURTHER_KEYS = """
# To use a key below, remove the # before it.
[filter]
# title_has = ["kite"]
# min_duration = 60          # seconds
"""
_NO_FILE = """
[video]
# No page gave a file. This takes one from a script; `xxcrawl learn --media URL` finds the rule from an example.
# media = { regex = 'file: "(.+?)"' }
"""


def starter_profile(inspection: Inspection) -> str:
    profile, writeup = inspection.profile, inspection.writeup
    tried = [conclusion(inspection), *(f"{label}: {text}" for label, text in listing_lines(inspection))]
    tried += [f"FAILED at {sample.step}: {sample.fault}" for sample in inspection.samples if sample.fault][:1]
    keys = {"name": crawler_name(profile), "url": profile.source["url"], **writeup.keys}
    text = "".join(f"# {loggable(line)}\n" for line in tried) + as_toml(keys, writeup.evidence_for)
    if inspection.rows and "listing" not in keys:
        text += f"\n[listing]\n# What repeats most on the page:\n# rows = {inline(inspection.rows[0].selector)}\n"
    return text + _NO_FILE * (not inspection.working and "video" not in keys) + FURTHER_KEYS
