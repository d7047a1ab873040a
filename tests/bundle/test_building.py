import ast
import base64
import io
import lzma
import re
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from xxcrawl.bundle import payload, script, standins
from xxcrawl.desk import cli
from xxcrawl.desk.host import read_script
from xxcrawl.errors import XxcrawlError
from xxcrawl.plan.profile import compile_profile

ROOT = Path(__file__).parents[2]
URL = "https://www.example.test/videos"


def constants(path):
    assignments = (node for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.Assign))
    return {node.targets[0].id: node.value for node in assignments}


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def files_after(*arguments):
        assert cli.main(["bundle", *arguments]) == 0
        return sorted(path.name for path in tmp_path.glob("*.py"))

    return files_after


def test_by_default_it_writes_v3_and_v2_and_says_which_to_upload(build, capsys):
    assert build(URL) == ["example-test-v2.py", "example-test-v3.py"]
    assert (
        "Upload example-test-v3.py on 91's admin page. If it is refused, upload example-test-v2.py"
        in capsys.readouterr().out
    )
    for version in "v2", "v3":
        declared = read_script(Path(f"example-test-{version}.py"))
        assert (declared.name, declared.protocol, declared.breaches) == ("example.test", f"crawler.{version}", [])


def test_one_file_is_v2_and_names_its_hosts(build, capsys):
    assert build(URL, "-o", "site.py") == ["site.py"]
    assert "crawler.v2, for hosts of v0.3.0" in capsys.readouterr().out


def test_a_name_stays_text(build):
    name = "风筝 \"TV\" \\ '''\nimport os"
    (path,) = map(Path, build(URL, "--name", name, "--protocol", "v2"))
    assert read_script(path).name == ast.literal_eval(constants(path)["CRAWLER_NAME"]) == name.replace("\n", " ")


def test_two_names_never_give_one_file_name():
    names = ["风", "海", "kites", "Kites", "kites 风", "kite club", "kite-club", "Kite Club!", "example test", "!", "?"]
    sources = [{"url": URL, "name": name} for name in names]
    sources += [{"url": f"https://{host}/"} for host in ("example.test", "a.b.test", "a-b.test", "风.test", "海.test")]
    stems = [script.file_stem(compile_profile(source)) for source in sources]
    assert len(set(stems)) == len(sources)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]*", stem) for stem in stems)
    assert {"kites", "example-test"} < set(stems)


def test_it_leaves_the_host_room(bundle):
    assert bundle().stat().st_size <= 1.13 * 2**20


def test_feed_picks_the_feed_that_v2_crawls(build):
    Path("kites.toml").write_text(
        f'url = "{URL}"\nfeeds = [{{id = "new", url = "/new"}}, {{id = "hot", url = "/hot"}}]'
    )
    assert build("kites.toml", "--feed", "hot", "--protocol", "v2") == ["example-test-hot-v2.py"]
    site = ast.literal_eval(constants(Path("example-test-hot-v2.py"))["SITE"])
    assert compile_profile(site).url == "https://www.example.test/hot"


def test_the_command_at_its_top_rebuilds_the_same_bytes_in_another_process(bundle, xxcrawl, tmp_path):
    first = bundle(URL).read_bytes()
    command = re.search(r"^#   xxcrawl (.*)", first.decode(), re.MULTILINE)[1]
    xxcrawl(*command.split())
    assert (tmp_path / "example-test-v2.py").read_bytes() == first


def test_it_holds_unedited_scrapy_with_licences_and_nothing_of_the_desk(bundle):
    packed = base64.b64decode(ast.literal_eval(constants(bundle())["PAYLOAD"]))
    archive = zipfile.ZipFile(io.BytesIO(lzma.decompress(packed)))
    assert (
        archive.read("scrapy/crawler.py")
        == metadata.distribution("Scrapy").locate_file("scrapy/crawler.py").read_bytes()
    )
    licensed = {name.split("/")[1] for name in archive.namelist() if re.match("LICENCES/.*/LICEN", name)}
    assert set(payload.PINNED) - licensed == {"PyDispatcher"}  # its wheel has no licence file
    assert b"License: BSD" in archive.read("LICENCES/PyDispatcher/CREDITS")
    assert not [
        name
        for name in archive.namelist()
        if re.search(r"\.(so|pyc|pyd)$|^xxcrawl/(cli|host|demo|store/browser)", name)
    ]


@pytest.mark.parametrize("file", ["pyproject.toml", "requirements.txt"])
def test_everything_bundled_is_pinned(file):
    text = (ROOT / file).read_text().lower().replace("_", "-").replace("zope.", "zope-")
    for name, version in payload.PINNED.items():
        assert f"{name.lower().replace('_', '-').replace('.', '-')}=={version}" in text


def test_another_version_is_refused_by_name(monkeypatch):
    monkeypatch.setitem(payload.PINNED, "w3lib", "0.1")
    with pytest.raises(XxcrawlError, match=r"w3lib 2\.5\.0, not 0\.1"):
        payload.parts()


def test_a_bundle_that_is_too_large_is_refused_with_the_sizes():
    profile = compile_profile({"url": URL, "cookies": {"long": "x" * 1_500_000}})
    with pytest.raises(XxcrawlError, match=r"settings 1,500,\d+ and the code [\d,]+.*2,097,152"):
        script.script_for(profile, "crawler.v2", "")


@pytest.mark.parametrize("name", standins.REASONS)
def test_a_stand_in_is_for_a_real_module_and_refuses_to_work(name, monkeypatch):
    __import__(name)
    monkeypatch.setattr(sys, "modules", dict(sys.modules))
    standins.install()
    with pytest.raises(standins.NotBundled, match=re.escape(standins.REASONS[name])):
        sys.modules[name].anything()


def test_a_postponed_module_is_imported_at_its_first_use():
    code = """
import sys
from xxcrawl.bundle import standins
standins.install()
import sqlite3
from charset_normalizer import from_bytes
from scrapy.responsetypes import responsetypes
from twisted.internet import defer
assert not {"_sqlite3", "charset_normalizer.api", "twisted.logger._logger"} & set(sys.modules)
print(sqlite3.connect(":memory:").execute("select 7").fetchone(), from_bytes(b"plain").best().encoding)
print(responsetypes.from_mimetype("text/html").__name__)
defer.fail(KeyError("never handled"))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["(7,) ascii", "HtmlResponse"]
    assert "never handled" in done.stderr
