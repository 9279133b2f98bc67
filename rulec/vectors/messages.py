"""Makes messages that test `from`: sound ones in every spelling, and ones with a fault.

They need not pass the contract. What the inputs receive is always worked out afresh by `project`.
"""

import copy
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from rulec.core.projections import Filter, Projection
from rulec.core.rule import Input, Rule
from rulec.core.types import FIRST_DAY, LAST_DAY, day_text
from rulec.evaluate import Refusal
from rulec.evaluate.projections import boundary_values, is_testable, passes, with_projected
from rulec.evaluate.wire import read_input
from rulec.origin.written import WrittenRule

Messages: TypeAlias = dict[str, Any]
"""By the name of the shape."""

_MOST_CALLS = 150
_LONGEST_LIST = 200
_LEFT_OUT: Any = object()
_WRONG: tuple[Any, ...] = (
    *(_LEFT_OUT, None, "", "7", "7\n", "true", "?", 0, 1, 7, 2.5, 2.0**53, 2**64 + 7),
    *(str(2**64 + 7), True, False, [], [1, None], {}),
)


def sound_messages(
    rule: WrittenRule, calls: Sequence[dict[str, Any]]
) -> Iterator[tuple[dict[str, Any], Messages]]:
    """For a spread of the calls, messages that aim to give the same inputs."""
    chance = random.Random(0)
    for call in calls[:: len(calls) // _MOST_CALLS + 1]:
        messages: Messages = {shape.name: {} for shape in rule.origin.shapes}
        # A list takes its length from a plain count, so those go first.
        for given, how in sorted(_projected(rule), key=lambda pair: pair[1].where is not None):
            changed = copy.deepcopy(messages)
            _put(how, call[given.name], changed[how.shape], _blank(rule, how), chance)
            # Inputs may share a field, and then one's value can be a fault to another.
            if _refused(rule, changed) <= _refused(rule, messages):
                messages = changed
        yield call, messages


def faulty_messages(rule: Rule, messages: Messages) -> Iterator[tuple[str, Messages]]:
    """Each segment of each path replaced in turn. Some of the results are still admitted."""
    for given, how in _projected(rule):
        at_the_end = (*_WRONG, *_boundary_cases(given, how, messages[how.shape], _blank(rule, how)))
        for depth in range(len(how.path) + 1):
            for wrong in at_the_end if depth == len(how.path) else (_LEFT_OUT, None, "?", [1]):
                changed = copy.deepcopy(messages)
                holder = _holder(changed, ((how.shape,), *how.path[:depth]), random.Random(0))
                keys = how.path[depth - 1] if depth else (how.shape,)
                for key in keys:
                    holder.pop(key, None)
                if wrong is not _LEFT_OUT:
                    holder[keys[-1]] = wrong
                yield f"another value on the way to {given.name}", changed


def _boundary_cases(
    given: Input, how: Projection, message: dict[str, Any], blank: dict[str, Any]
) -> Iterator[Any]:
    """Each word, each end of the range from both sides, and lists that try the filter."""
    yield from (word for word, _ in how.words)
    if given.type.kind == "enum":
        yield from (name for _, name in how.words)
    if given.range:
        low, high = (int(end / given.type.wire_step) for end in (given.range.low, given.range.high))
        ends = (low - 1, low, high, high + 1)
        if given.type.kind == "date":
            days = [day_text(n) for n in ends if FIRST_DAY <= n <= LAST_DAY]
            yield from (*days, low, f"{day_text(low)}T00:00:00Z", f"{day_text(low)[:4]}-04-31")
        elif how.form == "field":
            yield from (*ends, *map(str, ends))
        else:
            yield from ([blank] * n for n in ends if 0 <= n <= _LONGEST_LIST)
    if where := how.where:
        holder = _holder(copy.deepcopy(message), how.path, random.Random(0))
        listed = holder.get(_key(holder, how.path[-1], random.Random(0))) or [blank]
        rest = [{k: v for k, v in element.items() if k not in where.keys} for element in listed]
        values = [*boundary_values(where), *(number for number, _ in where.names)]
        numbers = [value for value in values if type(value) is int and not where.names]
        values += [*map(str, numbers), *(n + 0.5 for n in numbers), *_WRONG[1:]]
        for key, value in zip(itertools.cycle(where.keys), values):
            yield [element | {key: value} for element in rest]
        yield rest
        yield from ([*listed[:-1], no_object] for no_object in (None, "?", [1]))


def _projected(rule: Rule) -> list[tuple[Input, Projection]]:
    return [(given, given.projection) for given in rule.inputs if given.projection]


def _blank(rule: Rule, how: Projection) -> dict[str, Any]:
    """The least element that every filter of this list takes."""
    element = {}
    for _, other in _projected(rule):
        where = other.where if (other.shape, other.path) == (how.shape, how.path) else None
        if where and not is_testable(where, {}):
            element[where.keys[0]] = next(iter(_testable_values(where)), None)
    return element


def _testable_values(where: Filter) -> list[Any]:
    numbers = (number for number, _ in where.names)
    values = [*boundary_values(where), *numbers, None, 2.5, True, "1", 0]
    return [value for value in values if is_testable(where, {where.keys[0]: value})]


def _refused(rule: Rule, messages: Messages) -> int:
    """How many inputs get a value that they do not admit."""
    sent, count = with_projected(rule, {}, messages), 0
    for given, _ in _projected(rule):
        try:
            read_input(rule, given, sent)
        except Refusal:
            count += 1
    return count


def _key(holder: dict[str, Any], keys: tuple[str, ...], chance: random.Random) -> str:
    return next((key for key in keys if key in holder), chance.choice(keys))


def _holder(
    message: dict[str, Any], path: Sequence[tuple[str, ...]], chance: random.Random
) -> dict[str, Any]:
    """The object that has the path's last segment, made if need be."""
    for keys in path[:-1]:
        if not isinstance(message.get(key := _key(message, keys, chance)), dict):
            message[key] = {}
        message = message[key]
    return message


def _put(
    how: Projection,
    value: Any,
    message: dict[str, Any],
    blank: dict[str, Any],
    chance: random.Random,
) -> None:
    is_default = how.form == "field" and how.absent_within == 0 and value == how.default
    if (value is None or is_default) and chance.random() < 0.5:
        return
    holder = _holder(message, how.path, chance)
    key = _key(holder, how.path[-1], chance)
    if how.form == "field" or value is None:
        words = [word for word, name in how.words if name == value]
        holder[key] = (
            chance.choice(words) if words else _spelled(value, how.quotes_integers, chance)
        )
        return
    length = value if how.where is None else max(value, chance.randint(0, 3))
    if not isinstance(holder.get(key), list):
        holder[key] = [dict(blank) for _ in range(min(length, _LONGEST_LIST))]
    for at, element in enumerate(holder[key] if how.where else ()):
        assert how.where
        wanted = {"count": at < value, "any": value and at == 0, "all": value or at > 0}[how.form]
        _set_filtered(how.where, element, bool(wanted), chance)


def _set_filtered(
    where: Filter, element: dict[str, Any], wanted: bool, chance: random.Random
) -> None:
    key = _key(element, where.keys, chance)
    values = _testable_values(where)
    if fitting := [value for value in values if passes(where, {key: value}) == wanted]:
        element[key] = _spelled(chance.choice(fitting), where.quotes_integers, chance)
        if element[key] is None and chance.random() < 0.5:
            del element[key]


def _spelled(value: Any, may_be_quoted: bool, chance: random.Random) -> Any:
    if type(value) is not int:
        return value
    as_float = [float(value)] if abs(value) < 2**53 else []
    return chance.choice([value, value, *as_float, *[str(value)] * 2 * may_be_quoted])
