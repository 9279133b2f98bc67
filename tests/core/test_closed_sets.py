"""Adds an operation of each kind to a copy of rulec: mypy must name every place that needs it."""

import ast
import importlib
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

import pytest

ROOT = Path(__file__).parents[2]


class Addition(NamedTuple):
    module: str
    union: str
    declaration: str  # of the new member; empty if that is a word
    packages: str  # each of these has a walk that must handle it


_NODE = "class New(Node, frozen=True): ..."
_ITEM = "class New(Node, frozen=True): name: str; type: Type; column: str; range: Range"
_EVERY_STAGE = "core evaluate lower prove review"
ADDITIONS = {
    "expression": Addition(
        "core.expressions", "Expression", _NODE, "core evaluate lower prove certificate"
    ),
    "operator": Addition("core.expressions", "Function", "", "core evaluate lower prove"),
    "rounding": Addition("core.expressions", "Mode", "", "evaluate lower prove working"),
    "cell": Addition("core.tables", "Cell", _NODE, f"{_EVERY_STAGE} certificate exchange sources"),
    "reduction": Addition(
        "core.rule", "Tally", _ITEM, "core evaluate lower prove certificate diff"
    ),
    "action": Addition("core.rule", "Action", "", "core evaluate lower review"),
    "lowered expression": Addition("lower.operations", "Expr", "class New: ...", "lower targets"),
    "lowered operator": Addition("lower.operations", "IntegerOperator", "", "lower targets"),
    "lowered statement": Addition(
        "lower.statements", "Statement", "class New: ...", "lower targets"
    ),
}


_PART_OF = {"Function": "Operator", "Tally": "Reduction"}


def members_of(union):
    parts = get_args(union)
    return [member for part in parts for member in members_of(part)] if parts else [union]


def add(root, addition):
    path = root / "rulec" / f"{addition.module.replace('.', '/')}.py"
    module = ast.parse(path.read_text(encoding="utf-8"))
    [(at, alias)] = (
        (at, node)
        for at, node in enumerate(module.body)
        if isinstance(node, ast.AnnAssign) and node.target.id == addition.union
    )
    if addition.declaration:
        alias.value = ast.BinOp(alias.value, ast.BitOr(), ast.Name("New"))
        module.body[at:at] = ast.parse(addition.declaration).body
    else:
        alias.value.slice.elts.append(ast.Constant("new"))
    path.write_text(ast.unparse(module), encoding="utf-8")


def functions_in(path):
    nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    return [node for node in nodes if isinstance(node, ast.FunctionDef)]


def name_of(path, root, function):
    return ".".join((*path.relative_to(root / "rulec").with_suffix("").parts, function.name))


@pytest.fixture(scope="module")
def named_by_mypy(tmp_path_factory):
    """One run serves every addition, since each walk takes apart only one kind of thing."""
    root = tmp_path_factory.mktemp("copy")
    shutil.copytree(ROOT / "rulec", root / "rulec", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", root)
    if (ROOT / ".mypy_cache").is_dir():
        shutil.copytree(ROOT / ".mypy_cache", root / ".mypy_cache")
    for addition in ADDITIONS.values():
        add(root, addition)
    ran = subprocess.run(
        [sys.executable, "-m", "mypy", "rulec"], cwd=root, capture_output=True, text=True
    )
    assert ran.returncode == 1, ran.stdout + ran.stderr
    return {
        name_of(root / file, root, function)
        for file, line in set(re.findall(r"(?m)^(\S+\.py):(\d+): error", ran.stdout))
        for function in functions_in(root / file)
        if function.lineno <= int(line) <= function.end_lineno
    }


def members_named(function, module):
    """The classes and words that a function tests for, in a `case`, a condition or a mapping."""
    for node in ast.walk(function):
        match node:
            case ast.MatchClass(cls=tested) | ast.Call(ast.Name("isinstance"), [_, tested]):
                for part in ast.walk(tested):
                    match part:
                        case ast.Name(name):
                            yield getattr(module, name, None)
                        case ast.Attribute(ast.Name(owner), name):
                            yield getattr(getattr(module, owner, None), name, None)
            case ast.MatchValue() | ast.Compare() | ast.Dict():
                yield from (n.value for n in ast.walk(node) if isinstance(n, ast.Constant))


@cache
def functions_with_tests():
    """Each function that could take a rule apart, with the classes and words that it tests for."""
    found = []
    for path in (ROOT / "rulec").rglob("*.py"):
        if re.search(r"rulec\.(core|lower)", path.read_text(encoding="utf-8")):
            module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            for function in functions_in(path):
                named = set(members_named(function, module))
                # Only a written formula, or FEEL, has these, and neither is a closed set.
                if named.isdisjoint(("size", "mean")):
                    found.append((name_of(path, ROOT, function), named))
    return found


@pytest.mark.process
@pytest.mark.parametrize("kind", ADDITIONS)
def test_mypy_names_every_walk(named_by_mypy, kind):
    """A walk is any function that tests for more than half of the members, wherever it is."""
    addition = ADDITIONS[kind]
    module = importlib.import_module(f"rulec.{addition.module}")
    members = set(members_of(getattr(module, _PART_OF.get(addition.union, addition.union))))
    walks = {
        name for name, named in functions_with_tests() if 2 * len(members & named) > len(members)
    }
    assert {name.partition(".")[0] for name in walks} >= set(addition.packages.split())
    assert walks - named_by_mypy == set()
