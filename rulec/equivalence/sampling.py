"""Draws calls on which to compare the two sides, after a proof has failed without a difference.

Z3 may not find a call that takes a fault through a product or the calendar, though many would do.
"""

from collections.abc import Iterator, Sequence
from random import Random

from rulec.equivalence.document import Input
from rulec.equivalence.sides import Drawn, Problem, Witness
from rulec.equivalence.terms import Node

_CALLS = 1_000
_MOST_ELEMENTS = 4


def samples(problem: Problem, suspects: Sequence[Witness]) -> Iterator[Witness]:
    """They borrow values from the `suspects`, at which some claim failed."""
    certificate, random = problem.certificate, Random(0)

    def anywhere(node: Node) -> int:
        """Near an end or near zero, at a distance of any order of magnitude."""
        width = node.high - node.low
        distance = random.randint(0, width >> random.randint(0, width.bit_length()))
        near = random.choice([node.low, 0, node.high]) + random.choice([distance, -distance])
        return node.low + (near - node.low) % (width + 1)

    def drawn(declared: Sequence[Input], known: Sequence[Drawn]) -> Drawn:
        values = problem.admitted(declared)
        terms = (it for value in values.values() for it in (value.term, value.present))
        variables = (it.args[0] if it.args else it for it in terms if isinstance(it, Node))
        model = {it: anywhere(it) for it in variables if isinstance(it, Node)}
        share, borrowed = random.random(), random.choice(known) if known else {}
        kept = {name: it for name, it in borrowed.items() if random.random() < share}
        return problem.drawn(declared, values, model) | kept

    inputs = [it.inputs for it in suspects]
    elements = {over: [x for it in suspects for x in it.lists[over]] for over in certificate.lists}
    for _ in range(_CALLS):
        lists = {
            over: [drawn(fields, elements[over]) for _ in range(random.randint(0, _MOST_ELEMENTS))]
            for over, fields in certificate.lists.items()
        }
        yield Witness(drawn(certificate.inputs, inputs), lists)
