"""Chooses the sections that each audience gets, and recognises a page that has them."""

import re
from collections.abc import Iterable
from dataclasses import replace

from rulec import __version__
from rulec.report.document import Block, Bullets, Heading, Paragraph, Section, section
from rulec.report.finding import say
from rulec.report.inline import joined, named
from rulec.report.wording import word
from rulec.review.comments import ELSEWHERE
from rulec.review.context import Context
from rulec.review.dependencies import flow_picture
from rulec.review.sections.assurance import assurance, claims, headline
from rulec.review.sections.citations import Copies, provenance
from rulec.review.sections.common import drawn
from rulec.review.sections.examples import examples
from rulec.review.sections.interface import interface
from rulec.review.sections.items import Items
from rulec.review.sections.states import states

_VERSION = re.compile(r"\brulec \d+\.\d+")
_FINGERPRINT = re.compile(r"SHA-256.*\b[0-9a-f]{64}\b")


def approvers_page(context: Context) -> Section:
    rule, copies, made = context.rule, Copies(context), claims(context)
    title = joined([rule.name, f" v{rule.origin.version}" * bool(rule.origin.version)])
    notes = [*context.notes("rule"), *context.notes(*ELSEWHERE)]
    sections = [
        *_changes(context),
        *section(say("Inputs and outputs"), interface(context), "boundary"),
        *section(say("What decides what"), [drawn(flow_picture(rule))], "flow"),
        *section(say("Tables and formulas"), Items(context, copies).blocks(), "steps"),
        *section(say("States"), states(context), "states"),
        *section(say("Worked examples"), examples(context), "examples"),
        *section(say("What was proved"), assurance(context, made), "proofs"),
        *section(say("Sources"), copies.section(), "sources"),
        *section(say("Author's notes"), [Bullets(notes)], "notes"),
        *section(say("This copy"), _identity(context), "identity"),
    ]
    return Section(title, [*_description(context), headline(context, made), *sections])


def customers_page(context: Context) -> Section:
    """It has none of the author's comments, which were not written for the public."""
    context = replace(context, comments={})
    published = [
        joined(provenance(source), " ") if source.asof else source.url
        for source in context.sources
        if source.asof or source.url
    ]
    sections = [
        *section(say("What it depends on"), interface(context), "boundary"),
        *section(say("How it is worked out"), Items(context, None).blocks(), "steps"),
        *section(say("Worked examples"), examples(context), "examples"),
        *section(say("Sources"), [Bullets(published)], "sources"),
    ]
    return Section(named(context.rule.name), [*_description(context), *sections])


def is_page(text: str) -> bool:
    """An approver's page says which rulec wrote it. A customer's article has only its headings."""
    lines = text.splitlines()
    if any(_VERSION.search(line) and _FINGERPRINT.search(line) for line in lines):
        return True
    headings = say("What it depends on"), say("The answer")
    return any(
        {f"## {word(headings[0], lang)}", f"### {word(headings[1], lang)}"} <= set(lines)
        for lang in ("en", "ja")
    )


def _description(context: Context) -> list[Block]:
    text = context.rule.origin.description
    return [Paragraph(text)] if text.strip() else []


def _changes(context: Context) -> list[Block]:
    """A line for under the title, and the section."""
    if (diff := context.since) is None:
        return []
    from rulec.review.sections.changes import changes, summary  # slow to import

    blocks = list(changes(diff))
    before = diff.old.files
    paths = [path for path, it in context.evidence.files.items() if before.get(path, it) != it]
    in_others = [say("{path}, which this rule reads, was edited.", path=path) for path in paths]
    if edits := [*in_others, *context.edits.listed]:
        caveat = say("This list is a guide, and may leave out other kinds of edit.")
        blocks += [Heading(say("What was edited")), Bullets(edits), Paragraph(caveat, "quiet")]
    return [summary(diff), *section(say("What changed"), blocks, "changes")]


def _identity(context: Context) -> Iterable[Block]:
    yield Paragraph(
        say(
            "Written by rulec {version} from the rule file whose SHA-256 fingerprint is "
            "`{digest}`. Any edit to that file changes the fingerprint.",
            version=__version__,
            digest=context.evidence.sha256,
        )
    )
    if files := context.evidence.files:
        yield Paragraph(say("It also rests on these files, each with a fingerprint of its own:"))
        yield Bullets([joined([path, named(digest)], ": ") for path, digest in files.items()])
    if diff := context.since:
        yield Paragraph(
            say(
                "It was compared with {label}, whose fingerprint is `{digest}`.",
                label=diff.old.label,
                digest=diff.old.sha256,
            )
        )
