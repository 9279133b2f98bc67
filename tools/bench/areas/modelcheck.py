"""Model checking, on a sample of the corpus, one rule at a time."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from rulec.certificate.excerpt import excerpt_of
from rulec.modelcheck.checking import PLAN_SUFFIX, explained, model_check, read_plan
from rulec.modelcheck.limits import SECONDS
from rulec.toolchains import Resolver, Skip, open_session
from tools.bench.measure import Result, WrongVerdict, rulec, run_once
from tools.corpus import CORPUS

_EVERY = 4  # of the corpus's rules, in the order of their paths


def run(folder: Path) -> Iterator[Result]:
    if isinstance(toolchain := Resolver("auto").resolve("cbmc"), Skip):
        raise WrongVerdict(toolchain.reason)
    sample = CORPUS[::_EVERY]
    run_once(rulec("gen", *sample, "--out", folder, "--target", "rust", "--extra", "proof"))
    code = {path.name: path.read_bytes() for path in (folder / "rust").iterdir()}
    plans = [read_plan(code[name]) for name in sorted(code) if name.endswith(PLAN_SUFFIX)]
    seconds, harnesses, undecided = [], 0, 0
    with open_session() as session:
        for plan in (plan for plan in plans if not plan.no_harness):
            started = time.perf_counter()
            with session.environment(toolchain) as environment:
                report = model_check(code, plan, excerpt_of(plan.rule), environment)
            seconds.append(time.perf_counter() - started)
            if not report.ok:
                raise WrongVerdict(f"{plan.rule.name}: {explained(report)}")
            harnesses += len(report.harnesses)
            undecided += report.undecided
    where = "through Docker" if toolchain.image else "on the host"
    work = f"model checking by CBMC {where}, the median of {len(seconds)} corpus rules"
    yield Result(work, median(seconds), goal=15)
    yield Result("… their mean", mean(seconds))
    yield Result("… the slowest", max(seconds))
    share = 100 * undecided / harnesses
    yield Result(f"… of their {harnesses} harnesses, undecided at {SECONDS} s", share, "%", goal=5)
