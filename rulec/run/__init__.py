"""Runs generated code by each calling route and compares what it prints with the vectors.

A route is a module of `rulec.run.routes` with a ROUTE in it. Its id is the module's name, with `-`
for `_`. Importing this package loads no target.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, get_args

from rulec.run import routes
from rulec.run.route import Route, Via
from rulec.targets import TARGETS

if TYPE_CHECKING:
    from pathlib import Path

    from rulec.run.results import RouteResult
    from rulec.toolchains import Environment


def _found_routes() -> dict[str, Route]:
    found: dict[str, Route] = {
        module.name.replace("_", "-"): import_module(f"{routes.__name__}.{module.name}").ROUTE
        for module in iter_modules(routes.__path__)
        if not module.name.startswith("_")
    }
    order = [(target, via) for target in TARGETS for via in get_args(Via)]
    return {name: r for key in order for name, r in found.items() if (r.target, r.via) == key}


ROUTES = _found_routes()
"""By id, in the order of reports."""


def run_route(
    route: Route, alias: str, target_dir: "Path", vectors_dir: "Path", environment: "Environment"
) -> "RouteResult":
    """Builds a copy of the target's folder in the environment, and puts every vector to it."""
    from rulec.run.running import run

    return run(route, alias, target_dir, vectors_dir, environment)
