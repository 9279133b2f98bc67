"""Runs a check on a job's bytes, for `parse`, `prove` and `doc`."""

import errno
from collections.abc import Callable

from rulec.build.jobs import FilesWanted, Job
from rulec.check import Checked, Memo
from rulec.report import text

_MEMO = Memo[Checked]()  # for all the jobs of this worker


def check_rule(job: Job, check: Callable[..., Checked]) -> Checked:
    """Only the rule knows which files it refers to, so a first attempt may just ask for them."""
    wanted = []

    def read(path: str) -> bytes:
        if path not in job.beside:
            wanted.append(path)
            raise OSError(errno.EAGAIN, "Not sent yet")
        if isinstance(content := job.beside[path], OSError):
            raise content
        return content

    checked = check(job.text, read, job.budget, memo=_MEMO)
    if wanted:
        raise FilesWanted(*wanted)
    return checked


def rendered(job: Job, checked: Checked) -> str:
    return text.render(checked.findings, job.path, job.text, job.lang, colour=job.colour)
