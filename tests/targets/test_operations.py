"""Each target's spelling of each operation, against the interpreter's plain Python integers.

The lowered program is proved equal to its rule, so these spellings are what rests on tests.
"""

import dataclasses
import json
import random
from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import product, zip_longest
from typing import get_args

import pytest
from msgspec.structs import replace

from rulec.check import read_rule
from rulec.core.tables import Verdicts
from rulec.core.types import INT64_MAX
from rulec.equivalence.interpreter import Fault, answer
from rulec.lower import lower
from rulec.lower import operations as op
from rulec.lower import statements as st
from rulec.lower.notation import Code, Notation
from rulec.lower.ports import ListParameter
from rulec.run import ROUTES
from rulec.targets import target_files
from tests.targets import operations
from tests.targets.harness import Prepared, run_files
from tests.targets.operations import COLOURS, EDGES, FORMS, VALUES

NEVER_MEETS = {"numpy": ("call", "starts", "match_prefix", "lists"), "sql": ("call", "lists")}
NEVER_MEETS["wasm"] = ("call",)
"""These have functions written in place, and decline a rule that needs one of the others."""

# A server calls the very module that its target's runner does.
DIRECT_ROUTES = {name: route for name, route in ROUTES.items() if "mcp" not in route.via}


def _declared(name, type_, is_output=False):
    kind = {"int": "number", "enum": "colour"}.get(type_.kind, type_.kind)
    kind = ("digits[18]" if name == "code" else kind) + "?" * type_.optional
    limits = "round down(1)" if is_output else f"range >=-{INT64_MAX} <={INT64_MAX}"
    return f"  {name} : {kind} {limits if kind.startswith('number') else ''}"


def _boundary(inputs, parts, has_list):
    """The program of a rule with these ports, whose outputs are copies of its inputs."""
    of_type = {it.type: it.alias for it in reversed(VALUES)}
    outputs = {name: part.value.type for name, part in parts.items()}
    lines = ["rule operations", f"enum colour = {' | '.join(COLOURS)}", "inputs"]
    lines += (_declared(it.alias, it.type) for it in inputs)
    lines += ["elements items", _declared("amount", op.INT)] * has_list
    lines += ["outputs", *(_declared(f"{name}_out", it, True) for name, it in outputs.items())]
    for name, type_ in outputs.items():
        declared = " ".join(_declared(f"{name}_out", type_).split()[:3])
        lines.append(f"define {declared} = {of_type[type_]}")
    read = read_rule("\n".join([*lines, ""]).encode(), None)
    assert read.rule, read.findings
    return lower(read.rule, Verdicts())


@cache
def program_without(left_out):
    selectors = {it: op.Variable(f"{it}_form", op.INT) for it in FORMS if it not in left_out}
    inputs, has_list = [*VALUES, *selectors.values()], "lists" not in left_out
    tables = {name: operations.table_of(name, it) for name, it in selectors.items()}
    stand_in = ListParameter("items", "items", (), "", None, "") if has_list else None
    host = _boundary(inputs, tables | operations.statement_parts(stand_in), has_list)
    lists = tuple(
        replace(it, fields=(replace(it.fields[0], variable=operations.amount),))
        for it in host.lists
    )
    parts = (tables | operations.statement_parts(*lists or [None])).values()
    return dataclasses.replace(
        host,
        inputs=tuple(replace(it, variable=v) for it, v in zip(host.inputs, inputs, strict=True)),
        lists=lists,
        body=tuple(statement for part in parts for statement in part.statements),
        outputs=tuple(
            replace(it, values=(part.value,)) for it, part in zip(host.outputs, parts, strict=True)
        ),
        outlined=(operations.FUNCTION,),
    )


@cache
def calls():
    """Each form on all values of its operands for which it is defined. Forms share calls."""
    rng = random.Random(1)
    unpicked = {f"{name}_form": 0 for name in FORMS}

    def call(operands):
        given = {it.alias: rng.choice(values) for it, values in VALUES.items()} | dict(operands)
        items = [{"amount": it} for it in rng.sample(EDGES, rng.randrange(4))]
        return given | {"k": rng.randrange(12), **unpicked, "items": items}

    wanted = defaultdict(lambda: defaultdict(list))
    for name, forms in FORMS.items():
        for row, form in enumerate(forms, 1):
            for operands in _where_defined(form):
                wanted[operands][f"{name}_form"].append(row)
    tried = [
        call(operands) | dict(zip(rows, picked, strict=True))
        for operands, rows in wanted.items()
        for picked in zip_longest(*rows.values(), fillvalue=0)
    ]
    return tried + [call(()) | {"k": it} for it in VALUES[operations.k]]


def _where_defined(form):
    program, read = program_without(()), op.variables_in(form)
    ports = [port for port in program.inputs if port.variable in read]
    output = replace(program.outputs[0], values=(form,))
    alone = dataclasses.replace(program, inputs=ports, lists=(), body=(), outputs=[output])
    for values in product(*(VALUES[port.variable] for port in ports)):
        operands = tuple(zip((port.name for port in ports), values, strict=True))
        with suppress(Fault):
            answer(alone, dict(operands))
            yield operands


@cache
def prepared_without(left_out):
    program, lines = program_without(left_out), defaultdict(str)
    names = [it.name for it in (*program.inputs, *program.lists)]
    for call in calls():
        sent, reply = json.dumps({name: call[name] for name in names}), answer(program, call)
        if reply.startswith('{"refused"'):
            lines["operations.refused.jsonl"] += f'{{"in":{sent},{reply[1:]}\n'
        else:
            lines["operations.jsonl"] += f'{{"in":{sent}}}\n'
            lines["operations.expected.jsonl"] += f"{reply}\n"
    return Prepared(program.rule, program.verdicts, {k: v.encode() for k, v in lines.items()})


def result_of(session, route):
    left_out = NEVER_MEETS.get(route.target, ())
    files = {it.path: it.content for it in target_files(program_without(left_out), route.target)}
    return run_files(session, route, prepared_without(left_out), files)


def test_each_operation_and_statement_has_a_case():
    program = program_without(())
    forms = [form for each in FORMS.values() for form in each]
    others = [it for each in program.statements for it in st.expressions_of(each)]
    # Only readers of messages have an IsKind. test_projections.py calls those.
    classes = {op.IsKind, *map(type, op.nodes(*others, *program.reported))}
    assert classes == set(get_args(op.Expr))
    operators = {form.op for form in forms if isinstance(form, op.Arithmetic | op.Compare)}
    assert operators == {*get_args(op.IntegerOperator), *get_args(op.Comparison)}
    assert set(map(type, program.statements)) == set(get_args(st.Statement))
    finders = {type(finder) for each in program.decisions for finder in each.finders}
    assert finders == set(get_args(st.Finder))


def test_each_form_is_tried():
    records = prepared_without(()).vectors["operations.expected.jsonl"].splitlines()
    fired = {(it["table"], it["row"]) for line in records for it in json.loads(line)["trace"]}
    cases = (case for each in program_without(()).decisions for case in each.cases)
    assert fired == {(case.fired.table, case.fired.row) for case in cases if case.is_traced}


@pytest.mark.toolchain
@pytest.mark.parametrize("route", DIRECT_ROUTES.values(), ids=DIRECT_ROUTES)
def test_every_operation(session, route):
    result = result_of(session, route)
    assert result.ok, result.error


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("right", "wrong", "output"),
    [("x - (y - z)", "x - y - z", "subtract_nested"), ("a // b", "int(a / b)", "divide")],
)
def test_a_planted_misspelling_is_caught(session, monkeypatch, right, wrong, output):
    prepared_without(())
    spelled = Notation.arithmetic

    def misspelled(self, expr):
        code = spelled(self, expr)
        return Code(wrong, code.binds) if code.text == right else code

    monkeypatch.setattr(Notation, "arithmetic", misspelled)
    difference = result_of(session, ROUTES["python"]).first_diff
    got, expected = (
        json.loads(it)["observed"] for it in (difference.generated, difference.expected)
    )
    assert [name for name in got if got[name] != expected[name]] == [f"{output}_out"]
