"""Builds a node for each rule of rule.lark. A parameter named `_…` is a keyword or a symbol."""

import re
from itertools import chain, compress, count
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from rulec.core.expressions import OPPOSITE, Mode, Order
from rulec.core.names import RESERVED_IN_ENUMS, WORD, is_word
from rulec.front.syntax import tree
from rulec.front.syntax.diagnosis import misplaced_calendar
from rulec.front.syntax.faults import Fault, covering
from rulec.front.syntax.lexer import Token
from rulec.front.syntax.limits import check_depth
from rulec.front.syntax.words import RESERVED
from rulec.report.finding import Span, say

Tokens = tuple[Token, ...]
Alias = tuple[Token, Span] | None
Word = TypeVar("Word", Token, tree.Name)

_ORDERED = ("NUMBER", "DATE", "TIME")
_SYMBOL_WORDS = {
    "+": "plus", "-": "minus", "%": "percent", "<": "under", ">": "over", "*": "star", "&": "and",
}  # fmt: skip


def _name(word: Token, alias: Alias) -> tree.Name:
    return tree.Name(word.text, word.span, *(alias or ()))


def _unreserved(name: Word, barred: frozenset[str] = RESERVED) -> Word:
    if name.text in barred:
        label = say("`{word}` is a reserved word", word=name.text)
        note = say("Choose another name. It can keep `{word}` as its alias.", word=name.text)
        raise Fault("E009", name.span, label, note)
    return name


def _quoted_name(string: Token, alias: Alias) -> tree.Name:
    name = _name(string.as_word(), alias)
    if not name.text:
        raise Fault("E058", string.span, say("an enum value cannot be empty"))
    if is_word(name.text):
        return name
    words = (_SYMBOL_WORDS.get(part, part) for part in re.findall(r"\w+|[+%<>*&]|-$", name.text))
    made = "_".join(words)
    return replace(name, made_alias=made if re.fullmatch(WORD, made) else f"value_{made}")


def _enum_value(name: tree.Name, *marks: Token) -> tree.EnumValue:
    labels = [mark for mark in marks if mark.type == "STRING"]
    if len(labels) > 1 or len(marks) > len(labels) + 1:
        note = say("Values are separated by `|`, or by `<` if they have an order.")
        raise Fault("E058", marks[-1].span, say("this is one mark too many for a value"), note)
    barred = frozenset() if name.made_alias else RESERVED_IN_ENUMS
    return tree.EnumValue(_unreserved(name, barred), len(marks) > len(labels), *labels)


def _enum(_keyword: Token, name: tree.Name, _is: Token, *parts: Any) -> tree.Enum:
    values, joints = parts[::2], parts[1::2]
    if other := next((joint for joint in joints if joint.text != joints[0].text), None):
        note = say("Join all of the values with `<`, or all of them with `|`.")
        raise Fault("E069", other.span, say("an enum is ordered whole, or not at all"), note)
    return tree.Enum(name, _with_distinct_aliases(values), bool(joints) and joints[0].text == "<")


def _with_distinct_aliases(values: tuple[tree.EnumValue, ...]) -> tuple[tree.EnumValue, ...]:
    """Two quoted values may differ only in symbols that an alias cannot have."""
    made = [bool(value.name.made_alias and not value.name.written_alias) for value in values]
    taken = {value.name.alias for value, is_made in zip(values, made, strict=True) if not is_made}
    distinct = list(values)
    for index in compress(count(), made):
        stem = values[index].name.alias
        alias = next(x for x in chain([stem], (f"{stem}_{n}" for n in count(2))) if x not in taken)
        taken.add(alias)
        distinct[index] = replace(values[index], name=replace(values[index].name, made_alias=alias))
    return tuple(distinct)


def _dotted(path: Tokens) -> str:
    return ".".join(word.text for word in path)


def _standard_import(*path: Token) -> Token:
    text = "/".join(word.text for word in path)
    return Token("WORD", text, covering(path[0].span, path[-1].span))


def _law_source(name: tree.Name, database: Token | None, law: Token, asof: Token) -> tree.Source:
    return tree.Source(name, "ecfr" if database and database.text == "ecfr" else "egov", law, asof)


def _type(base: Token, *parts: Any) -> tree.Type:
    marks = [part for part in parts if isinstance(part, Token)]
    brackets = next((part for part in parts if not isinstance(part, Token)), ())
    details = brackets[1:-1:2]
    words = tuple(detail for detail in details if isinstance(detail, Token))
    steps = tuple(detail[0] for detail in details if not isinstance(detail, Token))
    texts = [mark.text for mark in marks]
    span = covering(base.span, (marks or brackets or [base])[-1].span)
    return tree.Type(base, span, words, steps, "?" in texts, "[" in texts)


def _unit(*words: Token) -> Token:
    return Token("WORD", "/".join(w.text for w in words), covering(words[0].span, words[-1].span))


def _bound(op: Token, value: Token) -> tree.Bound:
    return tree.Bound(cast(Order, op.text), value, covering(op.span, value.span))


def _range(keyword: Token, *bounds: tree.Bound) -> tree.Range:
    return tree.Range(_each_end_once(bounds), covering(keyword.span, bounds[-1].span))


def _each_end_once(bounds: tuple[tree.Bound, ...]) -> tuple[tree.Bound, ...]:
    ends: dict[str, tree.Bound] = {}
    for bound in bounds:
        if (first := ends.setdefault(bound.op[0], bound)) is not bound:
            label = say("this end of the range is given again")
            raise Fault("E155", bound.span, label).also(first.span, say("the first is here"))
    return bounds


def _one_range(options: tuple[object, ...]) -> tree.Range | None:
    """Each end may have a `range` of its own."""
    ranges = [option for option in options if isinstance(option, tree.Range)]
    bounds = _each_end_once(tuple(bound for written in ranges for bound in written.bounds))
    return tree.Range(bounds, covering(ranges[0].span, ranges[-1].span)) if ranges else None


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
    is_unread = any(isinstance(option, Token) for option in options)
    return tree.Input(name, type_, _one_range(options), is_unread, projection, citation)


def _output(name: tree.Name, type_: tree.Type, options: tuple[Any, ...], cite: Any) -> tree.Output:
    roundings = [option for option in options if isinstance(option, tree.Rounding)]
    if len(roundings) > 1:
        fault = Fault("E155", roundings[1].span, say("an output is rounded once"))
        raise fault.also(roundings[0].span, say("the first is here"))
    return tree.Output(name, type_, next(iter(roundings), None), _one_range(options), cite)


def _trend(keyword: Token, output: Token, *parts: Any) -> tree.Trend:
    _never, direction, _as, given, rises, when = parts
    span = covering(keyword.span, (when or rises).span)
    return tree.Trend(output, direction.text, given, when, span)


def _operation(operator: Token, operands: tuple[tree.Expression, ...], span: Span) -> object:
    depth = 1 + max((x.depth for x in operands if isinstance(x, tree.Operation)), default=0)
    check_depth(depth, operator.span)
    return tree.Operation(operator, operands, span, depth)


def _infix(left: tree.Expression, operator: Token, right: tree.Expression) -> object:
    return _operation(operator, (left, right), covering(left.span, right.span))


def _conditional(keyword: Token, *parts: Any) -> object:
    return _operation(keyword, parts[::2], covering(keyword.span, parts[-1].span))


def _call(function: Token, _open: Token, arguments: Any, close: Token) -> object:
    return _operation(function, arguments or (), covering(function.span, close.span))


def _parenthesised(opening: Token, inner: tree.Expression, closing: Token) -> tree.Expression:
    if isinstance(inner, Token):
        return inner
    return replace(inner, span=covering(opening.span, closing.span), is_parenthesised=True)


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


def _limit(op: Token, end: tree.Expression) -> tree.Bound | tree.Limit:
    if isinstance(end, Token) and not end.is_word:
        return _bound(op, end)
    return tree.Limit(cast(Order, op.text), end, covering(op.span, end.span))


def _bounds(*parts: tree.Bound | tree.Limit) -> tree.Cell:
    bounds = tuple([part for part in parts if isinstance(part, tree.Bound)])
    limits = tuple([part for part in parts if isinstance(part, tree.Limit)])
    text = " ".join(
        [x.op + (x.value if isinstance(x, tree.Bound) else x.formula).text for x in parts]
    )
    return tree.Cell("bounds", text, covering(parts[0].span, parts[-1].span), (), bounds, limits)


def _output_cell(answer: tree.Expression) -> tree.Cell:
    if isinstance(answer, Token):
        return _members(answer)
    return tree.Cell("formula", answer.text, answer.span, formula=answer)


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
    span = covering(keyword.span, (digest or path).span)
    is_latest = digest is not None and digest.text == "latest"
    pin = None if is_latest else digest
    return tree.Apply(span, name, path, pin, citation, is_latest=is_latest)


def _arm(case: Token, _arrow: Token, action: Token, value: Any = None) -> tree.Arm:
    return tree.Arm(case, cast(Any, action.text), value)


def _claim(keyword: Token, words: Tokens, after: Tokens = (), cell: Any = None) -> tree.Claim:
    last = cell or (after or words)[-1]
    return tree.Claim(keyword.text, covering(keyword.span, last.span), words, after, cell)


_TUPLES = (
    "words", "refs", "path", "options", "arguments", "mapping", "rule_line", "inputs_line",
    "outputs_line", "examples_line", "table_line", "clause_line", "when_line", "heading_cell",
    "details", "step", "policy", "output_options", "answer",
)  # fmt: skip

BUILDERS: dict[str, Any] = {
    **dict.fromkeys(_TUPLES, lambda *parts: parts),
    "name": lambda word, alias: _unreserved(_name(word, alias)),
    "free_name": _name,
    "word": Token.as_word,
    "alias": lambda _open, word, close: (word, close.span),
    "citation": lambda source, *fragments: tree.Citation(source, fragments),
    # The file's heading, and what it draws on
    "description_line": lambda string: string.unquoted,
    "standard_import": _standard_import,
    "proto_import": lambda file, path, to: tree.ContractImport("proto", file, _dotted(path), to),
    "schema_import": lambda file, at, to: tree.ContractImport("jsonschema", file, at.unquoted, to),
    "shared_import": lambda kind, *rest: tree.SharedImport(kind.text, *rest),
    "law_source": _law_source,
    "file_source": lambda name, path, url, pin: tree.Source(name, "file", path, None, url, pin),
    "pin_line": tree.Pin,
    "schema_shape": lambda name, file, at: tree.Shape(name, "jsonschema", file, at.unquoted),
    "proto_shape": lambda name, file, path: tree.Shape(name, "proto", file, _dotted(path)),
    # Enums and types
    "enum_line": _enum,
    "enum_value": _enum_value,
    "quoted_name": _quoted_name,
    "group_line": tree.Group,
    "type": _type,
    "unit_line": tree.Unit,
    "unit": _unit,
    "range": _range,
    "bound": _bound,
    "calendar": lambda file, name: covering(file.span, name.span),
    # Inputs and outputs
    "elements_line": tree.Elements,
    "input_line": _input,
    "field_line": lambda name, type_, options, cite: _input(name, type_, options, None, cite, True),
    "output_line": _output,
    "rounding": _rounding,
    "field_projection": lambda keyword, path: tree.Projection(keyword.span, "field", path),
    "list_projection": lambda keyword, form, *rest: tree.Projection(keyword.span, form.text, *rest),
    "filter": tree.Condition,
    "constraint_line": lambda condition: condition,
    "condition_claim": lambda _keyword, condition: tree.ConditionClaim(condition),
    "trend": _trend,
    # Expressions
    "derive_line": lambda *parts: tree.Definition("derive", *parts),
    "define_line": lambda *parts: tree.Definition("define", *parts),
    "result_line": tree.Result,
    "operation": _infix,
    "conditional": _conditional,
    "negated": lambda word, test: _operation(word, (test,), covering(word.span, test.span)),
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
    "limit": _limit,
    "output_cell": _output_cell,
    "allow_line": lambda word, code, why: tree.Allowance(code, why, covering(word.span, why.span)),
    "condition": tree.Condition,
    # Applied rules
    "apply_line": _apply,
    "binding": lambda name, value, *mappings: tree.Binding(name, value, mappings),
    "exceptions": lambda words: words,
    "renaming": lambda output, name, type_, *mappings: tree.Renaming(output, name, type_, mappings),
    # Lists
    "count_line": lambda name, over, where, limits: tree.Summary(
        "count", name, over, None, where, None, limits
    ),
    "sum_line": lambda name, over, of, where, limits: tree.Summary(
        "sum", name, over, of, where, None, limits
    ),
    "min_line": lambda *parts: tree.Summary("min", *parts),
    "max_line": lambda *parts: tree.Summary("max", *parts),
    "where": tree.Where,
    "fold_line": lambda column, over, answer: tree.Fold(column, over, *(answer or ())),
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
