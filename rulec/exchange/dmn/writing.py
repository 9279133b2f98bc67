"""`rulec export dmn`: a rule → a DMN 1.3 model with a decision for each table and formula.

What DMN cannot say with the same meaning is refused by name.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec.structs import replace

from rulec.core import tables
from rulec.core.expressions import Number, Ref
from rulec.core.rule import RESULT, Input, ListOutput, Range, Rounding
from rulec.core.spelling import spell_type
from rulec.core.types import FIRST_DAY, INT64_MAX, LAST_DAY, Type
from rulec.documents.errors import Refused
from rulec.exchange.dmn.formulas import CALLED, Feel, Unfit, literal
from rulec.exchange.dmn.reading import CAMUNDA
from rulec.origin.formulas import spell_formula
from rulec.origin.unexpanded import NamedFormula, Unexpanded, answer_formula, limits
from rulec.origin.written import WrittenRule, WrittenTable

_NAMESPACE = "https://www.omg.org/spec/DMN/20191111/MODEL/"
_HISTORY_DAYS = "180"  # Camunda 7.20 and later deploy no decision without one
_TYPES = {"bool": "boolean", "enum": "string", "string": "string", "date": "date"}
_TYPES |= {"time": "time", "digits": "string"}
_KEYWORDS = re.compile(
    "and|or|if|then|else|for|in|return|some|every|satisfies|instance|between|function|external|null"
)
_NOT_IN_XML = re.compile("[\0-\b\v\f\x0e-\x1f\ufffe\uffff]")


def model_of(rule: WrittenRule) -> bytes:
    written = Unexpanded(rule)
    try:
        if unfit := next(_unfit_parts(written), None):
            raise Unfit(unfit)
        root = _Writer(written).definitions()
    except Unfit as what:
        raise Refused(
            f"DMN cannot say the same, since it has {what}. "
            "`rulec export xlsx` takes any rule with a table"
        ) from None
    indent(root)
    text = tostring(root, "unicode")
    if _NOT_IN_XML.search(text):
        raise Refused("it has a control character, which XML cannot hold")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _unfit_parts(written: Unexpanded) -> Iterator[str]:
    rule, origin = written.rule, written.origin
    yield from (f"`apply {each.name}`" for each in origin.applications)
    yield from (f"`elements {each.name}`" for each in rule.lists)
    ranges = {guard.condition: guard.value for guard in origin.guards.values()}
    yield from (
        f"`constraint {spell_formula(it)}`" for it in origin.constraints if it not in ranges
    )
    # DMN can limit only what a table tests, and only by the values that it lists.
    inputs = {given.name for given in rule.inputs}
    tested = {name for group in written.sets for name in group.inputs}
    for condition, name in ranges.items():
        if name not in inputs & tested:
            yield f"a `range` that refuses a call unless `{spell_formula(condition)}`"
    for group in written.sets:
        policy = origin.tables[group.name].policy
        if policy in ("min", "max") and not all(each.type.is_numeric for each in group.outputs):
            yield f"`policy {policy}` on what is no number"
        cells = (cell for _, row in group.tried() for cell in row.cells)
        yield from ("`starts_with`" for cell in cells if isinstance(cell, tables.Prefixes))
    outputs = [output.name for output in rule.outputs]
    yield from (
        f"an input and an output named `{g.name}`" for g in rule.inputs if g.name in outputs
    )
    for name in (*written.types, *outputs, *(group.name for group in written.sets)):
        if _KEYWORDS.fullmatch(name):
            yield f"the name `{name}`, a word of FEEL"


@contextmanager
def _within(part: str) -> Iterator[None]:
    try:
        yield
    except Unfit as what:
        raise Unfit(f"{what}, in `{part}`") from None


def _with_text(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(SubElement(parent, tag, attributes), "text").text = text


def _describe(parent: Element, text: str) -> None:
    if text:
        SubElement(parent, "description").text = text


class _Writer:
    def __init__(self, written: Unexpanded) -> None:
        self._written, self._rule, self._types = written, written.rule, written.types
        rule = written.rule
        self._root = Element("definitions", xmlns=_NAMESPACE, id="definitions", name=rule.name)
        self._inputs = {given.name: given for given in rule.inputs}
        self._outputs = {o.name if isinstance(o, ListOutput) else o.value: o for o in rule.outputs}
        self._is_read = {name for item in written.items for name in written.reads(item)}
        self._taken = {*self._types, *(output.name for output in rule.outputs)}
        # For each value, the expression that reads it and the id of what supplies it.
        self._read = {g.name: (g.name, f"input_{at}") for at, g in enumerate(rule.inputs, 1)}
        self._feel = Feel(written, lambda name: self._read[name][0])
        self._count = 0

    def definitions(self) -> Element:
        rule, root = self._rule, self._root
        root.set("namespace", f"urn:rulec:{rule.origin.alias}")
        root.set("xmlns:camunda", CAMUNDA)
        _describe(root, rule.origin.description)
        for item in self._written.in_running_order():
            if isinstance(item, NamedFormula):
                with _within(item.keyword + f" {item.name}" * (item.name != RESULT)):
                    self._formula(item)
            else:
                assert isinstance(item, tables.DefinitionSet)  # all else has been refused
                with _within(f"table {item.name}"):
                    self._set(item)
        for given in rule.inputs:
            element = SubElement(root, "inputData", id=self._read[given.name][1], name=given.name)
            _describe(element, _meaning(given.type))
            SubElement(element, "variable", name=given.name, typeRef=_feel_type(given.type))
        code = " ".join(re.sub(r'"[^"]*"', "", each.text or "") for each in root.iter("text"))
        for name in self._taken.intersection(CALLED):
            if re.search(rf"\b{name}\(", code):
                raise Unfit(f"the name `{name}`, which hides a function of FEEL")
        return root

    def _new_name(self, name: str, ending: str) -> str:
        name += ending
        while name in self._taken:
            name += ending
        self._taken.add(name)
        return name

    def _name_of(self, value: str, is_final: bool) -> str:
        """An output's name is kept for its final value."""
        output = self._outputs.get(value)
        name = output.name if output else value
        is_an_outputs = any(each.name == name for each in self._rule.outputs)
        return (
            self._new_name(name, "_exact") if is_an_outputs and not (output and is_final) else name
        )

    def _rounding(self, value: str) -> Rounding | None:
        return output.rounding if (output := self._outputs.get(value)) else None

    def _decision(self, name: str, type_: Type | None, reads: Sequence[str]) -> Element:
        self._count += 1
        decision = SubElement(self._root, "decision", id=f"decision_{self._count}", name=name)
        decision.set("camunda:historyTimeToLive", _HISTORY_DAYS)
        variable = SubElement(decision, "variable", name=name)
        if type_ and not type_.is_list:
            variable.set("typeRef", _feel_type(type_))
        for supplier in dict.fromkeys(self._read[read][1] for read in reads):
            tag = "requiredInput" if supplier.startswith("input") else "requiredDecision"
            SubElement(SubElement(decision, "informationRequirement"), tag, href=f"#{supplier}")
        return decision

    def _expression(
        self, name: str, type_: Type, reads: Sequence[str], text: str
    ) -> tuple[str, str]:
        """Adds a decision, and gives what reads it and its id."""
        decision = self._decision(name, type_, reads)
        expression = SubElement(decision, "literalExpression")
        _describe(expression, spell_type(type_) * type_.is_numeric)
        SubElement(expression, "text").text = text
        return name, decision.attrib["id"]

    def _formula(self, item: NamedFormula) -> None:
        """What reads an output gets it before its rounding."""
        rounding = self._rounding(item.name)
        is_final = not (rounding and item.name in self._is_read)
        text = self._feel.value(item.formula, item.type, rounding if is_final else None)
        name, reads = self._name_of(item.name, is_final), self._written.reads(item)
        self._read[item.name] = self._expression(name, item.type, reads, text)
        if not is_final:
            self._round(item.name)

    def _round(self, value: str) -> None:
        output = self._outputs[value]
        text = self._feel.value(Ref(value), output.type, output.rounding)
        self._expression(output.name, output.type, [value], text)

    def _set(self, group: tables.DefinitionSet) -> None:
        """A table under which several rules match may have only one output in DMN."""
        text, columns = self._written.origin.tables[group.name], range(len(group.outputs))
        for chosen in [columns] if text.policy in ("unique", "first") else [[at] for at in columns]:
            unrounded = [at for at in chosen if self._needs_rounding(group, at)]
            if text.policy == "collect":
                self._list(group, chosen[0], bool(unrounded))
                continue
            names = {
                at: self._name_of(group.outputs[at].name, at not in unrounded) for at in chosen
            }
            self._table(group, names)
            for at in unrounded:
                self._round(group.outputs[at].name)

    def _needs_rounding(self, group: tables.DefinitionSet, at: int) -> bool:
        if not (rounding := self._rounding(group.outputs[at].name)):
            return False
        if self._written.origin.tables[group.name].graduated:
            return True
        cells = group.column(at)
        figures = (cell.value for cell in cells if isinstance(cell, Number))
        return Ref in map(type, cells) or any(figure % rounding.grid for figure in figures)

    def _list(self, group: tables.DefinitionSet, at: int, is_rounded: bool) -> None:
        """With no match, a table gives null and not the empty list."""
        column = group.outputs[at]
        hits = self._new_name(column.name, "_hits")
        self._table(group, {at: hits}, self._rounding(column.name) if is_rounded else None)
        name, text = self._name_of(column.name, True), f"if {hits} = null then [] else {hits}"
        self._read[column.name] = self._expression(name, column.type, [column.name], text)

    def _table(
        self, group: tables.DefinitionSet, names: dict[int, str], rounding: Rounding | None = None
    ) -> None:
        """`names` are those of the output columns to write, by their positions."""
        written, outputs = self._written, {at: group.outputs[at] for at in names}
        if sliced := written.origin.tables[group.name].graduated:  # its columns hold prices
            outputs = {at: replace(it, type=self._types[it.name]) for at, it in outputs.items()}
            bands = _bands(group.tables[0], sliced)
        first, *others = names
        name = names[first]
        if others:
            name = self._new_name(group.name, "_table") if group.name in self._taken else group.name
        reads = [n for each in group.tables for at in names for n in written.deciding(each, at)]
        decision = self._decision(name, None if others else outputs[first].type, reads)
        id_, policy = decision.attrib["id"], written.origin.tables[group.name].policy
        table = SubElement(decision, "decisionTable", _hit_policy(group, policy), id=f"{id_}_table")
        keys = {each.name: _numbered(each.inputs) for each in group.tables}
        columns = list(dict.fromkeys(key for each in keys.values() for key in each))
        for tested, _ in columns:
            column = SubElement(table, "input", label=tested)
            feel_type = _feel_type(self._types[tested])
            _with_text(column, "inputExpression", self._read[tested][0], typeRef=feel_type)
            if tested in self._inputs and (allowed := self._allowed(self._inputs[tested])):
                _with_text(column, "inputValues", allowed)
        for at, output in outputs.items():
            column = SubElement(table, "output", name=names[at], typeRef=_feel_type(output.type))
            is_sent = output.name in self._outputs and names[at] == output.name
            _describe(column, _meaning(replace(output.type, is_list=False), is_sent))

        def add_rule(label: str, tests: Sequence[str], answers: Sequence[str]) -> None:
            number = len(table) - len(columns) - len(outputs) + 1
            entry = SubElement(table, "rule", id=f"{id_}_rule_{number}")
            _describe(entry, label)
            for tag, texts in ("inputEntry", tests), ("outputEntry", answers):
                for text in texts:
                    _with_text(entry, tag, text)

        for owner, row in group.tried():
            text = written.origin.tables[owner.name]
            cells = zip(keys[owner.name], row.cells, text.rows[row.number].cells, strict=True)
            tests = {
                key: self._test(cell, it, text, self._types[key[0]]) for key, cell, it in cells
            }
            if sliced:
                ends, cell = bands[row.number], row.outputs[first]
                tests[sliced, 0] = f"> {literal(ends[0], self._types[sliced])}" if ends[0] else "-"
                amount = cell.value if isinstance(cell, Number) else answer_formula(text, cell)
                assert amount is not None
                price = self._feel.price(amount, group.outputs[first].type)
                answers = [self._feel.band(sliced, ends, price, outputs[first].type)]
            else:
                answers = [
                    self._answer(row.outputs[at], text, it.type, rounding)
                    for at, it in outputs.items()
                ]
            add_rule(text.rows[row.number].label, [tests.get(key, "-") for key in columns], answers)
        if policy == "sum":
            add_rule("With no match, the sum would be null.", ["-"] * len(columns), ["0"])
        for at, output in outputs.items():
            self._read[output.name] = name + f".{names[at]}" * bool(others), id_

    def _test(self, cell: tables.Cell, text: str, table: WrittenTable, type_: Type) -> str:
        if not (compared := [self._feel.comparison(type_, *each) for each in limits(table, text)]):
            return _test(cell, type_)
        bounds = cell.bounds if isinstance(cell, tables.Bounds) else ()
        if isinstance(cell, tables.Members) and not cell.negated:  # of an ordered enum
            listed = " or ".join(f"? = {literal(each.value, type_)}" for each in cell.members)
            compared.insert(0, f"({listed or 'false'})")
        return " and ".join([*(f"? {b.op} {literal(b.value, type_)}" for b in bounds), *compared])

    def _answer(
        self, cell: tables.OutputCell, table: WrittenTable, type_: Type, rounding: Rounding | None
    ) -> str:
        if formula := answer_formula(table, cell):
            return self._feel.value(formula, type_, rounding)
        assert not isinstance(cell, Ref)
        if rounding and isinstance(cell, Number) and cell.value % rounding.grid:
            raise Unfit("an item that is not on its output's grid")
        return literal(cell.value, type_)

    def _allowed(self, given: Input) -> str:
        type_, allowed = given.type, ""
        if type_.kind == "enum":
            names = self._written.accepted_values(given.name, type_)
            allowed = ", ".join(literal(each, type_) for each in names)
        elif type_.kind == "bool" and type_.optional:
            allowed = "true, false"
        elif given.range and (ends := _stated_ends(given.range, type_)):
            allowed = _comparison(ends, type_)
        return f"{allowed}, null" if allowed and type_.optional else allowed


def _hit_policy(group: tables.DefinitionSet, policy: str) -> dict[str, str]:
    if policy in ("sum", "min", "max"):
        return {"hitPolicy": "COLLECT", "aggregation": policy.upper()}
    if policy == "graduated":
        return {"hitPolicy": "COLLECT", "aggregation": "SUM"}
    if policy == "collect":  # COLLECT leaves the order of its list open
        return {"hitPolicy": "RULE ORDER"}
    is_unique = all(each.policy == "unique" and not each.overrides for each in group.tables)
    return {"hitPolicy": "UNIQUE" if is_unique else "FIRST"}


def _bands(table: tables.Table, sliced: str) -> dict[int, tuple[Fraction, Fraction | None]]:
    """For each row, the upper limit of the band below it, or 0, and its own."""
    at, starts, uppers = table.inputs.index(sliced), {}, {}
    for row in table.rows:
        cell = row.cells[at]
        bounds = [(b.op, b.value) for b in cell.bounds] if isinstance(cell, tables.Bounds) else []
        if isinstance(cell, tables.Members):
            values = [it.value for it in cell.members if isinstance(it.value, Fraction)]
            bounds = [(">=", min(values)), ("<=", max(values))]
        above = ((value, op == ">") for op, value in bounds if op[0] == ">")
        starts[row.number] = max(above, default=(Fraction(0), False))
        uppers[row.number] = min((value for op, value in bounds if op == "<="), default=None)
    limits = {limit for limit in uppers.values() if limit is not None}
    return {
        number: (max([Fraction(0), *(it for it in limits if (it, True) <= start)]), uppers[number])
        for number, start in starts.items()
    }


def _numbered(names: Sequence[str]) -> list[tuple[str, int]]:
    """A name may head two columns."""
    return [(name, names[:at].count(name)) for at, name in enumerate(names)]


def _stated_ends(ends: Range, type_: Type) -> list[tables.Bound]:
    largest = INT64_MAX * type_.wire_step
    low, high = (FIRST_DAY, LAST_DAY) if type_.kind == "date" else (-largest, largest)
    stated = [tables.Bound(">=", ends.low)] * (ends.low > low)
    return stated + [tables.Bound("<=", ends.high)] * (ends.high < high)


def _feel_type(type_: Type) -> str:
    return _TYPES.get(type_.kind, "number")


def _meaning(type_: Type, is_sent: bool = True) -> str:
    """DMN has neither units nor whole numbers."""
    if type_.kind == "rate":
        return f"{spell_type(type_)}, as a fraction: 0.1 is 10%"
    if type_.kind == "digits":
        return f"text of exactly {type_.width} digits"
    if type_.kind == "time":
        return "a whole minute"
    if type_.step:
        return f"{spell_type(type_)}, in that unit and not as a count of steps"
    return spell_type(type_) + ", as a whole number" * is_sent if type_.is_numeric else ""


def _test(cell: tables.Cell, type_: Type) -> str:
    match cell:
        case tables.Anything():
            return "-"
        case tables.Members(members, negated):
            listed = ", ".join(literal(member.value, type_) for member in members)
            return f"not({listed})" if negated else listed
        case tables.Bounds(bounds):
            return _comparison(bounds, type_)
        case tables.Prefixes():
            raise AssertionError("a rule with `starts_with` has been refused")


def _comparison(bounds: Sequence[tables.Bound], type_: Type) -> str:
    lowers = sorted((b.value, b.op == ">", b.op) for b in bounds if b.op.startswith(">"))
    uppers = sorted((b.value, b.op == "<=", b.op) for b in bounds if b.op.startswith("<"))
    ends = [(op, literal(value, type_)) for value, _, op in (*lowers[-1:], *uppers[:1])]
    if len(ends) < 2:
        return " ".join(*ends) if ends else "-"
    (above, low), (below, high) = ends
    return f"{'[' if above == '>=' else '('}{low}..{high}{']' if below == '<=' else ')'}"
