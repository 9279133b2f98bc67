"""Splits text into tokens. Nothing here knows a keyword: the parser's state decides that."""

import re
import sys
import unicodedata
from datetime import date
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from rulec.core.names import IN_WORD, WORD
from rulec.core.types import Type, day_number, from_text
from rulec.front.syntax import habits
from rulec.front.syntax.faults import Fault, covering
from rulec.front.syntax.limits import MAX_DIGITS, MAX_TOKENS, over_limit
from rulec.report.finding import Fix, Span, say


class Token(Struct, frozen=True, gc=False):
    """`type` is WORD, QUALIFIED, NUMBER, DATE, TIME, STRING, DIGEST or SYMBOL. The parser gives a
    keyword or a symbol the name of its terminal instead, such as TRUE, FALSE or NONE.
    """

    type: str
    text: str  # in NFC, with ASCII symbols and digits; a string is untouched and keeps its quotes
    span: Span
    number: Fraction = Fraction(0)  # a NUMBER's magnitude, a DATE's day or a TIME's minute
    unit: str = ""

    @property
    def is_word(self) -> bool:
        return self.type in ("WORD", "QUALIFIED")

    @property
    def unquoted(self) -> str:
        return self.text[1:-1] if self.type == "STRING" else self.text

    def as_word(self) -> "Token":
        """Where an enum's value stands, a string is the word that it holds."""
        if self.type != "STRING":
            return self
        return Token("WORD", unicodedata.normalize("NFC", self.unquoted), self.span)


_TO_ASCII = str.maketrans(
    {"→": "->", "≦": "<=", "≧": ">=", "≠": "!="}
    | dict(zip("・、，＜＞×÷−＋？％０１２３４５６７８９", ",,,<>*/-+?%0123456789", strict=True))
)
_MOST_FAULTS = 20  # in one line or cell
_MULTIPLIERS = {"": 1, "万": 10**4, "億": 10**8, "兆": 10**12}

_DIGIT = "[0-9０-９]"
_DIGITS = f"{_DIGIT}[0-9０-９_]*+"
UNIT_NAME = r"[^\W\d_][^\W_]*+"
# What follows a `/` may turn out to be a value's name, which only the resolver knows.
_UNIT = rf"(?:(?:{UNIT_NAME})(?:/{WORD}(?![(:]))*+|[℃℉%％])*+"
_NUMBER_TAIL = rf"(?:\.{_DIGITS})?[万億兆]?{_UNIT}"
_END = rf"(?:[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}|[0-9]{{2}}:[0-9]{{2}}|-?{_DIGITS}{_NUMBER_TAIL})"
_SIGN = f"[{''.join(habits.CURRENCY_SIGNS)}]"
_AMOUNT = r"-?[0-9][0-9_]*+(?:[.,][0-9]++)*+"
_TOKEN = re.compile(
    rf"""\s*+(?:
      (?P<SYMBOL>->|<=|>=|!=|≠|[-−](?!{_DIGIT})|\.(?!\.)|[<>=+*/|,:()\[\]?@→・、，≦≧＜＞×÷＋？])
    | (?P<DATE>{_DIGIT}{{4}}-{_DIGIT}{{2}}-{_DIGIT}{{2}})
    | (?P<TIME>{_DIGIT}{{1,2}}:{_DIGIT}{{2}}(?::{_DIGIT}{{2}})?+(?!{_DIGIT}))
    | (?P<priced>-?{_SIGN}\s?{_AMOUNT}|{_AMOUNT}\s?{_SIGN})
    | (?P<grouped>[-−]?{_DIGIT}{{1,3}}(?:[,，、・]{_DIGIT}{{3}}(?![0-9０-９_]))+{_NUMBER_TAIL})
    | (?P<comma>(?<!\()-?[0-9]++(?:\.[0-9]{{3}})*+,[0-9]++(?:{UNIT_NAME}|%){_UNIT})
    | (?P<NUMBER>[-−]?{_DIGITS}{_NUMBER_TAIL})
    | (?P<DIGEST>sha256:[0-9a-fA-F]++(?!{IN_WORD}))
    | (?P<QUALIFIED>(?!not:){WORD}(?::{WORD})++)
    | (?P<WORD>{WORD})
    | (?P<STRING>"[^"]*+")
    | (?P<unclosed>".*)
    | (?P<dots>\.++)
    | (?P<stray>&&|.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_NUMBER_PARTS = re.compile(r"(-?[0-9_]+)\.?([0-9_]*)([万億兆]?)(.*)")
_shared_span = lru_cache(maxsize=4096)(Span)  # as for `_token`


def tokenize(text: str, line: int = 0, column: int = 0, file: str = "") -> list[Token]:
    """The tokens of text without a comment, which starts at the given location. Raises Fault."""
    tokens: list[Token] = []
    faults: list[Fault] = []
    for match in _TOKEN.finditer(text.rstrip()):
        kind = str(match.lastgroup)
        written = match[kind]
        length = byte_length(written)
        column += byte_length(match[0])
        span = _shared_span(line, column - length, length, file)
        try:
            if kind == "dots":
                raise _interval(tokens, text[match.start(kind) :], span)
            tokens.append(_token(kind, written, span))
        except Fault as fault:
            faults.append(fault)
            # After a mistyped number or date the rest of the line still makes sense.
            if (
                kind not in ("grouped", "comma", "priced", "DATE", "TIME")
                or len(faults) == _MOST_FAULTS
            ):
                break
        if len(tokens) > MAX_TOKENS:
            limit = say("A line may have at most {limit} words and symbols.", limit=MAX_TOKENS)
            raise over_limit(span, limit)
    if faults:
        faults[0].further = faults[1:]
        raise faults[0]
    return tokens


def _interval(before: list[Token], rest: str, dots: Span) -> Fault:
    """`rest` starts with the dots."""
    low = before[-1] if before and before[-1].type in ("NUMBER", "DATE", "TIME") else None
    high = re.match(rf"\.++(?:=?\s*+({_END}))?", rest)
    assert high
    span = dots.part(0, byte_length(high[0]))
    return habits.interval(
        low.text if low else "", high[1] or "", covering(low.span, span) if low else span
    )


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


@lru_cache(maxsize=4096)  # cells count from 0, so they can share their tokens
def _token(kind: str, written: str, span: Span) -> Token:
    if kind in ("WORD", "QUALIFIED"):
        if unicodedata.category(written[0]) == "No":  # ① and ², which `\w` takes for letters
            raise _not_a_token("stray", written[0], span)
        return Token(kind, unicodedata.normalize("NFC", written), span)
    if kind in ("STRING", "DIGEST"):
        return Token(kind, written, span)
    text = written if written.isascii() else written.translate(_TO_ASCII)
    if kind == "SYMBOL":
        return Token(kind, text, span)
    if kind == "DATE":
        return Token(kind, text, span, _day(text, span))
    if kind == "TIME":
        return Token(kind, text, span, _minute(text, span))
    if kind != "NUMBER":
        raise _not_a_token(kind, text, span)
    whole, decimals, multiplier, unit = _number_parts(text)
    if len(whole.lstrip("-")) + len(decimals) > MAX_DIGITS:
        raise over_limit(span, say("A number may have at most {limit} digits.", limit=MAX_DIGITS))
    digits = Fraction(int(whole + decimals) * _MULTIPLIERS[multiplier])
    number = digits / 10 ** len(decimals) if decimals else digits
    return Token(kind, text, span, number, sys.intern(unicodedata.normalize("NFC", unit)))


def _number_parts(text: str) -> tuple[str, ...]:
    parts = _NUMBER_PARTS.fullmatch(text)
    whole, decimals, multiplier, unit = parts.groups() if parts else ("", "", "", "")
    return whole.replace("_", ""), decimals.replace("_", ""), multiplier, unit


def decimal_places(number: Token) -> int:
    return len(_number_parts(number.text)[1])


def _day(text: str, span: Span) -> Fraction:
    try:
        return Fraction(day_number(date.fromisoformat(text)))
    except ValueError:
        note = say("A date is written YYYY-MM-DD: year, month, day.")
        raise Fault("E062", span, say("the calendar has no such day"), note) from None


def _minute(text: str, span: Span) -> Fraction:
    if (minute := from_text(text, Type("time"))) is None:
        note = say("A time is written HH:MM, from `00:00` to `24:00`.")
        meant = text.zfill(5).removesuffix(":00" if len(text) > 5 else "").zfill(5)
        fix = Fix() if from_text(meant, Type("time")) is None else Fix("rewrite_literal", meant)
        raise Fault("E062", span, say("the clock has no such time"), note, fix=fix)
    return Fraction(minute)


def _not_a_token(kind: str, text: str, span: Span) -> Fault:
    if kind == "unclosed":
        note = say("A string ends on the line where it starts, and cannot contain a quote.")
        return Fault("E001", span, say("this string is never closed"), note)
    if kind in ("comma", "priced"):
        return (habits.decimal_comma if kind == "comma" else habits.currency_sign)(text, span)
    if fault := habits.foreign_operator("E002", text, span):
        return fault
    if kind == "grouped":
        return Fault(
            "E049",
            span,
            say("one number, or a set of several?"),
            say("Group digits with `_`, as in `2_500`. In a set, put a space after each comma."),
            fix=Fix("rewrite_literal", text.replace(",", "")),
        )
    if text == "%":
        note = say("A percentage has no space before its `%`. A remainder is `mod(n, k)`.")
        return Fault("E002", span, say("`{text}` is not expected here", text=text), note)
    character = f"U+{ord(text):04X} {unicodedata.name(text, '')}".strip()
    label = say("a name cannot start with this character ({character})", character=character)
    return Fault("E002", span, label, say("A name starts with a letter or `_`."))
