"""Replays an engine's counterexample in the Rust, built as usual, before it is believed."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, repeat
from typing import Any

from rulec.core.rule import Input
from rulec.core.tables import Verdicts
from rulec.core.types import as_text
from rulec.evaluate.runner import answer_lines
from rulec.modelcheck.results import Broken, Counterexample
from rulec.modelcheck.workspace import ROOT, Workspace
from rulec.targets.rust.proof_plan import ProofPlan
from rulec.toolchains import Environment

_PANIC = re.compile(r"panicked at (?:\w+/)?(?P<location>.*?:\d+):\d+:\n(?P<message>.*)")
_PANICKED = 101


class Replayer:
    def __init__(self, workspace: Workspace, environment: Environment) -> None:
        self._workspace, self._environment = workspace, environment

    @cached_property
    def _program(self) -> str:
        workspace, environment = self._workspace, self._environment
        workspace.write(environment.folder, "pub fn entry_{index}() {{ {function}() }}")
        entries = ", ".join(f"{it.copy}::entry_{n}" for n, it in enumerate(workspace.harnesses))
        main = f"fn main() {{ [{entries}][any() as usize]() }}\n"
        workspace.write_root(environment.folder, "replay.rs", main)
        rustc = ["rustc", "--edition=2021", "--cfg=kani", "-Cstrip=debuginfo"]
        if not (done := environment.run([*rustc, "--crate-name=replay", ROOT])).ok:
            raise Broken(f"the harnesses do not build: {done.describe()}")
        return "./replay"

    def panic(self, index: int, drawn: Sequence[int]) -> str | None:
        """What the harness panics with on these integers, if it does."""
        done = self._environment.run([self._program, str(index), *map(str, drawn)])
        if done.status != _PANICKED:
            return None
        printed = done.stderr.decode(errors="replace")
        if (panic := _PANIC.search(printed)) is None:
            return printed.strip()
        message = panic["message"].removeprefix("internal error: entered unreachable code: ")
        generated = self._workspace.is_generated(panic["location"])
        return f"{message} ({panic['location']})" if generated else message


def counterexample(plan: ProofPlan, drawn: Sequence[int]) -> Counterexample:
    """Reads the integers in the order in which the harnesses take them."""
    rule, numbers = plan.rule, chain(drawn, repeat(0))  # a harness that counts rows makes no list
    inputs, lists = _record(plan, rule.inputs, numbers), {}
    for elements in rule.lists:
        length, made = next(numbers), range(plan.list_bounds[elements.name])
        lists[elements.name] = [_record(plan, elements.fields, numbers) for _ in made][:length]
    call = {"in": lists | inputs}
    [answer] = answer_lines(rule, Verdicts(), [json.dumps(call).encode()])
    return Counterexample(call, json.loads(answer))


def _record(plan: ProofPlan, declared: Sequence[Input], numbers: Iterator[int]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for given in declared:
        present = next(numbers) if given.type.optional else True
        value = _wire(plan, given, numbers)
        record[given.name] = value if present else None
    return record


def _wire(plan: ProofPlan, given: Input, numbers: Iterator[int]) -> object:
    number = next(numbers)
    match given.type.kind:
        case "bool":
            return bool(number)
        case "enum":
            return plan.rule.enum_of(given.type).names[number]
        case "digits":
            return "".join(map(str, [number, *islice(numbers, given.type.width - 1)]))
        case "string":
            return bytes(islice(numbers, plan.string_bound))[:number].decode()
        case _:
            return number if given.type.is_numeric else as_text(number, given.type)
