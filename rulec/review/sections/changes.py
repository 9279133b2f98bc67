"""The section on whose answer changes since an earlier version, as `rulec.diff` found it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice

from rulec.core.rule import AnyOutput
from rulec.core.types import Type
from rulec.diff.product import SIDES, Side
from rulec.diff.report import Change, Diff, DomainChange, Example, Shift, Undecided
from rulec.report.document import (
    Block,
    Bullets,
    Cell,
    Grid,
    Heading,
    Line,
    Paragraph,
    cells,
    section,
)
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, becomes, more, sentences, stacked
from rulec.review import phrases
from rulec.review.regions import cases, rows_of, tables_to_name
from rulec.review.sections.common import case_to_try

MOST_LISTED = 200
_TRENDS = ("up", "down", "other", "maybe")

_Moved = list[tuple[Change, Shift]]


def summary(diff: Diff) -> Paragraph:
    """The line under the title."""
    parts: list[Text] = [say("Compared with {label}:", label=diff.old.label)]
    if diff.same:
        return Paragraph(sentences([*parts, say("It is proved that no answer changes.")]), "good")
    parts += (_trend_in_short(output.name, trend) for output, trend, _ in _by_trend(diff))
    if diff.domain or any(not change.shifts for change in diff.changes):
        parts.append(say("What is accepted or answered changes."))
    if diff.machine and diff.machine.declared:
        parts.append(say("The states are declared differently."))
    if not diff.total:
        parts.append(say("Not all was decided, so other answers may change too."))
    return Paragraph(sentences(parts), "changed" if diff.total else "open")


def changes(diff: Diff) -> Iterator[Block]:
    yield _extent(diff)
    tables = tables_to_name(diff)
    for output, trend, moved in _by_trend(diff):
        yield Heading(_trend_heading(output.name, trend))
        lines = [_line(diff, output, *each, tables) for each in moved[:MOST_LISTED]]
        titles = cells(say("Which cases"), say("Change"), say("For example"))
        yield Grid(titles, lines, kind="changes")
        yield from _rest(moved)
    if one_sided := [change for change in diff.changes if not change.shifts]:
        yield Heading(say("Cases that only one version answers"))
        yield from _some(one_sided, (_one_sided(diff, each) for each in one_sided))
    yield from section(
        say("Inputs and outputs"), [Bullets([_interface(diff, it) for it in diff.domain])]
    )
    if diff.machine and diff.machine.declared:
        yield Heading(say("States"))
        yield Bullets(diff.machine.declared)
    if diff.unknown:
        yield Heading(say("Not decided"))
        yield from _some(diff.unknown, (_undecided(diff, each) for each in diff.unknown))


def _extent(diff: Diff) -> Paragraph:
    if diff.same:
        return Paragraph(say("It is proved that no answer changes."))
    if diff.over_budget:
        text = say("Not proved: the comparison stopped at its limit, so other answers may change.")
        return Paragraph(text, "open")
    if diff.unknown:
        text = say("Not proved: answers may also change in what is listed as not decided.")
        return Paragraph(text, "open")
    if any(change.kind in ("from", "order", "alias", "type") for change in diff.domain):
        text = say(
            "The inputs or outputs change, so a program that calls the rule as before may get "
            "another answer. Proved: given the same values by name, only what is listed changes."
        )
        return Paragraph(text, "open")
    return Paragraph(
        say(
            "Proved: apart from what is listed here, every case that both versions accept keeps "
            "its answer."
        )
    )


def _by_trend(diff: Diff) -> Iterator[tuple[AnyOutput, str, _Moved]]:
    moved: dict[tuple[str, str], _Moved] = defaultdict(list)
    shared = {output.name for output in diff.old.rule.outputs}
    for change in diff.changes:
        shifts = {shift.name: shift for shift in change.shifts}
        for output in diff.new.rule.outputs:
            shift = shifts.get(output.name)
            # For an item of a list, only the outputs that its example changes are reported.
            if not shift and change.scope.of_element and output.name in shared:
                shift = Shift(output.name, output.type, "other")
            if shift:
                moved[output.name, _trend(shift)].append((change, shift))
    for output in diff.new.rule.outputs:
        yield from ((output, t, moved[output.name, t]) for t in _TRENDS if moved[output.name, t])


def _trend(shift: Shift) -> str:
    if not shift.shown:
        return "maybe"
    is_amount = (
        shift.type.is_numeric and not shift.type.is_list and shift.direction in ("up", "down")
    )
    return shift.direction if is_amount else "other"


def _trend_in_short(name: str, trend: str) -> Prose:
    return {
        "up": say("`{name}` goes up in some cases.", name=name),
        "down": say("`{name}` goes down in some cases.", name=name),
        "other": say("`{name}` changes in some cases.", name=name),
        "maybe": say("`{name}` may change in some cases.", name=name),
    }[trend]


def _trend_heading(name: str, trend: str) -> Prose:
    return {
        "up": say("Where `{name}` goes up", name=name),
        "down": say("Where `{name}` goes down", name=name),
        "other": say("Where `{name}` changes", name=name),
        "maybe": say("Where `{name}` may change", name=name),
    }[trend]


def _line(diff: Diff, output: AnyOutput, change: Change, shift: Shift, tables: set[str]) -> Line:
    def answers(example: Example) -> list[Text]:
        return [_answer(diff, example, side, output.name) for side in SIDES]

    differing = (each for each in change.examples if answers(each)[0] != answers(each)[1])
    example = next(differing, change.examples[0])
    # `everywhere` says that some output changes in each case, and not which.
    everywhere = change.everywhere and bool(shift.values or len(change.shifts) == 1)
    case, lexicon = phrases.case(diff.new.rule, example.calls["new"]), _lexicon(diff)
    in_sum = [say("In sum, since there are too many to list:")] * change.is_summary
    shown = [
        Cell(stacked([*in_sum, cases(change.scope, lexicon, everywhere, tables)])),
        Cell(_shift(shift, lexicon), "changed"),
        Cell(case if shift.values else stacked([case, becomes(*answers(example))]), "note"),
    ]
    return Line(shown, case=case_to_try(diff.new.rule, example.calls["new"]))


def _lexicon(diff: Diff) -> phrases.Lexicon:
    return phrases.lexicon_of(diff.old.rule.origin, diff.new.rule.origin)


def _shift(shift: Shift, lexicon: phrases.Lexicon) -> Text:
    lines: list[Text] = []
    if shift.values:
        lines.append(becomes(*(phrases.output(each, shift.type, lexicon) for each in shift.values)))
    if shift.limits:
        low, high = (_signed(end, shift.type) for end in shift.limits)
        lines.append(low if low == high else say("between {low} and {high}", low=low, high=high))
    if lines:
        return stacked(lines)
    return say("depends on the case") if shift.shown else say("neither shown nor ruled out")


def _signed(rise: Fraction, type_: Type) -> str:
    return "+" * (rise > 0) + phrases.figure(rise, type_)


def _answer(diff: Diff, example: Example, side: Side, name: str) -> Text:
    if (outcome := example.outcomes[side]).failures:
        return say("no answer")
    type_ = next(each.type for each in diff.version(side).rule.outputs if each.name == name)
    return phrases.output(outcome.outputs[name], type_, _lexicon(diff))


def _one_sided(diff: Diff, change: Change) -> Text:
    example = change.examples[0]
    case = phrases.case(diff.new.rule, example.calls["new"])
    if example.outcomes["new"].failures:
        sentence = say("This is now refused: {case}", case=case)
    else:
        sentence = say("This is no longer refused: {case}", case=case)
    return stacked([cases(change.scope, _lexicon(diff), everywhere=False), sentence])


def _interface(diff: Diff, change: DomainChange) -> Text:
    if not (change.call and change.accepted_by):
        return change.what
    case = phrases.case(diff.version(change.accepted_by).rule, change.call)
    return stacked([change.what, say("For example: {case}", case=case)])


def _undecided(diff: Diff, entry: Undecided) -> Text:
    scope = entry.scope
    where = [cases(scope, _lexicon(diff), everywhere=False)] * bool(scope.tests or scope.unless)
    return stacked([*where, *rows_of(scope), entry.why])


def _some(entries: Sequence[object], texts: Iterable[Text]) -> Iterator[Block]:
    yield Bullets(list(islice(texts, MOST_LISTED)))
    yield from _rest(entries)


def _rest(entries: Sequence[object]) -> list[Block]:
    rest = more(len(entries), MOST_LISTED, "rulec diff --format json")
    return [Paragraph(text, "open") for text in rest]
