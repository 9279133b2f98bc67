"""`rulec export dmn`: a rule made of tables → a DMN 1.3 model with a decision for each."""

import re
from collections.abc import Sequence
from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rulec.core import tables
from rulec.core.expressions import Ref
from rulec.core.rule import Definition, Input, Range, Walk
from rulec.core.spelling import spell_decimal, spell_type
from rulec.core.types import FIRST_DAY, INT64_MAX, LAST_DAY, Type, Value, day_text
from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.exchange.dmn.reading import CAMUNDA
from rulec.origin.written import WrittenRule

_NAMESPACE = "https://www.omg.org/spec/DMN/20191111/MODEL/"
_HISTORY_DAYS = "180"  # Camunda 7.20 and later deploy no decision without one
_TYPES = {"bool": "boolean", "enum": "string", "string": "string", "date": "date"}
_KEYWORDS = re.compile(
    "and|or|if|else|for|in|return|some|every|satisfies|instance|between|function|external|null"
)
_NOT_IN_XML = re.compile("[\0-\b\v\f\x0e-\x1f\ufffe\uffff]")


def model_of(rule: WrittenRule) -> bytes:
    _refuse_what_does_not_fit(rule)
    root = _Writer(rule).definitions()
    indent(root)
    text = tostring(root, "unicode")
    if _NOT_IN_XML.search(text):
        raise Refused("it has a control character, which XML cannot hold")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _refuse_what_does_not_fit(rule: WrittenRule) -> None:
    unfit = [f"`apply {each.name}`" for each in rule.origin.applications]
    unfit += [f"`elements {rule.elements.name}`"] if rule.elements else []
    unfit += [f"`constraint {c.left} {c.op} {c.right}`" for c in rule.constraints]
    for item in (part for part in rule.body if not isinstance(part, Walk)):
        if isinstance(item, Definition):
            name = "" if item.keyword == "result" else f" {item.name}"
            unfit.append(f"`{item.keyword}{name}`")
            continue
        for _, row in item.tried():
            unfit += ("`starts_with`" for c in row.cells if isinstance(c, tables.Prefixes))
            computed = (cell for cell in row.outputs if isinstance(cell, Ref))
            unfit += (f"the computed answer {quoted(cell.name)}" for cell in computed)
    names = (*rule.types(), *(group.name for group in rule.sets()))
    unfit += (f"the name `{name}`, a word of FEEL" for name in names if _KEYWORDS.fullmatch(name))
    if unfit:
        raise Refused(
            f"only tables of literals are written as DMN, and it has {unfit[0]}. "
            "`rulec export xlsx` takes any rule with a table"
        )


def _with_text(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = text


def _describe(parent: Element, text: str) -> None:
    if text:
        SubElement(parent, "description").text = text


class _Writer:
    def __init__(self, rule: WrittenRule) -> None:
        self._rule, self._types = rule, rule.types()
        self._inputs = {given.name: given for given in rule.inputs}
        # For each value, the expression that reads it and the id of what supplies it.
        self._read = {g.name: (g.name, f"input_{at}") for at, g in enumerate(rule.inputs, 1)}

    def definitions(self) -> Element:
        rule = self._rule
        root = Element("definitions", xmlns=_NAMESPACE, id="definitions", name=rule.name)
        root.set("namespace", f"urn:rulec:{rule.origin.alias}")
        root.set("xmlns:camunda", CAMUNDA)
        _describe(root, rule.origin.description)
        for number, group in enumerate(rule.sets(), 1):
            self._decision(root, group, f"decision_{number}")
        for given in rule.inputs:
            element = SubElement(root, "inputData", id=self._read[given.name][1], name=given.name)
            _describe(element, _meaning(given.type))
            SubElement(element, "variable", name=given.name, typeRef=_feel_type(given.type))
        return root

    def _decision(self, root: Element, group: tables.DefinitionSet, id_: str) -> None:
        name = group.outputs[0].name if len(group.outputs) == 1 else group.name
        while len(group.outputs) > 1 and name in self._types:
            name += "_table"
        decision = SubElement(root, "decision", id=id_, name=name)
        decision.set("camunda:historyTimeToLive", _HISTORY_DAYS)
        variable = SubElement(decision, "variable", name=name)
        if len(group.outputs) == 1:
            variable.set("typeRef", _feel_type(group.outputs[0].type))
        for supplier in dict.fromkeys(self._read[tested][1] for tested in group.inputs):
            tag = "requiredInput" if supplier.startswith("input") else "requiredDecision"
            SubElement(SubElement(decision, "informationRequirement"), tag, href=f"#{supplier}")
        self._table(decision, group, id_)
        for output in group.outputs:
            self._read[output.name] = name + f".{output.name}" * (len(group.outputs) > 1), id_

    def _table(self, decision: Element, group: tables.DefinitionSet, id_: str) -> None:
        is_unique = all(each.policy == "unique" and not each.overrides for each in group.tables)
        table = SubElement(decision, "decisionTable", id=f"{id_}_table")
        table.set("hitPolicy", "UNIQUE" if is_unique else "FIRST")
        keys = {each.name: _numbered(each.inputs) for each in group.tables}
        columns = list(dict.fromkeys(key for each in keys.values() for key in each))
        for name, _ in columns:
            column = SubElement(table, "input", label=name)
            feel_type = _feel_type(self._types[name])
            _with_text(column, "inputExpression", self._read[name][0], typeRef=feel_type)
            if name in self._inputs and (allowed := self._allowed(self._inputs[name])):
                _with_text(column, "inputValues", allowed)
        for output in group.outputs:
            column = SubElement(table, "output", name=output.name, typeRef=_feel_type(output.type))
            _describe(column, _meaning(output.type))
        for number, (owner, row) in enumerate(group.tried(), 1):
            entry = SubElement(table, "rule", id=f"{id_}_rule_{number}")
            _describe(entry, self._rule.origin.row(owner.name, row.number).label)
            cells = dict(zip(keys[owner.name], row.cells, strict=True))
            for key in columns:
                cell = cells.get(key, tables.Anything())
                _with_text(entry, "inputEntry", _test(cell, self._types[key[0]]))
            for output, answer in zip(group.outputs, row.outputs, strict=True):
                assert not isinstance(answer, Ref)
                _with_text(entry, "outputEntry", _literal(answer.value, output.type))

    def _allowed(self, given: Input) -> str:
        type_, allowed = given.type, ""
        if type_.kind == "enum":
            allowed = ", ".join(_literal(each, type_) for each in self._rule.enum_of(type_).names)
        elif type_.kind == "bool" and type_.optional:
            allowed = "true, false"
        elif given.range and (ends := _stated_ends(given.range, type_)):
            allowed = _comparison(ends, type_)
        return f"{allowed}, null" if allowed and type_.optional else allowed


def _numbered(names: Sequence[str]) -> list[tuple[str, int]]:
    """A name may head two columns."""
    return [(name, names[:at].count(name)) for at, name in enumerate(names)]


def _stated_ends(limits: Range, type_: Type) -> list[tables.Bound]:
    largest = INT64_MAX * type_.wire_step
    low, high = (FIRST_DAY, LAST_DAY) if type_.kind == "date" else (-largest, largest)
    ends = [tables.Bound(">=", limits.low)] * (limits.low > low)
    return ends + [tables.Bound("<=", limits.high)] * (limits.high < high)


def _feel_type(type_: Type) -> str:
    return _TYPES.get(type_.kind, "number")


def _meaning(type_: Type) -> str:
    """DMN has neither units nor whole numbers."""
    if type_.kind == "rate":
        return f"{spell_type(type_)}, as a fraction: 0.1 is 10%"
    return f"{spell_type(type_)}, as a whole number" if type_.is_numeric else ""


def _literal(value: Value, type_: Type) -> str:
    if isinstance(value, Fraction):
        return f'date("{day_text(int(value))}")' if type_.kind == "date" else spell_decimal(value)
    if isinstance(value, str):
        return '"{}"'.format(value.replace("\\", "\\\\"))
    return "null" if value is None else str(value).lower()


def _test(cell: tables.Cell, type_: Type) -> str:
    match cell:
        case tables.Anything():
            return "-"
        case tables.Members(members, negated):
            listed = ", ".join(_literal(member.value, type_) for member in members)
            return f"not({listed})" if negated else listed
        case tables.Bounds(bounds):
            return _comparison(bounds, type_)
        case tables.Prefixes():
            raise AssertionError("a rule with `starts_with` has been refused")


def _comparison(bounds: Sequence[tables.Bound], type_: Type) -> str:
    lowers = sorted((b.value, b.op == ">", b.op) for b in bounds if b.op.startswith(">"))
    uppers = sorted((b.value, b.op == "<=", b.op) for b in bounds if b.op.startswith("<"))
    ends = [(op, _literal(value, type_)) for value, _, op in (*lowers[-1:], *uppers[:1])]
    if len(ends) < 2:
        return " ".join(*ends) if ends else "-"
    (above, low), (below, high) = ends
    return f"{'[' if above == '>=' else '('}{low}..{high}{']' if below == '<=' else ')'}"
