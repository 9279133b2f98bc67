"""Describes a Diff for people to read."""

from collections.abc import Iterator

from rulec.core.rule import Rule
from rulec.core.spelling import spell_value
from rulec.diff.product import SIDES, Side
from rulec.diff.report import Change, Diff, DomainChange, Example, Scope, Shift, Test
from rulec.evaluate import Outcome
from rulec.evaluate.spelling import spell_call, spell_values
from rulec.report.document import Block, Bullets, Section, section
from rulec.report.finding import Prose, say
from rulec.report.inline import becomes, joined, listed, named, stacked
from rulec.versions.phrases import MOST_SHOWN, comparison, left_out, spell_rise, spell_rows, table


def describe(diff: Diff, terse: bool = False) -> Section:
    """`terse` leaves the examples out."""
    return comparison(diff.old.label, diff.new.label, _verdict(diff), _details(diff, terse))


def _details(diff: Diff, terse: bool) -> Iterator[Block]:
    if rows := [_change(diff, change) for change in diff.changes[:MOST_SHOWN]]:
        yield table([say("Which calls"), say("Change"), say("Rows fired")], rows, terse)
        yield from left_out(diff.changes)
    domain = [_domain(diff, change, terse) for change in diff.domain]
    yield from section(say("Inputs and outputs"), [Bullets(domain)])
    if machine := diff.machine:
        yield from section(say("The machine"), [Bullets(machine.declared)])
        if machine.run and not terse:
            calls = [_example(diff, call) for call in machine.run]
            yield Section(say("A run that meets a change"), [Bullets(calls)])
    undecided = [_undecided(*entry) for entry in diff.unknown[:MOST_SHOWN]]
    yield from section(say("Not decided"), [Bullets(undecided), *left_out(diff.unknown)])


def _verdict(diff: Diff) -> Iterator[Prose]:
    count = len(diff.changes)
    if diff.same:
        yield say("No answer changes: this is proved for every call.")
    elif count == 1:
        yield say("Answers change in 1 region.")
    elif count:
        yield say("Answers change in {count} regions.", count=count)
    elif diff.total and diff.domain:
        yield say("The inputs or outputs change.")
    elif diff.total:
        yield say("The machine changes.")
    else:
        yield say("No changed answer was found.")
    if diff.over_budget:
        yield say("NOT PROVED: the comparison stopped at `--budget`, so other answers may change.")
    elif diff.unknown:
        yield say("NOT PROVED: answers may also change in what is listed as not decided.")
    elif diff.domain:
        yield say(
            "Given the same values by name, every other answer that both versions give is proved "
            "to stay the same."
        )
    elif not diff.same:
        yield say("Every other answer is proved to stay the same.")


def _change(diff: Diff, change: Change) -> list[Prose]:
    calls = _scope(change.scope)
    if not change.everywhere:
        calls = say("some of: {calls}", calls=calls)
    shifts = [_shift(shift) for shift in change.shifts] or [say("only one version has an answer")]
    examples = (_example(diff, example) for example in change.examples)
    return [calls, stacked(shifts), stacked(_rows(change.scope)), stacked(examples)]


def _scope(scope: Scope) -> Prose:
    calls = listed(map(_test, scope.tests)) if scope.tests else say("all calls")
    if scope.of_element and scope.tests:
        calls = say("lists with an element where {tests}", tests=calls)
    if scope.unless:
        return say(
            "{calls}, unless {exceptions}", calls=calls, exceptions=joined(scope.unless, "; ")
        )
    return calls


def _test(test: Test) -> Prose:
    plain = test.text.startswith(("<", ">", "not:", "starts_with ", "longest prefix "))
    text = f"{test.name} {test.text}" if plain else f"{test.name} = {test.text}"
    if test.side is None:
        return named(text)
    if test.side == "old":
        return say("`{test}` before", test=text)
    return say("`{test}` now", test=text)


def _rows(scope: Scope) -> list[Prose]:
    old, new = (scope.rows[side] for side in SIDES)
    return [spell_rows(old, new)] if old or new else []


def _shift(shift: Shift) -> Prose:
    name = shift.name
    if not shift.shown:
        return say("`{name}` may change", name=name)
    if shift.values:
        old, new = (spell_value(value, shift.type) for value in shift.values)
        what = joined([named(name), becomes(named(old), named(new))], " ")
    elif shift.direction == "up":
        what = say("`{name}` goes up", name=name)
    elif shift.direction == "down":
        what = say("`{name}` goes down", name=name)
    else:
        what = say("`{name}` changes", name=name)
    if shift.rise is None:
        return what
    return say("{what} ({rise})", what=what, rise=spell_rise(*shift.rise, shift.type))


def _example(diff: Diff, example: Example) -> Prose:
    def answer(side: Side) -> Prose:
        return _answer(diff.version(side).rule, example.outcomes[side])

    call = spell_call(diff.new.rule, example.calls["new"])
    gone = {
        g.name: g.type for g in diff.old.rule.inputs if g.name not in example.calls["new"].inputs
    }
    if gone:
        dropped = spell_values({name: example.calls["old"].inputs[name] for name in gone}, gone)
        call = ", ".join(filter(None, [call, dropped]))
    if answer("old") == answer("new"):
        return say("`{call}` gives {answer} in both", call=call, answer=answer("new"))
    return say("`{call}` gave {old}, now {new}", call=call, old=answer("old"), new=answer("new"))


def _answer(rule: Rule, outcome: Outcome) -> Prose:
    if outcome.failures:
        return say("no answer")
    types = {output.name: output.type for output in rule.outputs}
    if len(types) == 1:
        return named(spell_value(outcome.outputs[rule.outputs[0].name], rule.outputs[0].type))
    return named(spell_values(outcome.outputs, types))


def _domain(diff: Diff, change: DomainChange, terse: bool) -> Prose:
    if terse or not (change.call and change.accepted_by):
        return change.what
    call = spell_call(diff.version(change.accepted_by).rule, change.call)
    return say("{what}, such as `{call}`", what=change.what, call=call)


def _undecided(scope: Scope, why: Prose) -> Prose:
    where = [_scope(scope)] if scope.tests or scope.unless else []
    where += _rows(scope)
    return joined([joined(where, "; "), why], ": ") if where else why
