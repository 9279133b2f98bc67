"""Runs a page's blocks as a reader would, in bash."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rulec.check import check_file
from rulec.toolchains import Resolver, Skip
from tests.manual.pages import ROOT

# Prints a line of the transcript, and leaves `$?` as it was.
_SHOW = 'show() { local status=$?; printf "%s\\n" "$1"; return $status; }'
_COMMAND = re.compile(r"^\$ .*(?:\n> .*)*", re.MULTILINE)
_SECONDS = 600


def _environment():
    inherited = {name: value for name, value in os.environ.items() if name[:7] != "GITHUB_"}
    inherited.pop("RULEC_LANG", None)
    return inherited | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONUNBUFFERED": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        **{f"GIT_{who}_NAME": "Reader" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "reader@example.com" for who in ("AUTHOR", "COMMITTER")},
    }


def _bash(script, folder, *, must_succeed):
    done = subprocess.run(
        ["bash", *["-e", "-o", "pipefail"] * must_succeed, "-c", script],
        cwd=folder,
        env=_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=_SECONDS,
    )
    failed = (must_succeed and done.returncode) or "Traceback (most recent" in done.stdout
    assert not failed, f"{script}\nexited with {done.returncode}:\n{done.stdout}"
    return done.stdout


def _transcript(console, folder):
    script = [_SHOW]
    for shown in _COMMAND.findall(console):
        script += [f"show {shlex.quote(shown)}", re.sub("(?m)^[$>] ", "", shown)]
    return _bash("\n".join(script), folder, must_succeed=False)


def matches(shown, printed):
    pattern = "".join(
        r"(?:(?!\$ ).*\n)*?"
        if line.strip() == "..."
        else ".*".join(map(re.escape, line.rstrip().split("..."))) + " *\n"
        for line in shown.splitlines()
    )
    return bool(re.fullmatch(pattern, printed))


def _is_at_hand(needed):
    if needed.startswith("toolchain "):
        return not isinstance(Resolver("auto").resolve(needed.split()[1]), Skip)
    return shutil.which(needed, path=_environment()["PATH"])


def _prepare(block, folder):
    for kind, value in block.notes:
        if kind == "needs" and not _is_at_hand(value):
            pytest.skip(f"the block at line {block.line} needs {value}")
        if kind == "setup":
            _bash(value, folder, must_succeed=True)
        if kind == "copy":
            for path in value.split():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (shutil.copytree if (ROOT / path).is_dir() else shutil.copy)(
                    ROOT / path, folder / path
                )


def _assert_shown(block, printed):
    assert matches(block.text, printed), f"line {block.line} shows\n{block.text}\nnot\n{printed}"


def run_blocks(blocks, scratch):
    folder = scratch / "project"
    unnamed = []  # rules that no command names, checked once the files beside them are there
    for index, block in enumerate(blocks):
        if block.said("new folder"):
            folder = scratch / str(block.line) / "project"
        folder.mkdir(parents=True, exist_ok=True)
        _prepare(block, folder)
        if block.is_left_out and not block.said("file"):
            continue
        if commands := block.said("output of"):
            _assert_shown(block, _bash(commands[0], folder, must_succeed=False))
        elif block.file:
            path = folder / block.file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text, "utf-8")
            is_named = any(path.stem in later.commands for later in blocks[index + 1 :])
            if block.language == "rule" and not (is_named or block.is_left_out):
                unnamed.append((path, block))
        elif block.language == "console":
            _assert_shown(block, _transcript(block.text, folder))
        elif block.language == "sh":
            _bash(block.text, folder, must_succeed=True)
    for path, block in unnamed:
        path.write_text(block.text, "utf-8")
        errors = [finding.code for finding in check_file(path).findings if finding.is_error]
        assert not errors, f"the rule at line {block.line} has {errors}"
