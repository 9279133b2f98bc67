"""Searches the system of a certificate, in which the results of walks are free.

It can refute a question, but a point that it finds need not be that of any call.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from rulec.core.dataflow import names_bound, names_read
from rulec.core.names import is_internal
from rulec.core.rule import Computation, Item
from rulec.prove.encoding.model import Model, Scope
from rulec.prove.encoding.numbering import Vocabulary
from rulec.solve import Budget, Point, Question, Tree, Unknown, search

GLANCE = 20_000
"""The steps for a search that another may make needless."""


class Relaxation(NamedTuple):
    words: Vocabulary
    system: Model
    budget: Budget

    def with_budget(self, steps: float) -> "Relaxation":
        return self._replace(budget=self.budget.part(steps))

    def search(self, scope: Scope, question: Question) -> Point | Tree | Unknown:
        return search(self.system.within(scope), question, self.budget.share())

    def refutation(self, scope: Scope, question: Question) -> Tree | None:
        """A quick try, which leaves free each value whose sources nothing else reads.

        `tax <= net` seldom rests on how `net` is worked out, and a search would go through it all.
        """
        kept = _entangled(self.words.rule.items(), question.variables)
        system = self.system.within(scope).freeing(self.words.positions.keys() - kept)
        result = search(system, question, self.budget.share(GLANCE))
        return result if isinstance(result, list) else None


def _entangled(items: Sequence[Item], asked: Collection[str]) -> set[str]:
    """The values behind these, but for each written one that is the only way to all its sources.

    Only the interval of such a value can matter, and little is lost with what it is computed from.
    """
    reads = {n: names_read(x) for x in items if isinstance(x, Computation) for n in names_bound(x)}

    def reached(starts: Collection[str], stops: Collection[str]) -> set[str]:
        found, waiting = set(starts), list(starts)
        for name in waiting:
            new = [] if name in stops else [n for n in reads.get(name, ()) if n not in found]
            found.update(new)
            waiting += new
        return found

    alone = {
        name
        for name in reached(asked, ()) & reads.keys()
        if not is_internal(name) and reached(reads[name], ()).isdisjoint(reached(asked, [name]))
    }
    return reached(asked, alone) - alone
