"""Checks a rule against its callers' contracts: JSON Schema, OpenAPI and proto with Protovalidate.

checking      opens the contracts and runs the checks
ordinals      numbers the values of a message, so that each field is one integer variable
schema, proto read a contract into a `Condition`, which may allow more than it does and never less
encoded       joins that condition with what each input receives, as a system for the solver
requirements  proves that the rule admits every allowed message, and finds rows that none reaches
breaches      says which messages may break a constraint that is a formula
requests      builds a whole message that shows a fault
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulec.core.projections import Filter
from rulec.front.resolve import Names, Reader
from rulec.front.syntax import tree
from rulec.origin.spans import Spans
from rulec.origin.written import WrittenRule
from rulec.report.finding import Finding, Prose, say
from rulec.solve import Budget


@dataclass
class CheckedContracts:
    rule: WrittenRule  # with its shapes and projections
    findings: list[Finding]  # the analysis's too, since a tied enum turns W111 into E033
    remarks: list[Prose] = field(default_factory=list)
    evidence: list[dict[str, Any]] = field(default_factory=list)


def check_contracts(
    names: Names,
    rule: WrittenRule,
    spans: Spans,
    analysed: Sequence[Finding],
    read: Reader,
    budget: Budget,
) -> CheckedContracts:
    file = names.file
    imports = any(isinstance(line, tree.ContractImport) for line in file.imports)
    if not (imports or file.shapes or any(given.projection for given in file.inputs)):
        return CheckedContracts(rule, list(analysed))
    from rulec.contracts.checking import Checker  # most rules need none of it

    checker = Checker(names, rule, spans, read, budget)
    findings = checker.run(analysed)
    return CheckedContracts(checker.rule, findings, checker.remarks, checker.evidence)


def filter_notes(name: str, where: Filter) -> Iterator[Prose]:
    """Where the filter of this input is stricter or laxer than the proofs can tell."""
    field = where.keys[0]
    if not where.kinds:
        yield say(
            "not checked: the type of `{field}`, which the contract leaves open; "
            "the `where` of {name} takes any",
            field=field,
            name=name,
        )
    if where.quotes_integers and "number" in where.kinds:
        yield say(
            'not checked: that `{field}` is never sent as a string such as "2.5" or "NaN", '
            "which the `where` of {name} refuses",
            field=field,
            name=name,
        )
    if where.names_wide_number:
        yield say(
            "not checked: that `{field}` is never a number of 2^53 or more that a parser may have "
            "rounded, which the `where` of {name} refuses",
            field=field,
            name=name,
        )
