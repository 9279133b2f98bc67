#!/usr/bin/env python3
"""Re-check a rulec certificate: recheck.py [--rule FILE] [--strict] [CERT]

This file shares no code with rulec, needs only the standard library, searches for nothing and
computes in exact rationals. docs/certificate.md defines the format. Read it from the top:

1. Verdicts          how a check fails, and what is listed at the end
2. Types and cells   units, values and what a cell accepts
3. The rule          names, phases, types, intervals, int64 and precedence
4. Integer model     the variables, facts and choices that trees speak about
5. Trees             no gap, no overlap, dead rows and range claims
6. Calls             an evaluator, which replays the call that reaches each row
7. Machines          final, never, once and "can always finish"
8. Contracts         whatever a contract allows, the rule admits
9. The rule's text   tokens, lines and sections of a .rule file
10. Reading back     with --rule, the file must say just what the certificate says
11. Command line     exit 0: it holds; 1: a claim fails; 2: unreadable
"""

import argparse
import gc
import hashlib
import json
import math
import operator
import os
import re
import sys
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate, combinations, count, pairwise
from typing import Any, NamedTuple, TypeVar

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
    """What a certificate that passes still leaves open: trusted, not proved, or a dead row."""

    def __init__(self, rule: str) -> None:
        self.rule = rule
        self.trusted: list[str] = []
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


def distinct(items: Collection[Any]) -> bool:
    return len(set(items)) == len(items)


# ==== 2. Types and cells ==========================================================================

# The size of each unit in its dimension's base unit. Currencies are in `measure`.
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


@cache
def measure(unit: str) -> tuple[str, str, Fraction]:
    """A unit's kind of type, its currency if it has one, and its size."""
    for kind, sizes in UNITS.items():
        if unit in sizes:
            return kind, "", Fraction(sizes[unit])
    code = {"円": "JPY", "銭": "JPYc"}.get(unit, unit)
    need(re.fullmatch("[A-Z]{3}c?", code), "types", f"{unit} is not a unit")
    return "money", code[:3], Fraction(1, 100) if code.endswith("c") else ONE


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

PHASES = ["before", "each", "walk", "after"]


class Extent(NamedTuple):
    """Every value lies in `low`..`high`, and is whole when multiplied by `scale`."""

    low: Fraction
    high: Fraction
    scale: int


NO_EXTENT = Extent(ZERO, ZERO, 1)  # Stands in for that of an unordered or absent value.


class Node(NamedTuple):
    """A typed expression. `value` is a name's name, a literal's value, a remap's mapping, a
    conversion's factor, a quotient's mode or a remainder's modulus."""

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


class ListOutput(NamedTuple):
    type: Type  # Of an item.
    items: list[str]
    rounding: "Rounding"


Rounding = tuple[str, Fraction] | None
Item = Definition | RowSet | Tally | Fold  # What the certificate lists under `steps`.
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
    return Node("allocate", total.type, Extent(ZERO, total.extent.high, 1), None, operands)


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
        self.phases: dict[str, str] = {}
        self.tables: dict[str, Table] = {}
        self.cells: dict[tuple[Type, str], Cell] = {}  # Each distinct cell, read once.
        self.expressions: list[Node] = []
        self.inputs = [self.read_field(item, "before") for item in data["inputs"]]
        read_from = {item["name"]: item["from"] for item in data["inputs"]}
        self.shapes = {name: shape for name, shape in read_from.items() if shape is not None}
        elements = data["elements"]
        self.elements = None if elements is None else exactly(str, elements["name"])
        self.fields = [self.read_field(f, "each") for f in elements["fields"]] if elements else []
        self.constraints = [self.read_constraint(*item) for item in data["constraints"]]
        self.items: dict[str, list[Item]] = {phase: [] for phase in PHASES}
        stated = [PHASES.index(item["phase"]) for item in data["steps"]]
        need(stated == sorted(stated), "phase", "the steps are not in the order of their phases")
        for item in data["steps"]:
            with within(f"{item['step']} {item.get('name') or item['tables'][0]['name']}"):
                self.items[item["phase"]].append(self.read_item(item))
        self.all_items = [item for phase in PHASES for item in self.items[phase]]
        self.sets = [item for item in self.all_items if isinstance(item, RowSet)]
        self.conditions = self.constraint_steps()
        self.output_names: list[str] = []
        self.outputs: dict[str, Output] = {}
        self.lists: dict[str, ListOutput] = {}
        for item in data["outputs"]:
            with within(f"output {item['name']}"):
                self.read_output(item)
        self.check_answer()
        self.machine = data["machine"]
        self.once = [self.read_once(*item) for item in self.machine["once"]] if self.machine else []

    # ---- Names, types and values

    def declare(self, name: Json, type_: Type, extent: Extent, phase: str) -> None:
        fresh = name not in self.names and re.fullmatch("[^#@<]+", exactly(str, name))
        need(fresh, "names", f"{name} is declared twice, or cannot be a name")
        self.names[name], self.phases[name] = Node("name", type_, extent, name), phase

    def name(self, name: Json) -> Node:
        need(name in self.names, "names", f"{name} is not bound before it is read")
        return self.names[name]

    def phase_of(self, names: Iterable[str]) -> str:
        """The phase of an item that reads these names."""
        phases = {self.phases[name].replace("walk", "after") for name in names} - {"before"}
        need(len(phases) <= 1, "phase", "it reads both an element and the whole list")
        return phases.pop() if phases else "before"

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

    def read_field(self, item: Json, phase: str) -> str:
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
            self.declare(item["name"], type_, extent, phase)
        return exactly(str, item["name"])

    def read_constraint(self, left: Json, op: Json, right: Json) -> Node:
        related = left in self.inputs and right in self.inputs and op in INEQUALITIES
        need(related, "names", "a constraint must order two inputs")
        return binary(op, self.name(left), self.name(right))

    def read_item(self, item: Json) -> Item:
        if item["step"] in ("derive", "define", "result", "binding", "constraint"):
            return self.read_definition(item)
        if item["step"] == "set":
            return self.read_set(item)
        need(item["phase"] == "walk" and self.elements is not None, "phase", "it walks no list")
        return self.read_fold(item) if item["step"] == "fold" else self.read_tally(item)

    def read_definition(self, item: Json) -> Definition:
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
        phase = self.phase_of(names_in(node))
        runs_last = kind == "result" and phase == "before" and item["phase"] == "after"
        need(item["phase"] == phase or runs_last, "phase", f"it belongs to the phase '{phase}'")
        claim = None
        if item["claim"] is not None:
            need(type_.kind in ORDERED and not type_.optional, "claim", "it can have no range")
            low, high = map(rational, item["claim"])
            claim = low, high
        need(claim or kind != "derive", "claim", "a derive needs a range")
        need((kind == "result") == (name == "result"), "names", "only a result is called result")
        need(kind != "constraint" or type_ == BOOL, "types", "a constraint must be a bool")
        applied_by = exactly(str, item["applied_by"])
        need(applied_by or kind != "binding", "names", "a binding belongs to an apply")
        self.declare(name, type_, node.extent, item["phase"])
        self.expressions.append(node)
        return Definition(name, kind, applied_by, node, claim, item["proofs"])

    def constraint_steps(self) -> list[str]:
        """Their names. They decide whether a call is admitted before any row fires."""
        found, may_follow = [], True
        for item in self.all_items:
            may_follow &= isinstance(item, Definition) and self.phases[item.name] == "before"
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

    def read_set(self, item: Json) -> RowSet:
        outputs = [column["name"] for column in item["outputs"]]
        types = [self.read_type(column["type"]) for column in item["outputs"]]
        tables = [self.read_table(table, types) for table in item["tables"]]
        need(len(outputs) == 1 or len(tables) == 1, "precedence", "they share several outputs")
        rows = [row for table in reversed(tables) for row in table.rows]
        reads = {name for table in tables for name in table.inputs}
        phase = self.phase_of(reads.union(*(names_in(*row.outputs) for row in rows)))
        need(item["phase"] == phase, "phase", f"it belongs to the phase '{phase}'")
        need("result" not in outputs, "names", "only a result is called result")
        for position, (name, type_) in enumerate(zip(outputs, types, strict=True)):
            self.declare(name, type_, hull(row.outputs[position] for row in rows), phase)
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

    def read_tally(self, item: Json) -> Tally:
        kind, type_, column = item["step"], self.read_type(item["type"]), self.name(item["column"])
        need(self.phases[column.value] == "each", "phase", "its column is not per-element")
        low, high = map(rational, item["range"])
        need(0 <= low <= high, "interval", "a bad range")
        if kind == "count":
            countable = column.type.kind in ("bool", "enum")
            need(countable and type_ == NUMBER, "types", "it must count a bool or an enum")
            counted, extent = self.read_value(item["counted"], column.type), Extent(low, high, 1)
        elif kind == "sum":
            summable = type_.kind in NUMERIC and not type_.optional and column.extent.low >= 0
            need(summable and type_.stepless == column.type.stepless, "types", "a bad column")
            counted, extent = None, Extent(low, high, column.extent.scale)
            fit(result_extent("+", extent, column.extent))
        else:
            raise Unreadable(f"unknown step {kind!r:.40}")
        self.declare(item["name"], type_, fit(extent), "walk")
        return Tally(item["name"], kind, column.value, counted)

    def read_fold(self, item: Json) -> Fold:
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
        self.declare("held", type_, hull([empty, *holds]), "before")
        exhausted = self.read_expression(item["exhausted"])
        need(self.phase_of(names_in(empty, exhausted)) == "before", "phase", "it reads an element")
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
        self.declare(item["name"], type_, hull(answers), "walk")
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
            need("source" not in item and not type_.optional, "types", "a bad list")
            for each in exactly(list, item["items"]):
                need(self.name(each).type.optional, "types", f"{each} is not optional")
                self.as_sent(each, type_._replace(optional=True), rounding)
            self.lists[name] = ListOutput(type_, item["items"], rounding)
        else:
            source = "result" if "result" in self.names and not self.output_names else name
            need(self.name(item["source"]).value == source, "names", f"its source must be {source}")
            self.outputs[name] = Output(type_, source, self.as_sent(source, type_, rounding))
        self.output_names.append(name)

    def as_sent(self, name: str, type_: Type, rounding: Rounding) -> Node | None:
        """A value that an output gives, inside the output's rounding if there is one."""
        source = self.name(name)
        need(self.phases[name] != "each", "phase", "it is per-element")
        need(assignable(source.type, type_), "types", "its source has another type")
        if rounding is None:
            return None
        mode, grid = rounding
        rounded = binary(mode, source._replace(type=type_.present), literal(grid, type_.present))
        unit = type_.step or (grid if type_.kind == "rate" else ONE)
        fit(Extent(rounded.extent.low / unit, rounded.extent.high / unit, 1))
        return rounded

    def check_answer(self) -> None:
        """A fold or a result gives the first output, in its very type."""
        need(self.output_names, "names", "a rule needs an output")
        name = self.output_names[0]
        folds = [item.name for item in self.items["walk"] if isinstance(item, Fold)]
        if folds:
            alone = folds == [name] and len(self.items["walk"]) == 1
            need(alone, "fold", "a fold must give the first output, and walk the list alone")
        for answer in {*folds, "result"} & self.names.keys():
            first = self.outputs.get(name)
            same = first and self.names[answer].type.stepless == first.type.stepless
            need(same, "types", f"{answer} does not have the first output's type")

    def read_once(self, output: Json, cell: Json) -> tuple[str, Cell]:
        need(output in self.outputs, "machine", f"{output} is not an output")
        return output, self.read_cell(cell, self.outputs[output].type)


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
        """A copy that does not grow. It is taken before there is any set."""
        copy = Knowledge()
        copy.variables, copy.choices = dict(self.variables), dict(self.choices)
        copy.products, copy.quotients = dict(self.products), dict(self.quotients)
        copy.roots, copy.given = dict(self.roots), list(self.given)
        return copy


class Model(Knowledge):
    """What is known about every call. It grows an item at a time, as each is proved, so a tree
    cannot rest on the item that it is meant to prove, nor on a later one."""

    def __init__(self, rule: Rule) -> None:
        super().__init__()
        self.rule = rule
        self.unproved: set[str] = set()  # Bindings and folds that come without their proofs.
        self.before_condition: dict[str, Knowledge] = {}  # Only a machine's strategies need it.
        self.classify_strings()
        for name in rule.inputs + rule.fields:
            self.add_variable(name, rule.names[name], rule.names[name].type.step or ONE)
        for constraint in rule.constraints:
            left, right = (self.form(node.value) for node in constraint.operands)
            self.given += facts(left, constraint.op, right)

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
        if name not in self.model.variables:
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
            case ["cases", name, chosen]:
                return self.cases(path, name, chosen)
            case ["product", name, side]:
                return [self.product(path, name, side)]
            case ["quotient", name, k]:
                return self.quotient(path, name, exactly(int, k))
            case ["root", name, k]:
                return self.root(path, name, exactly(int, k))
            case ["empty", name]:
                need(not self.values(path, name), "empty", f"{name} still has a value")
            case ["absurd", given, gathered]:
                weighted = [(pick(self.model.given, n, "given fact"), w) for n, w in given]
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
        need(terms.keys() <= self.model.variables.keys(), "scope", "a variable is unknown here")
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

    def quotient(self, path: Path, name: Json, k: int) -> list[Path]:
        """The quotients that round to at most k grids end at a limit, which may be one of them."""
        need(name in self.model.quotients, "scope", f"there is no quotient {name} here")
        (mode, a, b), value = self.model.quotients[name], self.model.form(name)
        if mode == "half_even":
            included = k % 2 == 0
        else:
            included = (mode in ("up", "half_down")) == (k >= 0)
        limit = k + (Fraction(1, 2) if mode.startswith("half") else 0 if included else 1)
        below, above = ("<=", ">") if included else ("<", ">=")
        positive, edge, count = facts(b, ">", {}), plus({}, b, limit * value[name]), {name: ONE}
        sides = (
            facts(b, "<=", {}) + facts(value, "=", {}),
            positive + facts(a, below, edge) + facts(count, "<=", constant(k)),
            positive + facts(a, above, edge) + facts(count, ">=", constant(k + 1)),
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


def refute(model: Model, proofs: Json, key: str, a: Form, op: str, b: Form) -> None:
    need(key in proofs, "claim", f"the proof '{key}' is missing")
    with within(f"proof '{key}'"):
        Walk(model).check(proofs[key], {}, facts(a, op, b))


def prove_allocations(model: Model, proofs: Json, nodes: list[Node]) -> None:
    for k, node in enumerate(nodes, 1):
        total, part, whole = (model.form(operand.value) for operand in node.operands)
        refute(model, proofs, f"allocate:{k}:total", total, "<", {})
        refute(model, proofs, f"allocate:{k}:part", part, "<", {})
        refute(model, proofs, f"allocate:{k}:whole", whole, "<=", {})
        refute(model, proofs, f"allocate:{k}:share", part, ">", whole)


def prove_definition(model: Model, item: Definition, reservations: Reservations) -> None:
    prove_allocations(model, item.proofs, allocations(item.expression))
    model.add_definition(item.name, item.expression)
    if item.claim:
        low, high = item.claim
        if item.expression.extent.low < low:
            refute(model, item.proofs, "below", model.form(item.name), "<", constant(low))
        if item.expression.extent.high > high:
            refute(model, item.proofs, "above", model.form(item.name), ">", constant(high))
    if item.kind == "binding" and item.expression.type.kind in ORDERED:
        prove_on_step(model, item, reservations)
    if item.kind == "constraint":
        if model.rule.machine:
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
    column, answer = model.rule.names[fold.column], model.rule.names[fold.name]
    unhandled = model.accepted(Cell("not", frozenset(fold.arms)), fold.column, column.type)
    need(not meet(unhandled, possible_codes(model)[fold.column]), "fold", "a verdict has no arm")
    shares = allocations(*fold.arm_expressions, fold.empty, fold.exhausted)
    need("held" not in names_in(*shares), "types", "allocate cannot take held")
    if fold.proofs is not None:
        prove_allocations(model, fold.proofs, shares)
    elif shares:  # An older certificate never has these proofs.
        model.unproved.add(fold.name)
        reservations.undecided.append(
            f"whether the conditions of allocate hold in fold {fold.name}"
        )
    model.add_variable(fold.name, answer, Fraction(1, answer.extent.scale))


def prove(rule: Rule, reservations: Reservations) -> Model:
    model = Model(rule)
    for item in rule.all_items:
        with within(item.name):
            if isinstance(item, Definition):
                prove_definition(model, item, reservations)
            elif isinstance(item, RowSet):
                prove_set(model, item, reservations)
            elif isinstance(item, Fold):
                prove_fold(model, item, reservations)
            else:
                unit = model.variables[item.column].step if item.kind == "sum" else ONE
                model.add_variable(item.name, rule.names[item.name], unit)
    for name, output in rule.outputs.items():
        if output.rounded and not output.type.optional:
            model.add_rounding(f"{name}#out", output.rounded, model.form(output.source))
    for name, (_, items, rounding) in rule.lists.items():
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
    if node.op == "remap":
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
        # Calls share most of their values. `typed` keeps `true` apart from 1.
        self.admitted = lru_cache(None, typed=True)(self.read_wire)
        # So a set whose columns are as they last were need not look for its row again.
        self.latest: dict[str, tuple[list[Value], int]] = {}

    def run(self, call: Json) -> Values:
        rule, self.fired = self.rule, set()
        values = {name: self.admit(name, call) for name in rule.inputs}
        need(all(evaluate(c, values) for c in rule.constraints), "call", "it breaks a constraint")
        records = [] if rule.elements is None else call.get(rule.elements)
        need(isinstance(records, list), "call", "it has no list")
        elements = [{name: self.admit(name, record) for name in rule.fields} for record in records]
        self.run_phase("before", values)
        visits = (self.run_phase("each", values | element) for element in elements)
        match rule.items["walk"]:
            case [Fold() as fold]:
                values[fold.name] = self.fold(fold, visits, values)
            case tallies:
                visited = list(visits)
                values |= {s.name: self.tally(s, visited) for s in tallies if isinstance(s, Tally)}
        return self.run_phase("after", values)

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

    def run_phase(self, phase: str, values: Values) -> Values:
        for item in self.rule.items[phase]:
            if isinstance(item, Definition):
                value = values[item.name] = evaluate(item.expression, values)
                need(item.kind != "constraint" or value, "call", "it breaks a constraint")
                if item.name in self.model.unproved and isinstance(value, Fraction):
                    unit = self.rule.names[item.name].type.step or ONE
                    need(value % unit == 0, "claim", f"{item.name} can be between two steps")
            elif isinstance(item, RowSet):
                self.fire(item, values)
        return values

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

    def fold(self, fold: Fold, visits: Iterator[Values], values: Values) -> Value:
        """Elements are visited lazily, so that none after a stop fires a row."""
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
        if rule.elements is not None:
            call[rule.elements] = [{f: sample_value(rule, f, position) for f in rule.fields}]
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
        is_carry = self.carried in self.rule.inputs and output in self.rule.outputs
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
            if cell != Cell("in", frozenset([None])):
                cell = ANY if accepts_absent(cell) else Cell("not", frozenset([None]))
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
        for tally in rule.items["walk"]:
            need(rule.names[tally.name].extent.low == 0, "call", "it needs elements, and has none")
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
        deciding |= {self.next, *self.rule.conditions} | names_in(*self.rule.constraints)
        affected = {name}
        for item in self.rule.all_items:
            if isinstance(item, Definition) and affected & names_in(item.expression):
                affected.add(item.name)
            elif isinstance(item, RowSet):
                for position, column in enumerate(item.outputs):
                    if affected & names_in(*(row.outputs[position] for row in item.rows)):
                        affected.add(column)
            elif isinstance(item, Tally | Fold):
                deciding.add(item.column)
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


# ==== 9. The rule's text ==========================================================================

VARIANTS = {
    "→": "->", "・": ",", "、": ",", "，": ",", "≦": "<=", "≧": ">=", "＜": "<", "＞": ">",
    "×": "*", "÷": "/", "−": "-", "＋": "+", "？": "?",
}  # fmt: skip
PLAIN_DIGITS = str.maketrans("０１２３４５６７８９％−", "0123456789%-")
WORD = r'(?:[^\W\d]|[℃℉])[^\s#"<>=+\-*/|,:()\[\]?@.→・、，≦≧＜＞×÷−]*'
DATE = "[0-9０-９]{4}-[0-9０-９]{2}-[0-9０-９]{2}"
DIGITS = "[0-9０-９][0-9０-９_]*"
UNIT = "(?:[A-Za-z円銭坪℃℉%％][A-Za-z0-9０-９円銭坪℃℉%％]*)?"
AMOUNT = rf"[-−]?{DIGITS}(?:\.{DIGITS})?[万億兆]?{UNIT}"
AMOUNT_PARTS = re.compile(rf"(-?[0-9]+)(?:\.([0-9]+))?([万億兆]?)({UNIT})")
TOKEN = re.compile(
    rf'\s*+([|,]|->|<=|>=|#.*|"[^"]*"|sha256:[0-9a-fA-F]+|{DATE}|{AMOUNT}|not(?=:)'
    rf"|{WORD}(?::{WORD})*|\S)"
)
HEADS = """rule description import enum group inputs elements outputs derive define constraint
    table fold count sum sequence clause source apply result machine scenario examples"""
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
BINDING_POWER = {**dict.fromkeys(COMPARISONS, 1), "+": 2, "-": 2, "*": 3, "/": 3}
MYRIADS = {"": 1, "万": 10**4, "億": 10**8, "兆": 10**12}

Bounds = list[tuple[str, Fraction]]
Outline = tuple[Any, ...]
WrittenCell = tuple[str, tuple[Any, ...]]  # A cell's kind, and its tokens or (op, token) pairs.


@cache
def is_word(token: str) -> bool:
    return token not in ("true", "false") and bool(re.match(WORD, token))


@cache
def plain_token(token: str) -> str:
    if is_word(token):
        return unicodedata.normalize("NFC", token)
    return token if token.startswith('"') else VARIANTS.get(token, token.translate(PLAIN_DIGITS))


def tokens_of(text: str) -> list[str]:
    """The tokens of a line, up to its comment or citation."""
    found = TOKEN.findall(text.rstrip())
    tokens = list(map(plain_token, found[:-1] if found and found[-1][0] == "#" else found))
    cite = tokens.index("@") if "@" in tokens else len(tokens)
    is_cite = all(token[0] in '@,"' or is_word(token) for token in tokens[cite:])
    return tokens[:cite] if is_cite else tokens


@cache
def own_literal(token: str) -> Node:
    """A literal in its own unit, as an expression reads it."""
    if token in ("true", "false"):
        return literal(token == "true", BOOL)
    if len(token) > 1 and token[0] == token[-1] == '"':
        return literal(token[1:-1], Type("string"))
    if found := AMOUNT_PARTS.fullmatch(token.replace("_", "")):
        whole, decimals, myriad, unit = found.groups("")
        number = fraction(int(whole + decimals) * MYRIADS[myriad], 10 ** len(decimals))
        if unit == "%":
            return literal(number / 100, RATE, 100 * 10 ** len(decimals))
        return literal(number, Type(measure(unit)[0], "円" if unit == "JPY" else unit))
    day = from_text(token, Type("date"))
    need(day is not None, "text", f"expected a literal, found '{token}'")
    return literal(day, Type("date"))


def converted(token: str, type_: Type) -> Value:
    """A literal's value in a known type."""
    node = own_literal(token)
    if node.type.kind != type_.kind:
        raise Failed("text", f"{token} is not of the type {type_.kind}")
    value = in_unit(node.value, node.type, type_)
    need(value is not None, "text", f"{token} is in another currency")
    return value


def in_unit(value: Value, ours: Type, theirs: Type) -> Value:
    """None if the two types are not of one dimension."""
    if ours.kind != theirs.kind:
        return value if {ours.kind, theirs.kind} == FACTORS else None
    if ours.unit == theirs.unit:
        return value
    (_, currency, written), (_, other, wanted) = measure(ours.unit), measure(theirs.unit)
    freezing = {"℉": 32}
    base = (value - freezing.get(ours.unit, 0)) * written
    return base / wanted + freezing.get(theirs.unit, 0) if currency == other else None


class Prefix(str):
    """Of every name that an applied file declares, but for a standard enum that its caller has."""

    shared: Collection[str] = ()

    def enum(self, name: str) -> str:
        return name if name in self.shared else self + name


class Line:
    """The tokens of one line, taken from the left. A `prefix` is that of an applied file."""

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

    def type(self, prefix: Prefix) -> Type:
        word = self.after(":")
        if self.skip("["):
            if word == "rate":
                type_ = Type(word, step=converted(self.after("step"), RATE))
            else:
                unit, tax = self.take(), self.take() if self.skip(",") else ""
                type_ = Type(word, "円" if unit == "JPY" else unit, tax)
            self.take("]")
        elif word in ("bool", "number", "date", "string", "rate", "money"):
            type_ = Type(word, "円" if word == "money" else "")
        else:
            type_ = Type("enum", enum=prefix.enum(word))
        return type_._replace(optional=self.skip("?"))

    def comparisons(self) -> tuple[tuple[str, str], ...]:
        pairs = [(self.take(*INEQUALITIES), self.take())]
        while self.peek() in INEQUALITIES:
            pairs.append((self.take(), self.take()))
        return tuple(pairs)

    def range(self, type_: Type) -> Bounds:
        self.take("range")
        return [(op, converted(token, type_)) for op, token in self.comparisons()]

    def cell(self) -> WrittenCell:
        first = self.peek()
        if first in INEQUALITIES:
            return "bounds", self.comparisons()
        if first in ("-", "not", "starts_with"):
            if self.take() == "-":
                return "any", ()
            self.skip(":")
            return first, tuple(self.listed(self.take))
        return "in", tuple(self.listed(self.take))

    def field(self, prefix: Prefix) -> tuple[str, Type, Bounds]:
        name, type_, bounds = self.name(), self.type(prefix), []
        while self.peek() in ("range", "contract_only"):
            bounds += [] if self.skip("contract_only") else self.range(type_)
        if type_.kind == "rate" and not bounds:
            bounds = [(">=", ZERO), ("<=", ONE)]
        if type_.kind == "date":
            for ops, limit in (((">=", ">"), "0001-01-01"), (("<=", "<"), "9999-12-31")):
                if not any(op in ops for op, _ in bounds):
                    bounds.append((ops[0], from_text(limit, type_) or ZERO))
        return name, type_, bounds

    def shape(self) -> str | None:
        """Where an input is read from. The rest of the path belongs to the contract's reading."""
        if not self.skip("from"):
            return None
        if self.peek() in ("any", "all", "count") and is_word(self.peek(1)):
            self.take()
        shape = self.take()
        self.rest.clear()
        return shape

    def output(self, prefix: Prefix) -> tuple[str, Type, Rounding]:
        name, type_ = self.name(), self.type(prefix)
        if not self.skip("round"):
            return name, type_, None
        mode, grid = self.take(), converted(self.after("("), type_)
        self.take(")")
        if type_.kind == "rate" and not type_.step:
            type_ = type_._replace(step=grid)
        return name, type_, (mode, grid)

    def output_column(self, prefix: Prefix) -> tuple[str, Type | None]:
        return prefix + self.name(), self.type(prefix) if self.peek() == ":" else None

    def barred(self, read: Callable[[], T]) -> T:
        """One field of a header or a row, and the bar after it."""
        item = read()
        self.take("|")
        return item

    def cells(self, width: int, known: dict[tuple[str, ...], WrittenCell]) -> list[WrittenCell]:
        """This many cells, each with its bar. `known` holds those that were read before."""
        tokens, start, cells = tuple(reversed(self.rest)), 0, []
        need(tokens.count("|") >= width, "text", f"line {self.number} has too few cells")
        for _ in range(width):
            end = tokens.index("|", start) + 1
            field, start = tokens[start:end], end
            if field not in known:
                alone = Line(self.number, field)
                known[field] = alone.barred(alone.cell)  # The only bar is the last token.
            cells.append(known[field])
        del self.rest[len(tokens) - start :]
        return cells


class WrittenRow(NamedTuple):
    number: int
    label: str
    line: int
    cells: list[WrittenCell]
    outputs: list[str]


class WrittenTable:
    def __init__(self, name: str, clause: bool) -> None:
        self.name, self.clause, self.policy = name, clause, "unique"
        self.overrides: list[str] = []
        self.inputs: list[str] = []
        self.outputs: list[tuple[str, Type | None]] = []
        self.rows: list[WrittenRow] = []


def written_table(line: Line, body: list[Line], prefix: Prefix) -> WrittenTable:
    table = WrittenTable(prefix + line.name(), clause=False)
    known: dict[tuple[str, ...], WrittenCell] = {}
    for part in body:
        if table.outputs:
            label = "" if part.peek() == "|" else part.take()
            part.take("|")
            cells = part.cells(len(table.inputs), known)
            outputs = [part.barred(part.take) for _ in table.outputs]
            table.rows.append(WrittenRow(len(table.rows) + 1, label, part.number, cells, outputs))
        elif part.skip("policy"):
            table.policy = part.take()
        elif part.skip("overrides"):
            table.overrides += [prefix + ref for ref in part.listed(part.take)]
        else:
            part.take("|")
            while part.peek() != "->":
                table.inputs.append(prefix + part.barred(part.take))
            while part.rest:
                part.skip("->")
                table.outputs.append(part.output_column(prefix))
                part.take("|")
    return table


def written_clause(line: Line, body: list[Line], prefix: Prefix) -> WrittenTable:
    clause = WrittenTable(prefix + line.name(), clause=True)
    line.take("->")
    clause.outputs.append(line.output_column(prefix))
    whens, cells, thens = [], [], []
    for part in body:
        word = part.take("when", "then", "overrides")
        if word == "overrides":
            clause.overrides += [prefix + ref for ref in part.listed(part.take)]
        elif word == "then":
            thens.append(part.take())
        else:
            whens.append(part.number)
            more = not part.skip("always")
            while more:
                clause.inputs.append(prefix + part.take())
                cells.append(part.cell())
                more = part.skip("and")
    need(len(whens) == len(thens) == 1, "text", "a clause has one `when` and one `then`")
    clause.rows.append(WrittenRow(1, "", whens[0], cells, thens))
    return clause


def sections_of(content: bytes) -> list[tuple[str, Line, list[Line]]]:
    """Each section's head word, the rest of its first line, and its other lines."""
    sections: list[tuple[str, Line, list[Line]]] = []
    heads, is_open = set(HEADS.split()), False
    for number, text in enumerate(content.decode("utf-8-sig").split("\n"), 1):
        line = Line(number, tokens_of(text))
        is_shape = line.peek() == "shape" and is_word(line.peek(1))
        if is_shape or (line.peek() in heads and line.peek(1) not in (":", "(", "->")):
            sections.append((line.take(), line, []))
            is_open = True
        elif line.rest:
            need(is_open, "text", f"line {number} belongs to no section")
            sections[-1][2].append(line)
        elif not text.strip():
            is_open = False
    return sections


# ==== 10. Reading back ============================================================================


def agree(written: object, certified: object, what: str) -> None:
    need(written == certified, "text", f"the file and the certificate differ on {what}")


def outline(node: Node) -> Outline:
    """What an expression says, without what was worked out from it."""
    if node.op == "literal":
        return node.op, node.value, node.type.stepless._replace(optional=False), node.extent
    return node.op, node.value, *map(outline, node.operands)


def is_amount(node: Node, written: Outline) -> bool:
    """Whether a literal is the written one, perhaps in another unit of its dimension."""
    if node.op != "literal" or written[0] != "literal" or outline(node) == written:
        return outline(node) == written
    _, value, type_, _ = written
    if node.type.tax or (type_.kind, type_.unit) == (node.type.kind, node.type.unit):
        return False
    return bool(in_unit(value, type_, node.type) == node.value)


def before_conversion(node: Node) -> Node | None:
    """The `x` of `x / a * b`, if that is the same amount as `x` and keeps its tax flag."""
    if node.op != "*" or node.operands[0].op != "/" or node.operands[1].op != "literal":
        return None
    (x, a), b = node.operands[0].operands, node.operands[1]
    # `held` has the flag of whatever it holds, which its type does not show.
    keeps_flag = x.type.tax == b.type.tax and "held" not in names_in(x)
    return x if keeps_flag and in_unit(a.value, a.type, b.type) == b.value else None


def says(root: Node, text: Outline) -> bool:
    """Whether an expression is the written one, but for exact conversions of units."""
    known: dict[tuple[int, int], bool] = {}

    def agrees(node: Node, written: Outline) -> bool:
        if node.op == "literal":
            return is_amount(node, written)
        if (key := (id(node), id(written))) not in known:
            same = (node.op, node.value, len(node.operands)) == (*written[:2], len(written) - 2)
            if same and node.op in MODES and node.type.kind == "temperature":
                same = outline(node.operands[1]) == written[3]  # A difference does not convert.
            same = same and all(map(agrees, node.operands, written[2:]))
            inner = None if same else before_conversion(node)
            known[key] = same or (inner is not None and agrees(inner, written))
        return known[key]

    return agrees(root, text)


def claims_just(definition: Definition, bounds: Bounds, type_: Type) -> bool:
    """Whether the definition's claim implies each bound, moved inward by no more than one step."""
    for op, bound in bounds:
        end = definition.claim[op in ("<", "<=")] if definition.claim else None
        if end is None or not COMPARISONS[op](end, bound):
            return False
        if not COMPARISONS["<=" if op in ("<", ">") else "<"](abs(end - bound), type_.step or ONE):
            return False
    return True


class Found:
    """What a rule's file, and the files that it applies, have said so far."""

    def __init__(self, data: Json, model: Model, reservations: Reservations) -> None:
        self.data, self.model, self.reservations, rule = data, model, reservations, model.rule
        self.items = {s.name: s for s in rule.all_items if not isinstance(s, RowSet)}
        self.set_of = {table: rowset for rowset in rule.sets for table in rowset.tables}
        self.last_member = {
            (self.set_of[name].name, table.applied_by): name for name, table in rule.tables.items()
        }
        self.contracts = data["contracts"]
        self.seen: defaultdict[str, list[Any]] = defaultdict(list)
        folds = [each.name for each in self.items.values() if isinstance(each, Fold)]
        self.in_scope = {*rule.inputs, *rule.fields, *folds}
        self.column_types: dict[str, Type] = {}  # Given by the output, or else the first table.
        self.overridable: dict[str, list[Overridden]] = {}  # By the name after `overrides`.
        self.overrides: dict[str, list[Overridden]] = {}

    def trust_apply(self, name: str, path: str) -> None:
        """For want of the applied file, counts all that is said to come from it as found."""
        rule = self.model.rule
        names = [s.name for s in self.items.values() if getattr(s, "applied_by", "") == name]
        tables = {table.name: table for table in rule.tables.values() if table.applied_by == name}
        self.seen["enums"] += [enum for enum in rule.enums if enum.startswith(f"{name}:")]
        self.seen["steps"] += names
        self.seen["tables"] += tables
        self.in_scope.update(names)
        for table in tables.values():
            self.overrides[table.name] = table.overrides
            self.overridable |= {f"{r.table}:{r.label}": [(r.table, r.number)] for r in table.rows}
            self.overridable[table.name] = [(table.name, None)]
            for column in self.set_of[table.name].outputs:
                self.column_types.setdefault(column, rule.names[column].type)
                self.in_scope.add(column)
        brought = ", ".join([*names, *tables])
        self.reservations.trusted.append(
            f"what apply {name} brought in ({brought}): {path} is missing"
        )

    def check_nothing_added(self) -> None:
        rule, seen = self.model.rule, self.seen
        agree(len(seen["rule"]), 1, "the heading")
        agree(seen["inputs"], rule.inputs, "the inputs")
        agree(seen["elements"], [] if rule.elements is None else [rule.elements], "the elements")
        agree(seen["fields"], rule.fields, "the fields")
        agree(seen["outputs"], list(rule.outputs), "the outputs")
        agree(seen["constraints"], self.data["constraints"], "the constraints")
        agree(len(seen["machine"]), int(rule.machine is not None), "the machine")
        agree(seen["shapes"], [item["shape"] for item in self.contracts], "the shapes")
        named = {"enums": rule.enums, "groups": self.data["groups"], "steps": self.items}
        for what, certified in (*named.items(), ("tables", rule.tables)):
            agree(sorted(seen[what]), sorted(certified), f"which {what} there are")
        position = {name: n for n, name in enumerate(seen["tables"])}
        for rowset in rule.sets:
            names = list(rowset.tables)
            agree(sorted(names, key=position.__getitem__), names, f"the order of {rowset.name}")
            written = [rule.tables[name]._replace(overrides=self.overrides[name]) for name in names]
            for name, beaten in precedence(written).items():
                agree(beaten, rowset.overridden[name], f"what {name} overrides")


class Reader:
    """Reads a rule's file, and requires each thing in it to be just what the certificate says."""

    skipped: tuple[str, ...] = ("description", "source", "sequence", "scenario", "examples")

    def __init__(self, found: Found, path: str, applied_by: str = "") -> None:
        self.found, self.rule, self.seen = found, found.model.rule, found.seen
        self.path, self.applied_by = path, applied_by
        self.prefix = Prefix(applied_by and f"{applied_by}:")
        standard = (name for name, _ in STANDARD_ENUMS.values())
        self.prefix.shared = [n for n in standard if self.prefix + n not in self.rule.enums]
        self.groups: dict[str, list[str]] = {}
        self.outputs: dict[str, tuple[Type, Rounding]] = {}
        self.excepted: set[str] = set()
        self.apply_line = 0

    def check(self, content: bytes) -> None:
        # Declarations are visible from the top of the file, and a fold and a result see every item.
        order = {"group": -1, "inputs": -1, "outputs": -1, "fold": 1, "result": 1}
        for head, line, body in sorted(sections_of(content), key=lambda s: order.get(s[0], 0)):
            if head in self.skipped:
                continue
            with within(f"line {line.number}"):
                getattr(self, f"read_{head}")(line, body)
                for part in (line, *body):
                    part.end()

    def beside(self, written: str) -> bytes | None:
        """A file that the rule names, if it is there. Its name may be composed in another way."""
        for name in (written, *(unicodedata.normalize(form, written) for form in ("NFC", "NFD"))):
            if os.path.isfile(path := os.path.join(os.path.dirname(self.path), name)):
                return read_limited(path, MAX_RULE_BYTES)
        return None

    # ---- Words, cells and expressions

    def type_of(self, name: str) -> Type:
        need(name in self.rule.names, "text", f"the certificate has no {name}")
        return self.rule.names[name].type

    def item(self, name: str, kind: type[T]) -> T:
        item = self.found.items.get(name)
        if not isinstance(item, kind):
            raise Failed("text", f"the certificate has no such step as {name}")
        agree(self.applied_by, getattr(item, "applied_by", ""), f"where {name} comes from")
        self.seen["steps"].append(name)
        self.found.in_scope.add(name)
        return item

    def member(self, word: str, type_: Type) -> str | None:
        """The enum value that a word spells, if any. A prefecture has two spellings."""
        values = self.rule.enums.get(type_.enum, {})
        if word not in values and word in RESPELT and list(values) in (JAPANESE, LATIN):
            word = RESPELT[word]
        return word if word in values else None

    def members(self, token: str, type_: Type) -> list[Value]:
        if token == "none":
            return [None]
        if not is_word(token):
            return [converted(token, type_)]
        words = [token] if self.member(token, type_) else self.groups.get(token, [token])
        values = [self.member(word, type_) for word in words]
        need(all(values), "text", f"{token} is not a value or group of {type_.enum or type_.kind}")
        return values

    def cell(self, written: WrittenCell, type_: Type) -> Cell:
        kind, items = written
        if kind == "bounds":
            return Cell(kind, frozenset((op, converted(token, type_)) for op, token in items))
        return Cell(kind, frozenset(v for token in items for v in self.members(token, type_)))

    def output_cell(self, token: str, type_: Type) -> tuple[str, Value]:
        if token == "none" or not is_word(token):
            return "literal", self.members(token, type_)[0]
        name = self.prefix + token
        is_name = name in self.found.in_scope and self.type_of(name).enum == type_.enum
        value = None if is_name else self.member(token, type_)
        return ("literal", value) if value else ("name", name)

    def expression(self, line: Line, power: int = 1) -> Outline:
        """The outline of an expression whose operators bind at least this tightly."""
        token = line.take()
        if token == "(":
            left = self.expression(line)
            line.take(")")
        elif is_word(token) and line.skip("("):
            left = token, None, self.expression(line)
            while line.take(",", ")") == ",":
                if token in ("min", "max") and len(left) == 4:
                    left = token, None, left
                left += (self.expression(line),)
        else:
            left = ("name", self.prefix + token) if is_word(token) else outline(own_literal(token))
        while BINDING_POWER.get(line.peek(), 0) >= power:
            op = line.take()
            left = op, None, left, self.expression(line, BINDING_POWER[op] + 1)
        return left

    # ---- Declarations. Each section is read by the method named after its head word.

    def read_rule(self, line: Line, body: list[Line]) -> None:
        heading = self.found.data["rule"]
        agree(line.name(), heading["name"], "the rule's name")
        version = "".join(line.take() for _ in range(len(line.rest))).removeprefix("v")
        agree(version, "".join(tokens_of(heading["version"])), "the version")
        self.seen["rule"].append(line)

    def read_import(self, line: Line, body: list[Line]) -> None:
        if line.peek() in ("proto", "jsonschema"):
            line.rest.clear()
            return
        path = "/".join(line.listed(line.take, "/"))
        need(path in STANDARD_ENUMS, "text", f"{path} cannot be imported")
        if self.prefix + STANDARD_ENUMS[path][0] not in self.seen["enums"]:
            self.agree_on_enum(*STANDARD_ENUMS[path])

    def read_shape(self, line: Line, body: list[Line]) -> None:
        name, _, written = line.name(), line.after("="), converted(line.take(), Type("string"))
        line.rest.clear()
        for item in self.found.contracts:
            if item["shape"] == name:
                agree(written, item["file"], f"the file of shape {name}")
                self.seen["shapes"].append(name)
                for path, digest in [(written, item["sha256"]), *item["imports"].items()]:
                    content = self.beside(path)
                    if content is None:
                        self.found.reservations.trusted.append(
                            f"the digest of {path}, which is missing"
                        )
                    else:
                        same = hashlib.sha256(content).hexdigest() == digest
                        need(same, "digest", f"it was made from another {path}")

    def read_enum(self, line: Line, body: list[Line]) -> None:
        def value() -> str:
            word = unicodedata.normalize("NFC", line.name().strip('"'))
            line.skip("default")
            return word

        name = line.name()
        line.take("=")
        self.agree_on_enum(name, line.listed(value, "|"))

    def agree_on_enum(self, name: str, values: list[str]) -> None:
        agree(values, list(self.rule.enums.get(self.prefix.enum(name), ())), f"enum {name}")
        if name not in self.prefix.shared:
            self.seen["enums"].append(self.prefix + name)

    def read_group(self, line: Line, body: list[Line]) -> None:
        name = line.name()
        line.take("=")
        self.groups[name] = line.listed(line.take)
        if not self.applied_by:
            written, certified = (
                {min(word, RESPELT.get(word, word)) for word in words}
                for words in (self.groups[name], self.found.data["groups"].get(name, []))
            )
            agree(written, certified, f"group {name}")
            self.seen["groups"].append(name)

    def read_inputs(self, line: Line, body: list[Line]) -> None:
        self.seen["inputs"] += map(self.field, body)

    def read_elements(self, line: Line, body: list[Line]) -> None:
        self.seen["elements"].append(line.name())
        self.seen["fields"] += map(self.field, body)

    def field(self, line: Line) -> str:
        name, type_, bounds = line.field(self.prefix)
        agree(type_, self.type_of(name), f"the type of {name}")
        agree(line.shape(), self.rule.shapes.get(name), f"where {name} is read from")
        if type_.kind in ORDERED:
            self.agree_on_range(name, bounds)
        return name

    def agree_on_range(self, name: str, bounds: Bounds) -> None:
        step, present, _, _ = self.found.model.variables[name]
        # An unwritten end is the limit of int64. A written one past it must not be cut to fit.
        sides = {op[0] for op, _ in bounds}
        widest = -INT64 - (">" in sides), INT64 + ("<" in sides)
        agree(bounded(widest, bounds, step), present, f"the range of {name}")

    def read_outputs(self, line: Line, body: list[Line]) -> None:
        for part in body:
            name, type_, rounding = part.output(self.prefix)
            self.outputs[name] = type_, rounding
            self.found.column_types[self.prefix + name] = type_
            if not self.applied_by:
                need(name in self.rule.outputs, "text", f"the certificate has no output {name}")
                output = self.rule.outputs[name]
                agree(
                    (type_, rounding), (output.type, rounding_of(output.rounded)), f"output {name}"
                )
                self.seen["outputs"].append(name)

    def read_constraint(self, line: Line, body: list[Line]) -> None:
        self.seen["constraints"].append([line.take(), line.take(), line.take()])

    # ---- Definitions and lists

    def definition(self, line: Line, name: str, kind: str, type_: Type) -> Definition:
        item = self.item(self.prefix + name, Definition)
        agree(kind, item.kind, f"what {name} is")
        agree(type_, self.type_of(item.name), f"the type of {name}")
        line.take("=")
        agree(says(item.expression, self.expression(line)), True, f"the expression of {name}")
        return item

    def read_define(self, line: Line, body: list[Line]) -> None:
        self.definition(line, line.name(), "define", line.type(self.prefix))

    def read_derive(self, line: Line, body: list[Line]) -> None:
        name, type_ = line.name(), line.type(self.prefix)
        item = self.definition(line, name, "derive", type_)
        bounds = (body[0] if body else line).range(type_)
        agree(claims_just(item, bounds, type_), True, f"the range of {name}")

    def read_result(self, line: Line, body: list[Line]) -> None:
        name = line.take()
        agree([name], list(self.outputs)[:1], "the first output")
        self.definition(line, "result", "result", self.outputs[name][0])

    def read_count(self, line: Line, body: list[Line]) -> None:
        tally = self.tally(line, "count", "where")
        token = line.take() if line.skip("=") else "true"
        agree(self.members(token, self.type_of(tally.column)), [tally.counted], "what is counted")
        self.agree_on_range(tally.name, [(">=", ZERO), *line.range(NUMBER)])

    def read_sum(self, line: Line, body: list[Line]) -> None:
        name = self.tally(line, "sum", "of").name
        self.agree_on_range(name, [(">=", ZERO), *line.range(self.type_of(name))])

    def tally(self, line: Line, kind: str, link: str) -> Tally:
        item = self.item(line.name(), Tally)
        written = kind, line.after("over"), line.after(link)
        agree(written, (item.kind, self.rule.elements, item.column), f"{kind} {item.name}")
        return item

    def read_fold(self, line: Line, body: list[Line]) -> None:
        fold = self.item(next(iter(self.rule.outputs)), Fold)
        agree((line.take(), line.after("over")), (fold.column, self.rule.elements), "the fold")
        type_, written = self.type_of(fold.name), list[Outline]()

        def answer(part: Line) -> Outline:
            """An expression, in which a lone word may be an enum value."""
            found = self.expression(part)
            op, value = self.output_cell(found[1], type_) if found[0] == "name" else ("", None)
            return outline(literal(value, type_)) if op == "literal" else found

        for part in body:
            case = part.take()
            part.take("->")
            if case in ("empty", "exhausted"):
                written.append((case, "", answer(part)))
                continue
            action = part.take()
            action = "stop_with" if action == "stop" and part.skip("with") else action
            values = [answer(part)] if part.rest else []
            keys = [self.expression(part)] if part.skip("by") else []
            case = self.member(case, self.type_of(fold.column)) or case
            written.append((case, action, *values, *keys))
        ends = {"empty": Arm("", (fold.empty,)), "exhausted": Arm("", (fold.exhausted,))}
        arms = {(case, it.action): it for case, it in (*fold.arms.items(), *ends.items())}
        certified = [(*key, len(arm.expressions)) for key, arm in arms.items()]
        shapes = [(case, action, len(parts)) for case, action, *parts in written]
        agree(Counter(shapes), Counter(certified), "the fold's arms")
        for case, action, *parts in written:
            agree(all(map(says, arms[case, action].expressions, parts)), True, "the fold's arms")

    # ---- Tables and clauses

    def read_table(self, line: Line, body: list[Line]) -> None:
        self.agree_on_table(written_table(line, body, self.prefix))

    def read_clause(self, line: Line, body: list[Line]) -> None:
        self.agree_on_table(written_clause(line, body, self.prefix))

    def agree_on_table(self, written: WrittenTable) -> None:
        found, name, rows = self.found, written.name, self.kept_rows(written)
        for column, stated in written.outputs:
            if stated:
                known = found.column_types.setdefault(column, stated)
                agree(similar(stated, known), True, f"the type of {column}")
        if self.applied_by and not rows:
            return
        need(name in self.rule.tables, "text", f"the certificate has no table {name}")
        table, rowset = self.rule.tables[name], found.set_of[name]
        self.seen["tables"].append(name)
        agree(self.applied_by, table.applied_by, f"where {name} comes from")
        agree(
            (written.clause, written.policy), (table.clause, table.policy), f"the policy of {name}"
        )
        agree(written.inputs, table.inputs, "the input columns")
        agree([column for column, _ in written.outputs], rowset.outputs, "the output columns")
        for column in rowset.outputs:
            known = found.column_types.get(column, Type("unstated"))
            agree(known, self.type_of(column), f"the type of {column}")

        is_same = cache(lambda item, column, cell: self.cell(item, self.type_of(column)) == cell)
        output_cell = cache(lambda token, column: self.output_cell(token, self.type_of(column)))
        agree(len(rows), len(table.rows), f"the number of rows in {name}")
        for ours, theirs in zip(rows, table.rows, strict=True):
            location = ours.number, ours.label, self.apply_line or ours.line
            cells_agree = all(map(is_same, ours.cells, table.inputs, theirs.cells))
            outputs = list(map(output_cell, ours.outputs, rowset.outputs))
            certified = True, [(node.op, node.value) for node in theirs.outputs]
            what = f"{name} row {ours.number}"
            agree((cells_agree, outputs), certified, what)
            agree(location, (theirs.number, theirs.label, theirs.line), f"the place of {what}")
        if name == found.last_member[rowset.name, self.applied_by]:
            found.in_scope.update(rowset.outputs)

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
        name, written = line.name(), converted(line.after("="), Type("string"))
        content = self.beside(written)
        if content is None:
            self.found.trust_apply(name, written)
            for part in (line, *body):
                part.rest.clear()
            return
        pin = f"sha256:{hashlib.sha256(content).hexdigest()[:16]}"
        need(line.rest and line.take().lower() == pin, "digest", f"{written} is not as pinned")
        with within(written):
            AppliedReader(self, name, line.number, body).check(content)

    def read_machine(self, line: Line, body: list[Line]) -> None:
        machine = self.rule.machine
        need(machine, "text", "the certificate has no machine")
        agree((line.name(), line.after("over")), (machine["name"], machine["table"]), "the machine")
        state_type = self.type_of(machine["carry"][0])

        def states(part: Line) -> set[Value]:
            return {v for word in part.listed(part.take) for v in self.members(word, state_type)}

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
                found[word].append((output, self.cell(part.cell(), self.outputs[output][0])))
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

    skipped = (*Reader.skipped, "rule", "shape", "machine")

    def __init__(self, caller: Reader, name: str, line_number: int, body: list[Line]) -> None:
        super().__init__(caller.found, caller.path, name)
        self.caller, self.apply_line, self.has_result = caller, line_number, False
        self.bindings: dict[str, Line] = {}
        self.renamed: dict[str, str] = {}
        for part in body:
            word = part.take()
            if word == "except":
                self.excepted.update(self.prefix + ref for ref in part.listed(part.take))
            elif part.take("=", "->") == "=":
                self.bindings[word] = part  # The caller refuses a line that is left unread.
            else:
                self.renamed[word] = part.name()

    def check(self, content: bytes) -> None:
        super().check(content)
        known = self.excepted <= self.found.overridable.keys() and self.renamed.keys() <= {
            *self.outputs
        }
        need(known, "text", "the apply names something that this file does not have")
        for position, (name, (type_, rounding)) in enumerate(self.outputs.items()):
            value = "name", self.prefix + ("result" if self.has_result and not position else name)
            item = self.item(self.renamed.get(name, name), Definition)
            node, stated = item.expression, self.type_of(item.name)
            if node.op == "remap":  # Prefectures, into the caller's spelling.
                standard = [name for name, _ in STANDARD_ENUMS.values()]
                sides = type_.enum.removeprefix(self.prefix), stated.enum
                agree(all(side in standard for side in sides), True, f"the type of {item.name}")
                type_ = type_._replace(enum=stated.enum)
                self.agree_on_remap(item, {})
            agree(type_, stated, f"the type of {item.name}")
            operand = node.operands[0] if rounding or node.op == "remap" else node
            certified = item.kind, outline(operand), rounding_of(node)
            agree(("define", value, rounding), certified, f"output {name}")

    def read_inputs(self, line: Line, body: list[Line]) -> None:
        for part in body:
            name, type_, bounds = part.field(self.prefix)
            part.shape()
            need(name in self.bindings, "text", f"{name} is not bound")
            binding = self.bindings[name]
            token, item = binding.take(), self.item(self.prefix + name, Definition)
            agree(("binding", type_), (item.kind, self.type_of(item.name)), f"the type of {name}")
            node, what = item.expression, f"what {name} is bound to"
            ours = self.type_of(token) if token in self.found.in_scope else Type("literal")
            if type_.enum and ours.enum and (ours.enum != type_.enum or binding.peek() == "with"):
                agree(("remap", {token}), (node.op, names_in(node)), what)
                pairs = binding.listed(binding.arrow) if binding.skip("with") else []
                self.agree_on_remap(item, {self.member(a, ours) or a: b for a, b in pairs})
            else:
                agree(self.caller.output_cell(token, type_), (node.op, node.value), what)
            if item.claim or not type_.optional:
                agree(claims_just(item, bounds, type_), True, f"the range of {name}")
            elif not all(COMPARISONS[op](end, n) for op, n in bounds for end in node.extent[:2]):
                self.found.reservations.trusted.append(f"that {item.name} stays in its range")

    def agree_on_remap(self, item: Definition, pairs: dict[str, str]) -> None:
        """A value goes where the pairs send it, or else to the value of the same name."""
        values = self.rule.enums[item.expression.operands[0].type.enum]
        image = self.type_of(item.name)
        written = {ours: self.member(pairs.get(ours, ours), image) for ours in [*values, *pairs]}
        certified = {ours: theirs for ours, theirs in item.expression.value.items() if ours}
        agree(written, certified, f"how {item.name} maps its values")

    def read_constraint(self, line: Line, body: list[Line]) -> None:
        written = " ".join(line.take() for _ in range(3))
        self.found.reservations.trusted.append(f"that apply {self.applied_by} meets {written}")

    def read_result(self, line: Line, body: list[Line]) -> None:
        """It is called `result` only if the output's own name is taken by another value."""
        name = line.take()
        agree([name], list(self.outputs)[:1], "the first output")
        self.has_result = self.prefix + "result" in self.found.items
        type_ = self.outputs[name][0]
        self.definition(line, "result" if self.has_result else name, "define", type_)

    def read_apply(self, line: Line, body: list[Line]) -> None:
        raise Failed("text", "a rule with an apply or a list cannot be applied")

    read_elements = read_fold = read_count = read_sum = read_apply


# ==== 11. Command line ============================================================================


def recheck(data: Json, rule_path: str | None) -> Reservations:
    """Raises Failed unless the certificate holds, for this rule file if one is given."""
    if data["format"] != "rulec-certificate" or exactly(int, data["version"]) != 1:
        raise Unreadable("this program reads only version 1 of rulec-certificate")
    reservations, content = Reservations(exactly(str, data["rule"]["name"])), b""
    if rule_path is not None:
        content = read_limited(rule_path, MAX_RULE_BYTES)
        digest = hashlib.sha256(content).hexdigest()
        need(digest == data["rule"]["sha256"], "digest", "it was made from another file")
    model = prove(Rule(data), reservations)
    evaluator = Evaluator(model)
    replay_reach_calls(evaluator)
    if model.unproved:
        try_unproved_claims(evaluator)
    if model.rule.machine is not None:
        check_machine(evaluator, reservations)
    check_contracts(data["contracts"], model.rule, reservations)
    if rule_path is None:
        reservations.trusted.append(
            "that the certificate describes your rule; give --rule to check"
        )
    else:
        found = Found(data, model, reservations)
        Reader(found, rule_path).check(content)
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
