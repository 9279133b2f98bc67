"""Run as a program: prints which of rulec's files `gen` loads for each target, each from cold.

Its arguments are the rules to generate.
"""

import json
import os
import sys
from pathlib import Path

from rulec.build.jobs import MODEL, VERDICTS, Job
from rulec.build.worker import LoadWatch, perform
from rulec.check import check, files_beside
from rulec.core.codec import to_json
from rulec.targets import TARGETS


def inputs_of(path):
    checked = check(path.read_bytes(), files_beside(path))
    return {MODEL: to_json(checked.rule), VERDICTS: to_json(checked.verdicts)}


if __name__ == "__main__":
    rules = [inputs_of(Path(argument)) for argument in sys.argv[1:]]
    for target in TARGETS:
        if os.fork() == 0:
            watch = LoadWatch()
            results = [perform(Job("gen", target, files)) for files in rules]
            failures = [result.message for result in results if not result.ok]
            print(json.dumps([target, watch.news(), failures]), flush=True)
            os._exit(0)
        os.wait()
