"""tools/recheck.py, reading a certificate back against its rule."""

from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import ROOT, Result, Run, python, repeated, rulec, run_once
from tools.bench.tables import split_space, write_rule


def run(folder: Path) -> Iterator[Result]:
    certificate = folder / "certificate.json"
    letters = ROOT / "rules" / "shipping" / "jp_letter_postage.rule"
    small = _rechecked(letters, certificate, times=5)
    yield Result("`tools/recheck.py`, the letter postage rule", small.seconds, goal=0.2)
    for rows, goal in ((1_500, None), (15_000, 5)):
        rule = write_rule(folder / "split.rule", split_space(rows))
        measured = _rechecked(rule, certificate, times=3)
        yield Result(f"`tools/recheck.py`, {rows:,} rows × 7 columns", measured.seconds, goal=goal)
        yield Result("… peak memory", measured.megabytes, "MB")
        yield Result("… size of the certificate", certificate.stat().st_size / 1e6, "MB")


def _rechecked(rule: Path, certificate: Path, times: int) -> Run:
    certificate.write_text(run_once(rulec("certificate", rule)).output, encoding="utf-8")
    recheck = python(ROOT / "tools" / "recheck.py", "--strict", "--rule", rule, certificate)
    return repeated(lambda: run_once(recheck), times)
