"""Defines the job that an action is given, and the result that it gives back.

Both are plain values. An action never sees the project or the build folder, so it works on
exactly the bytes that its key was made from, and it could as well run on another host.
"""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any

import msgspec

from rulec import DEFAULT_BUDGET
from rulec.writing import Content

MODEL = "model.json"
EVIDENCE = "evidence.json"
FINDINGS = "findings.jsonl"
VERDICTS = "verdicts.json"
CERTIFICATE = "certificate.json"
TABLES = "tables.json"
VECTORS = "vectors"


class Job(msgspec.Struct, frozen=True):
    stage: str
    variant: str
    files: dict[str, bytes] = {}  # outputs of earlier tasks
    folders: dict[str, Mapping[str, bytes]] = {}
    path: str = ""  # the rule's, to name it in findings
    text: bytes = b""
    beside: dict[str, bytes | OSError] = {}  # files that the rule refers to, as it spells them
    alias: str = ""
    environment: Callable[[], AbstractContextManager[Any]] | None = None  # its toolchain's
    registry: str = ""  # for an image: where to pull it from and, with `push`, to push it
    push: bool = False
    extras: Collection[str] | None = None  # for `gen`: only these beside the rule's own code
    budget: int = DEFAULT_BUDGET
    lang: str = "en"  # these two affect only the message
    colour: bool = False


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What later runs must still know about a task that is up to date."""

    warnings: int = 0
    undecided: int = 0
    unguarded: tuple[str, ...] = ()  # the undecided claims that no run-time guard makes safe
    trusted: int = 0
    declined: str = ""  # why the target has no code for this rule
    alias: str = ""  # the name of the generated code


class Result(msgspec.Struct, frozen=True):
    ok: bool = True
    outputs: dict[str, Content] = {}
    message: str = ""
    outcome: Outcome = Outcome()
    wanted: tuple[str, ...] = ()  # if any: nothing else counts, run again with these `beside`

    def folder(self, name: str) -> Mapping[str, bytes]:
        content = self.outputs[name]
        assert not isinstance(content, bytes)
        return content


class FilesWanted(Exception):
    """An action needs these files beside its rule, and its job lacks them."""


def job_for(stage: str, variant: str, inputs: Mapping[str, Content]) -> Job:
    files = {name: data for name, data in inputs.items() if isinstance(data, bytes)}
    folders = {name: data for name, data in inputs.items() if not isinstance(data, bytes)}
    return Job(stage, variant, files, folders)


def action_of(stage: str) -> Callable[[Job], Result]:
    action: Callable[[Job], Result] = import_module(f"rulec.build.actions.{stage}").run
    return action


def perform(job: Job) -> Result:
    """Runs the job's action in this process."""
    try:
        return action_of(job.stage)(job)
    except FilesWanted as wanted:
        return Result(ok=False, wanted=wanted.args)


def result_file(stage: str, variant: str) -> str:
    return f"{stage}-{variant}.json" if variant else f"{stage}.json"


def reported(job: Job, ok: bool, fields: Mapping[str, object], message: str) -> Result:
    """The result of a check whose only output is its verdict. `message` explains a failure."""
    document = msgspec.json.format(msgspec.json.encode({"format": 1, "ok": ok, **fields}))
    outputs: dict[str, Content] = {result_file(job.stage, job.variant): document + b"\n"}
    return Result(ok, outputs, "" if ok else message)
