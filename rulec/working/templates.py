"""What a plan is made of: sentences with slots, and the tests and loops that choose among them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from rulec.core.expressions import Expression, Ref
from rulec.core.types import Type
from rulec.report.finding import Prose
from rulec.report.inline import Text

ROW, ITEM = Ref("#row"), Ref("#item")
"""Inside `Rows` and `Each`, the number of the row and of the element. Both count from 1."""

Kind: TypeAlias = Literal[
    "value", "formula", "numbers", "condition", "function", "rounding", "row", "cell", "rows",
    "gives", "slice", "items", "item", "applied", "citation", "refusal", "verdict",
]  # fmt: skip


class Slot(Prose, frozen=True, kw_only=True):
    """Stands for a value. A list has an expression for each item that it may have."""

    template: str = ""
    expressions: tuple[Expression, ...]
    type: Type
    name: str = ""  # showing the slot brings in the step that gives this name


class Choice(Prose, frozen=True, kw_only=True):
    template: str = ""
    test: Expression
    then: Text
    otherwise: Text


class Line(NamedTuple):
    kind: Kind
    depth: int  # 0 heads a step
    text: Text
    facts: Mapping[str, Text | Expression | int | None] = {}  # for JSON; an expression is a count


class When(NamedTuple):
    test: Expression
    then: Sequence["Part"]
    otherwise: Sequence["Part"] = ()


class Rows(NamedTuple):
    """Its parts stand once for each row of a written table that fired."""

    table: str
    numbers: Sequence[int]
    parts: Callable[[int], Sequence["Part"]]  # a long table has too many to make for one call


class Each(NamedTuple):
    """Its parts stand once for each element that passes `where`. `otherwise` is for none."""

    over: str
    where: Expression
    parts: Sequence["Part"]
    otherwise: Sequence["Part"] = ()


Part: TypeAlias = Line | When | Rows | Each


class StepTemplate(NamedTuple):
    values: Mapping[str, Slot]  # what it gives, by the name that is shown
    over: str  # the list, if there is such a step for each element
    parts: Sequence[Part]
    reads: str = ""  # a name whose step it brings in, even if it has no line


class FoldNames(NamedTuple):
    """The names under which a plan reads the parts of `evaluate.calls.Folded`."""

    seen: Ref
    chosen: Ref
    held: Ref
    is_answered: Ref

    @staticmethod
    def of(fold: str) -> "FoldNames":
        return FoldNames(*(Ref(f"{fold}#{part}") for part in FoldNames._fields))
