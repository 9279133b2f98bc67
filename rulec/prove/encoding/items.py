"""Adds the items of a rule to a Model. internals/certificate.md specifies this encoding."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import assert_never

from rulec import intsets
from rulec.core.expressions import (
    Absent,
    Compare,
    Constant,
    Literal,
    Number,
    Order,
    Ref,
    Remap,
    Truth,
)
from rulec.core.rule import (
    AnyOutput,
    Computation,
    Count,
    Definition,
    Extreme,
    Fold,
    Input,
    Output,
    Reduction,
    Spread,
    Sum,
    Tally,
    Walk,
)
from rulec.core.tables import Column, DefinitionSet, Table
from rulec.core.types import Type
from rulec.intsets import Box, IntSet
from rulec.prove.encoding.expressions import Forms, add_rounding
from rulec.prove.encoding.model import Model, fired_row, rounded
from rulec.prove.encoding.numbering import Numbering, Vocabulary
from rulec.rationals import gcd
from rulec.solve import Alternative, Fact, Form, RowChoice, facts


class Encoder:
    """One copy of a rule's values. `suffix` tells copies apart; they share what has none.

    A value that the system already has is not encoded again.
    """

    def __init__(
        self,
        words: Vocabulary,
        system: Model,
        suffix: Callable[[str], str] = lambda _: "",
        has_element: bool = False,
    ) -> None:
        """Unless it `has_element`, its element stands for any one of a list that may be empty."""
        self.words, self.system, self._suffix = words, system, suffix
        self._has_element = has_element

    def variable(self, name: str) -> str:
        return name + self._suffix(name)

    def has(self, name: str) -> bool:
        return self.variable(name) in self.system.variables

    def declare(self, name: str, type_: Type, step: Fraction = Fraction(1)) -> Form:
        return self.system.add(self.variable(name), self.words.numbering(name, type_, step))

    def forms(self, owner: str) -> Forms:
        return Forms(self.words, self.system, self.variable(owner), self.variable)

    def assume(self, item: str, new: tuple[Fact, ...], over: str = "") -> None:
        """These facts hold after the item. With `over`, they are about an element of that list."""
        self.system.assume(item, self.words.positions[item], "" if self._has_element else over, new)

    def add_inputs(self, inputs: Iterable[Input]) -> None:
        for given in inputs:
            if not self.has(given.name):
                self.declare(given.name, given.type, given.type.wire_step)

    def add_constraints(self) -> None:
        for constraint in self.words.rule.constraints:
            left, right = (self.form(name) for name in (constraint.left, constraint.right))
            self.system.require(facts(left, constraint.op, right))

    def add_items(self, items: Iterable[Computation | Spread]) -> None:
        for item in items:
            if isinstance(item, DefinitionSet):
                if not self.has(item.outputs[0].name):
                    self.add_set(item)
            elif isinstance(item, Spread):
                if not self.has(item.name):
                    within = facts(self.declare(item.name, item.type), "<=", self.form(item.total))
                    self.assume(item.name, within, self.words.per_element[item.name])
            elif not self.has(item.name):
                self.add_definition(item)

    def add_total(self, total: Reduction) -> Form:
        """Known only by its interval."""
        match total:
            case Count():
                step = Fraction(1)
            case Sum():
                step = self._numbering(total.column).step
            case Fold() | Extreme():
                scale = self.words.extents[total.name].scale if total.type.is_ordered else 1
                step = Fraction(1, scale)
            case _:
                assert_never(total)
        return self.declare(total.name, total.type, step)

    def add_bounds(self, walk: Walk) -> None:
        """How each element compares with the results of a walk, for the walks that follow."""
        for total in walk.reductions:
            if relation := bound_of(total, self.words):
                bound = facts(self.form(total.column), relation, self.form(total.name))
                self.assume(walk.reductions[-1].name, bound, walk.over)

    def add_outputs(self, outputs: Iterable[AnyOutput]) -> None:
        for output in (output for output in outputs if isinstance(output, Output)):
            name = rounded(output.name) + self._suffix(output.value)
            if output.rounding and not output.type.optional and name not in self.system.variables:
                grid = output.rounding.grid
                low, high, _ = self.words.extents[output.value].rounded(grid, 1)
                self.system.add(name, Numbering.interval(low, high, grid))
                add_rounding(self.system, name, self.form(output.value), output.rounding.mode)

    def add_definition(self, item: Definition) -> None:
        name, node = self.variable(item.name), item.expression
        if isinstance(node, Compare):
            cases = self.forms(item.name).comparison(name, node)
            self.declare(item.name, item.type)
            self.system.define_by_cases(name, cases)
        elif isinstance(node, Remap):
            self.declare(item.name, item.type)
            operand = self.variable(node.operand.name)
            ours, theirs = self.system.numbering(name), self.system.numbering(operand)
            pairs = [*node.pairs, *[(None, None)] * (theirs.absent is not None)]
            boxes = ({operand: theirs.equal_to(a), name: ours.equal_to(b)} for a, b in pairs)
            self.system.define_by_cases(name, [Alternative(box) for box in boxes])
        else:
            self._add_equation(item)
        if item.keyword in ("constraint", "guard"):
            over = self.words.per_element.get(item.name, "")
            self.assume(item.name, facts(Form.of(name), "=", 1), over)

    def _add_equation(self, item: Definition) -> None:
        name, node = self.variable(item.name), item.expression
        if isinstance(node, Ref):
            # Same step and interval, so the ordinals agree, absent included.
            self.declare(item.name, item.type, self._numbering(node.name).step)
            equation = facts(Form.of(name), "=", Form.of(self.variable(node.name)))
        elif isinstance(node, Literal) and not isinstance(node.constant, Number):
            self.declare(item.name, item.type)
            ordinal = _ordinal(self.system.numbering(name), node.constant)
            equation = facts(Form.of(name), "=", ordinal)
        else:
            form = self.forms(item.name).of(node)
            equation = facts(self.declare(item.name, item.type, form.step), "=", form)
        self.system.define_by_facts(name, equation)

    def add_set(self, group: DefinitionSet) -> None:
        rows = [row for _, row in group.tried()]
        columns = [self.variable(column.name) for column in group.outputs]
        for at, column in enumerate(group.outputs):
            self.add_column(column, [row.outputs[at] for row in rows])
        tied = [(at, name) for at, name in enumerate(columns) if self.ties(group.outputs[at])]
        # A copy of an optional value declares a variable, which a copy of the system must have.
        for at, name in (each for each in tied if group.outputs[each[0]].type.optional):
            for copied in dict.fromkeys(c for c in group.column(at) if isinstance(c, Ref)):
                self.assignment(name, copied)

        @cache
        def writes(index: int) -> Alternative:
            parts = [self.assignment(name, rows[index].outputs[at]) for at, name in tied]
            box = {name: runs for part in parts for name, runs in part.box.items()}
            return Alternative(box, tuple(fact for part in parts for fact in part.facts))

        fired = fired_row(group.name) + self._suffix(group.outputs[0].name)
        boxes = [box for table in reversed(group.tables) for box in self._boxes(table)]
        tested = self._domains(map(self.variable, group.inputs))
        choice = RowChoice(fired, tested, boxes, writes, self._domains(n for _, n in tied))
        self.system.add(fired, Numbering(intsets.between(0, max(len(rows) - 1, 0))))
        self.system.define_by_rows((name for _, name in tied), choice)

    def ties(self, column: Column) -> bool:
        """Whether the column is linked to the row that writes it."""
        return True

    def add_column(self, column: Column, written: list[Constant | Ref]) -> None:
        names = list(dict.fromkeys(value.name for value in written if isinstance(value, Ref)))
        numbers = [value.value for value in written if isinstance(value, Number)]
        step = gcd([*numbers, *(self._numbering(name).step for name in names)])
        numbering = self.words.numbering(column.name, column.type, step)
        literals = (value for value in written if not isinstance(value, Ref | Absent))
        runs = list(intsets.of(_ordinal(numbering, value) for value in literals))
        for name in names:
            runs += self.words.numbering(name, self.words.types[name], step).present
        if runs or column.type.optional:  # a table without rows keeps the widest domain
            numbering = replace(numbering, present=intsets.union(runs))
        self.system.add(self.variable(column.name), numbering)

    def assignment(self, variable: str, value: Constant | Ref | Form) -> Alternative:
        """What is known when this value is written to the variable."""
        if isinstance(value, Form):
            equation = facts(self.system.form(variable), "=", value)
        elif not isinstance(value, Ref):
            ordinal = _ordinal(self.system.numbering(variable), value)
            return Alternative({variable: intsets.only(ordinal)})
        elif self._numbering(value.name).absent is None:
            equation = facts(self.system.form(variable), "=", self.form(value.name))
        else:
            equation = self._optional_copy(variable, self.variable(value.name))
        return Alternative.defining(variable, equation)

    def _optional_copy(self, variable: str, copied: str) -> tuple[Fact, ...]:
        view = f"{variable}<{copied}"
        if view not in self.system.variables:
            ours, theirs = self.system.numbering(variable), self.system.numbering(copied)
            same = facts(self.system.add(view, ours), "=", self.system.form(copied))
            neither = Alternative({view: ours.equal_to(None), copied: theirs.equal_to(None)})
            both = Alternative.of({view: ours.present, copied: theirs.present}, same)
            self.system.define_by_cases(view, [neither, both])
        return facts(Form.of(variable), "=", Form.of(view))

    def _boxes(self, table: Table) -> list[Box]:
        boxes: list[dict[str, IntSet]] = [{} for _ in table.rows]
        for at, name in enumerate(map(self.variable, table.inputs)):
            numbering = self.system.numbering(name)
            known: dict[int, IntSet] = {}  # by id: rows share their equal cells, which hash slowly
            for box, row in zip(boxes, table.rows, strict=True):
                cell = row.cells[at]
                if (runs := known.get(id(cell))) is None:
                    runs = known[id(cell)] = numbering.accepted(cell)
                if runs != numbering.domain:
                    box[name] = intsets.intersect(box[name], runs) if name in box else runs
        return list(boxes)

    def _domains(self, variables: Iterable[str]) -> Box:
        return {name: self.system.variables[name].domain for name in variables}

    def _numbering(self, name: str) -> Numbering:
        return self.system.numbering(self.variable(name))

    def form(self, name: str) -> Form:
        return self.system.form(self.variable(name))


def _ordinal(numbering: Numbering, constant: Constant) -> int:
    ordinal = numbering.ordinal(constant.value)
    assert ordinal is not None, constant
    return ordinal


def adds_up_column(tally: Tally, words: Vocabulary) -> bool:
    """Whether it is the sum of its column's variable. A count of `true` is."""
    if isinstance(tally, Sum):
        return True
    return tally.counted == Truth(True) and not words.types[tally.column].optional


def bound_of(total: Reduction, words: Vocabulary) -> Order | None:
    """How the column of every element compares with the result."""
    match total:
        case Sum():
            return None if total.is_signed else "<="
        case Count():
            return "<=" if adds_up_column(total, words) else None
        case Extreme():
            return None if total.where else "<=" if total.op == "max" else ">="
        case Fold():
            return None


def encode_rule(encoder: Encoder) -> Model:
    """Fields stand for one arbitrary element, and what a walk computes is left free."""
    rule = encoder.words.rule
    encoder.add_inputs((*rule.inputs, *rule.fields))
    encoder.add_constraints()
    for part in rule.body:
        if not isinstance(part, Walk):
            encoder.add_items([part])
            continue
        encoder.add_items(part.each)
        for total in (each for each in part.reductions if not encoder.has(each.name)):
            encoder.add_total(total)
        if part is not rule.walks(part.over)[-1]:
            encoder.add_bounds(part)
    encoder.add_outputs(rule.outputs)
    return encoder.system
