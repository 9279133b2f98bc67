"""Compares the checks of a call, and the shape of its answer, with the certificate's."""

from collections.abc import Iterator, Sequence

from rulec.equivalence.document import Column, Input
from rulec.equivalence.sides import Drawn, Problem, Witness, ends_of
from rulec.lower import Program
from rulec.lower.ports import Parameter, Port


def mismatches(problem: Problem, program: Program) -> Iterator[str]:
    """The claims about the boundary that fail."""
    certificate = problem.certificate
    enums = {enum.name: list(enum.names) for enum in program.enums}
    if any(enums.get(name) != values for name, values in certificate.enums.items()):
        yield "the enums are the rule's"
    if [port.refusal for port in (*program.inputs, *program.fields)] != problem.wording.of_inputs:
        yield "the inputs are refused in the rule's words"
    if not _checks_match(certificate.inputs, program.inputs):
        yield "the inputs are checked as the rule declares them"
    if list(certificate.lists) != [each.name for each in program.lists]:
        yield "the lists are the rule's"
    if {it.name: (it.not_a_list, it.too_long) for it in program.lists} != problem.wording.of_lists:
        yield "the lists are refused in the rule's words"
    for each in (each for each in program.lists if each.name in certificate.lists):
        is_as_long = each.longest == certificate.longest(each.name)
        if not is_as_long or not _checks_match(certificate.lists[each.name], each.fields):
            yield f"{each.name} is checked as the rule declares it"
    shapes = [(*_declared(it), bool(it.over) or it.items is not None) for it in certificate.outputs]
    if shapes != [(*_sent(port), port.is_list) for port in program.outputs]:
        yield "the outputs are as the rule declares them"


def _declared(column: Column) -> tuple[object, ...]:
    type_ = column.type
    is_number = type_.kind not in ("bool", "string", "enum", "date", "time", "digits")
    return column.name, "int" if is_number else type_.kind, type_.enum, type_.width


def _sent(port: Port) -> tuple[object, ...]:
    return port.name, port.kind, port.type.enum, port.declared.width


def _checks_match(declared: Sequence[Input], ports: Sequence[Parameter]) -> bool:
    wanted = [(*_declared(it), it.type.optional, ends_of(it) or (0, 0)) for it in declared]
    return wanted == [(*_sent(it), it.type.optional, (it.low, it.high)) for it in ports]


def edges(problem: Problem, program: Program) -> Iterator[Witness]:
    """Calls with one input or field at an end of its range on either side, or absent."""
    certificate = problem.certificate
    ports = {port.name: port for port in (*program.inputs, *program.fields)}

    def varied(declared: Sequence[Input]) -> Iterator[Drawn]:
        values = problem.admitted(declared)
        yield (plain := problem.drawn(declared, values, {}))
        for given in declared:
            theirs = (port.low, port.high) if (port := ports.get(given.name)) else ()
            ends = ends_of(given)
            yield from (plain | {given.name: it} for it in [None, *(ends + theirs if ends else ())])

    elements = {over: list(varied(fields)) for over, fields in certificate.lists.items()}
    lists, (first, *others) = {it: elements[it][:1] for it in elements}, varied(certificate.inputs)
    yield from (Witness(inputs, lists) for inputs in (first, *others))
    for over in elements:
        yield from (Witness(first, lists | {over: [each]}) for each in elements[over][1:])
