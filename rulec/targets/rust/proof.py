"""Prepares the Kani harnesses of a rule.

They take every value through `any::within`, in a fixed order, so that the integers of a
counterexample can be read back as a call: the inputs, and then for each list its length and the
fields of as many elements as its bound. An optional takes 0 or 1 for its presence, and then a value
in either case. A string takes its length, and then as many bytes as the bound on strings.
`digits` take one digit at a time.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulec.core import refusals
from rulec.core.dataflow import expressions_in
from rulec.core.expressions import Allocate, subexpressions
from rulec.core.names import is_internal
from rulec.core.rule import Spread
from rulec.core.tables import DefinitionSet, Table
from rulec.lower.operations import (
    Among,
    Const,
    Descend,
    Expr,
    Match,
    Rank,
    StartsWith,
    variables_in,
)
from rulec.lower.ports import Parameter
from rulec.lower.program import Program
from rulec.lower.statements import Decide, ForEach, Refuse, Statement, declared_by, flattened
from rulec.targets.header import header_lines
from rulec.targets.identifiers import Scope, private_stem, snake
from rulec.targets.rust.hashing import hash_table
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
        scope = Scope([*names.variable.values(), *names.list.values()])
        self.no_harness = _why_none(program)
        self.answers = scope.mint(f"{names.function}_answers", snake)
        self.rows = list(self._counted_tables(scope))
        self.count_rows, self.wanted, self.matching = map(
            scope.mint, ("count_rows", "wanted_table", "matching")
        )
        self.length = {over: scope.mint("length") for over in program.lists}
        self.cut_short = [
            over
            for over in program.lists
            if over.longest is None or over.longest > LONGEST_WHOLE_LIST
        ]
        self.list_bounds = {
            over: SMALL_BOUND if over in self.cut_short else over.longest or 0
            for over in program.lists
        }
        self.texts = [it for it in (*program.inputs, *program.fields) if it.type.kind == "string"]
        """The ports that are a string or `digits`."""
        self.longest_text = max((len(text.encode()) for text in _compared(program)), default=0)
        takes_strings = any(port.kind == "string" for port in self.texts)
        self.string_bound = self.longest_text + 1 if takes_strings else 0
        widths = (port.declared.width for port in self.texts)
        items = (len(port.values) for port in program.outputs if port.is_list)
        self.longest_fixed = max([0, *widths, *items])
        self.longest_loop = max([*self._searches(), self.longest_fixed, *self.list_bounds.values()])

    def _searches(self) -> Iterator[int]:
        """The most turns of each loop that searches a long table."""
        for node in self._program.nodes:
            if isinstance(node, Rank):
                yield len(node.array.items).bit_length()
            elif isinstance(node, Match):
                yield hash_table(node.texts.items).longest_search
                yield self.longest_text + 1  # for its bytes, and for the lengths of its prefixes
            elif isinstance(node, Descend):
                yield _depth(node.array.items)

    def bound(self, with_lists: bool) -> str:
        """The calls that a harness is limited to. Empty if it takes every admitted one."""
        ports = self.texts if with_lists else self._program.inputs
        parts = [f"lists of up to {SMALL_BOUND} elements"] * bool(with_lists and self.cut_short)
        if any(port.kind == "string" for port in ports):
            parts.append(
                f"strings of up to {self.string_bound} byte{'s' * (self.string_bound > 1)}"
            )
        return " and ".join(parts)

    def slots(self, port: Parameter) -> int:
        """How many values of the port a call holds at once."""
        return next((most for over, most in self.list_bounds.items() if port in over.fields), 1)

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
        """The body up to the last counted table, less the W114 guards, which hide an overlap."""
        body = self._program.body
        statements = body[: body.index(self.rows[-1].decide) + 1]
        return [it for it in statements if not (isinstance(it, Refuse) and it.error != "input")]

    def admitting_statements(self) -> list[Statement]:
        """Every constraint, and what those need."""
        program = self._program
        texts = {each.refusal for each in program.rule.conditions()}
        ends = (
            n for n, it in enumerate(program.body, 1) if isinstance(it, Refuse) and it.what in texts
        )
        return [*program.constraints, *program.body[: max(ends, default=0)]]

    def allowed_refusals(self) -> list[tuple[str, str]]:
        """The variant and text of each refusal that the rule has for a call within its ranges."""
        rule = self._program.rule
        of_reductions = filter(None, map(refusals.of_reduction, rule.reductions()))
        found = [(kind.title(), text) for kind, text in of_reductions]
        found += (("Input", guard.refusal) for guard in rule.guards())
        spreads = (item for item in rule.items() if isinstance(item, Spread))
        found += (("Input", refusals.nothing_to_spread_over(spread)) for spread in spreads)
        return list(dict.fromkeys(found))

    def any(self, port: Parameter) -> str:
        """Code for any value of the port, without its unit. A field's code reads `slot`."""
        is_field = port in self._program.fields
        if port in self.texts:
            value = f"self::text_{self.texts.index(port)}({'slot' if is_field else 0})"
        elif port.declared.is_ordered:
            ends = map(self._spell.integer, (port.low, port.high))
            value = f"self::within({', '.join(ends)})"
        elif port.type.kind == "bool":
            value = "self::truth()"
        else:
            value = f"self::any_{self._spell.names.enum[port.type.enum]}()"
        is_owned = is_field and port in self.texts
        if port.type.optional:
            return f"self::truth().then_some({value})" + ".map(self::owned)" * is_owned
        return f"self::owned({value})" if is_owned else value

    def in_unit(self, port: Parameter, value: str) -> str:
        if not (unit := self._spell.names.unit[port]):
            return value
        return f"{value}.map({unit})" if port.type.optional else f"{unit}({value})"

    def plan(self) -> ProofPlan:
        program = self._program
        header = header_lines(program)
        if self.no_harness:
            return ProofPlan(
                PLAN_FORMAT, header, program.rule, self.no_harness, verdicts=program.verdicts
            )
        return ProofPlan(
            PLAN_FORMAT,
            header,
            program.rule,
            answers=self.answers,
            rows=[harness.name for harness in self.rows],
            list_bounds={over.name: most for over, most in self.list_bounds.items()},
            string_bound=self.string_bound,
            longest_text=self.longest_text,
            longest_loop=self.longest_loop,
            bound=self.bound(with_lists=True),
            bound_of_rows=self.bound(with_lists=False),
            comments={it.name: f"// {comment(it.note)}" for it in program.decisions},
            holders=dict(self._holders()),
            out_of_scope=dict(self._out_of_scope()),
            formulas=self._formulas(),
            verdicts=program.verdicts,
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
        ports = (*program.inputs, *program.fields)
        unread = {port.name: spell.bare(port) for port in ports if port.kind != "digits"}
        for name, value in program.values.items():
            computed = declared.issuperset(variables_in(value.expr))
            code = spell(value.expr) if computed else unread.get(name, "")
            yield (
                name,
                Holder(code and _as_option(value.expr, code), value.step, value.low, value.high),
            )

    def _out_of_scope(self) -> Iterator[tuple[str, list[str]]]:
        """A pass declares only those values of its elements that it reads."""
        program = self._program
        loops = [each for each in program.body if isinstance(each, ForEach)]
        declared = {id(loop): _declared_in(loop) for loop in loops}
        of_elements = set[Expr]().union(*declared.values())
        for loop in loops:
            hidden = of_elements - declared[id(loop)]
            names = {
                name
                for name, value in program.values.items()
                if not hidden.isdisjoint(variables_in(value.expr))
            }
            # A field that nothing reads is taken from the element, if the loop names that.
            reachable = loop.over.fields if loop.fields else ()
            unread = (it for it in program.fields if it.variable not in of_elements)
            names.update(port.name for port in unread if port not in reachable)
            for each in flattened(loop.body):
                if isinstance(each, Decide) and names:
                    yield each.name, sorted(names)


def _depth(nodes: Sequence[int]) -> int:
    """Of a decision diagram. A node is four integers, of which the last two are jumps forward."""
    below: dict[int, int] = {}
    for at in reversed(range(0, len(nodes), 4)):
        below[at] = 1 + max(below.get(jump, 0) for jump in nodes[at + 2 : at + 4])
    return below[0]


def _declared_in(loop: ForEach) -> set[Expr]:
    return {*loop.fields, *(it for each in flattened(loop.body) for it in declared_by(each))}


def _compared(program: Program) -> Iterator[str]:
    """The texts that a string may be tested against."""
    yield from (text for each in program.matches for text in each.texts.items)
    for node in program.nodes:
        if isinstance(node, StartsWith):
            yield from node.prefixes
        for each in node.members if isinstance(node, Among) else (node,):
            if isinstance(each, Const) and each.type.kind == "string" and each.value:
                yield str(each.value)


def _as_option(value: Expr, code: str) -> str:
    type_ = value.type
    if isinstance(value, Const) and value.value is None:
        return "None"
    if type_.kind in ("int", "string"):
        return code if type_.optional else f"Some({code})"
    return f"{code}.map(|value| value as i64)" if type_.optional else f"Some(({code}) as i64)"


def _why_none(program: Program) -> str:
    formulas = (each for item in program.rule.items() for each in expressions_in(item))
    if any(isinstance(node, Allocate) for each in formulas for node in subexpressions(each)):
        return "allocate divides by a variable, which a model checker does not finish"
    return ""
