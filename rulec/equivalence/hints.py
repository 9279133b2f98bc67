"""Lowering's word on which variable stands for which name. Nothing is used until it is proved."""

from collections import defaultdict
from collections.abc import Mapping

from rulec.equivalence import terms as t
from rulec.equivalence.operations import Operations
from rulec.equivalence.terms import Term
from rulec.equivalence.values import Codes, Value
from rulec.lower import Program
from rulec.lower import operations as op
from rulec.lower.integers import Value as Hint
from rulec.lower.statements import declared_by

__all__ = ["Hint", "Hints", "in_range"]


class Hints:
    """As a container, it has the names that the program has yet to work out."""

    def __init__(self, program: Program, codes: Codes) -> None:
        # Terms are put in order without their steps, so a step must be positive.
        self._hints = {name: it for name, it in program.values.items() if it.step > 0}
        self.carried = {key: it for key, it in program.carried.items() if it.step > 0}
        self._reader = Operations(program, codes)
        self.latest = self._reader.variables  # of each variable, in scope or not
        self._declared = {it for each in program.statements for it in declared_by(each)}
        self._declared.update(it for each in program.decisions for it in each.destinations)
        self.names = defaultdict[op.Expr, list[str]](list)
        """By the variable that holds them, in the rule's order."""
        for name, hint in self._hints.items():
            self.names[hint.expr].append(name)

    def __contains__(self, name: object) -> bool:
        hint = self._hints.get(str(name))
        read = op.variables_in(hint.expr) if hint else []
        return any(it in self._declared and it not in self.latest for it in read)

    def of(self, name: str) -> Hint | None:
        return self._hints.get(name)

    def value(self, hint: Hint | None, lengths: Mapping[str, Term]) -> Value | None:
        """None if the program does not have it, or not yet."""
        if hint is None or any(it not in self.latest for it in op.variables_in(hint.expr)):
            return None
        self._reader.lengths = lengths
        return self._reader.value(hint.expr, 0)._replace(step=hint.step)


def in_range(value: Value, hint: Hint) -> Term:
    if hint.expr.type.kind != "int":
        return 1
    return t.implies(value.present, t.between(value.term, hint.low, hint.high))
