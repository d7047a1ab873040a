import pytest

from xxcrawl.desk.host.findings import quoted, safe


@pytest.mark.parametrize(
    "text",
    [
        "GET https://cdn.test/a.mp4?sig=SECRET failed",
        "Max retries exceeded with url: /a.mp4?sig=SECRET&e=1",
        "proxy socks5://me:SECRET@proxy.test:1080",
        '{"media_url": "https:\\/\\/me:SECRET@cdn.test\\/a.mp4"',
        "{'headers': {'Cookie': 'a=1; session=SECRET'}}",
        "Authorization: Bearer SECRET",
        "login with password=SECRET",
    ],
)
def test_secrets_are_hidden(text):
    assert "SECRET" not in safe(text)
    assert "SECRET" not in quoted(text.encode())


def test_page_numbers_stay():
    assert safe("reading https://kites.test/videos?page=2") == "reading https://kites.test/videos?page=2"


def test_text_is_short_and_inert():
    assert quoted("\x1b[2Ja\nb" + "c" * 1000) == "“[2Ja b" + "c" * 73 + "…”"


def test_the_contents_of_objects_are_never_shown():
    assert quoted({"X-Key": "SECRET"}) == "an object"
