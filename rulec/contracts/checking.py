"""Runs all the checks of a rule's `import`, `shape` and `from` lines."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from rulec.contracts import enums
from rulec.contracts.contract import Contract
from rulec.contracts.encoded import EncodedShape
from rulec.contracts.evidence import contract_evidence
from rulec.contracts.files import ContractFiles, blamed_on
from rulec.contracts.projections import Projected, resolve, span_of
from rulec.contracts.requirements import Requirements
from rulec.contracts.result import CheckedContracts
from rulec.contracts.rows import rows_outside
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, Findings, TooManyFindings
from rulec.front.syntax.suggestions import nearest
from rulec.origin.spans import Spans
from rulec.origin.written import Shape
from rulec.report.finding import say


class Checker:
    def __init__(
        self,
        file: tree.File,
        read: Callable[[str], bytes],
        spans: Spans,
        budget: int,
        result: CheckedContracts,
    ) -> None:
        self._file, self._spans, self._budget = file, spans, budget
        self._files = ContractFiles(read)
        self.result, self.findings = result, Findings()
        self._shapes: dict[str, tree.Shape] = {}
        self._contracts: dict[str, Contract] = {}

    def run(self) -> None:
        with suppress(TooManyFindings):
            self._check()
        self.result.findings += self.findings

    def _check(self) -> None:
        for line in self._file.imports:
            if isinstance(line, tree.ContractImport):
                with self.findings.caught():
                    self._tie_enum(line)
        for shape in self._file.shapes:
            with self.findings.caught():
                self._open(shape)
        projected = self._project()
        for name, shape in self._shapes.items():
            with self.findings.caught(), blamed_on(shape.file):
                self._check_shape(shape, projected[name])

    def _tie_enum(self, line: tree.ContractImport) -> None:
        declared = {enum.name.text: enum for enum in self._file.enums}
        if (enum := declared.get(line.enum.text)) is None:
            label = say("no enum named `{name}` is declared in this file", name=line.enum.text)
            raise Fault("E013", line.enum.span, label, *nearest(line.enum.text, declared))
        unnamed = enums.unnamed_values(enum, self.result.findings)
        self.result.findings = [f for f in self.result.findings if f not in unnamed]
        enums.check_agreement(line, enum, self._files.enum_values(line))
        self.findings.extend(map(enums.unhandled, unnamed))

    def _open(self, shape: tree.Shape) -> None:
        name = shape.name
        for earlier in self._shapes.values():
            if name.text == earlier.name.text or name.alias == earlier.name.alias:
                fault = Fault(
                    "E034", name.span, say("`{name}` is declared again here", name=name.text)
                )
                raise fault.also(earlier.name.span, say("the first is here"))
        self._shapes[name.text] = shape
        self._contracts[name.text] = self._files.contract(shape)

    def _project(self) -> dict[str, list[Projected]]:
        rule = self.result.rule
        inputs, by_shape = {given.name: given for given in rule.inputs}, defaultdict(list)
        for declared in self._file.inputs:
            if (written := declared.projection) and (given := inputs.get(declared.name.text)):
                with self.findings.caught():
                    contract = self._contract(written)
                    with blamed_on(self._shapes[written.path[0].text].file):
                        projection, path, fields = resolve(rule, given, written, contract)
                    inputs[given.name] = given = replace(given, projection=projection)
                    by_shape[projection.shape].append(
                        Projected(given, path, fields, span_of(written))
                    )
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
        self.result.rule = replace(rule, inputs=tuple(inputs.values()), origin=origin)
        return by_shape

    def _contract(self, written: tree.Projection) -> Contract:
        first = written.path[0]
        if first.text not in self._shapes:
            label = say("no shape is named `{name}`", name=first.text)
            raise Fault("E121", first.span, label, *nearest(first.text, self._shapes))
        if first.text not in self._contracts:
            raise Abandoned
        return self._contracts[first.text]

    def _check_shape(self, shape: tree.Shape, projected: list[Projected]) -> None:
        name, rule = shape.name.text, self.result.rule
        starts = (given.projection.path[0].text for given in self._file.inputs if given.projection)
        if name not in starts:
            raise Fault("W122", shape.name.span, say("no input is read `from` this shape"))
        if not projected:
            return
        encoded = EncodedShape(self._contracts[name], projected)
        if encoded.model.refutes({}, self._budget):
            note = say("Anything at all would be proved of its messages, so nothing is.")
            raise Fault("E013", shape.file.span, say("it allows no message"), note)
        required = Requirements(rule, encoded, self._budget)
        inputs = {given: required.admits(given) for given in encoded.inputs}
        constraints = {
            at: required.keeps(constraint, self._spans.constraints[constraint])
            for at, constraint in enumerate(rule.constraints)
            if constraint.left in encoded.inputs and constraint.right in encoded.inputs
        }
        self.findings.extend(required.findings)
        self.findings.extend(rows_outside(rule, encoded, self._spans, self._budget))
        self.result.evidence.append(contract_evidence(name, encoded, inputs, constraints))
        self.result.remarks += encoded.unread_notes() + encoded.trust_notes()
