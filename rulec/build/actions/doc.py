"""Writes the approver's page for a rule, in each format and language."""

import posixpath

from rulec.build.actions.checking import check_rule, rendered
from rulec.build.jobs import Job, Result
from rulec.check import check
from rulec.report.writers.markdown import write_markdown
from rulec.review.context import gather
from rulec.review.pages import approvers_page
from rulec.review.web import app_for, write_web_page

_SUFFIXES = {"en": "", "ja": ".ja"}


def run(job: Job) -> Result:
    """Checks the rule again: `prove` keeps its findings only in English, and no remarks."""

    # The evidence names a file by its normal path, and the check by the way that led to it.
    files_read = {posixpath.normpath(path): it for path, it in job.beside.items()} | job.beside

    def read(path: str) -> bytes:
        content = files_read[path]
        assert isinstance(content, bytes), "the check has read it"
        return content

    checked = check_rule(job, check)
    if not checked.ok:
        return Result(ok=False, message=rendered(job, checked))
    context = gather(job.text, read, checked)
    page, app, files = approvers_page(context), app_for(context), {}
    for lang, suffix in _SUFFIXES.items():
        stem = context.rule.origin.alias + suffix
        files[f"{stem}.md"] = write_markdown([page], lang).encode()
        files[f"{stem}.html"] = write_web_page(page, app, lang).encode()
    return Result(outputs={job.stage: files})
