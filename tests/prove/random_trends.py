"""Small random rules that claim trends, most of which are true or nearly so."""

from itertools import product

from rulec.evaluate import Call
from rulec.prove import Space

MODES = ["up", "down", "half_up", "half_down", "half_even"]
LEVELS = ["low", "mid", "high"]


class Draft:
    def __init__(self, random):
        self.random, self.lines, self.count = random, [], 0
        self.numbers = ["x", "x", "y"]

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def number(self, low=0, high=6):
        return str(self.random.randint(low, high))

    def term(self, depth=2):
        pick = self.random.choice
        if depth == 0 or self.random.random() < 0.2:
            return pick([*self.numbers, self.numbers[-1]])
        a, b = self.term(depth - 1), pick([self.term(depth - 1), self.number(1)])
        mode, grid = pick(MODES), pick([1, 1, 2, 3])
        return pick(
            [
                *[f"({a} + {b})"] * 3,
                *[f"({a} - {b})", f"min({a}, {b})", f"max({a}, {b})"] * 2,
                f"({a} * {b})",
                f"({a} * 2 - {mode}({a} * {self.number(1)} / 3, {grid}))",
                f"{mode}({a} / {self.number(2)}, {grid})",
                f"{mode}({a} / (abs({b}) + 1), {grid})",
                f"{mode}({a} * 3 / (y + 1), {grid})",
                f"(if {self.test(depth - 1)} then {a} + {self.number()} else {b})",
                f"(if {a} > {self.number()} then {a} else {self.number(0, 3)})",
                f"mod({a}, {self.number(2, 9)})",
                f"isqrt(max({a}, 0))",
            ]
        )

    def test(self, depth=1):
        pick = self.random.choice
        a, op = self.term(depth), pick(["<", "<=", ">", ">=", "!="])
        plain = f"{a} {op} {pick([self.number(), self.number(), 'y'])}"
        outside = f"(x < {self.number(0, 4)} or x > {self.number(3, 7)})"
        either = f"({plain} {pick(['and', 'or'])} {pick(['flag', 'level >= mid', outside])})"
        return pick([plain, plain, outside, either, f"mod({a}, 3) != 1"])

    def define(self):
        name, guard = self.name(), ""
        if self.random.random() < 0.25:
            guard = f"range >={self.number(-3, 2)} <={self.number(4, 20)}"
        self.lines.append(f"define {name} : number = {self.term()} {guard}")
        self.numbers.append(name)

    def table(self):
        random, name, column = self.random, self.name(), self.random.choice(self.numbers)
        policy = random.choice(["unique", "unique", "first", "first", "sum", "max", "graduated"])
        other, parts = random.choice(
            [("flag", ["-"]), ("flag", ["false", "true"]), ("level", ["low", ">=mid"])]
        )
        column = "x" if policy == "graduated" and "x" in self.numbers else column
        rows = []
        for rank, part in enumerate(parts):
            limits, amount = sorted(random.sample(range(1, 8), random.randint(1, 3))), rank * 2
            for low, high in zip([None, *limits], [*limits, None], strict=True):
                amount += random.choice([-1, 0, 1, 1, 2, 3, 5])
                above = f">{low}" * (low is not None and policy not in ("first",))
                below = f"<={high}" * (high is not None and policy not in ("sum", "max"))
                cell = random.choice([amount, amount, f"{amount} + {self.term(1)}"])
                cell = amount if policy == "graduated" else cell
                rows.append(f"| {f'{above} {below}'.strip() or '-'} | {part} | {cell} |")
        policy += f" {column}" * (policy == "graduated")
        heading = f"| {column} | {other} | -> {name} : number |"
        self.lines += [f"table t{name}", f"policy {policy}", heading, *rows]
        if policy in ("unique", "first") and random.random() < 0.3:
            self.lines += [
                f"clause c{name} -> {name}",
                f"  when y {self.number(0, 2)} and x >={self.number(2, 8)}",
                f"  then {self.number(0, 12)}",
                f"  overrides t{name}",
            ]
        self.numbers.append(name)

    def walk(self):
        """What it computes for each element is then out of reach."""
        once, pick = list(self.numbers), self.random.choice
        self.numbers += ["size"]
        pick([self.define, self.table])()
        column, total, test = self.numbers[-1], self.name(), self.name()
        self.lines.append(f"define {test} : bool = size + {pick(once)} > {self.number()}")
        where = pick(["", "", f"where {test}"])
        bounds = f"range >={pick([-999, -999, 0])} <={pick([999, 999, 9])}"
        self.lines.append(
            pick(
                [
                    f"sum {total} over items of {column} {where} {bounds}",
                    f"sum {total} over items of {column} {where} {bounds}",
                    f"count {total} over items where {test} range >=0 <=2",
                    f"max {total} over items of {column} {where} empty {pick(once)}",
                    f"min {total} over items of {column} {where} empty 3",
                ]
            )
        )
        self.numbers = [*once, total, total]


def random_rule_text(random):
    draft, has_list = Draft(random), random.random() < 0.25
    if has_list:
        draft.lines += ["elements items", "  size : number range >=0 <=2"]
    if (kind := random.random()) < 0.3:
        draft.lines.append(f"constraint {'y <= x' if kind < 0.1 else draft.test()}")
    draft.lines += [
        "outputs",
        f"  fee : number round {random.choice(MODES)}({random.choice([1, 1, 2, 5])})",
        "  band : levels",
        "  dear : bool",
        *["count n over items range >=0 <=2"] * has_list,
    ]
    steps = [random.choice([draft.define, draft.table]) for _ in range(random.randint(1, 3))]
    steps += [draft.walk] * has_list * random.randint(1, 2)
    for step in random.sample(steps, len(steps)):
        step()
    last, limit = draft.numbers[-1], draft.number()
    draft.lines += [
        f"define fee : number = {last} + {draft.term(1)}",
        f"define band : levels = if {last} > {limit} then high else min(level, mid)",
        f"define dear : bool = {draft.test()}",
    ]
    claims = [("fee", "x"), ("fee", "x"), ("band", "x"), ("dear", "x")]
    claims += [(random.choice(["fee", "band"]), given) for given in ("y", "level", "flag")]
    for output, given in claims:
        when = f" when {draft.test()}" * (random.random() < 0.4)
        way = random.choice(["falls", "falls", "falls", "rises"])
        draft.lines.append(f"claim {output} never {way} as {given} rises{when}")
    head = [
        "rule sample v1",
        f"enum levels = {' < '.join(LEVELS)}",
        "inputs",
        f"  x : number range >={random.choice([0, 0, 0, -3])} <=9",
        "  y : number range >=0 <=2",
        "  flag : bool",
        "  level : levels",
    ]
    return "\n".join([*head, *draft.lines, ""])


def every_call(rule):
    """With each list of up to two elements."""
    numbering = Space(rule).system.numbering

    def choices(declared):
        values = (
            [each.value(at) for low, high in each.domain for at in range(low, high + 1)]
            for each in (numbering(given.name) for given in declared)
        )
        return [dict(zip((g.name for g in declared), it, strict=True)) for it in product(*values)]

    lists = [
        [(each.name, it) for n in range(3) for it in product(choices(each.fields), repeat=n)]
        for each in rule.lists
    ]
    return [Call(inputs, dict(it)) for inputs in choices(rule.inputs) for it in product(*lists)]
