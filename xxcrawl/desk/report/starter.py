"""A start on a profile, for a site that could not be learned: what was found, and the keys that are missing."""

from __future__ import annotations

from xxcrawl.bundle.script import crawler_name
from xxcrawl.desk.report.inspection import Inspection
from xxcrawl.desk.report.lines import conclusion, listing_lines
from xxcrawl.language import later, tr
from xxcrawl.plan.write import as_toml, inline
from xxcrawl.text import loggable

FURTHER_KEYS = later(
    '\n# To use a key below, remove the # before it.\n[filter]\n# title_has = ["kite"]\n# min_duration = '
    "60          # seconds\n"
)
_NO_FILE = later(
    "\n[video]\n# No page gave a file. This takes one from a script; `xxcrawl learn --media URL` finds the "
    "rule from an example.\n# media = { regex = 'file: \"(.+?)\"' }\n"
)


def starter_profile(inspection: Inspection) -> str:
    profile, writeup = inspection.profile, inspection.writeup
    tried = [conclusion(inspection), *(f"{label}: {text}" for label, text in listing_lines(inspection))]
    tried += [
        tr("FAILED at {step}: {fault}", step=sample.step, fault=sample.fault)
        for sample in inspection.samples
        if sample.fault
    ][:1]
    keys = {"name": crawler_name(profile), "url": profile.source["url"], **writeup.keys}
    text = "".join(f"# {loggable(line)}\n" for line in tried) + as_toml(keys, writeup.evidence_for)
    if inspection.rows and "listing" not in keys:
        text += tr(
            "\n[listing]\n# What repeats most on the page:\n# rows = {inline}\n",
            inline=inline(inspection.rows[0].selector),
        )
    return text + tr(_NO_FILE) * (not inspection.working and "video" not in keys) + tr(FURTHER_KEYS)
