"""Answers a CSV file of cases. Each record is kept as it was written, and gains the answers."""

import csv
import io
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from rulec import RulecError
from rulec.answering.columns import Layout, is_blank, layout_of
from rulec.answering.entries import BadEntries, Entry, Problem, all_of
from rulec.answering.reply import Answerer
from rulec.core.rule import AnyOutput, Elements, Input
from rulec.core.types import Answer
from rulec.documents.formats.delimited import Delimited
from rulec.evaluate import Call
from rulec.evaluate.compiled import CompiledRule, Declined
from rulec.evaluate.spelling import shown_unit, spell_answer
from rulec.report.finding import say
from rulec.report.inline import Text, plain

_ENCODINGS = {BOM_UTF8: "utf-8", BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}
# What a spreadsheet would take for a formula, or would change into a number or a date.
_NOT_KEPT = re.compile(r"\s*[=+\-@].*|(?!(?:0|[1-9]\d{0,14})$)\s*\.?\d[\d\s.,/:%eE+-]*", re.DOTALL)
_REMEMBERED = 4096  # cells of each column


class Answered(NamedTuple):
    data: bytes
    cases: int
    refused: int


def answer_cases(
    answerer: Answerer, data: bytes, shared: Sequence[tuple[str, Entry]], lang: str
) -> Answered:
    """`shared` holds for every case. Raises BadEntries for a fault that all cases would have."""
    file, entries = Delimited(data), answerer.entries
    records, problems = list(file.records()), list[Problem]()
    rows, fixed = [record.cells for record in records], entries.partial_call(shared, problems)
    layout = layout_of(entries, entries.declared, rows, file.delimiter)
    given = {*fixed.inputs, *fixed.lists, *(problem.input for problem in problems)}
    for declared in entries.declared:
        if declared.name in layout.columns and declared.name in given:
            problems.append(Problem(declared.name, say("It is given more than once.")))
        elif declared.name not in {*layout.columns, *given}:
            problems.append(entries.missing(declared)._replace(fault=say("It has no column.")))
    if problems:
        raise BadEntries(problems)

    cases, width = _Cases(answerer, layout, fixed, lang), max(map(len, rows), default=0)
    out = io.StringIO(newline="")
    out.write(file.declaration)
    for at, (cells, text) in enumerate(records):
        line = text.rstrip("\r\n")
        out.write(line)
        if at >= layout.heading and not is_blank(cells):
            added = cases.headings(cells) if at == layout.heading else cases.answers(cells)
            out.write(_joined([""] * (width - len(cells) + 1) + added, file.delimiter))
        out.write(text[len(line) :])
    if not cases.count:
        raise RulecError("there is no case below the headings")
    mark = next((mark for mark in _ENCODINGS if data.startswith(mark)), b"")
    encoded = out.getvalue().encode(_ENCODINGS.get(mark, "utf-8"))
    return Answered(mark + encoded, cases.count, cases.refused)


def _joined(cells: Sequence[str], delimiter: str) -> str:
    """The writer quotes a line break only if it ends its own lines with one."""
    line = io.StringIO(newline="")
    csv.writer(line, delimiter=delimiter).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


class _Cases:
    def __init__(self, answerer: Answerer, layout: Layout, fixed: Call, lang: str) -> None:
        self._answerer, self._layout, self._fixed, self._lang = answerer, layout, fixed, lang
        self._outputs, self._compiled = answerer.rule.outputs, CompiledRule.of(answerer.evaluator)
        columns = [it for it in answerer.entries.declared if it.name in layout.columns]
        self._readers = [(it, layout.columns[it.name].at, self._reader(it)) for it in columns]
        self.count = self.refused = 0

    def _reader(self, declared: Input | Elements) -> Callable[[str], Any]:
        entries = self._answerer.entries

        @lru_cache(_REMEMBERED)
        def read(cell: str) -> Any:
            if isinstance(declared, Elements):
                return entries.elements(declared, cell)
            return entries.value(declared, self._layout.entry(declared, cell))

        return read

    def headings(self, taken: Sequence[str]) -> list[str]:
        def unique(heading: str) -> str:
            numbered = (f"{heading} {n}" for n in count(2))
            return (
                heading if heading not in taken else next(it for it in numbered if it not in taken)
            )

        units = (f" ({unit})" if (unit := _unit(output)) else "" for output in self._outputs)
        names = (output.name + unit for output, unit in zip(self._outputs, units, strict=True))
        return [*map(unique, (*names, plain(say("refused"), self._lang)))]

    def answers(self, cells: Sequence[str]) -> list[str]:
        self.count += 1
        if isinstance(answered := self._answered(cells), Mapping):
            return [*(self._cell(answered[it.name], it) for it in self._outputs), ""]
        self.refused += 1
        return [*[""] * len(self._outputs), _as_text(plain(answered, self._lang))]

    def _answered(self, cells: Sequence[str]) -> Mapping[str, Answer] | Text:
        if not is_blank(cells[self._layout.width :]):
            return say("This row has more cells than there are headings.")
        inputs, lists, problems = dict(self._fixed.inputs), dict(self._fixed.lists), []
        for declared, at, read in self._readers:
            try:
                if at >= len(cells):
                    raise BadEntries([self._answerer.entries.missing(declared)])
                (lists if isinstance(declared, Elements) else inputs)[declared.name] = read(
                    cells[at]
                )
            except BadEntries as bad:
                problems += bad.problems
        if problems:
            return all_of(problems)
        if compiled := self._compiled:
            with suppress(Declined):
                state = [compiled.held(it, inputs[it.name]) for it in self._answerer.rule.inputs]
                compiled.run(state)
                return {name: it.answer(it.compute(state)) for name, it in compiled.outputs.items()}
        outcome = self._answerer.evaluator.attempt(Call(inputs, lists))
        return self._answerer.refusal(outcome)[0] if outcome.failures else outcome.outputs

    def _cell(self, answer: Answer, output: AnyOutput) -> str:
        """An amount is a number that a spreadsheet can add up, as its unit is in the heading."""
        text = answer if isinstance(answer, str) else spell_answer(answer, output.type)
        if isinstance(answer, Fraction) and output.type.is_numeric:
            return text.removesuffix(_unit(output)).replace(".", self._layout.decimal_mark)
        return text if output.type.kind in ("date", "time") else _as_text(text)


def _unit(output: AnyOutput) -> str:
    return "" if output.type.is_list else shown_unit(output.type)[0]


def _as_text(text: str) -> str:
    return f"'{text}" if _NOT_KEPT.fullmatch(text) else text
