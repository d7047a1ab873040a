"""Cards that cut their titles short, and titles that only look cut."""

import pytest

from tests.support.crawling import crawl


def titles_after_crawl(site, titles, on_card, heading=True):
    site.list(1, [], cards="".join(site.card(n, on_card(title)) for n, title in zip(site.ids, titles, strict=True)))
    for n, title in zip(site.ids, titles, strict=True):
        head = f'<title>{title} - Kite Club</title><meta property="og:title" content="{title} | Kite Club">'
        body = f'<h1>{title if heading else "Kite Club"}</h1><video controls src="{site.cdn.origin}/{n}.mp4"></video>'
        site.web.routes[f"/watch/{n}"] = f"<html><head>{head}</head><body>{body}</body></html>"
    return [item["title"] for _, item in sorted(crawl(site.url).items.items())]


def cut_short(title):
    return title[:9] + "…"


@pytest.mark.parametrize("heading", [True, False])
@pytest.mark.parametrize("on_card", [str, cut_short])
def test_a_title_may_end_in_dots(site, on_card, heading):
    titles = ["Wait for it...", "Two herons at dawn", "The old mill by the sea"]
    assert titles_after_crawl(site, titles, on_card, heading) == titles


def test_what_all_cut_cards_start_with_is_no_sites_name(site):
    titles = [f"Kite school - Lesson {n}" for n in site.ids]
    assert titles_after_crawl(site, titles, cut_short, heading=False) == titles


@pytest.mark.parametrize("on_card", [cut_short, lambda title: "▶"])
def test_two_videos_may_have_one_title(new_site, on_card):
    titles = ["Harbour at dawn", "The old mill by the sea", "Night train south", *["Two herons at dawn"] * 2]
    assert titles_after_crawl(new_site(5), titles, on_card, heading=False) == titles
