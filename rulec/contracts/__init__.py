"""Holds a rule to its callers' contracts: JSON Schema, OpenAPI and proto with Protovalidate.

`checking` drives it. `schema` and `proto` each read a contract into a `Condition` on `codes`, which
may allow more than the contract does and never less. `held` adds what each input receives, and
`requirements` and `rows` put their questions to the prover. `requests` builds the witnesses.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulec.core.rule import Rule
from rulec.front.syntax import tree
from rulec.report.finding import Finding, Prose
from rulec.report.places import Places


@dataclass
class Held:
    rule: Rule  # with its shapes and projections
    findings: list[Finding]  # the analysis's too, since a tied enum turns W111 into E033
    remarks: list[Prose] = field(default_factory=list)
    evidence: list[dict[str, Any]] = field(default_factory=list)


def hold_to_contracts(
    file: tree.File,
    rule: Rule,
    places: Places,
    analysed: Sequence[Finding],
    read: Callable[[str], bytes],
    budget: int,
) -> Held:
    held = Held(rule, list(analysed))
    imports = any(isinstance(line, tree.ContractImport) for line in file.imports)
    if imports or file.shapes or any(given.projection for given in file.inputs):
        from rulec.contracts.checking import Checker  # most rules need none of it

        Checker(file, read, places, budget, held).run()
    return held
