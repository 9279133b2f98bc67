"""Small random rules with guards, several lists and claims, and all their short calls."""

import itertools
from fractions import Fraction
from random import Random

from rulec.evaluate import Call

HEAD = """\
rule sample v1

enum pick = this | other | last

inputs
  a : number  range >=0 <=2

elements xs
  x : number  range >={x_low} <=2

elements ys
  y : number  range >=-1 <=1

outputs
  answer : number  round down(1)
"""
RELATIONS = ("<=", "<=", "<=", "<", ">=", "=", "!=")


class RandomRule:
    def __init__(self, seed):
        self.random = random = Random(seed)
        self.x_low = random.randint(0, 1)
        self.names = {"": ["a"], "xs": ["x"], "ys": ["y"]}  # by list; the first run once
        self.lines, self.claims = [HEAD.format(x_low=self.x_low)], {}
        self.lines.append(f"count m over ys  range >={random.choice((0, 0, 1))} <=2")
        if random.random() < 0.7:
            longest = random.choice((2, 3, 3, 9))
            self.lines.append(f"count n over xs  range >={random.choice((0, 0, 1))} <={longest}")
            self.names[""].append("n")
        self.has_count = "n" in self.names[""]
        self.names[""].append("m")
        makers = (self._guard, self._table, self._table, self._sum, self._sum, self._extreme)
        makers += (self._define, self._guard, self._fold, self._spread)
        for number in range(random.randint(3, 6)):
            random.choice(makers)(f"v{number}", random.choice(("", "xs", "xs", "ys")))
        self.lines.append(f"define answer : number = {self.names[''][-1]}")
        for _ in range(6):
            self._claim(random.choice(("", "", "xs", "ys")))

    @property
    def text(self):
        return "\n".join(self.lines) + "\n"

    def drop(self, numbers):
        """Makes comments of these lines."""
        lines = enumerate(self.text.splitlines(), 1)
        self.lines = ["# dropped" if number in numbers else line for number, line in lines]
        self.claims = {line: each for line, each in self.claims.items() if line not in numbers}

    def calls(self):
        xs = _lists("x", range(self.x_low, 3), 3)
        for a, first, second in itertools.product(range(3), xs, _lists("y", range(-1, 2), 2)):
            yield Call({"a": Fraction(a)}, {"xs": first, "ys": second})

    def _own(self, over):
        return self.random.choice(self.names[over][-3:])

    def _term(self, over):
        own, other = self._own(over), self._own(self.random.choice(("", over)))
        forms = ("{} + {}", "{} - {}", "{} * {}", "min({}, {})", "2 * {} - {}", "{}")
        return self.random.choice(forms).format(own, other)

    def _add(self, line, name, over):
        self.lines.append(line)
        self.names[over].append(name)

    def _define(self, name, over):
        self._add(f"define {name} : number = {self._term(over)}", name, over)

    def _guard(self, name, over):
        limit = self.random.choice((">=0", ">=1", ">=2", "<=0", "<=1", "<=2", ">=1 <=2"))
        self._add(f"define {name} : number = {self._term(over)}  range {limit}", name, over)

    def _table(self, name, over):
        column, cut = self._own(over), self.random.randint(0, 2)
        cells = [f"<{cut}", str(cut), f">{cut}"]
        if self.random.random() < 0.2:
            del cells[self.random.choice((0, 2))]
        rows = [f"| {cell} | {self.random.randint(0, 2)} |" for cell in cells]
        lines = ["", f"table t_{name}", f"| {column} | -> {name} : number |", *rows, ""]
        self._add("\n".join(lines), name, over)

    def _sum(self, name, over):
        over = over or "xs"
        is_signed = over == "ys" or self.has_count
        column = self._own(over) if is_signed else "x"
        low = self.random.choice((-9, -9, 0, 1, 3) if is_signed else (0, 1, 3))
        limits = f">={low} <={self.random.choice((3, 9, 99))}"
        self._add(f"sum {name} over {over} of {column}  range {limits}", name, "")

    def _extreme(self, name, over):
        over, word = over or "xs", self.random.choice(("min", "max"))
        where = ""
        if self.random.random() < 0.4:
            self.lines.append(f"define {name}_counts : bool = {self._own(over)} > 0")
            where = f" where {name}_counts"
        empty = self.random.choice(("0", "2", "a"))
        self._add(f"{word} {name} over {over} of {self._own(over)}{where} empty {empty}", name, "")

    def _fold(self, name, over):
        over, random = over or "xs", self.random
        value, key = self._own(over), self._own(over)
        actions = ["next", "stop", f"stop with {value}", f"take_first {value}"]
        actions += [f"take_unique {value}", f"keep_max {value} by {key}"]
        tested = self.names[over][0]
        lines = ["", f"table t_{name}", f"| {tested} | -> {name}_pick : pick |"]
        lines += ["| <1 | this |", "| 1 | other |", *["| >1 | last |"] * (over == "xs"), ""]
        lines.append(f"fold {name}_pick over {over} -> {name} : number")
        first = random.choice(actions[3:])
        arms = [first, random.choice([first, *actions[:3]]), random.choice([first, *actions[:3]])]
        random.shuffle(arms)
        lines += (
            f"  {case} -> {arm}" for case, arm in zip(("this", "other", "last"), arms, strict=True)
        )
        lines += [f"  empty -> {random.randint(0, 3)}", "  exhausted -> held", ""]
        self._add("\n".join(lines), name, "")

    def _spread(self, name, _):
        if self.has_count:
            total = self.random.choice(("a", "a + 1", "m", "n"))
            self._add(f"define {name} : number = spread({total}, x)", name, "xs")

    def _claim(self, over):
        bound = self.random.choice((self._own(""), f"2 * {self._own('')}", "0", "2", "6"))
        condition = f"{self._term(over)} {self.random.choice(RELATIONS)} {bound}"
        self.lines.append(f"claim {condition}")
        self.claims[self.text.count("\n")] = over, compile(_in_python(condition), "", "eval")

    def holds(self, line, outcome):
        """The claim on this line, worked out here from the values of an answered call."""
        over, condition = self.claims[line]
        elements = outcome.element_values[over] if over else [{}]
        return all(eval(condition, {}, {**each, **outcome.values}) for each in elements)


def _in_python(condition):
    return condition.replace(" = ", " == ")


def _lists(field, values, longest):
    elements = [{field: Fraction(value)} for value in values]
    return [run for n in range(longest + 1) for run in itertools.product(elements, repeat=n)]
