"""Adds to E104 a call that shows how much the choice of an output's rounding matters."""

from fractions import Fraction

import msgspec

from rulec.core.rule import Output
from rulec.core.spelling import spell_value
from rulec.evaluate.arithmetic import number, round_to
from rulec.evaluate.spelling import spell_call
from rulec.evaluate.wire import call_object, wire_value
from rulec.prove.answers import Found
from rulec.prove.conditions import Congruent
from rulec.prove.space import Space
from rulec.rationals import gcd
from rulec.report.finding import Finding, Witness, say


def with_rounding_example(finding: Finding, space: Space, output: Output) -> Finding:
    """Adds a call whose amount is not whole, if there is one, and what each direction gives."""
    type_ = output.type
    unit = Fraction(1, 100) if type_.kind == "rate" and not type_.step else type_.wire_step
    finest = gcd([space.system.numbering(output.value).step, unit])
    # Large inputs make a likelier example than the zeros that the solver starts from.
    near = {given.name: given.range.high for given in space.rule.inputs if given.range}
    for remainder in (unit / 2, finest) if finest != unit else ():
        answer = space.find([Congruent(output.value, unit, remainder)], near)
        if not isinstance(answer, Found):
            continue
        amount = number(answer.outcome.values[output.value])
        down, up = round_to(amount, "down", unit), round_to(amount, "up", unit)
        note = say(
            "With `{call}` the amount is {amount}: `down` gives {down} and `up` gives {up}, "
            "so {difference} is at stake on every such call.",
            call=spell_call(space.rule, answer.call),
            amount=spell_value(amount, type_),
            down=spell_value(down, type_),
            up=spell_value(up, type_),
            difference=spell_value(unit, type_),
        )
        outputs = {output.name: wire_value(amount, type_)}
        witness = Witness(call=call_object(space.rule, answer.call), outputs=outputs)
        return msgspec.structs.replace(finding, notes=(note, *finding.notes), witness=witness)
    return finding
