"""Where the parts of a rule were written.

All that an `apply` brought in is at the `apply`, where its findings belong. `applied` has where
those parts stand in their own file.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rulec.core.rule import Constraint
from rulec.report.finding import Span


@dataclass(frozen=True)
class TableSpans:
    name: Span
    rows: Mapping[int, Span]  # by row number: first bar to last bar, or a clause's `when` line
    columns: tuple[Span, ...] = ()  # the heading of each input column
    policy: Span | None = None
    overrides: tuple[Span, ...] = ()  # one for each entry of `overrides`


@dataclass
class Spans:
    values: dict[str, Span] = field(default_factory=dict)  # the name of each input, field and item
    outputs: dict[str, Span] = field(default_factory=dict)
    expressions: dict[str, Span] = field(default_factory=dict)  # by the Definition's name
    claims: dict[str, Span] = field(default_factory=dict)  # a derive's `range …`, where written
    tables: dict[str, TableSpans] = field(default_factory=dict)
    constraints: dict[Constraint, Span] = field(default_factory=dict)  # and assertions
    applications: dict[str, Span] = field(default_factory=dict)
    applied: dict[str, "Spans"] = field(default_factory=dict)  # by the name of the `apply`
    arms: dict[str, Span] = field(default_factory=dict)  # by case
    examples: list[Span] = field(default_factory=list)  # one for each of Rule.examples
    scenarios: list[list[Span]] = field(default_factory=list)
    machine: Span | None = None
    final: Span | None = None
    never: list[Span] = field(default_factory=list)
    once: list[Span] = field(default_factory=list)
    states: dict[str, Span] = field(default_factory=dict)  # each value of the machine's enum
