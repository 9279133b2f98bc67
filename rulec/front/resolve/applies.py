"""Resolves an `apply`: its bindings, its outputs, and the names that it brings in."""

from collections.abc import Iterator, Mapping
from functools import partial

from rulec.core.rule import RESULT
from rulec.front.resolve import unknown
from rulec.front.resolve.resolver import Resolver, Value
from rulec.front.resolve.symbols import Column, Symbol
from rulec.front.syntax import tree
from rulec.front.syntax.faults import duplicate
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.limits import MAX_NAMES, too_much_applied


def resolve_apply(resolver: Resolver, apply: tree.Apply, callee: Resolver | None) -> None:
    resolver.declare(apply.name, "apply")
    if callee is None:  # the file cannot be read, but the names on our side still mean something
        for binding in apply.bindings:
            if binding.value.text not in resolver.namespaces["list"]:
                _binding(resolver, binding, None)
        for renaming in apply.renamings:
            resolver.define(renaming.name, "define", resolver.type(renaming.type), "E041")
        return
    theirs = callee.namespaces
    bindable = theirs["input"] | theirs["list"] | theirs["field"]
    _name_once(resolver, [binding.input for binding in apply.bindings], bindable)
    _name_once(resolver, [renaming.output for renaming in apply.renamings], theirs["output"])
    for binding in apply.bindings:
        if binding.input.text in theirs["list"]:
            resolver.find(binding.value, "list", "E041")
        else:
            given = callee.values.get(binding.input.text)
            _binding(resolver, binding, given and given.enum)
    for binding in implied_bindings(apply, callee.file):
        name, column = binding.input.text, Column(binding.input.span)
        if ours := resolver.readable(name):
            _binding(resolver, binding, callee.values[name].enum, column)
            resolver.match([(ours.symbol, callee.values[name].symbol)])
        else:
            resolver.fail(binding.value, partial(unknown.field_to_bind, binding.value), column)
    _take_in(resolver, apply, callee)
    _outputs(resolver, apply, callee)


def implied_bindings(apply: tree.Apply, callee: tree.File) -> Iterator[tree.Binding]:
    """A field of a bound list takes our value of its name, unless a line binds it.

    Its words stand where the list is bound, and are looked up under that span as a heading.
    """
    bound = {binding.input.text: binding for binding in apply.bindings}
    for elements in (each for each in callee.elements if each.name.text in bound):
        for field in (each for each in elements.fields if each.name.text not in bound):
            word = Token("WORD", field.name.text, bound[elements.name.text].input.span)
            yield tree.Binding(word, word, ())


def _name_once(resolver: Resolver, words: list[Token], known: Mapping[str, Symbol]) -> None:
    seen: dict[str, Token] = {}
    for word in words:
        if word.text not in known:
            resolver.fail(word, partial(unknown.in_applied_rule, word, known))
            continue
        resolver.use(word, known[word.text], "mentioned")
        if (first := seen.setdefault(word.text, word)) is not word:
            resolver.fail(word, partial(duplicate, word.text, word.span, first.span, "E041"))


def _binding(
    resolver: Resolver, binding: tree.Binding, theirs: Symbol | None, column: Column | None = None
) -> None:
    word, value = binding.value, resolver.readable(binding.value.text)
    is_theirs = theirs and not (value and (value.enum or word.text not in theirs.members))
    if is_theirs or not word.is_word:
        resolver.enum_value(word, theirs, "mentioned", column)
    elif (ours := resolver.read(word, "E041", column)) and theirs:
        resolver.imply(word, ours.members.values())
        _mappings(resolver, binding.mappings, ours, theirs)


def _mappings(
    resolver: Resolver, mappings: tuple[tuple[Token, Token], ...], source: Symbol, target: Symbol
) -> None:
    """Every value is passed on: as the one that `with` gives, or as its namesake."""
    unmapped = set(source.members.values())
    for word, image in mappings:
        unmapped -= {resolver.enum_value(word, source, "mentioned")}
        resolver.enum_value(image, target, "mentioned")
    known = target.members
    resolver.match((each, known[each.name]) for each in unmapped if each.name in known)


def _take_in(resolver: Resolver, apply: tree.Apply, callee: Resolver) -> None:
    """The callee's values, enums, tables and rows become visible as `APPLY:NAME`."""
    prefix, values = f"{apply.name.text}:", dict(callee.values)
    if callee.file.results and (first := next(iter(callee.outputs.values()), None)):
        # What `result` computes goes by the output's name, unless an item has that.
        if first.symbol.name in values:
            first = first._replace(symbol=Symbol("define", RESULT, RESULT, first.span))
        values[first.symbol.name] = first
    if callee.is_too_large or len(resolver.values) + len(values) > MAX_NAMES:
        resolver.is_too_large = True
        resolver.fail(apply.name, partial(too_much_applied, apply.name.span))
        return
    for name, value in values.items():
        resolver.values[prefix + name] = value._replace(span=apply.name.span)
    resolver.enum_words |= callee.enum_words
    resolver.names.applied_enums |= {prefix + n: each for n, each in callee.names.enums.items()}
    tables = callee.namespaces["table"]
    for word in apply.exceptions:
        resolver.find_table_or_row(word, tables)
    removed = {word.text for word in apply.exceptions}
    for name, symbol in tables.items():
        if removed.isdisjoint((name, name.rpartition(":")[0] if symbol.row else name)):
            resolver.namespaces["table"][prefix + name] = symbol


def _outputs(resolver: Resolver, apply: tree.Apply, callee: Resolver) -> None:
    renamings = {renaming.output.text: renaming for renaming in apply.renamings}
    for name, theirs in callee.outputs.items():
        renaming = renamings.get(name)
        enum = _enum_here(resolver, theirs.enum, renaming.name.text if renaming else name, renaming)
        if theirs.enum and enum and enum is not theirs.enum:
            resolver.imply(apply.name, enum.members.values())
            _mappings(resolver, renaming.mappings if renaming else (), theirs.enum, enum)
        if renaming:
            resolver.define(renaming.name, "define", enum, "E041")
            continue
        word, column = tree.Name(name, apply.name.span), Column(apply.name.span)
        if earlier := resolver.values.get(name):
            resolver.fail(word, partial(duplicate, name, word.span, earlier.span, "E041"), column)
            continue
        symbol = resolver.use(word, resolver.outputs.get(name, theirs).symbol, "implied", column)
        resolver.match([(symbol, theirs.symbol)])
        resolver.values[name] = Value(symbol, "define", word.span, enum)


def _enum_here(
    resolver: Resolver, theirs: Symbol | None, name: str, renaming: tree.Renaming | None
) -> Symbol | None:
    """The enum of an applied rule's output: the stated one, that of our output of its name, the
    only one of ours that suits its `with`, or else its own.
    """
    stated = resolver.type(renaming.type) if renaming else None
    output = resolver.outputs.get(name)
    if theirs is None or stated or (output and output.enum):
        return theirs and (stated or (output.enum if output else None))
    if renaming and renaming.mappings:
        images = {word.as_word().text: image.as_word().text for word, image in renaming.mappings}
        ours = resolver.namespaces["enum"].values()
        for wanted in {images.get(value, value) for value in theirs.members}, {*images.values()}:
            if len(suited := [enum for enum in ours if wanted <= enum.members.keys()]) == 1:
                return suited[0]
    return (resolver.names.imported_enum if theirs.is_standard else None) or theirs
