"""Prints a message in place of doit's traceback when doit cannot parse pyproject.toml.

doit parses that file in `DoitMain.__init__`, before it looks at any entry point or dodo.py, so the
only way in is `sys.excepthook`. The package's rulec_doit.pth sets that for doit alone, and loads
this module only after a crash.
"""

import codecs
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

_SETTINGS = Path("pyproject.toml")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_UNPARSABLE = (tomllib.TOMLDecodeError, UnicodeDecodeError)
_BAD_SETTINGS = 3  # doit's status for those


def explain(
    usual: Callable[[type[BaseException], BaseException, TracebackType | None], object],
    kind: type[BaseException],
    error: BaseException,
    trace: TracebackType | None,
) -> None:
    if not (isinstance(error, _UNPARSABLE) and _fails_with(error)):
        usual(kind, error, trace)
        return
    cause = str(error)
    if _SETTINGS.read_bytes().startswith(_MARKS):
        cause = "doit cannot read a byte order mark (BOM); save the file as UTF-8 without one"
    print(f"ERROR: {_SETTINGS}: {cause}", file=sys.stderr)
    sys.exit(_BAD_SETTINGS)


def _fails_with(error: Exception) -> bool:
    try:
        tomllib.loads(_SETTINGS.read_text("utf-8"))
    except (OSError, *_UNPARSABLE) as found:
        return str(found) == str(error)
    return False
