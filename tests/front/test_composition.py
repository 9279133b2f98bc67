"""Rules that build on each other: their examples are model-labelled, and hold the meaning."""

import json
from pathlib import Path

import pytest

from rulec.check import check, check_file, stages
from rulec.core.rule import Walk
from rulec.evaluate.runner import answer_lines
from rulec.front.syntax.formatter import format_rule

FOLDER = Path(__file__).parents[1] / "composition"
RULES = sorted(FOLDER.rglob("*.rule"))
each_rule = pytest.mark.parametrize("path", RULES, ids=lambda path: path.stem)


@each_rule
def test_it_is_proved_without_a_warning(path):
    assert check_file(path).findings == ()


@each_rule
def test_it_is_in_the_canonical_layout(path):
    assert format_rule(path.read_bytes()) == path.read_bytes()


def test_an_item_that_reads_a_field_and_a_total_runs_on_a_later_pass():
    rule = check_file(FOLDER / "per_line.rule").rule
    first, second = (part for part in rule.body if isinstance(part, Walk))
    assert [each.name for each in first.reductions] == ["nets", "taxes", "gross"]
    assert "part" in [each.name for each in second.each]


COUNTED = """rule counted
elements lines
  size : number range >=1 <=3
outputs
  points : number round down(1)
count n over lines range <=5
table scores
policy sum
| n  | -> points |
| >0 | n * 2     |
| -  | 1         |
"""


def test_a_table_fires_in_order_though_only_some_rows_wait_for_a_list():
    checked = check(COUNTED.encode(), read=None)
    (answer,) = answer_lines(checked.rule, checked.verdicts, [b'{"in":{"lines":[{"size":1}]}}'])
    assert [each["row"] for each in json.loads(answer)["trace"]] == [1, 2]


@pytest.mark.parametrize(
    ("claims", "is_faulty"),
    [
        (["size / n > 0"], False),
        (["points / n > 0"], True),
        (["size / n > 0", "points / n > 0"], True),
        (["points / n > 0", "size / n > 0"], True),
    ],
)
def test_a_claim_about_each_element_may_divide_by_their_number(claims, is_faulty):
    text = COUNTED + "".join(f"claim {claim}\n" for claim in claims)
    assert ("E132" in [each.code for each in check(text.encode(), read=None).findings]) == is_faulty


def test_a_default_for_a_field_whose_greatest_the_applied_rule_takes():
    head = "enum risk = low < high\nelements sites\n  level : risk{}\noutputs\n  worst : risk\n"
    inner = f"rule inner\n{head.format('')}max worst over sites of level empty low"
    outer = f'rule outer\n{head.format("?")}apply it = "inner.rule" latest\n  sites = sites\n'
    checked = check(f"{outer}  level = level with none -> high".encode(), lambda _: inner.encode())
    assert checked.ok, checked.findings
    calls = [b'{"in":{"sites":[{"level":%s}]}}' % level for level in (b"null", b'"low"')]
    answers = map(json.loads, answer_lines(checked.rule, checked.verdicts, calls))
    assert [each["observed"]["worst"] for each in answers] == ["high", "low"]


def layered(levels):
    """Each rule applies the one below it twice."""
    files = {"r0.rule": "rule r0\ninputs\n  x : bool\noutputs\n  y : bool\ndefine y : bool = x"}
    for level in range(1, levels + 1):
        lines = [f"rule r{level}\ninputs\n  x : bool\noutputs\n  y : bool"]
        lines += [f'apply {n} = "r{level - 1}.rule" latest\n  x = x\n  y -> y{n}' for n in "ab"]
        files[f"r{level}.rule"] = "\n".join([*lines, "define y : bool = ya and yb"])
    return {path: text.encode() for path, text in files.items()}


def test_a_file_that_is_reached_twice_is_checked_once(monkeypatch):
    files, analyze, seen = layered(3), stages.analyze, []
    monkeypatch.setattr(stages, "analyze", lambda m, f: seen.append(m.path) or analyze(m, f))
    checked = check(files["r3.rule"], files.__getitem__)
    assert checked.findings == ()
    assert seen == ["", "r2.rule", "r1.rule", "r0.rule"]
    assert list(checked.evidence.files) == seen[1:]


def test_rules_that_double_at_each_level_are_refused_at_the_limit():
    files = layered(40)
    assert {each.code for each in check(files["r40.rule"], files.__getitem__).findings} == {"E202"}


def test_a_shared_enum_is_one_type_by_whatever_path_it_is_reached(tmp_path):
    heading = 'import enum zone from "{}"\ninputs\n  z : zone\noutputs\n  same : zone\n'
    texts = {
        "post/zones.rule": "enums zones\nenum zone = home | away",
        "tax/echo.rule": f"rule echo\n{heading.format('../post/zones.rule')}result same = z",
        "post/fee.rule": f"rule fee\n{heading.format('zones.rule')}"
        'apply e = "../tax/echo.rule" latest\n  z = z',
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    checked = check_file(tmp_path / "post/fee.rule")
    assert [enum.name for enum in checked.rule.enums] == ["zone"]
    assert set(checked.evidence.files) == {"zones.rule", "../post/zones.rule", "../tax/echo.rule"}


@pytest.mark.parametrize("bound", ["sum all over xs of w range <=90", "count n over xs range <=9"])
def test_what_bounds_the_weights_of_a_spread_is_used(bound):
    heading = "rule r\nelements xs\n  w : number range >=1 <=9\noutputs\n  s : number[] round up(1)"
    source = f"{heading}\n{bound}\nresult s = spread(10, w)"
    assert check(source.encode(), read=None).findings == ()


def test_a_count_of_all_elements_may_serve_only_to_bound_the_list():
    heading = "rule r\nelements xs\n  w : bool contract_only\noutputs\n  ok : bool"
    source = f"{heading}\ncount n over xs range <=9\nresult ok = true"
    assert check(source.encode(), read=None).findings == ()


def test_a_new_shared_value_is_a_gap_in_each_table_whatever_its_rule_applies():
    def rule(name, callee, answer):
        heading = f'rule {name}\nimport enum land from "lands.rule"\ninputs\n  to : land\n'
        applied = f'apply a = "{callee}.rule" latest\n  to = to\n  n -> m\n' * bool(callee)
        table = f"table t\n| to | -> n |\n| de | {answer} |\n| fr | 2 |"
        return f"{heading}outputs\n  n : number round up(1)\n{applied}{table}".encode()

    files = {"a.rule": rule("a", "", "1"), "b.rule": rule("b", "a", "m + 1")}

    def codes(values):
        files["lands.rule"] = f"enums lands\nenum land = {values}".encode()
        texts = [*list(files.values())[:2], rule("c", "b", "m")]
        return [[each.code for each in check(text, files.__getitem__).findings] for text in texts]

    assert codes("de | fr") == [[], [], []]
    assert codes("de | fr | it") == [["E101"], ["E044", "E101"], ["E044", "E101"]]
