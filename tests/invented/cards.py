"""Turns videos into the rows of a listing: markup, records or a playlist."""

from html import escape

from tests.invented.wrapping import nesting

SPACER = "data:image/gif;base64,R0lGODlhAQABAAAAACw="


def card_title(site, video):
    return video.title[:14].rstrip() + "…" if site.title_in == "cut" and len(video.title) > 16 else video.title


def card_cover(site, video):
    return {"card": video.cover, "logo": site.logo}.get(site.cover_in, "")


def _picture(site):
    key = site.dice.name()
    templates = {
        "src": '<img src="{}" alt="">',
        "lazy": f'<img src="{SPACER}" data-{key}="{{}}">',
        "lazy-over-logo": f'<img src="{site.logo}" data-{key}="{{}}">',
        "style": f'<span class="{key}" style="background-image:url(\'{{}}\')"></span>',
        "lazy-style": f'<span data-{key}="--{key}: url({{}})"></span>',
        "srcset": f'<picture><source srcset="{{}} 1x"><img src="{SPACER}"></picture>',
        "noscript": f'<img src="{SPACER}"><noscript><img src="{{}}"></noscript>',
    }
    template = templates[site.dice.pick("picture", ["src", *templates])]
    return lambda video: template.format(card_cover(site, video))


def _details(site):
    """Texts that are no title. One that could pass for a title comes only where the page can settle it."""
    dice = site.dice
    unit, badge, people = dice.word(), dice.word().upper(), [dice.phrase(2, 2) for _ in range(3)]
    details = [
        lambda video: "0:03",
        lambda video: f"{dice.randint(2, 9999)} {unit}",
        lambda video: f"2024-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}",
        lambda video: badge,
    ]
    if site.title_in in ("both", "cut"):
        details += [lambda video: dice.choice(people), lambda video: dice.phrase(3, 8)]
    return dice.sample(details, dice.randint(0, 3))


def _link(site):
    dice = site.dice
    key = dice.name()
    templates = {
        "href": '<a href="{}">{}</a>',
        "onclick": dice.choice(["<div onclick=\"location.href='{}'\">", f"<div onclick=\"{key}('{{}}')\">"])
        + "{}</div>",
        "data": f'<div data-{key}="{{}}">{{}}</div>',
    }
    template = templates[dice.pick("link", ["href"] * 4 + ["onclick", "data"]) if site.has_pages else "href"]
    return lambda video, inside: template.format(escape(video.link), inside)


def _card_parts(site, layout):
    dice = site.dice

    def inside(box, part):
        return lambda video: box(part(video))

    def linked(*parts):
        return lambda video: link(video, "".join(part(video) for part in parts))

    facts, label = [], dice.phrase(1, 1)
    if site.title_in != "page":
        heading = dice.box(1, ["h2", "h4", "span", "p", "b", "div"])
        if site.title_in == "both" and dice.chance(0.2, "title-in-attribute"):
            heading = f'<i {dice.choice(["title", f"data-{dice.name()}"])}="{{}}"></i>'.format
        facts.append(lambda video: heading(escape(card_title(site, video))))
    if site.cover_in in ("card", "logo"):
        facts.append(_picture(site))
    facts = dice.shuffled(facts)
    others = [inside(dice.box(1, ["span", "small", "p"]), detail) for detail in _details(site)]
    others += [site.acts] * bool(site.acts and dice.chance(0.6))
    if site.files_in == "inline":
        parts = [*facts, lambda video: site.player(video).markup]
    else:
        link = _link(site)
        ways = {
            "button": [*facts, linked(lambda video: label)],
            "overlay": [*facts, linked()],
            "all": [linked(*facts)],
            "each": [linked(fact) for fact in facts],
            "one": [linked(*facts[:1]), *facts[1:]],
        }
        possible = [way for way in ways if way != "overlay" or layout == "cards"] if facts else ["button"]
        parts = ways[dice.pick("linked", possible)]
    return [inside(dice.box(dice.choice([0, 0, 1, 2])), part) for part in dice.shuffled(parts + others)]


def markup_rows(site, layout):
    dice = site.dice
    parts, name = _card_parts(site, layout), dice.name()
    outer, tag = dice.choice([("ul", "li"), ("div", "div"), ("div", "article"), ("section", "figure")])
    inner, rule, split = dice.box(dice.randint(0, 2)), dice.choice(["", "<hr>", "<br>"]), dice.randint(0, len(parts))
    outer, row = {
        "cards": (
            outer,
            lambda cells: f'<{tag} class="{name}">{inner("".join(cells[:split]))}{"".join(cells[split:])}</{tag}>',
        ),
        "table": ("table", lambda cells: "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"),
        "dl": ("dl", lambda cells: f"<dt>{cells[0]}</dt>" + "".join(f"<dd>{cell}</dd>" for cell in cells[1:])),
        "run": ("div", lambda cells: " ".join(cells) + rule),
    }[layout]
    header = "<tr>" + "".join(f"<th>{dice.word()}</th>" for _ in parts) + "</tr>" if layout == "table" else ""
    group = dice.box(1, [outer])

    def render(videos):
        rows = group(header + "\n".join(row([part(video) for part in parts]) for video in videos))
        if site.files_in != "fragment":
            return rows
        hidden = (f'<div hidden id="{it.link[1:]}">{site.player(it).markup}</div>' for it in dice.shuffled(videos))
        return rows + "".join(hidden)

    return render


def record_rows(site, arrays_allowed=True):
    dice = site.dice
    link = (lambda video: site.player(video).tree) if site.files_in == "inline" else lambda video: video.link
    fields = [link, *_details(site)]
    fields += [lambda video: video.key] * dice.chance(0.6)
    fields += [lambda video: card_title(site, video)] * (site.title_in != "page")
    fields += [lambda video: card_cover(site, video)] * (site.cover_in in ("card", "logo"))
    fields = dice.shuffled(fields)
    if arrays_allowed and dice.chance(0.3, "array-rows"):
        return lambda videos: [[field(video) for field in fields] for video in videos]
    named = [(dice.name(), nesting(dice, dice.choice([0, 0, 0, 1])), field) for field in fields]
    return lambda videos: [{key: nest(field(video)) for key, nest, field in named} for video in videos]


def playlist(site, videos):
    lines = ["#EXTM3U"]
    for video in videos:
        cover = card_cover(site, video)
        lines += ["#EXTINF:3" + f' tvg-logo="{cover}"' * bool(cover) + f",{video.title}", video.link]
    return "\n".join(lines) + "\n"
