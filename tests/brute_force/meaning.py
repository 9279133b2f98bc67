"""A rule as text together with what it means, in plain Python that shares nothing with rulec.

A scope is a dict from names to values. Each item's `bind` adds its own names to one.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import floor

from tests.brute_force.kinds import STRING, Kind

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ROUNDS_AWAY = {
    "down": lambda whole, rest: False,
    "up": lambda whole, rest: rest > 0,
    "half_up": lambda whole, rest: 2 * rest >= 1,
    "half_down": lambda whole, rest: 2 * rest > 1,
    "half_even": lambda whole, rest: 2 * rest > 1 or (2 * rest == 1 and whole % 2 == 1),
}


def rounded(mode, value, grid):
    steps = abs(Fraction(value)) / grid
    whole = floor(steps)
    size = Fraction(grid) * (whole + ROUNDS_AWAY[mode](whole, steps - whole))
    return size if value >= 0 else -size


class Refused(Exception):
    """The call has no answer. The argument is `input` or `contradiction`."""


class Gap(Exception):
    """No row matches."""


@dataclass(frozen=True)
class Name:
    text: str
    kind: Kind
    domain: tuple = ()  # for an input, field, count or sum: every value that it may have
    exact: bool = True  # false once it depends on something that the proofs only approximate

    @property
    def range_text(self):
        present = [value for value in self.domain if value is not None]
        return f"range >={self.kind.spell(min(present))} <={self.kind.spell(max(present))}"

    def declaration(self):
        return f"  {self.text} : {self.kind.text} {self.range_text if self.kind.is_ordered else ''}"

    def admits(self, value):
        return isinstance(value, str) if self.kind.base == STRING.base else value in self.domain


@dataclass(frozen=True)
class Term:
    """An expression or an output cell."""

    text: str
    value: Callable  # of a scope
    exact: bool = True


def literal(kind, value):
    return Term(kind.spell(value), lambda scope: value)


def reference(name):
    return Term(name.text, operator.itemgetter(name.text), name.exact)


@dataclass(frozen=True)
class Cell:
    text: str
    accepts: Callable


@dataclass
class Definition:
    name: Name
    term: Term
    claim: tuple | None = None  # a derive's range

    @property
    def names(self):
        return [self.name]

    def lines(self):
        kind = self.name.kind
        # A step here would bind later cells to it, which a computed value need not keep to.
        line = f"{self.name.text} : {kind.base} = {self.term.text}"
        if self.claim is None:
            return [f"define {line}"]
        low, high = (kind.spell(Fraction(end)) for end in self.claim)
        return [f"derive {line} range >={low} <={high}"]

    def bind(self, scope, trace):
        scope[self.name.text] = self.term.value(scope)


@dataclass(eq=False)
class Row:
    cells: dict  # by the column's Name.text
    outputs: list

    def matches(self, scope):
        return all(cell.accepts(scope[column]) for column, cell in self.cells.items())


@dataclass(eq=False)
class Table:
    name: str
    columns: list
    rows: list
    policy: str = "unique"
    overrides: list = field(default_factory=list)  # of (Table, a row's number or None for all)
    is_clause: bool = False

    def ids(self):
        return [(self.name, number) for number in range(1, len(self.rows) + 1)]

    def lines(self, outputs):
        heads = [f"{name.text} : {name.kind.text}" for name in outputs]
        targets = [table.name + (f":r{row}" if row else "") for table, row in self.overrides]
        overrides = [f"overrides {', '.join(targets)}"] if targets else []
        if self.is_clause:
            (row,) = self.rows
            tests = [f"{name} {cell.text}" for name, cell in row.cells.items() if cell.text != "-"]
            when = f"when {' and '.join(tests) or 'always'}"
            return [
                f"clause {self.name} -> {heads[0]}",
                when,
                f"then {row.outputs[0].text}",
                *overrides,
            ]
        header = [*(name.text for name in self.columns), f"-> {' | '.join(heads)}"]
        lines = [f"table {self.name}", f"policy {self.policy}", *overrides, grid_line(header)]
        for number, row in enumerate(self.rows, 1):
            cells = [*(row.cells[name.text] for name in self.columns), *row.outputs]
            lines.append(f"r{number} {grid_line(cell.text for cell in cells)}")
        return lines


def grid_line(texts):
    return f"| {' | '.join(texts)} |"


@dataclass(eq=False)
class TableSet:
    """The tables and clauses that define the same names."""

    tables: list
    names: list

    @property
    def exact(self):
        return all(column.exact for table in self.tables for column in table.columns)

    def rows(self):
        """By (table, number), in the order in which they are tried."""
        tried = reversed(self.tables)
        return {id_: row for t in tried for id_, row in zip(t.ids(), t.rows, strict=True)}

    def matching(self, scope):
        return [id_ for id_, row in self.rows().items() if row.matches(scope)]

    def lines(self):
        return [line for table in self.tables for line in (*table.lines(self.names), "")]

    def bind(self, scope, trace):
        for id_, row in self.rows().items():
            if row.matches(scope):
                trace.append(id_)
                for name, cell in zip(self.names, row.outputs, strict=True):
                    scope[name.text] = cell.value(scope)
                return
        raise Gap


@dataclass
class Output:
    name: Name
    mode: str = "down"
    grid: int = 1  # in steps

    def declaration(self):
        kind = self.name.kind
        rounding = f" round {self.mode}({self._grid_text()})" if kind.is_numeric else ""
        return f"  {self.name.text} : {kind.text}{rounding}"

    def _grid_text(self):
        return self.name.kind.spell(self.grid * self.name.kind.step)

    def value(self, scope):
        kind, value = self.name.kind, scope[self.name.text]
        is_rounded = kind.is_numeric and value is not None
        return rounded(self.mode, value, self.grid * kind.step) if is_rounded else value


def assignments(names):
    texts = [name.text for name in names]
    return [dict(zip(texts, row, strict=True)) for row in product(*(n.domain for n in names))]


def run_items(items, scope, trace, watch):
    for item in items:
        watch(item, scope)
        item.bind(scope, trace)


@dataclass
class Rule:
    inputs: list = field(default_factory=list)
    constraints: list = field(default_factory=list)  # of (name, comparison, name)
    items: list = field(default_factory=list)
    outputs: list = field(default_factory=list)
    walk: object = None  # see lists.py
    machine: object = None  # see machines.py

    def all_items(self):
        return [*self.items, *(self.walk.items() if self.walk else ())]

    def sets(self):
        return [item for item in self.all_items() if isinstance(item, TableSet)]

    def text(self):
        names = [*self.inputs, *(self.walk.fields if self.walk else ())]
        names += [name for item in self.all_items() for name in item.names]
        kinds = [getattr(name.kind, "item", name.kind) for name in names]
        enums = {kind.base: map(kind.spell, kind.values) for kind in kinds if kind.is_enum}
        blocks = [
            ["rule sample"],
            [f"enum {name} = {' | '.join(values)}" for name, values in enums.items()],
            ["inputs", *(name.declaration() for name in self.inputs)],
            self.declarations(),
            ["outputs", *(output.declaration() for output in self.outputs)],
            *(item.lines() for item in self.items),
            *(part.lines() for part in (self.walk, self.machine) if part),
        ]
        return "\n\n".join("\n".join(block).rstrip() for block in blocks if block) + "\n"

    def declarations(self):
        return [f"constraint {' '.join(constraint)}" for constraint in self.constraints]

    def admits(self, inputs):
        is_in_range = all(name.admits(inputs[name.text]) for name in self.inputs)
        return is_in_range and self.meets_constraints(inputs)

    def meets_constraints(self, inputs):
        return all(COMPARISONS[op](inputs[a], inputs[b]) for a, op, b in self.constraints)

    def calls(self):
        """Each (inputs, elements) within the ranges, whether or not it is admitted."""
        return product(assignments(self.inputs), self.walk.lists() if self.walk else [()])

    def run(self, inputs, elements=(), watch=lambda item, scope: None):
        """The outputs, and the rows that fired. `watch` sees each item with the scope it reads."""
        if not self.admits(inputs) or (self.walk and not self.walk.admits(elements)):
            raise Refused("input")
        scope, trace = dict(inputs), []
        run_items(self.items, scope, trace, watch)
        if self.walk:
            self.walk.run(scope, elements, trace, watch)
        return {output.name.text: output.value(scope) for output in self.outputs}, trace

    def to_wire(self, inputs, elements=()):
        def record(names, values):
            return {name.text: name.kind.to_wire(values[name.text]) for name in names}

        listed = {"items": [record(self.walk.fields, e) for e in elements]} if self.walk else {}
        return listed | record(self.inputs, inputs)

    def from_wire(self, call):
        def values(names, record):
            return {name.text: name.kind.from_wire(record[name.text]) for name in names}

        elements = [values(self.walk.fields, e) for e in call["items"]] if self.walk else []
        return values(self.inputs, call), elements
