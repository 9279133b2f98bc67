"""Renaming every symbol through the table of uses leaves a rule's meaning as it was.

Each symbol gets a suffix of its own, so a use that is missed, or recorded against another symbol of
the same spelling, gives an error or a different core.
"""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from rulec.check import files_beside
from rulec.core.codec import to_json
from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.front.syntax.pins import pin_of
from tests.front.syntax.annotated import cases_in
from tests.front.test_cases import pinned, read_callee
from tools.corpus import CORPUS

FRONT = Path(__file__).parents[1]
SUFFIX = re.compile(rb"_q\d+q")


def modules_of(module):
    return [module, *module.reached()]


def suffixes(modules):
    """Namesakes share a suffix, and a symbol that is tied to a standard one keeps its name."""
    classes = {symbol: {symbol} for module in modules for symbol in module.names.symbols}
    for one, other in (pair for module in modules for pair in module.names.namesakes):
        joined = classes.get(one, {one}) | classes.get(other, {other})
        classes.update(dict.fromkeys(joined, joined))
    chosen = {}
    for number, joined in enumerate(classes.values()):
        if not any(symbol.is_standard for symbol in joined):
            chosen.update(dict.fromkeys(joined, f"_q{number}q".encode()))
    return chosen


def renamed(module, chosen):
    names = module.names
    spans = [(symbol.span, symbol) for symbol in names.symbols]
    spans += [(span, symbol) for symbol in names.uses for span in names.references(symbol)]
    assert len({span for span, _ in spans}) == len(spans)
    lines = [line.written.encode() for line in names.file.lines]
    for span, symbol in sorted(spans, key=lambda pair: -pair[0].column):
        assert span.file == module.path
        line, end = lines[span.line - 1], span.column - 1 + span.length
        end -= line[end - 1 : end] == b'"'  # a quoted enum value
        lines[span.line - 1] = line[:end] + chosen.get(symbol, b"") + line[end:]
    return b"\n".join(lines)


def meaning(module):
    """The core, and the findings but for those on how names are spelled."""
    analysis = analyze(module)
    findings = analysis.findings + analysis.example_findings
    found = [(f.code, f.spans[0].line) for f in findings if f.code not in ("W121", "W206")]
    return found, SUFFIX.sub(b"", to_json(analysis.rule and replace(analysis.rule, origin=None)))


def assert_renaming_keeps_the_meaning(module):
    modules = modules_of(module)
    chosen = suffixes(modules)
    texts = {each.path: renamed(each, chosen) for each in modules}
    texts |= {path: texts[each.path] for path, each in module.paths().items()}
    for callee in modules[1:]:
        old, new = pin_of(callee.data), pin_of(texts[callee.path])
        texts[""] = texts[""].replace(old.encode(), new.encode())
    assert SUFFIX.search(texts[""])
    assert meaning(load(texts[""], texts.__getitem__)) == meaning(module)


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_a_rule_of_the_corpus(path):
    assert_renaming_keeps_the_meaning(load(path.read_bytes(), files_beside(path)))


@pytest.mark.parametrize(
    "case",
    [case for case in cases_in(FRONT / "cases") if "#! E" not in case.text],
    ids=lambda case: case.name,
)
def test_a_sound_case_of_the_type_checker(case):
    assert_renaming_keeps_the_meaning(load(pinned(case.text).encode(), read_callee))


TWO_ENUMS = b"""rule r
enum a = x | y
enum b = x | y
group first = x
inputs
  p : a
  q : b
outputs
  ok : bool
table t
| p     | q     | -> ok |
| first | first | true  |
| -     | y     | false |
"""


def test_a_group_that_serves_two_enums():
    assert_renaming_keeps_the_meaning(load(TWO_ENUMS))


@pytest.mark.parametrize("lost", ["uses", "namesakes"])
def test_an_incomplete_table_is_noticed(lost):
    module = load(TWO_ENUMS)
    if lost == "uses":
        module.names.uses[module.names.namespaces["input"]["q"]].clear()
    else:
        module.names.namesakes.clear()
    with pytest.raises(AssertionError):
        assert_renaming_keeps_the_meaning(module)
