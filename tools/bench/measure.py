"""Timing whole processes. A run counts only if it gives the verdict that was expected."""

import importlib
import os
import shlex
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from types import ModuleType
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
_YARDSTICK = "RULEC_BENCH_YARDSTICK"
_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024

Command = Sequence[str | Path]
T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    work: str
    value: float
    unit: str = "s"
    goal: float | None = None  # the most that the value may be

    @property
    def missed(self) -> bool:
        return self.goal is not None and self.value > self.goal


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # the peak resident size of the largest process
    output: str
    cpu_seconds: float = 0  # with those of the processes that it waited for


class WrongVerdict(Exception):
    """A command did not do the work that was to be timed."""


def yardstick() -> float:
    """The seconds that a fixed loop takes. Shared machines vary severalfold.

    It is timed once. The areas' processes inherit it, so their goals follow the printed figure.
    """
    if _YARDSTICK not in os.environ:
        times = timeit.repeat("sum(n * n for n in range(10**6))", number=1, repeat=15)
        os.environ[_YARDSTICK] = str(median(times))
    return float(os.environ[_YARDSTICK])


def scaled(time: float) -> float:
    """A goal that is set for a yardstick of 30 ms, on this machine."""
    return round(time * yardstick() / 0.030, 1)


def chosen(option: str, known: Iterable[str]) -> list[str]:
    """Those that an option of the command line lists, or all of them."""
    names, known = os.environ.get(option_variable(option), ""), list(known)
    if unknown := set(filter(None, names.split(","))).difference(known):
        raise WrongVerdict(f"--{option} has no {min(unknown)}; there are {', '.join(known)}")
    return [name for name in known if not names or name in names.split(",")]


def option_variable(option: str) -> str:
    """It takes the option to the areas' processes."""
    return f"RULEC_BENCH_{option.upper()}"


def python(*arguments: str | Path) -> Command:
    return [sys.executable, *arguments]


def rulec(*arguments: str | Path) -> Command:
    return python("-m", "rulec", *arguments)


def run_once(
    command: Command,
    *,
    status: int = 0,
    expect: Callable[[str], bool] = lambda output: True,
    folder: Path = ROOT,
) -> Run:
    """`expect` judges the standard output."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=out, stderr=err)
        _, wait_status, usage = os.wait4(process.pid, 0)  # unlike wait(), this reports memory
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(wait_status)
        out.seek(0)
        err.seek(0)
        output, errors = out.read().decode(), err.read().decode()
    if process.returncode != status or not expect(output):
        raise WrongVerdict(
            f"{shlex.join(map(str, command))} exited with {process.returncode}, "
            f"and did not give the expected verdict:\n{output[-2000:]}{errors[-2000:]}"
        )
    megabytes = usage.ru_maxrss * _MAXRSS_BYTES / 1e6
    return Run(seconds, megabytes, output, usage.ru_utime + usage.ru_stime)


def repeated(run: Callable[[], Run], times: int = 5) -> Run:
    """The median time and the highest peak of memory."""
    runs = [run() for _ in range(times)]
    return Run(median(r.seconds for r in runs), max(r.megabytes for r in runs), runs[-1].output)


def time_of(work: Callable[[], T]) -> tuple[float, T]:
    """The seconds of the fastest of five runs in this process, and what the last gave."""
    seconds = []
    for _ in range(5):
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return min(seconds), result


def imported(folder: Path, name: str) -> ModuleType:
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        return importlib.import_module(name)
    finally:
        sys.path.pop(0)
