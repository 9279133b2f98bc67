"""Random state machines, and what is true of their runs, found by breadth-first search."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from tests.brute_force.kinds import BOOL, NUMBER, enum, fractions
from tests.brute_force.meaning import Cell, Name, Refused, TableSet, assignments, literal, reference
from tests.brute_force.random_cells import random_cell, some
from tests.brute_force.random_rules import Draft
from tests.brute_force.random_tables import TableMaker
from tests.brute_force.random_terms import constant, random_term

CLAIMS = ("E124", "E125", "E126", "E127")


@dataclass
class Machine:
    state: Name
    initial: str
    held: list
    final: list
    never: list
    after: list
    once: Cell
    exact: bool  # false when a column is a product
    is_linked: bool  # whether a held input feeds a constraint or a computed column

    def lines(self):
        lists = {"held": self.held, "final": self.final}
        return [
            "machine flow over moves",
            f"  carry {self.state.text} -> moved",
            f"  initial {self.initial}",
            *(f"  {word} {', '.join(names)}" for word, names in lists.items() if names),
            f"  never {', '.join(self.never)} after {', '.join(self.after)}",
            f"  once paid {self.once.text}",
        ]


def random_machine_rule(random):
    draft = Draft(random)
    states = enum("place", random.randint(3, 5))
    state, event = draft.add_input(states), draft.add_input(enum("event", random.randint(2, 3)))
    is_linked, exact = random.random() < 0.6, True
    ranges = [(-1, 2), (0, 3), (0, 2)] if is_linked else [(-1, 2), (0, 2)]
    numbers = [draft.add_input(NUMBER, fractions(*ends)) for ends in ranges]
    others = [] if is_linked else [draft.add_input(BOOL)]
    held = [name.text for name in (*numbers, *others) if random.random() < 0.45]
    tested = random.choice(draft.names[2:])
    if is_linked:
        pairs = random.sample(list(combinations(numbers, 2)), random.randint(0, 2))
        for left, right in (random.sample(pair, 2) for pair in pairs):
            draft.constrain(left, random.choice(["<", "<=", ">", ">="]), right)
        if not pairs or random.random() < 0.4:
            term = random_term(random, numbers, random.randint(1, 2))
            draft.rule.items.append(draft.define(NUMBER, term))
            tested, exact = draft.names[-1], term.exact
    maker = TableMaker(random, draft.scopes, list(draft.names), [states, NUMBER])
    table = maker.table("moves", [state, event, tested])
    is_chain = random.random() < 0.6
    if is_chain:
        _make_chain(random, table, state)
    moved, paid = Name("moved", states), Name("paid", NUMBER)
    draft.rule.items.append(TableSet([table], [moved, paid]))
    draft.output(moved)
    draft.output(paid)
    never, *after = random.sample(states.values, random.randint(2, 3))
    final = [states.values[-1]] if is_chain else some(random, states.values, 2)
    draft.rule.machine = Machine(
        state,
        states.values[0],
        held,
        final if random.random() < 0.85 else [],
        [never],
        after,
        random_cell(random, NUMBER, NUMBER.values),
        exact,
        is_linked and bool(held),
    )
    return draft.rule


def _make_chain(random, table, state):
    """Most rows stay or go one state on, and pay nothing: runs get long, and some claims hold."""
    for row in table.rows:
        latest = max(
            n for n, name in enumerate(state.domain) if row.cells[state.text].accepts(name)
        )
        onward = literal(state.kind, state.domain[min(latest + 1, len(state.domain) - 1)])
        if random.random() < 0.9:
            row.outputs[0] = onward if random.random() < 0.7 else reference(state)
        if random.random() < 0.7:
            row.outputs[1] = constant(0)


class Move(NamedTuple):
    target: str
    row: int
    counts: bool  # whether the `once` cell accepts its output


class Progress(NamedTuple):
    """All that the claims need to know of a run so far."""

    state: str
    was_after: bool
    has_counted: bool


class Runs:
    def __init__(self, rule):
        self.rule, self.machine = rule, rule.machine
        self.moves = defaultdict(lambda: defaultdict(set))  # by held values, then by state
        for inputs in filter(rule.admits, assignments(rule.inputs)):
            self.moves[self._held(inputs)][inputs[self.machine.state.text]].add(self._move(inputs))
        self.shortest = {}  # the fewest calls that break each broken claim
        self.states, self.rows = set(), set()
        for moves in self.moves.values():
            self._explore(moves)

    def broken_by(self, calls, held):
        """The claims that the end of this run breaks. Raises Refused if it is not a run."""
        if any(self._held(inputs) != self._held(held) for inputs in calls):
            raise Refused("a held input changes")
        if self._held(held) not in self.moves:
            raise Refused("no call has these held values")
        progress, broken = self._start(), set()
        for inputs in calls:
            if inputs[self.machine.state.text] != progress.state:
                raise Refused("the state is not carried")
            progress, broken = self._advance(progress, self._move(inputs))
        is_stuck = self._is_stuck(progress.state, self.moves[self._held(held)])
        return broken | ({"E125"} if is_stuck else set())

    def _held(self, inputs):
        return tuple(inputs[name] for name in self.machine.held)

    def _move(self, inputs):
        outputs, [(_, row)] = self.rule.run(inputs)
        return Move(outputs["moved"], row, self.machine.once.accepts(outputs["paid"]))

    def _start(self):
        return Progress(self.machine.initial, self.machine.initial in self.machine.after, False)

    def _advance(self, progress, move):
        machine = self.machine
        broken = {
            "E124": progress.state in machine.final and move.target != progress.state,
            "E126": progress.was_after and move.target in machine.never,
            "E127": progress.has_counted and move.counts,
        }
        was_after = progress.was_after or move.target in machine.after
        reached = Progress(move.target, was_after, progress.has_counted or move.counts)
        return reached, {code for code, is_broken in broken.items() if is_broken}

    def _is_stuck(self, state, moves):
        reached = {state}
        while more := {move.target for source in reached for move in moves[source]} - reached:
            reached |= more
        return bool(self.machine.final) and reached.isdisjoint(self.machine.final)

    def _explore(self, moves):
        lengths = {self._start(): 0}
        queue = deque(lengths)
        while queue:
            progress = queue.popleft()
            self.states.add(progress.state)
            if self._is_stuck(progress.state, moves):
                self._note("E125", lengths[progress])
            for move in moves[progress.state]:
                self.rows.add(move.row)
                reached, broken = self._advance(progress, move)
                for code in broken:
                    self._note(code, lengths[progress] + 1)
                if reached not in lengths:
                    lengths[reached] = lengths[progress] + 1
                    queue.append(reached)

    def _note(self, code, length):
        self.shortest[code] = min(length, self.shortest.get(code, length))
