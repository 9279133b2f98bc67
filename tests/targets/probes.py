"""Calls aimed at a target's weak spots, whatever the rule, answered by the reference evaluator."""

import itertools
import json
import random

from rulec.core.types import as_text
from rulec.evaluate import Evaluator, Refusal
from rulec.evaluate.wire import dump, read_call, record_line

CALLS = 250

_EDGES = [
    sign * 2**bits + step for sign in (1, -1) for bits in (24, 31, 32, 53) for step in (-1, 0, 1)
]
_STRINGS = [
    *("", "e", "A", "a", "é", "e\u0301x", "😀!", "\u2028", "\u2029", "\x7f", "日本語", "null", "1"),
    *('"', "\\", "\\u0041", "'", "%", "_x", "*/", "?>", "${x}", "#{x}", "/", "<&>"),
    *("\b\t\n\f\r", "\x01\x1f", "\\n"),
]  # fmt: skip
# As JSON text, since some of these no Python value would be written as.
_WRONG = [
    *("9e34", "9223372036854775808", "-9223372036854775808", "18446744073709551623"),
    *("1.5", "1.0", "1e0", "true", "1", "null", '"1"', '"false"', "[]", "{}", '"\\ud800"'),
    *('"2023-02-29"', '"2024-1-2"', '"20240102"', '"0000-01-01"', '"2024-01-02T00:00"'),
]  # fmt: skip
_WRONG_TIMES = [
    *("24:00", "23:60", "99:00", "9:30", "09:3", "0930", "09.30", "09:30:00", "09:30\n", " 09:30"),
    *("+9:30", "-0:30", "09:+3", "０９:３０", "٠٩:٣٠", ""),
]  # fmt: skip


def _near_misses(given):
    """Text that some language's own parser would take for a time or for digits, as JSON."""
    if given is None or given.type.kind not in ("time", "digits"):
        return []
    low, high = int(given.range.low), int(given.range.high)
    texts = [as_text(n, given.type) for n in (low - 1, high + 1)]
    if given.type.kind == "time":
        return list(map(json.dumps, texts + _WRONG_TIMES))
    good = as_text(high, given.type)
    texts += ["", good[1:], f"0{good}", f"{good}\n", f"{good}\0", f" {good}"]
    texts += (other + good[1:] for other in "+- ０٠²")
    texts += (good[:-1] + other for other in "\n .:/e_０")
    return [str(high), *map(json.dumps, texts)]


def _candidates(rule, given, rng):
    type_ = given.type
    if type_.kind == "enum":
        values = list(rule.enum_of(type_).names)
    elif given.range is None:
        values = [True, False] if type_.kind == "bool" else _STRINGS
    else:
        low, high = (int(end / type_.wire_step) for end in (given.range.low, given.range.high))
        near_ends = [*range(low, low + 6), *range(high - 5, high + 1), -1, 0, 1, *_EDGES]
        anywhere = (rng.randint(low, high) for _ in range(40))
        values = range(low, high + 1) if high - low < CALLS else [*near_ends, *anywhere]
        values = [n if type_.is_numeric else as_text(n, type_) for n in values if low <= n <= high]
    return values + [None] * (1 + len(values) // 4) * type_.optional


def _objects(rule, declared, rng):
    """Each value of each input comes up in turn, in ever new company."""

    def shuffled_forever(values):
        while True:
            yield from rng.sample(values, len(values))

    streams = {given.name: shuffled_forever(_candidates(rule, given, rng)) for given in declared}
    while True:
        yield {name: next(stream) for name, stream in streams.items()}


def _well_formed(rule, rng):
    streams = {listed.name: _objects(rule, listed.fields, rng) for listed in rule.lists}
    for call in itertools.islice(_objects(rule, rule.inputs, rng), CALLS):
        for name, elements in streams.items():
            call[name] = list(itertools.islice(elements, rng.randint(0, 5)))
        yield call


def _with_one_fault(rule, call):
    """The JSON text of an admitted call with one value left out, or replaced by each of _WRONG."""
    holders = [(call, given.name) for given in rule.inputs]
    for listed in rule.lists:
        holders.append((call, listed.name))
        holders += [(e, field.name) for e in call[listed.name][-1:] for field in listed.fields]
    declared = {given.name: given for given in (*rule.inputs, *rule.fields)}
    for holder, name in holders:
        value = holder.pop(name)
        yield dump(call)
        holder[name] = "<wrong>"
        wrongs = _WRONG + _near_misses(declared.get(name))
        yield from (dump(call).replace('"<wrong>"', wrong) for wrong in wrongs)
        holder[name] = value


def _with_two_faults(rule, call):
    """Each list is malformed in some way, and so is another. The earlier one must be refused."""

    def faulty(listed):
        items, longest = call[listed.name], rule.longest_list(listed.name)
        too_long = [] if longest is None or longest > 200 else [items[:1] * (longest + 1)]
        return [None, [*items, {}], *too_long]

    for one, other in itertools.combinations(rule.lists, 2):
        for first, second in itertools.product(faulty(one), faulty(other)):
            yield dump(call | {one.name: first, other.name: second})


def probe_lines(rule, verdicts, extra_calls=()):
    """Lines to add to the vector files, by the part of the file's name that follows the alias."""
    evaluator = Evaluator(rule, verdicts)
    lines = {".jsonl": [], ".expected.jsonl": [], ".refused.jsonl": []}

    def add(text):
        try:
            call = read_call(rule, json.loads(text))
            record = record_line(rule, call, evaluator.run(call))
        except Refusal as refusal:
            verdict = dump({"refused": refusal.kind, "error": refusal.what})
            lines[".refused.jsonl"].append(f'{{"in":{text},{verdict[1:]}')
            return False
        lines[".jsonl"].append(f'{{"in":{text}}}')
        lines[".expected.jsonl"].append(record)
        return True

    calls = [*_well_formed(rule, random.Random(rule.origin.alias)), *extra_calls]
    # Every other call has its non-ASCII text escaped, surrogate pairs included.
    texts = (json.dumps(call, ensure_ascii=bool(n % 2)) for n, call in enumerate(calls))
    admitted = [call for call, text in zip(calls, texts, strict=True) if add(text)]
    longest = max(admitted, key=lambda call: len(dump(call)), default=None)
    if longest is not None:
        for text in (*_with_one_fault(rule, longest), *_with_two_faults(rule, longest)):
            add(text)
    return lines
