"""The faults of names that mean nothing where they are written.

A namespace goes on growing after the name is met, so `above` says how much of it was declared then.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from rulec.core.units import KINDS_WITH_UNITS
from rulec.front.resolve.standard import STANDARD_MODULES
from rulec.front.resolve.symbols import Kind, Symbol, Word
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, listed, nearest
from rulec.front.syntax.rewriting import result_as_define
from rulec.front.syntax.words import PLAIN_TYPES, SHADOWED_TYPES
from rulec.report.finding import Prose, say


def of_kind(kind: Kind, code: str, word: Word, known: Iterable[str]) -> Fault:
    name = word.text
    if kind == "list":
        note = say("`over` takes the name on one of the rule's `elements` lines.")
        return Fault(code, word.span, say("no list is named `{name}`", name=name), note)
    label = {
        "input": say("`{name}` is not an input", name=name),
        "output": say("`{name}` is not an output", name=name),
        "field": say("`{name}` is not a field of the elements", name=name),
        "enum": say("no enum named `{name}` is declared in this file", name=name),
    }.get(kind, say("no `{keyword}` is named `{name}`", keyword=kind, name=name))
    return Fault(code, word.span, label, *nearest(name, known))


def module(word: Word) -> Fault:
    paths = [f"std/{path}" for path in STANDARD_MODULES]
    notes = nearest(f"std/{word.text}", paths) or (say("There are {paths}.", paths=listed(paths)),)
    return Fault("E013", word.span, say("there is no such namespace"), *notes)


def in_shared_file(line: tree.SharedImport, known: Collection[str]) -> Fault:
    name = line.theirs.text
    label = say("that file has no {kind} named `{name}`", kind=line.kind, name=name)
    has = [say("It has {names}.", names=listed(known))] if known else []
    return Fault("E013", line.theirs.span, label, *nearest(name, known), *has)


def type_(word: Word, enums: Mapping[str, Symbol]) -> Fault:
    known = [*PLAIN_TYPES, *SHADOWED_TYPES, "rate", *sorted(KINDS_WITH_UNITS), *enums]
    notes = alias_notes(word.text, enums.values()) or nearest(word.text, known)
    return Fault("E012", word.span, say("no type is named `{name}`", name=word.text), *notes)


def group_member(word: Word, candidates: list[Symbol], owner: Symbol | None) -> Fault:
    """`candidates` are the enums that have the members before it; `owner` has this one."""
    if owner:
        label = say("this is a value of `{enum}`", enum=owner.name)
        note = say("A group's members are of one enum, here `{enum}`.", enum=candidates[0].name)
        return Fault("E103", word.span, label, note)
    known = [spelling for enum in candidates for spelling in enum.members]
    label = say("no enum has a value named `{name}`", name=word.text)
    return Fault("E012", word.span, label, *nearest(word.text, known))


def incomplete(word: Word, code: str) -> Fault:
    note = say("A value can be read only below the last table or clause that defines it.")
    return Fault(code, word.span, say("`{name}` is not complete yet", name=word.text), note)


def value(
    word: Word, code: str, is_enum_word: bool, file: tree.File, known: Iterable[str], above: int
) -> Fault:
    name = word.text
    result = next((each for each in file.results if each.output.text == name), None)
    if result and result.output.span.line != word.span.line:
        note = say(
            "Write it as a `define`, above what reads it. The output still takes its value, "
            "and what is read is that value before the output's rounding."
        )
        fault = result_as_define(code, file, result, say("a `result` cannot be read"), note)
        return fault.also(word.span, say("it is read here"))
    notes: tuple[Prose, ...]
    declared = next((each for each in file.value_names() if name in (each.text, each.alias)), None)
    if declared and declared.text == name:
        notes = (say("An item reads only the inputs and what the items above it compute."),)
    elif declared:
        notes = (_alias_note(declared.text),)
    elif name == "none":
        notes = (say("Test for an absent value in a table's cell, with `none`."),)
    elif any(group.name.text == name for group in file.groups):
        notes = (
            say(
                "A group is tested in a table's cell. "
                "Here, test each value and join them with `or`."
            ),
        )
    elif is_enum_word:
        notes = (say("`{name}` is an enum value. Test for it in a table's cell.", name=name),)
    else:
        notes = nearest(name, islice(known, above))
    label = say("no value named `{name}` is declared above", name=name)
    return Fault(code, word.span, label, *notes)


def table_or_row(word: Word, known: Mapping[str, Symbol], above: int) -> Fault:
    symbols = dict(islice(known.items(), above))
    tables = [name for name, symbol in symbols.items() if symbol.kind == "table"]
    table, _, label = word.text.rpartition(":")
    if table not in tables:
        message = say("no table or clause named `{name}` is declared above", name=word.text)
        return Fault("E035", word.span, message, *nearest(word.text, tables))
    labels = (row.name for name, row in symbols.items() if name == f"{table}:{row.name}")
    message = say("`{table}` has no row labelled `{label}`", table=table, label=label)
    return Fault("E035", word.span, message, *nearest(label, labels))


def in_applied_rule(word: Word, known: Collection[str]) -> Fault:
    label = say("the applied rule has no `{name}` to put here", name=word.text)
    note = say("It has {names}.", names=listed(known))
    return Fault("E041", word.span, label, *nearest(word.text, known), note)


def field_to_bind(word: Word) -> Fault:
    label = say("nothing here is named like its field `{name}`", name=word.text)
    note = say("Add a line such as `{name} = VALUE`.", name=word.text)
    return Fault("E041", word.span, label, note)


def alias_notes(word: str, symbols: Iterable[Symbol]) -> tuple[Prose, ...]:
    """For a word that is the alias of one of these."""
    return tuple(_alias_note(symbol.name) for symbol in symbols if symbol.alias == word)


def _alias_note(name: str) -> Prose:
    return say("That is an alias, which only generated code uses. Write `{name}`.", name=name)
