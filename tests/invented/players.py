"""The way from a video's page to its file, built from the file outwards."""

import json
from collections import namedtuple
from html import escape
from urllib.parse import parse_qs, quote

from tests.invented.wrapping import as_script, codings, in_a_string, nesting, place, wrapping, xml_document
from tests.support.web import Reply, redirect

# One step towards the file, in two forms: for a settings file to hold, and for a page to hold.
Lead = namedtuple("Lead", "tree markup")
HOPS = ("play-link", "frame", "named-page", "json", "xml", "js", "oembed", "post")


def typed(body, content_type):
    return Reply(body, headers={"Content-Type": content_type})


def files_lead(site):
    """The lead that names a video's copies themselves."""
    dice = site.dice
    several = len(site.heights) > 1
    labelling = dice.pick("labels", ["heights", "words", "none"]) if several else "none"
    labels = {height: f"{height}p" if labelling == "heights" else dice.word() for height in site.heights}
    label_key, url_key = dice.name(), dice.name()

    def pairs(video):
        return [(labels[height], url) for height, url in video.copies.items()]

    if dice.chance(0.25, "file=video-element"):
        written = in_a_string(dice) if dice.chance(0.3, "in=script-string") else str

        def element(video):
            labelled = "" if labelling == "none" else f' data-{label_key}="{{}}"'
            sources = "".join(f'<source src="{escape(url)}"{labelled.format(label)}>' for label, url in pairs(video))
            return Lead(list(video.copies.values()), written(f"<video controls>{sources}</video>"))

        return element

    code = codings(dice)
    forms = {
        "records": lambda copies: [{label_key: label, url_key: code(url)} for label, url in copies],
        "map": lambda copies: {label: code(url) for label, url in copies},
        "label$url": lambda copies: code("#".join(f"{label}${url}" for label, url in copies)),
        "list": lambda copies: [code(url) for _, url in copies],
        "alone": lambda copies: code(copies[0][1]),
    }
    unlabelled = ["list"] if several else ["alone"] * 4 + ["list", "label$url"]
    form = forms[dice.pick("form", unlabelled if labelling == "none" else ["records", "map", "label$url"])]
    wrap, put = wrapping(dice), place(dice, "file")

    def lead(video):
        tree = wrap(form(pairs(video)))
        return Lead(tree, put(tree))

    return lead


def _document(site, kind):
    """Turns a lead into the reply that holds it."""
    dice = site.dice
    nest, name, box = nesting(dice, dice.randint(1, 2)), dice.word(), dice.box(dice.randint(0, 2))
    if kind == "xml":
        xml = xml_document(dice)
        return lambda lead: typed(xml(nest(lead.tree)), "text/xml")
    if kind == "js":
        return lambda lead: typed(f"window.{name} = {as_script(nest(lead.tree))};", "text/javascript")
    if kind == "oembed":
        fields = {"version": "1.0", "type": "video", "width": 640, "height": 360}
        return lambda lead: typed(json.dumps({**fields, "html": lead.markup}), "application/json")
    if kind in ("json", "post"):
        return lambda lead: typed(json.dumps(nest(lead.tree)), "application/json")
    return lambda lead: Reply(f"<!doctype html><title>{site.name}</title><body>{box(lead.markup)}</body>")


def _pointer(dice, kind, field):
    """Turns an address and a key into the markup that leads there."""
    name, label = dice.name(), dice.phrase(1, 2)
    if kind in ("named-page", "json", "xml"):
        code, put = codings(dice) if dice.chance(0.3) else str, place(dice, "address")
        return lambda address, key: put(code(address))
    if kind == "post":
        script = f'$.post({{}}, {{{{{field}: "{{}}"}}}}, {name});' if field else 'fetch({}, {{method: "POST"}});'
        return lambda address, key: f"<script>{script.format(as_script(address), key)}</script>"
    template = {
        "play-link": f'<a class="{name}" href="{{}}">{label}</a>',
        "frame": f'<iframe {dice.choice(["src", "src", f"data-{name}"])}="{{}}"></iframe>',
        "js": '<script src="{}"></script>',
        "oembed": '<link rel="alternate" type="application/json+oembed" href="{}">',
    }[kind]
    return lambda address, key: template.format(escape(address))


def _only_by_post(reply, field, key):
    def answer(asked):
        if asked.method != "POST":
            return Reply(status=405, headers={"Allow": "POST"})
        return reply if not field or parse_qs(asked.body.decode()).get(field) == [key] else Reply(status=400)

    return answer


def hop(site, inner, is_first):
    """Moves a lead into a document of its own, and gives the lead to that document."""
    dice = site.dice
    kind = dice.pick("hop", HOPS)
    # Only a page's script can say which field to send, and only the first hop is sure to stand in a page.
    field = dice.word() if kind == "post" and is_first and dice.chance(0.5, "post-field") else None
    document, pointer = _document(site, kind), _pointer(dice, kind, field)
    address = dice.address("", {"json": ".json", "xml": ".xml", "js": ".js"}.get(kind, ""))
    if field:  # a server reads its parameters in any order, and this one's routes do not
        address = f"/{field}/{{}}".format
    detour = dice.address() if kind not in ("post", "oembed") and dice.chance(0.15, "hop-redirects") else None
    has_own_key, service = dice.chance(0.3), dice.word()

    def lead(video):
        key = dice.token() if has_own_key else video.key
        target = f"/{service}/{key}" if kind == "oembed" else address(key)
        reply = document(inner(video))
        site.web.routes[target] = _only_by_post(reply, field, key) if kind == "post" else reply
        video.documents.insert(0, (target, reply.body))
        if detour:
            site.web.routes[detour(key)] = redirect(target)
            target = detour(key)
        if kind == "oembed":
            target += f"?format=json&url={quote(site.web.origin + video.link, safe='')}"
        return Lead(target, pointer(target, key))

    return lead


def player(site):
    lead = files_lead(site)
    hops = site.dice.choice([0, 0, 1, 1, 1, 2]) if site.has_pages else 0
    for remaining in reversed(range(hops)):
        lead = hop(site, lead, is_first=not remaining)
    return lead
