"""Proves things about a rule by asking the solver one question: is there a call like this?

A `Space` answers with a call that the evaluator has replayed, or with evidence that there is none.
Other packages use only the names that this module and `findings` export.

    encoding    a rule as the solver's variables, facts and choices
    space       the questions, which `conditions` put in the terms of the rule
    witnesses   finds a call for a question, with the solver or by `trials`; `replay` confirms it
    relaxation  refutes one in the system of a certificate; `totals` knows more of walks
    tables      gaps, overlaps and dead rows
    claims      ranges, obligations and claims, with the `lemmas` that totals need
    trends      claims that an output never falls, or never rises
    guards      a range that refuses every call
    overflow    the sizes of intermediate values, by intervals alone
    drift       how far the outputs can move if one value is rounded
    machine     claims about the runs of a state machine
    evidence    what the certificate is made from; internals/certificate.md specifies it
    findings    the wording of all that was decided
"""

from rulec.prove.answers import Answer, Found, FoundPair, Impossible
from rulec.prove.claims import Proofs
from rulec.prove.conditions import Accepts, Condition, Congruent, Equals, Fires, Relates, holds
from rulec.prove.encoding.cells import cell_for, cell_text
from rulec.prove.encoding.layouts import Layout, Layouts
from rulec.prove.encoding.model import Model, Scope, fired_row, rounded
from rulec.prove.encoding.numbering import Numbering
from rulec.prove.evidence import Evidence, MachineEvidence, Reach, SetEvidence
from rulec.prove.machine.claims import explore_machine
from rulec.prove.machine.transitions import Graph, Move
from rulec.prove.space import Space, budget_for
from rulec.prove.tables.cover import cover
from rulec.prove.tables.precedence import Precedence
from rulec.prove.tables.reach import Reacher
from rulec.prove.tables.rows import Subject
from rulec.solve import Unknown

__all__ = [
    "Accepts", "Answer", "Condition", "Congruent", "Equals", "Evidence", "Fires", "Found",
    "FoundPair", "Graph", "Impossible", "Layout", "Layouts", "MachineEvidence", "Model", "Move",
    "Numbering", "Precedence", "Proofs", "Reach", "Reacher", "Relates", "Scope", "SetEvidence",
    "Space", "Subject", "Unknown", "budget_for", "cell_for", "cell_text", "cover",
    "explore_machine", "fired_row", "holds", "rounded",
]  # fmt: skip
