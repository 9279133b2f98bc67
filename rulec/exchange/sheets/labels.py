"""A column of words as an enum, or as a `bool`."""

import re
from collections.abc import Iterable, Sequence

from rulec.documents.cells import Cell
from rulec.documents.labels import TRUTHS
from rulec.exchange import names
from rulec.exchange.draft import Variable
from rulec.report.finding import say

_NUMERIC = re.compile(r"^\W*\d|[<>≤≥$£€¥%]|\d\D+\d|\d ?[^\W\d]|\d[.,]\d")
_COMMA = re.compile(", |、")
_MOST_WORDS_IN_A_LISTED_VALUE = 2


def name_labels(
    variable: Variable, cells: Iterable[Cell], spaces: names.Namespaces, may_list: bool
) -> dict[str, str]:
    """Gives `variable` its type, and each cell's text its spelling in the rule."""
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
                variable.guesses.append(
                    say("{cell} is the same as `{first}`.", cell=cell, first=first)
                )
    words = names.enum_values().words(known.values(), variable.name.text)
    variable.guesses += names.respellings(words)
    spelled = {
        text: ", ".join(dict.fromkeys(words[known[part.casefold()]] for part in each))
        for text, each in parts.items()
    }
    lists = [cell for text, cell in firsts.items() if len(parts[text]) > 1]
    alike: dict[str, str] = {}
    for folded, part in known.items():
        if (first := alike.setdefault(re.sub(r"[\W_]", "", folded), part)) != part:
            variable.guesses.append(say("`{one}` is not `{other}`.", one=part, other=first))
    if lists:
        variable.guesses.append(say("{cell} lists several values.", cell=lists[0]))
    if numeric := next((cell for text, cell in firsts.items() if _NUMERIC.search(text)), None):
        variable.guesses.append(say("{cell} is read as a label, not as a number.", cell=numeric))
    variable.values = list(words.values())
    variable.type = names.enum_name(variable.name.text, spaces.enums)
    return spelled


def _parts(text: str) -> Sequence[str]:
    parts = [part.strip() for part in _COMMA.split(text)]
    is_list = all(0 < len(part.split()) <= _MOST_WORDS_IN_A_LISTED_VALUE for part in parts)
    return parts if is_list and "(" not in text else [text]
