"""Sites that a script draws. Each start of one has other ports, other keys and other ids."""

import json
import secrets
from urllib.parse import parse_qsl, urlsplit

from tests.support.site import JPEG, MP4, html
from tests.support.web import Reply, Server

TITLES = ["Box kite at dawn", 'The "long" tail', "风筝 与 海", "Lines & knots", "Dune run", "Gulls", "Night fly"]
HELPERS = """
const main = document.querySelector('main');
const make = (tag, own, ...inner) => {
  const element = Object.assign(document.createElement(tag), own);
  element.append(...inner);
  return element;
};
const card = (title, src, onclick) =>
  make('figure', {onclick, style: 'cursor:pointer'}, make('img', {src}), make('p', {}, title));
const play = (src) => main.replaceChildren(make('video', {src, controls: true}));
const get = (url, headers) => fetch(url, {headers}).then((reply) => reply.json());
const post = (url, body, headers) => fetch(url, {
  method: 'POST', body: JSON.stringify(body), headers: {'Content-Type': 'application/json', ...headers},
}).then((reply) => reply.json());
"""


def query(asked):
    return dict(parse_qsl(urlsplit(asked.target).query))


class App:
    script = body = ""
    all_titles = TITLES
    per_page = 3

    def __init__(self):
        self.web, self.cdn = Server(), Server()
        self.url = f"{self.web.origin}/"
        self.key = f"k{secrets.token_hex(3)}7a1b"
        first = 1000 + secrets.randbelow(8000)
        self.titles = {str(first + 13 * n): title for n, title in enumerate(self.all_titles)}
        self.names = {n: f"f{secrets.token_hex(4)}9c2" for n in self.titles}
        for name in self.names.values():
            self.cdn.routes |= {f"/{name}/low.mp4": MP4, f"/{name}/high.mp4": MP4}
        self.cdn.routes |= {f"/stills/{n}.jpg": JPEG for n in self.titles}
        self.web.routes["/"] = lambda asked: self.shell()
        self.web.routes[f"/app.{self.key[1:5]}.js"] = lambda asked: Reply(
            self.code().encode(), headers={"Content-Type": "text/javascript; charset=utf-8"}
        )
        self.web.routes |= self.routes()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.web.__exit__()
        self.cdn.__exit__()

    def shell(self, body="", **headers):
        page = html("Kites", f'<main>{body}</main>{self.body}<script src="/app.{self.key[1:5]}.js"></script>')
        return Reply(page, headers=headers)

    def code(self):
        return HELPERS + self.script.replace("KEY", self.key).replace("CDN", self.cdn.origin)

    def page(self, start):
        return list(self.titles)[start : start + self.per_page]

    def file(self, n):
        return f"{self.cdn.origin}/{self.names[n]}/high.mp4"

    def still(self, n):
        return f"{self.cdn.origin}/stills/{n}.jpg"

    @property
    def truth(self):
        return {(title, self.file(n), self.still(n)) for n, title in self.titles.items()}


class CookieToken(App):
    """A cookie's value goes back in a header. An advert plays first, and the player starts with the small copy."""

    script = """
    const headers = {'X-Xsrf': decodeURIComponent(document.cookie.split('=')[1]), 'X-Client': 'web'};
    async function open(row) {
      post('/seen', {clip: row.clip});
      const found = await post('/q/source', {clip: row.clip, at: Date.now()}, headers);
      play(found.preroll);
      main.firstChild.onerror = () => play('CDN/' + found.copies[0].at);
    }
    async function show(before) {
      const rows = (await post('/q/rows', before ? {before} : {}, headers)).rows;
      main.append(...rows.map((row) => card(row.words, `CDN/stills/${row.clip}.jpg`, () => open(row))));
      more.onclick = () => show(rows.at(-1).clip);
    }
    like.onclick = () => post('/like', {});
    show();"""
    body = '<button id="like">Like</button><button id="more">Zeig mehr</button>'

    def shell(self):
        return super().shell(**{"Set-Cookie": f"xsrf={self.key}%3D; Path=/"})

    def routes(self):
        def guarded(answer):
            def route(asked):
                is_known = asked.headers["X-Xsrf"] == f"{self.key}=" and self.key in (asked.headers["Cookie"] or "")
                return answer(json.loads(asked.body)) if is_known else Reply(status=400)

            return route

        def rows(sent):
            start = list(self.titles).index(str(sent["before"])) + 1 if sent else 0
            assert not sent or isinstance(sent["before"], int)
            return {"rows": [{"by": "Kite Club", "clip": int(n), "words": self.titles[n]} for n in self.page(start)]}

        def source(sent):
            name = self.names[str(sent["clip"])]
            copies = [{"lines": 360, "at": f"{name}/low.mp4"}, {"lines": 720, "at": f"{name}/high.mp4"}]
            return {"preroll": f"{self.cdn.origin}/spot.mp4", "copies": copies}

        self.cdn.routes["/spot.mp4"] = MP4
        return {"/q/rows": guarded(rows), "/q/source": guarded(source), "/seen": {}, "/like": {}}


class KeyInScript(App):
    """The script holds the API's key. A file takes two requests, and rows are asked for by their range."""

    script = """
    const settings = {apiKey: 'KEY'};
    const ask = (path) => get(`/v1/${path}&device=${device}`, {Authorization: 'Bearer ' + settings.apiKey});
    const device = '5b1c2a90-1111-4222-8333-' + String(Date.now()).slice(-12);
    async function show(start) {
      const rows = await ask(`clips?_start=${start}&_end=${start + 3}`);
      main.replaceChildren(
        ...rows.map((row) => card(row.name, row.image, async () => {
          const ticket = (await ask('ticket?id=' + row.id)).ticket;
          play((await ask('file?ticket=' + encodeURIComponent(ticket))).where);
        })),
        make('button', {className: 'pager-next', onclick: () => show(start + 3)}, '→'));
    }
    show(0);"""

    def routes(self):
        def guarded(answer):
            def route(asked):
                if asked.headers["Authorization"] != f"Bearer {self.key}" or len(query(asked).get("device", "")) != 36:
                    return Reply(status=400)
                return json.dumps(answer(query(asked))).encode()

            return route

        def clips(sent):
            ids = list(self.titles)[int(sent["_start"]) : int(sent["_end"])]
            return [{"id": n, "name": self.titles[n], "image": self.still(n)} for n in ids]

        tickets = {f"{secrets.token_hex(8)}+/=": n for n in self.titles}
        return {
            "/v1/clips": guarded(clips),
            "/v1/ticket": guarded(lambda sent: {"ticket": next(t for t, n in tickets.items() if n == sent["id"])}),
            "/v1/file": guarded(lambda sent: {"where": self.file(tickets[sent["ticket"]])}),
        }


class FirstPageInMarkup(App):
    """The server writes the first cards. Scrolling gets the rest as markup inside JSON."""

    script = """
    let page = 1, busy;
    onscroll = async () => {
      if (busy) return;
      busy = true;
      const reply = await get(`/more/${++page}?nonce=${config.nonce}&_=${Date.now()}`);
      document.querySelector('.wall').insertAdjacentHTML('beforeend', reply.html);
      busy = !reply.html;
    };"""

    def cards(self, start):
        return "".join(
            f'<div class="tile" style="height:500px"><a href="/watch/{n}"><img src="{self.still(n)}">'
            f"<h2>{self.titles[n].replace('&', '&amp;')}</h2></a></div>"
            for n in self.page(start)
        )

    per_page = 4

    def shell(self):
        config = f"<script>var config = {{nonce: '{self.key}'}}</script>"
        return super().shell(f'<div class="wall">{self.cards(0)}</div>{config}')

    def routes(self):
        def more(start):
            return lambda asked: {"html": self.cards(start)} if query(asked)["nonce"] == self.key else Reply(status=400)

        pages = {
            f"/watch/{n}": html(title, f'<h1>{title}</h1><video controls src="{self.file(n)}"></video>')
            for n, title in self.titles.items()
        }
        return {"/more/2": more(4), "/more/3": more(8), **pages}


class Signed(App):
    """The script signs each request for a file. A card's teaser plays first, and its address is plain."""

    script = """
    const sign = (id) => (id * 2654435761).toString(16) + 'e7';
    get('/rows').then((reply) => main.append(...reply.rows.map((row) => card(row.title, row.image, async () => {
      play(row.teaser);
      play((await get(`/file?id=${row.id}&sig=${sign(row.id)}`)).url);
    }))));"""

    def routes(self):
        def file(asked):
            n = query(asked)["id"]
            return (
                {"url": self.file(n)} if query(asked).get("sig") == f"{int(n) * 2654435761:x}e7" else Reply(status=400)
            )

        rows = [{"id": n, "title": title, "image": self.still(n)} for n, title in self.titles.items()]
        rows = [{**row, "teaser": self.file(row["id"]).replace("high", "low")} for row in rows]
        return {"/rows": {"rows": rows}, "/file": file}


class Plain(App):
    """Numbered pages, and a request for each file. A visitor who has signed in sends a token, which nothing needs."""

    script = """
    const headers = localStorage.token ? {Authorization: 'Bearer ' + localStorage.token} : {};
    const mine = localStorage.token ? '&uid=' + localStorage.uid : '';
    async function show(page) {
      const rows = (await get(`/rows?page=${page}${mine}`, headers)).rows;
      main.replaceChildren(
        ...rows.map((row) => card(row.title, row.image, async () =>
          play((await get('/file?id=' + row.id, headers)).url))),
        make('button', {onclick: () => show(page + 1)}, 'Next'));
    }
    show(1);"""

    def routes(self):
        def rows(asked):
            ids = self.page((int(query(asked)["page"]) - 1) * self.per_page)
            return {"rows": [{"id": n, "title": self.titles[n], "image": self.still(n)} for n in ids]}

        return {"/rows": rows, "/file": lambda asked: {"url": self.file(query(asked)["id"])}}
