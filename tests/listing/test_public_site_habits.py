"""Habits of public sites that once cost videos, titles or pages with no warning."""

import json

import pytest

from tests.listing.pages import SITE, covers, grid, html, ids, page_of, read, repeated, titles
from xxcrawl.parse.page import Page
from xxcrawl.propose.offline import videos_on
from xxcrawl.read.buttons import acts_among
from xxcrawl.read.links import is_act

KITES = ["Kite 1", "Kite 2", "Kite 3"]


def feed(item):
    return (
        f"<rss><channel><title>Reels</title>{repeated(f'<item><title>Kite {{n}}</title>{item}</item>')}</channel></rss>"
    )


def test_a_short_hex_key_may_spell_an_act():
    keys = ["4add5a7db", "5a8add7e6", "07f7800d6"]
    assert ids(read(html(grid(keys, "/watch.php?vid={n}")))) == keys
    assert is_act(f"{SITE}/add123456")


def test_page_numbers_that_all_keep_the_listings_query():
    pager = '<div class="pagination"><span>1</span>' + repeated('<a href="/page/{n}/?s=kite">{n}</a>', (2, 3, 4))
    assert read(html(grid() + pager), "/?s=kite").next_url == f"{SITE}/page/2/?s=kite"


@pytest.mark.parametrize(("word", "is_followed"), [("hits", True), ("score", True), ("vote", False)])
def test_the_next_page_may_name_its_order_and_no_act(word, is_followed):
    listing = read(html(f'{grid()}<a rel="next" href="/show/10--{word}--2.html">Next</a>'), "/type/10.html")
    assert bool(listing.next_url) == is_followed


def test_a_series_key_that_reads_like_a_page_number():
    assert len(ids(read(html(grid(link="/kites-p_5848/flight-c_1237578{n}")), "/kites-p_5848"))) == 3


def test_a_long_key_after_a_p_is_no_page_number():
    assert len(ids(read(html(grid(link="/kites/red-kite-p-6492{n}.html")), "/featured.php"))) == 3


def test_a_link_to_the_page_before_is_no_card():
    page = html(grid(link="/blog/flight-{n}x/") + '<div><a href="/video/page/1/">« Zurück</a></div>')
    assert titles(read(page, "/video/page/2/")) == KITES


def test_an_arrow_beside_a_name_is_no_pager():
    trail = '<div class="page-head"><a href="/index.html">Start<i class="arrow-right"></i></a></div>'
    assert read(html(trail + grid())).next_url is None


def test_cards_of_two_depths_on_one_page():
    shallow = repeated('<div class="top"><a href="/watch/{n}"><img src="/c/{n}.jpg">Kite {n}</a></div>', range(4, 9))
    deep = repeated(
        '<div class="tile"><div class="pic"><a href="/watch/{n}"><img src="/c/{n}.jpg"><i>2{n}k</i></a></div>'
        '<a class="name" href="/watch/{n}">Kite {n}</a></div>'
    )
    page = html(f"<div><div>{deep}</div></div><div><div>{shallow}</div></div>")
    assert sorted(titles(read(page))) == [f"Kite {n}" for n in range(1, 9)]


def test_cards_in_a_menu_that_was_never_closed():
    assert titles(read(f"<html><body><nav>{grid(link='/m/view/3634{n}')}</body></html>")) == KITES


@pytest.mark.parametrize(
    "card",
    [
        '<img src="/c/{n}.jpg" alt="Kite {n}封面图"></a><div>Kite {n}</div>',
        '<img src="/c/{n}.jpg" alt="A man ({n}) on a hill"><noscript><img src="/c/{n}.jpg" alt="A man ({n}) on a hill">'
        "</noscript><p>Kite {n}</p></a>",
    ],
    ids=["padded label", "label repeated by a stand-in"],
)
def test_the_title_among_a_cards_texts(card):
    assert titles(read(html(repeated(f'<div class="card"><a href="/watch/{{n}}">{card}</div>')))) == KITES


def test_a_title_that_is_cut_with_two_dots():
    page = html(grid().replace("</a></h3>", " at..</a></h3>"))
    for n in "123":
        page = page.replace(f'{n}.jpg"', f'{n}.jpg" title="Kite {n} at dawn"')
    assert titles(read(page)) == [f"{kite} at dawn" for kite in KITES]


def test_a_title_that_ends_in_a_unit_of_time_stays():
    assert titles(read(html(grid().replace("</a></h3>", " - 60s</a></h3>")))) == [f"{kite} - 60s" for kite in KITES]


def test_an_attribute_that_reads_like_a_text_in_one_row_is_no_title():
    names = ["Red kite", "Two gulls", "Calm day", "风筝"]
    row = (
        '<tr><td data-sort={n}.mp4><a href="?p=Trips&view={n}.mp4">{n}.mp4</a></td>'
        '<td><a title="Direct link" href="/films/{n}.mp4"><i></i></a></td></tr>'
    )
    assert titles(read(html(f"<table>{repeated(row, names)}</table>"), "/index.php?p=Trips")) == names


def test_pictures_in_a_list_of_sizes_with_no_quotes():
    card = '<div><a href="/watch/{n}"><img data-sizes="[/c/{n}.jpg,(default)], [/c/{n}s.jpg,(small)]"></a></div>'
    assert covers(read(html(repeated(card)))) == ["/c/1.jpg", "/c/2.jpg", "/c/3.jpg"]


def test_a_feeds_entry_has_its_picture_in_its_text():
    item = '<link>/watch/{n}</link><description>&lt;img src="/c/{n}.jpg"&gt;&lt;img src="/t?id={n}"&gt;</description>'
    assert covers(read(feed(item))) == ["/c/1.jpg", "/c/2.jpg", "/c/3.jpg"]


def test_a_feeds_entries_whose_links_share_an_id():
    listing = read(feed('<link>/index.pl?issue=2006090{n}</link><enclosure url="/{n}.mp4" type="video/mp4"/>'))
    assert (titles(listing), len(set(ids(listing)))) == (KITES, 3)


def test_rows_deep_in_a_frameworks_state():
    state = [{"url": f"/watch/{n}", "title": f"Kite {n}"} for n in "123"]
    for key in "abcdefghijkl":
        state = {key: state}
    assert titles(read(html(f"<script>var state = {json.dumps(state)}</script>"))) == KITES


@pytest.mark.parametrize(
    "code",
    [
        json.dumps({"prefetch": [f"/{name}/*" for name in ("wp-admin", "files", "themes", "plugins", "cache")]}),
        json.dumps({"sameAs": [f"https://{name}.test/reels" for name in "abcde"]}),
        json.dumps({"parts": [{"url": f"/{key}", f"{key}1": 1, f"{key}2": 2} for key in "abcde"]}),
        repeated('$.ajax({url: "/do/{n}", type: "POST"});', "abcde"),
    ],
    ids=["patterns", "profiles elsewhere", "unlike records", "requests"],
)
def test_a_list_in_a_script_that_is_no_listing(code):
    page = html(grid(link="/trips/flight-{n}x") + f"<script>{code}</script>")
    assert titles(read(page)) == KITES


def test_most_titles_are_one_and_the_others_are_videos_too():
    card = '<div class="post"><h5><a href="/{n}">Daily news</a></h5></div>'
    dailies = repeated(card, (f"e/show.php?id={n}" for n in "1234"))
    others = "".join(repeated(card, [f"news/{n}.html"]).replace("Daily news", f"Kite {n}") for n in "56")
    assert len(ids(read(html(f"<div>{others}{dailies}</div>")))) == 6


def test_a_pictures_link_in_a_paragraph_is_no_prose():
    link = '<a href="/trips/flight-{n}x.html"><img src="/c/{n}.jpg"></a>'
    posts = repeated(f"<article><p>{link}We went to the dunes all day.</p></article>")
    tiles = repeated('<div class="tile"><a href="/shop/{n}"><img src="/{n}.jpg"></a></div>', ("reels", "lines"))
    assert {f"trips.flight-{n}x" for n in "123"} <= set(ids(read(html(f"<div>{posts}</div><div>{tiles}</div>"))))


def test_a_forums_titles_come_before_the_links_to_its_last_posts():
    row = '<li><h3><a href="/topic.php?t=70{n}">Kite {n}</a></h3><a href="/topic.php?t=70{n}&p=9040098{n}">»</a></li>'
    assert ids(read(html(f"<ul>{repeated(row)}</ul>"))) == ["topic.701", "topic.702", "topic.703"]


def test_a_few_titles_share_a_word_that_might_act():
    slugs = ["weather-report-17250", "weather-report-31243", *(f"kite-flight-4000{n}" for n in "1234567")]
    assert len(ids(read(html(grid(slugs))))) == 9


def test_a_last_step_acts_if_it_has_a_cards_key_or_is_a_script():
    cards = [f"{SITE}/watch/kite-flight-4000{n}" for n in "123456789"]
    buttons = {f"{SITE}/watch/do-like-4000{n}" for n in "12"} | {f"{SITE}/store-checkout-cart.php"}
    assert acts_among([*cards, f"{SITE}/about.php", *buttons], Page(f"{SITE}/videos", b"")) == buttons


def test_page_sizes_are_no_page_numbers():
    sizes = '<ul class="pagination"><li>32</li>' + repeated('<li><a href="?size={n}">{n}</a></li>', (60, 96)) + "</ul>"
    pages = "<ul><li>1</li>" + repeated('<li><a href="?page={n}">{n}</a></li>', (2, 3)) + "</ul>"
    assert read(html(sizes + grid() + pages)).next_url == f"{SITE}/videos?page=2"


def test_the_pager_that_keeps_the_filter_comes_before_rel_next():
    page = html(grid() + '<a href="/videos/page/2?kw=kite">Next</a>', '<link rel="next" href="/videos/page/2">')
    assert read(page, "/videos?kw=kite").next_url == f"{SITE}/videos/page/2?kw=kite"


def test_a_wordpress_post_whose_title_is_a_lesser_heading():
    links = '<a href="/category/trips/">Trips</a><h4><a href="/kite{n}/">Kite {n}</a></h4>'
    post = f'<article class="post-{{n}} type-post">{links}</article>'
    assert ids(read(f'<html><body class="blog wp-theme">{repeated(post)}</body></html>')) == ["kite1", "kite2", "kite3"]


def test_a_list_whose_cards_each_stand_in_a_cell_and_link_to_several_sections():
    cell = '<div><article><a href="/{n}/2025/12/flight"><img src="/c/{n}.jpg"></a></article></div>'
    page = repeated(cell, ("coast", "hills", "towns")) + repeated(
        cell.replace("/{n}/2025/12/", "/sky/2025/12/{n}-"), "abc"
    )
    assert len(ids(read(html(f"<div>{page}</div>")))) == 6


def test_a_plain_list_in_a_card_that_was_never_closed():
    rows = repeated('<li><a href="/cases/case{n}.html">The flight of kite {n}</a></li>', range(20, 35))
    buttons = '<a href="#">Tab</a>' * 12
    page = html(f'<div><a href="/us/contact.html"><img src="/us.jpg"></a>{buttons}<ul>{rows}</ul></div>')
    assert {f"cases.case{n}" for n in range(20, 35)} <= set(ids(read(page)))


def test_a_pager_among_many_menus_of_its_own_markup():
    menus = repeated('<ul><li><a href="/{n}a.do">Fees</a></li><li><a href="/{n}b.do">Map</a></li></ul>', range(9))
    pager = "<ul><li>1</li>" + repeated('<li><a href="?mode=list&at={n}0">{n}</a></li>', (2, 3)) + "</ul>"
    assert read(html(menus + grid() + pager + menus)).next_url == f"{SITE}/videos?mode=list&at=20"


@pytest.mark.parametrize(("query", "is_followed"), [("bookmark_type=1&PG=2", True), ("like=7&PG=1", False)])
def test_our_own_path_with_the_next_number_may_name_any_filter(query, is_followed):
    assert bool(read(html(f'{grid()}<a rel="next" href="/videos?{query}">2</a>')).next_url) == is_followed


def test_an_articles_video_has_the_articles_title():
    player = '<div><a href="/static/7/more.html"><img src="/a.jpg"></a><video controls src="/k.mp4"></video></div>'
    page = page_of(html(f"<h1>Kites at dawn</h1>{player}{grid(range(1, 9), '/news/4000{n}')}"), "/19/48193/kites.html")
    first = videos_on(page)[0].video
    assert (first.facts.title, first.media[0].url.rpartition("/")[2]) == ("Kites at dawn", "k.mp4")


def test_only_a_few_posts_have_a_picture():
    post = '<article class="post">{picture}<h3><a href="/2025/12/flight-{n}x/">Kite {n}</a></h3></article>'
    picture = '<a class="still" href="/2025/12/flight-{n}x/"><img src="/c/{n}.jpg"></a>'
    posts = "".join(repeated(post.replace("{picture}", picture * (n in "27")), n) for n in "123456789")
    assert sorted(titles(read(html(f"<div>{posts}</div>")))) == [f"Kite {n}" for n in "123456789"]


def test_one_title_for_all_comes_before_a_count_of_views():
    card = '<a class="row" href="/news/8000{n}"><div>Daily news</div><div class="views">點閱次數：9{n} 次</div></a>'
    assert titles(read(html(f"<div>{repeated(card)}</div>"))) == ["Daily news"] * 3
