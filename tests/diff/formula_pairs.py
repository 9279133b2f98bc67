"""Pairs of small rules that mix formulas, dates and policies, and the truth about each pair."""

import re
from fractions import Fraction
from itertools import product
from random import Random

from rulec.check import check
from rulec.diff.json_form import diff_object
from rulec.diff.wording import describe
from rulec.evaluate import Call, Evaluator, accepts
from rulec.evaluate.wire import labelled_trace
from rulec.report.writers.text import write_text
from rulec.versions.version import Version
from tests.diff.random_pairs import Nudged

SIDES = ("old", "new")
_GRADES = ('"B+"', "B", '"1st class"')
_CODES = ("", "A", "AB", "ABC", "ABCD", "Z")
_THIRD_INPUTS = {
    "z : grade": lambda r: r.choice([*_GRADES, 'not: "B+"']),
    "z : number?  range >=0 <=2": lambda r: r.choice(["none", ">=1", "not: none", "0"]),
    "z : time  range >=09:58 <=10:02": lambda r: r.choice(["<10:00", "<=10:00", ">=10:01"]),
    "z : digits[2]  range >=18 <=22": lambda r: r.choice(
        ['starts_with "1"', 'starts_with "1", "21"', ">=20", "19"]
    ),
    "z : string": lambda r: r.choice(['"AB"', '"A", "ABC"', 'not: "AB"', 'starts_with "AB"']),
    "z : date  range >=2028-01-29 <=2028-02-02": lambda r: r.choice(["<2028-02-01", "2028-01-31"]),
    "z : mass[kg, step 0.5]  range >=0kg <=2kg": lambda r: r.choice(["<=500g", "<1kg", ">1kg"]),
}


def version(text):
    checked = check(text.encode(), read=None)
    return checked.ok and Version(checked.rule, checked.verdicts)


def formula_pairs(seed):
    """Each is the two texts, and the two as rulec read them."""
    random, plain = Random(seed), Nudged(seed, ())
    first, choices = _Writer(plain).rule(), next(plain.turn)
    for _ in range(4 if (before := version(first)) else 0):
        turns = random.choices(range(choices), k=random.choice([0, 2, 4, 8]))
        text = _Writer(Nudged(seed, turns)).rule()
        text = _with_rows_moved(text, random) if random.random() < 0.4 or not turns else text
        if text != first and (after := version(text)):
            pair = [(first, before), (text, after)][:: random.choice([1, -1])]
            yield tuple(zip(*pair, strict=True))


def _with_rows_moved(text, random):
    lines = text.split("\n")
    rows = [at for at, line in enumerate(lines) if line.startswith("|") and "->" not in line]
    at = random.choice(rows)
    match random.choice(["swap", "swap", "drop", "repeat"]):
        case "swap" if at + 1 in rows:
            lines[at : at + 2] = lines[at + 1], lines[at]
        case "drop":
            del lines[at]
        case _:
            lines.insert(at, lines[at])
    return "\n".join(lines)


class _Writer:
    """What shapes the rule is drawn with `randrange`, which no nudge changes."""

    def __init__(self, random):
        self.random, self.names, self.tested = random, ["x", "y"], ["x", "y"]
        self.third = self.fixed(list(_THIRD_INPUTS))

    def fixed(self, options):
        return options[self.random.randrange(len(options))]

    def rule(self):
        body, outputs = [], []
        for at in range(self.random.randrange(1, 4)):
            make = self.fixed([self.formula, self.table, self.table, self.graduated, self.collect])
            body += make(f"v{at}", outputs)
        body += self.table("last", outputs) if "|" not in "".join(body) else []
        mode = self.random.choice(["down", "up", "half_up", "half_even"])
        outputs.append(f"  out : number[step 0.5]  round {mode}({self.random.choice([0.5, 1])})")
        body.append(f"define out : number = {self.names[-1]} + {self.fixed(self.names)}")
        constraints = [
            f"constraint {self.condition('xy')}" for _ in range(self.fixed([0, 0, 1, 2]))
        ]
        return "\n".join([
            "rule sample v1", f"enum grade = {' | '.join(_GRADES)}", "inputs",
            "  x : number  range >=0 <=5", "  y : number  range >=-2 <=3", f"  {self.third}",
            *constraints, "outputs", *outputs, *body, "",
        ])  # fmt: skip

    def figure(self):
        return self.random.choice(["0", "1", "1.5", "2", "3"])

    def condition(self, names):
        def test():
            op = self.random.choice(["<", "<=", "!=", ">=", ">"])
            left = self.fixed(["{} + {}", "{} * {}", "{}"]).format(self.fixed(names), "y")
            return f"{left} {op} {self.figure()}"

        joiner = self.random.choice([" and ", " or "])
        return joiner.join(test() for _ in range(self.fixed([1, 2])))

    def term(self):
        a, b, n = self.fixed(self.names), self.fixed(self.names), self.figure()
        mode = self.random.choice(["down", "up"])
        forms = [
            n, n, a, f"{a} * {n}", f"{a} + {b} - {n}", f"abs({a} - {n})", f"min({a}, {b}, {n})",
            f"mod(x + y, {self.random.choice([2, 3])})", f"isqrt(x + {self.random.randint(0, 2)})",
            f"{a} / (x + 1 + {n})", f"{mode}({a} / (x + 1), 1)",
            f"(if y != 0 then {a} / y else {n})",
            f"(if {self.condition(self.names)} then {a} else {n})",
        ]  # fmt: skip
        if "date" in self.third:
            forms += [
                f"day(add_months(z, 1, {mode}))",
                f"weekday(z + {self.random.randint(0, 2)}d)",
            ]
        return self.fixed(forms)

    def cells(self, column):
        op = self.random.choice(["<", "<=", ">", ">="])
        options = ["-", op + self.figure(), op + self.figure(), f"{op}x - {self.figure()}"]
        third = _THIRD_INPUTS[self.third](self.random)
        first = self.fixed(options if column != "x" else options[:3])
        return f"| {first} | {self.fixed(['-', third])} |"

    def formula(self, name, _):
        line = f"define {name} : number = {self.term()} + {self.term()}"
        self.names.append(name)
        return [line]

    def table(self, name, _):
        column, policy = self.fixed(self.names), self.fixed(["first", "sum", "min", "max"])
        rows = [f"{self.cells(column)} {self.term()} |" for _ in range(self.random.randrange(1, 4))]
        rows += [f"| - | - | {self.term()} |"] * (policy != "sum")
        self.names.append(name)
        return [
            f"table t{name}",
            f"policy {policy}",
            f"| {column} | z | -> {name} : number |",
            *rows,
        ]

    def graduated(self, name, _):
        value = self.fixed(["x", f"abs({self.names[-1]})", "x / (y + 3)"])
        low, high, split = self.random.randint(1, 2), self.random.randint(3, 4), self.figure()
        self.names.append(name)
        return [
            f"define {name}_used : number = {value}", f"table t{name}",
            f"policy graduated {name}_used", f"| {name}_used | y | -> {name} : number |",
            f"| <={low} | <{split} | {self.figure()} |",
            f"| >{low} <={high} | <{split} | {self.fixed([self.figure(), 'y'])} |",
            f"| <={high} | >={split} | {self.figure()} |", f"| >{high} | - | {self.figure()} |",
        ]  # fmt: skip

    def collect(self, name, outputs):
        column, kind = self.fixed(self.names), self.fixed(["grade", "number", "string"])
        item = {
            "grade": lambda: self.random.choice(_GRADES),
            "number": self.term,
            "string": lambda: self.random.choice(['"A"', "z" if "string" in self.third else '"B"']),
        }[kind]
        rows = [f"{self.cells(column)} {item()} |" for _ in range(self.random.randrange(2, 5))]
        if self.fixed([1, 1, 1, 0]):
            outputs.append(f"  {name}s : {kind}[]" + "  round down(1)" * (kind == "number"))
        self.names.append(name)
        heading = f"| {column} | z | -> {name}s : {kind}[] |"
        size = f"define {name} : number = size({name}s)"
        return [f"table t{name}", "policy collect", heading, *rows, size]


def _values(rule, given):
    if given.range:
        step = given.type.wire_step
        count = int((given.range.high - given.range.low) / step) + 1
        return [given.range.low + step * at for at in range(count)] + [None] * given.type.optional
    return rule.enum_of(given.type).names if given.type.enum else _CODES


def _runs(found):
    """Each call, with the outcome in each version that admits it."""
    rule = found.new.rule
    evaluators = {side: Evaluator(*found.version(side)[:2]) for side in SIDES}
    for values in product(*(_values(rule, given) for given in rule.inputs)):
        call = Call(dict(zip("xyz", values, strict=True)))
        outcomes = {side: each.attempt(call) for side, each in evaluators.items()}
        yield {side: outcome for side, outcome in outcomes.items() if not outcome.failures}


def assert_true(found):
    """Holds a Diff to what the evaluator gives on every call. Returns labels for what it saw."""
    runs = list(_runs(found))
    for side in SIDES:
        is_listed = any(change.accepted_by == side for change in found.domain)
        assert any(list(run) == [side] for run in runs) == is_listed or not found.total, side
    common = [run for run in runs if len(run) == 2]
    changed = [run for run in common if run["old"].outputs != run["new"].outputs]
    assert bool(changed) == bool(found.changes) or not found.total, "a false verdict"
    for run in changed:
        holding = (it for it in found.changes if _is_in(found, it.scope, run))
        assert not found.total or any(_moves_so(it.shifts, run) for it in holding), run
    for change in found.changes:
        if not change.scope.unless and all(test.cells for test in change.scope.tests):
            for run in (run for run in common if _is_in(found, change.scope, run)):
                assert _moves_so(change.shifts, run), (change.scope, run)
                assert run in changed or not change.everywhere, (change.scope, run)
    assert not (changed and all(effect.is_idle for effect in found.effects)), "no edit is blamed"
    if len(found.effects) == 1:
        assert all(_moves_so(found.effects[0].shifts, run) for run in changed)
    said = write_text([describe(found)], "en") + repr(diff_object(found))
    assert not re.search(
        r"@|[a-z]\d?s?\.[a-z\d]|\d{7}\b(?<!\.\d{7})", re.sub(r"\.\d{7,}", "", said)
    ), said
    lists = any(shift.type.is_list for change in found.changes for shift in change.shifts)
    labels = {"same": found.same, "changes": changed, "domain": found.domain, "lists": lists}
    return {label for label, is_seen in (labels | {"unknown": found.unknown}).items() if is_seen}


def _is_in(found, scope, run):
    for side in SIDES:
        fired = {it[:2] for it in labelled_trace(found.version(side).rule.origin, run[side])}
        if any((row.table, row.row) not in fired for row in scope.rows[side]):
            return False
    for test in (test for test in scope.tests if test.cells):
        sides = [test.side] if test.side else SIDES
        values = [it for side in sides for it in _value(found, side, test.name, run[side].values)]
        if not any(accepts(cell, value) for cell in test.cells for value in values):
            return False
    return True


def _value(found, side, name, values):
    if parts := found.version(side).rule.origin.quotients.get(name):
        return [values[parts[0]] / values[parts[1]]]
    return [values[name]] if name in values else []


def _moves_so(shifts, run):
    by_name = {shift.name: shift for shift in shifts}
    for name, new in run["new"].outputs.items():
        if (old := run["old"].outputs[name]) == new:
            continue
        if (shift := by_name.get(name)) is None or (shift.moves and (old, new) not in shift.moves):
            return False
        if shift.limits and not shift.limits.low <= new - old <= shift.limits.high:
            return False
        if shift.direction in ("up", "down"):
            assert isinstance(new, Fraction)
            if (new > old) != (shift.direction == "up"):
                return False
    return True
