"""What report.json holds beyond its lists of tasks, so that CI needs no other file of a shard."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from rulec import __version__
from rulec.pipeline.ci.annotations import Annotation, annotations
from rulec.pipeline.files import sha256
from rulec.pipeline.jobs import FINDINGS
from rulec.pipeline.project import Project
from rulec.pipeline.sources import Sources

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Details:
    def __init__(self) -> None:
        self.messages: dict[str, str] = {}
        """Why each failed task failed."""
        self.findings: dict[str, bytes] = {}
        """By rule path, the JSON lines of a `parse` or a `prove` that failed."""

    def keys(self, project: Project, warned: Iterable[str], sources: Sources) -> dict[str, object]:
        """`warned` are the paths of the rules with warnings, whether or not their tasks ran."""
        messages = {task: _plain(text) for task, text in sorted(self.messages.items())}
        return {
            "messages": messages,
            "findings": _annotations(project, self.findings, set(warned), sources),
            "shard": _shard(project, sources),
        }


def _plain(text: str) -> str:
    return _COLOUR.sub("", text).rstrip().encode(errors="backslashreplace").decode()


def _annotations(
    project: Project, of_failures: Mapping[str, bytes], warned: set[str], sources: Sources
) -> list[Annotation]:
    found = []
    for rule in project.rules:
        lines = of_failures.get(rule.path, b"")
        if not lines and rule.path in warned:
            with suppress(FileNotFoundError):
                lines = Path(project.folder.path(rule.id, FINDINGS)).read_bytes()
        if lines and isinstance(source := sources.get(rule.path).content, bytes):
            found += annotations(lines, source)
    return found


def _shard(project: Project, sources: Sources) -> dict[str, object] | None:
    """Shards add up to a whole run only if they agree on `plan`."""
    settings = project.settings
    if settings.shard is None:
        return None
    rules = [(rule.path, rule.targets, sources.get(rule.path).digest) for rule in project.rules]
    plan = (__version__, sorted(project.selection), settings.require_all, settings.strict, rules)
    return {**settings.shard._asdict(), "plan": sha256(msgspec.json.encode(plan))}
