"""Warnings: what is declared but never used, and aliases that clash in a target language."""

from collections.abc import Iterator, Mapping

from rulec.core.dataflow import names_read
from rulec.core.rule import Rule
from rulec.descriptors import BUILTINS, KEYWORDS, MODULES
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault
from rulec.front.types.scope import Scope, value_names
from rulec.report.finding import Fix, Prose, Span, say


def unused_declarations(scope: Scope, rule: Rule) -> Iterator[Fault]:
    read = {name for step in rule.items() for name in names_read(step)}
    read.update(side for bond in rule.constraints for side in (bond.left, bond.right))
    read.update(scope.outputs)
    for given in scope.file.inputs + scope.file.fields:
        if given.name.text not in read and not given.contract_only:
            note = say("If callers must pass it all the same, mark it `contract_only`.")
            yield _unread(given.name, note, fix=Fix("mark_contract_only", "contract_only"))
    for name in _computed_names(scope):
        if name.text not in read:
            read.add(name.text)  # several tables may define it
            yield _unread(name)
    for group in scope.file.groups:
        if group.name.text not in scope.used_groups:
            yield Fault("W111", group.name.span, say("no cell names this group"))
    for enum in scope.file.enums:
        for value in enum.values:
            if (
                not value.default
                and (enum.name.text, value.name.text) not in scope.used_enum_values
            ):
                yield _unnamed_value(value.name)


def _computed_names(scope: Scope) -> Iterator[tree.Name]:
    for item in scope.file.items:
        if isinstance(item, tree.Table | tree.Clause):
            yield from (column.name for column in item.outputs if ":" not in column.name.text)
        elif not isinstance(item, tree.Apply) and item.keyword != "define":
            yield item.name


def _unread(name: tree.Name, *notes: Prose, fix: Fix | None = None) -> Fault:
    label = say("nothing reads `{name}`", name=name.text)
    return Fault("W111", name.span, label, *notes, fix=fix or Fix())


def _unnamed_value(name: tree.Name) -> Fault:
    return Fault(
        "W111",
        name.whole_span,
        say("no cell names `{name}`", name=name.text),
        say("If it is meant to fall to the `-` and `not:` rows, mark it `default`."),
        fix=Fix("mark_default", f"{name.spelled} default"),
    )


def unused_sequences(names: Mapping[str, Span]) -> Iterator[Fault]:
    for span in names.values():
        yield Fault("W116", span, say("no example names this sequence"))


def alias_clashes(file: tree.File) -> Iterator[Fault]:
    values = {name.text: name for name in reversed(list(value_names(file)))}
    for name in (*values.values(), *(elements.name for elements in file.elements)):
        yield from _clash(name, KEYWORDS)
    for enum in file.enums:
        yield from _clash(enum.name, KEYWORDS, BUILTINS)
    yield from _clash(file.name, KEYWORDS, BUILTINS, MODULES)


def _clash(name: tree.Name, *tables: Mapping[str, frozenset[str]]) -> Iterator[Fault]:
    # The rule and its enums also give their names, in PascalCase, to types.
    type_name = "".join(part[:1].upper() + part[1:] for part in name.alias.split("_"))
    languages = {
        language
        for table in tables
        for language, words in table.items()
        if name.alias in words or (table is BUILTINS and type_name in words)
    }
    if languages:
        yield Fault(
            "W121",
            (name.written_alias or name).span,
            say(
                "`{alias}` already means something in {languages}",
                alias=name.alias,
                languages=", ".join(sorted(languages)),
            ),
            say("Generated code will spell it differently there. Another alias avoids that."),
        )
