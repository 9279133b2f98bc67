"""Defines the `rulec certificate` command."""

import sys
from pathlib import Path

import click

from rulec.cli import common


@click.command("certificate")
@common.file_argument
@common.format_option("json")
@common.budget_option
def command(file: Path, output_format: str) -> None:
    """Print the evidence for a rule's proofs, for another program to re-check."""
    from rulec.certificate import certify

    # Findings go to stderr, so that a redirected stdout never holds anything but a certificate.
    rule, _, evidence = common.proved_or_exit(file)
    sys.stdout.buffer.write(certify(rule, evidence))
