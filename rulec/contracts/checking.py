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
from rulec.front.resolve import Names
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, Findings, TooManyFindings, duplicate
from rulec.origin.spans import Spans
from rulec.origin.written import Shape
from rulec.report.finding import say


class Checker:
    def __init__(
        self,
        names: Names,
        read: Callable[[str], bytes],
        spans: Spans,
        budget: int,
        result: CheckedContracts,
    ) -> None:
        self._names, self._file, self._spans, self._budget = names, names.file, spans, budget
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
        declared = self._names.symbol(line.enum).span
        enum = next(enum for enum in self._file.enums if enum.name.span == declared)
        unnamed = enums.unnamed_values(enum, self.result.findings)
        self.result.findings = [f for f in self.result.findings if f not in unnamed]
        enums.check_agreement(line, enum, self._files.enum_values(line))
        self.findings.extend(map(enums.unhandled, unnamed))

    def _open(self, shape: tree.Shape) -> None:
        name = shape.name
        self._names.symbol(name)
        for earlier in self._shapes.values():
            if name.alias == earlier.name.alias:
                raise duplicate(name.text, name.span, earlier.name.span)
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
        if (name := self._names.symbol(written.path[0]).name) not in self._contracts:
            raise Abandoned
        return self._contracts[name]

    def _check_shape(self, shape: tree.Shape, projected: list[Projected]) -> None:
        name, rule = shape.name.text, self.result.rule
        if not self._names.is_read(self._names.symbol(shape.name)):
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
