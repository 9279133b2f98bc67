"""Turns a checked rule into its program.

Every number becomes a count of some step. Inputs keep their wire step, and arithmetic takes the
largest step that is exact. That is never finer than the checker's scale, so what the checker holds
to int64 fits here too.
"""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from fractions import Fraction

from msgspec.structs import replace

from rulec.core import refusals
from rulec.core.codec import meaning_digest
from rulec.core.dataflow import names_bound
from rulec.core.expressions import OPPOSITE, Binary
from rulec.core.extents import extents
from rulec.core.names import is_internal, written_name
from rulec.core.rule import (
    AnyOutput,
    Computation,
    Count,
    Definition,
    EachOutput,
    Elements,
    Extreme,
    Fold,
    Input,
    ListOutput,
    Output,
    Spread,
    Sum,
    Walk,
)
from rulec.core.tables import DefinitionSet, Verdicts
from rulec.core.types import INT64_MAX, Type
from rulec.lower import calendar
from rulec.lower.arrangement import arranged
from rulec.lower.block import Block, value_type
from rulec.lower.definitions import Definitions
from rulec.lower.expressions import (
    comparison,
    rounded_where_present,
    summed_names,
)
from rulec.lower.folds import FoldLowering
from rulec.lower.integers import LoweringError, Value
from rulec.lower.layout import laid_out
from rulec.lower.liveness import pruned
from rulec.lower.logic import all_of, opened
from rulec.lower.operations import FALSE, Const, Digits, ValueType, Variable
from rulec.lower.outlining import Outliner, Pattern
from rulec.lower.passes import new_column, with_kept_values
from rulec.lower.ports import ListParameter, Parameter, Result
from rulec.lower.program import Machine, Program
from rulec.lower.projections import lower_reading
from rulec.lower.statements import Break, ForEach, Refuse
from rulec.lower.tables import SetLowering
from rulec.lower.walks import Pass, lower_extreme, lower_spread, lower_tally
from rulec.origin.formulas import Operation
from rulec.origin.written import WrittenRule


def lower(rule: WrittenRule, verdicts: Verdicts) -> Program:
    """The rule must have passed the checker. Raises LoweringError if an operation may overflow."""
    return _Lowering(rule, verdicts, calendar.patterns()).program()


def without_functions(program: Program) -> Program:
    """For a target that has none: the same arithmetic, in place of each call."""
    if not program.functions:
        return program
    inline = _Lowering(program.rule, program.verdicts, ()).program()
    return dataclasses.replace(inline, alias=program.alias)


class _Lowering:
    def __init__(self, rule: WrittenRule, verdicts: Verdicts, patterns: Sequence[Pattern]) -> None:
        self.rule, self.aliases = rule, rule.origin.aliases
        self.arrangement = arranged(rule, verdicts)
        self.verdicts, self.outliner = verdicts, Outliner(patterns)
        self.definitions = Definitions(rule, self.outliner)
        self.notes = self.definitions.notes
        self.sets = SetLowering(
            rule.origin, self.definitions, self.arrangement.in_rows, verdicts.undecided_pairs
        )
        self.extents = extents(rule)
        self.totals = {
            part: item.name
            for item in rule.items()
            if isinstance(item, Definition)
            for part in summed_names(item.expression)
            if is_internal(part)
        }
        """For each row's or band's part of a table's total, the total. They share its step."""
        self.block = Block({}, outliner=self.outliner)
        self.inputs = tuple(map(self._parameter, rule.inputs))
        self.lists = {each.name: self._list(each) for each in rule.lists}
        self.walk_indexes = itertools.count()
        self.carried: dict[tuple[str, str], Value] = {}
        self.columns: dict[str, Variable] = {}
        """By name, what holds each output that has an item for each element."""

    def program(self) -> Program:
        rule, inputs = self.rule, self.inputs
        constraints = tuple(self._constraints())
        self._read_digits(self.block, inputs)
        self._parts(self.block, self.arrangement.body)
        outputs = tuple(map(self._result, rule.outputs))
        body = pruned(self.block.statements, (value for it in outputs for value in it.values))
        return Program(
            name=rule.name,
            alias=rule.origin.alias,
            digest=meaning_digest(rule),
            enums=tuple(rule.origin.enums.values()),
            inputs=inputs,
            constraints=constraints,
            lists=tuple(self.lists.values()),
            body=laid_out(with_kept_values(body), self.definitions.enums),
            outputs=outputs,
            machine=self._machine(outputs),
            reading=lower_reading(rule, inputs),
            rule=rule,
            verdicts=self.verdicts,
            outlined=tuple(self.outliner.functions),
            values=self.block.values,
            carried=self.carried,
        )

    def _parameter(self, given: Input) -> Parameter:
        alias, type_, step = self.aliases[given.name], _port_type(given.type), given.type.wire_step
        variable = Variable(alias, type_)
        low, high = (0, 0) if given.range is None else (given.range.low, given.range.high)
        inside = Digits(variable) if given.type.kind == "digits" else variable
        value = self.block.values[given.name] = Value(inside, low // step, high // step, step)
        refusal = refusals.bad_input(self.rule, given)
        return Parameter(
            given.name, alias, given.type, type_, variable, refusal, value.low, value.high
        )

    def _read_digits(self, block: Block, ports: Iterable[Parameter]) -> None:
        """From here on, each `digits` is a variable that holds its number."""
        for port in ports:
            if port.kind == "digits":
                alias, (present, text) = f"{port.alias}_number", opened(port.variable)
                number = Value(Digits(text), port.low, port.high)
                block.values[port.name] = (
                    block.where(alias, present, number)
                    if port.type.optional
                    else block.let(alias, number)
                )

    def _constraints(self) -> Iterable[Refuse]:
        values = self.block.values
        for each in self.rule.constraints:
            broken = comparison(OPPOSITE[each.op], values[each.left], values[each.right])
            if broken != FALSE:
                yield Refuse(broken, "input", refusals.broken_constraint(each))

    def _step(self, name: str) -> Fraction:
        """The step of a value that several rows or arms can supply."""
        if (extent := self.extents.get(name)) is None:
            return Fraction(1)
        total = self.extents.get(self.totals.get(name, ""), extent)
        fits = extent.magnitude * total.scale <= INT64_MAX
        return Fraction(1, total.scale if fits else extent.scale)

    def _list(self, elements: Elements) -> ListParameter:
        longest = self.rule.longest_list(elements.name)
        return ListParameter(
            elements.name,
            self.rule.origin.list_aliases[elements.name],
            tuple(map(self._parameter, elements.fields)),
            refusals.not_a_list(elements),
            longest,
            refusals.list_too_long(elements, longest),
        )

    def _parts(self, block: Block, parts: Iterable[Computation | Spread | Walk]) -> None:
        for part in parts:
            match part:
                case Definition():
                    self.definitions.lower(block, part, inline=self._is_margin(part))
                case DefinitionSet():
                    steps = [self._step(column.name) for column in part.outputs]
                    self.sets.lower(block, part, steps)
                case Walk():
                    self._walk(block, part)
                case Spread():
                    raise LoweringError("a spread is always in a walk")

    def _is_margin(self, definition: Definition) -> bool:
        """Cells test such a difference against 0, which is written as a comparison of its sides."""
        formula = definition.expression
        is_difference = isinstance(formula, Binary) and formula.op == "-"
        return is_difference and definition.name in self.arrangement.only_tested

    def _walk(self, before: Block, walk: Walk) -> None:
        over = self.lists[walk.over]
        own = Pass(over, before, before.nested(), before.nested(), self.carried)
        self._read_digits(own.loop, over.fields)
        for part in walk.each:
            if isinstance(part, Spread):
                lower_spread(part, self._spread_alias(part), own, self.notes.spread(part))
            else:
                self._parts(own.loop, [part])
        self._reductions(own, walk)
        known = {port.name for port in over.fields}.union(*map(names_bound, walk.each))
        for output in self.rule.outputs:
            if isinstance(output, EachOutput) and output.over == walk.over:
                is_ready = output.value in known or not (walk.each or walk.reductions)
                if is_ready and output.name not in self.columns:
                    self._column(own, output)
        fields = tuple(port.variable for port in over.fields)
        before.emit(ForEach(fields, tuple(own.loop.statements), over, next(self.walk_indexes)))
        before.statements += own.after.statements

    def _spread_alias(self, spread: Spread) -> str:
        """One that is all of a formula takes the name that is defined by it."""
        written = self.rule.origin.definitions.get(owner := written_name(spread.name))
        formula = written and written.formula
        is_whole = isinstance(formula, Operation) and formula.operator == "spread"
        return self.aliases.get(owner if is_whole else "", self.aliases[spread.name])

    def _reductions(self, own: Pass, walk: Walk) -> None:
        is_only_fold = len(self.rule.folds()) == 1
        may_end = self.rule.may_end_early(walk)
        stops = []
        for reduction in walk.reductions:
            alias = self.aliases[reduction.name]
            match reduction:
                case Count() | Sum():
                    lower_tally(reduction, alias, own, self.notes.reduction(reduction))
                case Extreme():
                    lower_extreme(reduction, alias, own, self.notes.reduction(reduction))
                case Fold():
                    steps = self._step(reduction.accumulator), self._step(reduction.name)
                    may_break = may_end and not walk.reductions[1:]
                    fold = FoldLowering(reduction, alias, *steps)
                    stops.append(fold.lower(own, self.rule.origin, is_only_fold, may_break))
        if may_end:
            own.loop.emit_if(all_of(stops), Block({}, [Break()]))

    def _column(self, own: Pass, output: EachOutput) -> None:
        loop, alias = own.loop, self.aliases[output.name]
        value = self._on_wire(loop, output, loop.values[output.value], value_type(output.type))
        item = loop.named(f"{alias}_item", value).expr
        assert isinstance(item, Variable | Const)
        let, append = new_column(f"each_{alias}", item, output.over)
        own.before.emit(let)
        loop.emit(append)
        self.columns[output.name] = let.destination

    def _on_wire(self, block: Block, output: AnyOutput, value: Value, type_: ValueType) -> Value:
        alias = self.aliases[output.name]
        if rounding := output.rounding:  # which also counts a list's items in steps of the grid
            value = rounded_where_present(block, alias, value, rounding.mode, rounding.grid)
        return block.stored(f"{alias}_wire", value, type_, output.type.wire_step)

    def _result(self, output: AnyOutput) -> Result:
        block, type_ = self.block, value_type(output.type)
        match output:
            case Output():
                wires = [self._on_wire(block, output, block.values[output.value], type_).expr]
            case ListOutput():
                type_, items = (
                    replace(type_, optional=True),
                    map(block.values.__getitem__, output.items),
                )
                values = (item for item in items if opened(item.expr)[0] != FALSE)
                wires = [self._on_wire(block, output, value, type_).expr for value in values]
            case EachOutput():
                if output.name not in self.columns:  # it reports what no walk works out
                    self._walk(block, Walk(output.over, (), ()))
                wires = [self.columns[output.name]]
        alias, port = self.aliases[output.name], _port_type(output.type)
        return Result(output.name, alias, output.type, port, tuple(wires), output.rounding)

    def _machine(self, outputs: tuple[Result, ...]) -> Machine | None:
        if (machine := self.rule.machine) is None:
            return None
        carry_in = next(port for port in self.inputs if port.name == machine.carry_in)
        carry_out = next(port for port in outputs if port.name == machine.carry_out)
        state = carry_in.type.required
        final = tuple(Const(name, state) for name in machine.final)
        return Machine(carry_in, carry_out, Const(machine.initial, state), final)


def _port_type(declared: Type) -> ValueType:
    if declared.kind == "digits":
        return ValueType("string", optional=declared.optional)
    return value_type(declared)
