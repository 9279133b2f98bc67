"""What a table means by rows that match the same call, and by a call that no row matches."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from pathlib import Path

from rulec.check import check, files_beside
from rulec.documents.errors import Question
from rulec.exchange.draft import Draft, Row, rule_lines
from rulec.report.finding import Prose, say

_MOST_PATTERNS = 40
_MOST_ROWS_TO_PROVE = 300


def overlaps(rows: Sequence[Row], bands: Collection[int] = ()) -> Iterator[tuple[Row, Row]]:
    """Some pairs, in order, that answer differently and agree wherever neither has `-`.

    In the columns `bands`, a row with `-` elsewhere may overlap another without agreeing with it.
    """
    by_pattern: dict[tuple[int, ...], list[Row]] = defaultdict(list)
    for row in rows:
        by_pattern[_tested(row)].append(row)
    for one, other in combinations_with_replacement(list(by_pattern)[:_MOST_PATTERNS], 2):
        shared = [at for at in one if at in other and (one == other or at not in bands)]
        seen: dict[tuple[str, ...], Row] = {}
        for row in by_pattern[one]:
            seen.setdefault(tuple(row.inputs[at] for at in shared), row)
        for row in by_pattern[other]:
            first = seen.get(tuple(row.inputs[at] for at in shared), row)
            if first is not row and (one != other or first.outputs != row.outputs):
                yield (first, row) if first.line <= row.line else (row, first)


def _tested(row: Row) -> tuple[int, ...]:
    return tuple(at for at, cell in enumerate(row.inputs) if cell != "-")


def _falls_back(earlier: Row, later: Row) -> bool:
    return set(_tested(later)) < set(_tested(earlier))


def guessed_policy(
    rows: Sequence[Row],
    bands: Collection[int],
    has_nested_codes: bool,
    can_add: bool,
    guesses: list[Prose],
) -> str:
    policy = "specific" if has_nested_codes else "unique"
    loose = list(overlaps(rows, bands))
    if loose and not has_nested_codes and all(_falls_back(*pair) for pair in loose):
        policy = "first"
    for earlier, later in overlaps(rows):
        if _falls_back(earlier, later):
            policy = "specific" if has_nested_codes else "first"
            continue
        is_repeat = _tested(later) == _tested(earlier)
        choices = ["sum"] * can_add + ["first", "unique"]
        choices.insert(len(choices) if is_repeat else 0, "specific")
        raise Question(
            f"rows {earlier.line + 1} and {later.line + 1} both match some calls. Does the more "
            "specific row win, or the first? Do they add up? Or is that a mistake, for "
            "`rulec check` to show?",
            *(["--policy", choice] for choice in choices),
        )
    if policy == "first":
        guesses.append(say("a row with `-` takes what the rows above it leave."))
    return policy


def has_a_gap(draft: Draft, codes: Sequence[int]) -> bool:
    """`codes` are the columns that list codes. A long list is taken not to have them all."""
    (table,) = draft.tables
    rows = table.rows
    if len(rows) > _MOST_ROWS_TO_PROVE:
        rows = [row for row in rows if all(row.inputs[at] == "-" for at in codes)]
    if not rows or any(not _tested(row) for row in rows):
        return not rows
    trial = replace(draft, tables=[replace(table, rows=rows, policy="first")])
    return any(
        finding.code == "E101"
        for finding in check(rule_lines(trial), files_beside(Path())).findings
    )
