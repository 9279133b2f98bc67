"""rulec's tasks for the rules in rules/, and two of this repository's own."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import rulec.pipeline

rulec.pipeline.install()

DOIT_CONFIG = {"default_tasks": ["rule"]}

CHECKS = {
    "lint": ["ruff", "check"],
    "format": ["ruff", "format", "--check"],
    "types": ["mypy"],
    "imports": ["lint-imports"],
    "tests": ["pytest", "--numprocesses=auto", "--dist=worksteal"],
}
STREAMED = {"verbosity": 2, "io": {"capture": False}}


def succeeds(program: str, *arguments: str) -> bool:
    """Runs one of this environment's programs, whatever PATH says."""
    return subprocess.call([Path(sys.executable).with_name(program), *arguments]) == 0


def task_selftest() -> Iterator[dict[str, object]]:
    """Lint, type-check and test rulec itself"""
    for name, command in CHECKS.items():
        yield {"name": name, "actions": [(succeeds, command)], **STREAMED}


def task_bench() -> dict[str, object]:
    """Measure speed: all areas of tools/bench, or those that are named"""

    def bench(areas: list[str]) -> bool:
        return succeeds("python", "-m", "tools.bench", *areas)

    return {"actions": [bench], "pos_arg": "areas", **STREAMED}
