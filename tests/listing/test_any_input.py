"""Whatever a site sends, reading it gives a listing and raises nothing."""

from __future__ import annotations

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.listing.pages import page_of
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.offline import videos_on
from xxcrawl.protocol.ids import host_id

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)

LINKS = [
    "/watch/1",
    "/w/2?page=3",
    "?page=²",
    "http://[",
    "//",
    "a.mp4",
    "../",
    "#!/",
    "/v/%ff",
    "\ud800/",
    "9" * 5000,
    "",
]
NAMES = (
    "id title url link list data items info rows vod_id vod_name vod_play_url vod_link uuid duration previewPath guid "
    "rendered next page total offset version attachments mtime name type video authors tags has_more cursor"
)
MARKUP = [
    *(
        "<div>",
        "</div>",
        "<li>",
        "<article>",
        "<h2>",
        "<nav>",
        "<!-- x -->",
        "<?pi?>",
        "</a>",
        "Next",
        "2",
        "4:00",
        "&",
    ),
    *(
        "<rss>",
        "<item>",
        "<feed>",
        "<entry>",
        "<urlset>",
        "<url>",
        "<video>",
        "<title>Index of /",
        "</title>",
        "<![CDATA[",
    ),
    '<div class="wp-x post-1 type-post">',
    *(
        template.format(link)
        for link in LINKS
        if link.isascii()
        for template in (
            '<a href="{}">',
            '<img srcset="{}">',
            '<video controls src="{}">',
            "<link>{}</link>",
            "<loc>{}</loc>",
        )
    ),
]
values = st.recursive(
    st.sampled_from([None, True, -1, 7, 1.5, 10**30, "jsonfeed.org", "a$/b#c$$$", *LINKS]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=8),
    max_leaves=20,
)
documents = st.lists(st.sampled_from(MARKUP), max_size=25).map("".join) | values.filter(
    lambda v: not isinstance(v, str)
)


@seeded
@given(documents, st.sampled_from(["/", "/watch/1", "/videos?page=2"]), st.booleans())
def test_any_document_is_read(document: object, path: str, continued: bool) -> None:
    page = page_of(document, path)
    for candidate in (*Listing(page, continued).candidates, *videos_on(page)):
        assert host_id(candidate.source_id) == candidate.source_id
        assert candidate.detail_url or candidate.video.media or candidate.players
    assert (Listing(page, continued).next_url or "http").startswith("http")
