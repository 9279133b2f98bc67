"""The syntax tree. Its leaves are tokens, and nothing in it is resolved or converted.

In the tree of a file with errors, a line that does not parse is left out. If other lines belong to
it, it is kept with empty names and tokens instead. A cell that does not parse is `invalid`.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

from msgspec import Struct

from rulec.core.expressions import Mode, Order
from rulec.front.syntax.faults import Fault, covering
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.lines import Line, split_bars
from rulec.report.finding import Span


class Syntax(Struct, frozen=True, gc=False):
    pass


class Name(Syntax, frozen=True):
    text: str
    span: Span
    written_alias: Token | None = None
    closing: Span | None = None  # the `)` after the alias
    made_alias: str = ""  # for a quoted enum value that is no word

    @property
    def alias(self) -> str:
        return self.written_alias.text if self.written_alias else self.made_alias or self.text

    @property
    def spelled(self) -> str:
        text = f'"{self.text}"' if self.made_alias else self.text
        return f"{text}({self.alias})" if self.written_alias else text

    @property
    def whole_span(self) -> Span:
        """With the alias and its parentheses."""
        return self.span if self.closing is None else covering(self.span, self.closing)


class Citation(Syntax, frozen=True):
    source: Token
    fragments: tuple[Token, ...]


class Type(Syntax, frozen=True):
    base: Token
    span: Span
    words: tuple[Token, ...] = ()  # in its brackets: a unit or a width, and any flag
    steps: tuple[Token, ...] = ()
    optional: bool = False
    is_list: bool = False


class Bound(Syntax, frozen=True):
    op: Order
    value: Token
    span: Span


class Range(Syntax, frozen=True):
    bounds: tuple[Bound, ...]
    span: Span


class Limit(Syntax, frozen=True):
    """A comparison in a cell with a name or a formula."""

    op: Order
    formula: "Expression"
    span: Span


class Cell(Syntax, frozen=True):
    """In a grid, equal cells are one object, whose spans count from the start of the cell."""

    kind: Literal["anything", "members", "excluded", "bounds", "prefixes", "formula", "invalid"]
    text: str  # with symbols, digits and spacing normalised
    span: Span
    values: tuple[Token, ...] = ()
    bounds: tuple[Bound, ...] = ()
    limits: tuple[Limit, ...] = ()  # beside the bounds
    formula: "Operation | None" = None

    @property
    def lone_tokens(self) -> tuple[Token, ...]:
        """What it lists, and each limit that is one token. Any of them may be an enum's value."""
        ends = (*(bound.value for bound in self.bounds), *(limit.formula for limit in self.limits))
        return (*self.values, *(end for end in ends if isinstance(end, Token)))

    @property
    def single(self) -> Token | None:
        return self.values[0] if self.kind == "members" and len(self.values) == 1 else None


class Operation(Syntax, frozen=True):
    """An operator, or a function, with its operands. The token of a function is a WORD."""

    operator: Token
    operands: tuple["Expression", ...]
    span: Span
    depth: int
    is_parenthesised: bool = False

    @property
    def text(self) -> str:
        op, parts = self.operator.text, [operand.text for operand in self.operands]
        if self.operator.is_word:
            text = f"{op}({', '.join(parts)})"
        elif op == "if":
            text = "if {} then {} else {}".format(*parts)
        else:
            text = f"not {parts[0]}" if op == "not" else f" {op} ".join(parts)
        return f"({text})" if self.is_parenthesised else text


Expression: TypeAlias = Token | Operation


def tokens_in(expression: Expression) -> Iterator[Token]:
    """Its names and literals."""
    if isinstance(expression, Token):
        yield expression
    else:
        for operand in expression.operands:
            yield from tokens_in(operand)


class ContractImport(Syntax, frozen=True):
    kind: Literal["proto", "jsonschema"]
    file: Token
    selector: str  # a proto enum's dotted name, or a JSON Pointer
    enum: Token


class SharedImport(Syntax, frozen=True):
    kind: Literal["enum", "unit"]
    theirs: Token
    path: Token
    renamed: Name | None

    @property
    def name(self) -> Name:
        """By which this file knows it."""
        return self.renamed or Name(self.theirs.text, self.theirs.span)


class Pin(Syntax, frozen=True):
    fragment: Token
    digest: Token


class Source(Syntax, frozen=True):
    name: Name
    kind: Literal["file", "egov", "ecfr"]
    locator: Token
    asof: Token | None = None
    url: Token | None = None
    digest: Token | None = None
    pins: tuple[Pin, ...] = ()


class Shape(Syntax, frozen=True):
    name: Name
    kind: Literal["proto", "jsonschema"]
    file: Token
    selector: str


class EnumValue(Syntax, frozen=True):
    name: Name
    default: bool
    label: Token | None = None


class Enum(Syntax, frozen=True):
    name: Name
    values: tuple[EnumValue, ...]
    is_ordered: bool = False


class Group(Syntax, frozen=True):
    name: Name
    members: tuple[Token, ...]


class Unit(Syntax, frozen=True):
    name: Token
    amount: Token | None


class Allowance(Syntax, frozen=True):
    code: Token
    reason: Token
    span: Span


class Condition(Syntax, frozen=True):
    """A test of a named value: part of a `when`, a `where` filter, or a `once` claim."""

    subject: Token
    cell: Cell


class Projection(Syntax, frozen=True):
    keyword: Span
    form: str  # field, any, all or count
    path: tuple[Token, ...]
    where: Condition | None = None


class Input(Syntax, frozen=True):
    """An input, or a field of a list's elements."""

    name: Name
    type: Type
    range: Range | None
    contract_only: bool
    projection: Projection | None
    citation: Citation | None


class Elements(Syntax, frozen=True):
    name: Name
    fields: tuple[Input, ...] = ()


class Rounding(Syntax, frozen=True):
    mode: Mode
    grid: Token
    span: Span


class Output(Syntax, frozen=True):
    name: Name
    type: Type
    rounding: Rounding | None
    range: Range | None
    citation: Citation | None


class Definition(Syntax, frozen=True):
    keyword: Literal["derive", "define"]
    name: Name
    type: Type
    expression: Expression
    range: Range | None
    citation: Citation | None


class Result(Syntax, frozen=True):
    output: Token
    expression: Expression


class Column(Syntax, frozen=True):
    name: Name  # its text is empty for a blank heading, which in examples is no syntax error
    type: Type | None = None


class Row(Syntax, frozen=True):
    line: Line
    cells: tuple[Cell, ...]
    label: Token | None = None
    citation: Citation | None = None
    ragged: bool = False  # it does not fit the header, which in examples is no syntax error

    @property
    def span(self) -> Span:
        return self.line.bars_span()

    def cell_span(self, index: int) -> Span:
        return self.line.piece_span(index + 1)

    def locate(self, fault: Fault, index: int) -> Fault:
        """The fault of one of its cells, moved to where that cell is in the file."""
        return fault.within(self.cell_span(index))

    def written(self) -> list[str]:
        return [piece.strip() for piece in split_bars(self.line.text)[1:-1]]


class ClauseRow(Row, frozen=True):
    """A `when` line, with its cells and that of `then`. These have their spans in the file."""

    @property
    def span(self) -> Span:
        return self.line.span

    def cell_span(self, index: int) -> Span:
        return self.cells[index].span

    def locate(self, fault: Fault, index: int) -> Fault:
        return fault


class Grid(Syntax, frozen=True):
    header: Line
    inputs: tuple[Column, ...]
    outputs: tuple[Column, ...]
    rows: tuple[Row, ...] = ()
    has_faults: bool = False  # in the syntax of its rows

    @property
    def last_line(self) -> int:
        return (self.rows[-1].line if self.rows else self.header).number

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.inputs + self.outputs

    def distinct_cells(self, position: int) -> Iterable[Cell]:
        cells = [row.cells[position] for row in self.rows if position < len(row.cells)]
        return {cell.text: cell for cell in cells}.values()


class Tabular(Syntax, frozen=True):
    """A table or a clause."""

    name: Name
    citation: Citation | None
    overrides: tuple[Token, ...]
    grid: Grid
    policy: Token | None = None
    graduated: Token | None = None  # the column after that policy
    allowances: tuple[Allowance, ...] = ()


class Table(Tabular, frozen=True):
    pass


class Clause(Tabular, frozen=True):
    """Its grid has one row, and a column for each value that it tests or defines."""


class Binding(Syntax, frozen=True):
    input: Token
    value: Token
    mappings: tuple[tuple[Token, Token], ...]  # our value, and the callee's


class Renaming(Syntax, frozen=True):
    output: Token
    name: Name
    type: Type | None = None
    mappings: tuple[tuple[Token, Token], ...] = ()  # the callee's value, and ours


class Apply(Syntax, frozen=True):
    span: Span  # the heading, up to any citation
    name: Name
    path: Token
    digest: Token | None
    citation: Citation | None
    bindings: tuple[Binding, ...] = ()
    renamings: tuple[Renaming, ...] = ()
    exceptions: tuple[Token, ...] = ()
    is_latest: bool = False


class Where(Syntax, frozen=True):
    column: Token
    value: Token | None


class Summary(Syntax, frozen=True):
    keyword: Literal["count", "sum", "min", "max"]
    name: Name
    over: Token
    column: Token | None  # a count has none
    where: Where | None
    empty: Token | None
    range: Range | None


class Arm(Syntax, frozen=True):
    case: Token
    action: Literal["next", "stop", "stop_with", "take_unique", "take_first", "keep_max"]
    value: Expression | None = None
    key: Expression | None = None


class Ending(Syntax, frozen=True):
    """A fold's `empty` or `exhausted` line."""

    keyword: Token
    answer: Expression


class Fold(Syntax, frozen=True):
    column: Token
    over: Token
    name: Name | None = None  # without one, it computes the first output
    type: Type | None = None
    arms: tuple[Arm, ...] = ()
    endings: tuple[Ending, ...] = ()


class ConditionClaim(Syntax, frozen=True):
    condition: Expression


class Trend(Syntax, frozen=True):
    output: Token
    never: Literal["falls", "rises"]
    input: Token
    when: Expression | None
    span: Span


class Claim(Syntax, frozen=True):
    """One line of a machine."""

    keyword: str
    span: Span
    words: tuple[Token, ...]  # for `carry`: the input and the output
    after: tuple[Token, ...] = ()  # for `never`
    cell: Cell | None = None  # for `once`


class Machine(Syntax, frozen=True):
    name: Name
    table: Token
    claims: tuple[Claim, ...] = ()

    def lines(self, keyword: str) -> list[Claim]:
        return [claim for claim in self.claims if claim.keyword == keyword]


class NamedGrid(Syntax, frozen=True):
    """A `sequence` or a `scenario`."""

    name: Name
    grid: Grid


Item: TypeAlias = Definition | Table | Clause | Apply | Summary | Fold


class Citer(Syntax, frozen=True):
    """A declaration, or one row of a table, with the citation that is written on it."""

    citation: Citation
    part: Input | Output | Definition | Table | Clause | Apply
    row: int | None = None


class File(Struct):
    """Sections by kind, each list as written. Those that may appear once are lists too."""

    name: Name
    version: str = ""
    is_shared: bool = False  # it starts with `enums`
    descriptions: list[str] = []
    imports: list[Token | ContractImport | SharedImport] = []  # a token is the path after `std/`
    sources: list[Source] = []
    shapes: list[Shape] = []
    enums: list[Enum] = []
    groups: list[Group] = []
    units: list[Unit] = []
    allowances: list[Allowance] = []
    inputs: list[Input] = []
    elements: list[Elements] = []
    outputs: list[Output] = []
    constraints: list[Expression] = []
    items: list[Item] = []
    folds: list[Fold] = []  # those without a name; the others are items
    claims: list[ConditionClaim | Trend] = []
    results: list[Result] = []
    machines: list[Machine] = []
    scenarios: list[NamedGrid] = []
    sequences: list[NamedGrid] = []
    examples: list[Grid] = []
    lines: list[Line] = []  # all of them, with their comments
    forms: dict[int, str] = {}  # by line number: the start symbol that a keyword line was parsed as

    @property
    def standard_imports(self) -> list[Token]:
        return [path for path in self.imports if isinstance(path, Token)]

    @property
    def shared_imports(self) -> list[SharedImport]:
        return [line for line in self.imports if isinstance(line, SharedImport)]

    @property
    def fields(self) -> list[Input]:
        return [field for elements in self.elements for field in elements.fields]

    @property
    def applies(self) -> list[Apply]:
        return [item for item in self.items if isinstance(item, Apply)]

    @property
    def named_paths(self) -> list[str]:
        """Of the files that it imports from or applies: each once, as written."""
        paths = [line.path for line in self.shared_imports] + [each.path for each in self.applies]
        return list(dict.fromkeys(path.unquoted for path in paths if path.text))

    @property
    def tables(self) -> list[Tabular]:
        return [item for item in self.items if isinstance(item, Tabular)]

    @property
    def grids(self) -> list[Grid]:
        tables = [item.grid for item in self.items if isinstance(item, Table)]
        return [*tables, *(named.grid for named in self.scenarios + self.sequences), *self.examples]

    def citers(self) -> Iterator[Citer]:
        parts: list[Input | Output | Item] = [*self.inputs, *self.fields, *self.outputs]
        for part in parts + self.items:
            if not isinstance(part, Summary | Fold) and part.citation:
                yield Citer(part.citation, part)
            if isinstance(part, Table):
                for number, row in enumerate(part.grid.rows, 1):
                    if row.citation:
                        yield Citer(row.citation, part, number)

    def value_names(self) -> Iterator[Name]:
        """Each name that the file gives to a value, as often as it is given."""
        yield from (declared.name for declared in self.inputs + self.fields)
        yield from (output.name for output in self.outputs)
        for item in self.items:
            if isinstance(item, Tabular):
                yield from (column.name for column in item.grid.outputs)
            elif isinstance(item, Apply):
                yield from (renaming.name for renaming in item.renamings)
            elif item.name:
                yield item.name
