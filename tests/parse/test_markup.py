"""The desk's libxml2 and the host's must build the same tree."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from xxcrawl.parse.parsers import parsed_html

# Markup, an XPath, and what a browser has there.
CASES = [
    ('<a href="&sol;w&sol;1">&rang; &AMP; &#150;</a>', "concat(//a/@href, //a)", "/w/1⟩ & –"),
    ('<a href="?a&copy=1">&copy 2&nbsp&nbspx &amp y</a>', "concat(//a/@href, //a)", "?a&copy=1© 2\xa0\xa0x & y"),
    ("<textarea><video src=a></video>&lt;</textarea>", "string(//textarea)", "<video src=a></video><"),
    ("<title>1 <b> 2 &colon;</title><p>z", "string(//title)", "1 <b> 2 :"),
    ("<iframe src=a><a href=b>Old browser</a></iframe>", "string(count(//a))", "0"),
    ('<script>a = "&sol;</div>"</script>', "string(//script)", 'a = "&sol;</div>"'),
    ("<script></div>x</script>", "normalize-space(//script)", "</div>x"),
    ("<!--><p>a</p><!-- <script> --><p>&sol;</p>", "string(//body)", "a/"),
    ("<![if !IE]><p>a</p><![endif]>", "string(//body)", "a"),
    ("<html><body><p>a</p></body></html><p>b</p>", "string(//body)", "ab"),
    ('<p title="a\r\nb">c\x00\x01d</p>', "concat(//p/@title, //p)", "a\nbcd"),
    ("<a @click=\"go('/w/1')\">z</a>", "string(//a/@*)", "go('/w/1')"),
]
READ_ALL = """
import json, sys
from xxcrawl.parse.cuts import Cuts
from xxcrawl.parse.parsers import parsed_html
parsed_html("<div>" * 400, cuts := Cuts())
print(json.dumps([[parsed_html(markup).xpath(path) for markup, path, _ in json.load(sys.stdin)], cuts.limits]))
"""


@pytest.mark.parametrize(("markup", "path", "expected"), CASES)
def test_markup_is_read_as_a_browser_reads_it(markup, path, expected):
    assert parsed_html(markup).xpath(path) == expected


def test_the_host_reads_alike_and_names_the_same_limit(host_python):
    root = Path(__file__).parents[2]
    for python in (host_python, sys.executable):
        printed = subprocess.check_output([python, "-c", READ_ALL], input=json.dumps(CASES), text=True, cwd=root)
        assert json.loads(printed) == [[expected for *_, expected in CASES], ["256 levels of nested tags"]]
