"""Resolves what a file says about calls of its rule: machines, examples and scenarios."""

from rulec.front.resolve.items import column_words
from rulec.front.resolve.resolver import Resolver
from rulec.front.resolve.symbols import Column, Kind, Symbol, Word
from rulec.front.syntax import tree


def resolve_calls(resolver: Resolver) -> None:
    file = resolver.file
    for machine in file.machines:
        _machine(resolver, machine)
    for sequence in file.sequences:
        resolver.declare(sequence.name, "sequence", "E026")
        _grid(resolver, sequence.grid, "field", "E026")
    for scenario in file.scenarios:
        resolver.declare(scenario.name, "scenario", "E055")
        _grid(resolver, scenario.grid, "input", "E012")
    for grid in file.examples:
        _grid(resolver, grid, "input", "E012")


def _enum_of(resolver: Resolver, word: Word, kind: Kind, code: str) -> Symbol | None:
    """Resolves an input, a field or an output, and gives its enum."""
    values = resolver.outputs if kind == "output" else resolver.values
    return resolver.find(word, kind, code) and values[word.text].enum


def _machine(resolver: Resolver, machine: tree.Machine) -> None:
    resolver.declare(machine.name, "machine")
    resolver.find(machine.table, "table", "E051")
    states = None
    for given, answered in (line.words for line in machine.lines("carry")):
        states = _enum_of(resolver, given, "input", "E051")
        resolver.find(answered, "output", "E051")
    for line in machine.claims:
        if line.keyword == "held":
            for word in line.words:
                resolver.find(word, "input", "E056")
        elif line.cell:
            enum = _enum_of(resolver, line.words[0], "output", "E053")
            for word in line.cell.values:
                resolver.test(word, enum)
        elif line.keyword != "carry":
            for word in line.words + line.after:
                resolver.enum_value(word, states, "mentioned")


def _grid(resolver: Resolver, grid: tree.Grid, kind: Kind, code: str) -> None:
    """`kind` is what the headings before the arrow name."""
    for position, heading in enumerate(grid.columns):
        name, is_output = heading.name, position >= len(grid.inputs)
        resolver.type(heading.type)
        if kind == "input" and not is_output and name.text in resolver.namespaces["list"]:
            resolver.find(name, "list", code)
            column = Column(name.span, grid.rows, position)
            for cell in grid.distinct_cells(position):
                resolver.find(cell, "sequence", "E027", "read", column)
        elif enum := _enum_of(resolver, name, "output" if is_output else kind, code):
            for word, column in column_words(grid, position):
                resolver.enum_value(word, enum, "mentioned", column)
