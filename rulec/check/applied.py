"""Reports, in a rule, the warnings of the rules that it applies."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from rulec.front.resolve import Module
from rulec.front.syntax import tree
from rulec.report.finding import Finding, say


def warnings_of_callees(
    module: Module, findings_of: Callable[[Module], Iterable[Finding]]
) -> Iterator[Finding]:
    """Each once, at the first `apply` that reaches it. `findings_of` gives a file's own."""
    seen: set[Module] = set()
    for apply in module.parsed.partial.applies:
        if not isinstance(callee := module.named[apply.path.unquoted], Module):
            continue
        for each in (callee, *callee.reached()):
            if each not in seen and not each.parsed.partial.is_shared:
                seen.add(each)
                yield from (_at(apply, each, finding) for finding in findings_of(each))


def _at(apply: tree.Apply, callee: Module, finding: Finding) -> Finding:
    path = PurePath(os.path.relpath(callee.path)).as_posix()
    there = finding.spans[0]
    label = say("in the applied rule, at `{place}`", place=f"{path}:{there.line}")
    notes = (*filter(None, [there.label]), *finding.notes)
    key = f"{apply.name.text}:{path}:{finding.key or there.line}"
    return Finding(finding.code, (apply.name.span.labelled(label),), notes, key=key)
