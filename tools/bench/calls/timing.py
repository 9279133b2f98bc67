"""Builds and runs one language's timing program.

The folder that is named for the target has the program as templates, and a `bench.toml`: see
`Recipe`. `X.jinja` is written as `X` beside the target's generated files. A template sees the
`workload`, `other_fee`, the lowered `program`, and the target's part of `rulec api` as `api`.

The program reads `table.txt` and `calls.txt`, which have words between spaces, and makes its
arguments before the clock starts. It then times passes over all the calls, of the function that
users call and of the hand-written one in turn, for about half a second. It prints a line for each,
in that order: the nanoseconds of a call in the fastest pass, and then the answer to each call.
"""

import time
from pathlib import Path
from typing import NamedTuple

import jinja2
import msgspec

from rulec.lower import Program
from rulec.targets import Declined, filled, generator
from rulec.toolchains import Environment
from rulec.writing import write_in_place
from tools.bench.calls.workloads import OTHER_FEE, Workload
from tools.bench.measure import WrongVerdict

HERE = Path(__file__).parent


class Recipe(msgspec.Struct, forbid_unknown_fields=True):
    """Commands are written as in a target's descriptor, and may have fields such as `{alias}`."""

    toolchain: str
    run: str
    build: list[str] = []
    """As for a release. These are timed."""
    prepare: list[str] = []
    """What is built first, and is no part of the rule's cost, such as the standard library."""
    kinds: list[str] = []
    """The kinds of workload that the target takes, if it declines some."""


class Timing(NamedTuple):
    generated: float  # nanoseconds for a call
    by_hand: float
    build_seconds: float


def recipes() -> dict[str, Recipe]:
    """By target."""
    paths = sorted(HERE.glob("*/bench.toml"))
    return {it.parent.name: msgspec.toml.decode(it.read_bytes(), type=Recipe) for it in paths}


def timed(
    target: str, recipe: Recipe, workload: Workload, program: Program, environment: Environment
) -> Timing:
    def run(command: str) -> bytes:
        done = environment.run([filled(word, target, workload.name) for word in command.split()])
        if not done.ok:
            raise WrongVerdict(done.describe())
        return done.stdout

    write_in_place(environment.folder, _files(target, workload, program))
    for command in recipe.prepare:
        run(command)
    started = time.perf_counter()
    for command in recipe.build:
        run(command)
    build_seconds = time.perf_counter() - started
    return Timing(*nanoseconds(run(recipe.run), workload, target), build_seconds)


def nanoseconds(output: bytes, workload: Workload, target: str) -> tuple[float, float]:
    """What a timing program printed, if both of its versions gave every expected answer."""
    lines = [line.split() for line in output.decode().splitlines()]
    if [line[1:] for line in lines] != [list(map(str, workload.fees))] * 2:
        raise WrongVerdict(f"{target} does not give the fees of {workload.title}, in two lines")
    return float(lines[0][0]), float(lines[1][0])


def _files(target: str, workload: Workload, program: Program) -> dict[str, bytes]:
    made = generator(program, target)
    generated = made.files()
    if isinstance(generated, Declined):
        raise WrongVerdict(f"{target} declines {workload.title}: {generated.reason}")
    files = {file.path: file.content for file in generated if not file.extra}
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader([HERE / target, HERE]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    context = {"workload": workload, "program": program, "api": made.inventory()}
    for path in (HERE / target).rglob("*.jinja"):
        name = path.relative_to(HERE / target).as_posix()
        text = jinja.get_template(name).render(context, other_fee=OTHER_FEE)
        files[name.removesuffix(".jinja")] = text.encode()
    for name, lines in (("table.txt", workload.table), ("calls.txt", workload.calls)):
        files[name] = "".join(" ".join(map(str, line)) + "\n" for line in lines).encode()
    return files
