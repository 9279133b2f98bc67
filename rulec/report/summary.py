"""The last lines of a check: what was proved, what was left undecided, and what failed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from rulec.report.finding import Finding, Prose, say


class FileResult(Struct, frozen=True):
    """`findings` includes the hidden ones: hiding a finding never changes a verdict."""

    path: str
    findings: Sequence[Finding] = ()
    hidden: Sequence[Finding] = ()
    harmless_shadows: int = 0
    unplaced: int = 0  # amounts and thresholds that could not be compared with a cited table
    was_read: bool = True
    is_shared: bool = False  # a file of `enums` has nothing to prove


def summarise(results: Sequence[FileResult]) -> Iterator[Prose]:
    if pairs := sum(result.harmless_shadows for result in results):
        yield say(
            "harmless overlaps under `policy first`: {pairs}; --show-shadow lists them", pairs=pairs
        )
    shortfalls = [list(_shortfalls(result)) for result in results]
    passed = Counter(
        it.is_shared for it, lines in zip(results, shortfalls, strict=True) if not lines
    )
    files = Counter(result.is_shared for result in results)
    if passed[True]:
        yield say(
            "files of shared enums without errors: {n} of {total}",
            n=passed[True],
            total=files[True],
        )
    if proved := passed[False]:
        yield say(
            "proved ({proved} of {total}): no gap, conflicting rows, unit mix-up or overflow; "
            "every example and claim holds",
            proved=proved,
            total=files[False],
        )
    for lines in shortfalls:
        yield from lines
    for result in (result for result in results if result.unplaced):
        yield say(
            "compared in part: {path}; figures that could not be placed in a cited table "
            "(W204): {count}",
            path=result.path,
            count=result.unplaced,
        )
    if findings := [finding for result in results for finding in result.findings]:
        yield say(
            "{counts}; `rulec explain {code}` describes a code",
            counts=_counts(findings),
            code=min(finding.code for finding in findings),
        )


def hidden_remarks(results: Sequence[FileResult], revision: str) -> Iterator[Prose]:
    if hidden := [finding for result in results for finding in result.hidden]:
        yield say(
            "not shown, because {revision} has them too ({counts})",
            revision=revision,
            counts=_counts(hidden),
        )


def _counts(findings: Sequence[Finding]) -> Prose:
    errors = sum(finding.is_error for finding in findings)
    return say(
        "errors: {errors}, warnings: {warnings}", errors=errors, warnings=len(findings) - errors
    )


def _shortfalls(result: FileResult) -> Iterator[Prose]:
    """Why this file does not count as proved; nothing if it does."""
    path = result.path
    if not result.was_read:
        yield say("not checked: {path}", path=path)
    if errors := sorted({finding.code for finding in result.findings if finding.is_error}):
        yield say("not proved: {path} ({codes})", path=path, codes=", ".join(errors))
        return
    counts = Counter(finding.code for finding in result.findings)
    undecided = {
        "W114": say("pairs of rows whose overlap is undecided (W114): {n}", n=counts["W114"]),
        "W127": say("machine claims that are undecided (W127): {n}", n=counts["W127"]),
        "W202": say("that its contract fits is undecided (W202)"),
        "W210": say("claims that are undecided (W210): {n}", n=counts["W210"]),
    }
    for code, what in undecided.items():
        if counts[code]:
            yield say("proved in part: {path}; {what}", path=path, what=what)
