"""Checks an enum against the contract's enum that it is tied to (E032, E033)."""

from collections.abc import Iterable

from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.report.finding import Finding, Fix, say


def check_agreement(line: tree.ContractImport, enum: tree.Enum, theirs: list[str]) -> None:
    ours = [value.name.alias for value in enum.values]
    notes, our_set, their_set = [], set(ours), set(theirs)
    if added := [value for value in dict.fromkeys(theirs) if value not in our_set]:
        notes.append(say("Only in the contract: {values}.", values=", ".join(added)))
    if dropped := [value for value in ours if value not in their_set]:
        notes.append(say("Only in the rule: {values}.", values=", ".join(dropped)))
    if notes:
        fault = Fault("E032", line.enum.span, say("its values are not the contract's"), *notes)
        raise fault.also(enum.name.span, say("declared here"))


def unnamed_values(enum: tree.Enum, findings: Iterable[Finding]) -> list[Finding]:
    """The W111s on the enum's values."""
    line = enum.name.span.line
    return [f for f in findings if f.fix.kind == "mark_default" and f.spans[0].line == line]


def unhandled(warning: Finding) -> Finding:
    """A value that the contract brought must be given a row, or be left to `-` on purpose."""
    note = say("The contract has this value. Give it a row, or mark it `default` if `-` is right.")
    return Finding("E033", warning.spans, (note,), fix=Fix("mark_default", warning.fix.text))
