"""Defines the `rulec eval` command."""

import sys
from pathlib import Path

import click

from rulec.cli import common


@click.command("eval")
@common.file_argument
@common.budget_option
def command(file: Path) -> None:
    """Answer calls with the reference evaluator, one JSON line in and one out.

    A call looks like {"in":{"weight":900}}. A refusal is an answer too, so the status stays 0.
    """
    from rulec.evaluate.runner import answer_lines

    rule, verdicts, _ = common.proved_or_exit(file)
    for answer in answer_lines(rule, verdicts, sys.stdin.buffer):
        sys.stdout.buffer.write(f"{answer}\n".encode())
        sys.stdout.buffer.flush()  # the caller may wait for it before sending the next call
