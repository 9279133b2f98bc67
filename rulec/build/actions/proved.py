"""Passes a proved rule to the actions that need one. The latest is kept, as decoding is slow."""

from rulec.build.jobs import MODEL, VERDICTS, Job
from rulec.core.codec import from_json, to_json
from rulec.core.tables import Verdicts
from rulec.origin.written import WrittenRule

Proved = tuple[WrittenRule, Verdicts]

_latest: tuple[dict[str, bytes], Proved] | None = None


def files_for(rule: WrittenRule, verdicts: Verdicts) -> dict[str, bytes]:
    """The files of a job on this rule."""
    global _latest
    _latest = {MODEL: to_json(rule), VERDICTS: to_json(verdicts)}, (rule, verdicts)
    return _latest[0]


def proved_rule(job: Job) -> Proved:
    """The very same pair for as long as the files are the same."""
    global _latest
    files = {name: job.files[name] for name in (MODEL, VERDICTS)}
    if _latest is None or _latest[0] != files:
        proved = from_json(files[MODEL], WrittenRule), from_json(files[VERDICTS], Verdicts)
        _latest = files, proved
    return _latest[1]
