"""Translates Protovalidate's standard rules for one value into sets of ordinals."""

from collections.abc import Callable
from typing import Any

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.ordinals import Words, joined
from rulec.contracts.proto import fields
from rulec.contracts.strings import FORMAT_SAMPLES, LONGEST_SAMPLE, cannot_match, matching
from rulec.intsets import IntSet

_RELATIONS = {"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}
_STRING_TESTS: dict[str, Callable[[str, str], bool]] = {
    "len": lambda text, n: len(text) == int(n),
    "min_len": lambda text, n: len(text) >= int(n),
    "max_len": lambda text, n: len(text) <= int(n),
    "len_bytes": lambda text, n: len(text.encode()) == int(n),
    "min_bytes": lambda text, n: len(text.encode()) >= int(n),
    "max_bytes": lambda text, n: len(text.encode()) <= int(n),
    "prefix": str.startswith,
    "suffix": str.endswith,
    "contains": lambda text, part: part in text,
    "not_contains": lambda text, part: part not in text,
    # Validators' engines differ on what `\w` and its like mean outside ASCII.
    "pattern": lambda text, pattern: not (text.isascii() and cannot_match(pattern, text)),
}


def passing(field: Any, rules: dict[str, Any], words: Words) -> tuple[IntSet, list[str]]:
    """The values that may pass, and the rules that were not read in full."""
    kind, allowed, unread = fields.kind(field), fields.values(field, words), []
    if kind in ("bytes", "object"):
        return allowed, list(rules)
    numeric = kind in ("integer", "number")
    for rule, value in rules.items():
        listed = value if isinstance(value, list) else [value]
        if rule in ("const", "in", "not_in"):
            found = [words.scalar(_number(v) if numeric else v) for v in listed]
            exact = intsets.of(ordinal for ordinal in found if ordinal is not None)
            if rule == "not_in":
                allowed = intsets.subtract(allowed, exact)
            elif kind != "number":  # a float's digits are not those that a caller wrote
                allowed = intsets.intersect(allowed, exact)
            else:
                unread.append(rule)
        elif rule == "defined_only" and value:
            allowed = intsets.intersect(allowed, intsets.of(field.enum_type.values_by_number))
        elif rule in _STRING_TESTS:
            test = _STRING_TESTS[rule]
            allowed = intsets.intersect(allowed, words.passing(lambda text: test(text, value)))  # noqa: B023
            unread.append(rule)
        elif rule not in _RELATIONS and rule != "example" and value is not False:
            unread.append(rule)
    return intsets.intersect(allowed, _bounded(rules)) if numeric else allowed, unread


def _number(written: str | float) -> float:
    """Protojson writes a 64-bit integer, an infinity and NaN as strings."""
    if isinstance(written, str):
        return int(written) if written[-1].isdigit() else float(written)
    return written


def _bounded(rules: dict[str, Any]) -> IntSet:
    limits = {_RELATIONS[rule]: _number(rules[rule]) for rule in _RELATIONS if rule in rules}
    if any(isinstance(limit, float) and not abs(limit) < 2**24 for limit in limits.values()):
        return ordinals.NUMBERS  # beyond this a float does not hold every integer
    sides = [ordinals.compared(relation, limit) for relation, limit in limits.items()]
    if len(sides) < 2:
        return sides[0] if sides else ordinals.NUMBERS
    lower, upper = limits.values()
    # Bounds the wrong way round mean everything outside them.
    return joined(*sides) if upper < lower else intsets.intersect(*sides)


def sample(rules: dict[str, Any]) -> dict[type, Any]:
    """By type: a string or a fraction that is likely to pass."""
    lengths = (rules[r] for r in ("len", "min_len", "len_bytes", "min_bytes") if r in rules)
    length = int(next(lengths, 1))
    start = str(rules.get("prefix", "")) + str(rules.get("contains", ""))
    end = str(rules.get("suffix", ""))
    padded = start.ljust(min(length, LONGEST_SAMPLE) - len(end), "x") + end
    if "pattern" in rules and cannot_match(rules["pattern"], padded):
        padded = matching(rules["pattern"], length) or padded
    named = (FORMAT_SAMPLES[rule] for rule in rules if rule in FORMAT_SAMPLES)
    found: dict[type, Any] = {str: next(iter([*rules.get("example", []), *named]), padded or "x")}
    if ends := [rules[rule] for rule in _RELATIONS if isinstance(rules.get(rule), float)]:
        inward = 0.5 if rules.keys() & {"gt", "gte"} else -0.5
        found[float] = sum(ends) / 2 if len(ends) == 2 else ends[0] + inward
    return found
