"""What lists, guards, claims and `apply` mean, from the manual alone.

There are no passes here. Each step runs for the whole of its list before the next one starts.
"""

import hashlib
import re
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, pairwise, product

from tests.brute_force.formula_kinds import DECLARED_UNITS, GRADE, Listed
from tests.brute_force.formula_meaning import Fault
from tests.brute_force.kinds import COLOUR, Kind, fractions
from tests.brute_force.lists import Fold
from tests.brute_force.meaning import Name, Refused, TableSet, Term, assignments, rounded


@dataclass(frozen=True)
class Ordered(Kind):
    """An ordered enum. A value is its position among the `words`."""

    words: tuple = ()
    is_ordered = True

    def to_wire(self, value):
        return None if value is None else self.words[int(value)]

    def from_wire(self, sent):
        return sent and Fraction(self.words.index(sent))


def ordered(name, *words):
    return Ordered(name, fractions(0, len(words) - 1), words=words)


RISK = ordered("risk", "low", "fair", "high", "dire")  # not in the order of the alphabet
ENUMS = [RISK, COLOUR, GRADE]


def enum_line(kind):
    first, *others = map(kind.spell, kind.values)
    values = [f'{first} "The <first> one"', *others]
    return f"enum {kind.base} = {(' < ' if kind.is_ordered else ' | ').join(values)}"


SHARED_FILE = "\n".join(["enums common", *DECLARED_UNITS, *map(enum_line, ENUMS), ""])


def item_kind(kind):
    return kind.item if isinstance(kind, Listed) else kind


@dataclass
class Range:
    kind: Kind
    low: Fraction | None
    high: Fraction | None

    @property
    def text(self):
        ends = ((">=", self.low), ("<=", self.high))
        return " range " + " ".join(op + self.kind.spell(n) for op, n in ends if n is not None)

    def has(self, value, adjust=lambda end: end):
        is_below = self.low is not None and value < adjust(self.low)
        return not is_below and (self.high is None or value <= adjust(self.high))


def range_text(limits):
    return limits.text if limits else ""


class Element(dict):
    """The values of one element, and behind them those of the call."""

    def __init__(self, values, outer):
        super().__init__(values)
        self.outer = outer

    def __missing__(self, name):
        return self.outer[name]


class State:
    """One call, as far as it has run."""

    def __init__(self, inputs, lists, is_guarded=True):
        self.call, self.is_guarded, self.trace = (inputs, lists), is_guarded, []
        self.once = dict(inputs)
        self.lists = {name: [Element(e, self.once) for e in each] for name, each in lists.items()}

    def scopes(self, over):
        return self.lists[over] if over else [self.once]

    def require(self, condition):
        if self.is_guarded and not condition:
            raise Refused("input")


@dataclass
class Computed:
    """A definition or a table. It runs once, or for each element of the list `over`."""

    item: object
    over: str | None
    limits: Range | None = None

    def lines(self):
        first, *others = self.item.lines()
        return [first + range_text(self.limits), *others]

    def run(self, state):
        for scope in state.scopes(self.over):
            self.item.bind(scope, state.trace)
            state.require(not self.limits or self.limits.has(scope[self.item.names[0].text]))


@dataclass
class Constraint:
    condition: Term

    def lines(self):
        return [f"constraint {self.condition.text}"]

    def run(self, state):
        state.require(self.condition.value(state.once))


@dataclass
class Reduction:
    keyword: str  # count, sum, min or max
    name: Name
    over: str
    column: Name | None = None
    where: tuple | None = None  # (a name, its value)
    empty: Term | None = None
    limits: Range | None = None

    def lines(self):
        line = f"{self.keyword} {self.name.text} over {self.over}"
        line += f" of {self.column.text}" if self.column else ""
        if self.where:
            tested, value = self.where
            line += f" where {tested.text}" + f" = {tested.kind.spell(value)}" * (value is not True)
        line += f" empty {self.empty.text}" if self.empty else ""
        return [line + range_text(self.limits)]

    def value(self, state):
        kept = state.lists[self.over]
        if self.where:
            kept = [element for element in kept if element[self.where[0].text] == self.where[1]]
        values = [element[self.column.text] if self.column else 1 for element in kept]
        if self.keyword in ("count", "sum"):
            return sum(values, Fraction(0))
        pick = min if self.keyword == "min" else max
        return pick(values) if values else self.empty.value(state.once)

    def run(self, state):
        state.once[self.name.text] = value = self.value(state)
        state.require(not self.limits or self.limits.has(value))
        state.require(self.keyword != "count" or len(state.lists[self.over]) <= self.limits.high)


@dataclass
class NamedFold:
    fold: Fold
    over: str

    def lines(self):
        answer = self.fold.answer
        heading = f"fold {self.fold.column.text} over {self.over} -> {answer.text}"
        return [f"{heading} : {answer.kind.base}", *self.fold.lines()[1:]]

    def run(self, state):
        self.fold.bind(state.once, state.lists[self.over], len(state.lists[self.over]))


@dataclass
class Spread:
    """The name has the type of the total, whose step is the grid."""

    name: Name
    over: str
    total: Term
    weight: Term
    unless: Term | None = None  # under which an element has 0 in place of its share

    def lines(self):
        kind = self.name.kind
        head = f"define {self.name.text} : {kind.base} ="
        head += f" if {self.unless.text} then {kind.spell(Fraction(0))} else" if self.unless else ""
        return [f"{head} spread({self.total.text}, {self.weight.text})"]

    def run(self, state):
        elements, total = state.lists[self.over], self.total.value(state.once)
        weights, grid = [*map(self.weight.value, elements)], self.name.kind.step
        if min([total, *weights]) < 0:
            raise Fault("E117")
        state.require((whole := sum(weights)) or not total)
        running = (whole and total * part / whole // grid * grid for part in accumulate(weights))
        for element, (before, after) in zip(elements, pairwise([0, *running]), strict=True):
            is_left_out = self.unless and self.unless.value(element)
            element[self.name.text] = Fraction(0 if is_left_out else after - before)


@dataclass
class Received:
    """An output of an applied rule, and our name for it."""

    output: object
    name: Name
    mapping: dict | None = None

    def line(self):
        line = f"  {self.output.name.text} -> {self.name.text}"
        if not self.mapping:
            return line
        theirs, ours = self.output.name.kind, self.name.kind
        pairs = (f"{theirs.spell(a)} -> {ours.spell(b)}" for a, b in self.mapping.items())
        return f"{line} : {ours.base} with {', '.join(pairs)}"

    def converted(self, value):
        return self.mapping[value] if self.mapping else value


@dataclass
class Application:
    name: str
    rule: object
    over: str | None  # if it is applied to each element
    inputs: dict  # a term for each of its inputs
    lists: dict  # for each of its lists, ours and a term for each field
    received: list
    inner: list  # those of its own names that we read through the prefix
    folder: str
    is_pinned: bool

    def lines(self):
        digest = hashlib.sha256(self.rule.text().encode()).hexdigest()[:16]
        pin = f"sha256:{digest}" if self.is_pinned else "latest"
        lines = [f'apply {self.name} = "{self.folder}{self.rule.name}.rule" {pin}']
        lines += (f"  {name} = {term.text}" for name, term in self.inputs.items())
        for theirs, (ours, terms) in self.lists.items():
            lines.append(f"  {theirs} = {ours}")
            lines += (
                f"  {name} = {term.text}" for name, term in terms.items() if term.text != name
            )
        return [*lines, *(each.line() for each in self.received)]

    def run(self, state):
        def bound(terms, scope):
            return {name: term.value(scope) for name, term in terms.items()}

        for scope in state.scopes(self.over):
            lists = {
                theirs: [bound(terms, element) for element in state.lists[ours]]
                for theirs, (ours, terms) in self.lists.items()
            }
            ran = self.rule.run(bound(self.inputs, scope), lists, state.is_guarded)
            state.trace += [(f"{self.name}:{table}", row) for table, row in ran.trace]
            scope.update({f"{self.name}:{name}": ran.once[name] for name in self.inner})
            for each in self.received:
                value, over = each.output.value(ran), each.output.over
                scopes = state.lists[self.lists[over][0]] if over else [scope]
                for place, item in zip(scopes, value if over else [value], strict=True):
                    place[each.name.text] = each.converted(item)


@dataclass
class Output:
    name: Name
    over: str | None
    mode: str
    grid: int  # in steps
    limits: Range | None = None

    @property
    def kind(self):
        return Listed(self.name.kind) if self.over else self.name.kind

    def line(self):
        kind = item_kind(self.kind)
        line = f"  {self.name.text} : {self.kind.text}"
        line += (
            f" round {self.mode}({kind.spell(self.grid * kind.step)})" if kind.is_numeric else ""
        )
        return line + range_text(self.limits)

    def rounded(self, value):
        if isinstance(value, tuple):
            return tuple(map(self.rounded, value))
        is_rounded = self.kind.is_numeric and value is not None
        return rounded(self.mode, value, self.grid * self.kind.step) if is_rounded else value

    def value(self, state):
        values = tuple(self.rounded(scope[self.name.text]) for scope in state.scopes(self.over))
        return values if self.over else values[0]

    def items(self, state):
        value = self.value(state)
        return [it for it in (value if isinstance(value, tuple) else [value]) if it is not None]

    def is_broken_by(self, states):
        items = (item for state in states for item in self.items(state))
        return not all(self.limits.has(item, self.rounded) for item in items)


@dataclass
class Claim:
    """Like a trend, it is judged on states that hold the rounded answers."""

    condition: Term
    over: str | None

    def line(self):
        return f"claim {self.condition.text}"

    def is_broken_by(self, states):
        return not all(self.condition.value(s) for state in states for s in state.scopes(self.over))


@dataclass
class Trend:
    output: str
    never: str  # falls or rises
    given: str
    when: Term | None

    def line(self):
        line = f"claim {self.output} never {self.never} as {self.given} rises"
        return line + (f" when {self.when.text}" if self.when else "")

    def neighbours(self, states):
        """Pairs of calls that differ only in the input, with none between them."""
        lines = {}
        for state in states:
            inputs, lists = state.call
            if not self.when or self.when.value(state.once):
                lines.setdefault(repr((inputs | {self.given: None}, lists)), []).append(state.once)
        for line in lines.values():
            yield from pairwise(sorted(line, key=lambda scope: scope[self.given]))

    def is_broken_by(self, states):
        answers = ((a[self.output], b[self.output]) for a, b in self.neighbours(states))
        return any(b < a if self.never == "falls" else b > a for a, b in answers)


@dataclass
class Elements:
    fields: list
    longest: int

    def values(self):
        elements = assignments(self.fields)
        return [row for size in range(self.longest + 1) for row in product(elements, repeat=size)]


@dataclass
class ComposedRule:
    name: str
    shared: str | None  # the path of the file of enums, if it does not declare them itself
    own_enum: Kind  # which no other rule has
    is_renaming: bool = False  # whether it imports `risk` under another name
    inputs: list = field(default_factory=list)
    lists: dict = field(default_factory=dict)
    steps: list = field(default_factory=list)
    outputs: list = field(default_factory=list)
    claims: list = field(default_factory=list)

    def text(self):
        declared = [*DECLARED_UNITS, *map(enum_line, ENUMS)]
        if self.shared:
            kinds_and_names = (" ".join(line.split()[:2]) for line in declared)
            declared = [f'import {each} from "{self.shared}"' for each in kinds_and_names]
        blocks = [
            [f"rule {self.name}"],
            [*declared, enum_line(self.own_enum)],
            ["inputs", *(name.declaration() for name in self.inputs)],
            *(
                [f"elements {name}", *(each.declaration() for each in elements.fields)]
                for name, elements in self.lists.items()
            ),
            ["outputs", *(output.line() for output in self.outputs)],
            *(step.lines() for step in self.steps),
            [claim.line() for claim in self.claims],
        ]
        text = "\n\n".join("\n".join(block).rstrip() for block in blocks if block) + "\n"
        if self.shared and self.is_renaming:
            text = re.sub(r"\brisk\b", "peril", text)
            text = re.sub("import enum peril (.*)", r"import enum risk \1 -> peril", text)
        return text

    def applied(self):
        """Every rule that it applies, the innermost first."""
        direct = (step.rule for step in self.steps if isinstance(step, Application))
        return [rule for each in direct for rule in (*each.applied(), each)]

    def files(self):
        """Those that it reads, by their path from it."""
        folder = "lib/" if self.name.startswith("sample") else ""
        texts = {rule.name: rule.text() for rule in self.applied()}
        texts |= {"common": SHARED_FILE} if self.shared else {}
        return {f"{folder}{name}.rule": text.encode() for name, text in texts.items()}

    def all_steps(self):
        return [step for rule in (*self.applied(), self) for step in rule.steps]

    def tables(self):
        """Its own, each with its step."""
        steps = (step for step in self.steps if isinstance(step, Computed))
        return [(s.item.tables[0], s) for s in steps if isinstance(s.item, TableSet)]

    def calls(self):
        """Each (inputs, lists) within the ranges and lengths, whether or not it is admitted."""
        choices = product(*(elements.values() for elements in self.lists.values()))
        lists = [dict(zip(self.lists, choice, strict=True)) for choice in choices]
        return list(product(assignments(self.inputs), lists))

    def run(self, inputs, lists, is_guarded=True):
        state = State(inputs, lists, is_guarded)
        records = [(self.inputs, inputs)]
        records += ((self.lists[name].fields, e) for name, each in lists.items() for e in each)
        state.require(all(n.admits(values[n.text]) for names, values in records for n in names))
        for step in self.steps:
            step.run(state)
        return state

    def round_outputs(self, state):
        """In place, since that is what a claim means by their names."""
        for output in self.outputs:
            for scope in state.scopes(output.over):
                scope[output.name.text] = output.rounded(scope[output.name.text])
        return state

    def observed(self, state):
        return {each.name.text: each.kind.to_wire(each.value(state)) for each in self.outputs}

    def to_wire(self, inputs, lists):
        return self._converted("to_wire", inputs, lists, join=dict.__or__)

    def from_wire(self, call):
        return self._converted("from_wire", call, call, join=lambda *both: both)

    def _converted(self, method, inputs, lists, join):
        def record(names, values):
            return {name.text: getattr(name.kind, method)(values[name.text]) for name in names}

        lists = {
            name: [record(it.fields, e) for e in lists[name]] for name, it in self.lists.items()
        }
        return join(record(self.inputs, inputs), lists)
