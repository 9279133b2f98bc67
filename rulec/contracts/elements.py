"""Works out which kinds of value a `where` filter can meet, and notes what stays unchecked."""

from collections.abc import Iterator

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.contract import Contract, Reading
from rulec.contracts.model import Model
from rulec.contracts.ordinals import ONLY_MISSING, ONLY_OBJECT, Path
from rulec.core.projections import Filter, FilteredKind
from rulec.intsets import IntSet
from rulec.report.finding import Prose, say

_BUDGET = 40_000


def schema_kinds(contract: Contract, path: Path) -> tuple[tuple[FilteredKind, ...], bool]:
    """The kinds of an element's field, and whether the element must be an object.

    A declared `type` may hold in one branch only. So a kind is left out only if the prover finds
    that no message has it, in a reading that allows all that the contract does.
    """
    reading = Reading([path])
    for _ in reading.passes():
        allowed = contract.allowed(reading)
    names, words = map(ordinals.variable, reading.paths), reading.words
    model = Model(allowed & reading.nesting(), names, words.everything)
    element, field = ordinals.variable(path[:-1]), ordinals.variable(path)
    present = words.other_than(ONLY_MISSING)

    def may_be(value: IntSet, holder: IntSet = present) -> bool:
        return not model.refutes({element: holder, field: value}, _BUDGET)

    needs_object = not may_be(ordinals.ABSENT, intsets.subtract(present, ONLY_OBJECT))
    if may_be(ordinals.joined(ONLY_OBJECT, ordinals.LISTS)):
        return (), needs_object
    number: FilteredKind = "number" if may_be(intsets.only(ordinals.FRACTION)) else "integer"
    candidates: dict[FilteredKind, IntSet] = {
        "bool": ordinals.BOOLS,
        number: ordinals.NUMBERS,
        "string": words.texts,
        "null": ordinals.ABSENT,
    }
    return tuple(kind for kind, values in candidates.items() if may_be(values)), needs_object


def filter_notes(name: str, where: Filter) -> Iterator[Prose]:
    """Where the filter of this input is stricter or laxer than the proofs can tell."""
    field = where.keys[0]
    if not where.kinds:
        yield say(
            "not checked: the type of `{field}`, which the contract leaves open; "
            "the `where` of {name} takes any",
            field=field,
            name=name,
        )
    if where.quotes_integers and "number" in where.kinds:
        yield say(
            'not checked: that `{field}` is never sent as a string such as "2.5" or "NaN", '
            "which the `where` of {name} refuses",
            field=field,
            name=name,
        )
    if where.names_wide_number:
        yield say(
            "not checked: that `{field}` is never a number of 2^53 or more that a parser may have "
            "rounded, which the `where` of {name} refuses",
            field=field,
            name=name,
        )
