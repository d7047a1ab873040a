"""`xxcrawl mcp`, through the SDK's own client."""

import asyncio
import sys

from mcp import Client, StdioServerParameters

from tests.store.web import STORY, article
from xxcrawl.desk.demo.server import demo_site


def talk(folder, conversation, *options):
    async def run():
        arguments = ["-m", "xxcrawl", "mcp", "--store", str(folder), *options]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            await conversation(client)

    asyncio.run(run())


def test_a_client_fetches_searches_quotes_and_lists_videos(site, folder):
    async def conversation(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        assert {tool.name for tool in (await client.list_tools()).tools} == {"fetch", "search", "quote", "videos"}
        assert await call("search", query="风筝") == {"hits": []}
        url = site.serve("/story", article(STORY + " Calm." * 4000))
        first = await call("fetch", url=url)
        rest = await call("fetch", url=url, offset=first["next_offset"])
        assert first["text"].startswith(STORY)
        assert (rest["outcome"], rest["next_offset"], rest["text"][-8:]) == ("fresh", None, "came in.")
        assert (await call("search", query="风筝"))["hits"][0]["captures"] == [first["capture"]]
        assert (await call("quote", text="harbour's kites"))["hits"][0]["captures"] == [first["capture"]]
        assert not (await call("quote", text="harbour's gulls"))["found"]
        with demo_site() as listing:
            videos = (await call("videos", url=listing, limit=2))["videos"]
        assert [("media_url" in video, "headers" in video) for video in videos] == [(True, False)] * 2
        assert "video" in {hit["kind"] for hit in (await call("search", query=videos[0]["title"]))["hits"]}

    talk(folder, conversation, "--allow-private")


def test_private_addresses_and_files_are_refused_by_default(site, folder):
    async def conversation(client):
        for tool in "fetch", "videos":
            for url, told in (site.url, "private address"), ((folder / "store.json").as_uri(), "not a web address"):
                result = await client.call_tool(tool, {"url": url})
                assert result.is_error
                assert told in result.content[0].text

    talk(folder, conversation)
    assert site.connections == 0
