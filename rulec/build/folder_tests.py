"""Tests a folder that `rulec gen` wrote, with the build's own actions and workers."""

import math
import os
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from rulec.build.jobs import VECTORS, Job, Result, result_file
from rulec.build.pool import execute
from rulec.equivalence.results import Equivalence
from rulec.modelcheck.results import Broken, ProofResult, Report
from rulec.run import ROUTES
from rulec.run.folder import Generated
from rulec.run.results import RouteResult
from rulec.toolchains import Resolver, Session, Skip, open_session
from rulec.toolchains.catalogue import MODEL_CHECKER, start_rank


class NotRun(NamedTuple):
    reason: str
    is_skip: bool = True  # a target that declined the rule is no skip


def outcomes(
    folder: Path, rules: Mapping[str, Generated], resolver: Resolver, proofs: bool
) -> Generator[RouteResult | NotRun, None, None]:
    """In the order of reports. Closing the iterator ends whatever is still running."""
    with open_session() as session:
        planned: list[Job | RouteResult | NotRun] = [*_tests(folder, rules, resolver, session)]
        planned += [_equivalence(folder, alias) for alias in rules if proofs]
        planned += [_proof(folder, alias, resolver, session) for alias in rules if proofs]
        jobs = [each for each in planned if isinstance(each, Job)]
        with closing(execute(jobs, _start_rank)) as results:
            for each in planned:
                yield _outcome(each, next(results)) if isinstance(each, Job) else each


def _start_rank(job: Job) -> float:
    return start_rank(ROUTES[job.variant].toolchain) if job.stage == "test" else math.inf


def _files_in(folder: Path) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name != "__pycache__"]
        paths = filter(Path.is_file, (Path(parent, name) for name in names))
        found |= {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return found


def _tests(
    folder: Path, rules: Mapping[str, Generated], resolver: Resolver, session: Session
) -> Iterator[Job | NotRun]:
    read = cache(lambda name: _files_in(folder / name))
    for name, route in ROUTES.items():
        target, aliases = route.target, []
        for alias, rule in rules.items():
            if target in rule.declined and target not in rule.targets:
                yield NotRun(f"{name}: the {target} target declines {alias}", is_skip=False)
            else:
                aliases.append(alias)
        if not aliases:
            continue
        if not (folder / target).is_dir():
            yield NotRun(f"{name}: there is no {target} folder")
        elif route.via in ("mcp", "mcp-http") and not any((folder / target).glob("*_mcp.*")):
            yield NotRun(f"{name}: no MCP server was generated")
        elif isinstance(toolchain := resolver.resolve(route.toolchain), Skip):
            yield NotRun(f"{name}: {toolchain.reason}")
        else:
            environment = partial(session.environment, toolchain)
            for alias in aliases:
                if target in rules[alias].targets or not route.may_decline:
                    own = {
                        n: data for n, data in read(VECTORS).items() if n.startswith(f"{alias}.")
                    }
                    given: dict[str, Mapping[str, bytes]] = {target: read(target), VECTORS: own}
                    yield Job("test", name, folders=given, alias=alias, environment=environment)
                else:
                    yield NotRun(f"{name}: there is no {target} code for {alias}")


def _equivalence(folder: Path, alias: str) -> Job | NotRun:
    """Of the generated files, only the model checker's plan holds the rule."""
    from rulec.build.actions.proved import files_for
    from rulec.modelcheck.checking import PLAN_SUFFIX, read_plan
    from rulec.targets.header import NOTICE

    with suppress(OSError, Broken):
        plan = read_plan((folder / "rust" / f"{alias}{PLAN_SUFFIX}").read_bytes())
        if plan.verdicts is not None and NOTICE in plan.header:
            return Job("equivalence", "", files_for(plan.rule, plan.verdicts), alias=alias)
    return NotRun(f"equivalence of {alias}: it needs the rust target, as this rulec generates it")


def _proof(
    folder: Path, alias: str, resolver: Resolver, session: Session
) -> Job | ProofResult | NotRun:
    from rulec.modelcheck.checking import PLAN_SUFFIX, read_plan
    from rulec.modelcheck.workspace import shared_modules

    paths = [folder / "rust" / f"{alias}{ending}" for ending in (".rs", "_proof.rs", PLAN_SUFFIX)]
    code = {path.name: path.read_bytes() for path in paths if path.is_file()}
    if code.keys() <= {f"{alias}.rs"}:
        return NotRun(f"proof: no harnesses were generated for {alias}")
    try:
        plan = read_plan(code.get(alias + PLAN_SUFFIX, b""))
    except Broken as problem:
        return ProofResult(alias, "rust", "proof", error=str(problem))
    shared = (folder / "rust" / name for name in shared_modules(plan))
    code |= {path.name: path.read_bytes() for path in shared if path.is_file()}
    if plan.no_harness:
        return NotRun(f"proof: {alias} has no harness: {plan.no_harness}", is_skip=False)
    if isinstance(toolchain := resolver.resolve(MODEL_CHECKER), Skip):
        return NotRun(f"proof of {alias}: {toolchain.reason}")
    environment = partial(session.environment, toolchain)
    return Job("modelcheck", "", folders={"rust": code}, alias=alias, environment=environment)


def _outcome(job: Job, result: Result) -> RouteResult:
    """An action that could not run leaves only a message."""
    written = result.outputs.get(result_file(job.stage, job.variant))
    if job.stage == "test":
        if isinstance(written, bytes):
            return msgspec.json.decode(written, type=RouteResult)
        route = ROUTES[job.variant]
        return RouteResult(job.alias, route.target, route.via, error=result.message)
    kind = ("lowered", "equivalence") if job.stage == "equivalence" else ("rust", "proof")
    proof = partial(ProofResult, job.alias, *kind)
    if not isinstance(written, bytes):
        return proof(error=result.message)
    if job.stage == "equivalence":
        found = msgspec.json.decode(written, type=Equivalence)
        ok, error = found.status == "proved", result.message or None
        return proof(
            ok=ok, ran=True, error=error, engine="z3", status=found.status, reason=found.reason
        )
    from rulec.modelcheck.checking import explained

    report = msgspec.json.decode(written, type=Report)
    holds = report.status in ("proved", "bounded")
    return proof(
        vectors=len(report.harnesses),
        ok=holds,
        ran=bool(report.harnesses),
        error=None if holds else explained(report),
        engine=report.engine,
        status=report.status,
        reason=report.reason,
        harnesses=report.harnesses,
    )
