"""Model-checks one rule's generated Rust against its certificate, and makes the report."""

from collections.abc import Mapping, Sequence

import msgspec

from rulec.core.codec import from_json
from rulec.modelcheck import cbmc, kani
from rulec.modelcheck.certified import Certified
from rulec.modelcheck.counterexamples import Replayer, counterexample
from rulec.modelcheck.limits import SECONDS
from rulec.modelcheck.results import Broken, Finding, HarnessResult, Report, Status
from rulec.modelcheck.workspace import Workspace
from rulec.targets.rust.proof_plan import PLAN_FORMAT, ProofPlan
from rulec.toolchains import Environment

PLAN_SUFFIX = "_proof.json"

_ENGINES = {"cbmc": cbmc.check, "kani": kani.check}
_WORST_FIRST = ("refuted", "vacuous", "undecided", "bounded", "proved")


def read_plan(content: bytes) -> ProofPlan:
    try:
        plan = from_json(content, ProofPlan)
    except (msgspec.DecodeError, ValueError):
        plan = None
    if plan is None or plan.format != PLAN_FORMAT:
        raise Broken(f"this rulec cannot read the rule's {PLAN_SUFFIX} file; generate it again")
    return plan


def model_check(
    files: Mapping[str, bytes],
    plan: ProofPlan,
    excerpt: bytes,
    environment: Environment,
    seconds: int = SECONDS,
) -> Report:
    """`files` holds the Rust target's files, and `excerpt` the certificate's tables."""
    engine = environment.toolchain.name
    if plan.no_harness:
        return Report(True, engine, "no-harness", plan.no_harness)
    try:
        workspace = Workspace(files, plan, Certified(excerpt, plan))
        findings = _ENGINES[engine](workspace, environment, seconds)
        replayer = Replayer(workspace, environment)
        numbered = enumerate(zip(workspace.harnesses, findings, strict=True))
        results = [_judged(n, it.name, finding, plan, replayer) for n, (it, finding) in numbered]
    except Broken as problem:
        reason = str(problem).replace(f"{environment.folder}/", "")
        return Report(False, engine, "undecided", reason)
    return _report(engine, results)


def _judged(
    index: int, name: str, finding: Finding, plan: ProofPlan, replayer: Replayer
) -> HarnessResult:
    match finding.kind:
        case "holds" if bound := plan.bound_of_rows if name in plan.rows else plan.bound:
            return HarnessResult(name, "bounded", bound)
        case "holds":
            return HarnessResult(name, "proved")
        case "vacuous":
            return HarnessResult(name, "vacuous", "its assumptions contradict each other")
        case "fails" if panic := replayer.panic(index, finding.drawn):
            return HarnessResult(name, "refuted", panic, counterexample(plan, finding.drawn))
        case "fails":
            return HarnessResult(name, "undecided", "the Rust does not fail on the counterexample")
    return HarnessResult(name, "undecided", finding.reason)


def _report(engine: str, results: Sequence[HarnessResult]) -> Report:
    worst = min(results, key=lambda result: _WORST_FIRST.index(result.status))
    status: Status = "refuted" if worst.status == "vacuous" else worst.status
    reason = worst.reason if status in ("proved", "bounded") else f"{worst.name}: {worst.reason}"
    return Report(status != "refuted", engine, status, reason, tuple(results))


def explained(report: Report) -> str:
    """Each harness that failed or is undecided, with its call and the evaluator's answer."""
    lines = []
    for harness in report.harnesses:
        if harness.status not in ("proved", "bounded"):
            lines.append(f"{harness.name} {harness.status}: {harness.reason}")
        if found := harness.counterexample:
            lines.append(f"  call       {msgspec.json.encode(found.call).decode()}")
            answer = {key: value for key, value in found.evaluator.items() if key != "in"}
            lines.append(f"  evaluator  {msgspec.json.encode(answer).decode()}")
    return "\n".join(lines) or report.reason
