"""Both re-checkers, reading a certificate back against its rule."""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from rulec.toolchains import Environment, Resolver, Skip, open_session
from rulec.toolchains.proofs import PROGRAM, built_proofs
from tools.bench.measure import (
    ROOT,
    Result,
    WrongVerdict,
    python,
    repeated,
    rulec,
    run_once,
    scaled,
)
from tools.bench.shapes import SHAPES
from tools.bench.tables import split_space, write_rule

Rechecker = Callable[[Path, Path, str, float | None], Iterator[Result]]
"""Given a rule, its certificate, what to call them and the goal in seconds."""


def run(folder: Path) -> Iterator[Result]:
    yield from _on_each_size(_in_python, folder)
    if isinstance(toolchain := Resolver("auto").resolve("lean"), Skip):
        raise WrongVerdict(toolchain.reason)
    with open_session() as session, session.environment(toolchain) as environment:
        yield from _on_each_size(partial(_in_lean, environment), environment.folder)


def _on_each_size(rechecker: Rechecker, folder: Path) -> Iterator[Result]:
    letters = shutil.copytree(ROOT / "rules/shipping", folder / "corpus") / "jp_letter_postage.rule"
    rules: list[tuple[Path, str, float | None]] = [(letters, "the letter postage rule", 0.2)]
    for rows, goal in ((1_500, None), (15_000, 5)):
        rule = write_rule(folder / f"split_{rows}.rule", split_space(rows))
        rules.append((rule, f"{rows:,} rows × 7 columns", goal))
    for name, size in (("postcode", 10_000), ("country", 250), ("machine", 100)):
        (rule := folder / f"{name}.rule").write_text(SHAPES[name](size, 1))
        rules.append((rule, f"{name} {size:,}", scaled(6)))
    for rule, title, seconds in rules:
        certificate = rule.with_suffix(".json")
        certificate.write_text(run_once(rulec("certificate", rule)).output, encoding="utf-8")
        yield from rechecker(rule, certificate, title, seconds)


def _in_python(rule: Path, certificate: Path, title: str, goal: float | None) -> Iterator[Result]:
    recheck = python(ROOT / "tools" / "recheck.py", "--strict", "--rule", rule, certificate)
    measured = repeated(lambda: run_once(recheck))
    yield Result(f"`tools/recheck.py`, {title}", measured.seconds, goal=goal)
    yield Result("… peak memory", measured.megabytes, "MB")
    yield Result("… size of the certificate", certificate.stat().st_size / 1e3, "kB")


def _in_lean(
    environment: Environment, rule: Path, certificate: Path, title: str, goal: float | None
) -> Iterator[Result]:
    recheck = [built_proofs(environment) / PROGRAM, "--strict", "--rule", rule, certificate]
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        done = environment.run([str(word) for word in recheck])
        seconds.append(time.perf_counter() - started)
        if not done.ok:
            raise WrongVerdict(done.describe())
    where = "through Docker" if environment.toolchain.image else "on the host"
    yield Result(f"`rulec-recheck` {where}, {title}", median(seconds), goal=goal)
