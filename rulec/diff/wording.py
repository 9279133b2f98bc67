"""Describes a Diff for people to read."""

from collections.abc import Iterator

from rulec.core.rule import Rule
from rulec.core.spelling import spell_value
from rulec.diff.edits import Edit
from rulec.diff.product import SIDES, Side
from rulec.diff.report import (
    Change,
    Diff,
    DomainChange,
    Effect,
    Example,
    Scope,
    Shift,
    Test,
    Undecided,
)
from rulec.evaluate import Outcome
from rulec.evaluate.spelling import spell_call, spell_values
from rulec.report.document import Block, Bullets, Section, section
from rulec.report.finding import Prose, say
from rulec.report.inline import Text, becomes, joined, listed, named, stacked
from rulec.versions.phrases import MOST_SHOWN, comparison, left_out, spell_rise, spell_rows, table


def describe(diff: Diff, terse: bool = False) -> Section:
    """`terse` leaves the examples out."""
    return comparison(diff.old.label, diff.new.label, _verdict(diff), _details(diff, terse))


def _details(diff: Diff, terse: bool) -> Iterator[Block]:
    effects = sorted(diff.effects, key=lambda it: (it.example is None, it.is_idle))
    if rows := [_effect(diff, effect) for effect in effects[:MOST_SHOWN]]:
        edits = table([say("Edit"), say("Was"), say("Now"), say("Change")], rows, terse)
        yield Section(say("What was edited"), [edits, *left_out(effects)])
    if rows := [_change(diff, change) for change in diff.changes[:MOST_SHOWN]]:
        regions = table([say("Which calls"), say("Change"), say("Rows fired")], rows, terse)
        yield Section(say("Where answers change"), [regions, *left_out(diff.changes)])
    domain = [_domain(diff, change, terse) for change in diff.domain]
    yield from section(say("Inputs and outputs"), [Bullets(domain)])
    if machine := diff.machine:
        yield from section(say("The machine"), [Bullets(machine.declared)])
        if machine.run and not terse:
            calls = [_example(diff, call) for call in machine.run]
            yield Section(say("A run that meets a change"), [Bullets(calls)])
    undecided = [_undecided(entry) for entry in diff.unknown[:MOST_SHOWN]]
    yield from section(say("Not decided"), [Bullets(undecided), *left_out(diff.unknown)])


def _verdict(diff: Diff) -> Iterator[Prose]:
    count, is_summed_up = len(diff.changes), any(change.is_summary for change in diff.changes)
    if diff.same:
        yield say("No answer changes: this is proved for every call.")
    elif is_summed_up:
        yield say("Answers change in more regions than `--budget` allows to be listed one by one.")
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
    elif is_summed_up:
        yield say("One region sums up the rest, and what it says is proved.")
    elif diff.domain:
        yield say(
            "Given the same values by name, every other answer that both versions give is proved "
            "to stay the same."
        )
    elif not diff.same:
        yield say("Every other answer is proved to stay the same.")


def _effect(diff: Diff, effect: Effect) -> list[Text]:
    edit, example = effect.edit, effect.example
    was, now = (named(text) if text else "" for text in (edit.old, edit.new))
    shifts = [_shift(shift) for shift in effect.shifts]
    if effect.is_idle and diff.domain:
        shifts = [say("proved to change no answer that both versions give")]
    elif effect.is_idle:
        shifts = [say("proved to change no answer")]
    elif effect.over_budget:
        shifts = [say("not decided; a larger `--budget` may settle it"), *shifts]
    elif example is None:
        shifts = [say("not decided"), *shifts]
    elif not example.changed:
        shifts = [say("only one version has an answer"), *shifts]
    if effect.is_apart:
        shifts.append(say("this leaves out calls that reach an edited row of another table too"))
    shown: Text = _example(diff, example) if example else ""
    if effect.is_shared:
        shown = say("{example} (with other edits)", example=shown)
    return [_edit(edit), was, now, stacked(shifts), shown]


def _edit(edit: Edit) -> Prose:
    name: Prose = named(edit.name)
    if edit.kind == "order":
        return say("the order of the rows of `{name}`", name=edit.name)
    if edit.kind == "rounding":
        return say("the rounding of `{name}`", name=edit.name)
    if edit.kind == "unit":
        return say("the unit `{name}`", name=edit.name)
    if edit.kind == "enum":
        return say("the enum `{name}`", name=edit.name)
    if edit.kind == "display":
        name = say("the display name of `{name}`", name=edit.name)
    if edit.kind == "claim":
        name = say("a claim")
    if rows := [row for _, row in edit.rows]:
        name = spell_rows(rows[:1], rows[-1:])
    if edit.old is None:
        return say("{name}, added", name=name)
    if edit.new is None:
        return say("{name}, removed", name=name)
    if edit.old == edit.new and edit.old_row == edit.new_row:
        return say("{name}, which reads the same but means something else", name=name)
    return name


def _change(diff: Diff, change: Change) -> list[Text]:
    calls = _scope(change.scope)
    if not change.everywhere:
        calls = say("some of: {calls}", calls=calls)
    if change.is_summary:
        calls = say("{calls} (in sum, with the regions that are not listed)", calls=calls)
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
    if not shift.shown and shift.direction == "up":
        return say("`{name}` may go up, and never goes down", name=name)
    if not shift.shown and shift.direction == "down":
        return say("`{name}` may go down, and never goes up", name=name)
    if not shift.shown:
        return say("`{name}` may change", name=name)
    moves = [
        becomes(*(named(spell_value(value, shift.type)) for value in move)) for move in shift.moves
    ]
    if shift.values or (moves and (shift.type.is_list or not shift.type.is_numeric)):
        what = joined([named(name), joined(moves, say(" or "))], " ")
    elif shift.direction == "up":
        what = say("`{name}` goes up", name=name)
    elif shift.direction == "down":
        what = say("`{name}` goes down", name=name)
    elif shift.seen == {"up"}:
        what = say("`{name}` goes up in an example, and may also go down", name=name)
    elif shift.seen == {"down"}:
        what = say("`{name}` goes down in an example, and may also go up", name=name)
    elif shift.seen == {"up", "down"}:
        what = say("`{name}` goes up for some calls and down for others", name=name)
    else:
        what = say("`{name}` changes", name=name)
    if shift.limits is None:
        return what
    rise = spell_rise(*shift.limits, shift.type)
    if shift.is_exact or shift.limits.low == shift.limits.high:
        return say("{what} ({rise})", what=what, rise=rise)
    return say("{what} (within {rise})", what=what, rise=rise)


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
    texts = {name: spell_value(value, types[name]) for name, value in outcome.outputs.items()}
    lists = {
        name: f"[{texts[name]}]"
        for name, it in outcome.outputs.items()
        if types[name].is_list and it
    }
    return named(", ".join(f"{name} = {text}" for name, text in (texts | lists).items()))


def _domain(diff: Diff, change: DomainChange, terse: bool) -> Prose:
    if terse or not (change.call and change.accepted_by):
        return change.what
    call = spell_call(diff.version(change.accepted_by).rule, change.call)
    return say("{what}, such as `{call}`", what=change.what, call=call)


def _undecided(entry: Undecided) -> Prose:
    scope, why, _ = entry
    where = [_scope(scope)] if scope.tests or scope.unless else []
    where += _rows(scope)
    return joined([joined(where, "; "), why], ": ") if where else why
