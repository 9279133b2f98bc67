"""Writes the summary of a nightly run into the build folder."""

from rulec import writing
from rulec.build import files
from rulec.build.project import Project
from rulec.build.report import Report


def write_summary(project: Project, report: Report) -> bool:
    """Says whether every layer of every rule holds."""
    from rulec.build.layers import summarize

    folder = project.folder

    def read(rule_id: str, name: str) -> bytes | None:
        content = files.read(folder.path(rule_id, name))
        return content if isinstance(content, bytes) else None

    tasks = project.graph.tasks.values()
    summary = summarize(tasks, report.to_json(), read, strict=project.settings.strict)
    for path, text in zip(folder.nightly, (summary.markdown, summary.html), strict=True):
        writing.replace(path, text.encode(), folder.state)
    if summary.failures and not report.failed:  # or the totals would not say why the run fails
        report.notes.append(f"the nightly run has failed: {summary.failures[0]}")
    report.notes += [summary.totals, f"see {' or '.join(map(str, folder.nightly))}"]
    return not summary.failures
