"""Expressions: a source, then transforms, with alternatives tried in order."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.language import tr
from xxcrawl.parse.page import Page
from xxcrawl.plan import steps, transforms
from xxcrawl.plan.hooks import Hook
from xxcrawl.plan.steps import Scope, Stage, Step, text_of
from xxcrawl.plan.table import Table, refusal, unknown, wrong_type
from xxcrawl.plan.templates import BUILT_IN, FIELD_NAME
from xxcrawl.read.clip import Clip, as_one
from xxcrawl.text import shorten

Rule = Any  # an expression as a profile writes it: text, a table, or a list of those

_TEXT_STEPS = {
    "regex": steps.regex_step,
    "json": steps.json_step,
    "at": steps.at_step,
    "files": steps.files_step,
    "variable": steps.variable_step,
    "query": steps.query_step,
    "template": steps.template_step,
    "header": steps.header_step,
    "cookie": steps.cookie_step,
}
_ACTIONS = ("css", "xpath", *_TEXT_STEPS, "replace", "join", "nth", "every", "run", "copies", "hook")


@dataclass(frozen=True)
class Expression:
    path: str
    written: str
    alternatives: tuple[tuple[Stage, ...], ...]

    def values(self, start: Any, scope: Scope) -> list[Any]:
        for stages in self.alternatives:
            values = [start]
            for stage in stages:
                values = stage(values, scope)
            if values := [value for value in values if not isinstance(value, str) or value.strip()]:
                return values
        return []

    def texts(self, start: Any, scope: Scope) -> list[str]:
        return [text for value in self.values(start, scope) if (text := text_of(value).strip())]

    def missed(self, page: Page) -> str:
        return tr(
            "{path}: {written} matched nothing on {url} ({count:.1f} KB)",
            path=self.path,
            written=self.written,
            url=page.url,
            count=len(page.body) / 1000,
        )


class Compiler:
    """Compiles a profile's expressions in the order in which they run, so it knows the fields that each may use."""

    def __init__(self, hooks: Mapping[str, Hook] | None = None) -> None:
        self._hooks = hooks or {}
        self.known_fields = {"base", "origin", "url", "link", "id", "title", *BUILT_IN}

    def expression(self, table: Table, key: str) -> Expression | None:
        return self.compiled(table.path_of(key), table.data[key]) if key in table.data else None

    def compiled(self, path: str, written: Rule) -> Expression:
        choices = written if isinstance(written, list) else [written]
        alternatives = tuple(self._stages(path, _spelled_out(path, choice)) for choice in choices)
        return Expression(path, shorten(json.dumps(written, ensure_ascii=False), 80), alternatives)

    def template(self, path: str, template: str, more_fields: Collection[str] = ()) -> str:
        known = {*self.known_fields, *more_fields}
        for name in FIELD_NAME.findall(template):
            if name not in known:
                raise unknown(path, tr("field"), name, known)
        return template

    def _stages(self, path: str, written: object, is_first: bool = True) -> tuple[Stage, ...]:
        table = Table(written, path, (*_ACTIONS, "attr", "then"))
        actions = [key for key in table.data if key in _ACTIONS]
        if len(actions) != 1:
            raise refusal(
                path, tr('needs exactly one of {actions}; further steps go in "then"', actions=", ".join(_ACTIONS))
            )
        later = table.data.get("then", [])
        later = later if isinstance(later, list) else [later]
        stages = [self._stage(table, actions[0], not (is_first and all(map(_stays_inside, later))))]
        for step in later:
            then = table.path_of("then")
            stages += [_transform(then, step)] if isinstance(step, str) else self._stages(then, step, is_first=False)
        return tuple(stages)

    def _stage(self, table: Table, action: str, needs_context: bool) -> Stage:
        path = table.path_of(action)
        if action in ("css", "xpath"):
            needs_context |= action == "xpath"
            return _each(steps.selector_step(path, action, table.text(action), table.text("attr"), needs_context))
        if "attr" in table.data:
            raise refusal(table.path_of("attr"), tr('goes only with "css" or "xpath"'))
        if action == "cookie" and not path.startswith("setup"):
            raise refusal(path, tr("goes only in the fields of [[setup]]"))
        if action in ("replace", "nth", "every", "run", "copies"):
            return self._stage_with_values(table, action)
        argument = table.text(action)
        if action == "join":
            return lambda values, scope: [argument.join(map(text_of, values))]
        if action == "hook":
            if (hook := self._hooks.get(argument)) is None:
                raise unknown(path, tr("hook"), argument, self._hooks)
            return _each(lambda value, scope: [hook(text_of(value), dict(scope.fields)) or ""])
        if action == "template":
            self.template(path, argument, ["value"])
        return _each(_TEXT_STEPS[action](path, argument))

    def _stage_with_values(self, table: Table, action: str) -> Stage:
        path, argument = table.path_of(action), table.data[action]
        if action == "nth":
            position = int(table.number(action, 1, least=1))
            return lambda values, scope: values[position - 1 : position]
        if action == "every":
            size = int(table.number(action, 1, least=1))
            return lambda values, scope: [values[start : start + size] for start in range(0, len(values), size)]
        if action == "replace":
            if len(pair := table.texts(action)) != 2:
                raise refusal(path, tr('must be ["old", "new"]'))
            return _each(lambda value, scope: [text_of(value).replace(pair[0], pair[1])])
        if not isinstance(argument, list):
            raise wrong_type(path, tr("a list"), argument)
        if action == "copies":
            parts = [self.compiled(path, part) for part in argument]
            return _each(lambda value, scope: _as_copies([part.values(value, scope) for part in parts]))
        if len(argument) != 2 or not all(type(count) is int and count >= 0 for count in argument):
            raise refusal(path, tr("must be [siblings before, siblings after]"))
        return steps.run_stage(*argument)


def run(rule: Rule, start: Any, page: Page) -> list[Any]:
    """The values that a proposed rule gives."""
    return _proposed(json.dumps(rule)).values(start, Scope(page, {"url": page.url}))


@lru_cache(maxsize=1024)
def _proposed(rule_as_json: str) -> Expression:
    return Compiler().compiled(tr("a learned rule"), json.loads(rule_as_json))


def then(rule: Rule, *further: object) -> Rule:
    """`rule` with further steps."""
    table = dict(_spelled_out("", rule))
    before = table.get("then", [])
    later = [*(before if isinstance(before, list) else [before]), *further]
    return {**table, "then": later if later[1:] else later[0]} if later else table


def one_of(rules: list[Rule]) -> Rule:
    return rules if rules[1:] else rules[0]


def _stays_inside(step: object) -> bool:
    """Whether a step reads no more of the page than the element that it is given."""
    return step == "files" or (isinstance(step, Mapping) and step.keys() <= {"files", "at", "nth", "regex", "replace"})


def _as_copies(parts: list[list[Any]]) -> list[Any]:
    """The values of all parts. Where each gives one clip, those are one video."""
    values = [value for part in parts for value in part if not isinstance(value, Clip) or value.copies]
    are_copies = all(isinstance(value, Clip) for value in values) and all(
        sum(v in values for v in p) < 2 for p in parts
    )
    return [as_one(values)] if values and are_copies else values


def _spelled_out(path: str, written: object) -> Mapping[str, Any]:
    """The table that a bare string stands for."""
    if isinstance(written, Mapping):
        return written
    if not isinstance(written, str):
        raise wrong_type(path, tr("text, a table, or a list of those"), written)
    if FIELD_NAME.search(written):
        return {"template": written}
    if written.startswith("$"):
        return {"json": written}
    return {"xpath" if written.startswith(("/", "./", "(", "@")) else "css": written}


def _transform(path: str, name: str) -> Stage:
    if name == "tallest_first":
        return lambda values, scope: transforms.tallest_first(values)
    if of_all := transforms.OF_ALL_ELEMENTS.get(name):
        return lambda values, scope: of_all([value for value in values if isinstance(value, HtmlElement)], scope.page)
    if of_each := transforms.OF_EACH.get(name):
        return _each(lambda value, scope: of_each(value, scope.page))
    raise unknown(path, tr("transform"), name, [*transforms.OF_EACH, *transforms.OF_ALL_ELEMENTS])


def _each(step: Step) -> Stage:
    def stage(values: list[Any], scope: Scope) -> list[Any]:
        results: list[Any] = []
        for value in values:
            try:
                results += step(value, scope)
            except (ValueError, RecursionError):  # not base64, or not JSON: this value gives nothing
                continue
        return results

    return stage
