"""Spells the lines that a finding tells the author to write, from those that were written."""

from collections.abc import Sequence
from itertools import pairwise

from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, just_after
from rulec.front.syntax.lexer import Token
from rulec.report.finding import Fix, Prose, Span, say


def spelled(tokens: Sequence[Token]) -> str:
    """With one space wherever the line has any."""
    return "".join(token.text for token in tokens[:1]) + "".join(
        " " * (just_after(before.span).column < token.span.column) + token.text
        for before, token in pairwise(tokens)
    )


def condition_above(summary: str, condition: str) -> Prose:
    """For a `where` that tests more than it can."""
    return say(
        "Add `define {name} : bool = {condition}` above, and write `where {name}` here.",
        name=f"in_{summary}",
        condition=condition,
    )


def result_as_define(
    code: str, file: tree.File, result: tree.Result, label: Prose, *notes: Prose
) -> Fault:
    """Marks `result NAME`. It has a fix if NAME is an output that nothing else computes."""
    word = result.output
    output = next((each for each in file.outputs if each.name.text == word.text), None)
    if output is None or sum(each.text == word.text for each in file.value_names()) > 1:
        return Fault(code, word.span, label, *notes)
    written = output.type
    inside = [*(each.text for each in written.words), *(f"step {x.text}" for x in written.steps)]
    type_ = written.base.text + f"[{', '.join(inside)}]" * bool(inside) + "?" * written.optional
    span = Span(word.span.line, 1, just_after(word.span).column - 1, word.span.file)
    fix = Fix("rewrite_literal", f"define {word.text} : {type_}")
    return Fault(code, span, label, *notes, fix=fix)
