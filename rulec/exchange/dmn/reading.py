"""A model's XML → its decision tables, each after those that it reads."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple
from xml.etree.ElementTree import Element

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.documents.safe_xml import parsed_xml
from rulec.exchange.dmn.feel import ANYTHING, Constant, Test, read_constant, read_test
from rulec.front.syntax.limits import MAX_COLUMNS

CAMUNDA = "http://camunda.org/schema/1.0/dmn"
_INPUT_VARIABLE = f"{{{CAMUNDA}}}inputVariable"  # names a column whose expression is empty
_POLICIES = ("UNIQUE", "FIRST", "ANY", "PRIORITY")
_UNTYPED = ("", "any", "<undefined>")  # the last is what KIE's editor writes
_KINDS = {
    **dict.fromkeys(("number", "integer", "int", "long", "double", "decimal"), "number"),
    "string": "string",
    "boolean": "boolean",
    "date": "date",
    **dict.fromkeys(_UNTYPED, ""),
}
_OTHER_LOGIC = (
    "literalExpression|context|invocation|relation|list|functionDefinition|conditional|filter|for"
    "|every|some"
)
_WORD = r"(?!(?:and|or|not|if|in|between|instance|true|false|null)\b)[^\W\d]\w*"
_PATH = re.compile(rf"{_WORD}(?:[ .]{_WORD}| \d+)*")


class Column(NamedTuple):
    value: str  # the same for every column that reads or gives one value
    label: str
    kind: str  # number, string, boolean or date; empty if the model does not say
    allowed: tuple[Test, ...]  # the table's own list comes first
    default: Constant = None


class Entry(NamedTuple):
    """What DMN calls a rule."""

    number: int
    tests: Sequence[Test]
    answers: Sequence[Constant]
    note: str


class Decision(NamedTuple):
    name: str
    policy: str
    inputs: Sequence[Column]
    outputs: Sequence[Column]
    entries: Sequence[Entry]


@contextmanager
def about(location: str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise Refused(f"{location}: {refusal}") from None


def read_decisions(data: bytes, wanted: str | None) -> list[Decision]:
    root = _root(data)
    model = _Model(root)
    if wanted is not None and wanted not in model.decisions:
        known = ", ".join(map(quoted, model.decisions))
        raise Refused(f"it has no decision {quoted(wanted)}; it has {known}")
    decisions: dict[str, Decision] = {}
    required: dict[str, list[str]] = {}
    waiting = list(model.decisions) if wanted is None else [wanted]
    for name in waiting:
        if name not in decisions:
            with about(f"decision {quoted(name)}"):
                decisions[name] = model.decision(name)
            read = (model.givers.get(column.value) for column in decisions[name].inputs)
            required[name] = [giver for giver in read if giver]
            waiting += required[name]
    try:
        return [decisions[name] for name in TopologicalSorter(required).static_order()]
    except CycleError as cycle:
        raise Refused(f"the decision {quoted(cycle.args[1][0])} depends on itself") from None


def _root(data: bytes) -> Element:
    root = parsed_xml(data)
    namespace, _, tag = root.tag.rpartition("}")
    if tag != "definitions" or "/DMN/" not in namespace:
        raise Refused(f"it is not a DMN model: its root is {quoted(root.tag)}")
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{namespace}}}")
    return root


def _name(element: Element) -> str:
    return " ".join((element.get("name") or element.get("id") or "").split())


def _text(element: Element | None) -> str:
    return "" if element is None else element.findtext("text", "").strip()


def _refuse_other_languages(*elements: Element) -> None:
    for element in elements:
        if "feel" not in (language := element.get("expressionLanguage", "FEEL")).lower():
            raise Refused(f"the expression language {quoted(language)} is not supported")


class _Model:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._types = {_name(each): each for each in root.iterfind("itemDefinition")}
        self._inputs = {_name(each): each for each in root.iterfind("inputData")}
        self.decisions = {_name(each): each for each in root.iterfind("decision")}
        if not self.decisions:
            raise Refused("it has no decision")
        if len(self.decisions) < len(root.findall("decision")):
            raise Refused("two of its decisions have the same name")
        self._by_reference = {f"#{each.get('id')}": name for name, each in self.decisions.items()}
        self.givers = {value: name for name in self.decisions for value in self._given_by(name)}

    def _given_by(self, name: str) -> list[str]:
        outputs = self.decisions[name].findall("decisionTable/output")
        return [f"{name}.{_name(each)}" for each in outputs] if len(outputs) > 1 else [name]

    def decision(self, name: str) -> Decision:
        element = self.decisions[name]
        if (table := element.find("decisionTable")) is None:
            logic = next((e.tag for e in element if re.fullmatch(_OTHER_LOGIC, e.tag)), None)
            found = f"its `{logic}` is not supported" if logic else "it has no decision table"
            raise Refused(f"{found}. Only tables are read; `--decision` chooses one")
        if (policy := table.get("hitPolicy", "UNIQUE")) not in _POLICIES:
            raise Refused(
                f"the hit policy {quoted(policy)} is not supported; {', '.join(_POLICIES)} are"
            )
        _refuse_other_languages(self._root, *table.iter())
        known = self._required_values(element)
        inputs = [self._input(each, known) for each in table.iterfind("input")]
        outputs = list(self._outputs(name, table))
        if not outputs or len(inputs) + len(outputs) > MAX_COLUMNS:
            raise Refused(f"a table needs an output, and may have at most {MAX_COLUMNS} columns")
        entries = [
            _entry(number, each, inputs, outputs)
            for number, each in enumerate(table.iterfind("rule"), 1)
        ]
        if not entries:
            raise Refused("its table has no rules")
        return Decision(name, policy, inputs, outputs, entries)

    def _required_values(self, decision: Element) -> dict[str, str]:
        """Some tools read them by an output's name or a decision's id."""
        known = {}
        for requirement in decision.iterfind("informationRequirement/requiredDecision"):
            reference = requirement.get("href", "").removeprefix(self._root.get("namespace", ""))
            if not (name := self._by_reference.get(reference)):
                raise Refused(f"it requires {quoted(reference)}, which is not in this file")
            outputs = self.decisions[name].iterfind("decisionTable/output")
            known[reference[1:]] = name
            for output, value in zip(outputs, self._given_by(name), strict=False):
                known[_name(output)] = known[f"{reference[1:]}.{_name(output)}"] = value
        return known

    def _input(self, element: Element, required: dict[str, str]) -> Column:
        expression = element.find("inputExpression")
        text = " ".join((_text(expression) or element.get(_INPUT_VARIABLE, "")).split())
        if text not in self._inputs and text not in self.givers:
            text = required.get(text, text)
        head, *fields = [text] if text in self._inputs else text.split(".")
        if text not in self.givers and (head in self.decisions and head not in self._inputs):
            raise Refused(f"{quoted(text)} is not an output of the table {quoted(head)}")
        if not (text in self._inputs or text in self.givers or _PATH.fullmatch(text)):
            raise Refused(
                f"the input expression {quoted(text)} is not supported: it may only be a name"
            )
        with about(f"input {quoted(text)}"):
            kind, allowed = self._type("" if expression is None else expression.get("typeRef", ""))
            if head in self._inputs:
                declared, more = self._type(_type_of(self._inputs[head]), fields)
                kind, allowed = kind or declared, allowed + more
            return Column(text, text, kind, _listed(element.find("inputValues")) + allowed)

    def _outputs(self, name: str, table: Element) -> Iterator[Column]:
        values = self._given_by(name)
        if len(set(values)) < len(values):
            raise Refused("each of its outputs needs a name of its own")
        for element, value in zip(table.iterfind("output"), values, strict=False):
            label = element.get("name") or name
            with about(f"output {quoted(label)}"):
                kind, allowed = self._type(element.get("typeRef", ""))
                fields = [label] * (len(values) > 1)
                declared, more = self._type(_type_of(self.decisions[name]), fields)
                listed = _listed(element.find("outputValues"))
                default = read_constant(_text(element.find("defaultOutputEntry")))
            yield Column(value, label, kind or declared, listed + allowed + more, default)

    def _type(self, name: str, fields: Sequence[str] = ()) -> tuple[str, tuple[Test, ...]]:
        """The kind of a type or of one of its fields, and each list of allowed values."""
        allowed: tuple[Test, ...] = ()
        item = self._named_type(name)
        passed: set[tuple[Element, int]] = set()
        while item is not None:
            if item.get("isCollection") == "true" or (item, len(fields)) in passed:
                raise Refused(f"the list or circular type {quoted(_name(item))} is not supported")
            passed.add((item, len(fields)))
            if parts := {_name(part): part for part in item.iterfind("itemComponent")}:
                if not fields:
                    raise Refused(f"the structure {quoted(_name(item))} is not supported here")
                item, fields, name = parts.get(fields[0]), fields[1:], ""
                continue
            allowed += _listed(item.find("allowedValues")) + _listed(item.find("typeConstraint"))
            item = self._named_type(name := item.findtext("typeRef", "").strip())
        if fields:
            if name.rpartition(":")[2].lower() in (*_UNTYPED, "context"):
                return "", ()
            raise Refused(f"{quoted(fields[0])} of a {quoted(name)} is not supported")
        if (kind := _KINDS.get(name.rpartition(":")[2].lower())) is None:
            raise Refused(f"the type {quoted(name)} is not supported")
        return kind, allowed

    def _named_type(self, name: str) -> Element | None:
        """DMN 1.1 puts a prefix on it."""
        return self._types.get(name if name in self._types else name.rpartition(":")[2])


def _type_of(element: Element) -> str:
    variable = element.find("variable")
    return "" if variable is None else variable.get("typeRef", "")


def _listed(element: Element | None) -> tuple[Test, ...]:
    test = read_test(_text(element))
    return () if test == ANYTHING else (test,)


def _entry(
    number: int, element: Element, inputs: Sequence[Column], outputs: Sequence[Column]
) -> Entry:
    tests, answers = element.findall("inputEntry"), element.findall("outputEntry")
    notes = [element.findtext("description", ""), *map(_text, element.iterfind("annotationEntry"))]
    with about(f"rule {number}"):
        if (len(tests), len(answers)) != (len(inputs), len(outputs)):
            raise Refused("it does not have one entry for each column")
        return Entry(
            number,
            [read_test(_text(each)) for each in tests],
            [read_constant(_text(each)) for each in answers],
            "; ".join(note for note in notes if note.strip()),
        )
