#!/usr/bin/env python3
"""Re-check a rulec certificate: recheck.py [--rule FILE] [--strict] [CERT]

This file shares no code with rulec, needs only the standard library, searches for nothing and
computes in exact rationals. internals/certificate.md defines the format. Read it from the top:

1. Verdicts          how a check fails, and what is listed at the end
2. Types and cells   units, values and what a cell accepts
3. The rule          names, passes, types, intervals, int64 and precedence
4. Integer model     the variables, facts and choices that trees speak about
5. Trees             no gap, no overlap, dead rows, claims and lemmas
6. Calls             an evaluator, which replays the call that reaches each row
7. Machines          final, never, once and "can always finish"
8. Contracts         whatever a contract allows, the rule admits
9. Normal forms      one spelling for formulas that differ only in how they are laid out
10. The rule's text  tokens, units, types, lines and sections of a .rule file
11. Formulas         their dimensions, tax flags, obligations and lists, and the calendar
12. Tables           what each policy expands into
13. Reading back     with --rule, the files must say just what the certificate says
14. Command line     exit 0: it holds; 1: a claim fails; 2: unreadable
"""

import argparse
import gc
import hashlib
import json
import math
import operator
import os
import posixpath
import re
import sys
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import accumulate, combinations, count, pairwise, repeat
from typing import Any, ClassVar, NamedTuple, TypeVar

Json = Any
T = TypeVar("T")

INT64 = 2**63 - 1
RATIONAL = re.compile("(-?[0-9]+)(?:/([1-9][0-9]*))?")
MAX_CERTIFICATE_BYTES = 512 * 2**20
MAX_RULE_BYTES = 16 * 2**20
INTERNAL_ROWS = 1_000_000  # A row numbered from here on was added by the expansion of sugar.
MAX_STEP_BITS = 4096  # Repeated squaring would otherwise let a small file fill the memory.


# ==== 1. Verdicts =================================================================================


class Unreadable(Exception):
    """The input is not a certificate that this program can read."""


class Failed(Exception):
    """A claim does not hold. `check` names the check that refused it."""

    def __init__(self, check: str, why: str) -> None:
        self.check, self.why = check, why


def need(holds: object, check: str, why: str) -> None:
    if not holds:
        raise Failed(check, why)


@contextmanager
def within(location: str) -> Iterator[None]:
    """Says where a failure happened."""
    try:
        yield
    except Failed as failure:
        raise Failed(failure.check, f"{location}: {failure.why}") from None


class Reservations:
    """What a certificate that passes still leaves open."""

    def __init__(self, rule: str) -> None:
        self.rule = rule
        self.trusted: list[str] = []
        self.unchecked: list[str] = []  # What rulec proved, and gives no evidence of.
        self.undecided: list[str] = []
        self.dead: list[str] = []


def exactly(kind: type[T], item: Json) -> T:
    """A JSON item of that very kind: `true` is no integer, and a string is no list."""
    if type(item) is not kind:
        raise Unreadable(f"expected {kind.__name__}, found {item!r:.40}")
    return item


@cache
def fraction(numerator: int, denominator: int) -> Fraction:
    """One object for each number, since comparing two Fractions is slow."""
    return Fraction(numerator, denominator)


def rational(item: Json) -> Fraction:
    found = RATIONAL.fullmatch(exactly(str, item))
    if not found:
        raise Unreadable(f"expected a rational, found {item!r:.40}")
    return fraction(int(found[1]), int(found[2] or 1))


def pick(items: Sequence[T], index: Json, what: str) -> T:
    need(0 <= exactly(int, index) < len(items), "scope", f"there is no {what} {index} here")
    return items[index]


def is_internal(name: str) -> bool:
    """Whether the expansion of sugar made it. No written name has a dot."""
    return "." in name


def distinct(items: Collection[Any]) -> bool:
    return len(set(items)) == len(items)


# ==== 2. Types and cells ==========================================================================

# The size of each unit in its dimension's base unit. Currencies are in `standard_unit`.
UNITS = {
    "number": {"": "1"},
    "rate": {"%": "0.01"},
    "mass": {"g": "1", "mg": "1e-3", "kg": "1e3", "t": "1e6", "oz": "28.349523125",
             "lb": "453.59237"},
    "length": {"cm": "1", "mm": "0.1", "m": "100", "km": "1e5", "in": "2.54", "ft": "30.48",
               "yd": "91.44", "mi": "160934.4"},
    "area": {"m2": "1", "mm2": "1e-6", "cm2": "1e-4", "a": "100", "ha": "1e4", "km2": "1e6",
             "坪": "400/121", "in2": "0.00064516", "ft2": "0.09290304", "yd2": "0.83612736",
             "mi2": "2589988.110336", "ac": "4046.8564224"},
    "volume": {"L": "1", "mm3": "1e-6", "cm3": "1e-3", "mL": "1e-3", "m3": "1e3", "kL": "1e3"},
    "duration": {"s": "1", "ms": "1e-3", "min": "60", "h": "3600", "d": "86400", "w": "604800"},
    "temperature": {"℃": "1", "℉": "5/9"},
    "sound": {"dB": "1"},
}  # fmt: skip
FACTORS = {"number", "rate"}
QUANTITIES = {"money", "quantity", "mass", "length", "area", "volume", "duration"}
WITH_UNIT = QUANTITIES | {"temperature", "sound"}
NUMERIC = FACTORS | WITH_UNIT
SENT_AS_TEXT = {"date", "time", "digits"}
ORDERED = NUMERIC | SENT_AS_TEXT
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq,
}  # fmt: skip
NEGATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
INEQUALITIES = tuple(NEGATIONS)
MODES = ("down", "up", "half_up", "half_down", "half_even")
ZERO, HALF, ONE = fraction(0, 1), fraction(1, 2), fraction(1, 1)
EPOCH = date(1970, 1, 1)
MINUTES_IN_A_DAY = 24 * 60

Value = Any  # A Fraction (dates too), a bool, a str (enum values too), or None for absent.


class Type(NamedTuple):
    kind: str
    unit: str = ""
    tax: str = ""
    step: Fraction | None = None
    enum: str = ""
    optional: bool = False
    width: int = 0  # Of digits.

    @property
    def stepless(self) -> "Type":
        return self._replace(step=None)

    @property
    def present(self) -> "Type":
        return self._replace(optional=False)


class Cell(NamedTuple):
    kind: str
    items: frozenset[Any] = frozenset()


BOOL, NUMBER, RATE, ANY = Type("bool"), Type("number"), Type("rate"), Cell("any")
ABSENT_ONLY, PRESENT = Cell("in", frozenset([None])), Cell("not", frozenset([None]))


def similar(a: Type, b: Type) -> bool:
    """The same type, but for a step and a tax flag that only one of them has."""
    same = a[:2] == b[:2] and (a.enum, a.optional, a.width) == (b.enum, b.optional, b.width)
    return same and (a.tax == b.tax or not a.tax or not b.tax)


def flagged(type_: Type, other: Type) -> Type:
    """The type, with the other's tax flag if it has none of its own."""
    return type_._replace(tax=type_.tax or other.tax)


def assignable(given: Type, declared: Type) -> bool:
    return similar(given._replace(optional=given.optional or declared.optional), declared)


def result_type(op: str, a: Type, b: Type) -> Type:
    """The type of `a op b`."""
    need(not a.optional and not b.optional, "types", f"an operand of {op} is optional")
    kinds = {a.kind, b.kind}
    if op in COMPARISONS and similar(a, b) and (op == "=" or a.kind in ORDERED):
        return BOOL
    if op in ("+", "-") and similar(a, b) and a.kind in FACTORS | QUANTITIES:
        return flagged(a, b)
    if op == "*" and kinds <= FACTORS:
        return RATE if "rate" in kinds else NUMBER
    if op == "*" and kinds & FACTORS and kinds & QUANTITIES:
        return a if a.kind in QUANTITIES else b
    if op == "/" and b.kind in FACTORS and a.kind in FACTORS | QUANTITIES:
        return a
    if op == "/" and similar(a, b) and a.kind in QUANTITIES:
        return NUMBER
    if similar(a, b) and (op == "if" or (op in ("min", "max") and a.kind in ORDERED)):
        return flagged(a, b)
    if op in MODES and (kinds <= FACTORS or (similar(a, b) and a.kind in NUMERIC)):
        return a
    raise Failed("types", f"{op} does not apply to {a.unit or a.kind} and {b.unit or b.kind}")


def accepts_absent(cell: Cell) -> bool:
    return (None not in cell.items) if cell.kind in ("any", "not") else (None in cell.items)


def from_text(text: str, type_: Type) -> Fraction | None:
    """A date, a time or digits, as a rule writes them and as they are sent."""
    if type_.kind == "digits":
        return Fraction(int(text)) if re.fullmatch(f"[0-9]{{{type_.width}}}", text) else None
    if type_.kind == "time":
        is_time = re.fullmatch("([01][0-9]|2[0-3]):[0-5][0-9]|24:00", text)
        return Fraction(int(text[:2]) * 60 + int(text[3:])) if is_time else None
    with suppress(ValueError):
        if re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
            return Fraction((date.fromisoformat(text) - EPOCH).days)
    return None


def as_text(number: int, type_: Type) -> str:
    if type_.kind == "date":
        return str(date.fromordinal(EPOCH.toordinal() + number))
    is_time = type_.kind == "time"
    return f"{number // 60:02}:{number % 60:02}" if is_time else f"{number:0{type_.width}}"


def limits(type_: Type) -> tuple[int, int]:
    """The least and greatest date, time or digits that a caller can send."""
    if type_.kind == "date":
        return (date.min - EPOCH).days, (date.max - EPOCH).days
    return 0, (MINUTES_IN_A_DAY if type_.kind == "time" else 10**type_.width) - 1


# ==== 3. The rule =================================================================================

ONCE = ""  # In place of a list's name, for what runs once and not for each element.


class Extent(NamedTuple):
    """Every value lies in `low`..`high`, and is whole when multiplied by `scale`."""

    low: Fraction
    high: Fraction
    scale: int


NO_EXTENT = Extent(ZERO, ZERO, 1)  # Stands in for that of an unordered or absent value.


class Node(NamedTuple):
    """A typed expression. `value` is a name's name, a literal's value, the mapping of a remap or
    a rank, a conversion's factor, a quotient's mode or a remainder's modulus."""

    op: str
    type: Type
    extent: Extent
    value: Value = None
    operands: tuple["Node", ...] = ()


class Definition(NamedTuple):
    name: str
    kind: str
    applied_by: str
    expression: Node
    claim: tuple[Fraction, Fraction] | None
    proofs: Json
    lemmas: Json


class Row(NamedTuple):
    table: str
    number: int
    label: str
    line: int
    cells: tuple[Cell, ...]
    outputs: tuple[Node, ...]

    def __str__(self) -> str:
        table = self.table if self.is_internal else self.table.partition(".")[0]
        return f"{table} row {self.number}"

    @property
    def is_internal(self) -> bool:
        return self.number >= INTERNAL_ROWS


Overridden = tuple[str, int | None]  # A table, and a row number or None for all its rows.


class Table(NamedTuple):
    name: str
    clause: bool
    policy: str
    applied_by: str
    inputs: list[str]
    overrides: list[Overridden]
    rows: list[Row]


class RowSet(NamedTuple):
    """The tables that define the same names. `rows` are in the order in which they are tried."""

    name: str
    outputs: list[str]
    tables: dict[str, Table]
    rows: list[Row]
    overridden: dict[str, int]  # For each table, a bit for each row that all of its rows beat.
    undecided_pairs: set[tuple[int, int]]  # Filled in from the tree.
    tree: Json
    reach: Json

    def beats(self, a: int, b: int) -> bool:
        table = self.rows[a].table
        if table == self.rows[b].table:
            return a < b and self.tables[table].policy == "first"
        return bool(self.overridden[table] >> b & 1)


class Tally(NamedTuple):
    name: str
    kind: str
    column: str
    counted: Value


class Extreme(NamedTuple):
    name: str
    kind: str
    column: str
    where: str | None
    empty: Node


class Spread(NamedTuple):
    name: str
    total: str
    weight: str
    whole: str


class Arm(NamedTuple):
    action: str
    expressions: tuple[Node, ...]  # The value, then the key, where the action has them.


class Fold(NamedTuple):
    name: str
    column: str
    arms: dict[str, Arm]
    empty: Node
    exhausted: Node
    proofs: Json | None

    @property
    def arm_expressions(self) -> list[Node]:
        return [node for arm in self.arms.values() for node in arm.expressions]


class Output(NamedTuple):
    type: Type
    source: str
    rounded: Node | None


Rounding = tuple[str, Fraction] | None


class ListOutput(NamedTuple):
    type: Type  # Of an item.
    items: list[str]
    rounding: Rounding


class Trend(NamedTuple):
    output: str
    never: str
    input: str
    when: str | None
    is_proved: bool

    def __str__(self) -> str:
        return f"{self.output} never {self.never} as {self.input} rises"


Reduction = Tally | Extreme | Fold
Item = Definition | RowSet | Spread | Reduction  # What the certificate lists under `steps`.


class Block(NamedTuple):
    """A pass over a list, or a run of the steps that run once."""

    over: str
    items: list[Definition | RowSet | Spread]
    reductions: list[Reduction]


ARM_EXPRESSIONS = {
    "next": 0, "stop": 0, "stop_with": 1, "take_first": 1, "take_unique": 1, "keep_max": 2,
}  # fmt: skip


def fit(*extents: Extent) -> Extent:
    """The hull of these at their common scale, which must fit in int64."""
    low, high = min(e.low for e in extents), max(e.high for e in extents)
    scale = math.lcm(*(e.scale for e in extents))
    if scale.bit_length() > MAX_STEP_BITS:
        raise Unreadable("a scale is too large")
    if max(-low, high) * scale > INT64:
        raise Failed("int64", f"{low}..{high} at scale {scale} overflows")
    return Extent(low, high, scale)


def hull(nodes: Iterable[Node]) -> Extent:
    present = [node.extent for node in nodes if node.op != "literal" or node.value is not None]
    return fit(*present or [NO_EXTENT])


def result_extent(op: str, a: Extent, b: Extent) -> Extent:
    """The interval and scale of `a op b`."""
    if op == "*":
        products = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        return Extent(min(products), max(products), a.scale * b.scale)
    if op == "/":
        return Extent(a.low / b.low, a.high / b.low, a.scale * int(b.low))
    scale = fit(a, b).scale
    if op in MODES:
        grid = b.low
        return Extent(math.floor(a.low / grid) * grid, math.ceil(a.high / grid) * grid, b.scale)
    if op == "+":
        return Extent(a.low + b.low, a.high + b.high, scale)
    if op == "-":
        return Extent(a.low - b.high, a.high - b.low, scale)
    if op in ("min", "max"):
        choose = min if op == "min" else max
        return Extent(choose(a.low, b.low), choose(a.high, b.high), scale)
    return NO_EXTENT


def literal(value: Value, type_: Type, scale: int | None = None) -> Node:
    if not isinstance(value, Fraction):
        return Node("literal", type_, NO_EXTENT, value)
    scale = value.denominator if scale is None else scale
    need(scale > 0 and scale % value.denominator == 0, "interval", "a literal has a false scale")
    return Node("literal", type_, Extent(value, value, scale), value)


def binary(op: str, a: Node, b: Node) -> Node:
    need(op != "if", "types", "if takes three operands")
    type_ = result_type(op, a.type, b.type)
    if op == "/" or op in MODES:
        need(b.op == "literal" and b.value > 0, "types", f"{op} needs a positive literal")
        need(op != "/" or b.value.denominator == 1, "types", "a divisor must be whole")
    return Node(op, type_, fit(result_extent(op, a.extent, b.extent)), None, (a, b))


def plain(kinds: Collection[str], op: str, *types: Type) -> None:
    suited = all(type_.kind in kinds and not type_.optional for type_ in types)
    need(suited, "types", f"{op} does not apply to {types[0].unit or types[0].kind}")


def conditional(test: Node, a: Node, b: Node) -> Node:
    plain(["bool"], "if", test.type)
    return Node("if", result_type("if", a.type, b.type), hull([a, b]), None, (test, a, b))


def defaulted(optional: Node, fallback: Node) -> Node:
    suited = optional.op == "name" and optional.type.optional and fallback.op == "literal"
    need(suited, "types", "default takes an optional name and a literal")
    type_ = result_type("if", optional.type.present, fallback.type)
    return Node("default", type_, hull([optional, fallback]), None, (optional, fallback))


def conversion(a: Node, factor: Fraction, type_: Type) -> Node:
    plain(ORDERED, "convert", a.type, type_)
    need(factor > 0, "types", "a conversion's factor must be positive")
    low, high, scale = a.extent
    extent = Extent(low * factor, high * factor, (factor / scale).denominator)
    return Node("convert", type_, extent, factor, (a,))


def quotient(mode: Json, a: Node, b: Node, grid: Node) -> Node:
    plain(FACTORS, "quotient", b.type)
    suited = mode in MODES and grid.op == "literal" and grid.type.kind in NUMERIC
    need(suited and grid.value > 0, "types", "a quotient needs a mode and a positive grid")
    type_, step = result_type(mode, a.type, grid.type), grid.value
    least = max(b.extent.low, Fraction(1, b.extent.scale))
    ends = [x / y for x in a.extent[:2] for y in (least, max(b.extent.high, least))]
    ends += [ZERO] * (b.extent.low <= 0)
    # Generated code multiplies each count by one side of this ratio, and then divides them.
    ratio = b.extent.scale / (a.extent.scale * step)
    for (low, high, scale), factor in ((a.extent, ratio.numerator), (b.extent, ratio.denominator)):
        fit(Extent(low, high, scale * factor))
        fit(Extent(ONE, ONE, factor))
    low, high = math.floor(min(ends) / step) * step, math.ceil(max(ends) / step) * step
    return Node("quotient", type_, Extent(low, high, grid.extent.scale), mode, (a, b, grid))


def remainder(a: Node, modulus: int) -> Node:
    plain(["number"], "mod", a.type)
    need(a.extent.scale == 1 and modulus > 0, "types", "mod takes whole numbers")
    return Node("mod", NUMBER, Extent(ZERO, Fraction(modulus - 1), 1), modulus, (a,))


def floor_root(number: Fraction) -> Fraction:
    return Fraction(math.isqrt(max(math.floor(number), 0)))


def square_root(a: Node) -> Node:
    plain(FACTORS, "isqrt", a.type)
    low, high = map(floor_root, a.extent[:2])
    return Node("isqrt", NUMBER, Extent(low, high, 1), None, (a,))


def allocation(total: Node, part: Node, whole: Node) -> Node:
    operands = (total, part, whole)
    plain(NUMERIC, "allocate", *(node.type for node in operands))
    suited = all(node.op == "name" for node in operands) and similar(part.type, whole.type)
    need(suited, "types", "allocate takes three names, the last two of one type")
    # Generated code multiplies this product by as much as it takes to reach the whole's scale.
    scale = math.lcm(part.extent.scale, whole.extent.scale)
    fit(result_extent("*", total.extent, part.extent._replace(scale=scale)))
    return Node(
        "allocate", total.type, Extent(ZERO, max(total.extent.high, ZERO), 1), None, operands
    )


def rounding_of(node: Node | None) -> Rounding:
    return (node.op, node.operands[1].value) if node and node.op in MODES else None


def nodes_of(*roots: Node) -> Iterator[Node]:
    """Operands first, left to right."""
    for root in roots:
        yield from nodes_of(*root.operands)
        yield root


def allocations(*roots: Node) -> list[Node]:
    return [node for node in nodes_of(*roots) if node.op == "allocate"]


def names_in(*roots: Node) -> set[str]:
    return {node.value for node in nodes_of(*roots) if node.op == "name"}


def reads(item: Item) -> set[str]:
    """The names that a step reads."""
    match item:
        case Definition():
            return names_in(item.expression)
        case RowSet():
            given = {cell.value for row in item.rows for cell in row.outputs if cell.op == "name"}
            return given.union(*(table.inputs for table in item.tables.values()))
        case Spread():
            return {item.total, item.weight, item.whole}
        case Tally():
            return {item.column}
        case Extreme():
            return {item.column, item.where or item.column} | names_in(item.empty)
        case Fold():
            read = names_in(*item.arm_expressions, item.empty) | names_in(item.exhausted) - {"held"}
            return read | {item.column}


def bound_by(item: Item) -> list[str]:
    return item.outputs if isinstance(item, RowSet) else [item.name]


def is_guard(item: Item) -> bool:
    return isinstance(item, Definition) and item.kind == "guard"


def is_claim(item: Definition) -> bool:
    """Whether it comes from a `claim` line or an output's range, and so may be undecided."""
    return item.kind == "derive" and item.name.startswith("always.") and item.claim == (ZERO, ZERO)


def precedence(tables: Collection[Table]) -> dict[str, int]:
    """For each table, the rows that it overrides and all that those beat, as bits by index."""
    overridden: dict[str, int] = {}
    runs: dict[Overridden, tuple[int, int]] = {}  # Index runs, end excluded.
    end = sum(len(table.rows) for table in tables)
    for table in tables:
        beaten = 0
        for reference in table.overrides:
            need(reference in runs, "precedence", f"{table.name} overrides nothing above it")
            start, stop = runs[reference]
            if start < stop:
                beaten |= (1 << stop) - (1 << start) | overridden[reference[0]]
        overridden[table.name] = beaten
        start = end - len(table.rows)
        runs[table.name, None] = start, end
        for index, row in enumerate(table.rows, start):
            runs[table.name, row.number] = index, end if table.policy == "first" else index + 1
        end = start
    return overridden


class Rule:
    """The certificate's rule. Building it checks all that needs no evidence."""

    def __init__(self, data: Json) -> None:
        self.enums: dict[str, dict[str, int]] = {}
        for name, values in data["enums"].items():
            sound = name and exactly(list, values) and distinct(values) and all(values)
            need(sound, "names", f"enum {name} is ill-formed")
            self.enums[name] = {exactly(str, value): code for code, value in enumerate(values)}
        self.names: dict[str, Node] = {}
        self.over: dict[str, str] = {}  # By value: the list whose elements have it, or ONCE.
        self.walked: dict[str, Block] = {}  # By reduction or spread: its pass.
        self.steps: dict[str, Item] = {}  # All but the sets.
        self.tables: dict[str, Table] = {}
        self.cells: dict[tuple[Type, str], Cell] = {}  # Each distinct cell, read once.
        self.expressions: list[Node] = []
        self.inputs = [self.read_field(item, ONCE) for item in data["inputs"]]
        read_from = {item["name"]: item["from"] for item in data["inputs"]}
        self.shapes = {name: shape for name, shape in read_from.items() if shape is not None}
        self.lists: dict[str, list[str]] = {}  # The fields of each.
        elements = data["elements"]
        for item in [elements] if isinstance(elements, dict) else elements or []:
            name = exactly(str, item["name"])
            need(name and name not in (*self.lists, *self.inputs), "names", "a list has a bad name")
            self.lists[name] = [self.read_field(field, name) for field in item["fields"]]
        self.constraints = [self.read_constraint(*item) for item in data["constraints"]]
        self.all_items: list[Item] = []
        self.blocks = self.read_blocks(data)
        self.check_signed_sums()
        self.sets = [item for item in self.all_items if isinstance(item, RowSet)]
        self.conditions = self.constraint_steps()
        self.output_names: list[str] = []
        self.outputs: dict[str, Output] = {}
        self.collected: dict[str, ListOutput] = {}
        for item in data["outputs"]:
            with within(f"output {item['name']}"):
                self.read_output(item)
        self.check_answer()
        self.trends = list(map(self.read_trend, data.get("trends", [])))
        self.machine = data["machine"]
        self.once = [self.read_once(*item) for item in self.machine["once"]] if self.machine else []

    # ---- Names, types and values

    def declare(self, name: Json, type_: Type, extent: Extent, over: str) -> None:
        fresh = name not in self.names and re.fullmatch("[^#@<]+", exactly(str, name))
        need(fresh, "names", f"{name} is declared twice, or cannot be a name")
        self.names[name], self.over[name] = Node("name", type_, extent, name), over

    def name(self, name: Json) -> Node:
        need(name in self.names, "names", f"{name} is not bound before it is read")
        return self.names[name]

    def need_readable(self, names: Iterable[str], over: str) -> None:
        """Only what runs for a list can read a value of its elements."""
        for name in names:
            if self.over[name] not in (ONCE, over):
                raise Failed("phase", f"it cannot read {name}, which each of {self.over[name]} has")

    def read_type(self, item: Json) -> Type:
        kind, unit, tax, enum = (item.get(key, "") for key in ("kind", "unit", "tax", "enum"))
        step = rational(item["step"]) if "step" in item else None
        width = exactly(int, item.get("width", 0))
        known = [other for other, sizes in UNITS.items() if unit in sizes]  # Else it is a label.
        need(
            kind in ORDERED | {"bool", "string", "enum"}
            and (known in ([], [kind]) if kind in WITH_UNIT else unit == "")
            and (tax == "" or (kind == "money" and tax in ("incl_tax", "excl_tax")))
            and (step is None or (kind in NUMERIC and step > 0))
            and (1 <= width <= 18 if kind == "digits" else width == 0)
            and (enum in self.enums if kind == "enum" else enum == ""),
            "types",
            f"{item} is not a type",
        )
        optional = exactly(bool, item.get("optional", False))
        return Type(kind, exactly(str, unit), tax, step, enum, optional, width)

    def read_value(self, item: Json, type_: Type) -> Value:
        match item:
            case ["none"] if type_.optional:
                return None
            case ["bool", bool(truth)] if type_.kind == "bool":
                return truth
            case ["text", str(s)] if type_.kind == "string" or s in self.enums.get(type_.enum, ()):
                return s
            case ["number", digits] if type_.kind in ORDERED:
                number = rational(digits)
                if type_.kind in NUMERIC or number.denominator == 1:
                    return number
        raise Failed("types", f"{item} is not a value of {type_.enum or type_.kind}")

    def read_cell(self, item: Json, type_: Type) -> Cell:
        key = type_, repr(item)
        if key not in self.cells:
            match item:
                case ["any"]:
                    items = []
                case ["in" | "not", [*values]]:
                    items = [self.read_value(value, type_) for value in values]
                case ["bounds", [*bounds]] if type_.kind in ORDERED:
                    items = [(op, self.read_value(["number", n], type_)) for op, n in bounds]
                    need(all(op in INEQUALITIES for op, _ in items), "types", "a bad comparison")
                case ["starts_with", [*prefixes]] if type_.kind == "string":
                    items = [exactly(str, prefix) for prefix in prefixes]
                case _:
                    raise Failed("types", f"{item} is not a cell for {type_.kind}")
            self.cells[key] = Cell(item[0], frozenset(items))
        return self.cells[key]

    def read_expression(self, item: Json) -> Node:
        match item:
            case ["name", name]:
                node = self.name(name)
            case ["literal", value, stated, scale]:
                type_ = self.read_type(stated)
                node = literal(self.read_value(value, type_), type_, exactly(int, scale))
            case ["allocate", *operands]:
                node = allocation(*map(self.read_expression, operands))
            case ["if", *operands]:
                node = conditional(*map(self.read_expression, operands))
            case ["default", *operands]:
                node = defaulted(*map(self.read_expression, operands))
            case ["convert", a, factor, stated]:
                node = conversion(self.read_expression(a), rational(factor), self.read_type(stated))
            case ["quotient", mode, *operands]:
                node = quotient(mode, *map(self.read_expression, operands))
            case ["mod", a, modulus]:
                node = remainder(self.read_expression(a), exactly(int, modulus))
            case ["isqrt", a]:
                node = square_root(self.read_expression(a))
            case ["rank", a]:
                operand = self.read_expression(a)
                plain(["enum"], "rank", operand.type)
                ranks = {v: fraction(n, 1) for v, n in self.enums[operand.type.enum].items()}
                node = Node("rank", NUMBER, Extent(ZERO, max(ranks.values()), 1), ranks, (operand,))
            case [str(op), left, right]:
                node = binary(op, self.read_expression(left), self.read_expression(right))
            case _:
                raise Unreadable(f"expected an expression, found {item!r:.40}")
        is_whole = fit(node.extent).scale == 1 or node.type.kind not in SENT_AS_TEXT
        need(is_whole, "types", f"a {node.type.kind} must have the scale 1")
        return node

    def read_remap(self, written: Json, pairs: Json, image: Type) -> Node:
        operand, mapping = self.read_expression(written), dict(pairs)
        need(
            operand.op == "name"
            and operand.type.kind == image.kind == "enum"
            and sorted(ours for ours, _ in pairs) == sorted(self.enums[operand.type.enum])
            and all(theirs in self.enums[image.enum] for theirs in mapping.values()),
            "types",
            "a remap must send each value of one enum to a value of the other",
        )
        if operand.type.optional:
            mapping[None] = None
        type_ = image._replace(optional=operand.type.optional)
        return Node("remap", type_, NO_EXTENT, mapping, (operand,))

    # ---- Declarations

    def read_field(self, item: Json, over: str) -> str:
        type_, extent = self.read_type(item["type"]), NO_EXTENT
        with within(f"input {item['name']}"):
            need(type_.step or type_.kind != "rate", "types", "a rate input needs a step")
            need((item["range"] is not None) == (type_.kind in ORDERED), "types", "a bad range")
            if type_.kind in ORDERED:
                step = type_.step or ONE
                low, high = map(rational, item["range"])
                need(low <= high and low % step == high % step == 0, "interval", "a bad range")
                if type_.kind in SENT_AS_TEXT:
                    least, greatest = limits(type_)
                    need(least <= low and high <= greatest, "interval", "a bad range")
                fit(Extent(low / step, high / step, 1))
                extent = Extent(low, high, step.denominator)
            self.declare(item["name"], type_, extent, over)
        return exactly(str, item["name"])

    def read_constraint(self, left: Json, op: Json, right: Json) -> Node:
        related = left in self.inputs and right in self.inputs and op in INEQUALITIES
        need(related, "names", "a constraint must order two inputs")
        return binary(op, self.name(left), self.name(right))

    def read_blocks(self, data: Json) -> list[Block]:
        """Runs of steps that run once take turns with the passes."""
        passes = exactly(list, data.get("passes", list(self.lists)))
        is_known = set(passes) <= self.lists.keys() and ("passes" in data or len(passes) <= 1)
        need(is_known, "phase", "a pass walks no list")
        blocks = [Block(ONCE, [], [])]
        for over in passes:
            blocks += [Block(over, [], []), Block(ONCE, [], [])]
        at = 0
        for step in data["steps"]:
            with within(f"{step['step']} {step.get('name') or step['tables'][0]['name']}"):
                phase = step["phase"]
                if phase in ("each", "walk"):
                    place = 2 * exactly(int, step.get("pass", 0)) + 1
                    need(0 < place < len(blocks), "phase", "it walks no list")
                elif phase == "after" and "passes" not in data:
                    place = len(blocks) - 1
                else:
                    place = {"before": 0, "after": max(at + at % 2, 2)}[phase]
                is_in_order = at <= place < len(blocks)
                is_in_order = is_in_order and (phase == "walk" or not blocks[place].reductions)
                need(is_in_order, "phase", "the steps are not in the order of their phases")
                self.read_item(step, blocks[at := place])
        has_steps = all(block.items or block.reductions for block in blocks[1::2])
        need(has_steps or "passes" not in data, "phase", "a pass has no steps")
        return blocks

    def read_item(self, step: Json, block: Block) -> None:
        kind = step["step"]
        item: Item
        is_reduction = kind in ("count", "sum", "min", "max", "fold")
        need(is_reduction == (step["phase"] == "walk"), "phase", "it is in the wrong phase")
        if kind in ("derive", "define", "result", "binding", "constraint", "guard"):
            item = self.read_definition(step, block.over)
        elif kind == "set":
            item = self.read_set(step, block.over)
        elif kind == "spread":
            item = self.read_spread(step, block.over)
        elif kind in ("count", "sum"):
            item = self.read_tally(step, block.over)
        elif kind in ("min", "max"):
            item = self.read_extreme(step, block.over)
        elif kind == "fold":
            item = self.read_fold(step, block.over)
        else:
            raise Unreadable(f"unknown step {kind!r:.40}")
        names = reads(item)
        self.need_readable(names, block.over)
        is_early = any(reduction.name in names for reduction in block.reductions)
        need(not is_early, "phase", "it reads what its own pass has not yet worked out")
        self.all_items.append(item)
        if isinstance(item, Reduction):
            block.reductions.append(item)
        else:
            block.items.append(item)
        if not isinstance(item, RowSet):
            self.steps[item.name] = item
        if not isinstance(item, Definition | RowSet):
            self.walked[item.name] = block

    def read_definition(self, item: Json, over: str) -> Definition:
        name, kind, type_ = item["name"], item["step"], self.read_type(item["type"])
        match item["expression"]:
            case ["remap", operand, pairs]:
                node = self.read_remap(operand, pairs, type_)
            case expression:
                node = self.read_expression(expression)
        factors = {node.type.kind, type_.kind} <= FACTORS and not node.type.optional
        suited = (factors and kind != "binding") or assignable(node.type, type_)
        need(suited, "types", "the expression has another type")
        stated = item["extent"] and (*map(rational, item["extent"][:2]), *item["extent"][2:])
        computed = node.extent if type_.kind in ORDERED else None
        need(stated == computed, "interval", "its extent is not that of its expression")
        claim = None
        if item["claim"] is not None:
            need(type_.kind in ORDERED and not type_.optional, "claim", "it can have no range")
            low, high = map(rational, item["claim"])
            claim = low, high
        need(claim or kind != "derive", "claim", "a derive needs a range")
        need((kind == "result") == (name == "result"), "names", "only a result is called result")
        refuses = kind in ("constraint", "guard")
        need(not refuses or type_ == BOOL, "types", f"a {kind} must be a bool")
        lemmas = exactly(list, item.get("lemmas", []))
        need(over == ONCE or not lemmas, "lemma", "only a step that runs once has lemmas")
        applied_by = exactly(str, item["applied_by"])
        need(applied_by or kind != "binding", "names", "a binding belongs to an apply")
        self.declare(name, type_, node.extent, over)
        self.expressions.append(node)
        return Definition(name, kind, applied_by, node, claim, item["proofs"], lemmas)

    def constraint_steps(self) -> list[str]:
        """Their names. They decide whether a call is admitted before any row fires."""
        found, may_follow = [], True
        for item in self.all_items:
            may_follow &= isinstance(item, Definition) and self.over[item.name] == ONCE
            if isinstance(item, Definition) and item.kind == "constraint":
                need(may_follow, "phase", f"only definitions may come before {item.name}")
                found.append(item.name)
        return found

    def inputs_behind(self, name: str) -> set[str]:
        """The inputs that a definition reads, itself or through other definitions."""
        read = {name}
        for item in reversed(self.all_items):
            if isinstance(item, Definition) and item.name in read:
                read |= names_in(item.expression)
        return read.intersection(self.inputs)

    def read_set(self, item: Json, over: str) -> RowSet:
        outputs = [column["name"] for column in item["outputs"]]
        types = [self.read_type(column["type"]) for column in item["outputs"]]
        tables = [self.read_table(table, types) for table in item["tables"]]
        need(len(outputs) == 1 or len(tables) == 1, "precedence", "they share several outputs")
        rows = [row for table in reversed(tables) for row in table.rows]
        need("result" not in outputs, "names", "only a result is called result")
        for position, (name, type_) in enumerate(zip(outputs, types, strict=True)):
            self.declare(name, type_, hull(row.outputs[position] for row in rows), over)
        members, overridden = {table.name: table for table in tables}, precedence(tables)
        evidence = item.get("tree") or [], item.get("reach") or []
        return RowSet(tables[0].name, outputs, members, rows, overridden, set(), *evidence)

    def read_table(self, item: Json, output_types: list[Type]) -> Table:
        name, inputs = exactly(str, item["name"]), exactly(list, item["inputs"])
        need(name not in self.tables, "names", f"there are two tables {name}")
        need(item["policy"] in ("unique", "first"), "precedence", "an unknown policy")
        types = [self.name(column).type for column in inputs]
        rows = []
        for row in item["rows"]:
            widths = len(row["cells"]), len(row["outputs"])
            need(widths == (len(types), len(output_types)), "rows", "a row has the wrong width")
            cells = tuple(map(self.read_cell, row["cells"], types))
            outputs = tuple(map(self.read_output_cell, row["outputs"], output_types))
            number, line = exactly(int, row["number"]), exactly(int, row["line"])
            rows.append(Row(name, number, exactly(str, row["label"]), line, cells, outputs))
        numbers = [0, *(row.number for row in rows)]
        need(all(a < b for a, b in pairwise(numbers)), "rows", "row numbers must ascend")
        need(distinct([row.label for row in rows if row.label]), "names", "a label is used twice")
        overrides = [(table, number) for table, number in item["overrides"]]
        clause, applied_by = exactly(bool, item["clause"]), exactly(str, item["applied_by"])
        self.tables[name] = Table(name, clause, item["policy"], applied_by, inputs, overrides, rows)
        return self.tables[name]

    def read_output_cell(self, item: Json, type_: Type) -> Node:
        if item[0] != "name":
            return literal(self.read_value(item, type_), type_)
        node = self.name(item[1])
        need(assignable(node.type, type_), "types", f"{item[1]} does not suit its column")
        return node

    def column(self, name: Json, over: str) -> Node:
        column = self.name(name)
        need(over != ONCE and self.over[name] == over, "phase", f"{name} is not per-element")
        return column

    def read_tally(self, item: Json, over: str) -> Tally:
        kind, type_ = item["step"], self.read_type(item["type"])
        column, (low, high) = self.column(item["column"], over), map(rational, item["range"])
        need(low <= high and (kind == "sum" or low >= 0), "interval", "a bad range")
        if kind == "count":
            countable = column.type.kind in ("bool", "enum")
            need(countable and type_ == NUMBER, "types", "it must count a bool or an enum")
            counted, extent = self.read_value(item["counted"], column.type), Extent(low, high, 1)
        else:
            summable = type_.kind in NUMERIC and not type_.optional
            need(summable and type_.stepless == column.type.stepless, "types", "a bad column")
            counted, extent = None, Extent(low, high, column.extent.scale)
            if column.extent.low >= 0:
                fit(result_extent("+", extent, column.extent))
        self.declare(item["name"], type_, fit(extent), ONCE)
        return Tally(item["name"], kind, column.value, counted)

    def tallies(self, kind: str, over: str) -> list[Tally]:
        found = (it for block in self.blocks if block.over == over for it in block.reductions)
        return [item for item in found if isinstance(item, Tally) and item.kind == kind]

    def longest(self, over: str) -> int | None:
        """How many elements a list can have, if it has a count."""
        ends = (self.names[item.name].extent.high for item in self.tallies("count", over))
        return min(map(math.floor, ends), default=None)

    def check_signed_sums(self) -> None:
        """On its way, such a sum can be anywhere that the list's length allows."""
        for over in self.lists:
            longest = self.longest(over)
            for item in self.tallies("sum", over):
                low, high, scale = self.names[item.column].extent
                if low < 0:
                    with within(f"sum {item.name}"):
                        if longest is None:
                            raise Failed("int64", "it is signed, and its list has no count")
                        fit(Extent(low * longest, high * longest, scale))

    def read_extreme(self, item: Json, over: str) -> Extreme:
        type_, column = self.read_type(item["type"]), self.column(item["column"], over)
        empty, where = self.read_expression(item["empty"]), item["where"]
        plain(ORDERED, item["step"], type_)
        suited = all(similar(*pair) for pair in combinations([type_, column.type, empty.type], 2))
        need(suited and not allocations(empty), "types", "a bad column or `empty`")
        if where is not None:
            plain(["bool"], "where", self.name(where).type)
        self.need_readable(names_in(empty), ONCE)
        self.declare(item["name"], type_, hull([column, empty]), ONCE)
        self.expressions.append(empty)
        return Extreme(item["name"], item["step"], column.value, where, empty)

    def read_spread(self, item: Json, over: str) -> Spread:
        type_, weight = self.read_type(item["type"]), self.column(item["weight"], over)
        total, whole = self.name(item["total"]), self.name(item["whole"])
        self.need_readable([total.value], ONCE)
        plain(NUMERIC, "spread", type_, total.type)
        need(similar(type_, total.type) and total.extent.scale == 1, "types", "a bad total")
        is_sum = self.steps.get(whole.value) == Tally(whole.value, "sum", weight.value, None)
        need(is_sum, "types", "its whole is not the sum of its weight")
        need(min(total.extent.low, weight.extent.low) >= 0, "interval", "it may be negative")
        fit(Extent(ZERO, total.extent.high * whole.extent.high, whole.extent.scale))
        self.declare(item["name"], type_, Extent(ZERO, total.extent.high, 1), over)
        return Spread(item["name"], total.value, weight.value, whole.value)

    def read_fold(self, item: Json, over: str) -> Fold:
        type_, column = self.read_type(item["type"]), self.name(item["column"])
        need(column.type.kind == "enum", "types", "its column is not an enum")
        arms: dict[str, Arm] = {}
        for arm in item["arms"]:
            parts = [self.read_expression(e) for e in (arm["value"], arm["key"]) if e is not None]
            need(arm["verdict"] not in arms, "fold", "two arms have one verdict")
            need(len(parts) == ARM_EXPRESSIONS[arm["action"]], "fold", "an arm is ill-formed")
            arms[arm["verdict"]] = Arm(arm["action"], tuple(parts))
        giving = [arm for arm in arms.values() if arm.expressions]
        stops = [arm.expressions[0] for arm in giving if arm.action == "stop_with"]
        holds = [arm.expressions[0] for arm in giving if arm.action != "stop_with"]
        keys = [arm.expressions[1] for arm in giving if arm.action == "keep_max"]
        empty = self.read_expression(item["empty"])
        self.declare("held", type_, hull([empty, *holds]), ONCE)
        exhausted = self.read_expression(item["exhausted"])
        self.need_readable(names_in(empty, exhausted), ONCE)
        accumulator = self.names["held"]
        for stored in (empty, *holds):  # `held` keeps the tax flag of whichever it holds.
            self.names["held"] = accumulator._replace(type=flagged(type_, stored.type))
            self.read_expression(item["exhausted"])
        del self.names["held"]
        answers = [empty, exhausted, *stops]
        suited = all(assignable(node.type, type_) for node in answers + holds)
        need(suited, "types", "an answer has another type")
        for a, b in combinations(keys + keys[:1], 2):  # Keys are compared, a lone one with itself.
            binary("<", a, b)
        self.declare(item["name"], type_, hull(answers), ONCE)
        self.expressions += answers + holds + keys
        proofs = exactly(dict, item["proofs"]) if "proofs" in item else None
        return Fold(item["name"], column.value, arms, empty, exhausted, proofs)

    def read_output(self, item: Json) -> None:
        name, type_ = exactly(str, item["name"]), self.read_type(item["type"])
        need(name not in (*self.output_names, *self.inputs), "names", "it is declared twice")
        need((item["round"] is not None) == (type_.kind in NUMERIC), "types", "a bad rounding")
        rounding: Rounding = None
        if item["round"] is not None:
            mode, grid = item["round"][0], self.read_value(["number", item["round"][1]], type_)
            suited = mode in MODES and grid > 0 and grid % (type_.step or grid) == 0
            need(suited, "types", "a bad rounding")
            rounding = mode, grid
        if "items" in item:
            need(not item.keys() & {"source", "over"} and not type_.optional, "types", "a bad list")
            for each in exactly(list, item["items"]):
                need(self.name(each).type.optional, "types", f"{each} is not optional")
                self.need_readable([each], ONCE)
                self.as_sent(each, type_._replace(optional=True), rounding)
            self.collected[name] = ListOutput(type_, item["items"], rounding)
        else:
            source = "result" if "result" in self.names and not self.output_names else name
            need(self.name(item["source"]).value == source, "names", f"its source must be {source}")
            is_its_list = item.get("over", ONCE) == self.over[source]
            need(is_its_list, "phase", "it and its source are not of the same elements")
            self.outputs[name] = Output(type_, source, self.as_sent(source, type_, rounding))
        self.output_names.append(name)

    def as_sent(self, name: str, type_: Type, rounding: Rounding) -> Node | None:
        """A value that an output gives, inside the output's rounding if there is one."""
        source = self.name(name)
        need(assignable(source.type, type_), "types", "its source has another type")
        if rounding is None:
            return None
        mode, grid = rounding
        rounded = binary(mode, source._replace(type=type_.present), literal(grid, type_.present))
        unit = type_.step or (grid if type_.kind == "rate" else ONE)
        fit(Extent(rounded.extent.low / unit, rounded.extent.high / unit, 1))
        return rounded

    def check_answer(self) -> None:
        """A result gives the first output, in its very type."""
        need(self.output_names, "names", "a rule needs an output")
        if "result" in self.names:
            first = self.outputs.get(self.output_names[0])
            same = first and self.names["result"].type.stepless == first.type.stepless
            need(same, "types", "result does not have the first output's type")

    def is_single(self, output: Json) -> bool:
        """Whether it is an output that is no list."""
        return output in self.outputs and self.over[self.outputs[output].source] == ONCE

    def read_trend(self, item: Json) -> Trend:
        output, never, input_, when = (item[key] for key in ("output", "never", "input", "when"))
        is_known = output in self.outputs and input_ in self.inputs and never in ("falls", "rises")
        need(is_known, "names", "a trend must join an output and an input")
        if when is not None:
            plain(["bool"], "when", self.name(when).type)
        return Trend(output, never, input_, when, exactly(bool, item["proved"]))

    def read_once(self, output: Json, cell: Json) -> tuple[str, Cell]:
        need(self.is_single(output), "machine", f"{output} is not an output")
        return output, self.read_cell(cell, self.outputs[output].type)

    def may_end_early(self, block: Block) -> bool:
        """Whether the rest of the list is left alone once the folds of this pass have stopped."""
        return (
            bool(block.reductions)
            and all(isinstance(item, Fold) for item in block.reductions)
            and [other.over for other in self.blocks].count(block.over) == 1
            and not any(map(is_guard, block.items))
            and all(self.over[output.source] != block.over for output in self.outputs.values())
        )


# ==== 4. Integer model ============================================================================

Runs = tuple[tuple[int, int], ...]  # A set of integers: sorted runs that do not touch.
Region = dict[str, Runs]  # A variable that is left out has its whole domain.
Form = dict[str, Fraction]  # Coefficients by variable, with the constant under "".
Fact = tuple[dict[str, int], int]  # The sum of coefficient × variable is at most the bound.


def union(runs: Iterable[tuple[int, int]]) -> Runs:
    merged: list[tuple[int, int]] = []
    for low, high in sorted(run for run in runs if run[0] <= run[1]):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return tuple(merged)


def points(codes: Iterable[int]) -> Runs:
    return union((code, code) for code in codes)


def meet(a: Runs, b: Runs) -> Runs:
    if len(a) == 1 == len(b):  # By far the commonest case.
        ((a_low, a_high),), ((b_low, b_high),) = a, b
        low, high = a_low if a_low > b_low else b_low, a_high if a_high < b_high else b_high
        return ((low, high),) if low <= high else ()
    common, i, j = [], 0, 0
    while i < len(a) and j < len(b):
        (a_low, a_high), (b_low, b_high) = a[i], b[j]
        if a_low <= b_high and b_low <= a_high:
            common.append((max(a_low, b_low), min(a_high, b_high)))
        i, j = (i + 1, j) if a_high < b_high else (i, j + 1)
    return tuple(common)


def minus(a: Runs, b: Runs) -> Runs:
    if not a or not b:
        return a
    lows = [a[0][0], *(high + 1 for _, high in b)]
    highs = [*(low - 1 for low, _ in b), a[-1][1]]
    return meet(a, union(zip(lows, highs, strict=True)))


def size(runs: Iterable[tuple[int, int]]) -> int:
    return sum(high - low + 1 for low, high in runs)


def read_runs(item: Json) -> Runs:
    return union((exactly(int, low), exactly(int, high)) for low, high in item)


def multiples(extent: Extent, step: Fraction) -> Runs:
    """The integers that, times the step, lie in the interval."""
    return union([(math.ceil(extent.low / step), math.floor(extent.high / step))])


def bounded(run: tuple[int, int], bounds: Iterable[tuple[str, Fraction]], step: Fraction) -> Runs:
    """The integers of the run that, times the step, satisfy every bound."""
    low, high = run
    for op, bound in bounds:
        floor, rest = divmod(bound.numerator * step.denominator, bound.denominator * step.numerator)
        ceiling = floor + bool(rest)
        if op in (">", ">="):
            low = max(low, floor + 1 if op == ">" else ceiling)
        else:
            high = min(high, ceiling - 1 if op == "<" else floor)
    return ((low, high),) if low <= high else ()


def gcd(numbers: Collection[Fraction]) -> Fraction:
    numerator = math.gcd(*(number.numerator for number in numbers))
    return fraction(numerator, math.lcm(*(number.denominator for number in numbers))) or ONE


def constant(number: Fraction | int) -> Form:
    return {"": Fraction(number)}


def plus(a: Form, b: Form, factor: Fraction | int = 1) -> Form:
    """a + factor × b, without zero terms."""
    terms = ((name, a.get(name, ZERO) + factor * b.get(name, ZERO)) for name in a | b)
    return {name: coefficient for name, coefficient in terms if coefficient}


def facts(a: Form, op: str, b: Form) -> tuple[Fact, ...]:
    """`a op b`, in normal form."""
    if op == "=":
        return facts(a, "<=", b) + facts(a, ">=", b)
    terms = plus(a, b, -1) if op in ("<", "<=") else plus(b, a, -1)
    bound, divisor = -terms.pop("", ZERO), gcd(terms.values())
    limit = math.ceil(bound / divisor) - 1 if op in ("<", ">") else math.floor(bound / divisor)
    if not terms:
        return (({}, 0 if limit >= 0 else -1),)
    return (({name: int(c / divisor) for name, c in terms.items()}, limit),)


class Variable(NamedTuple):
    step: Fraction
    present: Runs
    absent: int | None
    domain: Runs


class Alternative(NamedTuple):
    region: Region
    facts: tuple[Fact, ...] = ()


def rounding_facts(mode: str, moved: Form, grid: Fraction) -> tuple[Fact, ...]:
    """The bounds on how far rounding has moved a value away from zero."""
    low, above, below, high = {
        "down": (-ONE, ">", "<=", ZERO),
        "up": (ZERO, ">=", "<", ONE),
        "half_up": (-HALF, ">", "<=", HALF),
        "half_down": (-HALF, ">=", "<", HALF),
        "to even": (-HALF, ">=", "<=", HALF),
        "to odd": (-HALF, ">", "<", HALF),
    }[mode]
    return facts(moved, above, constant(low * grid)) + facts(moved, below, constant(high * grid))


class Knowledge:
    """All that a tree may rest on."""

    def __init__(self) -> None:
        self.variables: dict[str, Variable] = {}
        self.given: list[Fact] = []
        self.choices: dict[str, list[Alternative]] = {}
        self.products: dict[str, tuple[Form, Form]] = {}
        self.quotients: dict[str, tuple[str, Form, Form]] = {}
        self.roots: dict[str, Form] = {}
        self.boxes: dict[str, list[Region]] = {}  # By `@NAME`: what each row's cells accept.
        self.hidden: set[str | int] = set()  # Variables and given facts of elements, out of scope.
        # A machine's trees open one long choice thousands of times, in much the same regions.
        self.grouped, self.meeting = cache(self.group_by_set), lru_cache(4096)(self.find_meeting)

    def group_by_set(self, choice: str, name: str) -> dict[Runs | None, list[int]]:
        """A choice's alternatives, by what they restrict a variable to, if anything."""
        groups = defaultdict(list)
        for n, alternative in enumerate(self.choices[choice]):
            groups[alternative.region.get(name)].append(n)
        return groups

    def find_meeting(self, choice: str, name: str, values: Runs) -> list[list[int]]:
        """The groups of alternatives that leave the variable some of these values."""
        groups = self.grouped(choice, name).items()
        return [group for runs, group in groups if runs is None or meet(runs, values)]

    def form(self, name: str) -> Form:
        return {name: self.variables[name].step}

    def so_far(self) -> "Knowledge":
        """A copy that does not grow."""
        copy = Knowledge()
        copy.variables, copy.choices = dict(self.variables), dict(self.choices)
        copy.products, copy.quotients = dict(self.products), dict(self.quotients)
        copy.roots, copy.given = dict(self.roots), list(self.given)
        copy.boxes, copy.hidden = dict(self.boxes), set(self.hidden)
        return copy


class Model(Knowledge):
    """What is known about every call. It grows an item at a time, as each is proved, so a tree
    cannot rest on the item that it is meant to prove, nor on a later one."""

    def __init__(self, rule: Rule) -> None:
        super().__init__()
        self.rule = rule
        self.unproved: set[str] = set()  # Bindings and folds that come without their proofs.
        self.undecided: dict[str, int] = {}  # By a claim's step: its place among the reservations.
        self.before_condition: dict[str, Knowledge] = {}  # Only a machine's strategies need it.
        self.classify_strings()
        self.of_elements: defaultdict[str, set[str | int]] = defaultdict(set)  # By list.
        for over, names in {ONCE: rule.inputs, **rule.lists}.items():
            with self.running(over):
                for name in names:
                    self.add_variable(name, rule.names[name], rule.names[name].type.step or ONE)
        for constraint in rule.constraints:
            left, right = (self.form(node.value) for node in constraint.operands)
            self.given += facts(left, constraint.op, right)

    @contextmanager
    def running(self, over: str) -> Iterator[None]:
        """Brings any one element of a list into scope. A list may be empty, so all that is learnt
        meanwhile goes out of scope with it."""
        if over == ONCE:
            yield
            return
        own, variables, given = self.of_elements[over], len(self.variables), len(self.given)
        self.hidden -= own
        yield
        own.update(list(self.variables)[variables:], range(given, len(self.given)))
        self.hidden |= own

    def classify_strings(self) -> None:
        """Strings with one code are alike to every cell and to every `=` with a literal."""
        prefixes, exact = {""}, set[str]()
        for (type_, _), cell in self.rule.cells.items():
            if type_.kind == "string":
                (prefixes if cell.kind == "starts_with" else exact).update(cell.items - {None})
        self.compares_strings = False  # With each other, which can tell those of one code apart.
        for node in nodes_of(*self.rule.expressions):
            if node.op == "=" and node.operands[0].type.kind == "string":
                literals = [operand.value for operand in node.operands if operand.op == "literal"]
                exact.update(literals)
                self.compares_strings |= not literals
        self.prefixes = {text: code for code, text in enumerate(sorted(prefixes))}
        self.exact = {text: code for code, text in enumerate(sorted(exact), len(prefixes))}
        self.sorted_strings = (0, list(self.prefixes)), (len(prefixes), list(self.exact))
        self.prefix_lengths = sorted({len(text) for text in prefixes}, reverse=True)

    def starting_with(self, prefix: str) -> Iterator[tuple[int, int]]:
        """The codes of the prefixes, then of the exact strings, that begin with this prefix."""
        for first, texts in self.sorted_strings:
            start = bisect_left(texts, prefix)
            stop = bisect_right(texts, prefix, key=lambda text: text[: len(prefix)])
            yield first + start, first + stop - 1

    def code(self, value: Value, type_: Type, step: Fraction = ONE) -> int:
        """The integer that stands for a value that is present."""
        if type_.kind == "enum":
            return self.rule.enums[type_.enum][value]
        if type_.kind != "string":
            return int(value if step is ONE else value / step)
        if value in self.exact:
            return self.exact[value]
        starts = (value[:length] for length in self.prefix_lengths)
        return next(self.prefixes[start] for start in starts if start in self.prefixes)

    def code_in(self, name: str, value: Value) -> int:
        """The same for a value of a named variable, which may be absent."""
        variable = self.variables[name]
        if value is None and variable.absent is not None:
            return variable.absent
        return self.code(value, self.rule.names[name].type, variable.step)

    def codes(self, node: Node, step: Fraction) -> Runs:
        """The integers that may stand for a node's value when it is present."""
        if node.type.kind in ORDERED:
            return multiples(node.extent, step)
        if node.type.kind == "string":
            return ((0, len(self.prefixes) + len(self.exact) - 1),)
        return ((0, 1 if node.type.kind == "bool" else len(self.rule.enums[node.type.enum]) - 1),)

    def accepted(self, cell: Cell, name: str, type_: Type) -> Runs:
        """The part of a variable's domain that a cell accepts."""
        step, present, absent, _ = self.variables[name]
        if cell == ANY or not present:
            runs = present
        elif cell.kind == "bounds":
            runs = meet(present, bounded((present[0][0], present[-1][1]), cell.items, step))
        elif cell.kind == "starts_with":
            runs = meet(present, union(run for p in cell.items for run in self.starting_with(p)))
        else:
            on_step = [v for v in cell.items - {None} if type_.kind not in ORDERED or v % step == 0]
            listed = points(self.code(value, type_, step) for value in on_step)
            runs = meet(present, listed) if cell.kind == "in" else minus(present, listed)
        if absent is not None and accepts_absent(cell):
            return union([*runs, (absent, absent)])
        return runs

    def add_variable(self, name: str, like: Node, step: Fraction, only: Runs | None = None) -> Form:
        """A variable with the type and interval of `like`, or with `only` these codes of it."""
        if (step.numerator * step.denominator).bit_length() > MAX_STEP_BITS:
            raise Unreadable("a step is too large")
        domain = present = self.codes(like, step) if only is None else only
        absent = None
        if like.type.optional:
            absent = math.ceil(like.extent.low / step) - 1
            domain = union([*present, (absent, absent)])
        # A variable without a value would let a tree refute anything.
        need(domain, "interval", f"{name} can have no value")
        need(name not in self.variables, "names", f"there are two variables {name}")
        self.variables[name] = Variable(step, present, absent, domain)
        return {name: step}

    def denote(self, node: Node, fresh: Iterator[str]) -> Form:
        """The linear form of an expression. A node that is not linear takes a `fresh` name."""
        if node.op == "name":
            return self.form(node.value)
        if node.op == "literal":
            ordered = node.type.kind in ORDERED
            return constant(node.value if ordered else self.code(node.value, node.type))
        forms = [self.denote(operand, fresh) for operand in node.operands]
        a, b = forms[0], forms[-1]
        if node.op == "rank":
            return a
        if node.op == "convert":
            return plus({}, a, node.value)
        if node.op in ("+", "-"):
            return plus(a, b, 1 if node.op == "+" else -1)
        if node.op == "/":
            return plus({}, a, 1 / b[""])
        if node.op == "*":
            for factor, other in ((a, b), (b, a)):
                if factor.keys() <= {""}:
                    return plus({}, other, factor.get("", ZERO))
        return self.add_node(next(fresh), node, forms)

    def add_node(self, name: str, node: Node, forms: list[Form]) -> Form:
        a, b = forms[0], forms[-1]
        if node.op in MODES:
            return self.add_rounding(name, node, a)
        if node.op in ("if", "default"):
            return self.add_selection(name, node, forms)
        if node.op == "mod":
            return self.add_remainder(name, node, a)
        if node.op == "quotient":
            self.quotients[name] = node.value, a, forms[1]
            return self.add_variable(name, node, node.operands[2].value)
        if node.op == "isqrt":
            self.roots[name] = a
        steps = gcd(a.values()), gcd(b.values())
        if node.op == "*":
            self.products[name] = a, b
            return self.add_variable(name, node, steps[0] * steps[1])
        if node.op in ("min", "max"):
            value = self.add_variable(name, node, gcd(steps))
            left, right = ("<=", ">") if node.op == "min" else (">=", "<")
            self.choices[name] = [
                Alternative({}, facts(a, left, b) + facts(value, "=", a)),
                Alternative({}, facts(a, right, b) + facts(value, "=", b)),
            ]
            return value
        if node.op in COMPARISONS:
            negations = ["<", ">"] if node.op == "=" else [NEGATIONS[node.op]]
            if all(n.op != "literal" and n.type.kind == "string" for n in node.operands):
                negations.append("=")  # Different strings can share a code.
            cases = [(1, node.op), *((0, op) for op in negations)]
            self.choices[name] = [Alternative({name: ((n, n),)}, facts(a, o, b)) for n, o in cases]
        return self.add_variable(name, node, ONE)

    def add_selection(self, name: str, node: Node, forms: list[Form]) -> Form:
        """An `if` or a `default`, whose value is one of its last two operands."""
        a, b = forms[-2:]
        step = gcd([gcd(a.values()), gcd(b.values())]) if node.type.kind in ORDERED else ONE
        value = self.add_variable(name, node, step)
        is_a, is_b = facts(value, "=", a), facts(value, "=", b)
        if node.op == "if":
            self.choices[name] = [
                Alternative({}, facts(forms[0], "=", constant(1)) + is_a),
                Alternative({}, facts(forms[0], "=", constant(0)) + is_b),
            ]
        else:
            optional = node.operands[0].value
            self.choices[name] = [
                Alternative(self.holding(optional, None), is_b),
                Alternative({optional: self.variables[optional].present}, is_a),
            ]
        return value

    def add_remainder(self, name: str, node: Node, a: Form) -> Form:
        modulus, (low, high, _) = node.value, node.operands[0].extent
        value = self.add_variable(name, node, ONE)
        times = self.add_variable(f"{name}/2", node, ONE, ((low // modulus, high // modulus),))
        self.choices[name] = [Alternative({}, facts(a, "=", plus(value, times, modulus)))]
        return value

    def add_rounding(self, name: str, node: Node, a: Form) -> Form:
        mode, grid = node.op, node.operands[1].value
        value = self.add_variable(name, node, grid)
        rise, fall = plus(value, a, -1), plus(a, value, -1)
        if mode == "half_even":
            [(low, high)] = self.variables[name].domain
            half = self.add_variable(f"{name}/2", node, ONE, ((low // 2, high // 2),))
            parity = plus({name: ONE}, half, -2)
            cases = [
                facts(parity, "=", {}) + rounding_facts("to even", rise, grid),
                facts(parity, "=", constant(1)) + rounding_facts("to odd", rise, grid),
            ]
        else:
            cases = [
                facts(a, ">=", {}) + rounding_facts(mode, rise, grid),
                facts(a, "<", {}) + rounding_facts(mode, fall, grid),
            ]
        self.choices[name] = [Alternative({}, case) for case in cases]
        return value

    def add_definition(self, name: str, node: Node) -> None:
        named, fresh = self.rule.names[name], (f"{name}#{k}" for k in count(1))
        if node.op in COMPARISONS:
            forms = [self.denote(operand, fresh) for operand in node.operands]
            self.add_node(name, node._replace(type=named.type), forms)
        elif node.op == "remap":
            self.add_variable(name, named, ONE)
            operand = node.operands[0].value
            self.choices[name] = [
                Alternative(self.holding(operand, ours) | self.holding(name, theirs))
                for ours, theirs in node.value.items()
            ]
        elif named.type.optional and node.op == "literal":
            self.add_column(name, [node])
            self.given += facts({name: ONE}, "=", constant(self.code_in(name, node.value)))
        elif named.type.optional and node.op == "name":
            variable = self.variables[node.value]
            self.add_variable(name, named, variable.step, variable.present)
            self.given += facts({name: ONE}, "=", {node.value: ONE})
        else:
            form = self.denote(node, fresh)
            step = gcd(form.values()) if named.type.kind in ORDERED else ONE
            self.given += facts(self.add_variable(name, named, step), "=", form)

    def holding(self, name: str, value: Value) -> Region:
        code = self.code_in(name, value)
        return {name: ((code, code),)}

    def add_column(self, name: str, cells: list[Node]) -> None:
        named, step = self.rule.names[name], ONE
        values = {cell.value for cell in cells if cell.op == "literal"} - {None}
        operands = {cell.value for cell in cells if cell.op == "name"}
        if named.type.kind in ORDERED:
            step = gcd([*values, *(self.variables[operand].step for operand in operands)])
        runs = list(points(self.code(value, named.type, step) for value in values))
        for operand in operands:
            runs += self.codes(self.rule.names[operand], step)
        self.add_variable(name, named, step, union(runs))

    def copy_facts(self, column: str, operand: str) -> tuple[Fact, ...]:
        """That a column holds a name. Two optionals may differ in their codes for absent."""
        ours, theirs = self.variables[column], self.variables[operand]
        if theirs.absent is None:
            return facts(self.form(column), "=", self.form(operand))
        copy = f"{column}<{operand}"
        self.variables[copy] = ours
        equal = facts(self.form(copy), "=", self.form(operand))
        self.choices[copy] = [
            Alternative({copy: self.holding(column, None)[column]} | self.holding(operand, None)),
            Alternative({copy: ours.present, operand: theirs.present}, equal),
        ]
        return facts({column: ONE}, "=", {copy: ONE})

    def row_boxes(self, rowset: RowSet) -> list[Region]:
        accepted = cache(lambda cell, name: self.accepted(cell, name, self.rule.names[name].type))
        boxes = []
        for row in rowset.rows:
            box: Region = {}
            for name, cell in zip(rowset.tables[row.table].inputs, row.cells, strict=True):
                if cell != ANY:
                    runs = accepted(cell, name)
                    box[name] = meet(box[name], runs) if name in box else runs
            boxes.append(box)
        return boxes

    def add_set(self, rowset: RowSet, boxes: list[Region]) -> None:
        fired, indexes = f"@{rowset.name}", ((0, len(boxes) - 1),)
        need(boxes, "rows", "it has no rows")
        self.add_variable(fired, Node("name", NUMBER, NO_EXTENT), ONE, indexes)
        for position, column in enumerate(rowset.outputs):
            self.add_column(column, [row.outputs[position] for row in rowset.rows])
        self.boxes[fired], self.choices[fired] = boxes, []
        copy_facts = cache(self.copy_facts)
        for index, (row, box) in enumerate(zip(rowset.rows, boxes, strict=True)):
            region, copies = {fired: ((index, index),), **box}, list[Fact]()
            for column, cell in zip(rowset.outputs, row.outputs, strict=True):
                if cell.op == "name":
                    copies += copy_facts(column, cell.value)
                else:
                    region |= self.holding(column, cell.value)
            self.choices[fired].append(Alternative(region, tuple(copies)))


# ==== 5. Trees ====================================================================================

FEW_ALTERNATIVES = 16


class Path(NamedTuple):
    """The calls that a node speaks about, and the rows that some of them might match."""

    region: Region
    facts: tuple[Fact, ...] = ()
    live: Sequence[int] = ()


class Walk:
    """Checks trees. Each node shares its calls out among its children; a leaf shows that it has
    no calls, or that the set being proved (if there is one) has a single winner for them."""

    def __init__(
        self, model: Knowledge, rowset: RowSet | None = None, boxes: Sequence[Region] = ()
    ) -> None:
        self.model, self.rowset, self.boxes = model, rowset, boxes
        self.meet = lru_cache(4096)(meet)  # Rows near each other have the same few cells.

    def check(self, tree: Json, region: Region, path_facts: tuple[Fact, ...] = ()) -> None:
        live = [index for index, box in enumerate(self.boxes) if all(box.values())]
        pending = [self.narrow(Path({}, path_facts, live), region)]
        for position, node in enumerate(exactly(list, tree)):
            need(pending, "tree", "it has nodes to spare")
            try:
                pending += reversed(self.children(node, pending.pop()))
            except Failed as failure:
                raise Failed(failure.check, f"node {position}: {failure.why}") from None
        need(not pending, "tree", "a branch is missing")

    def values(self, path: Path, name: Json) -> Runs:
        if name not in self.model.variables or name in self.model.hidden:
            raise Failed("scope", f"there is no variable {name} here")
        return path.region.get(name, self.model.variables[name].domain)

    def narrow(self, path: Path, region: Region, more: tuple[Fact, ...] = ()) -> Path:
        narrowed, live, boxes, meet = dict(path.region), path.live, self.boxes, self.meet
        for name, runs in region.items():
            left = narrowed[name] = meet(self.values(path, name), runs)
            live = [i for i in live if name not in boxes[i] or meet(boxes[i][name], left)]
        return Path(narrowed, path.facts + more, live)

    def holds(self, box: Region, path: Path) -> bool:
        """Whether a row matches every call of the path."""
        for name, runs in box.items():
            values = self.values(path, name)
            if values != runs and self.meet(values, runs) != values:
                return False
        return True

    def children(self, node: Json, path: Path) -> list[Path]:
        match node:
            case ["split", name, item]:
                inside = read_runs(item)
                outside = minus(self.values(path, name), inside)
                return [self.narrow(path, {name: side}) for side in (inside, outside)]
            case ["covered", index]:
                self.check_covered(path, index, [])
            case ["undecided", index, pairs]:
                self.check_covered(path, index, pairs)
            case ["cut", terms, bound]:
                return self.cut(path, terms, exactly(int, bound))
            case [_, str(name), *_] if name in self.model.hidden:
                raise Failed("scope", f"there is no variable {name} here")
            case ["cases", name, chosen]:
                return self.cases(path, name, chosen)
            case ["product", name, side]:
                return [self.product(path, name, side)]
            case ["signs", name, s, p, t, q]:
                return self.signs(path, name, *(exactly(int, n) for n in (s, p, t, q)))
            case ["quotient", name, k]:
                return self.quotient(path, name, exactly(int, k))
            case ["root", name, k]:
                return self.root(path, name, exactly(int, k))
            case ["empty", name]:
                need(not self.values(path, name), "empty", f"{name} still has a value")
            case ["absurd", given, gathered]:
                weighted = [(pick(self.model.given, n, "given fact"), w) for n, w in given]
                in_scope = self.model.hidden.isdisjoint(n for n, _ in given)
                need(in_scope, "scope", "a given fact is about elements, and there may be none")
                weighted += [(pick(path.facts, n, "path fact"), w) for n, w in gathered]
                self.check_absurd(path, weighted)
            case ["earlier", name, index]:
                box = pick(self.model.boxes.get(name, []), index, "row")
                later = all(low > index for low, _ in self.values(path, name))
                need(later and self.holds(box, path), "earlier", f"row {index} may not come first")
            case _:
                raise Unreadable(f"expected a tree node, found {node!r:.40}")
        return []

    def cut(self, path: Path, terms: Json, bound: int) -> list[Path]:
        for name in terms:
            self.values(path, name)
        form = {name: Fraction(exactly(int, c)) for name, c in terms.items()}
        sides = facts(form, "<=", constant(bound)), facts(form, ">=", constant(bound + 1))
        return [self.narrow(path, {}, side) for side in sides]

    def cases(self, path: Path, name: Json, chosen: Json) -> list[Path]:
        need(name in self.model.choices, "scope", f"there is no choice {name} here")
        choice = self.model.choices[name]
        children = [self.narrow(path, *pick(choice, n, "alternative")) for n in chosen]
        # A set's alternative restricts `@NAME` to its index, so only these can be possible.
        runs = self.values(path, name) if name in self.model.boxes else [(0, len(choice) - 1)]
        candidates: Sequence[Sequence[int]] = [range(low, high + 1) for low, high in runs]
        for variable, values in path.region.items():
            if variable != name and (most := sum(map(len, candidates))) > FEW_ALTERNATIVES:
                groups = self.model.meeting(name, variable, values)
                candidates = groups if sum(map(len, groups)) < most else candidates
        for n in {n for group in candidates for n in group} - set(chosen):
            if all(meet(self.values(path, v), runs) for v, runs in choice[n].region.items()):
                raise Failed("cases", f"alternative {n} of {name} is possible, but left out")
        return children

    def product(self, path: Path, name: Json, side: Json) -> Path:
        factors = self.model.products.get(name, ())
        fixed = dict(pick(factors, side, "factor"))
        factor = fixed.pop("", ZERO)
        for variable, coefficient in fixed.items():
            values = self.values(path, variable)
            need(size(values) == 1, "product", f"{variable} does not have one value")
            factor += coefficient * values[0][0]
        product = plus({}, factors[1 - side], factor)
        return self.narrow(path, {}, facts(self.model.form(name), "=", product))

    def signs(self, path: Path, name: Json, s: int, p: int, t: int, q: int) -> list[Path]:
        """Unless s × x + p or t × y + q is negative, their product is not. `x` and `y` are the
        factors of a product, or a quotient's count of grids and its divisor."""
        if name in self.model.products:
            (x, y), xy, op, sides = self.model.products[name], self.model.form(name), ">=", []
        else:
            need(name in self.model.quotients, "scope", f"there is no product {name} here")
            need(s * t, "tree", "a factor is constant")
            (_, a, y), value = self.model.quotients[name], self.model.form(name)
            x, op, sides = {name: ONE}, ">", [facts(y, "<=", {}) + facts(value, "=", {})]
            # Rounding moves a quotient by less than one grid, so this is strictly past x × y.
            xy = plus(plus({}, a, 1 / value[name]), y, 1 if s * t > 0 else -1)
        product = plus(plus(plus(constant(p * q), xy, s * t), x, s * q), y, p * t)
        sides += facts(plus(constant(p), x, s), "<", {}), facts(plus(constant(q), y, t), "<", {})
        return [self.narrow(path, {}, side) for side in (*sides, facts(product, op, {}))]

    def quotient(self, path: Path, name: Json, k: int) -> list[Path]:
        """The quotients that round to at most k grids end at a limit, which may be one of them."""
        need(name in self.model.quotients, "scope", f"there is no quotient {name} here")
        (mode, a, b), value = self.model.quotients[name], self.model.form(name)
        in_between = HALF if mode.startswith("half") else Fraction((mode == "up") != (k >= 0))
        limit, steps = k + in_between, {name: ONE}
        below = "<=" if round_to(mode, limit, ONE) <= k else "<"
        positive, edge = facts(b, ">", {}), plus({}, b, limit * value[name])
        sides = (
            facts(b, "<=", {}) + facts(value, "=", {}),
            positive + facts(a, below, edge) + facts(steps, "<=", constant(k)),
            positive + facts(a, NEGATIONS[below], edge) + facts(steps, ">=", constant(k + 1)),
        )
        return [self.narrow(path, {}, side) for side in sides]

    def root(self, path: Path, name: Json, k: int) -> list[Path]:
        need(name in self.model.roots, "scope", f"there is no root {name} here")
        need(k >= 0, "tree", "a root is never negative")
        a, square, value = self.model.roots[name], constant((k + 1) ** 2), {name: ONE}
        sides = (
            facts(a, "<", square) + facts(value, "<=", constant(k)),
            facts(a, ">=", square) + facts(value, ">=", constant(k + 1)),
        )
        return [self.narrow(path, {}, side) for side in sides]

    def check_absurd(self, path: Path, weighted: list[tuple[Fact, Json]]) -> None:
        total: defaultdict[str, int] = defaultdict(int)
        bound = 0
        for (terms, limit), weight in weighted:
            need(exactly(int, weight) > 0, "absurd", "a weight is not positive")
            bound += weight * limit
            for name, coefficient in terms.items():
                total[name] += weight * coefficient
        ends = [(c, self.values(path, name)) for name, c in total.items()]
        if all(runs for _, runs in ends):  # Otherwise the path has no calls in any case.
            least = sum(c * (runs[0][0] if c > 0 else runs[-1][1]) for c, runs in ends)
            need(least > bound, "absurd", "the weighted facts can all hold")

    def check_covered(self, path: Path, index: Json, pairs: Json) -> None:
        rowset = self.rowset
        if rowset is None:
            raise Failed("tree", "this tree must refute, but it has a leaf that covers")
        if not self.holds(pick(self.boxes, index, "row"), path):
            raise Failed("gap", f"{rowset.rows[index]} does not hold throughout the region")
        excused = {(min(a, b), max(a, b)) for a, b in pairs}
        for a, b in excused:
            need(pick(rowset.rows, a, "row") != pick(rowset.rows, b, "row"), "tree", "a bad pair")
        rowset.undecided_pairs.update(excused)
        # Beating is transitive and follows the order of the indexes, so neighbours are enough.
        for a, b in combinations(path.live, 2) if excused else pairwise(path.live):
            if not rowset.beats(a, b) and (a, b) not in excused:
                raise Failed("overlap", f"{rowset.rows[a]} and {rowset.rows[b]} may both match")


def refute(model: Model, proofs: Json, key: str, start: tuple[Fact, ...]) -> None:
    need(key in proofs, "claim", f"the proof '{key}' is missing")
    with within(f"proof '{key}'"):
        Walk(model).check(proofs[key], {}, start)


def prove_allocations(model: Model, proofs: Json, nodes: list[Node], first: int = 1) -> None:
    for k, node in enumerate(nodes, first):
        total, part, whole = (model.form(operand.value) for operand in node.operands)
        refute(model, proofs, f"allocate:{k}:total", facts(total, "<", {}))
        refute(model, proofs, f"allocate:{k}:part", facts(part, "<", {}))
        refute(model, proofs, f"allocate:{k}:whole", facts(whole, "<=", {}))
        refute(model, proofs, f"allocate:{k}:share", facts(part, ">", whole))


def total_and_part(rule: Rule, item: Item | None) -> tuple[str, str] | None:
    """A value, and the value of the elements that adds up to it."""
    if isinstance(item, Spread):
        return item.total, item.name
    if not isinstance(item, Tally):
        return None
    counts_ones = item.counted is True and not rule.names[item.column].type.optional
    return (item.name, item.column) if item.kind == "sum" or counts_ones else None


def prove_lemma(model: Model, lemma: Json) -> tuple[Fact, ...]:
    """If a weighted sum of parts is positive for no element, that of their totals is not."""
    rule, totals, parts = model.rule, Form(), Form()
    need(exactly(dict, lemma["weights"]), "lemma", "it weighs nothing")
    for name, weight in lemma["weights"].items():
        pair = total_and_part(rule, rule.steps.get(name))
        if not pair or name not in model.variables or rule.walked[name].over != lemma["over"]:
            raise Failed("lemma", f"{name} is no earlier total over {lemma['over']}")
        totals = plus(totals, model.form(pair[0]), rational(weight))
        parts = plus(parts, model.form(pair[1]), rational(weight))
    with model.running(lemma["over"]), within("a lemma"):
        Walk(model).check(lemma["tree"], {}, facts(parts, ">", {}))
    return facts(totals, "<=", {})


def prove_definition(model: Model, item: Definition, reservations: Reservations) -> None:
    prove_allocations(model, item.proofs, allocations(item.expression))
    model.add_definition(item.name, item.expression)
    known = tuple(fact for lemma in item.lemmas for fact in prove_lemma(model, lemma))
    if item.claim:
        (low, high), value = item.claim, model.form(item.name)
        if item.expression.extent.low < low:
            refute(model, item.proofs, "below", facts(value, "<", constant(low)) + known)
        may_be_above = item.expression.extent.high > high
        if may_be_above and is_claim(item) and "above" not in item.proofs:
            model.undecided[item.name] = len(reservations.undecided)
            reservations.undecided.append("whether a claim, or the range of an output, holds")
        elif may_be_above:
            refute(model, item.proofs, "above", facts(value, ">", constant(high)) + known)
    if item.kind == "binding" and item.expression.type.kind in ORDERED:
        prove_on_step(model, item, reservations)
    if item.kind in ("constraint", "guard"):
        if model.rule.machine and model.rule.over[item.name] == ONCE:
            model.before_condition[item.name] = model.so_far()
        model.given += facts({item.name: ONE}, "=", constant(1))


def prove_on_step(model: Model, binding: Definition, reservations: Reservations) -> None:
    """An applied rule takes only whole counts of its input's unit or step."""
    name, (low, high, _) = binding.name, binding.expression.extent
    unit, variable = model.rule.names[name].type.step or ONE, model.variables[name]
    if variable.step % unit == 0 or (low == high and low % unit == 0):
        return
    if "step" not in binding.proofs:  # An older certificate never has this proof.
        model.unproved.add(name)
        reservations.undecided.append(f"whether {name} is on its input's step")
        return
    steps, counts = f"{name}#steps", ((low // unit, high // unit),)
    model.variables[steps] = Variable(ONE, counts, None, counts)
    rest = plus(model.form(name), {steps: unit}, -1)
    between = facts(rest, ">", {}) + facts(rest, "<", constant(unit))
    with within("proof 'step'"):
        Walk(model).check(binding.proofs["step"], {name: variable.present}, between)
    del model.variables[steps]


def prove_set(model: Model, rowset: RowSet, reservations: Reservations) -> None:
    boxes = model.row_boxes(rowset)
    Walk(model, rowset, boxes).check(rowset.tree, {})
    for a, b in sorted(rowset.undecided_pairs):
        reservations.undecided.append(f"whether {rowset.rows[a]} and {rowset.rows[b]} overlap")
    model.add_set(rowset, boxes)
    need(len(rowset.reach) == len(rowset.rows), "reach", "each row needs one entry")
    for index, (row, entry) in enumerate(zip(rowset.rows, rowset.reach, strict=True)):
        need(len(exactly(dict, entry)) == 1, "reach", "an entry must make one claim")
        if "dead" in entry:
            with within(f"dead {row}"):
                Walk(model).check(entry["dead"], {f"@{rowset.name}": ((index, index),)})
            reservations.dead += [] if row.is_internal else [str(row)]
        elif "call" not in entry:
            need(entry.get("unknown") is True, "reach", "an entry must make one claim")
            reservations.undecided += [] if row.is_internal else [f"whether any call fires {row}"]


def possible_codes(model: Model) -> Region:
    """The domains so far, but an enum that copies a name has only what that name can be there."""
    possible = {name: variable.domain for name, variable in model.variables.items()}
    enums = {
        name for name in possible.keys() & model.rule.names if model.rule.names[name].type.enum
    }

    def written(name: str, node: Node, box: Region) -> Runs:
        if node.op == "name":
            return meet(possible[node.value], box.get(node.value, possible[node.value]))
        return model.holding(name, node.value)[name] if node.op == "literal" else possible[name]

    for item in model.rule.all_items:
        if isinstance(item, Definition) and item.name in enums:
            possible[item.name] = written(item.name, item.expression, {})
        elif isinstance(item, RowSet) and enums.intersection(item.outputs):
            rows = list(zip(item.rows, model.boxes[f"@{item.name}"], strict=True))
            for position, name in enumerate(item.outputs):
                if name in enums:
                    cells = (written(name, row.outputs[position], box) for row, box in rows)
                    possible[name] = union(run for runs in cells for run in runs)
    return possible


def prove_fold(model: Model, fold: Fold, reservations: Reservations) -> None:
    column = model.rule.names[fold.column]
    unhandled = model.accepted(Cell("not", frozenset(fold.arms)), fold.column, column.type)
    need(not meet(unhandled, possible_codes(model)[fold.column]), "fold", "a verdict has no arm")
    shares = allocations(*fold.arm_expressions, fold.empty, fold.exhausted)
    need("held" not in names_in(*shares), "types", "allocate cannot take held")
    if fold.proofs is not None:
        in_arms = len(allocations(*fold.arm_expressions))
        with model.running(model.rule.walked[fold.name].over):
            prove_allocations(model, fold.proofs, shares[:in_arms])
        prove_allocations(model, fold.proofs, shares[in_arms:], in_arms + 1)
    elif shares:  # An older certificate never has these proofs.
        model.unproved.add(fold.name)
        reservations.undecided.append(
            f"whether the conditions of allocate hold in fold {fold.name}"
        )


def add_reduction(model: Model, item: Reduction) -> None:
    named = model.rule.names[item.name]
    step = Fraction(1, named.extent.scale)
    if isinstance(item, Tally) and item.kind == "sum":
        step = model.variables[item.column].step
    model.add_variable(item.name, named, step)


def element_bound(model: Model, item: Reduction) -> tuple[Fact, ...]:
    """What a reduction says of each element, once its pass is over."""
    rule, op = model.rule, None
    if isinstance(item, Extreme) and item.where is None:
        op = "<=" if item.kind == "max" else ">="
    elif total_and_part(rule, item) and rule.names[item.column].extent.low >= 0:
        op = "<="
    return facts(model.form(item.column), op, model.form(item.name)) if op else ()


def prove_block(model: Model, block: Block, reservations: Reservations) -> None:
    with model.running(block.over):
        for item in block.items:
            with within(item.name):
                if isinstance(item, Definition):
                    prove_definition(model, item, reservations)
                elif isinstance(item, RowSet):
                    prove_set(model, item, reservations)
                else:
                    value = model.add_variable(item.name, model.rule.names[item.name], ONE)
                    model.given += facts(value, "<=", model.form(item.total))
    for reduction in block.reductions:
        with within(reduction.name):
            if isinstance(reduction, Fold):
                prove_fold(model, reduction, reservations)
            add_reduction(model, reduction)


def prove(rule: Rule, reservations: Reservations) -> Model:
    model, last = Model(rule), {block.over: block for block in rule.blocks}
    for block in rule.blocks:
        prove_block(model, block, reservations)
        if block is not last[block.over]:
            with model.running(block.over):
                model.given += (
                    fact for it in block.reductions for fact in element_bound(model, it)
                )
    for trend in rule.trends:
        if trend.is_proved:
            reservations.unchecked.append(f"that {trend}")
        else:
            reservations.undecided.append(f"whether {trend}")
    for name, output in rule.outputs.items():
        if output.rounded and not output.type.optional and rule.is_single(name):
            model.add_rounding(f"{name}#out", output.rounded, model.form(output.source))
    for name, (_, items, rounding) in rule.collected.items():
        for step, present, _, _ in (model.variables[item] for item in items):
            on_grid = not rounding or step % rounding[1] == 0 or present in ((), ((0, 0),))
            need(on_grid, "types", f"an item of {name} may be off its grid")
    return model


# ==== 6. Calls ====================================================================================

Values = dict[str, Value]
OPERATIONS: dict[str, Callable[..., Value]] = {
    **COMPARISONS,
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "min": min, "max": max,
    "allocate": lambda total, part, whole: Fraction(total * part // whole) if whole else ZERO,
    "default": lambda value, fallback: fallback if value is None else value,
    "isqrt": floor_root,
}  # fmt: skip


def round_to(mode: str, value: Fraction, grid: Fraction) -> Fraction:
    steps, rest = divmod(abs(value) / grid, ONE)
    away = {
        "down": False,
        "up": rest > 0,
        "half_up": rest >= HALF,
        "half_down": rest > HALF,
        "half_even": rest > HALF or (rest == HALF and steps % 2 == 1),
    }[mode]
    return (steps + away) * (grid if value >= 0 else -grid)


def evaluate(node: Node, values: Values) -> Value:
    if node.op in ("name", "literal"):
        return values[node.value] if node.op == "name" else node.value
    if node.op == "+":  # Adding many fractions one by one is slow, as each sum is reduced.
        terms = []
        while node.op == "+":
            node, right = node.operands
            terms.append(evaluate(right, values))
        terms.append(evaluate(node, values))
        scale = math.lcm(*(term.denominator for term in terms))
        return Fraction(sum(it.numerator * (scale // it.denominator) for it in terms), scale)
    if node.op == "if":
        return evaluate(node.operands[1 if evaluate(node.operands[0], values) else 2], values)
    operands = [evaluate(operand, values) for operand in node.operands]
    if node.op in ("remap", "rank"):
        return node.value[operands[0]]
    if node.op in ("convert", "mod"):
        return operands[0] * node.value if node.op == "convert" else operands[0] % node.value
    if node.op == "quotient":
        a, b, grid = operands
        return round_to(node.value, a / b, grid) if b > 0 else ZERO
    return round_to(node.op, *operands) if node.op in MODES else OPERATIONS[node.op](*operands)


class RowIndex:
    """Finds the first row that matches, without trying each. For a block of rows, a column's
    codes fall into stretches, each with a bit for every row that accepts it."""

    BLOCK = 4096  # Keeps the masks short, so that memory is linear in the rows.

    def __init__(self, boxes: list[Region], model: Model) -> None:
        self.columns = sorted({name for box in boxes for name in box})
        self.blocks = []
        for start in range(0, len(boxes), self.BLOCK):
            block = []
            for name in self.columns:
                domain, flips = model.variables[name].domain, defaultdict[int, int](int)
                for bit, box in enumerate(boxes[start : start + self.BLOCK]):
                    for low, high in box.get(name, domain):
                        flips[low] ^= 1 << bit
                        flips[high + 1] ^= 1 << bit
                edges = sorted(flips)
                block.append((edges, [0, *accumulate((flips[e] for e in edges), operator.xor)]))
            self.blocks.append(block)

    def first(self, codes: dict[str, int]) -> int:
        for number, block in enumerate(self.blocks):
            matches = -1
            for name, (edges, masks) in zip(self.columns, block, strict=True):
                matches &= masks[bisect_right(edges, codes[name])]
            if matches:
                return number * self.BLOCK + (matches & -matches).bit_length() - 1
        raise Failed("call", "no row matches")


class Evaluator:
    """Runs calls. `fired` holds the set and index of each row that the last call fired."""

    def __init__(self, model: Model) -> None:
        self.model, self.rule = model, model.rule
        self.indexes = {s.name: RowIndex(model.boxes[f"@{s.name}"], model) for s in self.rule.sets}
        self.fired: set[tuple[str, int]] = set()
        self.broken_claims: set[str] = set()
        # Calls share most of their values. `typed` keeps `true` apart from 1.
        self.admitted = lru_cache(None, typed=True)(self.read_wire)
        # So a set whose columns are as they last were need not look for its row again.
        self.latest: dict[str, tuple[list[Value], int]] = {}

    def run(self, call: Json) -> Values:
        rule, self.fired, self.broken_claims = self.rule, set(), set()
        values = {name: self.admit(name, call) for name in rule.inputs}
        need(all(evaluate(c, values) for c in rule.constraints), "call", "it breaks a constraint")
        lists = {}
        for over, fields in rule.lists.items():
            need(isinstance(call.get(over), list), "call", "it has no list")
            lists[over] = [{name: self.admit(name, it) for name in fields} for it in call[over]]
        for block in rule.blocks:
            if block.over == ONCE:
                self.run_items(block, values, {})
            else:
                self.run_pass(block, lists[block.over], values)
        need(not self.broken_claims, "claim", "a claim that is left undecided is false")
        return values

    def run_pass(self, block: Block, elements: list[Values], values: Values) -> None:
        """Each element keeps what it gains, for later passes."""
        spreads = [item for item in block.items if isinstance(item, Spread)]
        has_nobody = any(values[it.total] and not values[it.whole] for it in spreads)
        need(not has_nobody, "call", "it spreads a total over no weight")
        going = [it for it in block.reductions if isinstance(it, Fold)]
        may_end, visits, weights = self.rule.may_end_early(block), [], dict[str, Fraction]()
        for element in elements:
            element |= values
            self.run_items(block, element, weights)
            visits.append(element)
            going = [
                it for it in going if not it.arms[element[it.column]].action.startswith("stop")
            ]
            if may_end and not going:
                break
        for item in block.reductions:
            if isinstance(item, Fold):
                values[item.name] = self.fold(item, visits, values)
            elif isinstance(item, Tally):
                values[item.name] = self.tally(item, visits)
            else:
                column = [it[item.column] for it in visits if item.where is None or it[item.where]]
                choose = min if item.kind == "min" else max
                values[item.name] = choose(column or [evaluate(item.empty, values)])

    def admit(self, name: str, record: Json) -> Value:
        if name not in exactly(dict, record):
            raise Failed("call", f"it has no {name}")
        if type(record[name]) in (list, dict):
            raise Failed("call", f"{name} is not of its type")
        return self.admitted(name, record[name])

    def read_wire(self, name: str, wire: Json) -> Value:
        named = self.rule.names[name]
        kind, (low, high, _) = named.type.kind, named.extent
        value: Value
        if kind in NUMERIC and type(wire) is int:
            value = wire * named.type.step if named.type.step else fraction(wire, 1)
        elif kind in SENT_AS_TEXT and type(wire) is str:
            value = from_text(wire, named.type)
            need(value is not None, "call", f"{name} is not of its type")
        else:
            is_text = type(wire) is str and not re.search("[\ud800-\udfff]", wire)
            admitted = (
                (wire is None and named.type.optional)
                or (kind == "bool" and type(wire) is bool)
                or (kind == "string" and is_text)
                or (kind == "enum" and is_text and wire in self.rule.enums[named.type.enum])
            )
            need(admitted, "call", f"{name} is not of its type")
            return wire
        need(low <= value <= high, "call", f"{name} is out of range")
        return value

    def run_items(self, block: Block, values: Values, weights: dict[str, Fraction]) -> None:
        """`weights` has, for each spread, the weight of the elements before this one."""
        for item in block.items:
            if isinstance(item, Definition):
                value = values[item.name] = evaluate(item.expression, values)
                if not value and item.kind in ("constraint", "guard"):
                    raise Failed("call", f"it breaks a {item.kind}")
                if value and item.name in self.model.undecided:
                    self.broken_claims.add(item.name)
                if item.name in self.model.unproved and isinstance(value, Fraction):
                    unit = self.rule.names[item.name].type.step or ONE
                    need(value % unit == 0, "claim", f"{item.name} can be between two steps")
            elif isinstance(item, RowSet):
                self.fire(item, values)
            else:
                before = weights.get(item.name, ZERO)
                weights[item.name] = before + values[item.weight]
                allocate = partial(OPERATIONS["allocate"], values[item.total])
                given, due = (allocate(c, values[item.whole]) for c in (before, weights[item.name]))
                values[item.name] = due - given

    def fire(self, rowset: RowSet, values: Values) -> None:
        columns = [values[name] for name in self.indexes[rowset.name].columns]
        latest = self.latest.get(rowset.name)
        if latest is None or latest[0] != columns:
            latest = self.latest[rowset.name] = columns, self.winner(rowset, values)
        self.fired.add((rowset.name, latest[1]))
        for name, cell in zip(rowset.outputs, rowset.rows[latest[1]].outputs, strict=True):
            values[name] = values[cell.value] if cell.op == "name" else cell.value

    def winner(self, rowset: RowSet, values: Values) -> int:
        def matches(row: int) -> bool:
            box = self.model.boxes[f"@{rowset.name}"][row]
            return all(meet(runs, points([codes[name]])) for name, runs in box.items())

        index = self.indexes[rowset.name]
        codes = {name: self.model.code_in(name, values[name]) for name in index.columns}
        for a, b in rowset.undecided_pairs:
            if matches(a) and matches(b) and not rowset.beats(a, b):
                raise Failed("overlap", f"{rowset.rows[a]} and {rowset.rows[b]} both match it")
        return index.first(codes)

    def tally(self, tally: Tally, visits: list[Values]) -> Fraction:
        low, high, _ = self.rule.names[tally.name].extent
        column = [visit[tally.column] for visit in visits]
        need(tally.kind == "sum" or len(column) <= high, "call", "its list is too long")
        total = Fraction(sum(column) if tally.kind == "sum" else column.count(tally.counted))
        need(low <= total <= high, "call", f"{tally.name} ends out of range")
        return total

    def fold(self, fold: Fold, visits: list[Values], values: Values) -> Value:
        taken: list[Value] = []
        kept: list[Value] = []  # The value, then its key.
        is_empty = True
        self.check_allocations(fold, values, fold.empty, fold.exhausted)
        for visit in visits:
            self.check_allocations(fold, visit, *fold.arm_expressions)
            action, expressions = fold.arms[visit[fold.column]]
            found, is_empty = [evaluate(node, visit) for node in expressions], False
            if action == "stop":
                break
            if action == "stop_with":
                return found[0]
            need(action != "take_unique" or not taken, "call", "it takes two elements")
            if action in ("take_first", "take_unique"):
                taken = taken or found
            elif action == "keep_max" and (not kept or found[1] > kept[1]):
                kept = found
        empty = evaluate(fold.empty, values)
        accumulator = (taken or kept or [empty])[0]
        return empty if is_empty else evaluate(fold.exhausted, values | {"held": accumulator})

    def check_allocations(self, fold: Fold, values: Values, *roots: Node) -> None:
        for node in allocations(*roots) if fold.name in self.model.unproved else ():
            total, part, whole = (values[operand.value] for operand in node.operands)
            holds = total >= 0 and 0 <= part <= whole and whole > 0
            need(holds, "claim", f"the conditions of allocate can fail in fold {fold.name}")


def replay_reach_calls(evaluator: Evaluator) -> None:
    for rowset in evaluator.rule.sets:
        for index, entry in enumerate(rowset.reach):
            if "call" in entry:
                with within(f"the call for {rowset.rows[index]}"):
                    evaluator.run(entry["call"])
                    need((rowset.name, index) in evaluator.fired, "reach", "the row does not fire")


def sample_value(rule: Rule, name: str, position: int) -> Json:
    """The wire value at this position among those admitted, or the last if there are too few."""
    type_, (low, high, _) = rule.names[name].type, rule.names[name].extent
    if type_.kind not in ORDERED:
        values: dict[str, list[Json]] = {"bool": [False, True], "string": [""]}
        listed = values.get(type_.kind) or list(rule.enums[type_.enum])
        return listed[min(position, len(listed) - 1)]
    unit = type_.step or ONE
    wire = min(low // unit + position, high // unit)
    return as_text(wire, type_) if type_.kind in SENT_AS_TEXT else wire


def try_unproved_claims(evaluator: Evaluator) -> None:
    """A claim that comes without its proof is tested on each call that is run. These four calls
    have one element, and every value at its first, second, third or last."""
    rule = evaluator.rule
    for position in (0, 1, 2, 2**64):
        call = {name: sample_value(rule, name, position) for name in rule.inputs}
        for over, fields in rule.lists.items():
            call[over] = [{name: sample_value(rule, name, position) for name in fields}]
        try:
            evaluator.run(call)
        except Failed as failure:
            if failure.check == "claim":  # Any other failure is the rule refusing the call.
                raise


# ==== 7. Machines =================================================================================

Edges = dict[str, set[str]]
Cut = tuple[Form, str, int]  # A form in the held inputs is "<=" or ">" a bound.


def tiles(classes: list[list[Cut]]) -> bool:
    """Whether these lists of cuts are the paths to the leaves of one binary tree."""
    if not classes or not all(classes):
        return classes == [[]]
    form, _, bound = classes[0][0]
    sides = [[c[1:] for c in classes if c[0] == (form, op, bound)] for op in ("<=", ">")]
    return sum(map(len, sides)) == len(classes) and all(map(tiles, sides))


def successors(edges: Edges, states: Iterable[str]) -> set[str]:
    return {following for state in states for following in edges.get(state, ())}


def reachable(edges: Edges, states: Iterable[str]) -> set[str]:
    """These states, and all that any number of edges leads to."""
    found, frontier = set(), set(states)
    while frontier:
        found |= frontier
        frontier = successors(edges, frontier) - found
    return found


class Machine:
    """Trees bound the edges from above, which proves what no run does. Calls show real edges."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.model, self.rule = evaluator, evaluator.model, evaluator.rule
        self.data = data = self.rule.machine
        self.carried, output = data["carry"]
        is_carry = self.carried in self.rule.inputs and self.rule.is_single(output)
        need(is_carry, "machine", "carry must join an input and an output")
        self.next, type_ = self.rule.outputs[output].source, self.rule.outputs[output].type
        one_enum = type_ == self.rule.names[self.carried].type == Type("enum", enum=type_.enum)
        need(one_enum, "machine", "carry must join an input and an output of one enum")
        need(data["table"] in self.rule.tables, "machine", "its table does not exist")
        self.codes = self.rule.enums[type_.enum]
        self.initial, self.final = self.states([data["initial"]]), self.states(data["final"])
        self.never = [(self.states(banned), self.states(after)) for banned, after in data["never"]]
        self.held: list[str] = exactly(list, data["held"])
        holdable = set(self.held) <= set(self.rule.inputs) - {self.carried}
        need(holdable and distinct(self.held), "machine", "held must name other inputs, once each")
        self.undecided = sorted(exactly(str, claim) for claim in data["undecided"])

    def states(self, names: Json) -> set[str]:
        need(set(exactly(list, names)) <= self.codes.keys(), "machine", "a state is unknown")
        return set(names)

    def check(self) -> None:
        classes = self.data["classes"]
        regions = [{name: read_runs(item["held"][name]) for name in self.held} for item in classes]
        expected = 1
        for name in self.held:
            parts, domain = {region[name] for region in regions}, self.model.variables[name].domain
            tiled = union(run for part in parts for run in part) == domain
            tiled = tiled and sum(map(size, parts)) == size(domain)
            need(tiled, "classes", f"they do not partition {name}")
            expected *= len(parts)
        cuts = [list(map(self.read_cut, item.get("cuts", []))) for item in classes]
        parts_of: defaultdict[tuple[Runs, ...], list[list[Cut]]] = defaultdict(list)
        for region, own in zip(regions, cuts, strict=True):
            parts_of[tuple(region.values())].append(own)
        once_each = len(parts_of) == expected and all(map(tiles, parts_of.values()))
        need(once_each, "classes", "each combination must occur once")
        for number, (item, region, own) in enumerate(zip(classes, regions, cuts, strict=True)):
            sides = (facts(form, op, constant(bound)) for form, op, bound in own)
            with within(f"class {number}"):
                self.check_class(item, region, sum(sides, ()))

    def read_cut(self, item: Json) -> Cut:
        terms, op, bound = item
        need(terms.keys() <= set(self.held) and op in ("<=", ">"), "classes", "a bad cut")
        return {n: Fraction(exactly(int, c)) for n, c in terms.items()}, op, exactly(int, bound)

    def edges(self, claims: Json, region: Region, known: tuple[Fact, ...]) -> Edges:
        """Where calls in the region that meet the facts can lead from each state."""
        edges = {}
        for state, claim in claims.items():
            edges[state] = self.states(claim["next"])
            elsewhere = points(self.codes[name] for name in self.codes.keys() - edges[state])
            start = region | self.model.holding(self.carried, state)
            start[self.next] = meet(start.get(self.next, elsewhere), elsewhere)
            with within(f"state {state}"):
                Walk(self.model).check(claim["tree"], start, known)
        return edges

    def answering(self, name: str, cell: Cell) -> Region:
        """A region with every call whose rounded output the cell accepts."""
        type_, source, rounded = self.rule.outputs[name]
        if rounded and type_.optional:  # Its rounding is not modelled, so any number may do.
            if cell != ABSENT_ONLY:
                cell = ANY if accepts_absent(cell) else PRESENT
        elif rounded:
            source = f"{name}#out"
        return {source: self.model.accepted(cell, source, type_)}

    def check_class(self, item: Json, held: Region, cuts: tuple[Fact, ...]) -> None:
        closed = self.states(list(item["states"]))
        edges = self.edges(item["states"], held, cuts)
        is_closed = self.initial | successors(edges, closed) <= closed
        need(is_closed, "closed", "a run can leave the set of states")
        reached = reachable(edges, self.initial)
        if "final" not in self.undecided:
            stays = all(edges[state] <= {state} for state in reached & self.final)
            need(stays, "final", "a run can leave a final state")
        for k, (banned, after) in enumerate(self.never):
            later = reachable(edges, successors(edges, reached & after))
            need(f"never:{k}" in self.undecided or not later & banned, "never", f"line {k} fails")
        for k, (output, cell) in enumerate(self.rule.once):
            if f"once:{k}" not in self.undecided:
                claims = {state: entry["once"][k] for state, entry in item["states"].items()}
                hits = self.edges(claims, held | self.answering(output, cell), cuts)
                after_one = reachable(edges, successors(hits, reached))
                need(not successors(hits, after_one), "once", f"line {k} fails")
        can_start = successors(edges, self.initial)  # A class without a first call has no run.
        if self.final and can_start and "finish" not in self.undecided:
            self.check_finish(item, held, cuts, reached)

    def check_finish(
        self, item: Json, held: Region, cuts: tuple[Fact, ...], reached: set[str]
    ) -> None:
        for name, runs in held.items() if item["finish"] else ():
            need(self.uniform(name, runs), "finish", f"one call cannot stand for every {name}")
        backwards: Edges = defaultdict(set)
        for state, strategy in item.get("strategies", {}).items():
            with within(f"the strategy from {state}"):
                self.check_strategy(state, strategy, held, cuts)
            backwards[strategy["next"]].add(state)
        for state, call in item["finish"].items():
            with within(f"the call from {state}"):
                values = self.evaluator.run(call)
                inside = all(meet(held[n], self.model.holding(n, values[n])[n]) for n in held)
                need(inside and values[self.carried] == state, "finish", "it starts elsewhere")
            backwards[values[self.next]].add(state)
        need(reached <= reachable(backwards, self.final), "finish", "a state has no way to finish")

    def check_strategy(self, state: str, item: Json, held: Region, cuts: tuple[Fact, ...]) -> None:
        """Its call is answered, and leads to its next state, with any held values of the class."""
        rule, model = self.rule, self.model

        def proof(key: str) -> Json:
            need(key in item["proofs"], "finish", f"the proof '{key}' is missing")
            return item["proofs"][key]

        def refute(key: str, names: list[str], region: Region, known: tuple[Fact, ...]) -> None:
            domains = Knowledge()  # The model would assume the constraints that are to be proved.
            domains.variables = {name: model.variables[name] for name in names}
            with within(f"proof '{key}'"):
                Walk(domains).check(proof(key), region, known)

        region, known = dict(held), cuts
        for name in rule.inputs:
            if name in item["formulas"]:
                formula = self.read_formula(name, *item["formulas"][name])
                [(low, high)] = model.variables[name].domain
                for end, op, limit in (("below", "<", low), ("above", ">=", high + 1)):
                    outside = facts(formula, op, constant(limit))
                    refute(f"{end}:{name}", self.held, held, cuts + outside)
                known += facts({name: ONE}, "<=", formula)
                known += facts({name: ONE}, ">", plus(formula, constant(-1)))
            elif name not in held:
                region |= model.holding(name, self.evaluator.admit(name, item["call"]))
        need(item["call"][self.carried] == state, "finish", "it starts elsewhere")
        for k, node in enumerate(rule.constraints):
            left, right = (model.form(operand.value) for operand in node.operands)
            broken = facts(left, NEGATIONS[node.op], right)
            refute(f"constraint:{k}", rule.inputs, region, known + broken)
        for name, knowledge in model.before_condition.items():
            with within(f"proof 'condition:{name}'"):
                Walk(knowledge).check(proof(f"condition:{name}"), region | {name: ((0, 0),)}, known)
        for name in rule.walked:
            need(not isinstance(rule.steps[name], Spread), "call", "it has nothing to spread over")
            extent = rule.names[name].extent
            is_met = extent.low <= 0 <= extent.high or not isinstance(rule.steps[name], Tally)
            need(is_met, "call", "it needs elements, and has none")
        self.edges({state: {"next": [item["next"]], "tree": proof("next")}}, region, known)

    def read_formula(self, name: str, terms: Json, offset: Json) -> Form:
        type_ = self.rule.names[name].type
        is_free = type_.kind in ORDERED and not type_.optional and name not in self.held
        need(is_free and terms.keys() <= set(self.held), "finish", f"{name} has a bad formula")
        return plus({held: rational(c) for held, c in terms.items()}, constant(rational(offset)))

    def uniform(self, name: str, runs: Runs) -> bool:
        """Whether a call leads to the same state with each of these values of a held input."""
        is_string = self.rule.names[name].type.kind == "string"
        if size(runs) == 1 and not (is_string and self.model.compares_strings):
            return True
        boxes = [box for rows in self.model.boxes.values() for box in rows]
        if any(meet(box[name], runs) not in ((), runs) for box in boxes if name in box):
            return False
        deciding = {column for box in boxes for column in box} - {name}
        deciding |= {self.next} | names_in(*self.rule.constraints)
        affected = {name}
        for item in self.rule.all_items:
            if isinstance(item, Definition) and item.kind in ("constraint", "guard"):
                deciding |= reads(item)
            elif isinstance(item, Definition | Extreme):
                affected.update([item.name] if affected & reads(item) else [])
            elif isinstance(item, RowSet):
                for position, column in enumerate(item.outputs):
                    if affected & names_in(*(row.outputs[position] for row in item.rows)):
                        affected.add(column)
            else:
                deciding |= reads(item)
        return not affected & deciding


def check_machine(evaluator: Evaluator, reservations: Reservations) -> None:
    with within("machine"):
        need(not any(isinstance(s, Fold) for s in evaluator.rule.all_items), "machine", "it folds")
        machine = Machine(evaluator)
        machine.check()
    reservations.undecided += [f"the machine's claim '{claim}'" for claim in machine.undecided]


# ==== 8. Contracts ================================================================================


class Reading(NamedTuple):
    """How an input is read from a contract's variable."""

    variable: str
    numbers: Runs  # The codes that read as a number or date in the input's range.
    value: Form  # What those codes read as.
    has_texts: bool


class Contract(Knowledge):
    """What the certificate says of every message that a shape allows."""

    def __init__(self, item: Json, rule: Rule, reservations: Reservations) -> None:
        super().__init__()
        self.item, self.rule, self.shape = item, rule, item["shape"]
        self.reservations = reservations
        for name, domain in item["variables"].items():
            need(name, "names", "a variable has no name")
            self.variables[name] = Variable(ONE, read_runs(domain), None, read_runs(domain))
        for name, choice in item["choices"].items():
            self.choices[name] = [self.read_alternative(one) for one in choice]
        self.start, given = self.read_alternative(item["always"])
        self.given += given

    @staticmethod
    def read_alternative(item: Json) -> Alternative:
        brought = tuple(
            ({name: exactly(int, c) for name, c in terms.items()}, exactly(int, bound))
            for terms, bound in item["facts"]
        )
        return Alternative({name: read_runs(runs) for name, runs in item["box"].items()}, brought)

    def check(self) -> None:
        item, rule = self.item, self.rule
        names = sorted(name for name, shape in rule.shapes.items() if shape == self.shape)
        listed = sorted(entry["name"] for entry in item["inputs"])
        need(listed == names, "contract", "each input that it gives needs one reading")
        readings = {entry["name"]: self.check_input(entry) for entry in item["inputs"]}
        due = [n for n, c in enumerate(rule.constraints) if names_in(c) <= readings.keys()]
        listed = sorted(exactly(int, index) for index, _ in item["constraints"])
        need(listed == due, "contract", "each constraint between its inputs needs one entry")
        for index, tree in item["constraints"]:
            self.check_constraint(rule.constraints[index], readings, tree)
        for inputs in map(rule.inputs_behind, rule.conditions):
            if inputs and inputs <= readings.keys():
                self.reservations.trusted.append(
                    f"that shape {self.shape} meets the constraint on {', '.join(sorted(inputs))}"
                )
        self.reservations.trusted.append(
            f"that shape {self.shape} is a true reading of {item['file']}"
        )
        for text in exactly(list, item["unread"]):
            self.reservations.trusted.append(f"shape {self.shape} was read without {text}")

    def check_input(self, entry: Json) -> Reading:
        name, variable, named = entry["name"], entry["variable"], self.rule.names[entry["name"]]
        type_, step = named.type, named.type.step or ONE
        need(variable in self.variables, "scope", f"there is no variable {variable} here")
        low, high, offset = (exactly(int, n) for n in entry["numbers"] or (1, 0, 0))
        absent, texts = read_runs(entry["absent"]), read_runs(entry["texts"])
        coded = [(exactly(int, code), exactly(int, code)) for code, _ in entry["values"]]
        meant = [*absent, *texts, *union([(low, high)]), *coded]
        need(size(union(meant)) == size(meant), "contract", f"a code of {name} has two readings")

        in_range = multiples(named.extent, step) if type_.kind in ORDERED else ()
        numbers = meet(((low, high),), tuple((a + offset, b + offset) for a, b in in_range))
        admitted = [*numbers, *(absent if type_.optional else ())]
        admitted += texts if type_.kind in {"string", *SENT_AS_TEXT} else ()
        admitted += [(code, code) for code, value in entry["values"] if self.takes(type_, value)]
        refused = minus(self.variables[variable].domain, union(admitted))
        self.refute(entry["tree"], [(variable, refused)], (), f"gives {name} only what it admits")
        if type_.kind in SENT_AS_TEXT and texts:
            values = f"{type_.kind.removesuffix('s')}s"
            self.reservations.trusted.append(
                f"that shape {self.shape} gives {name} only {values} in range"
            )
        return Reading(variable, numbers, {variable: step, "": -offset * step}, bool(texts))

    def takes(self, type_: Type, value: Json) -> bool:
        match value:
            case ["bool", bool()]:
                return type_.kind == "bool"
            case ["text", str(text)]:
                return type_.kind == "string" or text in self.rule.enums.get(type_.enum, ())
        raise Unreadable(f"expected a bool or a text, found {value!r:.40}")

    def check_constraint(self, node: Node, readings: dict[str, Reading], tree: Json) -> None:
        names = [operand.value for operand in node.operands]
        a, b = (readings[name] for name in names)
        claim = f"meets {names[0]} {node.op} {names[1]}"
        broken = facts(a.value, NEGATIONS[node.op], b.value)
        self.refute(tree, [(a.variable, a.numbers), (b.variable, b.numbers)], broken, claim)
        if a.has_texts or b.has_texts:  # The tree speaks only of codes that read as numbers.
            self.reservations.trusted.append(
                f"that shape {self.shape} {claim} for dates sent as text"
            )

    def refute(
        self, tree: Json, sets: list[tuple[str, Runs]], start: tuple[Fact, ...], claim: str
    ) -> None:
        if tree is None:
            self.reservations.undecided.append(f"whether shape {self.shape} {claim}")
            return
        region = dict(self.start)
        for name, runs in sets:
            region[name] = meet(region.get(name, runs), runs)
        with within(f"that it {claim}"):
            Walk(self).check(tree, region, start)


def check_contracts(items: Json, rule: Rule, reservations: Reservations) -> None:
    listed = sorted(item["shape"] for item in items)
    need(listed == sorted({*rule.shapes.values()}), "contract", "each shape read needs one entry")
    for item in items:
        with within(f"shape {item['shape']}"):
            Contract(item, rule, reservations).check()


# ==== 9. Normal forms =============================================================================

PRODUCTS: dict[int, Counter["Normal"]] = {}  # The factors of each atom that is a product.
TEXTS: dict["Normal", str] = {}  # What each atom that is a string or an enum's value spells.
ATOM_NUMBERS = count(1)


class Normal:
    """A formula as a sum of multiples of atoms, which are names and what is not linear.

    Each operation below is an identity of exact arithmetic, so two formulas with one normal form
    have one value on every call. How a formula is cut into internal values, and the units in which
    those are held, leave no mark on it. True is 1 and false is 0.
    """

    __slots__ = ("hash", "terms")

    def __init__(self, terms: dict[int, Fraction]) -> None:
        self.terms, self.hash = terms, 0  # By atom, with the constant under 0. None is zero.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Normal) and self.terms == other.terms

    def __hash__(self) -> int:
        if not self.hash:
            self.hash = sum(hash((n, c.numerator, c.denominator)) for n, c in self.terms.items())
        return self.hash

    @property
    def number(self) -> Fraction | None:
        """Its value, if that is constant."""
        return self.terms.get(0, ZERO) if len(self.terms) == (0 in self.terms) else None

    @property
    def lead(self) -> Fraction:
        """The coefficient of its latest atom. Dividing by it gives all its multiples one form."""
        return self.terms[max(self.terms)] if self.terms else ONE

    def __add__(self, other: "Operand") -> "Normal":
        terms = dict(self.terms)
        for n, coefficient in normal(other).terms.items():
            terms[n] = terms[n] + coefficient if n in terms else coefficient
            if not terms[n]:
                del terms[n]
        return Normal(terms)

    def __neg__(self) -> "Normal":
        return Normal({n: -coefficient for n, coefficient in self.terms.items()})

    def __sub__(self, other: "Operand") -> "Normal":
        return self + -normal(other)

    def __mul__(self, other: "Operand") -> "Normal":
        if not isinstance(other, Normal):
            if other is ONE:  # Most units have this size, and comparing Fractions is slow.
                return self
            if (other.numerator * other.denominator).bit_length() > MAX_STEP_BITS:
                raise Unreadable("a factor is too large")
            return Normal({n: c * other for n, c in self.terms.items()} if other else {})
        factors = Counter["Normal"]()
        for one, another in ((self, other), (other, self)):
            if one.number is not None:
                return another * one.number
            is_product = len(one.terms) == 1 and max(one.terms) in PRODUCTS
            factors.update(PRODUCTS[max(one.terms)] if is_product else [one / one.lead])
        product = atom("*", frozenset(factors.items()))
        PRODUCTS[max(product.terms)] = factors
        return product * (self.lead * other.lead)

    def __truediv__(self, divisor: Fraction | int) -> "Normal":
        if divisor is ONE:
            return self
        return Normal({n: coefficient / divisor for n, coefficient in self.terms.items()})

    def __floordiv__(self, divisor: int) -> "Normal":
        """Towards zero, as `down` is. The calendar divides nothing that is negative."""
        return rounded("down", self / divisor, TRUE, ONE)

    def __mod__(self, modulus: int) -> "Normal":
        return atom("mod", self, modulus) if self.number is None else normal(self.number % modulus)


Operand = Normal | Fraction | int


def normal(operand: Operand) -> Normal:
    if isinstance(operand, Normal):
        return operand
    number = operand if isinstance(operand, Fraction) else Fraction(operand)
    return Normal({0: number} if number else {})


@cache
def atom(*key: Hashable) -> Normal:
    return Normal({next(ATOM_NUMBERS): ONE})


FALSE, TRUE, ABSENT = normal(0), normal(1), atom("none")


def normal_value(value: Value) -> Normal:
    if value is None:
        return ABSENT
    if isinstance(value, str):
        TEXTS[atom("text", value)] = value
        return atom("text", value)
    return normal(value)


def compared(op: str, a: Normal, b: Operand) -> Normal:
    gap = a - b
    if gap.number is not None:
        return normal(COMPARISONS[op](gap.number, 0))
    if op == "=":
        return atom("=", gap / gap.lead)
    gap = gap / (abs(gap.lead) if op in ("<", ">=") else -abs(gap.lead))
    return atom("<", gap) if op in ("<", ">") else TRUE - atom("<", gap)


def selected(test: Normal, a: Operand, b: Operand) -> Normal:
    """`a` if the test is true, else `b`. Runs of `and`, and of `or`, each come to one product."""
    a, b = normal(a), normal(b)
    if a.number is not None and b.number is None:
        return a + (TRUE - test) * (b - a)
    return b + test * (a - b)


def extreme(op: str, a: Normal, b: Operand) -> Normal:
    """`min` or `max`, by way of how far `a` is above `b`, or 0 if it is not."""
    gap = a - b
    if gap.number is not None:
        excess = normal(max(gap.number, ZERO))
    else:
        excess = atom("excess", gap / gap.lead) * abs(gap.lead) + (gap if gap.lead < 0 else 0)
    return a - excess if op == "min" else excess + b


def rounded(mode: str, top: Normal, bottom: Normal, grid: Fraction) -> Normal:
    """top ÷ bottom on the grid, or 0 unless `bottom` is positive."""
    top, bottom = top / (grid * abs(bottom.lead)), bottom / abs(bottom.lead)
    if top.number is not None and bottom == TRUE:
        return normal(round_to(mode, top.number, ONE) * grid)
    return atom(mode, top, bottom) * grid


def root_of(a: Normal) -> Normal:
    return atom("isqrt", a) if a.number is None else normal(floor_root(a.number))


def share(total: Normal, part: Normal, whole: Normal) -> Normal:
    return atom("allocate", total, part / abs(whole.lead), whole / abs(whole.lead))


def rank_of(value: Normal, enum: dict[str, int]) -> Normal:
    position = enum.get(TEXTS.get(value, ""))
    return atom("rank", value, tuple(enum)) if position is None else normal(position)


def remapped(value: Normal, images: dict[Value, Value]) -> Normal:
    is_same = all(ours == theirs for ours, theirs in images.items())
    return value if is_same else atom("remap", value, frozenset(images.items()) - {(None, None)})


def spread_of(over: str, total: Normal, weight: Normal) -> Normal:
    return atom("spread", over, total, weight / abs(weight.lead))


ArmForms = dict[str, tuple[Any, ...]]  # By verdict: the action, then its value and key if any.


def fold_of(over: str, verdict: Normal, arms: ArmForms, empty: Normal, exhausted: Normal) -> Normal:
    """Only the order of the keys matters, so all are shifted and scaled alike to one spelling."""
    keys = [arms[case][2] for case in sorted(arms) if len(arms[case]) == 3]
    shift = keys[0].terms.get(0, ZERO) if keys else ZERO
    scale = next((abs((key - shift).lead) for key in keys if key - shift != FALSE), ONE)
    alike = (
        (case, *arm[:2], *((k - shift) / scale for k in arm[2:])) for case, arm in arms.items()
    )
    return atom("fold", over, verdict, frozenset(alike), empty, exhausted)


def is_if_present(rowset: RowSet) -> bool:
    """Whether all that a set does is to give a value unless its one column is absent."""
    cells = [(row.is_internal, *row.cells) for row in rowset.rows]
    return (
        cells == [(True, ABSENT_ONLY), (True, PRESENT)]
        and len(rowset.tables) == len(rowset.outputs) == 1
        and is_internal(rowset.name)
        and is_internal(rowset.outputs[0])
        and rowset.rows[0].outputs[0].value is None
    )


class Certified:
    """The certificate's steps in normal form, with its internal ones inlined."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.atoms: set[int] = set()
        self.defaults: defaultdict[Normal, list[Normal]] = defaultdict(list)  # By optional value.
        self.optional = {atom("name", n) for n, node in rule.names.items() if node.type.optional}
        self.inlined: dict[str, Normal] = {}
        self.definitions: dict[str, Normal] = {}
        self.constraints = [self.form(node) for node in rule.constraints]
        # What is claimed to be 0: by which step, and after how many constraints.
        self.zeros: defaultdict[Normal, list[tuple[str, int]]] = defaultdict(list)
        self.in_formulas: dict[Normal, Normal] = {}  # The default that formulas read a value by.
        for item in rule.all_items:
            self.add(item)
        self.tests = cache(self.find_tests)

    def add(self, item: Item) -> None:
        if isinstance(item, RowSet):
            if is_if_present(item):
                column = self.named(item.tables[item.name].inputs[0])
                form = self.if_present(column, self.form(item.rows[1].outputs[0]))
                self.inlined[item.outputs[0]] = form
            return
        form = self.definitions[item.name] = self.meaning(item)
        self.atoms.update(form.terms)
        if is_internal(item.name):
            self.inlined[item.name] = form
        if isinstance(item, Definition):
            if item.claim == (ZERO, ZERO):
                self.zeros[form].append((item.name, len(self.constraints)))
            if item.kind == "constraint":
                self.constraints.append(form)
            if item.expression.type.optional and form != ABSENT:
                self.optional.add(form)
            # A range or a `with none` has a default of its own, whose literal does matter.
            for node in nodes_of(item.expression) if item.kind == "define" else ():
                if node.op == "default":
                    self.in_formulas.setdefault(self.form(node.operands[0]), self.form(node))

    def meaning(self, item: Definition | Spread | Reduction) -> Normal:
        if isinstance(item, Definition):
            return self.form(item.expression)
        over = self.rule.walked[item.name].over
        if isinstance(item, Spread):
            return spread_of(over, self.named(item.total), self.named(item.weight))
        column = self.named(item.column)
        if isinstance(item, Tally):
            return atom(item.kind, over, column, normal_value(item.counted))
        if isinstance(item, Extreme):
            where = TRUE if item.where is None else self.named(item.where)
            return atom(item.kind, over, column, where, self.form(item.empty))
        arms = {
            case: (it.action, *map(self.form, it.expressions)) for case, it in item.arms.items()
        }
        return fold_of(over, column, arms, self.form(item.empty), self.form(item.exhausted))

    def named(self, name: str) -> Normal:
        return self.inlined.get(name) or atom("name", name)

    def has(self, *forms: Normal) -> bool:
        """Whether all their atoms occur in the certificate. Where the language can be expanded in
        two ways that are both right, this says which to take."""
        return all(n in self.atoms for form in forms for n in form.terms if n)

    def form(self, node: Node) -> Normal:
        if node.op == "literal":
            return normal_value(node.value)
        if node.op == "name":
            form = self.named(node.value)
        else:
            form = self.applied(node, *map(self.form, node.operands))
        self.atoms.update(form.terms)
        return form

    def applied(self, node: Node, a: Normal, *others: Normal) -> Normal:
        match node.op, others:
            case "+" | "-" | "*", [b]:
                return a + b if node.op == "+" else a - b if node.op == "-" else a * b
            case "/", [b]:
                return a / b.lead
            case "convert", []:
                return a * Fraction(node.value)
            case "min" | "max", [b]:
                return extreme(node.op, a, b)
            case "if", [then, otherwise]:
                return selected(a, then, otherwise)
            case "quotient", [b, grid]:
                return rounded(node.value, a, b, grid.lead)
            case "mod", []:
                return a % int(node.value)
            case "isqrt", []:
                return root_of(a)
            case "allocate", [part, whole]:
                return share(a, part, whole)
            case "default", [fallback]:
                self.defaults[a].append(atom("default", a, fallback))
                return atom("default", a, fallback)
            case "remap", []:
                return remapped(a, node.value)
            case "rank", []:
                return rank_of(a, self.rule.enums[node.operands[0].type.enum])
        if node.op in MODES:
            return rounded(node.op, a, TRUE, others[0].lead)
        return compared(node.op, a, others[0])

    def when_present(self, optional: Normal) -> Normal:
        """What stands for a value where it is known to be present: a default with any literal."""
        return self.in_formulas.get(optional) or self.defaults.get(optional, [optional])[0]

    def if_present(self, optional: Normal, value: Normal) -> Normal:
        """The value, or absent if the optional one is."""
        if value == optional or value in self.defaults.get(optional, ()):
            return optional
        self.optional.add(form := atom("if present", optional, value))
        return form

    def find_tests(self, column: Normal, is_optional: bool, cell: Cell) -> frozenset[Normal]:
        """What must all be true for a cell to accept."""
        if cell.kind != "bounds":
            return frozenset([] if cell == ANY else [atom("cell", column, cell)])
        tests = {compared(op, self.when_present(column), bound) for op, bound in cell.items}
        return frozenset(tests | {atom("cell", column, PRESENT) if is_optional else TRUE}) - {TRUE}


# ==== 10. The rule's text =========================================================================

VARIANTS = {
    "→": "->", "・": ",", "、": ",", "，": ",", "≦": "<=", "≧": ">=", "≠": "!=", "＜": "<",
    "＞": ">", "×": "*", "÷": "/", "−": "-", "＋": "+", "？": "?",
}  # fmt: skip
PLAIN_DIGITS = str.maketrans("０１２３４５６７８９％−", "0123456789%-")
NOT_IN_WORD = r'\s#"<>=+\-*/|,:()\[\]?@.→・、，≦≧＜＞×÷−'
WORD = rf"(?:[^\W\d]|[℃℉])[^{NOT_IN_WORD}]*"
DATE = "[0-9０-９]{4}-[0-9０-９]{2}-[0-9０-９]{2}"
TIME = "[0-9０-９]{2}:[0-9０-９]{2}"
DIGITS = "[0-9０-９][0-9０-９_]*"
UNIT = rf"(?:[^\W\d]|[℃℉%％])[^{NOT_IN_WORD}!≠＋？]*"
AMOUNT = rf"[-−]?{DIGITS}(?:\.{DIGITS})?[万億兆]?(?:{UNIT}(?:/{UNIT})*)?"
AMOUNT_PARTS = re.compile(r"(-?[0-9][0-9_]*)(?:\.([0-9][0-9_]*))?([万億兆]?)([^-:.]*)")
TOKEN = re.compile(
    rf'\s*+([|,]|->|[<>!]=|#.*|"[^"]*"|sha256:[0-9a-fA-F]+|{DATE}|{TIME}|{AMOUNT}|not(?=:)'
    rf"|{WORD}(?::{WORD})*|\S)"
)
HEADS = """rule description import enum group inputs elements outputs derive define constraint
    table fold count sum min max sequence clause source apply result machine scenario examples"""
PREFECTURES = """北海道 Hokkaido 青森県 Aomori 岩手県 Iwate 宮城県 Miyagi 秋田県 Akita
    山形県 Yamagata 福島県 Fukushima 茨城県 Ibaraki 栃木県 Tochigi 群馬県 Gunma 埼玉県 Saitama
    千葉県 Chiba 東京都 Tokyo 神奈川県 Kanagawa 新潟県 Niigata 富山県 Toyama 石川県 Ishikawa
    福井県 Fukui 山梨県 Yamanashi 長野県 Nagano 岐阜県 Gifu 静岡県 Shizuoka 愛知県 Aichi
    三重県 Mie 滋賀県 Shiga 京都府 Kyoto 大阪府 Osaka 兵庫県 Hyogo 奈良県 Nara 和歌山県 Wakayama
    鳥取県 Tottori 島根県 Shimane 岡山県 Okayama 広島県 Hiroshima 山口県 Yamaguchi
    徳島県 Tokushima 香川県 Kagawa 愛媛県 Ehime 高知県 Kochi 福岡県 Fukuoka 佐賀県 Saga
    長崎県 Nagasaki 熊本県 Kumamoto 大分県 Oita 宮崎県 Miyazaki 鹿児島県 Kagoshima 沖縄県 Okinawa"""
JAPANESE, LATIN = PREFECTURES.split()[::2], PREFECTURES.split()[1::2]
RESPELT = dict(zip(JAPANESE + LATIN, LATIN + JAPANESE, strict=True))
STANDARD_ENUMS = {
    "std/都道府県": ("都道府県", JAPANESE),
    "std/jp/prefectures": ("jp_prefecture", LATIN),
}
NOT_POWER, SUM_POWER = 3, 5
BINDING_POWER = {
    "or": 1, "and": 2, **dict.fromkeys([*COMPARISONS, "!="], 4), "+": 5, "-": 5, "*": 6, "/": 6,
}  # fmt: skip
MYRIADS = {"": 1, "万": 10**4, "億": 10**8, "兆": 10**12}

Bounds = list[tuple[str, Fraction]]
Formula = str | tuple[Any, ...]  # A token, or an operator or a function and then its operands.
WrittenCell = tuple[str, tuple[Any, ...]]  # A cell's kind, and its tokens or (op, formula) pairs.


@cache
def is_word(token: str) -> bool:
    return token not in ("true", "false") and bool(re.match(WORD, token))


@cache
def plain_token(token: str) -> str:
    if token.startswith('"'):
        return token
    token = unicodedata.normalize("NFC", token)
    return token if is_word(token) else VARIANTS.get(token, token.translate(PLAIN_DIGITS))


def tokens_of(text: str) -> list[str]:
    """The tokens of a line, up to its comment or citation."""
    found = TOKEN.findall(text.rstrip())
    tokens = list(map(plain_token, found[:-1] if found and found[-1][0] == "#" else found))
    cite = tokens.index("@") if "@" in tokens else len(tokens)
    is_cite = all(token[0] in '@,"' or is_word(token) for token in tokens[cite:])
    return tokens[:cite] if is_cite else tokens


def unquoted(token: str) -> str:
    """An enum value, however it is written."""
    return unicodedata.normalize("NFC", token.strip('"'))


class Unit(NamedTuple):
    """A reading `x` is (x - zero) × size in the base unit of its dimension.

    A type without arithmetic is a dimension of its own, whose name starts with `:`.
    """

    dimension: tuple[tuple[str, int], ...] = ()  # Each base and its power. `$` marks a currency.
    size: Fraction = ONE
    zero: Fraction = ZERO
    factors: tuple[tuple["Unit", int], ...] = ()  # Of a product or ratio of units.

    @property
    def sort(self) -> str:
        """The name of its type if that has no arithmetic, and otherwise nothing."""
        base = self.dimension[0][0] if self.dimension else ""
        return base[1:] if base.startswith(":") else ""

    def times(self, other: "Unit", power: int) -> "Unit":
        sort = self.sort or other.sort
        need(not sort, "text", f"a {sort} cannot be multiplied or divided")
        factors, bases = Counter[Unit](), Counter[str]()
        for unit, sign in ((self, 1), (other, power)):
            factors.update({part: n * sign for part, n in unit.factors or [(unit, 1)]})
            bases.update({base: n * sign for base, n in unit.dimension})
        return Unit(
            dimension=tuple(sorted((base, n) for base, n in bases.items() if n)),
            size=self.size * other.size**power,
            factors=tuple((part, n) for part, n in factors.items() if n),
        )

    def simplest(self) -> "Unit":
        """The unit in which a product is held."""
        alike = (part for part, n in self.factors if n > 0 and part.dimension == self.dimension)
        return next(alike, self) if self.dimension else BARE


def sort_unit(name: str) -> Unit:
    return Unit(((f":{name}", 1),))


BARE = Unit()
TRUTH, STRING, DAY, MINUTE = map(sort_unit, ("bool", "string", "date", "time"))


@cache
def standard_unit(name: str) -> Unit | None:
    for kind, sizes in UNITS.items():
        if name in sizes and kind in WITH_UNIT:
            power, cubes = {"area": (2, 10**4), "volume": (3, 10**3)}.get(kind, (1, 1))
            base = "length" if power > 1 else kind if kind in QUANTITIES else f":{kind}"
            zero = Fraction(32) if name == "℉" else ZERO
            return Unit(((base, power),), Fraction(sizes[name]) * cubes, zero)
    code = {"円": "JPY", "銭": "JPYc"}.get(name, name)
    if re.fullmatch("[A-Z]{3}c?", code):
        return Unit(((f"${code[:3]}", 1),), Fraction(1, 100) if code.endswith("c") else ONE)
    return None


class Term(NamedTuple):
    """What a formula comes to: `top` ÷ `bottom`, in the base unit of its dimension.

    Only a quotient by a value has a `bottom`, which is positive wherever it is evaluated.
    """

    unit: Unit  # The one that the core holds it in.
    top: Normal
    bottom: Normal | None = None
    tax: str = ""
    is_literal: bool = False

    @property
    def reading(self) -> Normal:
        """Its `top`, in its own unit."""
        reading = self.top / self.unit.size
        return reading + self.unit.zero if self.unit.zero else reading

    @property
    def plain(self) -> Normal:
        need(self.bottom is None, "text", "a quotient by a value must be rounded here")
        return self.reading

    @property
    def number(self) -> Fraction | None:
        return None if self.bottom else self.reading.number

    def into(self, unit: Unit, tax: str = "") -> "Term":
        """The same amount in another unit, where it meets that tax flag."""
        if self.unit.dimension != unit.dimension:
            currencies = all(u.dimension and u.dimension[0][0][0] == "$" for u in (self.unit, unit))
            raise Failed("text", f"an amount is of another {'currency' if currencies else 'type'}")
        return Term(unit, self.top, self.bottom, joint_flag(self.tax, tax))


def counted(unit: Unit, count: Operand, tax: str = "", bottom: Normal | None = None) -> Term:
    """The term that is this many of a unit."""
    top = normal(count) - unit.zero if unit.zero else normal(count)
    return Term(unit, top * unit.size, bottom, tax)


def joint_flag(a: str, b: str) -> str:
    need(a == b or not a or not b, "text", "an amount with tax meets one without")
    return a or b


class Declared(NamedTuple):
    """A type as a file states it."""

    type: Type
    unit: Unit
    is_list: bool = False

    def holding(self, term: Term) -> Term:
        unit, top, bottom, *_ = term.into(self.unit, self.type.tax)
        return Term(unit, top, bottom, self.type.tax)

    def named(self, name: Normal, bottom: Normal | None = None) -> Term:
        return counted(self.unit, name, self.type.tax, bottom)


class Named(NamedTuple):
    """A value that formulas can read."""

    declared: Declared
    term: Term  # For a list, its size.
    constant: Fraction | None = None
    over: str = ONCE


class Enums:
    """The enums of all files. One declaration is one enum, under its first name."""

    def __init__(self, certified: dict[str, dict[str, int]]) -> None:
        self.values = dict(certified)  # It leaves out those of applied files that nothing has.
        self.names: dict[str, str] = {}  # The certificate's, by the prefixed name in each file.
        self.declared: dict[Hashable, str] = {}  # The same, by declaration.
        self.ordered: set[str] = set()


class Scope:
    """What the words of one file mean. All that an applied file declares has a `prefix`."""

    def __init__(self, values: dict[str, Named], enums: Enums, prefix: str) -> None:
        self.values, self.enums, self.prefix = values, enums, prefix
        self.own_enums: list[str] = []  # Those that it declares or imports.
        # An imported unit, or what a declared one equals, which is nothing if it is a base.
        self.units: dict[str, Unit | str] = {}
        self.groups: dict[str, list[str]] = {}
        self.unit, self.literal = cache(self.find_unit), cache(self.read_literal)

    def enum(self, name: str) -> str:
        return self.enums.names.get(self.prefix + name, self.prefix + name)

    def declare_unit(self, name: str, meaning: Unit | str) -> None:
        need(name not in self.units, "text", f"unit {name} is declared twice")
        self.units[name] = meaning

    def has(self, word: Formula) -> bool:
        return isinstance(word, str) and self.prefix + word in self.values

    def get(self, word: str) -> Named:
        need(self.has(word), "text", f"{word} is not defined before it is read")
        return self.values[self.prefix + word]

    def names_in(self, formula: Formula) -> list[str]:
        if isinstance(formula, str):
            return [formula] if self.has(formula) else []
        return [name for operand in formula[1:] for name in self.names_in(operand)]

    def find_unit(self, name: str) -> Unit:
        above, _, below = name.rpartition("/")
        if above:
            return self.unit(above).times(self.unit(below), -1)
        if name not in self.units:
            unit = standard_unit(name)
            if unit is None:
                raise Failed("text", f"{name} is not a unit")
            return unit
        if isinstance(meaning := self.units[name], Unit):
            return meaning
        if not meaning:
            return Unit(((f"unit {name}", 1),))
        amount = self.literal(meaning)
        size = amount.top.number or ZERO
        need(size > 0 and not amount.unit.sort, "text", f"{name} cannot be a unit")
        return Unit(amount.unit.dimension, size)

    def declared(self, type_: Type, is_list: bool = False) -> Declared:
        if type_.kind in NUMERIC:
            return Declared(type_, self.unit(type_.unit) if type_.unit else BARE, is_list)
        name = f"{type_.kind} {type_.enum or type_.width or ''}"
        return Declared(type_, sort_unit(name.strip()), is_list)

    def member(self, token: str, type_: Type) -> str | None:
        """The enum value that a token spells, if any. A prefecture has two spellings."""
        values, word = self.enums.values.get(type_.enum, {}), unquoted(token)
        if word not in values and word in RESPELT and list(values) in (JAPANESE, LATIN):
            word = RESPELT[word]
        return word if word in values else None

    def read_literal(self, token: str, expected: Type = NUMBER) -> Term:
        """An enum's value and digits can be told only by the type that is expected."""
        if token in ("true", "false"):
            return Term(TRUTH, normal(token == "true"))
        is_text = len(token) > 1 and token[0] == token[-1] == '"'
        value: Value = None
        if expected.kind == "digits":
            value = from_text(token.strip('"'), expected)
        elif is_text or is_word(token):
            value = self.member(token, expected)
        if value is not None:
            return Term(self.declared(expected).unit, normal_value(value))
        if is_text:
            return Term(STRING, normal_value(token[1:-1]))
        if found := AMOUNT_PARTS.fullmatch(token):
            whole, decimals, myriad, unit = found.groups("")
            decimals = decimals.replace("_", "")
            digits = int(whole.replace("_", "") + decimals) * MYRIADS[myriad]
            number = fraction(digits, 10 ** len(decimals) * (100 if unit == "%" else 1))
            term = counted(BARE if unit in ("", "%") else self.unit(unit), number)
            return Term(term.unit, term.top, is_literal=True)
        for sort in (DAY, MINUTE):
            if (value := from_text(token, Type(sort.sort))) is not None:
                return counted(sort, value)
        raise Failed("text", f"'{token}' is no literal, and is not defined before it is read")

    def amount(self, token: str, declared: Declared) -> Fraction:
        """A literal of an ordered type, in the declared unit. That of an enum is its rank."""
        if declared.type.enum in self.enums.ordered:
            value = self.member(token, declared.type)
            need(value, "text", f"{token} is not a value of {declared.type.enum}")
            return Fraction(self.enums.values[declared.type.enum][str(value)])
        number = self.literal(token, declared.type).into(declared.unit).number
        if number is None or declared.type.kind not in ORDERED:
            raise Failed("text", f"{token} is not of an ordered type")
        return number

    def members(self, token: str, declared: Declared) -> list[Value]:
        """The values that one item of a list stands for."""
        kind = declared.type.kind
        if token == "none":
            return [None]
        if kind in ORDERED:
            return [self.amount(token, declared)]
        if kind != "enum":
            self.literal(token).into(declared.unit)
            return [token == "true" if kind == "bool" else token[1:-1]]
        words = [token] if self.member(token, declared.type) else self.groups.get(token, [token])
        values = [self.member(word, declared.type) for word in words]
        need(all(values), "text", f"{token} is not a value or group of {declared.type.enum}")
        return values


class Line:
    """The tokens of one line, taken from the left."""

    def __init__(self, number: int, tokens: Sequence[str]) -> None:
        self.number, self.rest = number, list(reversed(tokens))

    def peek(self, ahead: int = 0) -> str:
        return self.rest[-1 - ahead] if ahead < len(self.rest) else ""

    def take(self, *expected: str) -> str:
        if not self.rest or (expected and self.rest[-1] not in expected):
            raise Failed("text", f"line {self.number} cannot be read at '{self.peek()}'")
        return self.rest.pop()

    def skip(self, token: str) -> bool:
        return self.peek() == token and bool(self.rest.pop())

    def after(self, token: str) -> str:
        self.take(token)
        return self.take()

    def end(self) -> None:
        if self.rest:
            self.take("the end")

    def listed(self, read: Callable[[], T], separator: str = ",") -> list[T]:
        items = [read()]
        while self.skip(separator):
            items.append(read())
        return items

    def arrow(self) -> tuple[str, str]:
        return self.take(), self.after("->")

    def name(self) -> str:
        """A declared name. Its alias matters only to generated code."""
        name = self.take()
        if self.skip("("):
            self.take()
            self.take(")")
        return name

    def quoted(self) -> str:
        token = self.take()
        need(len(token) > 1 and token[0] == '"', "text", f"expected a string, found '{token}'")
        return token[1:-1]

    def type(self, scope: Scope) -> Declared:
        word, parts = self.after(":"), list[str]()
        if self.peek() == "[" and self.peek(1) != "]":
            self.take()
            while not self.skip("]"):
                parts.append(self.take())
        enum = scope.enum(word)
        if word == "digits" and len(parts) == 1 and parts[0].isdecimal():
            type_ = Type(word, width=int(parts[0]))
        elif parts or word in ("number", "rate", "money"):
            type_ = Line(self.number, parts).numeric_type(word, scope)
        elif word in ("bool", "date", "string", "time") and enum not in scope.enums.values:
            type_ = Type(word)
        else:
            type_ = Type("enum", enum=enum)
        is_list = self.skip("[") and bool(self.take("]"))
        return scope.declared(type_._replace(optional=self.skip("?")), is_list)

    def numeric_type(self, kind: str, scope: Scope) -> Type:
        """This line is what stands between the type's brackets."""
        unit, tax, step = "", "", None
        if kind not in FACTORS:
            names = self.listed(self.take, "/") if self.rest else ["円"]
            unit = "/".join("円" if name == "JPY" else name for name in names)
        while self.rest:
            self.skip(",")
            word = self.take("step", "incl_tax", "excl_tax")
            if word == "step":
                step = scope.amount(self.take(), Declared(NUMBER, BARE))
            else:
                tax = word
        return Type(kind, unit, tax, step)

    def enum(self) -> tuple[str, list[str], bool]:
        """Its name and values, and whether they are ordered. Display names change no answer."""

        def value() -> str:
            word = unquoted(self.name())
            while self.peek() == "default" or self.peek().startswith('"'):
                self.take()
            return word

        name, _, is_ordered = self.name(), self.take("="), "<" in self.rest
        return name, self.listed(value, "<" if is_ordered else "|"), is_ordered

    def assignment(self, read: Callable[[], T]) -> tuple[str, T]:
        name, _ = self.name(), self.take("=")
        return name, read()

    def standard_import(self) -> tuple[str, list[str]]:
        path = "/".join(self.listed(self.take, "/"))
        need(path in STANDARD_ENUMS, "text", f"{path} cannot be imported")
        return STANDARD_ENUMS[path]

    def formula(self, scope: Scope, power: int = 1) -> Formula:
        """A formula whose operators bind at least this tightly."""
        token = self.operand(scope)
        left: Formula = token
        if token == "if":
            left = self.conditional(scope)
        elif token == "not":
            left = token, self.formula(scope, NOT_POWER)
        elif token == "(":
            left = self.formula(scope)
            self.take(")")
        elif is_word(token) and self.skip("("):
            left = f"{token}()", self.formula(scope)
            while self.take(",", ")") == ",":
                left += (self.formula(scope),)
        while BINDING_POWER.get(self.peek(), 0) >= power:
            op = self.take()
            left = op, left, self.formula(scope, BINDING_POWER[op] + 1)
        return left

    def operand(self, scope: Scope) -> str:
        """The next token, cut in two where only the names in scope show that it is two."""
        token = self.take()
        if token.endswith("!") and self.peek() == "=" and not scope.has(token):
            token, self.rest[-1] = token[:-1], "!="
        while "/" in token[1:] and token[0] != '"':  # In `9EUR/n`, `n` is no unit.
            amount, _, last = token.rpartition("/")
            is_unit = (last in scope.units or standard_unit(last)) and not scope.has(last)
            if is_unit and self.peek() != "(" and not scope.names_in(("/", *amount.split("/"))):
                break
            self.rest += [last, "/"]
            token = amount
        return token

    def conditional(self, scope: Scope) -> Formula:
        """What follows the word `if`, which is a name unless a test and `then` follow."""
        rest = list(self.rest)
        try:
            test = self.formula(scope)
            self.take("then")
        except Failed:
            self.rest = rest
            return "if"
        then = self.formula(scope)
        self.take("else")
        return "if", test, then, self.formula(scope)

    def comparisons(self, read: Callable[[], T]) -> tuple[tuple[str, T], ...]:
        pairs = [(self.take(*INEQUALITIES), read())]
        while self.peek() in INEQUALITIES:
            pairs.append((self.take(), read()))
        return tuple(pairs)

    def range(self, scope: Scope, declared: Declared) -> Bounds:
        self.take("range")
        return [(op, scope.amount(token, declared)) for op, token in self.comparisons(self.take)]

    def range_if_any(self, scope: Scope, declared: Declared) -> Bounds:
        return self.range(scope, declared) if self.peek() == "range" else []

    def cell(self, scope: Scope) -> WrittenCell:
        first = self.peek()
        if first in INEQUALITIES:
            return "bounds", self.comparisons(lambda: self.formula(scope, SUM_POWER))
        if first in ("-", "not", "starts_with"):
            if self.take() == "-":
                return "any", ()
            self.skip(":")
            return first, tuple(self.listed(self.take))
        return "in", tuple(self.listed(self.take))

    def field(self, scope: Scope) -> tuple[str, Declared, Bounds]:
        name, declared, bounds = self.name(), self.type(scope), []
        need(not declared.is_list, "text", f"{name} cannot be a list")
        while self.peek() in ("range", "contract_only"):
            bounds += [] if self.skip("contract_only") else self.range(scope, declared)
        if declared.type.kind == "rate" and not bounds:
            bounds = [(">=", ZERO), ("<=", ONE)]
        if declared.type.kind in SENT_AS_TEXT:
            for op, limit in zip((">=", "<="), map(Fraction, limits(declared.type)), strict=True):
                inside = [
                    it for it in bounds if it[0][0] == op[0] and COMPARISONS[op](it[1], limit)
                ]
                bounds = [it for it in bounds if it[0][0] != op[0]] + (inside or [(op, limit)])
        return name, declared, bounds

    def shape(self) -> str | None:
        """Where an input is read from. The rest of the path belongs to the contract's reading."""
        if not self.skip("from"):
            return None
        if self.peek() in ("any", "all", "count") and is_word(self.peek(1)):
            self.take()
        shape = self.take()
        self.rest.clear()
        return shape

    def output(self, scope: Scope) -> tuple[str, Declared, Rounding, Bounds]:
        name, declared, rounding = self.name(), self.type(scope), None
        bounds = self.range_if_any(scope, declared)
        if self.skip("round"):
            rounding = self.take(), scope.amount(self.after("("), declared)
            self.take(")")
            if declared.type.kind == "rate" and not declared.type.step:
                declared = declared._replace(type=declared.type._replace(step=rounding[1]))
        return name, declared, rounding, bounds + self.range_if_any(scope, declared)

    def output_column(self, scope: Scope) -> tuple[str, Declared | None]:
        return self.name(), self.type(scope) if self.peek() == ":" else None

    def barred(self, read: Callable[[], T]) -> T:
        """One field of a header or a row, and the bar after it."""
        item = read()
        self.take("|")
        return item

    def fields(self, width: int, read: Callable[[tuple[str, ...], int], T]) -> list[T]:
        """This many fields of a row. `read` is given the tokens of each, and the line's number."""
        tokens, start, fields = tuple(reversed(self.rest)), 0, []
        need(tokens.count("|") >= width, "text", f"line {self.number} has too few cells")
        for _ in range(width):
            end = tokens.index("|", start) + 1
            fields.append(read(tokens[start:end], self.number))
            start = end
        del self.rest[len(tokens) - start :]
        return fields


def field_reader(read: Callable[[Line], T]) -> Callable[[tuple[str, ...], int], T]:
    """Reads each distinct field of a table only once."""
    known: dict[tuple[str, ...], T] = {}

    def read_field(tokens: tuple[str, ...], number: int) -> T:
        if tokens not in known:
            line = Line(number, tokens)
            known[tokens] = line.barred(lambda: read(line))
            line.end()
        return known[tokens]

    return read_field


class WrittenRow(NamedTuple):
    number: int
    label: str
    line: int
    cells: list[WrittenCell]
    outputs: list[Formula]


class WrittenTable:
    """Its own name and those after `overrides` have the file's prefix. Its columns do not."""

    def __init__(self, name: str, clause: bool) -> None:
        self.name, self.clause, self.policy, self.graduated = name, clause, "unique", ""
        self.overrides: list[str] = []
        self.inputs: list[str] = []
        self.outputs: list[tuple[str, Declared | None]] = []
        self.rows: list[WrittenRow] = []


def written_table(line: Line, body: list[Line], scope: Scope) -> WrittenTable:
    table = WrittenTable(scope.prefix + line.name(), clause=False)
    cell = field_reader(lambda field: field.cell(scope))
    formula = field_reader(lambda field: field.formula(scope))
    for part in body:
        if table.outputs:
            label = "" if part.peek() == "|" else part.take()
            part.take("|")
            cells = part.fields(len(table.inputs), cell)
            outputs = part.fields(len(table.outputs), formula)
            table.rows.append(WrittenRow(len(table.rows) + 1, label, part.number, cells, outputs))
        elif part.skip("policy"):
            table.policy = part.take()
            table.graduated = part.take() if table.policy == "graduated" else ""
        elif part.skip("overrides"):
            table.overrides += [scope.prefix + ref for ref in part.listed(part.take)]
        else:
            part.take("|")
            while part.peek() != "->":
                table.inputs.append(part.barred(part.take))
            while part.rest:
                part.skip("->")
                table.outputs.append(part.output_column(scope))
                part.take("|")
    return table


def written_clause(line: Line, body: list[Line], scope: Scope) -> WrittenTable:
    clause = WrittenTable(scope.prefix + line.name(), clause=True)
    line.take("->")
    clause.outputs.append(line.output_column(scope))
    whens, cells, thens = [], [], []
    for part in body:
        word = part.take("when", "then", "overrides")
        if word == "overrides":
            clause.overrides += [scope.prefix + ref for ref in part.listed(part.take)]
        elif word == "then":
            thens.append(part.formula(scope))
        else:
            whens.append(part.number)
            more = not part.skip("always")
            while more:
                clause.inputs.append(part.take())
                cells.append(part.cell(scope))
                more = part.skip("and")
    need(len(whens) == len(thens) == 1, "text", "a clause has one `when` and one `then`")
    clause.rows.append(WrittenRow(1, "", whens[0], cells, thens))
    return clause


Section = tuple[str, Line, list[Line]]  # Its head word, the rest of that line, and its other lines.


def sections_of(content: bytes) -> list[Section]:
    sections: list[Section] = []
    heads, is_open = set(HEADS.split()), False
    for number, text in enumerate(content.decode("utf-8-sig").split("\n"), 1):
        line = Line(number, tokens_of(text))
        first, second = line.peek(), line.peek(1)
        if first == "allow" and is_word(second):  # It changes no answer and no proof.
            continue
        is_head = first in heads and second not in (":", "(", "->")
        is_head |= (first, second) == ("constraint", "(")
        if first == "claim":  # It is also a name, which may be declared, bound or a row's label.
            is_aliased = second == "(" and line.peek(3) == ")" and line.peek(4) == ":"
            is_head = second not in (":", "->", "=", "|") and not is_aliased
        if is_head or (first in ("shape", "unit", "enums") and is_word(second)):
            sections.append((line.take(), line, []))
            is_open = True
        elif line.rest:
            need(is_open, "text", f"line {number} belongs to no section")
            sections[-1][2].append(line)
        elif not text.strip():
            is_open = False
    return sections


# ==== 11. Formulas ================================================================================

DAYS, MINUTES = Unit((("duration", 1),), Fraction(86400)), Unit((("duration", 1),), Fraction(60))
CALENDAR_CALLS = {
    "year()", "month()", "day()", "month_start()", "month_end()", "add_months()",
    "months_between()", "years_between()",
}  # fmt: skip
SHIFT_TO_MARCH = 719468  # The days from 0000-03-01 to 1970-01-01.


class Day(NamedTuple):
    """A date in years that start in March, so that a leap day comes last. All count from 0."""

    year: Normal
    month: Normal
    day: Normal

    @staticmethod
    def of(number: Normal) -> "Day":
        n = number + SHIFT_TO_MARCH
        century = (n * 4 + 3) // 146097
        quarters = (n + century - century // 4) * 4 + 3
        fifths = quarters % 1461 // 4 * 5 + 2
        return Day(quarters // 1461, fifths // 153, fifths % 153 // 5)

    def month_length(self) -> Normal:
        year = self.year + 1
        no_century = selected(compared(">", year % 100, 0), 1, compared("=", year % 400, 0))
        is_leap = selected(compared("=", year % 4, 0), no_century, 0)
        usual = normal(31) - self.month % 5 % 2
        return selected(compared("=", self.month, 11), selected(is_leap, 29, 28), usual)

    def add_months(self, n: Normal, mode: str) -> Normal:
        months = self.year * 12 + self.month + n
        year, month, _ = later = Day(months // 12, months % 12, self.day)
        first = year * 365 + year // 4 - year // 100 + year // 400 + (month * 153 + 2) // 5
        last = later.month_length() - (mode == "down")
        return first - SHIFT_TO_MARCH + extreme("min", self.day, last)

    def months_into_year(self, end: "Day", mode: str) -> Normal:
        """The whole months from this day to the end, were both in one year."""
        day = self.day if mode == "up" else extreme("min", self.day, end.month_length() - 1)
        return end.month - self.month - compared(">", day, end.day)


def of_one_date(function: str, number: Normal) -> Term:
    year, month, day = parts = Day.of(number)
    return {
        "year": Term(BARE, (year * 12 + month + 2) // 12),
        "month": Term(BARE, (month + 2) % 12 + 1),
        "day": Term(BARE, day + 1),
        "weekday": Term(BARE, (number + 3) % 7 + 1),
        "month_start": Term(DAY, number - day),
        "month_end": Term(DAY, number - day + parts.month_length() - 1),
    }[function]


def on_grid(term: Term, rounding: Rounding) -> Normal:
    """A term as an output reports it."""
    if rounding is None:
        return term.plain
    return rounded(rounding[0], term.reading, term.bottom or TRUE, rounding[1])


def by_halves(join: Callable[[T, T], T], items: Sequence[T]) -> T:
    need(items, "text", "there is nothing to combine")
    if len(items) == 1:
        return items[0]
    half = (len(items) + 1) // 2
    return join(by_halves(join, items[:half]), by_halves(join, items[half:]))


def aligned(a: Term, b: Term) -> tuple[Term, Term]:
    """Both in one unit: that of the one that is no literal, or else the finer."""
    unit = min(a, b, key=lambda term: (term.is_literal, term.unit.size)).unit
    return a.into(unit, b.tax), b.into(unit, a.tax)


def truth(term: Term) -> Normal:
    return term.into(TRUTH).top


def alternatives(formula: tuple[Any, ...]) -> tuple[Formula, ...]:
    """The operands of which it gives one."""
    return {"if": formula[2:], "min()": formula[1:], "max()": formula[1:]}.get(formula[0], ())


def harmless_changes(x: Normal) -> list[tuple[Normal, list[Normal]]]:
    """A value as it is, clamped at 0, or rounded too; each with the claims that make it equal."""
    changes = [(x, []), (extreme("max", x, 0), [compared(">=", x, 0)])]
    for value, claims in changes[:2]:
        whole = rounded("down", value, TRUE, ONE)
        changes.append((whole, [*claims, compared("=", whole, value)]))
    return changes


class Context(NamedTuple):
    """What is known to be true wherever a part of a formula is evaluated."""

    guards: tuple[Normal, ...] = ()
    arm: Normal = TRUE  # That a fold takes the arm.
    present: frozenset[str] = frozenset()  # Optional names that the row's own cells require.

    def under(self, guard: Normal) -> "Context":
        return self._replace(guards=(*self.guards, guard))


ALWAYS = Context()


class Obligation(NamedTuple):
    what: str
    steps: list[str]  # Each step of the certificate that claims it.
    position: int


class WrittenItem:
    """A part of the text that runs as one: once, or for each element of the list that it reads."""

    def __init__(self, over: str, claim: str) -> None:
        self.over, self.claim = over, claim  # What to call it, if it may be left undecided.
        self.obligations: list[Obligation] = []

    def reads(self, over: str) -> None:
        need(self.over in (ONCE, over) or over == ONCE, "text", "it reads elements of two lists")
        self.over = self.over or over


class Layout:
    """When the text says that its items run, and all in it that can refuse a call.

    A *position* is the number of guards that are written above something.
    """

    def __init__(self) -> None:
        self.current = WrittenItem(ONCE, "")
        self.items: list[WrittenItem] = []
        self.guards: list[tuple[Normal, str]] = []  # What must hold, and for which list.
        self.positions: dict[str, int] = {}  # By step, and by `@NAME` for a set.
        self.internal: set[Normal] = set()  # The spreads and reductions that have no written name.
        self.weights: dict[Normal, Normal] = {}  # What each clamped weight is proved to equal.

    @contextmanager
    def item(self, over: str = ONCE, claim: str = "") -> Iterator[WrittenItem]:
        outer = self.current
        self.current = WrittenItem(over, claim or outer.claim)
        self.items.append(self.current)
        yield self.current
        self.current = outer

    @contextmanager
    def once(self, what: str) -> Iterator[None]:
        with self.item() as item:
            yield
        need(item.over == ONCE, "text", f"{what} reads an element")


class Expander:
    """Works out a file's formulas as internals/expansions.md says, with their dimensions and tax
    flags, and requires the certificate to prove each obligation that they bring."""

    def __init__(self, scope: Scope, certified: Certified, layout: Layout) -> None:
        self.scope, self.certified, self.layout = scope, certified, layout
        self.may_assume = len(certified.constraints)  # How many constraints a proof may rest on.

    def proofs(self, claim: Normal, context: Context) -> list[str] | None:
        """The steps that claim it, or None if it needs none."""
        broken, found = TRUE - claim, list[str]()
        for guard in (TRUE, *reversed(context.guards), context.arm):
            broken *= guard
            if broken == FALSE:
                return None
            found += (s for s, n in self.certified.zeros.get(broken, ()) if n <= self.may_assume)
        return found

    def is_proved(self, claim: Normal, context: Context) -> bool:
        return self.proofs(claim, context) != []

    def oblige(self, claim: Normal, context: Context, what: str) -> None:
        steps = self.proofs(claim, context)
        need(steps != [], "text", f"the certificate does not prove that {what}")
        if steps:
            self.layout.current.obligations.append(Obligation(what, steps, len(self.layout.guards)))

    def read(self, word: str) -> Named:
        named = self.scope.get(word)
        self.layout.current.reads(named.over)
        return named

    def value(self, formula: Formula, declared: Declared, context: Context = ALWAYS) -> Term:
        """A whole formula as a value of a declared type. Only this can be absent."""
        if isinstance(formula, str) and declared.type.optional:
            if formula == "none":
                return declared.named(ABSENT)
            if self.is_name(formula, declared.type) and formula not in context.present:
                named = self.read(formula)
                if named.declared.type.optional:
                    need(named.term.unit == declared.unit, "text", f"{formula} cannot be converted")
                    return declared.holding(named.term)
        return declared.holding(self.term(formula, context, declared.type))

    # ---- Values that may be absent, and ranges

    def if_present(self, term: Term, change: Callable[[Term], Normal]) -> Normal:
        """What becomes of a value that stays absent if it is."""
        if term.reading not in self.certified.optional:
            return change(term)
        return self.certified.if_present(term.reading, change(self.present(term)))

    def present(self, term: Term) -> Term:
        reading = self.certified.when_present(term.reading)
        return counted(term.unit, reading, term.tax, term.bottom)

    def reported(self, term: Term, rounding: Rounding) -> Normal:
        return self.if_present(term, lambda present: on_grid(present, rounding))

    def converted(self, term: Term, declared: Declared) -> Normal:
        return self.if_present(term, lambda present: declared.holding(present).plain)

    def in_range(self, term: Term, declared: Declared, bounds: Bounds) -> Normal:
        """Whether a value passes each end of a range. One that is absent does, and if it is a
        quotient its bottom is then 1."""
        tests, values = [], list(self.scope.enums.values.get(declared.type.enum, ()))
        for op, bound in bounds:
            value, bottom, is_low = term.reading, term.bottom or TRUE, op in (">", ">=")
            if declared.type.optional:
                fallback = bound + {">": 1, "<": -1}.get(op, 0)
                if values:
                    fallback = Fraction(len(values) - 1 if is_low else 0)
                need(COMPARISONS[op](fallback, bound), "text", "a range holds no value")
                value = atom(
                    "default", value, normal_value(values[int(fallback)] if values else fallback)
                )
            if values:
                value = self.ordinal(declared.named(value)).top
            tests.append(compared(op, value, bottom * bound))
        return math.prod(tests, start=TRUE)

    def ordinal(self, term: Term) -> Term:
        """What it is ordered by: itself, or its rank in an ordered enum."""
        kind, _, enum = term.unit.sort.partition(" ")
        if enum in self.scope.enums.ordered and kind == "enum":
            return Term(BARE, rank_of(term.top, self.scope.enums.values[enum]))
        need(kind not in ("bool", "string", "enum"), "text", f"{term.unit.sort} has no order")
        return term

    # ---- Names

    def is_name(self, word: str, expected: Type) -> bool:
        """A word that is also a value of the expected enum is a name only if that suits."""
        if not self.scope.has(word):
            return False
        suits = self.scope.get(word).declared.type.enum == expected.enum
        return suits or not self.scope.member(word, expected)

    def type_of(self, formula: Formula) -> Type | None:
        """The enum or digits that a formula gives, if its names show that."""
        if isinstance(formula, str):
            type_ = self.scope.get(formula).declared.type if self.scope.has(formula) else BOOL
            return type_ if type_.kind in ("enum", "digits") else None
        return next(filter(None, map(self.type_of, alternatives(formula))), None)

    def varies(self, formula: Formula) -> bool:
        """Whether it reads a name, as the expansion of a calendar function always does."""
        if isinstance(formula, str):
            return self.scope.has(formula)
        return formula[0] in CALENDAR_CALLS or any(map(self.varies, formula[1:]))

    def enum_of(self, *formulas: Formula) -> Type:
        """For two sides without a name: an enum that has each word that they may come to."""
        words, pending = [], list(formulas)
        while pending:
            formula = pending.pop()
            if not isinstance(formula, str):
                pending += alternatives(formula)
            elif is_word(formula) and not self.scope.has(formula):
                words.append(formula)
        names = (*self.scope.own_enums, *self.scope.enums.values) if words else ()
        enums = (Type("enum", enum=name) for name in names)
        return next((it for it in enums if all(self.scope.member(w, it) for w in words)), NUMBER)

    def name(self, word: str, context: Context) -> Term:
        named = self.read(word)
        need(not named.declared.is_list, "text", f"{word} is a list")
        is_present = word in context.present or not named.declared.type.optional
        need(is_present, "text", f"{word} may be absent")
        return self.when_present(named)

    def when_present(self, named: Named) -> Term:
        return self.present(named.term) if named.declared.type.optional else named.term

    def term(self, formula: Formula, context: Context, expected: Type = NUMBER) -> Term:
        if isinstance(formula, str):
            is_name = self.is_name(formula, expected)
            return self.name(formula, context) if is_name else self.scope.literal(formula, expected)
        match formula:
            case "if", test, then, otherwise:
                holds, expected = truth(self.term(test, context)), self.type_of(formula) or expected
                a = self.term(then, context.under(holds), expected)
                b = self.term(otherwise, context.under(TRUE - holds), expected)
                return self.select(holds, a, b)
            case "not", operand:
                return Term(TRUTH, TRUE - truth(self.term(operand, context)))
            case "and" | "or" as op, left, right:
                first = truth(self.term(left, context))
                second = self.term(right, context.under(first if op == "and" else TRUE - first))
                arms = (truth(second), FALSE) if op == "and" else (TRUE, truth(second))
                return Term(TRUTH, selected(first, *arms))
            case "+" | "-" as op, left, right:
                return self.add(op, self.term(left, context), self.term(right, context), context)
            case "*", left, right:
                return self.multiply(self.term(left, context), self.term(right, context))
            case "/", left, right:
                a, b = self.term(left, context), self.term(right, context)
                return self.divide(a, b, context, by_value=self.varies(right))
            case op, left, right if op in BINDING_POWER:
                expected = self.type_of(left) or self.type_of(right) or self.enum_of(left, right)
                a, b = self.term(left, context, expected), self.term(right, context, expected)
                return Term(TRUTH, self.compare(op, a, b))
            case "min()" | "max()" as op, *operands if len(operands) > 1:
                expected = self.type_of(formula) or expected
                terms = [self.term(operand, context, expected) for operand in operands]
                return by_halves(partial(self.extreme, op[:3]), terms)
        return self.call(formula[0].removesuffix("()"), formula[1:], context)

    # ---- Operators

    def crossed(self, a: Term, b: Term, join: Callable[[Normal, Normal], Normal]) -> Term:
        """Joins the tops of two terms, over a common bottom."""
        a, b = aligned(a, b)
        if a.bottom or b.bottom:
            p, q = a.bottom or TRUE, b.bottom or TRUE
            top = join(a.top * q, b.top * p)
            if a.bottom != b.bottom or self.certified.has(top, p * q):
                return a._replace(top=top, bottom=p * q)
        return a._replace(top=join(a.top, b.top))

    def compare(self, op: str, a: Term, b: Term) -> Normal:
        if op == "!=":
            return TRUE - self.compare("=", a, b)
        a, b = aligned(a, b)
        if op != "=":
            a, b = self.ordinal(a), self.ordinal(b)
        if a.bottom or b.bottom:
            crossed = compared(op, a.top * (b.bottom or TRUE), b.top * (a.bottom or TRUE))
            if a.bottom != b.bottom or self.certified.has(crossed):
                return crossed
        return compared(op, a.top, b.top)

    def add(self, op: str, a: Term, b: Term, context: Context = ALWAYS) -> Term:
        if op == "-" and a.unit == b.unit and a.unit in (DAY, MINUTE):
            return counted(DAYS if a.unit == DAY else MINUTES, a.top - b.top)
        if op == "+" and b.unit == DAY:
            a, b = b, a
        if a.unit == DAY:
            days = b.into(DAYS).plain
            return self.date(a.top + days if op == "+" else a.top - days, context)
        need(not a.unit.sort, "text", f"{op} does not apply to {a.unit.sort}")
        return self.crossed(a, b, operator.add if op == "+" else operator.sub)

    def difference(self, column: Named, formula: Formula, context: Context) -> Normal:
        """What has the sign of a column less a formula, if the column is present."""
        a, b = self.when_present(column), self.term(formula, context, column.declared.type)
        a, b = map(self.ordinal, aligned(a, b))
        return self.crossed(a, b, operator.sub).top

    def date(self, number: Normal, context: Context) -> Term:
        first, last = limits(Type("date"))
        inside = compared(">=", number, first) * compared("<=", number, last)
        self.oblige(inside, context, "a date stays within the years 1 to 9999")
        return Term(DAY, number)

    def multiply(self, a: Term, b: Term, power: int = 1) -> Term:
        """With the power -1, `b` is the reciprocal of a value in its unit."""
        unit, tax = a.unit.times(b.unit, power).simplest(), joint_flag(a.tax, b.tax)
        if not b.unit.dimension or (power == 1 and not a.unit.dimension):
            unit = a.unit if a.unit.dimension else b.unit if b.unit.dimension else BARE
        is_money = any(base.startswith("$") and n > 0 for base, n in unit.dimension)
        bottom = a.bottom * b.bottom if a.bottom and b.bottom else a.bottom or b.bottom
        return Term(unit, a.top * b.top, bottom, tax if is_money else "")

    def divide(self, a: Term, b: Term, context: Context, by_value: bool) -> Term:
        if not by_value:
            need(b.top.number, "text", "a divisor is zero")
            return self.multiply(a, b._replace(top=TRUE / b.top.lead), -1)
        divisor = b.reading
        result = self.multiply(a, b._replace(top=(b.bottom or TRUE) / b.unit.size, bottom=None), -1)
        top, magnitude = result.top, extreme("max", divisor, -divisor)
        signed = selected(compared("<", divisor, 0), -top, top)
        nonzero = TRUE - compared("=", divisor, 0)
        positive = compared(">", divisor, 0)
        is_signed = self.is_proved(nonzero, context) and self.certified.has(signed, magnitude)
        if is_signed or not self.is_proved(positive, context):
            top, divisor, positive = signed, magnitude, nonzero
        self.oblige(positive, context, "a divisor is not zero")
        return result._replace(top=top, bottom=(a.bottom or TRUE) * divisor)

    def select(self, test: Normal, a: Term, b: Term) -> Term:
        a, b = aligned(a, b)
        bottom = (a.bottom or b.bottom) and selected(test, a.bottom or TRUE, b.bottom or TRUE)
        return a._replace(top=selected(test, a.top, b.top), bottom=bottom)

    def extreme(self, op: str, a: Term, b: Term) -> Term:
        a, b = aligned(a, b)
        is_enum = self.ordinal(a) is not a
        if is_enum or a.bottom or b.bottom:
            chosen = self.select(self.compare("<=" if op == "min" else ">=", a, b), a, b)
            if is_enum or a.bottom != b.bottom or not self.certified.has(extreme(op, a.top, b.top)):
                return chosen
        return a._replace(top=extreme(op, a.top, b.top))

    def round(self, mode: str, a: Term, grid: Term) -> Term:
        a, step = a.into(grid.unit), grid.number or ZERO
        is_numeric = a.unit.sort in ("", "temperature", "sound")
        need(is_numeric and step > 0, "text", f"{mode} takes an amount and a positive grid")
        return counted(a.unit, rounded(mode, a.reading, a.bottom or TRUE, step), a.tax)

    # ---- Functions

    def call(self, function: str, operands: tuple[Formula, ...], context: Context) -> Term:
        def term(formula: Formula) -> Term:
            return self.term(formula, context)

        def day(formula: Formula) -> Day:
            return Day.of(term(formula).into(DAY).top)

        match function, operands:
            case _, [a, grid] if function in MODES:
                return self.round(function, term(a), term(grid))
            case "incl_tax" | "excl_tax", [a]:
                return term(a)._replace(tax=function)
            case "abs", [a]:
                x = term(a)
                need(not x.unit.sort, "text", f"abs does not apply to {x.unit.sort}")
                top = extreme("max", extreme("max", x.top, -x.top), 0)
                return Term(x.unit, top, x.bottom, x.tax)
            case "mod", [a, k]:
                modulus = self.scope.get(str(k)).constant if self.scope.has(k) else None
                modulus = term(k).into(BARE).number or modulus or ZERO
                need(modulus > 0 and modulus.denominator == 1, "text", "mod needs a whole constant")
                return Term(BARE, term(a).into(BARE).plain % int(modulus))
            case "isqrt", [a]:
                x = term(a).into(BARE)
                self.oblige(compared(">=", x.top, 0), context, "no root is of a negative number")
                radicand = on_grid(x, ("down", ONE)) if x.bottom else x.top
                return Term(BARE, root_of(radicand))
            case "size", [str(word)] if self.scope.get(word).declared.is_list:
                return self.read(word).term
            case "spread", [total, weight]:
                return self.spread(total, weight)
            case "allocate", [total, part, whole]:
                return self.allocate(total, *aligned(term(part), term(whole)), context)
            case "year" | "month" | "day" | "weekday" | "month_start" | "month_end", [a]:
                return of_one_date(function, term(a).into(DAY).top)
            case "add_months", [a, n, "down" | "up" as mode]:
                return self.date(day(a).add_months(term(n).into(BARE).plain, mode), context)
            case "months_between" | "years_between", [a, b, "down" | "up" as mode]:
                start, end = day(a), day(b)
                years, months = end.year - start.year, start.months_into_year(end, mode)
                if function == "months_between":
                    return Term(BARE, years * 12 + months)
                return Term(BARE, years - compared("<", months, 0))
        raise Failed("text", f"{function} does not take these arguments")

    def grain(self, formula: Formula, total: Term) -> Fraction:
        """The grid on which a total is shared out."""
        types = (self.scope.get(word).declared for word in self.scope.names_in(formula))
        steps = [
            (type_.step or ONE) * unit.size / total.unit.size
            for type_, unit, _ in types
            if unit.dimension == total.unit.dimension and type_.kind != "rate"
        ]
        return min(steps, default=ONE)

    def spread(self, total_formula: Formula, weight_formula: Formula) -> Term:
        """An operand may be clamped, and the total rounded, where that is proved to do nothing."""
        with self.layout.once("the total of a spread"):
            total = self.term(total_formula, ALWAYS)
        with self.layout.item() as of_weight:
            weight = self.term(weight_formula, ALWAYS).plain
        self.layout.current.reads(of_weight.over)
        grain = self.grain(total_formula, total)
        for t, t_claims in harmless_changes(total.plain / grain):
            for w, w_claims in harmless_changes(weight)[:2]:
                result, claims = spread_of(of_weight.over, t, w), t_claims + w_claims
                if self.certified.has(result) and all(self.is_proved(c, ALWAYS) for c in claims):
                    for over, own in ((ONCE, t_claims), (of_weight.over, w_claims)):
                        with self.layout.item(over):
                            for claim in own:
                                self.oblige(claim, ALWAYS, "the conditions of spread hold")
                    self.layout.internal.add(result)
                    self.layout.weights[w / abs(w.lead)] = weight / abs(w.lead)
                    return counted(total.unit, result * grain, total.tax)
        raise Failed("text", "the certificate has no such spread")

    def allocate(self, formula: Formula, part: Term, whole: Term, context: Context) -> Term:
        """The certificate proves the conditions of each `allocate` that it has."""
        total = self.term(formula, context)
        grain = self.grain(formula, total)
        for guard in (math.prod(context.guards, start=TRUE), TRUE):
            arguments = (total.plain / grain, 0), (part.plain, 0), (whole.plain, 1)
            result = share(*(selected(guard, value, idle) for value, idle in arguments))
            if self.certified.has(result) or guard == FALSE:
                return counted(total.unit, result * grain, total.tax)
        raise Failed("text", "the certificate has no such allocate")


# ==== 12. Tables ==================================================================================

MAX_LISTED_PREFIXES = 10**6
Threshold = tuple[Fraction, bool]  # A cut just below a number, or (if true) just above it.
ORIGIN: Threshold = ZERO, False


def agree(written: object, certified: object, what: str) -> None:
    need(written == certified, "text", f"the file and the certificate differ on {what}")


class Test(NamedTuple):
    """An input cell: what it asks of its own column, and what else must be true."""

    cell: Cell
    others: frozenset[Normal] = frozenset()


def requires_value(written: WrittenCell) -> bool:
    kind, items = written
    return kind != "any" and ("none" in items) == (kind == "not")


def input_cell(expander: Expander, written: WrittenCell, named: Named, context: Context) -> Test:
    (kind, items), scope, declared = written, expander.scope, named.declared
    rest = PRESENT if declared.type.optional else ANY  # If all that it asks is asked elsewhere.
    if kind == "bounds":
        words = [(op, x) for op, x in items if isinstance(x, str)]
        literals = [
            (op, x) for op, x in words if not scope.has(x) or scope.member(x, declared.type)
        ]
        cell = Cell(kind, frozenset((op, scope.amount(x, declared)) for op, x in literals))
        if declared.type.enum:
            ranks = scope.enums.values[declared.type.enum].items()
            passing = (v for v, n in ranks if all(COMPARISONS[op](n, k) for op, k in cell.items))
            cell = Cell("in", frozenset(passing))
        others = frozenset(
            compared(op, expander.difference(named, x, context), 0)
            for op, x in items
            if (op, x) not in literals
        )
        return Test(cell if literals else rest, others - {TRUE})
    if kind != "starts_with" or declared.type.kind != "digits":
        return Test(Cell(kind, frozenset(v for x in items for v in scope.members(x, declared))))
    prefixes, width = {token.strip('"') for token in items}, declared.type.width
    suited = all(re.fullmatch(f"[0-9]{{1,{width}}}", prefix) for prefix in prefixes)
    need(suited, "text", "a prefix is not digits")
    length = width if len(prefixes) == 1 else max(map(len, prefixes))
    runs = [(int(p.ljust(length, "0")), int(p.ljust(length, "9"))) for p in prefixes]
    if len(prefixes) == 1:
        low, high = map(Fraction, runs[0])
        return Test(Cell("bounds", frozenset([(">=", low), ("<=", high)])))
    if size(runs) > MAX_LISTED_PREFIXES:
        raise Unreadable("a cell's prefixes stand for too many numbers")
    listed = frozenset(Fraction(n) for low, high in runs for n in range(low, high + 1))
    leading = expander.certified.when_present(named.term.top) // 10 ** (width - length)
    return Test(rest, frozenset([atom("cell", leading, Cell("in", listed))]))


def thresholds(cell: Cell) -> list[Threshold]:
    if cell.kind == "bounds":
        return [(bound, op in ("<=", ">")) for op, bound in cell.items]
    return [(value, side) for value in cell.items - {None} for side in (False, True)]


def stand_in(quotient: Term, cuts: Sequence[Threshold]) -> Normal:
    """A value on the same side of each of these sorted cuts as the quotient is."""
    if not cuts:
        return FALSE
    nudge = gcd([number for number, _ in cuts]) / 2
    values = [cuts[0][0] - nudge * (not cuts[0][1]), *(n + nudge * above for n, above in cuts)]

    def search(low: int, high: int) -> Normal:
        if low == high:
            return normal(values[low])
        middle = (low + high) // 2
        number, above = cuts[middle]
        edge = (quotient.bottom or TRUE) * number
        test = compared("<=" if above else "<", quotient.reading, edge)
        return selected(test, search(low, middle), search(middle + 1, high))

    return search(0, len(cuts))


def band_of(test: Test) -> tuple[Threshold, Threshold | None]:
    """Where the band of a graduated row starts, and where it ends if it does."""
    kind, items = test.cell
    suited = not test.others and (kind in ("any", "bounds") or (kind == "in" and len(items) == 1))
    bounds = [(op, n) for n in items for op in (">=", "<=")] if kind == "in" else items
    need(suited and all(op != "<" for op, _ in bounds), "text", "a cell is not a band")
    start = max([ORIGIN, *((n, op == ">") for op, n in bounds if op != "<=")])
    return start, min(((n, True) for op, n in bounds if op == "<="), default=None)


def past(cut: Threshold, is_past: bool = True) -> Test:
    op = ">" if cut[1] else ">="
    return Test(Cell("bounds", frozenset([(op if is_past else NEGATIONS[op], cut[0])])))


class Supply:
    """How a set of the certificate gives one column: itself, or as a case that a second, internal
    table looks up. That gives the value, or the two parts of a quotient, or all three."""

    def __init__(self, found: "Found", rowset: RowSet, position: int) -> None:
        self.certified, self.position, self.rule = found.certified, position, found.model.rule
        self.column = rowset.outputs[position]
        self.names = [self.column]
        self.is_rounded = False  # Whether it has only the value that an output reports.
        self.answers: dict[Value, tuple[Node, ...]] = {}
        if lookup := found.lookups.get(self.column):
            found.internal_sets.add(lookup.name)
            self.names = lookup.outputs
            for row in reversed(lookup.rows):
                self.answers |= dict.fromkeys(row.cells[0].items, row.outputs)
        need(len(self.names) <= 3, "text", f"the table of {self.column} has too many columns")
        self.value = self.names[0] if len(self.names) != 2 else None

    def term(self, declared: Declared) -> Term:
        return declared.named(*map(self.certified.named, self.names[-2:]))

    @property
    def over(self) -> str:
        return self.rule.over[self.names[0]]

    def guard(self, row: Row | None) -> tuple[Normal, ...]:
        """What is true whenever the row fires. One that `except` removed never does."""
        if row is None:
            return (FALSE,)
        if not self.answers:
            return ()
        return (compared("=", self.certified.named(self.column), row.outputs[self.position].value),)

    def cells(self, row: Row) -> Sequence[Node]:
        node = row.outputs[self.position]
        return self.answers.get(node.value, ()) if self.answers else [node]

    def gives(self, row: Row, term: Term, rounding: Rounding, expander: Expander) -> bool:
        forms = list(map(self.certified.form, self.cells(row)))
        top, bottom = term.reading, term.bottom or TRUE
        if len(forms) > 1:
            factor = abs(forms[-1].lead / bottom.lead)
            if forms[-2:] != [top * factor, bottom * factor]:
                return False
        if len(forms) in (0, 2):
            return bool(forms)
        if not term.bottom and top in (forms[0], self.certified.when_present(forms[0])):
            return True
        self.is_rounded |= len(forms) == 1
        return rounding is not None and forms[0] == expander.reported(term, rounding)


class CoreRow(NamedTuple):
    """A row that the certificate must have. It is internal unless it is a `written` one."""

    tests: list[Test]
    terms: list[Term]
    written: WrittenRow | None = None


class Part(NamedTuple):
    """The table of its own that a row has where several can fire."""

    row: WrittenRow
    table: Table
    supplies: list[Supply]
    theirs: Row | None  # The row in that table, unless `except` removed it.


class TableReader:
    """Expands one written table or clause, and finds each part of that in the certificate."""

    def __init__(self, reader: "Reader", written: WrittenTable) -> None:
        self.reader, self.found, self.rule = reader, reader.found, reader.rule
        self.scope, self.expander, self.certified = reader.scope, reader.expander, reader.certified
        self.written, self.name = written, written.name
        self.kept = {row.number for row in reader.kept_rows(written)}
        self.columns = [self.scope.prefix + word for word, _ in written.outputs]
        is_list = written.policy == "collect"
        self.types = [reader.column_type(*heading, is_list) for heading in written.outputs]
        self.roundings = [self.found.roundings.get(column) for column in self.columns]
        self.agree_on_policy(all(it.is_list == is_list for it in self.types))
        self.inputs = [self.expander.read(word) for word in written.inputs]
        need(not any(it.declared.is_list for it in self.inputs), "text", "a list cannot be tested")
        optional = [n for n, named in enumerate(self.inputs) if named.declared.type.optional]
        self.present = [
            frozenset(written.inputs[n] for n in optional if requires_value(row.cells[n]))
            for row in written.rows
        ]
        test = cache(self.test)
        self.tests = [
            list(map(test, row.cells, written.inputs, repeat(present)))
            for row, present in zip(written.rows, self.present, strict=True)
        ]
        self.stand_in = cache(stand_in)  # Every part has the same one.

    def check(self) -> None:
        policy = self.written.policy
        if policy in ("unique", "first"):
            self.check_plain()
            return
        self.agree_on_policy(policy in ("sum", "min", "max", "collect", "graduated"))
        self.agree_on_policy(self.name not in self.rule.tables)
        need(not self.written.overrides, "text", f"policy {policy} takes no overrides")
        if policy == "graduated":
            self.check_graduated()
        elif policy == "collect":
            self.check_collect()
        else:
            self.check_combined(policy)

    def agree_on_policy(self, holds: bool) -> None:
        agree(holds, True, f"the policy of {self.name}")

    # ---- Rows

    def test(self, cell: WrittenCell, word: str, present: frozenset[str]) -> Test:
        return input_cell(self.expander, cell, self.scope.get(word), Context(present=present))

    def context(self, row: WrittenRow, supply: Supply, theirs: Row | None) -> Context:
        return Context(supply.guard(theirs), present=self.present[row.number - 1])

    def terms(
        self, row: WrittenRow, types: list[Declared], supplies: list[Supply], theirs: Row | None
    ) -> list[Term]:
        """What a row's output cells come to. `theirs` is the row in the certificate."""
        terms = []
        for formula, declared, supply in zip(row.outputs, types, supplies, strict=False):
            terms.append(self.expander.value(formula, declared, self.context(row, supply, theirs)))
        return terms

    def supplies(self, rowset: RowSet, width: int) -> list[Supply]:
        agree(width, len(rowset.outputs), "the output columns")
        supplies, layout = [Supply(self.found, rowset, n) for n in range(width)], self.found.layout
        layout.positions[f"@{rowset.name}"] = len(layout.guards)
        self.found.written_as[rowset.name].append(layout.current)
        return supplies

    def column(self, position: int, rows: list[CoreRow]) -> tuple[Normal, bool]:
        """What the core tests for an input column, and whether that is optional."""
        declared, term, *_ = self.inputs[position]
        if not term.bottom:
            return term.reading, declared.type.optional
        cells = {tests[position].cell for tests in (*self.tests, *(row.tests for row in rows))}
        cuts = tuple(sorted({cut for cell in cells for cut in thresholds(cell)}))
        form = self.expander.if_present(term, lambda present: self.stand_in(present, cuts))
        return form, declared.type.optional

    def agree_on_rows(self, table: Table, rows: list[CoreRow], supplies: list[Supply]) -> None:
        agree(self.reader.applied_by, table.applied_by, f"where {self.name} comes from")
        ours = [self.column(position, rows) for position in range(len(self.inputs))]
        theirs = [(self.certified.named(n), self.rule.names[n].type.optional) for n in table.inputs]
        if not is_internal(table.name):
            agree(ours, theirs[: len(ours)], "the input columns")
        agree(len(rows), len(table.rows), f"the number of rows in {self.name}")
        same_columns = ours == theirs
        gives_columns = table.name in (self.name, f"{self.name}.any")
        roundings = self.roundings if gives_columns else [None] * len(supplies)
        for (tests, terms, written), row in zip(rows, table.rows, strict=True):
            what = f"{self.name} row {written.number}" if written else f"the rows of {table.name}"
            if not same_columns or tests != [(cell, frozenset()) for cell in row.cells]:
                asked = self.conditions(ours, [test.cell for test in tests])
                asked = asked.union(*(test.others for test in tests))
                agree(asked, self.conditions(theirs, row.cells), what)
            gives = map(
                Supply.gives, supplies, repeat(row), terms, roundings, repeat(self.expander)
            )
            agree(all(gives), True, what)
            if written:
                place = written.number, written.label, self.reader.apply_line or written.line
                agree(place, (row.number, row.label, row.line), f"the place of {what}")
            else:
                agree(True, row.is_internal, what)

    def conditions(self, columns: list[tuple[Normal, bool]], cells: Sequence[Cell]) -> set[Normal]:
        pairs = zip(columns, cells, strict=True)
        return {test for column, cell in pairs for test in self.certified.tests(*column, cell)}

    # ---- Tables in which one row fires

    def check_plain(self) -> None:
        found, written = self.found, self.written
        if self.reader.applied_by and not self.kept:
            self.bind_for_the_caller()
            return
        if self.name not in self.rule.tables:
            self.agree_on_policy(not found.parts[self.name])
            raise Failed("text", f"the certificate has no table {self.name}")
        table, rowset = self.rule.tables[self.name], found.set_of[self.name]
        found.seen["tables"].append(self.name)
        self.agree_on_policy((written.clause, written.policy) == (table.clause, table.policy))
        supplies = self.supplies(rowset, len(self.columns))
        theirs = {row.number: row for row in table.rows}
        rows = [
            CoreRow(tests, self.terms(row, self.types, supplies, theirs.get(row.number)), row)
            for row, tests in zip(written.rows, self.tests, strict=True)
            if row.number in self.kept
        ]
        self.agree_on_rows(table, rows, supplies)
        is_last = self.name == found.last_member[rowset.name, self.reader.applied_by]
        self.bind(rowset, supplies, is_last)

    def bind_for_the_caller(self) -> None:
        """With all of a table excepted, its columns are what the caller's tables make them."""
        for column, declared in zip(self.columns, self.types, strict=True):
            rowset = next((s for s in self.rule.sets if column in s.outputs), None)
            if rowset and (rowset.name, self.reader.applied_by) not in self.found.last_member:
                self.found.bind_name(column, declared)

    def bind(self, rowset: RowSet, supplies: list[Supply], is_last: bool) -> None:
        found = self.found
        for position, supply in enumerate(supplies):
            column, declared = self.columns[position], self.types[position]
            source = rowset.name, position
            agree(found.column_of.setdefault(source, column), column, "the output columns")
            agree(found.source_of.setdefault(column, source), source, f"the tables of {column}")
            if supply.value is not None:
                agree(column, supply.value, "the output columns")
                self.reader.agree_on_type(column, declared)
                found.columns.add(column)
            if supply.is_rounded:
                is_unread = declared.type.optional and column not in found.values
                need(is_unread, "text", f"{column} is rounded too early")
                found.rounded_early.add(column)
            if is_last and column not in found.rounded_early:
                found.bind(column, Named(declared, supply.term(declared), over=supply.over))

    # ---- Tables in which several rows fire

    def part(self, rowset: RowSet, policy: str, width: int) -> tuple[Table, list[Supply]]:
        table, *others = rowset.tables.values()
        self.agree_on_policy(table.policy == policy and not table.clause and not others)
        self.found.internal_sets.add(rowset.name)
        return table, self.supplies(rowset, width)

    def agree_on_part(
        self, table: Table, rows: list[CoreRow], rest: CoreRow, supplies: list[Supply]
    ) -> None:
        """A part needs no row for the `rest` where it is proved to have no gap without one."""
        self.agree_on_rows(table, rows + [rest] * (len(table.rows) > len(rows)), supplies)

    def one_part_each(self, width: int) -> list[Part]:
        rowsets = [it for it in self.found.parts[self.name] if not it.name.endswith(".any")]
        agree(len(self.written.rows), len(rowsets), f"the number of rows in {self.name}")
        parts = []
        for row, rowset in zip(self.written.rows, rowsets, strict=True):
            table, supplies = self.part(rowset, "first", width)
            theirs = table.rows[0] if row.number in self.kept else None
            parts.append(Part(row, table, supplies, theirs))
        return parts

    def agree_on_single(self, part: Part, terms: list[Term], idle: list[Term]) -> None:
        rows = [CoreRow(self.tests[part.row.number - 1], terms, part.row)] if part.theirs else []
        rest = CoreRow([Test(ANY)] * len(self.inputs), idle)
        self.agree_on_part(part.table, rows, rest, part.supplies)

    def check_combined(self, policy: str) -> None:
        types = [declared._replace(type=declared.type.present) for declared in self.types]
        parts = self.one_part_each(len(types))
        cells = [self.terms(part.row, types, part.supplies, part.theirs) for part in parts]
        idle = [declared.named(FALSE) for declared in types]
        if policy != "sum":
            idle = [self.idle(policy, position, parts, cells) for position in range(len(types))]
        for part, terms in zip(parts, cells, strict=True):
            self.agree_on_single(part, terms, idle)
        if policy == "sum":
            self.agree_on_totals([part.supplies for part in parts])
            return
        given = [[part.supplies[n].term(it) for part in parts] for n, it in enumerate(types)]
        terms = [by_halves(partial(self.expander.extreme, policy), column) for column in given]
        rows = [CoreRow(self.tests[number - 1], terms) for number in sorted(self.kept)]
        self.agree_on_policy(f"{self.name}.any" in self.rule.tables)
        rowset = self.found.set_of[f"{self.name}.any"]
        table, supplies = self.part(rowset, "first", len(types))
        if all(declared.type.optional for declared in self.types) and len(table.rows) > len(rows):
            absent = [declared.named(ABSENT) for declared in types]
            rows.append(CoreRow([Test(ANY)] * len(self.inputs), absent))
        self.agree_on_rows(table, rows, supplies)
        self.bind(rowset, supplies, is_last=True)

    def idle(self, policy: str, position: int, parts: list[Part], cells: list[list[Term]]) -> Term:
        """What a row gives when it does not fire: a value that changes no `min` or `max`."""
        join = partial(self.expander.extreme, "max" if policy == "min" else "min")
        literals, others = [], []
        for part, term in zip(parts, (terms[position] for terms in cells), strict=True):
            nodes = part.supplies[position].cells(part.theirs) if part.theirs else ()
            is_constant = term.number is not None or term.top in TEXTS
            if is_constant and all(node.op == "literal" for node in nodes):
                literals.append(term)
            else:
                bottom = term.bottom and selected(compared(">", term.bottom, 0), term.bottom, 1)
                others.append(term._replace(bottom=bottom))
        return by_halves(join, [by_halves(join, literals), *others] if literals else others)

    def agree_on_totals(self, parts: list[list[Supply]]) -> None:
        for n, ((word, _), declared) in enumerate(
            zip(self.written.outputs, self.types, strict=True)
        ):
            terms = [supplies[n].term(declared) for supplies in parts]
            total = by_halves(partial(self.expander.add, "+"), terms)
            with self.found.layout.item(max(supplies[n].over for supplies in parts)):
                self.reader.agree_on_value(word, "define", declared, total)

    def check_collect(self) -> None:
        types = [Declared(type_._replace(optional=True), unit) for type_, unit, _ in self.types]
        parts = self.one_part_each(len(types) + 1)
        idle = [*(declared.named(ABSENT) for declared in types), Term(BARE, FALSE)]
        present = [declared._replace(type=declared.type.present) for declared in types]
        for part in parts:
            terms, items = self.terms(part.row, present, part.supplies, part.theirs), []
            for declared, term, rounding in zip(types, terms, self.roundings, strict=True):
                # Only an output reads the items, so in any other list a quotient needs no bottom.
                items.append(declared.named(on_grid(term, rounding) if rounding else term.reading))
            self.agree_on_single(part, [*items, Term(BARE, TRUE)], idle)
        fired = [part.supplies[-1].term(Declared(NUMBER, BARE)).plain for part in parts]
        over = max((part.supplies[-1].over for part in parts), default=ONCE)
        for n, column in enumerate(self.columns):
            self.found.bind(column, Named(self.types[n], Term(BARE, sum(fired, FALSE)), over=over))
            names = [part.supplies[n].names[0] for part in parts]
            self.found.items_of[column] = list(map(self.certified.named, names))

    def check_graduated(self) -> None:
        word, expander = self.written.graduated, self.expander
        need(word in self.written.inputs, "text", f"{word} is not a column of {self.name}")
        x, at = expander.name(word, ALWAYS), self.written.inputs.index(word)
        expander.oblige(compared(">=", x.top, 0), ALWAYS, f"{word} is not negative")
        bands = [band_of(tests[at]) for tests in self.tests]
        ends = {end for _, end in bands if end and end > ORIGIN}
        cuts = sorted({ORIGIN, *ends, *(start for start, _ in bands)})
        rowsets, given, priced = self.found.parts[self.name], [], set[int]()
        stretches = self.stretches(word, cuts, rowsets)
        agree(len(stretches), len(rowsets), f"the bands of {self.name}")
        apart = distinct([bisect_left(stretches, end) for end in ends])
        need(apart, "text", f"no value lies between two limits of {self.name}")
        zeros = [declared.named(FALSE) for declared in self.types]
        for cut, rowset in zip(stretches, rowsets, strict=True):
            table, supplies = self.part(rowset, "unique", len(self.types))
            theirs, rows = {row.number: row for row in table.rows}, []
            reaching = Test(ANY) if cut == ORIGIN else past(cut)
            for row, tests, (start, end) in zip(self.written.rows, self.tests, bands, strict=True):
                if row.number in self.kept and start <= cut and (end is None or cut < end):
                    tests = [*tests[:at], reaching, *tests[at + 1 :]]
                    if row.number in priced:
                        rows.append(CoreRow(tests, zeros))
                        continue
                    priced.add(row.number)
                    below = max((other[0] for other in ends if other <= start), default=ZERO)
                    amount = self.inside_band(x, below, end)
                    rows.append(CoreRow(tests, self.priced(row, amount, supplies, theirs), row))
            rows.sort(key=lambda row: row.written is None)
            before = [past(cut, False) if n == at else Test(ANY) for n in range(len(self.inputs))]
            self.agree_on_part(table, rows, CoreRow(before, zeros), supplies)
            given.append(supplies)
        need(priced == self.kept, "text", f"a band of {self.name} is empty")
        self.agree_on_totals(given)

    def stretches(self, word: str, cuts: list[Threshold], parts: list[RowSet]) -> list[Threshold]:
        """Where each starts. One that holds no value of the column needs no part."""
        named, name = self.scope.get(word), self.scope.prefix + word
        if named.term.bottom or len(cuts) == len(parts):
            return cuts
        step = self.found.model.variables[name].step
        if getattr(self.found.items.get(name), "kind", "") == "binding":
            step = named.declared.type.step or ONE  # It is proved to be on that.
        last_cells = {cell for rowset in parts for cell in rowset.rows[-1].cells}

        def first_past(cut: Threshold) -> int:
            return math.floor(cut[0] / step) + 1 if cut[1] else math.ceil(cut[0] / step)

        return [
            start
            for start, end in zip(cuts, [*cuts[1:], None], strict=True)
            if end is None
            or first_past(start) < first_past(end)
            or past(start, False).cell in last_cells
        ]

    def inside_band(self, x: Term, below: Fraction, end: Threshold | None) -> Term:
        """How much of the value lies in a band."""
        if below:
            above = self.expander.add("-", x, counted(x.unit, below))
            x = self.expander.extreme("max", above, counted(x.unit, 0))
        return self.expander.extreme("min", x, counted(x.unit, end[0] - below)) if end else x

    def priced(
        self, row: WrittenRow, amount: Term, supplies: list[Supply], theirs: dict[int, Row]
    ) -> list[Term]:
        terms = []
        for formula, declared, supply in zip(row.outputs, self.types, supplies, strict=True):
            price = self.expander.term(formula, self.context(row, supply, theirs.get(row.number)))
            terms.append(declared.holding(self.expander.multiply(price, amount)))
        return terms


# ==== 13. Reading back ============================================================================


def by_rank(rank: Normal, values: list[str], first: int = 0) -> Normal:
    """The one of these values of an enum that has the rank, found by halves."""
    if len(values) == 1:
        return normal_value(values[0])
    half = (len(values) + 1) // 2
    sides = by_rank(rank, values[:half], first), by_rank(rank, values[half:], first + half)
    return selected(compared("<", rank, first + half), *sides)


def claims_just(definition: Definition, bounds: Bounds, type_: Type) -> bool:
    """Whether the definition's claim implies each bound, moved inward by no more than one step."""
    for op, bound in bounds:
        end = definition.claim[op in ("<", "<=")] if definition.claim else None
        if end is None or not COMPARISONS[op](end, bound):
            return False
        if not COMPARISONS["<=" if op in ("<", ">") else "<"](abs(end - bound), type_.step or ONE):
            return False
    return True


def same_type(a: Type, b: Type) -> bool:
    """A step of 1 need not be stated."""
    return a.stepless == b.stepless and (a.step or ONE) == (b.step or ONE)


def is_lookup(rowset: RowSet, cases: Collection[str]) -> bool:
    """Whether all that a set does is to give an answer for each case of another."""
    table, *others = rowset.tables.values()
    if others or not is_internal(table.name) or len(table.inputs) != 1:
        return False
    listed = all(row.is_internal and row.cells[0].kind == "in" for row in table.rows)
    return listed and table.inputs[0] in cases


class Found:
    """What a rule's file, and the files that it reads, have said so far."""

    def __init__(self, data: Json, model: Model, reservations: Reservations) -> None:
        self.data, self.model, self.reservations, rule = data, model, reservations, model.rule
        self.certified, self.layout, self.enums = Certified(rule), Layout(), Enums(rule.enums)
        self.items = {name: item for name, item in rule.steps.items() if not is_internal(name)}
        self.is_older = "files" not in data  # It was written before files could be shared.
        self.files: dict[str, str] = {}  # The digest of each that was read, by its path.
        self.has_all_files = True
        self.written_as: defaultdict[str, list[WrittenItem]] = defaultdict(list)  # By set.
        self.internal_sets: set[str] = set()
        self.set_of = {table: rowset for rowset in rule.sets for table in rowset.tables}
        self.last_member = {
            (self.set_of[name].name, table.applied_by): name for name, table in rule.tables.items()
        }
        self.lookups: dict[str, RowSet] = {}  # By the column of cases.
        self.parts: defaultdict[str, list[RowSet]] = defaultdict(list)  # By the written table.
        self.sort_internal_sets()
        self.contracts = data["contracts"]
        self.seen: defaultdict[str, list[Any]] = defaultdict(list)
        self.values: dict[str, Named] = {}
        self.columns: set[str] = set()
        self.column_types: dict[str, Declared] = {}  # Given by the output, or else the first table.
        self.roundings: dict[str, Rounding] = {}  # By the value that an output reports.
        self.rounded_early: set[str] = set()  # Optional quotients, which only an output can read.
        self.column_of: dict[
            tuple[str, int], str
        ] = {}  # By a set and a position among its outputs.
        self.source_of: dict[str, tuple[str, int]] = {}
        self.items_of: dict[str, list[Normal]] = {}  # By list.
        self.overridable: dict[str, list[Overridden]] = {}  # By the name after `overrides`.
        self.overrides: dict[str, list[Overridden]] = {}

    def sort_internal_sets(self) -> None:
        cases: set[str] = set()
        for rowset in self.model.rule.sets:
            if is_if_present(rowset):
                self.internal_sets.add(rowset.name)
                continue
            if is_lookup(rowset, cases):
                self.lookups[rowset.tables[rowset.name].inputs[0]] = rowset
                continue
            if is_internal(rowset.name):
                self.parts[rowset.name.partition(".")[0]].append(rowset)
            for n, column in enumerate(rowset.outputs):
                values = (row.outputs[n].value for row in rowset.rows)
                if is_internal(column) and all(isinstance(value, Fraction) for value in values):
                    cases.add(column)
        for parts in self.parts.values():
            parts.sort(key=lambda rowset: (len(rowset.name), rowset.name))

    def bind(self, name: str, named: Named) -> None:
        need(self.values.setdefault(name, named) == named, "text", f"{name} is defined twice")

    def bind_name(self, name: str, declared: Declared, constant: Fraction | None = None) -> None:
        term = declared.named(atom("name", name))
        self.bind(name, Named(declared, term, constant, self.model.rule.over[name]))

    def trust_apply(self, scope: Scope, name: str, path: str) -> None:
        """For want of the applied file, counts all that is said to come from it as found."""
        rule, self.has_all_files = self.model.rule, False

        def is_its(applied_by: str) -> bool:
            return f"{applied_by}:".startswith(f"{name}:")

        steps = [
            step
            for step in rule.steps.values()
            if is_its(getattr(step, "applied_by", step.name.rpartition(":")[0]))
        ]
        names = [step.name for step in steps if not is_internal(step.name)]
        tables = {table.name: table for table in rule.tables.values() if is_its(table.applied_by)}
        columns = {c for table in tables for c in self.set_of[table].outputs if not is_internal(c)}
        self.internal_sets.update(filter(is_internal, tables))
        tables = {name: table for name, table in tables.items() if not is_internal(name)}
        self.seen["enums"] += [enum for enum in rule.enums if enum.startswith(f"{name}:")]
        self.enums.ordered.update(enum for enum in rule.enums if enum.startswith(f"{name}:"))
        self.seen["steps"] += names
        self.seen["trusted"] += [step.name for step in steps]
        self.seen["tables"] += tables
        self.columns |= columns
        for value in (*names, *columns):
            with suppress(Failed):  # Its unit may be one that only the missing file declares.
                self.column_types[value] = scope.declared(rule.names[value].type)
                self.bind_name(value, self.column_types[value])
        for table in tables.values():
            self.overrides[table.name] = table.overrides
            self.overridable |= {f"{r.table}:{r.label}": [(r.table, r.number)] for r in table.rows}
            self.overridable[table.name] = [(table.name, None)]
        brought = ", ".join([*names, *tables])
        self.reservations.trusted.append(
            f"what apply {name} brought in ({brought}): {path} is missing"
        )

    def check_nothing_added(self) -> None:
        rule, seen = self.model.rule, self.seen
        agree(len(seen["rule"]), 1, "the heading")
        agree(seen["inputs"], rule.inputs, "the inputs")
        agree([name for name, _ in seen["elements"]], list(rule.lists), "the elements")
        agree(dict(seen["elements"]), rule.lists, "the fields")
        agree(seen["outputs"], rule.output_names, "the outputs")
        agree(seen["constraints"] + seen["ranges"], self.certified.constraints, "the constraints")
        when = {None: TRUE} | {
            it.when: self.certified.named(it.when) for it in rule.trends if it.when
        }
        agree(seen["trends"], [(str(it), when[it.when]) for it in rule.trends], "the trends")
        if self.has_all_files and not self.is_older:
            agree(sorted(self.files), sorted(map(plain_path, self.data["files"])), "the files")
        agree(len(seen["machine"]), int(rule.machine is not None), "the machine")
        agree(seen["shapes"], [item["shape"] for item in self.contracts], "the shapes")
        seen["tables"] += self.internal_sets
        named = {"enums": rule.enums, "groups": self.data["groups"], "steps": self.items}
        for what, certified in (*named.items(), ("tables", rule.tables)):
            agree(sorted(seen[what]), sorted(certified), f"which {what} there are")
        columns = {name for rowset in rule.sets for name in rowset.outputs if not is_internal(name)}
        agree(self.columns, columns, "which columns there are")
        for name, output in rule.collected.items():
            items = list(map(self.certified.named, output.items))
            agree(self.items_of.get(name), items, f"the items of {name}")
        position = {name: n for n, name in enumerate(seen["tables"])}
        for rowset in (rowset for rowset in rule.sets if len(rowset.tables) > 1):
            names = list(rowset.tables)
            agree(sorted(names, key=position.__getitem__), names, f"the order of {rowset.name}")
        for rowset in rule.sets:
            tables = rowset.tables.values()
            written = [it._replace(overrides=self.overrides.get(it.name, [])) for it in tables]
            for name, beaten in precedence(written).items():
                agree(beaten, rowset.overridden[name], f"what {name} overrides")
        self.check_internal_reductions()
        self.check_layout()

    def check_internal_reductions(self) -> None:
        """Any of them could refuse a call, so each must be one that the text brings."""
        rule = self.model.rule
        for name in rule.walked.keys() - self.items.keys() - set(self.seen["trusted"]):
            is_written = self.certified.definitions[name] in self.layout.internal
            need(is_written or self.is_sum_of_weights(name), "text", f"the file has no {name}")

    def is_sum_of_weights(self, name: str) -> bool:
        """Whether it is a spread's sum, whose range refuses only what the written ones do."""
        rule, variables, named = self.model.rule, self.model.variables, self.certified.named
        item, over = rule.steps[name], rule.walked[name].over
        if not isinstance(item, Tally) or item.kind != "sum":
            return False
        column, longest = named(item.column), rule.longest(over)
        weight = self.layout.weights.get(column / abs(column.lead))
        if weight is None or rule.names[item.column].extent.low < 0:
            return False
        ends = [] if longest is None else [longest * variables[item.column].domain[-1][1]]
        for other in rule.tallies("sum", over):
            ratio = abs(column.lead * weight.lead / named(other.column).lead)
            if other.name in self.items and named(other.column) * ratio == weight * abs(
                column.lead
            ):
                limit = variables[other.name].domain[-1][1] * variables[other.name].step
                ends.append(limit * ratio // variables[name].step)
        [(low, high)] = variables[name].domain
        return low <= 0 and any(end <= high for end in ends)

    def match_guards(self) -> dict[str, int]:
        """Which written guard each of the certificate's is. One that ran once in place of for
        each element, or the other way round, would answer differently for an empty list."""
        rule, written, matched = self.model.rule, defaultdict(list), {}
        for position, guard in reversed(list(enumerate(self.layout.guards))):
            written[guard].append(position)
        for name, item in rule.steps.items():
            if is_guard(item) and name not in self.seen["trusted"]:
                positions = written[self.certified.definitions[name], rule.over[name]]
                agree(bool(positions), True, f"the range of {name.partition('.')[0]}")
                matched[name] = positions.pop()
        need(not any(written.values()), "text", "the certificate leaves out a range's guard")
        return matched

    def check_layout(self) -> None:
        """No proof may rest on a guard that is written below it, unless it has to wait for a later
        stage or value; nor on one of elements, unless it is needed only for those."""
        rule, layout, guards = self.model.rule, self.layout, self.match_guards()
        waits: dict[str, int] = {}  # By value: the latest position that it follows from.
        passed: dict[str, int] = {}  # By step: that of the guards before it in its block.
        for block in rule.blocks:
            position = 0
            for item in (*block.items, *block.reductions) if guards else ():
                own = layout.positions.get(
                    f"@{item.name}" if isinstance(item, RowSet) else item.name
                )
                latest = max([own or 0, *(waits.get(name, 0) for name in reads(item))])
                waits |= dict.fromkeys(bound_by(item), latest)
                is_placed = own is None or item.name in rule.walked or latest >= position
                need(is_placed, "text", f"{item.name} comes after a guard that is written below it")
                if not isinstance(item, RowSet):
                    passed[item.name] = position
                    position = max(position, guards.get(item.name, -1) + 1)
        for written in layout.items:
            for what, steps, position in written.obligations:
                steps = [
                    name
                    for name in steps
                    if rule.over[name] in (ONCE, written.over)
                    and max(position, waits.get(name, 0)) >= passed.get(name, 0)
                ]
                is_proved = any(name not in self.model.undecided for name in steps)
                is_listed = steps and written.claim
                need(is_proved or is_listed, "text", f"the certificate does not prove that {what}")
                if not is_proved:
                    at = self.model.undecided[steps[0]]
                    self.reservations.undecided[at] = f"whether {written.claim} holds"
        for name, tables in self.written_as.items():
            self.check_list_of(self.set_of[name], {table.over for table in tables} - {ONCE})

    def check_list_of(self, rowset: RowSet, lists: set[str]) -> None:
        """A part of a table, or the set of its cases, may read less than the whole table does."""
        over, is_whole = self.model.rule.over, not any(map(is_internal, rowset.outputs))
        is_whole = is_whole and not is_internal(rowset.name)
        answers = [self.lookups[c].outputs[0] for c in rowset.outputs if c in self.lookups]
        theirs = {over[name] for name in (rowset.outputs[0], *answers)} - {ONCE}
        agree(theirs == lists or (not theirs and not is_whole), True, f"when {rowset.name} runs")


def plain_path(path: str) -> str:
    return unicodedata.normalize("NFC", posixpath.normpath(path))


class File:
    def __init__(self, path: str, name: str = "") -> None:
        self.path, self.name = path, name  # `name` is its path from the rule's folder.
        self.content = read_limited(path, MAX_RULE_BYTES)
        self.digest = hashlib.sha256(self.content).hexdigest()

    def beside(self, written: str) -> "File | None":
        """A file that this one names, if it is there. Its name may be composed in another way."""
        for name in (written, *(unicodedata.normalize(form, written) for form in ("NFC", "NFD"))):
            joined = os.path.join(os.path.dirname(self.path), name)
            for path in (joined, os.path.normpath(joined)):
                if os.path.isfile(path):
                    key = plain_path(posixpath.join(posixpath.dirname(self.name), written))
                    return File(path, key)
        return None


class WrittenEnum(NamedTuple):
    declaration: Hashable  # Two files with one text declare the same enums.
    values: list[str]
    is_ordered: bool = False


class SharedFile:
    """A file of `enums`: its enums, groups and units."""

    def __init__(self, file: File) -> None:
        self.enums: dict[str, WrittenEnum] = {}
        self.scope = Scope({}, Enums({}), "")
        sections = sections_of(file.content)
        need(sections and sections[0][0] == "enums", "text", "it is not a file of enums")
        for head, line, body in sections[1:]:
            if head == "enum":
                name, values, is_ordered = line.enum()
                self.add(name, WrittenEnum((file.digest, name), values, is_ordered))
            elif head == "import":
                name, values = line.standard_import()
                self.add(name, WrittenEnum(name, values))
            elif head == "group":
                name, members = line.assignment(partial(line.listed, line.take))
                self.scope.groups[name] = members
            elif head == "unit":
                self.scope.declare_unit(line.name(), line.take() if line.skip("=") else "")
            else:
                need(head == "description", "text", f"a file of enums has no `{head}`")
                line.quoted()
            for part in (line, *body):
                part.end()

    def add(self, name: str, enum: WrittenEnum) -> None:
        need(self.enums.setdefault(name, enum) == enum, "text", f"enum {name} is declared twice")

    def groups_of(self, name: str) -> dict[str, list[str]]:
        """A group is of the first enum that has all its members."""

        def has_all(values: list[str], members: list[str]) -> bool:
            spellings = RESPELT if values in (JAPANESE, LATIN) else values
            return all(unquoted(member) in spellings for member in members)

        def owner(members: list[str]) -> str | None:
            return next((n for n, it in self.enums.items() if has_all(it.values, members)), None)

        return {group: it for group, it in self.scope.groups.items() if owner(it) == name}


class WrittenOutput(NamedTuple):
    declared: Declared
    rounding: Rounding
    bounds: Bounds

    @property
    def single(self) -> Declared:
        """Its type, or that of its items."""
        return self.declared._replace(is_list=False)


class Reader:
    """Reads a rule's file, and requires each thing in it to be just what the certificate says."""

    skipped: tuple[str, ...] = ("description", "source", "sequence", "scenario", "examples")
    # Declarations are visible from the top of the file. What is read last sees every item.
    order: ClassVar = {
        "import": -4, "enum": -4, "unit": -3, "group": -3, "inputs": -2, "elements": -2,
        "outputs": -2, "constraint": -1, "unnamed fold": 1, "result": 2,
    }  # fmt: skip

    def __init__(self, found: Found, file: File, applied_by: str = "") -> None:
        self.found, self.rule, self.seen = found, found.model.rule, found.seen
        self.file, self.applied_by, self.prefix = file, applied_by, applied_by and f"{applied_by}:"
        self.scope = Scope(found.values, found.enums, self.prefix)
        self.certified, self.layout = found.certified, found.layout
        self.expander = Expander(self.scope, self.certified, self.layout)
        self.outputs: dict[str, WrittenOutput] = {}
        self.lists: dict[str, str] = {}  # The certificate's name for each.
        self.claims: list[Line] = []
        self.excepted: set[str] = set()
        self.apply_line = 0
        self.applied_to = ONCE  # The list for whose elements the whole file runs.
        self.has_result = self.has_unnamed_fold = False

    def check(self) -> None:
        def is_unnamed_fold(section: Section) -> bool:
            return section[0] == "fold" and "->" not in section[1].rest

        def order(section: Section) -> int:
            return int(
                self.order.get("unnamed fold" if is_unnamed_fold(section) else section[0], 0)
            )

        sections = sorted(sections_of(self.file.content), key=order)
        self.has_unnamed_fold = any(map(is_unnamed_fold, sections))
        for head, line, body in sections:
            if head in self.skipped:
                continue
            with within(f"line {line.number}"), self.layout.item():
                getattr(self, f"read_{head}")(line, body)
                for part in (line, *body):
                    part.end()
        self.finish()

    def named_file(self, written: str) -> File:
        """A file that it applies or imports from, which must be the one that was certified."""
        file = self.file.beside(written)
        if file is None:
            raise Failed("digest", f"{written} is missing")
        digests = {plain_path(path): it for path, it in self.found.data.get("files", {}).items()}
        is_same = self.found.is_older or digests.get(file.name) == file.digest
        need(is_same, "digest", f"it was made from another {file.name}")
        self.found.files[file.name] = file.digest
        return file

    # ---- Values

    def type_of(self, name: str) -> Type:
        need(name in self.rule.names, "text", f"the certificate has no {name}")
        return self.rule.names[name].type

    def agree_on_type(self, name: str, declared: Declared) -> None:
        agree(same_type(declared.type, self.type_of(name)), True, f"the type of {name}")

    def item(self, name: str, kind: type[T]) -> T:
        item = self.found.items.get(name)
        if not isinstance(item, kind):
            raise Failed("text", f"the certificate has no such step as {name}")
        agree(
            self.applied_by,
            getattr(item, "applied_by", self.applied_by),
            f"where {name} comes from",
        )
        self.seen["steps"].append(name)
        self.layout.positions[name] = len(self.layout.guards)
        return item

    def bind(self, name: str, declared: Declared, constant: Fraction | None = None) -> None:
        """A value that the certificate has under its own name."""
        self.agree_on_type(name, declared)
        self.found.bind_name(name, declared, constant)

    def held_as(self, word: str, declared: Declared) -> Declared:
        """A value that is named after an output is held in that output's unit."""
        output = self.outputs[word].single if word in self.outputs else declared
        is_same = output.unit == declared.unit and output.type[:2] == declared.type[:2]
        if is_same or output.unit.dimension != declared.unit.dimension:
            return declared
        type_ = declared.type._replace(kind=output.type.kind, unit=output.type.unit, step=None)
        return Declared(type_, output.unit)

    def agree_on_definition(self, name: str, kind: str, form: Normal) -> Definition:
        item = self.item(name, Definition)
        agree(kind, item.kind, f"what {name} is")
        agree(form, self.certified.definitions[name], f"the expression of {name}")
        agree(self.layout.current.over, self.rule.over[name], f"when {name} runs")
        return item

    def agree_on_value(self, word: str, kind: str, declared: Declared, term: Term) -> None:
        """A quotient has its name in the certificate only to be reported, and so is rounded."""
        name, term = self.prefix + word, declared.holding(term)
        need(not declared.is_list, "text", f"{word} cannot be a list")
        if not term.bottom:
            self.agree_on_definition(name, kind, term.reading)
            self.bind(name, declared, term.number)
            return
        rounding = self.found.roundings.get(name)
        if rounding and name in self.found.items:
            kind = "define" if kind == "derive" else kind
            self.agree_on_definition(name, kind, self.expander.reported(term, rounding))
            self.agree_on_type(name, declared)
        self.found.bind(name, Named(declared, term, over=self.layout.current.over))

    def agree_on_guarded(self, word: str, declared: Declared, term: Term, bounds: Bounds) -> None:
        """A `define`, `min` or `max`, whose range refuses a call."""
        term = declared.holding(term)
        is_clamped = not (term.bottom or declared.type.optional or declared.type.enum)
        if bounds and is_clamped:
            self.add_guard(term, declared, bounds)
            value = term.reading
            for op, bound in bounds:
                value = extreme("max" if op in (">", ">=") else "min", value, bound)
            term = declared.named(value)
        self.agree_on_value(word, "define", declared, term)
        if bounds and not is_clamped:
            self.add_guard(self.scope.get(word).term, declared, bounds)

    def add_guard(self, term: Term, declared: Declared, bounds: Bounds) -> None:
        over = self.applied_to or self.layout.current.over
        self.layout.guards.append((self.expander.in_range(term, declared, bounds), over))

    # ---- Declarations. Each section is read by the method named after its head word.

    def read_rule(self, line: Line, body: list[Line]) -> None:
        heading = self.found.data["rule"]
        agree(line.name(), heading["name"], "the rule's name")
        version = "".join(line.take() for _ in range(len(line.rest))).removeprefix("v")
        agree(version, "".join(tokens_of(heading["version"])), "the version")
        self.seen["rule"].append(line)

    def read_enums(self, line: Line, body: list[Line]) -> None:
        raise Failed("text", "a file of enums is not a rule")

    def read_import(self, line: Line, body: list[Line]) -> None:
        if line.peek() in ("proto", "jsonschema"):
            line.rest.clear()
        elif line.peek() in ("enum", "unit"):
            kind, theirs, _, written = line.take(), line.take(), line.take("from"), line.quoted()
            name, file = line.name() if line.skip("->") else theirs, self.named_file(written)
            need(not self.found.is_older, "digest", f"it has no digest of {written}")
            with within(written):
                shared = SharedFile(file)
                declared = shared.enums if kind == "enum" else shared.scope.units
                need(theirs in declared, "text", f"it has no {kind} {theirs}")
            if kind == "unit":
                self.scope.declare_unit(name, shared.scope.unit(theirs))
                return
            self.agree_on_enum(name, shared.enums[theirs])
            for group, members in shared.groups_of(theirs).items():
                self.agree_on_group(group, members)
        else:
            name, values = line.standard_import()
            if self.prefix + name not in self.found.enums.names:
                self.agree_on_enum(name, WrittenEnum(name, values))

    def read_shape(self, line: Line, body: list[Line]) -> None:
        name, _, written = line.name(), line.after("="), line.quoted()
        line.rest.clear()
        for item in self.found.contracts:
            if item["shape"] == name:
                agree(written, item["file"], f"the file of shape {name}")
                self.seen["shapes"].append(name)
                for path, digest in [(written, item["sha256"]), *item["imports"].items()]:
                    file = self.file.beside(path)
                    if file is None:
                        self.found.reservations.trusted.append(
                            f"the digest of {path}, which is missing"
                        )
                    else:
                        need(file.digest == digest, "digest", f"it was made from another {path}")

    def read_unit(self, line: Line, body: list[Line]) -> None:
        self.scope.declare_unit(line.name(), line.take() if line.skip("=") else "")

    def read_enum(self, line: Line, body: list[Line]) -> None:
        name, values, is_ordered = line.enum()
        self.agree_on_enum(name, WrittenEnum((self.file.digest, name), values, is_ordered))

    def agree_on_enum(self, word: str, written: WrittenEnum) -> None:
        enums, own = self.found.enums, self.prefix + word
        need(own not in enums.names, "text", f"enum {word} is declared twice")
        name = enums.declared.setdefault(written.declaration, own)
        if self.found.is_older and own in self.rule.enums:  # Each `apply` had enums of its own.
            name = own
        if self.applied_by:
            enums.values.setdefault(name, {value: n for n, value in enumerate(written.values)})
        agree(written.values, list(enums.values.get(name, ())), f"enum {word}")
        enums.names[own] = name
        enums.ordered.update([name] if written.is_ordered else [])
        self.scope.own_enums.append(name)
        self.seen["enums"] += [name] if name == own and name in self.rule.enums else []

    def read_group(self, line: Line, body: list[Line]) -> None:
        self.agree_on_group(*line.assignment(partial(line.listed, line.take)))

    def agree_on_group(self, name: str, members: list[str]) -> None:
        need(name not in self.scope.groups, "text", f"group {name} is declared twice")
        self.scope.groups[name] = members
        if not self.applied_by:
            written, certified = (
                {min(word, RESPELT.get(word, word)) for word in words}
                for words in (map(unquoted, members), self.found.data["groups"].get(name, []))
            )
            agree(written, certified, f"group {name}")
            self.seen["groups"].append(name)

    def read_inputs(self, line: Line, body: list[Line]) -> None:
        self.seen["inputs"] += [self.field(part, ONCE) for part in body]

    def read_elements(self, line: Line, body: list[Line]) -> None:
        name = line.name()
        self.lists[name] = self.layout.current.over = name
        self.seen["elements"].append((name, [self.field(part, name) for part in body]))

    def field(self, line: Line, over: str) -> str:
        name, declared, bounds = line.field(self.scope)
        self.bind(name, declared)
        agree(line.shape(), self.rule.shapes.get(name), f"where {name} is read from")
        term = self.scope.get(name).term
        if declared.type.kind in ORDERED:
            self.agree_on_range(name, bounds)
        elif bounds and over == ONCE:
            self.seen["ranges"].append(self.expander.in_range(term, declared, bounds))
        elif bounds:
            self.add_guard(term, declared, bounds)
        return name

    def agree_on_range(self, name: str, bounds: Bounds, is_unsigned: bool = False) -> None:
        step, present, _, _ = self.found.model.variables[name]
        if is_unsigned:  # It is never negative, whatever its range allows.
            bounds, present = [*bounds, (">=", ZERO)], meet(present, ((0, INT64),))
        # An unwritten end is the limit of int64. A written one past it must not be cut to fit.
        sides = {op[0] for op, _ in bounds}
        widest = -INT64 - (">" in sides), INT64 + ("<" in sides)
        agree(bounded(widest, bounds, step), present, f"the range of {name}")

    def read_outputs(self, line: Line, body: list[Line]) -> None:
        for part in body:
            word, declared, rounding, bounds = part.output(self.scope)
            self.outputs[word] = WrittenOutput(declared, rounding, bounds)
            self.found.column_types[self.prefix + word] = declared
            self.found.roundings[self.prefix + word] = rounding
            if not self.applied_by:
                self.agree_on_output(word, declared, rounding)
            if self.has_unnamed_fold and len(self.outputs) == 1:  # What is above it can read it.
                self.bind(self.prefix + word, declared)

    def agree_on_output(self, name: str, declared: Declared, rounding: Rounding) -> None:
        need(name in self.rule.output_names, "text", f"the certificate has no output {name}")
        agree(declared.is_list, not self.rule.is_single(name), f"output {name}")
        if name in self.rule.collected:
            type_, _, theirs = self.rule.collected[name]
        else:
            type_, _, node = self.rule.outputs[name]
            theirs = rounding_of(node)
        agree((True, rounding), (same_type(declared.type, type_), theirs), f"output {name}")
        self.seen["outputs"].append(name)

    def answer(self, word: str) -> Named:
        """An output that is no `collect` list, rounded as it is reported."""
        output, is_first = self.outputs[word], word == next(iter(self.outputs))
        source = self.prefix + ("result" if self.has_result and is_first else word)
        type_ = self.type_of(source)
        agree(similar(type_.present, output.declared.type.present), True, f"the type of {source}")
        declared = Declared(
            output.declared.type._replace(optional=type_.optional), output.declared.unit
        )
        value = self.expander.reported(declared.named(atom("name", source)), output.rounding)
        return Named(declared, declared.named(value), over=self.rule.over[source])

    def read_constraint(self, line: Line, body: list[Line]) -> None:
        formula = line.formula(self.scope)
        on_inputs = set(self.scope.names_in(formula)) <= set(self.rule.inputs)
        need(on_inputs, "text", "a constraint reads only inputs")
        expander = Expander(self.scope, self.certified, self.layout)
        expander.may_assume = len(self.seen["constraints"])
        self.seen["constraints"].append(truth(expander.term(formula, ALWAYS)))

    # ---- Definitions and lists

    def formula(self, line: Line, declared: Declared) -> Term:
        line.take("=")
        return self.expander.value(line.formula(self.scope), declared)

    def read_define(self, line: Line, body: list[Line]) -> None:
        word = line.name()
        declared = self.held_as(word, line.type(self.scope))
        term = self.formula(line, declared)
        bounds = (body[0] if body else line).range_if_any(self.scope, declared)
        self.agree_on_guarded(word, declared, term, bounds)

    def read_derive(self, line: Line, body: list[Line]) -> None:
        word = line.name()
        declared = self.held_as(word, line.type(self.scope))
        term = self.formula(line, declared)
        bounds = (body[0] if body else line).range(self.scope, declared)
        self.agree_on_value(word, "derive", declared, term)
        if term.bottom:
            tests = (compared(op, term.reading, term.bottom * bound) for op, bound in bounds)
            self.expander.oblige(math.prod(tests, start=TRUE), ALWAYS, f"{word} stays in its range")
        else:
            item = self.found.items[self.prefix + word]
            is_claimed = isinstance(item, Definition) and claims_just(item, bounds, declared.type)
            agree(is_claimed, True, f"the range of {word}")

    def read_result(self, line: Line, body: list[Line]) -> None:
        self.has_result = True
        self.agree_on_result(line, "result", "result")

    def agree_on_result(self, line: Line, word: str, kind: str) -> None:
        agree([line.take()], list(self.outputs)[:1], "the first output")
        first = next(iter(self.outputs.values()))
        self.found.roundings[self.prefix + word] = first.rounding
        self.agree_on_value(word, kind, first.single, self.formula(line, first.single))
        need(self.prefix + word in self.seen["steps"], "text", "the certificate has no result")

    def walked(self, line: Line) -> str:
        """The list after `over`. From here on, the line is about its elements."""
        word = line.after("over")
        need(word in self.lists, "text", f"{word} is not a list")
        self.layout.current.reads(self.lists[word])
        return self.lists[word]

    def tested(self, line: Line) -> tuple[Normal, Normal]:
        """The column after `where` and the value that it must have, or else true and true."""
        if not line.skip("where"):
            return TRUE, TRUE
        column = self.expander.read(line.take())
        values = self.scope.members(line.take() if line.skip("=") else "true", column.declared)
        agree(len(values), 1, "what is counted")
        return column.term.plain, normal_value(values[0])

    def where(self, line: Line) -> Normal:
        column, value = self.tested(line)
        return column if value == TRUE else compared("=", column, value)

    def agree_on_reduction(self, name: str, kind: type[T], form: Normal, what: str) -> T:
        item = self.item(name, kind)
        agree(form, self.certified.definitions[name], what)
        return item

    def read_count(self, line: Line, body: list[Line]) -> None:
        name, over, declared = self.prefix + line.name(), self.walked(line), Declared(NUMBER, BARE)
        self.agree_on_reduction(
            name, Tally, atom("count", over, *self.tested(line)), f"count {name}"
        )
        self.agree_on_range(name, line.range(self.scope, declared), is_unsigned=True)
        self.bind(name, declared)

    def read_sum(self, line: Line, body: list[Line]) -> None:
        word, over, column = line.name(), self.walked(line), self.expander.read(line.after("of"))
        name, declared = self.prefix + word, self.held_as(word, column.declared)
        summed = selected(self.where(line), declared.holding(column.term).plain, 0)
        tally = self.agree_on_reduction(
            name, Tally, atom("sum", over, summed, ABSENT), f"sum {name}"
        )
        is_unsigned = self.rule.names[tally.column].extent.low >= 0
        self.agree_on_range(name, line.range(self.scope, declared), is_unsigned)
        self.bind(name, declared)

    def read_min(self, line: Line, body: list[Line], kind: str = "min") -> None:
        word, over, of = line.name(), self.walked(line), line.after("of")
        name, column, where = self.prefix + word, self.expander.name(of, ALWAYS), self.where(line)
        type_, unit, _ = self.held_as(word, self.scope.get(of).declared)
        with self.layout.once("`empty`"):
            empty = self.expander.term(line.after("empty"), ALWAYS, type_).into(unit, type_.tax)
        declared = Declared(type_._replace(step=None, tax=empty.tax), unit)
        ranked = [self.expander.ordinal(declared.holding(it)).plain for it in (column, empty)]
        form = atom(kind, over, ranked[0], where, ranked[1])
        bounds = (body[0] if body else line).range_if_any(self.scope, declared)
        if not bounds and not type_.enum:
            self.agree_on_reduction(name, Extreme, form, f"{kind} {name}")
            self.bind(name, declared)
            return
        self.layout.internal.add(form)
        value = by_rank(form, list(self.found.enums.values[type_.enum])) if type_.enum else form
        with self.layout.item():
            self.agree_on_guarded(word, declared, declared.named(value), bounds)

    def read_max(self, line: Line, body: list[Line]) -> None:
        self.read_min(line, body, "max")

    def read_fold(self, line: Line, body: list[Line]) -> None:
        verdict, over = self.expander.read(line.take()), self.walked(line)
        word, stated = next(iter(self.outputs)), None
        if line.skip("->"):
            word, stated = line.output_column(self.scope)
        declared = self.held_as(word, stated) if stated else self.column_type(word, None, False)
        name = self.prefix + word
        arms, ends, flags = self.fold_arms(verdict, declared, body)
        with self.layout.once("`empty`"):
            empty, flag = self.fold_answer(ends["empty"], declared, ALWAYS)
        fold, held = partial(fold_of, over, verdict.term.plain), atom("name", "held")
        is_split, context = not isinstance(self.found.items.get(name), Fold), ALWAYS
        if is_split:  # One fold finds what is held, and another whether the list was exhausted.
            stops = {"stop": ("stop",), "stop_with": ("stop_with", FALSE)}
            ended = fold({c: stops.get(arm[0], ("next",)) for c, arm in arms.items()}, FALSE, TRUE)
            held, context = fold(arms, empty, held), ALWAYS.under(ended)
            self.layout.internal |= {held, ended}
        with self.layout.once("`exhausted`"):
            for tax in flags | {flag}:
                term = declared.named(held)._replace(tax=declared.type.tax or tax)
                self.found.values[f"{self.prefix}held"] = Named(declared, term)
                exhausted, _ = self.fold_answer(ends["exhausted"], declared, context)
            del self.found.values[f"{self.prefix}held"]
            if is_split:
                self.agree_on_definition(name, "define", selected(ended, exhausted, held))
            else:
                self.agree_on_reduction(name, Fold, fold(arms, empty, exhausted), "the fold's arms")
        self.bind(name, declared)

    def fold_answer(self, formula: Formula, of: Declared, context: Context) -> tuple[Normal, str]:
        """Its value, and its own tax flag, which `held` keeps."""
        is_amount = of.type.kind == "money" and not of.type.optional
        flag = self.expander.term(formula, context).tax if is_amount else ""
        return self.expander.value(formula, of, context).plain, flag

    def fold_arms(
        self, verdict: Named, declared: Declared, body: list[Line]
    ) -> tuple[ArmForms, dict[str, Formula], set[str]]:
        """The arms, the answers for `empty` and `exhausted`, and the flags of what can be held."""
        arms, ends, flags, keys = ArmForms(), dict[str, Formula](), set[str](), {}
        for part in body:
            case, _ = part.take(), part.take("->")
            if case in ("empty", "exhausted"):
                need(case not in ends, "text", f"the fold has two answers for {case}")
                ends[case] = part.formula(self.scope)
                continue
            case, action = self.scope.member(case, verdict.declared.type) or case, part.take()
            action = "stop_with" if action == "stop" and part.skip("with") else action
            agree(case not in arms and action in ARM_EXPRESSIONS, True, "the fold's arms")
            context = Context(arm=compared("=", verdict.term.top, normal_value(case)))
            arms[case] = (action,)
            if ARM_EXPRESSIONS[action]:
                value, flag = self.fold_answer(part.formula(self.scope), declared, context)
                arms[case] += (value,)
                flags |= set() if action == "stop_with" else {flag}
            if action == "keep_max":
                part.take("by")
                keys[case] = part.formula(self.scope), context
        expected = next(
            filter(None, (self.expander.type_of(key) for key, _ in keys.values())), None
        )
        expected = expected or self.expander.enum_of(*(key for key, _ in keys.values()))
        terms = [self.expander.term(*key, expected) for key in keys.values()]
        for a, b in combinations(terms, 2):
            aligned(a, b)
        for case, term in zip(keys, terms, strict=True):
            arms[case] += (self.expander.ordinal(term.into(terms[0].unit)).plain,)
        agree(len(ends), 2, "the fold's arms")
        return arms, ends, flags

    # ---- Claims

    def read_claim(self, line: Line, body: list[Line]) -> None:
        self.claims.append(Line(line.number, line.rest[::-1]))
        line.rest.clear()

    def finish(self) -> None:
        """Claims come last. In them, an output's name is its rounded answer."""
        if not self.claims and not any(output.bounds for output in self.outputs.values()):
            return
        answers = {word: self.answer(word) for word in self.outputs if word in self.rule.outputs}
        self.found.values |= answers
        for word, output in self.outputs.items():
            if output.bounds:
                self.claim_range(word, output)
        for line in self.claims:
            claim = f"the claim on line {line.number}"
            with within(f"line {line.number}"), self.layout.item(claim=claim):
                if line.peek(1) == "never":
                    self.read_trend(line)
                else:
                    holds = truth(self.expander.term(line.formula(self.scope), ALWAYS))
                    self.expander.oblige(holds, ALWAYS, "this claim holds")
                line.end()

    def claim_range(self, word: str, output: WrittenOutput) -> None:
        bounds = output.bounds
        if output.rounding:
            mode, grid = output.rounding
            bounds = [(op, round_to(mode, bound, grid)) for op, bound in bounds]
        with self.layout.item(claim=f"the range of {word}"):
            declared, term, *_ = self.expander.read(word)
            terms = [term]
            if declared.is_list:
                declared = Declared(declared.type._replace(optional=True), declared.unit)
                terms = list(map(declared.named, self.found.items_of[word]))
            tests = (self.expander.in_range(term, declared, bounds) for term in terms)
            self.expander.oblige(math.prod(tests, start=TRUE), ALWAYS, f"{word} stays in its range")

    def read_trend(self, line: Line) -> None:
        words = [line.take(), line.take("never"), line.take("falls", "rises"), line.take("as")]
        words += line.take(), line.take("rises")
        when = line.formula(self.scope) if line.skip("when") else "true"
        self.seen["trends"].append((" ".join(words), truth(self.expander.term(when, ALWAYS))))

    # ---- Tables and clauses

    def read_table(self, line: Line, body: list[Line]) -> None:
        TableReader(self, written_table(line, body, self.scope)).check()

    def read_clause(self, line: Line, body: list[Line]) -> None:
        TableReader(self, written_clause(line, body, self.scope)).check()

    def column_type(self, word: str, stated: Declared | None, is_list: bool) -> Declared:
        known = self.found.column_types.get(self.prefix + word, stated)
        if known is None:
            raise Failed("text", f"the type of {word} is not stated")
        self.found.column_types[self.prefix + word] = known
        if word in self.outputs and not is_list:  # The output lists the value of each element.
            known, stated = self.outputs[word].single, stated and stated._replace(is_list=False)
        if stated:
            joint_flag(stated.type.tax, known.type.tax)
            shapes = ((it.unit.dimension, it.type.optional, it.is_list) for it in (stated, known))
            agree(next(shapes), next(shapes), f"the type of {word}")
        return known

    def kept_rows(self, table: WrittenTable) -> list[WrittenRow]:
        """The rows that `except` leaves. Also notes what it means to override this table or a row
        of it: what `except` removed stands for all that it would have beaten."""
        name, overridable = table.name, self.found.overridable
        for ref in table.overrides:
            need(ref in overridable, "text", f"there is no {ref} above to override")
        beaten = self.found.overrides[name] = [
            t for ref in table.overrides for t in overridable[ref]
        ]
        kept: list[WrittenRow] = []
        for row in reversed(table.rows):
            ref = f"{name}:{row.label}"
            if name in self.excepted or ref in self.excepted:
                below = kept[-1:] if table.policy == "first" else []
                meant = [*beaten, *((name, lower.number) for lower in below)]
            else:
                meant = [(name, row.number)]
                kept.append(row)
            if row.label:
                overridable.setdefault(ref, meant)
        overridable[name] = [(name, None)] if kept else beaten
        return kept[::-1]

    # ---- Applied rules and machines

    def read_apply(self, line: Line, body: list[Line]) -> None:
        name, _, written = self.prefix + line.name(), line.take("="), line.quoted()
        is_pinned = not line.skip("latest")
        if is_pinned and not self.applied_by and self.file.beside(written) is None:
            self.found.trust_apply(self.scope, name, written)
            for part in (line, *body):
                part.rest.clear()
            return
        file = self.named_file(written)
        if is_pinned:
            pin = f"sha256:{file.digest[:16]}"
            need(line.rest and line.take().lower() == pin, "digest", f"{written} is not as pinned")
        need(is_pinned or not self.found.is_older, "digest", f"it has no digest of {written}")
        with within(written):
            AppliedReader(self, file, name, line.number, body).check()

    def read_machine(self, line: Line, body: list[Line]) -> None:
        machine = self.rule.machine
        need(machine, "text", "the certificate has no machine")
        agree((line.name(), line.after("over")), (machine["name"], machine["table"]), "the machine")
        state_type = self.scope.get(machine["carry"][0]).declared

        def states(part: Line) -> set[Value]:
            words = part.listed(part.take)
            return {state for word in words for state in self.scope.members(word, state_type)}

        found: defaultdict[str, list[Any]] = defaultdict(list)
        for part in body:
            word = part.take("carry", "held", "initial", "final", "never", "once")
            if word == "carry":
                found[word] += part.take(), part.after("->")
            elif word == "held":
                found[word] += part.listed(part.take)
            elif word == "never":
                banned = states(part)
                part.take("after")
                found[word].append((banned, states(part)))
            elif word == "once":
                output = part.take(*self.outputs)
                named = Named(self.outputs[output].declared, Term(BARE, ABSENT))
                cell, others = input_cell(self.expander, part.cell(self.scope), named, ALWAYS)
                need(not others, "text", "a `once` line can test only literals")
                found[word].append((output, cell))
            else:
                found[word] += states(part)
        agree(found["carry"], machine["carry"], "carry")
        agree(set(found["held"]), set(machine["held"]), "held")
        agree(found["initial"], [machine["initial"]], "initial")
        agree(set(found["final"]), set(machine["final"]), "final")
        agree(found["never"], [(set(a), set(b)) for a, b in machine["never"]], "never")
        agree(found["once"], self.rule.once, "once")
        self.seen["machine"].append(line)


class AppliedReader(Reader):
    """Reads an applied file as it is inlined: its inputs are bindings and its outputs defines."""

    skipped = (*Reader.skipped, "rule", "shape", "machine", "claim")

    def __init__(
        self, caller: Reader, file: File, name: str, number: int, body: list[Line]
    ) -> None:
        super().__init__(caller.found, file, name)
        self.caller, self.apply_line = caller, caller.apply_line or number
        self.applied_to, self.excepted = caller.applied_to, set(caller.excepted)
        self.own_exceptions: set[str] = set()
        self.bindings: dict[str, Line] = {}  # The caller refuses a line that is left unread.
        self.renamed: dict[str, Line] = {}
        for part in body:
            word = part.take()
            if word == "except":
                self.own_exceptions.update(self.prefix + ref for ref in part.listed(part.take))
            else:
                (self.bindings if part.take("=", "->") == "=" else self.renamed)[word] = part
        self.excepted |= self.own_exceptions

    def finish(self) -> None:
        is_known = self.own_exceptions <= self.found.overridable.keys()
        is_known = is_known and self.renamed.keys() <= self.outputs.keys()
        need(is_known, "text", "the apply names something that this file does not have")
        need(not self.lists or self.applied_to == ONCE, "text", "it walks a list for each element")
        for word in self.outputs:
            with within(f"output {word}"):
                self.pass_back(word, self.renamed.get(word, Line(self.apply_line, [word])))

    def pass_back(self, word: str, line: Line) -> None:
        """The caller has an output as a value of its own, rounded as the applied file says."""
        caller, output, ours = self.caller, self.outputs[word], line.name()
        name, stated = caller.prefix + ours, line.type(caller.scope) if line.peek() == ":" else None
        pairs = dict(line.listed(line.arrow) if line.skip("with") else [])
        declared = caller.held_as(ours, output.single)
        if declared.type.enum:
            enum = self.enum_for(ours, declared.type.enum, stated, pairs)
            declared = self.scope.declared(declared.type._replace(enum=enum))

        def passed(term: Term) -> Normal:
            if declared.type.enum:
                return self.remapped(term.top, output.declared.type, declared.type, pairs)
            return self.expander.converted(term, declared)

        if items := self.found.items_of.get(self.prefix + word):
            items = [passed(output.single.named(item)) for item in items]
            rounding = caller.outputs.get(ours, output).rounding
            if (declared.unit, rounding) != (output.single.unit, output.rounding):
                items = [self.expander.reported(declared.named(item), rounding) for item in items]
            self.found.items_of[name], declared = items, declared._replace(is_list=True)
            self.found.bind(name, self.scope.get(word)._replace(declared=declared))
            return
        answer = self.answer(word)
        # Only in the file that has the list does an output follow the inputs in being per element.
        with self.layout.item(answer.over or (ONCE if caller.applied_to else self.applied_to)):
            self.agree_on_definition(name, "define", passed(answer.term))
        self.bind(name, declared)

    def enum_for(self, word: str, enum: str, stated: Declared | None, pairs: dict[str, str]) -> str:
        """An output keeps its enum, unless the caller states, declares or maps it onto another."""
        caller, values = self.caller, self.rule.enums
        if stated or word in caller.outputs:
            return (stated or caller.outputs[word].declared).type.enum
        if list(values[enum]) in (JAPANESE, LATIN) and not pairs:  # Into the caller's spelling.
            theirs = self.rule.names.get(caller.prefix + word)
            is_respelt = theirs and list(values.get(theirs.type.enum, ())) in (JAPANESE, LATIN)
            return theirs.type.enum if theirs and is_respelt else enum
        if not pairs:
            return enum
        given = self.images(Type("enum", enum=enum), pairs).values()
        suited = {
            e
            for e in caller.scope.own_enums
            if all(self.scope.member(v, Type("enum", enum=e)) for v in given)
        }
        agree(len(suited), 1, f"the type of {word}")
        return suited.pop()

    def read_inputs(self, line: Line, body: list[Line]) -> None:
        for part in body:
            self.applied_to = self.rule.over[self.field(part, ONCE)] or self.applied_to

    def read_elements(self, line: Line, body: list[Line]) -> None:
        word = line.name()
        ours = self.bindings[word].take() if word in self.bindings else word
        need(ours in self.caller.lists, "text", f"{word} is not bound to a list")
        self.lists[word] = self.caller.lists[ours]
        for part in body:
            self.field(part, self.lists[word])

    def field(self, line: Line, over: str) -> str:
        """A field that no line binds is bound to the value of its own name."""
        word, declared, bounds = line.field(self.scope)
        name, _ = self.prefix + word, line.shape()
        need(word in self.bindings or over != ONCE, "text", f"{word} is not bound")
        with self.layout.item(over):
            item = self.item(name, Definition)
            self.bind(name, declared)
            bound = self.bound(self.bindings.get(word, Line(line.number, [word])), declared)
            certified = item.kind, self.certified.definitions[name]
            agree(("binding", bound), certified, f"what {word} is bound to")
            agree(self.layout.current.over, self.rule.over[name], f"when {name} runs")
            self.agree_on_bound_range(item, declared, bounds, is_field=over != ONCE)
        return name

    def agree_on_bound_range(
        self, item: Definition, declared: Declared, bounds: Bounds, is_field: bool
    ) -> None:
        term, word = declared.named(atom("name", item.name)), item.name.removeprefix(self.prefix)
        ends = item.expression.extent[:2]
        if declared.type.enum and bounds and is_field:
            self.add_guard(term, declared, bounds)
        elif declared.type.enum:
            inside = self.expander.in_range(term, declared, bounds)
            self.expander.oblige(inside, ALWAYS, f"{word} stays in its range")
        elif item.claim or not declared.type.optional:
            agree(claims_just(item, bounds, declared.type), True, f"the range of {word}")
        elif not all(COMPARISONS[op](end, n) for op, n in bounds for end in ends):
            self.found.reservations.trusted.append(f"that {item.name} stays in its range")

    def bound(self, binding: Line, declared: Declared) -> Normal:
        scope, expander, token = self.caller.scope, self.caller.expander, binding.take()
        pairs = dict(binding.listed(binding.arrow) if binding.skip("with") else [])
        fallback = pairs.pop("none", None)
        ours = scope.get(token).declared.type if scope.has(token) else BOOL
        need(ours.optional or not fallback, "text", f"{token} is never absent")
        if ours.enum and declared.type.enum:
            value = self.remapped(expander.read(token).term.top, ours, declared.type, pairs)
        elif fallback:
            value = expander.converted(expander.read(token).term, declared)
        else:
            value = expander.value(token, declared).plain
        need(not pairs or ours.enum, "text", f"{token} is not of an enum")
        if not fallback:
            return value
        return atom(
            "default", value, declared.holding(scope.literal(fallback, declared.type)).plain
        )

    def images(self, source: Type, pairs: dict[str, str]) -> dict[str, str]:
        """A value goes where the pairs send it, or else to the value of the same name."""
        named = {self.scope.member(a, source) or a: b for a, b in pairs.items()}
        return {value: f'"{value}"' for value in self.rule.enums[source.enum]} | named

    def remapped(self, value: Normal, source: Type, image: Type, pairs: dict[str, str]) -> Normal:
        images = {a: self.scope.member(b, image) for a, b in self.images(source, pairs).items()}
        need(all(images.values()), "text", f"a value of {source.enum} is not mapped")
        return remapped(value, images)

    def read_constraint(self, line: Line, body: list[Line]) -> None:
        """It is an obligation, but an older certificate leaves out one that orders two inputs."""
        formula = line.formula(self.scope)
        holds = truth(self.expander.term(formula, ALWAYS))
        is_simple = formula[0] in INEQUALITIES and all(map(self.scope.has, formula[1:]))
        if self.found.is_older and is_simple and not self.expander.is_proved(holds, ALWAYS):
            written = f"{formula[1]} {formula[0]} {formula[2]}"
            self.found.reservations.trusted.append(f"that apply {self.applied_by} meets {written}")
        else:
            self.expander.oblige(holds, ALWAYS, f"apply {self.applied_by} meets this constraint")

    def read_result(self, line: Line, body: list[Line]) -> None:
        """It is called `result` only if the output's own name is taken by another value."""
        self.has_result = self.prefix + "result" in self.found.items
        self.agree_on_result(line, "result" if self.has_result else line.peek(), "define")


# ==== 14. Command line ============================================================================


def recheck(data: Json, rule_path: str | None) -> Reservations:
    """Raises Failed unless the certificate holds, for this rule file if one is given."""
    if data["format"] != "rulec-certificate" or exactly(int, data["version"]) != 1:
        raise Unreadable("this program reads only version 1 of rulec-certificate")
    reservations = Reservations(exactly(str, data["rule"]["name"]))
    file = None if rule_path is None else File(rule_path)
    if file:
        need(file.digest == data["rule"]["sha256"], "digest", "it was made from another file")
    model = prove(Rule(data), reservations)
    evaluator = Evaluator(model)
    replay_reach_calls(evaluator)
    if model.unproved or model.undecided:
        try_unproved_claims(evaluator)
    if model.rule.machine is not None:
        check_machine(evaluator, reservations)
    check_contracts(data["contracts"], model.rule, reservations)
    if file is None:
        reservations.trusted.append(
            "that the certificate describes your rule; give --rule to check"
        )
    else:
        found = Found(data, model, reservations)
        Reader(found, file).check()
        found.check_nothing_added()
    return reservations


def read_limited(path: str | None, limit: int) -> bytes:
    if path is None:
        content = sys.stdin.buffer.read(limit + 1)
    else:
        with open(path, "rb") as file:
            content = file.read(limit + 1)
    if len(content) > limit:
        raise Unreadable(f"{path or 'the input'} is larger than {limit >> 20} MiB")
    return content


def load(content: bytes) -> Json:
    def no_repeats(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
        if len(members := dict(pairs)) != len(pairs):
            raise Unreadable("an object has the same key twice")
        return members

    def inexact(text: str) -> None:
        raise Unreadable(f"{text:.40} is not an integer")

    try:
        return json.loads(
            content, object_pairs_hook=no_repeats, parse_float=inexact, parse_constant=inexact
        )
    except ValueError as error:
        raise Unreadable(f"it is not JSON: {error}") from None


def say(text: str, stream: Any) -> None:
    """Prints one line, whatever the names in it hold and whatever the terminal can show."""
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    encoding = stream.encoding or "utf-8"
    try:
        print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:  # The reader has gone, but the exit status still gives the verdict.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def report(reservations: Reservations, strict: bool) -> int:
    """Each line opens with fixed words, so that no name can pose as a verdict."""
    name = reservations.rule
    listed = [f"taken on trust: {item}" for item in reservations.trusted]
    listed += [f"not re-checked: {item}" for item in reservations.unchecked]
    listed += [f"never fires: {item}" for item in reservations.dead]
    listed += [f"not proved: {item}" for item in reservations.undecided]
    fails = strict and bool(reservations.undecided)
    if fails:
        say(f"FAILED [strict] {name}: some claims were left undecided", sys.stdout)
    elif listed:
        say(f"the evidence for {name} holds, with these reservations", sys.stdout)
    else:
        say(f"ok {name}: every claim is proved, and matches the rule's text", sys.stdout)
    for line in listed:
        say(f"  {line}", sys.stdout)
    return int(fails)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="recheck.py", description="Re-check a rulec certificate.")
    parser.add_argument("certificate", nargs="?", metavar="CERT", help="default: standard input")
    parser.add_argument("--rule", metavar="FILE", help="read everything back from this rule")
    parser.add_argument("--strict", action="store_true", help="fail on an undecided claim")
    options = parser.parse_args(argv)
    path = None if options.certificate == "-" else options.certificate
    try:
        reservations = recheck(load(read_limited(path, MAX_CERTIFICATE_BYTES)), options.rule)
    except Failed as failure:
        say(f"FAILED [{failure.check}] {failure.why}", sys.stdout)
        return 1
    except (Unreadable, OSError) as error:
        problem = str(error)
    except (RecursionError, MemoryError):
        problem = "it is too large or too deeply nested"
    except UnicodeDecodeError:
        problem = "the rule is not UTF-8"
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # JSON of the wrong shape ends here, wherever it is first touched.
        problem = f"the certificate is malformed ({type(error).__name__}: {error!s:.80})"
    else:
        return report(reservations, options.strict)
    say(f"unreadable: {problem}", sys.stderr)
    return 2


if __name__ == "__main__":
    gc.disable()  # A third of the time otherwise goes to looking for cycles, and there are few.
    sys.exit(main())
