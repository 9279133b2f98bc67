"""The line protocol, byte for byte. Every generated runner is held to this one."""

import pytest

from rulec.check import check
from rulec.evaluate.runner import answer_lines

RULE = """\
rule fare
enum 区分(kind) = 大人(adult) default | 子供(child)
inputs
  区分(kind) : 区分
  share : rate[step 0.5%] range >=0% <=100%
  day   : date? range >=2024-01-01 <=2024-12-31
  note  : string
outputs
  fare : money[円] round half_even(10円)
  echo : string
define full : money[円] = 1000円 * share
table fares
     | 区分      | -> fare | echo |
free | 子供      | 0円     | note |
     | not: 子供 | full    | note |
"""
GOOD = '"区分":"大人","share":5,"day":"2024-02-29","note":""'


def answers(*lines):
    checked = check(RULE.encode(), None)
    assert checked.ok, checked.findings
    sent = (line if isinstance(line, bytes) else line.encode() for line in lines)
    return list(answer_lines(checked.rule, checked.verdicts, sent))


def test_a_record_has_declared_names_in_declared_order():
    # 2.5% of 1000 is 25, whose even neighbour on the grid of 10 is 20.
    assert answers('{"in": {"note":"", "day":"2024-02-29", "share":5, "区分":"\\u5927人"}}') == [
        f'{{"in":{{{GOOD}}},"observed":{{"fare":20,"echo":""}},'
        '"trace":[{"table":"fares","row":2}]}'
    ]


def test_control_characters_take_the_long_escape_and_labels_are_kept():
    (answer,) = answers(r'{"in":{"区分":"子供","share":0,"day":null,"note":"\n\\n\"\u00e9"}}')
    assert r'"echo":"\u000a\\n\"é"' in answer
    assert answer.endswith('"trace":[{"table":"fares","row":1,"label":"free"}]}')


@pytest.mark.parametrize(
    ("good", "bad", "name"),
    [
        *(("5", bad, "share") for bad in ("201", "-1", "5.0", "true", '"5"', "null", "9e34")),
        *(("2024-02-29", bad, "day") for bad in ("2024-02-30", "20240229", "2025-01-01")),
        ('"day":"2024-02-29",', "", "day"),
        ("大人", "adult", "区分"),
        ('"note":""', r'"note":"\ud800"', "note"),
    ],
)
def test_a_bad_input_is_refused_by_name(good, bad, name):
    (answer,) = answers(f'{{"in":{{{GOOD.replace(good, bad)}}}}}')
    assert answer.startswith(f'{{"refused":"input","error":"{name} must be')


def test_bad_lines_are_refused_and_the_run_goes_on():
    bad = [
        b"\xff",
        "[]",
        '{"in":1}',
        '{"in":{"share":NaN}}',
        "[" * 100_000,
        '{"in":{"share":' + "9" * 5000 + "}}",
    ]
    *refusals, last = answers(*bad, " \r\n", f'\ufeff{{"in":{{{GOOD}}}}}\r\n')
    assert len(refusals) == len(bad)
    assert all(answer.startswith('{"refused":"input","error":"a line') for answer in refusals)
    assert '"fare":20' in last
