"""tools/recheck.py, reading a certificate back against its rule."""

from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import ROOT, Result, Run, python, repeated, rulec, run_once
from tools.bench.tables import split_space, write_rule


def run(folder: Path) -> Iterator[Result]:
    small = _rechecked(folder, ROOT / "rules" / "shipping" / "jp_letter_postage.rule", times=5)
    yield Result("`tools/recheck.py`, the letter postage rule", small.seconds)
    large = _rechecked(folder, write_rule(folder / "split.rule", split_space(15_000)), times=3)
    yield Result("`tools/recheck.py`, 15,000 rows × 7 columns", large.seconds)
    yield Result("… peak memory", large.megabytes, "MB")


def _rechecked(folder: Path, rule: Path, times: int) -> Run:
    certificate = folder / f"{rule.stem}.json"
    certificate.write_text(run_once(rulec("certificate", rule)).output, encoding="utf-8")
    recheck = python(ROOT / "tools" / "recheck.py", "--strict", "--rule", rule, certificate)
    return repeated(lambda: run_once(recheck), times)
