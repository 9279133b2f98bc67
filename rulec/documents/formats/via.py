"""Tables from the user's own extractor, which prints the lines of protocol `extract/1`."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from rulec.documents.errors import Refused
from rulec.documents.formats.grids import Grid

MOST_SECONDS = 600.0
_MOST_BYTES = 64 << 20


def tables_via(command: Sequence[str], name: str, data: bytes) -> tuple[str, list[Grid]]:
    """The command gets a scratch copy, since a download is not in place yet."""
    with tempfile.TemporaryDirectory(prefix="rulec-") as scratch:
        document = Path(scratch, name)
        document.write_bytes(data)
        printed = _output([*command, str(document)])
    try:
        lines = [line for line in printed.splitlines() if line.strip()]
        return _read([msgspec.json.decode(line, type=dict[str, Any]) for line in lines])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refused(f"the extractor printed a malformed line: {error}") from None


def _output(command: list[str]) -> bytes:
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True
        )
    except OSError as error:
        raise Refused(f"cannot start {command[0]}: {error.strerror}") from None

    def stop() -> None:
        """With its children, which would hold the pipe open."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    with process:
        assert process.stdout
        timer = threading.Timer(MOST_SECONDS, stop)
        timer.start()
        try:
            if len(printed := process.stdout.read(_MOST_BYTES + 1)) > _MOST_BYTES:
                raise Refused(f"the extractor printed over {_MOST_BYTES >> 20} MiB")
            status = process.wait()
        finally:
            timer.cancel()
            stop()
    if status < 0:
        raise Refused(f"the extractor was killed, or ran for over {MOST_SECONDS:g} s")
    if status:
        raise Refused(f"the extractor ended with status {status}")
    return printed


def _read(lines: list[dict[str, Any]]) -> tuple[str, list[Grid]]:
    if not lines or lines[0].get("rulec") != "extract/1" or not lines[0].get("impl"):
        raise Refused('the extractor must start with {"rulec":"extract/1","impl":…}')
    if lines[-1].get("done") is not True:
        raise Refused('the extractor did not end with {"done":true}')
    grids = [line.get("grid") for line in lines if line.get("block") == "table"]
    return str(lines[0]["impl"]), msgspec.convert(grids, list[Grid])
