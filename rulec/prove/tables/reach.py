"""Finds a call that fires a row, or proves that the row is dead.

A row's rivals are the rows that meet it and beat it. Its cells are split until a part is free of
them, and a call is put together for that part. If no part has one, the splits are the proof.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from operator import and_
from random import Random
from typing import NamedTuple, TypeVar

from rulec import intsets
from rulec.evaluate import Refusal
from rulec.evaluate.wire import call_object, read_call
from rulec.intsets import Box, positions
from rulec.prove.answers import Found, Impossible
from rulec.prove.evidence import Reach, WireCall
from rulec.prove.tables.assembly import Assembler
from rulec.prove.tables.rows import Subject
from rulec.solve import Descent, OverBudget, Point, Question, RowChoice, Tree, Unknown, search

_FEW_RIVALS = 64
_MOST_MOVES = 64  # of a local search
_MOST_UNDECIDED_PARTS = 8

T = TypeVar("T")


class DeadRow(NamedTuple):
    row: int
    without_arithmetic: bool  # the weak encoding already shows it
    never_matches: bool  # otherwise every call that it matches goes to a row that beats it


class Reacher:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._assembler = subject, Assembler(subject)
        self._random = Random(0)
        # A local search needs the set's index, which pays only once many rivals have been met.
        self._rivals_to_meet = max(len(subject.rows) // 4, _FEW_RIVALS)

    def reach(self, row: int) -> Reach:
        """Raises OverBudget."""
        subject = self._subject
        if (
            not self._assembler.reads_inputs_alone
            and subject.ids[row] in subject.space.calls_by_row
        ):
            return Reach(
                call_object(subject.space.rule, subject.space.calls_by_row[subject.ids[row]])
            )
        above = (meeting := subject.meeting(row)) and meeting & (1 << row) - 1
        rivals = above and above & subject.precedence.beating(row)
        answer = self._beyond(rivals, row)
        # The row that it conflicts with, or a list, may keep the call from firing this one.
        if isinstance(answer, dict) and (above != rivals or self._assembler.may_be_refused(answer)):
            answer = answer if self._fires(answer, row) else self._search(row)
        if isinstance(answer, dict):
            return Reach(answer)
        if isinstance(answer, Impossible):
            return Reach(dead=answer.tree)
        if answer.over_budget:
            raise OverBudget
        return Reach(unknown=True)

    def explain_dead(self, row: int) -> DeadRow:
        subject, space = self._subject, self._subject.space
        box = subject.choice.boxes[row]
        never_matches = not all(box.values()) or isinstance(self._assembler.within(box), Impossible)
        if self._assembler.reads_inputs_alone and isinstance(self._assembler.within({}), dict):
            return DeadRow(row, True, never_matches)

        def ask(region: Box) -> Found | Impossible | Unknown:
            answer = search(space.weak_system, Question(region), space.budget.share())
            return Impossible(answer) if isinstance(answer, list) else Unknown()

        weak = space.weak_system.rows[subject.choice.variable]
        rivals = weak.index.meeting(weak.boxes[row]) & subject.precedence.beating(row)
        with suppress(OverBudget):
            if isinstance(self._descend(weak, row, rivals, ask, 1), Impossible):
                return DeadRow(row, True, never_matches)
        return DeadRow(row, False, never_matches)

    def _beyond(self, rivals: int, row: int) -> WireCall | Impossible | Unknown:
        choice, ask = self._subject.choice, self._assembler.within
        box = choice.boxes[row]
        if not rivals and all(box.values()) and not isinstance(answer := ask(box), Impossible):
            return answer
        if self._rivals_to_meet > 0:
            self._rivals_to_meet -= rivals.bit_count()
        elif (point := self._dodge(rivals, box)) and isinstance(answer := ask(point), dict):
            return answer
        if hiding := rivals and rivals & self._subject.generalising(row):
            rivals = 1 << hiding.bit_length() - 1  # one of them is proof enough
        return self._descend(choice, row, rivals, ask, _MOST_UNDECIDED_PARTS)

    def _descend(
        self,
        choice: RowChoice,
        row: int,
        rivals: int,
        ask: Callable[[Box], T | Impossible | Unknown],
        most_undecided: int,
    ) -> T | Impossible | Unknown:
        box = choice.boxes[row]
        elsewhere: Tree = [("cases", choice.variable, [])]  # it does not fire outside its cells
        if not all(box.values()):
            return Impossible(elsewhere)
        budget, start = self._subject.space.budget.share(), {**choice.domains, **box}
        descent = Descent(choice.columns, start, list(positions(rivals)), budget)
        undecided: list[Unknown] = []
        prunes = False  # one part without a call suggests that larger ones have none
        for region, live in descent:
            if (rival := next(descent.holding(region, live), None)) is not None:
                descent.tree.append(("earlier", choice.variable, rival))
                continue
            answer = ask(region) if prunes or not live else None
            if isinstance(answer, Impossible):
                descent.tree += answer.tree
                prunes = True
            elif live or answer is None:
                descent.split(region, live, emptier_first=True)
            elif not isinstance(answer, Unknown):
                return answer
            else:
                undecided.append(answer)
                if answer.over_budget or len(undecided) == most_undecided:
                    break
        if undecided:
            return undecided[-1]
        entering: Tree = [("split", name, runs) for name, runs in box.items()]
        return Impossible(entering + descent.tree + elsewhere * len(box))

    def _dodge(self, rivals: int, box: Box) -> Box | None:
        """A point of the box that no rival matches, if a local search finds one.

        Each move leaves the last rival that matches, in the way that leaves the fewest matching.
        """
        if not rivals:
            return None
        choice, budget = self._subject.choice, self._subject.space.budget
        region = {**choice.domains, **box}
        point = {name: intsets.nearest(runs, 0) for name, runs in region.items()}
        masks = {name: choice.index.accepting(name, value) for name, value in point.items()}
        matching = reduce(and_, masks.values(), rivals)
        for _ in range(_MOST_MOVES):
            if not matching:
                return {name: intsets.only(value) for name, value in point.items()}
            budget.spend(len(region) * (0.5 + len(choice.boxes) / 20_000))
            least = math.inf
            for name, value in self._ways_out(region, point, matching):
                mask = choice.index.accepting(name, value)
                left = reduce(and_, {**masks, name: mask}.values(), rivals)
                # Some noise keeps it from going to and fro.
                if (score := left and left.bit_count() + 2 * self._random.random()) < least:
                    least, best = score, (name, value, mask, left)
                if not left:
                    break
            if least == math.inf:
                break
            name, point[name], masks[name], matching = best
        return None

    def _ways_out(self, region: Box, point: Point, matching: int) -> Iterator[tuple[str, int]]:
        """Changes to one column that leave the last matching row: the least, and a random one."""
        for name, runs in self._subject.choice.boxes[matching.bit_length() - 1].items():
            if free := intsets.subtract(region[name], runs):
                yield name, intsets.nearest(free, point[name])
                yield name, intsets.nearest(free, self._random.randint(free[0][0], free[-1][1]))

    def _fires(self, call: WireCall, row: int) -> bool:
        space = self._subject.space
        try:
            outcome = space.evaluator.attempt(read_call(space.rule, call))
        except Refusal:
            return False
        return not outcome.failures and self._subject.ids[row] in outcome.trace

    def _search(self, row: int) -> WireCall | Impossible | Unknown:
        """Asks about the whole call at once."""
        subject, fired = self._subject, self._subject.choice.variable
        # Only rows that beat it count against it: a conflict with any other is E105's business.
        rivals = {fired: subject.precedence.beating(row)}
        question = Question({fired: intsets.only(row)}, rivals=rivals)
        answer = subject.space.ask_at(subject.scope, question, is_whole=True)
        if not isinstance(answer, Found):
            return answer
        call = call_object(subject.space.rule, answer.call)
        return call if self._fires(call, row) else Unknown()
