"""Runs all the checks of a rule's `import`, `shape` and `from` lines."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from rulec.contracts.contract import Contract
from rulec.contracts.encoded import EncodedShape
from rulec.contracts.files import ContractFiles, blamed_on
from rulec.contracts.projections import Projected, resolve
from rulec.contracts.requirements import Requirements, behind
from rulec.core.names import is_word
from rulec.front.resolve import Names, Reader
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, Findings, TooManyFindings, duplicate
from rulec.origin.formulas import spell_formula
from rulec.origin.spans import Spans
from rulec.origin.written import Shape, WrittenRule
from rulec.report.finding import Finding, Fix, Prose, say
from rulec.solve import Budget


class Checker:
    def __init__(
        self, names: Names, rule: WrittenRule, spans: Spans, read: Reader, budget: Budget
    ) -> None:
        self._names, self._file, self._spans, self._budget = names, names.file, spans, budget
        self._files = ContractFiles(read)
        self.rule, self._findings = rule, Findings()
        self.remarks: list[Prose] = []
        self.evidence: list[dict[str, Any]] = []
        self._shapes: dict[str, tree.Shape] = {}
        self._contracts: dict[str, Contract] = {}

    def run(self, analysed: Sequence[Finding]) -> list[Finding]:
        earlier = list(analysed)
        with suppress(TooManyFindings):
            for line in self._file.imports:
                if isinstance(line, tree.ContractImport):
                    with self._findings.caught():
                        self._tie_enum(line, earlier)
            for shape in self._file.shapes:
                with self._findings.caught():
                    self._open(shape)
            projected = self._project()
            for name, shape in self._shapes.items():
                with self._findings.caught(), blamed_on(shape.file):
                    self._check_shape(shape, projected[name])
        return earlier + self._findings

    def _tie_enum(self, line: tree.ContractImport, earlier: list[Finding]) -> None:
        """Takes the W111s on the enum's values out of `earlier`, and reports them as E033."""
        declared = self._names.symbol(line.enum).span
        enum = next(enum for enum in self._file.enums if enum.name.span == declared)
        on_values = (f for f in earlier if f.fix.kind == "mark_default")
        unnamed = [f for f in on_values if f.spans[0].line == declared.line]
        earlier[:] = [f for f in earlier if f not in unnamed]
        _check_agreement(line, enum, self._files.enum_values(line))
        self._findings.extend(map(_unhandled, unnamed))

    def _open(self, shape: tree.Shape) -> None:
        name = shape.name
        self._names.symbol(name)
        for earlier in self._shapes.values():
            if name.alias == earlier.name.alias:
                raise duplicate(name.text, name.span, earlier.name.span)
        self._shapes[name.text] = shape
        self._contracts[name.text] = self._files.contract(shape)

    def _project(self) -> dict[str, list[Projected]]:
        rule = self.rule
        inputs, by_shape = {given.name: given for given in rule.inputs}, defaultdict(list)
        for declared in self._file.inputs:
            if (written := declared.projection) and (given := inputs.get(declared.name.text)):
                with self._findings.caught():
                    if (name := self._names.symbol(written.path[0]).name) in self._contracts:
                        with blamed_on(self._shapes[name].file):
                            projected = resolve(rule, given, written, self._contracts[name])
                        inputs[given.name] = projected.given
                        by_shape[name].append(projected)
        used = [shape for name, shape in self._shapes.items() if name in by_shape]
        shapes = tuple(
            Shape(s.name.text, s.name.alias, s.kind, s.file.unquoted, s.selector) for s in used
        )
        where_cells = {
            given.name.text: given.projection.where.cell.text
            for given in self._file.inputs
            if given.projection and given.projection.where
        }
        origin = replace(rule.origin, shapes=shapes, where_cells=where_cells)
        self.rule = replace(rule, inputs=tuple(inputs.values()), origin=origin)
        return by_shape

    def _check_shape(self, shape: tree.Shape, projected: list[Projected]) -> None:
        name, rule = shape.name.text, self.rule
        if not self._names.is_read(self._names.symbol(shape.name)):
            raise Fault("W122", shape.name.span, say("no input is read `from` this shape"))
        if not projected:
            return
        encoded = EncodedShape(self._contracts[name], projected)
        if encoded.model.refutes({}, self._budget.share()):
            note = say("Anything at all would be proved of its messages, so nothing is.")
            raise Fault("E013", shape.file.span, say("it allows no message"), note)
        required = Requirements(rule, encoded, self._budget)
        inputs = {given: required.admits(given) for given in encoded.inputs}
        constraints = {
            at: required.keeps(constraint, self._spans.constraints[constraint])
            for at, constraint in enumerate(rule.constraints)
            if constraint.left in encoded.inputs and constraint.right in encoded.inputs
        }
        self._check_conditions(required)
        required.reaches_rows(self._spans)
        self._findings.extend(required.findings)
        self.evidence.append(encoded.certified(name, inputs, constraints))
        self.remarks += encoded.unread_notes() + encoded.trust_notes()

    def _check_conditions(self, required: Requirements) -> None:
        """The constraints that are formulas. A re-checker takes them on trust."""
        rule, from_shape = self.rule, required.encoded.inputs.keys()
        formulas = rule.origin.constraints[len(rule.constraints) :]
        for condition, formula in zip(rule.conditions(), formulas, strict=True):
            names = set(behind(rule, condition.expression)[0])
            if names and names <= from_shape:
                span = self._spans.values[condition.name]
                required.meets(condition.expression, condition.refusal, span)
            elif not names.isdisjoint(from_shape):
                remark = say(
                    "not checked: that calls meet `{text}`, which reads inputs of several sources",
                    text=spell_formula(formula),
                )
                self.remarks += [remark] * (remark not in self.remarks)


def _check_agreement(line: tree.ContractImport, enum: tree.Enum, theirs: list[str]) -> None:
    ours = [_as_sent(value.name, theirs) for value in enum.values]
    notes, our_set, their_set = [], set(ours), set(theirs)
    if added := [value for value in dict.fromkeys(theirs) if value not in our_set]:
        notes.append(say("Only in the contract: {values}.", values=", ".join(added)))
    if dropped := [value for value in ours if value not in their_set]:
        notes.append(say("Only in the rule: {values}.", values=", ".join(dropped)))
    if notes:
        fault = Fault("E032", line.enum.span, say("its values are not the contract's"), *notes)
        raise fault.also(enum.name.span, say("declared here"))


def _as_sent(value: tree.Name, theirs: list[str]) -> str:
    """Its alias. A value that needs quotes is its own text, unless the contract has the alias."""
    is_aliased = is_word(value.text) or (value.text not in theirs and value.alias in theirs)
    return value.alias if is_aliased else value.text


def _unhandled(warning: Finding) -> Finding:
    """A value that the contract brought must be given a row, or be left to `-` on purpose."""
    note = say("The contract has this value. Give it a row, or mark it `default` if `-` is right.")
    return Finding("E033", warning.spans, (note,), fix=Fix("mark_default", warning.fix.text))
