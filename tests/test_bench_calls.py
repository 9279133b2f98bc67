"""The benchmark of calls counts a time only if the answers are right."""

import pytest

from tools.bench.calls.timing import nanoseconds
from tools.bench.calls.workloads import WORKLOADS
from tools.bench.measure import WrongVerdict

BRACKETS = WORKLOADS["brackets"]("brackets")
FEES = " ".join(map(str, BRACKETS.fees))


def test_the_times_of_two_right_versions_are_read():
    assert nanoseconds(f"12.5 {FEES}\n10 {FEES}\n".encode(), BRACKETS, "go") == (12.5, 10)


@pytest.mark.parametrize("printed", ["1 {}0\n1 {}", "1 {}\n1 {} 0", "1 {}", "1\n1", ""])
def test_a_wrong_or_missing_answer_fails(printed):
    with pytest.raises(WrongVerdict):
        nanoseconds(printed.format(FEES, FEES).encode(), BRACKETS, "go")
