"""What a price is for: the `per kg`, `/100 g` or `1m3当たり` beside a figure or in its heading."""

import re

from rulec.documents.figures import Divisor, figures_in
from rulec.documents.units import Extras

_BEFORE = re.compile(
    r"(?i)(?<![^\W_])(?:per|pro|je|for each|for every)[ _](?!cent\b|mille\b)"
    r"|/ ?|(?<=\S) an? (?=\w+$)"
)
_AFTER = re.compile(r"((?:\d[\d,.]*)?[^\W\d_]+?[23]?)(?:当た?り|あたり|につき|ごとに?)")
_WORD = re.compile(r" ?([^\W\d_]+[23]?)")
_FRACTION = re.compile(r"\d ?/ ?\d$")
_ANY_UNIT = ("", "unit", "units")


def without_what_it_is_for(text: str, extras: Extras) -> tuple[str, tuple[Divisor, ...]]:
    """The rest of the text, and the divisors that were in it."""
    text = _AFTER.sub(r" per \1 ", text)
    divisors = []
    position = 0
    while found := _BEFORE.search(text, position):
        divisor, length = _divisor(text[found.end() :], extras)
        position = found.end()
        is_a_fraction = _FRACTION.search(text, 0, position + 1)  # or a year, as in `2030/31`
        if divisor and (divisor.units or not is_a_fraction):
            divisors.append(divisor)
            text, position = text[: found.start()] + text[position + length :], found.start()
    return " ".join(text.split()), tuple(divisors)


def _divisor(text: str, extras: Extras) -> tuple[Divisor | None, int]:
    """The one at the start of a text, and its length."""
    one = "1 " * bool(_WORD.match(text))
    try:
        figure, *_ = figures_in(one + text, extras=extras)
    except ValueError:
        return None, 0
    if figure.start or figure.days or figure.number <= 0:
        return None, 0
    if figure.units or not (word := _WORD.match(one + text, figure.end)):
        return Divisor(figure.number, figure.units), figure.end - len(one)
    unread = "" if word[1].lower() in _ANY_UNIT else word[1]
    return Divisor(figure.number, (), unread), word.end() - len(one)
