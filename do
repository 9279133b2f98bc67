#!/usr/bin/env python3
"""Run doit with these arguments, first making .venv from the pinned versions if it is stale."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / "bin"
STAMP = ENVIRONMENT / "installed-from"


def wanted_stamp() -> str:
    # The path counts because an editable install does not survive a move.
    inputs = [(ROOT / name).read_bytes() for name in ("requirements.lock", "pyproject.toml")]
    return hashlib.sha256(b"\0".join([os.fsencode(ROOT), *inputs])).hexdigest()


def install() -> None:
    print("do: installing the pinned packages into .venv", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=True)
    python = str(PROGRAMS / "python")
    pip = [python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    for arguments in (["-r", "requirements.lock"], ["--no-build-isolation", "--editable", "."]):
        if subprocess.run([*pip, *arguments], cwd=ROOT).returncode:
            sys.exit("do: pip failed; see its message above")
    # pip would compile on one core, and the packages' own tests too. As with pip, a file that does
    # not compile is left to whoever imports it.
    skipped = r"/site-packages/(.*/)?tests/"
    subprocess.run([python, "-m", "compileall", "-qq", "-j0", "-x", skipped, ENVIRONMENT / "lib"])
    STAMP.write_text(wanted_stamp())


def main() -> None:
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit("do: rulec needs Python 3.11 to 3.14")
    if not STAMP.exists() or STAMP.read_text() != wanted_stamp():
        install()
    os.chdir(ROOT)
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    python = str(PROGRAMS / "python")
    os.execv(python, [python, "-m", "doit", *sys.argv[1:]])


if __name__ == "__main__":
    main()
