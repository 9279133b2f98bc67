import re

import pytest

from rulec.front.syntax.formatter import format_rule
from rulec.front.syntax.words import RESERVED
from tests.report.source_scan import DOCS
from tests.report.support import check_text

PAGE = (DOCS / "language.md").read_text("utf-8")
EXAMPLES = {
    f"{name}.rule": source
    for source, name in re.findall(
        r"^```rule\n((?:rule|enums) (\w+).*?)^```", PAGE, re.DOTALL | re.MULTILINE
    )
}


def test_every_example_is_a_whole_rule():
    assert len(EXAMPLES) == PAGE.count("```rule") > 0


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_has_no_finding(name):
    assert list(check_text(EXAMPLES[name].encode(), EXAMPLES).findings) == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_laid_out_as_fmt_does_it(name):
    assert format_rule(EXAMPLES[name].encode()).decode() == EXAMPLES[name]


def test_the_reserved_words_are_those_of_the_parser():
    assert set(re.search("```text\n(.*?)```", PAGE, re.DOTALL)[1].split()) == RESERVED


@pytest.mark.parametrize("mode", ["down", "up", "half_up", "half_down", "half_even"])
def test_the_table_of_roundings_is_true(mode):
    given, rounded = (
        re.search(rf"^\| {heading} \|(.*)\|$", PAGE, re.MULTILINE)[1].split("|")
        for heading in ("Mode, on a grid of 10", f"`{mode}`")
    )
    rule = (
        "rule demo\ninputs\nn : number range >=-99 <=99\n"
        f"outputs\nm : number round {mode}(10)\nresult m = n\nexamples\n| n | -> m |\n"
    ) + "".join(f"|{n}|{m}|\n" for n, m in zip(given, rounded, strict=True))
    assert list(check_text(rule.encode()).findings) == []
