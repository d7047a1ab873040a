import json
import os
import shutil
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sys.executable).parent


def test_the_project_deploys_to_scrapyd_unchanged(site, program, daemon, free_port, tmp_path):
    address = f"http://127.0.0.1:{free_port}"
    options = f"bind_address = 127.0.0.1\nhttp_port = {free_port}\nitems_dir = items\npoll_interval = 0.2"
    (tmp_path / "scrapyd.conf").write_text(f"[scrapyd]\n{options}\n")
    daemon([program(str(SCRIPTS / "scrapyd")), "--pidfile="], free_port)

    project = tmp_path / "project"
    shutil.copytree(ROOT / "xxcrawl", project / "xxcrawl", ignore=shutil.ignore_patterns("__pycache__"))
    for name in "scrapy.cfg", "pyproject.toml", "setup.py", "README.md":
        shutil.copy(ROOT / name, project)
    (tmp_path / ".scrapy.cfg").write_text(f"[deploy]\nurl = {address}/\n")
    deploy = [program(str(SCRIPTS / "scrapyd-deploy"))]
    subprocess.run(deploy, cwd=project, env={**os.environ, "HOME": str(tmp_path)}, check=True)

    def ask(path, **form):
        with urllib.request.urlopen(f"{address}/{path}", urllib.parse.urlencode(form).encode() or None) as reply:
            return json.load(reply)

    job = ask("schedule.json", project="xxcrawl", spider="xx", url=site.url, setting="CLOSESPIDER_ITEMCOUNT=2")["jobid"]
    for _ in range(600):
        if ask("listjobs.json?project=xxcrawl")["finished"]:
            break
        time.sleep(0.1)
    items = (tmp_path / "items" / "xxcrawl" / "xx" / f"{job}.jl").read_text().splitlines()
    assert sorted(json.loads(line)["source_id"] for line in items) == ["1", "2"]
    assert '"type": "item"' not in (tmp_path / "daemons.log").read_text()
