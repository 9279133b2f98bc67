"""Model-checks a folder that `rulec gen` wrote, a rule on each core."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from rulec.certificate.excerpt import excerpt_of
from rulec.modelcheck.checking import PLAN_SUFFIX, explained, model_check, read_plan
from rulec.modelcheck.results import Broken, ProofResult
from rulec.run.passes import NotRun, cores
from rulec.toolchains import Resolver, Session, Skip, Toolchain, ToolchainError, open_session
from rulec.toolchains.catalogue import MODEL_CHECKER


def proof_outcomes(
    rust: Path, aliases: Sequence[str], resolver: Resolver
) -> Generator[ProofResult | NotRun, None, None]:
    """Closing the iterator ends whatever is still running."""
    toolchain = resolver.resolve(MODEL_CHECKER)
    with ThreadPoolExecutor(cores()) as pool, open_session() as session:
        try:
            yield from pool.map(partial(_outcome, rust, toolchain, session), aliases)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _outcome(
    rust: Path, toolchain: Toolchain | Skip, session: Session, alias: str
) -> ProofResult | NotRun:
    paths = [rust / f"{alias}{ending}" for ending in (".rs", "_proof.rs", PLAN_SUFFIX)]
    code = {path.name: path.read_bytes() for path in paths if path.is_file()}
    if code.keys() <= {f"{alias}.rs"}:
        return NotRun(f"proof: no harnesses were generated for {alias}")
    result = partial(ProofResult, alias, "rust", "proof")
    try:
        plan = read_plan(code.get(alias + PLAN_SUFFIX, b""))
        if plan.no_harness:
            return NotRun(f"proof: {alias} has no harness: {plan.no_harness}", is_skip=False)
        if isinstance(toolchain, Skip):
            return NotRun(f"proof of {alias}: {toolchain.reason}")
        with session.environment(toolchain) as environment:
            report = model_check(code, plan, excerpt_of(plan.rule), environment)
    except (Broken, ToolchainError) as problem:
        return result(error=str(problem))
    holds = report.status in ("proved", "bounded")
    return result(
        vectors=len(report.harnesses),
        ok=holds,
        ran=bool(report.harnesses),
        error=None if holds else explained(report),
        engine=report.engine,
        status=report.status,
        reason=report.reason,
        harnesses=report.harnesses,
    )
