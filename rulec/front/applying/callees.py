"""Decides whether each `apply` can be expanded: its callee is usable, and has the block's names."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from rulec.core.names import written_name
from rulec.front.analysis import Analysis
from rulec.front.context.scope import Scope
from rulec.front.resolve import Module, Names
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, listed
from rulec.front.syntax.pins import line_ends_note, pin_of
from rulec.origin.written import WrittenRule
from rulec.report import ledger
from rulec.report.finding import Fix, Prose, say

CheckCallee: TypeAlias = Callable[[Module], Analysis]
"""Checks an applied file in full."""


class Callee(NamedTuple):
    rule: WrittenRule
    names: Names


def usable_callees(scope: Scope, module: Module, check: CheckCallee) -> dict[str, Callee] | None:
    """By the name of the `apply`; None if one cannot be expanded."""
    callees = {}
    for apply in scope.file.applies:
        with scope.findings.caught():
            scope.spans.applications[apply.name.text] = scope.names.symbol(apply.name).span
            applied = module.applied[apply.path.unquoted]
            if isinstance(applied, OSError):
                reason = applied.strerror or str(applied)
                raise _unusable(apply, say("It cannot be read: {reason}.", reason=reason))
            _check_pin(scope, apply, applied.data)
            callees[apply.name.text] = callee = _callee(scope, apply, applied, check)
            _check_names(scope, apply, callee.rule)
    return None if ledger.blocks("apply", scope.findings) else callees


def _check_pin(scope: Scope, apply: tree.Apply, data: bytes) -> None:
    pin = pin_of(data)
    if apply.digest and apply.digest.text == pin:
        return
    fix = Fix("pin_source", f"apply {apply.name.spelled} = {apply.path.text} {pin}")
    if apply.digest:
        label = say("the file has changed since it was pinned: it is now {pin}", pin=pin)
    else:
        label = say("the applied file is not pinned")
    note = say("Read the applied rule as it is now, then pin it with `rulec source pin`.")
    note = (apply.digest and line_ends_note(apply.digest.text, data)) or note
    scope.findings.report(Fault("E040", apply.span, label, note, fix=fix))


def _unusable(apply: tree.Apply, *reasons: Prose) -> Fault:
    return Fault("E044", apply.path.span, say("this rule cannot be applied"), *reasons)


def _callee(scope: Scope, apply: tree.Apply, module: Module, check: CheckCallee) -> Callee:
    if module.parsed.tree and module.applied:
        cycle = [say("It applies itself, directly or through other files.")] * module.in_cycle
        raise _unusable(apply, say("It has an `apply` of its own."), *cycle)
    analysis = check(module)
    rule = analysis.rule
    errors = dict.fromkeys(finding.code for finding in analysis.findings if finding.is_error)
    if errors or rule is None:
        raise _unusable(apply, say("It has errors: {codes}.", codes=", ".join(errors)))
    if reason := _why_unusable(rule, module.names):
        raise _unusable(apply, reason)
    scope.spans.applied[apply.name.text] = analysis.spans
    return Callee(rule, module.names)


def _why_unusable(rule: WrittenRule, names: Names) -> Prose | None:
    if rule.elements:
        return say("It walks a list.")
    produced = [(output.name, output.type) for output in rule.outputs]
    produced += [(column.name, column.type) for found in rule.sets() for column in found.outputs]
    for name, type_ in produced:
        if type_.kind == "enum" and not names.namespaces["enum"][type_.enum].is_standard:
            return say(
                "`{name}` is a value of its own enum `{enum}`.",
                name=written_name(name),
                enum=type_.enum,
            )
    for output in rule.outputs:
        if output.type.is_list:
            return say("Its output `{name}` is a list.", name=output.name)
        if output.type.optional and output.rounding:
            return say("Its output `{name}` is both optional and rounded.", name=output.name)
    return None


def _check_names(scope: Scope, apply: tree.Apply, callee: WrittenRule) -> None:
    bound = [scope.attempt((), scope.names.symbol, binding.input) for binding in apply.bindings]
    names = {binding.input.text for binding in apply.bindings}
    if all(bound) and (
        missing := [given.name for given in callee.inputs if given.name not in names]
    ):
        label = say("no binding for {names}", names=listed(missing))
        note = say("Add a line such as `{name} = VALUE`.", name=missing[0])
        scope.findings.report(Fault("E041", apply.name.span, label, note))
    for renaming in apply.renamings:
        scope.attempt((), scope.names.symbol, renaming.output)
