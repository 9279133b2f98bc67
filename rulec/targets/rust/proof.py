"""Prepares the Kani harnesses of a rule.

They take every value through `any::within`, in a fixed order, so that the integers of a
counterexample can be read back as a call: the inputs, the list's length, then each element's
fields. An optional takes 0 or 1 for its presence, and then a value in either case.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rulec.core import refusals
from rulec.core.dataflow import expressions_in
from rulec.core.expressions import Allocate, subexpressions
from rulec.core.names import is_internal
from rulec.core.tables import DefinitionSet, Table
from rulec.lower.operations import Const, Expr, Rank, variables_in
from rulec.lower.ports import Parameter
from rulec.lower.program import Program
from rulec.lower.statements import Decide, ForEach, Refuse, Statement
from rulec.targets.header import header_lines
from rulec.targets.identifiers import Scope, private_stem, snake
from rulec.targets.rust.proof_plan import PLAN_FORMAT, Holder, ProofPlan
from rulec.targets.rust.spelling import RustSpelling
from rulec.targets.text import comment

LONGEST_WHOLE_LIST = 20
"""A list whose cap is at most this is checked up to its cap."""
SMALL_BOUND = 4
"""Any other list is checked up to this length."""


class RowsHarness(NamedTuple):
    name: str
    table: Table
    decide: Decide


class Harnesses:
    def __init__(self, spell: RustSpelling) -> None:
        self._spell = spell
        self._program = program = spell.program
        names = spell.names
        scope = Scope([*names.variable.values(), names.elements])
        self.no_harness = _why_none(program)
        self.answers = scope.mint(f"{names.function}_answers", snake)
        self.rows = list(self._counted_tables(scope))
        self.count_rows, self.wanted, self.matching, self.length = map(
            scope.mint, ("count_rows", "wanted_table", "matching", "length")
        )
        cap = program.elements.longest if program.elements else 0
        self.bounded = cap is None or cap > LONGEST_WHOLE_LIST
        self.list_bound = SMALL_BOUND if self.bounded or cap is None else cap
        searched = (node.array.items for node in program.nodes if isinstance(node, Rank))
        self.halvings = max(map(len, searched), default=0).bit_length()
        widths = (port.declared.width for port in program.inputs)
        items = (len(port.values) for port in program.outputs if port.is_list)
        self.longest_fixed = max([0, *widths, *items])

    def _counted_tables(self, scope: Scope) -> Iterator[RowsHarness]:
        """Those in which one row fires, and that do not depend on the list.

        A set of clauses goes by its first.
        """
        written = self._program.rule.origin.tables
        decisions = {decide.name: decide for decide in self._program.decisions}
        for phase, item in self._program.rule.phases():
            if phase == "before" and isinstance(item, DefinitionSet) and not is_internal(item.name):
                tables = [table for table in item.tables if not written[table.name].is_clause]
                for table in tables or item.tables[:1]:
                    stem = f"{private_stem(written[table.name].alias, 'table')}_rows"
                    yield RowsHarness(scope.mint(stem, snake), table, decisions[item.name])

    def counting_statements(self) -> list[Statement]:
        """The body up to the last counted table, less the guards, which would hide an overlap."""
        body = self._program.body
        statements = body[: body.index(self.rows[-1].decide) + 1]
        return [each for each in statements if not isinstance(each, Refuse)]

    def admitting_statements(self) -> list[Statement]:
        """Every constraint, and what those need."""
        program = self._program
        texts = {each.refusal for each in program.rule.conditions()}
        ends = (
            n for n, it in enumerate(program.body, 1) if isinstance(it, Refuse) and it.what in texts
        )
        return [*program.constraints, *program.body[: max(ends, default=0)]]

    def allowed_refusals(self) -> list[tuple[str, str]]:
        """The variant and text of each refusal that a list of admitted elements may meet."""
        possible = map(refusals.of_reduction, self._program.rule.reductions())
        return [(kind.title(), text) for kind, text in filter(None, possible)]

    def any(self, port: Parameter) -> str:
        """Code for any value of the port, without its unit."""
        if port.declared.is_ordered:
            ends = map(self._spell.integer, (port.low, port.high))
            value = f"self::within({', '.join(ends)})"
            if port.kind == "digits":
                value = f"self::digits_of_input_{self._program.inputs.index(port)}({value})"
        elif port.type.kind == "bool":
            value = "self::truth()"
        else:
            value = f"self::any_{self._spell.names.enum[port.type.enum]}()"
        return f"self::truth().then_some({value})" if port.type.optional else value

    def in_unit(self, port: Parameter, value: str) -> str:
        if not (unit := self._spell.names.unit[port]):
            return value
        return f"{value}.map({unit})" if port.type.optional else f"{unit}({value})"

    def plan(self) -> ProofPlan:
        program = self._program
        header = header_lines(program)
        if self.no_harness:
            return ProofPlan(PLAN_FORMAT, header, program.rule, self.no_harness)
        return ProofPlan(
            PLAN_FORMAT,
            header,
            program.rule,
            answers=self.answers,
            rows=[harness.name for harness in self.rows],
            list_bound=self.list_bound,
            halvings=self.halvings,
            longest_fixed=self.longest_fixed,
            bounded=self.bounded,
            comments={it.name: f"// {comment(it.note)}" for it in program.decisions},
            holders=dict(self._holders()),
            formulas=self._formulas(),
        )

    def _formulas(self) -> dict[str, dict[int, dict[str, str]]]:
        program, spell = self._program, self._spell
        columns = (column.name for group in program.rule.sets() for column in group.outputs)
        named = {program.values[name].expr: name for name in columns if name in program.values}
        formulas = defaultdict[str, dict[int, dict[str, str]]](dict)
        for decide in program.decisions:
            for case in (case for case in decide.cases if case.has_formulas):
                lines = map(str.strip, spell.write.block(case.working).split("\n"))
                working = " ".join(line for line in lines if not line.startswith("//"))
                formulas[case.source.table][case.source.row] = {
                    named[column]: f"{{ {working}{_as_option(value, spell(value))} }}"
                    for column, value in zip(decide.destinations, case.values, strict=True)
                }
        return formulas

    def _holders(self) -> Iterator[tuple[str, Holder]]:
        program, spell = self._program, self._spell
        declared = {*program.locals, *program.used}
        # What the body does not read is still in the parameter, or in the element.
        ports = program.inputs
        if any(isinstance(it, ForEach) and it.fields for it in program.body):
            ports += program.fields
        unread = {port.name: spell.bare(port) for port in ports if port.kind != "digits"}
        for name, value in program.values.items():
            computed = declared.issuperset(variables_in(value.expr))
            code = spell(value.expr) if computed else unread.get(name, "")
            yield (
                name,
                Holder(code and _as_option(value.expr, code), value.step, value.low, value.high),
            )


def _as_option(value: Expr, code: str) -> str:
    type_ = value.type
    if isinstance(value, Const) and value.value is None:
        return "None"
    if type_.kind in ("int", "string"):
        return code if type_.optional else f"Some({code})"
    return f"{code}.map(|value| value as i64)" if type_.optional else f"Some(({code}) as i64)"


def _why_none(program: Program) -> str:
    for port in (*program.inputs, *program.fields):
        if port.kind == "string" or (port.kind == "digits" and port in program.fields):
            return f"{port.name} is a string, which a model checker cannot leave open"
    formulas = (each for item in program.rule.items() for each in expressions_in(item))
    if any(isinstance(node, Allocate) for each in formulas for node in subexpressions(each)):
        return "allocate divides by a variable, which a model checker does not finish"
    return ""
