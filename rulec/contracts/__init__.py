"""Checks a rule against its callers' contracts: JSON Schema, OpenAPI and proto with Protovalidate.

checking      opens the contracts and runs the checks
ordinals      numbers the values of a message, so that each field is one integer variable
schema, proto read a contract into a `Condition`, which may allow more than it does and never less
encoded       joins that condition with what each input receives, as a system for the solver
requirements  proves that the rule admits every allowed message
rows          finds rows that no allowed message reaches
requests      builds a whole message that shows a fault
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rulec.front.resolve import Names, Reader
from rulec.front.syntax import tree
from rulec.origin.spans import Spans
from rulec.origin.written import WrittenRule
from rulec.report.finding import Finding, Prose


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
    budget: int,
) -> CheckedContracts:
    file = names.file
    imports = any(isinstance(line, tree.ContractImport) for line in file.imports)
    if not (imports or file.shapes or any(given.projection for given in file.inputs)):
        return CheckedContracts(rule, list(analysed))
    from rulec.contracts.checking import Checker  # most rules need none of it

    checker = Checker(names, rule, spans, read, budget)
    findings = checker.run(analysed)
    return CheckedContracts(checker.rule, findings, checker.remarks, checker.evidence)
