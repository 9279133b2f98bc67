"""A rule that an import has worked out, and its text. Cells and types are already spelled."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from rulec.documents.errors import Refused
from rulec.exchange.comments import comment_lines, guess_lines, one_line
from rulec.exchange.names import Name
from rulec.front.syntax.formatter import Unformattable, format_rule
from rulec.report.display import harmless
from rulec.report.finding import Finding, Prose
from rulec.report.wording import word

_LISTED = re.compile(r'"[^"]*"|[^\s,]+')
_T = TypeVar("_T")
_End: TypeAlias = tuple[_T, bool] | tuple[_T, bool, bool] | None


@dataclass(eq=False)
class Variable:
    name: Name
    type: str = ""  # an enum's name, if it has `values`
    values: Sequence[str] = ()
    is_optional: bool = False
    limits: str = ""  # an input's range
    rounding: str = ""  # an output's
    guesses: list[Prose] = field(default_factory=list)


@dataclass
class Row:
    inputs: Sequence[str]
    outputs: Sequence[str]
    citation: str = ""
    remark: Prose | None = None
    line: int = -1  # the sheet's row that it comes from, if any


@dataclass
class Table:
    name: str
    inputs: Sequence[Variable]
    outputs: Sequence[Variable]
    rows: list[Row]
    citation: str = ""
    guesses: list[Prose] = field(default_factory=list)
    policy: str = ""  # as it is written after `policy`


@dataclass
class Draft:
    name: Name
    inputs: Sequence[Variable]
    outputs: Sequence[Variable]
    tables: Sequence[Table]
    description: str = ""
    remarks: list[Prose] = field(default_factory=list)
    source: Sequence[str] = ()  # its lines


def comparisons(lower: _End[_T], upper: _End[_T], literal: Callable[[_T], str]) -> str:
    """Each end starts with a value, then whether it is included."""
    ends = ((">", lower), ("<", upper))
    return " ".join(f"{op}{'=' * end[1]}{literal(end[0])}" for op, end in ends if end)


def rule_text(draft: Draft, lang: str = "en") -> bytes:
    return formatted(rule_lines(draft, lang))


def rule_lines(draft: Draft, lang: str = "en") -> bytes:
    """Not yet aligned."""
    return "\n".join(_Writer(draft, lang).lines()).encode()


def formatted(rule: bytes) -> bytes:
    try:
        return format_rule(rule)
    except Unformattable as refusal:
        raise Refused(f"it does not make a rule: {reason_of(refusal.findings[0])}") from None


def reason_of(finding: Finding) -> str:
    labels = [span.label for span in finding.spans[:1] if span.label]
    return f"{finding.code}: {'. '.join(map(word, [*labels, *finding.notes[:1]]))}"


class _Writer:
    def __init__(self, draft: Draft, lang: str) -> None:
        self._draft, self._lang = draft, lang

    def lines(self) -> Iterator[str]:
        draft = self._draft
        yield from comment_lines(draft.remarks, self._lang)
        yield f"rule {draft.name.declared} v1"
        if draft.description:
            yield 'description "{}"'.format(_one_line(draft.description).replace('"', "'"))
        yield from ("", *draft.source, "", *self._enums(), "")
        if draft.inputs:
            yield "inputs"
        for given in draft.inputs:
            yield from guess_lines(given.guesses, self._lang, "  ")
            yield _declaration(given) + f" range {given.limits}" * bool(given.limits)
        yield from ("", "outputs")
        for output in draft.outputs:
            yield from guess_lines(output.guesses, self._lang, "  ")
            yield _declaration(output) + f" round {output.rounding}" * bool(output.rounding)
        for table in draft.tables:
            yield from ("", *self._table(table))

    def _enums(self) -> Iterator[str]:
        named: dict[Variable, set[str]] = {}
        for table in self._draft.tables:
            cells = zip(*([*row.inputs, *row.outputs] for row in table.rows), strict=True)
            for variable, column in zip([*table.inputs, *table.outputs], cells, strict=True):
                if variable.values:
                    words = (_LISTED.findall(cell.removeprefix("not: ")) for cell in set(column))
                    named.setdefault(variable, set()).update(*words)
        for variable, used in named.items():
            values = (value + " default" * (value not in used) for value in variable.values)
            yield f"enum {variable.type} = {' | '.join(values)}"

    def _table(self, table: Table) -> Iterator[str]:
        between = [output for output in table.outputs if output not in self._draft.outputs]
        yield from guess_lines(
            [*(g for v in between for g in v.guesses), *table.guesses], self._lang
        )
        yield f"table {table.name} {table.citation}"
        if table.policy:
            yield f"policy {table.policy}"
        tested = "".join(f"| {given.name.text} " for given in table.inputs)
        defined = (_declaration(v) if v in between else v.name.text for v in table.outputs)
        yield f"{tested}| -> {' | '.join(defined)} |"
        for row in table.rows:
            remark = f" # {one_line(row.remark, self._lang)}" if row.remark else ""
            yield f"| {' | '.join([*row.inputs, *row.outputs])} | {row.citation}{remark}"


def _declaration(variable: Variable) -> str:
    return f"{variable.name.declared} : {variable.type}{'?' * variable.is_optional}"


def _one_line(text: str) -> str:
    return harmless(" ".join(text.split()))
