"""Looking steps up in the cache, and saving their results there.

Only a rule's text tells which other files belong in its key. A worker finds that out by answering
"run me again with these files", and the cache stores that answer like any other, so a look-up
follows the same rounds.
"""

from collections.abc import Iterator, Sequence

from rulec.build.build import Build
from rulec.build.cache import entries
from rulec.build.cache.client import Cache
from rulec.build.graph import Step
from rulec.build.jobs import Result


class Restorer:
    def __init__(self, build: Build, cache: Cache) -> None:
        self.cache = cache
        self._build = build
        self._asked: dict[str, tuple[Step, Sequence[str]]] = {}

    def ask(self, step: Step) -> None:
        self._ask(step, self._build.known_references(step))

    def _ask(self, step: Step, references: Sequence[str]) -> None:
        self._asked[step.name] = step, references
        self.cache.ask(step, self._entry_name(step, references))

    def _entry_name(self, step: Step, references: Sequence[str]) -> str:
        return entries.name_of(step, self._build.staleness.key(step, references))

    def answers(self) -> Iterator[tuple[Step, Result | None]]:
        """Each step that has been answered: with its result if its outputs are now in place."""
        for name, result in self.cache.answers():
            step, references = self._asked.pop(name)
            if result and result.ok:
                self._build.put_in_place(step, result, references)
                yield step, result
            elif result and self._widens(step, references, result.wanted):
                self._ask(step, sorted({*references, *result.wanted}))
            else:
                yield step, None

    def _widens(self, step: Step, references: Sequence[str], wanted: Sequence[str]) -> bool:
        """Two spellings of one file give one key, and asking for it again would never end."""
        wider = self._entry_name(step, [*references, *wanted])
        return wider != self._entry_name(step, references)

    def offer(self, step: Step, references: Sequence[str], result: Result) -> None:
        """Saves a pass or a request for files, unless rulec was edited while it ran."""
        if not self._build.edited_code:
            self.cache.offer(self._entry_name(step, references), result)

    def withdraw(self, step: Step, references: Sequence[str]) -> None:
        """For a step that has failed without the cache being asked, which may hold a pass."""
        self.cache.withdraw(self._entry_name(step, references))
