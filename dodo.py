"""rulec's tasks for the rules in rules/, and two of this repository's own."""

import subprocess
import sys

import rulec.pipeline

rulec.pipeline.install()

DOIT_CONFIG = {"default_tasks": ["rule"]}

STREAMED = {"verbosity": 2, "io": {"capture": False}}
CHECKS = ["ruff check", "ruff format --check", "mypy", "lint-imports", "pytest -n 2"]


def task_selftest() -> dict[str, object]:
    """Lint, type-check and test rulec itself"""
    return {"actions": CHECKS, **STREAMED}


def task_bench() -> dict[str, object]:
    """Measure speed; arguments are passed to tools.bench"""

    def bench(arguments: list[str]) -> bool:
        return subprocess.call([sys.executable, "-m", "tools.bench", *arguments]) == 0

    return {"actions": [bench], "pos_arg": "arguments", **STREAMED}
