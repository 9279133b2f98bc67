"""Runs a check on a job's bytes, for `parse`, `prove` and `doc`."""

import errno
from collections.abc import Callable

from rulec.build.jobs import Job, Result
from rulec.check import Checked, Reader
from rulec.report import text


def run_check(
    job: Job, check: Callable[[bytes, Reader], Checked], conclude: Callable[[Checked], Result]
) -> Result:
    """Only the rule knows which files it refers to, so a first attempt may just ask for them."""
    wanted = []

    def read(path: str) -> bytes:
        if path not in job.beside:
            wanted.append(path)
            raise OSError(errno.EAGAIN, "Not sent yet")
        if isinstance(content := job.beside[path], OSError):
            raise content
        return content

    checked = check(job.text, read)
    return Result(ok=False, wanted=tuple(wanted)) if wanted else conclude(checked)


def rendered(job: Job, checked: Checked) -> str:
    return text.render(checked.findings, job.path, job.text, job.lang, colour=job.colour)
