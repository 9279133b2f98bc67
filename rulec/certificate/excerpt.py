"""What a certificate says of a rule's inputs and tables, without evidence or positions.

An edit to a comment leaves it as it was, so what is keyed on it need not run again.
"""

from collections import defaultdict
from typing import Any

import msgspec

from rulec.certificate.document import certify
from rulec.origin.written import WrittenRule
from rulec.prove import Evidence, SetEvidence


def excerpt(certificate: bytes) -> bytes:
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
    tables = [table for group in rule.sets() for table in group.tables]
    lines = {table.name: [0] * len(table.rows) for table in tables}
    sets = defaultdict[str, SetEvidence](lambda: SetEvidence([], []))
    return excerpt(certify(rule, Evidence("", lines, sets, defaultdict(dict))))


def _without_lines(table: dict[str, Any]) -> dict[str, Any]:
    rows = [{key: it for key, it in row.items() if key != "line"} for row in table["rows"]]
    return {**table, "rows": rows}
