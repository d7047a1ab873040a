"""A stand-in for the 91 host. It runs any crawler script as the host would, and says which rules the script broke.

run = run_script(read_script(Path("kites.py")), folder, Job(budget=3))
assert run.ok, run.breaches
"""

from __future__ import annotations

from pathlib import Path

from xxcrawl.desk.host.answers import Failure, Page
from xxcrawl.desk.host.dialogue import Dialogue
from xxcrawl.desk.host.findings import BreachError, Finding
from xxcrawl.desk.host.job import Job, Limits
from xxcrawl.desk.host.model import Download, Item, Run
from xxcrawl.desk.host.script import V3, Feed, Script, read_script
from xxcrawl.desk.host.stream import run_stream
from xxcrawl.desk.host.task import run_task
from xxcrawl.language import tr

__all__ = [
    "BreachError",
    "Dialogue",
    "Download",
    "Failure",
    "Feed",
    "Finding",
    "Item",
    "Job",
    "Limits",
    "Page",
    "Run",
    "Script",
    "read_script",
    "run_script",
]


def run_script(script: Script, folder: Path, job: Job) -> Run:
    """One run in the protocol that `script` declares. Its files go in a new folder inside `folder`."""
    if script.breaches:
        return Run(breaches=list(script.breaches), failure=tr("The host would refuse to import the script."))
    return run_task(script, folder, job) if script.protocol == V3 else run_stream(script, folder, job)
