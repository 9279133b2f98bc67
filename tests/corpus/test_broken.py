"""Rules of the corpus with one slip each, pinned to the exact set of codes that the slip draws.

In broken.txt, `=== RULE` names the rule for the cases below it. A case is `CODES: the slip`, then
the text to find on lines that start with `-`, and what replaces it on lines that start with `+`.
The text is looked for with the padding between words and cells taken out.
"""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from rulec.check import check, files_beside

RULES = Path(__file__).parents[2] / "rules"


class Broken(NamedTuple):
    path: Path
    slip: str
    codes: list[str]
    old: str
    new: str


def broken_rules():
    text = Path(__file__).with_name("broken.txt").read_text("utf-8")
    _, *parts = re.split(r"^=== (.*)\n", text, flags=re.MULTILINE)
    for rule, cases in zip(parts[::2], parts[1::2], strict=True):
        for case in cases.strip().split("\n\n"):
            heading, *lines = case.split("\n")
            codes, _, slip = heading.partition(": ")
            old, new = ("\n".join(line[2:] for line in lines if line[0] == sign) for sign in "-+")
            yield Broken(RULES / f"{rule}.rule", slip, codes.split(), old, new)


BROKEN = list(broken_rules())


@pytest.mark.process
@pytest.mark.parametrize("broken", BROKEN, ids=lambda broken: f"{broken.path.stem}: {broken.slip}")
def test_a_slip_draws_exactly_its_codes(broken):
    text = re.sub(r"(?<=\S) +", " ", broken.path.read_text("utf-8"))
    assert text.count(broken.old) == 1
    checked = check(text.replace(broken.old, broken.new).encode(), files_beside(broken.path))
    assert sorted({finding.code for finding in checked.findings}) == broken.codes


def test_at_least_109_of_them_are_refused():
    assert len({(b.path, b.old, b.new) for b in BROKEN if b.codes[0].startswith("E")}) >= 109
