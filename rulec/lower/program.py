"""A lowered rule: its boundary, and the statements between.

A call runs in this order: the check of each input, `constraints`, the checks of each list (that it
is one, its length, each field of each element), `body`, and the value of each output.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct

from rulec.core.tables import Verdicts
from rulec.lower.integers import Value
from rulec.lower.liveness import pruned, untraced
from rulec.lower.operations import (
    Array,
    Call,
    Const,
    Descend,
    Expr,
    Item,
    Match,
    Pick,
    Position,
    Rank,
    Texts,
    Variable,
    distinct_nodes,
)
from rulec.lower.ports import ListParameter, Parameter, Port, Result
from rulec.lower.readers import Reading
from rulec.lower.statements import (
    Append,
    Assign,
    Branch,
    Decide,
    Fired,
    Fork,
    Function,
    Refuse,
    Statement,
    declared_by,
    expressions_of,
    flattened,
    tree_parts,
)
from rulec.origin.written import WrittenEnum, WrittenRule


class Machine(Struct, frozen=True):
    carry_in: Parameter
    carry_out: Result
    initial: Const
    final: tuple[Const, ...]


@dataclass(frozen=True)
class Program:
    name: str
    alias: str
    digest: str
    enums: tuple[WrittenEnum, ...]
    inputs: tuple[Parameter, ...]
    constraints: tuple[Refuse, ...]
    lists: tuple[ListParameter, ...]
    body: tuple[Statement, ...]
    outputs: tuple[Result, ...]
    machine: Machine | None
    reading: Reading | None  # if some input has a `from`
    rule: WrittenRule  # only for describing the boundary, as a header or a schema does
    verdicts: Verdicts = field(compare=False)  # with `rule`, what it was lowered from
    outlined: tuple[Function, ...]  # `functions`, and those whose calls were all dropped
    values: Mapping[str, Value] = field(compare=False)  # what stands for each declared name
    carried: Mapping[tuple[str, str], Value] = field(compare=False)
    """By a reduction or spread and a part of its state: what holds that between two elements.

    These and `values` are the hints of `equivalence`, which proves each before it uses it.
    """

    @property
    def fields(self) -> tuple[Parameter, ...]:
        """Of all the lists."""
        return tuple(port for each in self.lists for port in each.fields)

    @property
    def ports(self) -> tuple[Port, ...]:
        return (*self.inputs, *self.fields, *self.outputs)

    @property
    def reported(self) -> list[Expr]:
        """All that the outputs are made of."""
        return [value for output in self.outputs for value in output.values]

    @property
    def entry_refusals(self) -> tuple[str, ...]:
        """The texts of the checks before `body`, in order. Each input has one, and they lead."""
        texts = [port.refusal for port in self.inputs] + [each.what for each in self.constraints]
        for elements in self.lists:
            texts += [elements.not_a_list] + [elements.too_long] * (elements.longest is not None)
            texts += (port.refusal for port in elements.fields)
        return tuple(texts)

    @cached_property
    def plain_body(self) -> tuple[Statement, ...]:
        """The body without the trace, and without what only the trace needs."""
        return pruned(untraced(self.body), self.reported)

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        """All of them, the constraints and nested ones included."""
        return (*self.constraints, *flattened(self.body))

    @cached_property
    def decisions(self) -> tuple[Decide, ...]:
        return tuple(each for each in self.statements if isinstance(each, Decide))

    @cached_property
    def trace_entries(self) -> dict[str, dict[int, Fired]]:
        """By table and row, but for those that a Lookup makes."""
        entries: dict[str, dict[int, Fired]] = {}
        for decide in self.decisions:
            for case in () if decide.lookup else decide.cases:
                if case.is_traced or decide.finders:
                    entries.setdefault(case.fired.table, {})[case.fired.row] = case.fired
        return entries

    @cached_property
    def adds_to_trace(self) -> bool:
        return any(decide.traces or decide.finders for decide in self.decisions)

    @cached_property
    def locals(self) -> tuple[Variable, ...]:
        """The variables that statements declare. Every one of them is read."""
        return tuple(dict.fromkeys(it for each in self.statements for it in declared_by(each)))

    @cached_property
    def spelled_locals(self) -> tuple[Variable, ...]:
        """With those of the rows that a lookup stands for, for a target that still writes them."""
        cases = (case for decide in self.decisions if decide.lookup for case in decide.cases)
        working = (each.destination for case in cases for each in case.working)
        return tuple(dict.fromkeys([*self.locals, *working]))

    @cached_property
    def functions(self) -> tuple[Function, ...]:
        """Those that are called, each before those that it calls."""
        called = {node.function for node in self._own_nodes if isinstance(node, Call)}
        for function in reversed(self.outlined):
            if function.signature in called:
                inner = distinct_nodes(*function.expressions)
                called |= {node.function for node in inner if isinstance(node, Call)}
        return tuple(each for each in reversed(self.outlined) if each.signature in called)

    @cached_property
    def in_helpers(self) -> frozenset[Variable]:
        """The variables that belong to a finder or a Function, and not to the rule's function."""
        cases = (case for decide in self.decisions if decide.finders for case in decide.cases)
        found = frozenset(each.destination for case in cases for each in case.working)
        return found.union(*(function.variables for function in self.functions))

    @cached_property
    def reassigned(self) -> frozenset[Variable]:
        changes = (each for each in self.statements if isinstance(each, Assign | Append))
        return frozenset(each.destination for each in changes)

    @cached_property
    def used(self) -> frozenset[Variable]:
        """The variables that some expression reads. A parameter's may be missing."""
        return frozenset(node for node in self.nodes if isinstance(node, Variable))

    @cached_property
    def arrays(self) -> tuple[Array, ...]:
        read = (node.array for node in self.nodes if isinstance(node, Item | Rank | Descend))
        return tuple(dict.fromkeys(read))

    @cached_property
    def picked(self) -> tuple[Texts, ...]:
        return tuple(dict.fromkeys(node.texts for node in self.nodes if isinstance(node, Pick)))

    @cached_property
    def matches(self) -> tuple[Match, ...]:
        return tuple(node for node in self.nodes if isinstance(node, Match))

    @cached_property
    def descents(self) -> tuple[Descend, ...]:
        return tuple(node for node in self.nodes if isinstance(node, Descend))

    @property
    def data(self) -> list[Array | Texts]:
        return [*self.arrays, *self.picked, *(each.texts for each in self.matches)]

    @property
    def has_data(self) -> bool:
        """Whether a target has anything to declare for its lookups."""
        return bool(self.data or self.numbered_enums)

    @property
    def labelled_enums(self) -> tuple[WrittenEnum, ...]:
        """Those that have display names."""
        return tuple(enum for enum in self.enums if any(value.label for value in enum.values))

    @cached_property
    def numbered_enums(self) -> tuple[WrittenEnum, ...]:
        """Those of which a Position is taken."""
        taken = {node.operand.type.enum for node in self.nodes if isinstance(node, Position)}
        return tuple(enum for enum in self.enums if enum.name in taken)

    @cached_property
    def operations(self) -> frozenset[str]:
        """Which operators (`min`, `/`) and expression classes (`StartsWith`) occur."""
        classes = {type(node).__name__ for node in self.nodes}
        return frozenset(classes | {node.op for node in self.nodes if hasattr(node, "op")})

    @cached_property
    def can_contradict(self) -> bool:
        return any(isinstance(s, Refuse) and s.error == "contradiction" for s in self.statements)

    @cached_property
    def nodes(self) -> list[Expr]:
        """Every distinct expression, with all that is inside it."""
        in_functions = (expr for function in self.functions for expr in function.expressions)
        return list(dict.fromkeys([*self._own_nodes, *distinct_nodes(*in_functions)]))

    @cached_property
    def _own_nodes(self) -> list[Expr]:
        roots = [expr for each in self.statements for expr in expressions_of(each)]
        finders = (finder for decide in self.decisions for finder in decide.finders)
        roots += (each.test for each in finders if isinstance(each, Fork))
        parts = (part for it in self.decisions if it.tree for part in tree_parts(it.tree))
        roots += (each.test for each in parts if isinstance(each, Branch))
        return distinct_nodes(*roots, *self.reported)
