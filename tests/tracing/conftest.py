from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.crawling import crawl
from xxcrawl.desk import cli
from xxcrawl.plan.load import load_profile, profile_for_job


@dataclass
class Lesson:
    exit_code: int
    said: str
    path: Path

    @property
    def text(self):
        return self.path.read_text("utf-8")

    def crawl_of(self, app):
        """Each video's title, file and cover, on this or another start of the site."""
        outcome = crawl(profile_for_job(load_profile(self.path).source, {"url": app.url}))
        assert outcome.failure is None
        return {(item["title"], item["media_url"], item.get("thumbnail_url")) for item in outcome.items.values()}


@pytest.fixture
def learn(tmp_path, capsys):
    def run(url, *options):
        exit_code = cli.main(["learn", url, "-o", str(tmp_path / "site.toml"), *map(str, options)])
        return Lesson(exit_code, "".join(capsys.readouterr()), tmp_path / "site.toml")

    return run


@pytest.fixture
def chromium(program):
    return program("chromium")
