"""Makes calls that must be refused: each is an admitted call with one fault put in."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from rulec.core.expressions import Order
from rulec.core.names import written_name
from rulec.core.rule import Elements, Input, Rule, Sum
from rulec.core.types import FIRST_DAY, LAST_DAY, Type
from rulec.evaluate.arithmetic import number
from rulec.evaluate.wire import call_object, wire_value
from rulec.origin.written import WrittenRule
from rulec.vectors.vector import Vector

_Object: TypeAlias = dict[str, Any]

_LONGEST_LIST = 2000


def faulty_calls(rule: WrittenRule, admitted: list[Vector]) -> Iterator[tuple[str, _Object]]:
    """Candidates, each with a word on its fault. The evaluator says which of them are refused."""
    base, inputs = call_object(rule, admitted[0].call), {given.name: given for given in rule.inputs}
    for given in rule.inputs:
        yield from _with_fault(rule, given, base)
    for constraint in rule.constraints:
        left, right = inputs[constraint.left], inputs[constraint.right]
        for broken in _crossings(left, right, constraint.op):
            yield f"{left.name} is not {constraint.op} {right.name}", base | broken
    sent = [call_object(rule, vector.call) for vector in admitted] if rule.lists else []
    for elements in rule.lists:
        yield from _list_faults(rule, elements, sent)
        yield from _overfull_lists(rule, elements.name, admitted)


def _with_fault(rule: WrittenRule, given: Input, holder: _Object) -> Iterator[tuple[str, _Object]]:
    yield f"{given.name} is missing", {k: v for k, v in holder.items() if k != given.name}
    for fault, value in _wrong_values(rule, given):
        yield f"{given.name} is {fault}", holder | {given.name: value}


def _wrong_values(rule: WrittenRule, given: Input) -> Iterator[tuple[str, object]]:
    type_, limits = given.type, given.range
    if not type_.optional:
        yield "null", None
    if limits is None:
        yield "a number", 1
    else:
        ends = (
            ("below its range", limits.low - type_.wire_step),
            ("above its range", limits.high + type_.wire_step),
        )
        for fault, value in ends:
            if type_.kind != "date" or FIRST_DAY <= value <= LAST_DAY:
                yield fault, wire_value(value, type_)
    if type_.kind == "bool":
        yield "a string", "false"
    elif type_.kind == "enum":
        enum = rule.origin.enums[type_.enum]
        yield "an unknown word", f"{max(enum.names, key=len)}?"
        yield "in another case", enum.names[0].swapcase()
        yield from [("an alias", v.alias) for v in enum.values if v.alias not in enum.names][:1]
    elif limits and type_.kind == "date":
        low = wire_value(limits.low, type_)
        yield from (("no date", f"{low[:4]}-02-30"), ("a day number", int(limits.low)))
        yield "spelled another way", low.replace("-", "/")
    elif limits and not type_.is_numeric:
        yield "a number", int(limits.low)
        for text in _misspelled(wire_value(limits.high, type_), type_):
            yield "spelled another way", text
    elif limits:
        low = wire_value(limits.low, type_)
        yield from (("a string", str(low)), ("true", True), ("a fraction", low % 2**40 + 0.5))
        yield from (("far too large", 9e34), ("2^64 more than a good value", low + 2**64))


def _misspelled(good: str, type_: Type) -> list[str]:
    """Texts that a lenient reader would take for a time or for digits."""
    wide = "".join(chr(ord(c) + 0xFEE0) if c.isdigit() else c for c in good)
    texts = ["", good[1:], good[:-1], f"0{good}", f"{good}\n", f"{good} ", wide]
    texts += [sign + good[1:] for sign in "+- "] + [good[:-1] + other for other in "/: "]
    if type_.kind == "time":
        texts += ["24:00", f"{good[:3]}60", f"{good}:00", good.replace(":", "."), "9:30", "09:-1"]
    return texts


def _crossings(left: Input, right: Input, op: Order) -> Iterator[_Object]:
    """The two inputs at the ends that break the constraint, and as close as can break it."""
    lesser, greater = (left, right) if op[0] == "<" else (right, left)
    assert lesser.range and greater.range
    meeting = max(lesser.range.low, greater.range.low)
    excess = lesser.type.wire_step if op[-1] == "=" else 0
    for high, low in (lesser.range.high, greater.range.low), (meeting + excess, meeting):
        if high <= lesser.range.high and low <= greater.range.high:
            yield {
                lesser.name: wire_value(high, lesser.type),
                greater.name: wire_value(low, greater.type),
            }


def _list_faults(
    rule: WrittenRule, elements: Elements, admitted: list[_Object]
) -> Iterator[tuple[str, _Object]]:
    name = elements.name
    base = min(admitted, key=lambda call: (not call[name], len(call[name])))
    yield f"{name} is missing", {k: v for k, v in base.items() if k != name}
    yield f"{name} is null", base | {name: None}
    yield f"{name} holds a number", base | {name: [1]}
    yield f"{name} is empty", base | {name: []}
    if not base[name]:
        return
    for field in elements.fields:
        for why, element in _with_fault(rule, field, base[name][-1]):
            yield why, base | {name: [*base[name][:-1], element]}
    if (longest := rule.longest_list(name)) is not None and longest < _LONGEST_LIST:
        yield f"{name} is too long", base | {name: base[name][:1] * (longest + 1)}


def _overfull_lists(rule: Rule, name: str, admitted: list[Vector]) -> Iterator[tuple[str, _Object]]:
    """For each sum, the element that adds most to it, just often enough to pass its upper end."""
    listing = [vector for vector in admitted if vector.call.lists[name]]
    for tally in rule.reductions(name):
        if isinstance(tally, Sum) and listing:
            amount, at = max((number(v.values[tally.column]), at) for at, v in enumerate(listing))
            if amount > 0 and (times := tally.range.high // amount + 1) <= _LONGEST_LIST:
                sent = call_object(rule, listing[at].call)
                yield (
                    f"{written_name(tally.name)} is too large",
                    sent | {name: sent[name][:1] * times},
                )
