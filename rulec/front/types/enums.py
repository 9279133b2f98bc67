"""Checks imports, enums and groups, and the words that name their values."""

from collections.abc import Iterable

from rulec.core.spelling import spell_type
from rulec.core.types import Type
from rulec.front.resolve.unknown import alias_notes
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Abandoned, Fault
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.suggestions import listed, nearest
from rulec.front.types.scope import Scope, only_once
from rulec.origin.written import Group
from rulec.report.finding import Span, say


def declare_enums(scope: Scope) -> None:
    file, names = scope.file, scope.names
    for path in file.standard_imports:
        with scope.findings.caught():
            symbol = names.symbol(path)
            scope.add_enum(symbol, symbol.name, symbol.alias)
    for enum in file.enums:
        with scope.findings.caught():
            scope.add_enum(names.symbol(enum.name), enum.name.text, enum.name.alias)
            for value in enum.values:
                scope.attempt((), names.symbol, value.name)
            check_aliases_differ(scope, (value.name for value in enum.values))
    for written in file.groups:
        with scope.findings.caught():
            group = names.symbol(written.name)
            members = dict.fromkeys(names.symbol(word).name for word in written.members)
            assert group.owner
            scope.origin.groups.append(Group(group.name, group.owner.name, tuple(members)))


def check_aliases_differ(scope: Scope, names: Iterable[tree.Name]) -> None:
    """Callers of the generated code could not tell two equal aliases apart."""
    aliases: dict[str, Span] = {}
    first: dict[str, tree.Name] = {}
    for name in names:
        if first.setdefault(name.text, name) is name:  # a repeated name is reported as that
            scope.attempt((), only_once, name.written_alias or name, aliases)


def enum_value(scope: Scope, word: Token, type_: Type) -> str:
    """The declared name of the value of `type_` that a word means."""
    if (enum := scope.enum_symbols.get(type_.enum)) and word.text in enum.members:
        return enum.members[word.text].name
    raise _not_a_value(scope, word, type_)


def enum_members(scope: Scope, word: Token, type_: Type) -> tuple[str, ...]:
    """The values that a word in an input cell stands for: one, or those of a group."""
    enum, group = scope.enum_symbols.get(type_.enum), scope.names.namespaces["group"].get(word.text)
    if group and not group.owner and not (enum and word.text in enum.members):
        raise Abandoned
    if values := scope.names.tested(word.text, enum):
        return tuple(value.name for value in values)
    raise _not_a_value(scope, word, type_)


def _not_a_value(scope: Scope, word: Token, type_: Type) -> Fault:
    name = word.text
    label = say("`{text}` is not a value of `{type}`", text=name, type=spell_type(type_))
    if group := next((group for group in scope.origin.groups if group.name == name), None):
        note = say("It is a group of values of `{enum}`.", enum=group.enum)
        return Fault("E103", word.span, label, note)
    for other, enum in scope.enum_symbols.items():
        if name in enum.members:
            return Fault("E103", word.span, label, say("It is a value of `{enum}`.", enum=other))
    if name in scope.values:
        note = say("A word here is never a variable. Compare two values in a `derive` or `define`.")
        return Fault("E012", word.span, label, note)
    if type_.kind != "enum":
        truths = ("true", "false") if type_.kind == "bool" else ()
        return Fault("E012", word.span, label, *nearest(name, truths))
    values = scope.enum_symbols[type_.enum].members
    groups = [group.name for group in scope.origin.groups if group.enum == type_.enum]
    notes = (
        alias_notes(name, values.values())
        or nearest(name, [*values, *groups])
        or (say("Its values are {values}.", values=listed(scope.enums[type_.enum].names)),)
    )
    return Fault("E012", word.span, label, *notes)
