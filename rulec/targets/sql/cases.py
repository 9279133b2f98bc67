"""Writes CASE expressions. A database tries their arms in turn, so long ones are nested."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

MOST_ARMS = 16
"""So many values are compared one by one."""
_FAN_OUT = 8  # not 2, as SQLite's parser holds only about 15 levels


def case_expression(arms: Iterable[str], subject: str = "") -> str:
    return "\n".join([f"CASE {subject}".rstrip(), *(_indented(arm) for arm in arms), "END"])


def _indented(arm: str) -> str:
    return "  " + arm.replace("\n", "\n  ")


def by_range(subject: str, parts: Sequence[tuple[int, str]]) -> str:
    """Each part is its least integer and its value. The first also takes all that is below it."""
    if len(parts) > _FAN_OUT:
        size = -(-len(parts) // _FAN_OUT)
        groups = (parts[at : at + size] for at in range(0, len(parts), size))
        parts = [(group[0][0], by_range(subject, group)) for group in groups]
    arms = [f"WHEN {subject} < {end} THEN {value}" for (_, value), (end, _) in pairwise(parts)]
    return case_expression([*arms, f"ELSE {parts[-1][1]}"]) if arms else parts[0][1]


def by_key(subject: str, values: Mapping[int, str]) -> str:
    """It is NULL for an integer that has no value."""
    keys = sorted(values) if len(values) > MOST_ARMS else list(values)
    parts = []
    for group in (keys[at : at + MOST_ARMS] for at in range(0, len(keys), MOST_ARMS)):
        arms = (f"WHEN {key} THEN {values[key]}" for key in group)
        parts.append((group[0], case_expression(arms, subject)))
    return by_range(subject, parts)
