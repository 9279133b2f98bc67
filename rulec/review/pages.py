"""Which sections each audience gets, and in what order."""

from collections.abc import Iterable
from dataclasses import replace

from rulec import __version__
from rulec.report.finding import say
from rulec.review.blocks import Block, Bullets, Page, Paragraph, Section, Text, joined, named
from rulec.review.comments import ELSEWHERE
from rulec.review.dependencies import flow_picture
from rulec.review.dossier import Dossier
from rulec.review.sections.assurance import assurance, claims, verdict
from rulec.review.sections.boundary import boundary
from rulec.review.sections.changes import changes, summary
from rulec.review.sections.citations import Copies, whereabouts
from rulec.review.sections.common import drawn
from rulec.review.sections.edited import edited
from rulec.review.sections.examples import examples
from rulec.review.sections.steps import Steps


def approvers_page(dossier: Dossier) -> Page:
    rule, copies, made = dossier.rule, Copies(dossier), claims(dossier)
    title = joined([rule.name, f" v{rule.version}" * bool(rule.version)])
    notes = [*dossier.notes("rule"), *dossier.notes(*ELSEWHERE)]
    sections = [
        *_section("changes", say("What changed"), _changes(dossier)),
        *_section("boundary", say("Inputs and outputs"), boundary(dossier)),
        *_section("flow", say("What decides what"), [drawn(flow_picture(rule))]),
        *_section("steps", say("Tables and formulas"), Steps(dossier, copies).blocks()),
        *_section("states", say("States"), _states(dossier)),
        *_section("examples", say("Worked examples"), examples(dossier)),
        *_section("proofs", say("What was proved"), assurance(dossier, made)),
        *_section("sources", say("Sources"), copies.section()),
        *_section("notes", say("Author's notes"), [Bullets(notes)] * bool(notes)),
        *_section("identity", say("This copy"), _identity(dossier)),
    ]
    compared = [summary(dossier.since)] if dossier.since else []
    return Page(title, [*_description(dossier), verdict(dossier, made), *compared], sections)


def customers_page(dossier: Dossier) -> Page:
    """It has none of the author's comments, which were not written for the public."""
    dossier = replace(dossier, comments={})
    published = [
        joined(whereabouts(source), " ") if source.asof else source.url
        for source in dossier.sources
        if source.asof or source.url
    ]
    sections = [
        *_section("boundary", say("What it depends on"), boundary(dossier)),
        *_section("steps", say("How it is worked out"), Steps(dossier, None).blocks()),
        *_section("examples", say("Worked examples"), examples(dossier)),
        *_section("sources", say("Sources"), [Bullets(published)] * bool(published)),
    ]
    return Page(named(dossier.rule.name), _description(dossier), sections)


def _section(key: str, title: Text, blocks: Iterable[Block]) -> list[Section]:
    section = Section(key, title, list(blocks))
    return [section] if section.blocks else []


def _description(dossier: Dossier) -> list[Block]:
    return [Paragraph(dossier.rule.description)] if dossier.rule.description.strip() else []


def _changes(dossier: Dossier) -> Iterable[Block]:
    if diff := dossier.since:
        yield from changes(diff)
        yield from edited(diff.old.rule, dossier.rule, dossier.edits)


def _identity(dossier: Dossier) -> Iterable[Block]:
    yield Paragraph(
        say(
            "Written by rulec {version} from the rule file whose SHA-256 fingerprint is "
            "`{digest}`. Any edit to that file changes the fingerprint.",
            version=__version__,
            digest=dossier.evidence.sha256,
        )
    )
    if diff := dossier.since:
        yield Paragraph(
            say(
                "It was compared with {label}, whose fingerprint is `{digest}`.",
                label=diff.old.label,
                digest=diff.old.sha256,
            )
        )


def _states(dossier: Dossier) -> Iterable[Block]:
    if dossier.rule.machine is None:
        return ()
    from rulec.review.sections.states import states

    return states(dossier, dossier.rule.machine)
