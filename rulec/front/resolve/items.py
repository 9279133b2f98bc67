"""Resolves what a rule computes, from the top of the file down: an item sees only those above."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from rulec.core.expressions import ACCUMULATOR
from rulec.core.rule import RESULT
from rulec.front.resolve import unknown
from rulec.front.resolve.resolver import Resolver, Value
from rulec.front.resolve.symbols import Column, Kind, Names, Symbol
from rulec.front.syntax import tree
from rulec.front.syntax.faults import duplicate
from rulec.front.syntax.lexer import Token


def resolve_items(resolver: Resolver, applied: Mapping[str, Resolver]) -> None:
    """`applied` has each file that could be loaded, by its path as written."""
    file = resolver.file
    answer = next(iter(resolver.outputs.values()), None)
    if file.folds and answer:  # the fold computes the first output, and any item may read that
        folded = answer._replace(kind="fold", span=file.folds[0].column.span)
        resolver.values.setdefault(answer.symbol.name, folded)
    for item in file.items:
        match item:
            case tree.Definition():
                resolver.expression(item.expression)
                resolver.define(item.name, item.keyword, resolver.type(item.type))
            case tree.Tally():
                resolver.find(item.over, "list", "E028")
                enum = resolver.read(item.column, "E029")
                if item.value:
                    resolver.enum_value(item.value, enum, "read")
                resolver.define(item.name, item.keyword, None)
            case tree.Apply():
                _apply(resolver, item, applied.get(item.path.unquoted))
            case tree.Tabular():
                _table(resolver, item)
    for fold in file.folds:
        _fold(resolver, fold, answer and answer.enum)
    for result in file.results:
        resolver.find(result.output, "output", "E012")
        resolver.expression(result.expression)


def column_words(grid: tree.Grid, position: int) -> Iterator[tuple[Token, Column]]:
    """Each word in the cells of a column, once."""
    column = Column(grid.columns[position].name.span, grid.rows, position)
    words = {token.text: token for cell in grid.distinct_cells(position) for token in cell.values}
    return ((word, column) for word in words.values() if word.as_word().is_word)


def formula_in(names: Names, cell: tree.Cell) -> tree.Operation | None:
    """Of an output cell."""
    if cell.values and "/" in cell.values[0].unit:
        divided = names.divided(cell.values[0])
        return divided if isinstance(divided, tree.Operation) else None
    return cell.formula


def _formula_words(names: Names, grid: tree.Grid, position: int) -> Iterable[Token]:
    """Each word and string in the formulas of a column, once."""
    formulas = [names.formulas_in(cell) for cell in grid.distinct_cells(position)]
    tokens = (token for each in formulas for formula in each for token in tree.tokens_in(formula))
    return {token.text: token for token in tokens if token.as_word().is_word}.values()


def _table(resolver: Resolver, written: tree.Tabular) -> None:
    grid = written.grid
    for position, heading in enumerate(grid.inputs):
        if enum := resolver.read(heading.name):
            for word, column in column_words(grid, position):
                resolver.test(word, enum, column)
    enums = [_column_enum(resolver, output) for output in grid.outputs]
    for position, enum in enumerate(enums, len(grid.inputs)):
        for word, column in column_words(grid, position):
            resolver.answer(word, enum, column)
    for position, heading in enumerate(grid.columns):
        column = Column(heading.name.span, grid.rows, position).in_formulas()
        for word in _formula_words(resolver.names, grid, position):
            resolver.expression(word, column)
    if written.graduated and (sliced := resolver.readable(written.graduated.text)):
        resolver.use(written.graduated, sliced.symbol, "mentioned")
    tables = resolver.namespaces["table"]
    for word in written.overrides:
        resolver.find_table_or_row(word, tables)
    table = resolver.declare(written.name, "table")
    labels: dict[str, Symbol] = {}
    for number, row in enumerate(grid.rows, 1):
        if row.label:
            label = resolver.declare(row.label, "label", namespace=labels)
            label.owner, label.row = table, number
            tables.setdefault(f"{written.name.text}:{label.name}", label)
    for output, enum in zip(grid.outputs, enums, strict=True):
        name, earlier = output.name, resolver.values.get(output.name.text)
        # Several tables may define one column, but one table may not define it twice.
        if earlier and earlier.kind == "column" and earlier.span.line != name.span.line:
            resolver.use(name, earlier.symbol, "mentioned")
        else:
            resolver.define(name, "column", enum)
        resolver.tables_to_come[name.text] -= 1


def _column_enum(resolver: Resolver, column: tree.Column) -> Symbol | None:
    stated = resolver.type(column.type)
    known = resolver.outputs.get(column.name.text) or resolver.values.get(column.name.text)
    return known.enum if known else stated


def _fold(resolver: Resolver, fold: tree.Fold, enum: Symbol | None) -> None:
    def answer(written: tree.Expression | None) -> None:
        """A lone word may be a value of the output's enum, even the word `held`."""
        if (
            enum
            and isinstance(written, Token)
            and (written.text != ACCUMULATOR or ACCUMULATOR in enum.members)
        ):
            resolver.answer(written, enum)
        else:
            resolver.expression(written, in_fold=True)

    resolver.find(fold.over, "list", "E021")
    cases = resolver.read(fold.column)
    for arm in fold.arms:
        resolver.enum_value(arm.case, cases, "mentioned")
        answer(arm.value)
        resolver.expression(arm.key, in_fold=True)
    for ending in fold.endings:
        if ending.keyword.text == "exhausted":
            span = ending.keyword.span
            accumulator = Symbol("fold", ACCUMULATOR, ACCUMULATOR, span)
            resolver.values[ACCUMULATOR] = Value(accumulator, "fold", span, enum)
        answer(ending.answer)
        resolver.values.pop(ACCUMULATOR, None)


def _apply(resolver: Resolver, apply: tree.Apply, callee: Resolver | None) -> None:
    resolver.declare(apply.name, "apply")
    if callee is None:  # the file cannot be read, but the names on our side still mean something
        for binding in apply.bindings:
            _binding(resolver, binding, None)
        for renaming in apply.renamings:
            resolver.define(renaming.name, "define", None, "E041")
        return
    _name_once(resolver, [binding.input for binding in apply.bindings], callee, "input")
    _name_once(resolver, [renaming.output for renaming in apply.renamings], callee, "output")
    for binding in apply.bindings:
        theirs = callee.values.get(binding.input.text)
        _binding(resolver, binding, theirs and theirs.enum)
    _take_in(resolver, apply, callee)
    _applied_outputs(resolver, apply, callee)


def _name_once(resolver: Resolver, words: list[Token], callee: Resolver, kind: Kind) -> None:
    known, seen = callee.namespaces[kind], dict[str, Token]()
    for word in words:
        if word.text not in known:
            resolver.fail(word, partial(unknown.in_applied_rule, word, known))
            continue
        resolver.use(word, known[word.text], "mentioned")
        if (first := seen.setdefault(word.text, word)) is not word:
            resolver.fail(word, partial(duplicate, word.text, word.span, first.span, "E041"))


def _binding(resolver: Resolver, binding: tree.Binding, theirs: Symbol | None) -> None:
    word, value = binding.value, resolver.readable(binding.value.text)
    is_theirs = theirs and not (value and (value.enum or word.text not in theirs.members))
    if is_theirs or not word.is_word:
        resolver.enum_value(word, theirs, "mentioned")
    elif (ours := resolver.read(word, "E041")) and theirs:
        # Every value of ours is passed on: as the one that `with` gives, or as its namesake.
        resolver.imply(word, ours.members.values())
        unmapped = set(ours.members.values())
        for our_word, their_word in binding.mappings:
            unmapped -= {resolver.enum_value(our_word, ours, "mentioned")}
            resolver.enum_value(their_word, theirs, "mentioned")
        known = theirs.members
        resolver.match((each, known[each.name]) for each in unmapped if each.name in known)


def _take_in(resolver: Resolver, apply: tree.Apply, callee: Resolver) -> None:
    """The callee's own values, tables and rows become visible as `APPLY:NAME`."""
    prefix, file = f"{apply.name.text}:", callee.file.name.span.file
    values = {name: value for name, value in callee.values.items() if ":" not in name}
    if callee.file.results and (first := next(iter(callee.outputs.values()), None)):
        # What `result` computes goes by the output's name, unless an item has that.
        if first.symbol.name in values:
            first = first._replace(symbol=Symbol("define", RESULT, RESULT, first.span))
        values[first.symbol.name] = first
    for name, value in values.items():
        resolver.values[prefix + name] = value._replace(span=apply.name.span)
    resolver.enum_words |= callee.enum_words
    tables = {n: each for n, each in callee.namespaces["table"].items() if each.span.file == file}
    for word in apply.exceptions:
        resolver.find_table_or_row(word, tables)
    removed = {word.text for word in apply.exceptions}
    for name, symbol in tables.items():
        if removed.isdisjoint((name, name.partition(":")[0])):
            resolver.namespaces["table"][prefix + name] = symbol


def _applied_outputs(resolver: Resolver, apply: tree.Apply, callee: Resolver) -> None:
    renamed = {renaming.output.text: renaming.name for renaming in apply.renamings}
    for name, theirs in callee.outputs.items():
        enum = theirs.enum and (resolver.names.imported_enum or theirs.enum)
        if name in renamed:
            resolver.define(renamed[name], "define", enum, "E041")
            continue
        word, column = tree.Name(name, apply.name.span), Column(apply.name.span)
        if earlier := resolver.values.get(name):
            resolver.fail(word, partial(duplicate, name, word.span, earlier.span, "E041"), column)
            continue
        symbol = resolver.use(word, resolver.outputs.get(name, theirs).symbol, "implied", column)
        resolver.match([(symbol, theirs.symbol)])
        resolver.values[name] = Value(symbol, "define", word.span, enum)
