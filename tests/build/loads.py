"""Run as a program: prints which of rulec's files `gen` loads for each target, each from cold.

Its arguments are the rules to generate.
"""

import json
import os
import re
import sys
from importlib.util import source_from_cache
from pathlib import Path

import rulec
from rulec.build.jobs import MODEL, VERDICTS, Job, perform
from rulec.check import check, files_beside
from rulec.core.codec import to_json
from rulec.targets import TARGETS

PACKAGE = Path(rulec.__file__).parent


def ours(opened):
    """A module is listed whether Python opened its text or its bytecode."""
    compiled = (path for path in opened if re.search(r"__pycache__/.*\.pyc$", path))
    paths = {*map(source_from_cache, compiled), *(p for p in opened if "__pycache__" not in p)}
    inside = (Path(path) for path in paths if Path(path).is_relative_to(PACKAGE))
    return [path.relative_to(PACKAGE).as_posix() for path in inside if path.is_file()]


def inputs_of(path):
    checked = check(path.read_bytes(), files_beside(path))
    return {MODEL: to_json(checked.rule), VERDICTS: to_json(checked.verdicts)}


if __name__ == "__main__":
    rules = [inputs_of(Path(argument)) for argument in sys.argv[1:]]
    for target in TARGETS:
        if os.fork() == 0:
            opened = set()
            sys.addaudithook(lambda e, a, seen=opened: e == "open" and seen.add(str(a[0])))
            results = [perform(Job("gen", target, files)) for files in rules]
            failures = [result.message for result in results if not result.ok]
            print(json.dumps([target, ours(opened), failures]), flush=True)
            os._exit(0)
        os.wait()
