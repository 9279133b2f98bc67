"""Checks the declarations that keep `allocate(total, part, whole)` between 0 and the total."""

from rulec.core.rule import Constraint
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault
from rulec.front.syntax.lexer import Token
from rulec.front.types.scope import Scope
from rulec.report.finding import say


def check_allocation(scope: Scope, call: tree.Operation) -> list[str]:
    """The names of the three arguments."""
    names = [_argument(scope, x, is_whole=x is call.operands[2]) for x in call.operands]
    _, part, whole = names
    if whole not in _at_least(part, scope.constraints):
        if len(scope.constraints) < len(scope.file.constraints):
            raise Abandoned  # the constraint that had a fault may be the missing one
        label = say("nothing says that `{part}` is at most `{whole}`", part=part, whole=whole)
        note = say("Add `constraint {part} <= {whole}`.", part=part, whole=whole)
        raise Fault("E117", call.span, label, note)
    return names


def _argument(scope: Scope, written: tree.Expression, is_whole: bool) -> str:
    if not isinstance(written, Token) or not written.is_word:
        raise Fault("E117", written.span, say("each argument of `allocate` is a name"))
    if written.text in scope.broken:
        raise Abandoned
    if (limits := scope.values[written.text].limits) is None:
        raise Fault("E117", written.span, say("`{name}` has no declared range", name=written.text))
    if limits.low < 0:
        raise Fault("E117", written.span, say("by its range, this can be negative"))
    if is_whole and limits.low == 0 and not limits.low_excluded:
        note = say("It is the divisor, so its range must start above zero.")
        raise Fault("E117", written.span, say("by its range, this can be zero"), note)
    return written.text


def _at_least(name: str, constraints: list[Constraint]) -> set[str]:
    """The values that a chain of constraints keeps at or above this one."""
    above: dict[str, list[str]] = {}
    for constraint in constraints:
        sides = constraint.left, constraint.right
        low, high = sides if constraint.op.startswith("<") else reversed(sides)
        above.setdefault(low, []).append(high)
    reached, frontier = {name}, [name]
    while frontier:
        higher = above.pop(frontier.pop(), [])
        reached.update(higher)
        frontier += higher
    return reached
