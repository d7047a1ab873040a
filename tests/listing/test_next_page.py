from __future__ import annotations

import pytest

from tests.listing.pages import SITE, grid, html, ids, read, repeated

PAGERS = [
    ("/videos", '<a href="?page=0">1</a><a href="?page=1">2</a>', "/videos?page=1"),
    ("/videos?page=1", '<a href="?page=0">1</a><a href="?page=1">2</a><a href="?page=2">3</a>', "/videos?page=2"),
    (
        "/videos/2",
        '<a href="/videos/1"><img src="/prev.gif"></a><a href="/videos/3"><img src="/next.gif"></a>',
        "/videos/3",
    ),
    ("/videos", '<p class="pager"><a href="?k=x"><svg><use href="#chevron-right"/></svg></a></p>', "/videos?k=x"),
    ("/videos", '<a href="?k=x">Earlier recordings</a>', "/videos?k=x"),
    ("/videos", '<a href="?p=2">Show more</a>', "/videos?p=2"),
    ("/videos", '<button data-url="/more?p=2">Load more</button>', "/more?p=2"),
    ("/videos", '<div hx-get="/more?page=2" hx-trigger="revealed"></div>', "/more?page=2"),
    ("/videos", '<div data-next-page="/more?cursor=x"></div>', "/more?cursor=x"),
    (
        "/videos",
        '<select><option value="?s=1" selected>1</option><option value="?s=2">2</option></select>',
        "/videos?s=2",
    ),
    ("/videos", '<form><select name="page"><option>1</option><option>2</option></select></form>', "/videos?page=2"),
    ("/videos", '<form><input type="hidden" name="page" value="2"><button>Next</button></form>', "/videos?page=2"),
    (
        "/videos",
        '<form method="post" action="/f"><input type="hidden" name="n" value="2"><button>Next</button></form>',
        None,
    ),
    ("/videos", '<a href="#" data-parameters="q:;from:02">02</a>', "/videos?from=02"),
    ("/videos", '<a href="#" data-page="1">Load more</a>', "/videos?page=2"),
    (
        "/videos",
        """<a href="javascript:go(2)">下一页</a><script>u = '/list_' + page + '.html'</script>""",
        "/list_2.html",
    ),
    ("/videos", '<button class="carousel-control" onclick="slide(2)">Next</button>', None),
    ("/videos", '<a rel="next" href="/more?after=x1">Onward</a>', "/more?after=x1"),
    ("/videos", '<a href="?after=x1">Next page »</a>', "/videos?after=x1"),
    ("/", '<a href="/page/2/">Older Posts<span>→</span></a>', "/page/2/"),
    ("/page/2/", '<div class="nav-previous"><a href="/page/3/">Older posts</a></div><a href="/">Newer</a>', "/page/3/"),
    (
        "/vodtype/1.html",
        '<a href="/vodtype/1-2.html">下一页</a><a href="/vodtype/1-9.html">尾页</a>',
        "/vodtype/1-2.html",
    ),
    ("/videos", '<a href="?s=2" title="Nächste Seite"></a>', "/videos?s=2"),
    ("/videos", '<a href="?s=9">»</a><a href="?s=2">›</a>', "/videos?s=2"),
    ("/videos", '<a href="?s=2">&raquo;</a>', "/videos?s=2"),
    ("/videos", '<a href="/videos/2"><img src="/r.png" alt="Next"></a>', "/videos/2"),
    ("/videos", '<a class="next-end" href="?s=9"></a><a class="next" href="?s=2"></a>', "/videos?s=2"),
    ("/videos", '<p class="pager"><a href="?s=2"><i class="fa-chevron-right"></i></a></p>', "/videos?s=2"),
    (
        "/videos/2",
        '<p><a href="/videos">1</a><b>2</b><a href="/videos/3">3</a><a href="/videos/9">»</a></p>',
        "/videos/3",
    ),
    ("/videos?s=2", '<p><a href="?s=1">1</a> 2 <a href="?s=3">3</a></p>', "/videos?s=3"),
    ("/g/", '<ul><li>1</li><li><a href="index_1.html">2</a></li></ul>', "/g/index_1.html"),
    ("/all.html", '<p><b>1</b><a href="/all_page-1_zc-43c2.html">2</a></p>', "/all_page-1_zc-43c2.html"),
    (
        "/videos",
        '<p><a class="active" href="?page=0">1</a><a href="?page=1">2</a><a href="?page=2">3</a></p>',
        "/videos?page=1",
    ),
    ("/videos", '<p><a href="?page=0">&lt;</a><a href="?page=1">1</a><a href="?page=2">2</a></p>', "/videos?page=1"),
    ("/videos", '<p><a href="?p=1">1</a><a href="?p=2">2</a><a href="?p=3">3</a></p>', "/videos?p=2"),
    ("/videos", '<p><b>1-20</b><a href="?n=20">21-40</a><a href="?n=40">41-60</a></p>', "/videos?n=20"),
    (
        "/videos?offset=20",
        '<a href="?offset=0">a</a><a href="?offset=60">d</a><a href="?offset=40">c</a>',
        "/videos?offset=40",
    ),
    ("/videos", '<button data-url="/videos?page=2">Load more</button>', "/videos?page=2"),
    ("/videos", '<aside><a href="/news?page=2">Next</a></aside><a href="?s=2">›</a>', "/videos?s=2"),
    ("/", '<a href="/list/1.html">更多</a>', None),
    ("/videos", '<a href="#">Load more</a>', None),
    ("/videos", '<a class="carousel-next" href="/kites">Next</a><a class="next" href="#slide-2">Next</a>', None),
    ("/videos", '<a href="https://elsewhere.invalid/?page=2">Next</a>', None),
    ("/videos?page=3", '<p><a href="?page=2">2</a><b>3</b><a href="?page=3">Next</a></p>', None),
    ("/videos?page=3", '<p><a href="?page=1">1</a><a href="?page=2">2</a></p>', None),
    ("/videos?s=3", '<p><a href="?s=1">1</a><a href="?s=2">2</a><a href="?s=3">3</a></p>', None),
]


@pytest.mark.parametrize(("path", "pager", "expected"), PAGERS)
def test_the_next_page(path: str, pager: str, expected: str | None) -> None:
    listing = read(html(f"{grid()}<div>{pager}</div>"), path)
    assert listing.next_url == (expected and SITE + expected)
    assert ids(listing) == ["1", "2", "3"]
    assert bool(listing.pager) == bool(expected)


def test_rel_next_in_the_head() -> None:
    assert read(html(grid(), head='<link rel="next" href="?page=2">')).next_url == f"{SITE}/videos?page=2"


def test_a_video_called_next_is_no_pager() -> None:
    listing = read(html(grid().replace("Kite 2", "Next")))
    assert (ids(listing), listing.next_url) == (["1", "2", "3"], None)


def test_numbered_episodes_are_no_pager() -> None:
    listing = read(html(repeated('<a href="/watch/4819{n}">{n}</a>')), "/show/kites")
    assert (len(listing.candidates), listing.next_url) == (3, None)


def test_the_next_page_where_the_rows_are_not_recognised() -> None:
    assert read(html('<a href="?page=2">Next</a>')).next_url == f"{SITE}/videos?page=2"
    assert read({"rows": [{"ref": 1}], "next": "?after=1"}).next_url == f"{SITE}/videos?after=1"
