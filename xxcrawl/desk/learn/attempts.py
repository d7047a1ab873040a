"""Takes drafts from their sources, one after another, until one holds."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable

from xxcrawl.desk.learn.draft import Draft
from xxcrawl.desk.learn.proof import Proof, prove
from xxcrawl.desk.learn.survey import Progress
from xxcrawl.errors import WALLS, CrawlError, Reason
from xxcrawl.language import tr

# No other source may try where the site has said no, and none would get further where it can't be reached.
FINAL = (*WALLS, Reason.ROBOTS, Reason.PRIVATE, Reason.PROXY, Reason.CERTIFICATE, Reason.RATE_LIMITED)

Source = AsyncIterator[Draft]  # the best draft first; it raises a CrawlError where it has none
Correction = Callable[[Draft], Awaitable[Draft]]


async def first_proved(
    sources: Iterable[Source], proxy: str, progress: Progress, corrections: Iterable[Correction] = ()
) -> Proof:
    """A source starts only once those before it have failed. Raises the last source's fault if all do."""
    fault = CrawlError(Reason.NO_VIDEO, tr("no rules were found for the site"))
    is_up_to_the_user = False
    for source in sources:
        try:
            async for draft in source:
                is_up_to_the_user = bool(draft.expected)  # the site is understood, and only an example can fail
                for correct in corrections:
                    draft = await correct(draft)
                is_up_to_the_user = False
                progress(tr("Proving the rules on other videos."))
                proof = await prove(draft, proxy)
                if proof.fault is None:
                    return proof
                if (fault := proof.fault).reason in FINAL:
                    break
                progress(tr("These rules do not hold: {fault}", fault=fault))
        except CrawlError as error:
            fault = error
        if is_up_to_the_user or fault.reason in FINAL:
            break
    raise fault
