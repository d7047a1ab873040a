import ast
import re
import string

import pytest

from tests import catalogue
from xxcrawl import language

CHINESE = re.compile("[一-鿿]")


def placeholders(text):
    """Those of `str.format` in any order, and those of `%` in theirs."""
    fields = {(name, spec, conversion) for _, name, spec, conversion in string.Formatter().parse(text) if name}
    return fields, re.findall(r"%(?:\(\w+\))?[sdr]", text)


def pairs():
    for message in list(catalogue.updated())[1:]:
        if message.pluralizable:
            yield message.id[1], message.string[0] if message.string else ""
        else:
            yield message.id, message.string


def test_every_message_has_a_translation():
    untranslated = [english for english, chinese in pairs() if not chinese]
    assert not untranslated, "run `python -m tests.catalogue`, and translate these"
    assert not [message.id for message in catalogue.read() if message.id and message.fuzzy]


def test_a_translation_has_the_placeholders_of_its_message():
    assert not [pair for pair in pairs() if pair[1] and placeholders(pair[0]) != placeholders(pair[1])]


def test_a_message_is_given_exactly_the_values_that_it_names():
    calls = [
        node
        for path in (catalogue.ROOT / "xxcrawl").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr"
    ]
    assert not [ast.unparse(call) for call in calls if isinstance(call.args[0], ast.JoinedStr)]
    for call in (call for call in calls if call.keywords and isinstance(call.args[0], ast.Constant)):
        names = {field[0] for field in placeholders(call.args[0].value)[0]}
        assert names == {keyword.arg for keyword in call.keywords}, ast.unparse(call)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_US.UTF-8", "LC_MESSAGES": "zh_SG"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LANGUAGE": "en_GB:zh_CN"}, "en"),
        ({"LANGUAGE": "fr:zh_CN"}, "zh"),
        ({"LANG": "fr_FR.UTF-8"}, "en"),
        ({"LANG": "Chinese (Simplified)_China.936"}, "zh"),
    ],
)
def test_the_locale_chooses_the_language(monkeypatch, variables, expected):
    for name in "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG":
        monkeypatch.setenv(name, variables.get(name, ""))
    assert language.of_the_user() == expected
