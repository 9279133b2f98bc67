"""Locks the build folder, and tracks which things in it are rulec's to replace or delete.

The folder may also hold a user's files, and the state may be lost. So each rule's folder has a
marker that lists the names that rulec has taken there. A name is taken before it is written, and
only while nothing has it. Nothing else is ever replaced or deleted.
"""

import os
import sys
from collections.abc import Callable, Collection, Iterator, Set
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rulec import writing
from rulec.build import ProjectError
from rulec.build.graph import possible_outputs
from rulec.toolchains.lifetime import locked

MARKER = ".rulec-outputs"
_MARKER_HEADER = "# rulec replaces and deletes these. Format 1."
_STATE = ".state"
_REPORT = "report.json"
_NIGHTLY = ("nightly.md", "nightly.html")
_ADVICE = "move it away, or give 'build' a folder of its own"


def _marker_bytes(names: Collection[str]) -> bytes:
    return "\n".join([_MARKER_HEADER, *sorted(names), "# end", ""]).encode()


class BuildFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.state = root / _STATE
        self.report = root / _REPORT
        self.nightly = [root / name for name in _NIGHTLY]
        self.records = self.state / "records"
        self.stamps = self.state / "stamps"
        self._prefix = os.fspath(root)
        self.scratch = self.state / "rulec-scratch"

    def path(self, rule_id: str, output: str) -> str:
        return f"{self._prefix}/{rule_id}/{output}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The kernel holds the lock, so it ends with the process however that ends."""
        self.state.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(self.state / "lock", wait=False))
            except BlockingIOError:
                print(f"Waiting for another run to finish with {self.root}", file=sys.stderr)
                stack.enter_context(locked(self.state / "lock"))
            writing.remove(self.scratch)
            self.scratch.mkdir()
            self.records.mkdir(exist_ok=True)
            yield

    def refuse_foreign_report(self) -> None:
        """In a folder that rulec has used, the name of the report is its own already."""
        marks = dict.fromkeys(self.nightly, b"Nightly run: ")
        if not self.state.exists():
            marks[self.report] = b'"up_to_date"'
        for path, mark in marks.items():
            if path.exists() and mark not in path.read_bytes():
                raise ProjectError(f"rulec did not write {path}; {_ADVICE}")

    def _marker(self, rule_id: str) -> bytes | None:
        try:
            with open(self.path(rule_id, MARKER), "rb") as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def taken(self, rule_id: str) -> Set[str]:
        if (marker := self._marker(rule_id)) is None:
            return frozenset()
        names = possible_outputs().intersection(marker.decode(errors="replace").split("\n"))
        # A damaged marker still shows whose folder this is.
        return names if marker == _marker_bytes(names) else possible_outputs()

    def take(self, rule_id: str, names: Set[str], written_before: Set[str]) -> None:
        """`written_before` is the journal's word, for when the marker has been deleted."""
        if self._marker(rule_id) == _marker_bytes(names):
            return
        top = rule_id.partition("/")[0].lower()
        if top in (_STATE, _REPORT, *_NIGHTLY) or MARKER in rule_id.split("/"):
            raise ProjectError(f"a rule cannot have the id {rule_id}, which rulec uses; rename it")
        taken = self.taken(rule_id) | written_before
        for name in sorted(names - taken):
            if os.path.lexists(path := self.path(rule_id, name)):
                raise ProjectError(f"rulec did not write {path}; {_ADVICE}")
        self._mark(rule_id, names | taken)

    def _mark(self, rule_id: str, names: Set[str]) -> None:
        (self.root / rule_id).mkdir(parents=True, exist_ok=True)
        writing.replace(self.root / rule_id / MARKER, _marker_bytes(names), self.scratch)

    def give_up(self, rule_id: str, names: Set[str]) -> Set[str]:
        """Deletes and gives those of `names` that are rulec's. Folders that this empties go too."""
        taken = self.taken(rule_id)
        for name in (ours := names & taken):
            self.put(rule_id, name, None)
        if ours and taken - names:
            self._mark(rule_id, taken - names)
        elif ours:
            (self.root / rule_id / MARKER).unlink()
            with suppress(OSError):
                for folder in [Path(rule_id), *Path(rule_id).parents[:-1]]:
                    (self.root / folder).rmdir()
        return ours

    def delete(self, rule_id: str, name: str) -> None:
        if os.path.lexists(self.path(rule_id, name)) and name in self.taken(rule_id):
            self.put(rule_id, name, None)

    def put(self, rule_id: str, name: str, content: writing.Content | None) -> None:
        """Replaces or deletes an output whose name is taken. No reader sees part of one."""
        writing.replace(self.path(rule_id, name), content, self.scratch)

    def marked_rules(self, passed_over: Callable[[str], object]) -> Iterator[str]:
        """The id of every rule that has outputs here, whether or not the rule still exists."""
        for parent, folders, names in os.walk(self._prefix):
            rule_id = parent[len(self._prefix) + 1 :]
            if rule_id and _STATE in folders:
                folders.clear()  # another build folder
            elif MARKER in names:
                taken = self.taken(rule_id)
                folders[:] = [name for name in folders if name not in taken]
                yield rule_id
            folders[:] = [name for name in folders if not passed_over(os.path.join(rule_id, name))]
