"""Conflicting rows that decide whether a count is in its range."""

import pytest

from rulec.check import check

RULE = """\
rule counted v1

enum shade = light | dark

inputs
  level : number range >=0 <=1

outputs
  total : number round up(1)

{above}

elements items
  size : number range >=0 <=2

{for_each}

count darks over items where tone = dark range >=1 <=2

define total : number = darks
"""
CONFLICT = "table clash\n| level | -> {} : shade |\n| - | light |\n| <=0 | dark |"
COPY = "table copy\n| size | base | -> tone : shade |\n| - | - | base |"


@pytest.mark.parametrize(
    ("above", "for_each"),
    [(CONFLICT.format("base"), COPY), ("", CONFLICT.format("tone").replace("level", "size"))],
)
def test_the_conflict_is_reported(above, for_each):
    source = RULE.format(above=above, for_each=for_each).encode()
    checked = check(source, read=None)
    assert [(f.code, f.table) for f in checked.findings if f.is_error] == [("E105", "clash")]
