"""What the columns of one table share while they are read, and the variables that they become."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from rulec.core.spelling import spell_type
from rulec.documents.cells import Cell
from rulec.documents.labels import TRUTHS
from rulec.documents.readings import CellReader
from rulec.documents.units import Measure
from rulec.exchange import names
from rulec.exchange.draft import Variable
from rulec.exchange.numbers import Counting
from rulec.report.finding import Prose, say

Spelled: TypeAlias = tuple[Variable, list[str]]
"""A column's variable, and its cell for each row."""

_NUMERIC = re.compile(r"^\W*\d|[<>≤≥$£€¥%]|\d\D+\d|\d ?[^\W\d]|\d[.,]\d")
_COMMA = re.compile(", |、")
_MOST_WORDS_IN_A_LISTED_VALUE = 2


@dataclass(frozen=True)
class Options:
    """What the user has said about a sheet. An empty field leaves it to the importer."""

    name: str | None = None
    outputs: int | None = None
    grid: bool = False
    columns: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    currency: str | None = None
    decimal: Literal["point", "comma"] | None = None
    boundary: Literal["below", "above"] | None = None
    numbers: Literal["exact", "up-to", "from"] | None = None
    empty_input: Literal["any", "above"] | None = None
    empty_output: Literal["none", "zero", "above"] | None = None


@dataclass
class Context:
    options: Options
    read: CellReader
    note: Measure  # what the title or a footnote says of the money
    spaces: names.Namespaces = field(default_factory=names.Namespaces)

    def variable(
        self, words: str, fallback: str, guesses: list[Prose], suffix: str = ""
    ) -> Variable:
        name = self.spaces.values.name((words.lower() or fallback) + suffix, fallback + suffix)
        if not words:
            guesses.insert(0, say("the sheet gives this no name."))
        elif name.alias.startswith(fallback) and not name.text.isascii():
            guesses.insert(0, names.alias_guess(name))
        return Variable(name, guesses=guesses)

    def counted(
        self, words: str, fallback: str, guesses: list[Prose], counting: Counting
    ) -> Variable:
        variable = self.variable(words, fallback, guesses, counting.name_suffix)
        variable.type = spell_type(counting.type)
        if counting.scale > 1:
            guesses.append(counting.scale_guess())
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
        words = names.enum_values().words(known.values(), variable.name.text)
        guesses += names.respellings(words)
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


def _parts(text: str) -> Sequence[str]:
    parts = [part.strip() for part in _COMMA.split(text)]
    is_list = all(0 < len(part.split()) <= _MOST_WORDS_IN_A_LISTED_VALUE for part in parts)
    return parts if is_list and "(" not in text else [text]
