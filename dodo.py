"""rulec's tasks for the rules in rules/, and this repository's own."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import rulec.pipeline

rulec.pipeline.install()

DOIT_CONFIG = {"default_tasks": ["rule"]}

PYTEST = ["pytest", "--numprocesses=auto", "--dist=worksteal", "-m"]
SLOW = "toolchain or process or campaign"
CHECKS = {
    "lint": ["ruff", "check"],
    "format": ["ruff", "format", "--check"],
    "types": ["mypy"],
    "imports": ["lint-imports"],
    "quick": [*PYTEST, f"not ({SLOW})"],
    "slow": [*PYTEST, SLOW],
}
CAMPAIGN_OPTIONS = {
    "first": "the first seed",
    "rules": "how many random rules",
    "fuzz": "how many seeds for each fuzzer",
    "only": "lean or routes, with commas between them",
    "toolchains": "auto, host or docker",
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

    def bench(areas: list[str], targets: str) -> bool:
        return succeeds("python", "-m", "tools.bench", *areas, f"--targets={targets}")

    targets = {"name": "targets", "long": "targets", "default": "", "help": "the languages to time"}
    return {"actions": [bench], "params": [targets], "pos_arg": "areas", **STREAMED}


def task_differential() -> dict[str, object]:
    """Take random rules through every layer, and fuzz the parser and the re-checkers"""

    def campaign(**options: object) -> bool:
        given = (f"--{name}={options[name]}" for name in CAMPAIGN_OPTIONS if options[name])
        return succeeds("python", "-m", "tests.differential", *given)

    params = [
        {"name": name, "long": name, "default": "", "help": meaning}
        for name, meaning in CAMPAIGN_OPTIONS.items()
    ]
    return {"actions": [campaign], "params": params, **STREAMED}
