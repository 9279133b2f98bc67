"""Makes sample strings for the formats and patterns of JSON Schema and Protovalidate."""

import re
import string
import warnings
from contextlib import suppress

# Private, but no public module gives a pattern's tree: neither `re` nor RE2 does, and the packages
# that make strings from patterns import this one. It only proposes strings, which the real
# validator then judges, so a change in it cannot falsify a proof.
from re import _parser
from typing import Any

import re2

FORMAT_SAMPLES = {
    "date": "2030-01-01",
    "date-time": "2030-01-01T00:00:00Z",
    "time": "00:00:00Z",
    "email": "someone@example.com",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "tuuid": "00000000000040008000000000000000",
    "ipv6": "2001:db8::1",
    **dict.fromkeys(["hostname", "address"], "example.com"),
    **dict.fromkeys(["ip", "ipv4"], "192.0.2.1"),
    **dict.fromkeys(["uri", "uri_ref", "uri-reference"], "https://example.com/"),
}
LONGEST_SAMPLE = 1000
_ALPHABET = string.ascii_letters + string.digits + string.punctuation + " "
_RANGES = "LITERAL", "RANGE"
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


def matching(pattern: str, least: int = 1) -> str | None:
    """A string that is likely to match, and to have at least this length."""
    with suppress(re.error, OverflowError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of what a later Python may read in the pattern
        parsed = _parser.parse(pattern)
        shortest = _spelled(parsed, 0)
        return shortest if len(shortest) >= least else _spelled(parsed, least - len(shortest))
    return None


def _spelled(parsed: Any, more: int) -> str:
    """Each repeat is as short as it may be, but for `more` further turns in all."""
    text = ""
    for operation, value in parsed:
        match str(operation):
            case "LITERAL":
                text += chr(value)
            case "ANY" | "NOT_LITERAL":
                text += "y" if value == ord("x") else "x"
            case "IN":
                text += _member(value)
            case "BRANCH" | "SUBPATTERN":
                inner = value[1][0] if str(operation) == "BRANCH" else value[-1]
                text += (longer := _spelled(inner, more))
                more -= len(longer) - len(_spelled(inner, 0)) if more > 0 else 0
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = value
                turns = min(least + max(more, 0), most, LONGEST_SAMPLE)
                text, more = text + _spelled(inner, 0) * turns, more - (turns - least)
    return text[:LONGEST_SAMPLE]


def _member(items: list[tuple[Any, Any]]) -> str:
    def is_listed(letter: str) -> bool:
        for operation, value in items:
            if str(operation) == "CATEGORY":
                kind = _CATEGORIES[str(value).rpartition("_")[2]]
                if bool(re.match(kind, letter)) != ("_NOT_" in str(value)):
                    return True
        return any(low <= ord(letter) <= high for low, high in ranges)

    ranges = [v if isinstance(v, tuple) else (v, v) for o, v in items if str(o) in _RANGES]
    is_negated = str(items[0][0]) == "NEGATE"
    letters = _ALPHABET + "".join(chr(low) for low, _ in ranges)
    return next((letter for letter in letters if is_listed(letter) != is_negated), "x")


def cannot_match(pattern: str, text: str) -> bool:
    """In linear time. False for a pattern that RE2 does not take."""
    options = re2.Options()
    options.log_errors = False
    with suppress(re2.error, UnicodeError):
        return re2.search(pattern, text, options) is None
    return False
