"""Checks one buffer as `rulec check` would check its file. This runs in a worker."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from rulec import DEFAULT_BUDGET, RulecError
from rulec.build import settings
from rulec.build.roots import PYPROJECT
from rulec.check import Checked, Memo, check
from rulec.check.examples import example_call, run_scenario, why_unanswered
from rulec.evaluate import Evaluator, Outcome
from rulec.evaluate.spelling import spell_answer
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.lines import decode
from rulec.lsp.files import Files, Stamp, beside, on_disk
from rulec.origin.written import WrittenRule
from rulec.report.finding import Finding, Prose, Span, say

_MEMO = Memo[Checked]()


class Report(Struct, frozen=True):
    stamps: dict[str, Stamp]  # of every file that decided it
    findings: tuple[Finding, ...] = ()
    remarks: tuple[Prose, ...] = ()
    troubles: tuple[Prose, ...] = ()  # why the findings may not be all that there are
    answers: tuple[tuple[Span, Prose | str], ...] = ()  # for each row of examples and scenarios
    is_proved: bool = False


def check_buffer(files: Files, path: str, budget: int | None) -> Report:
    """Without `budget`, that of the file's project."""
    troubles: tuple[Prose, ...] = ()
    try:
        budget = budget or _project_budget(files, path)
    except (RulecError, OSError) as error:
        troubles = (say("The project's settings were not used: {reason}", reason=error),)
    read = beside(files.read, path)
    checked = check(files.read(path), read, budget or DEFAULT_BUDGET, memo=_MEMO)
    findings = (*_encoding_faults(path), *checked.findings)
    is_proved = checked.evidence is not None
    answers = tuple(_answers(checked))
    return Report(files.stamps, findings, checked.remarks, troubles, answers, is_proved)


def _project_budget(files: Files, path: str) -> int | None:
    for folder in Path(path).parents:
        files.watch(str(folder / PYPROJECT))
        if (table := settings.read_table(folder / PYPROJECT)) is not None:
            return settings.load({"budget": table.get("budget", DEFAULT_BUDGET)}, {}).budget
    return None


def _encoding_faults(path: str) -> Iterator[Finding]:
    """An editor shows a file in Shift JIS or UTF-16 as sound text, and saves it as it was."""
    try:
        decode(on_disk(path))
    except Fault as fault:
        if fault.finding.code == "E201":
            yield fault.finding


def _answers(checked: Checked) -> Iterator[tuple[Span, Prose | str]]:
    if (rule := checked.rule) is None:
        return
    evaluator, spans = Evaluator(rule, checked.verdicts), checked.spans
    for example, span in zip(rule.examples, spans.examples, strict=False):
        yield span, _spelled(rule, evaluator.attempt(example_call(example)))
    for scenario, rows in zip(rule.scenarios, spans.scenarios, strict=False):
        assert rule.machine
        for found, span in zip(run_scenario(rule.machine, scenario, evaluator), rows, strict=False):
            yield span, _spelled(rule, found.outcome)


def _spelled(rule: WrittenRule, outcome: Outcome) -> Prose | str:
    if outcome.failures:
        return why_unanswered(outcome.failures[0])
    return "; ".join(
        f"{each.name} = {spell_answer(outcome.outputs[each.name], each.type)}"
        for each in rule.outputs
    )
