"""The keywords that constrain a single value: as sets of ordinals, and a sample that passes."""

from typing import Any, NamedTuple, cast

from rulec import intsets
from rulec.contracts import ordinals
from rulec.contracts.ordinals import ONLY_OBJECT, Words, joined
from rulec.contracts.schema.document import listed_under
from rulec.contracts.schema.drafts import Drafts
from rulec.contracts.schema.values import as_octal
from rulec.contracts.strings import FORMAT_SAMPLES, LONGEST_SAMPLE, cannot_match, matching
from rulec.core.expressions import OPPOSITE, Order
from rulec.intsets import IntSet

_CONTAINERS = joined(ordinals.LISTS, ONLY_OBJECT)
_RARE_NUMBERS = intsets.of([-ordinals.FAR, ordinals.FAR, ordinals.FRACTION])
_RELATIONS = {"minimum": ">=", "maximum": "<=", "exclusiveMinimum": ">", "exclusiveMaximum": "<"}
SCALAR_KEYWORDS = {*_RELATIONS, "type", "const", "enum", "minItems", "maxItems"}


class Outcomes(NamedTuple):
    """The ordinals for which a keyword may hold, and those for which it may fail."""

    holding: IntSet
    failing: IntSet
    is_exact: bool = True


def scalar_outcomes(
    keyword: str, schema: dict[str, Any], words: Words, drafts: Drafts
) -> Outcomes | None:
    """None for a keyword that is not understood, or whose value is malformed."""
    outcomes = _outcomes(keyword, schema, words, drafts)
    if outcomes is None or (octal := as_octal(schema[keyword])) == schema[keyword]:
        return outcomes
    other = _outcomes(keyword, schema | {keyword: octal}, words, drafts) or outcomes
    return Outcomes(
        joined(outcomes.holding, other.holding), joined(outcomes.failing, other.failing), False
    )


def _outcomes(
    keyword: str, schema: dict[str, Any], words: Words, drafts: Drafts
) -> Outcomes | None:
    def only_for(kind: IntSet, holding: IntSet, failing: IntSet, exact: bool = True) -> Outcomes:
        return Outcomes(joined(words.other_than(kind), holding), failing, exact)

    match keyword, value := schema[keyword]:
        case "type", _:
            return _types(value if isinstance(value, list) else [value], words, drafts)
        case "const", _:
            return _listed([value], words)
        case "enum", list():
            return _listed(value, words)
        case _, bool():
            return None
        case _, int() | float() if keyword in _RELATIONS:
            # Draft 4 makes a bound exclusive by a flag beside it.
            flag = schema.get(f"exclusive{keyword.capitalize()}")
            strict = flag is True and drafts.numbers == {4}
            relation = cast(Order, _RELATIONS[keyword][: 1 if strict else 2])
            passing, failing = (ordinals.compared(r, value) for r in (relation, OPPOSITE[relation]))
            return only_for(ordinals.NUMBERS, passing, failing)
        case "minItems", int() if value >= 0:
            shorter = ordinals.lengths(0, value - 1) if value else ()
            return only_for(ordinals.LISTS, ordinals.lengths(value), shorter)
        case "maxItems", int() if value >= 0:
            return only_for(ordinals.LISTS, ordinals.lengths(0, value), ordinals.lengths(value + 1))
        case "minLength" | "maxLength", int():

            def fits(text: str) -> bool:
                return bool(len(text) >= value if keyword == "minLength" else len(text) <= value)

            return only_for(
                words.texts, words.passing(fits), words.passing(lambda t: not fits(t)), False
            )
        case "pattern", str() if words.probes:
            holding = words.passing(lambda t: not (t in words.probes and cannot_match(value, t)))
            return Outcomes(joined(words.other_than(words.texts), holding), words.everything, False)
    return None


def _types(names: list[Any], words: Words, drafts: Drafts) -> Outcomes | None:
    kinds = {
        "integer": ordinals.INTEGERS,
        "number": ordinals.NUMBERS,
        "string": words.texts,
        "boolean": ordinals.BOOLS,
        "array": ordinals.LISTS,
        "object": ONLY_OBJECT,
        "null": intsets.only(ordinals.NULL),
    }
    if not all(isinstance(name, str) and name in kinds for name in names):
        return None
    holding = joined(*(kinds[name] for name in names))
    # In draft 4, 2.0 is no integer, and yet it has the ordinal of one.
    is_unsure = 4 in drafts.numbers and "number" not in names
    sure = intsets.subtract(holding, ordinals.INTEGERS) if is_unsure else holding
    return Outcomes(holding, words.other_than(sure))


def _listed(values: list[Any], words: Words) -> Outcomes:
    exact, shared = [], []
    for value in values:
        if (ordinal := words.scalar(value)) is not None:
            exact.append(ordinal)
        else:
            shared.append(_CONTAINERS if isinstance(value, dict | list) else _RARE_NUMBERS)
    listed = intsets.of(exact)
    return Outcomes(joined(listed, *shared), words.other_than(listed), not shared)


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
