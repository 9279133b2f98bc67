"""`doit` on one rule by every route, and on a hundred that are already built."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from rulec.run import ROUTES
from tools.bench.areas.monorepo import Checkout
from tools.bench.measure import Result, Run, repeated

RULES = 100


def _from_clean(project: Checkout) -> Run:
    shutil.rmtree(project.root / "build", ignore_errors=True)
    return project.doit("cache=")


def run(folder: Path) -> Iterator[Result]:
    one = Checkout(folder / "one", ROUTES, folder / "cache").grow(1)
    clean = repeated(lambda: _from_clean(one), times=3)
    tested = [name.rpartition(":")[2] for name in one.report()["ran"] if name.startswith("test:")]
    # With routes skipped the time says nothing about the goal. `doit toolchain` builds the images.
    yield Result(
        f"`doit` from clean, a 40-row rule by {len(tested)} of {len(ROUTES)} routes",
        clean.seconds,
        goal=10 if len(tested) == len(ROUTES) else None,
    )

    work, idle = Checkout(folder / "many", tested, folder / "cache").fill(RULES).idle()
    yield Result(work, idle.seconds, goal=0.5)
