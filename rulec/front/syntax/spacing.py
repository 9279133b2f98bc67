"""The canonical spacing between the tokens of one line or cell."""

from collections.abc import Sequence

from rulec.front.syntax.lexer import Token

_HUGS_LEFT = (",", ")", "[", "]", "?", ".")
_HUGS_RIGHT = ("(", "[", "@", ".")
_ORDERS = ("<", "<=", ">", ">=")
_COMPARING = ("constraint_line", "derive_line", "define_line", "result_line", "arm_line")
_BEFORE_EXPRESSION = ("with", "take_unique", "take_first", "keep_max", "by")
_RANGED = ("derive_line", "count_line", "sum_line")


def spaced(tokens: Sequence[Token], form: str = "") -> str:
    """`form` is the start symbol that the tokens were parsed as, if they are a whole line."""
    compares = form in _COMPARING  # otherwise `<` and the like start a bound
    parts: list[str] = []
    for index, token in enumerate(tokens):
        if form in _RANGED and _starts_range(tokens, index):
            compares = False
            parts.append("  ")
        elif index:
            parts.append(_gap(tokens[index - 1], token, form, compares))
        parts.append(token.text)
    return "".join(parts)


def _starts_range(tokens: Sequence[Token], index: int) -> bool:
    is_last = index + 1 == len(tokens)
    return tokens[index].text == "range" and not is_last and tokens[index + 1].text in _ORDERS


def _gap(left: Token, right: Token, form: str, compares: bool) -> str:
    if right.text == "@":
        return "  "
    is_call = right.text == "(" and left.is_word
    touches = (
        right.text in _HUGS_LEFT
        or left.text in _HUGS_RIGHT
        or (is_call and left.text not in _BEFORE_EXPRESSION)
        or (left.text in _ORDERS and not compares)
        or (right.text == ":" and left.text in ("not", "starts_with"))
        or (form == "import_line" and "/" in (left.text, right.text))
    )
    return "" if touches else " "
