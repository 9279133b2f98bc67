"""Where the parts of a rule were written.

All that an `apply` brought in is at the `apply`, where its findings belong. `applied` has where
those parts stand in their own file.
"""

from msgspec import Struct

from rulec.core.rule import Constraint
from rulec.origin.formulas import Formula, Term
from rulec.report.finding import Span


class TableSpans(Struct, frozen=True):
    name: Span
    rows: dict[int, Span]  # by row number: first bar to last bar, or a clause's `when` line
    columns: tuple[Span, ...] = ()  # the heading of each input column, where written
    policy: Span | None = None
    overrides: tuple[Span, ...] = ()  # one for each entry of `overrides`


class Spans(Struct):
    values: dict[str, Span] = {}  # the name of each input, field and item
    outputs: dict[str, Span] = {}
    expressions: dict[str, Span] = {}  # by the Definition's name, where written
    claims: dict[str, Span] = {}  # a `range …`, a `claim`, or the subject of an obligation
    tables: dict[str, TableSpans] = {}
    constraints: dict[Constraint, Span] = {}
    lines: dict[str, tuple[int, int]] = {}  # the first and last of each table in this file
    definition_lines: set[int] = set()  # of each `define`, `derive` and `result` in this file
    allowances: list[Span] = []  # one for each of the origin's, but for those of applied rules
    applications: dict[str, Span] = {}
    applied: dict[str, "Spans"] = {}  # by the name of the `apply`
    arms: dict[str, dict[str, Span]] = {}  # by fold, and by case
    trends: list[Span] = []  # one for each of Rule.trends
    examples: list[Span] = []  # one for each of Rule.examples
    scenarios: list[list[Span]] = []
    machine: Span | None = None
    final: Span | None = None
    never: list[Span] = []
    once: list[Span] = []
    states: dict[str, Span] = {}  # each value of the machine's enum
    # For each operation, by the value or table in which it stands. None if it stands there twice
    # with two meanings. It is not in the origin, which is stored and has a digest.
    terms: dict[tuple[str, Formula], Term | None] = {}
