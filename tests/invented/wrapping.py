"""Codings, wrappings and places for a value. A tree is a text, or a list or dict of trees."""

import base64
import json
from html import escape
from urllib.parse import quote


def _base64(text):
    return base64.b64encode(text.encode()).decode()


def as_script(tree):
    return json.dumps(tree, ensure_ascii=False).replace("</", "<\\/")


def as_text(tree):
    return tree if isinstance(tree, str) else json.dumps(tree)


def as_xml(tree, tag, attributes):
    """With `attributes`, the texts of a dict become attributes and not elements."""
    if isinstance(tree, list):
        return "".join(as_xml(member, tag, attributes) for member in tree)
    if not isinstance(tree, dict):
        return f"<{tag}>{escape(str(tree))}</{tag}>"
    fields = {key if key[0].isalpha() else f"{tag}{key}": value for key, value in tree.items()}
    flat = {key: value for key, value in fields.items() if attributes and not isinstance(value, list | dict)}
    inside = "".join(as_xml(value, key, attributes) for key, value in fields.items() if key not in flat)
    return f"<{tag}" + "".join(f' {key}="{escape(str(value))}"' for key, value in flat.items()) + f">{inside}</{tag}>"


def xml_document(dice):
    root, tag, attributes = dice.word(), dice.word(), dice.pick("xml", ["elements", "attributes"]) == "attributes"
    return lambda tree: f'<?xml version="1.0" encoding="utf-8"?><{root}>{as_xml(tree, tag, attributes)}</{root}>'


def coding(dice, kind):
    return {
        "percent": lambda text: quote(text, safe=""),
        "base64": _base64,
        "junk+base64": lambda text: dice.word()[:3] + _base64(text),
        "hex": lambda text: text.encode().hex(),
        "reversed": lambda text: text[::-1],
    }[kind]


def codings(dice):
    """No coding on half of the sites, and two in turn on a few."""
    kinds = dice.sample(["percent", "base64", "junk+base64", "hex", "reversed"], dice.choice([0] * 6 + [1] * 5 + [2]))
    dice.traits += [f"coding={kind}" for kind in kinds]
    return in_turn([coding(dice, kind) for kind in kinds])


def in_turn(steps):
    def apply(value):
        for step in steps:
            value = step(value)
        return value

    return apply


def nesting(dice, depth):
    """Puts a tree `depth` objects deep, among settings that are the same for every video."""

    def level():
        key, in_list = dice.name(), dice.chance(0.2)
        others = [(dice.name(), dice.choice([dice.word(), 1, "100%"])) for _ in range(dice.randint(0, 2))]
        at = dice.randint(0, len(others))
        return lambda tree: dict([*others[:at], (key, [tree] if in_list else tree), *others[at:]])

    return in_turn([level() for _ in range(depth)])


def wrapping(dice):
    """Puts a tree into up to two further values."""

    def layer():
        path, key, nest = dice.word(), dice.name(), nesting(dice, dice.randint(1, 3))
        layers = {
            "json": nest,
            "json-text": lambda tree: json.dumps(nest(tree)),
            "query": lambda tree: f"/{path}.swf?{path}=1&{key}={quote(as_text(tree), safe='')}",
            "markup-text": lambda tree: f'<div class="{path}" data-{key}="{escape(as_text(tree))}"></div>',
        }
        return layers[dice.pick("in", ["json", *layers])]

    return in_turn([layer() for _ in range(dice.choice([0, 0, 1, 1, 1, 2]))])


def place(dice, trait, kinds=("attribute", "input", "text", "variable", "call", "json-script")):
    """Turns a tree into markup."""
    name, key = dice.word(), dice.name()
    return {
        "attribute": lambda tree: f'<div id="{name}" data-{key}="{escape(as_text(tree))}"></div>',
        "input": lambda tree: f'<input type="hidden" name="{key}" value="{escape(as_text(tree))}">',
        "text": lambda tree: f'<span hidden class="{key}">{escape(as_text(tree))}</span>',
        "variable": lambda tree: f"<script>var {name} = 0, {key} = {as_script(tree)};</script>",
        "call": lambda tree: f"<script>{name}.init({{{key}: {as_script(tree)}, {name}: true}});</script>",
        "json-script": lambda tree: f'<script type="application/json" id="{key}">{as_script(tree)}</script>',
    }[dice.pick(trait, kinds)]


def in_a_string(dice):
    """Leaves markup for a script to write."""
    call = dice.choice(["document.write({});", f'document.getElementById("{dice.word()}").innerHTML = {{}};'])
    return lambda markup: f"<script>{call.format(as_script(markup))}</script>"
