"""What the columns of one table share while they are read, and the variables that they become."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from rulec.core.spelling import spell_type
from rulec.core.units import Unit
from rulec.documents.bands import Edge
from rulec.documents.cells import Cell
from rulec.documents.errors import Refused
from rulec.documents.labels import TRUTHS
from rulec.documents.readings import CellReader
from rulec.documents.units import Measure
from rulec.exchange import names
from rulec.exchange.draft import Variable, comparisons
from rulec.exchange.numbers import Counting
from rulec.exchange.sheets.columns import Column
from rulec.exchange.sheets.options import Options
from rulec.report.finding import Prose, say

Spelled: TypeAlias = tuple[Variable, list[str]]
"""An output's variable, and its cell for each row."""

_NUMERIC = re.compile(r"^\W*\d|[<>≤≥$£€¥%]|\d\D+\d|\d ?[^\W\d]|\d[.,]\d")
_COMMA = re.compile(", |、|;")
_MOST_WORDS_IN_A_LISTED_VALUE = 2


class Test(NamedTuple):
    """A rule's input cell."""

    text: str
    breadth: int = 1  # of codes, how many it accepts


class Tested(NamedTuple):
    variable: Variable
    cells: list[list[Test]]  # for each row, tests of which any may hold
    lists_codes: bool = False


@dataclass
class Measured:
    """An input that is a number."""

    variable: Variable
    counting: Counting
    column: Column | None
    lower: Edge | None = None
    upper: Edge | None = None
    greatest: Fraction = Fraction(0)  # of the numbers that the sheet gives for it
    is_banded: bool = False

    @property
    def unit(self) -> Unit:
        return self.counting.written

    def bound(self) -> None:
        """Arithmetic needs a range, or it could overflow."""
        far = Fraction(10 ** max(10, len(str(int(self.greatest))) + 2))
        ends = self.lower or Edge(Fraction(0)), self.upper or Edge(far)
        self.variable.limits = comparisons(*ends, self.counting.literal)
        self.variable.guesses.append(say("a value outside this range is refused."))


@dataclass
class Context:
    options: Options
    read: CellReader
    note: Measure  # what the title or a footnote says of the money
    spaces: names.Namespaces = field(default_factory=names.Namespaces)
    measured: list[Measured] = field(default_factory=list)
    added: list[Variable] = field(default_factory=list)  # inputs that only a formula reads
    lists_of_codes: list[int] = field(default_factory=list)  # by their places among the inputs
    has_codes: bool = False
    has_nested_codes: bool = False  # as 44713 is in `4471*`

    def variable(self, words: str, fallback: str, guesses: list[Prose]) -> Variable:
        name = self.spaces.values.name(words.lower() or fallback, fallback)
        if not words:
            guesses.insert(0, say("the sheet gives this no name."))
        elif name.alias.startswith(fallback) and not name.text.isascii():
            guesses.insert(0, names.alias_guess(name))
        return Variable(name, guesses=guesses)

    def counted(
        self, words: str, fallback: str, guesses: list[Prose], counting: Counting
    ) -> Variable:
        variable = self.variable(words, fallback, guesses)
        variable.type = spell_type(counting.type)
        return variable

    def name_labels(
        self, variable: Variable, cells: Iterable[Cell], may_list: bool
    ) -> dict[str, str]:
        """Gives `variable` its type, and each cell's text its spelling in the rule."""
        guesses = variable.guesses
        firsts: dict[str, Cell] = {}
        for cell in cells:
            firsts.setdefault(cell.text, cell)
        if all(text.casefold() in TRUTHS for text in firsts):
            variable.type = "bool"
            return {text: str(TRUTHS[text.casefold()]).lower() for text in firsts}
        parts = {text: _parts(text) if may_list else [text] for text in firsts}
        known: dict[str, str] = {}  # each label's first spelling
        for text, cell in firsts.items():
            for part in parts[text]:
                if (first := known.setdefault(part.casefold(), part)) != part:
                    guesses.append(say("{cell} is the same as `{first}`.", cell=cell, first=first))
        written = {text: _as_written(cell) for text, cell in firsts.items()}
        words = {label: names.quoted_value(written.get(label, label)) for label in known.values()}
        if len(set(words.values())) < len(words):
            raise Refused(
                f"two labels of {variable.name.text} differ only in their quotation marks"
            )
        guesses += names.respellings(
            {k: v for k, v in words.items() if v.strip('"') != written.get(k, k)}
        )
        spelled = {
            text: ", ".join(dict.fromkeys(words[known[part.casefold()]] for part in each))
            for text, each in parts.items()
        }
        lists = [cell for text, cell in firsts.items() if len(parts[text]) > 1]
        alike: dict[str, str] = {}
        for folded, part in known.items():
            if (first := alike.setdefault(re.sub(r"[\W_]", "", folded), part)) != part:
                guesses.append(say("`{one}` is not `{other}`.", one=part, other=first))
        if lists:
            guesses.append(say("{cell} lists several values.", cell=lists[0]))
        if numeric := next((cell for text, cell in firsts.items() if _NUMERIC.search(text)), None):
            guesses.append(say("{cell} is read as a label, not as a number.", cell=numeric))
        variable.values = list(words.values())
        variable.type = self.spaces.enum_name(variable.name.text)
        return spelled


def _as_written(cell: Cell) -> str:
    """With its full-width letters and signs, unless only a part of it is the label."""
    written = unicodedata.normalize("NFC", " ".join(cell.written.split()))
    return written if unicodedata.normalize("NFKC", written) == cell.text else cell.text


def _parts(text: str) -> Sequence[str]:
    parts = [part.strip() for part in _COMMA.split(text)]
    is_list = all(0 < len(part.split()) <= _MOST_WORDS_IN_A_LISTED_VALUE for part in parts)
    is_list &= not text.endswith((" of", ", The"))  # as in "Korea, Republic of"
    if ";" in text:
        parts, is_list = [part.strip() for part in text.split(";") if part.strip()] or [text], True
    return parts if is_list and "(" not in text else [text]
