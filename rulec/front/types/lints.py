"""Warns of what is declared but never used, and of aliases that clash in a target language."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from rulec.core.spelling import spell_value
from rulec.core.types import Type
from rulec.front.context.scope import Scope
from rulec.front.resolve import Names
from rulec.front.syntax import tree
from rulec.front.syntax.faults import Fault, covering, listed
from rulec.report.finding import Fix, say

_Words = Mapping[str, frozenset[str]]  # by language


def unused_declarations(scope: Scope) -> Iterator[Fault]:
    """Whatever reads the order of an enum reads all of its values."""
    names, file = scope.names, scope.file
    excused = {given.name.span for given in file.inputs + file.fields if given.contract_only}
    excused |= {scope.spans.values[name] for name in scope.bounding}
    for symbol in names.symbols:
        if names.is_read(symbol) or symbol.span in excused:
            continue
        label = say("nothing reads `{name}`", name=symbol.name)
        if symbol.kind in ("input", "field"):
            note = say("If callers must pass it all the same, mark it `contract_only`.")
            fix = Fix("mark_contract_only", "contract_only")
            yield Fault("W111", symbol.span, label, note, fix=fix)
        elif symbol.kind in ("column", "derive", "count", "sum", "min", "max", "fold"):
            yield Fault("W111", symbol.span, label)
        elif symbol.kind == "group":
            yield Fault("W111", symbol.span, say("no cell names this group"))
    for enum in file.enums:
        unnamed = [
            v.name for v in enum.values if not (v.default or names.is_read(names.symbol(v.name)))
        ]
        if unnamed and enum.name.text not in scope.ranked:
            yield _unnamed(file, unnamed)


def _unnamed(file: tree.File, values: list[tree.Name]) -> Fault:
    span = covering(values[0].span, values[-1].whole_span)
    line = file.lines[span.line - 1].text.encode()
    ends = [span.column, *(name.whole_span.column + name.whole_span.length for name in values)]
    marked = "".join(
        f"{line[start - 1 : end - 1].decode()} default" for start, end in pairwise(ends)
    )
    label = say("no cell names {names}", names=listed(name.text for name in values))
    note = say("If it is meant to fall to the `-` and `not:` rows, mark it `default`.")
    return Fault("W111", span, label, note, fix=Fix("mark_default", marked))


def two_readings(names: Names) -> Iterator[Fault]:
    for word, column in names.two_readings:
        row = next(row for row in column.rows if row.cells[column.position].text == word.text)
        label = say("this reads the value named `{name}`", name=word.text)
        note = say(
            "`{name}` is also a value of the column's enum. Write `{quoted}` for that, or"
            " rename one of the two.",
            name=word.text,
            quoted=f'"{word.text}"',
        )
        yield Fault("W206", row.cell_span(column.position), label, note)


def lost_percent_signs(grid: tree.Grid, types: Sequence[Type | None]) -> Iterator[Fault]:
    """In a column of rates, a bare `5` is 500%. That is seldom meant beside other percentages."""
    for at in (at for at, type_ in enumerate(types) if type_ and type_.kind == "rate"):
        numbers = {
            cell.text: [
                x for x in (*cell.values, *(b.value for b in cell.bounds)) if x.type == "NUMBER"
            ]
            for cell in grid.distinct_cells(at)
        }
        has_percent = any(token.unit for tokens in numbers.values() for token in tokens)
        for row in grid.rows:
            for token in numbers.pop(row.cells[at].text, ()):
                if not token.unit and token.number and (has_percent or abs(token.number) > 1):
                    value = spell_value(token.number, Type("rate"))
                    label = say("`{text}` is {value}", text=token.text, value=value)
                    note = say(
                        "Write `{value}` if that is meant, or else `{text}%`.",
                        value=value,
                        text=token.text,
                    )
                    code = "E103" if has_percent and abs(token.number) > 1 else "W207"
                    yield row.locate(Fault(code, token.span, label, note), at)


def unused_sequences(names: Names) -> Iterator[Fault]:
    for sequence in names.namespaces["sequence"].values():
        if not names.is_read(sequence):
            yield Fault(
                "W116",
                sequence.span,
                say("no example names this sequence"),
                say("Add an example that uses it, or remove it."),
            )


def alias_clashes(file: tree.File) -> Iterator[Fault]:
    from rulec.descriptors import BUILTINS, KEYWORDS, MODULES  # `rulec fmt` need not load them

    values = {name.text: name for name in reversed(list(file.value_names()))}
    for name in (*values.values(), *(elements.name for elements in file.elements)):
        yield from _clash(name, KEYWORDS)
    for enum in file.enums:
        yield from _clash(enum.name, KEYWORDS, BUILTINS, types=BUILTINS)
    yield from _clash(file.name, KEYWORDS, BUILTINS, MODULES, types=BUILTINS)


def _clash(name: tree.Name, *tables: _Words, types: _Words | None = None) -> Iterator[Fault]:
    # The rule and its enums also give their names, in PascalCase, to types.
    type_name = "".join(part[:1].upper() + part[1:] for part in name.alias.split("_"))
    languages = {
        language
        for table in tables
        for language, words in table.items()
        if name.alias in words or (table is types and type_name in words)
    }
    if languages:
        label = say(
            "`{alias}` already means something in {languages}",
            alias=name.alias,
            languages=", ".join(sorted(languages)),
        )
        note = say("Generated code will spell it differently there. Another alias avoids that.")
        yield Fault("W121", (name.written_alias or name).span, label, note)
