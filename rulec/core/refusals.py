"""The fixed texts with which the evaluator and every target refuse a call.

An input has one text for all its faults (missing, wrong kind, out of range), because a typed
caller or a SQL column cannot always tell them apart. Checks run in this order: each input, each
constraint, and then for each list: the list, its length, each field of each element. A walk first
checks its spreads. It checks the upper end of each tally after each element, but for a signed sum,
and both ends after the last. A constraint that is a Definition, or a guard, is checked when it
runs, so after the fields.
"""

from typing import Literal

from rulec.core.names import written_name
from rulec.core.rule import (
    Constraint,
    Count,
    Elements,
    Extreme,
    Fold,
    Input,
    Reduction,
    Rule,
    Spread,
    Sum,
    Tally,
)
from rulec.core.spelling import spell_range
from rulec.core.tables import RowId
from rulec.core.types import as_text

BAD_LINE = "a line must be a JSON object with an object under in"


def bad_input(rule: Rule, given: Input) -> str:
    """For an input or an element field."""
    type_, limits = given.type, given.range
    if limits is None:
        kinds = {"bool": "true or false", "string": "a string", "enum": f"a value of {type_.enum}"}
        wanted = kinds[type_.kind]
    elif not type_.is_numeric:
        what = f"{type_.width} digits" if type_.kind == "digits" else f"a {type_.kind}"
        low, high = (as_text(int(end), type_) for end in (limits.low, limits.high))
        wanted = f"{what} from {low} to {high}"
    else:
        step = type_.wire_step
        wanted = f"an integer from {limits.low / step} to {limits.high / step}"
    owner = next((f"{each.name}." for each in rule.lists if given in each.fields), "")
    return f"{owner}{given.name} must be {wanted}{', or null' * type_.optional}"


def broken_constraint(constraint: Constraint) -> str:
    return f"{constraint.left} must be {constraint.op} {constraint.right}"


def not_a_list(elements: Elements) -> str:
    return f"{elements.name} must be a list of objects"


def list_too_long(elements: Elements, longest: int | None) -> str:
    return f"{elements.name} must have at most {longest} elements"


def tally_out_of_range(tally: Tally) -> str:
    return f"{written_name(tally.name)} must come to {spell_range(tally.range, tally.type)}"


def nothing_to_spread_over(spread: Spread) -> str:
    return f"{written_name(spread.name)} has a total to spread, and weights that come to 0"


def rows_conflict(first: RowId, second: RowId) -> str:
    first, second = first.written, second.written
    return f"{first.table} row {first.row} and {second.table} row {second.row} both match"


def of_reduction(reduction: Reduction) -> tuple[Literal["input", "contradiction"], str] | None:
    """The kind and text of the refusal that a list of admitted elements can meet in it."""
    match reduction:
        case Count() | Sum():
            return "input", tally_out_of_range(reduction)
        case Extreme():
            return None
        case Fold(arms=arms):
            takes_one = any(arm.action == "take_unique" for arm in arms)
            return ("contradiction", taken_twice(reduction)) if takes_one else None


def taken_twice(fold: Fold) -> str:
    return f"two elements were taken for {written_name(fold.name)}"
