import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xxcrawl.errors import UsageError
from xxcrawl.text import json_line, loggable
from xxcrawl.urls import checked_proxy, is_within, sendable, typed_url

seeded = settings(derandomize=True, max_examples=200, deadline=None)
PRINTABLE = st.characters(min_codepoint=0x21, max_codepoint=0x7E, exclude_characters="#")


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("  https://example.test/a \n", "https://example.test/a"),
        ("example.test/videos?a=b:c", "https://example.test/videos?a=b:c"),
        ("example.test:8443/a", "https://example.test:8443/a"),
        ("127.0.0.1:8000/videos", "http://127.0.0.1:8000/videos"),
        ("nas:8080", "http://nas:8080"),
    ],
)
def test_a_pasted_url_is_completed(typed, url):
    assert typed_url(typed) == url


@pytest.mark.parametrize(
    "typed", ["file:///a.mp4", "ftp://a.test/", "http://", "two words", "http://a.test:port/", "http://[a"]
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(UsageError, match="not a web address"):
        typed_url(typed)


def test_a_bad_proxy_is_refused_without_its_password():
    with pytest.raises(UsageError) as caught:
        checked_proxy("gopher://me:s3cret@a.test:70")
    assert "s3cret" not in str(caught.value)


@seeded
@given(st.text(PRINTABLE).map("?{}".format) | st.text(PRINTABLE.filter(lambda letter: letter not in ".\\")))
def test_a_target_that_can_be_sent_stays_byte_for_byte(target):
    assert sendable(f"https://a.test/{target}") == f"https://a.test/{target}"


@seeded
@given(st.text())
def test_any_target_becomes_one_that_can_be_sent_and_then_stays(target):
    url = sendable(f"http://me:pw@风筝.test/{target}")
    assert re.fullmatch(r"http://xn--[\w-]+\.test/[!-~]*", url)
    assert sendable(url) == url


def test_a_look_alike_host_is_not_the_site():
    assert is_within("http://cdn.kites.test/", "https://www.kites.test/")
    assert not is_within("http://notkites.test/", "https://kites.test/")


def test_a_log_line_has_no_secret_and_no_control():
    line = loggable("\x1b[2J at socks5://me:s3cret@p.test and http://a.test/v?page=2&sig=s3cret\nfailed")
    assert line == "[2J at socks5://p.test and http://a.test/v?page=2&… failed"


@seeded
@given(st.text(st.characters()))
def test_a_json_line_is_one_harmless_line(text):
    line = json_line(text)
    assert json.loads(line) == text
    assert len(line.splitlines()) == 1 and not re.search("[\x00-\x1f\x7f-\x9f]", line)
