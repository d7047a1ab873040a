"""Addresses that stand nowhere whole, since a script puts them together."""

import json
from urllib.parse import parse_qs, parse_qsl, quote

import pytest

from tests.support.crawling import crawl
from tests.support.site import JPEG, MP4, html
from tests.support.web import Reply


def script(code):
    return Reply(code, headers={"Content-Type": "text/javascript"})


def links(outcome, field="media_url"):
    return sorted(item.get(field) for item in outcome.items.values())


def on_cdn(site, path):
    return [site.cdn.origin + path.format(n) for n in site.ids]


def rows(site, ids):
    return [{"zum": f"Flight {n}", "lok": f"/watch/{n}", "pil": f"{site.cdn.origin}/{n}.jpg"} for n in ids]


@pytest.mark.parametrize(
    ("holder", "code", "asked"),
    [
        (
            '<div id="zum" data-file-no="k{}"></div>',
            "$.get('/mela?k=' + $('#zum').data('fileNo'), PLAY)",
            "/mela?k=k{}",
        ),
        ("<script>var lok = 'k{}'</script>", "fetch(`/mela/${lok}.json`).then(PLAY)", "/mela/k{}.json"),
        ('<input id="zum" value="k{}">', "$.getJSON(root + '/mela', {k: $('#zum').val()}, PLAY)", "/mela?k=k{}"),
        ("", "var n = location.pathname.split('/').pop(); fetch('/mela/' + n).then(PLAY)", "/mela/{}"),
    ],
)
def test_a_shared_script_asks_for_the_file_by_a_value_of_the_page(site, holder, code, asked):
    site.web.routes["/site.js"] = script(code.replace("PLAY", "function (reply) { box.src = reply.tul }"))
    for n in site.ids:
        site.play(n, holder.format(n) + '<script src="/site.js"></script>')
        site.web.routes[asked.format(n)] = {"tul": f"{site.cdn.origin}/{n}.mp4"}
    assert links(crawl(site.url)) == on_cdn(site, "/{}.mp4")
    assert site.web.asked("/site.js") == ["/site.js"]


def test_a_shared_scripts_request_whose_reply_is_not_played_is_left_alone(site):
    site.web.routes["/site.js"] = script("$.post('/video/zan', {id: lok}, function (reply) { count.text(reply.n) })")
    for n in site.ids:
        site.play(n, f'<script>var lok = {n}</script><video></video><script src="/site.js"></script>')
    assert crawl(site.url).items == {}
    assert site.web.asked("/site.js") and not site.web.asked("/video/zan")


def test_the_pages_own_script_takes_the_key_from_an_attribute(site):
    code = "fetch('/mela?k=' + encodeURIComponent(box.dataset.lok) + '&t=' + Date.now()).then(r => box.src = r.tul)"
    for n in site.ids:
        site.play(n, f'<video id="box" data-lok="k{n}"></video><script>{code}</script>')
        site.web.routes[f"/mela?k=k{n}&t="] = {"tul": f"{site.cdn.origin}/{n}.mp4"}
    assert links(crawl(site.url)) == on_cdn(site, "/{}.mp4")


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_cursor_goes_back_under_the_name_that_the_script_gives_it(new_site, is_shared):
    site, code = new_site(6), "function grow(k) { fetch('/feed' + (k ? '?tul=' + k : '')).then(draw) }"
    site.web.routes |= {
        "/videos": html("Videos", '<script src="/site.js"></script>' if is_shared else f"<script>{code}</script>"),
        "/site.js": script(code),
        "/feed": {"mela": rows(site, "123"), "dop": "x7Kq"},
        "/feed?tul=x7Kq": {"mela": rows(site, "456"), "dop": None},
    }
    assert crawl(site.url).ids == site.ids


@pytest.mark.parametrize("form", ["var mela = {rows};", "draw({rows})", "var a = {zum}, b = {pil}, c = {lok};"])
def test_the_rows_stand_in_a_script_of_their_own(site, form):
    listed = rows(site, site.ids)
    columns = {name: json.dumps([row[name] for row in listed]) for name in listed[0]}
    site.web.routes["/videos"] = html("Videos", '<script src="/js/data.js"></script>')
    site.web.routes["/js/data.js"] = script(form.format(rows=json.dumps(listed), **columns))
    outcome = crawl(site.url)
    assert outcome.ids == site.ids
    assert links(outcome, "thumbnail_url") == on_cdn(site, "/{}.jpg")


def test_the_first_page_is_markup_and_the_later_ones_are_data(new_site):
    site = new_site(6)
    more = "<script>$.getJSON('/mela?page=' + page, draw)</script>"
    site.web.routes["/videos"] = html("Videos", f"<ul>{''.join(map(site.card, '123'))}</ul>{more}")
    site.web.routes["/mela?page=2"] = {"dop": rows(site, "456")}
    assert crawl(site.url).ids == site.ids


def test_the_folders_of_files_and_covers_stand_beside_the_rows(new_site):
    site = new_site(12)
    for n in site.ids:
        site.cdn.routes |= {f"/films/f{n}.mp4": MP4, f"/stills/p{n}.jpg": JPEG}
    site.web.routes["/videos"] = {
        "roots": {name: f"{site.cdn.origin}/{name}/" for name in ("previews", "films", "stills")},
        "mela": [{"zum": f"Flight {n}", "lok": f"f{n}.mp4", "pil": f"p{n}.jpg"} for n in site.ids],
    }
    outcome = crawl(site.url)
    assert links(outcome) == sorted(on_cdn(site, "/films/f{}.mp4"))
    assert links(outcome, "thumbnail_url") == sorted(on_cdn(site, "/stills/p{}.jpg"))
    assert not site.cdn.asked("/previews/")


def test_a_replys_links_are_relative_to_the_page_that_asks_for_it(site):
    site.web.routes |= {f"/films/f{n}.mp4": MP4 for n in site.ids}
    site.web.routes["/videos"] = html("Videos", "<script>fetch('/data/videos.json')</script>")
    site.web.routes["/data/videos.json"] = {
        "mela": [{"zum": f"Flight {n}", "lok": f"films/f{n}.mp4"} for n in site.ids]
    }
    assert links(crawl(site.url)) == [f"{site.web.origin}/films/f{n}.mp4" for n in site.ids]


def test_a_file_that_is_where_its_link_says_is_looked_for_nowhere_else(site):
    site.web.routes |= {f"/f{n}.mp4": MP4 for n in site.ids}
    listed = [{"zum": f"Flight {n}", "lok": f"/f{n}.mp4"} for n in site.ids]
    site.web.routes["/videos"] = {"dop": site.cdn.origin, "mela": listed}
    assert len(crawl(site.url).items) == 3
    assert not site.cdn.log


@pytest.mark.parametrize(("button", "warns"), [("<button>Load more</button>", 1), ("<button>Show more</button>", 0)])
def test_a_button_that_only_a_script_can_follow_is_a_warning(site, caplog, button, warns):
    site.web.routes["/videos"] = html("Videos", f"<ul>{''.join(map(site.card, site.ids))}</ul>{button}")
    assert crawl(site.url).ids == site.ids
    assert sum("only a script can turn" in line for line in caplog.messages) == warns


def posts_only(reply):
    return lambda asked: reply(parse_qs(asked.body.decode())) if asked.method == "POST" else {"error": 1}


def test_a_player_posts_two_values_of_its_page(site):
    fields = "{k: $('#lok').val(), t: document.getElementById('pil').value}"
    code = f"$.ajax({{url: '/mela', type: 'post', data: {fields}, success: function (r) {{ new Player(r.tul) }}}})"
    for n in site.ids:
        site.play(
            n, f'<video></video><input id="lok" value="{n}"><input id="pil" value="t {n}"><script>{code}</script>'
        )
    site.web.routes["/mela"] = posts_only(
        lambda sent: {"tul": f"{site.cdn.origin}/{sent['k'][0]}.mp4"} if sent["t"] == [f"t {sent['k'][0]}"] else {}
    )
    assert links(crawl(site.url)) == on_cdn(site, "/{}.mp4")


def test_a_button_posts_for_more_cards(new_site):
    site = new_site(9)
    code = "$.post(mela.ajax, {action: 'more', paged: next, cat: $(this).data('cat')}, draw)"
    more = f"<button data-cat='7'>Tulo</button><script>var mela = {{ajax: '/ajax.php'}}</script><script>{code}</script>"
    site.web.routes["/videos"] = html("Videos", f"<ul>{''.join(map(site.card, '123'))}</ul>{more}")
    pages = {("7", "2"): "456", ("7", "3"): "789"}
    site.web.routes["/ajax.php"] = posts_only(
        lambda sent: "".join(map(site.card, pages.get((*sent["cat"], *sent["paged"]), "")))
    )
    assert crawl(site.url).ids == site.ids
    assert crawl(site.url, listing={"page_url": "/ajax.php?paged={page}&cat=7", "post_pages": True}).ids == site.ids


@pytest.mark.parametrize(("target", "pages"), [("grid", "123456"), ("rate", "123")])
def test_a_numbered_link_posts_its_page_back_unless_that_is_an_act(new_site, target, pages):
    site, state = new_site(6), "s" * 300

    def listing(asked):
        is_second = parse_qs(asked.body.decode()) == {"who": [target], "what": ["2"], "state": [state]}
        hidden = "".join(
            f'<input type="hidden" name="{n}" value="{state * (n == "state")}">' for n in ("who", "what", "state")
        )
        code = "function back(a, b) { f.who.value = a; f.what.value = b; f.submit() }"
        pager = "" if is_second else f"<p><b>1</b> <a href=\"javascript:back('{target}', '2')\">2</a></p>"
        cards = "".join(map(site.card, "456" if is_second else "123"))
        return html("Videos", f'<form method="post">{hidden}<script>{code}</script><ul>{cards}</ul>{pager}</form>')

    site.web.routes["/videos"] = listing
    assert crawl(site.url).ids == list(pages)


def test_a_request_keeps_its_category_which_is_no_counter(new_site):
    site = new_site(6)
    site.web.routes["/videos"] = html("Videos", "<script>$.get('/api/list', {page: page, cid: 3}, draw)</script>")

    def listed(asked):
        sent = parse_qs(asked.target.partition("?")[2])
        ids = "123" if sent.get("cid") == ["3"] else site.ids
        return {"mela": rows(site, ids if sent.get("page", ["1"]) == ["1"] else "")}

    site.web.routes["/api/list"] = listed
    assert crawl(site.url).ids == list("123")


def test_a_script_asks_for_the_cards_before_a_moment(new_site):
    site = new_site(9)
    more = '<button id="b" data-zum="1709251200"></button><script>fetch("/mela?tul=" + b.dataset.zum)</script>'
    site.web.routes["/videos"] = html("Videos", f"<ul>{''.join(map(site.card, '123'))}</ul>{more}")
    site.web.routes["/mela?tul=1709251200"] = {"lok": "".join(map(site.card, "456")), "tul": 1704931877}
    site.web.routes["/mela?tul=1704931877"] = {"lok": "".join(map(site.card, "789")), "tul": None}
    assert crawl(site.url).ids == site.ids


def test_a_framed_listing_beside_a_menu(site):
    menu = "<nav>" + "".join(f'<a href="/{word}">{word}</a>' for word in ("zum", "lok", "pil", "dop")) + "</nav>"
    site.web.routes["/mela/tul"] = html("", f"<ul>{''.join(map(site.card, site.ids))}</ul>")
    site.web.routes["/kites"] = html("Videos", f'{menu}<iframe src="/mela/tul"></iframe>')
    assert crawl(f"{site.web.origin}/kites").ids == site.ids


@pytest.mark.parametrize(("call", "read"), [("axios.post", json.loads), ("$.post", lambda body: dict(parse_qsl(body)))])
def test_a_script_posts_for_each_page_of_the_listing(new_site, call, read):
    site = new_site(6)

    def listed(asked):
        sent = read(asked.body.decode()) if asked.method == "POST" else {}
        pages = {("3", "1"): "123", ("3", "2"): "456"}
        return {"mela": rows(site, pages.get((str(sent.get("cid")), str(sent.get("pageNum"))), ""))}

    code = f"{call}('/api/zum', {{cid: 3, pageNum: this.next}}); {call}('/api/tul', {{k: 7}})"
    site.web.routes |= {"/videos": html("Videos", f"<script>{code}</script>"), "/api/zum": listed}
    assert crawl(site.url).ids == site.ids
    assert {asked.target.partition("?")[0] for asked in site.web.log if asked.method == "POST"} == {"/api/zum"}


def test_a_request_beside_the_page_has_its_key_and_its_shape(site):
    site.list(1, site.ids, cards="".join(site.card(n).replace(f"/watch/{n}", f"/thread-7700{n}.htm") for n in site.ids))
    for n in site.ids:
        site.web.routes[f"/thread-7700{n}.htm"] = html("", f"<video></video><script>fetch('zum-7700{n}.htm')</script>")
        site.web.routes[f"/zum-7700{n}.htm"] = {"tul": f"{site.cdn.origin}/{n}.mp4"}
    assert links(crawl(site.url)) == on_cdn(site, "/{}.mp4")


def test_a_page_that_names_a_list_of_videos_is_not_the_first_of_them(site):
    listed = [{"title": f"Flight {n}", "api_url": f"/api/media/{n}"} for n in site.ids]
    site.web.routes |= {f"/api/media/{n}": {"url": f"{site.cdn.origin}/{n}.mp4"} for n in site.ids}
    site.web.routes["/api/media?by=kim"] = {"results": listed}
    site.web.routes["/user/kim"] = html("Kim", "<script>var zum = {api: {media: '/api/media?by=kim'}}</script>")
    assert links(crawl(f"{site.web.origin}/user/kim")) == on_cdn(site, "/{}.mp4")


def test_a_scripts_whole_text_is_coded_json(site):
    for n in site.ids:
        state = quote(json.dumps({"zum": "tulo " * 2000, "video": {"url": f"{site.cdn.origin}/{n}.mp4"}}), safe="")
        site.play(n, f'<script type="application/json">{state}</script>')
    assert links(crawl(site.url)) == on_cdn(site, "/{}.mp4")


@pytest.mark.parametrize("tag", ['<script src="/site.js"></script>', "<script>{}</script>", "<script>{{{}}}</script>"])
def test_a_buttons_request_is_not_made_whatever_it_is_called(site, tag):
    code = "b.onclick = () => fetch('/tulo?k=' + b.dataset.lok); c.onclick = () => fetch('/dop?t=' + Date.now())"
    site.web.routes["/site.js"] = script(code)
    for n in site.ids:
        site.play(n, f'<video></video><button id="b" data-lok="{n}"></button>{tag.format(code)}')
    site.web.routes["/empty"] = html("Videos", tag.format(code))
    assert crawl(site.url).items == crawl(f"{site.web.origin}/empty").items == {}
    assert site.web.asked("/tulo") == site.web.asked("/dop") == []


def test_no_shared_script_is_read_beside_an_age_check(site):
    site.web.routes["/site.js"] = script("fetch('/tulo?k=' + lok).then(r => box.src = r.tul)")
    for n in site.ids:
        gate = "<div>Are you over 18? <button>Yes</button></div>"
        site.play(n, f'{gate}<script>var lok = {n}</script><script src="/site.js"></script>')
    assert crawl(site.url).items == {}
    assert not site.web.asked("/tulo")


def test_rows_with_only_teasers_are_a_warning_and_no_pages_listing(site, caplog):
    listed = [{"id": n, "title": f"Flight {n}", "teaser": f"{site.cdn.origin}/{n}.mp4"} for n in site.ids]
    site.web.routes["/mela"] = {"dop": listed}
    site.web.routes["/videos"] = html("Videos", "<script>fetch('/mela').then(draw)</script>")
    assert crawl(site.url).items == {}
    caplog.clear()
    assert crawl(f"{site.web.origin}/mela").ids == site.ids
    assert sum("as a preview" in line for line in caplog.messages) == 1


@pytest.mark.parametrize(
    ("body", "read"),
    [
        ("new URLSearchParams({k: 'KEY'})", lambda sent: dict(parse_qsl(sent))),
        ("'k=KEY'", lambda sent: dict(parse_qsl(sent))),
        ("JSON.stringify({k: 'KEY'}), headers: {'Content-Type': 'application/json'}", json.loads),
    ],
)
def test_a_player_posts_with_fetch(site, body, read):
    code = f"fetch('/mela', {{method: 'POST', body: {body}}}).then(read).then(r => box.src = r.tul)"
    for n in site.ids:
        site.play(n, f"<video></video><script>{code.replace('KEY', f'k{n}')}</script>")
    site.web.routes["/mela"] = lambda asked: {"tul": f"{site.cdn.origin}/{read(asked.body.decode())['k'][1:]}.mp4"}
    assert links(crawl(site.url)) == on_cdn(site, "/{}.mp4")


@pytest.mark.parametrize(
    "card", ["<a href='#' onclick='zum({n})'>{inner}</a>", "<div rel='{cdn}/{n}.mp4'>{inner}</div>"]
)
def test_a_click_gives_the_cards_file_to_the_pages_player(site, card):
    cdn = site.cdn.origin
    cards = (card.format(n=n, cdn=cdn, inner=f'<img src="{cdn}/{n}.jpg"><p>Flight {n}</p>') for n in site.ids)
    code = f"function zum(k) {{ box.src = '{cdn}/' + k + '.mp4' }}"
    site.web.routes["/videos"] = html("Videos", f"<video></video><div>{''.join(cards)}</div><script>{code}</script>")
    outcome = crawl(site.url)
    assert links(outcome) == on_cdn(site, "/{}.mp4")
    assert links(outcome, "title") == [f"Flight {n}" for n in site.ids]


def test_a_scripts_covers_are_relative_to_the_page_that_loads_it(site):
    for n in site.ids:
        site.web.routes |= {f"/films/f{n}.mp4": MP4, f"/stills/p{n}.jpg": JPEG}
    listed = [{"name": f"Flight {n}", "src": f"films/f{n}.mp4", "img": f"stills/p{n}.jpg"} for n in site.ids]
    site.web.routes["/videos"] = html("Videos", '<script src="/js/data.js"></script>')
    site.web.routes["/js/data.js"] = script(f"var mela = {json.dumps(listed)}")
    assert links(crawl(site.url), "thumbnail_url") == [f"{site.web.origin}/stills/p{n}.jpg" for n in site.ids]
