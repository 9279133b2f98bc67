"""Parts of a certificate, without evidence or positions.

An edit to a comment leaves them as they were, so what is keyed on one need not run again.
"""

from collections import defaultdict
from typing import Any

import msgspec

from rulec.certificate.document import certify
from rulec.origin.written import WrittenRule
from rulec.prove import Evidence, SetEvidence


def excerpt(certificate: bytes) -> bytes:
    """What it says of a rule's inputs and tables."""
    document = msgspec.json.decode(certificate)
    sets = [
        {"outputs": step["outputs"], "tables": [_without_lines(each) for each in step["tables"]]}
        for step in document["steps"]
        if step["step"] == "set"
    ]
    declared = {key: document[key] for key in ("version", "enums", "inputs", "elements")}
    types = {step["name"]: step["type"] for step in document["steps"] if step["step"] != "set"}
    return msgspec.json.encode({**declared, "types": types, "sets": sets}) + b"\n"


def excerpt_of(rule: WrittenRule) -> bytes:
    """The excerpt that the rule's certificate would have. It takes no proof to write."""
    return excerpt(_without_evidence(rule))


def meaning_of(rule: WrittenRule) -> dict[str, Any]:
    """All that it takes to run the rule. To keep it small, a row is `[cells, outputs]`."""
    document = msgspec.json.decode(_without_evidence(rule))
    for table in (table for step in document["steps"] for table in step.get("tables", ())):
        table["rows"] = [[row["cells"], row["outputs"]] for row in table["rows"]]
    return {key: document[key] for key in ("inputs", "elements", "constraints", "steps", "outputs")}


def _without_evidence(rule: WrittenRule) -> bytes:
    tables = [table for group in rule.sets() for table in group.tables]
    lines = {table.name: [0] * len(table.rows) for table in tables}
    sets = defaultdict[str, SetEvidence](lambda: SetEvidence([], []))
    return certify(rule, Evidence("", lines, sets, defaultdict(dict)))


def _without_lines(table: dict[str, Any]) -> dict[str, Any]:
    rows = [{key: it for key, it in row.items() if key != "line"} for row in table["rows"]]
    return {**table, "rows": rows}
