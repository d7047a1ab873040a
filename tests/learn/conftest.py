from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.crawling import crawl
from xxcrawl.desk import cli
from xxcrawl.plan.load import load_profile


@dataclass
class Learned:
    exit_code: int
    out: str
    err: str
    path: Path

    @property
    def text(self):
        return self.path.read_text("utf-8")

    def crawl(self, url="", settings=None):
        assert self.exit_code == 0, self.err
        return crawl(load_profile(self.path, url), settings)

    def values(self, field):
        return {source_id: item.get(field) for source_id, item in self.crawl().items.items()}


@pytest.fixture
def learn(tmp_path, capsys):
    def run(site, *options):
        path = tmp_path / "kites.toml"
        exit_code = cli.main(["learn", str(site), "-o", str(path), "--no-browser", *map(str, options)])
        return Learned(exit_code, *capsys.readouterr(), path)

    return run
