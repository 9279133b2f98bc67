"""Writes a program as a plan: the JSON that `rulec_np` runs, and describes in its docstring.

A plan has only integers and truth values. An enum's value is its position, and `digits` are their
number. A string is its position among the plan's `texts`, to which a call's own strings are added.
An optional is two variables: whether it is present, and its value, which is arbitrary where it is
not.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeAlias, assert_never

import msgspec
from msgspec.structs import asdict

from rulec.lower import Program, without_functions
from rulec.lower import operations as op
from rulec.lower.liveness import looked_up_values
from rulec.lower.logic import opened
from rulec.lower.ports import Parameter, Port, Result
from rulec.lower.statements import (
    Case,
    Choose,
    Decide,
    Finder,
    Fork,
    Let,
    Refuse,
    Rows,
    Statement,
    shared_working,
    straight_line,
)
from rulec.targets import File
from rulec.targets.header import NOTICE, header_lines
from rulec.targets.identifiers import Scope
from rulec.targets.inventory import ERRORS, Inventory, enums, value
from rulec.targets.rendering import render
from rulec.targets.text import WIDTH, python_string

FORMAT = 2
_NUMBERS_ON_A_LINE = 10

Json: TypeAlias = Any
_Operator: TypeAlias = Literal["+", "-", "*", "/", "%", "min", "max"] | op.Comparison
"""Those that `rulec_np` has."""


class NumpyTarget:
    def __init__(self, program: Program) -> None:
        self.program = program = without_functions(program)
        self._enums = {enum.name: enum.names for enum in program.enums}
        self._positions = {
            (enum.name, name): at for enum in program.enums for at, name in enumerate(enum.names)
        }
        self._texts: dict[str, int] = {}
        variables = [*(port.variable for port in program.inputs), *program.locals]
        names = Scope(()).mint_all([variable.alias.replace("?", "_") for variable in variables])
        self._names = dict(zip(variables, names, strict=True))
        written = (decide for decide in program.decisions if not decide.lookup)
        for group in chain.from_iterable(map(shared_working, written)):
            first, *others = (each.destination for each in group.values())
            self._names |= dict.fromkeys(others, self._names[first])

    def files(self) -> list[File]:
        runner = render("numpy/runner.py.jinja", self.program, "#", python=python_string)
        return [
            File(f"{self.program.alias}.json", f"{_laid_out(self._plan())}\n".encode()),
            *self.types_files(()),
            File(f"{self.program.alias}_runner.py", runner, "runner"),
        ]

    @classmethod
    def types_files(cls, units: Iterable[str]) -> list[File]:
        evaluator = Path(__file__).with_name("rulec_np.py").read_text(encoding="utf-8")
        return [File("rulec_np.py", f"# {NOTICE}\n\n{evaluator}".encode())]

    def inventory(self) -> Inventory:
        def column(port: Port) -> Inventory:
            is_text = port.kind not in ("int", "bool")
            dtype = "str" if is_text else {"int": "int64", "bool": "bool"}[port.type.kind]
            return value(
                port, port.name, "object" if port.type.optional or port.kind == "string" else dtype
            )

        return {
            "module": "rulec_np",
            "plan": f"{self.program.alias}.json",
            "function": "load",
            "traced": "traced",
            "named": "native",
            "constants": ["name", "version", "digest"],
            "params": list(map(column, self.program.inputs)),
            "outputs": list(map(column, self.program.outputs)),
            "enums": enums(self.program),
            "errors": list(ERRORS),
        }

    def _plan(self) -> dict[str, Json]:
        program, machine = self.program, self.program.machine
        labels = {
            enum.name: {value.name: value.label or value.name for value in enum.values}
            for enum in program.labelled_enums
        }
        return {
            "header": header_lines(program),
            "format": FORMAT,
            "rule": {
                "name": program.name,
                "version": program.rule.origin.version or None,
                "digest": program.digest,
            },
            "inputs": list(map(self._input, program.inputs)),
            "steps": list(self._statements((*program.constraints, *program.body))),
            "outputs": list(map(self._output, program.outputs)),
            "texts": list(self._texts),
            **({"labels": labels} if labels else {}),
            "machine": machine
            and {"initial": machine.initial.value, "final": [s.value for s in machine.final]},
        }

    def _port(self, port: Port) -> dict[str, Json]:
        entry: dict[str, Json] = {"name": port.name, "kind": port.kind}
        if port.kind == "digits":
            entry["width"] = port.declared.width
        return {**entry, "values": self._enums[port.type.enum]} if port.type.enum else entry

    def _input(self, port: Parameter) -> dict[str, Json]:
        slots = dict(zip(("value", "present"), self._slots(port.variable), strict=False))
        limits = {"min": port.low, "max": port.high} if port.declared.is_ordered else {}
        return self._port(port) | limits | slots | {"what": port.refusal}

    def _output(self, port: Result) -> dict[str, Json]:
        parts = zip(("value", "present"), self._parts(port.value), strict=False)
        return self._port(port) | dict(parts)

    def _slots(self, variable: op.Variable) -> list[str]:
        name = self._names[variable]
        return [name, f"{name}?"] if variable.type.optional else [name]

    def _parts(self, expr: op.Expr) -> list[Json]:
        """What goes into each slot of a variable of the expression's type."""
        present, value = opened(expr)
        return [self._encoded(value), self._encoded(present)][: 1 + expr.type.optional]

    def _by_slot(self, target: op.Variable, values: Sequence[op.Expr]) -> Iterator[Json]:
        return zip(self._slots(target), zip(*map(self._parts, values), strict=True), strict=True)

    def _bindings(self, statement: Let | Choose) -> Iterator[tuple[str, Json]]:
        """The code for each slot that it declares."""
        options = statement.options if isinstance(statement, Choose) else ()
        tests = [self._encoded(option.condition) for option in options]
        otherwise = statement.otherwise if isinstance(statement, Choose) else statement.value
        values = [*(option.value for option in options), otherwise]
        for slot, (*encodings, last) in self._by_slot(statement.destination, values):
            pairs = chain.from_iterable(zip(tests, encodings, strict=True))
            yield slot, ["if", *pairs, last] if options else last

    def _statements(self, block: Sequence[Statement]) -> Iterator[dict[str, Json]]:
        for statement in straight_line(block):
            match statement:
                case Let() | Choose():
                    yield from (
                        {"let": slot, "be": code} for slot, code in self._bindings(statement)
                    )
                case Refuse(condition, error, what):
                    yield {"refuse": error, "what": what, "if": self._encoded(condition)}
                case Decide():
                    yield from self._statements(looked_up_values(statement))
                    yield self._decision(statement)
                case _:
                    assert_never(statement)

    def _decision(self, decide: Decide) -> dict[str, Json]:
        position = {case.source: index for index, case in enumerate(decide.cases)}

        def tests(cases: Sequence[Case]) -> dict[str, Json]:
            return {"tests": [[position[c.source], self._encoded(c.condition)] for c in cases]}

        def search(finder: Finder) -> dict[str, Json]:
            if isinstance(finder, Rows):
                return tests(finder.cases)
            if isinstance(finder, Fork):
                sides = {"then": search(finder.yes), "else": search(finder.no)}
                return {"if": self._encoded(finder.test), **sides}
            return {"first": list(map(search, finder.parts))}

        if decide.lookup:
            found = {"at": ["-", self._encoded(decide.lookup.winner), 1]}
        else:
            found = search(decide.finders[0]) if decide.finders else tests(decide.cases)
        return {
            "rows": list(map(_trace_entry, decide.cases)),
            "search": found,
            "columns": {} if decide.lookup else self._columns(decide),
            "what": decide.unmatched,
        }

    def _columns(self, decide: Decide) -> dict[str, Json]:
        columns: dict[str, Json] = {}
        for group in shared_working(decide):
            for at, statement in group.items():
                for slot, code in self._bindings(statement):
                    columns.setdefault(slot, [False] * len(decide.cases))[at] = code
        for index, target in enumerate(decide.destinations):
            columns |= dict(self._by_slot(target, [case.values[index] for case in decide.cases]))
        return columns

    def _encoded(self, expr: op.Expr) -> Json:
        match expr:
            case op.Variable():
                return self._names[expr]
            case op.Const(None, type_):
                return False if type_.kind == "bool" else 0
            case op.Const(str(text), op.ValueType("string")):
                return self._texts.setdefault(text, len(self._texts))
            case op.Const(str(name), type_):
                return self._positions[type_.enum, name]
            case op.Const(value):
                return value
            case op.Unwrap(operand) | op.Position(operand) | op.Digits(operand):
                return self._encoded(operand)
            case op.Item(array, operand) | op.Rank(array, operand):
                return [_WORDS[type(expr)], self._encoded(operand), {"items": array.items}]
            case op.Descend(array, point):
                return ["descend", {"items": array.items}, *map(self._encoded, point)]
            case op.Pick(texts, index):
                items = list(map(self._encoded, texts.constants))
                return ["item", self._encoded(index), {"items": items}]
            case op.Match(texts, operand, False):
                numbers = {self._encoded(it): at for at, it in enumerate(texts.constants, 1)}
                items = [numbers.get(at, 0) for at in range(max(numbers) + 2)]
                return ["item", ["min", self._encoded(operand), len(items) - 1], {"items": items}]
            case op.IsPresent(operand, negated):
                return _negated_if(negated, self._slots(operand)[1])
            case op.Between(operand, low, high):
                return ["between", self._encoded(operand), low, high]
            case op.Among(operand, members, negated):
                found = ["in", self._encoded(operand), *map(self._encoded, members)]
                return _negated_if(negated, found)
            case op.Arithmetic() | op.Compare():
                known: _Operator = expr.op
                return [known, self._encoded(expr.left), self._encoded(expr.right)]
            case op.Negate() | op.Magnitude() | op.Not() | op.All() | op.AnyOf():
                return [_WORDS[type(expr)], *map(self._encoded, op.operands(expr))]
            case op.Wrap() | op.StartsWith() | op.IsKind() | op.Call() | op.Match():
                raise NotImplementedError(f"a plan has no {type(expr).__name__}")
            case op.NoElements() | op.EmptyList() | op.ListItem():
                raise NotImplementedError(f"a plan has no {type(expr).__name__}")
            case _:
                assert_never(expr)


_WORDS: dict[type, str] = {
    op.Negate: "negate",
    op.Magnitude: "abs",
    op.Not: "not",
    op.All: "and",
    op.AnyOf: "or",
    op.Item: "item",
    op.Rank: "rank",
}


def _negated_if(negated: bool, encoded: Json) -> Json:
    return ["not", encoded] if negated else encoded


def _trace_entry(case: Case) -> dict[str, Json] | None:
    entry = {key: value for key, value in asdict(case.fired).items() if value != ""}
    return entry if case.is_traced else None


def _laid_out(node: Json, margin: str = "") -> str:
    """What is short stays on one line, as does a row's test, so that a diff shows the row."""
    line = msgspec.json.format(msgspec.json.encode(node), indent=0).decode()
    is_test = isinstance(node, list) and len(node) == 2 and isinstance(node[0], int)
    if len(margin) + len(line) <= WIDTH or is_test or not isinstance(node, dict | list | tuple):
        return line
    inner = f"{margin}  "
    if isinstance(node, list | tuple) and all(type(each) is int for each in node):
        runs = (
            node[at : at + _NUMBERS_ON_A_LINE] for at in range(0, len(node), _NUMBERS_ON_A_LINE)
        )
        items = [", ".join(map(str, run)) for run in runs]
    elif isinstance(node, dict):
        items = [f"{_laid_out(key)}: {_laid_out(each, inner)}" for key, each in node.items()]
    else:
        items = [_laid_out(each, inner) for each in node]
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{margin}{line[-1]}"
