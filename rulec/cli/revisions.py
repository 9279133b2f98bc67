"""Files as they were at a git revision."""

import subprocess
from pathlib import Path

import click

from rulec.check import Reader


def files_at(revision: str, folder: Path) -> Reader:
    """Reads paths relative to `folder` from that revision of the repository that holds it."""
    found = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    if found.returncode:
        reason = found.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise click.ClickException(f"git finds no revision {revision!r} in {folder}: {reason}")
    tree = found.stdout.decode().strip()

    def read(path: str) -> bytes:
        blob = _git(folder, "cat-file", "blob", f"{tree}:./{path}")
        if blob.returncode:
            raise FileNotFoundError(f"{path} is not in {revision}")
        return blob.stdout

    return read


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
