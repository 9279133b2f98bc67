"""Rules over one shape, and the test that a reading holds all that a validator accepts."""

import tempfile

from msgspec.structs import replace

from rulec import intsets
from rulec.certificate import certify
from rulec.check import check
from rulec.contracts import ordinals
from rulec.contracts.encoded import EncodedShape
from rulec.contracts.files import ContractFiles
from rulec.contracts.projections import resolve
from rulec.evaluate import Refusal
from rulec.evaluate.projections import project
from rulec.evaluate.wire import read_call
from rulec.front.driver import analyze
from rulec.front.resolve import load
from rulec.report.wording import word
from rulec.solve import Budget
from tools import recheck

SHAPES = {"c.json": 'jsonschema "c.json" "#"', "c.proto": 'proto "c.proto" M'}
ALWAYS = "clause any -> ok\nwhen always\nthen true"
PROTO_HEAD = 'syntax = "proto3";\npackage shop;\nimport "buf/validate/validate.proto";\n'
DIGIT = {"type": "integer", "minimum": 0, "maximum": 9}


def holding(**fields):
    return {"type": "object", "required": list(fields), "properties": fields}


def said(finding):
    return " ".join(word(prose) for prose in (finding.spans[0].label, *finding.notes))


def rule_text(shape, inputs, rest=""):
    """`inputs` are lines such as `n : number from c.n`."""
    lines = "".join(f"  {line.replace(' from ', ' contract_only from ', 1)}\n" for line in inputs)
    head = f"rule demo\nshape c = {shape}\nenum size = small default | large default\n"
    return f"{head}inputs\n{lines}outputs\n  ok : bool\n{rest or ALWAYS}\n"


def reader(files):
    def read(path):
        if path not in files:
            raise FileNotFoundError(2, "No such file or directory")
        return files[path] if isinstance(files[path], bytes) else files[path].encode()

    return read


def checked(files, inputs, rest="", shape=None):
    text = rule_text(shape or SHAPES[next(iter(files))], inputs, rest)
    result = check(text.encode(), reader(files))
    if result.ok:
        assert_certificate_holds(result)
    return result


def assert_certificate_holds(result):
    with tempfile.NamedTemporaryFile() as file:
        file.write(certify(result.rule, result.evidence))
        file.flush()
        assert recheck.main(["--strict", file.name]) == 0


def codes_of(result):
    return [finding.code for finding in result.findings]


def is_admitted(rule, message):
    try:
        read_call(rule, {given.name: project(given, message) for given in rule.inputs})
    except Refusal:
        return False
    return True


def encoded_shape(files, inputs, rest=""):
    """The rule with its projections, and the reading, whether or not they fit."""
    module = load(rule_text(SHAPES[next(iter(files))], inputs, rest).encode())
    file = module.parsed.tree
    rule, contract = analyze(module).rule, ContractFiles(reader(files)).contract(file.shapes[0])
    projected = [
        resolve(rule, given, written.projection, contract)
        for given, written in zip(rule.inputs, file.inputs, strict=True)
    ]
    inputs = tuple(each.given for each in projected)
    return replace(rule, inputs=inputs), EncodedShape(contract, projected)


def code_of(value, words):
    if isinstance(value, dict | list):
        return ordinals.OBJECT if isinstance(value, dict) else ordinals.EMPTY_LIST + len(value)
    if isinstance(value, str) and value not in words.known and value[:2] != "20":
        return ordinals.OTHER_TEXT
    code = words.scalar(value)
    return ordinals.FRACTION if code is None else code


def is_inside(held, message):
    """`message` has each field that is set, or that has a default, under its declared name."""
    region = {}
    for path in held.reading.paths:
        value, is_there = message, True
        for step in path:
            is_there = is_there and isinstance(value, dict) and step in value
            value = value[step] if is_there else None
        code = code_of(value, held.reading.words) if is_there else ordinals.MISSING
        region[ordinals.variable(path)] = intsets.only(code)
    return isinstance(held.model.ask(region, Budget(10**6)), dict)
