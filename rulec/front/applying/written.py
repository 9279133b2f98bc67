"""Brings what the author of an applied rule wrote into the caller's origin, with our names."""

import posixpath
from collections.abc import Mapping

from msgspec.structs import replace

from rulec.core.expressions import Ref
from rulec.core.tables import DefinitionSet, Override, Table
from rulec.core.transform import renamed
from rulec.front.applying.exceptions import is_removed
from rulec.front.applying.prefixing import Prefixer
from rulec.front.context.scope import Scope, Value
from rulec.front.desugar.values import note_quotient
from rulec.front.syntax import tree
from rulec.origin.formulas import spell_formula
from rulec.origin.written import (
    Application,
    Collected,
    Origin,
    WrittenDefinition,
    WrittenGuard,
    WrittenReduction,
    WrittenRow,
    WrittenRule,
    WrittenTable,
)


def add_written(
    scope: Scope, names: Prefixer, apply: tree.Apply, callee: WrittenRule, lists: Mapping[str, str]
) -> None:
    """After the callee's items have been added. `lists` has ours for each of its lists."""
    ours, theirs, span = scope.origin, callee.origin, apply.name.span
    path = apply.path.unquoted
    ours.applications.append(
        Application(apply.name.text, path, apply.is_latest, tuple(lists.items()))
    )
    for each in theirs.applications:
        bound = tuple((inner, lists[outer]) for inner, outer in each.lists)
        inner_path = posixpath.join(posixpath.dirname(path), each.path)
        ours.applications.append(
            Application(names.name(each.name), inner_path, each.is_latest, bound)
        )
        scope.spans.applications[names.name(each.name)] = span
    for kind, name in theirs.items:
        here = names.name(name) if kind == "table" else names.value(name)
        if kind == "value" or here in ours.tables:
            ours.items.append((kind, here))
        if kind == "value":
            ours.applied_by[here] = names.inside(theirs.applied_by.get(name, ""))
    for name, definition in theirs.definitions.items():
        ours.definitions[names.value(name)] = _definition(names, definition)
    for name, reduction in theirs.reductions.items():
        ours.reductions[names.value(name)] = _reduction(names, reduction, lists)
    for (owner, operation), term in scope.spans.applied[apply.name.text].terms.items():
        key = names.value(owner), names.formula(operation)
        scope.spans.terms[key] = term and term.renamed(names.value)
    for line in theirs.allowances:
        tables = [line.table] if line.table else theirs.tables
        ours.allowances.extend(replace(line, table=names.name(name)) for name in tables)
    types = callee.types()
    for name, (dividend, divisor) in theirs.quotients.items():
        type_ = types[dividend]
        if (here := names.value(name)) not in scope.values:
            scope.bind(here, names.value_alias(name), span, Value("define", type_))
        note_quotient(
            scope, here, Ref(names.value(dividend)), Ref(names.value(divisor)), type_.optional
        )
    for name, (items, size) in ((n, (x.items, x.size)) for n, x in theirs.collected.items()):
        item = names.type(types[items[0]]) if items else types[size]
        type_ = replace(item, optional=False, is_list=True)
        scope.bind(names.value(name), names.value_alias(name), span, Value("define", type_))
        ours.collected[names.value(name)] = Collected(
            tuple(map(names.value, items)), names.value(size)
        )
    for name, obligation in theirs.obligations.items():
        if (here := names.value(name)) in scope.items:
            ours.obligations[here] = replace(obligation, subject=names.formula(obligation.subject))
    for name, guard in theirs.guards.items():
        if (here := names.value(name)) in scope.items:
            unguarded = guard.unguarded and names.value(guard.unguarded)
            ours.guards[here] = WrittenGuard(
                names.value(guard.value), names.formula(guard.condition), unguarded
            )


def _definition(names: Prefixer, written: WrittenDefinition) -> WrittenDefinition:
    return replace(
        written,
        keyword="derive" if written.keyword == "derive" else "define",
        type=names.type(written.type),
        formula=names.formula(written.formula),
    )


def _reduction(
    names: Prefixer, written: WrittenReduction, lists: Mapping[str, str]
) -> WrittenReduction:
    return replace(
        written,
        type=names.type(written.type),
        over=lists[written.over],
        column=written.column and names.value(written.column),
        where=written.where and names.formula(written.where),
        empty=written.empty and names.formula(written.empty),
        arms={case: tuple(map(names.formula, arm)) for case, arm in written.arms.items()},
    )


def written_table(
    names: Prefixer, origin: Origin, table: Table, removed: set[Override]
) -> WrittenTable:
    """The callee's text of the rows that remain, with our names and without its citations."""
    theirs, rows = origin.table(table.name), {}
    read = theirs.as_read.tables[0] if theirs.as_read else table
    kept = [row for row in read.rows if not is_removed(read.name, row.number, removed)]
    formulas = {text: tuple(map(names.formula, found)) for text, found in theirs.formulas.items()}

    def ours(text: str) -> str:
        return spell_formula(formulas[text][0]) if text in formulas else names.name(text)

    for row in kept:
        written = theirs.rows[row.number]
        cells = zip(row.outputs, written.outputs, strict=True)
        outputs = (ours(text) if isinstance(cell, Ref) else text for cell, text in cells)
        rows[row.number] = WrittenRow(written.cells, tuple(outputs), written.label)
    as_read = None
    if theirs.as_read:
        columns = tuple(replace(c, type=names.type(c.type)) for c in theirs.as_read.outputs)
        whole = DefinitionSet((replace(read, rows=tuple(kept)),), columns)
        as_read = renamed(whole, reads=ours, binds=names.name, tables=names.name)
        formulas |= {ours(text): found for text, found in formulas.items()}
    return replace(
        theirs,
        alias=names.alias("table", theirs.alias),
        rows=rows,
        applied_by=names.inside(theirs.applied_by),
        citation=None,
        graduated=theirs.graduated and names.name(theirs.graduated),
        as_read=as_read,
        formulas=formulas,
    )
