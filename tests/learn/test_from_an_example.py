import hashlib
import os
import subprocess
import sys

import pytest

from tests.support.site import JPEG, MP4

NAMES = dict(
    zip("12345678", ("Owl", "风筝(上)", 'The "slow" kite', "Fox", "Elk - 2", "Bee", "Ant", "Yak"), strict=True)
)


@pytest.fixture
def site(new_site):
    return new_site(8, 5)


def with_cards(site, card):
    site.list(1, [], has_next=True, cards="".join(map(card, site.ids[:5])))
    site.list(2, [], cards="".join(map(card, site.ids[5:])))


def with_pages(site, more):
    for n in site.ids:
        site.play(n, f'<video controls src="{site.cdn.origin}/{n}.mp4"></video>{more(n)}')


@pytest.mark.parametrize(
    ("markup", "example"),
    [
        (lambda n: f"<dl>{'<dt>By</dt><dd>Ann</dd>' * (int(n) % 2)}<dt>Also</dt><dd>{NAMES[n]}</dd></dl>", " Fox "),
        (lambda n: f"<p>Watch {NAMES[n]} - Kite Club, {n}0 views</p>", "“The ‘slow’  kite”"),
        (lambda n: f"<script>var facts = {{other: '{NAMES[n]}'}}</script>", "风筝\u3000（上）"),
    ],
    ids=["beside a label", "inside a sentence", "in a script"],
)
def test_a_title_on_the_page(learn, site, markup, example):
    with_pages(site, markup)
    assert learn(site.url, "--title", example).values("title") == NAMES


def test_a_title_that_cards_cut_short_is_taken_from_the_page(learn, site):
    cut = {n: name if len(name) < 5 else f"{name[:4]}…" for n, name in NAMES.items()}
    with_cards(site, lambda n: site.card(n).replace("</h3>", f"</h3><p>{cut[n]}</p>"))
    with_pages(site, lambda n: f"<p>{NAMES[n]}</p>")
    assert learn(site.url, "--title", "Owl").values("title") == NAMES


def test_a_title_that_joins_two_of_the_cards_values(learn, site):
    with_cards(site, lambda n: site.card(n).replace("</h3>", f"</h3><code>KT-{n}0</code>"))
    assert learn(site.url, "--title", "KT-20 Flight 2").values("title") == {n: f"KT-{n}0 Flight {n}" for n in site.ids}


@pytest.mark.parametrize(
    ("example", "why"), [("No such words", "none of the first page's 5 videos"), ("Soon", "fails on the other videos")]
)
def test_a_title_that_is_nowhere_or_everywhere_is_refused(learn, site, example, why):
    with_pages(site, lambda n: "<p>Soon</p>")
    learned = learn(site.url, "--title", example)
    assert learned.exit_code == 1 and why in learned.err and not learned.path.exists()


@pytest.mark.parametrize(
    "path",
    [lambda n: f"/hd/{n}/full.mp4", lambda n: f"/hd/kt-{n}0.mp4", lambda n: f"/hd/KT-{n}0/a{n}b{n}/v_{n}.mp4"],
    ids=["the link's key", "a code in lower case", "the card's and the page's values"],
)
def test_a_file_that_no_page_names(learn, site, path):
    with_cards(site, lambda n: site.card(n).replace("<li ", f'<li data-code="KT-{n}0" '))
    for n in site.ids:
        site.play(n, f'<div data-shelf="a{n}b{n}"></div>')
        site.cdn.routes[path(n)] = MP4
    learned = learn(site.url, "--media", f"{site.cdn.origin}{path('2')}?token=s3cret")
    assert learned.values("media_url") == {n: site.cdn.origin + path(n) for n in site.ids}
    assert "s3cret" not in learned.text + learned.out + learned.err


def test_the_file_of_the_example_wins_and_the_other_never_stands_in(learn, site):
    site.cdn.routes |= {f"/whole/{n}{n}.mp4": MP4 for n in site.ids}
    with_pages(site, lambda n: f'<i data-x="{site.cdn.origin}/whole/{n}{n}.mp4"></i>')
    learned = learn(site.url, "--media", f"{site.cdn.origin}/whole/33.mp4")
    del site.cdn.routes["/whole/88.mp4"]
    assert learned.values("media_url") == {n: f"{site.cdn.origin}/whole/{n}{n}.mp4" for n in site.ids[:-1]}


def test_a_file_behind_a_frame(learn, site):
    for n in site.ids:
        site.cdn.routes[f"/x{n}y.mp4"] = MP4
        site.play(n, f'<iframe src="/embed/{n}" allowfullscreen></iframe>')
        files = f'<video src="{site.cdn.origin}/{n}.mp4"></video><i data-x="{site.cdn.origin}/x{n}y.mp4"></i>'
        site.web.routes[f"/embed/{n}"] = f"<html><body>{files}</body></html>"
    learned = learn(site.url, "--media", f"{site.cdn.origin}/x4y.mp4")
    assert learned.values("media_url") == {n: f"{site.cdn.origin}/x{n}y.mp4" for n in site.ids}


def test_a_template_that_the_siblings_do_not_bear_out_is_refused(learn, site):
    site.cdn.routes["/hd/2.mp4"] = MP4
    assert learn(site.url, "--media", f"{site.cdn.origin}/hd/2.mp4").exit_code == 1


def test_a_larger_cover(learn, site):
    site.cdn.routes |= {f"/large/{n}.jpg": JPEG for n in site.ids}
    learned = learn(site.url, "--cover", f"{site.cdn.origin}/large/5.jpg")
    assert learned.values("thumbnail_url") == {n: f"{site.cdn.origin}/large/{n}.jpg" for n in site.ids}


def test_examples_for_the_rows_of_an_api(learn, site):
    site.cdn.routes |= {f"/large/{n}.jpg": JPEG for n in site.ids}
    rows = [{"id": n, "title": f"Flight {n}", "x": NAMES[n], "file": f"{site.cdn.origin}/{n}.mp4"} for n in site.ids]
    site.web.routes["/videos"] = {"videos": rows}
    learned = learn(site.url, "--title", "Fox", "--cover", f"{site.cdn.origin}/large/5.jpg")
    assert learned.values("title") == NAMES and all(learned.values("thumbnail_url").values())


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        (lambda site, n: f"kites:watch/{n}", lambda site, n: f"kites_watch_{n}"),
        (lambda site, n: f"k{n}07-hd", None),
        (lambda site, n: "m_" + hashlib.md5(f"{site.web.origin}/watch/{n}".encode()).hexdigest()[:12], None),
    ],
    ids=["rewritten", "from a class", "hashed"],
)
def test_the_ids_of_an_old_script(learn, site, tmp_path, written, stored):
    with_cards(site, lambda n: site.card(n).replace('"clip"', f'"clip post-{n}07"'))
    lines = ["\ufeff", *(f" {written(site, n)}" for n in [*site.ids[5:], "90", "91"]), ""]
    (tmp_path / "old.txt").write_text("\r\n".join(lines), "utf-8")
    learned = learn(site.url, "--old-ids", tmp_path / "old.txt")
    assert set(learned.crawl().items) == {(stored or written)(site, n) for n in site.ids}
    assert "3 of 5 recognised" in learned.out


def test_old_ids_outlast_a_new_theme_and_a_count_of_views_is_not_taken_for_them(learn, site, tmp_path):
    with_cards(site, lambda n: site.card(n).replace("<li ", f'<li data-views="{int(n) + 20}" '))
    (tmp_path / "old.txt").write_text("\n".join(f"k_{n}" for n in range(4, 100)))
    learned = learn(site.url, "--old-ids", tmp_path / "old.txt")
    with_cards(site, lambda n: site.card(n).replace("li", "div").replace("cdivp", "tile"))
    assert learned.crawl().ids == [f"k_{n}" for n in site.ids]


@pytest.mark.parametrize(
    ("path", "old"), [("/feed", "post-7{}"), ("/feed", "kc_{}"), ("/sitemap.xml", "kc_{}"), ("/files/", "f_{}.mp4")]
)
def test_old_ids_in_a_standard_format(learn, site, tmp_path, path, old):
    def each(template):
        return "".join(template.format(n=n, link=f"{site.web.origin}/watch/{n}") for n in site.ids)

    items = each("<item><title>Flight {n}</title><link>{link}</link><guid>post-7{n}</guid></item>")
    site.web.routes |= {
        "/feed": f"<rss><channel>{items}</channel></rss>".encode(),
        "/sitemap.xml": f"<urlset>{each('<url><loc>{link}</loc></url>')}</urlset>".encode(),
        "/files/": "<title>Index of /files/</title>" + each('<a href="{n}.mp4">{n}.mp4</a>'),
        **{f"/files/{n}.mp4": MP4 for n in site.ids},
    }
    (tmp_path / "old.txt").write_text("\n".join(map(old.format, site.ids[2:])))
    learned = learn(site.web.origin + path, "--old-ids", tmp_path / "old.txt")
    assert set(learned.crawl().ids) == set(map(old.format, site.ids))


@pytest.mark.parametrize(
    ("content", "exit_code"), [(b"other_77\nother_78", 1), (b"\n\n", 2), ("1\n2".encode("utf-16"), 2)]
)
def test_old_ids_that_are_no_use_are_refused(learn, site, tmp_path, content, exit_code):
    (tmp_path / "old.txt").write_bytes(content)
    learned = learn(site.url, "--old-ids", tmp_path / "old.txt")
    assert (learned.exit_code, learned.path.exists()) == (exit_code, False) and "ids" in learned.err


@pytest.mark.parametrize(
    ("answers", "is_changed"), [("y\n", False), ("n\n99\n1\n\n", True), ("n\nNo such words\nn\nFox\ny\n", True)]
)
def test_on_a_terminal_it_asks_about_the_titles(site, tmp_path, answers, is_changed):
    pty = pytest.importorskip("pty")
    with_pages(site, lambda n: f"<p class=also>{NAMES[n]}</p>")
    ours, theirs = pty.openpty()
    os.write(ours, answers.encode())
    command = [sys.executable, "-m", "xxcrawl", "learn", site.url, "-o", "kites.toml", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        shown = b""
        while b"Next: " not in shown and b"Traceback" not in shown:
            shown += os.read(ours, 4096)
        assert process.wait(timeout=30) == 0
    os.close(ours)
    os.close(theirs)
    assert b"Are these titles right?" in shown and (b"1. Owl" in shown) == is_changed, shown.decode()
    assert ("p.also" in (tmp_path / "kites.toml").read_text("utf-8")) == is_changed
