"""What trying every call shows about a composed rule."""

from contextlib import suppress

from tests.brute_force.composed.meaning import State
from tests.brute_force.formula_meaning import Fault
from tests.brute_force.meaning import Gap, Refused


def outcome(rule, call, is_guarded=True):
    """The state with its answers rounded, or why it is refused, or the code of its fault."""
    try:
        state = rule.run(*call, is_guarded)
    except Refused as refusal:
        return refusal.args[0]
    except Gap:
        return "E101"
    except Fault as fault:
        return fault.args[0]
    for step in rule.steps:
        if claim := getattr(getattr(step, "item", None), "claim", None):
            values = (scope[step.item.name.text] for scope in state.scopes(step.over))
            if not all(claim[0] <= value <= claim[1] for value in values):
                return "E112"
    return rule.round_outputs(state)


def is_fault(found):
    return isinstance(found, str) and found.startswith("E")


class Truth:
    def __init__(self, rule):
        self.rule = rule
        self.outcomes = [(call, outcome(rule, call)) for call in rule.calls()]
        self.answered = [found for _, found in self.outcomes if isinstance(found, State)]
        self.faults = {found for _, found in self.outcomes if is_fault(found)}

    def claims(self):
        return [*(output for output in self.rule.outputs if output.limits), *self.rule.claims]

    def idle_rows(self):
        fired = {row for state in self.answered for row in state.trace}
        return {row for table, _ in self.rule.tables() for row in table.ids()} - fired

    def unreached_rows(self):
        """Those that no call fires, not even one that a later guard refuses."""
        rows = self.idle_rows()
        for call, _ in self.outcomes:
            state = State(*call)
            with suppress(Refused):
                for step in self.rule.steps:
                    step.run(state)
            rows.difference_update(state.trace)
        return rows

    def is_sound(self):
        if self.faults or not self.answered or self.idle_rows():
            return False
        return not any(claim.is_broken_by(self.answered) for claim in self.claims())
