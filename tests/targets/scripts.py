"""For tests that use generated code as its callers do, from a script of their own."""

from functools import cache

from rulec.lower import lower
from rulec.run import ROUTES
from rulec.targets import target_files
from tests.targets.harness import (
    CASE_NAMES,
    COMPOSED,
    case_text,
    checked,
    checked_composed,
    generate,
    prepared_case,
    run_files,
    toolchain_or_skip,
    write_files,
)

# Each interpreter, with the options of its route.
PHP, RUBY = (ROUTES[target].run.split()[:-1] for target in ("php", "ruby"))


@cache
def _checked_case(case):
    return checked(case_text(case))


def files_of(case, target):
    result = _checked_case(case)
    return generate(result.rule, result.verdicts, target)


def every_module(target, ending):
    """The own code of all the hard cases, by file name."""
    names = {case: _checked_case(case).rule.origin.alias + ending for case in CASE_NAMES}
    modules = {name: files_of(case, target)[name] for case, name in names.items()}
    for result in map(checked_composed, COMPOSED):
        files = target_files(lower(result.rule, result.verdicts), target)
        modules |= {file.path: file.content for file in files if not file.extra}
    return modules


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
