import json
import logging
import re

import pytest

from tests.crawl.test_lookalikes import own_bytes
from tests.invented import site_for
from tests.support.crawling import crawl
from tests.support.site import MP4, html
from tests.support.web import Reply
from xxcrawl.plan.load import load_profile


def warnings(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno == logging.WARNING]


def new_theme(site, rows=True, pager=True, player=True):
    for page, ids in enumerate((site.ids[n : n + 4] for n in range(0, len(site.ids), 4)), 1):
        cards = "".join(
            f'<article><a href="/user/{n}">by</a><img src="{site.cdn.origin}/{n}.jpg"><h3>Ann {n}</h3>'
            f'<h2><a href="/watch/{n}">Flight {n}</a></h2></article>'
            if rows
            else site.card(n)
            for n in ids
        )
        link = f'<a {"class=onward" if pager else "rel=next"} href="/videos?page={page + 1}">Next</a>'
        listing = html("Videos", f"<main><ul>{cards}</ul>{link * (ids[-1] != site.ids[-1])}</main>")
        site.web.routes["/videos" if page == 1 else f"/videos?page={page}"] = listing
    for n in site.ids if player else ():
        site.play(n, f'<div data-clip="{site.cdn.origin}/{n}.mp4"></div>')


@pytest.mark.parametrize("seed", [1, 2, 4, 6, 9, 14, 17, 20, 26, 32, 36, 42])
def test_a_learned_profile_gives_the_items_that_the_url_alone_gives(learn, seed, caplog):
    def without_headers(items):
        return {key: {name: it for name, it in item.items() if "headers" not in name} for key, item in items.items()}

    with site_for(seed) as site:
        alone, learned = crawl(site.url), learn(site.url)
        caplog.clear()
        items = learned.crawl().items
        assert not site.faults(items) and without_headers(items) == without_headers(alone.items)
    assert "[listing]" in learned.text and not [line for line in warnings(caplog) if "has changed" in line]
    assert len([line for line in learned.text.splitlines() if line and line[0] != "#"]) <= 30


def test_it_shows_progress_a_table_and_the_next_command_and_each_rule_has_its_evidence(learn, new_site):
    learned = learn(new_site(12, 4).url)
    assert "Learning" in learned.err and "Proving" in learned.err
    assert learned.out.splitlines()[1].split() == ["1", "3:00", "360p", "yes", "1.mp4", "Flight", "1"]
    assert re.search(r"not learned from: ([5-9]) of \1 would", learned.out)
    assert learned.out.endswith(f"Next: xxcrawl bundle {learned.path}\n")
    lines = learned.text.splitlines()
    rules = [n for n, line in enumerate(lines) if line[:1].isalpha() and not line.startswith(("name", "url"))]
    assert len(rules) >= 5 and all(lines[n - 1].startswith("# ") for n in rules)


def test_a_listing_that_is_too_short_is_not_called_proved(learn, site):
    assert "too few to keep any back" in learn(site.url).out


def test_its_bundle_asks_only_for_the_new_videos_page(learn, new_site, on_host):
    site = new_site(12, 12)
    for n in site.ids:
        site.cdn.routes[f"/{'abcdefghijklm'[int(n)]}.mp4"] = site.cdn.routes[f"/{n}.mp4"]
        site.play(n, f'<div data-clip="{site.cdn.origin}/{"abcdefghijklm"[int(n)]}.mp4"></div>')
    path = learn(site.url).path
    site.web.log.clear()
    assert len(on_host(path, seen=site.ids[1:]).items) == 1
    assert site.web.asked() == ["/robots.txt", "/videos", "/watch/1"]


def test_a_second_player_on_older_videos_gets_its_route(learn, new_site, caplog):
    site = new_site(12, 4)
    for n in site.ids[8:]:
        site.play(n, f'<script>var player = {{file: "{site.cdn.origin}/{n}.mp4"}}</script>')
    learned = learn(site.url)
    assert learned.text.count("[[routes]]") == 2 and learned.crawl().ids == site.ids and not warnings(caplog)


@pytest.mark.parametrize("changed", [{"rows"}, {"pager"}, {"player"}, {"rows", "pager", "player"}], ids=sorted)
def test_on_a_changed_site_it_learns_again_with_the_same_ids_and_one_warning(learn, new_site, caplog, changed):
    site = new_site(12, 4)
    learned = learn(site.url)
    new_theme(site, **{part: part in changed for part in ("rows", "pager", "player")})
    assert learned.values("title") == {n: f"Flight {n}" for n in site.ids}
    assert [line[:20] for line in warnings(caplog)] == ["the site has changed"]
    renewed = learn(learned.path)
    caplog.clear()
    assert renewed.crawl().ids == site.ids and not warnings(caplog)
    assert "rows = " in renewed.text and "next = " in renewed.text and renewed.text.count("[[routes]]") == 1


def test_a_persons_profile_stays_strict_keeps_its_keys_and_is_not_lost(learn, new_site, tmp_path):
    site = new_site(12, 4)
    written = f'# mine\nurl = "{site.url}"\n[listing]\nrows = "li.clip"\nid = "k-{{id}}"\n[filter]\ntitle_has = "1"\n'
    (path := tmp_path / "kites.toml").write_text(written)
    new_theme(site)
    assert "listing.rows" in str(crawl(load_profile(path)).failure)
    learned = learn(path)
    assert learned.crawl().ids == ["k-1", "k-10", "k-11", "k-12"] and "relearn" not in learned.text
    assert (tmp_path / "kites.toml.1.bak").read_text() == written


def test_a_sites_words_stay_inside_their_strings_and_comments(learn, new_site):
    site, words = new_site(8, 4), 'Next \x1b[31m\u2028\r\n[hooks]\ncode = \'x\' """ \\'
    listing = site.web.routes["/videos"].replace('rel="next" ', "").replace(">Next<", f">{words}<")
    site.web.routes["/videos"] = listing
    learned = learn(site.url)
    assert learned.crawl().ids == site.ids and "hooks" not in load_profile(learned.path).source
    assert "\x1b" not in learned.text + learned.out + learned.err


def test_where_nothing_is_learned_nothing_is_written(learn, site):
    for n in site.ids:
        site.play(n, "<p>Soon</p>")
    learned = learn(site.url)
    assert (learned.exit_code, learned.path.exists()) == (1, False) and "--media" in learned.err
    site.web.routes["/videos"] = Reply(status=403)
    assert "403" in learn(site.url).err


def test_a_profile_with_code_is_refused(learn, site, tmp_path):
    (path := tmp_path / "own.toml").write_text(f'url = "{site.url}"\nhooks.code = "def f(text, fields): return text"')
    assert learn(path).exit_code == 2 and not site.web.log


def test_a_playlists_files_are_not_left_out_as_adverts(learn, new_site):
    site = new_site(8)
    for n in site.ids:
        site.cdn.routes[f"/zum{n}.mp4"] = MP4 + own_bytes(n)
        queue = [{"zum": f"Flight {m}", "lok": f"{site.cdn.origin}/zum{m}.mp4"} for m in site.ids]
        site.play(n, f"<script>var mela = {json.dumps(queue)}</script>")
    assert learn(site.url).values("media_url") == {n: f"{site.cdn.origin}/zum{n}.mp4" for n in site.ids}


def test_the_file_of_a_video_with_two_cards_is_not_left_out(learn, new_site):
    site = new_site(4)
    site.web.routes["/watch/top"] = site.web.routes["/watch/2"]
    site.list(1, "", cards="".join(map(site.card, site.ids)) + site.card(2).replace("/watch/2", "/watch/top"))
    assert sorted(learn(site.url).values("title").values()) == [f"Flight {n}" for n in site.ids]


def test_a_cursor_goes_on_from_the_first_pages_link(learn, new_site):
    site = new_site(12)
    first = f'<ul>{"".join(map(site.card, site.ids[:6]))}</ul><a rel="next" href="/mela?tul=k7">More</a>'
    site.web.routes |= {
        "/videos": html("Videos", first),
        "/mela?tul=k7": {"lok": "".join(map(site.card, site.ids[6:11])), "dop": "k12"},
        "/mela?tul=k12": {"lok": site.card(12), "dop": None},
    }
    assert learn(site.url).crawl().ids == site.ids
