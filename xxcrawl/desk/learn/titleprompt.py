"""Asks the user at a terminal whether the titles are right, and offers the other candidates by number."""

from __future__ import annotations

import asyncio

from xxcrawl.desk.learn.draft import Draft
from xxcrawl.desk.learn.examples import Finding, by_example, corrected
from xxcrawl.desk.learn.listed import open_pages, session_for, videos_on
from xxcrawl.desk.learn.output import table
from xxcrawl.desk.learn.proof import Proof, prove
from xxcrawl.desk.learn.recipes import Recipe
from xxcrawl.desk.learn.survey import Progress, survey
from xxcrawl.errors import CrawlError
from xxcrawl.language import tr
from xxcrawl.propose.columns import is_no_title, merit_as_title
from xxcrawl.read.links import is_address
from xxcrawl.text import one_line, shorten

_VIDEOS_COMPARED = 3
_MOST_TRIED = 150
_MOST_OFFERED = 9


def with_right_titles(proof: Proof, proxy: str, progress: Progress) -> Proof:
    """An answer that leads nowhere leaves the last proved profile in place."""
    while not _titles_are_right():
        try:
            choice = _chosen_title(proof.draft, asyncio.run(_other_titles(proof, proxy)))
            if choice is None:
                break
            draft = (
                asyncio.run(by_example(proof.draft, "title", choice, proxy, progress))
                if isinstance(choice, str)
                else choice
            )
            if (later := asyncio.run(prove(draft, proxy))).fault:
                raise later.fault
        except CrawlError as error:
            progress(tr("The titles stay as they were: {error}", error=error))
            continue
        print(*table(proof := later), "", sep="\n")
    return proof


def _titles_are_right() -> bool:
    while (answer := _answer(tr("Are these titles right? [Y/n] ")).lower()) not in ("", "y", "yes", "n", "no"):
        print(tr("Please answer y or n."))
    return not answer.startswith("n")


def _chosen_title(draft: Draft, others: list[Finding]) -> Draft | str | None:
    """The draft with the chosen rule, or a title that the user has pasted, or None to change nothing."""
    for number, finding in enumerate(others, 1):
        titles = (finding.recipe.value(finding.teacher), *finding.values.values())
        print(f"{number:>3}. {'  |  '.join(shorten(title, 36) for title in titles)}")
    while True:
        answer = _answer(tr("Give a number, or paste one video's right title, or press Enter to change nothing: "))
        if not (answer.isdecimal() and len(answer) <= 2):
            return answer or None
        if 0 < int(answer) <= len(others):
            return corrected(draft, others[int(answer) - 1])
        print(tr("There is no number {answer}.", answer=answer))


async def _other_titles(proof: Proof, proxy: str) -> list[Finding]:
    """The texts of rows and pages that differ between videos, and from the titles that were shown."""
    shown = {sample.title for sample in proof.samples}
    async with session_for(proof.draft, proxy) as session:
        teacher, *siblings = videos_on((await survey(session, pages=1)).pages)[:_VIDEOS_COMPARED]
        await open_pages(session, (teacher, *siblings))
    common = {extract.text for sibling in siblings[:1] for way in (None, ()) for extract in sibling.extracts(way)}
    extracts = [
        (extract, way)
        for way in (None, ())
        for extract in teacher.extracts(way)
        if extract.name not in ("id", "class") and extract.text not in common and _may_be_title(extract.text)
    ]
    found: dict[tuple[str, ...], Finding] = {}
    for extract, way in sorted(extracts, key=lambda it: (bool(it[0].name), -merit_as_title(it[0].text)))[:_MOST_TRIED]:
        for recipe in (Recipe("title", (reader,)) for reader in teacher.readers_of(extract, way)):
            values = {sibling.id: recipe.value(sibling) for sibling in siblings}
            titles = (recipe.value(teacher), *values.values())
            if len(set(titles) - {""}) == len(titles) and not set(titles) <= shown:
                found.setdefault(titles, Finding(recipe, teacher, values))
    # One that only adds to the shown title, as a page's <title> does, comes last.
    ranked = sorted(found, key=lambda titles: any(title in titles[0] for title in shown))
    return [found[titles] for titles in ranked[:_MOST_OFFERED]]


def _may_be_title(text: str) -> bool:
    return len(text) <= 200 and not is_no_title(text) and not is_address(text) and text[0] not in "{<"


def _answer(question: str) -> str:
    try:
        return one_line(input(question))
    except EOFError:
        return ""
