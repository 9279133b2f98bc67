"""A tested column of postcodes or the like: whole codes, prefixes, ranges, and lists of those."""

import re
from itertools import pairwise
from typing import NamedTuple

from rulec.documents.cells import Cell
from rulec.documents.errors import Question, Refused
from rulec.exchange.sheets.columns import ANYTHING, Column
from rulec.exchange.sheets.context import Context, Test, Tested
from rulec.report.finding import say

_POSTCODES = re.compile(
    r"(?i)post(?:al)?[ _]?code|(?<![a-z])(?:zip|plz|cep|pin ?code)(?:s|[ _]?codes?)?(?![a-z])"
    r"|zip(?:from|to)|postleitzahl|code postal|郵便番号"
)
_PREFIXES = re.compile(r"(?i)prefix|starts? with|first \w+ digits")
_ONLY_A_CODE = re.compile(r"(?:^|; ?)(?:\d+\*$|0\d{2,} ?(?:[-–]|\.\.\.) ?\d{3,}$|0\d{3,}(?:;|$))")
_LIST = re.compile(r" ?[;,、] ?")
_PREFIX = re.compile(r"([^*]+)\*+|(\d+)([xX]{2,})")
_RANGE = re.compile(r"(\w+) ?(\.\.\.?|[-–~〜]| to ) ?(\w+)")
_LETTERS_THEN_DIGITS = re.compile(r"([A-Z]+)\d+ \1\d+")
_LONGEST = 18


class _Code(NamedTuple):
    low: str
    high: str = ""  # of a range
    is_prefix: bool = False


def is_of_codes(column: Column) -> bool:
    if said := column.said.type:
        return said.startswith(("code", "prefix", "digits"))
    texts = {cell.text for part in column.parts for cell in part.cells}
    if column.upper:
        has_zeros = any(re.fullmatch(r"0\d+", text) for text in texts)
        return has_zeros or bool(_POSTCODES.search(column.top.text))
    if _POSTCODES.search(column.top.text) and not column.end:
        return any(re.search(r"\d|.\*", text) for text in texts)
    return any(_ONLY_A_CODE.search(text) and not text.isdigit() for text in texts)


def read_codes(column: Column, context: Context) -> Tested:
    are_prefixes = column.said.type == "prefix" or (
        not column.said.type and bool(_PREFIXES.search(column.top.text)) and not column.upper
    )
    cells = _joined(column, context)
    firsts = {cell.text: cell for cell in reversed(cells)}
    codes = {
        text: [_code(part, cell, are_prefixes) for part in _LIST.split(text) if part]
        for text, cell in firsts.items()
        if context.read(cell).kind not in ANYTHING
    }
    width = _width(column, codes, firsts)
    for part in column.parts:
        part.settle(type=f"digits{width}" if width else "prefix" if are_prefixes else "code")
    words = column.heading.subject if column.upper else column.heading.words
    variable = context.variable(column.said.name or words, "postcode", [])
    variable.type = f"digits[{width}]" if width else "string"
    variable.guesses.append(
        say("callers send all {count} digits, as text.", count=width)
        if width
        else say("callers send this as text, which must match in case and in spaces too.")
    )
    if width:
        codes = {text: [_padded(c, width) for c in each] for text, each in codes.items()}
    tests = {text: _tests(each, width) for text, each in codes.items()}
    every = [code for each in codes.values() for code in each]
    if len(codes) == len(firsts) and all(code.high and not code.is_prefix for code in every):
        variable.limits = f">={min(c.low for c in every)} <={max(c.high for c in every)}"
        variable.guesses.append(say("a value outside this range is refused."))
    context.has_codes = True
    context.has_nested_codes |= _are_nested(every)
    return Tested(
        variable,
        [tests.get(cell.text, [Test("-")]) for cell in cells],
        lists_codes=any(not code.high for code in every),
    )


def _joined(column: Column, context: Context) -> list[Cell]:
    """Two ends as one range."""
    if not column.upper:
        return column.cells
    cells = []
    for low, high in zip(column.cells, column.upper.cells, strict=True):
        is_open = [context.read(cell).kind in ANYTHING for cell in (low, high)]
        if not (all(is_open) or (low.text.isdigit() and high.text.isdigit())):
            raise Refused(f"{low} and {high}: each end of a range of codes must be plain digits")
        cells.append(low if all(is_open) else low._replace(text=f"{low.text}...{high.text}"))
    return cells


def _code(text: str, cell: Cell, is_prefix: bool) -> _Code:
    if '"' in text or "*" in text.rstrip("*") or text == "*":
        raise Refused(f"{cell} is not a code, a prefix such as `44*`, or a range")
    if found := _PREFIX.fullmatch(text):
        return _Code(found[1] or found[2], is_prefix=True)
    if not (found := _RANGE.fullmatch(text)):
        return _Code(text, is_prefix=is_prefix)
    low, mark, high = found.groups()
    are_digits = (low + high).isdigit() and (low + high).isascii()
    if are_digits and (mark != "-" or len(low) == len(high) or _has_lost_a_zero(low, high)):
        if int(low) > int(high):
            raise Refused(f"{cell}: this range ends below its start")
        return _Code(low, high, is_prefix)
    if mark != "-" or _LETTERS_THEN_DIGITS.fullmatch(f"{low} {high}"):
        raise Refused(f"{cell} is a range of codes that are not digits. List them, with `;`")
    return _Code(text, is_prefix=is_prefix)  # such as `530-0001`


def _has_lost_a_zero(low: str, high: str) -> bool:
    return len(low) < len(high) == len("99999")


def _width(column: Column, codes: dict[str, list[_Code]], firsts: dict[str, Cell]) -> int:
    """The number of digits in each code, or 0 if they are read as any text."""
    said = next((each.said.type for each in column.parts if each.said.type), "")
    whole = {
        end: firsts[text]
        for text, each in codes.items()
        for code in each
        for end in (code.low, code.high)
        if end and not code.is_prefix
    }
    every = [(code, firsts[text]) for text, each in codes.items() for code in each]
    others = [cell for code, cell in every if not (code.low.isdigit() and code.low.isascii())]
    ranges = [cell for code, cell in every if code.high and not code.is_prefix]
    widest = max(map(len, whole), default=0)
    if said.startswith("digits"):
        width = int(said.removeprefix("digits"))
        for cell in (*others, *(c for code, c in every if max(map(len, code[:2])) > width)):
            raise Refused(f"{cell} is not a code of {width} digits")
        return width
    if others and ranges:
        raise Refused(
            f"{ranges[0]} is a range, which needs codes of digits, and {others[0]} is not"
        )
    if others or not 0 < widest <= _LONGEST or (said and not ranges):
        return 0
    if short := next((cell for code, cell in whole.items() if len(code) < widest), None):
        raise Question(
            f"{short} has fewer digits than other codes. Has it lost leading zeros?",
            column.flag(f"digits{widest}"),
            *([] if ranges else [column.flag("code")]),
        )
    is_open = len(codes) < len(firsts)  # so a code of another form has an answer too
    is_longer = any(len(code.low) > widest for code, _ in every)
    return widest if ranges or not (is_open or is_longer) else 0


def _padded(code: _Code, width: int) -> _Code:
    if code.is_prefix:
        return code
    return _Code(code.low.zfill(width), code.high and code.high.zfill(width))


def _tests(codes: list[_Code], width: int) -> list[Test]:
    """A rule's cell holds codes, or prefixes, or one range."""
    whole = [code.low for code in codes if not (code.high or code.is_prefix)]
    spelled = (code if width else f'"{code}"' for code in dict.fromkeys(whole))
    tests = [Test(", ".join(spelled))] if whole else []
    prefixes = dict.fromkeys(each for code in codes if code.is_prefix for each in _prefixes(code))
    for length in sorted(set(map(len, prefixes))):
        listed = ", ".join(f'"{each}"' for each in prefixes if len(each) == length)
        tests.append(Test(f"starts_with {listed}", 10 ** max((width or _LONGEST) - length, 0)))
    tests += (
        Test(f">={code.low} <={code.high}", int(code.high) - int(code.low) + 1)
        for code in codes
        if code.high and not code.is_prefix
    )
    return tests


def _prefixes(code: _Code) -> list[str]:
    if not code.high:
        return [code.low]
    if len(code.high) > len("9999"):
        raise Refused(f"`{code.low}-{code.high}` is too long a range of prefixes; give whole codes")
    return [str(n).zfill(len(code.high)) for n in range(int(code.low), int(code.high) + 1)]


def _are_nested(codes: list[_Code]) -> bool:
    """Whether one lies within a wider one, as 44713 does in `4471*`."""
    spans = [(code.low, (code.high or code.low) + "\U0010ffff" * code.is_prefix) for code in codes]
    ordered = sorted(sorted(spans, key=lambda span: span[1], reverse=True), key=lambda s: s[0])
    return any(inner[1] <= outer[1] for outer, inner in pairwise(ordered))
