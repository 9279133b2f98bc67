"""Importing as a user does, and asking the draft for answers."""

from pathlib import Path

from rulec.check import check, check_file, files_beside
from rulec.evaluate import Evaluator
from rulec.evaluate.wire import outputs_object, read_call

RULES = Path(__file__).parents[2] / "rules"


def imported(rulec, path, *flags):
    """The draft's check."""
    kind = Path(path).suffix[1:]
    ran = rulec("import", kind, path, "--out", "draft.rule", "--force", *flags)
    assert (ran.status, ran.err) == (0, "")
    assert rulec("fmt", "--check", "draft.rule").status == 0
    return check_file(Path("draft.rule"))


def refusal(rulec, path, *flags):
    ran = rulec("import", Path(path).suffix[1:], path, "--out", "refused.rule", *flags)
    assert (ran.status, ran.out) == (2, "")
    assert "internal failure" not in ran.err
    assert not Path("refused.rule").exists()
    return ran.err


def draft_text():
    """With comments unwrapped."""
    return " ".join(Path("draft.rule").read_text("utf-8").replace("#  ", "").split())


def checked_text(text):
    return check(text, files_beside(Path("draft.rule")))


def codes(checked):
    return sorted({finding.code for finding in checked.findings})


def rows(checked):
    return [
        checked.rule.origin.row(table.name, row.number).text.strip("| ")
        for table, row in checked.rule.sets()[-1].tried()
    ]


def answerer(checked):
    """From a call to its outputs, both as on the wire."""
    rule, evaluator = checked.rule, Evaluator(checked.rule, checked.verdicts)
    return lambda call: outputs_object(rule, evaluator.run(read_call(rule, call)).outputs)
