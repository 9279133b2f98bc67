"""Picks strings and fractions that are likely to pass a schema, to fill out a request."""

from typing import Any

from rulec.contracts.schema.document import listed_under
from rulec.contracts.strings import FORMAT_SAMPLES, LONGEST_SAMPLE, cannot_match, matching


def sample(schema: dict[str, Any]) -> dict[type, Any]:
    """By type. The schema's own examples come first, since they may match a `pattern`."""
    found: dict[type, Any] = {}
    if isinstance(length := schema.get("minLength", schema.get("maxLength")), int):
        found[str] = "x" * max(1, min(length, LONGEST_SAMPLE if "minLength" in schema else 1))
    if (text := FORMAT_SAMPLES.get(str(schema.get("format")))) is not None:
        found[str] = text
    if isinstance(pattern := schema.get("pattern"), str):
        plain = found.get(str, "x")
        if text is None or cannot_match(pattern, text):
            found[str] = matching(pattern, 1 if text else len(plain)) or plain
    keywords = "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"
    limits = [schema[keyword] for keyword in keywords if keyword in schema]
    ends = [end for end in limits if type(end) in (int, float) and abs(end) < 2**40]
    if ends:
        inward = 0.5 if any(k in schema for k in keywords[:2]) else -0.5
        middle = sum(ends) / len(ends)
        found[float] = (
            ends[0] + inward if len(ends) == 1 else middle if middle % 1 else middle + 0.25
        )
    listed = listed_under(schema, "enum") + listed_under(schema, "examples")
    examples = [schema.get("const"), schema.get("example"), *listed, schema.get("default")]
    for value in reversed(examples):
        if isinstance(value, str) or (isinstance(value, float) and value % 1):
            found[type(value)] = value
    return found
