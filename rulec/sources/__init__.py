"""Holds a rule to the documents that it was copied from.

Checking reads only local copies. `fetching`, `pinning` and `outdated` are the `rulec source`
commands, and nothing else imports them or the libraries that they use.
"""

from collections.abc import Callable
from contextlib import suppress

from rulec.diagnostics.finding import Finding
from rulec.syntax import tree
from rulec.syntax.faults import Findings, TooManyFindings


def hold_to_sources(file: tree.File, read: Callable[[str], bytes]) -> list[Finding]:
    if not file.sources:
        return []
    from rulec.sources.comparison import compare_rows  # most rules need none of it
    from rulec.sources.pins import check_pins

    findings = Findings()
    with suppress(TooManyFindings):
        compare_rows(file, check_pins(file, read, findings), findings)
    return findings
