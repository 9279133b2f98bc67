"""Resolves what a rule computes, from the top of the file down: an item sees only those above."""

from collections.abc import Iterable, Iterator, Mapping

from rulec.core.expressions import ACCUMULATOR
from rulec.front.resolve.applies import resolve_apply
from rulec.front.resolve.resolver import Resolver, Value
from rulec.front.resolve.symbols import Column, Names, Symbol
from rulec.front.syntax import tree
from rulec.front.syntax.lexer import Token


def resolve_items(resolver: Resolver, named: Mapping[str, Resolver]) -> None:
    """`named` has each file that could be loaded, by its path as written."""
    file = resolver.file
    answer = next(iter(resolver.outputs.values()), None)
    if file.folds and answer:  # the fold computes the first output, and any item may read that
        folded = answer._replace(kind="fold", span=file.folds[0].column.span)
        resolver.values.setdefault(answer.symbol.name, folded)
    for item in file.items:
        match item:
            case tree.Definition():
                resolver.expression(item.expression)
                resolver.define(item.name, item.keyword, enum := resolver.type(item.type))
                resolver.range(item.range, enum)
            case tree.Summary():
                _summary(resolver, item)
            case tree.Fold():
                assert item.name
                output = resolver.outputs.get(item.name.text)
                enum = resolver.type(item.type) or (output.enum if output else None)
                _fold(resolver, item, enum)
                resolver.define(item.name, "fold", enum)
            case tree.Apply():
                resolve_apply(resolver, item, named.get(item.path.unquoted))
            case tree.Tabular():
                _table(resolver, item)
    for fold in file.folds:
        _fold(resolver, fold, answer and answer.enum)
    for result in file.results:
        resolver.find(result.output, "output", "E012")
        resolver.expression(result.expression)
    _claims(resolver)
    resolver.names.value_enums = {n: each.enum for n, each in resolver.values.items() if each.enum}


def _summary(resolver: Resolver, written: tree.Summary) -> None:
    resolver.find(written.over, "list", "E028")
    enum = resolver.read(written.column, "E029") if written.column else None
    if where := written.where:
        tested = resolver.read(where.column, "E029")
        if where.value:
            resolver.enum_value(where.value, tested, "read")
    if written.empty:
        resolver.answer(written.empty, enum)
    resolver.range(written.range, enum)
    resolver.define(written.name, written.keyword, enum)


def _claims(resolver: Resolver) -> None:
    """They can read every output, also the one that `result` computes."""
    computed = resolver.values
    resolver.values = resolver.outputs | computed
    for claim in resolver.file.claims:
        if isinstance(claim, tree.Trend):
            resolver.find(claim.output, "output", "E012")
            resolver.find(claim.input, "input", "E012")
        resolver.expression(claim.when if isinstance(claim, tree.Trend) else claim.condition)
    resolver.values = computed


def column_words(grid: tree.Grid, position: int) -> Iterator[tuple[Token, Column]]:
    """Each word in the cells of a column, once."""
    column = Column(grid.columns[position].name.span, grid.rows, position)
    words = {
        token.text: token for cell in grid.distinct_cells(position) for token in cell.lone_tokens
    }
    return ((word, column) for word in words.values() if word.as_word().is_word)


def formula_in(names: Names, cell: tree.Cell) -> tree.Operation | None:
    """Of an output cell."""
    if cell.values and "/" in cell.values[0].unit:
        divided = names.divided(cell.values[0])
        return divided if isinstance(divided, tree.Operation) else None
    return cell.formula


def _formula_words(
    names: Names, grid: tree.Grid, position: int, tested: Symbol | None
) -> Iterable[Token]:
    """Each word and string in the formulas of a column, once. A lone value of `tested` is none."""
    values = tested.members if tested else {}
    written = (each for cell in grid.distinct_cells(position) for each in names.formulas_in(cell))
    formulas = (each for each in written if not (isinstance(each, Token) and each.text in values))
    tokens = (token for formula in formulas for token in tree.tokens_in(formula))
    return {token.text: token for token in tokens if token.as_word().is_word}.values()


def _table(resolver: Resolver, written: tree.Tabular) -> None:
    grid = written.grid
    tested = {at: resolver.read(heading.name) for at, heading in enumerate(grid.inputs)}
    for position, enum in tested.items():
        if enum:
            for word, column in column_words(grid, position):
                resolver.test(word, enum, column)
    enums = [_column_enum(resolver, output) for output in grid.outputs]
    for position, enum in enumerate(enums, len(grid.inputs)):
        for word, column in column_words(grid, position):
            resolver.answer(word, enum, column)
    for position, heading in enumerate(grid.columns):
        column = Column(heading.name.span, grid.rows, position).in_formulas()
        for word in _formula_words(resolver.names, grid, position, tested.get(position)):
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
