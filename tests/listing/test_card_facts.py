"""What a card says of its video."""

from __future__ import annotations

import pytest

from tests.listing.pages import SITE, covers, html, pinned, read, repeated, titles

TITLES = {
    "heading is the series": '<a href="/watch/{n}"><h3>Sky Tales</h3><p class="subtitle">Kite {n}</p></a>',
    "alt is a caption": '<img src="/c/{n}.jpg" alt="A child runs, day {n}"><h3><a href="/watch/{n}">Kite {n}</a></h3>',
    "link is a duration": '<a href="/watch/{n}"><img src="/c/{n}.jpg">4:0{n}</a><p>Kite {n}</p>',
    "overlay is a button": '<a href="/watch/{n}" title="Start watching"></a><span class="maintitle">Kite {n}</span>',
    "kicker in the heading": '<h3><span class="kicker">Video {n}</span><a href="/watch/{n}">Kite {n}</a></h3>',
    "badge in the link": '<a href="/watch/{n}">Kite {n} <span class="badge">HD</span></a>',
    "emphasis": '<a href="/watch/{n}"><em>Kite</em> {n}</a>',
    "cut short": '<h3><a href="/watch/{n}" title="Kite {n}">Ki…</a></h3>',
    "only alt": '<a href="/watch/{n}"><img src="/c/{n}.jpg" alt="Kite {n}"><img src="/play.svg" alt="Start"></a>',
    "uploader": '<a href="/user/{n}">Bob {n}</a><a href="/watch/{n}">Kite {n}</a>',
    "details": '<a href="/watch/{n}"><h4>Kite {n}</h4><p class="subtitle">Monday {n} | 44:12 min | HD</p></a>',
}
COVERS = {
    "lazy": '<img src="/wait.png" data-src="/c/{n}">',
    "inline placeholder": '<img src="data:image/gif;base64,R0lG" data-original="/c/{n}">',
    "srcset": '<picture><source srcset="/s/{n} 200w,/c/{n} 800w"><img alt=""></picture>',
    "noscript": '<img src="/transparent_16x9.gif"><noscript><img src="/c/{n}"></noscript>',
    "background": """<span style="background-image: url('/c/{n}')"></span>""",
    "lazy background": '<span data-bg="/c/{n}"></span>',
    "poster": '<video muted poster="/c/{n}"></video>',
    "beside a logo": '<img class="logo" src="/b/{n}.png"><img src="/new.png"><img src="/play.svg"><img src="/c/{n}">',
    "beside a moving preview": '<img data-preview="/p/{n}.webp" src="/c/{n}">',
}


@pytest.mark.parametrize("card", TITLES.values(), ids=TITLES)
def test_the_title(card: str) -> None:
    assert titles(read(html(repeated(f"<div>{card}</div>")))) == ["Kite 1", "Kite 2", "Kite 3"]


@pytest.mark.parametrize("picture", COVERS.values(), ids=COVERS)
def test_the_cover(picture: str) -> None:
    card = f'<div><figure>{picture}</figure><a href="/watch/{{n}}">Kite {{n}}</a></div>'
    assert covers(read(html(repeated(card)))) == ["/c/1", "/c/2", "/c/3"]


@pytest.mark.parametrize("template", ['<a href="/watch/{}">{}</a><span>{}</span>', '<a href="/watch/{}">{} {}</a>'])
def test_titles_and_durations_let_a_filter_work_before_any_page_is_opened(template: str) -> None:
    rows = [(1, "Kite", "0:40"), (2, "Kite", "12:00"), (3, "Boat", "9:00")]
    listing = read(html("".join(f"<div>{template.format(*row)}</div>" for row in rows)))
    facts = [(c.video.facts.title, c.video.facts.duration_seconds) for c in listing.candidates]
    assert facts == [("Kite", 40), ("Kite", 720), ("Boat", 540)]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("Length: 01:02:03", 3723),
        ("Monday | 1 h 47 min", 6420),
        ("8:30 pm", None),
        ("Monday 18:00", None),
        ("3 days", None),
    ],
)
def test_the_duration(text: str, seconds: int | None) -> None:
    listing = read(html(repeated(f'<div><a href="/watch/{{n}}">Kite {{n}}</a><p>{text}</p></div>')))
    assert listing.candidates[0].video.facts.duration_seconds == seconds


def test_the_author_and_the_date() -> None:
    details = '<a class="author" href="/user/1">Bob</a><time datetime="2024-05-17"></time>'
    card = f'<div><a href="/watch/{{n}}">Kite {{n}}</a>{details}</div>'
    facts = read(html(repeated(card))).candidates[0].video.facts
    assert (facts.author, facts.published_at) == ("Bob", "2024-05-17")


def test_one_card_from_a_selector_wherever_it_stands() -> None:
    page = html(
        '<nav><p id="link"><a href="/user/1">Bob</a><a href="/w/7"><img src="/c.jpg" alt="Kite"></a></p></nav>'
        '<div id="player"><h2>Boat</h2><video controls src="/boat.mp4"></video></div><p id="none">Nothing</p>'
    )
    (link,), (player,) = pinned(page, "#link"), pinned(page, "#player")
    assert link and (link.source_id, link.detail_url, link.video.facts.title) == ("7", f"{SITE}/w/7", "Kite")
    assert player and (player.source_id, player.video.facts.title) == ("boat", "Boat")
    assert pinned(page, "#none") == ()
