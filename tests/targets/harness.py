"""Takes a rule from its text to a route's result, with real parts all the way."""

import importlib.util
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from rulec.check import check, check_file, files_beside
from rulec.lower import lower
from rulec.run.running import run_route
from rulec.targets import Declined, target_files, types_files
from rulec.targets.header import units_in
from rulec.toolchains import Resolver, Skip
from rulec.vectors import build_suite
from tests.targets.probes import probe_lines

CASES = Path(__file__).parent / "cases"
CASE_NAMES = sorted(path.stem for path in CASES.glob("*.rule"))
COMPOSED = {
    path.stem: path
    for folder in (CASES / "composed", CASES.parents[1] / "composition")
    for path in sorted(folder.glob("*.rule"))
    if path.read_text("utf-8").startswith("rule")
}
"""Rules with several lists or passes, or that read other files."""

_RESOLVER = Resolver("auto")


class Prepared(NamedTuple):
    rule: object
    verdicts: object
    vectors: dict[str, bytes]


def checked(text):
    result = check(text.encode(), files_beside(CASES / "any.rule"))
    assert result.ok, [finding for finding in result.findings if finding.is_error]
    return result


def generate(rule, verdicts, target):
    """Every file of one target, by path under its folder, unless the target declines."""
    files = target_files(lower(rule, verdicts), target)
    return files if isinstance(files, Declined) else {file.path: file.content for file in files}


def prepare(rule, verdicts, suite, extra_calls=()):
    """`suite` holds vector files to start from. The probes are added to them."""
    vectors = dict(suite)
    for ending, lines in probe_lines(rule, verdicts, extra_calls).items():
        if lines:
            added = "".join(f"{line}\n" for line in lines).encode()
            vectors[rule.origin.alias + ending] = (
                vectors.get(rule.origin.alias + ending, b"") + added
            )
    return Prepared(rule, verdicts, vectors)


def case_text(name):
    return (CASES / f"{name}.rule").read_bytes().decode()


@cache
def prepared_case(name):
    result = checked(case_text(name))
    return prepare(result.rule, result.verdicts, build_suite(result.rule, result.verdicts))


@cache
def checked_composed(name):
    result = check_file(COMPOSED[name])
    assert result.ok, [finding for finding in result.findings if finding.is_error]
    return result


@cache
def prepared_composed(name):
    result = checked_composed(name)
    return prepare(result.rule, result.verdicts, build_suite(result.rule, result.verdicts))


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def toolchain_or_skip(name):
    toolchain = _RESOLVER.resolve(name)
    if isinstance(toolchain, Skip):
        pytest.skip(f"no {name} toolchain: {toolchain.reason}")
    return toolchain


def run_files(session, route, prepared, files, toolchain=None):
    with session.environment(toolchain or toolchain_or_skip(route.toolchain)) as environment:
        return run_route(route, prepared.rule.origin.alias, files, prepared.vectors, environment)


def assert_may_decline(route, rule):
    """A target may decline only a rule with a list or a string, and only if its route says so."""
    assert route.may_decline
    has_list = rule.lists or any(output.type.is_list for output in rule.outputs)
    assert has_list or any(type_.kind == "string" for type_ in rule.types().values())


def assert_agrees(session, route, prepared):
    rule = prepared.rule
    files = generate(rule, prepared.verdicts, route.target)
    if isinstance(files, Declined):
        assert_may_decline(route, rule)
        return
    result = run_files(session, route, prepared, files)
    assert result.ok, result.error


def imported(path):
    """A generated Python file as a module, which no other test sees."""
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def generated(case, target, folder):
    """Writes one case's files for a target, and gives the folder."""
    result = checked(case_text(case))
    return write_files(folder, generate(result.rule, result.verdicts, target))


def generate_together(results, target):
    """The files of several checked rules, with one types module for all, as `rulec gen` writes."""
    files = {}
    for result in results:
        files |= generate(result.rule, result.verdicts, target)
    return files | types_files(target, {unit for code in files.values() for unit in units_in(code)})
