"""The address that a value names. Where a script would add to it, as in `'/api/play?id=' + id`, the page fills in."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote

from xxcrawl import hints
from xxcrawl.parse.address import address_of, parameters_of, plain_name, words_of
from xxcrawl.parse.elements import select, selector_for
from xxcrawl.parse.page import Page, once_a_page
from xxcrawl.parse.values import Leaf
from xxcrawl.plan.expression import Rule, run, then
from xxcrawl.read.links import is_address, request_url

_MOST_HOLES = 8
_MOST_SEARCHES = 40  # of one page, for the value of a hole
_LONGEST_VALUE = 300
_HOLE = re.compile(r"\{([\w$.]{0,80})\}")
_COUNTERS = {**dict.fromkeys(hints.PAGE_KEYS[:-1], "1"), **dict.fromkeys(hints.OFFSET_KEYS, "0")}
_COUNTER_FIELDS = {"1": "{page}", "0": "{offset}"}  # by their first values
_LAST_KEY = r"(\d{2,}(?=\D*$)|[^/]+?(?=(?:\.\w+)?/?$))"


class _Filling(NamedTuple):
    text: str = ""
    rule: Rule = None  # none for a constant


def addresses_in(leaf: Leaf, holder: Rule, page: Page) -> list[tuple[str, Rule]]:
    """Each with its rule."""
    link, steps = written_in(leaf), [{"at": ".".join(leaf.path)}]
    if not is_address(link):
        return []
    if link != leaf.value:
        steps = [{"at": ".".join(leaf.path[:-1])}, "request"]  # type: ignore[list-item]
    if first := _COUNTERS.get(_parameter_before(link)):
        link, steps = link + first, [*steps, {"template": "{value}" + first}]
    if link.endswith("="):
        asked = parameters_of(page.url)
        name = next((name for name in asked if link.endswith((f"?{name}=", f"&{name}=")) or len(asked) == 1), "")
        filling = _only_value({"template": "{url}", "then": {"query": name}}, page) if name else _Filling()
        return [_completed([link, ""], [filling], page)] if filling.text else []
    return [(page.join(link), then(holder, *steps) if holder else then(*steps))]


def written_in(leaf: Leaf) -> str:
    """With the fields that its request sends, as a query."""
    return (leaf.path[-1:] == ("url",) and request_url(leaf.record)) or str(leaf.value)


def filled(template: str, page: Page, keeps_counters: bool = False) -> list[tuple[str, Rule]]:
    """An address with holes, as this page completes it.

    A hole that names no value of the page may take the page's key, or stay empty as a cursor does at first.
    """
    if root := _HOLE.match(template):  # the site's own address, or that of its API
        template = _named_value("", root[1], page).text + template[root.end() :]
    pieces = _HOLE.split(template + "{}" * template.endswith("="), _MOST_HOLES)
    texts, variables = pieces[::2], pieces[1::2]
    if not is_address("1".join(texts)):
        return []
    parameters = list(map(_parameter_before, texts[:-1]))
    counters = (
        _COUNTER_FIELDS.get(it, "") if keeps_counters else it for it in map(_first_count, parameters, variables)
    )
    known = [
        _Filling(first) if first else _named_value(parameter, variable, page)
        for first, parameter, variable in zip(counters, parameters, variables, strict=True)
    ]
    choices = [known]
    if not any(filling.rule for filling in known) and _Filling() in known:
        place = known.index(_Filling())
        choices[:0] = [[*known[:place], key, *known[place + 1 :]] for key in [_own_key(page)] if key.text]
    needed = [place for place, name in enumerate(parameters) if not name or name.endswith("id")]
    whole = (fillings for fillings in choices if all(fillings[place].text for place in needed))
    return [_completed(texts, fillings, page) for fillings in whole]


def _completed(texts: list[str], fillings: list[_Filling], page: Page) -> tuple[str, Rule]:
    link, form, rules = texts[0], texts[0], []
    for filling, text in zip(fillings, texts[1:], strict=True):
        rules += [filling.rule] * bool(filling.rule)
        link += (quote(filling.text, safe="", errors="replace") if filling.rule else filling.text) + text
        form += (f"{{value#{len(rules)}:quote}}" if filling.rule else filling.text) + text
    if rules[1:]:
        return page.join(link), then({"copies": rules}, {"join": "\n"}, {"template": form})
    template = {"template": form.replace("{value#1:", "{value:")}
    return page.join(link), then(rules[0], template) if rules else template


def _first_count(parameter: str, variable: str) -> str:
    """`?p=` names a post as often as a page, so its variable decides."""
    is_page = parameter in ("", "p") and plain_name(variable) in hints.PAGE_KEYS
    return "1" if is_page else _COUNTERS.get(parameter or plain_name(variable), "")


def _parameter_before(hole_start: str) -> str:
    named = re.search(r"[?&\[]([\w-]{1,40})\]?=$", hole_start[-50:])
    return plain_name(named[1]) if named else ""


def _named_value(parameter: str, variable: str, page: Page) -> _Filling:
    """`variable` is a script's own, or one of those that `code_with_holes` makes up."""
    known = _fillings_on(page)
    if (parameter, variable) not in known and len(known) < _MOST_SEARCHES:
        known[parameter, variable] = _searched(parameter, variable, page)
    return known.get((parameter, variable), _Filling())


@once_a_page
def _fillings_on(page: Page) -> dict[tuple[str, str], _Filling]:
    return {}


def _searched(parameter: str, variable: str, page: Page) -> _Filling:
    kind, _, name = variable.rpartition(".")[2].rpartition("$")
    asked = (it for it in parameters_of(page.url) if plain_name(it) in (plain_name(name), not kind and parameter))
    rules: list[Rule] = [{"template": "{url}", "then": {"query": it}} for it in asked]
    if page.data is None and name.isidentifier() and name.isascii():
        attribute = "data-" + "-".join(words_of(name))
        holders = select(page.tree, f"[{attribute}]")[:10] if kind == "data" else ()
        rules += [{"css": f"{it}[{attribute}]", "attr": attribute} for it in dict.fromkeys(map(selector_for, holders))]
        rules += [{"css": f"input#{it}", "attr": "value"} for it in (name, name.replace("_", "-")) if kind == "input"]
        rules += [{"css": "script", "then": {"at": variable}}, {"variable": name}] * (not kind)
    return next(filter(lambda filling: filling.text, (_only_value(rule, page) for rule in rules)), _Filling())


def _own_key(page: Page) -> _Filling:
    if asked := parameters_of(page.url):
        return (
            _only_value({"template": "{url}", "then": {"query": min(asked)}}, page) if len(asked) == 1 else _Filling()
        )
    rule = {"template": "{url}", "then": [{"regex": _LAST_KEY}, {"nth": 1}]}
    return _only_value(rule, page) if address_of(page.url).segments[1:] else _Filling()


def _only_value(rule: Rule, page: Page) -> _Filling:
    values = run(rule, page, page)
    is_one = len(values) == 1 and type(values[0]) in (str, int) and len(text := str(values[0])) < _LONGEST_VALUE
    return _Filling(text, rule) if is_one and "{" not in text else _Filling()
