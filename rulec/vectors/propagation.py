"""Finds calls on which a small fault inside a formula shows in the answer.

A limit that is one cent off, or a wrong inner rounding, is mostly hidden by what comes after it. So
each of the circuit's faults is put in, and if no call chosen so far shows it, a sample that does is
added.
"""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

import numpy as np

from rulec.vectors.circuit import Compute, Fault
from rulec.vectors.finder import Finder
from rulec.vectors.list_steps import Array
from rulec.vectors.vector import Key

_MOST_WORK = 250_000_000  # numbers worked out
_WORK_OF_A_STEP = 1000  # besides its numbers
_MOST_KNOWN = 2000


def revealing(finder: Finder, chosen: Sequence[Key]) -> Iterator[Key]:
    return _Propagation(finder, chosen).keys() if finder.samples.circuit.faults else iter(())


class _Propagation:
    def __init__(self, finder: Finder, chosen: Sequence[Key]) -> None:
        self._samples, self._circuit = finder.samples, finder.samples.circuit
        self._known = self._samples.add_keys(chosen[:: len(chosen) // _MOST_KNOWN + 1])
        self._samples.add_changed(self._known, 2 * self._samples.batch)
        self._readers: list[list[int]] = [[] for _ in self._circuit.steps]
        for number, step in enumerate(self._circuit.steps):
            for read in step.reads:
                self._readers[read].append(number)
        self._work, self._effort = 0, finder.effort

    def keys(self) -> Iterator[Key]:
        samples, faults = self._samples, self._circuit.faults
        # If the work runs out, it should not all have gone to one end of the rule.
        for fault in (fault for start in range(7) for fault in faults[start::7]):
            cases = samples.of(fault.case)
            waiting = np.unique(cases[samples.of(self._circuit.answers)])
            for variant in fault.variants:
                if self._work > _MOST_WORK or self._effort.is_spent:
                    return
                if not len(waiting):
                    break
                shown = self._known[self._shows(fault, variant, self._known)]
                if len(waiting := np.setdiff1d(waiting, cases[shown])):
                    showing = samples.shortest(self._shows(fault, variant, slice(None)))
                    showing = showing[np.isin(cases[showing], waiting)]
                    new = showing[np.unique(cases[showing], return_index=True)[1]]
                    waiting = np.setdiff1d(waiting, cases[new])
                    self._known = np.concatenate([self._known, new])
                    yield from map(samples.key, new)

    def _shows(self, fault: Fault, variant: Compute, among: Array | slice) -> Array:
        """For each of these samples, whether the fault changes what a caller sees."""
        circuit, values = self._circuit, self._samples.values
        wrong: dict[int, Array] = {}
        queue, queued = [fault.step], {fault.step}
        with np.errstate(all="ignore"):
            while queue:
                compute, reads, _ = circuit.steps[step := heappop(queue)]
                right = values[step][..., among]
                operands = [wrong[r] if r in wrong else values[r][..., among] for r in reads]
                result = variant(right, *operands) if step == fault.step else compute(*operands)
                if step == fault.step and result.ndim == 2 and not fault.is_in_all:
                    result = np.vstack([result[:1], right[1:]])
                self._work += _WORK_OF_A_STEP + result.size
                circuit.charge(3, result.size)
                if (result != right).any():
                    wrong[step] = result
                    for reader in set(self._readers[step]) - queued:
                        heappush(queue, reader)
                        queued.add(reader)
        answers = values[circuit.answers][among]
        differs = np.zeros_like(answers)
        for step in wrong.keys() & circuit.observed:
            shows = values[circuit.observed[step]][..., among] > 0
            differs |= np.atleast_2d((wrong[step] != values[step][..., among]) & shows).any(0)
        return np.asarray(differs & answers | (wrong.get(circuit.answers, answers) != answers))
