"""A column of words as an enum, or as a `bool`."""

import re
from collections.abc import Iterable, Sequence

from rulec.diagnostics.finding import say
from rulec.exchange import names
from rulec.exchange.draft import Variable
from rulec.exchange.sheets.cells import Cell

_TRUTHS = dict.fromkeys(["true", "yes", "はい", "○", "◯", "✓"], "true") | dict.fromkeys(
    ["false", "no", "いいえ", "×", "✗"], "false"
)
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
    if all(text.casefold() in _TRUTHS for text in firsts):
        variable.type = "bool"
        return {text: _TRUTHS[text.casefold()] for text in firsts}
    values = names.enum_values()
    known: dict[str, tuple[str, str]] = {}  # the first spelling, and its word
    spelled = {}
    lists = []
    for text, cell in firsts.items():
        parts = _parts(text) if may_list else [text]
        lists += [cell] * (len(parts) > 1)
        for part in parts:
            if part.casefold() not in known:
                known[part.casefold()] = part, values.word(part, variable.name.text)
            if (first := known[part.casefold()][0]) != part:
                variable.guesses.append(
                    say("{cell} is the same as `{first}`.", cell=cell, first=first)
                )
        spelled[text] = ", ".join(dict.fromkeys(known[part.casefold()][1] for part in parts))
    alike: dict[str, str] = {}
    for folded, (part, _) in known.items():
        if (first := alike.setdefault(re.sub(r"[\W_]", "", folded), part)) != part:
            variable.guesses.append(say("`{one}` is not `{other}`.", one=part, other=first))
    if lists:
        variable.guesses.append(say("{cell} lists several values.", cell=lists[0]))
    if numeric := next((cell for text, cell in firsts.items() if _NUMERIC.search(text)), None):
        variable.guesses.append(say("{cell} is read as a label, not as a number.", cell=numeric))
    variable.values = [word for _, word in known.values()]
    variable.type = names.enum_name(variable.name.text, spaces.enums)
    return spelled


def _parts(text: str) -> Sequence[str]:
    parts = [part.strip() for part in _COMMA.split(text)]
    is_list = all(0 < len(part.split()) <= _MOST_WORDS_IN_A_LISTED_VALUE for part in parts)
    return parts if is_list and "(" not in text else [text]
