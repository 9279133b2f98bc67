"""Writes a shape's encoding and proofs in the form that a certificate has."""

from collections.abc import Mapping
from typing import Any

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.encoded import EncodedShape
from rulec.contracts.received import Received
from rulec.solve import Alternative, Tree


def contract_evidence(
    shape: str,
    encoded: EncodedShape,
    inputs: Mapping[str, Tree | None],
    constraints: Mapping[int, Tree | None],
) -> dict[str, Any]:
    (file, digest), *imports = encoded.contract.digests.items()
    return {
        "shape": shape,
        "file": file,
        "sha256": digest,
        "imports": dict(imports),
        "variables": encoded.model.domains,
        "choices": {name: list(map(_alternative, c)) for name, c in encoded.model.choices.items()},
        "always": _alternative(encoded.model.always),
        "inputs": [
            _reading(encoded.received[name]) | {"tree": tree} for name, tree in inputs.items()
        ],
        "constraints": list(constraints.items()),
        "unread": list(encoded.reading.unread),
    }


def _alternative(alternative: Alternative) -> dict[str, Any]:
    facts = [(dict(fact.terms), fact.bound) for fact, _ in alternative.facts]
    return {"box": dict(alternative.box), "facts": facts}


def _reading(read: Received) -> dict[str, Any]:
    values = read.values.items()
    # A date is a number where it is in range, and otherwise text that is taken on trust.
    numbers = read.in_range if read.texts else read.numbers
    return {
        "name": read.given.name,
        "variable": read.variable,
        "absent": ordinals.ABSENT,
        "numbers": (*numbers[0], read.offset) if numbers else None,
        "values": [
            (ordinal, ("bool" if isinstance(v, bool) else "text", v)) for ordinal, v in values
        ],
        "texts": intsets.subtract(read.texts, numbers),
    }
