"""A message in place of doit's traceback when it cannot parse pyproject.toml.

doit reads that file before any dodo.py or plug-in, so the only way in is `sys.excepthook`. The
package's rulec_doit.pth sets that for doit alone, and loads this module only after a crash.
"""

import codecs
import sys
import tomllib
import traceback
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

_SETTINGS = Path("pyproject.toml")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BAD_SETTINGS = 3  # doit's status for those


def explain(
    usual: Callable[[type[BaseException], BaseException, TracebackType | None], object],
    kind: type[BaseException],
    error: BaseException,
    trace: TracebackType | None,
) -> None:
    callers = {frame.f_code.co_name for frame, _ in traceback.walk_tb(trace)}
    is_unparsable = isinstance(error, tomllib.TOMLDecodeError | UnicodeDecodeError)
    if not (is_unparsable and "load_config_toml" in callers and _SETTINGS.is_file()):
        usual(kind, error, trace)
        return
    cause = str(error)
    if _SETTINGS.read_bytes().startswith(_MARKS):
        cause = "doit cannot read a byte order mark (BOM); save the file as UTF-8 without one"
    print(f"ERROR: {_SETTINGS}: {cause}", file=sys.stderr)
    sys.exit(_BAD_SETTINGS)
