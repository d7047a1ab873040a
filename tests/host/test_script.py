import pytest

from xxcrawl.desk.host import Feed, Job, read_script, run_script
from xxcrawl.errors import UsageError

NAME = 'CRAWLER_NAME = "Kites"\n'
V3 = NAME + 'CRAWLER_PROTOCOL = "crawler.v3"\n'


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="kites.py"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_script(tmp_path / name)

    return read_content


def test_declarations_are_read_as_text(read):
    script = read('CRAWLER_NAME = "风筝 \\"A\\" \\\\ #1"  # shown\r\nCRAWLER_PROTOCOL=\'crawler.v2\'\r\n')
    assert (script.name, script.protocol) == ('风筝 "A" \\ #1', "crawler.v2")
    assert script.breaches == script.warnings == []


def test_a_script_without_a_protocol_is_v1(read):
    assert read(NAME).protocol == "crawler.v1"


def test_feeds(read):
    feeds = '[{"id": "new", "label": "最新"}, {"id": "hot", "label": "Hot", "default": true}]'
    script = read(f"{V3}CRAWLER_FEEDS = '{feeds}'\n")
    assert script.feeds == (Feed("new", "最新"), Feed("hot", "Hot", default=True))
    assert script.default_feed.id == "hot"


def test_the_largest_script_is_taken_and_no_larger(read):
    largest = NAME.ljust(2 * 1024 * 1024, "#")
    assert not read(largest).breaches
    assert "larger than" in read(largest + "#").breaches[0].message


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("\ufeff" + NAME, "byte order mark"),
        ('\nCRAWLER_NAME = "风筝"'.encode("gbk"), "Line 2 is not UTF-8"),
        ("print()", "no line CRAWLER_NAME"),
        ("  " + NAME, "can't read line 1"),
        ('CRAWLER_NAME: str = "Kites"', "can't read line 1"),
        ('CRAWLER_NAME = "Ki" + "tes"', "can't read line 1"),
        ('CRAWLER_NAME = f"Kites"', "can't read line 1"),
        ('CRAWLER_NAME = """Kites"""', "can't read line 1"),
        ("\n" * 200 + NAME, "on line 201"),
        ('CRAWLER_NAME = " "', "0 characters"),
        (f'CRAWLER_NAME = "{"风" * 81}"', "81 characters"),
        (NAME + "CRAWLER_PROTOCOL = PROTOCOL", "can't read line 2"),
        (NAME + 'CRAWLER_PROTOCOL = "v2"', "hosts know"),
        (V3 + "CRAWLER_FEEDS = []", "can't read line 3"),
        (V3 + "CRAWLER_FEEDS = 'hot'", "not JSON"),
        (V3 + "CRAWLER_FEEDS = '[]'", "1 to 64 feeds"),
        (V3 + """CRAWLER_FEEDS = '[{"id": "a"}]'""", "an id and a label"),
        (V3 + """CRAWLER_FEEDS = '[{"id": "-a", "label": "A"}]'""", "feed id “-a”"),
        (V3 + """CRAWLER_FEEDS = '[{"id": "a", "label": ""}]'""", "label of feed a"),
        (V3 + """CRAWLER_FEEDS = '[{"id": "a", "label": "A", "default": 1}]'""", "true or false"),
        (V3 + """CRAWLER_FEEDS = '[{"id": "a", "label": "A"}]'""", "Exactly one"),
        (V3 + """CRAWLER_FEEDS = '[{"id": "a", "label": "A"}, {"id": "a", "label": "B"}]'""", "same id"),
    ],
    ids=lambda value: repr(value)[-40:],
)
def test_breaches(read, content, words):
    [breach] = read(content).breaches
    assert words in breach.message


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("风筝.py", NAME, "as crawler.py"),
        ("crawler.py", NAME, "as crawler.py"),
        ("json.py", NAME, "hides Python's module json"),
        ("kites.py", 'CRAWLER_NAME = "\\u98ce"', "would show the name as “\\u98ce”"),
        ("kites.py", NAME + "import os, requests.adapters\nfrom selenium import webdriver", "imports “selenium”"),
    ],
)
def test_warnings(read, name, content, words):
    script = read(content, name)
    [warning] = script.warnings
    assert words in warning.message
    assert not script.breaches


def test_a_refused_script_is_not_run(read, tmp_path):
    run = run_script(read(NAME + "print('{}')", "kites.txt"), tmp_path, Job())
    assert "must end in .py" in run.breaches[0].message
    assert run.events == []


def test_a_missing_file_is_wrong_usage(tmp_path):
    with pytest.raises(UsageError, match="can't read the script"):
        read_script(tmp_path / "missing.py")
