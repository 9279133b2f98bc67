"""Resolves what is visible in the whole file: enums, groups, sources, inputs and outputs."""

from collections.abc import Mapping
from functools import partial

from rulec.front.resolve import unknown
from rulec.front.resolve.resolver import Resolver, Value
from rulec.front.resolve.symbols import Kind, Symbol
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault, duplicate
from rulec.front.syntax.lexer import Token
from rulec.report.finding import say


def resolve_declarations(
    resolver: Resolver, standard: Mapping[str, Symbol], named: Mapping[str, Resolver]
) -> None:
    """`standard` has the enum of each standard module that the file imports, and `named` each
    other file that could be loaded, by its path as written.
    """
    file = resolver.file
    _standard_enums(resolver, standard)
    for line in file.shared_imports:
        _import(resolver, line, named.get(line.path.unquoted))
    _enums(resolver)
    for group in file.groups:
        _group(resolver, group)
    for unit in file.units:
        _declare(resolver, unit.name, "unit")
    for source in file.sources:
        resolver.declare(source.name, "source")
    for citer in file.citers():
        resolver.find(citer.citation.source, "source", "E012")
    for shape in file.shapes:
        resolver.declare(shape.name, "shape")
    _inputs(resolver, file.inputs, "input")
    for elements in file.elements:
        resolver.declare(elements.name, "list")
        _check_not_a_value(resolver, elements.name)
    _inputs(resolver, file.fields, "field")
    for output in file.outputs:
        symbol = resolver.declare(output.name, "output")
        value = Value(symbol, "output", symbol.span, resolver.type(output.type))
        resolver.range(output.range, value.enum)
        if resolver.outputs.setdefault(symbol.name, value) is value:
            _check_not_a_value(resolver, output.name)
    for constraint in file.constraints:
        for word in resolver.words_in(constraint):
            resolver.find(word, "input", "E018", "read")


def _standard_enums(resolver: Resolver, standard: Mapping[str, Symbol]) -> None:
    enums = resolver.namespaces["enum"]
    for path in resolver.file.standard_imports:
        if (enum := standard.get(path.text)) is None:
            resolver.fail(path, partial(unknown.module, path))
        elif enums and enum.name not in enums:
            label = say("the prefectures are already imported")
            note = say("Keep one import: under either, a rule may write either spelling.")
            resolver.fail(path, partial(Fault, "E013", path.span, label, note))
        else:
            enums[enum.name] = resolver.use(path, enum, "implied")
            resolver.imported[enum] = path.span
            continue
        resolver.import_failed = True


def _import(resolver: Resolver, line: tree.SharedImport, shared: Resolver | None) -> None:
    """An enum brings its groups."""
    known = shared.namespaces[line.kind] if shared and shared.file.is_shared else {}
    if shared is None or (symbol := known.get(line.theirs.text)) is None:
        resolver.fail(line.theirs, partial(unknown.in_shared_file, line, known))
        resolver.import_failed = True
        return
    resolver.use(line.theirs, symbol, "mentioned")
    if first := resolver.imported.get(symbol):
        resolver.fail(line.theirs, partial(duplicate, symbol.name, line.theirs.span, first))
        return
    if line.renamed:
        resolver.renamed[symbol] = resolver.new_symbol(line.renamed, line.kind)
    groups = {name: g for name, g in shared.namespaces["group"].items() if g.owner is symbol}
    for name, brought in ((line.name.text, symbol), *groups.items()):
        resolver.imported[brought] = line.name.span
        if (other := resolver.namespaces[brought.kind].setdefault(name, brought)) is not brought:
            fault = partial(duplicate, name, line.name.span, resolver.imported[other])
            resolver.fail(line.theirs, fault)


def _declare(resolver: Resolver, name: tree.Name | Token, kind: Kind) -> Symbol:
    """A clash with what is imported points at the import, since the other file is not shown."""
    symbol = resolver.declare(name, kind)
    if first := resolver.imported.get(resolver.namespaces[kind][name.text]):
        resolver.fail(name, partial(duplicate, name.text, name.span, first))
    return symbol


def _enums(resolver: Resolver) -> None:
    file, enums = resolver.file, resolver.namespaces["enum"]
    for written in file.enums:
        enum = _declare(resolver, written.name, "enum")
        enum.is_ordered, enum.shared_by = written.is_ordered, file.name.text * file.is_shared
        for value in written.values:
            symbol = resolver.declare(value.name, "enum value", namespace=enum.members)
            symbol.label = value.label.unquoted if value.label else ""
    resolver.enum_words.update(word for enum in enums.values() for word in enum.members)
    own = {name: enum for name, enum in enums.items() if not enum.is_standard}
    for word in (line.enum for line in file.imports if isinstance(line, tree.ContractImport)):
        if word.text in own:
            resolver.use(word, own[word.text], "mentioned")
        else:
            resolver.fail(word, partial(unknown.of_kind, "enum", "E013", word, own))


def _group(resolver: Resolver, written: tree.Group) -> None:
    """A group is of the first enum that has all of its members."""
    group = _declare(resolver, written.name, "group")
    candidates = enums = list(resolver.namespaces["enum"].values())
    known = []
    for word in written.members:
        if narrowed := [enum for enum in candidates if word.text in enum.members]:
            candidates = narrowed
            known.append(word)
            continue
        owner = next((enum for enum in enums if word.text in enum.members), None)
        fault = partial(unknown.group_member, word, candidates, owner)
        resolver.fail(word, Abandoned if resolver.import_failed and not owner else fault)
    for word in known:
        value = resolver.use(word, candidates[0].members[word.text], "mentioned")
        group.members[value.name] = value
    if len(known) == len(written.members):
        group.owner = candidates[0]


def _inputs(resolver: Resolver, written: list[tree.Input], kind: Kind) -> None:
    for given in written:
        symbol = resolver.declare(given.name, kind)
        value = Value(symbol, kind, symbol.span, resolver.type(given.type))
        if resolver.namespaces[kind][symbol.name] is symbol:
            _check_not_a_value(resolver, given.name)
        resolver.values.setdefault(symbol.name, value)
        resolver.range(given.range, value.enum)
        if given.projection:
            resolver.find(given.projection.path[0], "shape", "E121", "read")


def _check_not_a_value(resolver: Resolver, name: tree.Name) -> None:
    if earlier := resolver.values.get(name.text):
        resolver.fail(name, partial(duplicate, name.text, name.span, earlier.span))
