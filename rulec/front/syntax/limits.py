"""The sizes past which a file is refused with E202."""

from rulec.front.syntax.faults import Fault
from rulec.report.finding import Prose, Span, say

MAX_FILE_BYTES = 16 * 1024 * 1024
MAX_ROWS = 100_000
MAX_COLUMNS = 64
MAX_DEPTH = 200
MAX_DIGITS = 40
MAX_NAMES = 50_000  # of values in a rule, with those of all that it applies
MAX_TOKENS = 250_000  # in one line or cell


def over_limit(span: Span, limit: Prose) -> Fault:
    return Fault("E202", span, say("past the limit"), limit)


def file_too_large(span: Span) -> Fault:
    return over_limit(span, say("A file may have at most {limit} MiB.", limit=MAX_FILE_BYTES >> 20))


def too_much_applied(span: Span) -> Fault:
    limit = say("With all that it applies, a rule may have {limit} values.", limit=MAX_NAMES)
    return over_limit(span, limit)


def check_depth(depth: int, span: Span) -> None:
    """Each operator of a flat chain counts too, because later passes recurse over the chain."""
    if depth > MAX_DEPTH:
        limit = say(
            "An expression may be at most {limit} operations deep. Name a part with `define`.",
            limit=MAX_DEPTH,
        )
        raise over_limit(span, limit)
