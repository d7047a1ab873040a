"""Apps with the habits of common frameworks and back ends. Each has four pages, of which a browser sees three."""

import base64
import json
from html import escape
from urllib.parse import parse_qsl, urlsplit

from tests.support.site import MP4, TS, html
from tests.support.web import Reply
from tests.tracing.apps import TITLES, App, query

MORE_TITLES = ["Winter field", "Sled & sail", "Paper wings 2", "Cliff top", "Ærø crossing", "Low tide", "Last light"]
STYLE = """<style>img{width:240px;height:135px} figure,.c{display:inline-block;width:260px;margin:8px;vertical-align:top}
.veil{position:fixed;inset:0;background:#000a;display:grid;place-items:center}</style>"""
OPEN_TO_ALL = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"}


def data(value, status=200, **headers):
    return Reply(json.dumps(value).encode(), status, {"Content-Type": "application/json", **headers})


def sent(asked):
    return json.loads(asked.body)


def opaque(number):
    return base64.urlsafe_b64encode(f"position:{number}".encode()).decode()


def position(cursor):
    return int(base64.urlsafe_b64decode(cursor).partition(b":")[2]) if cursor else 0


class Habit(App):
    all_titles = (*TITLES, *MORE_TITLES)
    per_page = 4

    def shell(self, body="", **headers):
        return super().shell(STYLE + body, **headers)

    def each(self, path, answer):
        return {path.format(n): lambda asked, n=n: answer(n) for n in self.titles}

    def row(self, n):
        return {"id": int(n), "title": self.titles[n], "thumb": self.still(n), "views": int(n) * 7 % 991}

    def rows(self, start):
        return [self.row(n) for n in self.page(start)]

    def after(self, start):
        return start + self.per_page if start + self.per_page < len(self.titles) else None

    def tile(self, n, attributes="", href=""):
        inner = f'<img src="{self.still(n)}"><h3>{escape(self.titles[n])}</h3>'
        return f'<div class="c" {attributes}>' + (f'<a href="{href}">{inner}</a>' if href else inner) + "</div>"

    def watch_pages(self, player):
        def page(n):
            return self.shell(f"<h1>{escape(self.titles[n])}</h1>{player(n)}")

        return self.each("/watch/{}", page)


class CursorInHeader(Habit):
    """A bare array, whose cursor comes in a header. The player opens in a dialog."""

    body = '<button id="more">Load more</button><dialog id="box"></dialog>'
    script = """
    async function load(from) {
      const reply = await fetch('/v3/clips?limit=4' + (from ? '&from=' + encodeURIComponent(from) : ''));
      const next = reply.headers.get('X-Continue');
      main.append(...(await reply.json()).map((row) => card(row.title, row.thumb, async () => {
        box.replaceChildren(make('video', {src: (await get(`/v3/clips/${row.id}/playback`)).progressive, controls: true}));
        box.showModal();
      })));
      more.hidden = !next;
      more.onclick = () => load(next);
    }
    load();"""

    def routes(self):
        def clips(asked):
            start = position(query(asked).get("from"))
            return data(self.rows(start), **({"X-Continue": opaque(start + 4)} if self.after(start) else {}))

        return {"/v3/clips": clips, **self.each("/v3/clips/{}/playback", lambda n: {"progressive": self.file(n)})}


class SocialFeed(Habit):
    """Posts with their players in them, among posts with none. The Link header names the next page."""

    script = """
    let next = '/api/timeline?limit=5', busy;
    const end = document.body.appendChild(make('div', {style: 'height:1px'}));
    new IntersectionObserver(async ([entry]) => {
      if (!entry.isIntersecting || !next || busy) return;
      busy = true;
      const reply = await fetch(next);
      next = reply.headers.get('Link')?.match(/<(.*?)>/)[1];
      main.append(...(await reply.json()).map((it) => make('article', {style: 'height:420px'},
        make('b', {}, it.account.name), make('p', {}, it.text), ...it.attachments.map((file) =>
          make('video', {src: file.url, poster: file.preview_url, preload: 'none', controls: true, width: 480, height: 270})))));
      busy = false;
    }).observe(end);"""

    def routes(self):
        def timeline(asked):
            start = position(query(asked).get("max_id"))
            files = {n: [{"type": "video", "url": self.file(n), "preview_url": self.still(n)}] for n in self.titles}
            posts = [{"id": n, "text": self.titles[n], "attachments": files[n]} for n in self.page(start)]
            posts.insert(1, {"id": str(50000 + start), "text": f"No wind for {start + 2} days", "attachments": []})
            link = f'<{self.url}api/timeline?limit=5&max_id={opaque(start + 4)}>; rel="next"'
            posts = [{**post, "account": {"id": "7", "name": "Kite Club"}} for post in posts]
            return data(posts, **({"Link": link} if self.after(start) else {}))

        return {"/api/timeline": timeline}


class CookieFromScript(Habit):
    """The script keeps its guest key in a cookie, beside one of its own that nothing needs."""

    script = """
    async function show(p) {
      const {list, pages} = (await get('/srv/list/' + p)).result;
      main.replaceChildren(...list.map((row) => card(row.title, row.thumb, async () =>
        play((await get('/srv/media?v=' + row.id)).result.src))),
        make('div', {}, make('button', {disabled: p >= pages, onclick: () => show(p + 1)}, 'Weiter')));
    }
    get('/srv/start').then((reply) => {
      document.cookie = `visitor=${reply.result.sid}; path=/`;
      document.cookie = `_seen=GA1.${Math.random()}; path=/`;
      show(1);
    });"""

    def routes(self):
        def guarded(answer):
            return lambda asked: (
                {"result": answer(asked)} if f"visitor={self.key}" in (asked.headers["Cookie"] or "") else data({}, 401)
            )

        lists = {f"/srv/list/{p}": guarded(lambda _, p=p: {"list": self.rows(4 * p - 4), "pages": 4}) for p in range(6)}
        media = guarded(lambda asked: {"src": self.file(query(asked)["v"])})
        return {"/srv/start": {"result": {"sid": self.key}}, "/srv/media": media, **lists}


class GuestBearer(Habit):
    """Ordinary pages name an API that answers 401 until the script has fetched a guest's token."""

    script = """
    const stage = document.querySelector('[data-api]');
    if (stage) post('/oauth/guest', {grant_type: 'anonymous'}).then(async ({access_token}) => stage.append(make('video',
      {src: (await get(stage.dataset.api, {Authorization: 'Bearer ' + access_token})).file, controls: true})));"""

    def routes(self):
        def listing(asked):
            start = 4 * int(query(asked).get("page", 1)) - 4
            pager = f'<a rel="next" href="/?page={start // 4 + 2}">Next</a>' if self.after(start) else ""
            return self.shell("".join(self.tile(n, href=f"/watch/{n}") for n in self.page(start)) + pager)

        def source(asked):
            if asked.headers["Authorization"] != f"Bearer {self.key}":
                return data({"error": "no token"}, 401)
            return {"file": self.file(query(asked)["video"])}

        pages = self.watch_pages(lambda n: f'<div id="player" data-api="/api/source.json?video={n}"></div>')
        return {"/": listing, "/oauth/guest": {"access_token": self.key}, "/api/source.json": source, **pages}


class StreamThroughFetch(Habit):
    """A hash route, and a player that fetches its playlists and segments for a MediaSource."""

    script = """
    async function route() {
      const [, view, value] = location.hash.split('/');
      if (view != 'v') {
        const p = +value || 0, reply = await get(`/rest/videos?page=${p}&size=4&sort=date,desc`);
        return main.replaceChildren(...reply._embedded.videos.map((row) => make('a', {href: '#/v/' + row.id}, card(row.title, row.thumb))),
          make('p', {}, make('a', {href: '#/p/' + (p + 1), hidden: p + 1 >= reply.page.totalPages}, '»')));
      }
      const {asset} = await get('/rest/videos/' + value);
      play(URL.createObjectURL(new MediaSource()));
      let url = `CDN/${asset}/master.m3u8`;
      for (let n = 0; n < 2; n++) url = new URL((await (await fetch(url)).text()).split('\\n').find((l) => l[0] != '#'), url);
      fetch(url);
    }
    (onhashchange = route)();"""

    def file(self, n):
        return f"{self.cdn.origin}/{self.names[n]}/master.m3u8"

    def routes(self):
        master = b"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=9000,RESOLUTION=640x360\nv0.m3u8\n"
        variant = b"#EXTM3U\n#EXT-X-TARGETDURATION:60\n#EXTINF:60,\ns0.ts\n#EXT-X-ENDLIST\n"
        for name in self.names.values():
            files = {"master.m3u8": master, "v0.m3u8": variant, "s0.ts": TS}
            self.cdn.routes |= {f"/{name}/{file}": Reply(body, headers=OPEN_TO_ALL) for file, body in files.items()}

        def videos(asked):
            number = int(query(asked)["page"])
            return {"_embedded": {"videos": self.rows(4 * number)}, "page": {"totalPages": 4, "number": number}}

        return {"/rest/videos": videos, **self.each("/rest/videos/{}", lambda n: {"asset": self.names[n]})}


class AdvertFirst(Habit):
    """The video is asked for only when an advert has played to its end. The advert's address names the video."""

    script = """
    async function open(row) {
      const vast = await (await fetch('/sell?content=' + row.id)).text();
      play(vast.match(/CDATA\\[(.*?)]/)[1]);
      main.firstChild.autoplay = main.firstChild.muted = true;
      main.firstChild.onended = async () => play((await post('/entitle', {content: row.id})).location);
    }
    async function show(offset) {
      const {items, total} = await get(`/catalog?offset=${offset}&limit=4`);
      main.replaceChildren(...items.map((row) => card(row.title, row.thumb, () => open(row))),
        make('div', {}, make('button', {ariaLabel: 'Go to next page', disabled: offset + 4 >= total, onclick: () => show(offset + 4)}, '❯')));
    }
    show(0);"""

    def routes(self):
        def sell(asked):
            file = f"{self.cdn.origin}/c/{int(query(asked)['content']) % 2}.mp4?for={query(asked)['content']}"
            vast = f"<VAST><Ad><InLine><MediaFile type='video/mp4'><![CDATA[{file}]]></MediaFile></InLine></Ad></VAST>"
            return Reply(vast.encode(), headers={"Content-Type": "application/xml"})

        self.cdn.routes |= {"/c/0.mp4": MP4, "/c/1.mp4": MP4}
        return {
            "/sell": sell,
            "/catalog": lambda asked: {"items": self.rows(int(query(asked)["offset"])), "total": len(self.titles)},
            "/entitle": lambda asked: {"location": self.file(str(sent(asked)["content"]))},
        }


class BuildInPath(Habit):
    """The page holds the first rows as its state. Later ones come under the build's id, in another envelope."""

    script = """
    const state = JSON.parse(document.getElementById('state').text);
    const props = async (path) => (await get(`/_data/${state.buildId}/${path}`)).pageProps;
    function show({videos, page, pageCount}) {
      main.replaceChildren(...videos.map((row) => card(row.title, row.thumb, async () => {
        history.pushState(0, '', '/v/' + row.id);
        play((await props(`v/${row.id}.json?id=${row.id}`)).video.playback);
      })), make('nav', {}, make('button', {disabled: page >= pageCount, onclick: async () => show(await props('index.json?page=' + (page + 1)))}, 'Next')));
    }
    show(state.props.pageProps);"""

    def props(self, page):
        return {"pageProps": {"videos": self.rows(4 * page - 4), "page": page, "pageCount": 4}}

    def routes(self):
        state = json.dumps({"props": self.props(1), "buildId": self.key})
        self.body = f'<script id="state" type="application/json">{state}</script>'
        return {
            f"/_data/{self.key}/index.json": lambda asked: self.props(int(query(asked).get("page", 1))),
            **self.each(
                f"/_data/{self.key}/v/{{}}.json", lambda n: {"pageProps": {"video": {"playback": self.file(n)}}}
            ),
        }


class StoredQueries(Habit):
    """GraphQL by GET: a stored query's hash, and the variables as JSON inside a parameter."""

    body = '<div><button id="more">See more</button></div>'
    script = """
    const ask = async (operationName, hash, variables) => (await get('/gql?' + new URLSearchParams({operationName,
      variables: JSON.stringify(variables), extensions: JSON.stringify({persistedQuery: {version: 1, sha256Hash: hash}})}))).data;
    async function load(after) {
      const {edges, pageInfo} = (await ask('Browse', '9f86d081884c7d659a2feaa0c55ad015', {first: 4, after})).browse;
      main.append(...edges.map(({node}) => card(node.title, node.thumb, async () =>
        play((await ask('Watch', '60303ae22b998861bce3b28f33eec1be', {id: node.id, hd: true})).watch.url))));
      more.hidden = !pageInfo.hasNextPage;
      more.onclick = () => load(edges.at(-1).cursor);
    }
    load(null);"""

    def routes(self):
        def gql(asked):
            variables = json.loads(query(asked)["variables"])
            if "60303ae22b998861bce3b28f33eec1be" in query(asked).get("extensions", ""):
                return {"data": {"watch": {"url": self.file(str(variables["id"]))}}}
            if "9f86d081884c7d659a2feaa0c55ad015" not in query(asked).get("extensions", ""):
                return {"errors": ["unknown query"]}
            start = position(variables.get("after"))
            edges = [{"cursor": opaque(n), "node": row} for n, row in enumerate(self.rows(start), start + 1)]
            return {"data": {"browse": {"edges": edges, "pageInfo": {"hasNextPage": bool(self.after(start))}}}}

        return {"/gql": gql}


class BatchedCalls(Habit):
    """Several calls in one request, each answered in its own envelope. Later pages ask for the rows alone."""

    body = '<p><button id="more">More videos</button></p>'
    script = """
    const call = async (...calls) => (await get(`/rpc/${calls.map((one) => one[0])}?batch=1&input=` +
      encodeURIComponent(JSON.stringify({...calls.map((one) => ({json: one[1]}))})))).map((one) => one.result.data.json);
    function show({items, nextCursor}) {
      main.append(...items.map((row) => card(row.title, row.thumb, async () => play((await call(['video.get', {id: row.id}]))[0].src))));
      more.hidden = !nextCursor;
      more.onclick = async () => show((await call(['video.list', {limit: 4, cursor: nextCursor}]))[0]);
    }
    call(['tag.all', null], ['video.list', {limit: 4}]).then((replies) => show(replies[1]));"""

    def routes(self):
        def listed(given):
            start = list(self.titles).index(str(given["cursor"])) if given.get("cursor") else 0
            return {"items": self.rows(start), "nextCursor": self.after(start) and int(self.page(start + 4)[0])}

        calls = {
            "tag.all": lambda _: [{"id": n, "name": name} for n, name in enumerate(("Sea", "Land", "Sky"))],
            "video.list": listed,
            "video.get": lambda given: {"src": self.file(str(given["id"]))},
        }

        def rpc(asked):
            names, given = urlsplit(asked.target).path[5:].split(","), json.loads(query(asked)["input"]).values()
            return data(
                [{"result": {"data": {"json": calls[a](b["json"])}}} for a, b in zip(names, given, strict=True)]
            )

        return dict.fromkeys(("/rpc/tag.all,video.list", "/rpc/video.list", "/rpc/video.get"), rpc)


class Fragments(Habit):
    """Attributes say what to fetch. The server answers with markup, and only to a request with the library's header."""

    body = '<div id="modal"></div>'
    script = """
    onclick = async (event) => {
      const source = event.target.closest('[hx-get]');
      if (!source) return;
      const markup = await (await fetch(source.getAttribute('hx-get'), {headers: {'HX-Request': 'true'}})).text();
      source.matches('button') ? source.outerHTML = markup : modal.innerHTML = markup;
    };"""

    def cards(self, start):
        more = f'<button hx-get="/parts/cards?after={opaque(start + 4)}">Older</button>' if self.after(start) else ""
        return "".join(self.tile(n, f'hx-get="/parts/player/{n}"') for n in self.page(start)) + more

    def routes(self):
        def cards(asked):
            return self.cards(position(query(asked)["after"])) if asked.headers["HX-Request"] else Reply(status=400)

        players = self.each(
            "/parts/player/{}", lambda n: f'<div class="veil"><video controls src="{self.file(n)}"></div>'
        )
        return {"/": lambda _: self.shell(self.cards(0)), "/parts/cards": cards, **players}


class RowsInGroups(Habit):
    """A timeline: each reply has two days, and each day its videos."""

    script = """
    let before = '', busy;
    async function load() {
      if (busy || before === null) return;
      busy = true;
      const reply = await get('/timeline?days=2' + (before && '&before=' + before));
      before = reply.next_before;
      main.append(...reply.days.map((day) => make('section', {style: 'min-height:450px'}, make('h2', {}, day.date),
        ...day.clips.map((row) => card(row.title, row.thumb, () => play('CDN/' + row.path))))));
      busy = false;
    }
    onscroll = load;
    load();"""

    def routes(self):
        rows = [{**self.row(n), "path": f"{self.names[n]}/high.mp4"} for n in self.titles]
        days = [{"date": f"2025-03-{28 - n:02}", "clips": rows[n : n + 2]} for n in range(0, len(rows), 2)]

        def timeline(asked):
            left = [day for day in days if day["date"] < query(asked).get("before", "9")]
            return {"days": left[:2], "next_before": left[1]["date"] if left[2:] else None}

        return {"/timeline": timeline}


class AmongDecoys(Habit):
    """A banner of big pictures and a longer chart play too. The listing has an advert among its rows."""

    body = '<div id="top"></div><div id="all"></div><center><span id="more" style="cursor:pointer">查看更多</span></center>'
    script = """
    const open = (row) => async () => row.jump ? window.open(row.jump) : play((await get('/x/play?aid=' + row.id)).data.durl[0].url);
    const cards = (rows) => rows.map((row) => card(row.title, row.thumb, open(row)));
    get('/x/list?type=banner').then(({data}) => main.append(...data.list.map((row) =>
      make('img', {src: row.thumb, onclick: open(row), style: 'width:400px;height:225px;cursor:pointer'}))));
    get('/x/list?type=hot').then(({data}) => document.getElementById('top').append(make('h2', {}, '热门'), ...cards(data.list)));
    async function load(pn) {
      const {data} = await get(`/x/list?type=new&pn=${pn}`);
      all.append(make('div', {}, ...cards(data.list)));
      more.onclick = () => load(pn + 1);
    }
    load(1);"""

    def routes(self):
        def listed(asked):
            every = [self.row(n) for n in self.titles]
            rows = {"banner": every[3::4], "hot": every[::-2]}.get(query(asked).get("type"))
            if rows is None and (rows := self.rows(4 * int(query(asked).get("pn", 1)) - 4)):
                rows.insert(2, {"id": 0, "title": "Win a kite", "thumb": "/offer.jpg", "jump": "/offer"})
            return {"code": 0, "data": {"list": rows}}

        def played(asked):
            n = query(asked)["aid"]
            return {"code": 0, "data": {"durl": [{"url": self.file(n)}]}} if n in self.titles else {"code": -404}

        return {"/x/list": listed, "/x/play": played}


class BehindANotice(Habit):
    """A notice covers the page. The API is on a host that a script of settings names, and the pager is a list."""

    body = """<script src="/env.js"></script><ul id="pager" style="display:flex;gap:9px;cursor:pointer"></ul>
    <div class="veil" onclick="this.remove()"><p style="background:#fff">网站公告：新域名已启用 <i>×</i></p></div>"""
    script = """
    const ask = async (path, form) => (await (await fetch(ENV.API + path,
      {method: 'POST', body: new URLSearchParams({...form, appid: ENV.APP, t: Date.now()})})).json()).data;
    async function show(current) {
      const {records, total} = await ask('/vod/page', {current, size: 4});
      main.replaceChildren(...records.map((row) => card(row.vodName, ENV.RES + row.vodPic, async () =>
        play(ENV.RES + (await ask('/vod/detail', {vodId: row.vodId})).lines[0].addr))));
      pager.replaceChildren(...Array.from({length: Math.ceil(total / 4)}, (_, n) => make('li', {className: 'number'}, n + 1)));
    }
    pager.addEventListener('click', (event) => show(+event.target.textContent));
    show(1);"""

    def routes(self):
        def api(answer):
            def route(asked):
                form = dict(parse_qsl(asked.body.decode()))
                reply = {"code": 200, "data": answer(form)} if form.get("appid") == self.key else {"code": 500}
                return data(reply, **OPEN_TO_ALL)

            return route

        def page(form):
            ids = self.page(4 * int(form["current"]) - 4)
            rows = [{"vodId": n, "vodName": self.titles[n], "vodPic": f"/stills/{n}.jpg"} for n in ids]
            return {"records": rows, "total": len(self.titles)}

        detail = api(lambda form: {"lines": [{"name": "线路一", "addr": f"/{self.names[form['vodId']]}/high.mp4"}]})
        self.cdn.routes |= {"/gw/vod/page": api(page), "/gw/vod/detail": detail}
        settings = f'window.ENV = {{API: "{self.cdn.origin}/gw", RES: "{self.cdn.origin}", APP: "{self.key}"}};'
        return {"/env.js": Reply(settings.encode(), headers={"Content-Type": "text/javascript"})}


class PlayerInFrame(Habit):
    """A card opens a new tab. Its frame, on another host, asks for the file after a click, and checks the Referer."""

    script = """
    const id = new URLSearchParams(location.search).get('film');
    async function show(page) {
      const reply = await get('/films.json?page=' + page);
      main.replaceChildren(...reply.data.map((row) => card(row.title, row.thumb, () => window.open('/?film=' + row.id))),
        make('div', {}, make('button', {disabled: !reply.links.next, onclick: () => show(page + 1)}, 'Suivant')));
    }
    id ? get(`/films/${id}.json`).then(({data}) => main.append(make('iframe', {src: data.embed, width: 640, height: 360}))) : show(1);"""

    def routes(self):
        def films(asked):
            page = int(query(asked)["page"])
            return {"data": self.rows(4 * page - 4), "links": {"next": f"/films.json?page={page + 1}" * (page < 4)}}

        def frame(n):
            ask = (
                f"fetch('/so' + 'urce', {{method: 'POST', body: new URLSearchParams({{h: '{self.names[n][::-1]}'}})}})"
            )
            start = f"{ask}.then((r) => r.json()).then((r) => document.body.innerHTML = `<video src=${{r.f}}>`)"
            return html("Player", f'<div class="big-play" style="height:300px;cursor:pointer" onclick="{start}"></div>')

        def source(asked):
            name = dict(parse_qsl(asked.body.decode()))["h"][::-1]
            return {"f": f"/{name}/high.mp4"} if "/e/" in (asked.headers["Referer"] or "") else Reply(status=403)

        self.cdn.routes |= {"/source": source, **self.each("/e/x{}", frame)}
        embeds = self.each("/films/{}.json", lambda n: {"data": {"embed": f"{self.cdn.origin}/e/x{n}"}})
        return {"/films.json": films, **embeds}


class TableInShadow(Habit):
    """A web component draws a table with no pictures. Its rows are arrays, and open at a double click."""

    script = """
    const root = main.attachShadow({mode: 'open'});
    let draw = 0;
    async function show(start) {
      const reply = await get(`/table?draw=${++draw}&start=${start}&length=4`);
      const table = make('table', {}, ...reply.data.map(([id, name, size, code]) => {
        const line = make('tr', {}, make('td', {}, name), make('td', {}, size));
        line.addEventListener('dblclick', () => root.replaceChildren(make('video', {src: `CDN/${code}/high.mp4`})));
        return line;
      }));
      root.replaceChildren(table, make('button', {disabled: start + 4 >= reply.recordsTotal, onclick: () => show(start + 4)}, 'Next'));
    }
    show(0);"""

    def still(self, n):
        return None

    def routes(self):
        def table(asked):
            rows = [
                [n, self.titles[n], f"{int(n) % 89} MB", self.names[n]] for n in self.page(int(query(asked)["start"]))
            ]
            return {"draw": query(asked).get("draw"), "recordsTotal": len(self.titles), "data": rows}

        return {"/table": table}


class IdsThenItems(Habit):
    """One reply has all the ids, and each card then asks for its own record."""

    body = '<p><button id="more">More</button></p>'
    script = """
    get('/db/newest.json').then((ids) => (more.onclick = async () => {
      const rows = await Promise.all(ids.splice(0, 4).map((id) => get(`/db/item/${id}.json`)));
      main.append(...rows.map((row) => card(row.title, row.thumb, () => play(row.url))));
    })());"""

    def routes(self):
        items = self.each("/db/item/{}.json", lambda n: {**self.row(n), "url": self.file(n)})
        return {"/db/newest.json": data(list(map(int, self.titles))), **items}


class SwipeFeed(Habit):
    """One video fills the window and loops without sound. The wheel brings the next, and rows are fetched ahead."""

    script = """
    let rows = [], at = 0, page = 0;
    async function show() {
      if (at + 2 >= rows.length) rows.push(...(await get(`/feed?page=${++page}&size=4`)).items);
      const row = rows[at];
      main.replaceChildren(make('video', {src: row.media, poster: row.thumb, loop: true, muted: true, autoplay: true,
        style: 'position:fixed;inset:0;width:100%;height:100%'}), make('p', {style: 'position:fixed;bottom:0'}, row.title));
    }
    onwheel = onkeydown = () => show(at = Math.min(at + 1, rows.length - 1));
    show();"""

    def routes(self):
        def feed(asked):
            start = 4 * int(query(asked)["page"]) - 4
            rows = [{**self.row(n), "media": self.file(n)} for n in self.page(start)]
            return {"items": rows, "has_more": bool(self.after(start))}

        return {"/feed": feed}


class SearchService(Habit):
    """JSON sent as a form, with the page's number inside a query string inside it, and a key in the address."""

    script = """
    const client = {id: 'KITES', searchKey: 'KEY'};
    async function show(page) {
      const body = JSON.stringify({requests: [{indexName: 'videos', params: `hitsPerPage=4&page=${page}&query=`}]});
      const {results: [found]} = await (await fetch(`/1/indexes/*/queries?x-agent=Search%20(4.14.2)&x-api-key=${client.searchKey}`,
        {method: 'POST', body, headers: {'Content-Type': 'application/x-www-form-urlencoded'}})).json();
      main.replaceChildren(...found.hits.map((hit) => make('a', {href: '/watch/' + hit.objectID}, card(hit.title, hit.thumb))),
        make('div', {}, make('a', {href: '#', className: 'Pagination-link', ariaLabel: 'Next', hidden: page + 1 >= found.nbPages,
          onclick: (event) => (event.preventDefault(), show(page + 1))}, '›')));
    }
    if (location.pathname == '/') show(0);"""

    def routes(self):
        def queries(asked):
            if query(asked).get("x-api-key") != self.key:
                return data({}, 403)
            page = int(dict(parse_qsl(sent(asked)["requests"][0]["params"]))["page"])
            hits = [{"objectID": n, "title": self.titles[n], "thumb": self.still(n)} for n in self.page(4 * page)]
            return {"results": [{"hits": hits, "page": page, "nbPages": 4, "nbHits": len(self.titles)}]}

        return {"/1/indexes/*/queries": queries, **self.watch_pages(lambda n: f'<video controls src="{self.file(n)}">')}


class RangeInHeader(Habit):
    """The rows' range goes in a header, with a key from the script. Each file's address is signed on request."""

    body = '<p><button id="more">Load more</button></p>'
    script = """
    const connect = (url, key) => ({apikey: key}), headers = connect('/rest', 'KEY');
    async function load(from) {
      const rows = await get('/rest/videos?select=*&order=created.desc', {...headers, Range: `${from}-${from + 3}`});
      main.append(...rows.map((row) => card(row.title, row.thumb, async () =>
        play('CDN' + (await post('/storage/sign/' + row.object, {expiresIn: 3600}, headers)).signedURL))));
      more.onclick = () => load(from + 4);
    }
    load(0);"""

    def file(self, n):
        return f"{super().file(n)}?token={self.names[n][::-1]}"

    def routes(self):
        def videos(asked):
            ids = self.page(int((asked.headers["Range"] or "0").partition("-")[0]))
            rows = [{**self.row(n), "object": f"uploads/{n}.mp4"} for n in ids]
            return data(rows) if asked.headers["apikey"] == self.key else data({}, 401)

        signed = self.each(
            "/storage/sign/uploads/{}.mp4", lambda n: {"signedURL": self.file(n)[len(self.cdn.origin) :]}
        )
        return {"/rest/videos": videos, **signed}


class MarkupThenData(Habit):
    """The server writes the first cards. The button gets the later ones as data, by the last one's date and id."""

    script = """
    const more = document.getElementById('more');
    if (more) more.onclick = async () => {
      const {posts} = await get(`/wp/posts?before=${more.dataset.date}&before_id=${more.dataset.id}`);
      more.before(...posts.map((it) => make('div', {className: 'c'},
        make('a', {href: it.link}, make('img', {src: it.thumb}), make('h3', {}, it.title)))));
      posts.length ? Object.assign(more.dataset, {date: posts.at(-1).date, id: posts.at(-1).id}) : more.remove();
    };"""

    def routes(self):
        dates = {n: f"2025-03-{28 - place // 3}" for place, n in enumerate(self.titles)}

        def posts(asked):
            ids, last = list(self.titles), query(asked).get("before_id")
            if last and dates[last] != query(asked).get("before"):
                return data({}, 400)
            later = self.page(ids.index(last) + 1 if last else 0)
            return {"posts": [{**self.row(n), "date": dates[n], "link": f"/watch/{n}"} for n in later]}

        last = self.page(0)[-1]
        button = f'<button id="more" data-date="{dates[last]}" data-id="{last}">Load more</button>'
        first = self.shell("".join(self.tile(n, href=f"/watch/{n}") for n in self.page(0)) + button)
        return {"/": first, "/wp/posts": posts, **self.watch_pages(lambda n: f'<video controls src="{self.file(n)}">')}


class HoverPreview(Habit):
    """Cards loop a small clip. The video's view has related videos, and lists qualities under their names."""

    body = '<p><button id="more">More</button></p>'
    script = """let p = 0; const tile = (v) => make('div', {className: 'c', onclick: () => open(v.slug)}, make('video', {src: v.loop, poster: v.thumb, muted: true, loop: true, autoplay: true, width: 240, height: 135}), make('p', {}, v.title));
    async function open(slug) { const d = await get('/api/watch/' + slug); play(d.video.files['360p']); main.append(...d.others.map(tile)); }
    (more.onclick = async () => main.append(...(await get('/api/browse/' + p++)).map(tile)))();"""

    def routes(self):
        def row(n):
            return {
                "slug": f"kite-{n}",
                "title": self.titles[n],
                "thumb": self.still(n),
                "loop": f"{self.cdn.origin}/s/{n}.mp4",
            }

        self.cdn.routes |= {f"/s/{n}.mp4": MP4 for n in self.titles}
        return {
            **{f"/api/browse/{p}": data([row(n) for n in self.page(4 * p)]) for p in range(6)},
            **self.each(
                "/api/watch/kite-{}",
                lambda n: {
                    "video": {"files": {"360p": self.file(n).replace("high", "low"), "1080p": self.file(n)}},
                    "others": [row(m) for m in self.titles if m != n][:5],
                },
            ),
        }


class SlowWithXml(Habit):
    """A splash screen, XML replies, a select for the page, and polling."""

    body = '<p><select id="pg"><option>1<option>2<option>3<option>4</select></p>'
    script = """const xml = async (u) => new DOMParser().parseFromString(await (await fetch(u)).text(), 'text/xml'); setInterval(() => fetch('/alive'), 1000);
    async function show() { const d = await xml(`/library/all?X-Start=${pg.value * 4 - 4}&X-Size=4`);
      main.replaceChildren(...[...d.querySelectorAll('Video')].map((v) => card(v.getAttribute('title'), v.getAttribute('thumb'), async () =>
        play((await xml('/library/meta/' + v.getAttribute('ratingKey'))).querySelector('Part').getAttribute('key'))))); }
    pg.onchange = show; main.append('Loading'); setTimeout(show, 1500);"""

    def routes(self):
        def xml(text):
            return Reply(text.encode(), headers={"Content-Type": "application/xml"})

        return {
            "/alive": {},
            "/library/all": lambda asked: xml(
                '<Box totalSize="14">'
                + "".join(
                    f'<Video ratingKey="{n}" title="{escape(self.titles[n])}" thumb="{self.still(n)}"/>'
                    for n in self.page(int(query(asked)["X-Start"]))
                )
                + "</Box>"
            ),
            **self.each(
                "/library/meta/{}",
                lambda n: xml(f'<Box><Video><Media><Part key="{self.file(n)}"/></Media></Video></Box>'),
            ),
        }


class Continuation(Habit):
    """The first rows are in a variable, later ones in another envelope, with the token as the list's last row."""

    script = """let token, busy; const add = (items) => { token = items.at(-1).more?.token; main.append(...items.filter((i) => i.tile).map(({tile: t}) =>
      make('div', {style: 'height:300px'}, card(t.title.runs[0].text, t.thumbs[0].url, async () => play((await post('/i/player?key=' + cfg.key, {videoId: t.videoId})).formats[0].url))))); };
    onscroll = async () => { if (busy || !token) return; busy = 1; add((await post('/i/browse?key=' + cfg.key, {context: {client: 'WEB'}, continuation: token})).actions[0].append.items); busy = 0; };
    add(initial.contents.grid.items);"""

    def items(self, start):
        return [
            {
                "tile": {
                    "videoId": "v" + n + "x",
                    "title": {"runs": [{"text": self.titles[n]}]},
                    "thumbs": [{"url": self.still(n)}],
                }
            }
            for n in self.page(start)
        ] + ([{"more": {"token": opaque(start + 4)}}] if self.after(start) else [])

    def routes(self):
        self.body = f'<script>var cfg = {{"key": "{self.key}"}}; var initial = {json.dumps({"contents": {"grid": {"items": self.items(0)}}})};</script>'
        return {
            "/i/browse": lambda asked: (
                {"actions": [{"append": {"items": self.items(position(sent(asked)["continuation"]))}}]}
                if "continuation" in sent(asked)
                else data({}, 400)
            ),
            "/i/player": lambda asked: {"formats": [{"url": self.file(sent(asked)["videoId"][1:-1])}]},
        }
