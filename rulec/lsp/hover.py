"""Describes what is under the cursor: a name, or the code of a finding."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import takewhile

from rulec.core.extents import extents
from rulec.core.rule import Definition, ListOutput
from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.evaluate.arithmetic import round_to
from rulec.evaluate.spelling import spell_answer
from rulec.front.resolve import Module, Symbol
from rulec.front.syntax.lines import Line, split_bars
from rulec.lsp.checking import Report
from rulec.lsp.diagnostics import place_of
from rulec.lsp.document import Document
from rulec.lsp.index import occurrence_at, tokens_of, touches
from rulec.origin.written import WrittenRule
from rulec.report import ledger
from rulec.report.display import shorten
from rulec.report.finding import Span, say
from rulec.report.wording import word

_UNBOUNDED = 2**63 - 1  # steps of its type, for an input without a range
_LONGEST_LINE = 400


def hover(
    document: Document, cursor: Span, report: Report | None, lang: str
) -> tuple[Span, str] | None:
    """Markdown, and what it is about. `report` is None while the check runs."""
    touched = [each for each in tokens_of(document.line(cursor.line)) if touches(each[0], cursor)]
    words = [(span, token.text) for span, token in touched if token.is_word]
    places, sections, codes = [], [], []
    if found := occurrence_at(document.module, cursor):
        places.append(found.span)
        sections.append("\n\n".join(_about(document, found.symbol, words, report, lang)))
    elif words and words[-1][1] in ledger.entries():
        places.append(words[-1][0])
        codes.append(words[-1][1])
    for finding in report.findings if report else ():
        if touches(place_of(finding), cursor):
            places.append(place_of(finding))
            codes.append(finding.code)
    sections += (_explanation(code, lang) for code in dict.fromkeys(codes))
    return (places[0], "\n\n---\n\n".join(sections)) if places else None


def _explanation(code: str, lang: str) -> str:
    entry = ledger.entry(code)
    return f"**{code}**: {entry.title.in_language(lang)}\n\n{entry.explanation.in_language(lang)}"


def _about(
    document: Document,
    symbol: Symbol,
    words: Sequence[tuple[Span, str]],
    report: Report | None,
    lang: str,
) -> Iterator[str]:
    module = document.module
    home = next((m for m in (module, *module.reached()) if m.path == symbol.span.file), None)
    if home is None:
        yield f"`{symbol.name}` ({symbol.span.file})"
        return
    lines = [*_comments(home.names.file.lines, symbol.span.line), _declaration(home, symbol)]
    yield "\n".join(["```rule", *(shorten(line, _LONGEST_LINE) for line in lines), "```"])
    for _, name in words:
        if (value := document.values.get(name)) and value.symbol is symbol and document.rule:
            yield from _facts(document.rule, name, bool(report and report.is_proved), lang)


def _declaration(home: Module, symbol: Symbol) -> str:
    line = home.names.file.lines[symbol.span.line - 1]
    text = line.text
    if symbol.kind == "column":
        before = text.encode()[: symbol.span.column - 1].decode()
        text = split_bars(text)[len(split_bars(before)) - 1]
    return " ".join(text.split()) if '"' not in text else text.strip()


def _comments(lines: Sequence[Line], number: int) -> list[str]:
    """Those on the lines just above a declaration, and on its own."""
    above = takewhile(lambda line: line.comment and not line.text, reversed(lines[: number - 1]))
    return [line.comment for line in [*reversed([*above]), lines[number - 1]] if line.comment]


def _facts(rule: WrittenRule, name: str, is_proved: bool, lang: str) -> Iterator[str]:
    output = next((each for each in rule.outputs if each.name == name), None)
    written = rule.origin.definitions.get(name)
    type_ = output.type if output else rule.types().get(name) or (written.type if written else None)
    if type_ is None:
        return
    yield word(say("Type: `{type}`", type=spell_type(type_)), lang)
    if isinstance(output, ListOutput) or not type_.is_ordered:
        return
    if (extent := extents(rule).get(output.value if output else name)) is None:
        return
    low, high = extent.low, extent.high
    for item in rule.items() if is_proved else ():
        if isinstance(item, Definition) and item.name == name and item.claim:
            low, high = max(low, item.claim.low), min(high, item.claim.high)
    if rounding := output.rounding if output else None:
        low, high = (round_to(end, rounding.mode, rounding.grid) for end in (low, high))
    if ends := [*_bound(">=", low, type_), *_bound("<=", high, type_)]:
        # Inside the rule, an output's name stands for its unrounded value.
        of_answer = say("Proved range, once rounded: `{range}`", range=" ".join(ends))
        of_value = say("Proved range: `{range}`", range=" ".join(ends))
        yield word(of_answer if rounding else of_value, lang)


def _bound(op: str, end: Fraction, type_: Type) -> Iterator[str]:
    if abs(end) < _UNBOUNDED * type_.wire_step:
        yield op + spell_answer(end, type_)
