"""A model's XML → its decisions, each after those that it requires."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from xml.etree.ElementTree import Element

from rulec.documents.cells import quoted
from rulec.documents.errors import Refused
from rulec.documents.safe_xml import parsed_xml
from rulec.exchange.dmn import model
from rulec.exchange.dmn.expressions import Expression, Figure, Key, Ref, call
from rulec.exchange.dmn.feel import Lexer, Parser, from_juel
from rulec.exchange.dmn.item_types import ItemTypes, listed_values, name_of, text_of, type_of
from rulec.exchange.dmn.model import Column, Decision, Entry, Formula, LeftOut, Output, about

CAMUNDA = "http://camunda.org/schema/1.0/dmn"
_INPUT_VARIABLE = f"{{{CAMUNDA}}}inputVariable"  # Camunda 7's name for the value that a cell tests
_NAMESPACES = re.compile(rb"""(?:xmlns:\w+|namespace)=["']([^"']*)""")
_LOGIC = re.compile(
    "decisionTable|literalExpression|context|invocation|relation|list|functionDefinition"
    "|conditional|filter|for|every|some"
)
_THE_SAME_IN_ANY_LANGUAGE = re.compile(r'-?\d+(\.\d+)?|"[^"\\$]*"|[^\W\d]\w*(\.[^\W\d]\w*)*|')

_Path = tuple[str, ...]
_Scope = dict[_Path, Key]


class Model:
    """`decisions` are those that could be read, and `left_out` says why each other one was not."""

    def __init__(self, data: bytes, wanted: str | None) -> None:
        self.root = root = _root(data)
        namespaces = b" ".join(_NAMESPACES.findall(data.replace(b"\0", b"")))  # also in UTF-16
        self.is_camunda, self.is_kie = b"camunda" in namespaces, b"drools" in namespaces
        self.is_kie |= b"kie." in namespaces
        self.types = ItemTypes(root)
        self.lexer = Lexer(name_of(each) for each in root.iter() if each.get("name"))
        self.inputs = {name_of(each): each for each in root.iterfind("inputData")}
        self._elements = _decisions_by_name(root)
        self._by_id = {f"#{each.get('id')}": name for name, each in self._elements.items()}
        if wanted is not None and wanted not in self._elements:
            if f"#{wanted}" not in self._by_id:
                known = ", ".join(map(quoted, self._elements))
                raise Refused(f"it has no decision {quoted(wanted)}; it has {known}")
            wanted = self._by_id[f"#{wanted}"]
        self.wanted = wanted
        self.decisions: dict[str, Decision] = {}
        self.left_out: dict[str, str] = {}
        self._by_output: dict[str, _Scope] = {}
        for name in self._in_order():
            try:
                with model.within(name):
                    self.decisions[name] = self._decision(name)
            except LeftOut as refusal:
                self.left_out[name] = refusal.reason

    def leave_out(self, refusal: LeftOut) -> None:
        """And each decision that reads it."""
        self.left_out[refusal.decision] = refusal.reason
        del self.decisions[refusal.decision]
        for name, decision in list(self.decisions.items()):
            if lost := [key.decision for key in decision.reads() if key.decision in self.left_out]:
                self.left_out[name] = _needs(lost[0])
                del self.decisions[name]

    def _references(self, name: str) -> list[str]:
        found = self._elements[name].iterfind("informationRequirement/requiredDecision")
        return [each.get("href", "").removeprefix(self.root.get("namespace", "")) for each in found]

    def _in_order(self) -> list[str]:
        required: dict[str, list[str]] = {}
        waiting = list(self._elements) if self.wanted is None else [self.wanted]
        for name in waiting:
            if name not in required:
                required[name] = [
                    self._by_id[r] for r in self._references(name) if r in self._by_id
                ]
                waiting += required[name]
        try:
            return list(TopologicalSorter(required).static_order())
        except CycleError as cycle:
            raise Refused(f"the decision {quoted(cycle.args[1][0])} depends on itself") from None

    def _decision(self, name: str) -> Decision:
        """DMN reads a required decision by its name, Camunda 8 by its id, and Camunda 7 by the
        name of an output, even through other decisions.
        """
        scope: _Scope = {}
        by_output: _Scope = {}
        for reference in self._references(name):
            if not (other := self._by_id.get(reference)):
                raise Refused(f"it requires {quoted(reference)}, which is not in this file")
            if other in self.left_out:
                raise Refused(_needs(other))
            by_output |= self._by_output[other]
            for path, key in self._paths(other):
                scope |= {(head, *path): key for head in (other, reference[1:])}
        declared = {(n,) for n, each in self.inputs.items() if each.find("variable") is not None}
        visible = {path: key for path, key in by_output.items() if path not in declared}
        element = self._elements[name]
        reader = _Reader(self, name)
        reader.decision.results = reader.logic(element, (name,), visible | scope, type_of(element))
        self.decisions[name] = reader.decision
        own = {path: key for path, key in self._paths(name) if path}
        if (variable := element.find("variable")) is not None:
            own |= {(name_of(variable), *path): key for path, key in self._paths(name)}
        self._by_output[name] = (by_output if self.is_camunda else {}) | own
        return reader.decision

    def _paths(self, name: str) -> Iterator[tuple[_Path, Key]]:
        """Within a decision's value. A lone output may also be read as a field."""
        results = self.decisions[name].results
        yield from ((key.path[1:], key) for key in results)
        outputs = self._elements[name].findall("decisionTable/output")
        if len(outputs) == 1 and outputs[0].get("name"):
            yield (name_of(outputs[0]),), results[0]


def _needs(other: str) -> str:
    return f"it needs {quoted(other)}, which is left out"


def _root(data: bytes) -> Element:
    root = parsed_xml(data)
    namespace, _, tag = root.tag.rpartition("}")
    if tag != "definitions" or "/DMN/" not in namespace:
        raise Refused(f"it is not a DMN model: its root is {quoted(root.tag)}")
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{namespace}}}")
    return root


def _decisions_by_name(root: Element) -> dict[str, Element]:
    """Camunda lets several have one name. Those go by their ids."""
    elements = root.findall("decision")
    names = [name_of(each) for each in elements]
    found = {
        name if names.count(name) == 1 else each.get("id", ""): each
        for name, each in zip(names, elements, strict=True)
    }
    if not found:
        raise Refused("it has no decision")
    if len(found) < len(elements) or "" in found:
        raise Refused("each of its decisions needs a name or an id of its own")
    return found


class _Reader:
    """Of one decision."""

    def __init__(self, whole: Model, name: str) -> None:
        self._model, self.decision = whole, Decision(name)

    def logic(self, owner: Element, path: _Path, scope: _Scope, type_: str) -> list[Key]:
        """Adds the steps of a decision or a context's entry, and gives the keys of its value."""
        element = next((each for each in owner if _LOGIC.fullmatch(each.tag)), None)
        if element is None:
            raise Refused("it has no table, expression or context")
        match element.tag:
            case "decisionTable":
                keys = self._table(element, path, scope)
            case "literalExpression":
                keys = self._literal(element, path, scope)
            case "context":
                keys = self._context(element, path, scope)
            case _:
                raise Refused(f"its `{element.tag}` is not supported")
        for key in keys:
            self._declare(Ref(key), type_, key.path[len(path) :])
        return keys

    def _declare(
        self, value: Expression, type_: str, fields: _Path = (), is_column: bool = False
    ) -> None:
        """Camunda's editor calls each new value a string, so its entries count for more."""
        is_result = isinstance(value, Ref) and bool(value.key.decision)
        declared, _ = self._model.types.declared(type_, fields, may_be_list=is_result)
        if declared.kind == "string" and (is_column or self._model.is_camunda):
            declared = declared._replace(kind="")
        self.decision.types.append((value, declared))

    def _key(self, path: _Path) -> Key:
        return Key(self.decision.name, path)

    def _literal(self, element: Element, path: _Path, scope: _Scope) -> list[Key]:
        scope = dict(scope)
        parser = self._parser(element, scope)
        if not text_of(element).startswith("{"):
            self.decision.steps.append(Formula(self._key(path), parser.expression()))
            return [self._key(path)]
        keys: list[Key] = []
        for name, expression in parser.entries():
            if (key := self._key((*path, name))) in keys:
                raise Refused(f"it has two entries named {quoted(name)}")
            self.decision.steps.append(Formula(key, expression))
            keys.append(key)
            scope[name,] = key
        return keys

    def _context(self, element: Element, path: _Path, scope: _Scope) -> list[Key]:
        keys: list[Key] = []
        entries = element.findall("contextEntry")
        for entry in entries:
            if (variable := entry.find("variable")) is None or not name_of(variable):
                if entry is not entries[-1]:
                    raise Refused("only the last entry of a context may have no name")
                given = self.logic(entry, path, scope, "")
                if twice := set(given) & set(keys):
                    raise Refused(f"{quoted(str(min(twice)))} is both an entry and a result")
                return given
            with about(f"entry {quoted(name := name_of(variable))}"):
                if any(key.path[len(path)] == name for key in keys):
                    raise Refused("another entry has this name")
                given = self.logic(entry, (*path, name), scope, type_of(entry))
            scope = {at: key for at, key in scope.items() if at[0] != name}
            scope |= {key.path[len(path) :]: key for key in given}
            keys += given
        if not keys:
            raise Refused("its context is empty")
        return keys

    def _parser(
        self, element: Element, scope: _Scope, tested: Expression | None = None, alias: str = ""
    ) -> Parser:
        text = text_of(element)
        language = element.get("expressionLanguage") or self._model.root.get("expressionLanguage")
        if "juel" in (language := language or "FEEL").lower():
            text = from_juel(text)
        elif "feel" not in language.lower() and not _THE_SAME_IN_ANY_LANGUAGE.fullmatch(text):
            raise Refused(f"the expression language {quoted(language)} is not supported")

        def resolve(path: _Path) -> Expression:
            if tested and path[0] == alias:
                return _with_properties(tested, path[1:])
            return self._resolve(path, scope)

        return Parser(text, self._model.lexer, resolve, tested)

    def _resolve(self, path: _Path, scope: _Scope) -> Expression:
        for length in range(len(path), 0, -1):
            if key := scope.get(path[:length]):
                return _with_properties(Ref(key), path[length:])
        if any(known[0] == path[0] for known in scope):
            raise Refused(f"{quoted('.'.join(path))} is not one value of {quoted(path[0])}")
        if (given := self._model.inputs.get(path[0])) is None:
            return Ref(Key("", path))
        with about(f"input {quoted('.'.join(path))}"):
            declared, properties = self._model.types.declared(type_of(given), path[1:])
        value = Ref(Key("", path[: len(path) - len(properties)]))
        self.decision.types.append((value, declared))
        return _with_properties(value, properties)

    def _table(self, element: Element, path: _Path, scope: _Scope) -> list[Key]:
        policy = element.get("hitPolicy", "UNIQUE")
        if policy == "COLLECT":
            policy = element.get("aggregation") or policy
        if policy not in (*model.ONE_RULE_DECIDES, *model.LISTS, *model.AGGREGATORS):
            raise Refused(f"the hit policy {quoted(policy)} is not supported")
        rules, heads = element.findall("rule"), element.findall("input")
        outputs = list(self._outputs(element.findall("output"), path, scope, policy))
        if not (rules and outputs):
            raise Refused(f"its table has no {'output' if rules else 'rules'}")
        cells = [(rule.findall("inputEntry"), rule.findall("outputEntry")) for rule in rules]
        for number, (tests, answers) in enumerate(cells, 1):
            if (len(tests), len(answers)) != (len(heads), len(outputs)):
                raise Refused(f"rule {number}: it does not have one entry for each column")
        used = [n for n in range(len(heads)) if any(text_of(c[n]) not in "-" for c, _ in cells)]
        inputs = [self._input(heads[at], scope) for at in used]
        for idle in (head for at, head in enumerate(heads) if at not in used):
            with suppress(Refused):  # all that counts of it is the type that it declares
                self._input(idle, scope)
        tests_of = [
            self._tests(heads[at], column, scope, [tests[at] for tests, _ in cells])
            for at, column in zip(used, inputs, strict=True)
        ]
        entries = []
        for number, (rule, (_, answers)) in enumerate(zip(rules, cells, strict=True), 1):
            with about(f"rule {number}"):
                conditions = [next(each) for each in tests_of]
                given = [self._parser(each, scope).expression() for each in answers]
            notes = [rule.findtext("description", ""), *map(text_of, rule.iter("annotationEntry"))]
            entries.append(Entry(number, conditions, given, "; ".join(filter(str.strip, notes))))
        table = model.Table(path[-1], policy, inputs, outputs, entries, self._model.is_kie)
        self.decision.steps.append(table)
        return [output.key for output in outputs]

    def _input(self, head: Element, scope: _Scope) -> Column:
        element, label = head.find("inputExpression"), head.get("label", "")
        if element is not None and text_of(element):
            value = self._parser(element, scope).expression()
        elif alias := head.get(_INPUT_VARIABLE):
            value = self._resolve(tuple(alias.split(".")), scope)
        else:
            return Column(None, label)
        with about(f"input {quoted(text_of(element) or label)}"):
            self._declare(
                value, "" if element is None else element.get("typeRef", ""), is_column=True
            )
            allowed = listed_values(head.find("inputValues"))
        self.decision.types.append((value, model.Declared(allowed=allowed)))
        return Column(value, label or text_of(element))

    def _tests(
        self, head: Element, column: Column, scope: _Scope, cells: Sequence[Element]
    ) -> Iterator[Expression | None]:
        """Cells with one text share one condition."""
        alias, read = head.get(_INPUT_VARIABLE, "cellInput"), {}
        for cell in cells:
            if (written := (text_of(cell), cell.get("expressionLanguage"))) not in read:
                read[written] = self._parser(cell, scope, column.expression, alias).tests()
            yield read[written]

    def _outputs(
        self, elements: Sequence[Element], path: _Path, scope: _Scope, policy: str
    ) -> Iterator[Output]:
        if len({name_of(each) for each in elements}) < len(elements):
            raise Refused("each of its outputs needs a name of its own")
        if policy in model.AGGREGATORS and elements[1:]:
            raise Refused(f"COLLECT with {policy} may have only one output")
        for element in elements:
            key = self._key((*path, name_of(element)) if elements[1:] else path)
            label = element.get("name") or key.path[-1]
            with about(f"output {quoted(label)}"):
                allowed = listed_values(element.find("outputValues"))
                if policy != "COUNT":
                    self._declare(Ref(key), element.get("typeRef", ""), is_column=True)
                if policy not in ("COUNT", "SUM"):
                    self.decision.types.append((Ref(key), model.Declared(allowed=allowed)))
                entry = element.find("defaultOutputEntry")
                default = None if entry is None else self._parser(entry, scope).expression()
            is_null = isinstance(default, Figure) and default.value is None
            yield Output(key, label, next(iter(allowed), None), None if is_null else default)


def _with_properties(value: Expression, properties: Sequence[str]) -> Expression:
    for name in properties:
        value = call(f".{name}", value)
    return value
