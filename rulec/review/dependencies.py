"""Describes which values decide which: value by value as JSON, and item by item as a picture."""

from collections.abc import Iterator
from typing import Any

from rulec.core.rule import RESULT, Definition, ListOutput, Range
from rulec.core.spelling import spell_type
from rulec.core.tables import DefinitionSet
from rulec.core.types import Type
from rulec.evaluate.wire import wire_value
from rulec.origin.formulas import spell_formula
from rulec.origin.unexpanded import (
    NamedFormula,
    NamedReduction,
    Unexpanded,
    WrittenItem,
    names_given,
)
from rulec.origin.written import Origin, WrittenRule
from rulec.report.document import Arrow, Box, Picture
from rulec.report.finding import say
from rulec.report.inline import Text, listed, named
from rulec.review.phrases import shown_name

FORMAT_VERSION = 1

_Json = dict[str, Any]


def describe_graph(rule: WrittenRule, source_sha256: str) -> _Json:
    from rulec.targets.api import preconditions  # slow to import, and a picture needs none

    # A `result` line goes by its output's name, unless it reads a value of the same name.
    first, written = rule.outputs[0], Unexpanded(rule)
    renamed = {} if first.name in written.types else {RESULT: first.name}
    machine = rule.machine
    return {
        "v": FORMAT_VERSION,
        "rule": rule.name,
        "alias": rule.origin.alias,
        "version": rule.origin.version,
        "source_sha256": source_sha256,
        "nodes": list(_nodes(written, renamed)),
        "edges": list(_edges(written, renamed)),
        "preconditions": list(preconditions(rule)),
        "carry": machine and {"in": machine.carry_in, "out": machine.carry_out},
    }


def _reported(rule: WrittenRule) -> set[str]:
    return {each.name if isinstance(each, ListOutput) else each.value for each in rule.outputs}


def _nodes(written: Unexpanded, renamed: dict[str, str]) -> Iterator[_Json]:
    rule, reported = written.rule, _reported(written.rule)
    guards = {it.value: spell_formula(it.condition) for it in rule.origin.guards.values()}

    def node(name: str, kind: str, type_: Type | None, limits: Range | None) -> _Json:
        shown, ends = renamed.get(name, name), None
        alias = (rule.origin.aliases if type_ else rule.origin.list_aliases)[shown]
        if type_ and limits:
            ends = {"min": wire_value(limits.low, type_), "max": wire_value(limits.high, type_)}
        typed = {"type": type_ and spell_type(type_), "range": ends, "output": name in reported}
        more = {"over": written.per_element.get(name), "guard": guards.get(name)}
        return {"name": shown, "alias": alias, "kind": kind, **typed, **more, "by": []}

    yield from (node(given.name, "input", given.type, given.range) for given in rule.inputs)
    for elements in rule.lists:
        yield node(elements.name, "sequence", None, None)
        yield from (node(it.name, "element", it.type, it.range) for it in elements.fields)
    for item in written.items:
        by = {"by": [{"kind": kind, "name": name} for kind, name in _makers(item, rule.origin)]}
        claim = item.claim if isinstance(item, NamedFormula | Definition) else None
        limits = item.written.range if isinstance(item, NamedReduction) else claim
        yield from (node(it, "value", written.types[it], limits) | by for it in names_given(item))


def _makers(item: WrittenItem, origin: Origin) -> list[tuple[str, str]]:
    match item:
        case DefinitionSet(tables):
            return [
                ("clause" if origin.tables[t.name].is_clause else "table", t.name) for t in tables
            ]
        case NamedFormula() | Definition():
            return [(item.keyword, item.name)]
        case NamedReduction():
            return [(item.written.keyword, item.name)]


def _edges(written: Unexpanded, renamed: dict[str, str]) -> Iterator[_Json]:
    def edge(start: str, end: str, kind: str, via: str) -> _Json:
        start, end = renamed.get(start, start), renamed.get(end, end)
        return {"from": start, "to": end, "kind": kind, "via": via}

    for elements in written.rule.lists:
        yield from (edge(elements.name, f.name, "walk", elements.name) for f in elements.fields)
    for item in written.items:
        if over := _counted_whole(item):
            yield edge(over, names_given(item)[0], "walk", names_given(item)[0])
        if not isinstance(item, DefinitionSet):
            for name in written.reads(item):
                walks = name in written.per_element and isinstance(item, NamedReduction)
                yield edge(name, item.name, "walk" if walks else "reads", item.name)
            continue
        for table in item.tables:
            for at, column in enumerate(item.outputs):
                read = written.deciding(table, at)
                yield from (edge(name, column.name, "reads", table.name) for name in read)


def _counted_whole(item: WrittenItem) -> str:
    """The list of a count without `where`, which reads no value."""
    if isinstance(item, NamedReduction) and not (item.written.column or item.written.where):
        return item.written.over
    return ""


def flow_picture(rule: WrittenRule) -> Picture:
    boxes = [Box([named(given.name)], "input") for given in rule.inputs]
    for elements in rule.lists:
        within = say("in each of `{name}`", name=elements.name)
        boxes += [Box([named(given.name), within], "input") for given in elements.fields]
    box_of = {given.name: at for at, given in enumerate((*rule.inputs, *rule.fields))}
    written, reported = Unexpanded(rule), _reported(rule)
    arrows: list[Arrow] = []
    for item in written.in_running_order():
        counted = (
            it.name
            for each in rule.lists
            if each.name == _counted_whole(item)
            for it in each.fields
        )
        starts = dict.fromkeys(box_of[name] for name in (*written.reads(item), *counted))
        arrows += (Arrow(start, len(boxes)) for start in starts)
        bound = names_given(item)
        box_of |= dict.fromkeys(bound, len(boxes))
        lines = [listed(named(shown_name(rule, name)) for name in bound), _how(item)]
        boxes.append(Box(lines, "item" if reported.isdisjoint(bound) else "output"))
    return Picture(say("What decides what"), boxes, arrows)


def _how(item: WrittenItem) -> Text:
    match item:
        case DefinitionSet(tables):
            return say("from {tables}", tables=listed(named(table.name) for table in tables))
        case NamedFormula() | Definition():
            return say("by a formula")
        case NamedReduction():
            return {
                "sum": say("a total"),
                "count": say("a count"),
                "min": say("the least in the list"),
                "max": say("the greatest in the list"),
                "fold": say("by going through the list"),
            }[item.written.keyword]
