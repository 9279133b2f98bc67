"""Decides whether each file that a rule imports from or applies can be used."""

from pathlib import PurePath
from typing import NamedTuple

from rulec.front.analysis import Analysis, CheckNamed
from rulec.front.context.scope import Scope
from rulec.front.resolve import Module, Names
from rulec.front.resolve.applies import implied_bindings
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, listed
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.pins import line_ends_note, pin_of
from rulec.front.types.written_types import import_unit
from rulec.origin.written import SharedFile, WrittenRule
from rulec.report.finding import Fix, Prose, say


class Callee(NamedTuple):
    rule: WrittenRule
    names: Names
    fault: Fault | None = None  # it fails a proof, but is whole, so the caller can be checked too


def read_imports(scope: Scope, module: Module, check: CheckNamed) -> None:
    """A file with a fault is reported once."""
    files: dict[str, SharedFile | None] = {}
    for line in scope.file.shared_imports:
        if (path := line.path.unquoted) not in files:
            files[path] = scope.attempt((), _shared, line.path, module.named[path], check)
        if shared := files[path]:
            with scope.findings.caught():
                scope.names.symbol(line.theirs)
                if line.kind == "unit":
                    import_unit(scope, line, shared)
                else:
                    add_shared(scope, shared, line.path)


def add_shared(scope: Scope, shared: SharedFile, path: Token) -> None:
    """Generated code has a module for each such file, named after it."""
    for other in scope.origin.shared.values():
        if other != shared and (other.name == shared.name or other.alias == shared.alias):
            label = say("this rule reaches two files that start `enums {name}`", name=shared.name)
            raise Fault("E034", path.span, label, say("Give one of them another name."))
    if shared.alias.casefold() == scope.origin.alias.casefold():
        label = say("a file of `enums` has the name of this rule, `{name}`", name=shared.alias)
        raise Fault("E034", path.span, label, say("Give one of them another name."))
    scope.origin.shared[shared.name] = shared


def _shared(path: Token, module: Module | OSError, check: CheckNamed) -> SharedFile:
    label = say("nothing can be imported from this file")
    if isinstance(module, OSError):
        raise Fault("E013", path.span, label, _unreadable(module))
    if not module.parsed.partial.is_shared:
        note = say("Only a file that starts with `enums NAME` shares its enums and units.")
        raise Fault("E013", path.span, label, note)
    if (analysis := check(module)).shared is None:
        raise Fault("E066", path.span, label, *_errors_of(module, analysis))
    return analysis.shared


def usable_callees(scope: Scope, module: Module, check: CheckNamed) -> dict[str, Callee]:
    """By the name of the `apply`."""
    callees = {}
    applies = [
        each for each in scope.file.applies if scope.attempt((), scope.names.symbol, each.name)
    ]
    for apply in () if module.resolver.is_too_large else applies:
        with scope.findings.caught():
            scope.spans.applications[apply.name.text] = apply.name.span
            applied = module.named[apply.path.unquoted]
            if isinstance(applied, OSError):
                raise _unusable(apply, _unreadable(applied))
            if applied.cycle:
                raise _unusable(apply, _ring(applied, module))
            if not apply.is_latest:
                _check_pin(scope, apply, applied.data)
            callees[apply.name.text] = callee = _callee(scope, apply, applied, check)
            _check_names(scope, apply, callee)
    return callees


def _unreadable(error: OSError) -> Prose:
    return say("It cannot be read: {reason}.", reason=error.strerror or str(error))


def _ring(applied: Module, caller: Module) -> Prose:
    cycle = applied.cycle
    start = cycle.index(caller if caller in cycle else applied)
    names = (each.parsed.partial.name.text for each in (*cycle[start:], *cycle[: start + 1]))
    return say(
        "These rules apply one another in a cycle: {rules}.",
        rules=" → ".join(f"`{n}`" for n in names),
    )


def _errors_of(module: Module, analysis: Analysis) -> list[Prose]:
    """Where the first is. If that is in a further file, its own notes say so."""
    errors = [finding for finding in analysis.findings if finding.is_error]
    codes, first = dict.fromkeys(finding.code for finding in errors), errors[0]
    place = f"{PurePath(module.path).as_posix()}:{first.spans[0].line if first.spans else 1}"
    if first.code in ("E044", "E066") and len(codes) == 1 and not module.parsed.partial.is_shared:
        return [
            say("It names a file that cannot be used, at `{place}`.", place=place),
            *first.notes[-1:],
        ]
    return [
        say(
            "It has errors: {codes}. The first is at `{place}`.",
            codes=", ".join(codes),
            place=place,
        )
    ]


def _check_pin(scope: Scope, apply: tree.Apply, data: bytes) -> None:
    pin = pin_of(data)
    if apply.digest and apply.digest.text == pin:
        return
    fix = Fix("pin_source", f"apply {apply.name.spelled} = {apply.path.text} {pin}")
    note = say("Read the applied rule as it is now, then pin it with `rulec source pin`.")
    if apply.digest:
        label = say("the file has changed since it was pinned: it is now {pin}", pin=pin)
        notes = [line_ends_note(apply.digest.text, data) or note]
    else:
        label = say("the applied file is not pinned")
        notes = [note, say("Or write `latest` after its path, to follow the file as it changes.")]
    scope.findings.report(Fault("E040", apply.span, label, *notes, fix=fix))


def _unusable(apply: tree.Apply, *reasons: Prose) -> Fault:
    return Fault("E044", apply.path.span, say("this rule cannot be applied"), *reasons)


def _callee(scope: Scope, apply: tree.Apply, module: Module, check: CheckNamed) -> Callee:
    if module.parsed.partial.is_shared:
        raise _unusable(apply, say("It is a file of `enums`. Use `import enum NAME from` instead."))
    analysis = check(module)
    fault = None
    if any(finding.is_error for finding in analysis.findings):
        fault = _unusable(apply, *_errors_of(module, analysis))
        scope.spans.definition_lines.add(apply.span.line)
    if analysis.rule is None:
        assert fault
        raise fault
    scope.spans.applied[apply.name.text] = analysis.spans
    return Callee(analysis.rule, module.names, fault)


def _check_names(scope: Scope, apply: tree.Apply, callee: Callee) -> None:
    bound = [scope.attempt((), scope.names.symbol, binding.input) for binding in apply.bindings]
    names = {binding.input.text for binding in apply.bindings}
    wanted = [given.name for given in callee.rule.inputs] + [x.name for x in callee.rule.lists]
    if all(bound) and (missing := [name for name in wanted if name not in names]):
        label = say("no binding for {names}", names=listed(missing))
        note = say("Add a line such as `{name} = VALUE`.", name=missing[0])
        scope.findings.report(Fault("E041", apply.name.span, label, note))
    lists = {each.name for each in callee.rule.lists}
    for binding in (each for each in apply.bindings if each.input.text in lists):
        scope.attempt((), scope.names.symbol, binding.value)
    for binding in implied_bindings(apply, callee.names.file):
        scope.attempt((), scope.names.symbol, binding.value, binding.input.span)
    for renaming in apply.renamings:
        scope.attempt((), scope.names.symbol, renaming.output)
