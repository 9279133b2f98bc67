"""Checks the form of a `machine`. Its claims are proved later."""

from rulec.core.expressions import Ref
from rulec.core.rule import Definition, Machine, Never, Once
from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.front.context.scope import Scope, only_once
from rulec.front.syntax import tree
from rulec.front.syntax.diagnosis import one_state
from rulec.front.syntax.faults import Abandoned, Fault, second
from rulec.front.syntax.lexer import Token
from rulec.front.types.cells import constant, enum_value, input_cell, is_expanded
from rulec.report.finding import Span, say


def read_machine(scope: Scope) -> Machine | None:
    if not scope.file.machines:
        return None
    written, *others = scope.file.machines
    for other in others:
        scope.findings.report(second("E050", "machine", other.name.span, written.name.span))
    folds = (name for name, each in scope.origin.reductions.items() if each.keyword == "fold")
    if fold := next(folds, None):
        label = say("a rule with a `fold` cannot be a machine")
        note = say("Use `count` or `sum`, or fold in another rule and pass its answer in.")
        fault = Fault("E054", written.name.span, label, note)
        scope.findings.report(fault.also(scope.spans.values[fold], say("the `fold` is here")))
    return scope.attempt((), _machine, scope, written)


def _machine(scope: Scope, written: tree.Machine) -> Machine:
    carry = scope.attempt((), _only, written, "carry")
    initial = scope.attempt((), _only, written, "initial")
    if carry is None:
        raise Abandoned
    given, answered = carry.words
    held = _held(scope, written, given.text)
    once = [scope.attempt((), _once, scope, line, answered.text) for line in written.lines("once")]
    state = _carried_type(scope, given, answered)
    scope.attempt((), _check_table, scope, written.table, answered.text)
    start = _states(scope, initial.words, state) if initial else ()
    final = {s for line in written.lines("final") for s in _states(scope, line.words, state)}
    never = tuple(_never(scope, line, state) for line in written.lines("never"))
    if not start:
        raise Abandoned
    _record_spans(scope, written, state)
    return Machine(
        name=written.name.text,
        table=written.table.text,
        carry_in=given.text,
        carry_out=answered.text,
        initial=start[0],
        held=held,
        final=tuple(name for name in scope.enums[state.enum].names if name in final),
        never=never,
        once=tuple(filter(None, once)),
    )


def _only(machine: tree.Machine, keyword: str) -> tree.Claim:
    lines = machine.lines(keyword)
    if not lines:
        form = "carry INPUT -> OUTPUT" if keyword == "carry" else "initial STATE"
        note = say("Add a line such as `{line}`.", line=form)
        raise Fault("E050", machine.name.span, say("this has no `{word}` line", word=keyword), note)
    if len(lines) > 1:
        raise second("E050", keyword, lines[1].span, lines[0].span, one_state())
    return lines[0]


def _output_type(scope: Scope, word: Token) -> Type:
    scope.names.symbol(word)
    if (output := scope.outputs[word.text]) is None:
        raise Abandoned
    return output.type


def _carried_type(scope: Scope, given: Token, answered: Token) -> Type:
    before, after = scope.read(given), _output_type(scope, answered)
    if before != after or before.kind != "enum" or before.optional:
        note = say("`carry` joins an input and an output of one enum, neither of them optional.")
        fault = Fault("E051", given.span, say("this is `{type}`", type=spell_type(before)), note)
        raise fault.also(answered.span, say("this is `{type}`", type=spell_type(after)))
    return before


def _check_table(scope: Scope, table: Token, output: str) -> None:
    scope.names.symbol(table)
    declared = scope.outputs[output]
    value = declared.core.value if declared else output
    item = scope.items.get(value)
    if isinstance(item, Definition) and isinstance(item.expression, Ref):
        value = item.expression.name  # the output only passes a column on
    if value not in scope.tables[table.text]:
        raise Fault("E051", table.span, say("this table does not decide `{name}`", name=output))


def _states(scope: Scope, words: tuple[Token, ...], state: Type) -> tuple[str, ...]:
    names = []
    for word in words:
        try:
            names.append(enum_value(scope, word, state))
        except Fault as fault:
            scope.findings.report(fault.recoded("E052"))
    return tuple(dict.fromkeys(names))


def _never(scope: Scope, line: tree.Claim, state: Type) -> Never:
    never = Never(_states(scope, line.words, state), _states(scope, line.after, state))
    if both := next((name for name in never.states if name in never.after), None):
        label = say("`{name}` is on both sides of `after`", name=both)
        scope.findings.report(Fault("E052", line.span, label))
    return never


def _held(scope: Scope, machine: tree.Machine, carried: str) -> tuple[str, ...]:
    held: dict[str, Span] = {}
    for word in (word for line in machine.lines("held") for word in line.words):
        with scope.findings.caught():
            scope.names.symbol(word)
            if word.text == carried:
                raise Fault(
                    "E056",
                    word.span,
                    say("the carried input changes from call to call"),
                    say("Take it out of `held`."),
                )
            only_once(word, held, "E056")
    return tuple(held)


def _once(scope: Scope, line: tree.Claim, carried: str) -> Once:
    (word,), cell = line.words, line.cell
    assert cell
    if word.text == carried:
        note = say("Use `never` or `final` for a claim about states.")
        raise Fault("E053", word.span, say("this is the carried output"), note)
    type_ = _output_type(scope, word)
    if cell.kind == "anything":
        raise Fault("E053", cell.span, say("every answer matches `-`"))
    if type_.kind == "string":
        for token in cell.values:
            constant(scope, token, type_)  # no table proof follows to refuse a bare word
    if type_.is_list or is_expanded(scope, type_, cell):
        raise Fault("E053", cell.span, say("`once` tests one answer against literals"))
    once = Once(word.text, input_cell(scope, type_, cell))
    scope.origin.once_cells.append(cell.text)
    return once


def _record_spans(scope: Scope, written: tree.Machine, state: Type) -> None:
    spans = scope.spans
    spans.machine = written.name.span
    spans.final = next((line.span for line in written.lines("final")), None)
    spans.never = [line.span for line in written.lines("never")]
    spans.once = [line.span for line in written.lines("once")]
    enum = scope.enum_symbols[state.enum]
    spans.states = {
        value.name: written.name.span if enum.is_standard else value.span
        for value in enum.members.values()
    }
