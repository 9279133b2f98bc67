"""Strings made from patterns. These rest on a private module, so each kind of node is tried."""

import re

import pytest

from rulec.contracts.strings import matching

PATTERNS = [
    "abc",
    "a.[^x]",
    r"[b-d][ぁ-ん][^a-z\W]",
    r"\d\D\s\S\w\W",
    "(ab|cd)(?:ef|g)(?P<last>h)",
    "^a{3}b+?c*d?$",
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_the_string_matches(pattern):
    assert re.fullmatch(pattern, matching(pattern))


def test_repeats_are_stretched_to_the_least_length():
    assert matching("^x(ab|c)[0-9]+$", 6) == "xab000"


@pytest.mark.parametrize("pattern", ["(", r"\p{L}", "a{99999999999999999999}"])
def test_a_pattern_that_python_cannot_read_gives_none(pattern):
    assert matching(pattern) is None
