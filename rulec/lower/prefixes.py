"""Tells the rows of a long table apart by how a string starts, a character at a time."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from rulec.lower.logic import conjuncts
from rulec.lower.operations import StartsWith, Variable
from rulec.lower.statements import Case


def _prefix_tests(case: Case) -> list[StartsWith]:
    tests = conjuncts(case.condition)
    return [it for it in tests if isinstance(it, StartsWith) and isinstance(it.operand, Variable)]


class Stems:
    """A case's stem is what all its prefixes start with, to one character past the shared start.

    Cases with different stems never hold together. A case that has none gets an empty one.
    """

    def __init__(self, cases: Sequence[Case]) -> None:
        tests = list(map(_prefix_tests, cases))
        self._column = next((test.operand for each in tests for test in each), None)
        starts = [
            next((_shared(it.prefixes) for it in each if it.operand == self._column), "")
            for each in tests
        ]
        length = len(_shared([start for start in starts if start])) + 1
        self.of_cases = [start[:length] if len(start) >= length else "" for start in starts]

    def half(self) -> StartsWith:
        """A test that takes about half of the cases by their stems. Every case must have one."""
        assert self._column is not None
        stems, counts = zip(*Counter(self.of_cases).most_common(), strict=True)
        taken = sum(2 * total <= len(self.of_cases) for total in accumulate(counts)) or 1
        return StartsWith(self._column, tuple(sorted(stems[:taken])))


def _shared(texts: Sequence[str]) -> str:
    return os.path.commonprefix(list(texts))  # noqa: RUF071, as these are not paths
