"""What holds between two elements of a list, on both sides, however many have gone before.

The state of the rule's reductions is that of the program's variables, as the hints pair them. A
proof shows this before the first element, and after any element if it held before that one.
"""

from collections.abc import Iterator, Mapping

from rulec.equivalence import terms as t
from rulec.equivalence.document import Step
from rulec.equivalence.formulas import related
from rulec.equivalence.hints import Hint, Hints, in_range
from rulec.equivalence.operations import INT64_MAX
from rulec.equivalence.reductions import FLAGS, State, flag, start
from rulec.equivalence.sides import Problem
from rulec.equivalence.terms import Term
from rulec.equivalence.values import Value, aligned, same
from rulec.lower import operations as op
from rulec.lower import statements as st

States = dict[Step, State]
_FLAG = Hint(op.Variable("flag", op.BOOL))


class Invariant:
    def __init__(
        self,
        problem: Problem,
        hints: Hints,
        loop: st.ForEach,
        before: Mapping[op.Variable, Value],
    ) -> None:
        """`before` has the program's variables where the loop starts."""
        self._problem, self._hints, self._over = problem, hints, loop.over.name
        steps = problem.certificate.in_pass(loop.source)
        self.start = {it: start(it) for it in steps if it.carries}
        self._parts = {
            (step, part): hints.carried.get((step.name, part), _FLAG)
            for step, state in self.start.items()
            for part in state
        }
        self._in_scope = set(before)
        hints.latest.update(before)
        self._first = {key: self._held(hint, 0) for key, hint in self._parts.items()}
        hinted = {hint.expr: hint for hint in self._parts.values()}
        changes = (it for it in st.flattened(loop.body) if isinstance(it, st.Assign))
        changing = dict.fromkeys([*(it.destination for it in changes), *hinted])
        self._carried = {
            it: hinted.get(it) for it in changing if isinstance(it, op.Variable) and it in before
        }

    def _held(self, hint: Hint, count: Term) -> Value | None:
        """None if the program has dropped it, as no answer depends on it."""
        is_kept = self._in_scope.issuperset(op.variables_in(hint.expr))
        return self._hints.value(hint, {self._over: count}) if is_kept else None

    def _free(self, hint: Hint) -> Value:
        type_ = hint.expr.type
        ends = (hint.low, hint.high) if type_.kind == "int" else None
        return self._problem.free(type_.kind, type_.enum, type_.optional, ends)

    def suppose(self, variables: dict[op.Variable, Value], count: Term) -> tuple[States, Term]:
        """Sets the variables to any values after so many elements.

        Gives the rule's states there, and what is known of them.
        """
        for variable, hint in self._carried.items():
            if hint or variable.type != op.INT:
                variables[variable] = self._free(hint or Hint(variable, -INT64_MAX, INT64_MAX))
            else:
                variables[variable] = Value(count)
        self._hints.latest.update(variables)
        states: States = {step: {} for step in self.start}
        for (step, part), hint in self._parts.items():
            states[step][part] = self._held(hint, count) or self._free(hint)._replace(
                step=hint.step
            )
        return states, t.all_of(*(claim for claim, _ in self.claims(variables, states, count)))

    def claims(
        self, variables: Mapping[op.Variable, Value], states: States, count: Term
    ) -> Iterator[tuple[Term, str]]:
        """Together they say that both sides are as `suppose` may make them."""
        self._hints.latest.update(variables)
        for variable, hint in self._carried.items():
            if hint is None and variable.type == op.INT:
                yield t.equal(variables[variable].term, count), f"{variable.alias} counts elements"
        for (step, part), hint in self._parts.items():
            what = f"{step.name.partition('.')[0]} is carried from one element to the next"
            ours = states[step][part]
            is_set = flag(states[step], FLAGS[part]) if part in FLAGS else 1
            if theirs := self._held(hint, count):
                yield t.implies(is_set, same(ours, theirs)), what
                yield in_range(theirs, hint), what
                if first := self._first[step, part]:
                    yield t.any_of(is_set, same(theirs, first)), what
            else:
                yield t.implies(is_set, self._fits(ours, hint)), what
            if part == "total":
                yield self._grows_evenly(step, ours, count), what

    def _fits(self, value: Value, hint: Hint) -> Term:
        """Whether it is among the values that `_free` takes for the hint."""
        free = self._free(hint)
        (term, unit), _ = aligned([value, Value(1, 1, hint.step)])
        steps = t.low(unit)
        is_inside = t.between(term, t.low(free.term) * steps, t.high(free.term) * steps)
        is_whole = t.all_of(t.equal(t.mod(term, steps), 0), is_inside)
        if hint.expr.type.optional:
            return t.implies(value.present, is_whole)
        return t.all_of(value.present, is_whole)

    def _grows_evenly(self, step: Step, total: Value, count: Term) -> Term:
        """No element adds more than its column's interval allows."""
        column = self._hints.of(step.column) if step.kind == "sum" else Hint(op.TRUE, 0, 1)
        if column is None:
            return 1
        least, most = (
            Value(t.times(end, count), 1, column.step)
            for end in (min(column.low, 0), max(column.high, 0))
        )
        return t.all_of(related(least, "<=", total), related(total, "<=", most))
