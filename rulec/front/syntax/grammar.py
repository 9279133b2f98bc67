"""Runs the LALR parser of rule.lark over the tokens of one line or cell."""

import hashlib
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from rulec.front.syntax.builder import BUILDERS
from rulec.front.syntax.diagnosis import diagnose
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.limits import check_depth
from rulec.report.finding import Span
from rulec.user_cache import private_folder

if TYPE_CHECKING:
    from lark import Lark

_END = Token("$END", "", Span(0, 0, 0))


def parse_tokens(start: str, tokens: list[Token]) -> Any:
    """What builder.py builds for the start symbol. Raises Fault."""
    from lark import UnexpectedToken

    depth = 0
    for token in tokens:
        if token.text in "()":
            depth += 1 if token.text == "(" else -1
            check_depth(depth, token.span)
    parser: Any = _lark().parse_interactive(start=start)
    for index, token in enumerate([*tokens, _END]):
        try:
            built = parser.feed_token(_as_terminal(token, parser, tokens, index))
        except UnexpectedToken:
            raise diagnose(start, tokens, index) from None
    return built


def keywords() -> set[str]:
    """Every word that the grammar spells out."""
    return {word for word in _terminals() if word.isidentifier()}


def expected_after(start: str, tokens: list[Token]) -> set[str] | None:
    """The keywords that may come next, with `WORD` if a name may. None if nothing can."""
    from lark import UnexpectedToken

    parser: Any = _lark().parse_interactive(start=start)
    try:
        for index, token in enumerate(tokens):
            parser.feed_token(_as_terminal(token, parser, tokens, index))
    except (UnexpectedToken, Fault):
        return None
    choices = parser.choices().keys()
    words = {word for word in keywords() if _terminals()[word] in choices}
    return words | {"WORD"} if "WORD" in choices else words


def _as_terminal(token: Token, parser: Any, tokens: list[Token], index: int) -> Token:
    terminal = _terminals().get(token.text)
    if terminal and (token.type == "SYMBOL" or _is_keyword(terminal, parser, tokens, index)):
        return Token(terminal, token.text, token.span)
    return token


def _is_keyword(terminal: str, parser: Any, tokens: list[Token], index: int) -> bool:
    if terminal not in parser.choices():
        return False
    following = tokens[index + 1] if index + 1 < len(tokens) else _END
    if terminal == "IF":  # it may also name a value, in the same places
        opens = following.type != "SYMBOL" or following.text == "("
        is_name = following.text in ("then", "else", "and", "or") or not opens
        return not is_name and any(later.text == "then" for later in tokens[index + 2 :])
    return following.text != "."


@cache
def _terminals() -> dict[str, str]:
    return {known.pattern.value: known.name for known in _lark().terminals}


def _spread(build: Callable[..., object]) -> Callable[[list[object]], object]:
    return lambda children: build(*children)


@cache
def _lark() -> "Lark":
    """Building the tables takes longer than checking a rule, so they are kept between runs."""
    import lark

    grammar = Path(__file__).with_name("rule.lark").read_text(encoding="utf-8")
    starts = re.findall(r"^[!?]?(\w+_(?:line|cell)):", grammar, re.MULTILINE)
    builders = SimpleNamespace(**{rule: _spread(build) for rule, build in BUILDERS.items()})

    def build(cached: Path | None) -> "Lark":
        options = {"start": starts, "transformer": builders, "cache": bool(cached) and str(cached)}
        return lark.Lark(grammar, parser="lalr", lexer="basic", **options)

    identity = hashlib.sha256(f"{grammar}{lark.__version__}{sys.version}".encode()).hexdigest()
    try:
        tables = private_folder("grammar") / f"grammar-{identity[:16]}"
        if tables.exists():
            return build(tables)
        # lark writes in place, so let it write where no other process can see half a file.
        with tempfile.TemporaryDirectory(dir=tables.parent) as scratch:
            parser = build(Path(scratch, "new"))
            Path(scratch, "new").replace(tables)
        return parser
    except OSError:
        return build(None)
