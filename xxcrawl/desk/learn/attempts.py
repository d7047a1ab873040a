"""Takes drafts from their sources, one after another, until one holds."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence

from xxcrawl.desk.learn.draft import Draft
from xxcrawl.desk.learn.proof import Proof, prove
from xxcrawl.desk.learn.survey import Progress
from xxcrawl.errors import WALLS, CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.refusals import Forbidden

# No other source may try where the site has said no, and none would get further where it can't be reached.
FINAL = (*WALLS, Reason.ROBOTS, Reason.PRIVATE, Reason.PROXY, Reason.CERTIFICATE, Reason.RATE_LIMITED)

# It is told the best proof so far, gives its best draft first, and raises a CrawlError where it has none.
Source = Callable[[Proof | None], AsyncIterator[Draft]]
Correction = Callable[[Draft], Awaitable[Draft]]


class NothingMore(CrawlError):
    """A source has looked, and the site shows no more videos than the best proof lists."""


async def best_proved(
    sources: Iterable[Source], proxy: str, progress: Progress, corrections: Sequence[Correction] = ()
) -> Proof:
    """The first that holds for the whole listing, or else the one that lists the most. Raises if none holds."""
    attempts = _Attempts(proxy, progress, corrections)
    for source in sources:
        if await attempts.is_settled_by(source):
            break
    if (best := attempts.best) is None:
        raise attempts.fault
    if best.may_have_more and not isinstance(attempts.fault, NothingMore):
        why = attempts.fault if attempts.has_failed else tr("no browser has looked")
        best.add_remark(tr("Only one page was found, and the site's scripts may show more: {why}.", why=why))
    return best


class _Attempts:
    def __init__(self, proxy: str, progress: Progress, corrections: Sequence[Correction]) -> None:
        self._proxy = proxy
        self._progress = progress
        self._corrections = corrections
        self.best: Proof | None = None
        self.fault = CrawlError(Reason.NO_VIDEO, tr("no rules were found for the site"))
        self.has_failed = False  # the latest source

    async def is_settled_by(self, source: Source) -> bool:
        """Whether no later source should try."""
        earlier, is_up_to_the_user = self.fault, False
        try:
            async for draft in source(self.best):
                is_up_to_the_user = bool(draft.expected)  # the site is understood, and only an example can fail
                for correct in self._corrections:
                    draft = await correct(draft)
                is_up_to_the_user = False
                if (proof := await self._proved(draft)).fault:
                    if self.fault.reason in FINAL:
                        break
                elif draft.listed or not proof.shortfall:  # with `listed`, its further drafts give the same videos
                    self.has_failed = False
                    return not (proof.shortfall or proof.may_have_more)
        except CrawlError as error:
            self.fault = error
        self.has_failed = True
        if isinstance(earlier, Forbidden) and self.fault.reason not in FINAL:
            self.fault = CrawlError(self.fault.reason, f"{earlier}; {self.fault}")
        return is_up_to_the_user or (self.fault.reason in FINAL and not isinstance(self.fault, Forbidden))

    async def _proved(self, draft: Draft) -> Proof:
        self._progress(tr("Proving the rules on other videos."))
        proof = await prove(draft, self._proxy)
        if proof.fault:
            self.fault = proof.fault
            self._progress(tr("These rules do not hold: {fault}", fault=proof.fault))
        elif self.best is None or (proof.listed, not proof.shortfall) > (self.best.listed, not self.best.shortfall):
            self.best = proof
        else:
            self.best.may_have_more = False
            self.best.shortfall = self.best.shortfall or proof.shortfall
        return proof
