import re
from dataclasses import replace

from rulec.equivalence.interpreter import answer, spellings
from rulec.evaluate.runner import answer_lines
from rulec.evaluate.wire import dump
from rulec.lower import lower


def assert_same_answers(checked, calls, program=None):
    """The lowered program against the reference evaluator. Gives the lines that both printed."""
    program = program or lower(checked.rule, checked.verdicts)
    forms = list(spellings(program))
    plain = replace(program, body=program.plain_body)
    lines = [dump({"in": call}).encode() for call in calls]
    expected = list(answer_lines(checked.rule, checked.verdicts, lines))
    for call, line in zip(calls, expected, strict=True):
        assert {answer(each, call) for each in forms} == {line}
        assert answer(plain, call) == re.sub(r'"trace":\[.*', '"trace":[]}', line)
    return expected
