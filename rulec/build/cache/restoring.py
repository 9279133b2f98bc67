"""Looks tasks up in the cache, and saves their results there.

Only a rule's text tells which other files belong in its key. A worker finds that out by answering
"run me again with these files", and the cache stores that answer like any other, so a look-up
follows the same rounds.
"""

from collections.abc import Iterator, Sequence

from rulec.build.build import Build
from rulec.build.cache import entries
from rulec.build.cache.client import Cache
from rulec.build.graph import Task
from rulec.build.jobs import Result


class Restorer:
    def __init__(self, build: Build, cache: Cache) -> None:
        self.cache = cache
        self._build = build
        self._asked: dict[str, tuple[Task, Sequence[str]]] = {}

    def ask(self, task: Task) -> None:
        self._ask(task, self._build.known_references(task))

    def _ask(self, task: Task, references: Sequence[str]) -> None:
        self._asked[task.name] = task, references
        self.cache.ask(task, self._entry_name(task, references))

    def _entry_name(self, task: Task, references: Sequence[str]) -> str:
        return entries.name_of(task, self._build.staleness.key(task, references))

    def answers(self) -> Iterator[tuple[Task, Result | None]]:
        """Each task that has been answered: with its result if its outputs are now in place."""
        for name, result in self.cache.answers():
            task, references = self._asked.pop(name)
            if result and result.ok:
                self._build.put_in_place(task, result, references)
                yield task, result
            elif result and self._widens(task, references, result.wanted):
                self._ask(task, sorted({*references, *result.wanted}))
            else:
                yield task, None

    def _widens(self, task: Task, references: Sequence[str], wanted: Sequence[str]) -> bool:
        """Two spellings of one file give one key, and asking for it again would never end."""
        wider = self._entry_name(task, [*references, *wanted])
        return wider != self._entry_name(task, references)

    def offer(self, task: Task, references: Sequence[str], result: Result) -> None:
        """Saves a pass or a request for files, unless rulec was edited while it ran."""
        if not self._build.edited_rulec:
            self.cache.offer(self._entry_name(task, references), result)

    def withdraw(self, task: Task, references: Sequence[str]) -> None:
        """For a task that has failed without the cache being asked, which may hold a pass."""
        self.cache.withdraw(self._entry_name(task, references))
