from urllib.request import ProxyHandler, build_opener

import pytest

from tests.invented import site_for


def fetch(url):
    with build_opener(ProxyHandler({})).open(url) as reply:
        return reply.read()


@pytest.mark.parametrize("seed", range(1, 31))
def test_the_judge_accepts_the_true_items_and_refuses_wrong_ones(seed):
    with site_for(seed) as site:

        def item(video):
            urls = {"media_url": site.in_full(video.best), "thumbnail_url": site.in_full(video.cover)}
            return {"title": video.title, **urls}

        video, *others = (video for video in site.videos if video.copies)
        rest = {other.key: item(other) for other in others}
        true = {**rest, video.key: item(video)}
        assert fetch(site.url)
        assert len({fetch(it["media_url"]) for it in true.values()}) == len(true)
        assert site.faults(true) == []

        changes = [{"title": f"{video.title} | {site.name}"}, {"thumbnail_url": site.in_full(site.logo)}]
        changes += [{"media_url": site.in_full(url)} for url in video.copies.values() if url != video.best]
        changes += [{"media_url": site.url}, {"media_url": site.in_full(others[0].best)}]
        wrong = [rest, *({**rest, video.key: item(video) | change} for change in changes)]
        wrong += [{**true, "extra": item(extra)} for extra in [video, *site.unlisted[:1]]]
        assert all(site.faults(items) for items in wrong)

        if site.acting:
            fetch(site.web.origin + min(site.acting))
            assert site.faults(true) == [f"asked for {min(site.acting)}, which acts"]
