"""Runs a folder that `rulec gen` wrote by every route, on every core."""

import os
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from rulec.descriptors import Route
from rulec.run import ROUTES
from rulec.run.folder import Generated
from rulec.run.results import RouteResult
from rulec.run.running import run_route
from rulec.toolchains import Resolver, Session, Skip, Toolchain, ToolchainError, open_session
from rulec.toolchains.catalogue import start_rank


class NotRun(NamedTuple):
    reason: str
    is_skip: bool = True  # a target that declined the rule is no skip


class _Pass(NamedTuple):
    route: Route
    alias: str
    toolchain: Toolchain


def outcomes(
    folder: Path, rules: dict[str, Generated], resolver: Resolver
) -> Generator[RouteResult | NotRun, None, None]:
    """In the order of reports. Closing the iterator ends whatever is still running."""
    planned = list(_planned(folder, rules, resolver))
    # The session ends first, which stops the commands that the pool would wait for.
    # The spare thread uses the core of a pass that waits for a container or a shared compile.
    with ThreadPoolExecutor(cores() + 1) as pool, open_session() as session:
        try:
            passes = [each for each in planned if isinstance(each, _Pass)]
            passes.sort(key=lambda each: start_rank(each.route.toolchain))
            started = {each: pool.submit(_outcome, each, folder, session) for each in passes}
            for each in planned:
                yield started[each].result() if isinstance(each, _Pass) else each
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def _planned(
    folder: Path, rules: dict[str, Generated], resolver: Resolver
) -> Iterator[_Pass | NotRun]:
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
            for alias in aliases:
                if target in rules[alias].targets or not route.may_decline:
                    yield _Pass(route, alias, toolchain)
                else:
                    yield NotRun(f"{name}: there is no {target} code for {alias}")


def _outcome(planned: _Pass, folder: Path, session: Session) -> RouteResult:
    route, alias, toolchain = planned
    try:
        with session.environment(toolchain) as environment:
            return run_route(route, alias, folder / route.target, folder / "vectors", environment)
    except ToolchainError as error:
        return RouteResult(alias, route.target, route.via, error=str(error))
