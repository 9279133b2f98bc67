"""The example rules hold to what rules/README.md says of them."""

import re
from collections import Counter
from pathlib import Path

import pytest

from rulec.check import check_file, files_beside, read_rule
from rulec.front.syntax.formatter import format_rule
from tools.corpus import CORPUS

RULES = Path(__file__).parents[2] / "rules"
PATHS = sorted(RULES.rglob("*.rule"))
each_rule = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
PUBLIC, MADE_UP = (
    [RULES / name for name in re.findall(r"^\| \[.*?\]\((.*?)\)", section, re.MULTILINE)]
    for section in (RULES / "README.md").read_text("utf-8").split("\n## ")[1:3]
)


@pytest.mark.process
@each_rule
def test_checks_with_no_finding_and_has_expected_answers(path):
    checked = check_file(path)
    assert list(checked.findings) == []
    assert checked.shared or checked.rule.examples or checked.rule.scenarios


@each_rule
def test_is_formatted(path):
    assert format_rule(path.read_bytes()) == path.read_bytes()


@each_rule
def test_credits_its_source_or_is_listed_as_made_up(path):
    heading = path.read_text(encoding="utf-8").partition("\nrule ")[0].partition("\nenums ")[0]
    if "made up" in heading.lower():
        assert path in MADE_UP
    else:
        assert path in PUBLIC
        assert all(f"# {word}" in heading for word in ("Publisher", "Source", "Date"))


def test_the_corpus_keeps_its_size():
    assert sorted(PUBLIC + MADE_UP) == PATHS
    assert len(PATHS) >= 87
    assert len(PUBLIC) >= 34


@pytest.mark.process
def test_aliases_are_unique_so_that_all_can_be_generated_into_one_folder():
    aliases = Counter(read_rule(p.read_bytes(), files_beside(p)).rule.origin.alias for p in CORPUS)
    assert set(aliases.values()) == {1}
