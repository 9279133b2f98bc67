"""Searches a region of a System for a point, or builds a tree that shows there is none.

Only variables that the question depends on take part. Their choices are opened one at a time, with
the linear facts checked before each. Last come the two things that are cheaper to repair than to
state: that no earlier row matches, and what is not linear.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rulec import intsets
from rulec.intsets import Box, IntSet, positions
from rulec.solve import envelopes, integers, products
from rulec.solve.budget import Budget
from rulec.solve.linear import NOTHING, Fact, Point, Tree, TreeNode, is_absurd
from rulec.solve.nonlinear import Nonlinear, Product, Stepped
from rulec.solve.question import Question, Result, Unknown
from rulec.solve.splitting import choose_split
from rulec.solve.system import Alternative, Choice, PathFact, RowChoice, System

_SIDESTEPS = 8  # earlier rows dodged one at a time, before splitting among all of them
_MOST_OPEN_LEAVES = 64
_MOST_ENUMERATED = 2000
_MOST_REPAIRS = 4
_MOST_ENVELOPES = 16  # on one path


@dataclass
class _State:
    region: dict[str, IntSet] = field(default_factory=dict)  # the variables that matter
    given: dict[int, Fact] = field(default_factory=dict)
    path: list[PathFact] = field(default_factory=list)
    choices: dict[Choice, bool] = field(default_factory=dict)  # whether each is still to open
    nonlinear: list[Nonlinear] = field(default_factory=list)
    rivals: list[tuple[RowChoice, int]] = field(default_factory=list)
    point: Point = field(default_factory=dict)
    sidesteps: int = 0
    envelopes: int = 0

    def copy(self) -> "_State":
        return _State(
            dict(self.region),
            dict(self.given),
            list(self.path),
            dict(self.choices),
            list(self.nonlinear),
            list(self.rivals),
            self.point,
            self.sidesteps,
            self.envelopes,
        )

    def problem(self) -> integers.Problem:
        facts = [
            fact if defines is None or defines in self.region else NOTHING
            for fact, defines in self.path
        ]
        return integers.Problem(self.given, facts, self.region)


def search(system: System, question: Question, budget: Budget) -> Result:
    """No set of the question's region is empty. Raises OverBudget."""
    return _Search(system, question, budget).run()


class _Child(NamedTuple):
    """A child of `cases`, which is built only when its turn comes."""

    parent: _State
    choice: Choice
    alternative: int


class _Search:
    def __init__(self, system: System, question: Question, budget: Budget) -> None:
        self._system, self._question, self._budget = system, question, budget
        self._tree: Tree = []
        self._stack: list[_State | _Child | Tree] = []
        self._open: list[Unknown] = []
        self._repairs = _MOST_REPAIRS

    def run(self) -> Result:
        self._stack.append(self._root())
        while self._stack and len(self._open) < _MOST_OPEN_LEAVES:
            entry = self._stack.pop()
            if isinstance(entry, list):
                self._tree += entry
                continue
            if isinstance(entry, _Child):
                entry = self._apply(entry.parent.copy(), entry.choice, entry.alternative)
            if (point := self._visit(entry)) is not None:
                return point
        return self._open[0] if self._open else self._tree

    def _root(self) -> _State:
        state, variables = _State(point=dict(self._question.hint)), self._system.variables
        for name, runs in self._question.region.items():
            if name not in variables:
                state.region[name] = runs
            elif runs != variables[name].domain or name in self._question.rivals:
                self._restrict(state, name, runs)
        for number in self._system.standing:
            self._use_given(state, number)
        self._assume(state, map(PathFact, self._question.facts))
        self._need(state, list(self._question.about))
        return state

    def _visit(self, state: _State) -> Point | None:
        """Emits the state's nodes and queues its children, or returns a point."""
        self._open_forced(state)
        rows = sum(len(choice.boxes) * len(choice.domains) for choice, _ in state.rivals)
        self._budget.spend(4 + (len(state.region) + len(state.path)) / 4 + rows / 2000)
        live = self._live_rivals(state)
        if live is None:
            return None
        self._fix_products(state)
        answer = integers.solve(state.problem(), state.point, self._budget)
        if isinstance(answer, list):
            self._tree += answer
            return None
        state.point = state.point | (answer or {})
        if self._open_choice(state):
            return None
        if unread := [n for choice, _ in live for n in choice.domains if n not in state.region]:
            self._need(state, unread)
            self._stack.append(state)
        elif answer is None:
            self._open.append(Unknown())
        else:
            return self._complete(state, answer, live)
        return None

    def _complete(
        self, state: _State, point: Point, live: list[tuple[RowChoice, int]]
    ) -> Point | None:
        """Makes a point of the linear facts respect products and earlier rows, or branches."""
        problem = state.problem()
        exact = point if all(node.holds(point) for node in state.nonlinear) else None
        if exact is None and self._repairs:
            self._repairs -= 1
            exact = products.repair(problem, state.nonlinear, point, self._budget)
        if self._avoid_rivals(state, exact or point, live):
            return None
        if exact is None:
            if self._question.use_envelopes and self._bound(state, point):
                return None
            for node in state.nonlinear:
                if not isinstance(node, Product) and not node.holds(point):
                    self._separate(state, node, point)
                    return None
            most = _MOST_ENUMERATED if self._question.enumerate_factors else 1
            if name := products.worth_fixing(problem, state.nonlinear, point, most, self._budget):
                self._split(state, name, intsets.only(point[name]))
                return None
            self._open.append(Unknown(point))
        return exact

    def _bound(self, state: _State, point: Point) -> bool:
        """Adds a fact about a product or a quotient that rules out the point, if there is one."""
        if state.envelopes == _MOST_ENVELOPES:
            return False
        self._budget.spend(100 * len(state.nonlinear))
        if bound := envelopes.excluding(state.nonlinear, point, state.region):
            state.envelopes += 1
            self._branch(state, *bound)
        return bound is not None

    def _separate(self, state: _State, node: Stepped, point: Point) -> None:
        """Branches at a value between the point's and the one that its operands give."""
        runs, true, taken = state.region[node.variable], node.at(point), point[node.variable]
        k = (true + taken - 1) // 2
        if not runs[0][0] <= true <= runs[-1][1]:  # then one end of the region says the most
            k = runs[0][0] - 1 if true < taken else runs[-1][1]
        self._budget.spend(30)
        self._branch(state, (node.kind, node.variable, k), node.cases(k))

    def _branch(self, state: _State, node: TreeNode, cases: list[tuple[Fact, ...]]) -> None:
        self._tree.append(node)
        for case in reversed(cases):
            child = state.copy()
            self._assume(child, map(PathFact, case))
            self._stack.append(child)

    def _live_rivals(self, state: _State) -> list[tuple[RowChoice, int]] | None:
        """The rows that must not match but might. None, after a leaf, if one always does."""
        live = []
        for choice, rivals in state.rivals:
            if meeting := choice.index.meeting(state.region) & rivals:
                if sure := choice.index.containing(state.region) & meeting:
                    self._tree.append(("earlier", choice.variable, sure.bit_length() - 1))
                    return None
                live.append((choice, meeting))
        state.rivals = live
        return live

    def _avoid_rivals(self, state: _State, point: Point, live: list[tuple[RowChoice, int]]) -> bool:
        """Splits the region if a row that must not match matches at the point."""
        for choice, rivals in live:
            at_point = {name: intsets.only(point[name]) for name in choice.domains}
            if not (matching := choice.index.meeting(at_point) & rivals):
                continue
            state.sidesteps += 1
            # In a ladder of `<=` rows the last one that matches covers the most.
            few = state.sidesteps <= _SIDESTEPS
            rows = [matching.bit_length() - 1] if few else list(positions(rivals))
            self._budget.spend(len(choice.domains) * (1 + len(rows) / 10))
            split = choose_split(choice.columns, rows, state.region)
            assert split, "a rival that holds throughout was already a leaf"
            fewer = min(split.inside, split.outside, key=lambda side: len(side.live))
            self._split(state, split.variable, fewer.values)
            return True
        return False

    def _fix_products(self, state: _State) -> None:
        for node in products.plain(state.nonlinear):
            for side in (0, 1):
                names = node.side(side)
                if all(intsets.is_single(state.region[name]) for name in names):
                    fixed = {name: state.region[name][0][0] for name in names}
                    self._tree.append(("product", node.variable, side))
                    state.nonlinear.remove(node)
                    self._assume(state, map(PathFact, node.linearised(side, fixed)))
                    break

    def _open_forced(self, state: _State) -> None:
        """Opens each choice that the region leaves one alternative. That needs no simplex."""
        for choice in [c for c, to_open in state.choices.items() if to_open]:
            if isinstance(choice, RowChoice):
                continue
            self._budget.spend(1)
            live = choice.live(state.region)
            possible = [at for at in live if not _ruled_out(choice.alternative(at), state.region)]
            if len(possible) == 1:
                leaf: TreeNode = ("absurd", [], [(len(state.path), 1)])
                before = live.index(possible[0])
                self._tree += [("cases", choice.variable, live), *[leaf] * before]
                self._stack.append([leaf] * (len(live) - before - 1))
                self._apply(state, choice, possible[0])

    def _open_choice(self, state: _State) -> bool:
        """Opens the choice with the fewest alternatives left, if any is still to open."""
        waiting = [(c.live(state.region), c) for c, to_open in state.choices.items() if to_open]
        if not waiting:
            return False
        live, choice = min(waiting, key=lambda entry: len(entry[0]))
        self._budget.spend(sum(2 + len(alternatives) / 20 for alternatives, _ in waiting))
        self._tree.append(("cases", choice.variable, live))
        self._stack += (_Child(state, choice, index) for index in reversed(live))
        return True

    def _apply(self, state: _State, choice: Choice, index: int) -> _State:
        state.choices[choice] = False
        box, facts = choice.alternative(index)
        for name, runs in box.items():
            self._restrict(state, name, runs)
        self._assume(state, facts)
        if isinstance(choice, RowChoice):
            rivals = self._question.rivals_of(choice.variable, index)
            state.rivals += [(choice, rivals)] if rivals else []
        return state

    def _split(self, state: _State, name: str, inside: IntSet) -> None:
        self._tree.append(("split", name, inside))
        for side in (intsets.subtract(state.region[name], inside), inside):
            child = state.copy()
            child.region[name] = side
            self._stack.append(child)

    def _restrict(self, state: _State, name: str, runs: IntSet) -> None:
        self._need(state, [name])
        state.region[name] = intsets.intersect(state.region[name], runs)

    def _assume(self, state: _State, facts: Iterable[PathFact]) -> None:
        for entry in facts:
            state.path.append(entry)
            if entry.defines is None or entry.defines in state.region:
                self._need(state, [name for name, _ in entry.fact.terms])

    def _use_given(self, state: _State, number: int) -> None:
        state.given[number] = fact = self._system.given[number]
        self._need(state, [name for name, _ in fact.terms])

    def _need(self, state: _State, names: list[str]) -> None:
        """Brings in these variables, and all that defines them. Empties the list."""
        while names:
            if (name := names.pop()) in state.region:
                continue
            variable = self._system.variables[name]
            state.region[name] = variable.domain
            defining = [fact for fact, defines in state.path if defines == name]
            for number in variable.given:
                state.given[number] = self._system.given[number]
                defining.append(state.given[number])
            for fact in defining:
                names += (other for other, _ in fact.terms)
            if variable.choice:
                state.choices.setdefault(variable.choice, True)
            if variable.nonlinear:
                state.nonlinear.append(variable.nonlinear)
                names += variable.nonlinear.variables


def _ruled_out(alternative: Alternative, region: Box) -> bool:
    """Whether its first fact, which is its guard, fails throughout the region."""
    return any(
        all(name in region for name, _ in fact.terms) and is_absurd([(fact, 1)], region)
        for fact, _ in alternative.facts[:1]
    )
