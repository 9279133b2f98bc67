"""Which values are plainly equal in a region: the same computation on equal values."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeAlias

from rulec.core.dataflow import Dataflow, names_bound
from rulec.core.expressions import Constant, Ref, constant
from rulec.core.rule import Computation, Definition, Reduction
from rulec.diff.product import Product
from rulec.evaluate.arithmetic import value_of

Key: TypeAlias = Constant | str | int
"""Variables with equal keys have equal values. A constant is the value itself."""


class ValueNumbering:
    def __init__(self, product: Product) -> None:
        self._inputs: dict[str, Key] = {
            given.name: given.name for given in (*product.rule.inputs, *product.rule.fields)
        }
        self._steps = [
            (step, names, pattern.shape, pattern.reads)
            for step in product.rule.items()
            for names in [names_bound(step)]
            if (pattern := product.patterns.get(names[0]))
        ]
        self._dataflow = Dataflow(i for i in product.rule.items() if isinstance(i, Computation))
        self._numbers: dict[Hashable, int] = {}

    def keys(self, known: Mapping[str, Key]) -> dict[str, Key]:
        """The key of every variable, given those that the region settles."""
        keys = dict(self._inputs)
        for step, names, shape, reads in self._steps:
            read = tuple(keys[name] for name in reads)
            for at, name in enumerate(names):
                if name in known:
                    keys[name] = known[name]
                elif isinstance(step, Reduction):
                    keys[name] = name  # a region speaks of one element, and a total of them all
                elif isinstance(step, Definition) and isinstance(step.expression, Ref):
                    keys[name] = read[0]
                elif isinstance(step, Definition) and all(isinstance(k, Constant) for k in read):
                    values = {n: k.value for n in reads if isinstance(k := keys[n], Constant)}
                    keys[name] = constant(value_of(step.expression, values))
                else:
                    keys[name] = self._numbers.setdefault((shape, at, read), len(self._numbers))
        return keys

    def behind(self, variables: Iterable[str]) -> set[str]:
        """These, and all that they are computed from, short of going into a walk over the list."""
        return self._dataflow.upstream(variables)
