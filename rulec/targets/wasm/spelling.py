"""Spells values and expressions in WAT.

A value is one piece of code for each of its slots: an optional's flag and then its payload, a
string's address and then its length.
"""

import struct
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import accumulate
from typing import assert_never

from msgspec.structs import replace

from rulec.lower.operations import (
    INT,
    All,
    Among,
    AnyOf,
    Arithmetic,
    Array,
    Between,
    Call,
    Compare,
    Comparison,
    Const,
    Descend,
    Digits,
    EmptyList,
    Expr,
    IntegerOperator,
    IsKind,
    IsPresent,
    Item,
    ListItem,
    Magnitude,
    Match,
    Negate,
    NoElements,
    Not,
    Pick,
    Position,
    Rank,
    StartsWith,
    Unwrap,
    ValueType,
    Variable,
    Wrap,
    nodes,
    variables_in,
)
from rulec.targets.naming import Conventions, Names
from rulec.targets.wasm import abi
from rulec.targets.wasm.hashing import hash_table
from rulec.targets.wasm.interface import Interface

# Nothing is reserved: each name that the module itself declares in a function has a hyphen.
_CONVENTIONS = Conventions(reserved=frozenset())
_ROOM = 84
_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt_s", "<=": "le_s", ">": "gt_s", ">=": "ge_s"}


def form(head: str, *parts: str) -> str:
    """An S-expression, on one line if it is short and has no line comment."""
    line = f"({' '.join([head, *parts])})"
    fits = len(line) <= _ROOM and "\n" not in line and ";;" not in line
    return line if fits else tall(head, *parts)


def tall(head: str, *parts: str) -> str:
    return "\n".join([f"({head}", *parts]).replace("\n", "\n  ") + ")"


def i32(number: int) -> str:
    return f"(i32.const {number})"


def either(conditions: Sequence[str], joiner: str = "i32.or") -> str:
    """Joined in halves, so that a long list stays shallow."""
    if len(conditions) == 1:
        return conditions[0]
    middle = len(conditions) // 2
    return form(joiner, either(conditions[:middle], joiner), either(conditions[middle:], joiner))


def _instruction(op: IntegerOperator) -> str:
    match op:
        case "+" | "-" | "*" | "/" | "%":
            return "i64." + {"+": "add", "-": "sub", "*": "mul", "/": "div_s", "%": "rem_s"}[op]
        case "min":
            return "call $least-of"
        case "max":
            return "call $greatest-of"


def _needs_its_guard(expr: Expr) -> bool:
    """It may divide by zero, or read what the caller never wrote."""
    return any(
        isinstance(node, Unwrap) or (isinstance(node, Arithmetic) and node.op in ("/", "%"))
        for node in nodes(expr)
    )


class Texts:
    """The module's constant strings. Each gets its address when it is first asked for."""

    def __init__(self, start: int) -> None:
        self.addresses: dict[str, int] = {}
        self.end = start

    def __call__(self, text: str) -> list[str]:
        return [i32(self.address(text)), i32(len(text.encode()))]

    def address(self, text: str) -> int:
        if text and text not in self.addresses:
            self.addresses[text] = self.end
            self.end = abi.aligned(self.end + len(text.encode()), 4)
        return self.addresses.get(text, 0)


class WatSpelling:
    def __init__(self, interface: Interface) -> None:
        program = interface.program
        self.interface, self.names = interface, Names(program, _CONVENTIONS)
        self.enum_sizes = {enum.name: len(enum.values) for enum in program.enums}
        self._indexes = {
            (enum.name, name): index
            for enum in program.enums
            for index, name in enumerate(enum.names)
        }
        self._widths = {it.variable: it.declared.width for it in (*program.inputs, *program.fields)}
        outputs = abi.record(abi.port_layout(port, self.enum_sizes) for port in program.outputs)
        self.answer = abi.record([outputs, abi.SPAN])
        """The outputs and then the trace. The plain function's answer is the start of this."""
        result_end = abi.aligned(8 + max(self.answer.size, 32), 8)
        strings = [it for it in program.picked if not it.type.enum]
        strings += (it.texts for it in program.matches)
        self.hashed = {it.texts: hash_table(it.texts) for it in program.matches}
        self.names.array.update(
            (table, f"{self.names.array[texts]}-slots") for texts, table in self.hashed.items()
        )
        arrays = [*program.arrays, *self.hashed.values()]
        sizes = [8 * len(it.items) for it in arrays] + [8 * len(it.items) for it in strings]
        *starts, end = accumulate(sizes, initial=result_end)
        self.arrays = dict(zip(arrays, starts, strict=False))
        """Their addresses. They follow the result: its tag, and then the answer or an error."""
        self.text = Texts(start=end)
        self.spans = {}
        for texts, start in zip(strings, starts[len(arrays) :], strict=True):
            spans = (self.text.address(it) | len(it.encode()) << 32 for it in texts.items)
            note = f"the address and the length of each of {texts.note}"
            self.names.array[array := Array(texts.alias, tuple(spans), note)] = self.names.array[
                texts
            ]
            self.arrays[array], self.spans[texts] = start, f"(i32.const {start})"
        self.compares_text = False
        """Whether anything spelled so far does."""

    def layout(self, type_: ValueType) -> abi.Layout:
        return abi.layout(type_, self.enum_sizes)

    def slots(self, variable: Variable) -> list[tuple[str, str]]:
        """The name and the core type of each of its locals."""
        name = self.names.variable[variable]
        return [(f"${name}{s.suffix}", s.core_type) for s in self.layout(variable.type).slots]

    def list_slots(self, over: str) -> list[tuple[str, str]]:
        """The address and the length of one of the caller's lists."""
        name = next(name for each, name in self.names.list.items() if each.name == over)
        return [(f"${name}{slot.suffix}", slot.core_type) for slot in abi.SPAN.slots]

    def item_layout(self, items: Variable) -> abi.Layout:
        return self.layout(replace(items.type, is_list=False))

    def item_address(self, items: Variable, position: str) -> str:
        offset = form("i32.mul", position, i32(self.item_layout(items).size))
        return form("i32.add", self(items)[0], offset)

    def __call__(self, expr: Expr) -> list[str]:
        return self._known(expr) if isinstance(expr, Compare | Between) else self._spelled(expr)

    @cached_property
    def _known(self) -> Callable[[Expr], list[str]]:
        """A long table repeats its tests."""
        return cache(self._spelled)

    def _spelled(self, expr: Expr) -> list[str]:
        match expr:
            case Variable():
                return [f"(local.get {name})" for name, _ in self.slots(expr)]
            case Const():
                return self._constant(expr)
            case Wrap(operand):
                return [i32(1), *self(operand)]
            case Unwrap(operand):
                return self(operand)[1:]
            case Arithmetic(op, left, right):
                return [form(_instruction(op), *self(left), *self(right))]
            case Negate(operand):
                return [form("i64.sub", "(i64.const 0)", *self(operand))]
            case Magnitude():
                return self(expr.as_maximum)
            case Item(array, index):
                offset = form("i32.shl", form("i32.wrap_i64", *self(index)), i32(3))
                return [form("i64.load", form("i32.add", self._address(array), offset))]
            case Rank(array, operand):
                span = self._address(array), i32(len(array.items))
                return [form("call $count-at-most", *span, *self(operand))]
            case Descend(array, point):
                return [form(f"call ${self.names.search[array]}", *(self.test(it) for it in point))]
            case Pick(texts, index) if texts.type.enum:
                return [form("i32.wrap_i64", *self(index))]
            case Pick(texts, index):
                return [
                    form(f"call $text-{it}", self.spans[texts], *self(index))
                    for it in ("address", "length")
                ]
            case Match(texts, operand):
                return [form(f"call ${self.names.search[texts]}", *self(operand))]
            case Position(operand):
                return [form("i64.extend_i32_u", *self(operand))]
            case Digits(operand):
                digits = enumerate(reversed(self.digits(operand)))
                terms = [form("i64.mul", digit, f"(i64.const {10**at})") for at, digit in digits]
                return [either(terms, "i64.add")]
            case Compare(op, left, right):
                return [self._compare(op, left, right)]
            case Between(operand, low, high):
                # What is below the range wraps round to above it.
                above = form("i64.sub", *self(operand), *self(Const(low, INT)))
                return [form("i64.le_u", above, f"(i64.const {high - low})")]
            case Among(operand, members, negated):
                found = self._one_of(operand, members)
                return [form("i32.eqz", found) if negated else found]
            case StartsWith(operand, prefixes):
                pairs = ([*self(operand), *self.text(prefix)] for prefix in prefixes)
                return [either([self._on_text("$starts-with", *pair) for pair in pairs])]
            case IsPresent(operand, negated):
                flag = self(operand)[0]
                return [form("i32.eqz", flag) if negated else flag]
            case Not(operand):
                return [form("i32.eqz", self.test(operand))]
            case All(parts) | AnyOf(parts):
                return [self._joined(parts, conjunction=isinstance(expr, All))]
            case EmptyList(type_, over):
                size = self.layout(replace(type_, is_list=False)).size
                length = f"(local.get {self.list_slots(over)[1][0]})"
                return [form("call $allocate-items", length, i32(size)), i32(0)]
            case ListItem(items, position):
                address = self.item_address(items, form("i32.wrap_i64", *self(position)))
                return [form(slot.load, address) for slot in self.item_layout(items).slots]
            case NoElements(over):
                return [f"(i32.eqz (local.get {self.list_slots(over)[1][0]}))"]
            case IsKind() | Call():
                raise NotImplementedError(f"a component has no {type(expr).__name__}")
            case _:
                assert_never(expr)

    def test(self, expr: Expr) -> str:
        """A condition, as 0 or 1."""
        (value,) = self(expr)
        return value

    def digits(self, text: Expr) -> list[str]:
        """What each byte of a `digits` input is worth."""
        width, (address, _) = self._widths[variables_in(text)[0]], self(text)
        loads = (form(f"i64.load8_u offset={at}", address) for at in range(width))
        return [form("i64.sub", load, f"(i64.const {ord('0')})") for load in loads]

    def _address(self, array: Array) -> str:
        return f"(i32.const {self.arrays[array]} (;{self.names.array[array]};))"

    def data(self, array: Array) -> list[str]:
        """The strings of its data segment."""
        items = struct.pack(f"<{len(array.items)}q", *array.items)
        lines = (items[at : at + 32].hex("\\") for at in range(0, len(items), 32))
        return [f'"\\{line}"' for line in lines]

    def _constant(self, const: Const) -> list[str]:
        match const.value:
            case None:
                return [f"({slot.core_type}.const 0)" for slot in self.layout(const.type).slots]
            case bool(holds):
                return [i32(int(holds))]
            case int(number):
                return [f"(i64.const {number})"]
            case str(name) if enum := const.type.enum:
                label = self.interface.members[enum][name]
                return [f"(i32.const {self._indexes[enum, name]} (;{label};))"]
            case str(text):
                return self.text(text)

    def _compare(self, op: Comparison, left: Expr, right: Expr) -> str:
        operands = [*self(left), *self(right)]
        if left.type.kind == "string":
            same = self._on_text("$same-text", *operands)
            return same if op == "==" else form("i32.eqz", same)
        return form(f"{'i64' if left.type == INT else 'i32'}.{_COMPARISONS[op]}", *operands)

    def _one_of(self, operand: Expr, members: Sequence[Const]) -> str:
        enum = operand.type.enum
        if not enum or self.enum_sizes[enum] > 64:
            return either([self._compare("==", operand, member) for member in members])
        mask = sum(1 << self._indexes[enum, str(member.value)] for member in members)
        bits = form("i64.shr_u", f"(i64.const {mask:#x})", *self(Position(operand)))
        return form("i32.and", form("i32.wrap_i64", bits), i32(1))

    def _on_text(self, function: str, *arguments: str) -> str:
        self.compares_text = True
        return form(f"call {function}", *arguments)

    def _joined(self, parts: Sequence[Expr], conjunction: bool) -> str:
        """`and` and `or` compute both sides, so an `if` stands before a part that needs a guard."""
        cut = next((n for n in range(1, len(parts)) if _needs_its_guard(parts[n])), len(parts))
        start = either(list(map(self.test, parts[:cut])), "i32.and" if conjunction else "i32.or")
        if cut == len(parts):
            return start
        rest = self._joined(parts[cut:], conjunction)
        yes, no = (rest, i32(0)) if conjunction else (i32(1), rest)
        return form("if (result i32)", start, form("then", yes), form("else", no))
