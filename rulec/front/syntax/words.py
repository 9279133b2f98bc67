"""The words of the language that mean something by themselves."""

from rulec.core.names import RESERVED_IN_ENUMS

LINE_KEYWORDS = (
    "description", "import", "enum", "group", "inputs", "elements", "outputs", "derive", "define",
    "constraint", "table", "fold", "count", "sum", "sequence", "result", "examples", "policy",
    "overrides", "clause", "source", "apply", "shape", "machine", "scenario", "unit", "allow",
    "min", "max", "claim",
)  # fmt: skip

TABLE_KEYWORDS = ("policy", "overrides")  # their lines belong to the table above

SHARED_KEYWORDS = ("description", "enum", "group", "unit", "import")  # of a file of `enums`

UNRESERVED_HEADS = ("shape", "unit", "allow", "claim")

PLAIN_TYPES = ("bool", "number", "date", "string")
SHADOWED_TYPES = ("time", "digits")  # as with a dimension, an enum of that name comes first

DATE_PARTS = ("year", "month", "day", "weekday", "month_start", "month_end")

HEADS = frozenset(("rule", *LINE_KEYWORDS))

RESERVED = HEADS.difference(UNRESERVED_HEADS) | RESERVED_IN_ENUMS | {
    "range", "round", "contract_only", "up", "down", "half_up", "half_down", "half_even",
    "allocate", "over", "next", "stop", "take_unique", "take_first", "keep_max", "held", "where",
    "of", "when", "then", "always", "except", "carry", "initial", "final", "never", "once",
}  # fmt: skip
