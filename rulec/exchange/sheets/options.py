"""How a sheet is to be read. It is given as flags, and a draft records it as the same flags."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from rulec.core.units import UNITS
from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.documents.wording import AT_LEAST, FROM, OVER, TO, UNDER, UP_TO

ENDS = {"from": FROM, "to": TO, "at-least": AT_LEAST, "over": OVER, "up-to": UP_TO, "under": UNDER}
POLICIES = ("unique", "first", "specific", "sum", "graduated")

_WORDS = {
    **dict.fromkeys(["input", "output", "skip"], "role"),
    **dict.fromkeys(["label", "code", "prefix", "number", "fraction", "date"], "type"),
    **dict.fromkeys(["exact", *ENDS], "end"),
    **dict.fromkeys(["empty-any", "empty-above", "empty-none", "empty-zero"], "empty"),
    "empty-label": "empty",
    "across": "across",
    "unsorted": "unsorted",
}
_CHOICES = {
    "decimal": ("point", "comma"),
    "dates": ("day-first", "month-first"),
    "boundary": ("below", "above"),
    "numbers": ("exact", "up-to", "from"),
    "empty_input": ("any", "above"),
    "empty_output": ("none", "zero", "above"),
    "policy": POLICIES,
}
_SWITCHES = ("grid", "no_heading")
_DIGITS = re.compile(r"digits(?:[1-9]|1[0-8])")
_MARK = "# import:"


@dataclass(frozen=True)
class ColumnOptions:
    """One `--column KEY=WORD,WORD`. Each field holds a word, or is left to the importer."""

    key: str = ""  # a heading or a letter
    role: str = ""
    across: str = ""
    type: str = ""  # one of the words, `digitsN`, or a unit
    end: str = ""
    unsorted: str = ""
    empty: str = ""
    name: str = ""

    def __str__(self) -> str:
        _, *words, name = (getattr(self, each.name) for each in fields(self))
        return f"{self.key}={','.join(filter(None, [*words, name and f'name:{name}']))}"

    def over(self, earlier: "ColumnOptions") -> "ColumnOptions":
        return replace(earlier, **{name: word for name, word in vars(self).items() if word})


@dataclass(frozen=True)
class Options:
    """What has been said about a sheet. An empty field leaves it to the importer."""

    name: str | None = None
    sheet: str | None = None
    range: str | None = None
    encoding: str | None = None
    no_heading: bool = False
    outputs: int | None = None
    grid: bool = False
    columns: str | None = None
    currency: str | None = None
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    boundary: Literal["below", "above"] | None = None
    numbers: Literal["exact", "up-to", "from"] | None = None
    empty_input: Literal["any", "above"] | None = None
    empty_output: Literal["none", "zero", "above"] | None = None
    policy: str | None = None
    column: tuple[ColumnOptions, ...] = ()  # a later one adds to an earlier one
    is_settled: bool = False  # it is a draft's record, so no column's role is guessed


def column_options(text: str) -> ColumnOptions:
    key, _, words = text.rpartition("=")
    if not key.strip():
        raise Refused(f"--column: {quoted(text)} is not COLUMN=WORDS, such as `B=input,kg,up-to`")
    said: dict[str, str] = {}
    for word in (word.strip() for word in words.split(",")):
        if word.startswith("name:"):
            field, word = "name", word.removeprefix("name:")
        elif word in _WORDS:
            field = _WORDS[word]
        elif word and (word in UNITS or _DIGITS.fullmatch(word)):
            field = "type"
        else:
            known = ", ".join(_WORDS)
            raise Refused(f"--column: {quoted(word)} is not a unit, digitsN, name:NAME or {known}")
        if said.setdefault(field, word) != word:
            raise Refused(f"--column: {quoted(text)} says both `{said[field]}` and `{word}`")
    return ColumnOptions(key.strip(), **said)


def flags(options: Options) -> Iterator[list[str]]:
    """Each flag, with its value."""
    for name, value in vars(options).items():
        flag = f"--{name.replace('_', '-')}"
        if name == "column":
            yield from ([flag, str(each)] for each in value)
        elif value and name != "is_settled":
            yield [flag] if name in _SWITCHES else [flag, str(value)]


def with_flags(options: Options, words: Sequence[str]) -> Options:
    rest = iter(words)
    for flag in rest:
        name = flag.removeprefix("--").replace("-", "_")
        value: Any = name in _SWITCHES or next(rest, "")
        if name == "column":
            value = (*options.column, column_options(value))
        elif name == "outputs":
            value = int(value) if re.fullmatch("[0-9]{1,3}", value) else 0
        elif name == "currency" and not (value in UNITS and UNITS[value].kind == "money"):
            value = ""
        is_known = flag.startswith("--") and name in vars(options) and name != "is_settled"
        if not (is_known and value and value in _CHOICES.get(name, [value])):
            raise Refused(f"{quoted(flag)} is not a flag of `rulec import` with a value that suits")
        options = replace(options, **{name: value})
    return options


def record(options: Options) -> list[str]:
    """The comment lines that stand below a draft's source."""
    columns = [each for each in flags(options) if each[0] == "--column"]
    others = [word for each in flags(options) if each[0] != "--column" for word in each]
    return [f"{_MARK} {shlex.join(words)}" for words in (others, *columns) if words]


def is_record(line: str) -> bool:
    return line.lstrip().startswith(_MARK)


def recorded(rule: str) -> Options | None:
    """What `record` wrote into this text of a rule, if anything."""
    lines = [line.strip() for line in rule.split("\n") if is_record(line)]
    try:
        words = [word for line in lines for word in shlex.split(line.removeprefix(_MARK))]
    except ValueError:
        raise Refused(f"a line that starts with `{_MARK}` has a quote that is not closed") from None
    return with_flags(Options(is_settled=True), words) if lines else None
