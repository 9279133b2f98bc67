"""Runs the stages of a check, in order. Each reports all that it finds; an error ends the check
after syntax and after declarations, but for the tables that do not depend on it.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from rulec.check.allowing import without_allowed
from rulec.check.applied import warnings_of_callees
from rulec.check.examples import check_examples, check_scenarios
from rulec.check.files import files_beside, read_limited
from rulec.check.memo import Memo, key_of
from rulec.contracts import CheckedContracts, check_contracts
from rulec.core.dataflow import Dataflow, names_bound
from rulec.core.names import written_name
from rulec.core.rule import Output, Rule
from rulec.core.tables import Verdicts
from rulec.front.analysis import Analysis
from rulec.front.driver import analyze
from rulec.front.resolve import Module, Reader, load
from rulec.origin.spans import Spans
from rulec.origin.written import Origin, SharedFile, WrittenRule
from rulec.prove import Evidence, Move, Proofs, Space, budget_for
from rulec.prove.findings import (
    check_claims,
    check_guards,
    check_machine,
    check_obligations,
    check_overflow,
    check_sets,
    check_trends,
    with_rounding_example,
)
from rulec.report import ledger
from rulec.report.finding import Finding, Prose, say
from rulec.solve import DEFAULT_BUDGET
from rulec.sources import Cited, check_sources


@dataclass(frozen=True)
class Checked:
    findings: tuple[Finding, ...]
    rule: WrittenRule | None = None  # None after an error in syntax or declarations, or if `shared`
    verdicts: Verdicts = field(default_factory=Verdicts)
    evidence: Evidence | None = None  # only from a whole check without errors
    remarks: tuple[Prose, ...] = ()  # on what was left undecided or unlisted
    harmless_shadows: int = 0  # pairs of rows that only `show_shadow` reports
    cited: Cited = field(default_factory=Cited)  # what its sources and its callees' say of it
    spans: Spans = field(default_factory=Spans)  # only from a whole check
    moves: Sequence[Move] = ()  # those that some run of its machine may make
    shared: SharedFile | None = None  # for a sound file of `enums`
    inlinable: WrittenRule | None = None  # in place of `rule`, if only what it applies has errors

    @property
    def ok(self) -> bool:
        return not _has_error(self.findings)


class _Declared(Struct, frozen=True):
    """A rule whose declarations have no error."""

    analysis: Analysis
    space: Space
    findings: tuple[Finding, ...]
    evidence: dict[str, Proofs]
    contracts: CheckedContracts  # with the rule
    cited: Cited


def check_file(path: Path, budget: int = DEFAULT_BUDGET, show_shadow: bool = False) -> Checked:
    return check(read_limited(path), files_beside(path), budget, show_shadow)


def read_rule(
    data: bytes, read: Reader, budget: int = DEFAULT_BUDGET, memo: Memo[Checked] | None = None
) -> Checked:
    """Syntax, declarations and types only."""
    declared = _declare(load(data, read), _Files(read, budget, memo))
    if isinstance(declared, Checked):
        return declared
    rule, spans = declared.contracts.rule, declared.analysis.spans
    return Checked(without_allowed(declared.findings, rule.origin, spans, is_whole=False), rule)


def check(
    data: bytes,
    read: Reader,
    budget: int = DEFAULT_BUDGET,
    show_shadow: bool = False,
    memo: Memo[Checked] | None = None,
) -> Checked:
    """`memo` saves time over several rules, and changes no result."""
    return _check(load(data, read), _Files(read, budget, memo), show_shadow, is_applied=False)


def check_meaning(data: bytes, read: Reader, budget: int = DEFAULT_BUDGET) -> Checked:
    """All but the sources, which change no answer. For a rule whose document has moved on."""
    return _check(
        load(data, read), _Files(read, budget, None, with_sources=False), is_applied=False
    )


class _Files:
    """Those that one rule reaches. Each is checked once, however often it is reached."""

    def __init__(
        self, read: Reader, budget: int, memo: Memo[Checked] | None, with_sources: bool = True
    ) -> None:
        self._read, self.budget, self.with_sources = read, budget, with_sources
        self.checked: dict[Module, Checked] = {}
        self._memo = memo or Memo()
        self._memo.make_room()
        self._keys: dict[Module, str] = {}

    def beside(self, module: Module) -> Reader:
        folder = Path(module.path).parent
        return (lambda path: self._read(str(folder / path))) if module.path else self._read

    def analysis(self, module: Module) -> Analysis:
        if module not in self.checked:
            self.checked[module] = self._recalled_or_checked(module)
        checked = self.checked[module]
        rule = checked.rule or checked.inlinable
        return Analysis(rule, checked.spans, checked.findings, shared=checked.shared)

    def _recalled_or_checked(self, module: Module) -> Checked:
        key = key_of(module, self.budget, self._keys)
        if checked := self._memo.get(key):
            for named in module.named.values():  # their warnings are reported too
                assert isinstance(named, Module)
                self.analysis(named)
        elif (checked := _check(module, self)).ok and key:
            self._memo.keep(key, module, checked)
        return checked

    def warnings(self, module: Module) -> list[Finding]:
        findings = self.checked[module].findings if module in self.checked else ()
        return [finding for finding in findings if not finding.is_error]


def _check(
    module: Module, files: _Files, show_shadow: bool = False, is_applied: bool = True
) -> Checked:
    declared = _declare(module, files)
    if isinstance(declared, Checked):
        return declared
    digest = _digest(module)
    named = {path: _digest(each) for path, each in module.paths().items()}
    inherited = [] if is_applied else list(warnings_of_callees(module, files.warnings))
    callees = () if is_applied else module.reached()
    cited = sum(
        (files.checked[each].cited for each in callees if each in files.checked), declared.cited
    )
    del module  # a large table's syntax tree takes more memory than its proofs
    space, spans, rule = declared.space, declared.analysis.spans, declared.contracts.rule
    if closed := check_guards(space, rule.origin, spans):
        found = _by_position([*declared.findings, *closed])
        return Checked(without_allowed(found, rule.origin, spans, is_whole=False), rule)
    sets = check_sets(space, rule.origin, spans, show_shadow, is_certified=not is_applied)
    space.evaluator.guard(sets.verdicts)
    examples = [*declared.analysis.example_findings, *check_examples(rule, space.evaluator, spans)]
    findings = [*declared.findings, *inherited, *sets.findings, *_by_position(examples)]
    findings += check_scenarios(rule, space.evaluator, spans)
    machine = None
    if rule.machine and not ledger.blocks("machine", findings):
        of_machine, machine = check_machine(space, rule.machine, sets.verdicts, rule.origin, spans)
        findings += of_machine
    of_claims, claims = check_claims(space, rule.origin, spans, sets.findings)
    of_trends, trends = check_trends(space, rule.origin, spans, sets.findings)
    findings += _by_position([*of_claims, *of_trends])
    findings = [_with_budget_to_try(finding, files.budget) for finding in findings]
    evidence = None
    if not _has_error(findings):
        of_runs = machine.evidence if machine else None
        proved = declared.evidence | claims
        trees = {name: each.trees for name, each in proved.items()}
        lemmas = {name: each.lemmas for name, each in proved.items() if each.lemmas}
        proofs = sets.evidence, trees, of_runs, declared.contracts.evidence
        evidence = Evidence(digest, _lines(rule, spans), *proofs, named, lemmas, trends)
    remarks = (*declared.contracts.remarks, *sets.remarks)
    return Checked(
        without_allowed(findings, rule.origin, spans, is_whole=evidence is not None),
        rule,
        sets.verdicts,
        evidence,
        remarks,
        sets.harmless_shadows,
        cited,
        spans,
        machine.moves if machine else (),
    )


def _declare(module: Module, files: _Files) -> _Declared | Checked:
    file, analysis, read = module.names.file, analyze(module, files.analysis), files.beside(module)
    rule, spans = analysis.rule, analysis.spans
    if rule is None:
        return Checked(analysis.findings, shared=analysis.shared)
    allowed = budget_for(rule, files.budget)
    contracts = check_contracts(module.names, rule, spans, analysis.findings, read, allowed)
    rule = contracts.rule
    compared = None if _has_error(analysis.findings) else rule
    cited = check_sources(file, compared, read) if files.with_sources else Cited()
    contracts.findings += cited.findings
    if too_large := check_overflow(rule, spans):
        # Intervals that large are not worth reasoning about.
        return Checked(_by_position([*contracts.findings, *too_large]))
    space = Space(rule, budget=allowed)
    broken, trees = check_obligations(space, rule.origin, spans)
    analysed = [_explained(finding, space, spans) for finding in contracts.findings]
    findings = _by_position([*analysed, *broken])
    if _has_error(findings):
        is_whole = {finding.code for finding in findings if finding.is_error} == {"E044"}
        findings += _of_sound_tables(space, rule.origin, spans, findings)
        findings = without_allowed(findings, rule.origin, spans, is_whole=False)
        return Checked(findings, inlinable=rule if is_whole else None)
    return _Declared(analysis, space, findings, trees, contracts, cited)


def _of_sound_tables(
    space: Space, origin: Origin, spans: Spans, findings: Sequence[Finding]
) -> tuple[Finding, ...]:
    """The errors of tables that test no mistake, if each is in a table, a formula or an `apply`.

    Any other mistake may change which calls are admitted.
    """
    parts = {name: range(first, last + 1) for name, (first, last) in spans.lines.items()}
    lines = {finding.spans[0].line for finding in findings if finding.is_error and finding.spans}
    if not lines <= spans.definition_lines.union(*parts.values()):
        return ()
    spoiled = lines.union(*(part for part in parts.values() if not lines.isdisjoint(part)))
    rule = space.rule
    mistaken = {name for name, span in spans.values.items() if span.line in spoiled}
    tainted = Dataflow(rule.items()).downstream(mistaken)
    sound = {written_name(t.name) for s in rule.sets() for t in s.tables}
    sound -= {
        written_name(table.name)
        for group in rule.sets()
        if not (tainted.isdisjoint(group.inputs) and mistaken.isdisjoint(names_bound(group)))
        for table in group.tables
    }
    found = check_sets(space, origin, spans, False, is_certified=False).findings if sound else []
    return tuple(each for each in found if each.is_error and each.table in sound)


def _explained(finding: Finding, space: Space, spans: Spans) -> Finding:
    if finding.fix.kind == "add_rounding":
        for output in space.rule.outputs:
            here = spans.outputs[output.name].line == finding.spans[0].line
            if here and isinstance(output, Output) and output.value in space.system.variables:
                return with_rounding_example(finding, space, output)
    return finding


def _with_budget_to_try(finding: Finding, budget: int) -> Finding:
    """A proof knows only its own share of the budget, so the figure is added here."""
    if not any("`--budget`" in note.template for note in finding.notes):
        return finding
    note = say("Try `--budget {steps}`, ten times the present one.", steps=10 * budget)
    return replace(finding, notes=(*finding.notes, note))


def _digest(module: Module) -> str:
    return hashlib.sha256(module.data).hexdigest()


def _lines(rule: Rule, spans: Spans) -> dict[str, list[int]]:
    return {
        table.name: [spans.tables[table.name].rows[row.number].line for row in table.rows]
        for group in rule.sets()
        for table in group.tables
    }


def _by_position(findings: list[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda f: f.spans[0].line if f.spans else 0))


def _has_error(findings: tuple[Finding, ...] | list[Finding]) -> bool:
    return any(finding.is_error for finding in findings)
