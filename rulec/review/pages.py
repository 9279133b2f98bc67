"""Which sections each audience gets, and in what order."""

from collections.abc import Iterable
from dataclasses import replace

from rulec import __version__
from rulec.report.document import Block, Bullets, Page, Paragraph, Section, Text, joined, named
from rulec.report.finding import say
from rulec.review.comments import ELSEWHERE
from rulec.review.context import Context
from rulec.review.dependencies import flow_picture
from rulec.review.sections.assurance import assurance, claims, verdict
from rulec.review.sections.changes import changes, summary
from rulec.review.sections.citations import Copies, whereabouts
from rulec.review.sections.common import drawn
from rulec.review.sections.edited import edited
from rulec.review.sections.examples import examples
from rulec.review.sections.interface import interface
from rulec.review.sections.items import Items


def approvers_page(context: Context) -> Page:
    rule, copies, made = context.rule, Copies(context), claims(context)
    title = joined([rule.name, f" v{rule.version}" * bool(rule.version)])
    notes = [*context.notes("rule"), *context.notes(*ELSEWHERE)]
    sections = [
        *_section("changes", say("What changed"), _changes(context)),
        *_section("boundary", say("Inputs and outputs"), interface(context)),
        *_section("flow", say("What decides what"), [drawn(flow_picture(rule))]),
        *_section("steps", say("Tables and formulas"), Items(context, copies).blocks()),
        *_section("states", say("States"), _states(context)),
        *_section("examples", say("Worked examples"), examples(context)),
        *_section("proofs", say("What was proved"), assurance(context, made)),
        *_section("sources", say("Sources"), copies.section()),
        *_section("notes", say("Author's notes"), [Bullets(notes)] * bool(notes)),
        *_section("identity", say("This copy"), _identity(context)),
    ]
    compared = [summary(context.since)] if context.since else []
    return Page(title, [*_description(context), verdict(context, made), *compared], sections)


def customers_page(context: Context) -> Page:
    """It has none of the author's comments, which were not written for the public."""
    context = replace(context, comments={})
    published = [
        joined(whereabouts(source), " ") if source.asof else source.url
        for source in context.sources
        if source.asof or source.url
    ]
    sections = [
        *_section("boundary", say("What it depends on"), interface(context)),
        *_section("steps", say("How it is worked out"), Items(context, None).blocks()),
        *_section("examples", say("Worked examples"), examples(context)),
        *_section("sources", say("Sources"), [Bullets(published)] * bool(published)),
    ]
    return Page(named(context.rule.name), _description(context), sections)


def _section(key: str, title: Text, blocks: Iterable[Block]) -> list[Section]:
    section = Section(key, title, list(blocks))
    return [section] if section.blocks else []


def _description(context: Context) -> list[Block]:
    return [Paragraph(context.rule.description)] if context.rule.description.strip() else []


def _changes(context: Context) -> Iterable[Block]:
    if diff := context.since:
        yield from changes(diff)
        yield from edited(diff.old.rule, context.rule, context.edits)


def _identity(context: Context) -> Iterable[Block]:
    yield Paragraph(
        say(
            "Written by rulec {version} from the rule file whose SHA-256 fingerprint is "
            "`{digest}`. Any edit to that file changes the fingerprint.",
            version=__version__,
            digest=context.evidence.sha256,
        )
    )
    if diff := context.since:
        yield Paragraph(
            say(
                "It was compared with {label}, whose fingerprint is `{digest}`.",
                label=diff.old.label,
                digest=diff.old.sha256,
            )
        )


def _states(context: Context) -> Iterable[Block]:
    if context.rule.machine is None:
        return ()
    from rulec.review.sections.states import states

    return states(context, context.rule.machine)
