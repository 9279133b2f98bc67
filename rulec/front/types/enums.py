"""Imports, enums and groups, and the words that name their values."""

from collections.abc import Iterable

from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.front.desugar.prefectures import STANDARD_ENUMS
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.suggestions import listed, nearest
from rulec.front.types.scope import Scope, alias_note, duplicate
from rulec.origin.written import EnumValue, Group, WrittenEnum
from rulec.report.finding import Span, say


def declare_enums(scope: Scope) -> None:
    spans: dict[str, Span] = {}
    for imported in scope.file.imports:
        if isinstance(imported, tree.StandardImport):
            with scope.findings.caught():
                spans[_import(scope, imported)] = imported.span
    for enum in scope.file.enums:
        with scope.findings.caught():
            take_name(enum.name, spans)
            names = distinct(scope, (value.name for value in enum.values))
            values = tuple(EnumValue(name.text, name.alias) for name in names)
            scope.add_enum(WrittenEnum(enum.name.text, enum.name.alias, values))
    spans = {}
    for group in scope.file.groups:
        with scope.findings.caught():
            take_name(group.name, spans)
            scope.groups[group.name.text] = None
            scope.groups[group.name.text] = _group(scope, group)


def take_name(name: tree.Name | Token, taken: dict[str, Span], code: str = "E034") -> None:
    if name.text in taken:
        raise duplicate(name.text, name.span, taken[name.text], code)
    taken[name.text] = name.span


def distinct(scope: Scope, names: Iterable[tree.Name]) -> list[tree.Name]:
    """Reports and drops repeated names. Repeated aliases, which callers of the generated code
    could not tell apart, are reported too.
    """
    spans: dict[str, Span] = {}
    aliases: dict[str, Span] = {}
    kept = []
    for name in names:
        with scope.findings.caught():
            take_name(name, spans)
            kept.append(name)
            take_name(name.written_alias or name, aliases)
    return kept


def _import(scope: Scope, imported: tree.StandardImport) -> str:
    if (enum := STANDARD_ENUMS.get(imported.path)) is None:
        paths = [f"std/{path}" for path in STANDARD_ENUMS]
        notes = nearest(f"std/{imported.path}", paths) or (
            say("There are {paths}.", paths=listed(paths)),
        )
        raise Fault("E013", imported.span, say("there is no such namespace"), *notes)
    if scope.enums and enum.name not in scope.enums:
        note = say("Keep one import: under either, a rule may write either spelling.")
        raise Fault("E013", imported.span, say("the prefectures are already imported"), note)
    scope.add_enum(enum)
    return enum.name


def _group(scope: Scope, group: tree.Group) -> Group:
    owners = list(scope.enums)
    for word in group.members:
        if not (narrowed := [enum for enum in owners if word.text in scope.spellings[enum]]):
            raise _bad_member(scope, word, owners)
        owners = narrowed
    spellings = scope.spellings[owners[0]]
    members = dict.fromkeys(spellings[word.text] for word in group.members)
    return Group(group.name.text, owners[0], tuple(members))


def _bad_member(scope: Scope, word: Token, owners: list[str]) -> Fault | Abandoned:
    if other := _owner(scope, word.text):
        label = say("this is a value of `{enum}`", enum=other)
        note = say("A group's members are of one enum, here `{enum}`.", enum=owners[0])
        return Fault("E103", word.span, label, note)
    if any(found.code == "E013" for found in scope.findings):
        return Abandoned()
    known = [spelling for enum in owners for spelling in scope.spellings[enum]]
    label = say("no enum has a value named `{name}`", name=word.text)
    return Fault("E012", word.span, label, *nearest(word.text, known))


def _owner(scope: Scope, word: str) -> str | None:
    return next((enum for enum, spellings in scope.spellings.items() if word in spellings), None)


def enum_value(scope: Scope, word: Token, type_: Type) -> str:
    """The declared name of the value of `type_` that a word means."""
    if name := scope.spellings.get(type_.enum, {}).get(word.text):
        return name
    raise _not_a_value(scope, word, type_)


def enum_members(scope: Scope, word: Token, type_: Type) -> tuple[str, ...]:
    """The values that a word in an input cell stands for: one, or those of a group."""
    spellings = scope.spellings.get(type_.enum, {})
    if word.text in scope.groups and word.text not in spellings:
        if (group := scope.groups[word.text]) is None:
            raise Abandoned
        # Two enums may share values, and then a group of those is a subset of either.
        if all(member in spellings for member in group.members):
            scope.used_groups.add(group.name)
            return tuple(spellings[member] for member in group.members)
    return (enum_value(scope, word, type_),)


def _not_a_value(scope: Scope, word: Token, type_: Type) -> Fault:
    name = word.text
    label = say("`{text}` is not a value of `{type}`", text=name, type=spell_type(type_))
    if group := scope.groups.get(name):
        note = say("It is a group of values of `{enum}`.", enum=group.enum)
        return Fault("E103", word.span, label, note)
    if other := _owner(scope, name):
        return Fault("E103", word.span, label, say("It is a value of `{enum}`.", enum=other))
    if name in scope.values:
        note = say("A word here is never a variable. Compare two values in a `derive` or `define`.")
        return Fault("E012", word.span, label, note)
    if type_.kind != "enum":
        truths = ("true", "false") if type_.kind == "bool" else ()
        return Fault("E012", word.span, label, *nearest(name, truths))
    enum = scope.enums[type_.enum]
    groups = [group.name for group in scope.groups.values() if group and group.enum == enum.name]
    notes = (
        tuple(alias_note(value.name) for value in enum.values if value.alias == name)
        or nearest(name, [*scope.spellings[enum.name], *groups])
        or (say("Its values are {values}.", values=listed(enum.names)),)
    )
    return Fault("E012", word.span, label, *notes)
