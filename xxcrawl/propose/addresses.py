"""The address that a value names. Where a script would add to it, as in `'/api/play?id=' + id`, the page fills in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import quote

from xxcrawl import hints
from xxcrawl.parse.address import address_of, parameters_of, plain_name, words_of
from xxcrawl.parse.elements import select, selector_for
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import Leaf
from xxcrawl.plan.expression import Rule, run, then
from xxcrawl.read.links import is_address, request_url

_MOST_HOLES = 8
_HOLE = re.compile(r"\{([\w$.]{0,80})\}")
_COUNTERS = {**dict.fromkeys(hints.PAGE_KEYS[:-1], "1"), **dict.fromkeys(hints.OFFSET_KEYS, "0")}
_DATA_ATTRIBUTE = re.compile(r"""(?:\.data\(["']|\.dataset\.|["']data-)([A-Za-z][\w-]{0,40})""", re.ASCII)
_ELEMENT_ID = re.compile(r"""(?:ById\(["']|["']#)([A-Za-z][\w-]{0,40})""", re.ASCII)
_LAST_KEY = r"(\d{2,}(?=\D*$)|[^/]+?(?=(?:\.\w+)?/?$))"
_LONGEST_KEY = 200


def addresses_in(leaf: Leaf, holder: Rule, page: Page, code: str = "") -> list[tuple[str, Rule]]:
    """Each with its rule. `code` is the script that the leaf was read from with holes, which no rule can repeat."""
    link, steps = leaf.value, [{"at": ".".join(leaf.path)}]
    if not isinstance(link, str):
        return []
    if leaf.path[-1:] == ("url",) and (with_query := request_url(leaf.record)):
        link, steps = with_query, [{"at": ".".join(leaf.path[:-1])}, "request"]  # type: ignore[list-item]
    if code and (root := _HOLE.match(link)):  # as a rule, it holds the site's own address
        link = link[root.end() :]
    if not is_address(_HOLE.sub("1", link) if code else link):
        return []
    if not code and (first := _COUNTERS.get(_parameter_before(link))):
        link, steps = link + first, [*steps, {"template": "{value}" + first}]
    if code or link.endswith("="):
        return _filled(link + "{}" * link.endswith("="), page, code)
    return [(page.join(link), then(holder, *steps) if holder else then(*steps))]


def _parameter_before(hole_start: str) -> str:
    named = re.search(r"[?&]([\w-]{1,40})=$", hole_start[-50:])
    return plain_name(named[1]) if named else ""


def _filled(template: str, page: Page, code: str) -> list[tuple[str, Rule]]:
    """With the page's value in one hole, and then with none: a cursor is empty at first."""
    pieces = _HOLE.split(template, _MOST_HOLES)
    texts, variables = pieces[::2], [name.rpartition(".")[2] for name in pieces[1::2]]
    names = [(_parameter_before(text), variable) for text, variable in zip(texts, variables, strict=False)]
    counters = [_COUNTERS.get(parameter or plain_name(variable), "") for parameter, variable in names]

    def with_values(values: list[str]) -> str:
        return "".join(text + value for text, value in zip(texts, [*values, ""], strict=True))

    found = []
    if "{" in "".join(texts):
        return []
    for place in [place for place, first in enumerate(counters) if not first][:1]:
        sources = ((rule, run(rule, page, page)[:1]) for rule in _sources(*names[place], page, code))
        keys = ((rule, str(key)) for rule, values in sources for key in values if type(key) in (str, int))
        if keyed := next((pair for pair in keys if len(pair[1]) < _LONGEST_KEY), None):
            form = with_values([*counters[:place], "{value:quote}", *counters[place + 1 :]])
            link = form.replace("{value:quote}", quote(keyed[1], safe="", errors="replace"))
            found.append((page.join(link), then(keyed[0], {"template": form})))
    if all(first or parameter for first, (parameter, _) in zip(counters, names, strict=True)):
        found.append((page.join(with_values(counters)), {"template": with_values(counters)}))
    return found


def _sources(parameter: str, variable: str, page: Page, code: str) -> Iterator[Rule]:
    """The places from which a script may take the value, the likeliest first."""
    asked = parameters_of(page.url)
    named = [name for name in asked if plain_name(name) in (parameter, plain_name(variable))]
    yield from ({"template": "{url}", "then": {"query": name}} for name in named)
    if code and page.data is None:
        yield from [{"variable": variable}] * variable.isidentifier()
        attributes = ("data-" + "-".join(words_of(name)) for name in _DATA_ATTRIBUTE.findall(code)[:10])
        places = [(f"[{name}]", name) for name in attributes]
        for css, attribute in places + [(f"input#{name}", "value") for name in _ELEMENT_ID.findall(code)[:10]]:
            selectors = (f"{selector_for(element)}[{attribute}]" for element in select(page.tree, css)[:10])
            yield from ({"css": it, "attr": attribute} for it in selectors if len(select(page.tree, it)) == 1)
    if len(asked) == 1:
        yield {"template": "{url}", "then": {"query": next(iter(asked))}}
    elif code and not asked and address_of(page.url).segments[1:]:
        yield {"template": "{url}", "then": {"regex": _LAST_KEY}}
