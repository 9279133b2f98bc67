"""Finds lemmas: linear facts about every element of a list, which therefore hold of its totals.

Candidates come from the comparisons behind a claim, and from the totals that it reads. One is put
to the solver only if it would rule out the point that stands in the way of the proof.
"""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations, islice, product

from rulec.core.dataflow import Dataflow, names_bound
from rulec.core.expressions import (
    Binary,
    Compare,
    Convert,
    Default,
    Expression,
    If,
    Literal,
    Number,
    Ref,
    Round,
    subexpressions,
)
from rulec.core.rule import Computation, Count, Definition, Spread, Sum, Tally
from rulec.core.tables import DefinitionSet
from rulec.prove.encoding.items import adds_up_column
from rulec.prove.encoding.model import Scope
from rulec.prove.evidence import Lemma
from rulec.prove.relaxation import Relaxation
from rulec.rationals import gcd
from rulec.solve import Fact, Form, Point, Question, Tree, Unknown, facts

_MOST_FORMS = 24  # for one expression
_MOST_CANDIDATES = 400
_SHARE = 1 / 8  # of the budget that is left, for one candidate


class Lemmas:
    """Those for questions about some values, in the calls of one scope."""

    def __init__(self, relaxed: Relaxation, scope: Scope, about: Collection[str]) -> None:
        self._relaxed, self._scope, self._about = relaxed, scope, about
        self.found: list[Lemma] = []
        self._forms_of_name = cache(self._expand)

    @property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(self._fact(lemma.weights) for lemma in self.found)

    def refutes(self, question: Question) -> bool:
        """Adds lemmas until the question has no point with them, or none that is left helps."""
        while self._candidates:
            totals = [self._total(name) for name in self._steps]
            asked = question.also({}, self.facts)._replace(about=totals, needs_tree=False)
            result = self._relaxed.search(self._scope, asked)
            if isinstance(result, list):
                return True
            point = result.candidate if isinstance(result, Unknown) else result
            if not self._add(point):
                break
        return False

    def _add(self, point: Point | None) -> bool:
        """The first that rules out the point. Without a point, all that hold."""
        known = len(self.found)
        for over, weights in list(self._candidates):
            if point is None or not self._fact(weights).holds(point):
                self._candidates.remove((over, weights))
                if (tree := self._proof(over, weights)) is not None:
                    self.found.append(Lemma(over, weights, tree))
                    if point is not None:
                        break
        return len(self.found) > known

    def _proof(self, over: str, weights: dict[str, Fraction]) -> Tree | None:
        relaxed = self._relaxed.with_budget(self._relaxed.budget.left * _SHARE)
        parts = (relaxed.system.form(self._part(name)) * w for name, w in weights.items())
        positive = Question({}, facts(sum(parts, Form()), ">", 0), use_envelopes=True)
        scope = self._scope._replace(lists=frozenset([over]))
        result = relaxed.refutation(scope, positive) or relaxed.search(scope, positive)
        if isinstance(result, Unknown) and not result.over_budget:
            result = relaxed.search(scope, positive._replace(enumerate_factors=True))
        return result if isinstance(result, list) else None

    def _fact(self, weights: dict[str, Fraction]) -> Fact:
        totals = (self._relaxed.system.form(self._total(n)) * w for n, w in weights.items())
        return facts(sum(totals, Form()), "<=", 0)[0]

    def _total(self, name: str) -> str:
        return step.total if isinstance(step := self._steps[name], Spread) else name

    def _part(self, name: str) -> str:
        return name if isinstance(step := self._steps[name], Spread) else step.column

    @cached_property
    def _steps(self) -> dict[str, Tally | Spread]:
        """Those of which a lemma may speak."""
        words = self._relaxed.words
        return {
            item.name: item
            for item in words.rule.items()
            if isinstance(item, Spread) or (isinstance(item, Tally) and adds_up_column(item, words))
            if words.positions[item.name] < self._scope.position
        }

    @cached_property
    def _computations(self) -> dict[str, Computation]:
        items = (item for item in self._relaxed.words.rule.items() if isinstance(item, Computation))
        return {name: item for item in items for name in names_bound(item)}

    @cached_property
    def _candidates(self) -> list[tuple[str, dict[str, Fraction]]]:
        found: dict[object, tuple[str, dict[str, Fraction]]] = {}
        for over, form in islice(self._guesses(), _MOST_CANDIDATES if self._steps else 0):
            for sign in (1, -1) if form.terms else ():
                weights = dict((form * (sign / gcd(form.terms.values()))).terms)
                found.setdefault(frozenset(weights.items()), (over, weights))
        return list(found.values())

    def _guesses(self) -> Iterator[tuple[str, Form]]:
        """The likelier first."""
        words = self._relaxed.words
        guards = [g.name for g in words.rule.guards() if g.name not in words.per_element]
        once = (item for _, item in words.rule.phases() if isinstance(item, Computation))
        flow = Dataflow(x for x in once if names_bound(x)[0] not in words.per_element)
        read = flow.upstream([*self._about, *guards])
        compared = list(self._compared(read))
        for over in (each.name for each in words.rule.lists):
            own = [x for x in words.rule.reductions(over) if x.name in self._steps]
            names = [each.name for each in own if each.name in read]
            forms = [Form({n: f.terms[n] for n in names if n in f.terms}) for f in compared]
            forms += map(Form.of, names)
            alike = (
                (a.name, b.name) for a, b in combinations(own, 2) if a.type.unit == b.type.unit
            )
            forms += (Form.of(a) - Form.of(b) for a, b in alike if {a, b} & read)
            for form in {frozenset(form.terms.items()): form for form in forms}.values():
                yield from ((over, each) for each in (*self._with_spreads(form), form))
            counts = [each.name for each in own if isinstance(each, Count)]
            for total in (x for x in own if isinstance(x, Sum) and {x.name, *counts} & read):
                for end, count in product(words.extents[total.column][:2], counts):
                    yield over, Form.of(total.name) - Form.of(count) * end

    def _compared(self, read: Collection[str]) -> Iterator[Form]:
        """What is asked about, and the difference of each two values that are compared for it."""
        for name in self._about:
            yield from self._forms_of_name(name)
        for name, item in reversed(self._computations.items()):
            if name in read and isinstance(item, Definition):
                for node in subexpressions(item.expression):
                    if isinstance(node, Compare) or (
                        isinstance(node, Binary) and node.op in ("min", "max")
                    ):
                        yield from self._forms(Binary("-", node.left, node.right))

    def _with_spreads(self, form: Form) -> Iterator[Form]:
        """With each spread weighted so that its share cancels in an element."""
        parts = [[x * w for x in self._forms_of_name(self._part(n))] for n, w in form.terms.items()]
        for chosen in islice(product(*parts), _MOST_FORMS):
            terms = sum(chosen, Form()).terms
            shares = {n: w for n, w in terms.items() if isinstance(self._steps.get(n), Spread)}
            yield from [form - Form(shares)] * bool(shares)

    def _expand(self, name: str) -> list[Form]:
        item, forms = self._computations.get(name), list[Form]()
        if isinstance(item, Definition):
            forms = self._forms(item.expression)
        elif isinstance(item, DefinitionSet):
            cells = dict.fromkeys(item.column(names_bound(item).index(name)))
            forms = [form for cell in cells if isinstance(cell, Ref) for form in self._forms(cell)]
        is_plain = not self._branches(item) and len(forms) > 0 and name not in self._spread_out
        return forms if is_plain else [Form.of(name), *forms][:_MOST_FORMS]

    @staticmethod
    def _branches(item: Computation | None) -> bool:
        """Whether it picks among values. If so, its first form is its name, which can cancel."""
        nodes = subexpressions(item.expression) if isinstance(item, Definition) else None
        return nodes is None or any(
            isinstance(node, If) or (isinstance(node, Binary) and node.op in ("min", "max"))
            for node in nodes
        )

    @cached_property
    def _spread_out(self) -> set[str]:
        totals = [step.total for step in self._steps.values() if isinstance(step, Spread)]
        return (
            self._relaxed.words.dataflow.upstream(totals) - self._relaxed.words.per_element.keys()
        )

    def _forms(self, node: Expression) -> list[Form]:
        """Linear forms in named values that it may come to, roughly: a rounding is left out."""
        match node:
            case Literal(Number(value)):
                return [Form(constant=value)]
            case Ref(name):
                return self._forms_of_name(name)
            case Round() | Default():
                return self._forms(node.operand)
            case Convert(operand, factor):
                return [form * factor for form in self._forms(operand)]
            case If(_, left, right) | Binary("min" | "max", left, right):
                return (self._forms(left) + self._forms(right))[:_MOST_FORMS]
            case Binary(op, left, right):
                pairs = islice(product(self._forms(left), self._forms(right)), _MOST_FORMS)
                return [_combined(op, pair) for pair in pairs]
        return [_OTHER]


_OTHER = Form.of("#other")  # stands for whatever is not linear


def _combined(op: str, pair: Sequence[Form]) -> Form:
    a, b = pair
    if op in ("+", "-"):
        return a + b if op == "+" else a - b
    if op == "/":
        return a * (1 / b.constant)
    return _OTHER if a.terms and b.terms else a * b.constant if a.terms else b * a.constant
