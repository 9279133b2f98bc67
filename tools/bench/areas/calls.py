"""What a call of generated code costs in each language, and one rule by every route."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random

from rulec import check, lower
from rulec.toolchains import Resolver, Skip, open_session
from tools.bench.calls.timing import Timing, recipes, timed
from tools.bench.calls.workloads import WORKLOADS, Workload
from tools.bench.calls.zen_engine import against_zen
from tools.bench.measure import (
    ROOT,
    Result,
    WrongVerdict,
    chosen,
    imported,
    repeated,
    rulec,
    run_once,
    scaled,
    time_of,
)

_SMALL, _LARGE = "boxes_42", ("postcodes", "prefixes", "prices")
LINES = 10_000

_BILL = """\
rule bill v1
inputs
  credit : money[EURc]  range >=0EUR <=5000EUR
elements lines
  units : number         range >=1 <=50
  price : money[EURc]    range >=0EUR <=200EUR
  levy  : rate[step 1%]  range >=0% <=25%
outputs
  relief : money[EURc][]  round down(1EURc)
  tax    : money[EURc][]  round half_up(1EURc)
  due    : money[EURc]    round down(1EURc)
define cost : money[EURc] = price * units
sum costs over lines of cost  range >=0EUR <=100_000_000EUR
define used : money[EURc] = min(credit, costs)
define relief : money[EURc] = spread(used, cost)
define tax : money[EURc] = half_up(max(cost - relief, 0EUR) * levy, 1EURc)
sum taxes over lines of tax  range >=0EUR <=25_000_000EUR
define due : money[EURc] = costs - used + taxes
"""


def run(folder: Path) -> Iterator[Result]:
    known = recipes()
    targets, names = chosen("targets", known), chosen("rules", WORKLOADS)
    workloads = [WORKLOADS[name](name) for name in names]
    programs = {each.name: _lowered(folder, each) for each in workloads}
    resolver = Resolver("auto")
    with open_session() as session:
        for target in targets:
            recipe, timings = known[target], dict[str, Timing]()
            if isinstance(toolchain := resolver.resolve(recipe.toolchain), Skip):
                print(f"| {target}: {toolchain.reason} | not measured | | skipped |")
                continue
            for each in workloads:
                if each.kind in (recipe.kinds or [each.kind]):
                    with session.environment(toolchain) as environment:
                        program = programs[each.name]
                        timings[each.name] = timed(target, recipe, each, program, environment)
                    yield from _results(target, each, timings)
            if _SMALL in names:
                yield from against_zen(folder, target)
    if (targets, names) == (list(known), list(WORKLOADS)):
        yield _invoice(folder)
        yield _every_route(folder / "routes")


def _lowered(folder: Path, workload: Workload) -> lower.Program:
    (path := folder / f"{workload.name}.rule").write_text(workload.rule)
    checked = check.check_file(path)
    if not checked.ok or checked.rule is None:
        raise WrongVerdict(f"the rule of {workload.title} does not pass `rulec check`")
    return lower.lower(checked.rule, checked.verdicts)


def _results(target: str, workload: Workload, timings: Mapping[str, Timing]) -> Iterator[Result]:
    generated, by_hand, build_seconds = timings[workload.name]
    yield Result(f"{target}, {workload.title}", generated, "ns")
    yield Result("… against the hand-written version", generated / by_hand, "×", 1.5)
    if workload.name in _LARGE:
        if _SMALL in timings:
            yield Result("… against 42 rows", generated / timings[_SMALL].generated, "×", 3)
        yield Result("… its build", build_seconds, goal=scaled(10))


def _invoice(folder: Path) -> Result:
    """Two passes, a spread and two outputs for each line."""
    (rule := folder / "bill.rule").write_text(_BILL)
    run_once(rulec("gen", rule, "--out", folder, "--target", "python", "--extra", "runner"))
    bill, random, credit = imported(folder / "python", "bill"), Random(1), 123_456
    ranges = (1, 50), (0, 20_000), (0, 25)
    lines = [bill.Element(*(random.randint(*it) for it in ranges)) for _ in range(LINES)]
    seconds, out = time_of(lambda: bill.bill(credit, lines))
    costs = sum(line.units * line.price for line in lines)
    if (len(out.tax), sum(out.relief), out.due) != (LINES, credit, costs - credit + sum(out.tax)):
        raise WrongVerdict("the lines of the invoice do not add up")
    return Result(
        f"generated Python, an invoice of {LINES:,} lines", 1e3 * seconds, "ms", scaled(20)
    )


def _every_route(out: Path) -> Result:
    """The goal stands only where no toolchain is missing."""
    run_once(rulec("gen", ROOT / "rules" / "shipping" / "jp_letter_postage.rule", "--out", out))
    timed = repeated(lambda: run_once(rulec("test", out, "--format", "json")), 3)
    report = json.loads(timed.output)
    work = f"`rulec test`, one rule by {len(report['results'])} routes"
    if skipped := len(report["skipped"]):
        return Result(f"{work}, with {skipped} skipped", timed.seconds)
    return Result(work, timed.seconds, goal=10)
