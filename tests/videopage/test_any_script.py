"""Whatever a script holds, the addresses that are made of it are those that their rules give again."""

from hypothesis import given, settings
from hypothesis import strategies as st

from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import run
from xxcrawl.propose.datahops import asked_by
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.video import read_video

TEXTS = ["'/video/'", "'?id='", "'&page='", "'&t='", "'{value}'", "'{'", "'\"]'", "'?p[page]='", "'//'", "'é'", "''"]
VALUES = [
    "id",
    "page",
    "a.b",
    "_",
    "$",
    "é",
    "$('#k-1').val()",
    "e.dataset.vid",
    "$(e).data('-')",
    "q.get('v')",
    "f(x)",
]
CALLS = ["fetch(@)", "$.get(@, {id: #, page: #})", "axios.post(@, {params: #})", "$.ajax({url: @, data: {k: #}})"]
MARKUP = (
    '<video data-vid="7 &amp; {8}"></video><input id="k-1" value="a/b"><script>var a = {b: "/api"}, id = 5</script>'
)

sums = st.lists(st.sampled_from(TEXTS + VALUES), min_size=1, max_size=5).map(" + ".join)
calls = st.builds(
    lambda call, url, value: call.replace("@", url).replace("#", value), st.sampled_from(CALLS), sums, sums
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(calls, min_size=1, max_size=3), st.sampled_from(["/watch/77", "/w?v=a%20b", "/"]))
def test_a_rule_gives_the_address_that_was_proposed(requests, target):
    code = ".then(r => box.src = r);".join([*requests, ""])
    page = Page.of_markup(f"https://example.test{target}", f"{MARKUP}<script>{code}</script>")
    for hop in (*asked_by(code, page), *read_video(page).hops):
        assert hop.url in [page.join(link) for link in run(hop.link, page, page) if isinstance(link, str)]
    for pager in Listing(page).pagers([]):
        assert pager.paging.has_way
