"""Builds a node for each rule of rule.lark. A parameter named `_…` is a keyword or a symbol."""

from typing import Any, TypeVar, cast

from rulec.core.expressions import OPPOSITE, Mode, Order
from rulec.core.names import RESERVED_IN_ENUMS
from rulec.front.syntax import tree
from rulec.front.syntax.diagnosis import misplaced_calendar
from rulec.front.syntax.faults import Fault, covering
from rulec.front.syntax.lexer import Token, tokenize
from rulec.front.syntax.limits import check_depth
from rulec.front.syntax.words import RESERVED
from rulec.report.finding import Span, say

Tokens = tuple[Token, ...]
Alias = tuple[Token, Span] | None
Word = TypeVar("Word", Token, tree.Name)

_ORDERED = ("NUMBER", "DATE")


def _name(word: Token, alias: Alias) -> tree.Name:
    return tree.Name(word.text, word.span, *(alias or ()))


def _unreserved(name: Word, barred: frozenset[str] = RESERVED) -> Word:
    if name.text in barred:
        label = say("`{word}` is a reserved word", word=name.text)
        note = say("Choose another name. It can keep `{word}` as its alias.", word=name.text)
        raise Fault("E009", name.span, label, note)
    return name


def _quoted_name(string: Token) -> tree.Name:
    try:
        words = tokenize(string.unquoted)
    except Fault:
        words = []
    if [word.type for word in words] != ["WORD"] or words[0].span.length != string.span.length - 2:
        label = say("a quoted enum value must hold exactly one word")
        raise Fault("E058", string.span, label, say("A name starts with a letter or `_`."))
    return tree.Name(words[0].text, string.span)


def _enum_value(name: tree.Name, default: Token | None) -> tree.EnumValue:
    return tree.EnumValue(_unreserved(name, RESERVED_IN_ENUMS), default is not None)


def _dotted(path: Tokens) -> str:
    return ".".join(word.text for word in path)


def _standard_import(*path: Token) -> Token:
    text = "/".join(word.text for word in path)
    return Token("WORD", text, covering(path[0].span, path[-1].span))


def _law_source(name: tree.Name, database: Token | None, law: Token, asof: Token) -> tree.Source:
    return tree.Source(name, "ecfr" if database and database.text == "ecfr" else "egov", law, asof)


def _type(base: Token, details: tuple[dict[str, Any], Span] | None, mark: Token | None) -> object:
    parts, end = details or ({}, base.span)
    span = covering(base.span, mark.span if mark else end)
    return tree.Type(base, span, optional=mark is not None, **parts)


def _bound(op: Token, value: Token) -> tree.Bound:
    return tree.Bound(cast(Order, op.text), value, covering(op.span, value.span))


def _range(keyword: Token, first: tree.Bound, second: tree.Bound | None) -> tree.Range:
    bounds = (first, second) if second else (first,)
    return tree.Range(bounds, covering(keyword.span, bounds[-1].span))


def _rounding(keyword: Token, mode: Token, _open: Token, grid: Token, close: Token) -> object:
    return tree.Rounding(cast(Mode, mode.text), grid, covering(keyword.span, close.span))


def _input(
    name: tree.Name,
    type_: tree.Type,
    options: tuple[tree.Range | Span | Token, ...],
    projection: tree.Projection | None,
    citation: tree.Citation | None,
    is_field: bool = False,
) -> tree.Input:
    if calendar := next((option for option in options if isinstance(option, Span)), None):
        if is_field or type_.base.text != "date":
            raise misplaced_calendar(calendar)
        note = say("Write the range as two dates, such as `range >=2026-01-01 <=2026-12-31`.")
        raise Fault("E129", calendar, say("rulec cannot read a koyomi calendar"), note)
    ranges = [option for option in options if isinstance(option, tree.Range)]
    bounds = tuple(bound for written in ranges for bound in written.bounds)
    limits = tree.Range(bounds, covering(ranges[0].span, ranges[-1].span)) if ranges else None
    return tree.Input(name, type_, limits, len(ranges) < len(options), projection, citation)


def _operation(operator: Token, operands: tuple[tree.Expression, ...], span: Span) -> object:
    depth = 1 + max((x.depth for x in operands if isinstance(x, tree.Operation)), default=0)
    check_depth(depth, operator.span)
    return tree.Operation(operator, operands, span, depth)


def _infix(left: tree.Expression, operator: Token, right: tree.Expression) -> object:
    return _operation(operator, (left, right), covering(left.span, right.span))


def _call(function: Token, _open: Token, arguments: Any, close: Token) -> object:
    return _operation(function, arguments or (), covering(function.span, close.span))


def _parenthesised(opening: Token, inner: tree.Expression, closing: Token) -> tree.Expression:
    if isinstance(inner, Token):
        return inner
    span = covering(opening.span, closing.span)
    return tree.Operation(inner.operator, inner.operands, span, inner.depth)


def _column(word: Token, alias: Alias, type_: tree.Type | None) -> tree.Column:
    name = _name(word, alias)
    return tree.Column(_unreserved(name) if type_ else name, type_)


def _members(*parts: Token) -> tree.Cell:
    values = parts[::2]
    text = ", ".join([value.text for value in values])
    return tree.Cell("members", text, covering(parts[0].span, parts[-1].span), values)


def _after_keyword(kind: Any, keyword: Token, *parts: Token) -> tree.Cell:
    """`not` or `starts_with`, an optional colon, and a list."""
    colon = ":" if parts[0].text == ":" else ""
    listed = _members(*parts[len(colon) :])
    text = f"{keyword.text}{colon} {listed.text}"
    return tree.Cell(kind, text, covering(keyword.span, listed.span), listed.values)


def _bounds(*bounds: tree.Bound) -> tree.Cell:
    text = " ".join([bound.op + bound.value.text for bound in bounds])
    return tree.Cell("bounds", text, covering(bounds[0].span, bounds[-1].span), bounds=bounds)


def numeric_cell(tokens: list[Token], may_compare: bool) -> tree.Cell | None:
    """What the grammar makes of a cell that is one number or date, or bounds on one; else None.

    A large table has a hundred thousand such cells, and lark takes several times as long for each.
    """
    if len(tokens) == 1 and tokens[0].type in _ORDERED:
        return tree.Cell("members", tokens[0].text, tokens[0].span, (tokens[0],))
    pairs = zip(tokens[::2], tokens[1::2], strict=False)
    bounds = [_bound(op, end) for op, end in pairs if op.text in OPPOSITE and end.type in _ORDERED]
    return _bounds(*bounds) if may_compare and bounds and 2 * len(bounds) == len(tokens) else None


def _apply(
    keyword: Token, name: tree.Name, _is: Token, path: Token, digest: Token | None, citation: Any
) -> tree.Apply:
    return tree.Apply(covering(keyword.span, (digest or path).span), name, path, digest, citation)


def _arm(case: Token, _arrow: Token, action: Token, value: Any = None) -> tree.Arm:
    return tree.Arm(case, cast(Any, action.text), value)


def _claim(keyword: Token, words: Tokens, after: Tokens = (), cell: Any = None) -> tree.Claim:
    last = cell or (after or words)[-1]
    return tree.Claim(keyword.text, covering(keyword.span, last.span), words, after, cell)


_TUPLES = (
    "words", "refs", "path", "options", "arguments", "mapping", "rule_line", "inputs_line",
    "outputs_line", "examples_line", "table_line", "clause_line", "when_line", "heading_cell",
)  # fmt: skip

BUILDERS: dict[str, Any] = {
    **dict.fromkeys(_TUPLES, lambda *parts: parts),
    "name": lambda word, alias: _unreserved(_name(word, alias)),
    "free_name": _name,
    "alias": lambda _open, word, close: (word, close.span),
    "citation": lambda source, *fragments: tree.Citation(source, fragments),
    # The file's heading, and what it draws on
    "description_line": lambda string: string.unquoted,
    "standard_import": _standard_import,
    "proto_import": lambda file, path, to: tree.ContractImport("proto", file, _dotted(path), to),
    "schema_import": lambda file, at, to: tree.ContractImport("jsonschema", file, at.unquoted, to),
    "law_source": _law_source,
    "file_source": lambda name, path, url, pin: tree.Source(name, "file", path, None, url, pin),
    "pin_line": tree.Pin,
    "schema_shape": lambda name, file, at: tree.Shape(name, "jsonschema", file, at.unquoted),
    "proto_shape": lambda name, file, path: tree.Shape(name, "proto", file, _dotted(path)),
    # Enums and types
    "enum_line": lambda name, *values: tree.Enum(name, values),
    "enum_value": _enum_value,
    "quoted_name": _quoted_name,
    "group_line": tree.Group,
    "type": _type,
    "unit": lambda _open, unit, _comma, tax, close: ({"unit": unit, "tax": tax}, close.span),
    "step": lambda _open, _step, step, close: ({"step": step}, close.span),
    "range": _range,
    "bound": _bound,
    "calendar": lambda file, name: covering(file.span, name.span),
    # Inputs and outputs
    "elements_line": tree.Elements,
    "input_line": _input,
    "field_line": lambda name, type_, options, cite: _input(name, type_, options, None, cite, True),
    "output_line": tree.Output,
    "rounding": _rounding,
    "field_projection": lambda keyword, path: tree.Projection(keyword.span, "field", path),
    "list_projection": lambda keyword, form, *rest: tree.Projection(keyword.span, form.text, *rest),
    "filter": tree.Condition,
    "constraint_line": lambda left, op, right: tree.Constraint(left, op.text, right),
    # Expressions
    "derive_line": lambda *parts: tree.Definition("derive", *parts),
    "define_line": lambda name, type_, x, at: tree.Definition("define", name, type_, x, None, at),
    "result_line": tree.Result,
    "operation": _infix,
    "call": _call,
    "parenthesised": _parenthesised,
    # Tables and clauses
    "column": _column,
    "label_cell": _unreserved,
    "anything": lambda dash: tree.Cell("anything", "-", dash.span),
    "members": _members,
    "excluded": lambda *parts: _after_keyword("excluded", *parts),
    "prefixes": lambda *parts: _after_keyword("prefixes", *parts),
    "bounds": _bounds,
    "condition": tree.Condition,
    # Applied rules
    "apply_line": _apply,
    "binding": lambda name, value, *mappings: tree.Binding(name, value, mappings),
    "exceptions": lambda words: words,
    "renaming": tree.Renaming,
    # Lists
    "count_line": lambda *parts: tree.Tally("count", *parts),
    "sum_line": lambda name, over, of, limits: tree.Tally("sum", name, over, of, None, limits),
    "fold_line": tree.Fold,
    "arm": _arm,
    "stop_with_arm": lambda case, _to, _stop, _with, x: tree.Arm(case, "stop_with", x),
    "keep_max_arm": lambda case, _to, _keep, x, _by, key: tree.Arm(case, "keep_max", x, key),
    "ending": lambda keyword, _to, answer: tree.Ending(keyword, answer),
    # Machines
    "machine_line": tree.Machine,
    "carry": lambda keyword, given, _to, answered: _claim(keyword, (given, answered)),
    "listing": _claim,
    "initial": lambda keyword, state: _claim(keyword, (state,)),
    "never": lambda keyword, states, _after, after: _claim(keyword, states, after),
    "once": lambda keyword, output, cell: _claim(keyword, (output,), cell=cell),
}
