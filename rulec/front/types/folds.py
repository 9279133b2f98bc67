"""Checks a `fold`."""

from msgspec.structs import replace

from rulec.core.expressions import ACCUMULATOR, Compare, Expression, If, Literal, Ref, Text
from rulec.core.rule import Arm, Definition, Fold
from rulec.core.types import Type
from rulec.front.context.compatibility import check_fits, flagged
from rulec.front.context.conversion import Typed, converted, plain
from rulec.front.context.literals import BOOL
from rulec.front.context.scope import Scope, Value, only_once, unrounded
from rulec.front.context.terms import FALSE, TRUE
from rulec.front.desugar.enums import ranked
from rulec.front.desugar.expansion import Expansion, HeldNeedsName, Premise
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, second
from rulec.front.types.cells import enum_value, no_order
from rulec.front.types.definitions import check_against_output, held_as
from rulec.front.types.expressions import Typer
from rulec.front.types.written_types import resolve_type
from rulec.origin.formulas import Formula
from rulec.origin.written import WrittenReduction
from rulec.report.finding import Span, say


def declare_unnamed_fold(scope: Scope) -> None:
    """Its answer takes the first output's name, and any item may read it."""
    folds = scope.file.folds
    for other in folds[1:]:
        fault = Fault(
            "E020",
            other.column.span,
            say("a second `fold` needs a name"),
            say("End its heading with `-> NAME : TYPE`."),
        )
        scope.findings.report(fault.also(folds[0].column.span, say("the first is here")))
    if folds and scope.outputs:
        name, output = next(iter(scope.outputs.items()))
        if name not in scope.values:
            scope.values[name] = Value("fold", output and output.type)
            scope.spans.values[name] = folds[0].column.span


def add_unnamed_fold(scope: Scope) -> None:
    if scope.file.folds and (output := next(iter(scope.outputs.values()), None)):
        name = scope.file.outputs[0].name
        if scope.values[name.text].kind == "fold":
            _Folder(scope, scope.file.folds[0], name, output.type).add(output.core.type)


def add_named_fold(scope: Scope, written: tree.Fold) -> None:
    assert written.name
    name = written.name
    type_ = scope.attempt((name.text,), _stated_type, scope, name, written.type)
    if type_:
        output = scope.outputs.get(name.text)
        in_core = output.core.type if output and not written.type else type_
        _Folder(scope, written, name, type_).add(in_core)
    # The name is taken only now, so that the arms cannot read it.
    with scope.defining(name.text):
        scope.declare(name, "fold").type = type_


def _stated_type(scope: Scope, name: tree.Name, written: tree.Type | None) -> Type:
    if written:
        type_ = held_as(scope, name, resolve_type(scope, written))
        check_against_output(scope, name, type_, written.span)
        return type_
    if name.text not in scope.outputs:
        note = say("Write `-> {name} : TYPE`. Only an output's name needs none.", name=name.text)
        raise Fault("E057", name.span, say("this has no type"), note)
    if (output := scope.outputs[name.text]) is None:
        raise Abandoned
    return output.type


class _Folder:
    def __init__(self, scope: Scope, written: tree.Fold, name: tree.Name, answer: Type) -> None:
        self._scope, self._written, self._name, self._answer = scope, written, name, answer
        self._formulas: dict[str, tuple[Formula, ...]] = {}
        self._spans: dict[str, Span] = {}
        self._keys: list[Type] = []
        self._kept: list[Type] = []  # of the values that the accumulator can have

    def add(self, type_: Type) -> None:
        """Each line is checked whatever became of the others."""
        scope, written, name = self._scope, self._written, self._name.text
        names = (name,)
        scope.attempt(names, scope.names.symbol, written.over)
        column = scope.attempt(names, self._column)
        arms = tuple(
            filter(None, [scope.attempt(names, self._arm, a, column) for a in written.arms])
        )
        empty = scope.attempt(names, self._empty)
        fold = Fold(name, type_, written.column.text, arms, empty or FALSE, Ref(ACCUMULATOR))
        with scope.defining(name):
            try:
                with scope.undone_on(HeldNeedsName):
                    self._add(replace(fold, exhausted=self._exhausted(Ref(ACCUMULATOR))))
            except HeldNeedsName:
                self._add_in_parts(fold)
        if name not in scope.broken:
            actions = {arm.case: arm.action for arm in arms}
            scope.origin.items.append(("value", name))
            scope.origin.reductions[name] = WrittenReduction(
                "fold", type_, written.over.text, fold.column, arms=self._formulas, actions=actions
            )

    def _add(self, fold: Fold) -> None:
        scope = self._scope
        if self._name.text in scope.broken:
            raise Abandoned
        scope.spans.values.setdefault(fold.name, self._name.span)
        scope.over[fold.name], scope.spans.arms[fold.name] = self._written.over.text, self._spans
        scope.add_item(fold)

    def _add_in_parts(self, fold: Fold) -> None:
        """One fold gives what is held, and another whether the walk came to `exhausted`."""
        expansion = self._expansion(self._written.column.span)
        held, ended = (Ref(expansion.new_name(hint)) for hint in ("held", "ended"))
        arms = (
            Arm(arm.case, "stop_with", FALSE)
            if arm.answers
            else Arm(arm.case, "stop" if arm.action == "stop" else "next")
            for arm in fold.arms
        )
        self._add(replace(fold, name=held.name))
        self._add(Fold(ended.name, BOOL, fold.column, tuple(arms), FALSE, TRUE))
        answer = If(ended, self._exhausted(held, Premise(ended)), held, plain(fold.type))
        self._scope.add_item(Definition("define", fold.name, fold.type, answer))

    def _expansion(self, span: Span, *premises: Premise) -> Expansion:
        return Expansion(self._scope, self._name.text, self._name.alias, span, premises)

    def _column(self) -> Type:
        word = self._written.column
        type_ = self._scope.read(word)
        if type_.kind != "enum" or type_.optional or self._scope.values[word.text].kind != "column":
            note = say("A `fold` reads an enum column that a table writes for each element.")
            raise Fault("E021", word.span, say("a `fold` cannot read this"), note)
        return type_

    def _arm(self, written: tree.Arm, column: Type | None) -> Arm:
        members = self._scope.enum_symbols[column.enum].members if column else {}
        premises = []
        if column and written.case.text in members:
            literal = Literal(Text(members[written.case.text].name), plain(column))
            premises.append(
                Premise(Compare("=", Ref(self._written.column.text), literal), is_arm=True)
            )
        value = key = None
        if written.value:
            value = self._value(
                Typer(self._expansion(written.value.span, *premises)), written.value
            )
            self._kept += [value[0].type] * (written.action != "stop_with")
        if written.key:
            key = self._key(Typer(self._expansion(written.key.span, *premises)), written.key)
        if column is None:
            raise Abandoned
        case = enum_value(self._scope, written.case, column)
        only_once(replace(written.case, text=case), self._spans, "E021")
        self._formulas[case] = tuple(part[1] for part in (value, key) if part)
        return Arm(case, written.action, *(part[0].expression for part in (value, key) if part))

    def _value(self, typer: Typer, written: tree.Expression) -> tuple[Typed, Formula]:
        if (found := typer.typed_as(written, self._answer)).divisor:
            raise unrounded(written.span)
        return found, typer.formula(written)

    def _key(self, typer: Typer, written: tree.Expression) -> tuple[Typed, Formula]:
        """Every `keep_max` shares one slot, so each key must agree with the others."""
        scope, earlier, key = self._scope, self._keys, typer.typed(written)
        key = converted(key, earlier[0], scope.units) if earlier else key
        if key.divisor:
            raise unrounded(written.span)
        if not scope.has_order(key.type) or key.type.optional:
            raise no_order(written.span, key.type).recoded("E103")
        for other in earlier:
            check_fits(key.type, other, written.span)
        earlier += [key.type] * (key.type not in earlier)
        return ranked(scope, key), typer.formula(written)

    def _empty(self) -> Expression:
        written = self._ending("empty")
        found, formula = self._value(Typer(self._expansion(written.span)), written)
        self._formulas["empty"] = (formula,)
        self._kept.append(found.type)
        return found.expression

    def _exhausted(self, held: Ref, *premises: Premise) -> Expression:
        """The accumulator keeps the tax flag of its value, so the line must suit each such flag."""
        written, answer = self._ending("exhausted"), self._answer
        flags = (flagged(answer, type_) for type_ in self._kept if answer.kind == "money")
        for type_ in dict.fromkeys([answer, *flags]):
            typer = Typer(
                self._expansion(written.span, *premises), given={ACCUMULATOR: Typed(held, type_)}
            )
            found, formula = self._value(typer, written)
        self._formulas["exhausted"] = (formula,)
        return found.expression

    def _ending(self, word: str) -> tree.Expression:
        endings = [ending for ending in self._written.endings if ending.keyword.text == word]
        if len(endings) > 1:
            raise second("E021", word, endings[1].keyword.span, endings[0].keyword.span)
        if endings:
            self._spans[word] = endings[0].answer.span
            return endings[0].answer
        label, span = say("this has no `{word}` line", word=word), self._written.column.span
        if word == "empty":
            raise Fault(
                "E022", span, label, say("Add `empty -> ANSWER`, for a list without elements.")
            )
        note = say("Add `exhausted -> held`, or another answer for the end of the walk.")
        raise Fault("E023", span, label, note)
