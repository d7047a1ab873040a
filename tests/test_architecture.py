"""The rules of docs/architecture.md on who may import whom."""

import ast
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent / "xxcrawl"
IO = r"asyncio|socket|ssl|subprocess|pathlib|os|sqlite3|urllib3|urllib\.request|http\.client|xxcrawl\.(net|crawl|store)"
PROTOCOL = r"xxcrawl\.protocol(?!\.ids)"
HTML = r"lxml|parsel|html|xxcrawl\.(parse|read|software|plan|propose|learn|crawl)"
POSIX_ONLY = r"fcntl|termios|pwd|resource|select\.poll|os\.(gete?uid|killpg|setsid|fork)|signal\.SIG(KILL|PIPE|HUP)"


def names_used_in(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in ("os", "signal", "select"):
            yield f"{node.value.id}.{node.attr}"


@pytest.mark.parametrize(
    ("files", "banned"),
    [
        (r"(parse|read|software|propose)/|plan/(?!load|hooks)", f"{IO}|{PROTOCOL}|xxcrawl.learn"),
        (r"parse/", r"xxcrawl\.(read|software|plan|propose)"),
        (r"(read|software)/", r"xxcrawl\.(plan|propose)"),
        (r"plan/", r"xxcrawl\.propose"),
        (r"net/", r"xxcrawl\.(read|software|plan|propose|learn|crawl)"),
        (r"learn/", r"xxcrawl\.(crawl|store)"),
        (r"protocol/", HTML),
        (r"(?!desk/|__main__)", r"xxcrawl\.desk"),
        (r"(?!posix\.py)", POSIX_ONLY),
        (r"(?!net/(transport|handler)\.py|desk/admin/connection\.py)", r"urllib3|requests|urllib\.request\.urlopen"),
        (r"desk/host/(?!downloads\.py)", r"xxcrawl\.(protocol|crawl|adapter|engine)"),
    ],
)
def test_imports(files, banned):
    ruled = [path for path in SOURCE.rglob("*.py") if re.match(files, path.relative_to(SOURCE).as_posix())]
    assert ruled
    assert not [
        (path.name, name) for path in ruled for name in names_used_in(path) if re.match(rf"({banned})(\.|$)", name)
    ]
