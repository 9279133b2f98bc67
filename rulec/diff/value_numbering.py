"""Value numbering: finds the values that are the same computation on equal values in a region."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeAlias

from rulec.core.dataflow import Dataflow, names_bound
from rulec.core.expressions import Constant, Ref, constant
from rulec.core.rule import Computation, Definition
from rulec.diff.product import Product
from rulec.evaluate.arithmetic import value_of

Key: TypeAlias = Constant | str | int
"""Variables with equal keys have equal values. A constant is the value itself."""


class ValueNumbering:
    def __init__(self, product: Product) -> None:
        self._inputs: dict[str, Key] = {
            given.name: given.name for given in (*product.rule.inputs, *product.rule.fields)
        }
        bound = ((item, names_bound(item)) for item in product.rule.items())
        self._items = [(item, names, *product.patterns[names[0]]) for item, names in bound]
        self._dataflow = Dataflow(i for i in product.rule.items() if isinstance(i, Computation))
        self._numbers: dict[Hashable, int] = {}

    def keys(self, known: Mapping[str, Key]) -> dict[str, Key]:
        """The key of every variable, given those that the region fixes."""
        keys = dict(self._inputs)
        for item, names, skeleton, reads in self._items:
            read = tuple(keys[name] for name in reads)
            for at, name in enumerate(names):
                if name in known:
                    keys[name] = known[name]
                elif not isinstance(item, Computation):
                    keys[name] = name  # a region speaks of one element, and these of them all
                elif isinstance(item, Definition) and isinstance(item.expression, Ref):
                    keys[name] = read[0]
                elif isinstance(item, Definition) and all(isinstance(k, Constant) for k in read):
                    values = {n: k.value for n in reads if isinstance(k := keys[n], Constant)}
                    keys[name] = constant(value_of(item.expression, values))
                else:
                    keys[name] = self._numbers.setdefault((skeleton, at, read), len(self._numbers))
        return keys

    def behind(self, variables: Iterable[str]) -> set[str]:
        """These, and all that they are computed from, short of a reduction or a spread."""
        return self._dataflow.upstream(variables)
