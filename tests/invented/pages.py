"""A video's own page, and the distractions that stand on it."""

import itertools
from html import escape

from tests.invented.wrapping import place
from tests.support.web import Reply


def acting_links(site):
    """Links that must never be asked for. Evidence cannot tell them, so an address or a label has the real word."""
    dice, links = site.dice, []
    for verb in dice.sample(["like", "vote", "report", "delete", "buy"], 2):
        folder, key, word = dice.word(), dice.word(), dice.word()
        in_address = [f"/{verb}/{{}}", f"/{folder}/{{}}/{verb}", f"/{folder}?action={verb}&{key}={{}}"]
        links.append(dice.choice([*((address, word) for address in in_address), (f"/{folder}/{{}}", verb.title())]))

    def render(video):
        targets = {address.format(video.key): label for address, label in links}
        site.acting.update(targets)
        site.web.routes |= dict.fromkeys(targets, "<p>+1</p>")
        return " ".join(f'<a href="{escape(target)}">{label}</a>' for target, label in targets.items())

    return render


def _advert(site, rotates):
    dice = site.dice
    fixed_key, turns = dice.token(), itertools.count(int(dice.number(8)))
    put = place(dice, "advert") if dice.chance(0.5) else lambda url: f'<video src="{escape(url)}"></video>'

    def render(video):
        # The address has the shape of the videos' own, so only comparing shows what it is.
        return put(site.serve_file(site.file_address(next(turns) if rotates else fixed_key), 720, "advert"))

    render.rotates = rotates
    return render


def _neighbours(site):
    """Other videos' files, each beside the link to its own page."""
    dice = site.dice
    key, link_key, box = dice.name(), dice.name(), dice.box()
    put = place(dice, "neighbours", ["variable", "attribute"]) if dice.chance(0.3) else None
    clip = dice.choice(['<video muted src="{}"></video>', f'<span data-{key}="{{}}"></span>'])

    def render(video):
        others = [(other, other.best) for other in site.after(video, 3) if other.copies]
        if put:
            return put([{link_key: other.link, key: url} for other, url in others])
        links = (f'<a href="{it.link}">{clip.format(escape(url))}{escape(it.title)}</a>' for it, url in others)
        return box("".join(links))

    return render


def _distractions(site):
    dice, parts, label = site.dice, [], site.dice.phrase(1, 1)
    if dice.chance(0.3, "house-advert"):
        parts.append(_advert(site, rotates=False))
    if dice.chance(0.15, "rotating-advert"):
        parts.append(_advert(site, rotates=True))
    if dice.chance(0.3, "neighbours"):
        parts.append(_neighbours(site))
    if dice.chance(0.35, "next-video"):
        parts.append(lambda video: f'<a href="{site.after(video, 1)[0].link}">{label} »</a>')
    if dice.chance(0.4):
        parts.append(lambda video: f"<p>{dice.phrase(12, 18)}.</p>")
    return parts + [site.acts] * bool(site.acts)


def _titles(site):
    """The page's <title>, and the part of its body that names the video."""
    dice, slogan = site.dice, site.dice.phrase(3, 5)
    if site.title_in == "card":
        return lambda video: f"{site.name} - {slogan}", lambda video: f"<h1>{slogan}</h1>"
    affixes = ["{}", f"{{}} | {site.name}", f"{site.name} :: {{}}", f"{dice.phrase(1, 1)} {{}} - {slogan}", slogan]
    head = dice.choice(affixes)
    # With no whole title in the card to agree with, the page must mark its title by <title> or <h1>.
    tags = ["h1", "h2", "div", "b"] + ["none"] * (head != slogan)
    tag = dice.pick("heading", ["h1"] if head == slogan and site.title_in == "page" else tags)
    dice.traits.append(["bare-title", *["affixes"] * 3, "slogan"][affixes.index(head)])
    heading = dice.box(1, [tag]) if tag != "none" else lambda text: ""
    return lambda video: head.format(escape(video.title)), lambda video: heading(escape(video.title))


def serve_pages(site, videos):
    dice = site.dice
    title, heading = _titles(site)
    parts = [heading, lambda video: site.player(video).markup if video.copies else "", *_distractions(site)]
    og_image = '<meta property="og:image" content="{}">'
    head = og_image.format(site.logo) if dice.chance(0.25, "og-logo") else ""
    if site.cover_in == "page":
        styled = '<div style="background:url({})"></div>'
        cover = dice.choice(['<img src="{}">', styled, *[og_image] * (not head)])
        if cover == og_image:
            head = og_image
        else:
            parts.append(lambda video: cover.format(video.cover))
    boxed = [(dice.box(dice.randint(0, 2)), part) for part in dice.shuffled(parts)]

    def serve(video):
        # Only a rotating advert may differ between two readings of a page.
        fixed = [(box, part, None if getattr(part, "rotates", False) else part(video)) for box, part in boxed]

        def page(asked):
            body = "".join(box(part(video) if markup is None else markup) for box, part, markup in fixed)
            return Reply(site.page(title(video), body, head.format(video.cover)))

        site.web.routes[video.link] = page
        video.documents.insert(0, (video.link, page(None).body))

    for video in videos:
        serve(video)
