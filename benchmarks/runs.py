"""One timed run of a crawler script on the host's packages. Linux only: it reads peak memory from /proc."""

import contextlib
import io
import json
import os
import platform
import re
import resource
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from xxcrawl.desk import cli

HOST_PYTHON = os.environ.get("XX_HOST_PYTHON") or Path(__file__).parent.parent / ".venv-host" / "bin" / "python"


@dataclass
class Run:
    ids: list = field(default_factory=list)
    seconds_to_first: float = 0
    seconds: float = 0
    cpu_seconds: float = 0
    peak_mib: float = 0


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}"
    return f"{processor}, load {os.getloadavg()[0]:.1f}, Python {platform.python_version()}"


def report(work, ours, beside, figure, goal, holds):
    print(f"{work:42}{ours:>10}{beside:>10}{figure:>8}  {goal:18}{'holds' if holds else 'MISSED'}", flush=True)


def new_bundle(folder):
    with contextlib.redirect_stdout(io.StringIO()):
        cli.main(["bundle", "example.test", "-o", str(folder / "bundle.py")])
    return folder / "bundle.py"


def cpu_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(script, url, budget, folder, seen=0):
    """The bundle's cache is in `folder`, so the first run there is a cold one."""
    (folder / "seen.txt").write_text("".join(f"old-{n}\n" for n in range(seen)))
    job = {"protocol": "crawler.v2", "candidate_budget": budget, "config": {"url": url}}
    (folder / "job.json").write_text(json.dumps({**job, "seen_source_ids_file": str(folder / "seen.txt")}))
    command, run = [HOST_PYTHON, script, "--job", folder / "job.json"], Run()
    began, cpu_before = time.perf_counter(), cpu_of_children()
    with (
        (folder / "stderr").open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, env={"HOME": str(folder)}) as process,
    ):
        for line in process.stdout:
            event = json.loads(line)
            if event["type"] == "item":
                run.seconds_to_first = run.seconds_to_first or time.perf_counter() - began
                run.ids.append(event["source_id"])
            with contextlib.suppress(OSError, TypeError):  # it has exited
                run.peak_mib = (
                    int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
                )
    run.seconds, run.cpu_seconds = time.perf_counter() - began, cpu_of_children() - cpu_before
    if process.returncode or sorted(map(int, run.ids)) != list(range(1, budget + 1)):
        raise SystemExit(f"{script.name} did not give each video once:\n{(folder / 'stderr').read_text()[-2000:]}")
    return run
