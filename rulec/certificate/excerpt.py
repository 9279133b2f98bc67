"""Parts of a certificate, without evidence or positions.

An edit to a comment leaves them as they were, so what is keyed on one need not run again.
"""

from collections import defaultdict
from typing import Any

import msgspec

from rulec.certificate.document import document_of
from rulec.core.codec import to_json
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
    return excerpt(without_evidence(rule))


def without_evidence(rule: WrittenRule) -> bytes:
    """The rule's certificate, with every tree empty and every line 0."""
    return to_json(_without_evidence(rule))


def meaning_of(rule: WrittenRule) -> dict[str, Any]:
    """All that it takes to run the rule. To keep it small, a row is `[cells, outputs]`."""
    document = _without_evidence(rule)
    rows = [table.pop("rows") for table in _tables(document)]
    keys = ("enums", "inputs", "elements", "passes", "constraints", "steps", "outputs")
    meaning: dict[str, Any] = msgspec.json.decode(to_json({key: document[key] for key in keys}))
    for table, own in zip(_tables(meaning), rows, strict=True):
        table["rows"] = [[row["cells"], row["outputs"]] for row in own]
    return meaning


def _tables(document: dict[str, Any]) -> list[dict[str, Any]]:
    return [table for step in document["steps"] for table in step.get("tables", ())]


def _without_evidence(rule: WrittenRule) -> dict[str, Any]:
    tables = [table for group in rule.sets() for table in group.tables]
    lines = {table.name: [0] * len(table.rows) for table in tables}
    sets = defaultdict[str, SetEvidence](lambda: SetEvidence([], []))
    return document_of(rule, Evidence("", lines, sets, defaultdict(dict)))


def _without_lines(table: dict[str, Any]) -> dict[str, Any]:
    rows = [{key: it for key, it in row.items() if key != "line"} for row in table["rows"]]
    return {**table, "rows": rows}
