"""For tests that use generated code as its callers do, from a script of their own."""

import json
import re
from functools import cache

from rulec.lower import lower
from rulec.run import ROUTES
from tests.targets.harness import (
    CASE_NAMES,
    COMPOSED,
    case_text,
    checked,
    checked_composed,
    generate,
    generate_together,
    prepared_case,
    run_files,
    toolchain_or_skip,
    write_files,
)

# Each interpreter, with the options of its route.
PHP, RUBY = (ROUTES[target].run.split()[:-1] for target in ("php", "ruby"))
_EXTRA = re.compile(r"_(runner|mcp)\.")


@cache
def _checked_case(case):
    return checked(case_text(case))


def files_of(case, target):
    result = _checked_case(case)
    return generate(result.rule, result.verdicts, target)


def ending_of(case):
    """Of its records."""
    result = _checked_case(case)
    program = lower(result.rule, result.verdicts)
    rule = {"name": program.name, "version": result.rule.origin.version or None}
    rule["digest"] = program.digest
    return ',"rule":' + json.dumps(rule, ensure_ascii=False, separators=(",", ":")) + "}"


@cache
def _every_file(target):
    results = [*map(_checked_case, CASE_NAMES), *map(checked_composed, COMPOSED)]
    return generate_together(results, target)


def every_module(target):
    """The own code of all the hard cases, as one folder."""
    return {path: code for path, code in _every_file(target).items() if not _EXTRA.search(path)}


def printed(session, toolchain, files, *commands):
    """The lines that the last command prints. All must succeed without a warning."""
    with session.environment(toolchain_or_skip(toolchain)) as environment:
        write_files(environment.folder, files)
        for command in commands:
            done = environment.run(command)
            assert done.ok and not done.stderr, done.describe()
    return done.stdout.decode().splitlines()


def result_with_edit(session, route, name, old, new):
    """Of the machine case, with one of its files edited."""
    files = files_of("machine", route.target)
    assert old.encode() in files[name]
    files[name] = files[name].replace(old.encode(), new.encode(), 1)
    return run_files(session, route, prepared_case("machine"), files)
