"""Whether each `apply` can be expanded: the callee is usable, and has the block's names."""

from collections.abc import Callable, Collection

from rulec.front.desugar.prefectures import is_standard
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.pins import line_ends_note, pin_of
from rulec.front.syntax.suggestions import listed, nearest
from rulec.front.types.enums import take_name
from rulec.front.types.result import Callee
from rulec.front.types.scope import Scope
from rulec.origin.written import WrittenRule
from rulec.report.finding import Fix, Prose, Span, say


def load_callees(scope: Scope, callees: Callable[[str], Callee]) -> dict[str, WrittenRule] | None:
    """By the name of the `apply`; None if one cannot be expanded. One with a wrong pin can."""
    rules = {}
    for apply in scope.file.applies:
        with scope.findings.caught():
            take_name(apply.name, scope.spans.applications)
            callee = callees(apply.path.unquoted)
            _check_pin(scope, apply, callee.data)
            rules[apply.name.text] = rule = _usable(apply, callee)
            _check_names(scope, apply, rule)
    return rules if all(found.code == "E040" for found in scope.findings) else None


def _check_pin(scope: Scope, apply: tree.Apply, data: bytes | None) -> None:
    if data is None:
        return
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


def _usable(apply: tree.Apply, callee: Callee) -> WrittenRule:
    reason = _why_unusable(callee)
    if reason or callee.rule is None:
        notes = [reason] if reason else []
        raise Fault("E044", apply.path.span, say("this rule cannot be applied"), *notes)
    return callee.rule


def _why_unusable(callee: Callee) -> Prose | None:
    if callee.unreadable:
        return say("It cannot be read: {reason}.", reason=callee.unreadable)
    if callee.applies_others:
        return say("It has an `apply` of its own.")
    if (rule := callee.rule) is None:
        return say("It has errors: {codes}.", codes=", ".join(dict.fromkeys(callee.errors)))
    if rule.elements:
        return say("It walks a list.")
    produced = [(output.name, output.type) for output in rule.outputs]
    produced += [(column.name, column.type) for found in rule.sets() for column in found.outputs]
    for name, type_ in produced:
        if type_.kind == "enum" and not is_standard(rule.origin.enums[type_.enum]):
            return say("`{name}` is a value of its own enum `{enum}`.", name=name, enum=type_.enum)
    for output in rule.outputs:
        if output.type.optional and output.rounding:
            return say("Its output `{name}` is both optional and rounded.", name=output.name)
    return None


def _check_names(scope: Scope, apply: tree.Apply, callee: WrittenRule) -> None:
    inputs = [given.name for given in callee.inputs]
    errors = scope.findings.errors
    bound = _each_once(scope, [binding.input for binding in apply.bindings], inputs)
    if scope.findings.errors == errors and (missing := [n for n in inputs if n not in bound]):
        label = say("no binding for {names}", names=listed(missing))
        note = say("Add a line such as `{name} = VALUE`.", name=missing[0])
        scope.findings.report(Fault("E041", apply.name.span, label, note))
    outputs = [output.name for output in callee.outputs]
    _each_once(scope, [renaming.output for renaming in apply.renamings], outputs)


def _each_once(scope: Scope, words: list[Token], known: Collection[str]) -> Collection[str]:
    seen: dict[str, Span] = {}
    for word in words:
        with scope.findings.caught():
            if word.text not in known:
                label = say("the applied rule has no `{name}` to put here", name=word.text)
                note = say("It has {names}.", names=listed(known))
                raise Fault("E041", word.span, label, *nearest(word.text, known), note)
            take_name(word, seen, "E041")
    return seen
