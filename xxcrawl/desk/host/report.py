"""The report of `xxcrawl check`, for people and for programs."""

from __future__ import annotations

from dataclasses import asdict

from xxcrawl.desk.host.checkup import Step
from xxcrawl.desk.host.findings import safe
from xxcrawl.desk.host.script import Script
from xxcrawl.language import tr, tr_count
from xxcrawl.text import loggable, one_line, shorten


def step_text(step: Step) -> str:
    details = [
        _mark(started) + (safe(item.source_id, 40) or tr("(no id)")) + f"  {shorten(loggable(item.title), 60)}"
        for item, started in step.videos
    ]
    details += [tr("Problem: {problem}", problem=problem) for problem in (*step.breaches, step.failure) if problem]
    details += [tr("Warning: {warning}", warning=warning) for warning in step.warnings]
    if step.log:
        details += [tr("The script's log ends with:"), *(f"| {line}" for line in step.log)]
    return "\n      ".join([f"{_mark(step.ok)}{step.name}: {step.summary}", *details])


def verdict(script: Script, steps: list[Step]) -> str:
    name = one_line(script.path.name)
    if problems := sum(len(step.breaches) + bool(step.failure) for step in steps):
        return tr(
            "FAILED: {name} is not ready to upload: {tr_count}.",
            name=name,
            tr_count=tr_count("{count} problem", "{count} problems", problems),
        )
    warnings = sum(len(step.warnings) for step in steps)
    caveat = (
        tr(", with {tr_count}", tr_count=tr_count("{count} warning", "{count} warnings", warnings)) if warnings else ""
    )
    return tr(
        "PASSED{caveat}: {name} is ready to upload to a host that takes {protocol}.",
        caveat=caveat,
        name=name,
        protocol=script.protocol,
    )


def as_json(script: Script, steps: list[Step]) -> dict[str, object]:
    return {
        "ok": all(step.ok for step in steps),
        "name": one_line(script.name),
        "protocol": script.protocol,
        "steps": [
            {
                "name": step.name,
                "ok": step.ok,
                "summary": step.summary,
                "failure": step.failure,
                "breaches": [asdict(breach) for breach in step.breaches],
                "warnings": [asdict(warning) for warning in step.warnings],
                "log": step.log,
            }
            for step in steps
        ],
        "videos": [
            {
                "source_id": safe(item.source_id, 512),
                "title": loggable(item.title),
                "media_url": safe(item.media.url, 512),
                "ok": started,
            }
            for step in steps
            for item, started in step.videos
        ],
    }


def _mark(ok: bool) -> str:
    return tr("ok    ") if ok else tr("FAIL  ")
